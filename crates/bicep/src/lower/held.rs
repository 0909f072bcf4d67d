//! What is written in a variable, or in the part of one that an expression picks.
//!
//! Microsoft's compiler takes a scope from its expression's type, not from its value. So what
//! counts is what is written, and an index that is computed stands for any item.

use super::{Env, Global, Lowered, Lowerer};
use crate::syntax::{Declared, Expr, Term};

/// An expression, and the names in reach where it is written.
pub(super) type Held<'a> = (&'a Expr, Env<'a>);

impl<'a> Lowerer<'a, '_> {
    /// All that `expression` could stand for. That is nothing unless it leads into a variable, or
    /// is the item of a loop.
    pub(super) fn held(&mut self, expression: &'a Expr, env: &Env<'a>) -> Lowered<Vec<Held<'a>>> {
        self.deeper(expression.span, |lowerer| {
            let direct = match &*expression.ungrouped().kind {
                Term::Name(name) if env.locals.iter().any(|(own, _)| own == name) => {
                    lowerer.loop_items(name, env)?
                }
                Term::Name(name) => Vec::from_iter(lowerer.variable_named(name, env)),
                Term::Access { base, key, from_end: false, .. } => {
                    let mut parts = Vec::new();
                    for whole in lowerer.held(base, env)? {
                        match lowerer.parts(&whole, key, env)? {
                            none if none.is_empty() => return Ok(none),
                            own => parts.extend(own),
                        }
                    }
                    parts
                }
                _ => Vec::new(),
            };
            let mut all = Vec::new();
            for (held, env) in direct {
                all.extend(lowerer.held_or_itself(held, &env)?);
            }
            Ok(all)
        })
    }

    fn held_or_itself(&mut self, expression: &'a Expr, env: &Env<'a>) -> Lowered<Vec<Held<'a>>> {
        let held = self.held(expression, env)?;
        Ok(if held.is_empty() { vec![(expression.ungrouped(), env.clone())] } else { held })
    }

    fn variable_named(&self, name: &str, env: &Env<'a>) -> Option<Held<'a>> {
        let Global::Declared(index) = self.find(name, env.body_of)? else { return None };
        match &self.declarations[index].kind {
            Declared::Variable(value) => Some((value, Env::default())),
            _ => None,
        }
    }

    /// What a resource's loop goes over, if `name` is its item and that array is written out.
    fn loop_items(&mut self, name: &str, env: &Env<'a>) -> Lowered<Vec<Held<'a>>> {
        let resource = env.body_of.map(|index| self.resource(index));
        let Some(each) = resource.and_then(|it| it.each.as_ref()).filter(|it| it.item.text == name)
        else {
            return Ok(Vec::new());
        };
        let outside = Env { body_of: resource.and_then(|it| it.holder), ..Env::default() };
        Ok(match &self.held_or_itself(&each.source, &outside)?[..] {
            [(source, env)] => items(source).iter().map(|item| (item, env.clone())).collect(),
            _ => Vec::new(),
        })
    }

    /// The members or items of `whole` that `key` could pick. `env` is the key's.
    fn parts(
        &mut self,
        (whole, own): &Held<'a>,
        key: &'a Expr,
        env: &Env<'a>,
    ) -> Lowered<Vec<Held<'a>>> {
        let constant = match self.held_or_itself(key, env)?[..] {
            [(only, _)] => Some(&*only.kind),
            _ => None,
        };
        let parts: Vec<&Expr> = match (&*whole.kind, constant) {
            (Term::Object(members), Some(Term::String(name)))
                if members.iter().all(|member| member.name().is_some()) =>
            {
                let named = members.iter().find(|member| member.name() == Some(name));
                Vec::from_iter(named.map(|member| &member.value))
            }
            (Term::Array(_), Some(Term::Int(index))) => {
                Vec::from_iter(usize::try_from(*index).ok().and_then(|at| items(whole).get(at)))
            }
            (Term::Array(_), _) => items(whole).iter().collect(),
            (Term::For(each, body), _) => {
                let index = self.value(key, env)?;
                return Ok(vec![(body, self.enter_loop(each, index, own)?.0)]);
            }
            _ => Vec::new(),
        };
        Ok(parts.into_iter().map(|part| (part, own.clone())).collect())
    }
}

/// Those of an array that is written out, with nothing spread into it.
fn items(array: &Expr) -> &[Expr] {
    match &*array.kind {
        Term::Array(items) if !items.iter().any(|it| matches!(*it.kind, Term::Spread(_))) => items,
        _ => &[],
    }
}
