//! Submits each template, follows it resource by resource, and reconciles the record with what it
//! wrote.

mod agreement;
mod alterations;
mod blame;
mod submit;

use std::collections::{BTreeSet, HashMap};

use armplan_azure::{ArmError, Deployment, Operation, Submission, deployment_id};
use armplan_estate::{Error, writes_of};
use armplan_format::marks::{holds_secret, secret};
use armplan_format::{Action, Change, DeploymentResult, Failure, State};
use armplan_plan::Writes;
use armplan_reason::{Phase, Remark, RunError};
use armplan_resource::ResourceId;
use serde_json::{Map, Value};

use crate::run::Run;
use crate::{Deploy, WorkloadRun};
use blame::Blame;
pub use blame::causes_of_failure;

/// One workload's deployment, and where its resources stand in the reviewed plan.
struct Rollout<'a> {
    run: &'a Run<'a>,
    /// The workload's index in the plans.
    index: usize,
    workload: &'a WorkloadRun,
    id: ResourceId,
    /// Each declared change of the fresh plan, with its place in the reviewed one.
    declared: Vec<(&'a Change, usize)>,
    place_of: HashMap<&'a ResourceId, usize>,
}

impl Run<'_> {
    /// Returns the deployment that did not succeed. None is started after it.
    pub async fn deploy_all(&self) -> Result<Option<ResourceId>, Error> {
        let mut failed = None;
        self.knows_all_writes.set(true);
        for (index, workload) in self.approved.workloads.iter().enumerate() {
            let rollout = Rollout::new(self, index)?;
            if workload.awaits_group.get() && failed.is_none() {
                self.claim_in_new_group(index).await?;
            }
            match (&workload.deploy, &failed) {
                (Deploy::Submit(submission), None) => {
                    if !rollout.deploy(submission).await? {
                        failed = Some(rollout.id);
                    }
                }
                (Deploy::Done(deployment), _) => {
                    self.progress.begin_deployment(&deployment.id);
                    rollout.take_in(deployment, None).await?;
                }
                (Deploy::Submit(_) | Deploy::Nothing, _) => {
                    // Nothing is deployed, so nothing that the record intends is written.
                    workload.record.borrow_mut().reconcile(Writes::none());
                    if failed.is_none() {
                        rollout.skip();
                    }
                }
            }
        }
        Ok(failed)
    }
}

impl<'a> Rollout<'a> {
    fn new(run: &'a Run<'a>, index: usize) -> Result<Self, ArmError> {
        let fresh = &run.approved.fresh;
        let planned = &fresh.plan.workloads[index];
        let mut rollout = Self {
            run,
            index,
            workload: &run.approved.workloads[index],
            id: deployment_id(&planned.scope, &planned.deployment)?,
            declared: Vec::new(),
            place_of: HashMap::new(),
        };
        for (change, found) in fresh.plan.changes.iter().zip(&fresh.review.matches) {
            if let Some(place) = found.place
                && change.workload == index
                && change.is_declared()
            {
                rollout.declared.push((change, place));
                rollout.place_of.extend(change.id.known().map(|id| (id, place)));
            }
        }
        Ok(rollout)
    }

    fn skip(&self) {
        if self.run.approved.fresh.plan.workloads[self.index].deploys {
            self.run.knows_all_writes.set(false);
        }
        self.close_rows(State::Skipped, Some(Remark::AlreadyAsPlanned));
    }

    /// Returns whether it succeeded.
    async fn deploy(&self, submission: &Submission) -> Result<bool, Error> {
        let progress = &self.run.progress;
        self.run.check_claim_lately().await?;
        self.run.submitted.borrow_mut().insert(self.index);
        progress.begin_deployment(&self.id);
        progress.phase(&Phase::Deploying(self.id.name().into()));
        let (deployment, stack_error) = match self.submit(submission).await {
            Ok(ended) => ended,
            Err(error) if error.ends_run() => return Err(error),
            // The record keeps it pending, and the next run looks.
            Err(Error::Own(error)) if matches!(*error, RunError::OutcomeUnknown { .. }) => {
                self.close_as_under_way();
                return Err(Error::Own(error));
            }
            Err(error) => {
                self.conclude(State::Failed, None, self.blame().failures(&error, None));
                return Ok(false);
            }
        };
        self.take_in(&deployment, stack_error).await
    }

    /// Its resources may yet be written, so their rows must not say that they were not.
    fn close_as_under_way(&self) {
        for &(change, place) in &self.declared {
            if change.is_write() && self.run.progress.state(place) == State::Pending {
                self.run.progress.set(place, State::Running, None);
            }
        }
    }

    /// Brings the record and the receipt in line with a deployment that has ended. Returns whether
    /// it succeeded.
    async fn take_in(
        &self,
        deployment: &Deployment,
        stack_error: Option<ArmError>,
    ) -> Result<bool, Error> {
        let operations = self.take_in_operations(deployment).await?;
        self.show(&operations, deployment.correlation_id());
        if deployment.succeeded() && stack_error.is_none() {
            self.name_rows(&operations);
            self.close_rows(State::Succeeded, None);
            self.conclude(State::Succeeded, Some(deployment), Vec::new());
            return Ok(true);
        }
        let outer_error = deployment.error().or(stack_error);
        let errors = self.blame().causes(&operations, outer_error, deployment.correlation_id());
        let was_cancelled = deployment.state().eq_ignore_ascii_case("Canceled");
        let state = if was_cancelled { State::Cancelled } else { State::Failed };
        self.conclude(state, Some(deployment), errors);
        Ok(false)
    }

    /// Notes what the deployment wrote and consulted, in the record and for the deletes.
    async fn take_in_operations(
        &self,
        deployment: &Deployment,
    ) -> Result<Vec<Operation>, ArmError> {
        let (writes, operations) = writes_of(self.run.client, deployment).await?;
        if !writes.whole {
            self.run.knows_all_writes.set(false);
        }
        let targets = operations.iter().map(|operation| &operation.target);
        for id in targets.chain(writes.writes.iter().map(|write| &write.id)) {
            self.run.touched.borrow_mut().extend(id.ancestors().chain([id.clone()]));
        }
        if let (Some(outline), true) = (&self.workload.outline, deployment.succeeded())
            && let Some(remark) = agreement::disagreement(outline, &writes)
        {
            self.doubt_unwritten_rows(&remark);
            self.run.disagreement.replace(Some(remark));
        }
        self.workload.record.borrow_mut().reconcile(writes);
        Ok(operations)
    }

    /// The deployment's success is no word about what it was only predicted to write.
    fn doubt_unwritten_rows(&self, remark: &Remark) {
        let Remark::DeploymentDiffers { unwritten, .. } = remark else { return };
        for &place in unwritten.iter().filter_map(|id| self.place_of.get(id)) {
            if !self.run.progress.state(place).is_final() {
                self.run.progress.set(place, State::Unconfirmed, Some(Remark::NotWritten));
            }
        }
    }

    fn blame(&self) -> Blame<'_> {
        Blame { outline: self.workload.outline.as_deref(), secrets: &self.run.approved.secrets }
    }

    /// Brings the receipt's rows up to the operations so far.
    fn show(&self, operations: &[Operation], correlation_id: Option<&str>) {
        let progress = &self.run.progress;
        for operation in operations.iter().filter(|operation| operation.writes) {
            let Some(&place) = self.place_of.get(&operation.target) else { continue };
            if let Some(error) = &operation.error {
                let failures =
                    self.blame().correlated(error, correlation_id, Some(&operation.target));
                progress.fail(place, failures.into_iter().next());
                continue;
            }
            let is_unchanged = progress.action(place) == Action::Unchanged;
            let state = if operation.succeeded() { State::Succeeded } else { State::Running };
            if !is_unchanged && ![State::Failed, state].contains(&progress.state(place)) {
                progress.set(place, state, None);
            }
        }
    }

    /// Names each row whose id the plan did not know, if it is the only such row of its type and
    /// one write of that type is left over.
    fn name_rows(&self, operations: &[Operation]) {
        let unnamed = || self.declared.iter().filter(|(change, _)| change.id.known().is_none());
        let writes = operations.iter().filter(|it| it.writes).map(|it| &it.target);
        let left_over: BTreeSet<_> = writes.filter(|id| !self.place_of.contains_key(id)).collect();
        let is_secret = |id: &ResourceId| {
            self.run.approved.secrets.iter().any(|it| id.key().contains(&it.to_lowercase()))
        };
        for &(change, place) in unnamed() {
            let own_type = &change.resource_type;
            let alike = unnamed().filter(|(it, _)| it.resource_type.eq_ignore_ascii_case(own_type));
            let mut written = left_over.iter().filter(|id| id.is_type(own_type));
            if let (Some(id), None) = (written.next(), written.next())
                && alike.count() == 1
                && !is_secret(id)
            {
                self.run.progress.name(place, id);
            }
        }
    }

    /// Gives each declared resource that has no final state this one.
    fn close_rows(&self, state: State, remark: Option<Remark>) {
        let progress = &self.run.progress;
        for &(change, place) in &self.declared {
            if progress.state(place).is_final() {
                continue;
            }
            let untouched =
                change.id.known().is_some_and(|id| !self.run.touched.borrow().contains(id));
            if change.maybe && untouched {
                progress.set(place, State::Skipped, Some(Remark::ConditionFalse));
            } else {
                progress.set(place, state, remark.clone());
            }
        }
    }

    fn conclude(&self, state: State, deployment: Option<&Deployment>, errors: Vec<Failure>) {
        self.run.progress.end_deployment(DeploymentResult {
            id: deployment.map_or(&self.id, |deployment| &deployment.id).clone(),
            state,
            correlation_id: deployment.and_then(Deployment::correlation_id).map(str::to_owned),
            outputs: deployment.map(|deployment| self.outputs(deployment)).unwrap_or_default(),
            errors,
        });
    }

    /// With the names as the template spells them, which ARM does not keep, and secrets hidden.
    fn outputs(&self, deployment: &Deployment) -> Map<String, Value> {
        let planned = &self.run.approved.fresh.plan.workloads[self.index].outputs;
        let mut outputs = Map::new();
        for (name, value) in deployment.outputs() {
            match planned.iter().find(|(planned, _)| planned.eq_ignore_ascii_case(name)) {
                Some((name, planned)) if holds_secret(planned) => {
                    outputs.insert(name.clone(), secret())
                }
                Some((name, _)) => outputs.insert(name.clone(), value.clone()),
                None => outputs.insert(name.clone(), value.clone()),
            };
        }
        outputs
    }
}
