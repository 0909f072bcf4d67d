//! Carrying out a reviewed plan: plan again, compare, and hand over to the run.

use std::cell::RefCell;

use armplan_azure::{ArmError, Client, ErrorKind, Submission, deployment_id};
use armplan_format::{
    Action, Diagnostic, Failure, Journal, Plan, Receipt, Refusal, Request, State,
};
use armplan_plan::{Draft, Record, review, settle, surprises};
use armplan_run::{Observer, Part, Survey, Unobserved, Work, execute, failures};
use armplan_template::{Observed, bundle};
use serde_json::json;

use crate::live::new_live;
use crate::session::{PlannedJob, Session};
use crate::sharing::{SECRET_REMOVED, secrets};
use crate::{Outcome, Workspace};

fn refusal(message: &str, details: impl IntoIterator<Item = impl ToString>) -> Refusal {
    Refusal {
        message: message.into(),
        details: details.into_iter().map(|detail| detail.to_string()).collect(),
        ..Refusal::default()
    }
}

fn unplannable(outcome: &Outcome) -> Refusal {
    refusal(
        "It could not be planned again.",
        outcome.diagnostics.iter().filter(|report| report.is_error()),
    )
}

/// Does what `reviewed` shows and nothing else, or refuses.
pub async fn apply(
    workspace: &Workspace,
    request: &Request,
    reviewed: &Plan,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, Refusal> {
    run(workspace, request, reviewed, None, client, observer).await
}

/// Goes on with a run that stopped, without a second review.
pub async fn resume(
    workspace: &Workspace,
    request: &Request,
    journal: &Journal,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, Refusal> {
    if journal.endpoint != client.endpoint() {
        return Err(refusal("This run talks to another endpoint.", [&journal.endpoint]));
    }
    run(workspace, request, &journal.plan, Some(&journal.receipt), client, observer).await
}

async fn run(
    workspace: &Workspace,
    request: &Request,
    reviewed: &Plan,
    earlier: Option<&Receipt>,
    client: &Client,
    observer: &dyn Observer,
) -> Result<Receipt, Refusal> {
    // An update that the review showed is deployed, even if it is one that Azure cannot be asked
    // about.
    let updates = reviewed.changes.iter().any(|change| change.action == Action::Update);
    let request = &mut request.clone();
    request.consents.deploy_anyway |= updates;
    let mut session = Session::open(workspace, request);
    let resuming = earlier.map_or("", |receipt| &receipt.run);
    let (mut draft, standing) = session
        .plan_live(client, observer, Some(resuming))
        .await
        .map_err(|outcome| unplannable(&outcome))?;
    earlier.inspect(|receipt| skip_deployed(&session, receipt, &mut draft));
    let (records, moved) = (std::mem::take(&mut draft.records), std::mem::take(&mut draft.moved));
    let inventory = std::mem::take(&mut draft.inventory);
    let outcome = session.outcome(draft, true, client.clock().now().as_secs());
    let fresh = outcome.plan.as_ref().ok_or_else(|| unplannable(&outcome))?;

    const STALE: &str =
        "The plan is stale: Azure or the files have changed since it was made. Plan again.";
    let relation = review(reviewed, fresh, earlier.is_some())
        .map_err(|why| refusal("This plan is for something else.", [why]))?;
    let surprises = surprises(reviewed, fresh, &relation);
    if !surprises.is_empty() {
        return Err(refusal(STALE, surprises));
    }
    if !outcome.stops.is_empty() {
        return Err(refusal(
            "The run cannot start.",
            outcome.stops.iter().map(|stop| &stop.message),
        ));
    }

    let outlines: Vec<_> = session
        .jobs
        .iter()
        .map(|job| job.template.as_ref().map(|template| template.outline.clone()))
        .collect();
    let mut parts = Vec::new();
    for (index, record) in records.into_iter().enumerate() {
        let job = &session.jobs[index];
        let submission =
            fresh.workloads[index].deploys.then(|| submission(job, request)).transpose();
        let submission =
            submission.map_err(|why| refusal("The template cannot be submitted.", [why]))?;
        parts.push(Part {
            store: &standing.stores[index],
            record: RefCell::new(record),
            outline: outlines[index].as_ref(),
            submission,
        });
    }
    let secrets = secrets(&session);
    let work = Work {
        reviewed,
        fresh,
        relation: &relation,
        parts,
        moved: &moved,
        inventory: &inventory,
        secrets: &secrets,
        earlier,
    };
    let survey =
        async |records: Vec<Record>| survey(&mut session, client, observer, &records).await;
    execute(client, &work, observer, survey).await.map_err(|error| {
        refusal("The ownership record could not be written, so nothing was changed.", [error])
    })
}

/// A deployment that an earlier attempt saw succeed is not repeated, so resuming needs no secret
/// again.
fn skip_deployed(session: &Session, earlier: &Receipt, draft: &mut Draft) {
    for (index, job) in session.jobs.iter().enumerate() {
        let id = deployment_id(&job.workload.scope, &job.workload.deployment);
        let succeeded = earlier
            .deployments
            .iter()
            .any(|found| found.state == State::Succeeded && id.as_ref() == Ok(&found.id));
        let writes =
            |change: &armplan_format::Change| change.is_write() && change.id.known().is_some();
        if succeeded
            && !draft.changes.iter().any(|change| change.workload == index && writes(change))
        {
            draft.deploys[index] = false;
        }
    }
}

async fn survey(
    session: &mut Session<'_>,
    client: &Client,
    observer: &dyn Observer,
    records: &[Record],
) -> Result<Survey, ArmError> {
    let mut live = new_live(client).await;
    let Some(mut draft) = session.converge(client, &mut live, observer, records, None).await?
    else {
        return Err(ArmError::new(
            ErrorKind::Refused,
            "StalePlan",
            unplannable(&session.failure()).to_string(),
        ));
    };
    let settled = session.decide(records, Some(&live), |situation| settle(situation, &draft));
    let inventory = std::mem::take(&mut draft.inventory);
    let plan = session.outcome(draft, true, client.clock().now().as_secs()).plan;
    Ok(Survey {
        plan: plan
            .ok_or_else(|| ArmError::new(ErrorKind::Refused, "StalePlan", "there is no plan"))?,
        settled,
        inventory,
    })
}

/// With no template to deploy, it is the empty one that makes a stack let go.
fn submission(job: &PlannedJob, request: &Request) -> Result<Submission, String> {
    let (location, tags) = (job.target.location.clone(), Default::default());
    let Some(template) = job.template.as_ref().filter(|_| !request.inputs.destroy) else {
        let template = Submission::empty_template(&job.workload.scope, json!({}));
        return Ok(Submission { location, tags, template, parameters: json!({}) });
    };
    let (loaded, observed) = (&template.loaded, Observed::default());
    let (request, expansion) = loaded
        .request(&template.target, &observed)
        .zip(template.expansion.as_ref())
        .ok_or("it has errors")?;
    let bundled = bundle(&loaded.sources, &request, expansion)
        .map_err(|error| error.report(&loaded.sources).to_string())?;
    let overridden = |name: &str| !bundled.parameters[name].is_null();
    let defaults = bundled.template["parameters"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !overridden(name));
    let rest =
        bundled.template.as_object().into_iter().flatten().filter(|(key, _)| *key != "parameters");
    if defaults
        .chain(rest)
        .map(|(_, part)| part)
        .chain([&bundled.parameters])
        .any(|part| part.to_string().contains(SECRET_REMOVED))
    {
        return Err(format!(
            "`{SECRET_REMOVED}` stands where a secret was taken out of the files. Enter the \
             secret again."
        ));
    }
    Ok(Submission { location, tags, template: bundled.template, parameters: bundled.parameters })
}

/// Runs ARM's own checks of policy and providers, which change nothing. Empty means that they
/// passed.
pub async fn validate(workspace: &Workspace, request: &Request, client: &Client) -> Vec<Failure> {
    let own =
        |code: &str, message: String| Failure { code: code.into(), message, ..Failure::default() };
    let mut session = Session::open(workspace, request);
    if let Err(outcome) = session.plan_live(client, &Unobserved, None).await {
        let failure = |report: Diagnostic| Failure {
            source: report.location,
            hint: report.hint,
            ..own(&report.code, report.message)
        };
        return outcome.diagnostics.into_iter().filter(Diagnostic::is_error).map(failure).collect();
    }
    let mut found = Vec::new();
    for job in session.jobs.iter().filter(|job| job.template.is_some() && !request.inputs.destroy) {
        let checked = async |submission| {
            client
                .validate(
                    &deployment_id(&job.workload.scope, &job.workload.deployment)?,
                    &submission,
                )
                .await
        };
        match submission(job, request) {
            Ok(submission) => found.extend(
                checked(submission)
                    .await
                    .err()
                    .iter()
                    .flat_map(|error| failures(error, &secrets(&session))),
            ),
            Err(why) => found.push(own("cannot-bundle", why)),
        }
    }
    found
}
