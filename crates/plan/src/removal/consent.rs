//! Deletes that need consent by name for what they would lose, however sound the input is.

use armplan_format::{BlockerKind, Origin};
use armplan_reason::{Blocker, Departure, Hold, Risk};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};

impl Removals<'_> {
    /// Comes after the contents are known, since those can make a delete lose data.
    pub(super) fn ask_for_consent(&mut self) {
        for index in self.indexes(Candidate::sends_request) {
            let candidate = &self.candidates[index];
            if self.is_named(&candidate.id) {
                continue;
            }
            let whatever_its_origin = (self.in_protected(candidate))
                .or_else(|| self.in_detached(candidate))
                .or_else(|| self.in_handed_over(candidate))
                .or_else(|| self.replacement(candidate));
            let may_lapse = self.question.live.is_none() && whatever_its_origin.is_none();
            let blocker = uncertain_ownership(candidate, may_lapse)
                .filter(
                    |it| !matches!(it, Blocker::OnlyPicked(None) if self.is_in_named(candidate)),
                )
                .or(whatever_its_origin)
                .or_else(|| self.may_have_been_there(candidate));
            let candidate = &mut self.candidates[index];
            match blocker {
                Some(blocker) => candidate.block(blocker),
                None if risk(candidate).is_some() => foretell_replacement(candidate),
                None => {}
            }
        }
    }

    /// A resource whose name only the deployment told was not looked for beforehand. Where Azure
    /// gives it no creation time either, it may be an older part of someone else's resource.
    fn may_have_been_there(&self, candidate: &Candidate) -> Option<Blocker> {
        let Candidate { id, entry, .. } = candidate;
        let holder = id.parent().filter(|parent| parent.scope_kind().is_none())?.top_level();
        let holders_entry = self.record_of(candidate).entries.get(&holder);
        let is_in_ours = holders_entry.is_some_and(|it| it.origin != Origin::Adopted);
        let was_unforeseen = entry.origin == Origin::Unknown
            && entry.grounds.is_none()
            && entry.ownership.is_written();
        (was_unforeseen && !is_in_ours).then_some(Blocker::NamedLate { holder })
    }

    /// Whether it lies in something that is deleted by the user's consent.
    fn is_in_named(&self, candidate: &Candidate) -> bool {
        candidate.id.ancestors().any(|id| self.deleting(&id).is_some() && self.is_named(&id))
    }

    /// Whoever protects a server or a group means the data in it too.
    fn in_protected(&self, candidate: &Candidate) -> Option<Blocker> {
        let id = candidate.id.ancestors().find(|holder| self.is_protected(holder))?;
        candidate.holds_data.then_some(Blocker::InProtected { id })
    }

    /// Whoever detaches a group may mean all that is in it, or only the group. Whoever detaches a
    /// server that the workload does not have can only mean what is in it.
    fn in_detached(&self, candidate: &Candidate) -> Option<Blocker> {
        let is_detached =
            |id: &ResourceId| self.is_let_go_on_purpose(id) || self.is_detached_in_vain(id);
        let holder = if candidate.holds_data {
            candidate.id.ancestors().find(is_detached)
        } else {
            candidate.wholes().find(|id| self.is_detached_in_vain(id))
        };
        holder.map(|id| Blocker::InDetached { id })
    }

    /// Whoever switches from making an account to using it does not mean to empty it.
    fn in_handed_over(&self, candidate: &Candidate) -> Option<Blocker> {
        let is_used = |id: &ResourceId| {
            id.scope_kind().is_none() && self.handed_over(id, candidate).is_some()
        };
        let id = candidate.id.ancestors().filter(is_used).last()?;
        candidate.holds_data.then_some(Blocker::InHandedOver { id })
    }

    /// A new name for a group, or for something that holds data, loses all that is in it.
    fn replacement(&self, candidate: &Candidate) -> Option<Blocker> {
        // The hold for other input says more, and offers this consent too.
        let says_more = |it: &Blocker| {
            it.kind() == BlockerKind::OtherEntryFile
                && !matches!(
                    it,
                    Blocker::EndInDoubt(_)
                        | Blocker::OtherSurroundings { .. }
                        | Blocker::RestsOnAzure { .. }
                )
        };
        if candidate.blockers.iter().any(says_more) {
            return None;
        }
        let holders = candidate.id.ancestors().filter_map(|ancestor| self.deleting(&ancestor));
        let replaced: Vec<&Candidate> =
            holders.map(|index| &self.candidates[index]).filter(|it| is_replaced(it)).collect();
        // Consent for a resource covers its children, but that for a group not all the data in it.
        let outermost_resource = replaced.iter().rfind(|it| it.id.scope_kind().is_none());
        if is_replaced(candidate) && outermost_resource.is_none() {
            return Some(match (&candidate.successor, risk(candidate)) {
                (Some(by), Some(risk)) => Blocker::Replaced { by: by.clone(), risk },
                _ => Blocker::HeldEarlier(Hold::Replaced),
            });
        }
        let holder = outermost_resource.or(replaced.last())?;
        if self.is_named(&holder.id) {
            return None;
        }
        Some(Blocker::InReplaced { id: holder.id.clone() })
    }
}

pub(super) fn is_replaced(candidate: &Candidate) -> bool {
    (candidate.successor.is_some() && risk(candidate).is_some())
        || candidate.entry.held == Some(Hold::Replaced)
}

/// What would be lost if a new resource took this one's place.
fn risk(candidate: &Candidate) -> Option<Risk> {
    if !candidate.holds_data {
        return candidate.knowledge.may_hold_state.then_some(Risk::MayHoldState);
    }
    Some(if candidate.id.scope_kind().is_some() { Risk::IsGroup } else { Risk::HoldsData })
}

/// A replacement whose name only the deployment tells is found only after that.
fn foretell_replacement(candidate: &mut Candidate) {
    for blocker in &mut candidate.blockers {
        if let Blocker::Unsettled { may_be_replaced } = blocker {
            *may_be_replaced = true;
        }
    }
}

fn uncertain_ownership(candidate: &Candidate, may_lapse: bool) -> Option<Blocker> {
    if let Some(doubt) = candidate.entry.ownership.doubt() {
        return Some(Blocker::Doubted(doubt.clone()));
    }
    let is_risky = candidate.entry.origin == Origin::Unknown && candidate.holds_data;
    let risk = risk(candidate).filter(|_| is_risky);
    if candidate.departure == Departure::LeftBehind {
        // A machine whose extension has failed may well be in service.
        let shows_its_users = candidate.knowledge.rules.idle_if.is_some();
        return (is_risky || !shows_its_users).then_some(Blocker::OnlyPicked(risk));
    }
    risk.map(|risk| Blocker::UnknownOrigin { risk, may_lapse })
}
