//! Answers what a running template asks of Azure: `reference()`, `list*()`, `resourceGroup()` and
//! the like.

use std::rc::Rc;

use armplan_resource::ResourceId;
use armplan_template::{ActionCall, Expansion, Need, Reference, ReferenceKind};
use serde_json::json;

use super::Run;
use super::calls::cannot_download;
use super::evaluate::{first_error, invalid_template};
use crate::PRINCIPAL;
use crate::error::{Error, Result};
use crate::provider::locations;
use crate::world::World;

/// How often stand-ins are invented for one evaluation. An expression reveals only the first value
/// that it lacks, so it may take several rounds.
const INVENTION_ROUNDS: usize = 16;

impl World {
    /// Evaluates with all that can be known before anything is written.
    pub(super) fn evaluate_first(&mut self, run: &mut Run) -> Result<()> {
        run.observed.key_vault_secrets = self.vault_secrets().collect();
        self.evaluate(run);
        while self.observe_where(run, |run, need| {
            subject(need).is_none_or(|id| id.contains(&run.input.id))
        }) {}
        if let Some(error) = &run.evaluation_error {
            return Err(error.clone());
        }
        match run.expansion.iter().flat_map(|expansion| &expansion.missing_secrets).next() {
            Some(name) => Err(invalid_template(&format!(
                "The value for the template parameter '{name}' is not provided."
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn evaluate(&mut self, run: &mut Run) {
        let mut expansion = run.input.expand(&run.observed);
        for _ in 0..INVENTION_ROUNDS {
            if !self.invent_missing(run, &expansion) {
                break;
            }
            expansion = run.input.expand(&run.observed);
        }
        for resource in expansion.resources.iter_mut().filter(|it| it.managed) {
            let other = resource.id.as_ref().and_then(|id| self.options.written_instead_of(id));
            if other.is_some() {
                resource.id = other;
            }
        }
        run.evaluation_error = first_error(&expansion.diagnostics).err();
        if run.evaluation_error.is_none() {
            run.expansion = Some(Rc::new(expansion));
        }
    }

    /// Reads what the template waits for and evaluates again; false if there was nothing new. What
    /// the template is yet to write is read only when `stalled`.
    pub(super) fn observe(&mut self, run: &mut Run, stalled: bool) -> bool {
        let is_readable =
            |run: &Run, need: &Need| stalled || subject(need).is_none_or(|id| !run.will_write(id));
        if self.observe_where(run, is_readable) || self.observe_secrets(run) {
            return true;
        }
        stalled && self.assume_needs(run)
    }

    fn observe_where(&mut self, run: &mut Run, wanted: impl Fn(&Run, &Need) -> bool) -> bool {
        let Some(expansion) = run.expansion.clone() else { return false };
        let mut learned = false;
        for need in &expansion.needs {
            if wanted(run, need) && self.supply(run, need) {
                learned = true;
            }
        }
        if learned {
            self.evaluate(run);
        }
        learned
    }

    /// Answers a need. False if there is no answer, or none that is new.
    fn supply(&mut self, run: &mut Run, need: &Need) -> bool {
        let observed = &mut run.observed;
        let replaced = match need {
            Need::Optional { id, .. } if self.peek(id).is_none() => {
                return observed.absent.insert(id.clone());
            }
            Need::Prior { id, .. } => {
                observed.prior.insert(id.clone(), self.peek(id).unwrap_or_default())
            }
            Need::Locations { subscription } => {
                return observed.locations.insert(subscription.clone(), locations()).is_none();
            }
            Need::Resource { id, .. } | Need::Optional { id, .. } => {
                if observed.resources.contains_key(id) {
                    return false;
                }
                let Some(body) = self.peek(id) else { return false };
                observed.resources.insert(id.clone(), body)
            }
            Need::Action { call, .. } => {
                let allowed =
                    self.authorize(run.role, &call.id, &format!("{}/action", call.action));
                let Ok(result) = allowed.and_then(|()| self.act(call)) else { return false };
                observed.actions.insert(call.clone(), result)
            }
            Need::Provider { namespace } => {
                observed.providers.insert(namespace.clone(), self.provider("", namespace))
            }
            Need::Tenant => {
                let Some(tenant) = self.view(&ResourceId::tenant()) else { return false };
                observed.tenant.replace(tenant)
            }
            Need::Deployer => observed.deployer.replace(json!({
                "objectId": PRINCIPAL,
                "tenantId": crate::TENANT,
                "userPrincipalName": "user@example.com",
            })),
            Need::TemplateSpec { id } => {
                return self.view(id).is_some_and(|spec| run.input.offer(id.as_str(), &spec));
            }
            Need::File { .. } | Need::Uri { .. } => return false,
        };
        replaced.is_none()
    }

    pub fn vault_secrets(&self) -> impl Iterator<Item = ((ResourceId, String), String)> {
        let secrets = self
            .state
            .resources
            .values()
            .filter(|it| it.id.key().contains("/microsoft.keyvault/vaults/"));
        secrets.filter(|it| it.id.is_type("Microsoft.KeyVault/vaults/secrets")).filter_map(
            |secret| {
                let value = secret.hidden["writeOnly"]["properties.value"]
                    .as_str()
                    .unwrap_or("simulated secret");
                Some(((secret.id.parent()?, secret.id.name().to_owned()), value.to_owned()))
            },
        )
    }

    /// A module's parameter may come from a secret that this very run has written.
    fn observe_secrets(&mut self, run: &mut Run) -> bool {
        let before = run.observed.key_vault_secrets.len();
        run.observed.key_vault_secrets.extend(self.vault_secrets());
        let learned = run.observed.key_vault_secrets.len() > before && run.input.uses_key_vault;
        if learned {
            self.evaluate(run);
        }
        learned
    }

    /// Makes up a resource that a template takes for granted, if the simulator is lenient.
    pub(super) fn assume(&mut self, id: &ResourceId) -> bool {
        let missing = self.options.lenient && self.peek(id).is_none();
        if missing {
            self.put_by_hand(id, json!({}));
        }
        missing
    }

    fn assume_needs(&mut self, run: &Run) -> bool {
        let mut assumed = false;
        for id in run.expansion.iter().flat_map(|expansion| &expansion.needs).filter_map(subject) {
            assumed |= !run.will_write(id) && self.assume(id);
        }
        assumed
    }

    /// What went wrong with reading something that the template is still waiting for.
    pub(super) fn failed_read(
        &self,
        run: &Run,
        expansion: &Expansion,
        reads: &[usize],
    ) -> Option<Error> {
        let references = reads.iter().map(|&index| &expansion.references[index]);
        let own = references.filter(|it| it.kind != ReferenceKind::Optional).flat_map(|it| &it.id);
        let wanted = expansion.needs.iter().filter_map(subject).filter(|id| !run.will_write(id));
        let missing = own
            .chain(wanted)
            .filter(|id| self.peek(id).is_none())
            .find_map(|id| self.require(id).err());
        missing.or_else(|| {
            expansion.needs.iter().find_map(|need| match need {
                Need::Action { call: ActionCall { id, action, .. }, .. } => {
                    self.authorize(run.role, id, &format!("{action}/action")).err()
                }
                Need::Uri { uri: link } | Need::File { path: link } => Some(cannot_download(link)),
                Need::TemplateSpec { id } => self.require(id).err(),
                _ => None,
            })
        })
    }

    pub(super) fn why_unknown(&self, run: &Run, expansion: &Expansion, reads: &[usize]) -> Error {
        let gap = expansion
            .gaps
            .first()
            .map_or("A value that it needs could not be evaluated.", |gap| &gap.message);
        let known_cause =
            run.evaluation_error.clone().or_else(|| self.failed_read(run, expansion, reads));
        known_cause.unwrap_or_else(|| invalid_template(gap))
    }

    /// Lists what a deployment only consulted among its operations.
    pub(super) fn note_reads(&mut self, run: &mut Run, expansion: &Expansion, deployment: usize) {
        let Some(holder) = &expansion.deployments[deployment].id else { return };
        let mut noted = Vec::new();
        for Reference { id, kind, api_version, .. } in
            expansion.references.iter().filter(|it| it.deployment == deployment)
        {
            let kind = if *kind == ReferenceKind::Action { "Action" } else { "Read" };
            if let Some(id) =
                id.as_ref().filter(|id| self.exists(id) && !noted.contains(&(*id, kind)))
            {
                noted.push((id, kind));
                run.consulted.push(id.clone());
                self.note_now(
                    holder,
                    kind,
                    Some((id, api_version.as_deref().unwrap_or_default())),
                    None,
                );
            }
        }
    }
}

/// The resource that a need is about.
fn subject(need: &Need) -> Option<&ResourceId> {
    match need {
        Need::Resource { id, .. }
        | Need::Optional { id, .. }
        | Need::Action { call: ActionCall { id, .. }, .. } => Some(id),
        _ => None,
    }
}
