//! Adding findings to the offline plan. The planner makes that plan without any, since the checks
//! are not part of the first download.

use std::rc::Rc;

use armplan_format::{Finding, Request};

use super::{Effects, page, planning};
use crate::model::checks::AskedCheck;
use crate::model::review::Review;
use crate::model::settings::Setting;
use crate::model::state::{Dialog, Evaluation};
use crate::model::{Effect, State};
use crate::protocol::Reply;
use crate::protocol::checker::{Check, CheckResult};

/// Messages about checks.
#[derive(Clone)]
pub enum CheckMessage {
    /// The checker has answered [`Effect::Check`].
    Checked(Reply<CheckResult>),
    /// Gives or withdraws consent to fetch the exact types from GitHub.
    UsePublishedTypes(bool),
    /// Fetches once more the types that did not come.
    TryAgain,
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: CheckMessage) {
    match message {
        CheckMessage::Checked(reply) => checked(state, effects, reply),
        CheckMessage::UsePublishedTypes(consent) => {
            page::close_dialog(state);
            page::set(state, effects, Setting::PublishedTypes(consent));
            check_afresh(state, effects);
        }
        CheckMessage::TryAgain => {
            state.checks.attempt += 1;
            check_afresh(state, effects);
        }
    }
}

fn check_afresh(state: &mut State, effects: &mut Effects) {
    state.checks.troubles = None;
    check(state, effects);
    planning::read_again(state, effects);
}

/// Has the offline plan checked, now or when the checker is free.
pub fn check(state: &mut State, effects: &mut Effects) {
    if let Some((asked, reply)) = state.checks.early.take() {
        return take_in(state, effects, asked, reply);
    }
    if let Some(review) = state.offline.review.as_ref().filter(|review| review.plan.is_some()) {
        ask(state, effects, review.request.clone());
    }
}

/// Has a request checked while it is still being planned. The first plan does not wait for the
/// checker's download, so this starts only once that has answered.
pub fn check_ahead(state: &mut State, effects: &mut Effects, request: Rc<Request>) {
    state.checks.early = None;
    if state.checks.troubles.is_some() {
        ask(state, effects, request);
    }
}

fn ask(state: &mut State, effects: &mut Effects, request: Rc<Request>) {
    if state.checks.asked.is_none() {
        let types = state.type_source();
        let call = Check { request: Request::clone(&request), types: types.clone() };
        state.checks.asked = Some((request, types));
        effects.push(Effect::Check(call));
    }
}

/// The findings that a new offline plan shows until its own have come, so that none flickers.
pub fn standing_findings(state: &State) -> Vec<Finding> {
    state.offline.plan().map(|plan| plan.findings.clone()).unwrap_or_default()
}

fn checked(state: &mut State, effects: &mut Effects, reply: Reply<CheckResult>) {
    let Some(asked) = state.checks.asked.take() else { return };
    match &state.offline.evaluation {
        Evaluation::Asked { request, .. } if Rc::ptr_eq(request, &asked.0) => {
            state.checks.early = Some((asked, reply));
        }
        _ => take_in(state, effects, asked, reply),
    }
}

fn take_in(state: &mut State, effects: &mut Effects, asked: AskedCheck, reply: Reply<CheckResult>) {
    let (request, types) = asked;
    let Some(review) = state.offline.review.clone() else { return };
    if !Rc::ptr_eq(&review.request, &request) || types != state.type_source() {
        return check(state, effects);
    }
    let CheckResult { findings, plan, troubles } =
        reply.unwrap_or_else(|cause| CheckResult { troubles: vec![cause], ..Default::default() });
    state.checks.troubles = Some(troubles.into());
    if review.plan.as_ref().is_some_and(|shown| shown.findings != findings || plan.is_some()) {
        let mut checked = Review::clone(&review);
        checked.plan = plan.or(checked.plan);
        if let Some(plan) = &mut checked.plan {
            Rc::make_mut(plan).set_findings(findings);
        }
        let checked = state.offline.review.insert(Rc::new(checked));
        if let Some(Dialog::Share(shared)) = &mut state.dialog
            && Rc::ptr_eq(shared, &review)
        {
            *shared = checked.clone();
        }
    }
}
