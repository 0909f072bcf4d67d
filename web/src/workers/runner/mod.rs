//! The worker that holds the connection and the demo subscription, and does all that the first plan
//! does not need.

mod azure;
mod catalogue;
mod demo;
mod progress;

use armplan_format::link::Link;
use armplan_format::{Finding, Plan, Receipt, Request};
use armplan_planner::{self as planner, ShareOptions, Workspace};
use armplan_report::markdown;

use self::azure::client;
use self::progress::Progress;
use super::files::{self, workspace};
use super::{host, types};
use crate::explore;
use crate::protocol::checker::TypeSource;
use crate::protocol::runner::{RunnerCall, Share, Sharing};
use crate::protocol::{Call, Reply};

/// Answers one call. Both are JSON.
pub async fn answer(call: &str) -> String {
    super::answer(call, dispatch).await
}

async fn dispatch(call: RunnerCall) -> Reply<String> {
    let workspace = &workspace();
    // A run's deployments live in this tab's simulator, which must not be replaced under them.
    if !Progress::is_any_running() {
        demo::doubt();
    }
    match call {
        RunnerCall::SyncFiles(changes) => files::sync(changes),
        RunnerCall::Build(call) => call.reply(planner::build(workspace, &call.0)),
        RunnerCall::Trace(call) => {
            call.reply(planner::provenance(workspace, &call.request, &call.change, &call.path))
        }
        RunnerCall::FindSetter(call) => {
            call.reply(planner::setter(workspace, &call.request, &call.change, &call.difference))
        }
        RunnerCall::Reveal(call) => {
            call.reply(planner::reveal(workspace, &call.request, &call.change))
        }
        RunnerCall::Share(call) => call.reply(share(workspace, &call).await),
        RunnerCall::Markdown(call) => call.reply(markdown(&call.plan, call.link.as_deref())),
        RunnerCall::Connect(call) => call.reply(azure::connect(&call.endpoint, &call.token).await?),
        RunnerCall::Disconnect(call) => {
            azure::disconnect();
            call.reply(())
        }
        RunnerCall::SupplyToken(call) => call.reply(azure::supply(&call.0)),
        RunnerCall::Browse(call) => call.reply(planner::browse(&*client()?, &call.0).await?),
        RunnerCall::PlanLive(call) => {
            let client = client()?;
            let progress = Progress::start(call.ticket);
            let (checked, _) = check(workspace, &call.request, &call.types).await;
            loop {
                let outcome =
                    planner::plan_live(&checked, &call.request, &client, &*progress).await;
                // Azure can bring types to light, such as those of a template spec.
                if !types::fetch_missing(&call.types).await {
                    return call.reply(outcome);
                }
            }
        }
        RunnerCall::Validate(call) => {
            call.reply(planner::validate(workspace, &call.0, &*client()?).await)
        }
        RunnerCall::CrossCheck(call) => {
            let (client, observer) = (client()?, planner::Unobserved);
            let (checked, _) = check(workspace, &call.request, &call.types).await;
            call.reply(
                planner::plan_cross_checked(&checked, &call.request, &client, &observer).await,
            )
        }
        RunnerCall::Apply(call) => {
            let client = azure::client_for_run()?;
            let progress = Progress::start(call.ticket);
            let (checked, _) = check(workspace, &call.request, &call.types).await;
            let result =
                planner::apply(&checked, &call.request, &call.plan, &client, &*progress).await;
            // A run that was refused never began.
            progress.finish(result.as_ref().is_ok_and(has_stopped)).await;
            call.reply(result)
        }
        RunnerCall::Resume(call) => {
            let client = azure::client_for_run()?;
            let progress = Progress::start(call.ticket);
            let (checked, _) = check(workspace, &call.request, &call.types).await;
            let result =
                planner::resume(&checked, &call.request, &call.journal, &client, &*progress).await;
            // After a refusal the earlier attempt is still unfinished.
            progress.finish(result.as_ref().ok().is_none_or(has_stopped)).await;
            call.reply(result)
        }
        RunnerCall::Cancel(call) => {
            Progress::cancel(call.0);
            call.reply(())
        }
        RunnerCall::ExportRecord(call) => {
            call.reply(planner::export_record(&*client()?, &call.scope, &call.workload).await?)
        }
        RunnerCall::ImportRecord(call) => {
            let text = planner::read_text(&files::decode(&call.upload.bytes)?)?;
            call.reply(planner::import_record(&*client()?, &text, call.location.as_deref()).await?)
        }
        RunnerCall::Scan(call) => call.reply(catalogue::scan(&call).await?),
        RunnerCall::FindDrift(call) => call.reply(catalogue::find_drift(call.0).await?),
        RunnerCall::ShowTable(call) => {
            call.reply(explore::table(&mut catalogue::latest().borrow_mut(), call.0, &call.1))
        }
        RunnerCall::ExportTable(call) => {
            let csv = explore::csv(&catalogue::latest().borrow(), call.0, &call.1);
            call.reply(host::blob_url(&csv))
        }
        RunnerCall::Inspect(call) => {
            call.reply(planner::explore::inspect(&*client()?, &call.0).await)
        }
        RunnerCall::ReadOutcome(call) => {
            call.reply(planner::explore::outcome(&*client()?, &call.0).await?)
        }
        RunnerCall::GatherLeftovers(call) => call.reply(catalogue::leftovers(&call.0)),
        RunnerCall::TakeOver(call) => {
            let workload = call.workload.as_deref();
            call.reply(planner::explore::take_over(&*client()?, &call.id, workload).await?)
        }
        RunnerCall::ListDemo(call) => call.reply(demo::list().await),
        RunnerCall::ControlDemo(call) => {
            demo::control(&call.0).await?;
            call.reply(())
        }
    }
}

fn has_stopped(receipt: &Receipt) -> bool {
    receipt.stopped.is_some()
}

/// The workspace with the types that this request needs, and its findings without Azure. What goes
/// wrong with those types is the checker's to tell.
async fn check(
    workspace: &Workspace,
    request: &Request,
    source: &TypeSource,
) -> (Workspace, Vec<Finding>) {
    let governed = files::governed(workspace);
    let work = types::with(source, |types| {
        let checked = governed.clone().checked_with(types.clone());
        let findings = planner::findings(&checked, request);
        (checked, findings)
    });
    work.await.0
}

async fn share(workspace: &Workspace, call: &Share) -> Sharing {
    let mut plan = Plan::clone(&call.plan);
    if !plan.live {
        let (_, findings) = check(workspace, &call.request, &call.types).await;
        plan.set_findings(findings);
    }
    let options = ShareOptions { sources: call.sources, mask_ids: call.mask_ids };
    let link = planner::share(workspace, &call.request, &plan, options);
    let contents = serde_json::to_string_pretty(&link.shared).unwrap_or_default();
    let Link { fragment, summary_only, shared, sources_left_out, whole_plan } = link;
    Sharing {
        fragment,
        summary_only,
        changes: shared.plan.changes.len(),
        sources: shared.source_paths(),
        has_older_sources: !shared.old_sources.is_empty(),
        sources_left_out,
        contents,
        plan: whole_plan.unwrap_or(shared.plan).into(),
    }
}
