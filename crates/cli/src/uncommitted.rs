//! Files that a change seems to remove, while the working tree still has them.
//!
//! `git commit -a` after a rename commits only the removal, and `git rm --cached` leaves the file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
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

/// Lines that have only brackets do not count.
fn has_most_lines(copy: &str, original: &str) -> bool {
    let has_words = |line: &&str| line.contains(char::is_alphanumeric);
    let copied: HashSet<&str> = copy.lines().map(str::trim).collect();
    let lines: HashSet<&str> = original.lines().map(str::trim).filter(has_words).collect();
    lines.intersection(&copied).count() * 2 > lines.len()
}
