//! Notes what a template can do without: a member that it reads with `tryGet` or asks for with
//! `contains`, a module's parameter that need not be given, and a word that it compares with.

use armplan_syntax::{Json, Term, Text};
use rustc_hash::FxHashMap;

use super::{Env, Evaluator, Parsed};
use crate::failure::Outcome;
use crate::functions::Function;
use crate::value::Cause;
use crate::{Miss, OptionalInput, Value};

/// By the written name of a module and the input's own: how it was missed, if it was anywhere.
#[derive(Default)]
pub struct OptionalInputs<'a>(FxHashMap<(&'a str, Text), Option<Miss>>);

impl OptionalInputs<'_> {
    pub fn finish(self) -> Vec<OptionalInput> {
        let input = |((module, name), miss): ((&str, Text), Option<Miss>)| OptionalInput {
            module: module.into(),
            name: name.to_string(),
            miss,
        };
        self.0.into_iter().map(input).collect()
    }
}

/// The member or the word that a call looks for, if the template spells that out.
pub fn sought<'e>(function: &Function, arguments: &'e [Parsed]) -> Option<&'e Text> {
    let Term::String(name) = &arguments.get(1)?.term else { return None };
    matches!(function.name, "tryGet" | "contains" | "equals").then_some(name)
}

/// Such as `production` or `Prod` for `prod`, and `premuim` for `premium`.
fn is_nearly(word: &str, other: &str) -> bool {
    const SHORTEST: usize = 3;
    const LONGEST: usize = 24;
    if word == other || ![word, other].iter().all(|it| (SHORTEST..=LONGEST).contains(&it.len())) {
        return false;
    }
    let (word, other) = (word.to_lowercase(), other.to_lowercase());
    let is_start = word.starts_with(&other) || other.starts_with(&word);
    // `prod1` and `prod2` differ on purpose.
    let has_digit = [&word, &other].iter().any(|it| it.contains(|c: char| c.is_ascii_digit()));
    !has_digit && (is_start || strsim::osa_distance(&word, &other) == 1)
}

impl<'a> Evaluator<'a> {
    /// Evaluates a call that looks for what is `sought`.
    pub fn seek(
        &mut self,
        function: &Function,
        name: &Text,
        expressions: &[Parsed],
        env: &Env<'a, '_>,
    ) -> Outcome {
        let arguments = self.arguments(expressions, env)?;
        let found = self.apply(function, &arguments, env)?;
        let miss = match (function.name, arguments[0].bare()) {
            // The word may then be a secret too.
            ("equals", _) if arguments[0].is_secret() => return Ok(found),
            ("equals", Value::String(text)) => is_nearly(name, text).then_some(Miss::OtherSpelling),
            ("equals", _) => None,
            (_, Value::Object(members)) => members.get(name).is_none().then_some(Miss::NotGiven),
            (_, Value::Null) => Some(Miss::NotGiven),
            _ => None,
        };
        Ok(self.note_optional(name, miss, env).unwrap_or(found))
    }

    /// Gives an unknown if the input is missing, and the request takes it for unknown then.
    pub fn note_optional(
        &mut self,
        name: &Text,
        miss: Option<Miss>,
        env: &Env<'a, '_>,
    ) -> Option<Value> {
        let written = env.frame.owner.and_then(|module| module.declaration.fields.name);
        let module = written.map_or("", Json::name);
        let noted = self.findings.optional_inputs.0.entry((module, name.clone())).or_default();
        *noted = noted.or(miss);
        let mut unknown = self.request.parameters.unknown_if_missing.iter();
        (miss.is_some() && unknown.any(|it| it.module == module && it.name == name.as_str()))
            .then(|| Cause::new("an input that is missing").derive(name.as_str()).any())
    }
}
