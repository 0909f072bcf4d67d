//! The files that declarations or values may have moved to. A declaration is told by the lines that
//! begin and name it.

use std::collections::HashSet;
use std::path::Path;

use armplan_planner::{has_a_stages_name, is_old_copy};

use crate::disk::read_text;
use crate::git::{ask_line, committed_text};

const TEMPLATES: [&str; 2] = [":(top)*.bicep", ":(top)*.json"];
const PARAMETER_FILES: [&str; 2] = [":(top)*.bicepparam", ":(top)*.json"];
/// A declaration that moves may get another symbol or another name, but seldom both.
const TELLING_STARTS: [&str; 4] = ["resource ", "module ", "name:", "\"name\""];

/// As `Checkout::added_files`.
pub fn added_files(root: &Path, since: &str) -> Option<Vec<String>> {
    let added = changed(root, &format!("--diff-filter=A {since}"), PARAMETER_FILES)?;
    Some([added, untracked(root, PARAMETER_FILES)?].concat())
}

/// As `Checkout::declarations_moved_to`, up to a commit or else to the working tree. The paths in
/// `own` are from the `root`.
pub fn moved_to(
    root: &Path,
    own: &[String],
    since: &str,
    until: Option<&str>,
) -> Option<Vec<String>> {
    let (changed, untracked) = match until {
        Some(head) => (changed(root, &format!("{since} {head}"), TEMPLATES)?, Vec::new()),
        None => (changed(root, since, TEMPLATES)?, untracked(root, TEMPLATES)?),
    };
    let untracked: HashSet<String> = untracked.into_iter().collect();
    let paths = changed.iter().chain(&untracked).map(String::as_str);
    let (edited, others): (Vec<&str>, Vec<&str>) =
        paths.partition(|path| own.iter().any(|it| it == path));
    if edited.is_empty() || others.is_empty() {
        return Some(Vec::new());
    }

    let lines_at = |commit: Option<&str>, path: &str| {
        let text = match commit {
            Some(commit) => committed_text(root, &format!("{commit}:{path}")),
            None => read_text(&root.join(path).to_string_lossy()).ok(),
        };
        telling_lines(&text.unwrap_or_default())
    };
    let then = |path: &str| lines_at(Some(since), path);
    let now = |path: &str| lines_at(until, path);
    let kept: Vec<HashSet<String>> = own.iter().map(|path| now(path)).collect();
    let mut lost: HashSet<String> = edited.into_iter().flat_map(then).collect();
    lost.retain(|line| !kept.iter().any(|lines| lines.contains(line)));
    if lost.is_empty() {
        return Some(Vec::new());
    }
    let has_gained = |path: &&str| {
        let lines = now(path);
        // A copy of a file as it was also has all that stays there. It may be half of a split too.
        let is_copy = kept.iter().any(|it| !it.is_empty() && it.is_subset(&lines))
            && (is_old_copy(path) || has_a_stages_name(path) || untracked.contains(*path));
        !lines.is_disjoint(&lost) && !is_copy && !(&lines - &then(path)).is_disjoint(&lost)
    };
    Some(others.into_iter().filter(has_gained).map(str::to_owned).collect())
}

/// The tracked files of these `kinds` that `git diff` lists when it is given this `choice`.
fn changed(root: &Path, choice: &str, kinds: [&str; 2]) -> Option<Vec<String>> {
    listed(
        root,
        &format!("--no-optional-locks diff --name-only --no-renames --no-relative {choice}"),
        kinds,
    )
}

fn untracked(root: &Path, kinds: [&str; 2]) -> Option<Vec<String>> {
    listed(root, "ls-files --others --exclude-standard", kinds)
}

fn listed(root: &Path, command: &str, kinds: [&str; 2]) -> Option<Vec<String>> {
    let paths = ask_line(root, &format!("{command} -z --"), kinds)?;
    Some(paths.split_terminator('\0').map(str::to_owned).collect())
}

fn telling_lines(text: &str) -> HashSet<String> {
    let is_telling = |line: &&str| TELLING_STARTS.iter().any(|start| line.starts_with(start));
    let lines = text.lines().map(str::trim).filter(is_telling);
    lines.flat_map(|line| module_file(line).into_iter().chain([line])).map(str::to_owned).collect()
}

/// The name of the file that a `module` line uses. Its path changes with the line's own folder.
fn module_file(line: &str) -> Option<&str> {
    line.strip_prefix("module ")?.split('\'').nth(1)?.rsplit('/').next()
}
