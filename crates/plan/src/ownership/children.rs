//! The children in a resource's arrays, and which of them someone else made.
//!
//! A template must list another team's subnet, or its deployment would delete that. So being in
//! the last applied body does not make a child the workload's.

use std::collections::BTreeSet;

use armplan_format::Origin;
use armplan_resource::{ResourceId, at, types};
use serde_json::Value;

use crate::body::{NamedItem, children_in, named_items};
use crate::{Entry, Outline, Record};

/// How a record names the child `name` in the array `property`.
fn key(property: &str, name: &str) -> String {
    format!("{property}/{name}").to_lowercase()
}

fn keys(body: &Value) -> BTreeSet<String> {
    named_items(body).into_iter().map(|it| key(it.property, it.name)).collect()
}

/// Whether an item was read from Azure, as by `this.existingResource()`, and is only passed back.
fn is_copied(item: &Value) -> bool {
    !at(item, "properties.provisioningState").is_null()
}

/// The children that the body of `id` lists and that a later one deletes by leaving them out, each
/// with its item.
fn children<'a>(id: &ResourceId, body: &'a Value) -> Vec<(ResourceId, &'a Value)> {
    let rules = types::of(id).rules.inline.iter();
    rules.flat_map(|rule| children_in(body, id, &rule.property)).collect()
}

fn with_children(id: &ResourceId, body: &Value) -> Vec<ResourceId> {
    let listed = children(id, body).into_iter().map(|(child, _)| child);
    std::iter::once(id.clone()).chain(listed).collect()
}

/// The children that a write of this body would make again, if someone deleted them.
pub(super) fn spelled_out_children(id: &ResourceId, body: &Value) -> Vec<ResourceId> {
    let listed = children(id, body).into_iter();
    listed.filter(|(_, item)| !is_copied(item)).map(|(child, _)| child).collect()
}

impl Outline {
    /// The known ids of what it declares, as a resource or in a parent's array.
    pub fn ids_with_children(&self) -> impl Iterator<Item = ResourceId> {
        self.named().flat_map(|(id, declared)| with_children(id, &declared.body))
    }
}

impl Record {
    /// The ids of its entries, and of the children in their arrays.
    pub fn ids_with_children(&self) -> impl Iterator<Item = ResourceId> {
        self.entries.iter().flat_map(|(id, entry)| {
            with_children(id, entry.body_or_skeleton().unwrap_or(&Value::Null))
        })
    }

    /// Notes the children that `body`, which is about to be written over `live`, takes over.
    pub(super) fn note_adopted_children(&mut self, id: &ResourceId, body: &Value, live: &Value) {
        let Some(entry) = self.entries.get(id) else { return };
        let there = keys(live);
        let mut adopted = &entry.adopted_children & &there;
        // A write of ours that failed may have made children that no body in the record shows.
        let has_failed = at(live, "properties.provisioningState") == "Failed";
        let last = entry.body_or_skeleton().map(keys);
        for NamedItem { property, name, item } in named_items(body) {
            let key = key(property, name);
            let is_anothers = match &last {
                Some(last) => !last.contains(&key) && (is_copied(item) || !has_failed),
                // Whoever adopts a resource with a template of it speaks for what that spells out.
                None => is_copied(item),
            };
            if is_anothers && there.contains(&key) && !self.has_made(&format!("{id}/{key}")) {
                adopted.insert(key);
            }
        }
        self.entries.entry(id.clone()).and_modify(|entry| entry.adopted_children = adopted);
    }

    /// Whether the workload has written a child as a resource of its own, and did not adopt it.
    fn has_made(&self, id: &str) -> bool {
        let entry = id.parse::<ResourceId>().ok().and_then(|id| self.entries.get(&id));
        entry.is_some_and(|entry| entry.origin != Origin::Adopted)
    }
}

impl Entry {
    /// Whether the child `name` was in its array `property` before the workload listed it.
    pub(crate) fn has_adopted(&self, property: &str, name: &str) -> bool {
        self.adopted_children.contains(&key(property, name))
    }
}
