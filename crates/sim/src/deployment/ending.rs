//! How deployments end: done, failed or canceled.

use std::time::Duration;

use armplan_resource::{ResourceId, ScopeKind};
use armplan_template::Expansion;
use serde_json::{Value, json};

use super::evaluate::{known, shown_outputs};
use super::history::{Deployment, still_active};
use super::run::{Progress, ROOT, Run, part, parts};
use crate::error::Error;
use crate::json::Json;
use crate::provider::{Kind, is_top_level};
use crate::world::World;

impl World {
    /// Ends the deployments whose parts are all done. With `stalled`, an output that stays unknown
    /// is shown as null, unless something that it reads is missing.
    pub(super) fn complete_deployments(
        &mut self,
        run: &mut Run,
        expansion: &Expansion,
        stalled: bool,
    ) -> bool {
        let mut unfinished: Vec<usize> = expansion.gaps.iter().map(|gap| gap.deployment).collect();
        let not_done =
            parts(expansion).filter(|part| run.progress.get(part.address) != Some(&Progress::Done));
        unfinished.extend(not_done.filter_map(|part| part.holder));
        let mut completed = false;
        for index in run.running(expansion).into_iter().filter(|index| !unfinished.contains(index))
        {
            let outputs =
                if index == 0 { &expansion.outputs } else { &expansion.deployments[index].outputs };
            let is_known = outputs.iter().all(|(_, value)| known(value).is_some());
            let hopeless = || {
                run.evaluation_error.is_some() || self.failed_read(run, expansion, &[]).is_some()
            };
            let is_doomed = index == 0 && run.doom.is_some();
            let has_outputs = is_known || (stalled && !hopeless());
            if is_doomed || !has_outputs {
                continue;
            }
            for (_, value) in outputs {
                self.remember_secrets(value);
            }
            let Some(id) = &expansion.deployments[index].id else { continue };
            let is_inside = |holder: usize| {
                std::iter::successors(Some(holder), |&it| expansion.deployments[it].parent)
                    .any(|it| it == index)
            };
            let inside =
                expansion.resources.iter().filter(|resource| is_inside(resource.deployment));
            let mut ids: Vec<&ResourceId> =
                inside.filter_map(|resource| resource.id.as_ref()).collect();
            ids.sort_unstable();
            ids.dedup();
            self.clean_up(id, &ids);
            self.note_now(id, "EvaluateDeploymentOutput", None, None);
            self.edit(id, |deployment| {
                deployment.properties["outputs"] = shown_outputs(outputs, &deployment.template);
                deployment.properties["outputResources"] =
                    ids.iter().map(|id| json!({ "id": id })).collect();
            });
            self.end_deployment(run, expansion, index, "Succeeded");
            completed = true;
        }
        completed
    }

    /// Complete mode deletes whatever else the group holds.
    fn clean_up(&mut self, deployment: &ResourceId, kept: &[&ResourceId]) {
        let group = deployment.scope();
        let is_complete =
            self.deployment(deployment).is_ok_and(|it| it.properties.text("mode") == "Complete");
        if is_complete && group.scope_kind() == Some(ScopeKind::ResourceGroup) {
            let others = self.below(&group).map(|resource| resource.id.clone());
            let others = others
                .filter(|id| is_top_level(id) && !Kind::of(id).unindexed && !kept.contains(&id));
            self.delete_all(others.collect());
            self.note_now(deployment, "DeploymentCleanup", None, None);
        }
    }

    /// Fails what is ready and yet cannot start, and with it every deployment that is still
    /// running.
    pub(super) fn give_up(&mut self, run: &mut Run, expansion: &Expansion) {
        for part in parts(expansion).filter(|part| run.is_ready(expansion, part)) {
            let Some(holder) = part.holder else { continue };
            let error =
                match part.id.filter(|id| self.deployment(id).is_ok_and(Deployment::is_active)) {
                    Some(id) => still_active(id),
                    None => self.why_unknown(run, expansion, part.reads),
                };
            if let Some(deployment) = &expansion.deployments[holder].id {
                self.note_now(deployment, "Create", part.id.map(|id| (id, "")), Some(error));
            }
        }
        for index in run.running(expansion) {
            let Some(id) = &expansion.deployments[index].id else { continue };
            let has_cause =
                |it: &Deployment| it.operations.iter().any(|entry| entry.error.is_some());
            if !self.deployment(id).is_ok_and(has_cause) {
                let error =
                    run.doom.clone().unwrap_or_else(|| self.why_unknown(run, expansion, &[]));
                self.note_now(id, "EvaluateDeploymentOutput", None, Some(error));
            }
            self.edit(id, |deployment| {
                deployment.properties["error"] = deployment.failure().object()
            });
            self.end_deployment(run, expansion, index, "Failed");
        }
        run.progress.insert(part(expansion, ROOT).address.into(), Progress::Failed);
    }

    fn end_deployment(&mut self, run: &mut Run, expansion: &Expansion, index: usize, state: &str) {
        let ended = &expansion.deployments[index];
        run.progress.insert(
            ended.address.clone(),
            if state == "Succeeded" { Progress::Done } else { Progress::Failed },
        );
        let Some(id) = &ended.id else { return };
        self.note_reads(run, expansion, index);
        let now = self.stamp();
        self.edit(id, |deployment| deployment.set_state(state, now));
        if let Some(holder) =
            ended.parent.and_then(|holder| expansion.deployments[holder].id.as_ref())
        {
            let error = (state != "Succeeded").then(|| {
                let message = format!(
                    "The resource operation completed with terminal provisioning state '{state}'."
                );
                let causes = self
                    .deployment(id)
                    .ok()
                    .and_then(|nested| nested.properties.get("error").cloned());
                Error::new(409, "ResourceDeploymentFailure", message)
                    .with_details(causes.into_iter().collect())
            });
            self.end_entry(holder, id, error);
        }
    }

    pub(super) fn conclude(&mut self, run: &Run, number: u64) {
        let result =
            self.deployment(&run.input.id).and_then(|deployment| match deployment.state() {
                "Succeeded" => Ok(Value::Null),
                "Canceled" => {
                    Err(Error::new(409, "DeploymentCanceled", "The deployment was canceled."))
                }
                _ => Err(deployment.failure()),
            });
        let result = match &run.stack {
            Some(stack) => self.finish_stack_run(stack, run, result),
            None => result,
        };
        self.end_operation(number, result);
    }

    /// Stops the run that holds this deployment. Writes under way are not undone.
    pub(super) fn cancel(&mut self, id: &ResourceId) {
        let now = self.stamp();
        let correlation =
            self.deployment(id).map_or("", |it| it.properties.text("correlationId")).to_owned();
        self.edit(id, |deployment| deployment.set_state("Canceled", now));
        let found =
            self.session.runs.extract_if(.., |_, run| run.correlation == correlation).next();
        let Some((number, mut run)) = found else { return };
        self.end_writes(&mut run, Duration::MAX);
        if let Some(expansion) = run.expansion.clone() {
            for index in run.running(&expansion) {
                self.end_deployment(&mut run, &expansion, index, "Canceled");
            }
        }
        self.conclude(&run, number);
    }
}
