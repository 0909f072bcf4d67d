//! The last gate before a DELETE. `verdict` is the safety argument: a request is sent only if none
//! of the verdicts before `Send` applies.

use armplan_estate::Error;
use armplan_format::record::Release;
use armplan_format::{Action, How, State};
use armplan_reason::{Remark, Surprise};
use armplan_resource::{ResourceId, types};

use super::{Deletion, Moment, Outcome};

/// What is done with one removal, in the order in which these are tried.
enum Verdict {
    /// A read found it gone, and there is nothing to purge.
    AlreadyGone,
    /// It had its turn before the deployment.
    AlreadyTried,
    /// This run's deployment wrote it, consulted it, or did so inside it.
    NeededByDeployment,
    /// The reviewed plan did not show it, or showed less.
    NotReviewed(Option<Surprise>),
    /// It stays in Azure, and leaves the record.
    Detach,
    /// The plan holds or blocks it.
    Blocked,
    /// ARM's writes were not those that we predicted, so our deletes may be wrong too.
    Mispredicted(Remark),
    /// A delete that had to come first did not happen.
    Follows(Outcome),
    /// It goes when what holds it does.
    GoesWithHolder,
    /// Nothing speaks against it.
    Send,
}

impl Deletion<'_> {
    /// `obstacle` is the outcome of an earlier delete that left its resource in Azure.
    fn verdict(&self, index: usize, id: &ResourceId, obstacle: Option<Outcome>) -> Verdict {
        let change = self.change(index);
        let reviewed = &self.checked.review.matches[index];
        if change.how() == How::AlreadyGone && !change.purges() {
            return Verdict::AlreadyGone;
        }
        if change.how() == How::First && self.moment == Moment::AfterDeployment {
            return Verdict::AlreadyTried;
        }
        if change.action == Action::Delete && self.run.touched.borrow().contains(id) {
            return Verdict::NeededByDeployment;
        }
        if reviewed.place.is_none() || reviewed.surprise.is_some() {
            return Verdict::NotReviewed(reviewed.surprise.clone());
        }
        if change.action == Action::Detach {
            return Verdict::Detach;
        }
        if !change.runs() {
            return Verdict::Blocked;
        }
        // What is left is an unknown name that could be this one, until a deployment settles it.
        if !change.blockers.is_empty() && !self.run.knows_all_writes.get() {
            return Verdict::Blocked;
        }
        if let Some(remark) = self.run.disagreement.borrow().clone()
            && !self.run.approved.named.contains(id)
            && change.how() != How::WithParent
        {
            return Verdict::Mispredicted(remark);
        }
        if let Some(obstacle) = obstacle {
            return Verdict::Follows(obstacle);
        }
        if change.how() == How::WithParent {
            return Verdict::GoesWithHolder;
        }
        Verdict::Send
    }

    /// Takes one removal through the gate, and does what its verdict says.
    pub(super) async fn pass(
        &self,
        index: usize,
        obstacle: Option<Outcome>,
    ) -> Result<Outcome, Error> {
        let Some(id) = self.change(index).id.known() else { return Ok(Outcome::Gone) };
        let stays = Outcome::Stays(id.clone());
        Ok(match self.verdict(index, id, obstacle) {
            Verdict::AlreadyGone => self.note_gone(index, id),
            Verdict::AlreadyTried if self.state(index).is_some_and(State::is_done) => Outcome::Gone,
            Verdict::AlreadyTried => stays,
            Verdict::NeededByDeployment => self.follow(index, Outcome::Needed(id.clone())),
            Verdict::NotReviewed(surprise) => {
                self.set(index, State::Held, surprise.map(Remark::Unreviewed));
                stays
            }
            Verdict::Detach => self.detach(index, id),
            Verdict::Blocked => {
                self.note_blocked(index);
                stays
            }
            Verdict::Mispredicted(remark) => {
                self.set(index, State::Held, Some(remark));
                stays
            }
            Verdict::Follows(obstacle) => self.follow(index, obstacle),
            Verdict::GoesWithHolder => Outcome::Rides,
            Verdict::Send => self.delete(index, id).await?,
        })
    }

    fn note_gone(&self, index: usize, id: &ResourceId) -> Outcome {
        self.run.forget(id);
        // If it is gone because this run deleted it earlier, its row says so already.
        if !self.state(index).is_some_and(State::is_final) {
            self.set(index, State::AlreadyGone, None);
        }
        Outcome::Gone
    }

    fn note_blocked(&self, index: usize) {
        let blockers = &self.change(index).blockers;
        let only_held = blockers.iter().all(|blocker| blocker.kind.is_hold());
        let state = if only_held { State::Held } else { State::Blocked };
        let messages = blockers.iter().map(|blocker| blocker.message.clone()).collect();
        self.set(index, state, Some(Remark::AsPlanned(messages)));
    }

    fn detach(&self, index: usize, id: &ResourceId) -> Outcome {
        let change = self.change(index);
        // Where no decision is offered, it was not a choice: Azure cannot delete it.
        let is_forced = change.removal.as_ref().is_some_and(|removal| removal.offers.is_empty())
            && types::of(id).can_delete == Some(false);
        let release = if is_forced { Release::Undeletable } else { Release::Kept };
        for workload in &self.run.approved.workloads {
            workload.record.borrow_mut().release(id, release);
        }
        self.set(index, State::Detached, Some(Remark::AsPlanned(vec![change.reason.clone()])));
        Outcome::Gone
    }

    /// Gives a delete the fate of the one that it depends on.
    pub(super) fn follow(&self, index: usize, outcome: Outcome) -> Outcome {
        match &outcome {
            Outcome::Gone | Outcome::Rides => {
                self.set(index, State::Deleted, Some(Remark::WentWithHolder));
            }
            Outcome::Needed(id) => {
                self.set(index, State::Dropped, Some(Remark::Needed(id.clone())))
            }
            Outcome::Stays(id) => {
                if let Some(place) = self.place(index) {
                    self.run.progress.wait(place, id, None);
                }
            }
        }
        outcome
    }
}
