//! A change's differences and its evaluated properties, each of which can say where it came from.

use std::rc::Rc;

use armplan_format::{Action, Difference, DifferenceKind, Plan};
use armplan_syntax::Location;
use armplan_web::outline::{Marker, holds_secret, marker, outline};
use armplan_web::project::Side;
use armplan_web::protocol::Call;
use futures::FutureExt;
use serde_json::Value;
use yew::prelude::*;

use super::problems;
use crate::state::{Loading, Review, Same};
use crate::ui::*;
use crate::worker;

/// How many more lines each click shows.
const PAGE: usize = 150;

/// The places that a value came through.
type Trail = Vec<(String, Location)>;

pub fn differences(all: &[Difference]) -> Html {
    let of = |suppressed: bool| {
        all.iter().filter(move |one| (one.kind == DifferenceKind::Suppressed) == suppressed)
    };
    let list = |suppressed| tag("ul", "diff", of(suppressed).map(difference));
    let quiet = of(true).count();
    let parts = [
        when(quiet < all.len(), || list(false)),
        when(quiet > 0, || {
            folded(&format!("{} of form only", count(quiet, "difference")), list(true))
        }),
    ];
    when(!all.is_empty(), || section("Differences", parts))
}

fn difference(difference: &Difference) -> Html {
    let label = match difference.kind {
        DifferenceKind::Drift => text("span", "badge blocked", "changed in Azure"),
        DifferenceKind::Pending => text("span", "badge unchanged", "known later"),
        DifferenceKind::Incomparable => text("span", "badge unchanged", "cannot be compared"),
        DifferenceKind::Change | DifferenceKind::Suppressed => Html::default(),
    };
    let side = |name, said: &str, shown: &Option<Value>| {
        shown
            .as_ref()
            .map(|shown| tag(name, "", [text("span", "hidden", said), value(shown)]))
            .unwrap_or_default()
    };
    let note =
        difference.note.as_ref().map(|note| para("muted", sentence(note))).unwrap_or_default();
    let heading = div("path", [text("code", "", &difference.path), label]);
    tag(
        "li",
        "",
        [
            heading,
            side("del", " from ", &difference.before),
            side("ins", " to ", &difference.after),
            note,
        ],
    )
}

pub fn value(value: &Value) -> Html {
    match marker(value) {
        Some(Marker::Secret) => tag("span", "marker", [Icon::Key.html(), "secret".into()]),
        Some(Marker::Unknown(cause)) => {
            tag("span", "marker", [Icon::Clock.html(), tag("span", "", [prose(cause)])])
        }
        None => text("span", "value", serde_json::to_string_pretty(value).unwrap_or_default()),
    }
}

#[derive(PartialEq, yew::Properties)]
pub struct PropertiesProps {
    pub plan: Same<Plan>,
    pub index: usize,
    pub review: Option<Same<Review>>,
}

#[component]
pub fn Properties(props: &PropertiesProps) -> Html {
    let change = &props.plan.changes[props.index];
    let (limit, asked, revealing) =
        (use_state(|| PAGE), use_state(|| None::<Vec<String>>), use_state(|| false));
    // A delete's body is what was last written, which has no source any more.
    let review = props.review.clone().filter(|_| change.removal.is_none());
    let subject = review.clone().map(|review| (review, props.plan.clone(), props.index));
    let revealed: Rc<Loading<Option<Value>>> =
        use_load(subject.clone().filter(|_| *revealing), |subject| match subject {
            Some((review, plan, index)) => worker::call(Call::Reveal(
                review.request.clone(),
                plan.changes[*index].clone().into(),
            ))
            .boxed_local(),
            None => async { Ok(None) }.boxed_local(),
        });
    let trail: Rc<Loading<Trail>> =
        use_load(subject.zip(Option::clone(&asked)), |subject| match subject {
            Some(((review, plan, index), path)) => worker::call(Call::Provenance(
                review.request.clone(),
                plan.changes[*index].clone().into(),
                path.clone(),
            ))
            .boxed_local(),
            None => async { Ok(Vec::new()) }.boxed_local(),
        });

    let Some(hidden) = &change.body else { return Html::default() };
    let body = if let Some(Ok(Some(body))) = &*revealed { body } else { hidden };
    let lines = outline(body, *limit + 1);
    let items = lines.iter().take(*limit).map(|line| {
        let is_asked = asked.as_ref() == Some(&line.path);
        let name = line.path.last().cloned().unwrap_or_default();
        let (asked, path) = (asked.setter(), line.path.clone());
        let key = match review.is_some() && line.value.is_some() {
            true => button(name)
                .class("key")
                .name(format!("Where {} comes from", path.join(".")))
                .on(move || asked.set((!is_asked).then(|| path.clone()))),
            false => text("span", "key", name),
        };
        html! {
            <li data-depth={line.path.len().min(8).to_string()}>
                {key}{for line.value.map(value)}{when(is_asked, || provenance(&trail))}
            </li>
        }
    });
    let (more, shown) = (limit.clone(), revealing.clone());
    let reveal =
        button(if *shown { "Hide secrets" } else { "Show secrets" }).icon(Icon::Eye).class("link");
    let parts = [
        when(review.is_some(), || {
            para("muted", "Choose a name to see where its value comes from.")
        }),
        tag("ul", "properties", items),
        when(lines.len() > *limit, || {
            button("Show more").class("link").on(move || more.set(*more + PAGE))
        }),
        when(review.is_some() && holds_secret(hidden), || reveal.on(move || shown.set(!*shown))),
    ];
    match change.action {
        Action::Create => section("Properties", parts),
        Action::Delete | Action::Detach => {
            folded("Properties as last written", parts.into_iter().collect())
        }
        _ => folded("All properties", parts.into_iter().collect()),
    }
}

fn provenance(trail: &Loading<Trail>) -> Html {
    let step = |(label, place): &(String, Location)| {
        tag("li", "", [prose(&sentence(label)), problems::place(place, Some(Side::New))])
    };
    match trail {
        None => div("trail", [busy("Tracing…")]),
        Some(Err(error)) => div("trail", [prose(error)]),
        Some(Ok(steps)) if steps.is_empty() => {
            div("trail", ["No place in the files gives this value.".into()])
        }
        Some(Ok(steps)) => tag("ol", "trail", steps.iter().map(step)),
    }
}
