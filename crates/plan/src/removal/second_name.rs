//! A workload that came of a forgotten or mistyped `--workload`.
//!
//! It adopts all that the real workload has, and creates what the files have gained meanwhile. A
//! destroy is how one gets rid of it, and must not take those along.

use armplan_format::Origin;
use armplan_format::record::MadeFrom;
use armplan_reason::Blocker;

use super::{Candidate, Removals};
use crate::Record;

impl Removals<'_> {
    pub(super) fn hold_under_second_name(&self, candidate: &mut Candidate) {
        if !self.question.destroy || !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let workload = &self.question.workloads[candidate.workload];
        let Some(history) = self.question.live.and_then(|live| live.history(&workload.scope))
        else {
            return;
        };
        let own = &workload.record;
        let mut others = history.records.iter().filter(|other| !other.is_of_same_workload(own));
        if let Some(first) = others.find(|other| is_second_name(own, other)) {
            candidate.block(Blocker::SecondName { of: first.workload.clone() });
        }
    }
}

/// Whether `own` has adopted all that `first` has, from the same input.
fn is_second_name(own: &Record, first: &Record) -> bool {
    !first.entries.is_empty()
        && first.entries.iter().all(|(id, theirs)| {
            let Some(ours) = own.entries.get(id) else { return false };
            let inputs = ours.made_from.as_ref().zip(theirs.made_from.as_ref());
            ours.origin == Origin::Adopted && inputs.is_some_and(|(a, b)| is_same_input(a, b))
        })
}

/// Values in the files may have been edited meanwhile, so only those from outside count.
fn is_same_input(a: &MadeFrom, b: &MadeFrom) -> bool {
    let (Some(ours), Some(theirs)) = (&a.values, &b.values) else { return false };
    let has_variables = a.given.iter().any(|name| name.starts_with('$'));
    (&a.project, &a.file, &a.parameter_files) == (&b.project, &b.file, &b.parameter_files)
        && a.typed.union(&b.typed).all(|name| ours.get(name) == theirs.get(name))
        && (!has_variables || ours == theirs)
}
