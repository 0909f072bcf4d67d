//! What a deployment stack shows: its members, and the deployments of its updates.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use armplan_azure::{ArmError, Client, Deployment, Stack};
use armplan_format::Origin;
use armplan_plan::{Entry, Ownership, Record};
use armplan_reason::{Disowned, Doubt, Grounds};
use armplan_resource::ResourceId;

use crate::{Admitted, Waiting, writes_of};

/// A stack's tags are its owner's, and outlast an update. So a run marks its own update by this
/// parameter.
pub const RUN_PARAMETER: &str = "armplanRun";

/// The latest deployment of an update whose mark starts with `mark`. Another tool may have
/// updated the stack since.
pub async fn deployment_of_run(
    client: &Client,
    stack: &Stack,
    mark: &str,
) -> Result<Option<Deployment>, ArmError> {
    let is_ours = |found: &Deployment| {
        found.parameter(RUN_PARAMETER).as_str().is_some_and(|own| own.starts_with(mark))
    };
    let Some(latest) = stack.deployment() else { return Ok(None) };
    if let Some(ours) = client.deployment(&latest).await?.filter(is_ours) {
        return Ok(Some(ours));
    }
    Ok(history(client, stack).await?.into_iter().find(is_ours))
}

/// The deployment of an interrupted run, and whether the stack is still busy.
pub(crate) async fn pending_deployment(
    client: &Client,
    id: &ResourceId,
    mark: &str,
    waiting: Waiting,
) -> Result<(Option<Deployment>, bool), ArmError> {
    let Some(mut stack) = client.stack(id).await? else { return Ok((None, false)) };
    if waiting == Waiting::UntilFinished && !stack.is_finished() {
        stack = client.await_stack(id).await?;
    }
    Ok((deployment_of_run(client, &stack, mark).await?, !stack.is_finished()))
}

/// Takes a stack's list as evidence. Returns whether there is such a stack.
pub(crate) async fn admit(
    client: &Client,
    record: &mut Record,
    id: &ResourceId,
    admitted: &mut Admitted,
) -> Result<bool, ArmError> {
    let Some(stack) = client.stack(id).await? else { return Ok(false) };
    let listed = Entry { grounds: grounds(&stack), since: stack.created_at(), ..Entry::default() };
    // A failed update also lists what it only referenced, so the last update that names a member
    // says which it is.
    let mut unexplained: BTreeSet<ResourceId> = stack.resources().collect();
    for update in &note_updates(client, record, &stack).await? {
        if unexplained.is_empty() {
            break;
        }
        let (writes, operations) = writes_of(client, update).await?;
        for write in writes.writes {
            if unexplained.remove(&write.id) {
                let (api_version, written_at) = (write.api_version, write.at);
                record.admit(write.id, Entry { api_version, written_at, ..listed.clone() });
            }
        }
        for consulted in operations.iter().filter(|operation| !operation.writes) {
            unexplained.remove(&consulted.target);
        }
    }
    let ownership = Ownership::Inferred(stack.error().map(|_| Doubt::StackUpdateFailed));
    for member in unexplained {
        record.admit(member, Entry { ownership: ownership.clone(), ..listed.clone() });
    }
    record.stack = Some(id.clone());
    admitted.note_location(stack.location());
    Ok(true)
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
    let added = Entry {
        ownership: Ownership::default().disown(Disowned::AddedToStack),
        origin: Origin::Adopted,
        grounds: grounds(&stack),
        ..Entry::default()
    };
    for member in stack.resources() {
        if !record.entries.contains_key(&member) {
            record.admit(member, added.clone());
        }
    }
    Ok(())
}

/// The stack's deployments, newest first. The record notes them as its own history, not another
/// owner's.
async fn note_updates(
    client: &Client,
    record: &mut Record,
    stack: &Stack,
) -> Result<Vec<Deployment>, ArmError> {
    let mut updates = history(client, stack).await?;
    updates.retain(|found| is_update_of(stack, &found.id));
    for id in updates.iter().rev().filter_map(Deployment::correlation_id) {
        record.note_correlation(id);
    }
    Ok(updates)
}

/// Whether a deployment is one of a stack's. Only the latest is known for sure; the others are told
/// by the shape of their names.
pub fn is_update_of(stack: &Stack, deployment: &ResourceId) -> bool {
    let Some(latest) = stack.deployment() else { return false };
    let is_alike = |shape| name_shape(deployment) == Some(shape);
    latest == *deployment
        || (latest.scope() == deployment.scope() && name_shape(&latest).is_some_and(is_alike))
}

/// Azure names a stack's deployments alike: one stem, and then a stamp of one length.
fn name_shape(deployment: &ResourceId) -> Option<(String, usize)> {
    let (stem, stamp) = deployment.name().rsplit_once('-')?;
    stamp.contains(|c: char| c.is_ascii_digit()).then(|| (stem.to_lowercase(), stamp.len()))
}

/// The history of the scope that the stack deploys to, newest first.
async fn history(client: &Client, stack: &Stack) -> Result<Vec<Deployment>, ArmError> {
    let scope = stack.deployment().as_ref().unwrap_or(&stack.id).scope();
    let mut all = client.deployments(&scope).await?;
    all.sort_by_cached_key(|found| Reverse(found.changed_at()));
    Ok(all)
}

fn grounds(stack: &Stack) -> Option<Grounds> {
    Some(Grounds::Stack(stack.id.name().into()))
}
