//! Planning against Azure.

mod converge;
mod echoes;
mod look;
mod moved;
mod needs;
mod next_door;
mod policies;
mod records;
mod remembered;
mod revision;
mod targets;

pub(crate) use revision::distinct;

use armplan_azure::{ArmError, Client, deployment_id};
use armplan_estate::Error;
use armplan_format::{Event, Outcome, Request};
use armplan_plan::{Draft, Live};
use armplan_reason::{InputError, Phase, Stop, Warning};
use armplan_report::words;
use armplan_run::Observer;

use crate::Workspace;
use crate::session::Session;
use crate::submission::stop_for_removed_secret;
pub use look::Look;

/// Why Azure is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode<'a> {
    /// To show a plan. Nothing is waited for.
    Plan,
    /// To check a reviewed plan before it runs. A deployment that an earlier run has left running
    /// is waited for, unless that run stops this one.
    Apply,
    /// The same, to go on with the run that has this id. That run is no other run.
    Resume { run: &'a str },
    /// To look again after a run's deployments. The records have all the evidence by then, and what
    /// Azure has is final.
    Survey,
}

/// One look at Azure: the connection, and what has been read through it.
pub(crate) struct Reading<'a> {
    pub client: &'a Client,
    pub mode: Mode<'a>,
    pub live: Live,
    observer: &'a dyn Observer,
}

impl<'a> Reading<'a> {
    pub async fn begin(client: &'a Client, observer: &'a dyn Observer, mode: Mode<'a>) -> Self {
        let mut live = Live::default();
        live.caller = client.caller().await.and_then(|caller| caller.object_id);
        Self { client, mode, live, observer }
    }

    /// Runs the reads that have been asked for. Returns whether there was any.
    pub async fn catch_up(&mut self) -> Result<bool, ArmError> {
        let progress = |done, total| self.observer.event(Event::Reading { done, total });
        armplan_estate::observe(self.client, &mut self.live, progress).await
    }
}

/// Plans against Azure. Needs only the right to read.
pub async fn plan_live(
    workspace: &Workspace,
    request: &Request,
    client: &Client,
    observer: &dyn Observer,
) -> Outcome {
    Session::open(workspace, request).plan_live(client, observer).await.0
}

/// A plan that nobody stops to review, and what it has read, for [`crate::apply_after`].
pub async fn plan_to_apply(
    workspace: &Workspace,
    request: &Request,
    client: &Client,
    observer: &dyn Observer,
) -> (Outcome, Option<Look>) {
    let mut session = Session::open(workspace, request);
    session.is_surveyed_later = true;
    session.plan_live(client, observer).await
}

impl Session<'_> {
    async fn plan_live(
        mut self,
        client: &Client,
        observer: &dyn Observer,
    ) -> (Outcome, Option<Look>) {
        match self.look_and_draft(client, observer, Mode::Plan, None).await {
            Some((draft, look)) => (self.veiled_outcome(draft, client), Some(look)),
            None => (self.failure(), None),
        }
    }

    /// A live draft as a host gets it, with secret names sealed.
    pub fn veiled_outcome(&self, mut draft: Draft, client: &Client) -> Outcome {
        for (planned, decided) in self.workloads.iter().zip(&draft.workloads) {
            if decided.deploys {
                draft.stops.extend(stop_for_removed_secret(planned));
            }
        }
        let (outcome, veil) = (self.outcome(draft, client.clock().now().as_secs()), self.veil());
        let plan = outcome.plan.map(|plan| veil.cover_plan(plan));
        Outcome { plan, stops: veil.cover(outcome.stops), ..outcome }
    }

    /// There is no draft when there are errors, which `failure` then has.
    pub async fn draft_live(
        &mut self,
        client: &Client,
        observer: &dyn Observer,
        mode: Mode<'_>,
    ) -> Option<Draft> {
        Some(self.look_and_draft(client, observer, mode, None).await?.0)
    }

    /// The same, with what has been read. An `earlier` look spares reads, if it still counts.
    pub async fn look_and_draft(
        &mut self,
        client: &Client,
        observer: &dyn Observer,
        mode: Mode<'_>,
        earlier: Option<Look>,
    ) -> Option<(Draft, Look)> {
        self.is_live = true;
        for workload in &self.workloads {
            if let Some(stop) = workload.missing_target() {
                self.errors.push(InputError::Stopped(Box::new(stop)));
            } else if let Err(error) = deployment_id(&workload.scope, &workload.deployment) {
                self.errors.push(InputError::InvalidName(error.cause().message.clone()));
            }
        }
        if !self.errors.is_empty() {
            return None;
        }
        observer.event(Event::Phase { label: words::phase(&Phase::Reading) });
        let mut reading = Reading::begin(client, observer, mode).await;
        let draft = self.read_and_decide(&mut reading, earlier).await.unwrap_or_else(|error| {
            self.errors.push(InputError::Azure(error.to_string()));
            None
        })?;
        Some((draft, Look::ended(self, reading)))
    }

    async fn read_and_decide(
        &mut self,
        reading: &mut Reading<'_>,
        earlier: Option<Look>,
    ) -> Result<Option<Draft>, Error> {
        self.tell_azd_of_caller(reading).await;
        let mut found = records::Found::default();
        for workload in &mut self.workloads {
            workload.read_record(reading, &self.consents, &mut found).await?;
            if let Some(checkout) = &self.workspace.checkout {
                workload.compare_commits(checkout.as_ref(), &self.request.inputs);
            }
        }
        if let Some(earlier) = earlier {
            earlier.hand_to(self, reading);
        }
        if let Err(error) = self.read_decision_files() {
            self.errors.push(error);
        }
        self.complete_targets(reading).await?;
        let Some(mut draft) = self.converge(reading).await? else { return Ok(None) };
        // A run reads Azure again, and its review has shown the findings.
        if reading.mode == Mode::Plan {
            self.check_against(&draft, &reading.live);
            while reading.catch_up().await? {
                self.check_against(&draft, &reading.live);
            }
        }
        let deployed = self.workloads.iter().zip(&draft.workloads).filter(|(_, it)| it.deploys);
        draft.stops.extend(deployed.filter_map(|(it, _)| it.lost_secrets(self.request)));
        draft.warnings.append(&mut found.warnings);
        draft.stops.append(&mut found.stops);
        // With gaps in the evidence, finding nothing does not show that nothing is left.
        if draft.warnings.iter().any(|warning| matches!(warning, Warning::EvidencePartial(_))) {
            for warning in &draft.warnings {
                if let Warning::NothingFound(workloads) = warning {
                    draft.stops.push(Stop::NothingFound(workloads.clone()));
                }
            }
        }
        Ok(Some(draft))
    }
}
