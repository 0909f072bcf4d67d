//! Small pieces of wording that many views share.

use armplan_format::{Decision, Plan};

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

/// What stopped, and where, for the offer to resume a run of this plan.
pub fn unfinished_run(plan: &Plan) -> String {
    let what = if plan.destroy { "A run to destroy" } else { "A run of" };
    format!("{what} {} did not finish.", scope_label(plan))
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
        Decision::Protect => "Never delete it. The record remembers this for everyone.",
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
