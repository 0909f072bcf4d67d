//! Notes what a template looks for and can do without: a member that it reads with `tryGet` or asks
//! for with `contains`, a module's optional parameter, and a word that it compares a value with.

use armplan_syntax::{Json, Term, Text};

use super::{Env, Evaluator, Parsed};
use crate::failure::Outcome;
use crate::functions::Function;
use crate::value::Cause;
use crate::{Answer, Lookup, Value};

/// A loop may compare any number of texts.
const MAX_LOOKUPS: usize = 20_000;
/// An object with more is a table, which a loop may look into any number of times.
const MAX_KEYS: usize = 100;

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
        let (is_comparison, is_secret) = (function.name == "equals", arguments[0].is_secret());
        let answer = match (is_comparison, arguments[0].bare()) {
            (false, Value::Object(members)) => {
                let shows_keys = !is_secret && members.len() <= MAX_KEYS;
                let keys = if shows_keys {
                    members.iter().map(|(key, _)| key.clone()).collect()
                } else {
                    Vec::new()
                };
                Answer::Member { is_there: members.get(name).is_some(), keys, is_spelt_out }
            }
            // A word that a secret is compared with may be that secret.
            _ if !is_spelt_out || is_secret => return Ok(result),
            (false, Value::Array(_)) => {
                let is_there = !matches!(result, Value::Bool(false));
                Answer::Member { is_there, keys: Vec::new(), is_spelt_out }
            }
            (false, Value::Null) => Answer::NotGiven,
            (true, Value::String(text)) if text != name => Answer::OtherWord(text.clone()),
            _ => Answer::Other,
        };
        let holder = (!is_comparison).then(|| &expressions[0]);
        Ok(self.note_lookup(holder, name, answer, env).unwrap_or(result))
    }

    /// Gives an unknown if the request doubts that answer. A member is looked for in a `holder`.
    pub fn note_lookup(
        &mut self,
        holder: Option<&Parsed>,
        name: &Text,
        answer: Answer,
        env: &Env<'a, '_>,
    ) -> Option<Value> {
        let written = env.frame.owner.and_then(|module| module.declaration.fields.name);
        let lookup = Lookup {
            module: written.map_or("", Json::name).into(),
            place: holder.map(texts_in).unwrap_or_default().join(" "),
            name: name.clone(),
            answer,
        };
        if self.request.parameters.doubted.contains(&lookup) {
            return Some(Cause::new("an input that is missing").derive(name.as_str()).any());
        }
        if self.findings.lookups.len() < MAX_LOOKUPS {
            self.findings.lookups.insert(lookup);
        }
        None
    }
}

fn texts_in(expression: &Parsed) -> Vec<&str> {
    match &expression.term {
        Term::String(text) => vec![text],
        _ => expression.children().iter().flat_map(texts_in).collect(),
    }
}
