//! What leaves a workload: which resources are deleted, which detached, what is in the way, and in
//! which order.
//!
//! A blocker is added where its cause is found:
//!
//! | File | Blocks a delete for |
//! | --- | --- |
//! | `holds.rs` | what we do not know, and other input |
//! | `slips.rs`, `shifted.rs` | what looks wrong in the template |
//! | `consent.rs` | an unknown origin, a replacement, and data in what is kept |
//! | `unapplied_decisions.rs` | a protection or a detach that only a commit has |
//! | `still_named.rs` | what an output or a host still names |
//! | `second_name.rs` | what the same files may declare under another workload name |
//! | `absent.rs` | what a retired template may not mean |
//! | `lasting_holds.rs` | what an earlier run has held |
//! | `contents.rs`, `side_effects.rs`, `inline.rs` | what would go with it |
//! | `guards.rs` | locks and deny assignments |
//! | `denied_by_policy.rs` | `denyAction` policies |
//! | `users.rs`, `leftovers.rs` | what still uses it, or what it uses |
//! | `owners.rs`, `other_deployments.rs` | other workloads, stacks and deployments |
//! | `doubted_holders.rs` | a doubt about what it lies in |
//! | `spread.rs` | another delete that does not run |

mod absent;
mod aliases;
mod blind_puts;
mod candidate;
mod candidates;
mod consent;
mod contents;
mod denied_by_policy;
mod doubted_holders;
mod fate;
mod guards;
mod holds;
mod inline;
mod lasting_holds;
mod leftovers;
mod listing;
mod made_by_azure;
mod order;
mod other_deployments;
mod owners;
mod remains;
mod replacements;
mod second_name;
mod shifted;
mod side_effects;
mod slips;
mod spread;
mod still_named;
mod strays;
mod unapplied_decisions;
mod users;

use std::cell::OnceCell;
use std::collections::HashMap;

use armplan_format::{Decision, Decisions, How};
use armplan_reason::{Blocker, Stop, Warning};
use armplan_resource::ResourceId;

use crate::graph::Order;
use crate::kept::Kept;
use crate::{Draft, Question, Record};
use candidate::Candidate;
pub(crate) use inline::replaces_list;
pub(crate) use remains::are_of;
pub use remains::has_purge_protection;
use slips::Slips;
use still_named::Namings;

/// The resources that leave their workloads, while their fates are worked out.
struct Removals<'a> {
    question: &'a Question<'a>,
    kept: &'a Kept<'a>,
    draft: &'a mut Draft,
    candidates: Vec<Candidate<'a>>,
    /// The index of each candidate.
    by_id: HashMap<ResourceId, usize>,
    /// Each workload's, once one of its resources leaves.
    slips: Vec<OnceCell<Slips<'a>>>,
    /// Gathered once something leaves.
    namings: OnceCell<Namings>,
}

/// Adds the deletes and detaches to a draft that has its writes.
pub(crate) fn plan<'a>(question: &'a Question<'a>, kept: &'a Kept<'a>, draft: &'a mut Draft) {
    let (candidates, by_id) = (Vec::new(), HashMap::new());
    let slips = question.workloads.iter().map(|_| OnceCell::new()).collect();
    let namings = OnceCell::new();
    let mut removals = Removals { question, kept, draft, candidates, by_id, slips, namings };
    // First what leaves. Each candidate gets the holds for what we do not know as it is added.
    removals.add_candidates();
    removals.add_inline_children();
    removals.keep_parts_of_what_is_kept();
    removals.fold_into_parents();
    // Then what each delete takes along, which the checks after it must know.
    removals.note_soft_deletes();
    if let Some(live) = question.live {
        removals.add_side_effects(live);
        removals.list_contents(live);
    }
    removals.check_contents();
    removals.ask_for_consent();
    removals.hold_what_kept_ones_use();
    removals.hold_users_of_replaced();
    removals.remember_what_is_only_used();
    if let Some(policy) = question.policy.filter(|policy| policy.guards_deletes()) {
        removals.check_policies(policy);
    }
    if let Some(live) = question.live {
        removals.stop_blind_puts(live);
        removals.check_guards(live);
        removals.check_policy_users(live);
        removals.check_leftovers_unused(live);
        removals.check_owners(live);
        removals.give_up_mistaken_claims();
        removals.add_remains(live);
    }
    removals.hold_what_lies_in_doubted();
    removals.remember_holds();
    // Last, with every blocker known, what cannot go because another delete does not.
    let order = removals.order();
    removals.spread_along(&order);
    removals.block_on_late_users(&order);
    removals.sum_up(&order);
    removals.finish(&order);
}

fn consents_to(decisions: &Decisions, id: &ResourceId) -> bool {
    decisions.has(Decision::Delete, id) || decisions.has(Decision::DeleteFirst, id)
}

impl<'a> Removals<'a> {
    /// Adds a candidate, in place of any other for the same resource.
    fn put(&mut self, candidate: Candidate<'a>) {
        match self.by_id.get(&candidate.id) {
            Some(&index) => self.candidates[index] = candidate,
            None => {
                self.by_id.insert(candidate.id.clone(), self.candidates.len());
                self.candidates.push(candidate);
            }
        }
    }

    /// The indexes of the candidates that pass a test.
    fn indexes(&self, test: impl Fn(&Candidate<'a>) -> bool) -> Vec<usize> {
        (0..self.candidates.len()).filter(|&index| test(&self.candidates[index])).collect()
    }

    /// The candidate that deletes this very resource, whether or not it is held.
    fn deleting(&self, id: &ResourceId) -> Option<usize> {
        self.by_id.get(id).copied().filter(|&index| self.candidates[index].deletes())
    }

    /// The nearest delete above an id, which would take it along.
    fn holder(&self, id: &ResourceId) -> Option<usize> {
        id.ancestors().find_map(|ancestor| self.deleting(&ancestor))
    }

    fn record_of(&self, candidate: &Candidate) -> &Record {
        &self.draft.workloads[candidate.workload].record
    }

    fn is_protected(&self, id: &ResourceId) -> bool {
        self.draft.records().any(|record| record.protected.contains(id))
    }

    /// Whether the user protects or detaches it.
    fn is_chosen_to_stay(&self, id: &ResourceId) -> bool {
        self.is_protected(id) || self.question.decided(Decision::Detach, id)
    }

    /// Whether the user has asked for this very resource to be deleted.
    fn is_named(&self, id: &ResourceId) -> bool {
        (consents_to(&self.question.consents.decisions, id) && !self.has_only_spent_consent(id))
            || self.question.decided(Decision::Absent, id)
            || self.is_meant_by_absent_template(id)
    }

    /// Whether the only consent to delete it stands in a file, and was for an earlier resource.
    fn has_only_spent_consent(&self, id: &ResourceId) -> bool {
        consents_to(&self.question.consents.decisions, id)
            && !consents_to(self.question.asked, id)
            && self.draft.records().any(|record| record.has_spent_consent(id))
    }

    /// The stops and warnings that follow from the removals as a whole.
    fn sum_up(&mut self, order: &Order) {
        for candidate in order.sequence.iter().map(|&index| &self.candidates[index]) {
            if let (How::ByPut, Some(blocker)) = (candidate.how, candidate.blockers.first()) {
                let (child, blocker) = (candidate.id.clone(), blocker.clone());
                self.draft.stops.push(Stop::PutDeletes { child, blocker });
            }
        }
        if self.candidates.iter().any(|it| it.blockers.contains(&Blocker::Incomplete)) {
            self.draft.warnings.push(Warning::IncompleteHoldsDeletes);
        }
        if self.question.destroy {
            let groups = self.question.workloads.iter().filter_map(|it| it.ignored_group());
            self.draft.warnings.extend(groups.map(|group| Warning::GroupIgnored(group.into())));
        }
        if self.question.destroy && self.candidates.iter().all(|it| it.how == How::AlreadyGone) {
            self.found_nothing();
        }
    }

    fn found_nothing(&mut self) {
        let workloads = &self.question.workloads;
        let names: Vec<_> =
            workloads.iter().map(|it| (it.name.clone(), it.scope.clone())).collect();
        self.draft.warnings.push(Warning::NothingFound(names.clone()));
        let has_history =
            |record: &Record| record.was_stored() || !record.correlation_ids.is_empty();
        let must_be_absent = !self.question.absent.is_empty()
            || !self.question.consents.decisions.ids(Decision::Absent).is_empty()
            || workloads.iter().any(|workload| workload.leftovers.is_some());
        if !workloads.iter().any(|workload| has_history(&workload.record)) && !must_be_absent {
            self.draft.stops.push(Stop::NothingFound(names));
        }
    }

    /// Appends the candidates to the draft's changes, in their order.
    fn finish(self, order: &Order) {
        let first = self.draft.changes.len();
        let mut place = vec![0; self.candidates.len()];
        for (position, &index) in order.sequence.iter().enumerate() {
            place[index] = first + position;
        }
        let mut placed: Vec<(usize, Candidate)> = self.candidates.into_iter().enumerate().collect();
        placed.sort_by_key(|(index, _)| place[*index]);
        for (index, candidate) in placed {
            let after = order.after[index].iter().map(|&earlier| place[earlier]).collect();
            self.draft.changes.push(candidate.into_change(after));
        }
    }
}
