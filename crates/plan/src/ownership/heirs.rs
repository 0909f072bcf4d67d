//! What the workloads of one plan have taken over from each other.
//!
//! A file that is renamed, split or given another target ends one workload and begins another.
//! The checks that compare a template with its next version must look across that seam.

use std::collections::{BTreeSet, HashMap, HashSet};

use armplan_reason::Hold;
use armplan_resource::ResourceId;

use crate::{Entry, Outline, Question, Record, Workload};

/// The workloads that have a template, as one that has lost its own looks for them.
#[derive(Default)]
pub(crate) struct Survivors<'a> {
    all: Vec<&'a Workload>,
    /// For each id, the positions in `all` of those that declare it.
    declarers: HashMap<&'a ResourceId, Vec<usize>>,
    /// Those that have no older version, by their names in lower case.
    begun: HashMap<String, Vec<&'a Workload>>,
    /// Whether one of those has an empty file.
    has_blank: bool,
}

impl<'a> Survivors<'a> {
    /// There are none unless some template has been removed.
    pub fn new(question: &'a Question) -> Self {
        let mut survivors = Self::default();
        if question.destroy || question.workloads.iter().all(|it| it.wanted.is_some()) {
            return survivors;
        }
        for workload in question.workloads.iter().filter(|it| it.wanted.is_some()) {
            for id in ids(workload.wanted.as_deref()) {
                survivors.declarers.entry(id).or_default().push(survivors.all.len());
            }
            if workload.older.is_none() {
                let name = workload.name.to_ascii_lowercase();
                survivors.begun.entry(name).or_default().push(workload);
                survivors.has_blank |= workload.has_blank_file;
            }
            survivors.all.push(workload);
        }
        survivors
    }

    /// Those that now declare a part of what the removed template of `workload` did.
    pub fn heirs(&self, workload: &Workload) -> Vec<&'a Workload> {
        let removed = workload.older.as_deref().filter(|_| workload.wanted.is_none());
        // Strangers share a group, so having it in common says nothing.
        let had = ids(removed).filter(|id| id.scope_kind().is_none());
        let heirs: BTreeSet<_> = had.filter_map(|id| self.declarers.get(id)).flatten().collect();
        heirs.into_iter().map(|&position| self.all[position]).collect()
    }

    /// Whether a workload begins with an empty file as this one ends, as after a failed copy.
    pub fn has_blank_heir(&self, workload: &Workload) -> bool {
        workload.wanted.is_none() && self.has_blank
    }

    /// Where a workload of the same name begins, as this one ends.
    pub fn new_scope_of(&self, workload: &Workload) -> Option<&'a ResourceId> {
        if workload.wanted.is_some() {
            return None;
        }
        let namesakes = self.begun.get(&workload.name.to_ascii_lowercase())?;
        namesakes.iter().map(|other| &other.scope).find(|scope| **scope != workload.scope)
    }
}

fn ids(outline: Option<&Outline>) -> impl Iterator<Item = &ResourceId> {
    outline.into_iter().flat_map(Outline::named).map(|(id, _)| id)
}

/// What a deployment has written for the new declarations whose names are known only at run time.
fn newly_named(workload: &Workload) -> impl Iterator<Item = &ResourceId> {
    let unnamed = workload.wanted.iter().flat_map(|wanted| wanted.unnamed());
    let mut declarations: HashSet<&str> = unnamed.map(|it| it.declaration.as_str()).collect();
    declarations.retain(|it| !workload.older.as_ref().is_some_and(|old| old.has_declaration(it)));
    let written = workload.record.entries.iter().filter(|(_, entry)| entry.since.is_some());
    written.filter(move |(_, entry)| declarations.contains(&*entry.declaration)).map(|(id, _)| id)
}

/// The resources that the plan's templates have, and their older versions had not.
pub(crate) struct Newcomers<'a> {
    /// By their type in lower case, each with its workload.
    by_type: HashMap<String, Vec<(&'a ResourceId, &'a Workload)>>,
    /// Those of the templates that are not planned.
    of_bystanders: Vec<&'a ResourceId>,
}

impl<'a> Newcomers<'a> {
    pub fn new(question: &'a Question) -> Self {
        let workloads = || question.workloads.iter().map(AsRef::<Workload>::as_ref);
        let earlier: HashSet<_> = workloads().flat_map(|it| ids(it.older.as_deref())).collect();
        let mut by_type: HashMap<String, Vec<_>> = HashMap::new();
        for workload in workloads() {
            let all = ids(workload.wanted.as_deref()).chain(newly_named(workload));
            for id in all.filter(|id| !earlier.contains(id)) {
                by_type.entry(id.resource_type().to_lowercase()).or_default().push((id, workload));
            }
        }
        let added = question.bystanders.iter().flat_map(|it| &it.added);
        Self { by_type, of_bystanders: added.filter(|id| !earlier.contains(id)).collect() }
    }

    /// What another workload has in the place of a resource that leaves `from`. While `from` has a
    /// template, only a workload in its scope counts, since any other is likely another stage.
    pub fn successor(
        &self,
        from: &Workload,
        id: &ResourceId,
        entry: &Entry,
    ) -> Option<&'a ResourceId> {
        let came_later = |other: &ResourceId, record: &Record| {
            let Some(other) = record.entries.get(other) else { return true };
            // One that was replaced, and is declared again, comes a second time.
            other.since.is_none()
                || other.since > entry.written_at
                || other.held == Some(Hold::Replaced)
        };
        let own_type = id.resource_type();
        let same_type = self.by_type.get(&own_type.to_lowercase()).into_iter().flatten();
        let planned = same_type.filter(|(other, to)| {
            !to.record.is_of_same_workload(&from.record)
                && (from.wanted.is_none() || from.scope == to.scope)
                && came_later(other, &to.record)
        });
        let unplanned = self.of_bystanders.iter().copied().filter(|other| {
            *other != id
                && other.is_type(&own_type)
                && (from.wanted.is_none() || other.scope() == id.scope())
        });
        let possible = planned.map(|(other, _)| *other).chain(unplanned);
        // A namesake is the likeliest.
        possible.min_by_key(|other| other.full_name() != id.full_name())
    }
}
