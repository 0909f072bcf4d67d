//! Asks the host how a template's files stand to the commits in its workload's record.

use armplan_format::Inputs;
use armplan_format::record::Commit;
use armplan_plan::{Entry, Revision, could_name_a_stage};
use armplan_resource::short_digest;

use crate::evaluated::Evaluated;
use crate::planned::PlannedWorkload;
use crate::{Checkout, Depth};

impl PlannedWorkload<'_> {
    pub(super) fn compare_commits(&mut self, checkout: &dyn Checkout, inputs: &Inputs) {
        if let Some(template) = &self.template {
            self.whole_entry = checkout.whole_path(template.entry());
            let is_stage = |name: &str| could_name_a_stage("", name);
            let folders = checkout.namesake_folders(template.entry(), is_stage);
            self.namesake_folders = folders.iter().map(|it| short_digest(it)).collect();
        }
        if self.template.is_none() && self.older.is_none() {
            self.revision.project_here = checkout.project_here().as_deref().map(short_digest);
        }
        let Some(template) = self.wanted().or(self.removed()) else { return };
        let (entry, paths) = (template.entry(), users_files(template, inputs));
        let elsewhere = checkout.in_other_repositories(entry, &paths);
        let mut revision = self.revision_of(entry, checkout);
        revision.lacks.extend(self.lacked_by(&elsewhere, checkout));
        revision.put_back = checkout.put_back(&paths);
        let latest = distinct(self.record.entries.values().filter_map(Entry::latest_commit));
        revision.refusal = checkout.refusal(entry, &latest);
        for last in distinct(self.record.entries.values().flat_map(|it| &it.last_commit)) {
            if checkout.lacks(entry, &last)
                && let Some(dropped) = checkout.dropped_after(entry, &paths, &last)
            {
                revision.dropped_after.insert(last.id, dropped);
            }
        }
        let firsts = self.record.entries.values().flat_map(|it| &it.commit);
        for first in distinct(firsts.filter(|it| it.uncommitted_in.is_some())) {
            let lines = checkout.later_work(entry, &paths, &first);
            revision.since_uncommitted.extend(lines.map(|lines| (first.id, lines)));
        }
        for since in latest {
            if revision
                .commit
                .as_ref()
                .is_some_and(|present| present.id != since.id || present.modified)
            {
                let resolutions = checkout.resolutions(entry, &paths, &since);
                let depth = checkout.depth(entry, &since);
                revision.is_cut_short |= depth != Depth::Whole;
                if depth == Depth::Untraced {
                    revision.untraced.push(since.clone());
                }
                let entries = self.record.entries.values();
                let noted_then = entries.filter(|it| it.latest_commit() == Some(&since));
                let firsts = distinct(noted_then.flat_map(|it| &it.commit));
                revision.unseen.extend(checkout.unseen(entry, &paths, &since, &firsts));
                revision.resolutions.insert(since.id, resolutions);
            }
        }
        if let Some(commit) = &mut revision.commit {
            commit.beside = elsewhere.iter().filter_map(|path| checkout.commit(path)).collect();
            let mut in_each_repository = elsewhere.iter().map(String::as_str).chain([entry]);
            if in_each_repository.any(|file| checkout.has_uncommitted(file, &paths)) {
                commit.modified = true;
                commit.uncommitted_in = revision.working_tree.clone();
            }
        }
        self.revision = revision;
    }

    /// How the file at `entry` stands to the record's commits.
    pub fn revision_of(&self, entry: &str, checkout: &dyn Checkout) -> Revision {
        let entries = || self.record.entries.values();
        let mut lacks = distinct(entries().flat_map(|it| &it.commit));
        lacks.retain(|commit| checkout.lacks(entry, commit));
        let mut precedes = distinct(entries().flat_map(|it| &it.last_commit));
        precedes.retain(|commit| checkout.precedes(entry, commit));
        let lacked_base = checkout.base().filter(|base| checkout.lacks(entry, base));
        let working_tree = checkout.working_tree(entry);
        let commit = checkout.commit(entry);
        Revision { commit, lacks, precedes, lacked_base, working_tree, ..Revision::default() }
    }

    /// The commits of other repositories in the record that none of today's has. `elsewhere` has a
    /// file of each of those.
    fn lacked_by(&self, elsewhere: &[String], checkout: &dyn Checkout) -> Vec<Commit> {
        if elsewhere.is_empty() {
            return Vec::new();
        }
        let noted = self.record.entries.values().flat_map(|it| &it.commit);
        let mut commits = distinct(noted.flat_map(|commit| &commit.beside));
        commits.retain(|commit| elsewhere.iter().all(|file| checkout.lacks(file, commit)));
        commits
    }
}

/// All the files that a template rests on, but for published modules.
pub(super) fn users_files(template: &Evaluated, inputs: &Inputs) -> Vec<String> {
    let mut paths = template.loaded.read_paths();
    paths.retain(|path| inputs.bicep_cache.is_empty() || !path.starts_with(&inputs.bicep_cache));
    paths.extend(template.loaded.listed_paths());
    paths.extend(inputs.env_file.iter().chain(&inputs.value_files).cloned());
    paths
}

pub(crate) fn distinct<'a>(commits: impl Iterator<Item = &'a Commit>) -> Vec<Commit> {
    let mut commits: Vec<Commit> = commits.cloned().collect();
    commits.sort_by(|a, b| a.id.cmp(&b.id));
    commits.dedup();
    commits
}
