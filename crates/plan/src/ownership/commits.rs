//! Which commit each resource came with.
//!
//! A checkout that is behind, or on another branch, does not declare what a colleague has added
//! since. Without this, that would look like a removal.

use std::collections::HashMap;

use armplan_format::Decisions;
use armplan_format::record::Commit;
use armplan_reason::{Departure, GitRefusal};
use armplan_resource::{ResourceId, types};

use crate::{Entry, Workload, WorkloadPlan};

/// A shorter word lies in many names by chance.
const SHORTEST_PART: usize = 4;

/// How the files that are planned stand to the commits in a record.
#[derive(Clone, Default)]
pub struct Revision {
    /// The commit that they are from, where the host knows one.
    pub commit: Option<Commit>,
    /// The record's commits whose work they lack.
    pub lacks: Vec<Commit>,
    /// The record's latest commits that came after theirs, on the same line.
    pub precedes: Vec<Commit>,
    /// By the id of each of the record's latest commits that they lack: the lines that they have
    /// lost since it was made.
    pub dropped_after: HashMap<String, Vec<String>>,
    /// By the id of each commit on top of which something was applied uncommitted.
    pub since_uncommitted: HashMap<String, LaterWork>,
    /// The commit that they are compared with, if they lack its work, as in a reversed range.
    pub lacked_base: Option<Commit>,
    /// Stands for the working tree that they are read from. The files of a commit have none.
    pub working_tree: Option<String>,
    /// By the id of each of the record's latest commits, those of the merges since.
    pub resolutions: HashMap<String, Vec<Resolution>>,
    /// By the id of each of the record's first commits that no edit of the files has built on:
    /// the merge that brought those edits, and the lines that their authors never saw.
    pub unseen: HashMap<String, Resolution>,
    /// A shallow clone hides some of those merges.
    pub is_cut_short: bool,
    /// The record's latest commits that a shallow clone cannot find among its own.
    pub untraced: Vec<Commit>,
    /// Why git has not been able to tell the rest of this.
    pub refusal: Option<GitRefusal>,
    /// Empty unless something may be deleted.
    pub decisions: Committed,
    /// One of the files, if the commits remove lines from it that the working tree has again.
    pub put_back: Option<String>,
    /// Where there are no files: the project that the command runs in, as a record notes one.
    pub project_here: Option<String>,
}

/// What may have become of changes that were applied before they were committed.
#[derive(Clone)]
pub struct LaterWork {
    /// The user has since changed the files in a stash, or on another branch.
    pub is_shelved: bool,
    /// The lines that the files' own commits have taken out since.
    pub removed: Vec<String>,
}

impl LaterWork {
    /// This lifts a hold, so it takes the whole name. A setting goes by the name of its parent.
    fn removes(&self, id: &ResourceId) -> bool {
        let mut lineage = std::iter::once(id.clone()).chain(id.ancestors());
        let Some(named) = lineage.find(|it| it.name() != "default") else { return false };
        let mut texts = self.removed.iter().flat_map(|line| line.split(['\'', '"']));
        texts.any(|text| text.eq_ignore_ascii_case(named.name()))
    }
}

/// What a repository's decisions files protect or detach, whether or not the plan reads them.
#[derive(Clone, Default)]
pub struct Committed {
    /// In any folder of the commit that is planned.
    pub anywhere: Decisions,
    /// By the id of the latest commit of each entry that leaves: in later commits, on any branch.
    pub added_after: HashMap<String, Decisions>,
}

/// Lines whose loss may not be meant, as when someone resolves a merge by taking one side.
#[derive(Clone)]
pub struct Resolution {
    /// The id of the commit that the `loss` is about.
    pub commit: String,
    pub loss: Loss,
    /// The lines of the template's files that one side had, and it has not. They are trimmed, and
    /// none is only a comment or punctuation.
    pub dropped: Vec<String>,
}

/// Why the loss of some lines may not be meant.
#[derive(Clone, Copy)]
pub enum Loss {
    Merge,
    /// A conflict in a rebase, a cherry-pick or a revert.
    Conflict,
    /// A commit that builds on the files puts them back.
    UndoneLater,
}

impl Revision {
    /// Whether something in the record is from later work than the files.
    pub fn is_behind(&self) -> bool {
        !self.lacks.is_empty() || !self.precedes.is_empty()
    }

    /// Whether the files lack any commit that was applied, even one that added nothing.
    pub(crate) fn lacks_an_applied_commit(&self) -> bool {
        self.is_behind() || !self.dropped_after.is_empty()
    }

    /// The commit on top of which another working tree has applied the entry uncommitted. That the
    /// files lack the entry is then no sign that anyone has removed it, unless a commit shows that.
    pub(crate) fn uncommitted_elsewhere<'a>(
        &self,
        entry: &'a Entry,
        id: &ResourceId,
    ) -> Option<&'a Commit> {
        let commit = entry.commit.as_ref()?;
        let was_removed = self.since_uncommitted.get(&commit.id).is_some_and(|it| it.removes(id));
        (commit.uncommitted_in.is_some()
            && commit.uncommitted_in != self.working_tree
            && !was_removed)
            .then_some(commit)
    }

    /// Whether the entry was applied uncommitted, and a stash or another branch may have it now.
    pub(crate) fn is_shelved(&self, entry: &Entry, id: &ResourceId) -> bool {
        let commit = entry.commit.as_ref().filter(|it| it.uncommitted_in.is_some());
        let later = commit.and_then(|it| self.since_uncommitted.get(&it.id));
        later.is_some_and(|later| later.is_shelved && !later.removes(id))
    }

    /// The files' own commit, if another working tree has applied the entry uncommitted on top of
    /// it. Where that commit removes the entry, someone has put it back since.
    pub(crate) fn put_back_elsewhere<'a>(&self, entry: &'a Entry) -> Option<&'a Commit> {
        let (present, last) = (self.commit.as_ref()?, entry.last_commit.as_ref()?);
        let is_elsewhere =
            last.uncommitted_in.is_some() && last.uncommitted_in != self.working_tree;
        (is_elsewhere && last.id == present.id && !self.is_uncommitted()).then_some(last)
    }

    /// Whether the files have a commit, and the entry was applied from others that had none, such
    /// as a build's artifact. Those may have been ahead.
    pub(crate) fn cannot_date(&self, entry: &Entry) -> bool {
        self.commit.is_some()
            && entry.outside_git.is_some()
            && entry.outside_git != self.working_tree
    }

    /// The latest commit to declare the entry, if nothing shows that the files build on it.
    pub(crate) fn untraced_commit<'a>(&self, entry: &'a Entry) -> Option<&'a Commit> {
        entry.latest_commit().filter(|commit| self.untraced.contains(commit))
    }

    /// A later commit that is known to declare the entry. If the files do not, their removal of it
    /// has been undone.
    pub(crate) fn later_commit<'a>(&self, entry: &'a Entry) -> Option<&'a Commit> {
        entry.last_commit.as_ref().filter(|commit| self.precedes.contains(commit))
    }

    /// The latest commit to declare the entry, if the files lack it, and lacked the entry already
    /// when it was made. That commit may have put the entry back.
    pub(crate) fn later_commit_elsewhere<'a>(
        &self,
        entry: &'a Entry,
        id: &ResourceId,
        departure: &Departure,
    ) -> Option<&'a Commit> {
        let last = entry.last_commit.as_ref()?;
        let mut dropped = self.dropped_after.get(&last.id)?.iter();
        let removes_it = |line: &String| {
            may_have_brought(line, id.name(), departure) && !declares_other_type(line, id)
        };
        (!dropped.any(removes_it)).then_some(last)
    }

    /// A merge since the entry was last declared that has dropped a line which may have brought it.
    pub(crate) fn dropping_merge(
        &self,
        entry: &Entry,
        name: &str,
        departure: &Departure,
    ) -> Option<&Resolution> {
        let is_telling = |line: &String| may_have_brought(line, name, departure);
        let mut since = self.resolutions.get(&entry.latest_commit()?.id)?.iter();
        since.find(|resolution| resolution.dropped.iter().any(is_telling))
    }

    /// A merge that has brought every edit of the files from where the entry's resource was never
    /// declared. Whoever made those cannot have meant to remove it.
    pub(crate) fn unwitting_merge(&self, entry: &Entry, id: &ResourceId) -> Option<&str> {
        let unseen = self.unseen.get(&entry.commit.as_ref()?.id)?;
        let own_type = id.resource_type().to_lowercase();
        let is_telling =
            |line: &String| has_part_of(id.name(), line) || line.to_lowercase().contains(&own_type);
        (!self.is_uncommitted() && unseen.dropped.iter().any(is_telling)).then_some(&unseen.commit)
    }

    fn is_uncommitted(&self) -> bool {
        self.commit.as_ref().is_some_and(|commit| commit.uncommitted_in.is_some())
    }

    /// What stands for the files' folder, if they have no commit.
    fn place_outside_git(&self) -> Option<String> {
        self.commit.is_none().then(|| self.working_tree.clone().unwrap_or_default())
    }

    /// Notes that the entry has come with these files.
    pub(super) fn note_as_first(&self, entry: &mut Entry) {
        entry.commit = self.commit.clone();
        entry.outside_git = self.place_outside_git();
    }

    /// Notes that this commit declares the entry, unless a later one is known to.
    fn note_as_latest(&self, entry: &mut Entry) {
        let (Some(present), None) = (&self.commit, self.later_commit(entry)) else { return };
        let is_first = entry.commit.as_ref().is_some_and(|first| first.id == present.id);
        entry.last_commit = (!is_first).then(|| Commit { modified: false, ..present.clone() });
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

/// Whether a line is a declaration, or has a part of a resource's `name`. Where the template still
/// has its declaration, a value has turned it off, and any line may have been that one.
fn may_have_brought(line: &str, name: &str, departure: &Departure) -> bool {
    *departure != Departure::Removed
        || ["resource ", "module ", "\"type\""].iter().any(|start| line.starts_with(start))
        || has_part_of(name, line)
}

/// Whether a line gives a resource's type, and that is not the type of `id` or of what holds it.
fn declares_other_type(line: &str, id: &ResourceId) -> bool {
    let (line, own_type) = (line.to_lowercase(), id.resource_type().to_lowercase());
    ["resource ", "\"type\""].iter().any(|start| line.starts_with(start))
        && !own_type.split('/').skip(1).any(|segment| line.contains(segment))
}

fn has_part_of(name: &str, line: &str) -> bool {
    let (name, line) = (name.to_lowercase(), line.to_lowercase());
    let mut words = line.split(|c: char| !(c.is_alphanumeric() || "-_.".contains(c)));
    words.any(|word| word == name || (word.len() >= SHORTEST_PART && name.contains(word)))
}

fn is_provisional(entry: &Entry) -> bool {
    entry.outside_git.is_some() || entry.commit.as_ref().is_none_or(|commit| commit.modified)
}

/// Notes the present commit for what the template declares.
pub(super) fn note_commit(WorkloadPlan { given, record, deploys, .. }: &mut WorkloadPlan) {
    let revision = &given.revision;
    for (_, entry) in record.pending.iter_mut().flat_map(|pending| &mut pending.unnamed) {
        revision.note_as_first(entry);
    }
    for (id, _) in given.wanted.iter().flat_map(|wanted| wanted.named()) {
        let Some(entry) = record.entries.get_mut(id) else { continue };
        let is_lacked = given.lacking_commit(entry).is_some();
        // Uncommitted files that have a lacked commit's work, as in a merge, may still be given up.
        if is_lacked && revision.is_uncommitted() && !is_provisional(entry) {
            continue;
        }
        // An earlier commit is kept, since more checkouts have it, unless it has left the history
        // or may not have had the resource yet.
        let may_be_new = is_provisional(entry) || may_have_new_children(id, entry);
        if is_lacked || (may_be_new && revision.commit.is_some()) {
            revision.note_as_first(entry);
        } else if may_be_new && *deploys {
            entry.outside_git = revision.place_outside_git();
        }
        revision.note_as_latest(entry);
    }
}

/// A child that only its parent's body lists may be as new as that body.
fn may_have_new_children(id: &ResourceId, entry: &Entry) -> bool {
    entry.next_body.is_some() && !types::of(id).rules.inline.is_empty()
}
