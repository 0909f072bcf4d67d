//! Functions of strings. Positions and lengths count UTF-16 code units, as in .NET.

use std::ops::Range;

use armplan_syntax::Text;

use super::{check_count, check_length};
use crate::failure::{Failure, Outcome};
use crate::value::{Cause, Rope};
use crate::{Value, caseless};

pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The range must lie within the length.
pub fn slice(text: &Text, range: Range<usize>) -> Value {
    if text.is_ascii() {
        return Value::String(text.slice(range));
    }
    String::from_utf16_lossy(
        &text.encode_utf16().skip(range.start).take(range.len()).collect::<Vec<_>>(),
    )
    .into()
}

/// Appends what `concat` and `join` take.
pub fn push_scalar(rope: &mut Rope, value: &Value) -> Outcome<()> {
    match value {
        Value::String(_) | Value::Int(_) | Value::Bool(_) | Value::Unknown(_) => rope.push(value),
        other => return Err(Failure::expected("a string, an integer or a boolean", other)),
    }
    check_length(rope.size())
}

pub fn string(arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        text @ Value::String(_) => Ok(text.clone()),
        Value::Int(_) | Value::Bool(_) => Ok(Rope::of(arguments)),
        container @ (Value::Array(_) | Value::Object(_)) => Ok(container.serialize().into()),
        other => {
            Err(Failure::expected("a string, an integer, a boolean, an array or an object", other))
        }
    }
}

pub fn join(arguments: &[Value]) -> Outcome {
    let (items, mut rope) = (arguments[0].items()?, Rope::default());
    if !arguments[1].has_unknown() {
        arguments[1].text()?;
    }
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            rope.push(&arguments[1]);
        }
        push_scalar(&mut rope, item)?;
    }
    Ok(rope.finish())
}

pub fn split(arguments: &[Value]) -> Outcome {
    let text = arguments[0].text()?;
    let given = if let Value::Array(items) = &arguments[1] { items } else { &arguments[1..] };
    let mut delimiters =
        given.iter().map(|item| Ok(item.text()?.as_str())).collect::<Outcome<Vec<_>>>()?;
    delimiters.retain(|delimiter| !delimiter.is_empty());
    if let [delimiter] = delimiters[..] {
        check_count(text.matches(delimiter).count())?;
        return Ok(Value::array(arguments[0].cut(delimiter)));
    }
    check_length(
        text.len()
            .saturating_mul(delimiters.iter().map(|delimiter| delimiter.len()).sum::<usize>())
            / 8,
    )?;
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        // An empty list of delimiters means white space.
        let found = if given.is_empty() {
            letter.is_whitespace().then(|| letter.len_utf8())
        } else {
            let found = delimiters.iter().find(|delimiter| text[at..].starts_with(**delimiter));
            found.map(|delimiter| delimiter.len())
        };
        if at >= start
            && let Some(length) = found
        {
            pieces.push(Value::String(text.slice(start..at)));
            start = at + length;
            check_count(pieces.len())?;
        }
    }
    pieces.push(Value::String(text.slice(start..text.len())));
    Ok(Value::array(pieces))
}

pub fn replace(arguments: &[Value]) -> Outcome {
    let (text, old, new) = (arguments[0].text()?, arguments[1].text()?, arguments[2].text()?);
    if old.is_empty() {
        return Err(Failure::argument("cannot replace the empty string"));
    }
    let (mut result, mut start) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices(old.as_str()) {
        result.extend([&text[start..at], new]);
        start = at + old.len();
        check_length(result.len())?;
    }
    Ok(if start == 0 { arguments[0].clone() } else { (result + &text[start..]).into() })
}

/// Upper case in which every character keeps its offset.
pub fn fold(text: &str) -> String {
    let upper = caseless::upper(text);
    if text.is_ascii() {
        return upper;
    }
    text.chars()
        .zip(upper.chars())
        .map(|(own, upper)| if own.len_utf8() == upper.len_utf8() { upper } else { own })
        .collect()
}

pub fn substring(arguments: &[Value]) -> Outcome {
    let (text, start) = (arguments[0].text()?, arguments[1].int()?);
    let whole = length(text) as i64;
    let count = arguments.get(2).map_or(Ok(whole.saturating_sub(start)), Value::int)?;
    if start < 0 || count < 0 || start.saturating_add(count) > whole {
        let asked = if arguments.len() > 2 {
            format!("{count} characters from index")
        } else {
            "the rest from index".into()
        };
        let failure = Failure::argument(format!(
            "cannot take {asked} {start} of {}",
            arguments[0].describe()
        ));
        return Err(
            failure.with_hint(format!("its length is {whole}; `take` and `skip` accept any count"))
        );
    }
    Ok(slice(text, start as usize..(start + count) as usize))
}

pub fn pad_left(arguments: &[Value]) -> Outcome {
    let text = match &arguments[0] {
        Value::Int(number) => number.to_string(),
        other => other.text()?.to_string(),
    };
    let width = arguments[1].int()?;
    if !(1..=16).contains(&width) {
        return Err(Failure::expected("a total length from 1 to 16", &arguments[1]));
    }
    let padding = match arguments.get(2) {
        Some(padding) if length(padding.text()?) == 1 => padding.text()?,
        Some(padding) => return Err(Failure::expected("a single character to pad with", padding)),
        None => " ",
    };
    Ok((padding.repeat((width as usize).saturating_sub(length(&text))) + &text).into())
}

pub fn starts_with(arguments: &[Value]) -> Outcome {
    Ok(Value::Bool(caseless::strip_prefix(arguments[0].text()?, arguments[1].text()?).is_some()))
}

pub fn ends_with(arguments: &[Value]) -> Outcome {
    Ok(Value::Bool(caseless::ends_with(arguments[0].text()?, arguments[1].text()?)))
}

/// `*` stands for any text, and case does not matter.
pub fn like(arguments: &[Value]) -> Outcome {
    let (text, pattern) = (fold(arguments[0].text()?), fold(arguments[1].text()?));
    let mut pieces = pattern.split('*');
    let after_first = text.strip_prefix(pieces.next().unwrap_or(""));
    let Some(last) = pieces.next_back() else { return Ok(Value::Bool(after_first == Some(""))) };
    let middle = after_first.and_then(|rest| rest.strip_suffix(last));
    let rest = middle
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)));
    Ok(Value::Bool(rest.is_some()))
}

pub fn fail(arguments: &[Value]) -> Outcome {
    Err(Failure::new(
        "explicit-failure",
        format!("the template calls `fail`: {}", arguments[0].label()),
    ))
}

pub fn fail_unknown(arguments: &[Value], _: Cause) -> Outcome {
    fail(arguments)
}
