//! The worker that holds the connection and the demo subscription, and does all that the first plan
//! does not need.

mod azure;
mod demo;
mod progress;

use armplan_format::{Receipt, Refusal, link::Link};
use armplan_plan::markdown;
use armplan_planner::{self as planner, ShareOptions};
use armplan_web::protocol::{Call, Sharing};
use armplan_web::worker::files::{self, workspace};
use armplan_web::worker::{self, reply};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::azure::client;
use crate::progress::Progress;

fn main() {
    worker::report_panics();
}

#[wasm_bindgen]
pub async fn answer(call: String) -> String {
    worker::answer(&call, dispatch).await
}

async fn dispatch(call: Call) -> Result<String, String> {
    match call {
        Call::Sync(side, changes) => reply(files::sync(side, changes)?),
        Call::Build(request) => reply(planner::build(&workspace(), &request)),
        Call::Provenance(request, change, path) => {
            reply(planner::provenance(&workspace(), &request, &change, &path))
        }
        Call::Reveal(request, change) => reply(planner::reveal(&workspace(), &request, &change)),
        Call::Share { request, plan, sources, mask_ids } => reply(sharing(planner::share(
            &workspace(),
            &request,
            &plan,
            ShareOptions { sources, mask_ids },
        ))),
        Call::Markdown(plan, link) => reply(markdown(&plan, link.as_deref())),
        Call::Connect { endpoint, token } => reply(azure::connect(&endpoint, token)?),
        Call::Disconnect => {
            azure::disconnect();
            reply(())
        }
        Call::Token(token) => reply(azure::supply(token)),
        Call::Browse(listing) => reply(planner::browse(&*client()?, &listing).await?),
        Call::PlanLive(ticket, request) => {
            let (client, progress) = (client()?, Progress::start(ticket));
            reply(planner::plan_live(&workspace(), &request, &client, &*progress).await)
        }
        Call::Validate(request) => {
            reply(planner::validate(&workspace(), &request, &*client()?).await)
        }
        Call::Apply(ticket, request, plan) => {
            let (client, progress) = (client()?, Progress::start(ticket));
            ended(
                planner::apply(&workspace(), &request, &plan, &client, &*progress).await,
                &progress,
            )
            .await
        }
        Call::Resume(ticket, request, journal) => {
            let (client, progress) = (client()?, Progress::start(ticket));
            ended(
                planner::resume(&workspace(), &request, &journal, &client, &*progress).await,
                &progress,
            )
            .await
        }
        Call::Cancel(ticket) => {
            Progress::cancel(ticket);
            reply(())
        }
        Call::ExportRecord(scope, workload) => {
            reply(planner::export_record(&*client()?, &scope, &workload).await?)
        }
        Call::ImportRecord { upload, location } => {
            let text = planner::read_text(&files::decode(&upload.bytes)?)?;
            reply(planner::import_record(&*client()?, &text, location.as_deref()).await?)
        }
        Call::Demo(controls) => reply(demo::control(controls).await?),
    }
}

async fn ended(result: Result<Receipt, Refusal>, progress: &Progress) -> Result<String, String> {
    progress.finish(result.as_ref().is_ok_and(|receipt| receipt.stopped.is_none())).await;
    reply(result)
}

fn sharing(link: Link) -> Sharing {
    Sharing {
        fragment: link.fragment,
        summary_only: link.summary_only,
        changes: link.shared.plan.changes.len(),
        sources: link.shared.sources.keys().cloned().collect(),
        contents: serde_json::to_string_pretty(&link.shared).unwrap_or_default(),
        masked_plan: link.shared.masked.then(|| link.shared.plan.into()),
    }
}
