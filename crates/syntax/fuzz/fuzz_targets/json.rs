//! Any bytes give a document that can be walked, and strict JSON reads as serde_json reads it.
#![no_main]

use armplan_syntax::{Document, FileId, Json, JsonKind, decode};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode(bytes) else { return };
    let (document, error) = Document::parse(FileId::default(), text.as_ref().into());
    for span in document.all().map(Json::span).chain(error.iter().filter_map(|error| error.span)) {
        assert!(text.get(span.range()).is_some());
    }
    let ours = convert(document.root());
    if let Ok(theirs) = serde_json::from_str::<Value>(&text) {
        assert_eq!(error, None);
        assert_eq!(ours, without_numbers(theirs));
    }
});

/// Numbers count as zero: the two libraries round differently.
fn convert(node: Json) -> Value {
    match node.kind() {
        JsonKind::Null => Value::Null,
        JsonKind::Bool(value) => value.into(),
        JsonKind::Int(_) | JsonKind::Float(_) => 0.into(),
        JsonKind::String => node.name().into(),
        JsonKind::Array => node.items().map(convert).collect(),
        JsonKind::Object => {
            node.members().map(|(key, value)| (key.name(), convert(value))).collect()
        }
    }
}

fn without_numbers(value: Value) -> Value {
    match value {
        Value::Number(_) => 0.into(),
        Value::Array(items) => items.into_iter().map(without_numbers).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, value)| (key, without_numbers(value))).collect()
        }
        other => other,
    }
}
