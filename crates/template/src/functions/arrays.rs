//! Functions of arrays, with those that take strings or objects as well.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{check_count, strings};
use crate::Value;
use crate::failure::{Failure, Outcome};
use crate::value::Rope;

pub fn array(arguments: &[Value]) -> Outcome {
    Ok(if let Value::Array(_) = &arguments[0] {
        arguments[0].clone()
    } else {
        Value::array([arguments[0].clone()])
    })
}

pub fn concat(arguments: &[Value]) -> Outcome {
    if let Value::Array(_) = arguments[0] {
        return chain(arguments);
    }
    let mut rope = Rope::with_capacity(96);
    for argument in arguments {
        strings::push_scalar(&mut rope, argument)?;
    }
    Ok(rope.finish())
}

pub fn flatten(arguments: &[Value]) -> Outcome {
    chain(arguments[0].items()?)
}

fn chain(arrays: &[Value]) -> Outcome {
    let mut all = Vec::new();
    for array in arrays {
        let items = array.items()?;
        check_count(all.len() + items.len())?;
        all.extend_from_slice(items);
    }
    Ok(Value::array(all))
}

pub fn range(arguments: &[Value]) -> Outcome {
    let (start, count) = (i64::from(arguments[0].int32()?), arguments[1].int()?);
    if !(0..=10_000).contains(&count) {
        return Err(Failure::expected("a count from 0 to 10000", &arguments[1]));
    }
    if start + count - 1 > i32::MAX.into() {
        return Err(Failure::argument(format!("cannot count past {}", i32::MAX)));
    }
    Ok(Value::array((start..start + count).map(Value::Int)))
}

pub fn length(arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        Value::Object(members) => Ok(members.len().into()),
        Value::String(_) | Value::Array(_) => Ok(sequence_length(&arguments[0])?.into()),
        other => Err(Failure::expected("a string, an array or an object", other)),
    }
}

pub fn empty(arguments: &[Value]) -> Outcome {
    Ok(Value::Bool(arguments[0].is_null() || length(arguments)?.int()? == 0))
}

fn sequence_length(value: &Value) -> Outcome<usize> {
    match value {
        Value::String(text) => Ok(strings::length(text)),
        Value::Array(items) => Ok(items.len()),
        other => Err(Failure::expected("a string or an array", other)),
    }
}

fn slice(sequence: &Value, range: Range<usize>) -> Outcome {
    match sequence {
        Value::Array(items) => Ok(Value::array(items[range].iter().cloned())),
        other => Ok(strings::slice(other.text()?, range)),
    }
}

pub fn first(arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        Value::Array(items) => Ok(items.first().cloned().unwrap_or(Value::Null)),
        other => slice(other, 0..sequence_length(other)?.min(1)),
    }
}

pub fn last(arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        Value::Array(items) => Ok(items.last().cloned().unwrap_or(Value::Null)),
        other => {
            sequence_length(other).and_then(|length| slice(other, length.saturating_sub(1)..length))
        }
    }
}

pub fn take(arguments: &[Value]) -> Outcome {
    let length = sequence_length(&arguments[0])?;
    slice(&arguments[0], 0..length.min(arguments[1].int32()?.max(0) as usize))
}

pub fn skip(arguments: &[Value]) -> Outcome {
    let length = sequence_length(&arguments[0])?;
    slice(&arguments[0], length.min(arguments[1].int32()?.max(0) as usize)..length)
}

/// The last item is 1.
pub fn index_from_end(arguments: &[Value]) -> Outcome {
    let (items, index) = (arguments[0].items()?, arguments[1].int()?);
    from_end(items, index).cloned().ok_or_else(|| {
        Failure::new(
            "index-out-of-range",
            format!("there is no item {index} from the end of this array"),
        )
        .with_hint(format!("its length is {}, and the last item is 1", items.len()))
    })
}

pub fn from_end(items: &[Value], index: i64) -> Option<&Value> {
    items.get(items.len().checked_sub(usize::try_from(index).ok()?)?)
}

pub fn contains(arguments: &[Value]) -> Outcome {
    let wanted = &arguments[1];
    Ok(match &arguments[0] {
        Value::String(text) => Value::Bool(text.contains(wanted.text()?.as_str())),
        Value::Object(members) => Value::Bool(members.get(wanted.text()?).is_some()),
        whole @ Value::Array(items) => {
            Value::Bool(items.iter().any(|item| item.equals(wanted) == Some(true)))
                .secret_if(whole.has_secret() || wanted.has_secret())
        }
        other => return Err(Failure::expected("a string, an array or an object", other)),
    })
}

pub fn index_of(arguments: &[Value]) -> Outcome {
    position(arguments, false)
}

pub fn last_index_of(arguments: &[Value]) -> Outcome {
    position(arguments, true)
}

/// In a string case does not matter; in an array it does.
fn position(arguments: &[Value], last: bool) -> Outcome {
    let found = match &arguments[0] {
        Value::Array(items) => {
            let matches = |item: &Value| item.equals(&arguments[1]) == Some(true);
            if last { items.iter().rposition(matches) } else { items.iter().position(matches) }
        }
        Value::String(text) => {
            let (text, wanted) = (strings::fold(text), strings::fold(arguments[1].text()?));
            let found = if last { text.rfind(&wanted) } else { text.find(&wanted) };
            found.map(|at| {
                strings::length(&text[..at]).saturating_sub(usize::from(last && wanted.is_empty()))
            })
        }
        other => return Err(Failure::expected("a string or an array", other)),
    };
    Ok(found.map_or(Value::Int(-1), Value::from))
}

pub fn distinct(arguments: &[Value]) -> Outcome {
    let mut seen = Set::default();
    Ok(Value::array(arguments[0].items()?.iter().filter(|item| seen.insert(item)).cloned()))
}

/// A set of known values, by ARM's equality.
#[derive(Default)]
pub struct Set<'v>(FxHashMap<u64, SmallVec<[&'v Value; 1]>>);

impl<'v> Set<'v> {
    /// Adds a value, and says whether it is new.
    pub fn insert(&mut self, value: &'v Value) -> bool {
        let alike = self.0.entry(value.fingerprint()).or_default();
        let new = !alike.iter().any(|other| other.equals(value) == Some(true));
        if new {
            alike.push(value);
        }
        new
    }

    pub fn contains(&self, value: &Value) -> bool {
        self.0
            .get(&value.fingerprint())
            .is_some_and(|alike| alike.iter().any(|other| other.equals(value) == Some(true)))
    }
}
