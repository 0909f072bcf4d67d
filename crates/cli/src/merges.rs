//! What was lost in resolving a merge.
//!
//! Two branches that each add a resource at the end of one file conflict. Taking one side drops the
//! other's resource, and no commit's diff shows that.

use std::collections::HashSet;
use std::path::Path;

use armplan_planner::Resolution;

use crate::git::ask_in;

/// For each merge in `range` that differs from what git would have made of these paths, the lines
/// that it lacks. Git before 2.36 cannot tell, and gives none.
pub fn resolutions(root: &Path, range: &str, paths: &[String]) -> Vec<Resolution> {
    let flags = "log --merges --full-history --remerge-diff --no-color --format=%x00%H";
    let mut arguments: Vec<&str> = flags.split(' ').chain([range, "--"]).collect();
    arguments.extend(paths.iter().map(String::as_str));
    let log = ask_in(root, &arguments).unwrap_or_default();
    log.split('\0').filter_map(resolution).collect()
}

/// `text` is a merge's id, and its diff below that.
fn resolution(text: &str) -> Option<Resolution> {
    let (merge, diff) = text.split_once('\n')?;
    let marked = |mark: char| diff.lines().filter_map(move |line| line.strip_prefix(mark));
    let added: HashSet<&str> = marked('+').map(bare).collect();
    let dropped = marked('-').map(bare).filter(|line| !added.contains(line) && is_content(line));
    Some(Resolution { merge: merge.into(), dropped: dropped.map(str::to_owned).collect() })
}

/// An item of a JSON list gains a comma where both sides are kept.
fn bare(line: &str) -> &str {
    line.trim().trim_end_matches(',')
}

/// Whether it is no comment, punctuation, conflict marker, or header of a file's diff.
fn is_content(line: &str) -> bool {
    let other_starts = ["//", "<<<<<<<", "|||||||", ">>>>>>>", "-- "];
    line.contains(char::is_alphanumeric) && !other_starts.iter().any(|it| line.starts_with(it))
}
