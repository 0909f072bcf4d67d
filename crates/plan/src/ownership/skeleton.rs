//! The part of a body that safety rests on. A record keeps it when it cannot keep the body.

use armplan_resource::field;
use serde_json::{Map, Value, json};

use crate::body::{ids_in, items};

/// A body with only the names of its inline children, which tell them from other people's, and the
/// ids that it uses, which order the deletes.
pub fn skeleton(body: &Value) -> Value {
    let mut properties = Map::new();
    for (key, array) in field(body, "properties").as_object().into_iter().flatten() {
        let names = items(array).iter().map(|item| field(item, "name")).filter(|it| !it.is_null());
        let children: Vec<Value> = names.map(|name| json!({"name": name})).collect();
        if !children.is_empty() {
            properties.insert(key.clone(), children.into());
        }
    }
    json!({"properties": properties, "uses": ids_in(body)})
}
