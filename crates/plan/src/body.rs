//! Looks into resource bodies: for ids, for secrets, and for whether they say anything at all.

use armplan_format::PropertyPath;
use armplan_format::Segment;
use armplan_format::marks::{is_secret, is_unknown, secret};
use armplan_resource::{ResourceId, field};
use serde_json::Value;

const SECRET_KEY_ENDINGS: &[&str] =
    &["password", "secret", "key", "token", "connectionstring", "protectedsettings"];

/// Whether it sets nothing: null, an empty text or array, or an object of only such values.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        _ => false,
    }
}

/// An array's items, and none for any other value.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An item with a name, in one of the arrays of a body's `properties`.
pub(crate) struct NamedItem<'a> {
    /// The array's key.
    pub property: &'a str,
    pub name: &'a str,
    pub item: &'a Value,
}

/// Those of all its arrays.
pub(crate) fn named_items(body: &Value) -> Vec<NamedItem<'_>> {
    let mut found = Vec::new();
    for (property, array) in field(body, "properties").as_object().into_iter().flatten() {
        for item in items(array) {
            let name = field(item, "name").as_str();
            found.extend(name.map(|name| NamedItem { property, name, item }));
        }
    }
    found
}

/// The children that the body of `parent` lists in its array `property`, each with its item.
pub(crate) fn children_in<'a>(
    body: &'a Value,
    parent: &ResourceId,
    property: &str,
) -> impl Iterator<Item = (ResourceId, &'a Value)> {
    items(field(field(body, "properties"), property)).iter().filter_map(move |item| {
        let name = field(item, "name").as_str()?;
        Some((format!("{parent}/{property}/{name}").parse().ok()?, item))
    })
}

/// An array's items, or else the value as the only item.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A value from Azure, which carries no marks, with whatever is named like a secret hidden.
pub fn scrubbed(key: &str, value: &Value) -> Value {
    let key = key.to_lowercase();
    let sounds_secret = SECRET_KEY_ENDINGS.iter().any(|ending| key.ends_with(ending));
    match value {
        Value::Array(items) => items.iter().map(|item| scrubbed(&key, item)).collect(),
        Value::String(_) | Value::Object(_) if sounds_secret => secret(),
        Value::Object(fields) => {
            // A list of settings names each in one field, and has its value in another.
            let name = fields.get("name").and_then(Value::as_str).unwrap_or("");
            let scrub = |key: &str, field| scrubbed(if key == "value" { name } else { key }, field);
            fields.iter().map(|(key, field)| (key.clone(), scrub(key, field))).collect()
        }
        other => other.clone(),
    }
}

/// Every resource id in a body, keys included.
pub fn ids_in(body: &Value) -> Vec<ResourceId> {
    ids_outside(body, &[])
}

/// The same, apart from those under the `ignored` paths of type rules.
pub(crate) fn ids_outside(body: &Value, ignored: &[&String]) -> Vec<ResourceId> {
    let mut search = IdSearch { ignored, path: PropertyPath::default(), found: Vec::new() };
    search.visit(body);
    search.found
}

struct IdSearch<'a> {
    ignored: &'a [&'a String],
    /// Followed only where there is something to ignore.
    path: PropertyPath,
    found: Vec<ResourceId>,
}

impl IdSearch<'_> {
    fn visit(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.found.extend(id_in(text)),
            Value::Array(items) => {
                for item in items {
                    self.visit(item);
                }
            }
            Value::Object(fields) if !is_unknown(value) => {
                for (key, field) in fields {
                    self.visit_field(key, field);
                }
            }
            _ => {}
        }
    }

    fn visit_field(&mut self, key: &str, field: &Value) {
        if !self.ignored.is_empty() {
            self.path.push(Segment::Field(key.into()));
        }
        if !self.ignored.iter().any(|rule| self.path.is_under(rule)) {
            self.found.extend(id_in(key));
            self.visit(field);
        }
        self.path.pop();
    }
}

/// The id that a text is, other than the tenant's `/`.
pub(crate) fn id_in(text: &str) -> Option<ResourceId> {
    if text.len() < 2 || !text.starts_with('/') {
        return None;
    }
    ResourceId::parse(text).ok()
}

/// Adds to `found` the texts of `revealed` that `hidden`, the same value with marks, hides.
pub fn secret_texts(hidden: &Value, revealed: &Value, found: &mut Vec<String>) {
    let all_hidden = is_secret(hidden);
    match revealed {
        Value::String(text) if all_hidden => found.push(text.clone()),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                secret_texts(if all_hidden { hidden } else { &hidden[index] }, item, found);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                secret_texts(if all_hidden { hidden } else { &hidden[key] }, field, found);
            }
        }
        _ => {}
    }
}
