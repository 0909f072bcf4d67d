//! Keeping the offline plan in step with the project, and making and reviewing live plans.

use std::rc::Rc;
use std::time::Duration;

use armplan_format::{Diagnostic, Failure, Outcome, Request};
use armplan_planner::Description;

use super::feedback::fail;
use super::{Effects, checking, connection, editing, fetching, page};
use crate::explore::Screen;
use crate::model::edit::Amendment;
use crate::model::present::advice::advise;
use crate::model::present::words::sentence;
use crate::model::review::{Intent, Review};
use crate::model::route::Route;
use crate::model::stage::{
    Activity, Confirming, Reading, Reviewing, SecondOpinion, Then, Validation,
};
use crate::model::state::{Dialog, Evaluation};
use crate::model::{Effect, Stage, State};
use crate::protocol::planner::{Analyse, Analysis};
use crate::protocol::runner::{Cancel, CrossCheck, PlanLive, Ticket, Validate};
use crate::protocol::{Reply, Unread};

/// Messages about plans.
#[derive(Clone)]
pub enum PlanMessage {
    /// The edits of one moment are all in.
    AnalysisDue,
    /// The planner has answered [`Effect::Analyse`].
    Analysed(Unread<Analyse>),
    /// Plans against what is connected. With no connection, it asks where to.
    PlanLive { intent: Intent, then: Then },
    /// Connects to the demo subscription, and plans against that.
    PlanInDemo { intent: Intent, then: Then },
    /// The runner has answered [`Effect::PlanLive`].
    PlannedLive(Ticket, Reply<Box<Outcome>>),
    /// Drops or cancels the live plan, and stays with the offline one.
    PlanOffline,
    /// Drops the live plan, such as one to destroy, and goes back to the project's ordinary plan.
    Discard,
    /// Decides or consents to something.
    Amend(Amendment),
    /// Asks Resource Manager for its own checks of the plan under review.
    Validate,
    /// The runner has answered [`Effect::Validate`].
    Validated(Ticket, Reply<Vec<Failure>>),
    /// Asks Resource Manager's what-if for a second opinion of the plan under review.
    CrossCheck,
    /// The runner has answered [`Effect::CrossCheck`].
    CrossChecked(Ticket, Reply<Box<Outcome>>),
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: PlanMessage) {
    match message {
        PlanMessage::AnalysisDue => {
            if matches!(state.offline.evaluation, Evaluation::Due) {
                analyse(state, effects);
            }
        }
        PlanMessage::Analysed(reply) => analysed(state, effects, reply),
        PlanMessage::PlanLive { intent, then } => plan_live(state, effects, intent, then),
        PlanMessage::PlanInDemo { intent, then } => {
            page::close_dialog(state);
            connection::connect_to_demo(state, effects);
            plan_live(state, effects, intent, then);
        }
        PlanMessage::PlannedLive(ticket, outcome) => planned_live(state, ticket, outcome),
        // A clean-up has no plan of the project to go back to.
        PlanMessage::PlanOffline | PlanMessage::Discard if state.is_cleaning_up() => {
            drop_live_plan(state, effects);
            page::go(state, effects, state.exploring.route_to(Screen::LeftBehind));
        }
        PlanMessage::PlanOffline => {
            state.prefers_offline = true;
            drop_live_plan(state, effects);
        }
        PlanMessage::Discard => invalidate(state, effects),
        PlanMessage::Amend(amendment) => amend(state, effects, amendment),
        PlanMessage::Validate => {
            let ticket = state.new_ticket();
            let Some(Reviewing { validation, .. }) = state.stage.reviewing_mut() else { return };
            *validation = Validation::Asked(ticket);
            let call = Validate(state.request(&Intent::Deploy));
            effects.push(Effect::Validate { call, ticket });
        }
        PlanMessage::Validated(ticket, failures) => {
            if let Some(Reviewing { validation, .. }) = state.stage.reviewing_mut()
                && matches!(validation, Validation::Asked(asked) if *asked == ticket)
            {
                *validation = Validation::Answered(failures.map(Rc::from));
            }
        }
        PlanMessage::CrossCheck => {
            let ticket = state.new_ticket();
            let Some(reviewing) = state.stage.reviewing_mut() else { return };
            reviewing.second_opinion = SecondOpinion::Asked(ticket);
            let call =
                CrossCheck { request: state.request(&Intent::Deploy), types: state.type_source() };
            effects.push(Effect::CrossCheck { call, ticket });
        }
        PlanMessage::CrossChecked(ticket, outcome) => {
            if let Some(Reviewing { second_opinion, .. }) = state.stage.reviewing_mut()
                && matches!(second_opinion, SecondOpinion::Asked(asked) if *asked == ticket)
            {
                *second_opinion = SecondOpinion::of(outcome);
            }
        }
    }
}

/// Something that plans depend on has changed: the live plan is void, and the offline one is made
/// again.
pub fn invalidate(state: &mut State, effects: &mut Effects) {
    drop_live_plan(state, effects);
    state.revision.advance();
    if !state.offline.is_evaluating() {
        state.offline.evaluation = Evaluation::Due;
        effects.push(Effect::remind(Duration::ZERO, PlanMessage::AnalysisDue));
    }
}

/// Leaves any stage that has a live plan or waits for one. A run is not affected.
pub fn drop_live_plan(state: &mut State, effects: &mut Effects) {
    match &state.stage {
        Stage::Starting | Stage::Editing | Stage::Running(_) => return,
        Stage::Reading(reading) => effects.push(Effect::Cancel(Cancel(reading.activity.ticket))),
        Stage::Reviewing(_) | Stage::Confirming(_) => {}
    }
    state.stage = Stage::Editing;
}

fn analyse(state: &mut State, effects: &mut Effects) {
    if state.project.is_empty() && !state.project.has_something_to_plan() {
        state.offline.evaluation = Evaluation::Current;
        state.offline.review = None;
        return;
    }
    let request = Rc::new(state.offline_request());
    state.offline.evaluation =
        Evaluation::Asked { revision: state.revision, request: request.clone() };
    effects.push(Effect::Analyse(Analyse(Request::clone(&request))));
    checking::check_ahead(state, effects, request);
}

fn analysed(state: &mut State, effects: &mut Effects, reply: Unread<Analyse>) {
    let Evaluation::Asked { revision, request } = state.offline.evaluation.clone() else { return };
    if revision != state.revision {
        return analyse(state, effects);
    }
    state.offline.evaluation = Evaluation::Current;
    let mut outcome = reply.read().map(|analysis| keep_by_products(state, analysis));
    editing::note_secure_values(state, effects);
    // The older side, and where a secret may go, rest on what has only now been learnt.
    if state.offline_request() != *request {
        drop_live_plan(state, effects);
        state.revision.advance();
        return analyse(state, effects);
    }
    if let Some(fault) = state.variables_fault() {
        let diagnostics = vec![Diagnostic::error("unreadable-file", fault)];
        outcome = Ok(Outcome { diagnostics, ..Outcome::default() });
    }
    for diagnostic in outcome.iter_mut().flat_map(|outcome| &mut outcome.diagnostics) {
        advise(state, diagnostic);
    }
    if let Some(plan) = outcome.as_mut().ok().and_then(|outcome| outcome.plan.as_mut()) {
        plan.set_findings(checking::standing_findings(state));
    }
    state.offline.review = if state.project.has_something_to_plan() {
        Some(Review::new(Intent::Deploy, request, outcome))
    } else {
        None
    };
    checking::check(state, effects);
    let files = fetching::missing_modules(state);
    if files.is_empty() {
        plan_demo_if_due(state, effects);
    } else {
        effects.push(Effect::FindModules { files, revision });
    }
}

/// Keeps what the forms need of an analysis, and returns the rest.
fn keep_by_products(state: &mut State, analysis: Analysis) -> Outcome {
    let Analysis {
        outcome,
        description,
        older_description,
        computed_defaults,
        entries,
        old_entries,
    } = analysis;
    // The form stays while a half-typed template declares nothing.
    let is_half_typed = |it: &Description| outcome.plan.is_none() && it.parameters.is_empty();
    if !is_half_typed(&description) || !description.variables.is_empty() {
        state.offline.variables = description.variables.as_slice().into();
    }
    if !is_half_typed(&description) {
        state.offline.description = Some(Rc::new(description));
    }
    if !older_description.as_ref().is_some_and(is_half_typed) {
        state.offline.older_description = older_description.map(Rc::new);
    }
    state.offline.computed_defaults = Rc::new(computed_defaults);
    state.offline.entries = Rc::new(entries);
    state.offline.old_entries = Rc::new(old_entries);
    outcome
}

/// Reads the demo subscription, if the user is looking at a plan that waits for that.
pub fn plan_demo_if_due(state: &mut State, effects: &mut Effects) {
    if state.awaits_demo_plan() && !state.offline.is_evaluating() && state.route.shows_own_plan() {
        read(state, effects, Intent::Deploy, Then::Review, None);
    }
}

/// Shows a live plan for `intent`. One that is under review is confirmed as it is, not made again.
pub fn plan_live(state: &mut State, effects: &mut Effects, intent: Intent, then: Then) {
    if state.is_running() {
        return;
    }
    if state.connection.is_none() {
        return page::show_dialog(state, Dialog::Where { intent, then });
    }
    state.prefers_offline = false;
    let is_reviewed = state.stage.reviewing().is_some_and(|live| live.review.intent == intent);
    if then == Then::Confirm && is_reviewed {
        ask_to_confirm(state);
    } else {
        read(state, effects, intent, then, None);
    }
    if !state.route.shows_own_plan() {
        page::go(state, effects, Route::Plan);
    }
}

/// Where the user is looking at a live plan, or at what came of one, it is made again.
fn amend(state: &mut State, effects: &mut Effects, amendment: Amendment) {
    if let Amendment::Silence(silence) = &amendment {
        // A decisions file with no reason would be refused.
        if silence.reason.is_empty() {
            return;
        }
        page::close_dialog(state);
    }
    let stage_before = state.stage.clone();
    editing::edit(state, effects, |project| amendment.apply(&mut project.consents));
    if state.route == Route::Run
        && let Some(ended) = state.last_run.clone()
    {
        return plan_live(state, effects, ended.run.intent.clone(), Then::Review);
    }
    if state.route.shows_own_plan() {
        read_as_in(state, effects, stage_before);
    }
}

/// Makes the live plan again, if there is one or one is on its way.
pub fn read_again(state: &mut State, effects: &mut Effects) {
    read_as_in(state, effects, state.stage.clone());
}

fn read_as_in(state: &mut State, effects: &mut Effects, stage_before: Stage) {
    if let Some(Reviewing { review, .. }) = stage_before.reviewing() {
        read(state, effects, review.intent.clone(), Then::Review, Some(review.clone()));
    } else if let Stage::Reading(reading) = stage_before {
        read(state, effects, reading.intent, Then::Review, reading.replaces);
    }
}

/// Starts a live plan, on whatever page the user is. `replaces` stays on show meanwhile.
pub fn read(
    state: &mut State,
    effects: &mut Effects,
    intent: Intent,
    then: Then,
    replaces: Option<Rc<Review>>,
) {
    drop_live_plan(state, effects);
    if let (Intent::Deploy | Intent::Destroy, Some(fault)) = (&intent, state.variables_fault()) {
        return fail(state, format!("{}.", sentence(&fault)));
    }
    let ticket = state.new_ticket();
    let request = Rc::new(state.request(&intent));
    let types = state.type_source();
    effects.push(Effect::PlanLive(PlanLive { ticket, request: Request::clone(&request), types }));
    let activity = Activity { ticket, phase: format!("Reading {}", state.place()), reads: None };
    state.stage = Stage::Reading(Reading { intent, request, activity, then, replaces });
}

fn planned_live(state: &mut State, ticket: Ticket, outcome: Reply<Box<Outcome>>) {
    let Stage::Reading(reading) = &state.stage else { return };
    if reading.activity.ticket != ticket {
        return;
    }
    let Reading { intent, request, then, .. } = reading.clone();
    let review = Review::new(intent, request, outcome.map(|outcome| *outcome));
    state.stage = Stage::Reviewing(Reviewing {
        review,
        validation: Validation::NotAsked,
        second_opinion: SecondOpinion::NotAsked,
    });
    if then == Then::Confirm {
        ask_to_confirm(state);
    }
}

fn ask_to_confirm(state: &mut State) {
    if let Some(confirming) = state.stage.reviewing().and_then(Confirming::of) {
        page::close_dialog(state);
        state.stage = Stage::Confirming(confirming);
    }
}
