//! A change's evaluated properties, each of which can say where it came from.

use armplan_format::{Action, Plan, Request};
use armplan_syntax::Location;
use armplan_web::model::ViewMessage;
use armplan_web::model::present::outline::{Property, holds_secret, outline};
use armplan_web::model::present::words::sentence;
use armplan_web::model::review::Review;
use armplan_web::model::viewing::Chosen;
use armplan_web::protocol::runner::{Reveal, Trace};
use yew::prelude::*;

use super::differences::value;
use crate::views::context::{Answer, Same, use_dispatch, use_query};
use crate::views::problems::SourceLink;
use crate::views::ui::{Busy, Button, Icon, Look, Section, prose};

/// The style sheet indents no further.
pub const MAX_DEPTH: usize = 8;

#[derive(PartialEq, Properties)]
pub struct PropertyTreeProps {
    pub plan: Same<Plan>,
    /// Of the change, in that plan.
    pub index: usize,
    /// How far the user has gone into it.
    pub chosen: Chosen,
    /// For the user's own plan, whose values can be traced and whose secrets can be shown.
    pub review: Option<Same<Review>>,
}

/// A change that the runner can evaluate again from the user's files.
#[derive(Clone, PartialEq)]
struct Traceable {
    request: Same<Request>,
    plan: Same<Plan>,
    index: usize,
}

/// Shows secrets only on request, and nothing for a change without a body.
#[component]
pub fn PropertyTree(props: &PropertyTreeProps) -> Html {
    let PropertyTreeProps { plan, index, chosen, review } = props;
    let dispatch = use_dispatch();
    let change = &plan.changes[*index];
    let limit = chosen.property_lines;
    let shows_secrets = use_state(|| false);

    let traceable = match review {
        // A delete's body is what was last written, which has no source any more.
        Some(review) if change.removal.is_none() => {
            let request = Same(review.request.clone());
            Some(Traceable { request, plan: plan.clone(), index: *index })
        }
        _ => None,
    };
    let can_trace = traceable.is_some();
    let to_reveal = if *shows_secrets { traceable.clone() } else { None };
    let revealed = use_query(to_reveal, |Traceable { request, plan, index }| Reveal {
        request: Request::clone(request),
        change: plan.changes[*index].clone(),
    });
    let to_trace = traceable.zip(chosen.traced.clone());
    let trail = use_query(to_trace, |(Traceable { request, plan, index }, path)| Trace {
        request: Request::clone(request),
        change: plan.changes[*index].clone(),
        path: path.clone(),
    });

    let Some(hidden) = &change.body else { return Html::default() };
    let body = match &*revealed {
        Answer::Ready(Some(body)) => body,
        _ => hidden,
    };
    let lines = outline(body, limit + 1);
    let line = |Property { path, value: leaf }: &Property| {
        let name = path.last().cloned().unwrap_or_default();
        let is_traced = chosen.traced.as_ref() == Some(path);
        let trace = dispatch.on(ViewMessage::ToggleTrace(path.clone()));
        html! {
            <li data-depth={path.len().min(MAX_DEPTH).to_string()}>
                if can_trace && leaf.is_some() {
                    <button
                        type="button"
                        class="key"
                        aria-label={format!("Where {} comes from", path.join("."))}
                        onclick={trace.reform(drop)}
                    >
                        <span>{name}</span>
                    </button>
                } else {
                    <span class="key">{name}</span>
                }
                {leaf.map(value)}
                if is_traced {
                    {provenance(&trail)}
                }
            </li>
        }
    };
    let label = if *shows_secrets { "Hide secrets" } else { "Show secrets" };
    let has_more = lines.len() > limit;
    let shown: Html = lines.iter().take(limit).map(line).collect();
    let show_more = dispatch.on(ViewMessage::ShowMoreProperties);
    let toggle_secrets = Callback::from(move |()| shows_secrets.set(!*shows_secrets));
    let content = html! {
        <>
            if can_trace {
                <p class="muted">{"Choose a name to see where its value comes from."}</p>
            }
            <ul class="properties">{shown}</ul>
            if has_more {
                <Button label="Show more" look={Look::Link} onclick={show_more} />
            }
            if can_trace && holds_secret(hidden) {
                <Button {label} icon={Icon::Eye} look={Look::Link} onclick={toggle_secrets} />
            }
        </>
    };
    let summary = match change.action {
        Action::Create => return html! { <Section title="Properties">{content}</Section> },
        Action::Delete | Action::Detach => "Properties as last written",
        Action::Update | Action::Read | Action::Unchanged => "All properties",
    };
    let open = chosen.shows_properties;
    let onclick = dispatch.callback(move |event: MouseEvent| {
        event.prevent_default();
        ViewMessage::ShowProperties(!open)
    });
    html! { <details {open}><summary {onclick}>{summary}</summary>{content}</details> }
}

/// The places that a value came through.
fn provenance(trail: &Answer<Vec<(String, Location)>>) -> Html {
    match trail {
        Answer::NotAsked => Html::default(),
        Answer::Waiting => html! { <div class="trail"><Busy label="Tracing…" /></div> },
        Answer::Failed(error) => html! { <div class="trail">{prose(error)}</div> },
        Answer::Ready(steps) if steps.is_empty() => html! {
            <div class="trail">{"No place in the files gives this value."}</div>
        },
        Answer::Ready(steps) => html! {
            <ol class="trail">
                for (label, place) in steps {
                    <li>{prose(&sentence(label))}<SourceLink place={place.clone()} /></li>
                }
            </ol>
        },
    }
}
