//! A place inside a resource's body.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The steps from a body's root to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct PropertyPath(Vec<Segment>);

/// One step of a path: an object's key, or an array's item.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(untagged)]
pub enum Segment {
    Field(String),
    Item {
        /// The value of the key that tells the array's items apart, or else the item's index.
        item: String,
    },
}

impl PropertyPath {
    /// A path through objects only.
    pub fn of_fields<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self(keys.into_iter().map(|key| Segment::Field(key.to_owned())).collect())
    }

    /// Its steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Whether it names the body itself.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Every key and item name on the way.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().map(|(Segment::Field(text) | Segment::Item { item: text })| text)
    }

    /// Goes one step deeper.
    pub fn push(&mut self, segment: Segment) {
        self.0.push(segment);
    }

    /// Goes one step back.
    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// The keys on the way, without the array items between them.
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Field(key) => Some(key.as_str()),
            Segment::Item { .. } => None,
        })
    }

    /// The innermost key, which is empty for the root.
    pub fn last_field(&self) -> &str {
        self.fields().next_back().unwrap_or("")
    }

    /// Whether it names a whole item of an array.
    pub fn ends_in_item(&self) -> bool {
        matches!(self.0.last(), Some(Segment::Item { .. }))
    }

    /// Whether it is `other` or lies below it. Case does not count, as in ARM.
    pub fn starts_with(&self, other: &Self) -> bool {
        let same = |(ours, theirs): (&Segment, &Segment)| match (ours, theirs) {
            (Segment::Field(a), Segment::Field(b))
            | (Segment::Item { item: a }, Segment::Item { item: b }) => a.eq_ignore_ascii_case(b),
            _ => false,
        };
        self.0.len() >= other.0.len() && self.0.iter().zip(&other.0).all(same)
    }

    /// Whether it is at or below a type rule's path, which is dotted and passes through arrays.
    pub fn is_under(&self, rule: &str) -> bool {
        let mut fields = self.fields();
        rule.split('.').all(|key| fields.next().is_some_and(|own| own.eq_ignore_ascii_case(key)))
    }

    /// Whether it is at or below any of these rules' paths.
    pub fn is_under_any(&self, rules: &[String]) -> bool {
        rules.iter().any(|rule| self.is_under(rule))
    }

    /// Whether it is at a type rule's path, and not below it.
    pub fn is_at(&self, rule: &str) -> bool {
        self.is_under(rule) && self.fields().count() == rule.split('.').count()
    }
}

/// Such as `properties.subnets[web].properties.addressPrefix`.
impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(key) if index == 0 => write!(f, "{key}")?,
                Segment::Field(key) => write!(f, ".{key}")?,
                Segment::Item { item } => write!(f, "[{item}]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_never_taken_for_the_start_of_a_longer_one() {
        let tag = |key| PropertyPath::of_fields(["tags", key]);
        assert!(tag("Env").starts_with(&tag("env")) && tag("env").is_under("tags"));
        assert!(!tag("environment").starts_with(&tag("env")));
        assert!(!tag("env.name").starts_with(&tag("env")));
    }

    #[test]
    fn a_rule_passes_through_arrays() {
        let mut path = PropertyPath::of_fields(["properties", "subnets"]);
        path.push(Segment::Item { item: "web".into() });
        path.push(Segment::Field("name".into()));
        assert_eq!(path.to_string(), "properties.subnets[web].name");
        assert!(path.is_at("properties.subnets.name") && !path.is_at("properties.subnets"));
        let json = serde_json::json!(["properties", "subnets", {"item": "web"}, "name"]);
        assert_eq!(serde_json::to_value(&path).unwrap(), json);
    }
}
