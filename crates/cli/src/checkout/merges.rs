//! What was lost in a merge.
//!
//! Two branches that each add a resource at the end of one file conflict. Taking one side drops the
//! other's resource, and no commit's diff shows that. A merge with no conflict can drop one too, as
//! when one side stops using the module that the other has added to.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use armplan_planner::{Depth, Loss, Resolution};

use super::conflicts::{lost_in_rebases, lost_in_reverts};
use super::dropped_lines::{TEMPLATE_FILES, dropped_lines, lines_only_with};
use crate::git::{MAX_ARGUMENTS, ask_in, ask_line, exactly};

/// The merges of a repository that `head` has, and `since` has not.
pub struct Merges<'a> {
    root: &'a Path,
    since: &'a str,
    head: &'a str,
    is_shallow: OnceCell<bool>,
}

impl<'a> Merges<'a> {
    pub fn new(root: &'a Path, since: &'a str, head: &'a str) -> Self {
        Self { root, since, head, is_shallow: OnceCell::new() }
    }

    fn range(&self) -> String {
        format!("{}..{}", self.since, self.head)
    }

    fn is_shallow(&self) -> bool {
        *self.is_shallow.get_or_init(|| is_shallow(self.root))
    }

    /// For each merge that differs from what git would have made of these paths, the lines that it
    /// lacks. Git before 2.36 cannot tell, and gives none. Rebases and reverts follow.
    pub fn resolutions(&self, mut paths: Vec<String>) -> Vec<Resolution> {
        // One side may have deleted the module that the other has added to.
        paths.extend(self.deleted_files());
        let paths = exactly(&paths);
        let flags = "log --merges --full-history --remerge-diff --no-color --format=%x00%H";
        let range = self.range();
        let mut arguments: Vec<&str> = flags.split(' ').chain([&range, "--"]).collect();
        arguments.extend(paths.iter().map(String::as_str));
        let log = ask_in(self.root, &arguments).unwrap_or_default();
        let resolutions = log.split('\0').filter_map(resolution);
        let resolutions = resolutions.filter(|it| self.can_be_redone(&it.commit));
        let mut all: Vec<_> = resolutions.chain(self.unfinished(&paths)).collect();
        // A shallow clone's oldest commit seems to bring every line.
        if !self.is_shallow() {
            all.extend(lost_in_rebases(self.root, &range, &paths));
            all.extend(lost_in_reverts(self.root, &range, &paths));
        }
        all
    }

    /// Those of the `commits` that no edit of these paths has built on, since a merge has brought
    /// all the edits from elsewhere. Each has the lines that the edits' authors never saw, and
    /// those that a revert among the edits took out.
    pub fn unseen(&self, paths: &[String], commits: &[&str]) -> HashMap<String, Resolution> {
        let ask = |line: &str, rest: &[&[&str]]| {
            ask_line(self.root, line, rest.concat()).unwrap_or_default()
        };
        let range = self.range();
        let merge = ask("rev-list --merges --max-count=1", &[&[&range, "--"]]);
        // A shallow clone cannot tell which commit builds on which.
        if merge.is_empty() || self.is_shallow() {
            return HashMap::new();
        }
        let paths = exactly(paths);
        let in_files = [vec![&*range, "--"], paths.iter().map(String::as_str).collect()].concat();
        let edits = ask("rev-list --no-merges --full-history", &[&in_files]);
        let edits: Vec<&str> = edits.lines().take(MAX_ARGUMENTS).collect();
        if edits.is_empty() {
            return HashMap::new();
        }
        let beside = ask("rev-list --ignore-missing", &[commits, &["--not"], &edits, &["--"]]);
        let beside: HashSet<&str> = beside.lines().collect();

        let diffs = "log --no-merges --full-history --patch --no-color --no-ext-diff --format=";
        let reverts = ask(diffs, &[&["--grep=^This reverts commit"], &in_files]);
        let unseen = |commit: &&str| {
            let own = ask(diffs, &[&[commit, "--not"], &edits, &["--"], &TEMPLATE_FILES]);
            let dropped = [lines_only_with('+', '-', &own), dropped_lines(&reverts)].concat();
            (commit.to_string(), Resolution { commit: merge.clone(), loss: Loss::Merge, dropped })
        };
        commits.iter().filter(|commit| beside.contains(*commit)).map(unseen).collect()
    }

    /// A merge in the working tree cannot be redone, so all that it lacks of either side counts.
    fn unfinished(&self, paths: &[String]) -> Option<Resolution> {
        if self.head != "HEAD" {
            return None;
        }
        let merged = ask_in(self.root, &["rev-parse", "--quiet", "--verify", "MERGE_HEAD"]).ok()?;
        let mut dropped = Vec::new();
        for side in ["HEAD", &merged] {
            let flags = ["--no-optional-locks", "diff", "--no-color", "--no-ext-diff", side, "--"];
            let arguments: Vec<&str> =
                flags.into_iter().chain(paths.iter().map(String::as_str)).collect();
            dropped.extend(dropped_lines(&ask_in(self.root, &arguments).ok()?));
        }
        Some(Resolution { commit: merged, loss: Loss::Merge, dropped })
    }

    /// How much of them the clone has.
    pub fn depth(&self) -> Depth {
        if !self.is_shallow() {
            return Depth::Whole;
        }
        let ask = |arguments: &[&str]| ask_in(self.root, arguments);
        if ask(&["merge-base", "--is-ancestor", self.since, self.head]).is_ok() {
            let merges = ask(&["rev-list", "--merges", &self.range(), "--"]);
            let has_all = merges.is_ok_and(|it| it.lines().all(|merge| self.can_be_redone(merge)));
            return if has_all { Depth::Whole } else { Depth::CutShort };
        }
        // Its oldest commits still name their parents, so one step beyond its depth can be told.
        let oldest = ask(&["rev-list", "--max-parents=0", self.head, "--"]).unwrap_or_default();
        let as_parent = format!("parent {}", self.since);
        let mut texts = oldest.lines().filter_map(|id| ask(&["cat-file", "commit", id]).ok());
        let is_traced = texts.any(|text| text.lines().any(|line| line == as_parent));
        if is_traced { Depth::CutShort } else { Depth::Untraced }
    }

    /// Without the commit where its two sides parted, git sees a conflict in every difference.
    fn can_be_redone(&self, merge: &str) -> bool {
        let (first, second) = (format!("{merge}^1"), format!("{merge}^2"));
        !self.is_shallow() || ask_in(self.root, &["merge-base", &first, &second]).is_ok()
    }

    /// Each from the repository's root.
    fn deleted_files(&self) -> Vec<String> {
        let flags = "diff -z --name-only --no-relative --no-renames --diff-filter=D";
        let mut arguments: Vec<&str> =
            flags.split(' ').chain([self.since, self.head, "--"]).collect();
        arguments.extend(TEMPLATE_FILES);
        let names = ask_in(self.root, &arguments).unwrap_or_default();
        names.split_terminator('\0').take(MAX_ARGUMENTS).map(str::to_owned).collect()
    }
}

pub fn is_shallow(root: &Path) -> bool {
    ask_in(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true")
}

/// `text` is a merge's id, and its diff below that.
fn resolution(text: &str) -> Option<Resolution> {
    let (merge, diff) = text.split_once('\n')?;
    Some(Resolution { commit: merge.into(), loss: Loss::Merge, dropped: dropped_lines(diff) })
}
