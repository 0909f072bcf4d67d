//! The last look before a run. A plan with deletes takes typing the deployment's name.

use armplan_format::{Action, BlockerKind, Change, How};
use armplan_web::rows::Kind;
use yew::prelude::*;

use super::{buttons, dialog};
use crate::actions::run;
use crate::plan::{short_type, tally};
use crate::state::{Review, Same, use_page_state};
use crate::ui::*;

const MAX_LISTED: usize = 200;

#[derive(PartialEq, Properties)]
pub struct ConfirmProps {
    pub review: Same<Review>,
}

#[component]
pub fn Confirm(ConfirmProps { review }: &ConfirmProps) -> Html {
    let (state, typed) = (use_page_state(), use_draft());
    let Some(plan) = &review.plan else { return Html::default() };
    let (with_data, others): (Vec<&Change>, Vec<&Change>) = plan
        .changes
        .iter()
        .filter(|change| may_be_deleted(change))
        .partition(|change| change.removal.as_ref().is_some_and(|removal| removal.holds_data));
    let gone = plan
        .changes
        .iter()
        .filter(|change| change.action == Action::Delete && is_gone(change))
        .count();
    let deletes = with_data.len() + others.len();
    let severe = plan
        .changes
        .iter()
        .flat_map(|change| &change.warnings)
        .chain(&plan.warnings)
        .filter(|warning| warning.severe)
        .count();
    let confirmed = plan.confirmation().is_none_or(|name| typed.get().trim() == name);
    let endpoint = state.connection.as_ref().map_or("", |connection| &connection.endpoint);
    let scopes =
        plan.workloads.iter().map(|workload| text("code", "", workload.scope.as_str())).collect();

    let data = || {
        let title = format!(
            "{} data, which will be lost.",
            if with_data.len() == 1 { "This holds" } else { "These hold" }
        );
        banner(Tone::Error, &title, listed("Deletes that lose data", &with_data), [])
    };
    let name = plan.confirmation().map(|name| {
        field(format!("Type “{name}” to confirm")).input("text", typed.get(), typed.set())
    });
    let go = match deletes {
        0 => button("Apply").primary(),
        _ if plan.destroy => {
            button(format!("Delete {}", count(deletes, "resource"))).class("button danger")
        }
        _ => button(format!("Apply and delete {deletes}")).class("button danger"),
    };
    let reviewed = review.0.clone();
    let content = vec![
        tally(&plan.counts()),
        facts([
            ("Where", if state.is_demo() { "The demo subscription" } else { endpoint }.into()),
            ("Scope", scopes),
        ]),
        when(severe > 0, || {
            note(
                Tone::Warning,
                format!(
                    "The plan has {} that it may fail or lose something.",
                    count(severe, "warning")
                ),
            )
        }),
        when(!with_data.is_empty(), data),
        when(!others.is_empty(), || {
            section(
                if with_data.is_empty() { "To be deleted" } else { "Also to be deleted" },
                [listed("Deletes", &others)],
            )
        }),
        when(gone > 0, || {
            para("muted", format!("Already gone, and only forgotten: {}.", count(gone, "resource")))
        }),
        name.unwrap_or_default(),
        buttons(go.enabled(confirmed).submit()),
    ];
    let submit = move || {
        if confirmed {
            run::apply(&reviewed);
        }
    };
    dialog(
        if plan.destroy { "Destroy this workload?" } else { "Apply this plan?" },
        form("fields", submit, content),
    )
}

/// A delete that only waits for the deployment to settle it may run too.
fn may_be_deleted(change: &Change) -> bool {
    change.action == Action::Delete
        && change.blockers.iter().all(|blocker| blocker.kind == BlockerKind::Unsettled)
        && !is_gone(change)
}

fn is_gone(change: &Change) -> bool {
    change.removal.as_ref().is_some_and(|removal| removal.how == How::AlreadyGone)
}

fn listed(label: &'static str, changes: &[&Change]) -> Html {
    let item = |change: &&Change| {
        let along = change.removal.as_ref().map_or(0, |removal| removal.takes_along.len());
        let details = [
            Some(short_type(&change.resource_type).to_owned()),
            (along > 0).then(|| format!("with {along} inside it")),
            change.removal.as_ref().filter(|removal| removal.purge).map(|_| "purged".into()),
            (Kind::of(change) == Kind::Blocked).then(|| "unless the deployment writes it".into()),
        ];
        let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
        tag(
            "li",
            "",
            [text("b", "", change.id.name()), text("small", "muted", format!(" {details}"))],
        )
    };
    html! {
        <ul class="plain doomed" tabindex={(changes.len() > 6).then_some("0")} aria-label={label}>
            {for changes.iter().take(MAX_LISTED).map(item)}
            if changes.len() > MAX_LISTED {
                {text("li", "muted", format!("and {} more", changes.len() - MAX_LISTED))}
            }
        </ul>
    }
}
