//! A workload that came of a forgotten or mistyped `--workload`.
//!
//! It adopts all that the real workload has, and creates what the files have gained meanwhile. A
//! destroy is how one gets rid of it, and must not take those along.

use std::collections::HashSet;

use armplan_format::Origin;
use armplan_format::record::MadeFrom;
use armplan_reason::Blocker;
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::ownership::deploys_other_stage;
use crate::{Entry, Record, Workload};

/// Another workload that the one which is destroyed may be a second name for.
pub(super) struct FirstName<'a> {
    workload: &'a str,
    declarations: HashSet<&'a str>,
    /// Otherwise the two are only not known to be different stages.
    has_same_values: bool,
}

impl<'a> FirstName<'a> {
    fn new(first: &'a Record, own: &Record) -> Option<Self> {
        let may_be_same_stage =
            |a: &MadeFrom, b: &MadeFrom| has_same_values(a, b) || !deploys_other_stage("", a, b);
        has_adopted_most(own, first, may_be_same_stage).then(|| Self {
            workload: &first.workload,
            declarations: first.entries.values().map(|it| it.declaration.as_str()).collect(),
            has_same_values: has_adopted_most(own, first, has_same_values),
        })
    }

    fn may_own(&self, candidate: &Candidate) -> bool {
        // A preview has its own copy of a declaration, where the files have gained a new one.
        let is_gained = candidate.knowledge.keeps_something()
            && !self.declarations.contains(candidate.entry.declaration.as_str());
        self.has_same_values || is_gained
    }
}

impl<'a> Removals<'a> {
    /// There are none but in a destroy.
    pub(super) fn first_names(&self, workload: &Workload) -> Vec<FirstName<'a>> {
        let Some(live) = self.question.live.filter(|_| self.question.destroy) else {
            return Vec::new();
        };
        let own = &workload.record;
        let others = live.records_beside(own, &workload.scope).into_iter();
        others.filter_map(|other| FirstName::new(other, own)).collect()
    }

    pub(super) fn hold_under_second_name(&self, candidate: &mut Candidate, firsts: &[FirstName]) {
        if let Some(first) = firsts.iter().find(|it| it.may_own(candidate))
            && candidate.deletes()
            && !self.is_named(&candidate.id)
        {
            candidate.block(Blocker::SecondName { of: first.workload.into() });
        }
    }
}

/// Whether `own` has adopted most of what `first` has, from the same files and with values that
/// `are_alike`. The edit that brought `own` may have removed or renamed the rest.
fn has_adopted_most(
    own: &Record,
    first: &Record,
    are_alike: impl Fn(&MadeFrom, &MadeFrom) -> bool,
) -> bool {
    let is_same_input = |a: &MadeFrom, b: &MadeFrom| {
        (&a.project, &a.file, &a.parameter_files) == (&b.project, &b.file, &b.parameter_files)
            && are_alike(a, b)
    };
    let is_adopted = |(id, theirs): &(&ResourceId, &Entry)| {
        let Some(ours) = own.entries.get(*id) else { return false };
        let inputs = theirs.made_from.as_ref().zip(ours.made_from.as_ref());
        ours.origin == Origin::Adopted && inputs.is_some_and(|(a, b)| is_same_input(a, b))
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
