//! A stack as evidence, and as the way to deploy.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use armplan_azure::{ArmError, Client, Deployment, ErrorKind, Stack, Submission};
use armplan_format::Origin;
use armplan_plan::{Entry, Record};
use armplan_resource::ResourceId;

use crate::evidence::{Admitted, writes_of};

/// A stack's tags are its owner's, and outlast an update. So a run marks its own update by this
/// parameter.
const RUN_PARAMETER: &str = "armplanRun";

/// The history of the scope that the stack deploys to, newest first.
async fn history(client: &Client, stack: &Stack) -> Result<Vec<Deployment>, ArmError> {
    let mut all =
        client.deployments(&stack.deployment().as_ref().unwrap_or(&stack.id).scope()).await?;
    all.sort_by_cached_key(|found| Reverse(found.changed_at()));
    Ok(all)
}

/// The deployment of the update that `run` made. Another tool may have updated the stack since.
async fn deployment_of(
    client: &Client,
    stack: &Stack,
    run: &str,
) -> Result<Option<Deployment>, ArmError> {
    let is_ours = |found: &Deployment| found.parameter(RUN_PARAMETER) == run;
    let Some(latest) = stack.deployment() else { return Ok(None) };
    match client.deployment(&latest).await?.filter(is_ours) {
        None => Ok(history(client, stack).await?.into_iter().find(is_ours)),
        ours => Ok(ours),
    }
}

/// Updates the stack, and returns the deployment of that update with the stack's own error.
pub(crate) async fn deploy(
    client: &Client,
    id: &ResourceId,
    submission: &Submission,
    run: &str,
) -> Result<(Deployment, Option<ArmError>), ArmError> {
    let gone = |what: &str| {
        ArmError::new(
            ErrorKind::Refused,
            "StackNotFound",
            format!("the stack `{}` {what}", id.name()),
        )
    };
    let before = client.stack(id).await?.ok_or_else(|| gone("no longer exists"))?;
    let stack =
        client.update_stack(&before, &submission.with_parameter(RUN_PARAMETER, run)).await?;
    match deployment_of(client, &stack, run).await? {
        Some(deployment) => Ok((deployment, stack.error())),
        None => Err(stack.error().unwrap_or_else(|| gone("shows no deployment of this run"))),
    }
}

/// The deployment of an interrupted run, and whether the stack is still busy, which it never is
/// with `wait`.
pub(crate) async fn pending_deployment(
    client: &Client,
    id: &ResourceId,
    run: &str,
    wait: bool,
) -> Result<(Option<Deployment>, bool), ArmError> {
    let stack = match client.stack(id).await? {
        None => return Ok((None, false)),
        Some(stack) if wait && !stack.is_finished() => client.await_stack(id).await?,
        Some(stack) => stack,
    };
    Ok((deployment_of(client, &stack, run).await?, !stack.is_finished()))
}

/// Takes in a stack's list. Returns whether there is such a stack.
pub(crate) async fn admit(
    client: &Client,
    record: &mut Record,
    id: &ResourceId,
    admitted: &mut Admitted,
) -> Result<bool, ArmError> {
    let Some(stack) = client.stack(id).await? else { return Ok(false) };
    let listed =
        Entry { evidence: Some(evidence(&stack)), since: stack.created_at(), ..Entry::default() };
    // A failed update also lists what it only referenced, so the last update that names a member
    // says which it is.
    let mut unexplained: BTreeSet<ResourceId> = stack.resources().collect();
    for update in &note_updates(client, record, &stack).await? {
        if unexplained.is_empty() {
            break;
        }
        let (writes, operations) = writes_of(client, update).await?;
        for write in writes.writes.into_iter().filter(|write| unexplained.remove(&write.id)) {
            record.admit(
                write.id,
                Entry { api_version: write.api_version, written_at: write.at, ..listed.clone() },
            );
        }
        for consulted in operations.iter().filter(|operation| !operation.writes) {
            unexplained.remove(&consulted.target);
        }
    }
    let doubt = stack.error().map(|_| {
        "the stack's last update failed, and nothing shows that the stack wrote it".into()
    });
    unexplained
        .into_iter()
        .for_each(|member| record.admit(member, Entry { doubt: doubt.clone(), ..listed.clone() }));
    record.stack = Some(id.clone());
    admitted.location = admitted.location.take().or(stack.location().map(str::to_owned));
    Ok(true)
}

/// The stack's deployments, newest first. The record notes them as its own history, not another
/// owner's.
async fn note_updates(
    client: &Client,
    record: &mut Record,
    stack: &Stack,
) -> Result<Vec<Deployment>, ArmError> {
    // Only the latest is known for sure. Azure names all alike: after the stack, with a stamp of
    // one length.
    let latest = stack.deployment();
    let shape = |id: &ResourceId| {
        let (stem, stamp) = id
            .name()
            .rsplit_once('-')
            .filter(|(_, stamp)| stamp.contains(|c: char| c.is_ascii_digit()))?;
        Some((stem.to_lowercase(), stamp.len()))
    };
    let known = latest.as_ref().and_then(shape);
    let mut updates = history(client, stack).await?;
    updates.retain(|found| {
        latest.as_ref() == Some(&found.id) || (known.is_some() && shape(&found.id) == known)
    });
    updates
        .iter()
        .rev()
        .for_each(|update| record.note_correlation(update.correlation_id().map(str::to_owned)));
    Ok(updates)
}

fn evidence(stack: &Stack) -> String {
    format!("the list of the stack `{}`", stack.id.name())
}

/// Forgets a record's stack if it is gone. What others have added to it, our next update detaches,
/// so the plan must show that.
pub async fn refresh_stack(client: &Client, record: &mut Record) -> Result<(), ArmError> {
    let Some(id) = &record.stack else { return Ok(()) };
    let Some(stack) = client.stack(id).await? else {
        record.stack = None;
        return Ok(());
    };
    note_updates(client, record, &stack).await?;
    for member in
        stack.resources().filter(|member| !record.entries.contains_key(member)).collect::<Vec<_>>()
    {
        let disowned = Some("the stack lists it, but the workload did not write it".into());
        record.admit(
            member,
            Entry {
                origin: Origin::Adopted,
                evidence: Some(evidence(&stack)),
                disowned,
                ..Entry::default()
            },
        );
    }
    Ok(())
}
