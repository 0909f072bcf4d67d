//! The repository's other entries, in a plan of one named template.
//!
//! They are not planned, but the same change may have moved a resource into one of them, or given
//! one a resource's replacement.

use std::collections::BTreeSet;

use armplan_format::{Job, Parameter, Request};

use super::Commits;
use super::jobs::Jobs;
use super::tree::{Deployable, Tree};
use crate::Workspace;
use crate::paths::has_ending;

/// A bystander's job for each workload that `armplan.json` lists, and for each other template with
/// a changed file that the named one does not read. `unreached` are those files.
pub(super) fn neighbours(
    workspace: &Workspace,
    commits: &Commits,
    (head, naming): (&Tree, &Jobs),
    unreached: &[&String],
    extra: &[Parameter],
    request: &Request,
) -> Vec<Job> {
    let Some(named) = &naming.defaults.template else { return Vec::new() };
    let is_changed = |it: &Deployable| {
        let paths = head.paths_of(it);
        unreached.iter().any(|path| paths.contains(path.as_str()))
    };
    let is_stage_of_named = |it: &Deployable| {
        it.template.entry == named.entry
            || (has_ending(&it.template.entry, "bicepparam")
                && head.paths_of(it).contains(named.entry.as_str()))
    };

    let defaults = Job { template: None, ..naming.defaults.clone() };
    let mut others = Vec::new();
    // Where `armplan.json` has an error, the changed templates below stand in for its list.
    if let Ok(mut whole) = Tree::read(&workspace.new, &commits.head_paths, &defaults, request) {
        // A guess has the named template's target, so an untouched one is likely another stage.
        others.extend(whole.take().into_iter().chain(whole.needing_parameters));
        others.retain(|it| (whole.is_listed || is_changed(it)) && !is_stage_of_named(it));
    }
    let read: BTreeSet<String> =
        others.iter().flat_map(|it| head.paths_of(it)).map(str::to_owned).collect();
    for path in unreached.iter().filter(|path| !read.contains(**path)) {
        if head.index.templates.contains(*path) && !head.index.is_built(path) {
            others.push(head.as_entry(path, &defaults.target));
        }
    }

    let (changed, untouched): (Vec<_>, Vec<_>) = others.into_iter().partition(is_changed);
    let mut jobs = naming.bystanders(&changed, extra);
    for job in &mut jobs {
        job.from = job.template.clone();
    }
    jobs.extend(naming.bystanders(&untouched, extra));
    jobs
}
