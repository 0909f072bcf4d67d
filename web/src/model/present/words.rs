//! Small pieces of wording that many views share.

use armplan_format::{Action, Change, Decision, Journal, Plan};

/// So many of a stopped run's deletes are named.
const DELETES_NAMED: usize = 5;

/// Such as "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The text with a capital first letter. The planner's messages start in lower case.
pub fn sentence(text: &str) -> String {
    let mut sentence = text.to_owned();
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

/// Such as "5 s" or "2 min 5 s".
pub fn duration(seconds: u64) -> String {
    if seconds < 60 {
        format!("{seconds} s")
    } else {
        format!("{} min {} s", seconds / 60, seconds % 60)
    }
}

/// A type without the `Microsoft.` that nearly all of them have.
pub fn short_type(resource_type: &str) -> &str {
    resource_type.strip_prefix("Microsoft.").unwrap_or(resource_type)
}

/// Where a plan applies, in a few words.
pub fn scope_label(plan: &Plan) -> String {
    let Some((first, others)) = plan.workloads.split_first() else { return String::new() };
    let place = if first.scope.is_tenant() { "the tenant" } else { first.scope.name() };
    if others.is_empty() {
        format!("{} in {place}", first.title())
    } else {
        format!("{} in {place}, and {}", first.title(), count(others.len(), "more workload"))
    }
}

/// What a shared plan was checked against.
pub fn what_was_read(plan: &Plan) -> &'static str {
    let mut scopes = plan.workloads.iter().map(|workload| workload.scope.as_str());
    if !plan.live {
        "Not read: made offline"
    } else if scopes.any(|scope| scope.contains(armplan_sim::SUBSCRIPTION)) {
        "Not read: made against a simulator"
    } else {
        "Read live"
    }
}

/// What stopped, and where, for the offer to resume a run of this plan.
pub fn unfinished_run(plan: &Plan) -> String {
    let what = if plan.destroy { "A run to destroy" } else { "A run of" };
    format!("{what} {} did not finish.", scope_label(plan))
}

/// What resuming would delete, if anything. A resume has no dialog that could say so.
pub fn deletes_left(journal: &Journal) -> Option<String> {
    let rows = journal.plan.changes.iter().zip(&journal.receipt.results);
    let left = rows.filter(|(_, row)| !row.state.is_done()).map(|(change, _)| change);
    let deletes: Vec<&Change> =
        left.filter(|it| it.action == Action::Delete && it.runs()).collect();
    if deletes.is_empty() {
        return None;
    }
    let mut names: Vec<_> = deletes.iter().take(DELETES_NAMED).map(|it| it.id.name()).collect();
    if deletes.len() > DELETES_NAMED {
        names.push(format!("and {} more", deletes.len() - DELETES_NAMED));
    }
    let loses_data = deletes.iter().flat_map(|it| &it.removal).any(|it| it.holds_data);
    let loss = if loses_data { " Data is lost with that." } else { "" };
    Some(format!("Resuming deletes at once: {}.{loss}", names.join(", ")))
}

/// What a decision is called on a button or a switch.
pub fn decision_label(decision: Decision) -> &'static str {
    match decision {
        Decision::Delete => "Delete it",
        Decision::Detach => "Detach",
        Decision::Protect => "Protect",
        Decision::Unprotect => "Lift the protection",
        Decision::Include => "Include in the delete",
        Decision::DeleteFirst => "Delete first",
        Decision::Purge => "Purge",
        Decision::Absent => "Must be absent",
    }
}

/// What a decision does, in a sentence or two.
pub fn decision_meaning(decision: Decision) -> &'static str {
    match decision {
        Decision::Delete => "Your consent to deleting this very resource.",
        Decision::Detach => "Leave it in Azure, and forget it.",
        Decision::Protect => "Never delete it. This binds others only once you have applied.",
        Decision::Unprotect => "Let it be deleted again.",
        Decision::Include => "Let what someone else made go with what holds it.",
        Decision::DeleteFirst => "Delete it before the deployment, which would collide with it.",
        Decision::Purge => "Also remove the soft-deleted remains. There is no way back.",
        Decision::Absent => "Delete it if it is there, whoever made it.",
    }
}

/// What the user typed, trimmed, or `None` if it is blank.
pub fn given(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}
