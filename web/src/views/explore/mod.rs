//! The screens that show what is in Azure already. They share one table and one pane.

mod pane;
mod past;
mod resource;
mod status;
mod table;
mod toolbar;
mod workload;

use std::rc::Rc;

use armplan_web::explore::{Screen, Sight, Table};
use armplan_web::model::exploring::Work;
use armplan_web::model::present::words::count;
use armplan_web::model::route::Route;
use armplan_web::model::{AzureMessage, ExploreMessage, State};
use armplan_web::protocol::explore::ShowTable;
use yew::prelude::*;

use super::context::{Dispatch, Same, use_dispatch, use_latest, use_model};
use super::ui::{Body, Button, EmptyState, Icon, LinkButton, Look, Note, Page, Tone};

/// Where the user is. Every link on these screens is made from it.
#[derive(Clone, PartialEq, Properties)]
pub struct Here {
    pub screen: Screen,
    pub sight: Rc<Sight>,
}

impl Here {
    /// The address of another sight of this screen.
    fn href(&self, sight: Sight) -> String {
        Route::explore(self.screen, sight).href()
    }

    /// What to open something on another screen from: the same scope, with no filters.
    fn sight_on(&self, screen: Screen) -> Sight {
        if screen == self.screen {
            Sight::clone(&self.sight)
        } else {
            Sight::of(self.sight.scope.clone())
        }
    }
}

pub fn icon(screen: Screen) -> Icon {
    match screen {
        Screen::Resources => Icon::Cube,
        Screen::LeftBehind => Icon::Broom,
        Screen::Workloads => Icon::Layer,
        Screen::History => Icon::History,
    }
}

fn subtitle(screen: Screen) -> &'static str {
    match screen {
        Screen::Resources => "What is there, and whose it is.",
        Screen::LeftBehind => "What nobody seems to use. A plan reads each again before it goes.",
        Screen::Workloads => "What armplan has applied, and how Azure differs from that now.",
        Screen::History => "The deployments and stacks of any tool.",
    }
}

#[component]
pub fn ExplorePage(here: &Here) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let (title, subtitle) = (here.screen.title(), subtitle(here.screen));
    if state.connection.is_none() {
        return html! { <Page {title} {subtitle}>{not_connected(here.screen, &dispatch)}</Page> };
    }
    let commands = commands(&state, here.screen, &dispatch);
    html! {
        <Page {title} {subtitle} {commands} body={Body::Fill}>
            <Listing key={title} ..here.clone() />
        </Page>
    }
}

fn not_connected(screen: Screen, dispatch: &Dispatch) -> Html {
    let sample = dispatch.on(ExploreMessage::ShowSample);
    html! {
        <EmptyState
            icon={icon(screen)}
            title="Not connected"
            message="Connect to see what is in your subscriptions. It takes a reader's rights, and \
                     changes nothing."
        >
            <LinkButton label="Connect to Azure" look={Look::Primary} to={Route::Connection} />
            <Button label="Explore a sample estate" onclick={sample} />
        </EmptyState>
    }
}

fn commands(state: &State, screen: Screen, dispatch: &Dispatch) -> Html {
    let command = |icon: Icon, label: &'static str, disabled: bool, onclick: Callback<()>| {
        html! { <Button {label} {icon} look={Look::Subtle} {disabled} {onclick} /> }
    };
    let picked = &state.exploring.picked;
    let label = match picked.len() {
        0 => "Plan to delete".into(),
        some => format!("Plan to delete {}", count(some, "resource")),
    };
    let clear = ExploreMessage::Pick { ids: picked.iter().cloned().collect(), is_picked: false };
    // A file would not say that it lacks rows.
    let is_whole = state.exploring.survey.as_ref().is_some_and(|it| matches!(it.scan, Work::Done));
    let export = dispatch.on(ExploreMessage::Export);
    let sample = dispatch.on(ExploreMessage::ShowSample);
    html! {
        <>
            if screen == Screen::LeftBehind {
                <Button
                    {label}
                    icon={Icon::Delete}
                    look={Look::Primary}
                    disabled={picked.is_empty() || state.is_running()}
                    onclick={dispatch.on(ExploreMessage::PlanCleanUp)}
                />
                {command(Icon::Dismiss, "Select none", picked.is_empty(), dispatch.on(clear))}
            }
            {command(Icon::ArrowSync, "Refresh", false, dispatch.on(AzureMessage::Refresh))}
            if screen.lists_resources() {
                {command(Icon::ArrowDownload, "Export to CSV", !is_whole, export)}
            }
            if state.is_demo() {
                {command(Icon::Beaker, "Load the sample estate", state.is_running(), sample)}
            }
        </>
    }
}

#[component]
fn Listing(here: &Here) -> Html {
    let state = use_model();
    let screen = here.screen;
    let key = (here.sight.clone(), state.exploring.revision);
    let answer = use_latest(key, move |(sight, _)| ShowTable(screen, sight.clone()));
    let (table, error) = match answer {
        Some(Ok(table)) => (table, None),
        other => (Rc::new(Table::default()), other.and_then(Result::err)),
    };
    html! {
        <div class="plan-view">
            <div class="plan-main">
                <div class="notices">
                    if let Some(text) = error {
                        <Note tone={Tone::Error} {text} />
                    }
                    {status::stopped(state.exploring.survey.as_ref())}
                    {status::gaps(&table)}
                </div>
                <toolbar::Toolbar here={here.clone()} table={Same(table.clone())} />
                <table::Rows here={here.clone()} table={Same(table.clone())} />
                <status::Footer here={here.clone()} table={Same(table.clone())} />
            </div>
            <pane::Pane here={here.clone()} table={Same(table)} />
        </div>
    }
}

/// The parts of a screen all take these.
#[derive(PartialEq, Properties)]
struct PartProps {
    here: Here,
    table: Same<Table>,
}
