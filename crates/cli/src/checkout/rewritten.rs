//! Tells a commit that was amended or rebased from one that was lost.

use std::collections::HashSet;
use std::path::Path;

use super::dropped_lines::{TEMPLATE_FILES, diffs_in_range, lines_only_with};
use crate::git::ask_in;

/// Whether `head` has an amended or rebased version of a commit, and of each before it that it
/// lacks. A reset, a rebase that drops a commit, or one onto an older base leaves some without.
pub fn was_rewritten(root: &Path, commit: &str, head: &str) -> bool {
    // A new version keeps its author and their date.
    let authorship = |revisions: &[&str]| {
        let arguments =
            [&["rev-list", "--no-merges", "--no-commit-header", "--format=%at %ae"], revisions];
        ask_in(root, &arguments.concat()).unwrap_or_default()
    };
    let (lost, gained) =
        (authorship(&[commit, "--not", head]), authorship(&[head, "--not", commit]));
    let gained: HashSet<&str> = gained.lines().collect();
    // One author can make two commits in one second, so the branch's log must agree.
    lost.lines().all(|line| gained.contains(line))
        && step_that_removed(root, commit).is_some_and(|step| {
            // An amend is an edit, but a rebase is meant to keep what its commits have added.
            step.contains("amend") || (step.contains("finish") && adds_as_much(root, head, commit))
        })
}

/// Whether the commits that only `new` has add every line to templates and their data that those
/// which only `old` has do. They do not if a conflict was resolved by taking the other side.
fn adds_as_much(root: &Path, new: &str, old: &str) -> bool {
    let added = |to: &str, from: &str| -> HashSet<String> {
        let diffs = diffs_in_range(root, &format!("{from}..{to}"), TEMPLATE_FILES);
        diffs.iter().flatten().flat_map(|diff| lines_only_with('+', '-', diff)).collect()
    };
    added(old, new).is_subset(&added(new, old))
}

/// What git calls the step that took a commit off the branch that is checked out, such as `reset`,
/// `commit (amend)` or `rebase (finish)`.
fn step_that_removed(root: &Path, commit: &str) -> Option<String> {
    let ask = |arguments: &[&str]| ask_in(root, arguments).ok();
    let branch = ask(&["symbolic-ref", "HEAD"])?;
    let log = ask(&["log", "--walk-reflogs", "--max-count=200", "--format=%H %gs", &branch, "--"])?;
    let mut later_step = None;
    for (tip, message) in log.lines().filter_map(|line| line.split_once(' ')) {
        if ask(&["merge-base", "--is-ancestor", commit, tip]).is_some() {
            return later_step;
        }
        later_step = message.split(':').next().map(str::to_owned);
    }
    None
}
