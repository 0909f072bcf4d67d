//! Reads a workload's record, and takes in the evidence that lies in Azure.

use std::collections::HashSet;

use armplan_estate::{
    Admitted, Error, StoredRecords, Waiting, admit_azd_deployments, admit_deployment_named,
    admit_evidence, refresh_stack,
};
use armplan_format::{Consents, Event, TargetPart};
use armplan_plan::{Answer, Query};
use armplan_reason::{Doubt, Phase, Stop, Warning};
use armplan_report::words;
use armplan_resource::{ResourceId, ScopeKind};

use super::{Mode, Reading};
use crate::planned::{InAzure, PlannedWorkload};

/// What reading the records has brought to light.
#[derive(Default)]
pub(super) struct Found {
    pub warnings: Vec<Warning>,
    pub stops: Vec<Stop>,
}

impl PlannedWorkload<'_> {
    pub(super) async fn read_record(
        &mut self,
        reading: &mut Reading<'_>,
        consents: &Consents,
        found: &mut Found,
    ) -> Result<(), Error> {
        if self.job.leftovers.is_some() {
            // A workload or a deployment that happens to have its name is none of its business.
            self.in_azure = Some(InAzure {
                stored: StoredRecords::none(&self.scope, &self.name),
                doubt_of_templates: None,
                deployed_by_others: Vec::new(),
                in_evidence: HashSet::new(),
                has_workload_of_deployments_name: false,
                location: None,
            });
            return Ok(());
        }
        let client = reading.client;
        let (stored, history) = StoredRecords::read(client, &self.scope, &self.name).await?;
        let has_our_name = |id: &ResourceId| id.name().eq_ignore_ascii_case(&self.deployment);
        // A stack's deployments do not bear their workload's name.
        let was_deployed =
            history.own_deployments.iter().any(has_our_name) || history.has_orphaned_update;
        let deployed_by_others = history.deployments.iter().map(|it| it.wrote.clone()).collect();
        let has_workload_of_deployments_name =
            history.records.iter().any(|it| it.workload.eq_ignore_ascii_case(&self.deployment));
        reading.live.answer(Query::History(self.scope.clone()), Answer::History(history));

        let other_run = self.other_run(&stored, consents, reading.mode);
        let will_run = reading.mode != Mode::Plan && other_run.is_none();
        let waiting = if will_run { Waiting::UntilFinished } else { Waiting::No };
        if will_run && stored.heads.iter().any(|head| head.pending.is_some()) {
            reading.observer.event(Event::Phase { label: words::phase(&Phase::AwaitingEarlier) });
        }
        let current = stored.current(client, waiting).await?;
        if current.is_deploying {
            found.warnings.push(Warning::DeploymentRunning);
        }
        let if_pruned = stored.may_have_been_pruned().then_some(Doubt::MayBePruned);
        let expects_record = was_deployed || current.record.is_some();
        let doubt_of_templates =
            if expects_record { Some(Doubt::OnlyInTemplate) } else { if_pruned.clone() };
        if let Some(record) = current.record {
            self.record = record;
        }

        let admitted = self.admit_evidence(reading, if_pruned, &doubt_of_templates).await?;
        found.warnings.extend(admitted.warnings);
        self.inputs_of_evidence = admitted.stages;
        if let Some(stop) = other_run {
            found.warnings.push(Warning::UnfinishedRun(Box::new(stop.clone())));
            found.stops.push(stop);
        }
        let location =
            self.job.target.location.clone().or(stored.location.clone()).or(admitted.location);
        if location.is_none() && self.scope_kind != ScopeKind::ResourceGroup {
            let workload = self.name.clone();
            found.stops.push(Stop::NoTarget { workload, part: TargetPart::Location });
        }
        let in_evidence = admitted.wrote;
        self.in_azure = Some(InAzure {
            stored,
            doubt_of_templates,
            deployed_by_others,
            in_evidence,
            has_workload_of_deployments_name,
            location,
        });
        Ok(())
    }

    async fn admit_evidence(
        &mut self,
        reading: &Reading<'_>,
        if_pruned: Option<Doubt>,
        doubt_of_templates: &Option<Doubt>,
    ) -> Result<Admitted, Error> {
        let (client, record) = (reading.client, &mut self.record);
        let mut admitted = Admitted::default();
        refresh_stack(client, record).await?;
        for evidence in &self.job.evidence {
            admit_evidence(client, record, evidence, &mut admitted).await?;
        }
        // Once there is a record, it has what these showed, and knows what has been let go since.
        let azd = self.job.template.as_ref().and_then(|template| template.azd.as_ref());
        if let Some(azd) = azd.filter(|_| self.job.evidence.is_empty() && !record.was_stored()) {
            let doubt = doubt_of_templates.clone();
            self.has_evidence_of_azd =
                admit_azd_deployments(client, record, &azd.environment, doubt, &mut admitted)
                    .await?;
        }
        if self.is_destroyed && self.job.evidence.is_empty() {
            admit_deployment_named(client, record, &self.deployment, if_pruned, &mut admitted)
                .await?;
        }
        Ok(admitted)
    }

    /// The stop for an unfinished run that is not the user's own, unless they take over.
    fn other_run(&self, stored: &StoredRecords, consents: &Consents, mode: Mode) -> Option<Stop> {
        if consents.take_over {
            return None;
        }
        let mut own: Vec<&str> = consents.abandoned_runs.iter().map(String::as_str).collect();
        if let Mode::Resume { run } = mode {
            own.push(run);
        }
        // A resumed run's id is that of its first attempt, and more.
        let is_own = |id: &str| own.iter().any(|own| !own.is_empty() && id.starts_with(own));
        let run = stored.unfinished().find(|run| !is_own(&run.id))?;
        let (workload, by) = (self.name.clone(), run.by.clone());
        Some(Stop::UnfinishedRun { workload, run: run.id.clone(), by })
    }
}
