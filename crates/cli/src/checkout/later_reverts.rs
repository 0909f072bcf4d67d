//! Removals that a later commit undoes, as when a queued job starts after their revert is pushed.

use std::collections::HashSet;
use std::path::Path;

use armplan_planner::{Loss, Resolution};

use super::dropped_lines::{TEMPLATE_FILES, dropped_lines, lines_only_with};
use crate::git::{MAX_ARGUMENTS, ask_line};

/// For each commit on any branch that builds on `head`, the lines that it puts back, of those that
/// templates and their data have lost between `since` and `head`.
pub fn undone_later(root: &Path, since: &str, head: &str) -> Option<Vec<Resolution>> {
    let ask = |line: String| ask_line(root, &(line + " --"), TEMPLATE_FILES);
    let later = ask(format!(
        "log --ancestry-path --no-merges --patch --no-color --no-ext-diff --format=%x00%H \
         --max-count={MAX_ARGUMENTS} --branches --remotes ^{head}"
    ))?;
    if later.is_empty() {
        return None;
    }
    let diff = ask(format!("diff --no-color --no-ext-diff {since} {head}"))?;
    let mut lost: HashSet<String> = dropped_lines(&diff).into_iter().collect();
    // Any later resource of that type has this line too.
    lost.retain(|line| !line.starts_with("\"type\""));
    let undoing = |text: &str| {
        let (commit, diff) = text.split_once('\n')?;
        let mut dropped = lines_only_with('+', '-', diff);
        dropped.retain(|line| lost.contains(line));
        Some(Resolution { commit: commit.into(), loss: Loss::UndoneLater, dropped })
    };
    Some(later.split('\0').filter_map(undoing).collect())
}
