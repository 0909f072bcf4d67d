//! Answers a plan's queries, in parallel.

use armplan_azure::{ArmError, Call, Client, ErrorKind};
use armplan_format::Event;
use armplan_plan::{Answer, Live, Query};
use armplan_resource::RESOURCES_VERSION;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::Value;

use crate::{Observer, store};

/// Runs every query that has been asked of `live` and has no answer. Returns whether there was any.
pub async fn observe(
    client: &Client,
    live: &mut Live,
    observer: &dyn Observer,
) -> Result<bool, ArmError> {
    let ask = async |(query, api_version): (Query, Option<String>)| {
        let answer = answer(client, &query, api_version.as_deref()).await;
        (query, answer)
    };
    let mut answers: FuturesUnordered<_> = live.take_wanted().into_iter().map(ask).collect();
    let total = answers.len();
    while let Some((query, answer)) = answers.next().await {
        live.answer(query, answer?);
        observer.event(Event::Reading { done: total - answers.len(), total });
    }
    Ok(total > 0)
}

/// Fails only where no other read could work either.
pub(crate) async fn answer(
    client: &Client,
    query: &Query,
    api_version: Option<&str>,
) -> Result<Answer, ArmError> {
    match read(client, query, api_version).await {
        Err(error) if !error.ends_session() => Ok(unanswered(query, &error)),
        answer => answer,
    }
}

async fn read(
    client: &Client,
    query: &Query,
    api_version: Option<&str>,
) -> Result<Answer, ArmError> {
    let found = match query {
        Query::Resource(id) => client.read(id, api_version).await?,
        Query::Action(id, action, body) => {
            let body: Option<Value> =
                body.as_deref().and_then(|body| serde_json::from_str(body).ok());
            client.act(id, action, api_version, body.as_ref()).await?
        }
        Query::List(id, suffix, parameter) => {
            let call = Call::get(id, suffix, api_version.unwrap_or(RESOURCES_VERSION));
            Some(
                client
                    .list(
                        &parameter.iter().fold(call, |call, (name, value)| call.query(name, value)),
                    )
                    .await?
                    .into(),
            )
        }
        Query::Provider(subscription, namespace) => {
            Some(client.provider(subscription, namespace).await?)
        }
        Query::History(scope) => {
            let (deployments, stacks) = futures::future::try_join(
                client.deployments(scope),
                store::readable_stacks(client, scope),
            )
            .await?;
            return Ok(Answer::History(store::history(&deployments, &stacks)));
        }
    };
    Ok(found.map_or(Answer::Absent, Answer::Found))
}

fn unanswered(query: &Query, error: &ArmError) -> Answer {
    // A list of children is refused where the resource's kind or tier has no such children.
    let has_no_such_list = matches!(query, Query::List(..))
        && matches!(error.kind, ErrorKind::ApiVersion | ErrorKind::Refused)
        && matches!(error.status, 400 | 404);
    match error.kind {
        ErrorKind::Absent => Answer::Absent,
        kind if kind == ErrorKind::Unsupported || has_no_such_list => {
            Answer::Unsupported(error.to_string())
        }
        _ => Answer::Failed(error.to_string()),
    }
}
