//! Answers a plan's queries, in parallel.

use armplan_azure::{ArmError, Call, Client, ErrorKind};
use armplan_plan::{Answer, Live, Query, Read};
use armplan_reason::Unread;
use armplan_resource::{RESOURCES_VERSION, ResourceId};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::Value;

use crate::history::{history, lists_of};

/// Runs every read that is open in `live`, and returns whether there was any. `progress` hears how
/// many are done, and of how many.
pub async fn observe(
    client: &Client,
    live: &mut Live,
    progress: impl Fn(usize, usize),
) -> Result<bool, ArmError> {
    let run = async |read: Read| {
        let answer = answer(client, &read).await;
        (read.query, answer)
    };
    let mut running: FuturesUnordered<_> = live.take_open_reads().into_iter().map(run).collect();
    let total = running.len();
    while let Some((query, answer)) = running.next().await {
        live.answer(query, answer?);
        progress(total - running.len(), total);
    }
    Ok(total > 0)
}

/// Runs one read. A refusal is an answer too, so this fails only where no other read could work.
pub async fn answer(client: &Client, read: &Read) -> Result<Answer, ArmError> {
    match send(client, read).await {
        Err(error) if !error.ends_session() => Ok(refused(&read.query, &error)),
        answer => answer,
    }
}

async fn send(client: &Client, read: &Read) -> Result<Answer, ArmError> {
    let api_version = read.api_version.as_deref();
    let found = match &read.query {
        Query::Resource(id) => client.read(id, api_version).await?,
        Query::Action { id, action, body } => {
            let body: Option<Value> = body.as_deref().and_then(|it| serde_json::from_str(it).ok());
            client.act(id, action, api_version, body.as_ref()).await?
        }
        Query::List { id, suffix, parameter } => {
            let mut call = Call::get(id, suffix, api_version.unwrap_or(RESOURCES_VERSION));
            if let Some((name, value)) = parameter {
                call = call.query(name, value);
            }
            Some(client.list(&call).await?.into())
        }
        Query::Siblings { parent, suffix, rule, api_version } => {
            let mut call = Call::get(parent, suffix, api_version);
            if let Some(filter) = &rule.filter {
                call = call.query("$filter", filter);
            }
            Some(client.list(&call).await?.into())
        }
        Query::Provider { scope, namespace } => Some(client.provider(scope, namespace).await?),
        Query::Aliases(namespace) => {
            let path = format!("/providers/{namespace}");
            let call = Call::get(&ResourceId::tenant(), &path, RESOURCES_VERSION);
            Some(client.json(&call.query("$expand", "resourceTypes/aliases")).await?)
        }
        Query::NameAvailability { subscription, resource_type, name } => {
            let version = api_version.unwrap_or(RESOURCES_VERSION);
            Some(client.name_availability(subscription, resource_type, name, version).await?)
        }
        Query::History(scope) => {
            let (deployments, stacks) = lists_of(client, scope).await?;
            return Ok(Answer::History(history(&deployments, stacks.as_deref())));
        }
    };
    Ok(found.map_or(Answer::Absent, Answer::Found))
}

/// Only Azure's word that nothing is there, or can be, counts as an answer.
fn refused(query: &Query, error: &ArmError) -> Answer {
    let cause = Unread::Refused(error.to_string());
    match (error.kind, query) {
        (ErrorKind::Absent, _) => Answer::Absent,
        (_, Query::Resource(id)) if error.is_unregistered(&id.resource_type()) => Answer::Absent,
        (ErrorKind::Unsupported, _) => Answer::Unsupported(cause),
        _ => Answer::Failed(cause),
    }
}
