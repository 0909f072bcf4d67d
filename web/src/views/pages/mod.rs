//! One component for each address, and in `parts` what several of them share.

mod connection;
mod decisions;
mod demo;
mod deployments;
mod fetch_offer;
mod files;
mod home;
mod parameters;
mod parts;
mod plan;
mod run;
mod shared;

use armplan_web::model::route::Route;
use yew::prelude::*;

pub use self::connection::TokenCommand;
use super::context::use_model;
use super::explore::ExplorePage;
use super::ui::{EmptyState, Icon, LinkButton, Look, Page};

/// The page of the present address. Each is a component of its own, so nothing of one, such as its
/// scroll position, carries over to the next. The graph is a view of the plan.
#[component]
pub fn CurrentPage() -> Html {
    match use_model().route.clone() {
        Route::Home => html! { <home::HomePage /> },
        Route::Files => html! { <files::FilesPage /> },
        Route::Parameters => html! { <parameters::ParametersPage /> },
        Route::Plan | Route::Graph => html! { <plan::PlanPage /> },
        Route::Decisions => html! { <decisions::DecisionsPage /> },
        Route::Run => html! { <run::RunPage /> },
        Route::Connection => html! { <connection::ConnectionPage /> },
        Route::Deployments => html! { <deployments::DeploymentsPage /> },
        Route::Demo => html! { <demo::DemoPage /> },
        Route::Explore(screen, sight) => html! { <ExplorePage {screen} {sight} /> },
        Route::Shared(fragment) => html! { <shared::SharedPlanPage {fragment} /> },
        Route::PlanFile => html! { <shared::PlanFilePage /> },
        Route::Uri(url) => html! { <fetch_offer::FetchOfferPage {url} /> },
        Route::NotFound => not_found(),
    }
}

fn not_found() -> Html {
    html! {
        <Page title="Not found">
            <EmptyState
                icon={Icon::Search}
                title="There is no such page"
                message="If this was a link to a plan, its beginning was damaged on the way."
            >
                <LinkButton label="Go home" look={Look::Primary} to={Route::Home} />
            </EmptyState>
        </Page>
    }
}

/// In place of a page that needs a template.
fn nothing_open(title: &'static str) -> Html {
    html! {
        <Page {title}>
            <EmptyState
                icon={Icon::FolderOpen}
                title="No template is open"
                message="Open a template or one of the examples, and its plan appears at once."
            >
                <LinkButton label="Open a template" look={Look::Primary} to={Route::Home} />
            </EmptyState>
        </Page>
    }
}
