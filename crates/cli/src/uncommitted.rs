//! Files and lines that a change seems to remove, while the working tree still has them.
//!
//! `git commit -a` after a rename commits only the removal, and `git rm --cached` leaves the file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use armplan_planner::read_text;
use armplan_syntax::Files;

use crate::disk::Disk;
use crate::git::ask_in;

/// For each of the `removed` paths of the `base` commit, a file that the checked-out commit lacks
/// and that lies at the same path, has most of its lines, or may be its translation. A bare
/// repository has none.
pub fn copies(base: &dyn Files, removed: &[&String]) -> Option<BTreeMap<String, String>> {
    if removed.is_empty() {
        return None;
    }
    let root = PathBuf::from(ask_in(Path::new("."), &["rev-parse", "--show-toplevel"]).ok()?);
    let committed = ask_in(&root, &["ls-tree", "-r", "-z", "--name-only", "HEAD"]).ok()?;
    let committed: HashSet<&str> = committed.split('\0').collect();
    let present = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let present = ask_in(&root, &present).ok()?;
    let added: Vec<_> = present.split('\0').filter(|path| !committed.contains(path)).collect();
    let on_disk = |path: &str| text(&Disk, root.join(path).to_str()?);

    let copy_of = |path: &str| {
        // It may be ignored by now, so git does not list it.
        if !committed.contains(path) && root.join(path).is_file() {
            return Some(path.to_owned());
        }
        let before = LazyCell::new(|| text(base, path).unwrap_or_default());
        let is_copy = |other: &str| {
            ending(other) == ending(path)
                && on_disk(other).is_some_and(|now| has_most_lines(&now, &before))
        };
        let found = added.iter().find(|other| may_be_translation(other, path) || is_copy(other));
        found.map(|other| (*other).to_owned())
    };
    Some(removed.iter().filter_map(|&path| Some((path.clone(), copy_of(path)?))).collect())
}

/// The files that have a line on disk which `base` has and `head` has not. There are none unless
/// the head is what is checked out, since any other commit's files may well have such lines.
pub fn put_back(base: &dyn Files, head: &dyn Files, head_id: &str) -> Option<BTreeSet<String>> {
    let root = PathBuf::from(ask_in(Path::new("."), &["rev-parse", "--show-toplevel"]).ok()?);
    if ask_in(&root, &["rev-parse", "HEAD"]).ok()? != head_id {
        return None;
    }
    let changed = ["--no-optional-locks", "diff", "-z", "--name-only", "HEAD", "--"];
    let changed = ask_in(&root, &changed).ok()?;
    let has_line_again = |path: &str| {
        let (before, committed) = (text(base, path)?, text(head, path)?);
        let on_disk = text(&Disk, root.join(path).to_str()?)?;
        let removed = &worded_lines(&before) - &worded_lines(&committed);
        Some(!removed.is_disjoint(&worded_lines(&on_disk)))
    };
    let paths = changed.split_terminator('\0').filter(|path| has_line_again(path) == Some(true));
    Some(paths.map(str::to_owned).collect())
}

fn ending(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A translation shares no lines with its original. Bicep is written by hand, so any that is not
/// committed may be one. Pipelines leave JSON lying about, so that needs the original's name too.
fn may_be_translation(path: &str, original: &str) -> bool {
    match (ending(original).as_str(), ending(path).as_str()) {
        ("json" | "jsonc", "bicep" | "bicepparam") => true,
        ("bicep" | "bicepparam", "json" | "jsonc") => {
            let name = |path| Path::new(path).file_prefix();
            name(path) == name(original)
        }
        _ => false,
    }
}

fn text(files: &dyn Files, path: &str) -> Option<String> {
    read_text(&files.read(path).ok()?).ok()
}

fn has_most_lines(copy: &str, original: &str) -> bool {
    let lines = worded_lines(original);
    lines.intersection(&worded_lines(copy)).count() * 2 > lines.len()
}

/// Lines that have only brackets do not count.
fn worded_lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).collect()
}
