//! What tools leave in parameter files: azd's `${NAME}` and `${NAME=default}`, and pipelines'
//! `$(NAME)` and `#{NAME}#`.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Value;

pub struct Placeholder {
    pub name: String,
    /// It is azd's kind, which `fill` can replace.
    pub fillable: bool,
    default: Option<String>,
    range: Range<usize>,
}

fn find(text: &str) -> Vec<Placeholder> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (start, _) in text.match_indices(['$', '#']) {
        if start >= from
            && let Some(placeholder) = read(text, start)
        {
            from = placeholder.range.end;
            found.push(placeholder);
        }
    }
    found
}

fn read(text: &str, start: usize) -> Option<Placeholder> {
    const LONGEST_DEFAULT: usize = 4096;
    let (opener, rest) = text[start..].split_at_checked(2)?;
    let (closer, fillable) = match opener {
        "${" => ("}", true),
        "$(" => (")", false),
        "#{" => ("}#", false),
        _ => return None,
    };
    let is_part = |letter: char| {
        letter.is_ascii_alphanumeric() || letter == '_' || (!fillable && ".-".contains(letter))
    };
    let (name, rest) =
        rest.split_at(rest.find(|letter| !is_part(letter)).filter(|length| *length > 0)?);
    let after_sign = ["=", ":=", ":-"].iter().find_map(|sign| rest.strip_prefix(sign));
    let (default, rest) = match after_sign {
        Some(rest) if fillable => {
            // A default may be JSON, or another placeholder.
            let mut open = 0;
            let length = rest.bytes().take(LONGEST_DEFAULT).position(|byte| {
                open += i32::from(byte == b'{') - i32::from(byte == b'}');
                open < 0
            })?;
            (Some(rest[..length].to_owned()), &rest[length..])
        }
        _ => (None, rest),
    };
    let end = text.len() - rest.strip_prefix(closer)?.len();
    Some(Placeholder { name: name.into(), fillable, default, range: start..end })
}

/// The placeholders in all the strings and keys of a value.
pub fn within(value: &Value) -> Vec<Placeholder> {
    match value.bare() {
        Value::String(text) => find(text),
        Value::Array(items) => items.iter().flat_map(within).collect(),
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, value)| find(key).into_iter().chain(within(value)))
            .collect(),
        _ => Vec::new(),
    }
}

/// Replaces each of azd's placeholders that has a variable or a default.
pub fn fill(text: &str, variables: &BTreeMap<String, String>) -> String {
    fill_nested(text, variables, 0)
}

fn fill_nested(text: &str, variables: &BTreeMap<String, String>, depth: usize) -> String {
    let (mut filled, mut from) = (String::new(), 0);
    for placeholder in
        find(text).into_iter().filter(|placeholder| placeholder.fillable && depth < 8)
    {
        let set = variables
            .get(&placeholder.name)
            .filter(|value| !value.is_empty() || placeholder.default.is_none());
        let default = || {
            placeholder.default.as_ref().map(|default| fill_nested(default, variables, depth + 1))
        };
        if let Some(value) = set.cloned().or_else(default) {
            filled.extend([&text[from..placeholder.range.start], &value]);
            from = placeholder.range.end;
        }
    }
    filled + &text[from..]
}

pub fn fill_value(value: &Value, variables: &BTreeMap<String, String>) -> Value {
    match value {
        Value::String(text) => fill(text, variables).into(),
        Value::Array(items) => Value::array(items.iter().map(|item| fill_value(item, variables))),
        Value::Object(members) => {
            let filled = members
                .iter()
                .map(|(key, value)| (fill(key, variables).into(), fill_value(value, variables)));
            Value::Object(crate::value::Object::last_wins(filled.collect()))
        }
        other => other.clone(),
    }
}
