//! Runs deletes in parallel where their order allows. Each ends in a named state, and a failure
//! stops only what waits for it.

use std::collections::{HashMap, HashSet};

use armplan_azure::{ArmError, Deleted, ErrorKind};
use armplan_format::{Action, Change, How, Plan, State};
use armplan_plan::{Inventory, Release, Reviewed};
use armplan_resource::ResourceId;
use armplan_resource::types;
use futures::StreamExt;
use futures::stream::FuturesUnordered;

use crate::execute::Runner;
use crate::failures;
use crate::request::Refused;

/// How a delete ended, for those that wait for it.
#[derive(Clone)]
enum Outcome {
    Gone,
    /// It has no request of its own, and goes when what holds it does.
    Rides,
    /// It is still there, because of this resource.
    Stays(ResourceId),
    /// The deployment needs it, and so what it uses too.
    Needed(ResourceId),
}

pub(crate) struct Deletion<'a> {
    pub runner: &'a Runner<'a>,
    pub plan: &'a Plan,
    relation: &'a [Reviewed],
    pub inventory: &'a Inventory,
    /// What the plan means to delete.
    pub doomed: HashSet<&'a ResourceId>,
    /// All that the plan names, as going along with a change or as the change with this index.
    pub shown: HashMap<&'a ResourceId, Option<usize>>,
}

impl Runner<'_> {
    /// Runs the deletes that go `first`, before the deployment, or else all the others and the
    /// detaches.
    pub async fn remove(
        &self,
        plan: &Plan,
        relation: &[Reviewed],
        inventory: &Inventory,
        first: bool,
    ) -> Result<(), ArmError> {
        let doomed = plan
            .changes
            .iter()
            .filter(|change| change.runs())
            .filter_map(|change| change.id.known())
            .collect();
        let along = plan
            .changes
            .iter()
            .flat_map(|change| &change.removal)
            .flat_map(|removal| &removal.takes_along);
        let changed = plan
            .changes
            .iter()
            .enumerate()
            .filter_map(|(index, change)| Some((change.id.known()?, Some(index))));
        let shown = along.map(|content| (&content.id, None)).chain(changed);
        let deletion =
            Deletion { runner: self, plan, relation, inventory, doomed, shown: shown.collect() };
        let is_due = |change: &Change| {
            change.removal.is_some()
                && change.how() != How::ByPut
                && (change.how() == How::First || !first)
        };
        let due: Vec<usize> =
            (0..plan.changes.len()).filter(|&index| is_due(&plan.changes[index])).collect();
        if due.iter().any(|&index| plan.changes[index].runs()) {
            self.progress.phase("Deleting");
        }
        deletion.run(&due, first).await
    }

    /// Reads the children that a PUT was to delete.
    pub async fn confirm_inline_deletes(&self) -> Result<(), ArmError> {
        for (change, reviewed) in self.work.fresh.changes.iter().zip(self.work.relation) {
            if let (How::ByPut, Some(place)) = (change.how(), reviewed.place) {
                self.settle_by_read(change, place, State::Deleted).await?;
            }
        }
        Ok(())
    }

    /// Names the state of what the review showed and no later plan had.
    pub async fn account_for_the_rest(&self) -> Result<(), ArmError> {
        for (place, change) in self.work.reviewed.changes.iter().enumerate() {
            match change.action {
                _ if self.progress.state(place).is_final() => {}
                Action::Delete => self.settle_by_read(change, place, State::AlreadyGone).await?,
                _ => self.progress.set(
                    place,
                    State::Skipped,
                    Some("it is no longer called for".into()),
                ),
            }
        }
        Ok(())
    }

    async fn settle_by_read(
        &self,
        change: &Change,
        place: usize,
        if_absent: State,
    ) -> Result<(), ArmError> {
        let Some(id) = change.id.known() else { return Ok(()) };
        match self.client.read(id, change.api_version.as_deref()).await {
            Ok(None) => {
                self.forget(id);
                self.progress.set(place, if_absent, None);
            }
            Ok(Some(_)) => self.progress.set(
                place,
                State::Dropped,
                Some("after the deployment it is still wanted, or not ours to delete".into()),
            ),
            Err(error) if error.ends_session() => return Err(error),
            Err(error) if change.how() == How::ByPut => {
                self.progress.set(place, State::Unconfirmed, Some(error.to_string()))
            }
            Err(error) => self.progress.set(
                place,
                State::Held,
                Some(format!("it could not be read: {error}")),
            ),
        }
        Ok(())
    }

    pub fn forget(&self, id: &ResourceId) {
        self.work.parts.iter().for_each(|part| part.record.borrow_mut().forget(id));
    }
}

impl Deletion<'_> {
    async fn run(&self, due: &[usize], first: bool) -> Result<(), ArmError> {
        let changes = &self.plan.changes;
        let mut outcomes: Vec<Option<Outcome>> = vec![Some(Outcome::Gone); changes.len()];
        due.iter().for_each(|&index| outcomes[index] = None);
        let mut followers = vec![Vec::new(); changes.len()];
        let mut waiting = vec![0; changes.len()];
        for &index in due {
            for &earlier in
                changes[index].after.iter().filter(|&&earlier| outcomes[earlier].is_none())
            {
                followers[earlier].push(index);
                waiting[index] += 1;
            }
        }
        let start = |index: usize, outcomes: &[Option<Outcome>]| {
            let obstacle = changes[index]
                .after
                .iter()
                .filter_map(|&earlier| outcomes[earlier].clone())
                .find(|outcome| matches!(outcome, Outcome::Stays(_) | Outcome::Needed(_)));
            async move { (index, self.one(index, obstacle, first).await) }
        };
        let mut running: FuturesUnordered<_> = due
            .iter()
            .filter(|&&index| waiting[index] == 0)
            .map(|&index| start(index, &outcomes))
            .collect();
        while let Some((index, outcome)) = running.next().await {
            outcomes[index] = Some(outcome?);
            for &next in &followers[index] {
                waiting[next] -= 1;
                if waiting[next] == 0 {
                    running.push(start(next, &outcomes));
                }
            }
        }
        // Holders come later in the plan than what they hold, so going backwards settles them
        // first.
        for &index in due.iter().rev() {
            if let (Some(Outcome::Rides), Some(id)) = (&outcomes[index], changes[index].id.known())
            {
                let holds = |&&next: &&usize| {
                    changes[next].id.known().is_some_and(|holder| holder.contains(id))
                };
                let holder = followers[index]
                    .iter()
                    .find(holds)
                    .and_then(|&holder| outcomes[holder].clone());
                outcomes[index] =
                    Some(self.follow(index, holder.unwrap_or(Outcome::Stays(id.clone()))));
            }
        }
        Ok(())
    }

    pub fn was_seen_gone(&self, index: usize) -> bool {
        let state = self.relation[index].place.map(|place| self.runner.progress.state(place));
        matches!(state, Some(State::Deleted | State::AlreadyGone))
    }

    pub fn set(&self, index: usize, state: State, message: impl Into<Option<String>>) {
        if let Some(place) = self.relation[index].place {
            self.runner.progress.set(place, state, message.into());
        }
    }

    /// Gives a delete the fate of the one that it depends on.
    fn follow(&self, index: usize, outcome: Outcome) -> Outcome {
        match (&outcome, self.relation[index].place) {
            (Outcome::Gone | Outcome::Rides, _) => {
                self.set(index, State::Deleted, "it went with what held it".to_owned())
            }
            (Outcome::Needed(id), _) => {
                self.set(index, State::Dropped, format!("the deployment needs {}", id.full_name()))
            }
            (Outcome::Stays(id), Some(place)) => {
                self.runner
                    .progress
                    .update(place, State::WaitingOn, |row| row.waiting_on = Some(id.clone()))
            }
            (Outcome::Stays(_), None) => {}
        }
        outcome
    }

    async fn one(
        &self,
        index: usize,
        obstacle: Option<Outcome>,
        first: bool,
    ) -> Result<Outcome, ArmError> {
        let (change, reviewed, runner) =
            (&self.plan.changes[index], &self.relation[index], self.runner);
        let Some(id) = change.id.known() else { return Ok(Outcome::Gone) };
        let stays = Outcome::Stays(id.clone());
        let ended = reviewed
            .place
            .map(|place| runner.progress.state(place))
            .filter(|state| state.is_final());
        let outcome = match change.action {
            _ if change.how() == How::AlreadyGone && !change.purges() => {
                runner.forget(id);
                ended.is_none().then(|| self.set(index, State::AlreadyGone, None));
                Outcome::Gone
            }
            // It was tried before the deployment.
            _ if change.how() == How::First && !first => {
                if ended.is_some_and(State::is_done) {
                    Outcome::Gone
                } else {
                    stays
                }
            }
            _ if runner.touched.borrow().contains(id) && change.action == Action::Delete => {
                self.follow(index, Outcome::Needed(id.clone()))
            }
            _ if reviewed.surprise.is_some() || reviewed.place.is_none() => {
                self.set(index, State::Held, reviewed.surprise.clone());
                stays
            }
            Action::Detach => self.detach(index, id),
            _ if !change.runs()
                || !(change.blockers.is_empty() || runner.settles_unknowns.get()) =>
            {
                let held = change.blockers.iter().all(|blocker| blocker.kind.is_hold());
                let messages: Vec<&str> =
                    change.blockers.iter().map(|blocker| blocker.message.as_str()).collect();
                self.set(
                    index,
                    if held { State::Held } else { State::Blocked },
                    messages.join(" "),
                );
                stays
            }
            _ => match obstacle {
                Some(obstacle) => self.follow(index, obstacle),
                None if change.how() == How::WithParent => Outcome::Rides,
                None => self.delete(index, id).await?,
            },
        };
        Ok(outcome)
    }

    fn detach(&self, index: usize, id: &ResourceId) -> Outcome {
        let change = &self.plan.changes[index];
        // Where no decision is offered, it was not a choice: Azure cannot delete it.
        let forced = change.removal.as_ref().is_some_and(|removal| removal.offers.is_empty())
            && types::of(id).can_delete == Some(false);
        let release = if forced { Release::Undeletable } else { Release::Kept };
        self.runner
            .work
            .parts
            .iter()
            .for_each(|part| part.record.borrow_mut().release(id, release));
        self.set(index, State::Detached, change.reason.clone());
        Outcome::Gone
    }

    async fn delete(&self, index: usize, id: &ResourceId) -> Result<Outcome, ArmError> {
        self.set(index, State::Running, None);
        let error = match self.delete_and_purge(index, id).await {
            Ok(Deleted::Confirmed) => return Ok(self.done(index, State::Deleted, None)),
            Ok(Deleted::AlreadyGone) => return Ok(self.done(index, State::AlreadyGone, None)),
            Ok(Deleted::Unconfirmed(why)) => {
                return Ok(self.done(index, State::Unconfirmed, Some(why)));
            }
            Err(Refused::ByUs(state, why)) => {
                self.set(index, state, why);
                return Ok(Outcome::Stays(id.clone()));
            }
            Err(Refused::ByAzure(error))
                if error.ends_session() || error.cause().code == "AnotherRun" =>
            {
                return Err(error);
            }
            Err(Refused::ByAzure(error)) => error,
        };
        let goes_with_parent = id
            .ancestors()
            .any(|ancestor| ancestor.scope_kind().is_none() && self.doomed.contains(&ancestor));
        if error.kind == ErrorKind::Unsupported && goes_with_parent {
            return Ok(Outcome::Rides);
        }
        if let (Some(place), Some(mut failure)) = (
            self.relation[index].place,
            failures(&error, self.runner.work.secrets).into_iter().next(),
        ) {
            failure.resource = Some(id.clone());
            failure.source = self.plan.changes[index].source.clone();
            failure.hint.get_or_insert_with(|| {
                "Mend the cause and run again, or detach it (--detach ID) to leave it in Azure."
                    .into()
            });
            self.runner.progress.update(place, State::Failed, |row| row.error = Some(failure));
        }
        Ok(Outcome::Stays(id.clone()))
    }

    fn done(&self, index: usize, state: State, message: Option<String>) -> Outcome {
        let notes =
            self.plan.changes[index].removal.as_ref().map(|removal| removal.notes.join(" "));
        self.set(index, state, message.or(notes).filter(|message| !message.is_empty()));
        Outcome::Gone
    }
}
