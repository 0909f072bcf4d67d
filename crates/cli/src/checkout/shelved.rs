//! Work that has left the working tree for a stash or another branch, and so is not given up.

use std::path::Path;

use crate::git::{MAX_ARGUMENTS, ask_in, ask_line, exactly};

/// Whether the user has changed these files in a stash or on another branch since a time, in
/// seconds since the Unix epoch. Any change counts, since one line can switch a whole module on.
pub fn has_shelved_changes(root: &Path, time: u64, paths: &[String]) -> Option<bool> {
    // A stash is a merge, whose first parent is what it was made on.
    let outside =
        format!("rev-list --first-parent --max-count={MAX_ARGUMENTS} --max-age={time} ^HEAD");
    let stashes = ask_in(root, &["stash", "list", "--format=%H"]).ok()?;
    let local = stashes.lines().take(MAX_ARGUMENTS).chain(["--branches", "--"]);
    let local = ask_line(root, &outside, local)?;
    // Remote branches have the colleagues' work too.
    let author =
        format!("--author={}", ask_in(root, &["config", "user.email"]).unwrap_or_default());
    let pushed = ask_line(root, &outside, ["--fixed-strings", &author, "--remotes", "--"])?;
    let commits: Vec<&str> = local.lines().chain(pushed.lines()).collect();
    if commits.is_empty() {
        return Some(false);
    }
    let show = format!("show -m --first-parent --name-only --format= {} --", commits.join(" "));
    Some(!ask_line(root, &show, exactly(paths))?.is_empty())
}
