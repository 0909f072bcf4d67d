//! What a template references, lists in a parent's body, or writes only if it is absent.
//!
//! No write names those, so the record does, for the other workloads that might delete them.

use std::collections::{BTreeSet, HashSet};

use armplan_format::Action;
use armplan_resource::{ResourceId, short_digest};

use super::children::spelled_out_children;
use crate::{Draft, Outline, Record, Workload, WorkloadPlan};

/// What a record notes of those.
#[derive(Clone, Debug, Default)]
pub struct Reliance {
    /// As in `Record`.
    relied_on: BTreeSet<ResourceId>,
    /// As in `Record`.
    referenced: BTreeSet<String>,
}

impl Reliance {
    fn of(template: &Outline) -> Self {
        let mut relied_on = BTreeSet::new();
        for (id, declared) in template.named().filter(|(_, it)| it.managed) {
            if declared.only_if_absent {
                relied_on.insert(id.clone());
            } else {
                relied_on.extend(spelled_out_children(id, &declared.body));
            }
        }
        Self { relied_on, referenced: &referenced_by(template) | &vaults_of(template) }
    }
}

fn referenced_by(template: &Outline) -> BTreeSet<String> {
    let ids = template.references.iter().filter_map(|reference| reference.id.as_ref());
    ids.map(|id| short_digest(id.top_level().key())).collect()
}

/// The vaults that its parameters take secrets from.
fn vaults_of(template: &Outline) -> BTreeSet<String> {
    template.vaults.iter().map(|id| short_digest(id.key())).collect()
}

impl Record {
    /// Forgets what its workload has ceased to rely on.
    pub fn stop_relying_on(&mut self, outgrown: &Reliance) {
        self.relied_on.retain(|id| !outgrown.relied_on.contains(id));
        self.referenced.retain(|digest| !outgrown.referenced.contains(digest));
    }

    /// An early record does not say what was referenced.
    pub(crate) fn notes_references(&self) -> bool {
        let mut inputs = self.entries.values().flat_map(|entry| &entry.made_from);
        inputs.any(|input| input.surroundings.is_some())
    }
}

impl Workload {
    /// Whether its template references other resources than what is deployed may.
    pub(crate) fn has_other_references(&self) -> bool {
        // A vault that the record lacks is no sign, since earlier releases noted none.
        let differs = |template: &Outline| {
            let vaults = vaults_of(template);
            &referenced_by(template) - &vaults != &self.record.referenced - &vaults
        };
        self.record.notes_references() && self.wanted.as_deref().is_some_and(differs)
    }
}

/// What is deployed relies on the earlier things until it has been rewritten or deleted. So where
/// there is work to do, it is left to the run to forget those.
pub(super) fn note_reliance(draft: &mut Draft) {
    let deletes = draft.changes.iter().filter(|change| change.action == Action::Delete);
    let deleting: HashSet<usize> = deletes.map(|change| change.workload).collect();
    for (index, workload) in draft.workloads.iter_mut().enumerate() {
        let now = workload.given.wanted.as_deref().map(Reliance::of).unwrap_or_default();
        if shows_all_that_it_needs(workload) {
            workload.outgrown = Reliance {
                relied_on: &workload.record.relied_on - &now.relied_on,
                referenced: &workload.record.referenced - &now.referenced,
            };
        }
        workload.record.relied_on.extend(now.relied_on);
        workload.record.referenced.extend(now.referenced);
        if !workload.deploys && !deleting.contains(&index) {
            workload.record.stop_relying_on(&workload.outgrown);
        }
    }
}

/// Only the workload's own input, whole and current, shows that something is no longer needed.
fn shows_all_that_it_needs(WorkloadPlan { given, other_inputs, .. }: &WorkloadPlan) -> bool {
    let wanted = given.wanted.as_deref();
    let is_whole = wanted.is_none_or(Outline::is_complete) && !given.has_blank_file;
    let is_current = wanted.is_none() || !given.revision.is_behind();
    is_whole && is_current && other_inputs.is_empty()
}
