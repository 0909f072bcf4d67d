//! Brings records in line with the user's decisions, the templates and Azure, before anything is
//! decided from them.

use std::collections::HashSet;

use armplan_format::{Decision, Decisions, Origin};
use armplan_reason::{Disowned, Grounds, Hold, Surrounding, Warning};
use armplan_resource::ResourceId;

use super::consents::tie_consents;
use super::identity::{other_inputs, set_aside};
use crate::kept::Kept;
use crate::{Draft, Entry, Live, Outline, Question, Record, Seen, WorkloadPlan};

pub(crate) fn appraise(question: &Question, kept: &Kept, draft: &mut Draft) {
    let decisions = &question.consents.decisions;
    let is_lifted = |id: &&ResourceId| {
        !decisions.has(Decision::Protect, id) && draft.records().any(|it| it.protected.contains(id))
    };
    let lifted: Vec<_> = decisions.ids(Decision::Unprotect).iter().filter(is_lifted).collect();
    draft.warnings.extend(lifted.into_iter().cloned().map(Warning::Unprotected));
    let is_early = |id: &&ResourceId| {
        let mut entries = draft.records().filter_map(|record| record.entries.get(id));
        kept.declares(id) && !entries.any(|entry| entry.detaches_later)
    };
    let early: Vec<_> = decisions.ids(Decision::Detach).iter().filter(is_early).collect();
    draft.warnings.extend(early.into_iter().cloned().map(Warning::DetachedLater));
    let mut unstored = Vec::from_iter(decisions.ids(Decision::Protect).iter().cloned());
    unstored.retain(|id| kept.declares(id) && !draft.records().any(|it| it.protected.contains(id)));
    if question.live.is_some() && !unstored.is_empty() {
        draft.warnings.push(Warning::ProtectionUnstored(unstored));
    }
    for WorkloadPlan { record, .. } in &mut draft.workloads {
        record.protected.retain(|id| !decisions.has(Decision::Unprotect, id));
        record.protected.extend(decisions.ids(Decision::Protect).iter().cloned());
    }
    for workload in &mut draft.workloads {
        let heirs = kept.survivors.heirs(&workload.given);
        workload.other_inputs = other_inputs(&workload.given, &workload.record, &heirs);
        if question.consents.accept_other_file {
            accept_other_inputs(workload);
        }
        continue_inputs(workload, question.consents.accept_other_file);
    }
    if draft.workloads.len() > 1 {
        hand_over(question, kept, draft);
    }
    for workload in &mut draft.workloads {
        disown_references(workload);
        lift_holds(question, kept, workload);
        if let Some(live) = question.live {
            workload.record.entries.retain(|id, entry| still_stands(live, kept, id, entry));
        }
        note_detaches(decisions, kept, &mut workload.record);
        tie_consents(question, kept, &mut workload.record);
    }
}

/// The user's word that the present input takes the place of all others is for this run's deletes.
/// A cancel may be how they take it back, so what the run leaves undone is asked about again.
fn accept_other_inputs(WorkloadPlan { record, other_inputs, .. }: &mut WorkloadPlan) {
    let others = std::mem::take(other_inputs);
    for entry in record.entries.values_mut() {
        let is_anothers = (entry.is_shared && !others.is_empty())
            || others.iter().any(|(it, _)| entry.made_from.as_ref() == Some(it));
        if entry.held.map_or(is_anothers, Hold::is_acceptable) {
            entry.held = Some(Hold::Accepted);
        }
    }
}

/// The entries of every input that the present one continues become its own. Later plans, and the
/// survey of this run, then need not tell again that a file has moved.
fn continue_inputs(workload: &mut WorkloadPlan, accepts_others: bool) {
    let WorkloadPlan { given, record, other_inputs, .. } = workload;
    let Some(now) = &given.made_from else { return };
    let declared = declared_ids(given.wanted.as_deref());
    // The record keeps the values that gave data which is now held. Otherwise a destroy with the
    // present ones would find nothing amiss.
    let mut changed = given.if_unchanged.iter().flat_map(|earlier| &earlier.changed);
    let has_other_values = !accepts_others && changed.any(Surrounding::is_value);
    let is_continued = |(id, entry): &(&ResourceId, &Entry)| {
        // The user gave its evidence along with this input, so no other inherits it.
        let Some(then) = &entry.made_from else { return true };
        // Inputs that looked alike are one once they are set aside, and only one of them is back.
        let stays_aside = then.set_aside
            && entry.held == Some(Hold::OtherInput)
            && !accepts_others
            && !declared.contains(id);
        // A destroy deploys nothing, so what it leaves was made from what the record says.
        given.wanted.is_some()
            && !has_other_values
            && !stays_aside
            && !other_inputs.iter().any(|(other, _)| other == then)
    };
    let continued: HashSet<ResourceId> =
        record.entries.iter().filter(is_continued).map(|(id, _)| id.clone()).collect();
    // Another input that looks just like this one could not be told from it afterwards.
    if let Some((twin, _)) = other_inputs.iter_mut().find(|(other, _)| other == now)
        && given.wanted.is_some()
    {
        *twin = set_aside(record, twin);
    }
    for (_, entry) in record.entries.iter_mut().filter(|(id, _)| continued.contains(id)) {
        entry.made_from = Some(now.clone());
    }
}

fn declared_ids(outline: Option<&Outline>) -> HashSet<&ResourceId> {
    outline.into_iter().flat_map(Outline::named).map(|(id, _)| id).collect()
}

/// A resource that has moved to another workload's template takes its entry along, and what
/// the user has decided about it.
fn hand_over(question: &Question, kept: &Kept, draft: &mut Draft) {
    for (from, giver) in question.workloads.iter().enumerate() {
        let still_declared = declared_ids(giver.wanted.as_deref());
        let protected = draft.workloads[from].record.protected.clone();
        for (id, entry) in &giver.record.entries {
            if let Some(&to) = kept.declared.get(id)
                && !still_declared.contains(id)
            {
                let taker = &mut draft.workloads[to];
                let made_from = taker.given.made_from.clone();
                let mut moved = Entry { made_from, last_commit: None, ..entry.clone() };
                // No earlier commit has it in the taker's files.
                taker.given.revision.note_as_first(&mut moved);
                taker.record.entries.entry(id.clone()).or_insert(moved);
                let related = protected.iter().filter(|it| it.covers(id) || id.covers(it));
                taker.record.protected.extend(related.cloned());
                taker.record.inherit_consent(&giver.record, id);
                draft.workloads[from].handed_over.push(id.clone());
            }
        }
    }
}

/// What the template only references is not the workload's to delete.
fn disown_references(WorkloadPlan { given, record, .. }: &mut WorkloadPlan) {
    let Some(template) = given.wanted.as_deref().or(given.older.as_deref()) else { return };
    let declared = declared_ids(Some(template));
    for id in template.references.iter().filter_map(|reference| reference.id.as_ref()) {
        if declared.contains(id) {
            continue;
        }
        match record.entries.get_mut(id) {
            // A deployment may be given as evidence again, once the reference has gone.
            Some(entry) if entry.ownership.is_written() || is_from_azures_history(entry) => {
                entry.ownership = entry.ownership.disown(Disowned::Referenced);
            }
            // Only a template named it, so it never was the workload's.
            _ => {
                record.entries.remove(id);
            }
        }
    }
}

fn is_from_azures_history(entry: &Entry) -> bool {
    matches!(entry.grounds, Some(Grounds::Deployment(_) | Grounds::Stack(_)))
}

/// Forgets the earlier holds that are settled. An old job or another stage that declares a resource
/// does not show that the slip is mended.
fn lift_holds(question: &Question, kept: &Kept, workload: &mut WorkloadPlan) {
    let WorkloadPlan { given, record, other_inputs, .. } = workload;
    let is_current = question.consents.accept_other_file || !given.revision.is_behind();
    for (id, entry) in &mut record.entries {
        let is_anothers = other_inputs.iter().any(|(it, _)| entry.made_from.as_ref() == Some(it));
        if kept.declares(id) && is_current && !is_anothers {
            entry.held = None;
        }
    }
}

/// A detach is carried out after the deployment, which may fail. Whoever tries again, perhaps
/// without the flag, must not delete it.
fn note_detaches(decisions: &Decisions, kept: &Kept, record: &mut Record) {
    for id in decisions.ids(Decision::Detach).iter().filter(|id| !kept.declares(id)) {
        if let Some(entry) = record.entries.get_mut(id) {
            entry.ownership = entry.ownership.disown(Disowned::Detached);
        }
    }
}

/// Whether the entry still describes what is in Azure. One that does not makes way for a fresh one.
/// Also settles its origin, where Azure's times now tell.
fn still_stands(live: &Live, kept: &Kept, id: &ResourceId, entry: &mut Entry) -> bool {
    if let Seen::Absent = live.resource(id, entry.api_version.as_deref()) {
        let may_be_written = kept.unnamed.iter().any(|pattern| pattern.could_be(id));
        let never_was = entry.ownership.is_intended() || entry.ownership.is_supposed();
        // Otherwise the plan shows it once, as already gone.
        return !(kept.must_stay(id) || may_be_written || never_was);
    }
    let created = live.created_at(id);
    if entry.written_at.is_some_and(|written| live.no_older_than(id) > Some(written)) {
        entry.ownership = entry.ownership.disown(Disowned::Remade);
        entry.origin = Origin::Adopted;
        return !kept.declares(id);
    }
    if let (Origin::Unknown, Some(created), Some(since)) = (entry.origin, created, entry.since) {
        if created < since {
            entry.origin = Origin::Adopted;
        } else if entry.grounds.is_none() && entry.ownership.doubt().is_none() {
            entry.origin = Origin::Created;
        }
    }
    true
}
