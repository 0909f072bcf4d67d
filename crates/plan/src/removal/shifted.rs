//! Loops that name their copies by index.
//!
//! Take the first item out of such a loop, and it is the last copy that leaves. Each of the others
//! keeps its data, and gets its neighbour's settings.

use armplan_reason::{Blocker, Departure};
use armplan_resource::ResourceId;
use serde_json::Value;

use super::{Candidate, Removals};
use crate::ownership::same_but_digits;
use crate::{Declared, Workload};

/// The resources of a template that get other settings than they had.
pub(super) fn reconfigured(workload: &Workload) -> Vec<(&ResourceId, &Declared)> {
    let differs = |(id, declared): &(&ResourceId, &Declared)| {
        let last = workload.record.entries.get(*id).and_then(|entry| entry.body.as_deref());
        last.is_some_and(|last| !has_same_settings(last, &declared.body))
    };
    workload.wanted.iter().flat_map(|template| template.named()).filter(differs).collect()
}

impl Removals<'_> {
    pub(super) fn hold_if_shifted(
        &self,
        candidate: &mut Candidate,
        reconfigured: &[(&ResourceId, &Declared)],
    ) {
        let Candidate { id, entry, .. } = &*candidate;
        let Some(last) = entry.body.as_deref() else { return };
        if !candidate.deletes() || self.is_named(id) || candidate.departure != Departure::Renamed {
            return;
        }
        let takes_over = |(other, declared): &&(&ResourceId, &Declared)| {
            declared.declaration == entry.declaration
                && has_same_settings(last, &declared.body)
                && same_but_digits(id.key(), other.key())
        };
        if let Some(&(to, _)) = reconfigured.iter().find(takes_over) {
            candidate.block(Blocker::Shifted { to: to.clone() });
        }
    }
}

fn has_same_settings(a: &Value, b: &Value) -> bool {
    settings(a).eq(settings(b))
}

fn settings(body: &Value) -> impl Iterator<Item = (&String, &Value)> {
    body.as_object().into_iter().flatten().filter(|(key, _)| *key != "name")
}
