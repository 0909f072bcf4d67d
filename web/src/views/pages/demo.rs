//! What the demo subscription holds, as the portal would list it.

use armplan_resource::ResourceId;
use armplan_web::model::AzureMessage;
use armplan_web::model::present::words::short_type;
use armplan_web::protocol::runner::{DemoControl, ListDemo};
use yew::prelude::*;

use crate::views::context::{Answer, Dispatch, use_dispatch, use_model, use_query};
use crate::views::ui::{Body, Busy, Button, Icon, IconButton, Look, Note, Page, Section, Tone};

const MAX_LISTED: usize = 500;

/// Lists the demo subscription by resource group, whatever the page is connected to.
#[component]
pub fn DemoPage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let ids = use_query(Some((state.azure_revision, state.is_running())), |_| ListDemo);
    let subtitle = "A simulated Azure inside this page. Delete something by hand, and see what \
                    the next plan makes of it.";
    let commands = html! {
        <>
            <Button
                label="Refresh"
                icon={Icon::ArrowSync}
                look={Look::Subtle}
                onclick={dispatch.on(AzureMessage::Refresh)}
            />
            <Button
                label="Reset"
                icon={Icon::ArrowReset}
                look={Look::Subtle}
                disabled={state.is_running()}
                onclick={dispatch.on(AzureMessage::ControlDemo(DemoControl::Reset))}
            />
        </>
    };
    let content = match &*ids {
        Answer::NotAsked | Answer::Waiting => html! { <Busy label="Loading the simulator…" /> },
        Answer::Failed(error) => html! { <Note tone={Tone::Error} text={error.clone()} /> },
        Answer::Ready(ids) => groups(ids, &dispatch),
    };
    html! {
        <Page title="Demo subscription" {subtitle} {commands} body={Body::Form}>
            <div class="form wide">{content}</div>
        </Page>
    }
}

fn groups(ids: &[ResourceId], dispatch: &Dispatch) -> Html {
    let (scopes, resources): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| id.scope_kind().is_some());
    let group = |group: &ResourceId| {
        let members: Vec<_> = resources.iter().copied().filter(|id| group.contains(id)).collect();
        html! {
            <Section title={group.name().to_owned()}>
                if members.is_empty() {
                    <p class="muted">{"This resource group is empty."}</p>
                } else {
                    {rows(&members, dispatch)}
                }
            </Section>
        }
    };
    let outside: Vec<_> =
        resources.iter().copied().filter(|id| id.resource_group().is_none()).collect();
    html! {
        <>
            {for scopes.into_iter().filter(|scope| scope.resource_group().is_some()).map(group)}
            if !outside.is_empty() {
                <Section title="Outside any group">{rows(&outside, dispatch)}</Section>
            }
        </>
    }
}

fn rows(ids: &[&ResourceId], dispatch: &Dispatch) -> Html {
    html! {
        <ul class="rows">
            {for ids.iter().take(MAX_LISTED).map(|id| row(id, dispatch))}
            if ids.len() > MAX_LISTED {
                <li class="muted">{format!("And {} more.", ids.len() - MAX_LISTED)}</li>
            }
        </ul>
    }
}

fn row(id: &ResourceId, dispatch: &Dispatch) -> Html {
    let name = id.full_name();
    let resource_type = id.resource_type();
    let onclick =
        dispatch.on(AzureMessage::ControlDemo(DemoControl::Remove { id: id.to_string() }));
    html! {
        <li>
            <div class="what"><b>{&name}</b>{" "}<small>{short_type(&resource_type)}</small></div>
            <IconButton icon={Icon::Delete} name={format!("Delete {name} by hand")} {onclick} />
        </li>
    }
}
