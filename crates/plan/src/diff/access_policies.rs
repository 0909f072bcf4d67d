//! A vault's `accessPolicies` child. It is an edit, named by a verb, so only the vault shows
//! whether it would change anything.

use std::collections::{BTreeMap, BTreeSet};

use armplan_format::marks::{anywhere, holds_secret, is_secret, is_unknown};
use armplan_format::{DifferenceKind, PropertyPath, Segment};
use armplan_reason::DifferenceNote;
use armplan_resource::{ResourceId, at, field};
use serde_json::Value;

use crate::body::items;
use crate::{Declared, Difference, Live, Outline};

const TYPE: &str = "Microsoft.KeyVault/vaults/accessPolicies";
const POLICIES: &str = "properties.accessPolicies";

/// Each right with what it is on, such as `secrets` and `get`, in lower case.
type Rights = BTreeSet<(String, String)>;

/// What the edits do to one principal.
struct Effect {
    /// How a path names the principal, which may be a secret.
    label: String,
    before: Rights,
    after: Rights,
}

/// What the edits with this id would change in their vault. Modules often write one such id many
/// times, and each of them counts. `None` for any other type, or if that cannot be told.
pub(crate) fn compare_with_vault(
    live: &Live,
    outline: &Outline,
    id: &ResourceId,
) -> Option<Vec<Difference>> {
    if !id.is_type(TYPE) {
        return None;
    }
    let held = items(at(live.body(&id.parent()?)?, POLICIES));
    let mut effects = BTreeMap::new();
    for (_, edit) in outline.named().filter(|(other, _)| *other == id) {
        for (shown, policy) in policies_of(edit)? {
            let effect = effects.entry(principal(policy)).or_insert_with(|| {
                let own = held.iter().filter(|other| principal(other) == principal(policy));
                let before: Rights = own.flat_map(rights).collect();
                let label = field(shown, "objectId").as_str().unwrap_or("(secret)").into();
                Effect { label, after: before.clone(), before }
            });
            effect.after = match id.name().to_lowercase().as_str() {
                "add" => &effect.after | &rights(policy),
                "remove" => &effect.after - &rights(policy),
                "replace" => rights(policy),
                _ => return None,
            };
        }
    }
    Some(effects.values().filter(|it| it.before != it.after).map(difference).collect())
}

/// A vault's PUT drops the policies that it does not list. That is no change where the template's
/// own edits then give the principal all its rights again.
pub(crate) fn fold_what_edits_restore(outline: &Outline, id: &ResourceId, diff: &mut [Difference]) {
    let is_granting = |(other, edit): &(&ResourceId, &Declared)| {
        other.is_type(TYPE)
            && other.parent().as_ref() == Some(id)
            && !other.name().eq_ignore_ascii_case("remove")
            && !edit.maybe
    };
    for found in diff.iter_mut().filter(|it| it.note == Some(DifferenceNote::ExtraItem)) {
        let Some(held) = found.before.as_ref().filter(|_| found.path.is_under(POLICIES)) else {
            continue;
        };
        let edits = outline.named().filter(is_granting).filter_map(|(_, edit)| policies_of(edit));
        let own = edits.flatten().filter(|(_, policy)| principal(policy) == principal(held));
        let restored: Rights = own.flat_map(|(_, policy)| rights(policy)).collect();
        if !restored.is_empty() && rights(held).is_subset(&restored) {
            (found.kind, found.before) = (DifferenceKind::Suppressed, None);
            found.note = Some(DifferenceNote::DeclaredApart);
        }
    }
}

/// Each policy as it may be shown, and in clear. `None` unless all can be compared and shown.
fn policies_of(edit: &Declared) -> Option<impl Iterator<Item = (&Value, &Value)>> {
    let (shown, clear) = (at(&edit.body, POLICIES).as_array()?, at(edit.clear_body(), POLICIES));
    let hides_rights = |policy| is_secret(policy) || holds_secret(field(policy, "permissions"));
    let is_plain = !anywhere(clear, is_unknown) && !shown.iter().any(hides_rights);
    is_plain.then(|| shown.iter().zip(items(clear)))
}

fn principal(policy: &Value) -> [String; 3] {
    ["tenantId", "objectId", "applicationId"]
        .map(|key| field(policy, key).as_str().unwrap_or("").to_lowercase())
}

fn rights(policy: &Value) -> Rights {
    let mut rights = Rights::new();
    for (subject, names) in field(policy, "permissions").as_object().into_iter().flatten() {
        for name in items(names).iter().filter_map(Value::as_str) {
            rights.insert((subject.to_lowercase(), name.to_lowercase()));
        }
    }
    rights
}

fn difference(effect: &Effect) -> Difference {
    let mut path = PropertyPath::of_fields(POLICIES.split('.'));
    path.push(Segment::Item { item: effect.label.clone() });
    path.push(Segment::Field("permissions".into()));
    let (before, after) = (permissions(&effect.before), permissions(&effect.after));
    Difference { path, kind: DifferenceKind::Change, before, after, note: None }
}

/// Rights as a policy writes them, if there are any.
fn permissions(rights: &Rights) -> Option<Value> {
    let mut by_subject: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (subject, name) in rights {
        by_subject.entry(subject).or_default().push(name);
    }
    (!rights.is_empty()).then(|| by_subject.into_iter().collect())
}
