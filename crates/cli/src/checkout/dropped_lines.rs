//! The lines that git's diffs take out of a template's files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::git::{ask_in, ask_line, exactly};

/// What a template may have read from a file that it no longer names.
pub const TEMPLATE_FILES: [&str; 5] =
    [":(top)*.bicep", ":(top)*.bicepparam", ":(top)*.json", ":(top)*.yaml", ":(top)*.yml"];

/// What the commits of `head` have dropped since a time, in seconds since the Unix epoch. For
/// `HEAD`, uncommitted changes count too.
pub fn dropped_after(root: &Path, head: &str, time: u64, paths: &[String]) -> Option<Vec<String>> {
    let paths = exactly(paths);
    let diffs = |command: &[&str]| {
        let mut arguments = [command, &["--no-color", "--no-ext-diff", head, "--"]].concat();
        arguments.extend(paths.iter().map(String::as_str).chain(TEMPLATE_FILES));
        ask_in(root, &arguments).ok()
    };
    let since = format!("--max-age={time}");
    let log = diffs(&["log", "--first-parent", "--patch", "--format=%x00", &since])?;
    let mut dropped: Vec<String> = log.split('\0').flat_map(dropped_and_not_redeclared).collect();
    if head == "HEAD" {
        dropped.extend(dropped_and_not_redeclared(&diffs(&["--no-optional-locks", "diff"])?));
    }
    Some(dropped)
}

/// What any commit in a range has dropped from the files at these paths.
pub fn dropped_in_range(root: &Path, range: &str, paths: &[String]) -> Option<Vec<String>> {
    let diffs = diffs_in_range(root, range, exactly(paths))?;
    Some(diffs.iter().flat_map(|diff| dropped_lines(diff)).collect())
}

/// The diff of each commit in a range that is no merge, for the files that these patterns match.
pub fn diffs_in_range(
    root: &Path,
    range: &str,
    patterns: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<Vec<String>> {
    let log = format!("log --no-merges --patch --no-color --no-ext-diff --format=%x00 {range} --");
    Some(ask_line(root, &log, patterns)?.split('\0').map(str::to_owned).collect())
}

/// As [`dropped_lines`], without the Bicep declarations that only get another symbol or version.
fn dropped_and_not_redeclared(diff: &str) -> Vec<String> {
    let mut gained: HashMap<&str, isize> = HashMap::new();
    for (mark, step) in [('+', 1), ('-', -1)] {
        let marked = diff.lines().filter_map(|line| line.strip_prefix(mark));
        for kind in marked.filter_map(declared_kind) {
            *gained.entry(kind).or_default() += step;
        }
    }
    let mut lines = dropped_lines(diff);
    lines.retain(|line| declared_kind(line).is_none_or(|kind| gained.get(kind) < Some(&0)));
    lines
}

/// The type of the resource whose declaration begins in this line, or `module`.
fn declared_kind(line: &str) -> Option<&str> {
    match line.trim_start().split_once(' ')? {
        ("module", _) => Some("module"),
        ("resource", rest) => rest.split(['\'', '@']).nth(1),
        _ => None,
    }
}

pub fn dropped_lines(diff: &str) -> Vec<String> {
    lines_only_with('-', '+', diff)
}

/// The lines of a diff that have one mark, and nowhere the other.
pub fn lines_only_with(mark: char, other_mark: char, diff: &str) -> Vec<String> {
    let marked = |mark: char| diff.lines().filter_map(move |line| line.strip_prefix(mark));
    let others: HashSet<&str> = marked(other_mark).map(bare).collect();
    let own = marked(mark).map(bare).filter(|line| !others.contains(line) && is_content(line));
    own.map(str::to_owned).collect()
}

/// An item of a JSON list gains a comma where both sides are kept.
pub fn bare(line: &str) -> &str {
    line.trim().trim_end_matches(',')
}

/// Whether it is no comment, punctuation, conflict marker, or header of a file's diff.
fn is_content(line: &str) -> bool {
    let other_starts = ["//", "<<<<<<<", "|||||||", ">>>>>>>", "-- ", "++ "];
    line.contains(char::is_alphanumeric) && !other_starts.iter().any(|it| line.starts_with(it))
}
