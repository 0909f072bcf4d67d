//! What to know about a workload as a whole: its scope, its history and its stack.

use std::collections::HashSet;

use armplan_format::{Action, DifferenceKind, How};
use armplan_reason::{Stop, Warning};

use crate::restrictions::{Verb, denials};
use crate::{Change, Draft, Live, WorkloadPlan};

/// ARM starts to prune a scope's history at 700 entries.
const HISTORY_WARNING: usize = 650;

pub(super) fn warn_of_incomparable_values(draft: &mut Draft) {
    let idle = draft.changes.iter().filter(|change| !draft.workloads[change.workload].deploys);
    let differences = idle.flat_map(|change| &change.diff);
    let count = differences.filter(|found| found.kind == DifferenceKind::Incomparable).count();
    if count > 0 {
        draft.warnings.push(Warning::Incomparable { count });
    }
    let unchanged = draft.changes.iter().filter(|change| change.action == Action::Unchanged);
    let count = unchanged.map(Change::given_secrets_unread).sum();
    if count > 0 {
        draft.warnings.push(Warning::SecretsDeployed { count });
    }
    let unsure =
        draft.changes.iter().filter(|it| it.action == Action::Unchanged && it.has_incomparable());
    let workloads: HashSet<usize> = unsure.map(|change| change.workload).collect();
    if workloads.iter().any(|&index| draft.workloads[index].given.has_other_references()) {
        draft.warnings.push(Warning::OtherReferences);
    }
}

pub(super) fn warn_of_dropped_bodies(draft: &mut Draft) {
    let is_dropped = |change: &&Change| {
        let entries = &draft.workloads[change.workload].record.entries;
        let entry = change.id.known().and_then(|id| entries.get(id));
        // A write that failed leaves a skeleton too, but that is an update anyway.
        change.action == Action::Unchanged && entry.is_some_and(|entry| entry.skeleton.is_some())
    };
    let count = draft.changes.iter().filter(is_dropped).count();
    if count > 0 {
        draft.warnings.push(Warning::BodiesDropped { count });
    }
}

pub(super) fn warn_of_shallow_clone(draft: &mut Draft) {
    let is_unchecked = |change: &Change| {
        change.runs() && draft.workloads[change.workload].given.revision.is_cut_short
    };
    if draft.changes.iter().any(is_unchecked) {
        draft.warnings.push(Warning::ShallowClone);
    }
}

pub(super) fn check_scopes(live: &Live, draft: &mut Draft) {
    for WorkloadPlan { given, record, deploys, awaits_group, .. } in &draft.workloads {
        let scope = &given.scope;
        if *deploys && !awaits_group && live.lacks_group(scope) {
            draft.stops.push(Stop::NoGroup(scope.clone()));
        }
        let length = live.history(scope).map_or(0, |history| history.length);
        if length >= HISTORY_WARNING {
            draft.warnings.push(Warning::HistoryPruning { scope: scope.clone(), length });
        }
        if let (Some(stack), true) = (&record.stack, deploys) {
            draft.warnings.push(Warning::StackUpdate(stack.clone()));
        }
    }
}

/// A workload can end in a group that never existed, as when a commit mends a mistyped one.
pub(super) fn note_void_workloads(live: &Live, draft: &mut Draft) {
    let is_done = |change: &&Change| {
        change.removal.as_ref().is_none_or(|removal| removal.how == How::AlreadyGone)
    };
    let busy: HashSet<usize> =
        draft.changes.iter().filter(|it| !is_done(it)).map(|it| it.workload).collect();
    for (index, workload) in draft.workloads.iter_mut().enumerate() {
        let lacks_group = live.lacks_group(&workload.given.scope);
        workload.is_void = lacks_group && !workload.deploys && !busy.contains(&index);
    }
}

/// A stack lets go of all that leaves its template, also of what then stays in Azure.
pub(super) fn warn_of_lifted_denies(live: &Live, draft: &mut Draft) {
    for change in &mut draft.changes {
        let workload = &draft.workloads[change.workload];
        let stays = change.removal.is_some() && !change.runs();
        if !stays || !workload.deploys {
            continue;
        }
        let (Some(id), Some(stack)) = (change.id.known(), &workload.record.stack) else { continue };
        let all = denials(live, id, Verb::Delete, None);
        if all.len() > denials(live, id, Verb::Delete, Some(stack)).len() {
            change.warnings.push(Warning::StackDenyLifted(stack.clone()));
        }
    }
}
