//! One page for each address.

mod connection;
mod decisions;
mod demo;
mod deployments;
mod editor;
mod files;
mod guide;
mod home;
mod parameters;
mod plan;
mod preview;
mod run;
mod shared;
mod target;

use armplan_web::route::Route;
use yew::prelude::*;

use crate::state::State;
use crate::ui::*;
pub use connection::token_command;

pub fn current(state: &State) -> Html {
    // Nothing of one page, such as its scroll position, carries over to the next. The graph is a
    // view of the plan.
    let key = if state.route == Route::Graph { Route::Plan.title() } else { state.route.title() };
    html! { <><key={key}>{view(state)}</></> }
}

fn view(state: &State) -> Html {
    match &state.route {
        Route::Home => home::view(state),
        Route::Files => html! { <files::Files /> },
        Route::Parameters => parameters::view(state),
        Route::Plan | Route::Graph => plan::view(state),
        Route::Decisions => html! { <decisions::DecisionsPage /> },
        Route::Run => run::view(state),
        Route::Connection => html! { <connection::ConnectionPage /> },
        Route::Deployments => html! { <deployments::Deployments /> },
        Route::Demo => html! { <demo::Demo /> },
        Route::Shared(fragment) => html! { <shared::SharedPlan fragment={fragment.clone()} /> },
        Route::PlanFile => shared::plan_file(state),
        Route::Uri(url) => html! { <shared::OfferToFetch url={url.clone()} /> },
        Route::NotFound => {
            let message = "If this was a link to a plan, its beginning was damaged on the way.";
            let empty = empty_state(
                Icon::Search,
                "There is no such page",
                message,
                [button("Go home").primary().to(Route::Home)],
            );
            page("Not found", "", Vec::new(), "", vec![empty])
        }
    }
}

fn nothing_open(title: &str) -> Html {
    let message = "Open a template or one of the examples, and its plan appears at once.";
    let empty = empty_state(
        Icon::FolderOpen,
        "No template is open",
        message,
        [button("Open a template").primary().to(Route::Home)],
    );
    page(title, "", Vec::new(), "", vec![empty])
}
