//! Works out which workloads a change between two commits affects.

mod config;
mod jobs;
mod pairing;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use armplan_format::{Diagnostic, Job, Parameter, Request};
use armplan_reason::{InputError, Warning};
use armplan_report::words;

use crate::Workspace;
use jobs::Jobs;
use pairing::{Pair, pair};
use tree::Tree;

/// Two trees, with paths from the repository's root. The workspace's `old` is the base.
pub struct Commits {
    /// Every file of the base commit.
    pub base_paths: Vec<String>,
    /// Every file of the head commit.
    pub head_paths: Vec<String>,
    /// Added, changed or deleted.
    pub changed: BTreeSet<String>,
    /// The new path of each file that was renamed.
    pub renamed: BTreeMap<String, String>,
}

/// Adds to `request` a job for each workload that the commits affect. `defaults` gives what the
/// repository does not say: the target and, with a template, the only entry to look at. `extra`
/// parameters go to every job.
pub fn plan_commits(
    workspace: &Workspace,
    commits: &Commits,
    defaults: &Job,
    extra: &[Parameter],
    request: &mut Request,
) -> Result<(), Box<Diagnostic>> {
    add_jobs(workspace, commits, defaults, extra, request)
        .map_err(|error| Box::new(words::input_error(&error)))
}

fn add_jobs(
    workspace: &Workspace,
    commits: &Commits,
    defaults: &Job,
    extra: &[Parameter],
    request: &mut Request,
) -> Result<(), InputError> {
    let mut base = Tree::read(&workspace.old, &commits.base_paths, defaults, request)
        .map_err(|error| InputError::InBase(Box::new(error)))?;
    let mut head = Tree::read(&workspace.new, &commits.head_paths, defaults, request)?;
    align(&mut base, &mut head)?;

    let mut affected = Vec::new();
    let mut untouched = Vec::new();
    let mut reached = BTreeSet::new();
    for pair in pair(&base, &head, commits, defaults) {
        let paths = paths_of(&pair, &base, &head);
        if pair.old != pair.new || !paths.is_disjoint(&commits.changed) {
            affected.push(pair);
        } else {
            untouched.push(pair);
        }
        reached.extend(paths);
    }
    if affected.len() > 1 && defaults.workload.is_some() {
        return Err(InputError::OneNameForMany(affected.len()));
    }

    let jobs = Jobs { defaults, all: base.deployables.iter().chain(&head.deployables).collect() };
    for pair in &affected {
        request.inputs.jobs.extend(jobs.planned(pair, extra, affected.len() == 1));
    }
    // Only a workload with an older version can lose resources, which others may still declare.
    let may_delete = affected.iter().any(|pair| pair.old.is_some());
    if may_delete {
        request
            .inputs
            .jobs
            .extend(untouched.iter().flat_map(|it| &it.new).map(|it| jobs.bystander(it)));
    }
    if defaults.template.is_some() {
        return Ok(());
    }
    for path in commits.changed.difference(&reached) {
        if base.index.is_source(path) || head.index.is_source(path) {
            // What seems to have been removed elsewhere may only have moved into a new file.
            let may_hold_moved = may_delete && !commits.base_paths.contains(path);
            let warning = Warning::UnreachedFile { path: path.clone(), may_hold_moved };
            request.inputs.notes.push(words::warning(&warning));
        }
    }
    Ok(())
}

/// Takes out the differences between the trees that say nothing about what should exist.
fn align(base: &mut Tree, head: &mut Tree) -> Result<(), InputError> {
    match (base.is_listed, head.is_listed) {
        (true, true) => {}
        (true, false) => return Err(InputError::ConfigRemoved),
        // Starting to list the workloads changes none of them.
        (false, true) => {
            let listed = head.deployables.iter().filter(|it| base.has_files(it));
            base.deployables = listed.cloned().collect();
        }
        (false, false) => head.deployables.retain(|it| !base.leaves_over(it)),
    }
    Ok(())
}

/// Every file that either version of a workload reads.
fn paths_of(pair: &Pair, base: &Tree, head: &Tree) -> BTreeSet<String> {
    let old = pair.old.iter().flat_map(|old| base.paths_of(old));
    let new = pair.new.iter().flat_map(|new| head.paths_of(new));
    old.chain(new).map(str::to_owned).collect()
}
