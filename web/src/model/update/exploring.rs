//! Reading what is in Azure for the screens that explore it, and the ways from there to a plan.

use std::rc::Rc;
use std::time::Duration;

use armplan_format::{Job, Leftovers, Receipt, Request};
use armplan_planner::explore::TakenOver;
use armplan_resource::ResourceId;

use super::feedback::{fail, inform, settle, submit};
use super::{Effects, azure, connection, page, planning, projects};
use crate::explore::{Screen, Sight};
use crate::model::exploring::{Exploring, Pace, Survey, Work};
use crate::model::files::{Content, FileRef, Version};
use crate::model::present::words::sentence;
use crate::model::project::Project;
use crate::model::review::Intent;
use crate::model::route::Route;
use crate::model::stage::{Activity, Then};
use crate::model::state::Form;
use crate::model::{Effect, Stage, State};
use crate::protocol::Reply;
use crate::protocol::explore::{ExportTable, FindDrift, GatherLeftovers, Scan, TakeOver};
use crate::protocol::runner::{Cancel, DemoControl, News, Ticket};

const REST: Duration = Duration::from_millis(500);

/// Messages about what is in Azure already.
#[derive(Clone)]
pub enum ExploreMessage {
    /// Connects to the demo subscription, gives it the sample estate, and shows that.
    ShowSample,
    /// Changes the search, a filter, the order or the page, with no new entry in the history.
    Adjust(Rc<Sight>),
    /// Stops reading. What has been read stays on show.
    Cancel,
    /// The runner has answered [`Effect::Scan`] or [`Effect::FindDrift`].
    Ended(Ticket, Reply<()>),
    /// The table may be asked for again.
    Rested,
    /// Adds these to the clean-up, or takes them out.
    Pick {
        ids: Vec<ResourceId>,
        is_picked: bool,
    },
    PlanCleanUp,
    /// The runner has answered [`Effect::GatherLeftovers`].
    Gathered(Reply<Leftovers>),
    /// Downloads the resources on show, of all pages.
    Export,
    /// The runner has answered [`Effect::ExportTable`].
    Exported(Screen, Reply<String>),
    /// Makes a project of a past deployment or a stack.
    TakeOver(TakeOver),
    /// The runner has answered [`Effect::TakeOver`].
    TakenOver(ResourceId, Box<Reply<TakenOver>>),
}

impl ExploreMessage {
    pub fn adjust(sight: Sight) -> Self {
        Self::Adjust(Rc::new(sight))
    }
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: ExploreMessage) {
    match message {
        ExploreMessage::ShowSample => show_sample(state, effects),
        ExploreMessage::Adjust(sight) => {
            if let Route::Explore(_, shown) = &mut state.route {
                *shown = sight;
            }
        }
        ExploreMessage::Cancel => cancel(&mut state.exploring, effects),
        ExploreMessage::Ended(ticket, reply) => {
            if let Some(work) = work_with(state, ticket) {
                *work = reply.map_or_else(|error| Work::Failed(sentence(&error)), |()| Work::Done);
                state.exploring.revision.advance();
            }
        }
        ExploreMessage::Rested => {
            if std::mem::take(&mut state.exploring.pace) == Pace::Behind {
                show_more(&mut state.exploring, effects);
            }
        }
        ExploreMessage::Pick { ids, is_picked } => {
            let picked = Rc::make_mut(&mut state.exploring.picked);
            picked.retain(|id| !ids.contains(id));
            picked.extend(ids.into_iter().filter(|_| is_picked));
        }
        ExploreMessage::PlanCleanUp => {
            effects.push(Effect::GatherLeftovers(GatherLeftovers(state.exploring.picked.clone())));
        }
        // With no picks left, another reading has begun since they were sent.
        ExploreMessage::Gathered(Ok(_)) if state.exploring.picked.is_empty() => {}
        ExploreMessage::Gathered(Ok(leftovers)) => {
            let intent = state.intent_to_destroy_found(Job::clean_up(leftovers));
            planning::plan_live(state, effects, intent, Then::Review);
        }
        ExploreMessage::Export => {
            if let Route::Explore(screen, sight) = &state.route {
                effects.push(Effect::ExportTable(ExportTable(*screen, sight.clone())));
            }
        }
        ExploreMessage::Exported(screen, Ok(url)) => {
            let name = format!("{}.csv", &screen.path()[1..]);
            effects.push(Effect::DownloadBlob { name, url });
        }
        ExploreMessage::Gathered(Err(error)) | ExploreMessage::Exported(_, Err(error)) => {
            fail(state, error);
        }
        ExploreMessage::TakeOver(call) => {
            submit(state, Form::TakeOver, Ok(()));
            effects.push(Effect::TakeOver(call));
        }
        ExploreMessage::TakenOver(id, reply) => {
            // Whoever has gone elsewhere meanwhile no longer wants it.
            if state.is_busy(Form::TakeOver) {
                let started = reply.and_then(|taken| start_project(state, effects, &id, taken));
                settle(state, Form::TakeOver, started);
            }
        }
    }
}

/// Has the runner read whatever the screen on show needs and lacks.
pub fn follow(state: &mut State, effects: &mut Effects) {
    return_after_connecting(state, effects);
    let Route::Explore(screen, sight) = state.route.clone() else { return };
    state.exploring.scope = sight.scope.clone();
    if state.connection.is_none() || matches!(state.stage, Stage::Starting) {
        return;
    }
    // An id does not show what lies in a management group, so for one of those all is read.
    let subscription = sight.scope.as_ref().and_then(ResourceId::subscription_id);
    let root = subscription.unwrap_or_else(ResourceId::tenant);
    let serves = |survey: &&Survey| survey.of == state.azure_revision && survey.root.covers(&root);
    match state.exploring.survey.as_ref().filter(serves) {
        None => scan(state, effects, root),
        Some(Survey { scan: Work::Done, drift: None, .. }) if screen == Screen::Workloads => {
            let activity = begin(state);
            effects.push(Effect::FindDrift(FindDrift(activity.ticket)));
            if let Some(survey) = &mut state.exploring.survey {
                survey.drift = Some(Work::UnderWay(activity));
            }
        }
        Some(_) => {}
    }
}

fn return_after_connecting(state: &mut State, effects: &mut Effects) {
    match (&state.route, state.connection.is_some()) {
        (Route::Explore(..), false) => state.exploring.awaiting = Some(state.route.clone()),
        (Route::Connection, false) => {}
        (Route::Connection, true) => {
            if let Some(route) = state.exploring.awaiting.take() {
                page::go(state, effects, route);
            }
        }
        _ => state.exploring.awaiting = None,
    }
}

fn scan(state: &mut State, effects: &mut Effects, root: ResourceId) {
    cancel(&mut state.exploring, effects);
    let (activity, of) = (begin(state), state.azure_revision);
    let exploring = &mut state.exploring;
    let deleted = exploring.deleted.clone();
    effects.push(Effect::Scan(Scan { ticket: activity.ticket, scope: root.clone(), deleted }));
    exploring.survey = Some(Survey { root, of, scan: Work::UnderWay(activity), drift: None });
    // They were picked for reasons that may no longer hold.
    exploring.picked = Rc::default();
    exploring.revision.advance();
}

fn begin(state: &mut State) -> Activity {
    Activity {
        ticket: state.new_ticket(),
        phase: format!("Reading {}", state.place()),
        reads: None,
    }
}

fn cancel(exploring: &mut Exploring, effects: &mut Effects) {
    if let Some(work) = exploring.survey.as_mut().map(Survey::latest_mut)
        && let Some(ticket) = work.ticket()
    {
        effects.push(Effect::Cancel(Cancel(ticket)));
        *work = Work::Cancelled;
        exploring.revision.advance();
    }
}

fn work_with(state: &mut State, ticket: Ticket) -> Option<&mut Work> {
    let work = state.exploring.survey.as_mut()?.latest_mut();
    (work.ticket() == Some(ticket)).then_some(work)
}

/// Takes in the news if it is of a scan.
pub fn hear(state: &mut State, effects: &mut Effects, ticket: Ticket, news: &News) {
    let Some(Work::UnderWay(activity)) = work_with(state, ticket) else { return };
    activity.hear(news);
    match state.exploring.pace {
        _ if news.reads.is_none() => {}
        Pace::Ready => show_more(&mut state.exploring, effects),
        Pace::Resting | Pace::Behind => state.exploring.pace = Pace::Behind,
    }
}

fn show_more(exploring: &mut Exploring, effects: &mut Effects) {
    exploring.revision.advance();
    exploring.pace = Pace::Resting;
    effects.push(Effect::remind(REST, ExploreMessage::Rested));
}

/// The connection has changed. Nothing that was read or picked holds for another.
pub fn forget(state: &mut State, effects: &mut Effects) {
    cancel(&mut state.exploring, effects);
    let Exploring { revision, pace, awaiting, .. } = std::mem::take(&mut state.exploring);
    state.exploring = Exploring { revision, pace, awaiting, ..Exploring::default() };
}

/// A run has changed Azure, so the next look reads it again.
pub fn note_run(state: &mut State, receipt: &Receipt) {
    use armplan_format::State::{AlreadyGone, Deleted};
    let gone = receipt.results.iter().filter(|row| matches!(row.state, Deleted | AlreadyGone));
    state.exploring.deleted.extend(gone.filter_map(|row| row.id.known().cloned()));
    state.azure_revision.advance();
}

fn show_sample(state: &mut State, effects: &mut Effects) {
    if state.is_running() {
        return fail(state, "A run is under way. Open the sample when it has ended.");
    }
    connection::connect_to_demo(state, effects);
    azure::control_demo(state, effects, vec![DemoControl::Furnish]);
    let screen = match state.route {
        Route::Explore(screen, _) => screen,
        _ => Screen::Resources,
    };
    page::go(state, effects, Route::explore(screen, Sight::default()));
}

fn start_project(
    state: &mut State,
    effects: &mut Effects,
    id: &ResourceId,
    TakenOver { files, job, withheld }: TakenOver,
) -> Result<(), String> {
    let mut project = Project::of_request(id.name(), Request::of(vec![job]));
    for (path, text) in files {
        project.put(FileRef::new(Version::New, path), Some(Content::from_text(text)));
    }
    let environment = &mut project.environment;
    environment.keeps_workload = true;
    if state.is_demo() {
        environment.evidence_is_of_demo = true;
        environment.demo_group = environment.target.resource_group.clone();
    }
    projects::start(state, effects, project)?;
    if withheld.is_empty() {
        planning::plan_live(state, effects, Intent::Deploy, Then::Review);
    } else {
        page::go(state, effects, Route::Parameters);
        let names = withheld.join(", ");
        inform(
            state,
            format!("Azure does not give secure values back. Enter them again: {names}."),
        );
    }
    Ok(())
}
