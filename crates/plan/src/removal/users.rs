//! Deletes of what something still uses. Azure refuses only some of those.

use std::collections::HashSet;

use armplan_format::{Action, How, Origin};
use armplan_reason::{Blocker, Disowned};
use armplan_resource::ResourceId;
use serde_json::Value;

use super::consent::is_replaced;
use super::listing::policy_sets;
use super::order::{ids_in_last_body, ids_in_live_body};
use super::{Candidate, Removals};
use crate::Live;
use crate::body::ids_in;
use crate::graph::Order;
use crate::live::{Authorization, identified};

const POLICY_TYPES: [&str; 2] =
    ["Microsoft.Authorization/policyDefinitions", "Microsoft.Authorization/policySetDefinitions"];

impl Removals<'_> {
    /// A policy definition cannot go while an assignment or a set names it. Where a list is
    /// refused, Azure's own refusal of the delete is the guard.
    pub(super) fn check_policy_users(&mut self, live: &Live) {
        let is_policy = |it: &Candidate| POLICY_TYPES.iter().any(|policy| it.id.is_type(policy));
        for index in self.indexes(|it| it.sends_request() && is_policy(it)) {
            let id = self.candidates[index].id.clone();
            let scope = id.scope();
            let assignments = live.authorization(&scope, Authorization::PolicyAssignments);
            let lists = [assignments, live.list(&policy_sets(&scope))];
            for (user, body) in lists.into_iter().flatten().flat_map(identified) {
                if names(body, &id) && !self.lets_go(&user) {
                    self.candidates[index].block(Blocker::UsedBy { id: user });
                }
            }
        }
    }

    /// Whoever keeps a resource as it leaves the workload means it to go on working. One that stays
    /// since it is someone else's holds only the data that it uses.
    pub(super) fn hold_what_kept_ones_use(&mut self) {
        let is_adopted =
            |it: &Candidate| it.action == Action::Detach && it.entry.origin == Origin::Adopted;
        for index in self.indexes(|it| self.is_let_go_on_purpose(&it.id) || is_adopted(it)) {
            let kept = &self.candidates[index];
            let user = kept.id.clone();
            let named = match kept.entry.body_or_skeleton() {
                Some(_) => ids_in_last_body(kept),
                None => ids_in_live_body(kept),
            };
            self.hold_used_by(&user, &named);
        }
        for (user, named) in self.named_by_handed_over() {
            self.hold_used_by(&user, &named);
        }
    }

    /// Each resource that a template has made an existing one, with the ids in its last body.
    fn named_by_handed_over(&self) -> Vec<(ResourceId, Vec<ResourceId>)> {
        let entries = self.draft.records().flat_map(|record| &record.entries);
        let handed_over = entries.filter(|(id, entry)| {
            entry.ownership.disowned() == Some(&Disowned::Referenced) && !self.lets_go(id)
        });
        handed_over
            .filter_map(|(id, entry)| Some((id.clone(), ids_in(entry.body_or_skeleton()?))))
            .collect()
    }

    fn hold_used_by(&mut self, user: &ResourceId, named: &[ResourceId]) {
        let is_on_purpose = self.is_let_go_on_purpose(user);
        for id in named.iter().filter(|id| !user.covers(id) && !id.covers(user)) {
            let Some(index) = self.remover(id) else { continue };
            let used = &self.candidates[index];
            if (is_on_purpose || used.is_store()) && !self.is_named(&used.id) {
                self.candidates[index].block(Blocker::UsedByKept { id: user.clone() });
            }
        }
    }

    /// A slip in an account's name renames its private endpoint too. While the account is held,
    /// the way to its data stays.
    pub(super) fn hold_users_of_replaced(&mut self) {
        let is_held = |it: &Candidate| is_replaced(it) && !it.runs() && !self.is_named(&it.id);
        let held: HashSet<usize> =
            self.indexes(|it| it.deletes() && is_held(it)).into_iter().collect();
        if held.is_empty() {
            return;
        }
        for index in self.indexes(|it| it.sends_request() && it.runs() && !self.is_named(&it.id)) {
            let named = ids_in_last_body(&self.candidates[index]);
            let mut used = named.iter().filter_map(|id| self.deleting(&id.top_level()));
            if let Some(replaced) = used.find(|it| held.contains(it)) {
                let id = self.candidates[replaced].id.clone();
                self.candidates[index].block(Blocker::UsesReplaced { id });
            }
        }
    }

    /// Whether a user is deleted, or written anew. Had its new body named what it uses now, that
    /// would not be deleted.
    pub(super) fn lets_go(&self, user: &ResourceId) -> bool {
        self.deleting(user).is_some() || self.holder(user).is_some() || self.kept.declares(user)
    }

    /// A deployment that drops a subnet fails while the subnet's users are there, and those would
    /// be deleted only after it.
    pub(super) fn block_on_late_users(&mut self, order: &Order) {
        for index in self.indexes(|it| it.how == How::ByPut && it.runs()) {
            let earlier = order.after[index].iter().map(|&at| &self.candidates[at]);
            let late = earlier.filter(|user| user.how == How::Request && user.deletes());
            let ids: Vec<ResourceId> = late.map(|user| user.id.clone()).collect();
            if !ids.is_empty() {
                self.candidates[index].block(Blocker::UsersGoLater(ids));
            }
        }
    }
}

fn names(body: &Value, id: &ResourceId) -> bool {
    ids_in(&body["properties"]).contains(id)
}
