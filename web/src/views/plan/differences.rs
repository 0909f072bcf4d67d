//! A change's differences, and JSON values as people read them.

use armplan_format::{Difference, DifferenceKind};
use armplan_web::model::present::outline::{Marker, marker};
use armplan_web::model::present::words::{count, sentence};
use serde_json::Value;
use yew::prelude::*;

use crate::views::ui::{Icon, Section, prose};

/// The differences that matter, and folded below them those that do not.
pub fn differences(all: &[Difference]) -> Html {
    if all.is_empty() {
        return Html::default();
    }
    let (of_form, real): (Vec<_>, Vec<_>) =
        all.iter().partition(|one| one.kind == DifferenceKind::Suppressed);
    html! {
        <Section title="Differences">
            if !real.is_empty() {
                <ul class="diff">{for real.into_iter().map(difference)}</ul>
            }
            if !of_form.is_empty() {
                <details>
                    <summary>{count(of_form.len(), "difference")}{" of form only"}</summary>
                    <ul class="diff">{for of_form.into_iter().map(difference)}</ul>
                </details>
            }
        </Section>
    }
}

fn difference(difference: &Difference) -> Html {
    let badge = match difference.kind {
        DifferenceKind::Drift => Some(("badge blocked", "changed in Azure")),
        DifferenceKind::Pending => Some(("badge unchanged", "known later")),
        DifferenceKind::Incomparable => Some(("badge unchanged", "cannot be compared")),
        DifferenceKind::Change | DifferenceKind::Suppressed => None,
    };
    html! {
        <li>
            <div class="path">
                <code>{&difference.path}</code>
                if let Some((class, label)) = badge {
                    <span {class}>{label}</span>
                }
            </div>
            if let Some(before) = &difference.before {
                <del><span class="hidden">{" from "}</span>{value(before)}</del>
            }
            if let Some(after) = &difference.after {
                <ins><span class="hidden">{" to "}</span>{value(after)}</ins>
            }
            if let Some(note) = &difference.note {
                <p class="muted">{prose(&sentence(note))}</p>
            }
        </li>
    }
}

/// A value as JSON or, if it is secret or not known yet, a marker that says so.
pub fn value(value: &Value) -> Html {
    match marker(value) {
        Some(Marker::Secret) => html! { <span class="marker">{Icon::Key.html()}{"secret"}</span> },
        Some(Marker::Unknown(cause)) => html! {
            <span class="marker">{Icon::Clock.html()}<span>{prose(cause)}</span></span>
        },
        None => html! { <span class="value">{format!("{value:#}")}</span> },
    }
}
