//! Files that a change seems to remove, while the working tree still has them.
//!
//! `git commit -a` after a rename commits only the removal, and `git rm --cached` leaves the file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use armplan_planner::read_text;
use armplan_syntax::Files;

use crate::disk::Disk;
use crate::git::ask_in;

/// For each of the `removed` paths of the `base` commit, a file that the checked-out commit lacks
/// and that lies at the same path or has most of its lines. A bare repository has none.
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
        let ending = Path::new(path).extension();
        let mut alike = added.iter().filter(|it| Path::new(it).extension() == ending).peekable();
        let before = alike.peek().and_then(|_| text(base, path))?;
        let is_copy = |it: &&&str| on_disk(it).is_some_and(|now| has_most_lines(&now, &before));
        alike.find(is_copy).map(|it| (*it).to_owned())
    };
    Some(removed.iter().filter_map(|&path| Some((path.clone(), copy_of(path)?))).collect())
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
