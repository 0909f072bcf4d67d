//! Tells evidence that is another template's or another stage's.
//!
//! A record notes what it was made from. An older template, a deployment or a stack has only its
//! resources to be told by, and is as easily named by mistake as a workload is.

use std::collections::{HashMap, HashSet};

use armplan_reason::{Doubt, Grounds};
use armplan_resource::ResourceId;

use super::stages::in_other_stages;
use crate::{Entry, Outline, Ownership, Record};

impl Record {
    /// Whether the entries, which a deployment wrote, look like another template's or stage's. This
    /// one then has something that they lack, and either knows few of them or has that in the
    /// place of one.
    pub fn is_of_other_template(&self, outline: &Outline) -> bool {
        let declared: HashSet<&ResourceId> = outline.named().map(|(id, _)| id).collect();
        let is_known = |id: &ResourceId| {
            declared.contains(id) || outline.unnamed().any(|it| it.pattern.could_be(id))
        };
        let unwritten = declared.iter().filter(|id| !self.entries.contains_key(id));
        let unwritten_types: HashSet<String> =
            unwritten.map(|id| id.resource_type().to_lowercase()).collect();
        let has_stand_in = |id: &ResourceId| {
            !is_known(id) && unwritten_types.contains(&id.resource_type().to_lowercase())
        };
        !unwritten_types.is_empty()
            && (lacks_most(self.entries.keys(), is_known) || self.entries.keys().any(has_stand_in))
    }

    /// Whether most of what a deployment wrote is unknown here. With a template as the only
    /// evidence, that tells someone else's deployment from an earlier one of the same template.
    pub(crate) fn lacks_most_of(&self, wrote: &[ResourceId]) -> bool {
        lacks_most(wrote.iter(), |id| self.entries.contains_key(id))
    }

    /// Whether most of what armplan has written for the workload is not among `wrote`.
    pub fn is_mostly_beside(&self, wrote: &HashSet<ResourceId>) -> bool {
        let written = self.entries.iter().filter(|(_, entry)| entry.ownership.is_written());
        lacks_most(written.map(|(id, _)| id), |id| wrote.contains(id))
    }

    /// Whether `wrote` is some of what armplan has written for the workload, as a module's is.
    pub fn has_more_than(&self, wrote: &HashSet<ResourceId>) -> bool {
        let written = self.entries.iter().filter(|(_, entry)| entry.ownership.is_written());
        let written: HashSet<&ResourceId> = written.map(|(id, _)| id).collect();
        wrote.len() < written.len() && wrote.iter().all(|id| written.contains(id))
    }

    /// Another tool `wrote` these under the workload's deployment name. If each has something that
    /// the other lacks, that was another template, so what both have is not the workload's alone.
    pub fn doubt_what_is_shared(&mut self, wrote: &HashSet<ResourceId>) {
        let is_written =
            |id: &ResourceId| self.entries.get(id).is_some_and(|it| it.ownership.is_written());
        if wrote.iter().all(is_written)
            || self.entries.keys().all(|id| !is_written(id) || wrote.contains(id))
        {
            return;
        }
        for (_, entry) in self.entries.iter_mut().filter(|(id, _)| wrote.contains(id)) {
            if entry.ownership.is_written() && entry.ownership.doubt().is_none() {
                entry.ownership.set_doubt(Doubt::AlsoByOtherTool);
            }
        }
    }

    /// Whether the evidence has `ip-prod`, say, where the template has only `ip-dev`.
    pub fn has_evidence_of_other_stage(&self, outline: &Outline) -> bool {
        let declared: HashSet<&ResourceId> = outline.named().map(|(id, _)| id).collect();
        let kind_and_name =
            |id: &ResourceId, name: &str| (id.resource_type().to_lowercase(), name.to_lowercase());
        // One that the evidence has too was there beside it, so the template had several stages.
        let is_beside = |id: &ResourceId, entry: &Entry| {
            self.entries.get(id).is_some_and(|other| other.grounds == entry.grounds)
        };
        let by_name: HashMap<_, _> =
            declared.iter().map(|&id| (kind_and_name(id, id.name()), id)).collect();
        self.evidence().filter(|(id, _)| !declared.contains(id)).any(|(id, entry)| {
            let names = in_other_stages(id.name());
            let mut twins = names.iter().filter_map(|name| by_name.get(&kind_and_name(id, name)));
            twins.any(|twin| !is_beside(twin, entry))
        })
    }

    /// Whether the evidence has several resources, of which the template has none, and is not just
    /// the same kinds under new names.
    pub fn has_unrelated_evidence(&self, outline: &Outline) -> bool {
        let type_of = |id: &ResourceId| id.resource_type().to_lowercase();
        let skipped = outline.skipped.iter().flat_map(|skipped| &skipped.id);
        let known: HashSet<&ResourceId> =
            outline.named().map(|(id, _)| id).chain(skipped).collect();
        let known_types: HashSet<String> = known.iter().map(|id| type_of(id)).collect();
        let is_known = |id: &ResourceId| {
            known.contains(id) || outline.unnamed().any(|it| it.pattern.could_be(id))
        };
        // Strangers share a group, so having it in common says nothing.
        let ids = || self.evidence().map(|(id, _)| id).filter(|id| id.scope_kind().is_none());
        !known.is_empty()
            && ids().count() > 1
            && !ids().any(is_known)
            && ids().any(|id| !known_types.contains(&type_of(id)))
    }

    /// Leaves only supposed what rests on this plan's evidence, but for what is `wanted`.
    pub fn suppose_evidence(&mut self, wanted: Option<&Outline>, doubt: &Doubt) {
        let declared: HashSet<&ResourceId> =
            wanted.into_iter().flat_map(Outline::named).map(|(id, _)| id).collect();
        for (id, entry) in &mut self.entries {
            if is_from_evidence(entry) && !declared.contains(id) {
                entry.ownership = Ownership::Supposed(doubt.clone());
            }
        }
    }

    fn evidence(&self) -> impl Iterator<Item = (&ResourceId, &Entry)> {
        self.entries.iter().filter(|(_, entry)| is_from_evidence(entry))
    }
}

/// Whether it rests on an older template, a deployment or a stack that this plan has taken in.
fn is_from_evidence(entry: &Entry) -> bool {
    matches!(entry.ownership, Ownership::Inferred(_))
        && matches!(
            entry.grounds,
            Some(Grounds::OlderTemplate(_) | Grounds::Deployment(_) | Grounds::Stack(_))
        )
}

/// The one test of whether two sets of resources are from different templates: the second `has`
/// less than half of the first.
pub(crate) fn lacks_most<'a>(
    ids: impl Iterator<Item = &'a ResourceId>,
    has: impl Fn(&ResourceId) -> bool,
) -> bool {
    let (shared, lacked): (Vec<_>, Vec<_>) = ids.partition(|id| has(id));
    shared.len() < lacked.len()
}
