//! Starting, following, cancelling and resuming a run.

use std::rc::Rc;

use armplan_format::{Journal, Parameter, Plan, Receipt, Refusal, Request, Workload};
use armplan_web::browser::thrown;
use armplan_web::protocol::{Call, DEMO_ENDPOINT, News, Ticket, key};
use armplan_web::route::Route;
use wasm_bindgen_futures::spawn_local;

use super::{connection, fail, go, planning};
use crate::state::{self, Activity, Intent, Live, Review, Rows, Run};
use crate::{host, worker};

/// Applies the plan that was reviewed, if it is still the live one.
pub fn apply(review: &Rc<Review>) {
    let state = state::get();
    let is_current = matches!(&state.live, Live::Ready(live) if Rc::ptr_eq(live, review));
    if let Some(plan) = review.plan.clone().filter(|_| is_current && !state.is_running()) {
        let (ticket, rows) = (planning::new_ticket(), Rc::new(vec![None; plan.changes.len()]));
        start(
            Call::Apply(ticket, review.request.clone(), plan.clone()),
            ticket,
            plan,
            review.intent.clone(),
            rows,
        );
    }
}

pub fn resume(journal: &Rc<Journal>) {
    if state::get().is_running() {
        return;
    }
    if journal.endpoint == DEMO_ENDPOINT {
        connection::connect_to_demo();
    }
    if !state::get()
        .connection
        .as_ref()
        .is_some_and(|connection| connection.endpoint.eq_ignore_ascii_case(&journal.endpoint))
    {
        fail(format!("Connect to {} first, then resume.", journal.endpoint));
        return go(Route::Connection);
    }
    let request = with_secrets(journal.plan.request.clone().unwrap_or_default());
    let picked = request.inputs.jobs.first().map(|job| Rc::new(job.clone()));
    let intent = if journal.plan.destroy { Intent::Destroy(picked) } else { Intent::Deploy };
    let ticket = planning::new_ticket();
    start(
        Call::Resume(ticket, request, journal.clone()),
        ticket,
        Rc::new(journal.plan.clone()),
        intent,
        rows(&journal.receipt),
    );
}

/// A journal holds no secrets. Those that the user has entered again are added.
fn with_secrets(mut request: Request) -> Request {
    let state = state::get();
    let declared = state.description.iter().flat_map(|description| &description.parameters);
    let typed = declared.filter(|declaration| declaration.secure).filter_map(|declaration| {
        Some(Parameter::Value {
            name: declaration.name.clone(),
            text: state.project.value(&declaration.name)?.into(),
        })
    });
    if let Some(input) = request.inputs.jobs.first_mut().and_then(|job| job.template.as_mut()) {
        input.parameters.extend(typed);
    }
    Request { secrets: state.project.request.secrets.clone(), ..request }
}

fn rows(receipt: &Receipt) -> Rows {
    Rc::new(receipt.results.iter().map(|row| Some(Rc::new(row.clone()))).collect())
}

fn start(call: Call, ticket: Ticket, plan: Rc<Plan>, intent: Intent, earlier: Rows) {
    let hold = host::hold_run();
    let reply = worker::call::<Result<Receipt, Refusal>>(call);
    let activity =
        Activity { ticket, phase: "Checking that the plan still holds".into(), reads: None };
    let run = Run { plan, intent, activity, rows: earlier, cancelling: false, end: None };
    state::update(|state| {
        (state.run, state.dialog, state.toast) = (Some(Rc::new(run)), None, None)
    });
    planning::drop_live_plan();
    go(Route::Run);
    spawn_local(async move {
        let end =
            reply.await.unwrap_or_else(|message| Err(Refusal { message, ..Refusal::default() }));
        drop(hold);
        let succeeded = end.as_ref().is_ok_and(|receipt| receipt.succeeded);
        edit_run(|run| {
            if let Ok(receipt) = &end {
                run.rows = rows(receipt);
            }
            run.end = Some(Rc::new(end));
        });
        // These were consents to this one run.
        planning::edit(|project| {
            let request = &mut project.request;
            (
                request.consents.take_over,
                request.consents.deploy_anyway,
                request.consents.accept_other_file,
            ) = (false, false, false);
        });
        find_journals().await;
        if succeeded {
            forget_overtaken().await;
        }
    });
}

/// A run that succeeded leaves nothing for earlier ones of its workload to resume.
async fn forget_overtaken() {
    let state = state::get();
    let (Some(run), Some(connection)) = (&state.run, &state.connection) else { return };
    let is_covered = |workload: &Workload| {
        run.plan
            .workloads
            .iter()
            .any(|own| own.name == workload.name && own.scope == workload.scope)
    };
    for journal in &state.journals {
        if journal.endpoint.eq_ignore_ascii_case(&connection.endpoint)
            && journal.plan.workloads.iter().all(is_covered)
        {
            forget(journal.clone()).await.unwrap_or_else(fail);
        }
    }
}

fn edit_run(edit: impl FnOnce(&mut Run)) {
    state::update(|state| {
        if let Some(run) = &mut state.run {
            edit(Rc::make_mut(run));
        }
    });
}

pub fn cancel() {
    if let Some(run) = &state::get().run {
        worker::tell(Call::Cancel(run.activity.ticket));
        edit_run(|run| run.cancelling = true);
    }
}

pub fn progress(ticket: Ticket, news: News) {
    state::update(|state| {
        let run = state
            .run
            .as_mut()
            .filter(|run| run.activity.ticket == ticket && run.end.is_none())
            .map(Rc::make_mut);
        let (activity, mut rows) = match (run, &mut state.live) {
            (Some(run), _) => (&mut run.activity, Some(Rc::make_mut(&mut run.rows))),
            (None, Live::Reading(_, activity)) if activity.ticket == ticket => (activity, None),
            _ => return,
        };
        if let Some(phase) = news.phase {
            (activity.phase, activity.reads) = (phase, None);
        }
        activity.reads = news.reads.or(activity.reads);
        for (index, row) in news.rows {
            if let Some(slot) = rows.as_mut().and_then(|rows| rows.get_mut(index)) {
                *slot = Some(row);
            }
        }
    });
}

pub async fn find_journals() {
    let texts: Vec<String> = host::from_js(host::load_all(key::JOURNAL).await).unwrap_or_default();
    let read = |text: &String| {
        Journal::from_json(text)
            .map_err(|error| fail(format!("A stopped run cannot be resumed: {error}")))
    };
    let journals = texts.iter().filter_map(|text| read(text).ok()).map(Rc::new).collect();
    state::update(|state| state.journals = journals);
}

/// The record in Azure still knows what the run did, so the next plan goes on from there.
pub async fn forget(journal: Rc<Journal>) -> Result<(), String> {
    host::remove(&format!("{}{}", key::JOURNAL, journal.receipt.run)).await.map_err(thrown)?;
    find_journals().await;
    Ok(())
}
