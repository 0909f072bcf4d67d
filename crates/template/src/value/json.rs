//! Values to and from JSON.

use std::fmt::Write;

use armplan_syntax::{Json, JsonKind};
use serde_json::{Map, json};

use super::{Cause, Decimal, Object, Value};
use crate::limits;

/// Whether JSON that is made from a value has its secrets in clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    Hide,
    Show,
}

impl Value {
    /// The value as plain JSON. An unknown becomes `{"$unknown": cause}`, with `known` for a partly
    /// known string and `secret` if it will be one. A hidden secret becomes `{"$secret": true}`.
    pub fn to_json(&self, secrets: Secrets) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(|item| item.to_json(secrets)).collect(),
            Self::Object(members) => members
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_json(secrets)))
                .collect::<Map<_, _>>()
                .into(),
            Self::Secret(inner) if !matches!(**inner, Self::Unknown(_)) => match secrets {
                Secrets::Show => inner.to_json(secrets),
                Secrets::Hide => json!({ "$secret": true }),
            },
            Self::Unknown(_) | Self::Secret(_) => self.unknown_json(secrets),
        }
    }

    fn unknown_json(&self, secrets: Secrets) -> serde_json::Value {
        let mut marker =
            json!({ "$unknown": self.first_unknown(0).map(|unknown| unknown.cause.to_string()) });
        let pieces = if secrets == Secrets::Show { self.bare().pattern() } else { self.pattern() };
        if pieces.iter().any(|piece| !piece.is_empty()) {
            marker["known"] = pieces.join("…").into();
        }
        if self.has_secret() {
            marker["secret"] = true.into();
        }
        marker
    }

    /// As written: nothing in it is an expression.
    pub(crate) fn literal(node: Json) -> Self {
        match node.kind() {
            JsonKind::Null => Self::Null,
            JsonKind::Bool(value) => Self::Bool(value),
            JsonKind::Int(value) => Self::Int(value),
            JsonKind::Float(value) => Self::Float(value),
            JsonKind::String => Self::String(node.text()),
            JsonKind::Array => Self::array(node.items().map(Self::literal)),
            JsonKind::Object => Self::Object(Object::last_wins(
                node.members().map(|(key, value)| (key.text(), Self::literal(value))).collect(),
            )),
        }
    }

    /// What Azure gave. With `open`, a member that an object lacks is unknown; tags are always all
    /// there.
    pub(crate) fn observed(json: &serde_json::Value, open: bool) -> Self {
        Self::observed_at(json, open, 0)
    }

    fn observed_at(json: &serde_json::Value, open: bool, depth: u8) -> Self {
        use serde_json::Value as Foreign;
        if depth > limits::VALUE_DEPTH {
            return Cause::new("a value that nests too deeply").any();
        }
        match json {
            Foreign::Null => Self::Null,
            Foreign::Bool(value) => Self::Bool(*value),
            Foreign::Number(number) => {
                number.as_i64().map_or(Self::Float(number.as_f64().unwrap_or(0.0)), Self::Int)
            }
            Foreign::String(text) => text.as_str().into(),
            Foreign::Array(items) => {
                Self::array(items.iter().map(|item| Self::observed_at(item, open, depth + 1)))
            }
            Foreign::Object(members) => {
                if let Some(cause) = members.get("$unknown") {
                    let unknown = Cause::of_object(
                        cause.as_str().unwrap_or("a value known after deployment"),
                    )
                    .any();
                    return unknown.secret_if(members.get("secret") == Some(&Foreign::Bool(true)));
                }
                let member = |(key, value): (&String, _)| {
                    (
                        key.as_str().into(),
                        Self::observed_at(value, open && key != "tags", depth + 1),
                    )
                };
                Self::Object(Object::new(members.iter().map(member).collect()).observed_if(open))
            }
        }
    }

    /// Compact JSON as ARM's `string()` writes it, secrets included. Unknowns become null.
    pub(crate) fn serialize(&self) -> String {
        let mut text = String::new();
        self.write_json(&mut text);
        text
    }

    fn write_json(&self, out: &mut String) {
        match self {
            Self::Null | Self::Unknown(_) => out.push_str("null"),
            Self::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Int(value) => {
                let _ = write!(out, "{value}");
            }
            Self::Float(value) => {
                let text = float_text(*value);
                out.push_str(&text);
                if !text.contains(['.', 'E']) {
                    out.push_str(".0");
                }
            }
            Self::String(text) => write_string(text, out),
            Self::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    item.write_json(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    if index > 0 {
                        out.push(',');
                    }
                    write_string(key, out);
                    out.push(':');
                    value.write_json(out);
                }
                out.push('}');
            }
            Self::Secret(inner) => inner.write_json(out),
        }
    }
}

/// Escapes what .NET does, which is a little more than JSON asks. Names are hashed from this text.
fn write_string(text: &str, out: &mut String) {
    out.push('"');
    for letter in text.chars() {
        match letter {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            ..' ' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(out, "\\u{:04x}", letter as u32);
            }
            _ => out.push(letter),
        }
    }
    out.push('"');
}

/// The shortest text that reads back the same, in .NET's notation.
pub fn float_text(value: f64) -> String {
    // Between two shortest texts that are equally near, as for 2^-25, serde_json takes the even one
    // and std the greater. Names are hashed from this text, so the choice must not change.
    let decimal = Decimal::parse(&serde_json::Value::from(value).to_string().replace('e', "E"));
    decimal.map_or(String::new(), Decimal::shortest)
}
