//! The lines of a parameter file that a pipeline has written, rather than a person.

use std::path::Path;

use armplan_syntax::placeholders::looks_unexpanded;

use crate::disk::read_text;
use crate::dropped_lines::{dropped_lines, lines_only_with};
use crate::git::ask_in;
use crate::repository::ignored;

/// As `Checkout::generated_lines`, for a file in the repository at `root`.
pub fn generated_lines(root: &Path, path: &str) -> Option<Vec<String>> {
    if ignored(root, path).is_some() {
        return Some(read_text(path).ok()?.lines().map(str::to_owned).collect());
    }
    let only = format!(":(literal){}", Path::new(path).canonicalize().ok()?.display());
    let arguments = ["--no-optional-locks", "diff", "--no-color", "--no-ext-diff", "HEAD", "--"];
    let diff = ask_in(root, &[&arguments[..], &[&only]].concat()).ok()?;
    let was_filled = dropped_lines(&diff).iter().any(|line| has_placeholder(line));
    was_filled.then(|| lines_only_with('+', '-', &diff))
}

/// A JSON file's `$schema` only looks like one.
fn has_placeholder(line: &str) -> bool {
    let mut parts = line.split(['"', '\'', ' ']);
    parts.any(|part| part != "$schema" && looks_unexpanded(part))
}
