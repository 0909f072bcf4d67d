//! Values that are known while compiling: paths, and the names of a resource's properties.

use super::{Env, Lowered, Lowerer};
use crate::arm::{Arm, Node, string};
use crate::syntax::Expr;

const STEPS: usize = 200;
const LONGEST: usize = 4096;

impl Arm {
    pub fn arguments_of(&self, function: &str) -> Option<&[Self]> {
        match self.node() {
            Node::Call(own, arguments) if own.text() == Some(function) => Some(arguments),
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn constant_text(&mut self, expression: &'a Expr, env: &Env<'a>) -> Lowered<String> {
        let value = self.value(expression, env)?;
        match self.constant(&value).as_ref().and_then(Arm::text) {
            Some(text) => Ok(text.into()),
            None => self.fail(
                "bicep-not-constant",
                expression.span,
                "this must be a string that is known while compiling",
            ),
        }
    }

    /// Sees through variables, interpolation and indexing, as Bicep's literal types do.
    pub(super) fn constant(&self, value: &Arm) -> Option<Arm> {
        self.fold(value, &mut { STEPS })
    }

    fn fold(&self, value: &Arm, steps: &mut usize) -> Option<Arm> {
        *steps = steps.checked_sub(1)?;
        let found = match value.node() {
            Node::Index(base, key) => {
                let (base, key) = (self.fold(base, steps)?, self.fold(key, steps)?);
                match key.node() {
                    Node::Int(index) => base.items().get(usize::try_from(*index).ok()?)?.clone(),
                    _ => base.get(key.text()?)?.clone(),
                }
            }
            Node::Call(function, arguments) => {
                let arguments: Vec<Arm> =
                    arguments.iter().map(|it| self.fold(it, steps)).collect::<Option<_>>()?;
                self.fold_call(function.text()?, &arguments)?
            }
            _ => return Some(value.clone()),
        };
        self.fold(&found, steps)
    }

    fn fold_call(&self, function: &str, arguments: &[Arm]) -> Option<Arm> {
        let (first, rest) = arguments.split_first()?;
        let text = match (function, first.node()) {
            ("variables", Node::Symbol(symbol)) => {
                return self.compiler.definitions.get(symbol)?.get("value").cloned();
            }
            ("first", _) => return first.items().first().cloned(),
            ("last", _) => return first.items().last().cloned(),
            ("if", Node::Bool(holds)) => return rest.get(usize::from(!holds)).cloned(),
            ("toLower", _) => first.text()?.to_lowercase(),
            ("toUpper", _) => first.text()?.to_uppercase(),
            ("concat", _) => arguments.iter().map(Arm::text).collect::<Option<String>>()?,
            ("format", _) => fill(first.text()?, rest)?,
            _ => return None,
        };
        (text.len() <= LONGEST).then(|| string(text, first.span))
    }
}

/// Gives up on escaped braces.
fn fill(pattern: &str, arguments: &[Arm]) -> Option<String> {
    let mut text = String::new();
    for (index, part) in pattern.split(['{', '}']).enumerate() {
        if index % 2 == 0 {
            text += part;
            continue;
        }
        if text.len() > LONGEST {
            return None;
        }
        let argument = arguments.get(part.parse::<usize>().ok()?)?;
        match argument.node() {
            Node::Int(number) => text += &number.to_string(),
            _ => text += argument.text()?,
        }
    }
    Some(text)
}
