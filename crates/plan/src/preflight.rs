//! Predicts what will fail, before anything runs.

use std::collections::HashMap;

use armplan_resource::{ResourceId, at, is_being_deleted, types};
use serde_json::Value;

use crate::live::identified;
use crate::marks::is_unknown;
use crate::restrictions::{denials, is_lock, locks, missing_right};
use crate::{
    Action, Change, Decision, DifferenceKind, Draft, How, Live, Seen, Situation, Stop, Subject,
    Warning,
};

/// ARM starts to prune a scope's history at 700 entries.
const HISTORY_WARNING: usize = 650;
const MAX_SLIPS: usize = 2;

pub(crate) fn check_offline(draft: &mut Draft) {
    for change in draft.changes.iter_mut().filter(|change| change.action == Action::Update) {
        let last = change
            .id
            .known()
            .and_then(|id| draft.records[change.workload].entries.get(id)?.body.as_deref());
        change.warnings.extend(last.and_then(|last| assigned_parameters(change, last)));
    }
}

pub(crate) fn check_live(situation: &Situation, live: &Live, draft: &mut Draft) {
    warn_of_incomparable_values(draft);
    let deletes: HashMap<ResourceId, usize> = (draft.changes.iter().enumerate())
        .filter_map(|(row, change)| {
            Some((change.id.known().filter(|_| change.action == Action::Delete)?.clone(), row))
        })
        .collect();
    for row in 0..draft.changes.len() {
        let change = &draft.changes[row];
        let Some(id) = change
            .id
            .known()
            .filter(|_| change.address.is_some() && draft.deploys[change.workload])
        else {
            continue;
        };
        let mut warnings = restrictions(live, id, draft.records[change.workload].stack.as_ref());
        warnings.extend(locks_out(id, change, &situation.subjects[change.workload].workload.scope));
        if let Seen::Present(body) = live.resource(id, None) {
            let message = || {
                format!(
                    "Azure is deleting {id}, which the template declares. Wait until it is gone."
                )
            };
            draft
                .stops
                .extend(is_being_deleted(body).then(|| Stop::new("being-deleted", message())));
            warnings.extend(assigned_parameters(change, body));
        } else if change.action == Action::Create {
            warnings.extend(soft_deleted(live, id, change));
            if let Some(twin) = twin(live, id, change) {
                warnings.extend(collision(
                    &twin,
                    deletes.get(&twin).map(|&row| &mut draft.changes[row]),
                ));
            }
        }
        draft.changes[row].warnings.extend(warnings);
    }
    check_scopes(situation, live, draft);
    check_for_slips(situation, live, draft);
    warn_of_lifted_denies(live, draft);
}

/// A stack lets go of all that leaves its template, also of what then stays in Azure.
fn warn_of_lifted_denies(live: &Live, draft: &mut Draft) {
    for change in
        draft.changes.iter_mut().filter(|change| change.removal.is_some() && !change.runs())
    {
        let stack = draft.records[change.workload]
            .stack
            .as_ref()
            .filter(|_| draft.deploys[change.workload]);
        let Some((id, stack)) = change.id.known().zip(stack) else { continue };
        if denials(live, id, "delete", None).len() > denials(live, id, "delete", Some(stack)).len()
        {
            let message = format!(
                "It stays, but leaves the stack `{}`, whose deny settings then no longer guard it.",
                stack.name()
            );
            change.warnings.push(Warning::severe("stack-deny-lifted", message));
        }
    }
}

fn locks_out(id: &ResourceId, change: &Change, scope: &ResourceId) -> Option<Warning> {
    let level = at(change.body.as_ref().filter(|_| is_lock(id))?, "properties.level").as_str()?;
    let message = "This lock keeps armplan from writing the workload's record. This run will end \
                   unfinished, and no other can start until the lock is lifted. Use \
                   `CanNotDelete`, or deploy from the scope above.";
    (level.eq_ignore_ascii_case("ReadOnly") && id.parent()?.covers(scope))
        .then(|| Warning::severe("locks-record", message))
}

/// A decision to keep something that does not exist, spelt nearly as something that is deleted,
/// meant that one.
fn check_for_slips(situation: &Situation, live: &Live, draft: &mut Draft) {
    let decisions = &situation.request.consents.decisions;
    for id in decisions.ids(Decision::Protect).union(decisions.ids(Decision::Detach)) {
        let is_known = |subject: &Subject| {
            subject.record.entries.contains_key(id) || subject.record.released.contains_key(id)
        };
        let named = || draft.changes.iter().filter_map(|change| Some((change.id.known()?, change)));
        let near = |other: &ResourceId| strsim::osa_distance(id.key(), other.key()) <= MAX_SLIPS;
        let meant =
            named().find(|(other, change)| change.runs() && near(other)).map(|(other, _)| other);
        if let Some(meant) = meant.filter(|_| {
            !situation.subjects.iter().any(is_known) && named().all(|(other, _)| other != id)
        }) && !matches!(live.resource(id, None), Seen::Present(_))
        {
            let message = format!(
                "You chose to keep {id}, which does not exist, and this plan deletes {meant}. \
                 Correct the id, or remove it."
            );
            draft.stops.push(Stop::new("unmatched-decision", message));
        }
    }
}

fn warn_of_incomparable_values(draft: &mut Draft) {
    let idle = draft.changes.iter().filter(|change| !draft.deploys[change.workload]);
    let count = idle
        .flat_map(|change| &change.diff)
        .filter(|found| found.kind == DifferenceKind::Incomparable)
        .count();
    if count > 0 {
        let message = format!(
            "{count} value(s), such as secrets, cannot be compared with Azure. Nothing else \
             differs, so nothing is deployed; if one of them has changed, deploy anyway \
             (--deploy-anyway)."
        );
        draft.warnings.push(Warning::new("incomparable", message));
    }
}

fn check_scopes(situation: &Situation, live: &Live, draft: &mut Draft) {
    for (index, subject) in situation.subjects.iter().enumerate() {
        let scope = &subject.workload.scope;
        if scope.resource_group().is_some()
            && draft.deploys[index]
            && matches!(live.resource(scope, None), Seen::Absent)
        {
            draft.stops.push(Stop::new(
                "no-group",
                format!("The resource group `{}` does not exist.", scope.name()),
            ));
        }
        if let Some(history) =
            live.history(scope).ok().filter(|history| history.length >= HISTORY_WARNING)
        {
            let message = format!(
                "{scope} has {} deployments in its history. From 700 on, ARM prunes the oldest, \
                 and with them any ownership record that has not been written lately. Export the \
                 record, or delete old deployments.",
                history.length
            );
            draft.warnings.push(Warning::new("history-pruning", message));
        }
        if let Some(stack) = draft.records[index].stack.as_ref().filter(|_| draft.deploys[index]) {
            let message = format!(
                "The stack `{}` manages this workload. It is updated with `detach`, keeping its \
                 deny settings; armplan then deletes what it has let go of.",
                stack.name()
            );
            draft.warnings.push(Warning::new("stack-update", message));
        }
    }
}

/// A deployment writes every resource, changed or not.
fn restrictions(live: &Live, id: &ResourceId, stack: Option<&ResourceId>) -> Vec<Warning> {
    let locked = locks(live, id)
        .into_iter()
        .filter(|lock| lock.forbids_writes() && lock.on.covers(id) && !is_lock(id));
    let locked = locked.map(|lock| {
        Warning::severe("locked", format!("The apply will fail on {}.", lock.describe()))
    });
    let denied = denials(live, id, "write", stack).into_iter();
    let denied = denied.map(|(_, name)| {
        Warning::severe("denied", format!("The deny assignment `{name}` forbids writing it."))
    });
    locked.chain(denied).chain(missing_right(live, id, "write").map(lacks_right)).collect()
}

pub(crate) fn lacks_right(action: String) -> Warning {
    Warning::severe(
        "missing-permission",
        format!("Your roles on its scope do not allow `{action}`."),
    )
}

fn assigned_parameters(change: &Change, current: &Value) -> Option<Warning> {
    let path = types::of(change.id.known()?).rules.assigned_parameters.as_ref()?;
    let (new, old) = (at(change.body.as_ref()?, path), at(current, path));
    if is_unknown(new) || is_unknown(old) {
        return None;
    }
    let lacking = |from: &Value, of: &Value, matters: fn(&Value) -> bool| -> Vec<String> {
        let lacks = |(name, parameter): &(&String, &Value)| {
            armplan_resource::field(from, name).is_null() && matters(parameter)
        };
        of.as_object()
            .into_iter()
            .flatten()
            .filter(lacks)
            .map(|(name, _)| format!("`{name}`"))
            .collect()
    };
    let removed = lacking(new, old, |_| true);
    let added = lacking(old, new, |parameter| at(parameter, "defaultValue").is_null());
    let faults = [("removes", removed, ""), ("adds", added, " without a default")];
    let faults = faults.iter().filter(|(_, names, _)| !names.is_empty());
    let faults: Vec<String> = faults
        .map(|(verb, names, rest)| format!("{verb} the parameter {}{rest}", names.join(", ")))
        .collect();
    let message = format!(
        "It {}. Azure refuses that for a policy that is assigned or in a set.",
        faults.join(" and ")
    );
    (!faults.is_empty()).then(|| Warning::severe("policy-parameters", message))
}

fn soft_deleted(live: &Live, id: &ResourceId, change: &Change) -> Option<Warning> {
    let (rule, body) = (types::of(id).rules.soft_delete.as_ref()?, change.body.as_ref()?);
    let restore = rule.restore_with.as_ref()?;
    let restores = at(body, restore) == true
        || at(body, restore).as_str().is_some_and(|mode| mode.eq_ignore_ascii_case("recover"));
    let remains = rule.remains(id, body["location"].as_str()?).filter(|_| !restores)?;
    matches!(live.resource(&remains, rule.api_version.as_deref()), Seen::Present(_)).then(|| {
        let message = format!(
            "A soft-deleted resource still holds this name, so the apply will fail. Restore it by \
             setting `{restore}`, purge {remains}, or choose another name."
        );
        Warning::severe("soft-deleted-name", message)
    })
}

/// Another resource of the same scope that Azure would take for a duplicate.
fn twin(live: &Live, id: &ResourceId, change: &Change) -> Option<ResourceId> {
    let (paths, body) = (&types::of(id).rules.unique_by, change.body.as_ref()?);
    // Definition ids come in the form of whichever scope asks, so only their last segment counts.
    let key = |body: &Value| -> Option<Vec<String>> {
        paths
            .iter()
            .map(|path| Some(at(body, path).as_str()?.rsplit('/').next()?.to_lowercase()))
            .collect()
    };
    let wanted = key(body).filter(|key| !key.is_empty())?;
    let siblings = live
        .list(
            &id.scope(),
            &format!("/providers/{}", id.resource_type()),
            change.api_version.as_deref()?,
        )
        .ok()?;
    let is_twin = |(other, item): &(ResourceId, &Value)| {
        other != id && other.parent() == id.parent() && key(item).as_ref() == Some(&wanted)
    };
    identified(siblings).find(is_twin).map(|(other, _)| other)
}

fn collision(twin: &ResourceId, delete: Option<&mut Change>) -> Option<Warning> {
    let advice = match delete.and_then(|change| change.removal.as_mut()) {
        Some(removal) if removal.how == How::First => return None,
        Some(removal) => {
            removal.offers.push(Decision::DeleteFirst);
            format!(
                "This plan deletes it, but only after the deployment; choose to delete it first \
                 (--delete-first {twin})."
            )
        }
        None => "Give this one that name, or remove the other.".into(),
    };
    let message = format!(
        "The same principal, role and scope already exist under the name `{}`, so the apply will \
         fail. {advice}",
        twin.name()
    );
    Some(Warning::severe("duplicate-assignment", message))
}
