//! What may have taken the place of a leaving resource, where its own template declares nothing
//! that has: another workload's resource, or one that the template now only uses.

use std::collections::{HashMap, HashSet};

use armplan_reason::Departure;
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::body::ids_in;
use crate::ownership::{Newcomers, remade_by};
use crate::{Entry, Outline, Workload};

impl Removals<'_> {
    /// What another template has in its place. With `has_left_earlier`, the older version of its
    /// own lacks it too.
    pub(super) fn successor_elsewhere(
        &self,
        candidate: &Candidate,
        newcomers: Option<&Newcomers>,
        has_left_earlier: bool,
    ) -> Option<ResourceId> {
        let Candidate { id, entry, departure, .. } = candidate;
        let from = &self.question.workloads[candidate.workload];
        let newcomers = newcomers.filter(|_| *departure != Departure::ConditionFalse);
        if let Some(newcomer) = newcomers.and_then(|it| it.successor(from, id, entry)) {
            return Some(newcomer.clone());
        }
        if !candidate.holds_data {
            return None;
        }
        let earlier = if has_left_earlier { self.earlier_successor(from, id, entry) } else { None };
        earlier.or_else(|| self.successor_next_door(from, candidate))
    }

    /// For a resource that left before the commits that are planned, in a change whose run never
    /// took place. That change may have given another template one in its place: any of its type
    /// beside it that is not known to be older than its last write.
    fn earlier_successor(
        &self,
        from: &Workload,
        id: &ResourceId,
        entry: &Entry,
    ) -> Option<ResourceId> {
        let live = self.question.live?;
        let others = self.question.workloads.iter().filter(|it| it.name != from.name);
        let planned = others.filter_map(|it| it.wanted.as_deref());
        let outlines = planned.chain(self.question.bystanders.iter().map(|it| &*it.outline));
        let own_type = id.resource_type();
        let could_follow = |other: &&ResourceId| {
            *other != id
                && other.is_type(&own_type)
                && other.scope() == id.scope()
                && live.created_at(other).is_none_or(|created| Some(created) > entry.written_at)
        };
        outlines.flat_map(Outline::named).map(|(other, _)| other).find(could_follow).cloned()
    }

    /// For a resource whose declaration is gone, and may have moved to a workload beside this one.
    fn successor_next_door(&self, from: &Workload, candidate: &Candidate) -> Option<ResourceId> {
        let Candidate { id, entry, .. } = candidate;
        let is_declared = from.wanted.iter().any(|it| it.has_declaration(&entry.declaration));
        if self.question.destroy || is_declared {
            return None;
        }
        let mut others = self.question.live?.records_beside(&from.record, &from.scope).into_iter();
        others.find_map(|other| remade_by(other, id, entry)).cloned()
    }

    /// For each type, in lower case, a resource that a workload's template uses and its last apply
    /// did not. A switch to someone else's store leaves the data behind, as a rename does.
    pub(super) fn newly_used(&self, index: usize) -> HashMap<String, ResourceId> {
        let Workload { record, wanted, .. } = &*self.question.workloads[index];
        let entries = || record.entries.values();
        let Some(template) = wanted.as_deref().filter(|_| record.notes_references()) else {
            return HashMap::new();
        };
        let named_before = entries().filter_map(Entry::body_or_skeleton).flat_map(ids_in);
        let named_before: HashSet<ResourceId> = named_before.map(|id| id.top_level()).collect();
        let references = template.references.iter().filter_map(|it| it.id.as_ref());
        let mentions = self.kept.mentions.iter().filter(|it| it.workload == index).map(|it| &it.id);
        let is_new = |id: &ResourceId| {
            id.scope_kind().is_none()
                && !(record.references(id) || named_before.contains(id))
                && !(record.entries.contains_key(id) || self.kept.declares(id))
        };
        let used = references.chain(mentions).map(ResourceId::top_level).filter(is_new);
        used.map(|id| (id.resource_type().to_lowercase(), id)).collect()
    }
}
