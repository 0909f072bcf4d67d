//! Submits each template, follows it resource by resource, and reconciles the record with what it
//! wrote.

use std::cell::Cell;
use std::collections::HashMap;

use armplan_azure::{ArmError, Deployment, ErrorKind, Operation, Submission, deployment_id};
use armplan_format::marks::{holds_secret, secret};
use armplan_format::{Action, DeploymentResult, Failure, State};
use armplan_plan::Writes;
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde_json::{Map, Value};

use crate::evidence::writes_of;
use crate::execute::Runner;
use crate::{RUN_TAG, failures, stacks};

/// One workload's deployment, and where its resources stand in the reviewed plan.
struct Rollout<'a> {
    runner: &'a Runner<'a>,
    index: usize,
    id: ResourceId,
    /// The index in the fresh plan and in the reviewed one of each change that it writes.
    rows: Vec<(usize, usize)>,
    by_id: HashMap<&'a ResourceId, (usize, usize)>,
}

impl Runner<'_> {
    /// Returns the deployment that did not succeed. None is started after it.
    pub async fn deploy_all(&self) -> Result<Option<ResourceId>, ArmError> {
        let mut failed = None;
        self.settles_unknowns.set(true);
        for (index, part) in self.work.parts.iter().enumerate() {
            let rollout = Rollout::new(self, index)?;
            match part.submission.as_ref().filter(|_| failed.is_none()) {
                Some(submission) => {
                    failed = (!rollout.run(submission).await?).then_some(rollout.id)
                }
                None => {
                    part.record.borrow_mut().reconcile(Writes { whole: true, ..Writes::default() });
                    if failed.is_none() {
                        self.settles_unknowns.set(
                            self.settles_unknowns.get()
                                && !self.work.fresh.workloads[index].deploys,
                        );
                        rollout.close_rows(State::Skipped, "it is already as planned");
                    }
                }
            }
        }
        Ok(failed)
    }
}

impl<'a> Rollout<'a> {
    fn new(runner: &'a Runner<'a>, index: usize) -> Result<Self, ArmError> {
        let (fresh, relation) = (runner.work.fresh, runner.work.relation);
        let written = fresh
            .changes
            .iter()
            .enumerate()
            .filter(|(_, change)| change.workload == index && change.address.is_some());
        let rows: Vec<(usize, usize)> =
            written.filter_map(|(row, _)| Some((row, relation[row].place?))).collect();
        let by_id = rows
            .iter()
            .filter_map(|&places| Some((fresh.changes[places.0].id.known()?, places)))
            .collect();
        let workload = &fresh.workloads[index];
        Ok(Self {
            runner,
            index,
            id: deployment_id(&workload.scope, &workload.deployment)?,
            rows,
            by_id,
        })
    }

    async fn run(&self, submission: &Submission) -> Result<bool, ArmError> {
        let Runner { client, progress, work, .. } = self.runner;
        let record = &work.parts[self.index].record;
        progress.receipt(|receipt| {
            receipt.deployments.retain(|earlier| earlier.id != self.id);
            let (id, outputs) = (self.id.clone(), Map::new());
            receipt.deployments.push(DeploymentResult {
                id,
                state: State::Running,
                correlation_id: None,
                outputs,
                errors: Vec::new(),
            });
        });
        progress.phase(format!("Deploying {}", self.id.name()));
        let stack = record.borrow().stack.clone();
        let ended = match &stack {
            Some(stack) => {
                stacks::deploy(client, stack, submission, &self.runner.tag(self.index)).await
            }
            None => self.directly(submission).await,
        };
        let (deployment, stack_error) = match ended {
            Ok(ended) => ended,
            Err(error) if error.ends_session() => return Err(error),
            // It may have started all the same. The record keeps it pending, and the next run
            // looks.
            Err(error) => {
                self.conclude(State::Failed, None, self.located(&error, None));
                return Ok(false);
            }
        };

        let (writes, operations) = writes_of(client, &deployment).await?;
        self.runner.settles_unknowns.set(self.runner.settles_unknowns.get() && writes.whole);
        let targets = operations
            .iter()
            .map(|operation| &operation.target)
            .chain(writes.writes.iter().map(|write| &write.id));
        self.runner
            .touched
            .borrow_mut()
            .extend(targets.flat_map(|id| id.ancestors().chain([id.clone()])));
        record.borrow_mut().reconcile(writes);
        self.show(&operations, deployment.correlation_id());

        let succeeded = deployment.succeeded() && stack_error.is_none();
        if succeeded {
            self.close_rows(State::Succeeded, "");
            self.conclude(State::Succeeded, Some(&deployment), Vec::new());
        } else {
            let errors = self.causes(
                &operations,
                deployment.error().or(stack_error),
                deployment.correlation_id(),
            );
            let state = if deployment.state().eq_ignore_ascii_case("Canceled") {
                State::Cancelled
            } else {
                State::Failed
            };
            self.conclude(state, Some(&deployment), errors);
        }
        Ok(succeeded)
    }

    async fn directly(
        &self,
        submission: &Submission,
    ) -> Result<(Deployment, Option<ArmError>), ArmError> {
        let client = self.runner.client;
        let tag = self.runner.tag(self.index);
        let tags = [(RUN_TAG.to_owned(), tag.as_str().into())].into_iter().collect();
        let correlation_id =
            client.start_deployment(&self.id, &Submission { tags, ..submission.clone() }).await?;
        let next_look = Cell::new(client.clock().now());
        let look = async || {
            let began = client.clock().now();
            if began >= next_look.get() {
                if let Ok((operations, _)) = client.operations(&self.id, None).await {
                    self.show(&operations, None);
                }
                // A tree of many modules takes long to list, and is listed less often.
                next_look.set(began + (client.clock().now().saturating_sub(began)) * 4);
            }
        };
        let ended = client.await_deployment(&self.id, look).await?;
        if ended.tag(RUN_TAG) != Some(&tag) && ended.correlation_id() != correlation_id.as_deref() {
            let message = format!(
                "another deployment has taken the name `{}`, so how ours ended cannot be told",
                self.id.name()
            );
            return Err(ArmError::new(ErrorKind::Refused, "DeploymentReplaced", message));
        }
        Ok((ended, None))
    }

    fn show(&self, operations: &[Operation], correlation_id: Option<&str>) {
        let changes = &self.runner.work.reviewed.changes;
        for operation in operations.iter().filter(|operation| operation.writes) {
            let Some(&(_, place)) = self.by_id.get(&operation.target) else { continue };
            match &operation.error {
                Some(error) => {
                    let error = ArmError {
                        correlation_id: correlation_id.map(str::to_owned),
                        ..error.clone()
                    };
                    let failure = self.located(&error, Some(&operation.target)).into_iter().next();
                    self.runner.progress.update(place, State::Failed, |row| row.error = failure);
                }
                None if changes[place].action == Action::Unchanged
                    || self.runner.progress.state(place) == State::Failed => {}
                None => self.runner.progress.set(
                    place,
                    if operation.succeeded() { State::Succeeded } else { State::Running },
                    None,
                ),
            }
        }
    }

    fn close_rows(&self, state: State, message: &str) {
        for &(row, place) in
            self.rows.iter().filter(|(_, place)| !self.runner.progress.state(*place).is_final())
        {
            let change = &self.runner.work.fresh.changes[row];
            if change.maybe
                && change.id.known().is_some_and(|id| !self.runner.touched.borrow().contains(id))
            {
                self.runner.progress.set(
                    place,
                    State::Skipped,
                    Some("its condition turned out false".into()),
                );
            } else {
                self.runner.progress.set(
                    place,
                    state,
                    Some(message.to_owned()).filter(|message| !message.is_empty()),
                );
            }
        }
    }

    /// The resources' own errors; failing that the innermost module's; failing that the
    /// deployment's.
    fn causes(
        &self,
        operations: &[Operation],
        outer: Option<ArmError>,
        correlation_id: Option<&str>,
    ) -> Vec<Failure> {
        let failed = |module: bool| {
            operations
                .iter()
                .filter(move |operation| operation.is_module() == module)
                .filter_map(|found| Some((found.error.clone()?, Some(&found.target))))
        };
        let mut errors: Vec<(ArmError, Option<&ResourceId>)> = failed(false).collect();
        if errors.is_empty() {
            errors.extend(failed(true).next_back().or(outer.map(|error| (error, None))));
        }
        let located = |(error, target)| {
            self.located(
                &ArmError { correlation_id: correlation_id.map(str::to_owned), ..error },
                target,
            )
        };
        errors.into_iter().flat_map(located).collect()
    }

    fn located(&self, error: &ArmError, target: Option<&ResourceId>) -> Vec<Failure> {
        let mut found = failures(error, self.runner.work.secrets);
        for failure in &mut found {
            failure.resource = target.cloned().or(failure.resource.take());
            failure.source = self.source(failure);
        }
        found
    }

    fn source(&self, failure: &Failure) -> Option<Location> {
        let outline = self.runner.work.parts[self.index].outline?;
        let Some(id) = &failure.resource else {
            let is_quoted =
                |id: &ResourceId| failure.message.contains(&format!("'{}'", id.full_name()));
            return outline
                .resources
                .iter()
                .find(|found| found.id.known().is_some_and(is_quoted))
                .map(|found| found.source.clone());
        };
        let named = outline.resources.iter().rfind(|found| found.id.known() == Some(id));
        let declared = named.or_else(|| {
            outline
                .resources
                .iter()
                .find(|found| found.id.known().is_none() && found.pattern.could_be(id))
        });
        let module = || {
            outline.modules.iter().find(|module| {
                module.path.last().is_some_and(|name| name.eq_ignore_ascii_case(id.name()))
            })
        };
        declared.map(|found| found.source.clone()).or_else(|| module()?.source.clone())
    }

    fn conclude(&self, state: State, deployment: Option<&Deployment>, errors: Vec<Failure>) {
        let planned = &self.runner.work.fresh.workloads[self.index].outputs;
        let output = |(name, value): (&String, &Value)| {
            // ARM returns the names with their case altered.
            let known = planned.iter().find(|(planned, _)| planned.eq_ignore_ascii_case(name));
            let hidden = known.is_some_and(|(_, planned)| holds_secret(planned));
            (
                known.map_or(name, |(name, _)| name).clone(),
                if hidden { secret() } else { value.clone() },
            )
        };
        self.runner.progress.receipt(|receipt| {
            if let Some(result) = receipt.deployments.last_mut() {
                (result.state, result.errors) = (state, errors);
                result.id = deployment.map_or(&self.id, |deployment| &deployment.id).clone();
                result.correlation_id =
                    deployment.and_then(Deployment::correlation_id).map(str::to_owned);
                result.outputs =
                    deployment.into_iter().flat_map(Deployment::outputs).map(output).collect();
            }
        });
    }
}
