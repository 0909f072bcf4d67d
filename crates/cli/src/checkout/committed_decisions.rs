//! The decisions files in a repository's commits, in whichever folder they lie.

use std::path::Path;

use armplan_planner::{DECISIONS_FILE, Edit};

use crate::git::{ask_in, committed_text};

/// The text of each that a commit has.
pub fn texts_in(root: &Path, commit: &str) -> Vec<String> {
    let found = ask(root, &["grep", "-lz", "--full-name", "", commit]);
    // Git names each as `commit:path`.
    found.split_terminator('\0').map(|name| text(root, name)).collect()
}

/// How each commit that `since` lacks has changed one, on any branch.
pub fn edits_after(root: &Path, since: &str) -> Vec<Edit> {
    let listing = "rev-list --full-history --no-merges --branches --remotes HEAD --not";
    let commits = ask(root, &listing.split(' ').chain([since]).collect::<Vec<_>>());
    let mut edits = Vec::new();
    for id in commits.lines() {
        let paths = ask(root, &["diff-tree", "-r", "-z", "--name-only", "--no-commit-id", id]);
        edits.extend(paths.split_terminator('\0').map(|path| Edit {
            before: text(root, &format!("{id}^:{path}")),
            after: text(root, &format!("{id}:{path}")),
        }));
    }
    edits
}

/// Runs a command for the decisions files alone. One that fails has found none.
fn ask(root: &Path, command: &[&str]) -> String {
    let only = format!(":(top,glob)**/{DECISIONS_FILE}");
    ask_in(root, &[command, &["--", &only]].concat()).unwrap_or_default()
}

fn text(root: &Path, name: &str) -> String {
    committed_text(root, name).unwrap_or_default()
}
