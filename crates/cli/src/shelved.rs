//! Work that has left the working tree for a stash or another branch, and so is not given up.

use std::path::Path;

use crate::dropped_lines::{TEMPLATE_FILES, lines_only_with};
use crate::git::ask_in;

/// As `Checkout::shelved_lines`. `time` is in seconds since the Unix epoch.
pub fn shelved_lines(root: &Path, time: u64) -> Option<Vec<String>> {
    let stashes = ask_in(root, &["stash", "list", "--format=%H"]).ok()?;
    let since = format!("--max-age={time}");
    // A stash is a merge, whose first parent is what it was made on.
    let log = "log --patch -m --first-parent --no-color --no-ext-diff --format= --branches ^HEAD";
    let arguments = log.split(' ').chain([&*since]).chain(stashes.lines()).chain(["--"]);
    let diffs = ask_in(root, &Vec::from_iter(arguments.chain(TEMPLATE_FILES))).ok()?;
    Some(lines_only_with('+', '-', &diffs))
}
