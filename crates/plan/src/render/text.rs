//! Lines for a terminal. The host gives each tone its colour.

use serde_json::Value;

use super::{basis, dangers_first, difference, one_line, remedy, summary, value, verb};
use crate::marks::{is_secret, is_unknown};
use crate::{Action, Change, DifferenceKind, Failure, Maker, Plan, Receipt, Row, State, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Strong,
    Good,
    Caution,
    Danger,
}

/// Holds no control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

#[derive(Default)]
struct Lines(Vec<Line>);

impl Lines {
    fn add(&mut self, tone: Tone, depth: usize, text: &str) {
        self.0.push(Line { tone, text: "    ".repeat(depth) + &one_line(text) });
    }

    fn gap(&mut self) {
        self.add(Tone::Plain, 0, "");
    }

    fn warning(&mut self, depth: usize, warning: &Warning) {
        let place =
            warning.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        self.add(
            if warning.severe { Tone::Danger } else { Tone::Caution },
            depth,
            &format!("! {}{place}", warning.message),
        );
    }

    fn change(&mut self, change: &Change, verbose: bool) {
        let (sign, tone) = match change.action {
            Action::Delete => ('-', Tone::Danger),
            Action::Detach => ('/', Tone::Caution),
            Action::Update => ('~', Tone::Caution),
            Action::Create => ('+', Tone::Good),
            Action::Read | Action::Unchanged => ('=', Tone::Quiet),
        };
        self.add(
            tone,
            0,
            &format!("{sign} {}  {}  {}", verb(change), change.id.name(), change.resource_type),
        );
        change.id.known().inspect(|id| self.add(Tone::Quiet, 1, id.as_str()));
        let place = change.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        self.add(Tone::Plain, 1, &format!("{}{place}", change.reason));
        self.removal(change);
        if let (Some(body), Action::Create) = (&change.body, change.action) {
            self.properties("", body);
        }
        let (folded, shown): (Vec<_>, Vec<_>) = change
            .diff
            .iter()
            .partition(|found| found.kind == DifferenceKind::Suppressed && !verbose);
        shown.into_iter().for_each(|found| {
            self.add(
                if found.kind.is_real() { Tone::Plain } else { Tone::Quiet },
                1,
                &difference(found),
            )
        });
        if !folded.is_empty() {
            self.add(
                Tone::Quiet,
                1,
                &format!("({} difference(s) of form only; --verbose shows them)", folded.len()),
            );
        }
        change.warnings.iter().for_each(|warning| self.warning(1, warning));
        self.gap();
    }

    fn properties(&mut self, path: &str, body: &Value) {
        match body {
            Value::Object(fields)
                if !is_unknown(body)
                    && !is_secret(body)
                    && (path.is_empty() || !fields.is_empty()) =>
            {
                let dot = if path.is_empty() { "" } else { "." };
                fields
                    .iter()
                    .for_each(|(key, field)| self.properties(&format!("{path}{dot}{key}"), field));
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.properties(&format!("{path}[{index}]"), item));
            }
            Value::Null => {}
            _ => self.add(Tone::Quiet, 1, &format!("{path}: {}", value(body))),
        }
    }

    fn removal(&mut self, change: &Change) {
        let Some(removal) = &change.removal else { return };
        self.add(Tone::Quiet, 1, &format!("evidence: {}", removal.evidence));
        if removal.holds_data
            && change.action == Action::Delete
            && removal.how != crate::How::AlreadyGone
        {
            self.add(Tone::Danger, 1, "HOLDS DATA");
        }
        for content in &removal.takes_along {
            let maker = match content.maker {
                Maker::Workload => "ours",
                Maker::Azure => "made by Azure",
                Maker::Foreign => "made by someone else",
                Maker::Included => "made by someone else, included",
            };
            self.add(
                Tone::Plain,
                1,
                &format!(
                    "takes along {} {} ({maker})",
                    content.id.full_name(),
                    content.id.resource_type()
                ),
            );
        }
        removal.notes.iter().for_each(|note| self.add(Tone::Plain, 1, note));
        for blocker in &change.blockers {
            self.add(
                Tone::Caution,
                1,
                &format!(
                    "{}: {}",
                    if blocker.kind.is_hold() { "held" } else { "blocked" },
                    blocker.message
                ),
            );
            remedy(blocker)
                .inspect(|flags| self.add(Tone::Quiet, 2, &format!("to go ahead: {flags}")));
        }
    }

    fn failure(&mut self, failure: &Failure) {
        let code =
            if failure.code.is_empty() { String::new() } else { format!("{}: ", failure.code) };
        self.add(Tone::Danger, 1, &format!("{code}{}", failure.message));
        failure.source.as_ref().inspect(|source| self.add(Tone::Plain, 1, &format!("at {source}")));
        failure.hint.as_ref().inspect(|hint| self.add(Tone::Plain, 1, hint));
        failure
            .correlation_id
            .as_ref()
            .inspect(|id| self.add(Tone::Quiet, 1, &format!("correlation id {id}")));
    }
}

/// `verbose` adds what is unchanged and what differs only in form.
pub fn plan_lines(plan: &Plan, verbose: bool) -> Vec<Line> {
    let mut lines = Lines::default();
    for workload in &plan.workloads {
        let entry =
            workload.entry.as_ref().map(|entry| format!(" from {entry}")).unwrap_or_default();
        lines.add(
            Tone::Strong,
            0,
            &format!("Workload {} in {}{entry} ({})", workload.name, workload.scope, basis(plan)),
        );
    }
    lines.gap();
    let worth_showing = |change: &&Change| {
        let incomparable =
            change.diff.iter().any(|found| found.kind == DifferenceKind::Incomparable);
        verbose || change.action != Action::Unchanged || !change.warnings.is_empty() || incomparable
    };
    dangers_first(plan)
        .into_iter()
        .filter(worth_showing)
        .for_each(|change| lines.change(change, verbose));
    plan.warnings.iter().for_each(|warning| lines.warning(0, warning));
    lines.add(Tone::Strong, 0, &summary(plan));
    lines.0
}

/// Takes what `armplan expand` prints as JSON.
pub fn expansion_lines(expansion: &Value) -> Vec<Line> {
    let mut lines = Lines::default();
    let text = |value: &Value| value.as_str().map_or_else(|| super::plain(value), str::to_owned);
    let resources = expansion["resources"].as_array().map_or(&[][..], Vec::as_slice);
    for resource in resources {
        let maybe = if resource["maybe"] == true { " (maybe)" } else { "" };
        let unmanaged = if resource["managed"] == false { " (not managed by armplan)" } else { "" };
        lines.add(
            Tone::Strong,
            0,
            &format!(
                "{}@{}{maybe}{unmanaged}",
                text(&resource["type"]),
                text(&resource["apiVersion"])
            ),
        );
        lines.add(Tone::Plain, 1, &text(&resource["id"]));
        lines.properties("", &resource["body"]);
        lines.gap();
    }
    for (name, output) in expansion["outputs"].as_object().into_iter().flatten() {
        lines.add(Tone::Plain, 0, &format!("output {name} = {}", super::plain(output)));
    }
    let incomplete = if expansion["complete"] == true { "" } else { "INCOMPLETE: at least " };
    lines.add(Tone::Strong, 0, &format!("{incomplete}{} resource(s).", resources.len()));
    lines.0
}

pub fn row_line(row: &Row) -> Line {
    let tone = match row.state {
        State::Failed => Tone::Danger,
        State::Pending | State::Running | State::Skipped => Tone::Quiet,
        state if state.is_done() => Tone::Good,
        _ => Tone::Caution,
    };
    let waited =
        row.waiting_on.as_ref().map(|id| format!(" {}", id.full_name())).unwrap_or_default();
    let took = row
        .started_at
        .zip(row.finished_at)
        .map(|(start, end)| format!(" ({}s)", end.saturating_sub(start)))
        .unwrap_or_default();
    let message = row.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    let state = match (row.state, row.action) {
        (State::Succeeded, Action::Create) => "created",
        (State::Succeeded, Action::Update) => "updated",
        (State::Running, Action::Delete) => "deleting",
        (state, _) => state.label(),
    };
    let kind = row.id.known().map(|id| format!("  {}", id.resource_type())).unwrap_or_default();
    Line {
        tone,
        text: one_line(&format!("{state}{waited}  {}{kind}{took}{message}", row.id.name())),
    }
}

pub fn receipt_lines(receipt: &Receipt) -> Vec<Line> {
    let mut lines = Lines::default();
    for row in receipt.results.iter().filter(|row| {
        row.state != State::Skipped && (row.action != Action::Unchanged || row.error.is_some())
    }) {
        lines.0.push(row_line(row));
        row.error.iter().for_each(|failure| lines.failure(failure));
    }
    for deployment in &receipt.deployments {
        let correlation = deployment
            .correlation_id
            .as_ref()
            .map(|id| format!(" (correlation id {id})"))
            .unwrap_or_default();
        let tone = if deployment.state == State::Succeeded { Tone::Quiet } else { Tone::Danger };
        lines.add(
            tone,
            0,
            &format!(
                "Deployment {}: {}{correlation}",
                deployment.id.name(),
                deployment.state.label()
            ),
        );
        let shown = |failure: &&Failure| {
            !receipt.results.iter().any(|row| row.error.as_ref() == Some(failure))
        };
        deployment.errors.iter().filter(shown).for_each(|failure| lines.failure(failure));
    }
    receipt.outputs.iter().for_each(|(name, output)| {
        lines.add(Tone::Plain, 0, &format!("output {name} = {}", super::plain(output)))
    });
    let undone = receipt.results.iter().filter(|row| !row.state.is_done()).count();
    match &receipt.stopped {
        Some(why) => lines.add(Tone::Danger, 0, &format!("Stopped: {why}")),
        None if receipt.succeeded => lines.add(Tone::Good, 0, "Done."),
        None => lines.add(
            Tone::Danger,
            0,
            &format!(
                "Not finished: {undone} change(s) left undone. A second run tries only what is \
                 left."
            ),
        ),
    }
    lines.0
}
