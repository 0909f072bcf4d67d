//! Who else has a claim to what is deleted: another workload, a stack, or another tool's
//! deployment.

use std::borrow::Cow;
use std::collections::BTreeSet;

use armplan_format::record::Release;
use armplan_format::{BlockerKind, Decision, How, Origin};
use armplan_reason::{Blocker, Departure, Owner, Warning};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::live::identified;
use crate::{History, Live, Read, Record};

/// In a subscription with more groups, only those that the plan touches are searched for other
/// owners.
const MAX_GROUPS_SEARCHED: usize = 50;
/// A run searches more groups than this only once, in its survey.
const MAX_GROUPS_SEARCHED_TWICE: usize = 10;

impl Removals<'_> {
    pub(super) fn check_owners(&mut self, live: &Live) {
        if !self.candidates.iter().any(Candidate::deletes) {
            return;
        }
        let (near, subscriptions) = self.nearest_scopes(live);
        let mut unread = self.search(live, &near);
        for subscription in subscriptions {
            let mut groups = self.groups_to_search(live, subscription);
            groups.retain(|group| !near.contains(group));
            unread.extend(self.search(live, &groups));
        }
        if !unread.is_empty() {
            self.draft.warnings.push(Warning::OwnersUnread(unread));
        }
    }

    /// Gives the scopes that could not be read whole.
    fn search(&mut self, live: &Live, scopes: &BTreeSet<ResourceId>) -> Vec<ResourceId> {
        let mut unread = Vec::new();
        for scope in scopes {
            let history = live.history(scope);
            if let Some(history) = history {
                self.check_history(live, history);
            }
            if history.is_none_or(|history| history.stacks_unread) {
                unread.push(scope.clone());
            }
        }
        unread
    }

    /// The evidence of a destroy under a wrong name is no claim to what another workload has.
    /// Stored, it would block that workload's own deletes.
    pub(super) fn give_up_mistaken_claims(&mut self) {
        let is_anothers = |blocker: &Blocker| {
            matches!(
                blocker,
                Blocker::OtherOwner {
                    owner: Owner::Workload { .. } | Owner::Protector { .. },
                    held: None
                }
            )
        };
        for candidate in &self.candidates {
            let record = &mut self.draft.workloads[candidate.workload].record;
            if self.question.destroy
                && candidate.entry.grounds.is_some()
                && !candidate.entry.ownership.is_written()
                && candidate.blockers.iter().any(is_anothers)
            {
                record.entries.remove(&candidate.id);
            }
        }
    }

    /// The scopes that the plan touches and their subscriptions; and those subscriptions alone.
    fn nearest_scopes(&mut self, live: &Live) -> (BTreeSet<ResourceId>, BTreeSet<ResourceId>) {
        let deletes = self.candidates.iter().filter(|candidate| candidate.deletes());
        let mut scopes: BTreeSet<ResourceId> = deletes.map(|it| it.id.scope()).collect();
        let with_records = self.question.workloads.iter().filter(|it| it.leftovers.is_none());
        scopes.extend(with_records.map(|workload| workload.scope.clone()));
        let mut subscriptions: BTreeSet<ResourceId> =
            scopes.iter().filter_map(ResourceId::subscription_id).collect();
        subscriptions.extend(self.subscriptions_for_clean_up(live));
        scopes.extend(subscriptions.iter().cloned());
        (scopes, subscriptions)
    }

    fn groups_to_search(&mut self, live: &Live, subscription: ResourceId) -> BTreeSet<ResourceId> {
        let groups = live.list(&Read::groups(&subscription)).unwrap_or_default();
        let warning = if groups.len() > MAX_GROUPS_SEARCHED {
            Warning::OwnersUnsearched { subscription, groups: groups.len() }
        } else if groups.len() > MAX_GROUPS_SEARCHED_TWICE && self.can_leave_search_to_survey() {
            Warning::OwnersSearchedLater(subscription)
        } else {
            return identified(groups).map(|(id, _)| id).collect();
        };
        self.draft.warnings.push(warning);
        BTreeSet::new()
    }

    /// A workload that has a template is deployed before any of its deletes runs, but for those
    /// that go first or that the deployment itself makes. The survey follows that deployment.
    /// Where one other owner has shown, the plan names them all.
    fn can_leave_search_to_survey(&self) -> bool {
        let deletes = || self.candidates.iter().filter(|it| it.deletes());
        let follows_deployment = |candidate: &Candidate| {
            matches!(candidate.how, How::Request | How::WithParent)
                && self.question.workloads[candidate.workload].wanted.is_some()
        };
        let mut blockers = deletes().flat_map(|it| &it.blockers);
        self.question.is_surveyed_later
            && deletes().all(follows_deployment)
            && !blockers.any(|it| it.kind() == BlockerKind::OtherOwner)
            && !deletes().all(|it| it.blockers.iter().any(|it| it.kind().is_hold()))
    }

    fn check_history(&mut self, live: &Live, history: &History) {
        for record in &history.records {
            // A clean-up has no record, whatever a workload that has one is called.
            let mut own = self.draft.workloads.iter().filter(|it| it.given.leftovers.is_none());
            if !own.any(|ours| ours.record.is_of_same_workload(record)) {
                self.check_record(live, record);
                self.hold_for_namesake(record);
            }
        }
        for stack in &history.stacks {
            if self.draft.records().any(|record| record.stack.as_ref() == Some(&stack.id)) {
                continue;
            }
            for id in &stack.members {
                self.block_for(live, id, &Owner::Stack(stack.id.clone()));
            }
        }
        for deployment in &history.deployments {
            for id in self.claims_of(live, history, deployment) {
                self.block_for(live, id, &Owner::Deployment(deployment.id.clone()));
            }
        }
    }

    fn check_record(&mut self, live: &Live, other: &Record) {
        let mut other = Cow::Borrowed(other);
        if other.has_sealed_ids() {
            for candidate in &self.candidates {
                other.to_mut().recognise(&candidate.id);
            }
        }
        let owner = Owner::Workload { name: other.workload.clone(), scope: other.scope.clone() };
        let claimed = other.owned().chain(&other.relied_on);
        for id in claimed.filter(|id| !other.protected.contains(id)) {
            self.block_for(live, id, &owner);
        }
        self.honour_protections(live, &other);
        for (id, _) in other.released.iter().filter(|(_, release)| **release == Release::Kept) {
            self.honour_release(live, id, &other.workload);
        }
        self.honour_references(&other);
        if !other.entries.is_empty() || !other.protected.is_empty() {
            let owner = Owner::RecordOf { workload: other.workload.clone() };
            self.block_for(live, &other.scope, &owner);
        }
    }

    /// What another workload references is not left behind. Its owner may still remove it, but
    /// may not know that others keep their data there.
    fn honour_references(&mut self, other: &Record) {
        // A store that the workload had adopted stays, but the data that it made there would go.
        let lies_in_referenced = |candidate: &Candidate| {
            let (store, record) = (candidate.id.top_level(), self.record_of(candidate));
            let is_adopted =
                record.entries.get(&store).is_some_and(|it| it.origin == Origin::Adopted);
            other.references(&store)
                && !self.kept.must_stay(&store)
                && (is_adopted || record.released.contains_key(&store))
        };
        let is_referenced = |it: &Candidate| other.references(&it.id) || lies_in_referenced(it);
        for index in self.indexes(|it| it.deletes() && is_referenced(it)) {
            let (candidate, workload) = (&self.candidates[index], other.workload.clone());
            if candidate.departure == Departure::LeftBehind {
                self.candidates[index].block(Blocker::ReferencedBy { workload });
            } else if candidate.is_store() && !self.is_named(&candidate.id) {
                self.candidates[index].block(Blocker::UsedByWorkload { workload });
            }
        }
    }

    /// Another workload's protection of a server or a group covers this one's data in it too.
    fn honour_protections(&mut self, live: &Live, other: &Record) {
        if other.protected.is_empty() {
            return;
        }
        let protector = Owner::Protector { workload: other.workload.clone() };
        for id in &other.protected {
            self.block_for(live, id, &protector);
        }
        for index in self.indexes(|it| it.sends_request() && it.holds_data) {
            let data = &self.candidates[index].id;
            let holder = data.ancestors().find(|holder| other.protected.contains(holder));
            if let Some(id) = holder.filter(|_| !self.is_named(data)) {
                self.candidates[index].block(Blocker::InProtected { id });
            }
        }
    }

    /// Whoever destroys a subscription's workload by its name alone may have forgotten the group of
    /// another that is called the same.
    fn hold_for_namesake(&mut self, other: &Record) {
        let question = self.question;
        if !question.destroy || question.consents.accept_other_file || other.entries.is_empty() {
            return;
        }
        let could_be_meant = |candidate: &Candidate| {
            let own = &question.workloads[candidate.workload];
            own.older.is_none()
                && own.name.eq_ignore_ascii_case(&other.workload)
                && own.scope.contains(&other.scope)
        };
        for index in self.indexes(|it| it.deletes() && could_be_meant(it)) {
            let is_said = |it: &Blocker| matches!(it, Blocker::Namesake { .. });
            let candidate = &self.candidates[index];
            if !self.is_named(&candidate.id) && !candidate.blockers.iter().any(is_said) {
                self.candidates[index].block(Blocker::Namesake { scope: other.scope.clone() });
            }
        }
    }

    /// What another workload has left in Azure on purpose is not deleted on weaker grounds than
    /// its own. A resource that this workload is known to have created is a later one.
    fn honour_release(&mut self, live: &Live, id: &ResourceId, workload: &str) {
        if self.question.decided(Decision::Include, id) || self.is_named(id) {
            return;
        }
        let workload = workload.to_owned();
        if let Some(index) = self.deleting(id) {
            if self.candidates[index].entry.origin != Origin::Created {
                self.candidates[index].block(Blocker::KeptByOther { workload, held: None });
            }
        } else if let Some(index) = self.holder(id)
            && !live.is_absent(id)
        {
            self.candidates[index].block(Blocker::KeptByOther { workload, held: Some(id.clone()) });
        }
    }

    /// Blocks the delete of `id`, or of what holds it.
    fn block_for(&mut self, live: &Live, id: &ResourceId, owner: &Owner) {
        if self.question.decided(Decision::Include, id) {
            return;
        }
        if let Some(index) = self.deleting(id) {
            self.candidates[index].block(Blocker::OtherOwner { owner: owner.clone(), held: None });
        } else if let Some(index) = self.holder(id)
            && !live.is_absent(id)
        {
            let held = Some(id.clone());
            self.candidates[index].block(Blocker::OtherOwner { owner: owner.clone(), held });
        }
    }
}
