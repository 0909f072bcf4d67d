//! Work that has left the working tree for a stash or another branch, and so is not given up.

use std::path::Path;

use crate::dropped_lines::{TEMPLATE_FILES, lines_only_with};
use crate::git::{MAX_ARGUMENTS, ask_in};

/// The lines that those have added to templates and their data since a time, in seconds since the
/// Unix epoch.
pub fn shelved_lines(root: &Path, time: u64) -> Option<Vec<String>> {
    let ask = |line: &str, rest: &[&str]| {
        ask_in(root, &[&Vec::from_iter(line.split(' ')), rest].concat()).ok()
    };
    let stashes = ask("stash list --format=%H", &[])?;
    // A stash is a merge, whose first parent is what it was made on.
    let outside = format!(
        "rev-list --first-parent --max-count={MAX_ARGUMENTS} --max-age={time} --branches --remotes \
         ^HEAD"
    );
    let stashes = stashes.lines().take(MAX_ARGUMENTS);
    let commits = ask(&outside, &Vec::from_iter(stashes.chain(["--"])))?;
    if commits.is_empty() {
        return None;
    }
    let show = "show -m --first-parent --no-color --no-ext-diff --format=";
    let diffs = ask(show, &Vec::from_iter(commits.lines().chain(["--"]).chain(TEMPLATE_FILES)))?;
    Some(lines_only_with('+', '-', &diffs))
}
