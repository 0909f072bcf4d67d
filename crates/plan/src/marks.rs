//! Unknown and secret parts of JSON values, and the ids inside them.

use armplan_resource::ResourceId;
use serde_json::Value;

pub(crate) use armplan_format::marks::*;

const SECRET_KEY_ENDINGS: &[&str] =
    &["password", "secret", "key", "token", "connectionstring", "protectedsettings"];

pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        _ => false,
    }
}

/// A value from Azure, which carries no marks, with whatever is named like a secret hidden.
pub(crate) fn scrubbed(key: &str, value: &Value) -> Value {
    let key = key.to_lowercase();
    match value {
        Value::Array(items) => items.iter().map(|item| scrubbed(&key, item)).collect(),
        Value::String(_) | Value::Object(_)
            if SECRET_KEY_ENDINGS.iter().any(|ending| key.ends_with(ending)) =>
        {
            secret()
        }
        Value::Object(fields) => {
            // A list of settings names each in one field, and has its value in another.
            let name = fields.get("name").and_then(Value::as_str).unwrap_or("");
            let scrub = |key: &str, field| scrubbed(if key == "value" { name } else { key }, field);
            fields.iter().map(|(key, field)| (key.clone(), scrub(key, field))).collect()
        }
        other => other.clone(),
    }
}

/// Whether a rule's dotted path is this one or lies above it.
pub(crate) fn covered(path: &str, rules: &[String]) -> bool {
    rules.iter().any(|rule| {
        path.get(..rule.len()).is_some_and(|start| start.eq_ignore_ascii_case(rule))
            && matches!(path.as_bytes().get(rule.len()), None | Some(b'.'))
    })
}

/// Every resource id in a body, keys included, apart from those under the `ignored` paths.
pub(crate) fn ids_in(body: &Value, ignored: &[&[String]]) -> Vec<ResourceId> {
    fn walk(value: &Value, path: &mut String, ignored: &[&[String]], found: &mut Vec<ResourceId>) {
        match value {
            Value::String(text) => found.extend(id_in(text)),
            Value::Array(items) => items.iter().for_each(|item| walk(item, path, ignored, found)),
            Value::Object(fields) if !is_unknown(value) => {
                for (key, field) in fields {
                    let length = path.len();
                    path.extend([if length == 0 { "" } else { "." }, key]);
                    if !ignored.iter().any(|rules| covered(path, rules)) {
                        found.extend(id_in(key));
                        walk(field, path, ignored, found);
                    }
                    path.truncate(length);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk(body, &mut String::new(), ignored, &mut found);
    found
}

pub(crate) fn id_in(text: &str) -> Option<ResourceId> {
    (text.len() > 1 && text.starts_with('/')).then(|| ResourceId::parse(text).ok())?
}

/// The texts in `revealed` that `hidden` hides.
pub fn secret_texts(hidden: &Value, revealed: &Value, found: &mut Vec<String>) {
    match revealed {
        Value::String(text) if is_secret(hidden) => found.push(text.clone()),
        Value::Array(items) => {
            let inner = |index| if is_secret(hidden) { hidden } else { &hidden[index] };
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| secret_texts(inner(index), item, found));
        }
        Value::Object(fields) => {
            let inner = |key| if is_secret(hidden) { hidden } else { &hidden[key] };
            fields.iter().for_each(|(key, field)| secret_texts(inner(key), field, found));
        }
        _ => {}
    }
}
