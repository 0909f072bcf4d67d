//! When another tool's deployment has a claim to what is deleted.

use std::collections::{HashMap, HashSet};

use armplan_format::Origin;
use armplan_reason::{Departure, Grounds};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::ownership::{deploys_other_stage, lacks_most};
use crate::{History, Live, PastDeployment, Workload};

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
        // By workload and evidence, since each answer goes through all that was written.
        let mut is_foreign: HashMap<(usize, bool), bool> = HashMap::new();
        let mut has_claim = |candidate: &Candidate| {
            let Candidate { id, entry, workload, .. } = candidate;
            if candidate.departure == Departure::LeftBehind {
                return self.is_news_to(candidate, deployment);
            }
            if is_ours {
                return false;
            }
            if entry.since.is_some() {
                // One that came after ours has. An earlier one has if it may have made it.
                return deployment.ended_at > entry.since
                    || (entry.origin == Origin::Unknown
                        && deployment.ended_at >= live.no_older_than(id));
            }
            // A template has no date, so only the deployment's values and resources can tell.
            let is_older = match entry.grounds {
                Some(Grounds::Template(_)) => false,
                // What is only supposed needs consent by name already.
                Some(Grounds::OlderTemplate(_)) if !entry.ownership.is_supposed() => true,
                _ => return false,
            };
            *is_foreign.entry((*workload, is_older)).or_insert_with(|| {
                let given = &self.question.workloads[*workload];
                let whole = history.outermost(deployment);
                let is_of_other_template = if is_older {
                    is_of_neither_version(given, &whole.wrote)
                } else {
                    self.record_of(candidate).lacks_most_of(&deployment.wrote)
                };
                is_of_other_template
                    || given
                        .made_from
                        .as_ref()
                        .is_some_and(|now| deploys_other_stage(whole.id.name(), &whole.stage, now))
            })
        };
        let deletes = |id: &ResourceId| Some(&self.candidates[self.deleting(id)?]);
        deployment.wrote.iter().filter(|id| deletes(id).is_some_and(&mut has_claim)).collect()
    }
}

/// Whether a deployment is of another template than the workload's older and present ones. It then
/// `wrote` nothing that stays, and something that neither has. Where nothing stays, it takes mostly
/// such to tell.
fn is_of_neither_version(workload: &Workload, wrote: &[ResourceId]) -> bool {
    let [older, wanted] = [&workload.older, &workload.wanted].map(|version| {
        version.iter().flat_map(|it| it.named()).map(|(id, _)| id).collect::<HashSet<_>>()
    });
    if wrote.iter().any(|id| wanted.contains(id) && id.scope_kind().is_none()) {
        return false;
    }
    let is_known = |id: &ResourceId| {
        let mut unnamed = workload.older.iter().chain(&workload.wanted).flat_map(|it| it.unnamed());
        wanted.contains(id) || older.contains(id) || unnamed.any(|it| it.pattern.could_be(id))
    };
    if older.is_disjoint(&wanted) {
        lacks_most(wrote.iter(), is_known)
    } else {
        !wrote.iter().all(is_known)
    }
}
