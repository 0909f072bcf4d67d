//! Arithmetic, conversion and comparison.

use std::cmp::Ordering;

use super::collation;
use crate::Value;
use crate::failure::{Failure, Outcome};

pub fn calculate(arguments: &[Value], operation: fn(i64, i64) -> Option<i64>) -> Outcome {
    let (left, right) = (arguments[0].int()?, arguments[1].int()?);
    operation(left, right).map(Value::Int).ok_or_else(|| match right {
        0 => Failure::argument(format!("cannot divide {left} by zero")),
        _ => Failure::argument(format!("of {left} and {right} does not fit 64 bits")),
    })
}

pub fn min(arguments: &[Value]) -> Outcome {
    extreme(arguments, Ordering::Less)
}

pub fn max(arguments: &[Value]) -> Outcome {
    extreme(arguments, Ordering::Greater)
}

fn extreme(arguments: &[Value], wanted: Ordering) -> Outcome {
    let numbers = if let [Value::Array(items)] = arguments { items } else { arguments };
    let mut best = numbers
        .first()
        .ok_or_else(|| Failure::argument("expects at least one number, but the array is empty"))?;
    for number in numbers {
        if order(number, best)? == wanted {
            best = number;
        }
    }
    Ok(best.clone())
}

fn order(left: &Value, right: &Value) -> Outcome<Ordering> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Ok(left.cmp(right)),
        _ => Ok(number(left)?.partial_cmp(&number(right)?).unwrap_or(Ordering::Equal)),
    }
}

fn number(value: &Value) -> Outcome<f64> {
    match value {
        Value::Int(value) => Ok(*value as f64),
        Value::Float(value) => Ok(*value),
        other => Err(Failure::expected("a number", other)),
    }
}

pub fn compare(arguments: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    Ok(Value::Bool(holds(match &arguments[0] {
        Value::String(left) => collation::compare(left, arguments[1].text()?),
        left => order(left, &arguments[1])?,
    })))
}

/// Only here does `1` equal `1.0`.
pub fn equals(arguments: &[Value]) -> Outcome {
    Ok(Value::Bool(match arguments {
        [Value::Int(int), Value::Float(float)] | [Value::Float(float), Value::Int(int)] => {
            *int as f64 == *float
        }
        _ => arguments[0].equals(&arguments[1]) == Some(true),
    }))
}

pub fn int(arguments: &[Value]) -> Outcome {
    let parsed = match &arguments[0] {
        Value::Int(value) => Some(*value),
        other => other.as_str().and_then(|text| text.trim().parse().ok()),
    };
    parsed
        .map(Value::Int)
        .ok_or_else(|| Failure::expected("an integer, or a string of one", &arguments[0]))
}

pub fn float(arguments: &[Value]) -> Outcome {
    let parsed = match &arguments[0] {
        Value::String(text) => {
            text.trim().replace(',', "").parse().ok().filter(|value: &f64| value.is_finite())
        }
        Value::Bool(truth) => Some(f64::from(*truth)),
        other => number(other).ok(),
    };
    parsed
        .map(Value::Float)
        .ok_or_else(|| Failure::expected("a number, or a string of one", &arguments[0]))
}

pub fn bool(arguments: &[Value]) -> Outcome {
    let parsed = match &arguments[0] {
        Value::Bool(value) => Some(*value),
        Value::String(text) => text.trim().to_ascii_lowercase().parse().ok(),
        other => number(other).ok().map(|number| number != 0.0),
    };
    parsed
        .map(Value::Bool)
        .ok_or_else(|| Failure::expected("'true', 'false' or a number", &arguments[0]))
}
