//! A plan, or an expansion, for a terminal.

use std::collections::BTreeMap;

use armplan_format::marks::{is_secret, is_unknown};
use armplan_format::{
    Action, Blocker, Change, DifferenceKind, Expansion, Finding, FindingSeverity, How, Maker, Plan,
    Removal, Risk, RiskKind, Warning,
};
use serde_json::Value;

use crate::findings::line_in_plan;
use crate::phrases::{
    checked, difference, is_folded, is_mere_read, only_a_summary, optional, place_in_modules,
    short_value, summary, verb, whole_value,
};
use crate::risks::risk_counts;
use crate::{Line, Offer, PlanFindings, PlanRisks, Tone, finding_counts, remedy_lines, risk_line};

/// Beyond this, a terminal would scroll the first ones away.
const MOST_RISKS: usize = 50;
const MANY_BLOCKED: usize = 10;

/// The lines of a plan. With `unfold`, which is the host's way to ask for all of it, what is
/// unchanged or only read is left out and what differs only in form is counted.
pub fn plan_lines(plan: &Plan, unfold: Option<&str>, offer: Offer) -> Vec<Line> {
    let mut text = PlanText { lines: Vec::new(), unfold, offer };
    let (findings, risks) = (PlanFindings::new(plan), PlanRisks::new(plan));
    text.risks(plan, &risks.all);
    if !plan.decision_files.is_empty() {
        text.add(Tone::Quiet, 0, &format!("Decisions from {}", plan.decision_files.join(", ")));
    }
    for (workload, changes) in plan.workloads.iter().zip(risks.dangers_first(plan)) {
        let (name, scope) = (&workload.name, &workload.scope);
        let entry = optional(" from ", workload.label.as_ref().or(workload.entry.as_ref()), "");
        let heading = format!("Workload {name} in {scope}{entry} ({})", checked(plan));
        text.add(Tone::Strong, 0, &heading);
        text.lines.push(Line::empty());
        for index in changes {
            let change = &plan.changes[index];
            // Notes are left to `check`, and to those who ask for everything, but for one that
            // says how a change will turn out.
            let mut found = findings.of(change).to_vec();
            found.retain(|it| {
                let alters_change = it.code == "policy-modify" && is_noteworthy(change);
                unfold.is_none() || it.severity != FindingSeverity::Note || alters_change
            });
            if unfold.is_none() || is_noteworthy(change) || !found.is_empty() {
                text.change(change, &risks.kinds_of(index), &found);
            }
        }
    }
    text.lines.extend(findings.others.iter().map(|finding| line_in_plan(finding, 0)));
    for warning in &plan.warnings {
        text.warning(0, warning);
    }
    text.common_blocker(plan);
    if plan.live && !plan.has_changes() && plan.workloads.iter().any(|it| it.deploys) {
        text.add(Tone::Caution, 0, "An apply deploys the template all the same.");
    }
    if let Some(caveat) = only_a_summary(plan) {
        text.add(Tone::Caution, 0, &caveat);
    }
    if let Some(counts) = finding_counts(&plan.findings) {
        text.add(Tone::Strong, 0, &format!("Checks: {counts}."));
    }
    if let Some(counts) = risk_counts(risks.all.iter()) {
        text.add(Tone::Danger, 0, &format!("Risks: {counts}."));
    }
    text.add(Tone::Strong, 0, &summary(plan));
    text.lines
}

fn is_noteworthy(change: &Change) -> bool {
    (change.action != Action::Unchanged && !is_mere_read(change))
        || !change.warnings.is_empty()
        || change.diff.iter().any(|found| found.kind == DifferenceKind::Incomparable)
}

struct PlanText<'a> {
    lines: Vec<Line>,
    unfold: Option<&'a str>,
    offer: Offer,
}

impl PlanText<'_> {
    fn add(&mut self, tone: Tone, depth: usize, text: &str) {
        self.lines.push(Line::new(tone, depth, text));
    }

    fn risks(&mut self, plan: &Plan, risks: &[Risk]) {
        if risks.is_empty() {
            return;
        }
        self.add(Tone::Strong, 0, "Risks");
        let shown = if self.unfold.is_some() { risks.len().min(MOST_RISKS) } else { risks.len() };
        self.lines.extend(risks[..shown].iter().map(|risk| risk_line(plan, risk, 1)));
        if let Some(unfold) = self.unfold.filter(|_| shown < risks.len()) {
            let more = risks.len() - shown;
            self.add(Tone::Quiet, 1, &format!("({more} more; {unfold} shows them)"));
        }
        self.lines.push(Line::empty());
    }

    fn warning(&mut self, depth: usize, warning: &Warning) {
        let tone = if warning.severe { Tone::Danger } else { Tone::Caution };
        let place = optional(" (", warning.source.as_ref(), ")");
        self.add(tone, depth, &format!("! {}{place}", warning.message));
        self.lines.extend(remedy_lines(&warning.remedies, depth + 1, self.offer));
    }

    /// The cause of very many blocked deletes has scrolled away, so it is repeated at the end.
    fn common_blocker(&mut self, plan: &Plan) {
        let mut by_message: BTreeMap<&str, Vec<&Blocker>> = BTreeMap::new();
        for blocker in plan.changes.iter().flat_map(|change| &change.blockers) {
            by_message.entry(&blocker.message).or_default().push(blocker);
        }
        for (message, alike) in by_message.into_iter().filter(|(_, it)| it.len() >= MANY_BLOCKED) {
            self.add(
                Tone::Caution,
                0,
                &format!("{} deletes have one cause: {message}", alike.len()),
            );
            let mut remedies = alike[0].remedies.clone();
            remedies.retain(|remedy| alike.iter().all(|it| it.remedies.contains(remedy)));
            self.lines.extend(remedy_lines(&remedies, 1, self.offer));
        }
    }

    fn change(&mut self, change: &Change, risks: &[RiskKind], findings: &[&Finding]) {
        let (sign, tone) = match change.action {
            Action::Delete => ('-', Tone::Danger),
            Action::Detach => ('/', Tone::Caution),
            Action::Update => ('~', Tone::Caution),
            Action::Create => ('+', Tone::Good),
            Action::Read | Action::Unchanged => ('=', Tone::Quiet),
        };
        let (name, resource_type) = (change.label(), &change.resource_type);
        let marks: String = risks.iter().map(|kind| format!("  [{}]", kind.as_str())).collect();
        self.add(tone, 0, &format!("{sign} {}  {name}  {resource_type}{marks}", verb(change)));
        if let Some(id) = change.id.known() {
            self.add(Tone::Quiet, 1, id.as_str());
        }
        let place = change.source.as_ref().map(|source| place_in_modules(source, &change.module));
        let place = optional(" (", place, ")");
        self.add(Tone::Plain, 1, &format!("{}{place}", change.reason));
        if let Some(removal) = &change.removal {
            self.removal(change, removal);
        }
        if let (Some(body), Action::Create) = (&change.body, change.action) {
            properties(&mut self.lines, "", body);
        }
        self.differences(change);
        for warning in &change.warnings {
            self.warning(1, warning);
        }
        self.lines.extend(findings.iter().map(|finding| line_in_plan(finding, 1)));
        self.lines.push(Line::empty());
    }

    fn differences(&mut self, change: &Change) {
        let mut folded = 0;
        for found in &change.diff {
            if is_folded(found) && self.unfold.is_some() {
                folded += 1;
                continue;
            }
            let tone = if found.kind.is_real() { Tone::Plain } else { Tone::Quiet };
            self.add(tone, 1, &difference(found));
        }
        if let Some(unfold) = self.unfold
            && folded > 0
        {
            let text = format!("({folded} difference(s) of form only; {unfold} shows them)");
            self.add(Tone::Quiet, 1, &text);
        }
    }

    fn removal(&mut self, change: &Change, removal: &Removal) {
        self.add(Tone::Quiet, 1, &format!("evidence: {}", removal.evidence));
        let is_lost = change.action == Action::Delete && removal.how != How::AlreadyGone;
        if removal.holds_data && is_lost {
            self.add(Tone::Danger, 1, "HOLDS DATA");
        }
        for content in &removal.takes_along {
            let maker = match content.maker {
                Maker::Workload => "ours",
                Maker::Azure => "made by Azure",
                Maker::Foreign => "made by someone else",
                Maker::Included => "made by someone else, included",
            };
            let (name, resource_type) = (content.id.full_name(), content.id.resource_type());
            self.add(Tone::Plain, 1, &format!("takes along {name} {resource_type} ({maker})"));
        }
        for note in &removal.notes {
            self.add(Tone::Plain, 1, note);
        }
        for blocker in &change.blockers {
            let state = if blocker.kind.is_hold() { "held" } else { "blocked" };
            self.add(Tone::Caution, 1, &format!("{state}: {}", blocker.message));
            self.lines.extend(remedy_lines(&blocker.remedies, 2, self.offer));
        }
    }
}

/// A line for each leaf of a body.
fn properties(lines: &mut Vec<Line>, path: &str, body: &Value) {
    let is_marked = is_unknown(body) || is_secret(body);
    match body {
        Value::Null => {}
        Value::Object(fields) if !is_marked && (path.is_empty() || !fields.is_empty()) => {
            let dot = if path.is_empty() { "" } else { "." };
            for (key, field) in fields {
                properties(lines, &format!("{path}{dot}{key}"), field);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (index, item) in items.iter().enumerate() {
                properties(lines, &format!("{path}[{index}]"), item);
            }
        }
        _ => lines.push(Line::new(Tone::Quiet, 1, &format!("{path}: {}", short_value(body)))),
    }
}

/// The lines of `armplan expand`.
pub fn expansion_lines(expansion: &Expansion) -> Vec<Line> {
    let bare = |value: &Value| value.as_str().map_or_else(|| whole_value(value), str::to_owned);
    let mut lines = Vec::new();
    for resource in &expansion.resources {
        let mut heading = format!("{}@{}", resource.resource_type, bare(&resource.api_version));
        if resource.maybe {
            heading += " (maybe)";
        }
        if !resource.managed {
            heading += " (not managed by armplan)";
        }
        lines.push(Line::new(Tone::Strong, 0, &heading));
        lines.push(Line::new(Tone::Plain, 1, &bare(&resource.id)));
        properties(&mut lines, "", &resource.body);
        lines.push(Line::empty());
    }
    for (name, output) in &expansion.outputs {
        lines.push(output_line(name, output));
    }
    let lead = if expansion.complete { "" } else { "INCOMPLETE: at least " };
    let count = expansion.resources.len();
    lines.push(Line::new(Tone::Strong, 0, &format!("{lead}{count} resource(s).")));
    lines
}

pub(crate) fn output_line(name: &str, output: &Value) -> Line {
    Line::new(Tone::Plain, 0, &format!("output {name} = {}", whole_value(output)))
}
