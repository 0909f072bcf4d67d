//! The pieces that the text and the Markdown of a plan have in common.

use armplan_format::marks::{is_secret, is_unknown};
use armplan_format::{Action, Change, Counts, Difference, DifferenceKind, How, Plan, Version};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde_json::Value;

use crate::words;

const VALUE_CHARS: usize = 160;

/// The counts that are not zero. `gone` of the deletes are already gone.
pub fn count_phrases(counts: &Counts, gone: usize) -> Vec<String> {
    let all = [
        (counts.delete.saturating_sub(gone), "to delete"),
        (gone, "already gone"),
        (counts.blocked, "held or blocked"),
        (counts.detach, "to detach"),
        (counts.update, "to update"),
        (counts.create, "to create"),
        (counts.read, "only read"),
        (counts.unchanged, "unchanged"),
    ];
    let any = all.into_iter().filter(|(count, _)| *count > 0);
    any.map(|(count, what)| format!("{count} {what}")).collect()
}

pub fn summary(plan: &Plan) -> String {
    let gone = plan.changes.iter().filter(|change| is_already_gone(change)).count();
    let mut parts = count_phrases(&plan.counts(), gone);
    if plan.left_out() > 0 {
        parts.push(format!("{} workload(s) left out", plan.left_out()));
    }
    let lead = if !plan.complete {
        "INCOMPLETE plan"
    } else if !plan.has_changes() && plan.is_certain() {
        "No changes"
    } else {
        "Plan"
    };
    if parts.is_empty() && plan.workloads.is_empty() {
        return format!("{lead}: no workload is affected.");
    }
    if parts.is_empty() {
        return format!("{lead}: no resource is affected.");
    }
    format!("{lead}: {}.", parts.join(", "))
}

/// What a summary says of itself.
pub fn only_a_summary(plan: &Plan) -> Option<String> {
    let total = plan.summary?.total();
    Some(format!(
        "This is only a summary. It lists {} of the plan's {total} resources, without their \
         details or their order.",
        plan.changes.len()
    ))
}

/// Whether it is a delete that only takes its resource out of the record.
pub fn is_already_gone(change: &Change) -> bool {
    change.action == Action::Delete
        && change.blockers.is_empty()
        && change.how() == How::AlreadyGone
        && !change.purges()
}

/// Whether it is a read with nothing to know about it. One that has left the template, and is kept
/// because that still needs it, is not.
pub fn is_mere_read(change: &Change) -> bool {
    change.action == Action::Read
        && change.warnings.is_empty()
        && change.reason_code != "still-needed"
}

/// Whether Azure was read.
pub fn checked(plan: &Plan) -> &'static str {
    if plan.live { "checked against Azure" } else { "offline, not checked against Azure" }
}

pub fn verb(change: &Change) -> String {
    let only_held = change.blockers.iter().all(|blocker| blocker.kind.is_hold());
    match change.action {
        Action::Delete if is_already_gone(change) => "delete (already gone)".into(),
        Action::Delete if change.blockers.is_empty() => "delete".into(),
        Action::Delete if only_held => "delete (held)".into(),
        Action::Delete => "delete (blocked)".into(),
        action if change.maybe => format!("{} (maybe)", action.as_str()),
        action => action.as_str().into(),
    }
}

/// A value on one line, cut if it is long.
pub fn short_value(value: &Value) -> String {
    cut(whole_value(value), VALUE_CHARS)
}

/// A value on one line.
pub fn whole_value(value: &Value) -> String {
    if is_secret(value) {
        return "(secret)".into();
    }
    if is_unknown(value) {
        return format!("(unknown: {})", value["$unknown"].as_str().unwrap_or(""));
    }
    match value {
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(whole_value).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) => {
            let field = |(key, field)| format!("{key}: {}", whole_value(field));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn cut(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.replace_range(end.., "…");
    }
    text
}

/// Whether it is of form only, and so not worth a line.
pub fn is_folded(difference: &Difference) -> bool {
    difference.kind == DifferenceKind::Suppressed && !difference.is_ignored()
}

pub fn difference(difference: &Difference) -> String {
    let side = |side: &Option<Value>| side.as_ref().map_or("(not set)".into(), short_value);
    let Difference { path, before, after, .. } = difference;
    let mut text = match difference.kind {
        _ if difference.is_ignored() => format!("{path}: {} → {}", side(before), side(after)),
        DifferenceKind::Incomparable | DifferenceKind::Suppressed => format!("{path}:"),
        DifferenceKind::Drift => format!("{path}: {} → {} (drift)", side(before), side(after)),
        DifferenceKind::Change | DifferenceKind::Pending => {
            format!("{path}: {} → {}", side(before), side(after))
        }
    };
    if let Some(note) = &difference.note {
        text += &format!(" [{note}]");
    }
    text
}

/// `before`, the value and `after`, or nothing at all if there is no value.
pub fn optional(before: &str, value: Option<impl std::fmt::Display>, after: &str) -> String {
    value.map(|value| format!("{before}{value}{after}")).unwrap_or_default()
}

/// The day, in UTC, of a time in milliseconds since the Unix epoch.
pub fn date(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    jiff::tz::Offset::UTC.to_datetime(time).date().to_string()
}

pub fn capitalized(text: &str) -> String {
    let mut text = text.to_owned();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// A type without the `Microsoft.` that nearly all of them have.
pub fn short_type(resource_type: &str) -> &str {
    resource_type.strip_prefix("Microsoft.").unwrap_or(resource_type)
}

/// A source line, unless it is of the older version, which the reader does not have before them.
pub fn place(source: &Option<Location>) -> Option<&Location> {
    source.as_ref().filter(|source| source.version == Version::New)
}

/// A line with the modules around it, such as `main.bicep:4:1, in module platform > workers`.
pub fn place_in_modules(source: &Location, modules: &[String]) -> String {
    format!(
        "{source}{}",
        optional(", in module ", (!modules.is_empty()).then(|| modules.join(" > ")), "")
    )
}

/// The name of a workload's scope. There is none if nobody has given it.
pub fn target(scope: &ResourceId) -> Option<String> {
    let name = if scope.is_tenant() { "/" } else { scope.name() };
    (!name.starts_with('{')).then(|| name.into())
}

/// The group or the like that a change lies in, if that is not where its workload is deployed.
pub fn elsewhere(plan: &Plan, change: &Change) -> Option<ResourceId> {
    let scope = change.id.known()?.parent()?.scope();
    (scope != plan.workloads[change.workload].scope).then_some(scope)
}

/// The resource that a lock, a diagnostic setting or the like is set on. A title has that already.
pub fn extended(change: &Change) -> Option<String> {
    let id =
        change.id.known().filter(|id| change.title.is_none() && id.full_name() == id.name())?;
    id.parent().filter(|parent| parent.scope_kind().is_none()).map(|parent| parent.full_name())
}

/// Where a change is, as far as that tells it from the plan's others.
pub fn whereabouts(plan: &Plan, change: &Change) -> Option<String> {
    // A title has the scope already.
    let scope = elsewhere(plan, change).filter(|_| change.title.is_none());
    let workload = (plan.workloads.len() > 1).then(|| plan.workloads[change.workload].title());
    match (scope.as_ref().map(words::scope), workload) {
        (Some(scope), Some(workload)) => Some(format!("{scope} of `{workload}`")),
        (scope, workload) => scope.or(workload.map(|name| format!("`{name}`"))),
    }
}
