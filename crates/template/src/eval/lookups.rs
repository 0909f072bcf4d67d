//! Notes what a template looks for and can do without: a member that it reads with `tryGet` or asks
//! for with `contains`, a module's optional parameter, and a word that it compares a value with.

use armplan_syntax::{Json, Term, Text};
use rustc_hash::FxHashSet;

use super::{Env, Evaluator, Parsed};
use crate::failure::Outcome;
use crate::functions::Function;
use crate::value::Cause;
use crate::{Answer, Lookup, Value};

/// A loop may compare any number of texts.
const MAX_LOOKUPS: usize = 20_000;

/// As `Lookup`s, with the modules' names borrowed.
#[derive(Default)]
pub struct Lookups<'a>(FxHashSet<(&'a str, Text, Answer)>);

impl Lookups<'_> {
    pub fn finish(self) -> Vec<Lookup> {
        let owned = |(module, name, answer): (&str, Text, Answer)| Lookup {
            module: module.into(),
            name,
            answer,
        };
        self.0.into_iter().map(owned).collect()
    }
}

pub fn is_lookup(function: &Function) -> bool {
    matches!(function.name, "tryGet" | "contains" | "equals")
}

impl<'a> Evaluator<'a> {
    /// Evaluates a call that `is_lookup`.
    pub fn seek(
        &mut self,
        function: &Function,
        expressions: &[Parsed],
        env: &Env<'a, '_>,
    ) -> Outcome {
        let arguments = self.arguments(expressions, env)?;
        let result = self.apply(function, &arguments, env)?;
        // This leaves out a name that is secret.
        let Value::String(name) = &arguments[1] else { return Ok(result) };
        let is_spelt_out = matches!(expressions[1].term, Term::String(_));
        let answer = match (function.name == "equals", arguments[0].bare()) {
            (false, Value::Object(members)) => {
                let is_there = members.get(name).is_some();
                Answer::Member { is_there, among: members.len(), is_spelt_out }
            }
            // A word that a secret is compared with may be that secret.
            _ if !is_spelt_out || arguments[0].is_secret() => return Ok(result),
            (false, Value::Null) => Answer::NotGiven,
            (true, Value::String(text)) if text != name => Answer::OtherWord(text.clone()),
            _ => Answer::Other,
        };
        Ok(self.note_lookup(name, answer, env).unwrap_or(result))
    }

    /// Gives an unknown if the request doubts that answer.
    pub fn note_lookup(&mut self, name: &Text, answer: Answer, env: &Env<'a, '_>) -> Option<Value> {
        let written = env.frame.owner.and_then(|module| module.declaration.fields.name);
        let module = written.map_or("", Json::name);
        let mut doubted = self.request.parameters.doubted.iter();
        if doubted.any(|it| it.name == *name && it.answer == answer && it.module == module) {
            return Some(Cause::new("an input that is missing").derive(name.as_str()).any());
        }
        let Lookups(noted) = &mut self.findings.lookups;
        if noted.len() < MAX_LOOKUPS {
            noted.insert((module, name.clone(), answer));
        }
        None
    }
}
