//! Our own caution: deletes that wait because we do not know enough, or the user must say.

use armplan_format::{How, Origin};
use armplan_reason::{Blocker, Risk};
use armplan_resource::Pattern;

use super::{Candidate, Removals};
use crate::Seen;

impl Removals<'_> {
    /// Holds a delete for whatever could make it wrong, and is not known.
    pub(super) fn hold_for_ignorance(&self, candidate: &mut Candidate) {
        let id = candidate.id.clone();
        let could_be = |pattern: &&Pattern| pattern.could_be(&id) || pattern.could_lie_in(&id);
        if !self.draft.complete {
            candidate.block(Blocker::Incomplete);
        }
        if self.question.consents.no_delete {
            candidate.block(Blocker::NoDelete);
        }
        if let Some(Seen::Failed(cause)) = candidate.seen {
            candidate.block(Blocker::Unreadable(cause.clone()));
        }
        if candidate.how == How::Request && self.kept.unnamed.iter().any(could_be) {
            candidate.block(Blocker::Unsettled);
        }
        if self.kept.unnamed_references.iter().any(could_be) && !self.is_named(&id) {
            candidate.block(Blocker::MayBeReferenced);
        }
        if let Some(other) = self.question.bystanders.iter().find(|it| it.could_declare(&id))
            && !self.is_named(&id)
        {
            candidate.block(Blocker::MayBeDeclaredElsewhere { path: other.path.clone() });
        }
    }

    /// Comes after the contents are known, since those can make a delete lose data.
    pub(super) fn ask_for_consent(&mut self) {
        for index in self.indexes(Candidate::sends_request) {
            let candidate = &self.candidates[index];
            if let Some(blocker) = need_for_consent(candidate)
                && !self.is_named(&candidate.id)
            {
                self.candidates[index].block(blocker);
            }
        }
    }
}

fn need_for_consent(candidate: &Candidate) -> Option<Blocker> {
    if let Some(doubt) = candidate.entry.ownership.doubt() {
        return Some(Blocker::Doubted(doubt.clone()));
    }
    if candidate.entry.origin != Origin::Unknown || !candidate.holds_data {
        return None;
    }
    let is_group = candidate.id.scope_kind().is_some();
    Some(Blocker::UnknownOrigin(if is_group { Risk::IsGroup } else { Risk::HoldsData }))
}
