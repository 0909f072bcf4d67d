//! The parts of resources that something other than the template sets.

use armplan_resource::ResourceId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::marks::{is_secret, is_unknown};
use crate::stored::is_default;
use crate::{PropertyPath, Segment};

/// A difference at or below this path makes no update. A deployment still overwrites it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[schemars(!deny_unknown_fields)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// A resource's id, its name, or its type. Without it, every resource is meant.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub resource: Option<String>,
    /// A property as a plan shows it, such as `tags.owner`. An array's item may be left out, or be
    /// `[*]`, to mean every one.
    pub path: String,
    /// Who sets it instead.
    pub reason: String,
}

impl Ignore {
    /// Whether it is about this place in this resource. Case does not count, as in ARM.
    pub fn covers(&self, id: &ResourceId, path: &PropertyPath) -> bool {
        self.readings().iter().any(|text| leads_into(text, path.segments())) && self.is_about(id)
    }

    /// A review leaves out a leading `properties`, so the path may start at either level.
    fn readings(&self) -> [String; 2] {
        [format!(".{}", self.path), format!(".properties.{}", self.path)]
    }

    pub fn is_about(&self, id: &ResourceId) -> bool {
        self.resource.as_ref().is_none_or(|given| {
            let names = [id.as_str(), id.name(), &id.full_name()];
            id.is_type(given) || names.iter().any(|name| name.eq_ignore_ascii_case(given))
        })
    }

    /// Whether a body has its path, or may have it in a part that is hidden.
    pub fn could_be_in(&self, body: &Value) -> bool {
        self.readings().iter().any(|text| could_be_in(text, body))
    }
}

fn could_be_in(text: &str, value: &Value) -> bool {
    match value {
        _ if text.is_empty() || is_unknown(value) || is_secret(value) => true,
        Value::Object(fields) => fields.iter().any(|(key, field)| {
            after(text, &format!(".{key}")).is_some_and(|rest| could_be_in(rest, field))
        }),
        Value::Array(items) => {
            let in_brackets = text.strip_prefix('[').and_then(|it| it.split_once(']'));
            let (label, rest) = in_brackets.unwrap_or(("*", text));
            // Which field names an item depends on the others, so any may.
            let is_label =
                |field: &Value| field.as_str().is_some_and(|own| own.eq_ignore_ascii_case(label));
            let is_meant = |item: &&Value| {
                label == "*"
                    || label.parse::<usize>().is_ok()
                    || item.as_object().is_some_and(|fields| fields.values().any(is_label))
            };
            items.iter().filter(is_meant).any(|item| could_be_in(rest, item))
        }
        _ => false,
    }
}

/// What follows `start`, if the text begins with that in any case.
fn after<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    let (own, rest) = text.split_at_checked(start.len())?;
    own.eq_ignore_ascii_case(start).then_some(rest)
}

/// Whether `text` spells the first of `steps`. A key may hold a dot, so the steps cut the text.
fn leads_into(text: &str, steps: &[Segment]) -> bool {
    let Some((step, deeper)) = steps.split_first() else { return text.is_empty() };
    let after = |start: &str| after(text, start);
    let rest = match step {
        Segment::Field(key) => after(&format!(".{key}")),
        Segment::Item { item } => after(&format!("[{item}]")).or(after("[*]")).or(Some(text)),
    };
    text.is_empty() || rest.is_some_and(|rest| leads_into(rest, deeper))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_covers_whole_keys_and_the_items_that_it_names() {
        let covers = |text: &str, steps: &serde_json::Value| {
            let ignore = Ignore { resource: None, path: text.into(), reason: String::new() };
            ignore.covers(&ResourceId::tenant(), &serde_json::from_value(steps.clone()).unwrap())
        };
        let image = json!(["apps", {"item": "web"}, "image"]);
        for text in ["apps", "apps.image", "apps[*].image", "Apps[WEB].Image", "apps[web]"] {
            assert!(covers(text, &image), "{text}");
        }
        for text in ["", "app", "apps[api].image", "apps.image.tag", "image", "apps."] {
            assert!(!covers(text, &image), "{text}");
        }
        let nested = json!(["properties", "apps", {"item": "web"}, "image"]);
        assert!(covers("apps[web].image", &nested) && covers("properties.apps", &nested));
        assert!(!covers("", &nested) && !covers("image", &nested));
        let dotted = json!(["tags", "cost.centre"]);
        assert!(covers("tags.cost.centre", &dotted) && !covers("tags.cost", &dotted));
        assert!(!covers("tags.costly", &json!(["tags", "cost"])));
    }
}
