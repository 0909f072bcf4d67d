//! A clean-up: the deletes of what the user has picked from an inventory.
//!
//! An inventory lags and omits, so it shows nothing here. Each resource is read, and is blocked by
//! whatever uses it now. Unless its own body shows it to be idle, it needs consent by name.

use armplan_format::Leftovers;
use armplan_reason::{Basis, Blocker, Departure, RemovalNote, Warning};
use armplan_resource::{ResourceId, types};

use super::{Candidate, Removals, has_purge_protection};
use crate::body::ids_in;
use crate::live::identified;
use crate::{Entry, Live, PastDeployment, Read, Usage};

/// Where the token reaches more subscriptions, a clean-up searches only its own for other owners.
const MAX_SUBSCRIPTIONS_SEARCHED: usize = 25;

impl Removals<'_> {
    pub(super) fn add_leftovers(&mut self, workload: usize, leftovers: &Leftovers) {
        for id in &leftovers.ids {
            // A subscription or a management group is nothing that could be left behind.
            if id.scope_kind().is_some() && id.resource_group().is_none() {
                continue;
            }
            let soft_delete = types::soft_delete_of_remains(id);
            let api_version = soft_delete.and_then(|rule| rule.api_version.clone());
            let entry = Entry { api_version, ..Entry::default() };
            let (departure, basis) = (Departure::LeftBehind, Basis::Picked);
            let mut candidate =
                Candidate::new(self.question.live, id, workload, entry, departure, basis);
            self.judge(&mut candidate);
            // There is no record that could remember a decision to keep it.
            candidate.offers.clear();
            if soft_delete.is_some() && candidate.deletes() {
                self.make_it_a_purge(&mut candidate);
            }
            self.put(candidate);
        }
    }

    fn make_it_a_purge(&self, candidate: &mut Candidate) {
        candidate.purge = true;
        candidate.holds_data = true;
        candidate.notes.push(RemovalNote::RemainsPurged);
        let Some(remains) = candidate.live_body() else { return };
        if has_purge_protection(remains) {
            candidate.block(Blocker::PurgeProtected);
        }
        for id in ids_in(remains).into_iter().filter(|id| self.is_protected(id)) {
            candidate.block(Blocker::HoldsProtected { id });
        }
    }

    /// Blocks each leftover that its own body shows to be in use by something that stays.
    pub(super) fn check_leftovers_unused(&mut self, live: &Live) {
        for index in self.indexes(|it| it.deletes() && it.departure == Departure::LeftBehind) {
            let id = self.candidates[index].id.clone();
            let Some(body) = self.candidates[index].live_body() else { continue };
            let Usage { used_by, is_idle, .. } = Usage::of(&id, body);
            if is_idle == Some(false) && used_by.is_empty() && !self.deletes_a_user_of(&id) {
                self.candidates[index].block(Blocker::NotIdle);
            }
            for user in used_by {
                let is_made_for_it = |body| Usage::of(&user, body).made_for.as_ref() == Some(&id);
                if !self.lets_go(&user) && !live.body(&user).is_some_and(is_made_for_it) {
                    self.candidates[index].block(Blocker::UsedBy { id: user });
                }
            }
        }
    }

    /// A plan only counts its apps. Where some of them go too, Azure's own refusal is the guard.
    fn deletes_a_user_of(&self, id: &ResourceId) -> bool {
        let uses_it = |other: &Candidate| {
            other.live_body().is_some_and(|body| Usage::of(&other.id, body).uses.contains(id))
        };
        self.candidates.iter().any(|other| other.deletes() && uses_it(other))
    }

    /// A leftover has no record of its own, and is just what a team elsewhere may have come to
    /// rely on. So a clean-up looks for owners in every subscription.
    pub(super) fn subscriptions_for_clean_up(&mut self, live: &Live) -> Vec<ResourceId> {
        if self.question.workloads.iter().all(|workload| workload.leftovers.is_none()) {
            return Vec::new();
        }
        match live.list(&Read::list(&ResourceId::tenant(), "/subscriptions", "2022-12-01")) {
            Ok(all) if all.len() <= MAX_SUBSCRIPTIONS_SEARCHED => {
                identified(all).map(|(id, _)| id).collect()
            }
            _ => {
                self.draft.warnings.push(Warning::OtherSubscriptionsUnsearched);
                Vec::new()
            }
        }
    }

    /// Whether a deployment has ended since the inventory was made that a leftover was picked from.
    pub(super) fn is_news_to(&self, leftover: &Candidate, deployment: &PastDeployment) -> bool {
        let picked = self.question.workloads[leftover.workload].leftovers.as_ref();
        let listed_at = picked.map_or(0, |it| it.listed_at.saturating_mul(1000).cast_signed());
        deployment.ended_at.is_none_or(|ended| ended > listed_at)
    }
}
