//! Finds the changes that a reviewer must not miss. It judges only what the plan shows, bodies and
//! differences, so it knows no secret and works the same offline and live.
//!
//! | File | Job |
//! | --- | --- |
//! | `rules` | Reads `data/risks.json`, and says what its fields mean |
//! | `before` | A resource as it is now: its new body with the differences undone |
//! | `judge` | Holds one rule against the two bodies |
//! | `values` | Reads and compares values, which may be unknown or secret |
//! | `addresses` | Says which addresses stand for the internet |

mod addresses;
mod before;
mod judge;
mod rules;
mod values;

use std::collections::{HashMap, HashSet};

use armplan_format::{Action, How, PropertyPath};
use armplan_reason::{Blocker, Concern, Departure, Hazard, Reason, Shift};
use armplan_resource::{ResourceId, types};
use serde_json::Value;

use crate::{Change, Draft, Removal};
use before::{Before, before};
use rules::Test;

/// The hazards of a draft's changes, each with its change's index.
pub fn hazards(Draft { changes, workloads, .. }: &Draft) -> Vec<(usize, Hazard)> {
    let mut unnamed: HashMap<(usize, &str), &Value> = HashMap::new();
    for (index, workload) in workloads.iter().enumerate() {
        let older = workload.given.older.iter().flat_map(|outline| outline.unnamed());
        unnamed.extend(older.map(|old| ((index, old.address.as_str()), &*old.body)));
    }
    let older = |change: &Change| {
        let address = change.address.as_deref()?;
        unnamed.get(&(change.workload, address)).map(|body| (*body).clone())
    };
    let deleted: Deleted = (changes.iter().filter(|change| change.action == Action::Delete))
        .filter_map(|change| change.id.known().zip(change.removal.as_ref()))
        .collect();
    let created = changes.iter().filter(|change| change.action == Action::Create);
    let created: Created = created.map(kind_of).collect();
    let mut all = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let found = match (change.action, &change.removal) {
            (Action::Create | Action::Update, _) => of_write(change, older(change)),
            (Action::Unchanged, _) if change.alters() => of_write(change, None),
            (Action::Delete, Some(removal)) => of_delete(change, removal, &deleted, &created),
            _ => continue,
        };
        all.extend(found.into_iter().map(|hazard| (index, hazard)));
    }
    all
}

/// The hazards of removing a resource of which only the type is known.
pub fn hazards_of_unnamed_removal(resource_type: &str) -> Vec<Hazard> {
    let name = vec!["x"; resource_type.matches('/').count()].join("/");
    let sample = ResourceId::tenant().resource(resource_type, &name);
    let holds_data = sample.is_ok_and(|id| types::of(&id).rules.holds_data);
    let guards = rules::of(resource_type).filter(|rule| rule.guards_resource());
    let concerns = guards.map(|rule| rule.code).chain(holds_data.then_some(Concern::DataDeleted));
    let shift = || Shift::RemovedUnnamed(resource_type.into());
    concerns.map(|concern| of_resource(concern, shift(), true)).collect()
}

type Deleted<'a> = HashMap<&'a ResourceId, &'a Removal>;
/// The types that each workload creates something of.
type Created = HashSet<(usize, String)>;

fn kind_of(change: &Change) -> (usize, String) {
    (change.workload, change.resource_type.to_lowercase())
}

fn of_write(change: &Change, older: Option<Value>) -> Vec<Hazard> {
    let Some(after) = change.body.as_deref() else { return Vec::new() };
    let name = change.id.known().map_or("", ResourceId::name);
    let (before, is_guess) = match before(change, after, older) {
        Before::Absent => (Value::Null, false),
        Before::Unknown => (Value::Null, true),
        Before::Was(body) => (body, false),
    };
    let mut found = Vec::new();
    for rule in rules::of(&change.resource_type).filter(|rule| !rule.spares(name)) {
        found.extend(judge::write(rule, &before, after));
    }
    for hazard in &mut found {
        hazard.is_uncertain |= is_guess || change.maybe;
    }
    found
}

/// A delete that is held or blocked counts too: the template asks for it, and one consent runs it.
fn of_delete(
    change: &Change,
    removal: &Removal,
    deleted: &Deleted,
    created: &Created,
) -> Vec<Hazard> {
    let departure = match &change.reason {
        Reason::Leaves { departure, .. } => Some(departure),
        _ => None,
    };
    let is_purge = removal.purge || departure == Some(&Departure::Remains);
    if removal.how == How::AlreadyGone && !is_purge {
        return Vec::new();
    }
    let parent = change.id.known().and_then(ResourceId::parent);
    let parents_removal = parent.as_ref().and_then(|parent| deleted.get(parent));
    let is_in_group = parent.is_some_and(|parent| parent.scope_kind().is_some());
    // A parent that stays does not tell of a child that goes.
    let tells_it =
        |parent: &&Removal| parent.holds_data && (parent.is_clear() || !removal.is_clear());
    let is_told_by_parent = !is_in_group && parents_removal.is_some_and(tells_it);

    // A reviewer must not count on a hold that the apply will not have.
    let only_lapses =
        matches!(removal.blockers[..], [Blocker::UnknownOrigin { may_lapse: true, .. }]);
    let deletion = || Shift::Deleted { is_held: !removal.is_clear() && !only_lapses };
    let mut found = Vec::new();
    if is_purge {
        found.push(of_resource(Concern::DataDeleted, Shift::Purged, false));
    } else if removal.holds_data && !is_told_by_parent {
        // A loop that only loses an item gives other names too.
        let has_successor = created.contains(&kind_of(change))
            || removal.blockers.iter().any(|it| matches!(it, Blocker::Replaced { .. }));
        let is_renamed = departure == Some(&Departure::Renamed) && has_successor;
        let shift = if is_renamed { Shift::Replaced } else { deletion() };
        found.push(of_resource(Concern::DataDeleted, shift, false));
    }
    // The parent's differences have what its PUT removes.
    if removal.how == How::ByPut && change.body.is_none() {
        return found;
    }
    for rule in rules::of(&change.resource_type).filter(|rule| rule.guards_resource()) {
        let counts_anyway = matches!(rule.test, Test::Guards { even_with_parent: true, .. });
        if parents_removal.is_none() || counts_anyway {
            let met = judge::deleted(rule, change.body.as_deref());
            found.extend(met.map(|is_guess| of_resource(rule.code, deletion(), is_guess)));
        }
    }
    found
}

fn of_resource(concern: Concern, shift: Shift, is_uncertain: bool) -> Hazard {
    Hazard { concern, shift, path: PropertyPath::default(), item: None, is_uncertain }
}
