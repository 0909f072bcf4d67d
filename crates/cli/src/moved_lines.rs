//! The files that declarations have moved to, told by the lines that begin and name them.

use std::collections::HashSet;
use std::path::Path;

use crate::disk::read_text;
use crate::git::{ask_in, committed_text};

const TEMPLATES: [&str; 2] = [":(top)*.bicep", ":(top)*.json"];
/// A declaration that moves may get another symbol or another name, but seldom both.
const TELLING_STARTS: [&str; 4] = ["resource ", "module ", "name:", "\"name\""];

/// As `Checkout::declarations_moved_to`. The paths in `own` are from the `root`.
pub fn moved_to(root: &Path, own: &[String], since: &str) -> Option<Vec<String>> {
    let listed = |command: &[&str]| ask_in(root, &[command, &["-z", "--"], &TEMPLATES].concat());
    let changed = listed(&["--no-optional-locks", "diff", "--name-only", "--no-renames", since]);
    let untracked = listed(&["ls-files", "--others", "--exclude-standard"]);
    let (changed, untracked) = (changed.ok()?, untracked.ok()?);
    let paths = changed.split_terminator('\0').chain(untracked.split_terminator('\0'));
    let (edited, others): (Vec<&str>, Vec<&str>) =
        paths.partition(|path| own.iter().any(|it| it == path));

    let then = |path: &str| {
        let text = committed_text(root, &format!("{since}:{path}"));
        telling_lines(&text.unwrap_or_default())
    };
    let now = |path: &str| {
        telling_lines(&read_text(&root.join(path).to_string_lossy()).unwrap_or_default())
    };
    let kept: Vec<HashSet<String>> = own.iter().map(|path| now(path)).collect();
    let mut lost: HashSet<String> = edited.into_iter().flat_map(then).collect();
    lost.retain(|line| !kept.iter().any(|lines| lines.contains(line)));
    if lost.is_empty() {
        return None;
    }
    let has_gained = |path: &&str| {
        let lines = now(path);
        // A copy of a file as it was also has all that stays there.
        let is_copy = kept.iter().any(|it| !it.is_empty() && it.is_subset(&lines));
        !lines.is_disjoint(&lost) && !is_copy && !(&lines - &then(path)).is_disjoint(&lost)
    };
    Some(others.into_iter().filter(has_gained).map(str::to_owned).collect())
}

fn telling_lines(text: &str) -> HashSet<String> {
    let is_telling = |line: &&str| TELLING_STARTS.iter().any(|start| line.starts_with(start));
    text.lines().map(str::trim).filter(is_telling).map(str::to_owned).collect()
}
