//! A decision to keep something that was committed, and does not count now.

use armplan_format::{Decision, Decisions};
use armplan_reason::Blocker;
use armplan_resource::ResourceId;

use super::{Candidate, Removals};

impl Removals<'_> {
    pub(super) fn hold_for_unapplied_decision(&self, candidate: &mut Candidate) {
        if !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let committed = &self.question.workloads[candidate.workload].revision.decisions;
        let since = candidate.entry.latest_commit();
        let added = since.and_then(|commit| committed.added_after.get(&commit.id));
        let mut all = added.into_iter().chain([&committed.anywhere]);
        if let Some(id) = all.find_map(|kept| self.lost_decision(candidate, kept)) {
            candidate.block(Blocker::KeptInCommit { id });
        } else if let Some(id) = added.and_then(|it| self.detached_in_other_stage(candidate, it)) {
            candidate.block(Blocker::DetachedElsewhere { id });
        }
    }

    /// What was to be kept and would go with this delete, unless today's decisions speak of it.
    fn lost_decision(&self, candidate: &Candidate, kept: &Decisions) -> Option<ResourceId> {
        let is_decided = |id: &ResourceId| {
            let decisions = [Decision::Protect, Decision::Unprotect, Decision::Detach];
            self.is_protected(id) || decisions.iter().any(|&it| self.question.decided(it, id))
        };
        let mut ids = kept.ids(Decision::Protect).union(kept.ids(Decision::Detach));
        ids.find(|id| candidate.touches(id) && !is_decided(id)).cloned()
    }

    /// One edit takes a store out of every stage, but each has an id of its own. A detach of its
    /// type that is for none of this workload's resources may have been meant for all of them.
    fn detached_in_other_stage(
        &self,
        candidate: &Candidate,
        kept: &Decisions,
    ) -> Option<ResourceId> {
        let own_type = candidate.id.resource_type();
        let detached: Vec<&ResourceId> =
            kept.ids(Decision::Detach).iter().filter(|id| id.is_type(&own_type)).collect();
        let record = self.record_of(candidate);
        let is_own =
            |id: &&ResourceId| record.entries.contains_key(id) || record.released.contains_key(id);
        let is_anothers = candidate.holds_data && !detached.iter().any(is_own);
        detached.first().filter(|_| is_anothers).map(|id| (*id).clone())
    }
}
