//! Whether one fresh change stays within what the review showed of it.

use armplan_format::marks::{is_secret, is_unknown};
use armplan_format::{Action, Change, Difference, DifferenceKind, How, Maker};
use armplan_reason::Unshown;
use serde_json::Value;

/// What `fresh` would do beyond `shown`, which is the reviewed plan's change of the same resource.
pub(super) fn unshown(shown: Option<&Change>, fresh: &Change, half_done: bool) -> Option<Unshown> {
    let declared_before = shown.filter(|shown| shown.is_declared());
    match fresh.action {
        Action::Read => None,
        Action::Unchanged => {
            let shown = shown?;
            if shown.removal.is_some() {
                return Some(Unshown::DeclaredAgain);
            }
            (shown.is_write() && !has_same_body(shown, fresh)).then_some(Unshown::OtherBody)
        }
        Action::Create | Action::Update => match declared_before {
            Some(shown) => wider_write(shown, fresh, half_done),
            None => Some(other_action(fresh)),
        },
        Action::Detach if shown.is_some_and(|shown| shown.action == Action::Detach) => None,
        Action::Detach => Some(other_action(fresh)),
        Action::Delete => wider_delete(shown, fresh),
    }
}

/// A path that the decisions ignore, that differs now and did not in the review.
pub(super) fn overwritten(shown: &Change, fresh: &Change) -> Option<Unshown> {
    let mut ignored = fresh.diff.iter().filter(|found| found.is_ignored());
    let found = ignored.find(|found| !shown.diff.iter().any(|old| covers(old, found)))?;
    (shown.action != Action::Create).then(|| Unshown::Property(found.path.clone()))
}

/// A plain value that someone has changed in Azure since a live review showed it, and that an apply
/// would overwrite unseen.
pub(super) fn moved(shown: &Change, fresh: &Change) -> Option<Unshown> {
    let plain = |it: &Difference| it.before.clone().filter(|it| !it.is_array() && !it.is_object());
    let has_moved = |found: &&Difference| {
        let old = shown.diff.iter().find(|old| old.path == found.path).and_then(plain);
        found.kind.is_real() && old.zip(plain(found)).is_some_and(|(old, now)| old != now)
    };
    fresh.diff.iter().find(has_moved).map(|found| Unshown::Moved(found.path.clone()))
}

fn other_action(fresh: &Change) -> Unshown {
    Unshown::OtherAction { action: fresh.action, reason: fresh.reason.clone() }
}

fn wider_write(shown: &Change, fresh: &Change, half_done: bool) -> Option<Unshown> {
    if !has_same_body(shown, fresh) {
        return Some(Unshown::OtherBody);
    }
    // Such a create may have become an update, and the review showed its whole body.
    let may_exist_by_now = shown.action == Action::Create && half_done;
    let had_no_name = shown.is_write() && shown.id.known().is_none();
    if may_exist_by_now || had_no_name {
        return None;
    }
    if shown.action != Action::Create {
        let was_shown = |found| shown.diff.iter().any(|old| covers(old, found));
        let mut real = fresh.diff.iter().filter(|found| found.kind.is_real());
        if let Some(found) = real.find(|found| !was_shown(found)) {
            return Some(Unshown::Property(found.path.clone()));
        }
    }
    if shown.action == fresh.action {
        return None;
    }
    Some(Unshown::OtherWrite { action: fresh.action, reason: fresh.reason.clone() })
}

/// Whether a reviewer who saw `shown` has seen that the place of `fresh` changes.
fn covers(shown: &Difference, fresh: &Difference) -> bool {
    if shown.kind == DifferenceKind::Suppressed && !(shown.is_ignored() && fresh.is_ignored()) {
        return false;
    }
    if !shown.segments.is_root() {
        return fresh.segments.starts_with(&shown.segments);
    }
    // A plan of an early release has the path only as text, which is empty for a whole body.
    let Some(rest) = fresh.path.strip_prefix(&shown.path) else { return false };
    shown.path.is_empty() || rest.is_empty() || rest.starts_with(['.', '['])
}

fn wider_delete(shown: Option<&Change>, fresh: &Change) -> Option<Unshown> {
    if !fresh.runs() {
        return None;
    }
    if fresh.purges() && !shown.is_some_and(Change::purges) {
        return Some(Unshown::Purged);
    }
    if fresh.how() == How::AlreadyGone {
        return None;
    }
    let Some(shown) = shown.filter(|shown| shown.action == Action::Delete) else {
        return Some(other_action(fresh));
    };
    if !shown.runs() {
        return Some(Unshown::NoLongerBlocked);
    }
    if shown.how() == How::AlreadyGone {
        return Some(Unshown::ThereAgain);
    }
    let since = |change: &Change| change.removal.as_ref()?.since;
    if since(shown).zip(since(fresh)).is_some_and(|(then, now)| now > then) {
        return Some(Unshown::MadeAgain);
    }
    if fresh.how() == How::First && shown.how() != How::First {
        return Some(Unshown::DeletedFirst);
    }
    let shown_along = || shown.removal.iter().flat_map(|removal| &removal.takes_along);
    for content in fresh.removal.iter().flat_map(|removal| &removal.takes_along) {
        let is_someone_elses = matches!(content.maker, Maker::Included | Maker::Foreign);
        if is_someone_elses && !shown_along().any(|old| old.id == content.id) {
            return Some(Unshown::TakesAlong(content.id.clone()));
        }
    }
    None
}

fn has_same_body(shown: &Change, fresh: &Change) -> bool {
    match (&shown.body, &fresh.body) {
        (Some(shown), Some(fresh)) => agrees(shown, fresh),
        _ => false,
    }
}

/// Whether a body has every known part of the planned one.
fn agrees(planned: &Value, actual: &Value) -> bool {
    if is_unknown(planned) || (is_secret(planned) && is_secret(actual)) {
        return true;
    }
    // A secret that was given for the plan is asked for again only if it is needed.
    if is_unknown(actual) {
        return is_secret(planned);
    }
    match (planned, actual) {
        (Value::Object(planned), Value::Object(actual)) => {
            let has = |(key, value)| actual.get(key).is_some_and(|other| agrees(value, other));
            planned.len() == actual.len() && planned.iter().all(has)
        }
        (Value::Array(planned), Value::Array(actual)) => {
            planned.len() == actual.len() && planned.iter().zip(actual).all(|(a, b)| agrees(a, b))
        }
        _ => planned == actual,
    }
}
