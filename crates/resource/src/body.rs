//! Reading the JSON that ARM sends and takes, where the case of a key does not matter.

use serde_json::Value;

/// Null if there is no such key.
pub fn field<'a>(value: &'a Value, name: &str) -> &'a Value {
    let Some(fields) = value.as_object() else { return &Value::Null };
    let recased =
        || fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    fields.get(name).or_else(recased).unwrap_or(&Value::Null)
}

/// Follows a dotted path.
pub fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(value, field)
}

/// Whether a GET's body says that a delete is under way.
pub fn is_being_deleted(body: &Value) -> bool {
    at(body, "properties.provisioningState")
        .as_str()
        .is_some_and(|state| state.eq_ignore_ascii_case("Deleting"))
}

/// A timestamp, as milliseconds since the Unix epoch.
pub fn instant(value: &Value) -> Option<i64> {
    Some(value.as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}
