//! The changes that the deployment makes: creates and updates, and what it only reads.

mod declared;
mod ignored;
mod lasting;
mod only_if_absent;
mod order;
mod reads;
mod workloads;

use std::collections::{HashMap, HashSet};

use armplan_format::Action;
use armplan_reason::Warning;
use armplan_resource::ResourceId;

use crate::graph::Order;
use crate::kept::Kept;
use crate::{Declared, Draft, Live, Outline, Question};
use declared::Comparer;
pub(crate) use ignored::{fold as fold_ignored, warn_of_overwrites};
pub use lasting::{lasting_part, unsettled_members};
pub(crate) use only_if_absent::is_left;
pub use workloads::deployment_order;

pub(crate) fn plan(question: &Question, kept: &Kept, draft: &mut Draft) {
    let older = question.workloads.iter().filter_map(|workload| workload.older.as_deref());
    let all_older = older.flat_map(Outline::named).collect();
    for (index, outline) in question.wanted() {
        let workload = &question.workloads[index];
        let comparer = Comparer::new(question, kept, workload, &all_older);
        plan_workload(&comparer, question.live, index, outline, draft);
        if let Some(older) = &workload.older {
            warn_of_unnamed_removals(older, outline, draft);
        }
    }
    reads::plan(question, kept, draft);
    if let Some(live) = question.live {
        workloads::await_groups(live, draft);
    }
}

fn plan_workload(
    comparer: &Comparer,
    live: Option<&Live>,
    workload: usize,
    outline: &Outline,
    draft: &mut Draft,
) {
    let Order { sequence, after } = order::of_deployment(outline);
    // A resource that is written twice is one change, with the body that is written last.
    let mut last_write: HashMap<&ResourceId, usize> = HashMap::new();
    for &position in &sequence {
        let declared = &outline.resources[position];
        if let Some(id) = declared.id.known()
            && !(declared.only_if_absent && last_write.contains_key(id))
        {
            last_write.insert(id, position);
        }
    }
    // For each declared resource: its index among the changes, and whether it or anything before
    // it changes.
    let mut change_of: Vec<Option<usize>> = vec![None; outline.resources.len()];
    let mut affected = vec![false; outline.resources.len()];
    for position in sequence {
        let declared = &outline.resources[position];
        let follows_change = after[position].iter().any(|&earlier| affected[earlier]);
        let entries = &draft.workloads[workload].record.entries;
        let compared = outline.recalled(declared);
        let entry = compared.id.known().and_then(|id| entries.get(id));
        let mut change = comparer.change(compared, entry, follows_change);
        if is_left(live, compared, entry) {
            change.leave_as_it_is();
        }
        let is_last = declared.id.known().is_none_or(|id| last_write[id] == position);
        affected[position] = follows_change
            || change.action == Action::Create
            || (change.action == Action::Update && is_last);
        if is_last {
            change.workload = workload;
            change.module = outline.modules[declared.module].path.clone();
            change.after = after[position].iter().filter_map(|&it| change_of[it]).collect();
            change_of[position] = Some(draft.changes.len());
            draft.changes.push(change);
        }
    }
}

fn warn_of_unnamed_removals(older: &Outline, wanted: &Outline, draft: &mut Draft) {
    if older.unnamed().next().is_none() {
        return;
    }
    let declarations: HashSet<&String> =
        wanted.resources.iter().map(|declared| &declared.declaration).collect();
    let removed = older.unnamed().filter(|old| !declarations.contains(&old.declaration));
    draft.warnings.extend(removed.map(unnamed_removal));
}

pub(crate) fn unnamed_removal(old: &Declared) -> Warning {
    Warning::UnnamedRemoval { resource_type: old.resource_type.clone(), source: old.source.clone() }
}
