//! Evaluates a parsed expression.

use armplan_syntax::{Expression, Json, Term, closest};

use super::lookups::is_lookup;
use super::{Env, Evaluator, Instance, Local, LocalKind, Place};
use crate::failure::{Failure, Outcome};
use crate::functions::{self, Arguments, Body, Callee, Function, Special, arrays, ids, objects};
use crate::value::Shape;
use crate::{Value, caseless};

/// An expression whose functions have been looked up.
pub type Parsed = Expression<Callee>;

impl<'a> Evaluator<'a> {
    /// Evaluates an expression. A failure is returned, not reported, with the innermost part at
    /// fault.
    pub fn expression(&mut self, expression: &Parsed, env: &Env<'a, '_>) -> Outcome {
        let result = match &expression.term {
            Term::Int(value) => return Ok(Value::Int(*value)),
            Term::String(text) => return Ok(Value::String(text.clone())),
            Term::Call(callee, arguments) => {
                self.deeper(1, |this| this.call(callee, arguments, env))
            }
            Term::Access(parts) => self.deeper(1, |this| this.access(parts, env)),
        };
        if let (Some(watcher), Some(Ok(value))) = (self.watcher, &result) {
            watcher.evaluated(expression, value);
        }
        match result {
            Some(result) => result.map_err(|failure| failure.at(expression.start, expression.end)),
            None => Ok(self.failed()),
        }
    }

    fn access(&mut self, parts: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        let (mut value, keys) = match self.shortcut(parts, env) {
            Some((value, taken)) => (value, &parts[taken..]),
            None => (self.expression(&parts[0], env)?, &parts[1..]),
        };
        self.notice_access(parts, env);
        for key in keys {
            if let Value::Object(members) = value.bare() {
                self.budget.charge(members.len() / 4);
            }
            value = objects::access(&value, &self.expression(key, env)?)
                .map_err(|failure| failure.at(key.start, key.end))?;
        }
        self.origins.note_access(parts);
        Ok(value)
    }

    pub fn arguments(&mut self, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome<Arguments> {
        let mut values = Arguments::with_capacity(expressions.len());
        for expression in expressions {
            values.push(self.expression(expression, env)?);
        }
        Ok(values)
    }

    fn call(&mut self, callee: &Callee, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        let function = match callee {
            Callee::BuiltIn(function) => *function,
            Callee::Action(name) => {
                return self.action(name, expressions, env).map_err(|failure| named(name, failure));
            }
            Callee::Other(name) => return self.user_function(name, expressions, env),
        };
        if !(function.least..=function.most).contains(&expressions.len()) {
            return Err(wrong_count(function, expressions.len()));
        }
        let result = match function.body {
            Body::Special(Special::If) => return self.choose(expressions, env),
            Body::Special(Special::Coalesce) => return self.coalesce(expressions, env),
            Body::Special(Special::And) => {
                return self.decide(function.name, false, expressions, env);
            }
            Body::Special(Special::Or) => {
                return self.decide(function.name, true, expressions, env);
            }
            Body::Special(special) if super::lambdas::takes_lambda(special) => {
                self.iterate(special, expressions, env)
            }
            // Most calls have one argument, which needs no list.
            _ if expressions.len() == 1 => self
                .expression(&expressions[0], env)
                .and_then(|only| self.apply(function, &[only], env)),
            _ if self.request.observed.notes_lookups && is_lookup(function) => {
                self.seek(function, expressions, env)
            }
            _ => self
                .arguments(expressions, env)
                .and_then(|arguments| self.apply(function, &arguments, env)),
        };
        result.map(|value| self.admit(value)).map_err(|failure| named(function.name, failure))
    }

    #[inline(never)]
    pub fn apply(
        &mut self,
        function: &Function,
        arguments: &[Value],
        env: &Env<'a, '_>,
    ) -> Outcome {
        let special = match &function.body {
            Body::Pure(pure) if self.budget.spend(pure.cost(arguments)) => {
                return match (function.name, arguments) {
                    ("range", &[Value::Int(start), Value::Int(count)]) => self.range(start, count),
                    _ => pure.call(function.name, arguments),
                };
            }
            Body::Pure(_) => return Ok(self.failed()),
            Body::Special(special) => *special,
        };
        match special {
            Special::Parameters | Special::Variables | Special::LambdaVariables => {
                self.lookup(special, &arguments[0], env)
            }
            Special::CopyIndex => copy_index(arguments, env),
            Special::TryGet => {
                self.budget
                    .charge(arguments[0].bare().members().map_or(0, |members| members.len() / 4));
                objects::try_get(arguments)
            }
            Special::TryIndexFromEnd => objects::try_index_from_end(arguments),
            Special::ResourceId
            | Special::SubscriptionResourceId
            | Special::ManagementGroupResourceId
            | Special::TenantResourceId
            | Special::ExtensionResourceId => ids::build(special, arguments, &env.frame.scope),
            Special::Reference => self.reference(arguments, env),
            Special::References => self.references(arguments, env),
            Special::ResourceInfo => self.resource_info(&arguments[0], env),
            Special::Target => self.prior_state(arguments, env),
            Special::ToLogicalZone
            | Special::ToLogicalZones
            | Special::ToPhysicalZone
            | Special::ToPhysicalZones => self.map_zones(special, arguments, env),
            _ => self.context(special, arguments, env),
        }
    }

    /// Each copy of a Bicep loop reads its item as `range(…)[copyIndex()]`, so all share one array.
    fn range(&mut self, start: i64, count: i64) -> Outcome {
        if let Some(known) = self.cache.ranges.get(&(start, count)) {
            return Ok(known.clone());
        }
        let made = self.admit(arrays::range(&[Value::Int(start), Value::Int(count)])?);
        self.cache.ranges.insert((start, count), made.clone());
        Ok(made)
    }

    fn choose(&mut self, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        let condition = self.expression(&expressions[0], env)?;
        let chosen = match condition.bare() {
            Value::Bool(truth) => self.expression(&expressions[if *truth { 1 } else { 2 }], env)?,
            Value::Unknown(unknown) => {
                let (yes, no) =
                    (self.attempt(&expressions[1], env)?, self.attempt(&expressions[2], env)?);
                self.budget.spend((yes.weight() + no.weight()) / 64);
                self.admit(yes.either(&no, &unknown.cause))
            }
            _ => return Err(named("if", Failure::expected("a boolean", &condition))),
        };
        Ok(chosen.secret_if(condition.is_secret()))
    }

    /// Stops at the first value that is not null, so that `a ?? fail('…')` works.
    fn coalesce(&mut self, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        for (at, expression) in expressions.iter().enumerate() {
            let value = self.expression(expression, env)?;
            if let Some(unknown) = value.first_unknown(0).filter(|unknown| unknown.may_be_null()) {
                let mut cause = unknown.cause.clone();
                let mut secret = value.has_secret();
                for fallback in &expressions[at + 1..] {
                    let fallback = self.attempt(fallback, env)?;
                    self.budget.spend(fallback.weight() / 64);
                    cause = cause.derive(fallback.fingerprint());
                    secret |= fallback.has_secret();
                }
                return Ok(cause.any().secret_if(secret));
            }
            if !value.is_null() {
                return Ok(value);
            }
        }
        Ok(Value::Null)
    }

    /// Evaluates what an unknown may leave unevaluated. It may then well have an error, which is
    /// not reported.
    pub fn attempt(&mut self, expression: &Parsed, env: &Env<'a, '_>) -> Outcome {
        match self.expression(expression, &env.tentative()) {
            Err(failure) if !failure.is_limit() => {
                self.budget.spend(failure.steps());
                Ok(self.failed())
            }
            result => result,
        }
    }

    /// `and` and `or`, which stop at the first argument that is `decisive`.
    fn decide(
        &mut self,
        name: &str,
        decisive: bool,
        expressions: &[Parsed],
        env: &Env<'a, '_>,
    ) -> Outcome {
        // The cause of the result, once an argument is unknown.
        let mut open = None;
        let mut secret = false;
        for expression in expressions {
            let value = if open.is_some() {
                self.attempt(expression, env)
            } else {
                self.expression(expression, env)
            }?;
            secret |= value.is_secret();
            match value.bare() {
                Value::Bool(truth) if *truth == decisive => {
                    return Ok(Value::Bool(decisive).secret_if(secret));
                }
                Value::Bool(_) => {}
                Value::Unknown(unknown) => {
                    open = Some(
                        open.unwrap_or(unknown.cause.clone())
                            .derive((decisive, value.fingerprint())),
                    )
                }
                // After an unknown, ARM may never reach this argument.
                _ if open.is_some() => {}
                _ => return Err(named(name, Failure::expected("a boolean", &value))),
            }
        }
        Ok(open.map_or(Value::Bool(!decisive), |cause| cause.shaped(Shape::Bool)).secret_if(secret))
    }

    #[inline(never)]
    fn user_function(&mut self, name: &str, expressions: &[Parsed], env: &Env<'a, '_>) -> Outcome {
        let template = env.frame.template;
        self.budget.charge(template.functions.len() / 4);
        let Some(function) = template.function(name) else {
            let own: Vec<String> = template
                .functions
                .keys()
                .map(|(space, name)| format!("{}.{}", space.0, name.0))
                .collect();
            let hint = closest(name, functions::names().chain(own.iter().map(String::as_str)));
            let failure = Failure::new(
                "unknown-function",
                format!("there is no function `{}`", Value::from(name).label()),
            );
            return Err(failure
                .with_hint(hint)
                .after_comparing(functions::names().count() + own.len()));
        };
        let declared: Vec<Json> =
            function.get("parameters").into_iter().flat_map(Json::items).collect();
        if declared.len() != expressions.len() {
            let message = format!(
                "`{name}` takes {} argument(s), but got {}",
                declared.len(),
                expressions.len()
            );
            return Err(Failure::new("argument-count", message));
        }
        let mut bound = Vec::with_capacity(declared.len());
        for (node, expression) in declared.into_iter().zip(expressions) {
            let argument = node.get("name").map_or("", Json::name);
            let value = self.expression(expression, env)?;
            let checked = self.conform(node, &value, env).map_err(|failure| {
                subject(format!("argument `{argument}` of `{name}`"), failure)
                    .at(expression.start, expression.end)
            });
            bound.push((argument, checked?));
        }
        let output = function.get("output").and_then(|output| Some((output, output.get("value")?)));
        let (output, body) = output.ok_or_else(|| {
            Failure::new("invalid-template", format!("`{name}` has no output value"))
        })?;
        let inside = Env { instance: None, locals: None, place: Place::Function, ..*env };
        let result = self.with_locals(LocalKind::Argument, &bound, &inside, &mut |this, env| {
            Ok(this.value(body, env))
        })?;
        self.conform(output, &result, env)
            .map_err(|failure| subject(format!("the result of `{name}`"), failure))
    }

    /// Runs `inner` in an environment that also has the names in `bound`.
    pub fn with_locals(
        &mut self,
        kind: LocalKind,
        bound: &[(&str, Value)],
        env: &Env<'a, '_>,
        inner: &mut dyn FnMut(&mut Self, &Env<'a, '_>) -> Outcome,
    ) -> Outcome {
        let Some(((name, value), rest)) = bound.split_first() else { return inner(self, env) };
        let local = Local { kind, name, value: value.clone(), outer: env.locals };
        self.deeper(1, |this| this.with_locals(kind, rest, &env.with(&local), inner))
            .unwrap_or(Ok(self.failed()))
    }
}

fn copy_index(arguments: &[Value], env: &Env) -> Outcome {
    let (name, offset) = match arguments {
        [Value::String(name), offset @ ..] => (name.as_str(), offset.first()),
        [_, _] => return Err(Failure::expected("a loop's name", &arguments[0])),
        offset => ("", offset.first()),
    };
    let resources = || env.instance.into_iter().flat_map(Instance::lineage);
    let is_wanted = |instance: &&Instance| {
        name.is_empty()
            || instance.declaration.loop_name().is_some_and(|own| caseless::same(own, name))
    };
    let index = match env.locals(LocalKind::Loop).find(|local| caseless::same(local.name, name)) {
        Some(local) => Some(&local.value),
        None => resources().filter(is_wanted).find_map(|instance| instance.index.as_ref()),
    };
    let Some(index) = index else {
        let mut names: Vec<&str> = env.locals(LocalKind::Loop).map(|local| local.name).collect();
        names.extend(resources().filter_map(|instance| instance.declaration.loop_name()));
        let hint = (!names.is_empty()).then(|| {
            format!("name one of the loops here: {}", objects::enumerate(names.into_iter()))
        });
        let message = match name {
            "" => {
                "`copyIndex()` is only available inside the loop of a resource or an output".into()
            }
            name => format!("there is no loop named `{name}` around this"),
        };
        return Err(Failure::new("unknown-name", message).with_hint(hint));
    };
    let Some(offset) = offset else { return Ok(index.clone()) };
    let sum = match (index, offset.bare()) {
        (Value::Int(index), Value::Int(offset)) => Value::Int(index.wrapping_add(*offset)),
        (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => {
            unknown.cause.derive((index.fingerprint(), offset.fingerprint())).shaped(Shape::Number)
        }
        _ => return Err(Failure::expected("an integer offset", offset)),
    };
    Ok(sum.secret_if(offset.is_secret()))
}

/// Puts a function's name before its own complaint, but not before one from inside an argument.
#[cold]
fn named(name: &str, failure: Failure) -> Failure {
    let is_own = failure.0.range.is_none() && failure.0.lacks_subject;
    if is_own { subject(format!("`{name}`"), failure) } else { failure }
}

/// Puts `subject` at the start of a failure's message. A limit's message is a whole sentence
/// already.
pub fn subject(subject: String, mut failure: Failure) -> Failure {
    if !failure.is_limit() {
        failure.0.message = format!("{subject} {}", failure.0.message);
    }
    failure
}

#[cold]
fn wrong_count(function: &Function, got: usize) -> Failure {
    let wanted = match (function.least, function.most) {
        (least, usize::MAX) => format!("at least {least}"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Failure::new(
        "argument-count",
        format!("`{}` takes {wanted} argument(s), but got {got}", function.name),
    )
}
