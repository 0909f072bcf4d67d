//! A decision to keep something that does not count here: it is only in some commit, or it names
//! another stage's copy.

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
        // Where one workload is planned, the preflight checks a flag that is for none of its ids.
        let asked = Some(self.question.asked).filter(|_| self.question.workloads.len() > 1);
        let mut new = added.into_iter().chain(asked);
        if let Some(id) = all.find_map(|kept| self.lost_decision(candidate, kept)) {
            candidate.block(Blocker::KeptInCommit { id });
        } else if let Some(id) = new.find_map(|kept| self.kept_in_other_stage(candidate, kept)) {
            candidate.block(Blocker::KeptElsewhere { id });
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

    /// One edit takes a store out of every stage, but each has an id of its own. Where more of its
    /// type are kept in some other scope than in this workload, one may have been forgotten.
    fn kept_in_other_stage(&self, candidate: &Candidate, kept: &Decisions) -> Option<ResourceId> {
        if !candidate.knowledge.keeps_something() {
            return None;
        }
        let (own_type, record) = (candidate.id.resource_type(), self.record_of(candidate));
        let ids = kept.ids(Decision::Protect).union(kept.ids(Decision::Detach));
        let (own, others): (Vec<&ResourceId>, Vec<&ResourceId>) = ids
            .filter(|id| id.is_type(&own_type))
            .partition(|id| record.entries.contains_key(id) || record.released.contains_key(id));
        let beside = |id: &ResourceId| others.iter().filter(|it| it.scope() == id.scope()).count();
        others.iter().find(|id| beside(id) > own.len()).map(|id| (*id).clone())
    }
}
