//! Whether a resource that leaves its workload is deleted, detached, or goes with its parent.

use armplan_format::{Action, Decision, How, Origin};
use armplan_reason::{Detached, Disowned, Fate, Hold, Keeping, Reason, RemovalNote};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::{Entry, Outline, Record, Seen};

/// What can be decided about a detach that is no protection.
const DELETE_OR_PROTECT: &[Decision] = &[Decision::Delete, Decision::Protect];

impl Removals<'_> {
    /// Gives a fresh candidate its fate. The first reason to keep it wins.
    pub(super) fn judge(&self, candidate: &mut Candidate) {
        let id = candidate.id.clone();
        if let Some(Seen::Absent) = candidate.seen {
            return candidate.set_fate(Fate::AlreadyGone);
        }
        // An unused module is no answer to the hold that a move to it has caused.
        let is_held_for_move = candidate.entry.held == Some(Hold::MayHaveMoved);
        if let Some(other) = self.kept.declared_elsewhere.get(&id)
            && !(other.is_module && is_held_for_move)
        {
            return candidate.detach(Detached::DeclaredElsewhere(other.path.clone()), &[]);
        }
        if let Some(why) = self.listing_of(&id).as_ref().or(self.kept.need_for(&id)) {
            candidate.action = Action::Read;
            candidate.reason = Reason::StillNeeded(self.as_seen_by(candidate, why));
            return;
        }
        if self.is_protected(&id) {
            return candidate.detach(Detached::Protected, &[Decision::Unprotect]);
        }
        if self.question.decided(Decision::Detach, &id) {
            return candidate.detach(Detached::Chosen, DELETE_OR_PROTECT);
        }
        if self.has_only_spent_consent(&id) {
            candidate.notes.push(RemovalNote::ConsentSpent);
        }
        if let Some(why) = not_ours(candidate)
            && !self.is_named(&id)
        {
            return candidate.detach(why, DELETE_OR_PROTECT);
        }
        candidate.offers = vec![Decision::Detach, Decision::Protect];
        if self.question.decided(Decision::DeleteFirst, &id) {
            candidate.how = How::First;
        }
        self.hold_for_ignorance(candidate);
    }

    /// A row shows its own workload's file, so a reference in any other must say where it stands.
    fn as_seen_by(&self, candidate: &Candidate, why: &Keeping) -> Keeping {
        let place_in = |outline: &Outline| {
            let mut references = outline.references.iter();
            references.find(|it| it.id.as_ref() == Some(&candidate.id)).map(|it| it.source.clone())
        };
        let own = self.question.workloads[candidate.workload].wanted.as_deref();
        if *why != Keeping::Referenced || own.and_then(place_in).is_some() {
            return why.clone();
        }
        let planned = self.question.wanted().map(|(_, outline)| outline);
        let mut all = planned.chain(self.question.bystanders.iter().map(|it| &*it.outline));
        all.find_map(place_in).map_or(Keeping::Referenced, Keeping::ReferencedAt)
    }

    /// Whoever keeps a server or a zone as it leaves the workload means its databases or its
    /// records too.
    pub(super) fn keep_parts_of_what_is_kept(&mut self) {
        for index in self.indexes(Candidate::sends_request) {
            let part @ Candidate { id, workload, entry, .. } = &self.candidates[index];
            let is_kept = |whole: &ResourceId| {
                let is_chosen =
                    |it| self.is_detached_by_user(whole, it) || self.is_protected(whole);
                self.is_let_go_on_purpose(whole)
                    || self.handed_over(whole, part).is_some_and(is_chosen)
            };
            let whole = part.wholes().find(is_kept);
            let may_let_go = self.draft.workloads[*workload].may_let_go_of(entry);
            if let Some(whole) = whole.filter(|_| may_let_go && !self.is_named(id)) {
                self.candidates[index].detach(Detached::PartOf(whole), DELETE_OR_PROTECT);
            }
        }
    }

    /// Whether it leaves its workload now, and stays in Azure because the user says so.
    pub(super) fn is_let_go_on_purpose(&self, id: &ResourceId) -> bool {
        let Some(&index) = self.by_id.get(id) else { return false };
        let candidate = &self.candidates[index];
        candidate.action == Action::Detach
            && (self.is_detached_by_user(id, &candidate.entry) || self.is_protected(id))
    }

    /// Whether the user detaches what no workload has or declares. A file's line may be left from
    /// when one had it, and has then done its work.
    pub(super) fn is_detached_in_vain(&self, id: &ResourceId) -> bool {
        let is_in = |record: &Record| {
            record.entries.contains_key(id)
                || (record.released.contains_key(id)
                    && !self.question.asked.has(Decision::Detach, id))
        };
        self.question.decided(Decision::Detach, id)
            && !self.kept.declares(id)
            && !self.draft.records().any(is_in)
    }

    fn is_detached_by_user(&self, id: &ResourceId, entry: &Entry) -> bool {
        entry.detaches_later
            || entry.ownership.disowned() == Some(&Disowned::Detached)
            || self.question.decided(Decision::Detach, id)
    }

    /// The entry of `whole`, if the templates came only to use that, and once had it with `part`.
    /// It may be no candidate, since what the writes list as a read is not listed again.
    pub(super) fn handed_over(&self, whole: &ResourceId, part: &Candidate) -> Option<&Entry> {
        let entry = self.record_of(part).entries.get(whole)?;
        let was_used = entry.ownership.disowned() == Some(&Disowned::Referenced);
        let is_only_used =
            !self.kept.declares(whole) && (was_used || self.kept.need_for(whole).is_some());
        let had_it = part.entry.since.is_some() && part.entry.since <= entry.written_at;
        (is_only_used && had_it).then_some(entry)
    }

    /// Settles what cannot, or should not, get a DELETE of its own.
    pub(super) fn fold_into_parents(&mut self) {
        // Parents first, since their fates decide their children's.
        let mut by_depth: Vec<usize> = (0..self.candidates.len()).collect();
        by_depth.sort_by_key(|&index| self.candidates[index].id.key().len());
        for index in by_depth {
            let id = self.candidates[index].id.clone();
            let holder = self.holder(&id).map(|holder| self.candidates[holder].id.clone());
            let is_chosen = self.is_chosen_to_stay(&id);
            let candidate = &mut self.candidates[index];
            let rules = candidate.knowledge.rules;
            let undeletable = candidate.knowledge.can_delete == Some(false);
            // A setting is there as long as its parent is, so that it was there before us makes it
            // nobody's.
            let is_setting = candidate.action == Action::Detach
                && !is_chosen
                && ((undeletable && !rules.holds_data) || rules.detach.is_some());
            // Many settings answer a read after their DELETE, so its end could not be confirmed.
            let is_fixed = candidate.knowledge.has_fixed_name && candidate.how == How::Request;
            let needs_parent =
                candidate.sends_request() && (undeletable || is_fixed || rules.prefer_with_parent);
            if !is_setting && !needs_parent {
                continue;
            }
            if let Some(holder) = holder {
                candidate.set_fate(Fate::GoesWith(holder));
                candidate.offers = vec![Decision::Protect];
            } else if undeletable {
                candidate.detach(Detached::Undeletable(id), &[]);
            }
        }
    }
}

/// Why it is deleted only if the user names it.
fn not_ours(candidate: &Candidate) -> Option<Detached> {
    let entry = &candidate.entry;
    if let Some(rule) = &candidate.knowledge.rules.detach {
        return Some(Detached::TypeRule(rule));
    }
    if entry.detaches_later {
        return Some(Detached::ChosenEarlier);
    }
    if entry.ownership.is_intended() {
        return Some(Detached::OnlyIntended);
    }
    if let Some(why) = entry.ownership.disowned() {
        return Some(Detached::Disowned(why.clone()));
    }
    (entry.origin == Origin::Adopted).then_some(Detached::Adopted)
}
