//! A receipt for a terminal.

use armplan_format::{Action, Failure, Receipt, Row, State};
use armplan_resource::ResourceId;

use crate::phrases::{optional, place_in_modules};
use crate::plan_text::output_line;
use crate::{Line, Offer, Tone, remedy_lines};

/// What a run did, without the changes for which there was nothing to do.
pub fn receipt_lines(receipt: &Receipt, is_of_destroy: bool, offer: Offer) -> Vec<Line> {
    let mut lines = Vec::new();
    for row in &receipt.results {
        let is_idle = row.action == Action::Unchanged && row.state.is_done() && row.error.is_none();
        if row.state == State::Skipped || is_idle {
            continue;
        }
        lines.push(row_line(row));
        if let Some(failure) = &row.error {
            lines.extend(failure_lines(failure, offer));
        }
    }
    for deployment in &receipt.deployments {
        let tone = if deployment.state == State::Succeeded { Tone::Quiet } else { Tone::Danger };
        let (name, state) = (deployment.id.name(), deployment.state.label());
        let correlation = optional(" (correlation id ", deployment.correlation_id.as_ref(), ")");
        lines.push(Line::new(tone, 0, &format!("Deployment {name}: {state}{correlation}")));
        for failure in &deployment.errors {
            let is_shown = receipt.results.iter().any(|row| row.error.as_ref() == Some(failure));
            if !is_shown {
                lines.extend(failure_lines(failure, offer));
            }
        }
    }
    for (name, output) in &receipt.outputs {
        lines.push(output_line(name, output));
    }
    lines.push(last_line(receipt, is_of_destroy));
    lines
}

fn last_line(receipt: &Receipt, is_of_destroy: bool) -> Line {
    let undone = receipt.results.iter().filter(|row| !row.state.is_done()).count();
    if receipt.stopped.is_some() {
        // The host tells why, among its errors.
        return Line::new(Tone::Danger, 0, &format!("Stopped: {undone} change(s) left undone."));
    }
    let found_nothing = receipt.results.iter().all(|row| row.state == State::AlreadyGone);
    if receipt.succeeded && found_nothing && receipt.deployments.is_empty() {
        // A destroy that is repeated ends so, and so does one under a mistyped name.
        let why = if is_of_destroy { ": no resource was found" } else { "" };
        return Line::new(Tone::Caution, 0, &format!("Nothing was changed{why}."));
    }
    if receipt.succeeded {
        return Line::new(Tone::Good, 0, "Done.");
    }
    let next = match receipt.has_held() {
        true => "A new plan says what lifts each hold or blocker.",
        false => "A second run tries only what is left.",
    };
    let text = match undone {
        0 => format!("Not finished: a deployment has not succeeded. {next}"),
        _ => format!("Not finished: {undone} change(s) left undone. {next}"),
    };
    Line::new(Tone::Danger, 0, &text)
}

/// One change's state, during a run or after it.
pub fn row_line(row: &Row) -> Line {
    let tone = match row.state {
        State::Failed => Tone::Danger,
        State::Pending | State::Running | State::Skipped => Tone::Quiet,
        state if state.is_done() => Tone::Good,
        _ => Tone::Caution,
    };
    let state = match (row.state, row.action) {
        (State::Succeeded, Action::Create) => "created",
        (State::Succeeded, Action::Update) => "updated",
        (State::Running, Action::Delete) => "deleting",
        (state, _) => state.label(),
    };
    let waited = optional(" ", row.waiting_on.as_ref().map(ResourceId::full_name), "");
    let resource_type = row.id.known().map(ResourceId::resource_type);
    let resource_type = optional("  ", resource_type.or(row.resource_type.clone()), "");
    let seconds = row.started_at.zip(row.finished_at).map(|(start, end)| end.saturating_sub(start));
    let took = optional(" (", seconds, "s)");
    let message = optional(": ", row.message.as_ref(), "");
    let name = row.written_as.as_ref().map_or_else(|| row.id.name(), ResourceId::full_name);
    Line::new(tone, 0, &format!("{state}{waited}  {name}{resource_type}{took}{message}"))
}

fn failure_lines(failure: &Failure, offer: Offer) -> Vec<Line> {
    let code = if failure.code.is_empty() { String::new() } else { format!("{}: ", failure.code) };
    let mut lines = vec![Line::new(Tone::Danger, 1, &format!("{code}{}", failure.message))];
    if let Some(source) = &failure.source {
        let place = place_in_modules(source, &failure.module);
        lines.push(Line::new(Tone::Plain, 1, &format!("at {place}")));
    }
    if let Some(hint) = &failure.hint {
        lines.push(Line::new(Tone::Plain, 1, hint));
    }
    lines.extend(remedy_lines(&failure.remedies, 2, offer));
    if let Some(id) = &failure.correlation_id {
        lines.push(Line::new(Tone::Quiet, 1, &format!("correlation id {id}")));
    }
    lines
}
