//! The course of a run: claim the records, deploy, look again, delete, and store what is left.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::pin::pin;
use std::time::Duration;

use armplan_azure::{ArmError, Client, Deployment, ErrorKind, Submission};
use armplan_format::{Action, How, Plan, Receipt, State};
use armplan_plan::{Inventory, Outline, Record, Reviewed, Settled, review};
use armplan_resource::ResourceId;
use futures::future::{Either, select};
use futures::lock::Mutex;

use crate::evidence::reconcile;
use crate::progress::Progress;
use crate::{Observer, RUN_TAG, Store, new_run_id};

const CANCEL_CHECK: Duration = Duration::from_millis(500);
const OWNERSHIP_CHECK: Duration = Duration::from_secs(1);

pub struct Work<'a> {
    pub reviewed: &'a Plan,
    /// Made just now, with no surprise against `reviewed`.
    pub fresh: &'a Plan,
    pub relation: &'a [Reviewed],
    pub parts: Vec<Part<'a>>,
    /// Entries that leave a part's record once another's has them.
    pub moved: &'a [(usize, ResourceId)],
    pub inventory: &'a Inventory,
    /// Texts to take out of Azure's messages.
    pub secrets: &'a [String],
    /// The receipt of the attempt that this one resumes.
    pub earlier: Option<&'a Receipt>,
}

/// One workload's share of a run.
pub struct Part<'a> {
    pub store: &'a Store,
    pub record: RefCell<Record>,
    pub outline: Option<&'a Outline>,
    /// `None` when nothing is deployed.
    pub submission: Option<Submission>,
}

/// The plan once more, made after the deployments.
pub struct Survey {
    pub plan: Plan,
    pub settled: Vec<Settled>,
    pub inventory: Inventory,
}

pub(crate) struct Runner<'a> {
    pub client: &'a Client,
    pub work: &'a Work<'a>,
    pub progress: Progress<'a>,
    /// The receipt's run id, and after it this attempt's own.
    attempt: String,
    /// What this run's deployments wrote or consulted, with all ancestors.
    pub touched: RefCell<HashSet<ResourceId>>,
    /// Whether deployments ran, and their operations are known in full.
    pub settles_unknowns: Cell<bool>,
    /// When the records were last found to be this run's. Parallel deletes wait for one look.
    checked_at: Mutex<Duration>,
    claimed: Cell<usize>,
}

/// Fails only before anything has been changed. `survey` plans again from the records given.
pub async fn execute(
    client: &Client,
    work: &Work<'_>,
    observer: &dyn Observer,
    survey: impl AsyncFnOnce(Vec<Record>) -> Result<Survey, ArmError>,
) -> Result<Receipt, ArmError> {
    let own = new_run_id(client);
    let run = work.earlier.map_or(own.as_str(), |receipt| &receipt.run);
    let runner = Runner {
        client,
        work,
        progress: Progress::new(
            observer,
            client.clock(),
            client.endpoint(),
            work.reviewed,
            run,
            work.earlier,
        ),
        attempt: if work.earlier.is_some() { format!("{run}-{own}") } else { own.clone() },
        touched: RefCell::default(),
        settles_unknowns: Cell::new(false),
        checked_at: Mutex::new(client.clock().now()),
        claimed: Cell::new(0),
    };
    let changes_nothing = work
        .parts
        .iter()
        .all(|part| part.submission.is_none() && part.store.already_has(&part.record.borrow()))
        && !work
            .fresh
            .changes
            .iter()
            .any(|change| change.runs() || change.action == Action::Detach);
    if !changes_nothing {
        runner.claim().await?;
    }
    let cancelled = async {
        while !observer.cancelled() {
            client.clock().sleep(CANCEL_CHECK).await;
        }
    };
    // A run may stop anywhere, so cancelling is simply not going on.
    let outcome = match select(pin!(runner.carry_out(survey)), pin!(cancelled)).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    };
    let stopped = match outcome {
        Some(Ok(())) => runner
            .finish()
            .await
            .err()
            .map(|error| format!("the record could not be stored: {error}")),
        Some(Err(error)) if error.ends_session() || error.cause().code == "AnotherRun" => {
            Some(error.to_string())
        }
        Some(Err(error)) => Some(also(&error.to_string(), runner.finish().await)),
        None => Some(also("cancelled", runner.wind_down().await)),
    };
    Ok(runner.progress.close(stopped))
}

fn also(why: &str, finished: Result<(), ArmError>) -> String {
    finished.map_or_else(
        |error| format!("{why}; and the record could not be stored: {error}"),
        |()| why.to_owned(),
    )
}

impl Runner<'_> {
    /// Marks a part's deployment. Parts may share a deployment name.
    pub fn tag(&self, part: usize) -> String {
        format!("{}/{part}", self.attempt)
    }

    async fn claim(&self) -> Result<(), ArmError> {
        self.progress.phase("Writing the ownership record");
        for (index, part) in self.work.parts.iter().enumerate() {
            let mut record = part.record.borrow().clone();
            record.pending.iter_mut().for_each(|pending| pending.run = self.tag(index));
            if let Err(error) = part.store.claim(self.client, &mut record, &self.attempt).await {
                for claimed in self.work.parts[..=index].iter().filter(|_| !error.ends_session()) {
                    // If this fails too, the record stays unfinished, and the next run says so.
                    let _ = claimed.store.withdraw(self.client, &self.attempt).await;
                }
                return Err(error);
            }
            part.record.replace(record);
        }
        self.claimed.set(self.work.parts.len());
        for (from, id) in self.work.moved {
            self.work.parts[*from].record.borrow_mut().entries.remove(id);
        }
        Ok(())
    }

    async fn carry_out(
        &self,
        survey: impl AsyncFnOnce(Vec<Record>) -> Result<Survey, ArmError>,
    ) -> Result<(), ArmError> {
        let Work { fresh, relation, parts, inventory, .. } = self.work;
        self.remove(fresh, relation, inventory, true).await?;
        if let Some(failed) = self.deploy_all().await? {
            self.wait_on(&failed);
            return Ok(());
        }
        self.confirm_inline_deletes().await?;
        if parts.iter().all(|part| part.submission.is_none()) {
            self.remove(fresh, relation, inventory, false).await?;
        } else {
            // A deployment can take hours and tells names that were unknown, so the deletes rest on
            // a fresh look.
            self.progress.phase("Reading what was deployed");
            let after =
                survey(parts.iter().map(|part| part.record.borrow().clone()).collect()).await?;
            self.note_settled(after.settled);
            let relation = review(self.work.reviewed, &after.plan, true)
                .map_err(|why| ArmError::new(ErrorKind::Refused, "StalePlan", why))?;
            if after
                .plan
                .changes
                .iter()
                .any(|change| change.runs() && change.how() != How::AlreadyGone)
            {
                self.save_all().await?;
            }
            self.remove(&after.plan, &relation, &after.inventory, false).await?;
        }
        self.account_for_the_rest().await
    }

    fn note_settled(&self, settled: Vec<Settled>) {
        for Settled { workload, id, body, echo } in settled {
            let part = &self.work.parts[workload];
            if let Some(entry) =
                part.record.borrow_mut().entries.get_mut(&id).filter(|_| part.submission.is_some())
            {
                (entry.body, entry.echo) = (Some(body), echo);
            }
        }
    }

    /// A failed deployment deletes nothing.
    fn wait_on(&self, deployment: &ResourceId) {
        for index in (0..self.work.reviewed.changes.len())
            .filter(|&index| !self.progress.state(index).is_final())
        {
            self.progress.update(index, State::WaitingOn, |row| {
                row.waiting_on = Some(deployment.clone());
                row.message = Some("the deployment did not succeed".into());
            });
        }
    }

    /// Stops the run if another has taken over.
    async fn check_still_ours(&self) -> Result<(), ArmError> {
        for part in self.claimed_parts() {
            let run = part.record.borrow().run.clone();
            part.store.check(self.client, &run).await?;
        }
        Ok(())
    }

    /// The same, unless that was checked a moment ago.
    pub async fn check_before_deleting(&self) -> Result<(), ArmError> {
        let mut checked_at = self.checked_at.lock().await;
        if self.client.clock().now() >= *checked_at + OWNERSHIP_CHECK {
            self.check_still_ours().await?;
            *checked_at = self.client.clock().now();
        }
        Ok(())
    }

    /// Without those whose own scope this run has deleted, and their records with it.
    fn claimed_parts(&self) -> impl Iterator<Item = &Part<'_>> {
        let is_gone = |scope: &ResourceId| {
            let deleted = |row: &armplan_format::Row| {
                row.id.known() == Some(scope)
                    && row.action == Action::Delete
                    && row.started_at.is_some()
            };
            self.progress.receipt(|receipt| {
                receipt.results.iter().any(|row| deleted(row) && row.state != State::Failed)
            })
        };
        self.work.parts[..self.claimed.get()]
            .iter()
            .filter(move |part| !is_gone(&part.record.borrow().scope))
    }

    async fn save_all(&self) -> Result<(), ArmError> {
        self.check_still_ours().await?;
        for part in self.claimed_parts() {
            let record = part.record.borrow().clone();
            part.store.save(self.client, &record).await?;
        }
        Ok(())
    }

    async fn finish(&self) -> Result<(), ArmError> {
        self.check_still_ours().await?;
        for part in self.claimed_parts() {
            let mut record = part.record.borrow().clone();
            part.store.finish(self.client, &mut record).await?;
        }
        Ok(())
    }

    /// Cancels a running deployment, and notes what it had made.
    async fn wind_down(&self) -> Result<(), ArmError> {
        self.progress.phase("Cancelling");
        let running = self.progress.receipt(|receipt| {
            let running = receipt
                .deployments
                .iter_mut()
                .find(|deployment| deployment.state == State::Running)?;
            running.state = State::Cancelled;
            Some(running.id.clone())
        });
        let is_ours = |found: &Deployment| {
            found.tag(RUN_TAG).is_some_and(|tag| tag.starts_with(&self.attempt))
        };
        if let Some(id) = running
            && self.client.deployment(&id).await?.as_ref().is_some_and(is_ours)
        {
            // It may have ended by itself meanwhile; either way it is awaited next.
            let _ = self.client.cancel_deployment(&id).await;
        }
        for part in self.claimed_parts() {
            let mut record = part.record.borrow().clone();
            reconcile(self.client, &mut record, true).await?;
            part.record.replace(record);
        }
        self.finish().await
    }
}
