//! Works out which workloads a change between two commits affects.

mod config;
mod decided;
mod demotion;
mod endings;
mod jobs;
mod left_out;
mod moves;
mod neighbours;
mod overlay;
mod pairing;
mod terraform;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use armplan_bicep::listing_of;
use armplan_format::{self as format, Diagnostic, Job, Parameter, Request};
use armplan_reason::{InputError, RepositoryNote, Warning};
use armplan_report::words;

use crate::Workspace;
use decided::Decided;
use demotion::{Demotion, demotion, is_test, used_only_by_tests};
use endings::Endings;
pub(crate) use jobs::label;
use jobs::{Jobs, Names};
pub(crate) use left_out::LeftOut;
use moves::Moves;
use neighbours::neighbours;
use pairing::{Pair, pair};
pub(crate) use tree::lies_among_modules;
use tree::{Deployable, Tree};

/// Two trees, with paths from the repository's root. The workspace's `old` is the base.
pub struct Commits {
    /// Every file of the base commit.
    pub base_paths: Vec<String>,
    /// Every file of the head commit.
    pub head_paths: Vec<String>,
    /// Added, changed or deleted.
    pub changed: BTreeSet<String>,
    /// Changed by a commit between the two, even if a later one has undone that.
    pub touched: BTreeSet<String>,
    /// The new path of each file that was renamed.
    pub renamed: BTreeMap<String, String>,
    /// For a file that the change removes, a copy in the working tree that is not committed.
    pub uncommitted: BTreeMap<String, String>,
    /// The paths of the submodules that only the head has. Their files are in neither list.
    pub new_submodules: Vec<String>,
    /// The repository's azd project in its environment, if the host has found one.
    pub azd_project: Option<Job>,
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
    let (jobs, notes) = jobs_and_notes(workspace, commits, defaults, extra, request)
        .map_err(|error| Box::new(words::input_error(&error)))?;
    request.inputs.jobs.extend(jobs);
    request.inputs.notes.extend(notes);
    Ok(())
}

/// What keeps the planned workloads from deleting too much.
#[derive(Default)]
struct Cautions {
    /// What is not planned, and may be deployed all the same.
    bystanders: Vec<Deployable>,
    notes: Vec<RepositoryNote>,
    /// The templates that have lost their last user, and are no entries for that.
    left_over: Vec<Deployable>,
}

fn jobs_and_notes(
    workspace: &Workspace,
    commits: &Commits,
    defaults: &Job,
    extra: &[Parameter],
    request: &Request,
) -> Result<(Vec<Job>, Vec<format::Warning>), InputError> {
    let mut base = Tree::read(&workspace.old, &commits.base_paths, defaults, request)
        .map_err(|error| InputError::InBase(Box::new(error)))?;
    let mut head = Tree::read(&workspace.new, &commits.head_paths, defaults, request)?;
    if let Some(project) = &commits.azd_project {
        base.mark_as_azds(project);
        head.mark_as_azds(project);
    }
    let mut cautions = align(&mut base, &mut head)?;
    if let Some(named) = &defaults.template
        && !(base.has(&named.entry) || head.has(&named.entry))
    {
        cautions.notes.push(RepositoryNote::InNeitherCommit(named.entry.clone()));
    }

    let (mut affected, mut restored) = (Vec::new(), Vec::new());
    let mut reached = BTreeSet::new();
    // What is listed for the first time has not changed, but may never have been deployed.
    let is_newly_listed = head.is_listed && !base.is_listed;
    let changed_listings: BTreeSet<String> =
        commits.changed.iter().map(|path| listing_of(path)).collect();
    let decided = Decided::new(commits, &base, &head, request);
    let pairs = pair(&base, &head, commits, defaults);
    // A template that has moved is no rival of itself for its name.
    let stayed = pairs.iter().filter(|pair| !pair.has_moved()).flat_map(|pair| &pair.old);
    let naming = Jobs { defaults, names: Names::among(stayed.chain(head.deployables())) };
    for pair in pairs {
        let paths = paths_of(&pair, &base, &head);
        if pair.old != pair.new
            || !paths.is_disjoint(&commits.changed)
            || !paths.is_disjoint(&changed_listings)
        {
            affected.push(pair);
        } else if is_newly_listed
            || !paths.is_disjoint(&commits.touched)
            || pair.new.as_ref().is_some_and(|new| decided.reaches(&head, new))
        {
            restored.push(pair);
        } else {
            cautions.bystanders.extend(pair.new);
        }
        reached.extend(paths);
    }
    let is_named = defaults.workload.is_some() || defaults.target.name.is_some();
    // The record of a workload whose change was undone must note the head, or a late job for that
    // change would carry it out. But a name that the user gives is for one workload only.
    if is_named && affected.len() + restored.len() > 1 {
        cautions.bystanders.extend(restored.into_iter().filter_map(|pair| pair.new));
    } else {
        affected.append(&mut restored);
    }
    if affected.len() > 1 && defaults.workload.is_some() {
        return Err(InputError::OneNameForMany(affected.len()));
    }
    let is_one_entry = defaults.template.is_some();
    let moves = Moves::new(commits, &base, &head, is_one_entry);
    let removed = affected.iter().filter(|pair| pair.new.is_none()).flat_map(|pair| &pair.old);
    for old in removed.clone() {
        cautions.add_for_removal(old, &moves);
    }
    cautions.notes.extend(terraform::doubt(commits, (&base, &head), &affected));
    cautions.notes.extend(overlay::doubt(&affected, extra));

    let mut jobs = Vec::new();
    let endings = Endings { commits, base: &base, head: &head, affected: &affected };
    for pair in &affected {
        let job = naming.planned(pair, extra, affected.len() == 1);
        jobs.extend(job.map(|job| Job { ending: endings.of(pair), ..job }));
    }
    let has_older = affected.iter().any(|pair| pair.old.is_some());
    // What seems to have been removed elsewhere may only have moved into a new file.
    let may_hold_moved = |path: &str| has_older && !base.has(path);
    let unreached: Vec<&String> = commits.changed.difference(&reached).collect();
    if !is_one_entry || removed.count() > 0 {
        let needy = head.needing_parameters.iter();
        cautions
            .bystanders
            .extend(needy.filter(|it| !reached.contains(&it.template.entry)).cloned());
        for path in unreached.iter().filter(|path| !may_hold_moved(path)) {
            if head.index.templates.contains(*path) && !head.index.is_built(path) {
                cautions.bystanders.push(head.as_entry(path, &defaults.target));
            }
        }
    }
    // A workload can lose resources if it has an older version, or a name that may have a record.
    if has_older || (is_named && !affected.is_empty()) {
        cautions.bystanders.extend(used_only_by_tests(&head, &defaults.target));
        let mut waiting = head.waiting_modules(&base, &defaults.target);
        waiting.retain(|module| !cautions.bystanders.contains(module));
        cautions.bystanders.extend(waiting);
        jobs.extend(naming.bystanders(&cautions.bystanders, extra));
        // A doubt holds the deletes, which keeps them in the record. A bystander would detach them.
        if cautions.notes.is_empty() {
            let planned = (&head, &naming);
            jobs.extend(neighbours(workspace, commits, planned, &unreached, extra, request));
        }
    }

    let mut notes: Vec<_> = cautions.notes.iter().map(words::repository_note).collect();
    if affected.is_empty() {
        notes.extend(decided.warnings().map(|warning| words::warning(&warning)));
    }
    for path in unreached {
        if !is_one_entry && (base.index.is_source(path) || head.index.is_source(path)) {
            let warning = Warning::UnreachedFile {
                path: path.clone(),
                is_removed: !head.has(path),
                may_hold_moved: may_hold_moved(path),
            };
            notes.push(words::warning(&warning));
        }
    }
    Ok((jobs, notes))
}

impl Cautions {
    /// For a workload that the head no longer has.
    fn add_for_removal(&mut self, old: &Deployable, moves: &Moves) {
        let doubts = moves.doubts(old);
        // A doubt holds the deletes, which keeps them in the record. A bystander would detach them.
        if doubts.is_empty() {
            self.bystanders.extend(moves.successors(old));
        }
        for doubt in doubts {
            if !self.notes.contains(&doubt) {
                self.notes.push(doubt);
            }
        }
        // What a test used is the real thing, and outlives it.
        if is_test(&old.template.entry) {
            let used = moves.base.paths_of(old);
            let tested = self.left_over.iter().filter(|it| used.contains(&*it.template.entry));
            self.bystanders.extend(tested.cloned());
        }
    }
}

/// Takes out the differences between the trees that say nothing about what should exist.
fn align(base: &mut Tree, head: &mut Tree) -> Result<Cautions, InputError> {
    let mut cautions = Cautions::default();
    match (base.is_listed, head.is_listed) {
        (true, true) => {}
        (true, false) => return Err(InputError::ConfigRemoved),
        // Starting to list the workloads changes none of them.
        (false, true) => {
            let listed = head.deployables().iter().filter(|it| base.has_files(it));
            let listed: Vec<_> = listed.cloned().collect();
            base.take();
            base.add(listed);
        }
        (false, false) => {
            let mut guessed = head.take();
            cautions.left_over.extend(guessed.extract_if(.., |it| base.leaves_over(it)));
            head.add(guessed);
            let mut staying = Vec::new();
            for old in base.deployables() {
                match demotion(old, head) {
                    Some(Demotion::StaysAnEntry) => {
                        cautions.notes.push(RepositoryNote::Demoted(old.template.entry.clone()));
                        staying.push(old.clone());
                    }
                    Some(Demotion::StandsBy) => cautions.bystanders.push(old.clone()),
                    None => {}
                }
            }
            head.add(staying);
        }
    }
    Ok(cautions)
}

/// Every file that either version of a workload reads.
fn paths_of(pair: &Pair, base: &Tree, head: &Tree) -> BTreeSet<String> {
    let old = pair.old.iter().flat_map(|old| base.paths_of(old));
    let new = pair.new.iter().flat_map(|new| head.paths_of(new));
    old.chain(new).map(str::to_owned).collect()
}
