//! Reads one resource, or one deployment, for someone who has opened it.

use armplan_azure::{ArmError, Call, Client, Operation};
use armplan_format::Failure;
use armplan_plan::scrubbed;
use armplan_resource::{ResourceId, at, types};
use armplan_run::causes_of_failure;
use futures::future::join;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LOCKS: &str = "/providers/Microsoft.Authorization/locks";
const LOCKS_VERSION: &str = "2016-09-01";

/// A resource as Azure has it now. Each error is Azure's own, as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspected {
    /// With whatever is named like a secret hidden. There is none if it is gone.
    pub body: Result<Option<Value>, String>,
    /// Those on it, above it and inside it: each keeps it from being deleted.
    pub locks: Result<Vec<Lock>, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub name: String,
    /// `CanNotDelete` or `ReadOnly`.
    pub level: String,
    pub on: ResourceId,
}

/// What came of a deployment, or of a stack's latest update.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The innermost causes, if it has failed.
    pub failures: Vec<Failure>,
    /// With those of its modules. For a stack, all that it manages.
    pub written: Vec<Written>,
    /// Some of its modules are no longer in the history, so it wrote more than is known.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub id: ResourceId,
    /// A write that has failed may have left its resource all the same.
    pub succeeded: bool,
}

pub async fn inspect(client: &Client, id: &ResourceId) -> Inspected {
    let version = types::soft_delete_of_remains(id).and_then(|rule| rule.api_version.as_deref());
    let (body, locks) = join(client.read(id, version), locks(client, id)).await;
    let text = |error: ArmError| error.to_string();
    Inspected {
        body: body.map(|found| found.map(|body| scrubbed("", &body))).map_err(text),
        locks: locks.map_err(text),
    }
}

async fn locks(client: &Client, id: &ResourceId) -> Result<Vec<Lock>, ArmError> {
    if id.subscription().is_none() {
        return Ok(Vec::new());
    }
    let lock = |item: &Value| {
        let lock = ResourceId::from_json(&item["id"])?;
        let on = lock.parent().filter(|on| on.covers(id) || id.contains(on))?;
        let level = at(item, "properties.level").as_str()?.to_owned();
        Some(Lock { name: lock.name().into(), level, on })
    };
    let items = client.list(&Call::get(&id.scope(), LOCKS, LOCKS_VERSION)).await?;
    Ok(items.iter().filter_map(lock).collect())
}

/// `id` is a deployment's or a stack's. There is no outcome if that is gone.
pub async fn outcome(client: &Client, id: &ResourceId) -> Result<Option<Outcome>, String> {
    let outcome =
        if is_stack(id) { of_stack(client, id).await } else { of_deployment(client, id).await };
    outcome.map_err(|error| error.to_string())
}

pub(super) fn is_stack(id: &ResourceId) -> bool {
    id.is_type("Microsoft.Resources/deploymentStacks")
}

async fn of_stack(client: &Client, id: &ResourceId) -> Result<Option<Outcome>, ArmError> {
    let Some(stack) = client.stack(id).await? else { return Ok(None) };
    let error = stack.error().filter(|_| stack.is_finished());
    Ok(Some(Outcome {
        failures: causes_of_failure(&[], error, None),
        written: stack.resources().map(|id| Written { id, succeeded: true }).collect(),
        is_partial: false,
    }))
}

async fn of_deployment(client: &Client, id: &ResourceId) -> Result<Option<Outcome>, ArmError> {
    let Some(deployment) = client.deployment(id).await? else { return Ok(None) };
    if deployment.succeeded() {
        let written = deployment.output_resources().map(|id| Written { id, succeeded: true });
        return Ok(Some(Outcome { written: written.collect(), ..Outcome::default() }));
    }
    let (mut operations, lost) = client.operations(id, deployment.correlation_id()).await?;
    operations.sort_by_key(|operation| operation.at);
    let write = |it: &Operation| Written { id: it.target.clone(), succeeded: it.succeeded() };
    Ok(Some(Outcome {
        failures: causes_of_failure(&operations, deployment.error(), deployment.correlation_id()),
        written: operations.iter().filter(|it| it.writes && !it.is_module()).map(write).collect(),
        is_partial: !lost.is_empty(),
    }))
}
