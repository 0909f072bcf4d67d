//! A plan and a receipt as text.

mod markdown;
mod text;

pub use markdown::markdown;
pub use text::{Line, Tone, expansion_lines, plan_lines, receipt_lines, row_line};

use serde_json::Value;

use crate::marks::{is_secret, is_unknown};
use crate::{Action, Blocker, Change, Difference, DifferenceKind, Plan};

const VALUE_CHARS: usize = 160;

/// Deletes first, in the order that they run, and then the rest by how much they matter.
fn dangers_first(plan: &Plan) -> Vec<&Change> {
    let mut changes: Vec<&Change> = plan.changes.iter().collect();
    changes.sort_by_key(|change| change.action);
    changes
}

fn summary(plan: &Plan) -> String {
    let counts = plan.counts();
    let parts = [
        (counts.delete, "to delete"),
        (counts.blocked, "held or blocked"),
        (counts.detach, "to detach"),
        (counts.update, "to update"),
        (counts.create, "to create"),
        (counts.read, "only read"),
        (counts.unchanged, "unchanged"),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let lead = match (plan.complete, plan.has_changes()) {
        (false, _) => "INCOMPLETE plan",
        (true, false) if plan.is_certain() => "No changes",
        (true, _) => "Plan",
    };
    format!("{lead}: {}.", if parts.is_empty() { "no resources".into() } else { parts.join(", ") })
}

fn basis(plan: &Plan) -> &'static str {
    if plan.live { "checked against Azure" } else { "offline, not checked against Azure" }
}

fn verb(change: &Change) -> String {
    match change.action {
        Action::Delete if change.blockers.is_empty() => "delete".into(),
        Action::Delete if change.blockers.iter().all(|blocker| blocker.kind.is_hold()) => {
            "delete (held)".into()
        }
        Action::Delete => "delete (blocked)".into(),
        action if change.maybe => format!("{} (maybe)", action.as_str()),
        action => action.as_str().into(),
    }
}

/// The flags that lift a blocker.
fn remedy(blocker: &Blocker) -> Option<String> {
    let flag = match blocker.remedy? {
        crate::Decision::DeleteFirst => "--delete-first".into(),
        decision => format!("--{decision:?}").to_lowercase(),
    };
    let quoted = |id: &armplan_resource::ResourceId| {
        format!("{flag} '{}'", id.as_str().replace('\'', r"'\''"))
    };
    Some(blocker.ids.iter().map(quoted).collect::<Vec<_>>().join(" "))
}

fn value(value: &Value) -> String {
    let text = plain(value);
    match text.char_indices().nth(VALUE_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

fn plain(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        _ if is_secret(value) => "(secret)".into(),
        _ if is_unknown(value) => {
            format!("(unknown: {})", value["$unknown"].as_str().unwrap_or(""))
        }
        Value::Array(items) => format!("[{}]", joined(items.iter().map(plain).collect())),
        Value::Object(fields) => {
            format!(
                "{{{}}}",
                joined(
                    fields.iter().map(|(key, field)| format!("{key}: {}", plain(field))).collect()
                )
            )
        }
        other => other.to_string(),
    }
}

fn difference(difference: &Difference) -> String {
    let side = |side: &Option<Value>| side.as_ref().map_or("(not set)".into(), value);
    let Difference { path, before, after, .. } = difference;
    let what = match difference.kind {
        DifferenceKind::Incomparable | DifferenceKind::Suppressed => format!("{path}:"),
        DifferenceKind::Drift => format!("{path}: {} → {} (drift)", side(before), side(after)),
        DifferenceKind::Change | DifferenceKind::Pending => {
            format!("{path}: {} → {}", side(before), side(after))
        }
    };
    difference.note.iter().fold(what, |what, note| format!("{what} [{note}]"))
}

/// One line of text that no terminal or viewer takes for an instruction.
pub fn one_line(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
