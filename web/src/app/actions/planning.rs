//! Keeping the offline plan in step with the project, saving it, and making live plans.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use armplan_format::{Decision, Request};
use armplan_resource::ResourceId;
use armplan_web::project::{FileSet, Project};
use armplan_web::protocol::{Analysis, Call, Quick, Ticket};
use armplan_web::route::Route;
use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;

use super::{files, go, show};
use crate::state::{self, Activity, Dialog, Intent, Live, Review, Saving};
use crate::worker;

const SAVE_AFTER_MS: u32 = 250;

thread_local! {
    static SAVE: RefCell<Option<Timeout>> = const { RefCell::new(None) };
    static TICKETS: Cell<Ticket> = const { Cell::new(0) };
}

pub fn new_ticket() -> Ticket {
    TICKETS.set(TICKETS.get() + 1);
    TICKETS.get()
}

pub fn edit(edit: impl FnOnce(&mut Project)) {
    state::update(|state| edit(Rc::make_mut(&mut state.project)));
    changed();
    state::update(|state| state.saving = Saving::Pending);
    SAVE.set(Some(Timeout::new(SAVE_AFTER_MS, || spawn_local(save()))));
}

/// An edit made while reviewing a plan, which is then made again in the same way.
pub fn amend(amend: impl FnOnce(&mut Request)) {
    let intent = match &state::get().live {
        Live::None => None,
        Live::Reading(intent, _) => Some(intent.clone()),
        Live::Ready(review) => Some(review.intent.clone()),
    };
    let shown = state::get().review().cloned();
    edit(|project| amend(&mut project.request));
    if let Some(intent) =
        intent.filter(|_| matches!(state::get().route, Route::Plan | Route::Graph))
    {
        read(intent, false, shown);
    }
}

pub fn decide(decision: Decision, ids: &[ResourceId]) {
    amend(|request| {
        ids.iter().for_each(|id| request.consents.decisions.choose(decision, id.clone()))
    });
}

/// Something that plans depend on has changed: the live plan is void, and the offline one is made
/// again.
pub fn changed() {
    drop_live_plan();
    let idle = !state::get().evaluating;
    state::update(|state| (state.revision, state.evaluating) = (state.revision + 1, true));
    if idle {
        spawn_local(evaluate());
    }
}

pub fn drop_live_plan() {
    if let Live::Reading(_, activity) = &state::get().live {
        worker::tell(Call::Cancel(activity.ticket));
    }
    state::update(|state| {
        (state.live, state.validation, state.replaced) = (Live::None, None, None);
        state.dialog.take_if(|dialog| matches!(dialog, Dialog::Confirm(_)));
    });
}

/// One evaluation at a time. An answer to anything but the newest revision is dropped unread.
async fn evaluate() {
    let (request, analysis) = loop {
        let state = state::get();
        let request = state.request(&Intent::Deploy);
        if state.project.is_empty() && !state.project.has_something_to_plan() {
            break (request, None);
        }
        let reply = worker::send(&Quick::Analyse(Box::new(request.clone()))).await;
        if state::get().revision == state.revision {
            break (request, Some(worker::parse::<Analysis>(reply)));
        }
    };
    state::update(|state| {
        state.evaluating = false;
        let outcome = analysis.map(|analysis| {
            let Analysis { outcome, description, entries, old_entries } = analysis?;
            // The form stays while a half-typed template declares nothing.
            if outcome.plan.is_some()
                || !description.parameters.is_empty()
                || state.description.is_none()
            {
                state.description = Some(Rc::new(description));
            }
            state.entries = Some(Rc::new([entries, old_entries]));
            Ok(outcome)
        });
        let outcome = outcome.filter(|_| state.project.has_something_to_plan());
        state.offline = outcome.map(|outcome| Review::new(Intent::Deploy, request, outcome));
    });
    if !files::add_kept_modules().await {
        refresh_demo_plan();
    }
}

async fn save() {
    let state = state::get();
    let settings =
        Project { files: FileSet::new(), old: FileSet::new(), ..Project::clone(&state.project) };
    let saving = worker::quick(Quick::Keep(Box::new(settings)))
        .await
        .map_or_else(Saving::Failed, Saving::Saved);
    if Rc::ptr_eq(&state::get().project, &state.project) {
        state::update(|state| state.saving = saving);
    }
}

pub fn refresh_demo_plan() {
    let state = state::get();
    if state.awaits_demo_plan()
        && !state.evaluating
        && matches!(state.route, Route::Plan | Route::Graph)
    {
        read(Intent::Deploy, false, None);
    }
}

pub fn plan_offline() {
    state::update(|state| state.stay_offline = true);
    drop_live_plan();
}

/// Plans against Azure and, if `confirm`, goes on to ask whether to apply.
pub fn plan_live(intent: Intent, confirm: bool) {
    let state = state::get();
    if state.connection.is_none() {
        return show(Dialog::Where(intent, confirm));
    }
    state::update(|state| state.stay_offline = false);
    match &state.live {
        Live::Ready(review) if confirm && review.intent == intent => ask_to_apply(review),
        _ => read(intent, confirm, None),
    }
    if state.route != Route::Graph {
        go(Route::Plan);
    }
}

fn read(intent: Intent, confirm: bool, replaced: Option<Rc<Review>>) {
    drop_live_plan();
    let (ticket, request) = (new_ticket(), state::get().request(&intent));
    let reply = worker::call(Call::PlanLive(ticket, request.clone()));
    let activity =
        Activity { ticket, phase: format!("Reading {}", state::get().place()), reads: None };
    state::update(|state| {
        (state.live, state.replaced) = (Live::Reading(intent.clone(), activity), replaced)
    });
    spawn_local(async move {
        let review = Review::new(intent, request, reply.await);
        if matches!(&state::get().live, Live::Reading(_, activity) if activity.ticket == ticket) {
            state::update(|state| {
                (state.live, state.replaced) = (Live::Ready(review.clone()), None)
            });
            if confirm {
                ask_to_apply(&review);
            }
        }
    });
}

fn ask_to_apply(review: &Rc<Review>) {
    if review.can_apply() {
        show(Dialog::Confirm(review.clone()));
    }
}

pub fn validate() {
    let state = state::get();
    let pending = Rc::new(None);
    state::update(|state| state.validation = Some(pending.clone()));
    let reply = worker::call(Call::Validate(state.request(&Intent::Deploy)));
    spawn_local(async move {
        let failures = Rc::new(Some(reply.await));
        if state::get().validation.as_ref().is_some_and(|shown| Rc::ptr_eq(shown, &pending)) {
            state::update(|state| state.validation = Some(failures));
        }
    });
}
