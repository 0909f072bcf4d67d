//! Starting, following, cancelling and resuming a run.

use std::rc::Rc;

use armplan_format::{Consents, Decision, Journal, Receipt, Refusal, Request, Template, Workload};

use super::feedback::fail;
use super::{Effects, connection, editing, exploring, guiding, page, planning, saving};
use crate::model::edit::spend_consents;
use crate::model::environment::Typed;
use crate::model::present::environments::chosen_name;
use crate::model::present::projects::other_owner;
use crate::model::review::Intent;
use crate::model::route::Route;
use crate::model::stage::{Activity, Ended, Rows, Run, Running};
use crate::model::{Effect, Stage, State, history};
use crate::protocol::Reply;
use crate::protocol::runner::{Apply, Cancel, DEMO_ENDPOINT, News, Resume, Ticket};

/// Messages about runs and their journals.
#[derive(Clone)]
pub enum RunMessage {
    /// The user confirms the plan, having typed this as the deployment's name.
    Confirm { typed: String },
    /// Goes on with a run that stopped.
    Resume(Rc<Journal>),
    /// Asks the run to start nothing more.
    Cancel,
    /// The run, the scan or the live plan with this ticket has got further.
    Progress(Ticket, News),
    /// The runner has answered [`Effect::Apply`] or [`Effect::Resume`].
    Ended(Box<Reply<Result<Receipt, Refusal>>>),
    /// Gives up on a run that stopped. The record in Azure still knows what it did.
    Discard(Rc<Journal>),
    /// The stored journals. `after_success` is whether a run has just succeeded.
    JournalsRead { texts: Vec<String>, after_success: bool },
    /// Whether another tab has a run under way.
    Elsewhere(bool),
    /// What came of [`Effect::DeleteJournal`].
    JournalDeleted(Result<(), String>),
    /// The runner cannot store the journal, for this reason.
    JournalNotStored(String),
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: RunMessage) {
    match message {
        RunMessage::Confirm { typed } => apply(state, effects, &typed),
        RunMessage::Resume(_) | RunMessage::Discard(_) if state.runs_elsewhere => {}
        RunMessage::Resume(journal) => resume(state, effects, journal),
        RunMessage::Cancel => {
            if let Stage::Running(running) = &mut state.stage {
                running.cancelling = true;
                effects.push(Effect::Cancel(Cancel(running.activity.ticket)));
            }
        }
        RunMessage::Progress(ticket, news) => {
            exploring::hear(state, effects, ticket, &news);
            progress(state, ticket, news);
        }
        RunMessage::Ended(reply) => ended(state, effects, *reply),
        RunMessage::Discard(journal) => {
            effects.push(Effect::DeleteJournal(journal.receipt.run.clone()));
        }
        RunMessage::JournalsRead { texts, after_success } => {
            read_journals(state, &texts);
            if after_success {
                delete_overtaken_journals(state, effects);
            }
        }
        RunMessage::Elsewhere(runs) => {
            if state.runs_elsewhere && !runs {
                // That run has changed or removed its journal since it was read.
                state.journals.clear();
                effects.push(Effect::ReadJournals { after_success: false });
            }
            state.runs_elsewhere = runs;
        }
        RunMessage::JournalDeleted(Ok(())) => {
            effects.push(Effect::ReadJournals { after_success: false });
        }
        RunMessage::JournalDeleted(Err(cause)) => fail(state, cause),
        RunMessage::JournalNotStored(cause) => fail(
            state,
            format!(
                "The run's journal cannot be stored ({cause}). If this tab closes, plan and apply \
                 again."
            ),
        ),
    }
}

fn apply(state: &mut State, effects: &mut Effects, typed: &str) {
    let Stage::Confirming(confirming) = &state.stage else { return };
    if !confirming.is_confirmed_by(typed) {
        return;
    }
    let review = confirming.reviewing().review.clone();
    let plan = confirming.plan().clone();
    let rows = Rc::new(vec![None; plan.changes.len()]);
    let run = Run { plan: plan.clone(), intent: review.intent.clone(), rows };
    let ticket = start(state, effects, run);
    let request = Request::clone(&review.request);
    effects.push(Effect::Apply(Apply { ticket, request, plan, types: state.type_source() }));
}

fn resume(state: &mut State, effects: &mut Effects, journal: Rc<Journal>) {
    if state.is_running() {
        return;
    }
    if let Some(owner) = other_owner(state, &journal) {
        return fail(state, format!("That run is of {}. Open that, then resume.", owner.title()));
    }
    if let Some(path) = lacking_file(state, &journal) {
        return fail(state, format!("That run needs {path}. Open it again, then resume."));
    }
    if journal.endpoint == DEMO_ENDPOINT {
        connection::connect_to_demo(state, effects);
    }
    if !is_connected_for(state, &journal) {
        fail(state, format!("Connect to {} first, then resume.", journal.endpoint));
        return page::go(state, effects, Route::Connection);
    }
    let mut request = journal.plan.request.clone().unwrap_or_default();
    if let Some(template) = request.inputs.jobs.first().and_then(|job| job.template.as_ref())
        && !state.project.environment.is_for(Some(template))
    {
        // Its secrets are not those of the environment that is chosen now.
        let mut files = template.clone();
        files.parameters.retain(|parameter| parameter.path().is_some());
        editing::edit(state, effects, |project| project.choose(Some(files)));
    }
    add_secrets(&mut request, state);
    add_cautions(&mut request.consents, &state.project.consents);
    let intent = match (journal.plan.destroy, request.inputs.jobs.first()) {
        (false, _) => Intent::Deploy,
        (true, Some(job)) => Intent::DestroyPicked(Rc::new(job.clone())),
        (true, None) => Intent::Destroy,
    };
    let run = Run { plan: Rc::new(journal.plan.clone()), intent, rows: rows_of(&journal.receipt) };
    let ticket = start(state, effects, run);
    effects.push(Effect::Resume(Resume { ticket, request, journal, types: state.type_source() }));
}

/// A journal holds no files, and they may have been removed since.
fn lacking_file<'a>(state: &State, journal: &'a Journal) -> Option<&'a str> {
    let jobs = &journal.plan.request.as_ref()?.inputs.jobs;
    let mut paths = jobs.iter().flat_map(|job| &job.template).flat_map(Template::paths);
    paths.find(|path| !state.project.files.contains_key(*path))
}

fn is_connected_for(state: &State, journal: &Journal) -> bool {
    let endpoint = state.connection.as_ref().map(|connection| &connection.endpoint);
    endpoint.is_some_and(|endpoint| endpoint.eq_ignore_ascii_case(&journal.endpoint))
}

/// A journal holds no secrets. Those that the user has entered again are added.
fn add_secrets(request: &mut Request, state: &State) {
    if let Some(template) = request.inputs.jobs.first_mut().and_then(|job| job.template.as_mut()) {
        let secrets = state.project.environment.values.iter().filter(|typed| !typed.is_plain());
        template.parameters.extend(secrets.map(Typed::parameter));
    }
    request.secrets = state.request(&Intent::Deploy).secrets;
}

/// A resume has no review, so of what has been decided since it takes only what keeps a resource.
fn add_cautions(resumed: &mut Consents, today: &Consents) {
    resumed.no_delete |= today.no_delete;
    for id in today.decisions.ids(Decision::Detach) {
        resumed.decisions.add(Decision::Detach, id.clone());
    }
    for id in today.decisions.ids(Decision::Protect) {
        resumed.decisions.withdraw(Decision::Unprotect, id);
        resumed.decisions.add(Decision::Protect, id.clone());
    }
}

fn rows_of(receipt: &Receipt) -> Rc<Rows> {
    Rc::new(receipt.results.iter().map(|row| Some(Rc::new(row.clone()))).collect())
}

/// Spends the consents, enters [`Stage::Running`], and returns the ticket to call the runner with.
fn start(state: &mut State, effects: &mut Effects, run: Run) -> Ticket {
    let endpoint = state.connection.as_ref().map(|it| it.endpoint.clone()).unwrap_or_default();
    let environment =
        chosen_name(state).filter(|_| !matches!(run.intent, Intent::DestroyPicked(_)));
    editing::edit(state, effects, |project| {
        spend_consents(&mut project.consents);
        history::begin(&mut project.runs, &run.plan, &endpoint, environment);
    });
    let ticket = state.new_ticket();
    let phase = "Checking that the plan still holds".into();
    let activity = Activity { ticket, phase, reads: None };
    state.stage = Stage::Running(Running { run, activity, cancelling: false });
    state.toast = None;
    page::close_dialog(state);
    page::go(state, effects, Route::Run);
    ticket
}

fn progress(state: &mut State, ticket: Ticket, news: News) {
    match &mut state.stage {
        Stage::Reading(reading) if reading.activity.ticket == ticket => {
            reading.activity.hear(&news);
        }
        Stage::Running(running) if running.activity.ticket == ticket => {
            running.activity.hear(&news);
            let rows = Rc::make_mut(&mut running.run.rows);
            for (index, row) in news.rows {
                if let Some(slot) = rows.get_mut(index) {
                    *slot = Some(row);
                }
            }
        }
        _ => {}
    }
}

fn ended(state: &mut State, effects: &mut Effects, reply: Reply<Result<Receipt, Refusal>>) {
    let Stage::Running(running) = &state.stage else { return };
    let mut run = running.run.clone();
    let result = match reply {
        Ok(result) => result,
        Err(message) => Err(Refusal { message, ..Refusal::default() }),
    };
    if let Ok(receipt) = &result {
        run.rows = rows_of(receipt);
        exploring::note_run(state, receipt);
    }
    let after_success = result.as_ref().is_ok_and(|receipt| receipt.succeeded);
    if result.as_ref().is_ok_and(|receipt| receipt.stopped.is_none()) {
        guiding::note_run(state, effects, &run.intent);
    }
    let id = state.project.id.clone();
    saving::change(state, effects, &id, |project| history::end(&mut project.runs, &result));
    state.last_run = Some(Rc::new(Ended { run, result }));
    state.stage = Stage::Editing;
    planning::invalidate(state, effects);
    effects.push(Effect::ReadJournals { after_success });
}

fn read_journals(state: &mut State, texts: &[String]) {
    state.journals.clear();
    for text in texts {
        match Journal::from_json(text) {
            Ok(journal) => state.journals.push(Rc::new(journal)),
            Err(error) => fail(state, format!("A stopped run cannot be resumed: {error}")),
        }
    }
}

/// A run that succeeded leaves nothing for earlier ones of its workloads to resume.
fn delete_overtaken_journals(state: &State, effects: &mut Effects) {
    let Some(succeeded) = &state.last_run else { return };
    let was_run = |workload: &Workload| {
        let mut own = succeeded.run.plan.workloads.iter();
        own.any(|own| own.name == workload.name && own.scope == workload.scope)
    };
    for journal in &state.journals {
        if is_connected_for(state, journal) && journal.plan.workloads.iter().all(was_run) {
            effects.push(Effect::DeleteJournal(journal.receipt.run.clone()));
        }
    }
}
