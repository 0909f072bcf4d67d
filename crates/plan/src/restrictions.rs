//! What can forbid a change in Azure: locks, deny assignments and missing rights.

use armplan_resource::{ResourceId, at};
use serde_json::Value;

use crate::Live;
use crate::live::identified;

const EVERYONE: &str = "00000000-0000-0000-0000-000000000000";

pub(crate) struct Lock {
    pub id: ResourceId,
    pub on: ResourceId,
    pub level: String,
}

impl Lock {
    pub fn forbids_writes(&self) -> bool {
        self.level.eq_ignore_ascii_case("ReadOnly")
    }

    pub fn describe(&self) -> String {
        format!("the {} lock `{}` on {}", self.level, self.id.name(), self.on.full_name())
    }
}

pub(crate) fn is_lock(id: &ResourceId) -> bool {
    id.is_type("Microsoft.Authorization/locks")
}

/// The locks above, on and below a resource. If they cannot be read, Azure enforces them all the
/// same.
pub(crate) fn locks(live: &Live, id: &ResourceId) -> Vec<Lock> {
    let lock = |(id, item): (ResourceId, &Value)| {
        Some(Lock {
            on: id.parent()?,
            level: at(item, "properties.level").as_str()?.to_owned(),
            id,
        })
    };
    let all = identified(live.authorization(&id.scope(), "locks").unwrap_or(&[])).filter_map(lock);
    all.filter(|lock| lock.on.covers(id) || id.contains(&lock.on)).collect()
}

/// The deny assignments that stop the caller from doing `verb`, with their names. Those of `stack`
/// do not count.
pub(crate) fn denials(
    live: &Live,
    id: &ResourceId,
    verb: &str,
    stack: Option<&ResourceId>,
) -> Vec<(ResourceId, String)> {
    let has = |item: &Value, list: &str, principal: &str| {
        items(at(item, list)).any(|listed| {
            listed["id"].as_str().is_some_and(|id| id.eq_ignore_ascii_case(principal))
        })
    };
    let caller = live.caller.as_deref().unwrap_or(EVERYONE);
    let applies = |(assignment, item): &(ResourceId, &Value)| {
        let on =
            ResourceId::from_json(at(item, "properties.scope")).or_else(|| assignment.parent());
        let reaches_children = at(item, "properties.doNotApplyToChildScopes") != true;
        on.is_some_and(|on| on == *id || (reaches_children && on.contains(id)))
            && (has(item, "properties.principals", EVERYONE)
                || has(item, "properties.principals", caller))
            && !has(item, "properties.excludePrincipals", caller)
            && items(at(item, "properties.permissions"))
                .any(|permission| allows(permission, &action(id, verb)))
            && !stack.is_some_and(|stack| item.to_string().to_lowercase().contains(stack.key()))
    };
    let named = |(assignment, item): (ResourceId, &Value)| {
        let name = at(item, "properties.denyAssignmentName")
            .as_str()
            .unwrap_or(assignment.name())
            .to_owned();
        (assignment, name)
    };
    identified(live.authorization(&id.scope(), "denyAssignments").unwrap_or(&[]))
        .filter(applies)
        .map(named)
        .collect()
}

/// The action that the caller's roles on the group lack, if any. A role on the resource itself may
/// still give it.
pub(crate) fn missing_right(live: &Live, id: &ResourceId, verb: &str) -> Option<String> {
    let permissions =
        live.authorization(&id.scope(), "permissions").ok().filter(|found| !found.is_empty())?;
    let action = action(id, verb);
    (!permissions.iter().any(|permission| allows(permission, &action))).then_some(action)
}

fn action(id: &ResourceId, verb: &str) -> String {
    format!(
        "{}/{verb}",
        id.resource_type()
            .replace("Resources/resourceGroups", "Resources/subscriptions/resourceGroups")
    )
}

fn allows(permission: &Value, action: &str) -> bool {
    let lists = |list: &str| {
        items(&permission[list]).filter_map(Value::as_str).any(|pattern| matches(pattern, action))
    };
    lists("actions") && !lists("notActions")
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// `*` stands for any text.
fn matches(pattern: &str, action: &str) -> bool {
    let pieces: Vec<String> = pattern.split('*').map(str::to_lowercase).collect();
    crate::outline::fits(&pieces, &action.to_lowercase())
}
