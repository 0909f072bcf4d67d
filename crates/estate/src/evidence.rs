//! Takes past deployments and stacks into a record, as evidence of what is the workload's.

use std::collections::HashSet;

use armplan_azure::{Client, Deployment, ErrorKind, deployment_id, stack_id};
use armplan_format::Evidence;
use armplan_format::record::MadeFrom;
use armplan_plan::{Record, stage_of};
use armplan_reason::{Doubt, Grounds, RunError, Warning};
use armplan_resource::ResourceId;

use crate::{Error, RUN_TAG, is_record, stacks, writes_of};

/// As in `20260131`.
const DIGITS_OF_A_DATE: usize = 8;

/// What admitting evidence brought to light.
#[derive(Default)]
pub struct Admitted {
    pub warnings: Vec<Warning>,
    /// Where the first piece of evidence was deployed.
    pub location: Option<String>,
    /// All that the deployments among it wrote.
    pub wrote: HashSet<ResourceId>,
    /// For each of those, the values that could name a stage.
    pub stages: Vec<MadeFrom>,
}

impl Admitted {
    pub(crate) fn note_location(&mut self, location: Option<&str>) {
        if self.location.is_none() {
            self.location = location.map(str::to_owned);
        }
    }
}

/// Takes in evidence that the user picked. It must exist: a slip of the pen must not look like an
/// empty workload.
pub async fn admit_evidence(
    client: &Client,
    record: &mut Record,
    evidence: &Evidence,
    admitted: &mut Admitted,
) -> Result<(), Error> {
    let scope = record.scope.clone();
    let deployments = match evidence {
        Evidence::Deployment(name) => {
            Vec::from_iter(client.deployment(&deployment_id(&scope, name)?).await?)
        }
        Evidence::Series(prefix) => {
            let mut series = client.deployments(&scope).await?;
            let is_in_series = |name: &str| {
                !prefix.is_empty() && name.to_lowercase().starts_with(&prefix.to_lowercase())
            };
            series.retain(|found| !is_record(found) && is_in_series(found.id.name()));
            series
        }
        Evidence::Stack(name) => {
            if stacks::admit(client, record, &stack_id(&scope, name)?, admitted).await? {
                return Ok(());
            }
            Vec::new()
        }
    };
    if deployments.is_empty() {
        return Err(RunError::EvidenceNotFound { scope, evidence: evidence.clone() }.into());
    }
    let cut_digits = |it: &Deployment| digits_of_cut_number(evidence.name(), it.id.name());
    // A prefix that only dates have, such as a year, is meant to take them.
    let is_of_dates = deployments.iter().all(|it| cut_digits(it) >= Some(DIGITS_OF_A_DATE));
    for deployment in &deployments {
        let doubt = cut_digits(deployment).filter(|_| !is_of_dates).map(|_| Doubt::OfLongerNumber);
        admit(client, record, deployment, doubt, admitted).await?;
    }
    Ok(())
}

/// If the prefix ends in the middle of one of the name's numbers, how long that number is.
fn digits_of_cut_number(prefix: &str, name: &str) -> Option<usize> {
    let before = prefix.chars().rev().take_while(char::is_ascii_digit).count();
    let after = name.get(prefix.len()..)?.chars().take_while(char::is_ascii_digit).count();
    (before > 0 && after > 0).then_some(before + after)
}

/// Takes in what azd has deployed to an environment. It tags its deployments with that one's name.
/// Returns whether there was any.
pub async fn admit_azd_deployments(
    client: &Client,
    record: &mut Record,
    environment: &str,
    doubt: Option<Doubt>,
    admitted: &mut Admitted,
) -> Result<bool, Error> {
    let mut deployments = client.deployments(&record.scope).await?;
    deployments.retain(|deployment| deployment.tag("azd-env-name") == Some(environment));
    for deployment in &deployments {
        admit(client, record, deployment, doubt.clone(), admitted).await?;
    }
    Ok(!deployments.is_empty())
}

/// For a destroy: takes in the deployment or the stack of the target's name, if there is one.
/// `if_unrecorded` is the doubt about it where the workload has no record.
pub async fn admit_deployment_named(
    client: &Client,
    record: &mut Record,
    name: &str,
    if_unrecorded: Option<Doubt>,
    admitted: &mut Admitted,
) -> Result<(), Error> {
    if let Some(deployment) = client.deployment(&deployment_id(&record.scope, name)?).await? {
        if !record.was_stored() {
            return admit(client, record, &deployment, if_unrecorded, admitted).await;
        }
        if deployment.tag(RUN_TAG).is_some() {
            // The record knows more about armplan's own deployment than its operations do.
            return Ok(());
        }
        admit(client, record, &deployment, Some(Doubt::OtherToolSameName), admitted).await?;
        record.doubt_what_is_shared(&admitted.wrote);
        return Ok(());
    }
    if record.was_stored() || record.scope.is_tenant() {
        return Ok(());
    }
    // The user did not ask for a stack, so having no right to read one is no error.
    match stacks::admit(client, record, &stack_id(&record.scope, name)?, admitted).await {
        Err(error) if error.ends_session() || error.kind == ErrorKind::Server => Err(error.into()),
        _ => Ok(()),
    }
}

async fn admit(
    client: &Client,
    record: &mut Record,
    deployment: &Deployment,
    mut doubt: Option<Doubt>,
    admitted: &mut Admitted,
) -> Result<(), Error> {
    if !deployment.is_finished() {
        return Err(RunError::EvidenceRunning(deployment.id.clone()).into());
    }
    let name = deployment.id.name();
    let (writes, _) = writes_of(client, deployment).await?;
    if !writes.whole {
        admitted.warnings.push(Warning::EvidencePartial(name.into()));
    }
    // Operations cannot show what the lost record knew: what was adopted, protected or detached.
    if doubt.is_none() && deployment.tag(RUN_TAG).is_some() {
        doubt = Some(Doubt::RecordLost);
    }
    admitted.wrote.extend(writes.writes.iter().map(|write| write.id.clone()));
    admitted.stages.push(stage_of(deployment.text_parameters()));
    record.admit_writes(writes, &Grounds::Deployment(name.into()), doubt.as_ref());
    admitted.note_location(deployment.location());
    Ok(())
}
