//! Declarations that stand where ARM takes them for data, as under `resource` for `resources`.

use armplan_resource::{ResourceId, field};
use serde_json::Value;

use crate::body::one_or_many;
use crate::{Declared, Outline};

pub(super) struct Stray<'a> {
    /// The resource in whose body it stands.
    pub holder: &'a Declared,
    /// The outermost key above it that has a declaration.
    pub key: &'a str,
    resource_type: &'a str,
    /// There is none where it is not known.
    name: Option<&'a str>,
}

impl Stray<'_> {
    /// A child's type and name may be written with its parent's or without.
    pub fn could_be(&self, id: &ResourceId) -> bool {
        let end_alike = |one: &str, other: &str| {
            one.rsplit('/').zip(other.rsplit('/')).take(1).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        end_alike(self.resource_type, &id.resource_type())
            && self.name.is_none_or(|name| end_alike(name, id.name()))
    }
}

pub(super) fn strays(outline: &Outline) -> Vec<Stray<'_>> {
    let mut found = Vec::new();
    for holder in &outline.resources {
        search(holder, &holder.body, None, &mut found);
    }
    found
}

fn search<'a>(
    holder: &'a Declared,
    object: &'a Value,
    outer_key: Option<&'a str>,
    found: &mut Vec<Stray<'a>>,
) {
    for (own_key, member) in object.as_object().into_iter().flatten() {
        for item in one_or_many(member) {
            let mut key = outer_key;
            if let Some(resource_type) = field(item, "type").as_str()
                && field(item, "apiVersion").is_string()
            {
                let (key, name) = (*key.get_or_insert(own_key), field(item, "name").as_str());
                found.push(Stray { holder, key, resource_type, name });
            }
            search(holder, item, key, found);
        }
    }
}
