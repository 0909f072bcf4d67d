//! Who has deployed to a scope.

use std::collections::BTreeSet;

use armplan_azure::{ArmError, Client, Deployment, ErrorKind, Stack};
use armplan_plan::{History, PastDeployment, PastStack, Record, stage_of};
use armplan_resource::ResourceId;
use futures::future::try_join;

use crate::RUN_PARAMETER;
use crate::records::{NAME_PREFIX, heads, unpack};

/// The tag that marks a deployment as armplan's, with the id of the run that started it.
pub const RUN_TAG: &str = "armplan-run";

/// Whether it only holds an ownership record.
pub fn is_record(deployment: &Deployment) -> bool {
    deployment.id.name().to_lowercase().starts_with(NAME_PREFIX)
}

/// A scope's deployments, and its stacks if those may be listed.
pub(crate) async fn lists_of(
    client: &Client,
    scope: &ResourceId,
) -> Result<(Vec<Deployment>, Option<Vec<Stack>>), ArmError> {
    try_join(client.deployments(scope), readable_stacks(client, scope)).await
}

/// A cloud that has no stacks has none to list. A role that cannot list them may still deploy.
async fn readable_stacks(
    client: &Client,
    scope: &ResourceId,
) -> Result<Option<Vec<Stack>>, ArmError> {
    match client.stacks(scope).await {
        Err(error) if error.kind == ErrorKind::Unsupported => Ok(Some(Vec::new())),
        Err(error) if matches!(error.kind, ErrorKind::Forbidden | ErrorKind::ApiVersion) => {
            Ok(None)
        }
        stacks => stacks.map(Some),
    }
}

/// Sorts a scope's lists into armplan's records and deployments, and other people's.
pub fn history(deployments: &[Deployment], stacks: Option<&[Stack]>) -> History {
    let own: Vec<&Deployment> =
        deployments.iter().filter(|deployment| deployment.tag(RUN_TAG).is_some()).collect();
    // The modules of a deployment that armplan started have no tag, but share its correlation id.
    let own_correlations: BTreeSet<&str> =
        own.iter().filter_map(|it| it.correlation_id()).collect();
    let mut records = Vec::new();
    let mut others = Vec::new();
    for deployment in deployments {
        if is_record(deployment) {
            records.extend(unpack(deployment).ok().filter(|_| !deployment.is_being_forgotten()));
        } else if !deployment.correlation_id().is_some_and(|id| own_correlations.contains(id)) {
            others.push(PastDeployment {
                id: deployment.id.clone(),
                correlation_id: deployment.correlation_id().map(str::to_owned),
                ended_at: deployment.changed_at(),
                wrote: deployment.output_resources().collect(),
                stage: stage_of(deployment.text_parameters()),
            });
        }
    }
    let past =
        |stack: &Stack| PastStack { id: stack.id.clone(), members: stack.resources().collect() };
    let records = heads(records);
    let is_orphaned = |update: &Deployment| {
        let has_it = |record: &Record| {
            record.correlation_ids.iter().any(|id| update.correlation_id() == Some(id))
        };
        update.parameter(RUN_PARAMETER).is_string() && !records.iter().any(has_it)
    };
    History {
        has_orphaned_update: deployments.iter().any(is_orphaned),
        records,
        stacks: stacks.into_iter().flatten().map(past).collect(),
        stacks_unread: stacks.is_none(),
        deployments: others,
        own_deployments: own.iter().map(|deployment| deployment.id.clone()).collect(),
        length: deployments.len(),
    }
}
