//! Holds that outlast their signs.
//!
//! A successor, a duplicate or another stage's value may be gone with the next edit, which is no
//! answer to the question that the hold asked. So the record remembers it. Holds for what could not
//! be read, for a switch, or for a checkout that is behind are not remembered: to take away their
//! cause is to answer them.

use armplan_format::{BlockerKind, Decision, How};
use armplan_reason::{Blocker, Hold, Keeping, Warning};
use armplan_resource::{ResourceId, types};

use super::consent::is_replaced;
use super::{Candidate, Removals};

impl Removals<'_> {
    /// Holds a delete that an earlier run has held, unless today's signs say the same.
    pub(super) fn hold_as_earlier(&self, candidate: &mut Candidate) {
        let Some(hold) = candidate.entry.held else { return };
        // A replacement is looked at with all that lies in it, once that is known.
        let is_asked_later = hold == Hold::Replaced && candidate.how != How::ByPut;
        let is_meant = match hold {
            // A destroy is how one says that an empty template was meant.
            Hold::BlankTemplate => self.question.destroy,
            Hold::Unprotected => self.unprotected_for(candidate).next().is_some(),
            _ => hold.is_acceptable() && self.question.consents.accept_other_file,
        };
        let may_have_moved = self.may_have_moved();
        let is_repeated =
            candidate.blockers.iter().any(|it| sign(it, may_have_moved) >= Some(hold));
        if candidate.deletes()
            && !(is_asked_later || is_meant || is_repeated || self.is_named(&candidate.id))
        {
            candidate.block(Blocker::HeldEarlier(hold));
        }
    }

    /// Notes in the records what this plan holds for consent.
    pub(super) fn remember_holds(&mut self) {
        let may_have_moved = self.may_have_moved();
        for candidate in self.candidates.iter().filter(|candidate| candidate.deletes()) {
            let blockers = || candidate.blockers.iter();
            // Another blocker may have been given in the place of the replacement's.
            let is_asked = blockers().any(|it| it.kind() == BlockerKind::NeedsConsent);
            let replaced = (is_asked && is_replaced(candidate)).then_some(Hold::Replaced);
            // A destroy that is aimed at another's resources says nothing about them.
            let counts = |hold: &Hold| !(self.question.destroy && *hold == Hold::OtherInput);
            let signs = blockers().filter_map(|it| sign(it, may_have_moved));
            let hold = signs.filter(counts).max().max(replaced).max(self.lifted_now(candidate));
            let entries = &mut self.draft.workloads[candidate.workload].record.entries;
            if let Some(entry) = entries.get_mut(&candidate.id) {
                entry.held = entry.held.max(hold);
            }
        }
    }

    /// What would keep a resource, were it not for a decision that this run stores. That stands
    /// even if the run is cancelled, so the record notes that the delete rests on it.
    fn lifted_now(&self, candidate: &Candidate) -> Option<Hold> {
        let workload = &self.question.workloads[candidate.workload];
        if self.question.consents.accept_other_file
            && self.leaves_with_no_edit(workload, &candidate.id).is_some()
        {
            return Some(Hold::Accepted);
        }
        let mut lifted = self.unprotected_for(candidate);
        lifted.any(|id| workload.record.protected.contains(id)).then_some(Hold::Unprotected)
    }

    /// The ids that the user unprotects, and whose protection would stand in this delete's way.
    fn unprotected_for(&self, candidate: &Candidate) -> impl Iterator<Item = &ResourceId> {
        let ids = self.question.consents.decisions.ids(Decision::Unprotect).iter();
        ids.filter(|id| candidate.touches(id))
    }

    /// Whoever stops declaring a server and keeps a database in it may have handed the server over.
    /// The day that the database leaves says nothing about that.
    pub(super) fn remember_what_is_only_used(&mut self) {
        let records = self.draft.workloads.iter_mut().map(|workload| &mut workload.record);
        for (id, entry) in records.flat_map(|record| &mut record.entries) {
            let is_only_used = !self.kept.declares(id)
                && matches!(
                    self.kept.need_for(id),
                    Some(Keeping::Holds(_) | Keeping::MentionedBy(_))
                );
            if is_only_used && types::of(id).rules.holds_data {
                entry.held = entry.held.max(Some(Hold::OnlyUsed));
            }
        }
    }

    /// Whether the plan is incomplete for a file that the commits bring, and no workload uses. The
    /// next range does not show that file, although it is still there.
    fn may_have_moved(&self) -> bool {
        let mut notes = self.question.notes.iter();
        notes.any(|it| matches!(it, Warning::Note(note) if note.code.is_of_gap()))
    }
}

/// What is remembered of a blocker, if anything.
fn sign(blocker: &Blocker, may_have_moved: bool) -> Option<Hold> {
    match blocker {
        Blocker::Incomplete if may_have_moved => Some(Hold::MayHaveMoved),
        Blocker::SeemsMoved { .. } => Some(Hold::MayHaveMoved),
        Blocker::OtherEntryFile { .. } | Blocker::OtherSurroundings { .. } => {
            Some(Hold::OtherInput)
        }
        Blocker::DroppedInMerge { .. }
        | Blocker::DroppedInConflict { .. }
        | Blocker::UnseenInMerge { .. } => Some(Hold::LostInMerge),
        Blocker::BlankTemplate => Some(Hold::BlankTemplate),
        Blocker::DeclaredTwice { .. } => Some(Hold::DeclaredTwice),
        Blocker::MayBeMeant { .. } | Blocker::MayBeReferenced | Blocker::NewlyNamedBy { .. } => {
            Some(Hold::MayBeMeant)
        }
        Blocker::NotFound { .. } => Some(Hold::NotFound),
        Blocker::Shifted { .. } => Some(Hold::Shifted),
        Blocker::InDoubtedAdopted { .. } => Some(Hold::InDoubtedAdopted),
        Blocker::InHandedOver { .. } => Some(Hold::InHandedOver),
        Blocker::InDetached { .. } => Some(Hold::InDetached),
        Blocker::SecondName { .. } => Some(Hold::SecondName),
        Blocker::UsedByKept { .. } => Some(Hold::UsedByKept),
        Blocker::RepeatedKey(_) => Some(Hold::RepeatedKey),
        Blocker::Mistyped(_) | Blocker::InlineMisplaced { .. } => Some(Hold::Mistyped),
        _ => None,
    }
}
