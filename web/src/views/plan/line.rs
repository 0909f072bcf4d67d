//! What one line of the list of changes says.

use armplan_format::{Change, DifferenceKind, How, Row};
use armplan_web::model::present::rows::Kind;
use armplan_web::model::present::words::{count, short_type};
use yew::prelude::*;

use super::badges::{badge, run_state};
use crate::views::ui::{Icon, prose};

/// How many changed properties a line names.
const MAX_PATHS: usize = 3;

/// A group of `members` changes, of which `deletes` will delete something.
pub fn heading(label: &str, members: usize, deletes: usize, folded: bool) -> Html {
    let chevron = if folded { Icon::ChevronRight } else { Icon::ChevronDown };
    html! {
        <>
            {chevron.html()}
            <b>{label}</b>
            <span class="muted">{members}</span>
            if deletes > 0 && label != Kind::Delete.label() {
                {badge(Kind::Delete, &count(deletes, "delete"))}
            }
        </>
    }
}

/// A change of a plan that is not being run.
pub fn planned(change: &Change) -> Html {
    cells(change, &why(change), flags(change))
}

/// A change during or after a run, with its row once there is one.
pub fn in_run(change: &Change, row: Option<&Row>) -> Html {
    cells(change, &row.and_then(news).unwrap_or_else(|| why(change)), run_state(row))
}

fn cells(change: &Change, why: &str, flags: Html) -> Html {
    let kind = Kind::of(change);
    html! {
        <>
            <span class="mark">
                {Icon::of(kind).html()}
                <span class="hidden">{format!("{} ", kind.label())}</span>
            </span>
            <div class="what">
                <b>{change.id.name()}</b>{" "}
                <small>{short_type(&change.resource_type)}</small>
            </div>
            <span class="why">{" "}{prose(why)}{" "}</span>
            <div class="flags">{flags}</div>
        </>
    }
}

/// What a run has to say about a change, beyond its state.
fn news(row: &Row) -> Option<String> {
    if let Some(error) = &row.error {
        return Some(error.message.clone());
    }
    if let Some(message) = &row.message {
        return Some(message.clone());
    }
    Some(format!("waits on {}", row.waiting_on.as_ref()?.full_name()))
}

/// The one line that says most about a planned change.
fn why(change: &Change) -> String {
    if let Some(blocker) = change.blockers.first() {
        return format!("{}. {}", change.reason, blocker.message);
    }
    let mut changed = change.diff.iter().filter(|one| one.kind != DifferenceKind::Suppressed);
    let named = changed.by_ref().take(MAX_PATHS);
    let paths: Vec<&str> = named.map(|one| one.path.trim_start_matches("properties.")).collect();
    if Kind::of(change) != Kind::Update || paths.is_empty() {
        return change.reason.clone();
    }
    let more = if changed.next().is_some() { " and more" } else { "" };
    format!("changes `{}`{more}", paths.join("`, `"))
}

fn flags(change: &Change) -> Html {
    let is_delete = matches!(Kind::of(change), Kind::Delete | Kind::Blocked);
    html! {
        <>
            if is_delete && change.removal.as_ref().is_some_and(|removal| removal.holds_data) {
                {flag(Kind::Delete, Icon::Database, "holds data")}
            }
            if change.warnings.iter().any(|warning| warning.severe) {
                {flag(Kind::Delete, Icon::Warning, "warning")}
            } else if !change.warnings.is_empty() {
                {flag(Kind::Blocked, Icon::Warning, "warning")}
            }
            if change.diff.iter().any(|difference| difference.kind == DifferenceKind::Drift) {
                {flag(Kind::Blocked, Icon::History, "drift")}
            }
            if change.how() == How::AlreadyGone {
                {flag(Kind::Unchanged, Icon::Checkmark, "already gone")}
            }
            if change.maybe {
                {flag(Kind::Unchanged, Icon::Info, "maybe")}
            }
        </>
    }
}

/// A badge in the colour of `colour`, which shrinks to its icon in a narrow list.
fn flag(colour: Kind, icon: Icon, label: &'static str) -> Html {
    html! {
        <span class={classes!("badge", colour.class())} title={label}>
            {icon.html()}<span>{label}</span>
        </span>
    }
}
