//! What was lost in a conflict that no merge commit shows.
//!
//! After a rebase or a cherry-pick, the new commit keeps the time at which it was first written.
//! A revert names the commit that it undoes. Neither is meant to remove lines that came later.

use std::collections::HashSet;
use std::path::Path;

use armplan_planner::{Loss, Resolution};

use super::dropped_lines::{bare, dropped_lines, lines_only_with};
use crate::git::{MAX_ARGUMENTS, ask_in, ask_line};

const FORMAT: &str = "%H,%at,%ct,%ae";

/// One line in `FORMAT`. Times are in seconds since the Unix epoch.
struct Logged {
    id: String,
    written_at: u64,
    committed_at: u64,
    author: String,
}

impl Logged {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(4, ',');
        Some(Self {
            id: fields.next()?.into(),
            written_at: fields.next()?.parse().ok()?,
            committed_at: fields.next()?.parse().ok()?,
            author: fields.next()?.into(),
        })
    }

    /// Whether its author could have had `other`. Their own commits were rebased along with it.
    fn could_build_on(&self, other: &Self) -> bool {
        let came_at =
            if other.author == self.author { other.written_at } else { other.committed_at };
        came_at <= self.written_at
    }
}

/// For each rewritten commit in a range, the lines that it drops from these paths and that were
/// not there yet when it was written.
pub fn lost_in_rebases(root: &Path, range: &str, paths: &[String]) -> Vec<Resolution> {
    let mut commits = log(root, &format!("--no-merges --full-history {range}"), paths);
    commits.retain(|it| it.written_at < it.committed_at);
    commits.iter().filter_map(|commit| lost_in(root, commit, paths)).collect()
}

fn lost_in(root: &Path, commit: &Logged, paths: &[String]) -> Option<Resolution> {
    let mut dropped = dropped_lines(&diff_of(root, &commit.id, paths)?);
    if dropped.is_empty() {
        return None;
    }
    let earlier = log(root, &format!("--first-parent {}^", commit.id), paths);
    let base = earlier.iter().find(|it| commit.could_build_on(it))?;
    let text =
        ask_line(root, &format!("grep -h --no-color --no-line-number -e . {} --", base.id), paths)?;
    let known: HashSet<&str> = text.lines().map(bare).collect();
    dropped.retain(|line| !known.contains(line.as_str()));
    Some(Resolution { commit: commit.id.clone(), loss: Loss::Conflict, dropped })
}

/// For each revert in a range, the lines that it drops from these paths and that the commits which
/// it undoes did not add.
pub fn lost_in_reverts(root: &Path, range: &str, paths: &[String]) -> Vec<Resolution> {
    let lost_in = |revert: &Logged| {
        let message = ask_in(root, &["show", "--no-patch", "--format=%B", &revert.id]).ok()?;
        let mut dropped = dropped_lines(&diff_of(root, &revert.id, paths)?);
        for rest in message.lines().filter_map(|line| line.strip_prefix("This reverts commit ")) {
            let undone = rest.split(|c: char| !c.is_ascii_hexdigit()).next()?;
            let added = lines_only_with('+', '-', &diff_of(root, undone, paths)?);
            dropped.retain(|line| !added.contains(line));
        }
        Some(Resolution { commit: revert.id.clone(), loss: Loss::Conflict, dropped })
    };
    let reverts = format!("--no-merges --full-history --grep=^This.reverts.commit {range}");
    log(root, &reverts, paths).iter().filter_map(lost_in).collect()
}

fn diff_of(root: &Path, commit: &str, paths: &[String]) -> Option<String> {
    let show = format!("show -m --first-parent --no-color --no-ext-diff --format= {commit} --");
    ask_line(root, &show, paths)
}

fn log(root: &Path, choice: &str, paths: &[String]) -> Vec<Logged> {
    let log = format!("log --format={FORMAT} --max-count={MAX_ARGUMENTS} {choice} --");
    ask_line(root, &log, paths).unwrap_or_default().lines().filter_map(Logged::parse).collect()
}
