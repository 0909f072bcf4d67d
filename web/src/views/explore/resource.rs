//! One resource in the pane: whose it is, what it has to do with, and its body.

use armplan_format::{InventoryItem, Owner, OwnerKind};
use armplan_planner::explore::{Inspected, Links, Lock, Past};
use armplan_web::explore::{Cell, Screen};
use armplan_web::model::present::outline::outline;
use armplan_web::model::present::words::sentence;
use armplan_web::model::viewing::PROPERTIES_PAGE;
use armplan_web::protocol::explore::Inspect;
use serde_json::Value;
use yew::prelude::*;

use super::Here;
use super::pane::{link, list, resource_link};
use super::table::cell;
use crate::host;
use crate::views::context::{Answer, use_model, use_query};
use crate::views::plan::{MAX_DEPTH, ResourceLinks, value};
use crate::views::ui::{Banner, Busy, Button, Look, Note, Section, Tone, breakable, prose};

#[derive(PartialEq, Properties)]
pub struct ResourceDetailsProps {
    pub here: Here,
    pub item: InventoryItem,
    pub links: Links,
}

#[component]
pub fn ResourceDetails(ResourceDetailsProps { here, item, links }: &ResourceDetailsProps) -> Html {
    let state = use_model();
    let key = (item.id.clone(), state.azure_revision);
    let inspected = use_query(Some(key), |(id, _)| Inspect(id.clone()));
    let related = |id: &_| resource_link(here, id);
    let written = |past: &Past| {
        let when = past.started_at.map(host::format_time).unwrap_or_default();
        html! {
            <>
                {link(here, Screen::History, &past.id, None)}{" "}
                {cell(here, &Cell::of_state(past))}
                <small class="muted">{format!(" {when}")}</small>
            </>
        }
    };
    html! {
        <>
            <div class="links">
                if item.id.scope_kind().is_some() {
                    <a class="link" href={here.href(here.sight.within(&item.id))}>
                        {"Go into this group"}
                    </a>
                }
                <ResourceLinks
                    id={item.id.clone()}
                    cloud={state.target().cloud}
                    is_in_portal={!state.is_demo()}
                />
            </div>
            if let Some(why) = &item.unused {
                <Banner tone={Tone::Info} title="It seems left behind.">
                    {prose(&format!("{}.", sentence(why)))}
                </Banner>
            }
            {owners(here, item)}
            {list("Uses", &links.uses, &related)}
            {list("Used by", &links.used_by, &related)}
            {list("Written by", &links.written_by, &written)}
            {match &*inspected {
                Answer::Ready(inspected) => as_it_is(here, inspected),
                Answer::Failed(error) => html! { <Note tone={Tone::Error} text={error.clone()} /> },
                Answer::NotAsked | Answer::Waiting => html! { <Busy label="Reading it…" /> },
            }}
            <Section title="Resource"><p class="reason">{breakable(item.id.as_str())}</p></Section>
        </>
    }
}

fn owners(here: &Here, item: &InventoryItem) -> Html {
    let owner = |Owner { kind, name, id, evidence }: &Owner| {
        let who = match (kind, id) {
            (OwnerKind::Workload, Some(scope)) => link(here, Screen::Workloads, scope, Some(name)),
            (OwnerKind::Stack | OwnerKind::Deployment, Some(id)) => {
                link(here, Screen::History, id, None)
            }
            _ => Html::default(),
        };
        html! {
            <li>
                <b>{sentence(kind.as_str())}</b>{" "}{who}
                <p class="muted">{prose(&format!("{}.", sentence(evidence)))}</p>
            </li>
        }
    };
    html! {
        <Section title="Owners">
            if item.has_two_owners() {
                <Note tone={Tone::Warning} text="It has two owners. Each can undo the other." />
            }
            if !item.owners.is_empty() {
                <ul class="plain">{for item.owners.iter().map(owner)}</ul>
            }
            if item.owners_unread {
                <p>{"The history of its scope has not been read, so an owner may be missing."}</p>
            } else if item.owners.is_empty() {
                <p>{"Nobody known. That is no proof that nobody needs it."}</p>
            }
        </Section>
    }
}

fn as_it_is(here: &Here, Inspected { body, locks }: &Inspected) -> Html {
    let lock = |Lock { name, level, on }: &Lock| {
        html! { <><b>{name}</b>{format!(": {level}, on ")}{resource_link(here, on)}</> }
    };
    html! {
        <>
            {match locks {
                Ok(locks) if locks.is_empty() => html! {
                    <Section title="Locks"><p>{"None."}</p></Section>
                },
                Ok(locks) => list("Locks", locks, &lock),
                Err(error) => unread("Locks", error),
            }}
            {match body {
                Ok(Some(body)) => html! { <Body body={body.clone()} /> },
                Ok(None) => html! { <Note tone={Tone::Warning} text="It is not in Azure." /> },
                Err(error) => unread("Properties", error),
            }}
        </>
    }
}

fn unread(title: &'static str, error: &str) -> Html {
    let text = format!("They could not be read: {error}");
    html! { <Section {title}><Note tone={Tone::Warning} {text} /></Section> }
}

#[derive(PartialEq, Properties)]
struct BodyProps {
    body: Value,
}

#[component]
fn Body(BodyProps { body }: &BodyProps) -> Html {
    let limit = use_state(|| PROPERTIES_PAGE);
    let lines = outline(body, *limit + 1);
    let (shown, setter) = (*limit, limit.setter());
    let show_more = Callback::from(move |()| setter.set(shown + PROPERTIES_PAGE));
    html! {
        <Section title="Properties">
            <ul class="properties">
                for line in lines.iter().take(shown) {
                    <li data-depth={line.path.len().min(MAX_DEPTH).to_string()}>
                        <span class="key">{line.path.last()}</span>{line.value.map(value)}
                    </li>
                }
            </ul>
            if lines.len() > shown {
                <Button label="Show more" look={Look::Link} onclick={show_more} />
            }
        </Section>
    }
}
