//! Carrying out a reviewed plan: plan again, compare, and hand over to the run.

use std::cell::RefCell;
use std::mem::take;

use armplan_azure::{Client, deployment_id};
use armplan_estate::Error;
use armplan_format::{self as format, Action, Diagnostic, Journal, Plan, Receipt, Request, State};
use armplan_plan::{Change, Draft, Record, review, settle};
use armplan_reason::{Refusal, RunError};
use armplan_report::words;
use armplan_run::{Approved, Checked, Observer, Store, Survey, WorkloadRun, execute};

use crate::Workspace;
use crate::live::{Mode, Reading};
use crate::secrets::secrets;
use crate::session::Session;
use crate::submission::submission;

/// Does what `reviewed` shows and nothing else, or refuses.
pub async fn apply(
    workspace: &Workspace,
    request: &Request,
    reviewed: &Plan,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, format::Refusal> {
    let attempt = Attempt { client, observer, reviewed, earlier: None };
    attempt.run(Session::open(workspace, request)).await.map_err(|why| words::refusal(&why))
}

/// Goes on with a run that stopped, without a second review.
pub async fn resume(
    workspace: &Workspace,
    request: &Request,
    journal: &Journal,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, format::Refusal> {
    if journal.endpoint != client.endpoint() {
        return Err(words::refusal(&Refusal::OtherEndpoint(journal.endpoint.clone())));
    }
    let attempt =
        Attempt { client, observer, reviewed: &journal.plan, earlier: Some(&journal.receipt) };
    attempt.run(Session::open(workspace, request)).await.map_err(|why| words::refusal(&why))
}

/// One try at carrying a reviewed plan out.
struct Attempt<'a> {
    client: &'a Client,
    observer: &'a dyn Observer,
    reviewed: &'a Plan,
    /// The receipt of the attempt that this one resumes.
    earlier: Option<&'a Receipt>,
}

impl<'a> Attempt<'a> {
    async fn run(&self, mut session: Session<'_>) -> Result<Receipt, Refusal> {
        let approved = self.approve(&mut session).await?;
        let survey = async |records| self.survey(&mut session, records).await;
        execute(self.client, &approved, self.observer, survey)
            .await
            .map_err(|error| Refusal::RecordUnwritable(error.to_string()))
    }

    /// Plans again, and refuses unless that stays within the reviewed plan and can start.
    async fn approve(&self, session: &mut Session<'_>) -> Result<Approved<'a>, Refusal> {
        let mut draft = self.draft(session).await?;
        let content_lists = take(&mut draft.content_lists);
        // Taken before the draft is published, but refused only after the review has passed.
        let workloads = workload_runs(session, &draft);
        let (plan, stops) = session.publish(draft, self.now());

        let review =
            review(self.reviewed, &plan, self.earlier.is_some()).map_err(Refusal::OtherSubject)?;
        let surprises = review.surprises();
        if !surprises.is_empty() {
            return Err(Refusal::Stale(surprises));
        }
        if !stops.is_empty() {
            return Err(Refusal::Stopped(stops));
        }
        Ok(Approved {
            reviewed: self.reviewed,
            fresh: Checked { plan, review, content_lists },
            workloads: workloads?,
            secrets: secrets(session),
            earlier: self.earlier,
        })
    }

    async fn draft(&self, session: &mut Session<'_>) -> Result<Draft, Refusal> {
        // An update that the review showed is deployed, even if it is one that Azure cannot be
        // asked about.
        if self.reviewed.changes.iter().any(|change| change.action == Action::Update) {
            for workload in &mut session.workloads {
                workload.must_deploy = true;
            }
        }
        let mode = match self.earlier {
            Some(receipt) => Mode::Resume { run: &receipt.run },
            None => Mode::Apply,
        };
        let Some(mut draft) = session.draft_live(self.client, self.observer, mode).await else {
            return Err(unplannable(session));
        };
        if let Some(receipt) = self.earlier {
            skip_deployed(receipt, &mut draft);
        }
        Ok(draft)
    }

    /// Plans once more, from the records as the run has them.
    async fn survey(
        &self,
        session: &mut Session<'_>,
        records: Vec<Record>,
    ) -> Result<Survey, Error> {
        for (workload, record) in session.workloads.iter_mut().zip(records) {
            workload.record = record;
        }
        let mut reading = Reading::begin(self.client, self.observer, Mode::Survey).await;
        let Some(mut draft) = session.converge(&mut reading).await? else {
            return Err(RunError::Unplannable(Box::new(unplannable(session))).into());
        };
        let settled = settle(&draft, &reading.live);
        let content_lists = take(&mut draft.content_lists);
        let (plan, _) = session.publish(draft, self.now());
        Ok(Survey { plan, settled, content_lists })
    }

    fn now(&self) -> u64 {
        self.client.clock().now().as_secs()
    }
}

fn unplannable(session: &Session) -> Refusal {
    let mut errors = session.failure().diagnostics;
    errors.retain(Diagnostic::is_error);
    Refusal::Unplannable(errors)
}

fn workload_runs(session: &Session, draft: &Draft) -> Result<Vec<WorkloadRun>, Refusal> {
    let mut runs = Vec::new();
    for (planned, decided) in session.workloads.iter().zip(&draft.workloads) {
        let in_azure = planned.in_azure.as_ref().expect("a live draft has read every record");
        let submission = if decided.deploys {
            Some(submission(planned).map_err(Refusal::Unsubmittable)?)
        } else {
            None
        };
        runs.push(WorkloadRun {
            store: Store::new(in_azure.stored.clone(), in_azure.location.clone()),
            record: RefCell::new(decided.record.clone()),
            handed_over: decided.handed_over.clone(),
            outline: planned.template.as_ref().map(|template| template.outline.clone()),
            submission,
        });
    }
    Ok(runs)
}

/// A deployment that an earlier attempt saw succeed is not repeated, so resuming needs no secret
/// again.
fn skip_deployed(earlier: &Receipt, draft: &mut Draft) {
    for (index, workload) in draft.workloads.iter_mut().enumerate() {
        let Ok(id) = deployment_id(&workload.given.scope, &workload.given.deployment) else {
            continue;
        };
        let has_succeeded =
            earlier.deployments.iter().any(|it| it.id == id && it.state == State::Succeeded);
        let is_left = |change: &Change| {
            change.workload == index && change.is_write() && change.id.known().is_some()
        };
        if has_succeeded && !draft.changes.iter().any(is_left) {
            workload.deploys = false;
        }
    }
}
