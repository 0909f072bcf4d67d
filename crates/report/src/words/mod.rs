//! The sentence and the remedies for each type of `armplan-reason`, in a file of the same name as
//! there. No sentence names a flag or a button: a `Remedy` stands for it, and each host offers that
//! in its own way.

mod azd;
mod blocker;
mod blocker_remedies;
mod change;
mod cross_check;
mod difference;
mod finding;
mod gate;
mod input;
mod inventory;
mod other_input;
mod ownership;
mod policy;
mod review;
mod risk;
mod run;
mod sharing;
mod stop;
mod title;
mod warning;

pub use azd::{azd_fault, azd_hooks, caller_unknown, new_password, password_fault};
pub use blocker::{blocker, inline_blocker};
pub use change::{NAME_IS_SECRET, SECRET_IN_AZURE, basis, reason, removal_note};
pub use difference::{changes_in_this_plan, difference_note};
pub use finding::finding;
pub use gate::{
    GATE_INCOMPLETE, GATE_MATCHED, gate_doubts, gate_left_out, gate_policy_gap, gate_unread,
};
pub use input::{
    IN_PUBLISHED_FILE, input_error, record_error, record_imported, repository_note, unsubmittable,
};
pub use inventory::{
    NO_SCOPE_NAMED, export_refused, gap, no_such_scope, no_such_workload, nothing_to_export, owner,
    run_state, unused,
};
pub use ownership::{disowned, doubt, grounds, hold};
pub use policy::{no_scope_to_export, policy_file_fault};
pub use review::refusal;
pub use risk::{hold_risk, risk, risk_kind};
pub(crate) use risk::{security_rule, value};
pub use run::{advice, phase, purge_failed, remark, run_error, stopped};
pub use sharing::sources_left_out;
pub use stop::stop;
pub use title::{scope, title};
pub use warning::{left_out_of_run, warning};

use armplan_reason::{Lock, Unread};

/// Each name in backticks, with commas between them.
fn quoted(names: &[String]) -> String {
    joined(names.iter().map(|name| format!("`{name}`")))
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The first `most` items, and how many more there are.
fn first_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> (String, usize) {
    let more = items.len().saturating_sub(most);
    (joined(items.take(most)), more)
}

/// The first `most` items, then "and 3 more" if there are more.
fn at_most(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    match first_of(items, most) {
        (all, 0) => all,
        (first, more) => format!("{first} and {more} more"),
    }
}

/// Why something could not be read.
pub fn unread(cause: &Unread) -> &str {
    match cause {
        Unread::NotAsked => "not read",
        Unread::NameSealed => "its name is a secret, and Azure did not list it",
        Unread::Refused(error) => error,
    }
}

fn lock(lock: &Lock) -> String {
    format!("the {} lock `{}` on {}", lock.level, lock.id.name(), lock.on.full_name())
}
