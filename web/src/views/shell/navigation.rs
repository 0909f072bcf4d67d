//! The list of pages at the side, and the breadcrumb.

use armplan_web::explore::Screen;
use armplan_web::model::route::Route;
use armplan_web::model::viewing::View;
use armplan_web::model::{State, ViewMessage};
use yew::prelude::*;

use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::explore;
use crate::views::ui::Icon;

#[derive(PartialEq, Properties)]
pub struct NavigationProps {
    pub onclick: Callback<MouseEvent>,
}

/// `index.html` lists the same links, and a browser test holds the two against each other.
#[component]
pub fn Navigation(NavigationProps { onclick }: &NavigationProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let has_errors = state.offline.review.as_ref().is_some_and(|review| review.errors() > 0);
    let link = |route: Route, icon: Icon| {
        let current = (state.route.title() == route.title()).then_some("page");
        let href = state.address_of(route.clone()).href();
        html! {
            <a {href} aria-current={current} title={route.title()}>
                {icon.html()}
                <span>{route.title()}</span>
                if route == Route::Files && has_errors {
                    <i class="dot" aria-hidden="true" />
                } else if route == Route::Run && state.is_running() {
                    <i class="spinner" aria-hidden="true" />
                }
            </a>
        }
    };
    html! {
        <nav class="side" aria-label="Main" {onclick}>
            {link(Route::Home, Icon::Home)}
            if let Some(href) = address_of_sent_plan(&state) {
                {sent_plan(&state, &href, &dispatch)}
            } else {
                <p>{"Project"}</p>
                {link(Route::Files, Icon::Code)}
                {link(Route::Parameters, Icon::Options)}
                {link(Route::Plan, Icon::TextBulletListLtr)}
                {link(Route::Graph, Icon::Flowchart)}
                {link(Route::Decisions, Icon::TaskListSquareLtr)}
                {link(Route::Run, Icon::Play)}
            }
            <p>{"Azure"}</p>
            {link(Route::Connection, Icon::PlugConnected)}
            {link(Route::Deployments, Icon::Rocket)}
            {link(Route::Demo, Icon::Beaker)}
            <p>{"Explore"}</p>
            for screen in Screen::ALL {
                {link(state.exploring.route_to(screen), explore::icon(screen))}
            }
        </nav>
    }
}

fn address_of_sent_plan(state: &State) -> Option<String> {
    match &state.route {
        Route::Shared(fragment) => Some(format!("#{fragment}")),
        Route::PlanFile if state.plan_file.is_some() => Some(Route::PlanFile.href()),
        _ => None,
    }
}

/// While a plan from someone else is on show, Plan and Graph are its own. One link leads back to
/// the user's project.
fn sent_plan(state: &State, href: &str, dispatch: &Dispatch) -> Html {
    let link = |view: View, icon: Icon, title: &'static str| {
        let current = (state.viewing.sent_view == view).then_some("page");
        let onclick = dispatch.callback(move |event: MouseEvent| {
            event.prevent_default();
            ViewMessage::ShowSent(view)
        });
        html! {
            <a href={href.to_owned()} aria-current={current} {title} {onclick}>
                {icon.html()}<span>{title}</span>
            </a>
        }
    };
    let own = state.address_of(if state.is_running() { Route::Run } else { Route::Plan });
    html! {
        <>
            <p>{state.route.title()}</p>
            {link(View::List, Icon::TextBulletListLtr, "Plan")}
            {link(View::Graph, Icon::Flowchart, "Graph")}
            if state.project.has_work() {
                <p>{"Your project"}</p>
                <a href={own.href()} title={state.project.title().to_owned()}>
                    {Icon::FolderOpen.html()}<span>{state.project.title()}</span>
                </a>
            }
        </>
    }
}

/// A clean-up's plan has nothing to do with the project that is open.
fn is_clean_up(state: &State) -> bool {
    state.route.shows_own_plan() && state.is_cleaning_up()
}

/// The way from Home to the page on show.
#[component]
pub fn Breadcrumb() -> Html {
    let state = use_model();
    if state.route == Route::Home {
        return Html::default();
    }
    html! {
        <nav class="breadcrumb" aria-label="Breadcrumb">
            <a href={Route::Home.href()}>{"Home"}</a>
            {Icon::ChevronRight.html()}
            if state.route.is_in_project() && state.project.has_work() && !is_clean_up(&state) {
                <a href={state.address_of(Route::Files).href()}>{state.project.title()}</a>
                {Icon::ChevronRight.html()}
            }
            <span aria-current="page">{state.route.title()}</span>
        </nav>
    }
}
