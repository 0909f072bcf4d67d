//! The lines of a parameter file that a pipeline has written, rather than a person.

use std::path::Path;

use armplan_syntax::placeholders::looks_unexpanded;

use super::dropped_lines::{dropped_lines, lines_only_with};
use crate::disk::read_text;
use crate::git::ask_in;
use crate::repository::{ignored, is_tracked, root_of};

/// As `Checkout::generated_lines`.
pub fn generated_lines(template: &str, path: &str) -> Option<Vec<String>> {
    let root = root_of(path);
    let is_ignored = root.as_ref().is_some_and(|root| ignored(root, path).is_some());
    // Where people keep the template in git, they keep there what they write for it too.
    if is_ignored || (!is_tracked(path) && is_tracked(template)) {
        return Some(read_text(path).ok()?.lines().map(str::to_owned).collect());
    }
    let only = format!(":(literal){}", Path::new(path).canonicalize().ok()?.display());
    let arguments = ["--no-optional-locks", "diff", "--no-color", "--no-ext-diff", "HEAD", "--"];
    let diff = ask_in(&root?, &[&arguments[..], &[&only]].concat()).ok()?;
    let was_filled = dropped_lines(&diff).iter().any(|line| has_placeholder(line));
    was_filled.then(|| lines_only_with('+', '-', &diff))
}

/// A JSON file's `$schema` only looks like one.
fn has_placeholder(line: &str) -> bool {
    let mut parts = line.split(['"', '\'', ' ']);
    parts.any(|part| part != "$schema" && looks_unexpanded(part))
}
