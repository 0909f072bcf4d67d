//! Which values of a resource a template may still rely on, when the same plan updates it.

use std::collections::BTreeSet;

use armplan_format::PropertyPath;
use armplan_format::marks::unknown;
use armplan_resource::{field, types};
use serde_json::Value;

use crate::Change;

/// What of a resource's live body will still hold after this update. The rest is marked as unknown
/// with `cause`.
pub fn lasting_part(live: &Value, change: &Change, cause: &str) -> Value {
    let real = change.diff.iter().filter(|difference| difference.is_deployed());
    let changed: Vec<&PropertyPath> = real.map(|difference| &difference.path).collect();
    let only_tags = !changed.is_empty() && changed.iter().all(|path| path.is_under("tags"));
    let lasts = |keys: &[&str]| {
        let path = PropertyPath::of_fields(keys.iter().copied());
        if changed.iter().any(|other| other.starts_with(&path) || path.starts_with(other)) {
            return false;
        }
        let body = change.body.as_deref().unwrap_or(&Value::Null);
        let is_set = !keys.iter().fold(body, |value, key| field(value, key)).is_null();
        only_tags || is_set || path.is_under_any(&types::common().stable)
    };
    let mut body = live.clone();
    for (key, value) in body.as_object_mut().into_iter().flatten() {
        if let ("properties", Value::Object(properties)) = (key.as_str(), &mut *value) {
            for (name, property) in properties {
                if !lasts(&["properties", name]) {
                    *property = unknown(cause);
                }
            }
        } else if !lasts(&[key]) {
            *value = unknown(cause);
        }
    }
    body
}

/// The top-level members of a body that this update could alter or add, in lower case. Azure adds
/// properties by itself, but nothing such as an `identity` unless the template sets that.
pub fn unsettled_members(change: &Change) -> BTreeSet<String> {
    let real = change.diff.iter().filter(|difference| difference.is_deployed());
    let changed: Option<Vec<&str>> = real.map(|it| it.path.fields().next()).collect();
    let changed = changed.filter(|keys| !keys.is_empty()).unwrap_or_else(|| {
        let body = change.body.as_deref().and_then(Value::as_object);
        body.into_iter().flat_map(|body| body.keys()).map(String::as_str).collect()
    });
    let mut members: BTreeSet<String> = changed.into_iter().map(str::to_lowercase).collect();
    if !members.iter().eq(["tags"]) {
        members.insert("properties".into());
    }
    members
}
