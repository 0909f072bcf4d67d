//! Turns a deployment's operations into what a record can take in.

use armplan_azure::{ArmError, Client, Deployment, Operation};
use armplan_plan::{Pending, Record, Write, Writes};
use armplan_resource::{ResourceId, at};
use futures::future::try_join_all;

use crate::{RUN_TAG, stacks};

/// What to do about an earlier run's deployment that is still running.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    /// Take what it has done so far.
    No,
    UntilFinished,
}

/// What a write has left. One that did not succeed may have left its resource all the same.
#[derive(Clone, Copy, PartialEq)]
enum Left {
    Resource,
    Nothing,
    Unreadable,
    /// It may yet appear; or it is healthy, and so someone else's or there from before.
    Unclear,
}

/// What a deployment and its modules wrote, and all their operations.
pub async fn writes_of(
    client: &Client,
    deployment: &Deployment,
) -> Result<(Writes, Vec<Operation>), ArmError> {
    let (operations, lost) = client.operations(&deployment.id, deployment.correlation_id()).await?;
    let creates: Vec<&Operation> =
        operations.iter().filter(|operation| operation.writes && !operation.is_module()).collect();
    let left = try_join_all(creates.iter().map(|operation| left_by(client, operation))).await?;
    let mut writes = Writes {
        writes: Vec::new(),
        whole: deployment.is_finished() && !left.contains(&Left::Unclear),
        started_at: deployment.started_at(),
        correlation_id: deployment.correlation_id().map(str::to_owned),
    };
    for (operation, left) in creates.iter().zip(left) {
        if matches!(left, Left::Resource | Left::Unreadable) {
            writes.writes.push(Write {
                id: operation.target.clone(),
                api_version: operation.api_version.clone(),
                at: operation.at,
                succeeded: operation.succeeded(),
                unverified: left == Left::Unreadable,
            });
        }
    }
    if !lost.is_empty() {
        // A success lists what all its modules wrote, even when their own history is gone.
        writes.whole = deployment.succeeded();
        for id in deployment.output_resources() {
            if !creates.iter().any(|operation| operation.target == id) {
                let at = deployment.changed_at();
                let write = Write { id, api_version: None, at, succeeded: true, unverified: false };
                writes.writes.push(write);
            }
        }
    }
    Ok((writes, operations))
}

async fn left_by(client: &Client, operation: &Operation) -> Result<Left, ArmError> {
    if operation.succeeded() {
        return Ok(Left::Resource);
    }
    let body = match client.read(&operation.target, operation.api_version.as_deref()).await {
        Ok(Some(body)) => body,
        Ok(None) if operation.error.is_some() => return Ok(Left::Nothing),
        Ok(None) => return Ok(Left::Unclear),
        Err(error) if error.ends_session() => return Err(error),
        Err(_) => return Ok(Left::Unreadable),
    };
    match at(&body, "properties.provisioningState").as_str() {
        None | Some("Succeeded") => Ok(Left::Unclear),
        Some(_) => Ok(Left::Resource),
    }
}

/// Settles what an interrupted run intended, from its deployment's operations. Returns whether that
/// deployment is still running.
pub async fn reconcile(
    client: &Client,
    record: &mut Record,
    waiting: Waiting,
) -> Result<bool, ArmError> {
    let Some(pending) = &record.pending else { return Ok(false) };
    let (deployment, is_running) = match &record.stack {
        Some(stack) => stacks::pending_deployment(client, stack, &pending.mark, waiting).await?,
        None => {
            let deployment = pending_deployment(client, pending, waiting).await?;
            let is_running = deployment.as_ref().is_some_and(|found| !found.is_finished());
            (deployment, is_running)
        }
    };
    let writes = match &deployment {
        Some(deployment) => writes_of(client, deployment).await?.0,
        None => Writes::default(),
    };
    record.reconcile(writes);
    Ok(is_running)
}

/// The workload's deployment, if an attempt of the run with this id made it and it has succeeded.
pub async fn succeeded_in_run(
    client: &Client,
    record: &Record,
    deployment: &ResourceId,
    run: &str,
) -> Result<Option<Deployment>, ArmError> {
    let found = match &record.stack {
        None => {
            let is_ours = |it: &Deployment| it.tag(RUN_TAG).is_some_and(|tag| tag.starts_with(run));
            client.deployment(deployment).await?.filter(is_ours)
        }
        Some(id) => match client.stack(id).await? {
            Some(stack) if stack.error().is_none() => {
                stacks::deployment_of_run(client, &stack, run).await?
            }
            _ => None,
        },
    };
    Ok(found.filter(Deployment::succeeded))
}

/// The deployment of the pending name, if it still bears the run's mark.
async fn pending_deployment(
    client: &Client,
    pending: &Pending,
    waiting: Waiting,
) -> Result<Option<Deployment>, ArmError> {
    let is_ours = |found: &Deployment| found.tag(RUN_TAG) == Some(&pending.mark);
    let Some(found) = client.deployment(&pending.deployment).await?.filter(is_ours) else {
        return Ok(None);
    };
    if found.is_finished() || waiting == Waiting::No {
        return Ok(Some(found));
    }
    let ended = client.await_deployment(&pending.deployment, async || {}).await?;
    Ok(Some(ended).filter(is_ours))
}
