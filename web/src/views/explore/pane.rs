//! The pane beside the table, and the links that its three kinds of content share.

use armplan_format::Job;
use armplan_resource::{ResourceId, Target};
use armplan_web::explore::{Opened, Screen};
use armplan_web::model::present::words::short_type;
use armplan_web::model::route::Route;
use armplan_web::model::stage::Then;
use armplan_web::model::{PageMessage, PlanMessage, State};
use yew::prelude::*;

use super::past::PastDetails;
use super::resource::ResourceDetails;
use super::workload::workload_details;
use super::{Here, PartProps};
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::plan::focus;
use crate::views::ui::{Busy, Button, Icon, IconButton, Section};

/// A longer list in the pane is cut here.
const MOST_LISTED: usize = 100;

/// It is a part of the address, so Back closes it and a link opens it.
#[component]
pub(super) fn Pane(PartProps { here, table }: &PartProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    use_effect_with((here.sight.open.clone(), here.sight.workload.clone()), |_| {
        focus(&[".details-body"]);
    });
    let Some(id) = &here.sight.open else { return Html::default() };
    let (name, kind) = match &here.sight.workload {
        Some(name) => (name.clone(), "Workload".into()),
        None => (id.full_name(), id.resource_type()),
    };
    let is_current = table.sight.opening(id, here.sight.workload.as_deref()) == table.sight;
    let content = match table.opened.clone().filter(|_| is_current) {
        Some(Opened::Resource { item, links }) => html! {
            <ResourceDetails key={id.key()} here={here.clone()} {item} {links} />
        },
        Some(Opened::Past(past)) => html! { <PastDetails here={here.clone()} {past} /> },
        Some(Opened::Workload { report, is_compared }) => {
            workload_details(&state, here, (&report, is_compared), &dispatch)
        }
        None if table.is_whole && is_current => html! {
            <p>{"It was not found. It may be gone, or lie outside what has been read."}</p>
        },
        None => html! { <Busy label="Looking for it…" /> },
    };
    let close = PageMessage::Go(Route::explore(here.screen, here.sight.closed()));
    let onclose = dispatch.on(close).reform(|()| focus(&[".listing .open a", ".search input"]));
    let onkeydown = {
        let onclose = onclose.clone();
        move |event: KeyboardEvent| {
            if event.key() == "Escape" {
                onclose.emit(());
            }
        }
    };
    html! {
        <aside class="details" aria-label="Details" {onkeydown}>
            <header>
                <div><h2>{&name}</h2><p class="muted">{kind}</p></div>
                <IconButton icon={Icon::Dismiss} name="Close the details" onclick={onclose} />
            </header>
            <div class="details-body" tabindex="0" role="group" aria-label={name}>{content}</div>
        </aside>
    }
}

/// A link that opens something on one of the screens.
pub(super) fn link(here: &Here, screen: Screen, id: &ResourceId, workload: Option<&str>) -> Html {
    let href = Route::explore(screen, here.sight_on(screen).opening(id, workload)).href();
    html! { <a class="link" {href}>{workload.map_or_else(|| id.full_name(), str::to_owned)}</a> }
}

/// A link to a resource, with its type.
pub(super) fn resource_link(here: &Here, id: &ResourceId) -> Html {
    let screen = if here.screen.lists_resources() { here.screen } else { Screen::Resources };
    html! {
        <>
            {link(here, screen, id, None)}
            <small class="muted">{format!(" {}", short_type(&id.resource_type()))}</small>
        </>
    }
}

/// A section that lists `items`. There is none without any.
pub(super) fn list<T>(title: &'static str, items: &[T], draw: &dyn Fn(&T) -> Html) -> Html {
    html! {
        if !items.is_empty() {
            <Section {title}>
                <ul class="plain">
                    for item in items.iter().take(MOST_LISTED) {
                        <li>{draw(item)}</li>
                    }
                    if items.len() > MOST_LISTED {
                        <li class="muted">{format!("and {} more", items.len() - MOST_LISTED)}</li>
                    }
                </ul>
            </Section>
        }
    }
}

/// `job` says what in `scope` is to be destroyed.
pub(super) fn destroy(state: &State, scope: &ResourceId, job: Job, dispatch: &Dispatch) -> Html {
    let label =
        if job.workload.is_some() { "Plan to destroy the workload" } else { "Plan to destroy" };
    let job = Job { target: Target::of(scope), scope: scope.scope_kind(), ..job };
    let plan =
        PlanMessage::PlanLive { intent: state.intent_to_destroy_found(job), then: Then::Review };
    html! {
        <Button
            {label}
            icon={Icon::Delete}
            disabled={state.is_running()}
            onclick={dispatch.on(plan)}
        />
    }
}
