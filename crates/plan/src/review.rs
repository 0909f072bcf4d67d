//! Holds a fresh plan against the one that the user reviewed. An apply does nothing that the review
//! did not show.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::marks::{is_secret, is_unknown};
use crate::{Action, Change, ChangeId, DifferenceKind, How, Plan};

/// How a change of the fresh plan relates to the reviewed one.
pub struct Reviewed {
    /// Its index in the reviewed plan.
    pub place: Option<usize>,
    /// What it would do that the review did not show.
    pub surprise: Option<String>,
}

/// One answer for each change of `fresh`, or why the two are not plans of the same thing.
/// `resuming` allows for what an earlier attempt at the same plan has left half done.
pub fn review(reviewed: &Plan, fresh: &Plan, resuming: bool) -> Result<Vec<Reviewed>, String> {
    let subject = |plan: &Plan| {
        let workloads = plan
            .workloads
            .iter()
            .map(|w| format!("`{}` as `{}` in {}", w.name, w.deployment, w.scope));
        format!(
            "{} {}",
            if plan.destroy { "destroying" } else { "applying" },
            workloads.collect::<Vec<_>>().join(", ")
        )
    };
    if subject(reviewed).to_lowercase() != subject(fresh).to_lowercase() {
        return Err(format!("the plan is for {}, not for {}", subject(reviewed), subject(fresh)));
    }
    let (mut by_id, mut unnamed) = (HashMap::new(), HashMap::new());
    for (index, change) in reviewed.changes.iter().enumerate() {
        match (&change.id, &change.address) {
            (ChangeId::Known(id), _) => by_id.insert((id, change.workload), index),
            (ChangeId::Unknown { .. }, Some(address)) => {
                unnamed.insert((address, change.workload), index)
            }
            _ => None,
        };
    }
    let relate = |change: &Change| {
        let by_address =
            change.address.as_ref().and_then(|address| unnamed.get(&(address, change.workload)));
        let place =
            by_address.or_else(|| by_id.get(&(change.id.known()?, change.workload))).copied();
        Reviewed {
            place,
            surprise: surprise(place.map(|index| &reviewed.changes[index]), change, resuming),
        }
    };
    Ok(fresh.changes.iter().map(relate).collect())
}

/// Every reason why the reviewed plan no longer holds.
pub fn surprises(reviewed: &Plan, fresh: &Plan, relation: &[Reviewed]) -> Vec<String> {
    let line = |change: &Change, what: &str| {
        format!("{} {}: {what}", change.resource_type, change.id.name())
    };
    let unshown = fresh
        .changes
        .iter()
        .zip(relation)
        .filter_map(|(change, found)| Some(line(change, found.surprise.as_ref()?)));
    let places: HashSet<usize> = relation.iter().filter_map(|found| found.place).collect();
    let undeclared = reviewed.changes.iter().enumerate().filter(|(place, change)| {
        change.is_write() && !change.maybe && change.id.known().is_some() && !places.contains(place)
    });
    let undeclared = undeclared.map(|(_, change)| {
        line(change, &format!("planned as {}, but no longer declared", change.action.as_str()))
    });
    unshown.chain(undeclared).collect()
}

fn surprise(shown: Option<&Change>, fresh: &Change, resuming: bool) -> Option<String> {
    let was = shown
        .map_or("not in the plan".into(), |shown| format!("planned as {}", shown.action.as_str()));
    let now = |what: &str| Some(format!("{was}, but {what}"));
    let same_body = |shown: &Change| {
        shown
            .body
            .as_ref()
            .zip(fresh.body.as_ref())
            .is_some_and(|(shown, fresh)| agrees(shown, fresh))
    };
    let purges_unshown = || fresh.purges() && !shown.is_some_and(Change::purges);
    match (fresh.action, shown) {
        (Action::Unchanged, Some(shown)) if shown.removal.is_some() => {
            now("the template declares it now")
        }
        (Action::Unchanged | Action::Create | Action::Update, Some(shown))
            if shown.address.is_some()
                && (shown.is_write() || fresh.is_write())
                && !same_body(shown) =>
        {
            now("the template or its parameters have changed since")
        }
        (Action::Read | Action::Unchanged, _) => None,
        (Action::Delete, _) if fresh.runs() && purges_unshown() => now("it would now be purged"),
        (Action::Delete, _) if !fresh.runs() || fresh.how() == How::AlreadyGone => None,
        (Action::Delete, Some(shown)) if shown.action == Action::Delete => {
            wider_delete(shown, fresh).and_then(|what| now(&what))
        }
        (Action::Detach, Some(shown)) if shown.action == Action::Detach => None,
        (Action::Create | Action::Update, Some(shown)) if shown.address.is_some() => {
            let half_done = (shown.action == Action::Create && resuming)
                || (shown.is_write() && shown.id.known().is_none());
            let was_shown = |path: &str| {
                shown.diff.iter().any(|old| {
                    old.kind != DifferenceKind::Suppressed && path.starts_with(&old.path)
                })
            };
            let unshown =
                fresh.diff.iter().find(|found| found.kind.is_real() && !was_shown(&found.path));
            match unshown {
                _ if half_done => None,
                Some(found) if shown.action != Action::Create => {
                    now(&format!("`{}` would now change too", found.path))
                }
                _ if shown.action == fresh.action => None,
                _ => now(&format!("it is now to be {}d ({})", fresh.action.as_str(), fresh.reason)),
            }
        }
        _ => now(&format!("it would now be a {} ({})", fresh.action.as_str(), fresh.reason)),
    }
}

fn wider_delete(shown: &Change, fresh: &Change) -> Option<String> {
    let (before, after) = (shown.removal.as_ref()?, fresh.removal.as_ref()?);
    let new_content = after.takes_along.iter().find(|content| {
        let theirs = matches!(content.maker, crate::Maker::Included | crate::Maker::Foreign);
        theirs && !before.takes_along.iter().any(|old| old.id == content.id)
    });
    match new_content {
        _ if !shown.runs() => Some("it was held or blocked, and no longer is".into()),
        _ if before.how == How::AlreadyGone => Some("it was gone, and is there again".into()),
        _ if after.how == How::First && before.how != How::First => {
            Some("it would now be deleted before the deployment".into())
        }
        Some(content) => Some(format!("it would now take along {}", content.id)),
        None => None,
    }
}

/// Whether a body has every known part of the planned one.
fn agrees(planned: &Value, actual: &Value) -> bool {
    match (planned, actual) {
        _ if is_unknown(planned) || (is_secret(planned) && is_secret(actual)) => true,
        // A secret that was given for the plan is asked for again only if it is needed.
        _ if is_unknown(actual) => is_secret(planned),
        (Value::Object(planned), Value::Object(actual)) => {
            planned.len() == actual.len()
                && planned
                    .iter()
                    .all(|(key, value)| actual.get(key).is_some_and(|other| agrees(value, other)))
        }
        (Value::Array(planned), Value::Array(actual)) => {
            planned.len() == actual.len() && planned.iter().zip(actual).all(|(a, b)| agrees(a, b))
        }
        _ => planned == actual,
    }
}
