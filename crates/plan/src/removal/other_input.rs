//! Tells whether a record was made from other input than the one that is being planned.

use std::collections::{HashMap, HashSet};

use armplan_reason::Blocker;
use armplan_resource::ResourceId;

use super::Candidate;
use crate::kept::Kept;
use crate::{Outline, Question, Record, Workload};

/// The entry files in a record that are not the one being planned.
#[derive(Default)]
pub(super) struct OtherInput {
    files: HashSet<String>,
}

/// Of the resources that a record has from one file, how many the input still has.
#[derive(Clone, Copy, Default)]
struct Overlap {
    all: usize,
    known: usize,
}

impl OtherInput {
    pub fn find(question: &Question, kept: &Kept, workload: &Workload, record: &Record) -> Self {
        let Some(file) = workload.file.as_deref() else { return Self::default() };
        if question.consents.accept_other_file {
            return Self::default();
        }
        let (skipped, destroyed): (HashSet<&ResourceId>, HashSet<&ResourceId>) = match &workload
            .wanted
        {
            Some(wanted) => (wanted.skipped.iter().flat_map(|it| &it.id).collect(), HashSet::new()),
            None => {
                let declared = workload.older.as_deref().into_iter().flat_map(Outline::named);
                (HashSet::new(), declared.map(|(id, _)| id).collect())
            }
        };
        let mut overlaps: HashMap<&str, Overlap> = HashMap::new();
        for (id, entry) in record.entries.iter().filter(|(id, _)| id.scope_kind().is_none()) {
            let overlap = overlaps.entry(entry.file.as_deref().unwrap_or(file)).or_default();
            overlap.all += 1;
            if kept.declares(id) || skipped.contains(id) || destroyed.contains(id) {
                overlap.known += 1;
            }
        }
        let is_same = |other: &str| {
            let Overlap { all, known } = overlaps.get(other).copied().unwrap_or_default();
            // A destroy given one stage's parameters must not take another stage's resources.
            let unrelated = !destroyed.is_empty() && all > 0 && known == 0;
            // Folders move and differ between machines, so a file of the same name counts if it is
            // mostly the same.
            let moved = other.rsplit('/').next() == file.rsplit('/').next() && known * 2 >= all;
            !unrelated && (other == file || workload.older_file.as_deref() == Some(other) || moved)
        };
        let files: HashSet<&str> =
            record.entries.values().filter_map(|entry| entry.file.as_deref()).collect();
        Self { files: files.into_iter().filter(|it| !is_same(it)).map(str::to_owned).collect() }
    }

    /// Holds the delete if the record has its resource from other input.
    pub fn hold(&self, candidate: &mut Candidate) {
        if let Some(file) = candidate.entry.file.clone()
            && self.files.contains(&file)
        {
            candidate.block(Blocker::OtherEntryFile { file });
        }
    }
}
