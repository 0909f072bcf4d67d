//! The built-in functions, and the machinery that carries unknowns and secrets through them.
//!
//! A pure function is written for known, unmarked values. Its `Reach` says how far it looks into
//! its arguments: a secret within reach marks the result, and an unknown within reach makes it
//! unknown. What lies deeper passes through with its own marks.

pub mod arrays;
mod cidr;
mod collation;
pub mod dates;
pub mod encoding;
mod format;
pub mod ids;
mod numbers;
pub mod objects;
mod partial;
mod strings;
mod table;
pub mod uri;

use smallvec::SmallVec;

pub use table::{Callee, Special, names, resolve};

use crate::Value;
use crate::failure::{Failure, Outcome};
use crate::limits;
use crate::value::{Cause, Shape};

pub type Arguments = SmallVec<[Value; 4]>;

/// A built-in function, which takes from `least` to `most` arguments.
pub struct Function {
    pub name: &'static str,
    pub least: usize,
    pub most: usize,
    pub body: Body,
}

pub enum Body {
    Pure(Pure),
    /// Needs the evaluator: for its context, or to leave arguments unevaluated.
    Special(Special),
}

/// A function whose result depends on its arguments alone.
pub struct Pure {
    run: fn(&[Value]) -> Outcome,
    reach: Reach,
    /// What is known of the result although an argument is unknown.
    partial: Partial,
    /// The steps that 64 bytes of its arguments take.
    effort: usize,
}

type Partial = fn(&[Value], Cause) -> Outcome;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// It only moves its arguments.
    Nothing,
    Top,
    /// The arguments and their items or members.
    Items,
    /// All of the arguments for unknowns, but it only moves what is inside them, so secrets there
    /// keep their marks.
    Compares,
    All,
}

impl Pure {
    pub fn call(&self, name: &str, arguments: &[Value]) -> Outcome {
        let (levels, secret_levels) = match self.reach {
            Reach::Nothing => return (self.run)(arguments),
            Reach::Top => (0, 0),
            Reach::Items => (1, 1),
            Reach::Compares => (u8::MAX, 0),
            Reach::All => (u8::MAX, u8::MAX),
        };
        if !arguments.iter().any(|argument| is_secret_within(argument, secret_levels)) {
            return self.call_unmarked(name, arguments, levels);
        }
        let revealed: Arguments =
            arguments.iter().map(|argument| argument.reveal(secret_levels)).collect();
        self.call_unmarked(name, &revealed, levels).map(Value::into_secret).map_err(withhold)
    }

    fn call_unmarked(&self, name: &str, arguments: &[Value], levels: u8) -> Outcome {
        match arguments.iter().find_map(|argument| argument.first_unknown(levels)) {
            None => (self.run)(arguments),
            Some(unknown) => {
                let inputs: SmallVec<[u64; 4]> = arguments.iter().map(Value::fingerprint).collect();
                (self.partial)(arguments, unknown.cause.derive((name, &inputs[..])))
            }
        }
    }

    /// The steps that a call may take, beyond making its result.
    pub fn cost(&self, arguments: &[Value]) -> usize {
        // A slow function takes its time over the shortest argument too.
        let fixed = self.effort.clamp(1, 8) - 1;
        if self.reach == Reach::Nothing {
            return fixed;
        }
        let cost = |argument: &Value| match argument.bare() {
            Value::Int(_) if self.reach == Reach::Top => self.effort / 16,
            Value::Array(_) if self.reach == Reach::Top && !argument.has_unknown() => 0,
            Value::Object(members) if self.reach == Reach::Top && !argument.has_unknown() => {
                members.len() / 4
            }
            // Outside ASCII, case and length take a look at each character.
            Value::String(text) if !text.is_ascii() => {
                text.len() / 2 + text.len() / 64 * self.effort
            }
            _ => argument.weight() / 64 * self.effort,
        };
        arguments.iter().map(cost).fold(fixed, usize::saturating_add)
    }
}

fn is_secret_within(value: &Value, levels: u8) -> bool {
    if levels == 0 || !value.has_secret() {
        return value.is_secret();
    }
    match value {
        Value::Array(items) => items.iter().any(|item| is_secret_within(item, levels - 1)),
        Value::Object(members) => {
            members.iter().any(|(_, member)| is_secret_within(member, levels - 1))
        }
        _ => true,
    }
}

/// Drops a message that may quote a secret.
pub fn withhold(failure: Failure) -> Failure {
    if failure.is_limit() {
        return failure;
    }
    Failure::of_function(
        failure.0.code,
        "does not accept its arguments; the details are withheld, as one of them is secret",
    )
}

/// For a function to call before it builds a string that may be far longer than its arguments.
pub fn check_length(bytes: usize) -> Outcome<()> {
    if bytes <= limits::STRING_BYTES {
        return Ok(());
    }
    let megabytes = limits::STRING_BYTES >> 20;
    Err(Failure::limit(format!("a string grows past the limit of {megabytes} MB")))
}

/// Likewise for an array or an object.
pub fn check_count(items: usize) -> Outcome<()> {
    if items > limits::VALUE_WEIGHT / 64 { Err(too_large()) } else { Ok(()) }
}

pub fn too_large() -> Failure {
    Failure::limit(format!("a value grows past the limit of {} MB", limits::VALUE_WEIGHT >> 20))
}

fn any(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.any())
}

fn boolean(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.shaped(Shape::Bool))
}

fn number(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.shaped(Shape::Number))
}

fn text<const LEAST: usize>(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.text(LEAST))
}

fn list(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.list())
}

fn record(_: &[Value], cause: Cause) -> Outcome {
    Ok(cause.record([]))
}
