//! Notes in each record what its deployment is about to write, so that a run can stop anywhere.

use std::rc::Rc;

use armplan_format::marks::holds_secret;
use armplan_format::record::MadeFrom;
use armplan_format::{Decision, Decisions, Origin};
use armplan_reason::{Disowned, Doubt, OtherInput};
use armplan_resource::{ResourceId, short_digest};

use super::commits::note_commit;
use super::comparison::is_clearly_another;
use super::entry::lists_of_dependencies;
use super::identity::set_aside;
use super::reliance::note_reliance;
use crate::writes::is_left;
use crate::{
    Declared, Draft, Entry, Live, Outline, Ownership, Pending, Record, Seen, Workload, WorkloadPlan,
};

pub(crate) fn intend(live: &Live, decisions: &Decisions, draft: &mut Draft) {
    for WorkloadPlan { given, record, deploys, other_inputs, .. } in &mut draft.workloads {
        if let Some(outline) = &given.wanted {
            record.ignored = decisions.ignore.clone();
            note_sharer(record, outline, given.made_from.as_ref(), other_inputs);
        }
        if let (Some(outline), true) = (&given.wanted, *deploys) {
            note_overwritten_claims(live, given, record);
            note_shared(record, outline, other_inputs);
            for (other, _) in other_inputs.iter() {
                set_aside(record, other);
            }
            intend_outline(live, given, outline, record);
        }
        if let Some(outline) = &given.wanted {
            note_later_detaches(decisions, outline, record);
        }
    }
    // Of a resource that is written twice, the change has the body that is written last.
    for change in draft.changes.iter().filter(|change| change.is_declared()) {
        let workload = &mut draft.workloads[change.workload];
        let entry = change.id.known().and_then(|id| workload.record.entries.get_mut(id));
        let Some(entry) = entry.filter(|entry| entry.body != change.body) else { continue };
        if workload.deploys && !change.is_left() {
            entry.next_body = change.body.clone();
        } else if entry.body.is_some() && change.body.as_deref().is_some_and(holds_secret) {
            // Nothing changes but that a value has become a secret, which the record must not keep.
            entry.body = change.body.clone();
        }
    }
    draft.workloads.iter_mut().for_each(note_commit);
    note_reliance(draft);
}

/// People let go of a resource first, and take it out of the template in a later change.
fn note_later_detaches(decisions: &Decisions, outline: &Outline, record: &mut Record) {
    let earlier = std::mem::take(&mut record.to_detach);
    let is_to_detach = |id: &ResourceId| {
        decisions.has(Decision::Detach, id)
            || (!earlier.is_empty() && earlier.contains(&short_digest(id.key())))
    };
    for (id, _) in outline.named().filter(|(id, _)| is_to_detach(id)) {
        record.to_detach.insert(short_digest(id.key()));
        if let Some(entry) = record.entries.get_mut(id) {
            entry.detaches_later = true;
        }
    }
}

/// The deployment takes the place of any earlier one of its name. If that is another template's,
/// only the record can still show that it wrote some of the workload's resources too.
fn note_overwritten_claims(live: &Live, workload: &Workload, record: &mut Record) {
    let mut deployments = live.history(&workload.scope).into_iter().flat_map(|it| &it.deployments);
    let Some(earlier) =
        deployments.find(|it| it.id.name().eq_ignore_ascii_case(&workload.deployment))
    else {
        return;
    };
    let is_evidence = earlier.correlation_id.iter().any(|id| record.correlation_ids.contains(id));
    if !is_evidence {
        record.doubt_what_is_shared(&earlier.wrote.iter().cloned().collect());
    }
}

/// Marks what the template writes of other inputs' entries. Once the record has no other input,
/// nothing is shared any more.
fn note_shared(record: &mut Record, outline: &Outline, others: &[(Rc<MadeFrom>, OtherInput)]) {
    for (id, _) in outline.named() {
        let Some(entry) = record.entries.get_mut(id) else { continue };
        let is_anothers = others.iter().any(|(other, _)| entry.made_from.as_ref() == Some(other));
        entry.is_shared = is_anothers || (entry.is_shared && !others.is_empty());
    }
}

/// The record knows an input by its entries. One that declares only what a clearly different one
/// has made gets none, so it is noted on those, also where it has nothing to write. Without that,
/// the other would later take them for its own alone.
fn note_sharer(
    record: &mut Record,
    outline: &Outline,
    now: Option<&Rc<MadeFrom>>,
    others: &[(Rc<MadeFrom>, OtherInput)],
) {
    let Some(now) = now else { return };
    let others: Vec<&Rc<MadeFrom>> = others.iter().map(|(then, _)| then).collect();
    // A module that is applied alone is a slip. Any other file may be half of a split.
    let is_a_module = outline.named().any(|(id, declared)| {
        record.entries.get(id).is_some_and(|entry| entry.has_left_a_module(outline, declared))
    });
    let mut strangers = others.clone();
    strangers.retain(|then| {
        (then.file != now.file && !is_a_module)
            || is_clearly_another(then, now)
            || has_files_of_its_own(then, now)
    });
    let has_only_theirs = outline.named().all(|(id, _)| {
        let then = record.entries.get(id).and_then(|entry| entry.made_from.as_ref());
        then.is_some_and(|then| strangers.contains(&then))
    });
    for entry in record.entries.values_mut() {
        entry.shared_with.take_if(|sharer| !others.contains(&&*sharer));
    }
    for (id, _) in outline.named().filter(|_| has_only_theirs) {
        if let Some(entry) = record.entries.get_mut(id) {
            entry.is_shared = true;
            entry.shared_with = Some(now.clone());
        }
    }
}

/// Whether `now` has parameter files, and none that `then` had. A copy of a file is no slip.
fn has_files_of_its_own(then: &MadeFrom, now: &MadeFrom) -> bool {
    let (then, now) = (&then.parameter_paths, &now.parameter_paths);
    !then.is_empty() && !now.is_empty() && !now.iter().any(|path| then.contains(path))
}

fn intend_outline(live: &Live, workload: &Workload, outline: &Outline, record: &mut Record) {
    record.modules.extend(lists_of_dependencies(outline));
    let mut unnamed = Vec::new();
    for declared in outline.resources.iter().filter(|declared| declared.managed) {
        let Some(id) = declared.id.known() else {
            let mut entry = Entry { body: Some(declared.body.clone()), ..Entry::default() };
            entry.describe(outline, declared);
            unnamed.push((declared.pattern.clone(), entry));
            continue;
        };
        let entry =
            record.entries.entry(id.clone()).or_insert_with(|| first_entry(live, id, declared));
        // After an interrupted run, "absent before" may no longer be the whole truth.
        if entry.ownership.is_intended() && entry.ownership.doubt().is_some() {
            entry.origin = entry.origin.max(Origin::Unknown);
        }
        // What is left keeps its standing. A first entry is dropped if no operation writes it, and
        // otherwise says that it was adopted.
        let is_written = !is_left(Some(live), declared, None);
        // Files that are behind may not have seen a hand-over, so they do not take it back.
        let is_handed_over = entry.ownership.disowned() == Some(&Disowned::Referenced);
        if is_written && !(is_handed_over && workload.revision.lacks_an_applied_commit()) {
            entry.ownership.reclaim();
        }
        entry.beside_blank_file = workload.has_blank_file;
        // What is from other input stays that input's, although this one writes it too.
        if entry.made_from.is_none() {
            entry.made_from = workload.made_from.clone();
        }
        entry.describe(outline, declared);
        if let Some(body) = live.body(id).filter(|_| is_written) {
            record.note_adopted_children(id, &declared.body, body);
        }
    }
    // The planner has already refused a name that makes no id.
    let deployment =
        workload.scope.resource("Microsoft.Resources/deployments", &workload.deployment);
    record.pending = deployment.ok().map(|deployment| Pending {
        deployment,
        mark: String::new(),
        made_from: workload.made_from.clone(),
        unnamed,
    });
}

/// The entry of a resource that the workload is about to write for the first time.
fn first_entry(live: &Live, id: &ResourceId, declared: &Declared) -> Entry {
    let (origin, doubt) = match live.resource(id, Some(&declared.api_version)) {
        Seen::Absent => (Origin::Created, None),
        Seen::Present(_) => (Origin::Adopted, None),
        Seen::NoRead | Seen::Failed(_) => (Origin::Unknown, Some(Doubt::UnreadBeforeWrite)),
    };
    Entry { origin, ownership: Ownership::Intended(doubt), ..Entry::default() }
}
