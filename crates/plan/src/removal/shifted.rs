//! Loops that name their copies by index.
//!
//! Take the first item out of such a loop, and it is the last copy that leaves. Each of the others
//! keeps its data, and gets its neighbour's settings.

use armplan_reason::Blocker;
use armplan_resource::ResourceId;
use serde_json::{Map, Value};

use super::{Candidate, Removals};
use crate::Workload;
use crate::ownership::same_but_digits;

/// A resource that gets another body than it had.
pub(super) struct Reconfigured<'a> {
    id: &'a ResourceId,
    /// The one that gave it `before`.
    declaration: &'a str,
    before: &'a Value,
    after: &'a Value,
}

pub(super) fn reconfigured(workload: &Workload) -> Vec<Reconfigured<'_>> {
    let mut all = Vec::new();
    for (id, declared) in workload.wanted.iter().flat_map(|template| template.named()) {
        if let Some(entry) = workload.record.entries.get(id)
            && let Some(before) = entry.body.as_deref().filter(|it| **it != *declared.body)
        {
            let (declaration, after) = (&*entry.declaration, &*declared.body);
            all.push(Reconfigured { id, declaration, before, after });
        }
    }
    all
}

impl Removals<'_> {
    pub(super) fn hold_if_shifted(&self, candidate: &mut Candidate, reconfigured: &[Reconfigured]) {
        let Candidate { id, entry, .. } = &*candidate;
        let Some(last) = entry.body.as_deref() else { return };
        if !candidate.deletes() || self.is_named(id) {
            return;
        }
        let takes_over = |other: &&Reconfigured| {
            other.declaration == entry.declaration
                && takes_a_value_of(last, other.before, other.after)
                && same_but_digits(id.key(), other.id.key())
        };
        if let Some(other) = reconfigured.iter().find(takes_over) {
            candidate.block(Blocker::Shifted { to: other.id.clone() });
        }
    }
}

/// Whether a body changes, in any place, to what `leaver` had there. The same edit may change more.
fn takes_a_value_of(leaver: &Value, before: &Value, after: &Value) -> bool {
    if before == after {
        return false;
    }
    let mut keys = [before, after].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    leaver == after || keys.any(|key| takes_a_value_of(&leaver[key], &before[key], &after[key]))
}
