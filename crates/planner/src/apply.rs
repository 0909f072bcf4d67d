//! Carrying out a reviewed plan: plan again, compare, and hand over to the run.

use std::cell::{Cell, RefCell};
use std::mem::take;

use armplan_azure::{Client, Deployment};
use armplan_estate::Error;
use armplan_format::{
    self as format, Action, BlockerKind, Decision, Diagnostic, Journal, Plan, Receipt, Request,
};
use armplan_plan::{Draft, Record, Review, StandIn, review, settle, steady_resources};
use armplan_reason::{InputError, Refusal, RunError};
use armplan_report::words;
use armplan_resource::ResourceId;
use armplan_run::{
    Approved, Checked, Deploy, Observer, Store, Survey, WorkloadRun, execute, unless_cancelled,
};

use crate::Workspace;
use crate::live::{Look, Mode, Reading, plan_live};
use crate::planned::PlannedWorkload;
use crate::resumption;
use crate::secret_names::Veiled;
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
    apply_after(None, workspace, request, reviewed, client, observer).await
}

/// The same, for a plan that has just been made and that nobody has stopped to review. While its
/// `look` at Azure is recent and the records are as it found them, Azure is not asked twice.
pub async fn apply_after(
    look: Option<Look>,
    workspace: &Workspace,
    request: &Request,
    reviewed: &Plan,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, format::Refusal> {
    let attempt = Attempt { client, observer, reviewed, resumed: None };
    attempt.run(Session::open(workspace, request), look).await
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
    let attempt = Attempt { client, observer, reviewed: &journal.plan, resumed: Some(journal) };
    attempt.run(Session::open(workspace, request), None).await
}

/// Readies a stored plan to be shown, so that it promises no delete of what is now to be kept. One
/// that holds something protected, or now waits for consent, gets that blocker. One that has become
/// a detach is refused, as `apply` would. All else is left to `apply`.
pub async fn heed_protections(
    workspace: &Workspace,
    request: &Request,
    stored: &mut Plan,
    client: &Client,
    observer: &dyn Observer,
) -> Result<(), format::Refusal> {
    if !stored.changes.iter().any(format::Change::runs) {
        return Ok(());
    }
    let Some(fresh) = plan_live(workspace, request, client, observer).await.plan else {
        return Ok(());
    };
    let Ok(review) = review(stored, &fresh, false) else { return Ok(()) };
    let mut detached = Vec::new();
    for (now, found) in fresh.changes.iter().zip(review.matches) {
        let shown = found.place.map(|place| &mut stored.changes[place]);
        let Some(shown) = shown.filter(|shown| shown.runs()) else { continue };
        let is_refused = found.surprise.is_some();
        if now.action == Action::Detach {
            detached.extend(found.surprise);
        }
        let is_shown = |it: &&format::Blocker| match it.kind {
            BlockerKind::Protected => true,
            BlockerKind::OtherEntryFile | BlockerKind::NeedsConsent => !is_refused,
            _ => false,
        };
        shown.blockers.extend(now.blockers.iter().filter(is_shown).cloned());
    }
    for risk in &mut stored.risks {
        if risk.change.is_some_and(|index| stored.changes.get(index).is_some_and(|it| !it.runs())) {
            words::hold_risk(risk);
        }
    }
    if detached.is_empty() { Ok(()) } else { Err(words::refusal(&Refusal::Stale(detached))) }
}

/// One try at carrying a reviewed plan out.
struct Attempt<'a> {
    client: &'a Client,
    observer: &'a dyn Observer,
    reviewed: &'a Plan,
    /// The journal of the attempt that this one resumes.
    resumed: Option<&'a Journal>,
}

impl<'a> Attempt<'a> {
    async fn run(
        &self,
        mut session: Session<'_>,
        earlier: Option<Look>,
    ) -> Result<Receipt, format::Refusal> {
        let draft = self.unless_cancelled(self.draft(&mut session, earlier)).await;
        let (draft, Look { live, .. }) = draft.map_err(|why| words::refusal(&why))?;
        let steady = steady_resources(&draft, &live);
        drop(live);

        // Only now are the secret names known.
        let veil = session.veil();
        let (reviewed, resumed) = (veil.lift(self.reviewed.clone()), self.resumed.cloned());
        let resumed = veil.lift(resumed);
        let in_clear = Attempt {
            client: self.client,
            observer: &Veiled { veil: &veil, observer: self.observer },
            reviewed: &reviewed,
            resumed: resumed.as_ref(),
        };
        match in_clear.carry_out(&mut session, draft, steady).await {
            Ok(receipt) => Ok(veil.cover(receipt)),
            Err(why) => Err(veil.cover(words::refusal(&why))),
        }
    }

    async fn carry_out(
        &self,
        session: &mut Session<'_>,
        draft: Draft,
        steady: Vec<(ResourceId, StandIn)>,
    ) -> Result<Receipt, Refusal> {
        let approved = self.unless_cancelled(self.approve(session, draft)).await?;
        if self.observer.cancelled() {
            return Err(Refusal::Cancelled);
        }
        session.is_running = true;
        let survey = async |records| self.survey(session, records, steady).await;
        execute(self.client, &approved, self.observer, survey)
            .await
            .map_err(|error| Refusal::RecordUnwritable(error.to_string()))
    }

    async fn unless_cancelled<T>(
        &self,
        step: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        unless_cancelled(self.observer, self.client.clock(), step)
            .await
            .ok_or(Refusal::Cancelled)?
    }

    /// Refuses unless the fresh draft stays within the reviewed plan and can start.
    async fn approve(
        &self,
        session: &mut Session<'_>,
        mut draft: Draft,
    ) -> Result<Approved<'a>, Refusal> {
        let finished = self.finished_deployments(session, &mut draft).await?;
        let content_lists = take(&mut draft.content_lists);
        // Taken before the draft is published, but refused only after the review has passed.
        let workloads = workload_runs(session, &draft, finished);
        let (plan, stops) = session.publish(draft, self.now());
        let review = self.check(session, &plan)?;
        if !stops.is_empty() {
            return Err(Refusal::Stopped(stops));
        }
        let decisions = &session.consents.decisions;
        let by_name = [Decision::Delete, Decision::DeleteFirst, Decision::Absent];
        Ok(Approved {
            reviewed: self.reviewed,
            fresh: Checked { plan, review, content_lists },
            workloads: workloads?,
            named: by_name.iter().flat_map(|&decision| decisions.ids(decision)).cloned().collect(),
            secrets: secrets(session),
            earlier: self.resumed.map(|journal| &journal.receipt),
        })
    }

    async fn draft(
        &self,
        session: &mut Session<'_>,
        earlier: Option<Look>,
    ) -> Result<(Draft, Look), Refusal> {
        // An earlier release may have made the plan, with the workloads in another order.
        session.workloads.sort_by_key(|workload| self.place_of(workload));
        // What the review showed as deployed is deployed, even if Azure cannot be asked about the
        // difference. An offline plan cannot tell whether a template must be, but for its updates.
        for workload in &mut session.workloads {
            let Some(index) = self.place_of(workload) else { continue };
            let is_update =
                |it: &format::Change| it.workload == index && it.action == Action::Update;
            let deploys = self.reviewed.workloads[index].deploys;
            workload.must_deploy |=
                (self.reviewed.live && deploys) || self.reviewed.changes.iter().any(is_update);
        }
        let mode = match self.resumed {
            Some(journal) => Mode::Resume { run: &journal.receipt.run },
            None => Mode::Apply,
        };
        // A delete that the review showed as another owner's must not seem free in the fresh plan.
        let mut blockers = self.reviewed.changes.iter().flat_map(|change| &change.blockers);
        session.is_surveyed_later =
            mode == Mode::Apply && !blockers.any(|it| it.kind == BlockerKind::OtherOwner);
        let draft = session.look_and_draft(self.client, self.observer, mode, earlier).await;
        draft.ok_or_else(|| unplannable(session))
    }

    /// A workload's index in the reviewed plan.
    fn place_of(&self, workload: &PlannedWorkload) -> Option<usize> {
        self.reviewed.workloads.iter().position(|shown| {
            shown.scope == workload.scope && shown.name.eq_ignore_ascii_case(&workload.name)
        })
    }

    /// For each workload, the deployment that an earlier attempt has seen to. Those are taken out
    /// of what the draft deploys.
    async fn finished_deployments(
        &self,
        session: &mut Session<'_>,
        draft: &mut Draft,
    ) -> Result<Vec<Option<Deployment>>, Refusal> {
        let Some(journal) = self.resumed else { return Ok(vec![None; draft.workloads.len()]) };
        resumption::check_not_overtaken(journal, session)?;
        let finished = resumption::finished_deployments(self.client, journal, draft)
            .await
            .map_err(|error| {
                session.errors.push(InputError::Azure(error.to_string()));
                unplannable(session)
            })?;
        for (workload, deployment) in draft.workloads.iter_mut().zip(&finished) {
            workload.deploys &= deployment.is_none();
        }
        Ok(finished)
    }

    /// Refuses a fresh plan that goes beyond the reviewed one.
    fn check(&self, session: &Session, fresh: &Plan) -> Result<Review, Refusal> {
        let review =
            review(self.reviewed, fresh, self.resumed.is_some()).map_err(Refusal::OtherSubject)?;
        let mut surprises = review.surprises();
        if let Some(journal) = self.resumed {
            surprises.extend(resumption::made_again(journal, fresh, &review));
        }
        if !surprises.is_empty() && !self.reviewed.live {
            return Err(Refusal::UnseenOffline(surprises));
        }
        if !surprises.is_empty() {
            return Err(Refusal::Stale(surprises));
        }
        for (shown, now) in self.reviewed.workloads.iter().zip(&fresh.workloads) {
            let is_unshown = now.deploys && !shown.deploys && self.reviewed.live;
            if is_unshown && !session.consents.deploy_anyway {
                return Err(Refusal::NowDeploys(now.name.clone()));
            }
        }
        Ok(review)
    }

    /// Plans once more, from the records as the run has them. What is `steady` is not read again.
    async fn survey(
        &self,
        session: &mut Session<'_>,
        records: Vec<Record>,
        steady: Vec<(ResourceId, StandIn)>,
    ) -> Result<Survey, Error> {
        for (workload, record) in session.workloads.iter_mut().zip(records) {
            workload.record = record;
        }
        session.is_surveyed_later = false;
        let mut reading = Reading::begin(self.client, self.observer, Mode::Survey).await;
        reading.live.add_stand_ins(steady);
        let Some(mut draft) = session.converge(&mut reading).await? else {
            return Err(RunError::Unplannable(Box::new(unplannable(session))).into());
        };
        let settled = settle(&draft, &reading.live);
        let replaced = draft.workloads.iter().map(|it| it.record.held_as_replaced()).collect();
        let content_lists = take(&mut draft.content_lists);
        let (plan, _) = session.publish(draft, self.now());
        Ok(Survey { plan, settled, replaced, content_lists })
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

fn workload_runs(
    session: &Session,
    draft: &Draft,
    finished: Vec<Option<Deployment>>,
) -> Result<Vec<WorkloadRun>, Refusal> {
    let mut runs = Vec::new();
    for ((planned, decided), finished) in
        session.workloads.iter().zip(&draft.workloads).zip(finished)
    {
        let in_azure = planned.in_azure.as_ref().expect("a live draft has read every record");
        let deploy = match finished {
            Some(deployment) => Deploy::Done(deployment),
            None if decided.deploys => {
                Deploy::Submit(submission(planned).map_err(Refusal::Unsubmittable)?)
            }
            None => Deploy::Nothing,
        };
        runs.push(WorkloadRun {
            store: Store::new(in_azure.stored.clone(), in_azure.location.clone()),
            record: RefCell::new(decided.record.clone()),
            keeps_record: planned.job.leftovers.is_none() && !decided.is_void,
            awaits_group: Cell::new(decided.awaits_group),
            handed_over: decided.handed_over.clone(),
            outgrown: decided.outgrown.clone(),
            outline: planned.template.as_ref().map(|template| template.outline.clone()),
            deploy,
        });
    }
    Ok(runs)
}
