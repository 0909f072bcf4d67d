//! What else can be in a delete's way: missing consent, locks, deny assignments, and other owners.

use std::collections::BTreeSet;

use armplan_resource::ResourceId;

use super::Removals;
use crate::live::identified;
use crate::preflight::lacks_right;
use crate::restrictions::{denials, is_lock, locks, missing_right};
use crate::{Blocker, BlockerKind, Decision, History, Live, Origin, PastDeployment, Warning};

/// In a subscription with more groups, only those that the plan touches are searched for other
/// owners.
const MAX_GROUPS_SEARCHED: usize = 50;

impl Removals<'_> {
    pub(super) fn ask_for_consent(&mut self) {
        self.requests().into_iter().for_each(|index| self.ask_consent(index));
    }

    fn requests(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&index| self.rows[index].sends_request()).collect()
    }

    pub(super) fn check_guards(&mut self, live: &Live) {
        if !self.rows.iter().any(|row| row.deletes()) {
            return;
        }
        self.requests().into_iter().for_each(|index| self.check_restrictions(live, index));
        let mut unread = Vec::new();
        for scope in self.scopes_to_search(live) {
            match live.history(&scope) {
                Ok(history) => self.check_owners(live, history),
                Err(_) => unread.push(scope.to_string()),
            }
        }
        if !unread.is_empty() {
            let message = format!("Other owners could not be looked for in {}.", unread.join(", "));
            self.draft.warnings.push(Warning::new("owners-unread", message));
        }
    }

    fn ask_consent(&mut self, index: usize) {
        let named = self.is_named(&self.rows[index].id);
        let row = &mut self.rows[index];
        let what = if row.id.scope_kind().is_some() { "it is a group" } else { "it holds data" };
        let risky = (row.removal.origin == Origin::Unknown && row.removal.holds_data)
            .then(|| format!("nothing shows who created it, and {what}"));
        if let Some(why) = row.entry.doubt.clone().or(risky).filter(|_| !named) {
            let blocker = Blocker::new(
                BlockerKind::NeedsConsent,
                format!("Deleting it needs your consent by name: {why}."),
            );
            row.block(blocker.lifted_by(Decision::Delete, &row.id.clone()));
        }
    }

    fn check_restrictions(&mut self, live: &Live, index: usize) {
        let id = self.rows[index].id.clone();
        // Our own locks are deleted first, and no lock guards another.
        let foreign = locks(live, &id)
            .into_iter()
            .filter(|lock| self.deleting(&lock.id).is_none() && !is_lock(&id));
        let locked = foreign.map(|lock| {
            Blocker::new(
                BlockerKind::Lock,
                format!("It is locked by {}. Remove that lock first.", lock.describe()),
            )
            .naming([lock.id])
        });
        let stack = self.draft.records[self.rows[index].change.workload].stack.as_ref();
        let denied = denials(live, &id, "delete", stack).into_iter().map(|(assignment, name)| {
            Blocker::new(
                BlockerKind::Deny,
                format!("The deny assignment `{name}` forbids deleting it."),
            )
            .naming([assignment])
        });
        let blockers: Vec<Blocker> = locked.chain(denied).collect();
        let row = &mut self.rows[index];
        blockers.into_iter().for_each(|blocker| row.block(blocker));
        row.change.warnings.extend(missing_right(live, &id, "delete").map(lacks_right));
    }

    fn scopes_to_search(&mut self, live: &Live) -> BTreeSet<ResourceId> {
        let mut scopes: BTreeSet<ResourceId> =
            self.rows.iter().filter(|row| row.deletes()).map(|row| row.id.scope()).collect();
        scopes.extend(self.situation.subjects.iter().map(|subject| subject.workload.scope.clone()));
        let subscriptions: BTreeSet<ResourceId> =
            scopes.iter().filter_map(ResourceId::subscription_id).collect();
        for subscription in subscriptions {
            match live.groups(&subscription).unwrap_or(&[]) {
                groups if groups.len() <= MAX_GROUPS_SEARCHED => {
                    scopes.extend(identified(groups).map(|(id, _)| id))
                }
                groups => {
                    let message = format!(
                        "{subscription} has {} groups. Other owners were looked for only in it \
                         and in the groups that this plan touches.",
                        groups.len()
                    );
                    self.draft.warnings.push(Warning::new("owners-unread", message));
                }
            }
            scopes.insert(subscription);
        }
        scopes
    }

    fn check_owners(&mut self, live: &Live, history: &History) {
        for record in &history.records {
            if self.draft.records.iter().any(|ours| {
                ours.scope == record.scope && ours.workload.eq_ignore_ascii_case(&record.workload)
            }) {
                continue;
            }
            let owner = format!("the workload `{}` in {}", record.workload, record.scope);
            let owned = record
                .entries
                .iter()
                .filter(|(_, entry)| entry.disowned.is_none())
                .map(|(id, _)| id);
            owned.chain(&record.protected).for_each(|id| self.block_for_owner(id, &owner));
            if !record.entries.is_empty() || !record.protected.is_empty() {
                self.block_for_owner(
                    &record.scope,
                    &format!("the workload `{}`, whose record it holds", record.workload),
                );
            }
        }
        for (stack, members) in &history.stacks {
            if !self.draft.records.iter().any(|record| record.stack.as_ref() == Some(stack)) {
                members
                    .iter()
                    .for_each(|id| self.block_for_owner(id, &format!("the stack {stack}")));
            }
        }
        for deployment in &history.deployments {
            for id in deployment
                .wrote
                .iter()
                .filter(|id| self.shares(live, deployment, id))
                .collect::<Vec<_>>()
            {
                self.block_for_owner(id, &format!("the deployment {}", deployment.id));
            }
        }
    }

    /// Whether a deployment that wrote an id has a claim to what is there now. An earlier one has,
    /// unless the resource is known to be newer.
    fn shares(&self, live: &Live, deployment: &PastDeployment, id: &ResourceId) -> bool {
        let is_ours = |correlation| {
            self.draft.records.iter().any(|record| record.correlation_ids.contains(correlation))
        };
        let entry = self.deleting(id).map(|index| &self.rows[index].entry);
        let Some(entry) = entry.filter(|entry| entry.since.is_some()) else { return false };
        let may_have_made_it =
            || entry.origin == Origin::Unknown && deployment.ended_at >= live.no_older_than(id);
        (deployment.ended_at > entry.since || may_have_made_it())
            && !deployment.correlation_id.as_ref().is_some_and(is_ours)
    }

    fn block_for_owner(&mut self, id: &ResourceId, owner: &str) {
        let (index, what) = match (self.deleting(id), self.holder(id)) {
            _ if self.situation.decided(Decision::Include, id) => return,
            (Some(index), _) => (index, "It".to_owned()),
            (None, Some(_))
                if self
                    .situation
                    .live
                    .is_some_and(|live| matches!(live.resource(id, None), crate::Seen::Absent)) =>
            {
                return;
            }
            (None, Some(index)) => (index, format!("It holds {}, which", id.full_name())),
            (None, None) => return,
        };
        let message = format!(
            "{what} also belongs to {owner}. Detach it here, or include it to delete it all the \
             same."
        );
        self.rows[index]
            .block(Blocker::new(BlockerKind::OtherOwner, message).lifted_by(Decision::Include, id));
    }
}
