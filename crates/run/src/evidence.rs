//! Turns deployments' operations into what a record can take in.

use armplan_azure::{ArmError, Client, Deployment, ErrorKind, Operation, deployment_id, stack_id};
use armplan_format::{Evidence, Warning};
use armplan_plan::{Record, Write, Writes};
use armplan_resource::at;
use futures::future::try_join_all;
use serde_json::Value;

use crate::{RUN_TAG, is_record, stacks};

/// What admitting evidence brought to light.
#[derive(Default)]
pub struct Admitted {
    pub warnings: Vec<Warning>,
    /// Where the evidence itself was deployed.
    pub location: Option<String>,
}

/// What a deployment wrote, and all its operations.
pub(crate) async fn writes_of(
    client: &Client,
    deployment: &Deployment,
) -> Result<(Writes, Vec<Operation>), ArmError> {
    let (operations, lost) = client.operations(&deployment.id, deployment.correlation_id()).await?;
    let mut whole = lost.is_empty() && deployment.is_finished();
    let creates: Vec<&Operation> =
        operations.iter().filter(|operation| operation.writes && !operation.is_module()).collect();
    let mut writes = Vec::new();
    for (operation, left) in creates
        .iter()
        .zip(try_join_all(creates.iter().map(|found| left_something(client, found))).await?)
    {
        whole &= left != Left::Unclear;
        writes.extend(matches!(left, Left::Resource | Left::Unreadable).then(|| Write {
            id: operation.target.clone(),
            api_version: operation.api_version.clone(),
            at: operation.at,
            succeeded: operation.succeeded(),
            unverified: left == Left::Unreadable,
        }));
    }
    if !lost.is_empty() {
        // A success lists what all its modules wrote, even when their own history is gone.
        let unlisted = deployment
            .output_resources()
            .filter(|id| !creates.iter().any(|operation| operation.target == *id));
        writes.extend(unlisted.map(|id| Write {
            id,
            api_version: None,
            at: deployment.changed_at(),
            succeeded: true,
            unverified: false,
        }));
        whole = deployment.succeeded();
    }
    let correlation_id = deployment.correlation_id().map(str::to_owned);
    Ok((Writes { writes, whole, started_at: deployment.started_at(), correlation_id }, operations))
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

async fn left_something(client: &Client, operation: &Operation) -> Result<Left, ArmError> {
    if operation.succeeded() {
        return Ok(Left::Resource);
    }
    let is_unsound = |body: &Value| {
        at(body, "properties.provisioningState").as_str().is_some_and(|state| state != "Succeeded")
    };
    Ok(match client.read(&operation.target, operation.api_version.as_deref()).await {
        Err(error) if error.ends_session() => return Err(error),
        Err(_) => Left::Unreadable,
        Ok(None) if operation.error.is_some() => Left::Nothing,
        Ok(Some(body)) if is_unsound(&body) => Left::Resource,
        Ok(_) => Left::Unclear,
    })
}

/// Settles what an interrupted run intended, from its deployment's operations. Returns whether that
/// deployment is still running, which it never is with `wait`.
pub(crate) async fn reconcile(
    client: &Client,
    record: &mut Record,
    wait: bool,
) -> Result<bool, ArmError> {
    let Some(pending) = &record.pending else { return Ok(false) };
    let is_ours = |found: &Deployment| found.tag(RUN_TAG) == Some(&pending.run);
    let (deployment, running) = match &record.stack {
        Some(stack) => stacks::pending_deployment(client, stack, &pending.run, wait).await?,
        None => {
            let mut deployment = client.deployment(&pending.deployment).await?.filter(is_ours);
            if wait && deployment.as_ref().is_some_and(|found| !found.is_finished()) {
                deployment = Some(client.await_deployment(&pending.deployment, async || {}).await?)
                    .filter(is_ours);
            }
            let running = deployment.as_ref().is_some_and(|found| !found.is_finished());
            (deployment, running)
        }
    };
    record.reconcile(match &deployment {
        Some(deployment) => writes_of(client, deployment).await?.0,
        None => Writes::default(),
    });
    Ok(running)
}

/// Takes in evidence that the user picked. It must exist: a slip of the pen must not look like an
/// empty workload.
pub async fn admit_evidence(
    client: &Client,
    record: &mut Record,
    evidence: &Evidence,
    admitted: &mut Admitted,
) -> Result<(), ArmError> {
    let scope = record.scope.clone();
    let missing = |what: String| {
        ArmError::new(ErrorKind::Refused, "EvidenceNotFound", format!("{scope} has no {what}"))
    };
    match evidence {
        Evidence::Deployment(name) => {
            let deployment = client.deployment(&deployment_id(&scope, name)?).await?;
            admit(
                client,
                record,
                &deployment.ok_or_else(|| missing(format!("deployment `{name}`")))?,
                None,
                admitted,
            )
            .await
        }
        Evidence::Series(prefix) => {
            let mut series = client.deployments(&scope).await?;
            series.retain(|found| {
                !is_record(found)
                    && found.id.name().to_lowercase().starts_with(&prefix.to_lowercase())
            });
            if series.is_empty() || prefix.is_empty() {
                return Err(missing(format!("deployment whose name starts with `{prefix}`")));
            }
            for deployment in &series {
                admit(client, record, deployment, None, admitted).await?;
            }
            Ok(())
        }
        Evidence::Stack(name) => {
            match stacks::admit(client, record, &stack_id(&scope, name)?, admitted).await? {
                true => Ok(()),
                false => Err(missing(format!("stack `{name}`"))),
            }
        }
    }
}

/// For a destroy: takes in the deployment or the stack of the target's name, if there is one.
pub async fn admit_deployment_named(
    client: &Client,
    record: &mut Record,
    name: &str,
    admitted: &mut Admitted,
) -> Result<(), ArmError> {
    let has_record = !record.run.id.is_empty();
    match client.deployment(&deployment_id(&record.scope, name)?).await? {
        Some(deployment) if has_record && deployment.tag(RUN_TAG).is_some() => Ok(()),
        Some(deployment) => {
            let doubt = has_record.then_some(
                "the record does not have it; another tool deployed it under the same name",
            );
            admit(client, record, &deployment, doubt, admitted).await
        }
        None if has_record || record.scope.is_tenant() => Ok(()),
        None => {
            match stacks::admit(client, record, &stack_id(&record.scope, name)?, admitted).await {
                Err(error) if !error.ends_session() && error.kind != ErrorKind::Server => Ok(()),
                outcome => outcome.map(drop),
            }
        }
    }
}

async fn admit(
    client: &Client,
    record: &mut Record,
    deployment: &Deployment,
    doubt: Option<&str>,
    admitted: &mut Admitted,
) -> Result<(), ArmError> {
    let name = deployment.id.name();
    if !deployment.is_finished() {
        let message =
            format!("the deployment `{name}` is still running; wait for it to end, or cancel it");
        return Err(ArmError::new(ErrorKind::Refused, "DeploymentActive", message));
    }
    let (writes, _) = writes_of(client, deployment).await?;
    if !writes.whole {
        let message = format!(
            "Part of what `{name}` did cannot be told from its history, so it may have made more \
             than is listed."
        );
        admitted.warnings.push(Warning::severe("evidence-partial", message));
    }
    // Operations cannot show what the lost record knew: what was adopted, protected or detached.
    let ours = deployment.tag(RUN_TAG).is_some();
    let lost = ours.then_some(
        "armplan deployed it, but this workload has no record that would show who created it",
    );
    record.admit_writes(
        writes,
        &format!("a `Create` operation of the deployment `{name}`"),
        doubt.or(lost),
    );
    admitted.location = admitted.location.take().or(deployment.location().map(str::to_owned));
    Ok(())
}
