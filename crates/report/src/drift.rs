//! Drift for a terminal, and the phrases that its Markdown shares.

use armplan_format::{Difference, Drift, RunSummary, WorkloadDrift};
use serde_json::Value;

use crate::phrases::{cut, date, optional, whole_value};
use crate::{Line, Tone, words};

const VALUE_CHARS: usize = 400;

/// Each workload with its runs and what has drifted, and then the sum.
pub fn drift_lines(drift: &Drift) -> Vec<Line> {
    let mut lines = Vec::new();
    for workload in &drift.workloads {
        let heading = format!("Workload {} in {}", workload.name, workload.scope);
        lines.push(Line::new(Tone::Strong, 0, &heading));
        lines.push(Line::new(Tone::Quiet, 1, &runs(&workload.runs)));
        for drifted in &workload.drifted {
            let (name, resource_type) = (drifted.id.full_name(), drifted.id.resource_type());
            let what = if drifted.deleted { "- deleted" } else { "~ changed" };
            lines.push(Line::new(Tone::Caution, 1, &format!("{what}  {name}  {resource_type}")));
            lines.push(Line::new(Tone::Quiet, 2, drifted.id.as_str()));
            lines.extend(drifted.diff.iter().map(|it| Line::new(Tone::Plain, 2, &difference(it))));
        }
        lines.push(Line::new(Tone::Plain, 1, &tally(workload)));
        lines.push(Line::empty());
    }
    for gap in &drift.unread {
        lines.push(Line::new(Tone::Caution, 0, &format!("! {}", gap.message)));
    }
    lines.push(Line::new(Tone::Strong, 0, &summary(drift)));
    lines
}

/// Such as "last run 2026-03-01 by ada@example.com, finished".
pub(crate) fn runs(runs: &[RunSummary]) -> String {
    let run = |run: &RunSummary| {
        let day = date(run.started_at.saturating_mul(1000).cast_signed());
        format!("{day}{}, {}", optional(" by ", run.by.as_ref(), ""), words::run_state(run.state))
    };
    format!("last run {}", runs.iter().map(run).collect::<Vec<_>>().join("; another "))
}

pub(crate) fn difference(difference: &Difference) -> String {
    let side = |side: &Option<Value>| side.as_ref().map_or("(not set)".into(), shown);
    let Difference { path, before, after, .. } = difference;
    format!("{path}: applied {}, now {}", side(after), side(before))
}

/// An item that someone has added is told by its settings, so its long id is left out.
fn shown(value: &Value) -> String {
    let mut value = value.clone();
    if let Some(fields) = value.as_object_mut().filter(|fields| fields.contains_key("name")) {
        fields.retain(|key, _| !["id", "etag", "type"].contains(&key.as_str()));
    }
    cut(whole_value(&value), VALUE_CHARS)
}

/// Such as "1 of 12 resource(s) drifted".
pub(crate) fn tally(workload: &WorkloadDrift) -> String {
    let any = |count: usize| (count > 0).then_some(count);
    format!(
        "{} of {} resource(s) drifted{}{}{}",
        workload.drifted.len(),
        workload.resources,
        optional("; ", any(workload.uncompared.len()), " cannot be compared"),
        optional("; ", any(workload.ignored), " difference(s) ignored"),
        optional(
            "; ",
            any(workload.unseen),
            " value(s) that Azure does not give back were not compared"
        ),
    )
}

pub(crate) fn summary(drift: &Drift) -> String {
    let all = drift.workloads.len();
    let drifted = drift.workloads.iter().filter(|it| !it.drifted.is_empty()).count();
    let found = match (all, drifted) {
        (0, _) => "No workload has a record here.".into(),
        (_, 0) => format!("No drift in {all} workload(s)."),
        _ => format!("Drift in {drifted} of {all} workload(s)."),
    };
    if drift.unread.is_empty() { found } else { format!("INCOMPLETE. In what was read: {found}") }
}
