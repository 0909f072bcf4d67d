//! What can forbid a change in Azure: locks, deny assignments and missing rights.
//!
//! A list that cannot be read counts as empty here. These only predict, and Azure enforces them all
//! the same.

use armplan_reason::{Lock, Warning};
use armplan_resource::{ResourceId, at, fits};
use serde_json::Value;

use crate::Live;
use crate::body::items;
use crate::live::{Authorization, identified};

const EVERYONE: &str = "00000000-0000-0000-0000-000000000000";

/// What is done to a resource, as roles name it.
#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Write,
    Delete,
}

/// A deny assignment.
pub(crate) struct Denial {
    pub id: ResourceId,
    pub name: String,
}

pub(crate) fn is_lock(id: &ResourceId) -> bool {
    id.is_type("Microsoft.Authorization/locks")
}

/// The locks above, on and below a resource.
pub(crate) fn locks(live: &Live, id: &ResourceId) -> Vec<Lock> {
    let listed = live.authorization(&id.scope(), Authorization::Locks).unwrap_or_default();
    let mut locks = Vec::new();
    for (lock, item) in identified(listed) {
        if let (Some(on), Some(level)) = (lock.parent(), at(item, "properties.level").as_str())
            && (on.covers(id) || id.contains(&on))
        {
            locks.push(Lock { id: lock, on, level: level.into() });
        }
    }
    locks
}

/// The deny assignments that stop the caller. Those that `stack` has made do not count.
pub(crate) fn denials(
    live: &Live,
    id: &ResourceId,
    verb: Verb,
    stack: Option<&ResourceId>,
) -> Vec<Denial> {
    let caller = live.caller.as_deref().unwrap_or(EVERYONE);
    let listed = live.authorization(&id.scope(), Authorization::DenyAssignments);
    let mut denials = Vec::new();
    for (assignment, item) in identified(listed.unwrap_or_default()) {
        let forbids = reaches(&assignment, item, id)
            && binds(item, caller)
            && any_covers(items(at(item, "properties.permissions")), &action(id, verb));
        let is_stacks = |stack: &ResourceId| item.to_string().to_lowercase().contains(stack.key());
        if forbids && !stack.is_some_and(is_stacks) {
            let name = at(item, "properties.denyAssignmentName").as_str();
            let name = name.unwrap_or(assignment.name()).to_owned();
            denials.push(Denial { id: assignment, name });
        }
    }
    denials
}

fn reaches(assignment: &ResourceId, item: &Value, id: &ResourceId) -> bool {
    let scope = ResourceId::from_json(at(item, "properties.scope")).or_else(|| assignment.parent());
    let Some(scope) = scope else { return false };
    let reaches_children = at(item, "properties.doNotApplyToChildScopes") != true;
    scope == *id || (reaches_children && scope.contains(id))
}

fn binds(item: &Value, caller: &str) -> bool {
    let has = |list: &str, principal: &str| {
        let mut ids = items(at(item, list)).iter().filter_map(|listed| listed["id"].as_str());
        ids.any(|id| id.eq_ignore_ascii_case(principal))
    };
    (has("properties.principals", EVERYONE) || has("properties.principals", caller))
        && !has("properties.excludePrincipals", caller)
}

/// A warning if the caller's roles on the resource's scope lack the right. A role on the resource
/// itself may still give it.
pub(crate) fn missing_right(live: &Live, id: &ResourceId, verb: Verb) -> Option<Warning> {
    let permissions = live.authorization(&id.scope(), Authorization::Permissions).ok()?;
    let action = action(id, verb);
    if permissions.is_empty() || any_covers(permissions, &action) {
        return None;
    }
    Some(Warning::MissingPermission(action))
}

fn action(id: &ResourceId, verb: Verb) -> String {
    let resource_type = id
        .resource_type()
        .replace("Resources/resourceGroups", "Resources/subscriptions/resourceGroups");
    match verb {
        Verb::Write => format!("{resource_type}/write"),
        Verb::Delete => format!("{resource_type}/delete"),
    }
}

/// Whether one of a role's or a deny assignment's `permissions` names the action.
fn any_covers(permissions: &[Value], action: &str) -> bool {
    let action = action.to_lowercase();
    let lists = |patterns: &Value| {
        items(patterns).iter().filter_map(Value::as_str).any(|pattern| {
            // `*` stands for any text.
            let pieces: Vec<String> = pattern.split('*').map(str::to_lowercase).collect();
            fits(&pieces, &action)
        })
    };
    permissions.iter().any(|one| lists(&one["actions"]) && !lists(&one["notActions"]))
}
