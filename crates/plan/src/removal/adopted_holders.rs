//! What the workload has made in a resource that was there before it.
//!
//! Such a resource is detached when it leaves, so no hold is put on it. But a sign that it was not
//! meant to leave goes for its databases and its records all the same, and those would be deleted.

use armplan_format::{Action, Origin};
use armplan_reason::Blocker;
use armplan_resource::ResourceId;

use super::consent::is_replaced;
use super::{Candidate, Removals};

impl Removals<'_> {
    pub(super) fn hold_what_lies_in_adopted(&mut self) {
        let adopted = self.candidates.iter().filter(|it| {
            it.action == Action::Detach
                && it.entry.origin == Origin::Adopted
                && it.id.scope_kind().is_none()
                && !self.is_let_go_on_purpose(&it.id)
        });
        let doubted: Vec<ResourceId> =
            adopted.filter(|it| self.would_be_held(it)).map(|it| it.id.clone()).collect();
        if doubted.is_empty() {
            return;
        }
        for index in self.indexes(|it| it.sends_request() && !self.is_named(&it.id)) {
            let candidate = &mut self.candidates[index];
            if let Some(id) = candidate.id.ancestors().find(|id| doubted.contains(id)) {
                candidate.block(Blocker::InDoubtedAdopted { id });
            }
        }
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
