//! What a resume must make sure of, beyond what every apply does. It has no second review, so it
//! goes on only where nothing but its own run has happened since.

use armplan_azure::{Client, Deployment, deployment_id};
use armplan_estate::{Error, succeeded_in_run};
use armplan_format::record::Run;
use armplan_format::{How, Journal, Plan, State};
use armplan_plan::{Change, Draft, Review};
use armplan_reason::{Refusal, Surprise, Unshown};

use crate::session::Session;

/// Refuses if another run has stored a workload's record since the journal's run began.
pub(crate) fn check_not_overtaken(journal: &Journal, session: &Session) -> Result<(), Refusal> {
    let is_expected = |run: &Run| {
        let was_there_before = match &journal.based_on {
            Some(runs) => runs.contains(&run.id),
            None => run.started_at < journal.receipt.started_at,
        };
        was_there_before || run.id.starts_with(&journal.receipt.run)
    };
    for workload in &session.workloads {
        let mut heads = workload.in_azure.iter().flat_map(|found| &found.stored.heads);
        if !heads.all(|head| is_expected(&head.run)) {
            return Err(Refusal::Overtaken(workload.name.clone()));
        }
    }
    Ok(())
}

/// For each workload, the run's own deployment if that has succeeded and left nothing to write. It
/// is not repeated, so resuming needs no secret again.
pub(crate) async fn finished_deployments(
    client: &Client,
    journal: &Journal,
    draft: &Draft,
) -> Result<Vec<Option<Deployment>>, Error> {
    let mut finished = Vec::new();
    for (index, workload) in draft.workloads.iter().enumerate() {
        let is_left = |change: &Change| {
            change.workload == index && change.is_write() && change.id.known().is_some()
        };
        if draft.changes.iter().any(is_left) {
            finished.push(None);
            continue;
        }
        let id = deployment_id(&workload.given.scope, &workload.given.deployment)?;
        finished.push(succeeded_in_run(client, &workload.record, &id, &journal.receipt.run).await?);
    }
    Ok(finished)
}

/// The deletes that the run has seen through already, and that `fresh` would send again.
pub(crate) fn made_again(journal: &Journal, fresh: &Plan, review: &Review) -> Vec<Surprise> {
    let mut surprises = Vec::new();
    for (change, found) in fresh.changes.iter().zip(&review.matches) {
        let Some(row) = found.place.and_then(|at| journal.receipt.results.get(at)) else {
            continue;
        };
        let was_gone = matches!(row.state, State::Deleted | State::AlreadyGone);
        if was_gone && change.runs() && change.how() != How::AlreadyGone {
            surprises.push(Surprise {
                id: change.id.clone(),
                resource_type: change.resource_type.clone(),
                reviewed: Some(row.action),
                unshown: Unshown::ThereAgain,
            });
        }
    }
    surprises
}
