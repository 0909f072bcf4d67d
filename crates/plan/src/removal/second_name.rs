//! A workload that came of a forgotten or mistyped `--workload`.
//!
//! It adopts all that the real workload has, and creates what the files have gained meanwhile. A
//! destroy is how one gets rid of it, and must not take those along.

use armplan_format::Origin;
use armplan_format::record::MadeFrom;
use armplan_reason::Blocker;
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::ownership::deploys_other_stage;
use crate::{Entry, Record};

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
        if let Some(first) = others.find(|other| may_be_meant_for(other, own, candidate)) {
            candidate.block(Blocker::SecondName { of: first.workload.clone() });
        }
    }
}

/// Whether `own` has adopted most of what `first` has, from the same files, so that the candidate
/// may be `first`'s. The edit that brought it may have removed or renamed others.
fn may_be_meant_for(first: &Record, own: &Record, candidate: &Candidate) -> bool {
    // A preview has its own copy of a declaration, where the files have gained a new one.
    let is_gained = candidate.knowledge.keeps_something()
        && first.entries.values().all(|it| it.declaration != candidate.entry.declaration);
    let is_alike = |a: &MadeFrom, b: &MadeFrom| {
        (&a.project, &a.file, &a.parameter_files) == (&b.project, &b.file, &b.parameter_files)
            && (has_same_values(a, b) || (is_gained && !deploys_other_stage("", a, b)))
    };
    let is_adopted = |(id, theirs): &(&ResourceId, &Entry)| {
        let Some(ours) = own.entries.get(*id) else { return false };
        let inputs = theirs.made_from.as_ref().zip(ours.made_from.as_ref());
        ours.origin == Origin::Adopted && inputs.is_some_and(|(a, b)| is_alike(a, b))
    };
    let declared = || first.entries.iter().filter(|(_, entry)| entry.held.is_none());
    let adopted = declared().filter(is_adopted).count();
    adopted > 0 && 2 * adopted >= declared().count()
}

/// Values in the files may have been edited meanwhile, so only those from outside count.
fn has_same_values(a: &MadeFrom, b: &MadeFrom) -> bool {
    let (Some(ours), Some(theirs)) = (&a.values, &b.values) else { return false };
    let has_variables = b.given.iter().any(|name| name.starts_with('$'));
    a.typed.union(&b.typed).all(|name| ours.get(name) == theirs.get(name))
        && (!has_variables || ours == theirs)
}
