//! When another tool's deployment has a claim to what is deleted.

use std::collections::{HashMap, HashSet};

use armplan_format::Origin;
use armplan_reason::{Departure, Grounds};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::ownership::lacks_most;
use crate::{History, Live, PastDeployment};

impl Removals<'_> {
    /// What a deployment wrote, is to be deleted, and may well be that deployment's.
    pub(super) fn claims_of<'d>(
        &self,
        live: &Live,
        history: &History,
        deployment: &'d PastDeployment,
    ) -> Vec<&'d ResourceId> {
        let is_ours = |id| self.draft.records().any(|record| record.correlation_ids.contains(id));
        let is_ours = deployment.correlation_id.as_ref().is_some_and(is_ours);
        // By workload and kind of evidence, since each answer goes through all that was written.
        let mut is_foreign: HashMap<(usize, bool), bool> = HashMap::new();
        let mut has_claim = |candidate: &Candidate| {
            let Candidate { id, entry, workload, .. } = candidate;
            if candidate.departure == Departure::LeftBehind {
                return self.is_news_to(candidate, deployment);
            }
            match (entry.since, &entry.grounds) {
                _ if is_ours => false,
                // One that came after ours has. An earlier one has if it may have made it.
                (Some(_), _) => {
                    deployment.ended_at > entry.since
                        || (entry.origin == Origin::Unknown
                            && deployment.ended_at >= live.no_older_than(id))
                }
                // A template has no date, so only what else the deployment wrote can tell.
                (None, Some(Grounds::Template(_))) => *is_foreign
                    .entry((*workload, false))
                    .or_insert_with(|| self.record_of(candidate).lacks_most_of(&deployment.wrote)),
                // It needs consent by name already.
                (None, Some(Grounds::OlderTemplate(_))) if entry.ownership.is_supposed() => false,
                (None, Some(Grounds::OlderTemplate(_))) => *is_foreign
                    .entry((*workload, true))
                    .or_insert_with(|| self.is_of_neither_version(*workload, history, deployment)),
                (None, _) => false,
            }
        };
        let deletes = |id: &ResourceId| Some(&self.candidates[self.deleting(id)?]);
        deployment.wrote.iter().filter(|id| deletes(id).is_some_and(&mut has_claim)).collect()
    }

    /// Whether a deployment is of another template than the workload's older and present ones. It
    /// then wrote nothing that stays, and something that neither has. Where nothing stays, it takes
    /// mostly such to tell.
    fn is_of_neither_version(
        &self,
        workload: usize,
        history: &History,
        deployment: &PastDeployment,
    ) -> bool {
        let given = &self.question.workloads[workload];
        let versions = || given.older.iter().chain(&given.wanted);
        let wanted: HashSet<&ResourceId> =
            given.wanted.iter().flat_map(|it| it.named()).map(|(id, _)| id).collect();
        let older: HashSet<&ResourceId> =
            given.older.iter().flat_map(|it| it.named()).map(|(id, _)| id).collect();
        let is_known = |id: &ResourceId| {
            wanted.contains(id)
                || older.contains(id)
                || versions().flat_map(|it| it.unnamed()).any(|it| it.pattern.could_be(id))
        };
        let wrote = &history.outermost(deployment).wrote;
        if wrote.iter().any(|id| wanted.contains(id) && id.scope_kind().is_none()) {
            return false;
        }
        let has_one_that_stays = older.iter().any(|id| wanted.contains(id));
        lacks_most(wrote.iter(), is_known) || (has_one_that_stays && !wrote.iter().all(is_known))
    }
}
