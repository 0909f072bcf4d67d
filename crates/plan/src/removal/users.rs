//! Deletes of what something still uses. Azure refuses only some of those.

use std::collections::HashSet;

use armplan_format::How;
use armplan_reason::Blocker;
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

    /// Whoever keeps a resource as it leaves the workload means it to go on working.
    pub(super) fn hold_what_kept_ones_use(&mut self) {
        for index in self.indexes(|it| self.is_let_go_on_purpose(&it.id)) {
            let kept = &self.candidates[index];
            let user = kept.id.clone();
            let named = match kept.entry.body_or_skeleton() {
                Some(_) => ids_in_last_body(kept),
                None => ids_in_live_body(kept),
            };
            for id in named.iter().filter(|id| !user.covers(id) && !id.covers(&user)) {
                let Some(used) = self.remover(id) else { continue };
                if !self.is_named(&self.candidates[used].id) {
                    self.candidates[used].block(Blocker::UsedByKept { id: user.clone() });
                }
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
