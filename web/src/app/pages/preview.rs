//! The plan in brief, beside the editor and the form, so that it is seen to follow the typing.

use armplan_web::route::Route;
use armplan_web::rows::{Filter, Kind, Line};
use yew::prelude::*;

use crate::plan::problems::{self, MissingFiles};
use crate::plan::{short_type, tally};
use crate::state::{Review, Same, Saving, State};
use crate::ui::*;

const MAX_LISTED: usize = 30;

pub fn view(state: &State) -> Html {
    let content = match &state.offline {
        Some(review) => html! { <Brief review={Same(review.clone())} /> },
        None if state.evaluating => busy("Planning…"),
        None => para("muted", "Choose a template to plan."),
    };
    let heading = [
        text("h2", "", "Offline plan"),
        button("Review the plan").icon(Icon::ArrowRight).class("link").to(Route::Plan),
    ];
    html! {
        <aside class="preview" aria-label="Offline plan" aria-busy={state.evaluating.to_string()}>
            {div("heading-row", heading)}
            <div class="preview-body" tabindex="0" role="group" aria-label="Problems and changes">{content}</div>
            {saving(&state.saving)}
        </aside>
    }
}

#[derive(PartialEq, Properties)]
struct BriefProps {
    review: Same<Review>,
}

#[component]
fn Brief(BriefProps { review }: &BriefProps) -> Html {
    let changes = review.plan.as_ref().map(|plan| {
        let lines = Filter::default().lines(plan);
        let changes = lines.iter().filter_map(|line| {
            if let Line::Change(index) = line { plan.changes.get(*index) } else { None }
        });
        let items = changes.take(MAX_LISTED).map(|change| {
            let kind = Kind::of(change);
            let what = div(
                "what",
                [
                    text("b", "", change.id.name()),
                    text("small", "", short_type(&change.resource_type)),
                ],
            );
            tag(
                "li",
                kind.class(),
                [
                    tag(
                        "span",
                        "mark",
                        [Icon::of(kind).html(), text("span", "hidden", kind.label())],
                    ),
                    what,
                ],
            )
        });
        let more = when(plan.changes.len() > MAX_LISTED, || {
            para("muted", format!("And {} more.", plan.changes.len() - MAX_LISTED))
        });
        [tally(&plan.counts()), tag("ul", "brief", items), more].into_iter().collect::<Html>()
    });
    html! {
        <>
            {problems::reports(&review.diagnostics.iter().collect::<Vec<_>>())}
            <MissingFiles missing={review.missing.clone()} />
            {for changes}
        </>
    }
}

fn saving(saving: &Saving) -> Html {
    let (icon, message) = match saving {
        Saving::Pending => (Icon::ArrowSync, "Saving…".into()),
        Saving::Failed(cause) => (Icon::Warning, format!("Not saved: {cause}")),
        Saving::Saved(unsaved) if !unsaved.is_empty() => (
            Icon::Warning,
            format!("Not saved while it cannot be checked for secrets: {}", unsaved.join(", ")),
        ),
        Saving::Idle | Saving::Saved(_) => {
            (Icon::Checkmark, "Saved in this browser, without secrets".into())
        }
    };
    tag("p", "saving", [icon.html(), message.into()])
}
