//! Notes what a template can do without: a member that it reads with `tryGet` or asks for with
//! `contains`, and a module's parameter that need not be given.

use armplan_syntax::{Json, Term, Text};
use rustc_hash::FxHashMap;

use super::{Env, Evaluator, Parsed};
use crate::caseless::{self, Caseless};
use crate::failure::Outcome;
use crate::functions::{Body, Function, Special};
use crate::value::Cause;
use crate::{OptionalInput, Value};

/// By the written name of a module and the input's own: whether it was missing anywhere.
#[derive(Default)]
pub struct OptionalInputs<'a>(FxHashMap<(&'a str, Caseless<Text>), bool>);

impl OptionalInputs<'_> {
    pub fn finish(self) -> Vec<OptionalInput> {
        let input = |((module, name), is_missing): ((&str, Caseless<Text>), bool)| OptionalInput {
            module: module.into(),
            name: name.0.to_string(),
            is_missing,
        };
        self.0.into_iter().map(input).collect()
    }
}

/// The member that a call looks for, if the template spells out its name.
pub fn sought_member<'e>(function: &Function, arguments: &'e [Parsed]) -> Option<&'e Text> {
    let Term::String(name) = &arguments.get(1)?.term else { return None };
    (is_try_get(function) || function.name == "contains").then_some(name)
}

fn is_try_get(function: &Function) -> bool {
    matches!(function.body, Body::Special(Special::TryGet))
}

impl<'a> Evaluator<'a> {
    /// Evaluates a call that has a `sought_member`.
    pub fn seek_member(
        &mut self,
        function: &Function,
        name: &Text,
        expressions: &[Parsed],
        env: &Env<'a, '_>,
    ) -> Outcome {
        let arguments = self.arguments(expressions, env)?;
        let found = self.apply(function, &arguments, env)?;
        let is_missing = match arguments[0].bare() {
            Value::Object(members) => members.get(name).is_none(),
            Value::Null => true,
            _ => return Ok(found),
        };
        Ok(self.note_optional(name, is_missing, env).unwrap_or(found))
    }

    /// Gives an unknown if the input is missing, and the request takes it for unknown then.
    pub fn note_optional(
        &mut self,
        name: &Text,
        is_missing: bool,
        env: &Env<'a, '_>,
    ) -> Option<Value> {
        let written = env.frame.owner.and_then(|module| module.declaration.fields.name);
        let module = written.map_or("", Json::name);
        *self.findings.optional_inputs.0.entry((module, Caseless(name.clone()))).or_default() |=
            is_missing;
        let mut unknown = self.request.parameters.unknown_if_missing.iter();
        (is_missing && unknown.any(|it| it.module == module && caseless::same(&it.name, name)))
            .then(|| Cause::new("an input that is missing").derive(name.as_str()).any())
    }
}
