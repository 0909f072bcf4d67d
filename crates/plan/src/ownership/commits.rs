//! Which commit each resource came with.
//!
//! A checkout that is behind, or on another branch, does not declare what a colleague has added
//! since. Without this, that would look like a removal.

use armplan_format::record::Commit;
use armplan_resource::types;

use crate::{Entry, Workload, WorkloadPlan};

/// How the files that are planned stand to the commits in a record.
#[derive(Clone, Default)]
pub struct Revision {
    /// The commit that they are from, where the host knows one.
    pub commit: Option<Commit>,
    /// The record's commits whose work they lack.
    pub lacks: Vec<Commit>,
    /// The record's latest commits that came after theirs, on the same line.
    pub precedes: Vec<Commit>,
    /// The commit that they are compared with, if they lack its work, as in a reversed range.
    pub lacked_base: Option<Commit>,
    /// Stands for the working tree that they are read from. The files of a commit have none.
    pub working_tree: Option<String>,
}

impl Revision {
    /// Whether something in the record is from later work than the files.
    pub fn is_behind(&self) -> bool {
        !self.lacks.is_empty() || !self.precedes.is_empty()
    }

    /// The commit on top of which another working tree has applied the entry uncommitted. That the
    /// files lack the entry is then no sign that anyone has removed it.
    pub(crate) fn uncommitted_elsewhere<'a>(&self, entry: &'a Entry) -> Option<&'a Commit> {
        let commit = entry.commit.as_ref()?;
        (commit.uncommitted_in.is_some() && commit.uncommitted_in != self.working_tree)
            .then_some(commit)
    }

    /// Whether the files have a commit, and the entry was applied from others that had none, such
    /// as a build's artifact. Those may have been ahead.
    pub(crate) fn cannot_date(&self, entry: &Entry) -> bool {
        self.commit.is_some()
            && entry.outside_git.is_some()
            && entry.outside_git != self.working_tree
    }

    /// A later commit that is known to declare the entry. If the files do not, their removal of it
    /// has been undone.
    pub(crate) fn later_commit<'a>(&self, entry: &'a Entry) -> Option<&'a Commit> {
        entry.last_commit.as_ref().filter(|commit| self.precedes.contains(commit))
    }
}

impl Workload {
    /// The commit that deployed the entry, if the files lack that commit's work.
    pub(crate) fn lacking_commit<'a>(&'a self, entry: &'a Entry) -> Option<&'a Commit> {
        let Revision { lacks, lacked_base, .. } = &self.revision;
        let beside = entry.commit.iter().flat_map(|commit| &commit.beside);
        let noted = entry.commit.iter().chain(beside).find(|commit| lacks.contains(commit));
        // What the record cannot tie to a commit may be as new as the base.
        noted.or(lacked_base.as_ref().filter(|_| is_provisional(entry)))
    }
}

fn is_provisional(entry: &Entry) -> bool {
    entry.outside_git.is_some() || entry.commit.as_ref().is_none_or(|commit| commit.modified)
}

/// Notes the present commit for what the template declares. An earlier one is kept, since more
/// checkouts have it, unless it has left the history or did not have the resource yet.
pub(super) fn note_commit(WorkloadPlan { given, record, deploys, .. }: &mut WorkloadPlan) {
    let present = &given.revision.commit;
    let is_uncommitted = present.as_ref().is_some_and(|it| it.uncommitted_in.is_some());
    let place = given.revision.working_tree.clone().unwrap_or_default();
    let outside_git = present.is_none().then_some(place);
    for (_, entry) in record.pending.iter_mut().flat_map(|pending| &mut pending.unnamed) {
        entry.commit = present.clone();
        entry.outside_git = outside_git.clone();
    }
    for (id, _) in given.wanted.iter().flat_map(|wanted| wanted.named()) {
        let Some(entry) = record.entries.get_mut(id) else { continue };
        // A child that only its body lists may be as new as that body.
        let has_new_list = entry.next_body.is_some() && !types::of(id).rules.inline.is_empty();
        let may_be_new = is_provisional(entry) || has_new_list;
        let is_lacked = given.lacking_commit(entry).is_some();
        // Uncommitted files that have a lacked commit's work, as in a merge, may still be given up.
        if is_lacked && is_uncommitted && !is_provisional(entry) {
            continue;
        }
        if (may_be_new && present.is_some()) || is_lacked {
            entry.commit = present.clone();
            entry.outside_git = outside_git.clone();
        } else if may_be_new && *deploys {
            entry.outside_git = outside_git.clone();
        }
        if let (Some(present), None) = (present, given.revision.later_commit(entry)) {
            let is_first = entry.commit.as_ref().is_some_and(|first| first.id == present.id);
            let as_committed = Commit { modified: false, uncommitted_in: None, ..present.clone() };
            entry.last_commit = (!is_first).then_some(as_committed);
        }
    }
}
