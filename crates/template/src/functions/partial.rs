//! What stays known of a function's result when part of an argument is unknown.
//!
//! Each answer must hold whatever the unknown turns out to be. `cause` is that of the whole result.

use super::{arrays, check_count, format, objects, strings};
use crate::failure::Outcome;
use crate::value::{Cause, Object, Part, Rope, Shape};
use crate::{Value, caseless};
use armplan_syntax::without_query;

fn shape(value: &Value) -> Option<&Shape> {
    if let Value::Unknown(unknown) = value { Some(&unknown.shape) } else { None }
}

fn truth(answer: Option<bool>, cause: Cause) -> Outcome {
    Ok(answer.map_or_else(|| cause.shaped(Shape::Bool), Value::Bool))
}

/// The unknown string `start…end`.
fn between(start: &str, end: &str, cause: &Cause) -> Outcome {
    let mut rope = Rope::default();
    rope.push_str(start);
    rope.push_gap(cause);
    rope.push_str(end);
    Ok(rope.finish())
}

/// An unknown of the same kind as a string or an array.
fn alike(value: &Value, cause: Cause) -> Outcome {
    Ok(match value.outline() {
        Shape::Text { .. } => cause.text(0),
        Shape::List { .. } => cause.list().secret_if(value.has_secret()),
        Shape::Record(_) => cause.record([]).secret_if(value.has_secret()),
        _ => cause.any(),
    })
}

pub fn equals(arguments: &[Value], cause: Cause) -> Outcome {
    truth(arguments[0].equals(&arguments[1]), cause)
}

pub fn concat(arguments: &[Value], cause: Cause) -> Outcome {
    match arguments.iter().map(Value::outline).find(|outline| !matches!(outline, Shape::Any)) {
        Some(Shape::List { .. }) => chain(arguments, cause),
        Some(_) => {
            let mut rope = Rope::default();
            for argument in arguments {
                strings::push_scalar(&mut rope, argument)?;
            }
            Ok(rope.finish())
        }
        None => Ok(cause.any()),
    }
}

pub fn flatten(arguments: &[Value], cause: Cause) -> Outcome {
    if let Value::Array(arrays) = &arguments[0] { chain(arrays, cause) } else { Ok(cause.list()) }
}

fn chain(arrays: &[Value], cause: Cause) -> Outcome {
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    // Once an array of unknown length has come, items have a known place only from the end.
    let mut open = false;
    let mut dropped_secret = false;
    for array in arrays {
        let (first, last): (&[Value], Option<&[Value]>) = match shape(array) {
            None => (array.items()?, None),
            Some(Shape::List { head, tail }) => (head, Some(tail)),
            Some(_) => (&[], Some(&[])),
        };
        check_count(head.len() + tail.len() + first.len())?;
        let end = if open { &mut tail } else { &mut head };
        end.extend_from_slice(first);
        if let Some(last) = last {
            dropped_secret |= tail.iter().any(Value::has_secret);
            tail = last.to_vec();
            open = true;
        }
    }
    Ok(cause.shaped(Shape::List { head, tail }).secret_if(dropped_secret))
}

pub fn format(arguments: &[Value], cause: Cause) -> Outcome {
    if arguments[0].has_unknown() { Ok(cause.text(0)) } else { format::format(arguments) }
}

pub fn string(arguments: &[Value], cause: Cause) -> Outcome {
    Ok(match arguments[0].outline() {
        Shape::Text { .. } => arguments[0].clone(),
        Shape::Any => cause.text(0),
        _ => cause.text(1),
    })
}

pub fn join(arguments: &[Value], cause: Cause) -> Outcome {
    if let Value::Array(_) = arguments[0] { strings::join(arguments) } else { Ok(cause.text(0)) }
}

/// A gap may hide delimiters, so only the pieces before the first and after the last have a known
/// place.
pub fn split(arguments: &[Value], cause: Cause) -> Outcome {
    let Some(delimiter) = arguments[1].as_str().filter(|delimiter| delimiter.chars().count() == 1)
    else {
        return Ok(cause.list());
    };
    check_count(arguments[0].weight())?;
    let pieces = arguments[0].cut(delimiter);
    let head = pieces.iter().take_while(|piece| !piece.has_unknown()).cloned().collect();
    let tail = pieces.rsplit(Value::has_unknown).next().unwrap_or(&[]).to_vec();
    Ok(cause.shaped(Shape::List { head, tail }))
}

fn map_parts(value: &Value, cause: &Cause, change: impl Fn(&str) -> Outcome) -> Outcome {
    let mut rope = Rope::default();
    for (index, part) in value.parts().iter().enumerate() {
        match part {
            Part::Known(text) => strings::push_scalar(&mut rope, &change(text)?)?,
            Part::Gap(_) => rope.push_gap(&cause.derive(index)),
        }
    }
    Ok(rope.finish())
}

fn change_case(value: &Value, cause: Cause, change: fn(&str) -> String) -> Outcome {
    match shape(value) {
        Some(Shape::Text { parts, least }) if parts.len() == 1 => Ok(cause.text(*least)),
        _ => map_parts(value, &cause, |text| Ok(change(text).into())),
    }
}

pub fn to_lower(arguments: &[Value], cause: Cause) -> Outcome {
    change_case(&arguments[0], cause, caseless::lower)
}

pub fn to_upper(arguments: &[Value], cause: Cause) -> Outcome {
    change_case(&arguments[0], cause, caseless::upper)
}

/// A longer text could match across the edge of a gap.
pub fn replace(arguments: &[Value], cause: Cause) -> Outcome {
    match arguments {
        [text, old @ Value::String(letter), new @ Value::String(_)]
            if letter.chars().count() == 1 =>
        {
            map_parts(text, &cause, |known| {
                strings::replace(&[known.into(), old.clone(), new.clone()])
            })
        }
        _ => Ok(cause.text(0)),
    }
}

pub fn trim(arguments: &[Value], cause: Cause) -> Outcome {
    between(arguments[0].known_start().trim(), arguments[0].known_end().trim(), &cause)
}

pub fn substring(arguments: &[Value], cause: Cause) -> Outcome {
    if let [text, start @ Value::Int(_), count @ Value::Int(_)] = arguments
        && let Ok(known) =
            strings::substring(&[text.known_start().into(), start.clone(), count.clone()])
    {
        return Ok(known);
    }
    Ok(cause.text(0))
}

pub fn starts_with(arguments: &[Value], cause: Cause) -> Outcome {
    let (start, wanted) =
        (strings::fold(arguments[0].known_start()), arguments[1].as_str().map(strings::fold));
    let decided =
        wanted.filter(|wanted| wanted.len() <= start.len() || !wanted.starts_with(&start));
    truth(decided.map(|wanted| start.starts_with(&wanted)), cause)
}

pub fn ends_with(arguments: &[Value], cause: Cause) -> Outcome {
    let (end, wanted) =
        (strings::fold(arguments[0].known_end()), arguments[1].as_str().map(strings::fold));
    let decided = wanted.filter(|wanted| wanted.len() <= end.len() || !wanted.ends_with(&end));
    truth(decided.map(|wanted| end.ends_with(&wanted)), cause)
}

/// A plain relative path ends the result, whatever the base. That is how linked files are found by
/// their path.
pub fn uri(arguments: &[Value], cause: Cause) -> Outcome {
    let relative = arguments[1].known_start();
    let relative = relative.rsplit_once("./").map_or(relative, |(_, rest)| rest);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    let path = without_query(relative);
    if !path.bytes().all(is_plain)
        || path.ends_with('.')
        || path.starts_with("//")
        || path.is_empty()
    {
        return Ok(cause.text(1));
    }
    let mut rope = Rope::default();
    rope.push_gap(&cause);
    rope.push_str(path);
    if arguments[1].has_unknown() || path.len() < relative.len() {
        rope.push_gap(&cause.derive("query"));
    }
    Ok(rope.finish())
}

pub fn empty(arguments: &[Value], cause: Cause) -> Outcome {
    let filled = match shape(&arguments[0]) {
        Some(Shape::Text { least, .. }) => *least > 0,
        Some(Shape::List { head, tail }) => head.len() + tail.len() > 0,
        Some(Shape::Record(members)) => !members.is_empty(),
        _ => false,
    };
    truth(filled.then_some(false), cause)
}

pub fn first(arguments: &[Value], cause: Cause) -> Outcome {
    match (shape(&arguments[0]), arguments[0].known_start()) {
        (Some(Shape::List { head, .. }), _) if !head.is_empty() => Ok(head[0].clone()),
        (_, "") => Ok(cause.any().secret_if(arguments[0].has_secret())),
        (_, start) => arrays::first(&[start.into()]),
    }
}

pub fn last(arguments: &[Value], cause: Cause) -> Outcome {
    match arguments[0].known_end() {
        "" => index_from_end(&[arguments[0].clone(), Value::Int(1)], cause),
        end => arrays::last(&[end.into()]),
    }
}

pub fn index_from_end(arguments: &[Value], cause: Cause) -> Outcome {
    let known = match (shape(&arguments[0]), &arguments[1]) {
        (Some(Shape::List { tail, .. }), Value::Int(index)) => {
            arrays::from_end(tail, *index).cloned()
        }
        _ => None,
    };
    Ok(known.unwrap_or_else(|| cause.any().secret_if(arguments[0].has_secret())))
}

pub fn take(arguments: &[Value], cause: Cause) -> Outcome {
    let (start, count) =
        (arguments[0].known_start(), arguments[1].int32().ok().map(|count| count.max(0) as usize));
    match (shape(&arguments[0]), count) {
        (Some(Shape::Text { .. }), Some(count)) if count <= strings::length(start) => {
            arrays::take(&[start.into(), count.into()])
        }
        (Some(Shape::Text { least, .. }), Some(_)) if start.is_empty() => {
            Ok(cause.text((*least).min(1)))
        }
        (Some(Shape::Text { .. }), Some(_)) => between(start, "", &cause),
        (Some(Shape::List { head, .. }), Some(count)) if count <= head.len() => {
            Ok(Value::array(head[..count].to_vec()))
        }
        _ => alike(&arguments[0], cause),
    }
}

pub fn skip(arguments: &[Value], cause: Cause) -> Outcome {
    alike(&arguments[0], cause)
}

pub fn contains(arguments: &[Value], cause: Cause) -> Outcome {
    let (whole, wanted) = (&arguments[0], &arguments[1]);
    let holds = |item: &Value| item.equals(wanted) == Some(true);
    let answer = match (whole, shape(whole), wanted.as_str()) {
        (Value::Object(_), _, Some(_)) => return arrays::contains(arguments),
        (Value::Array(items), ..) if items.iter().any(holds) => Some(true),
        (Value::Array(items), ..) => {
            items.iter().all(|item| item.equals(wanted).is_some()).then_some(false)
        }
        (_, Some(Shape::List { head, tail }), _) => {
            head.iter().chain(tail).any(holds).then_some(true)
        }
        (_, Some(Shape::Record(members)), Some(name)) => members.get(name).map(|_| true),
        (_, Some(Shape::Text { parts, .. }), Some(text)) => {
            parts.iter().any(|part| part.known().contains(text)).then_some(true)
        }
        _ => None,
    };
    Ok(truth(answer, cause)?.secret_if(whole.has_secret() || wanted.has_secret()))
}

pub fn intersection(arguments: &[Value], cause: Cause) -> Outcome {
    alike(&arguments[0], cause)
}

pub fn union(arguments: &[Value], cause: Cause) -> Outcome {
    if arguments.iter().all(|argument| matches!(argument, Value::Object(_))) {
        return objects::union(arguments);
    }
    let secret = arguments.iter().any(Value::has_secret);
    match arguments.iter().map(Value::outline).find(|outline| !matches!(outline, Shape::Any)) {
        Some(Shape::Record(_)) => {
            // An earlier, unknown object shows through a null and merges with an object.
            let replaces =
                |value: &Value| !matches!(value.outline(), Shape::Any | Shape::Record(_));
            Ok(last_members(arguments, replaces, cause).secret_if(secret))
        }
        Some(Shape::List { .. }) => {
            union_of_arrays(arguments, cause).map(|union| union.secret_if(secret))
        }
        _ => Ok(cause.any().secret_if(secret)),
    }
}

/// The items have known places for as long as each is certain to be new, or certain not to be.
fn union_of_arrays(arrays: &[Value], cause: Cause) -> Outcome {
    const MOST_COMPARED: usize = 200;
    let mut head: Vec<Value> = Vec::new();
    for array in arrays {
        let Value::Array(items) = array else {
            return Ok(cause.shaped(Shape::List { head, tail: Vec::new() }));
        };
        for item in items.iter() {
            match head.iter().map(|kept| kept.equals(item)).find(|answer| *answer != Some(false)) {
                Some(Some(_)) => {}
                None if head.len() < MOST_COMPARED && item.weight() < 1 << 14 => {
                    head.push(item.clone())
                }
                _ => return Ok(cause.shaped(Shape::List { head, tail: Vec::new() })),
            }
        }
    }
    Ok(Value::array(head))
}

pub fn shallow_merge(arguments: &[Value], cause: Cause) -> Outcome {
    let objects: &[Value] = if let Value::Array(objects) = &arguments[0] { objects } else { &[] };
    Ok(last_members(objects, |_| true, cause).secret_if(arguments[0].has_secret()))
}

/// An open object with those members of the last of `objects` that no earlier one can affect.
fn last_members(objects: &[Value], replaces: fn(&Value) -> bool, cause: Cause) -> Value {
    let known: &[_] = if let Some(Value::Object(members)) = objects.last() { members } else { &[] };
    cause.shaped(Shape::Record(Object::new(
        known.iter().filter(|(_, value)| replaces(value)).cloned().collect(),
    )))
}
