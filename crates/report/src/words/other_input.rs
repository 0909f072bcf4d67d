//! What a template was given or has read, where that is why a delete is held.

use armplan_reason::{OtherInput, Surrounding};
use armplan_resource::{ResourceId, ScopeKind};
use serde_json::Value;

use super::blocker::NAMES_SHOWN;

pub(super) fn other_input(other: &OtherInput) -> String {
    // Of a long value, a list or a secret, the record has only a stand-in.
    let word = |(name, value): &(String, Value)| match value {
        Value::Object(_) if other.omitted.contains(name) => {
            format!("a value for {name}, which is no longer given")
        }
        Value::Object(_) => format!("another value for {name}"),
        _ => format!("{name} = {value}"),
    };
    let mut parts = Vec::from_iter(other.template.iter().chain(&other.parameter_files).cloned());
    parts.extend(other.values.iter().take(NAMES_SHOWN).map(word));
    let variable = |name| format!("the variable {name}, now empty, unset or no longer used");
    parts.extend(other.unset_variables.iter().map(variable));
    let project = if other.is_of_other_project { " of another project" } else { "" };
    if parts.is_empty() {
        return format!("{}{project}", other.file);
    }
    format!("{}{project} with {}", other.file, parts.join(", "))
}

pub(super) fn what_is_read(id: &ResourceId) -> String {
    match id.scope_kind() {
        Some(ScopeKind::Subscription) => "the subscription".into(),
        _ => id.full_name(),
    }
}

pub(super) fn surrounding(changed: &Surrounding) -> String {
    match changed {
        Surrounding::DeploymentName { then } => format!("the deployment's name (it was `{then}`)"),
        Surrounding::Location { then } => format!("the location (it was `{then}`)"),
        Surrounding::Spelling { then } => format!("the case of a name (it was `{then}`)"),
        Surrounding::Deployer { then } => format!("who deploys it (it was `{then}`)"),
        Surrounding::Value { name, then } => format!("`{name}` (it was {then})"),
        Surrounding::TypedOver { name } => format!("`{name}` (it is typed over its file's value)"),
        Surrounding::Unnoted { name } => {
            format!("`{name}` (it is typed, generated, or from a variable)")
        }
        Surrounding::NewParameter { name } => format!("`{name}` (a new parameter)"),
        Surrounding::NewOptional { name } => format!("`{name}` (it is new, and is not given)"),
        Surrounding::StageFile { path } => format!("a parameter (the new file {path} has one)"),
        Surrounding::NewWord { word } => {
            format!("what it has begun to compare with `{word}`")
        }
        Surrounding::RenamedMember { name } => format!("`{name}` (it seems to have been renamed)"),
        Surrounding::GroupTag { group, key } => format!("the tag `{key}` of {}", group.name()),
    }
}
