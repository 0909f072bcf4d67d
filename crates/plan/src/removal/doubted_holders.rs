//! Where an account may not be meant to leave, nor are its containers.
//!
//! One that the workload has created shows that by its own hold. An adopted one is detached, so it
//! has none, and is asked whether it would.

use std::collections::HashSet;

use armplan_format::{Action, BlockerKind, Origin};
use armplan_reason::{Blocker, Hold};
use armplan_resource::ResourceId;

use super::consent::is_replaced;
use super::{Candidate, Removals};

impl Removals<'_> {
    /// Comes after every hold that asks for consent.
    pub(super) fn hold_what_lies_in_doubted(&mut self) {
        let adopted = self.doubted_adopted();
        for index in self.indexes(|it| it.sends_request() && !self.is_named(&it.id)) {
            let candidate = &self.candidates[index];
            let in_adopted = candidate.id.ancestors().find(|id| adopted.contains(id));
            let blocker = match in_adopted {
                Some(id) => Some(Blocker::InDoubtedAdopted { id }),
                None if candidate.runs() => candidate.wholes().find_map(|it| self.doubt_of(it)),
                None => None,
            };
            if let Some(blocker) = blocker {
                self.candidates[index].block(blocker);
            }
        }
    }

    /// The hold on a delete that its parts share.
    fn doubt_of(&self, holder: ResourceId) -> Option<Blocker> {
        let blockers = &self.candidates[self.deleting(&holder)?].blockers;
        let blocker = Box::new(blockers.iter().find(|it| doubts_the_intent(it))?.clone());
        Some(Blocker::OfHolder { holder, blocker })
    }

    fn doubted_adopted(&self) -> HashSet<ResourceId> {
        let adopted = self.candidates.iter().filter(|it| {
            it.action == Action::Detach
                && it.entry.origin == Origin::Adopted
                && it.id.scope_kind().is_none()
                && !self.is_let_go_on_purpose(&it.id)
        });
        adopted.filter(|it| self.would_be_held(it)).map(|it| it.id.clone()).collect()
    }

    /// Whether its delete would wait for consent, had the workload created it.
    fn would_be_held(&self, adopted: &Candidate) -> bool {
        let Candidate { id, workload, entry, departure, .. } = adopted;
        let mut as_delete = Candidate::new(
            self.question.live,
            id,
            *workload,
            entry.clone(),
            departure.clone(),
            adopted.basis.clone(),
        );
        if !self.question.destroy {
            self.hold_for_slips(&mut as_delete);
        }
        self.hold_if_still_named(&mut as_delete);
        is_replaced(adopted) || !as_delete.blockers.is_empty()
    }
}

/// A doubt about whose a resource is says nothing of its parts, since each has its own origin.
fn doubts_the_intent(blocker: &Blocker) -> bool {
    blocker.kind() == BlockerKind::NeedsConsent
        && !matches!(
            blocker,
            Blocker::UnknownOrigin { .. }
                | Blocker::Doubted(_)
                | Blocker::OnlyPicked(_)
                | Blocker::HeldEarlier(Hold::OnlyUsed)
        )
}
