//! Names the state of the removals for which a run sends no request, by reading them.

use armplan_estate::Error;
use armplan_format::{Action, Change, How, State};
use armplan_reason::Remark;

use crate::run::Run;

impl Run<'_> {
    /// Reads the children that a PUT was to delete.
    pub async fn confirm_inline_deletes(&self) -> Result<(), Error> {
        let fresh = &self.approved.fresh;
        for (change, found) in fresh.plan.changes.iter().zip(&fresh.review.matches) {
            if let (How::ByPut, Some(place)) = (change.how(), found.place) {
                self.settle_by_read(change, place, State::Deleted).await?;
            }
        }
        Ok(())
    }

    /// Names the state of what the review showed and no later plan had.
    pub async fn account_for_the_rest(&self) -> Result<(), Error> {
        for (place, change) in self.approved.reviewed.changes.iter().enumerate() {
            if self.progress.state(place).is_final() {
                continue;
            }
            if change.action == Action::Delete {
                self.settle_by_read(change, place, State::AlreadyGone).await?;
            } else {
                self.progress.set(place, State::Skipped, Some(Remark::NoLongerCalledFor));
            }
        }
        Ok(())
    }

    async fn settle_by_read(
        &self,
        change: &Change,
        place: usize,
        if_absent: State,
    ) -> Result<(), Error> {
        let Some(id) = change.id.known() else { return Ok(()) };
        let (state, remark) = match self.client.read(id, change.api_version.as_deref()).await {
            Ok(None) => {
                self.forget(id);
                (if_absent, None)
            }
            Ok(Some(_)) => (State::Dropped, Some(Remark::StillWanted)),
            Err(error) if error.ends_session() => return Err(error.into()),
            Err(error) if change.how() == How::ByPut => {
                (State::Unconfirmed, Some(Remark::Unconfirmed(error.to_string())))
            }
            Err(error) => (State::Held, Some(Remark::Unreadable(error.to_string()))),
        };
        self.progress.set(place, state, remark);
        Ok(())
    }
}
