//! The course of a run: claim the records, deploy, look again, delete, and store what is left.

use std::cell::{Cell, RefCell};

use armplan_azure::{Client, Deployment};
use armplan_estate::{Error, RUN_TAG, Waiting, reconcile};
use armplan_format::{Action, How, Receipt};
use armplan_plan::{Record, Settled, Writes, review};
use armplan_reason::{Hold, Phase, Remark, RunError, Stopped};
use armplan_resource::ResourceId;
use futures::lock::Mutex;

use crate::deletes::Moment;
use crate::progress::Progress;
use crate::run::Run;
use crate::{
    Approved, Checked, Deploy, Observer, Survey, WorkloadRun, new_run_id, unless_cancelled,
};

/// Does what is approved. Fails only before anything has been changed; any later trouble is in the
/// receipt. `survey` plans again from the records that it is given.
pub async fn execute(
    client: &Client,
    approved: &Approved<'_>,
    observer: &dyn Observer,
    survey: impl AsyncFnOnce(Vec<Record>) -> Result<Survey, Error>,
) -> Result<Receipt, Error> {
    let own_id = new_run_id(client);
    let (run_id, attempt) = match approved.earlier {
        Some(receipt) => (receipt.run.clone(), format!("{}-{own_id}", receipt.run)),
        None => (own_id.clone(), own_id),
    };
    let run = Run {
        client,
        approved,
        progress: Progress::new(observer, client, approved, run_id),
        attempt,
        has_claimed: Cell::new(false),
        claim_checked_at: Mutex::new(client.clock().now()),
        touched: RefCell::default(),
        knows_all_writes: Cell::new(false),
        submitted: RefCell::default(),
        disagreement: RefCell::default(),
    };
    if changes_anything(approved) {
        run.claim().await?;
    }
    // A run may stop anywhere, so cancelling is simply not going on.
    let work = run.progress.telling_of_waits(run.carry_out(survey));
    let outcome = unless_cancelled(observer, client.clock(), work).await;
    let stopped = run.end(outcome).await;
    Ok(run.progress.close(stopped))
}

/// Whether there is anything to do in Azure, be it only to store a record.
fn changes_anything(approved: &Approved) -> bool {
    let removes =
        approved.fresh.plan.changes.iter().any(|it| it.runs() || it.action == Action::Detach);
    removes
        || approved.workloads.iter().any(|workload| {
            !matches!(workload.deploy, Deploy::Nothing)
                || !workload.store.already_has(&workload.record.borrow())
        })
}

impl Run<'_> {
    async fn carry_out(
        &self,
        survey: impl AsyncFnOnce(Vec<Record>) -> Result<Survey, Error>,
    ) -> Result<(), Error> {
        let Approved { fresh, workloads, .. } = self.approved;
        self.remove(fresh, Moment::BeforeDeployment).await?;
        if let Some(failed) = self.deploy_all().await? {
            self.wait_on(&failed);
            return Ok(());
        }
        self.confirm_inline_deletes().await?;
        if workloads.iter().any(WorkloadRun::submits) {
            // A deployment can take hours and tells names that were unknown, so the deletes rest on
            // a fresh look.
            self.progress.phase(&Phase::Surveying);
            let records = workloads.iter().map(|it| it.record.borrow().clone()).collect();
            let after = self.take_in(survey(records).await?).await?;
            self.remove(&after, Moment::AfterDeployment).await?;
        } else {
            self.remove(fresh, Moment::AfterDeployment).await?;
        }
        self.account_for_the_rest().await
    }

    /// Notes how Azure has stored each resource, and holds the new plan against the reviewed one.
    async fn take_in(&self, survey: Survey) -> Result<Checked, Error> {
        let Survey { plan, settled, replaced, content_lists } = survey;
        for (workload, ids) in self.approved.workloads.iter().zip(&replaced) {
            for id in ids {
                if let Some(entry) = workload.record.borrow_mut().entries.get_mut(id) {
                    entry.held = Some(Hold::Replaced);
                }
            }
        }
        for Settled { workload, id, body, read_back, .. } in &settled {
            let workload = &self.approved.workloads[*workload];
            if workload.submits()
                && let Some(entry) = workload.record.borrow_mut().entries.get_mut(id)
            {
                entry.body = Some(body.clone());
                entry.read_back = read_back.clone();
                entry.skeleton = None;
            }
        }
        let review = review(self.approved.reviewed, &plan, true)
            .map_err(|mismatch| RunError::SubjectChanged(Box::new(mismatch)))?;
        self.note_alterations(&settled, &plan, &review);
        if plan.changes.iter().any(|change| change.runs() && change.how() != How::AlreadyGone) {
            self.save_records().await?;
        }
        Ok(Checked { plan, review, content_lists })
    }

    /// A failed deployment deletes nothing.
    fn wait_on(&self, deployment: &ResourceId) {
        for place in 0..self.approved.reviewed.changes.len() {
            if !self.progress.state(place).is_final() {
                self.progress.wait(place, deployment, Some(Remark::DeploymentFailed));
            }
        }
    }

    /// Stores the records where that is still allowed. `outcome` is `None` after a cancel.
    async fn end(&self, outcome: Option<Result<(), Error>>) -> Option<Stopped> {
        let text = |result: Result<(), Error>| result.err().map(|error| error.to_string());
        let is_stopped = !matches!(outcome, Some(Ok(())));
        for workload in &self.approved.workloads {
            let mut record = workload.record.borrow_mut();
            record.run.stopped = is_stopped;
            if !is_stopped && self.progress.has_done_all() {
                record.stop_relying_on(&workload.outgrown);
            }
        }
        match outcome {
            Some(Ok(())) => text(self.finish_records().await).map(Stopped::RecordUnstored),
            Some(Err(error)) => {
                let unstored =
                    if error.ends_run() { None } else { text(self.finish_records().await) };
                Some(Stopped::Failed { error: error.to_string(), unstored })
            }
            None => Some(Stopped::Cancelled { unstored: text(self.wind_down().await) }),
        }
    }

    /// Cancels a running deployment, and notes what it had made.
    async fn wind_down(&self) -> Result<(), Error> {
        self.progress.phase(&Phase::Cancelling);
        let is_ours =
            |found: Deployment| found.tag(RUN_TAG).is_some_and(|it| it.starts_with(&self.attempt));
        if let Some(id) = self.progress.cancel_deployment()
            && self.client.deployment(&id).await?.is_some_and(is_ours)
        {
            // It may have ended by itself meanwhile; either way it is awaited next.
            let _ = self.client.cancel_deployment(&id).await;
        }
        for (index, workload) in self.approved.workloads.iter().enumerate() {
            if workload.submits() && !self.submitted.borrow().contains(&index) {
                // It was never sent, so nothing that the record intends has been written.
                workload.record.borrow_mut().reconcile(Writes::none());
            }
        }
        for workload in self.claimed() {
            let mut record = workload.record.borrow().clone();
            reconcile(self.client, &mut record, Waiting::UntilFinished).await?;
            workload.record.replace(record);
        }
        self.finish_records().await
    }
}
