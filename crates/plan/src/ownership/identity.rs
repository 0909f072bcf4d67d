//! Tells whether the input that is being planned is the one that a record's entries were made
//! from, or another project or stage under the same workload name.
//!
//! No input carries an identity, so this weighs what can be seen: the project, the files, the
//! values and the resources. A wrong "another" costs the user a consent; a wrong "the same" deletes
//! their production.

use std::rc::Rc;

use armplan_format::Ending;
use armplan_format::record::MadeFrom;
use armplan_reason::{Hold, OtherInput};
use armplan_resource::types;

use super::comparison::{Comparison, Entries};
use super::other_input::describe;
use super::stages::has_first_stage;
use super::successors::Successors;
use crate::{Record, Workload};

/// Each input in the record that is not the one being planned, and how it differs. `heirs`
/// have taken over from a template that is gone.
pub(super) fn other_inputs(
    workload: &Workload,
    record: &Record,
    heirs: &[&Workload],
) -> Vec<(Rc<MadeFrom>, OtherInput)> {
    let template = workload.wanted.as_deref().or(workload.older.as_deref());
    let (Some(now), Some(template)) = (&workload.made_from, template) else {
        let several = all_if_several(record);
        return if several.is_empty() { of_other_projects(workload, record) } else { several };
    };
    let successors = Successors::new(template, record);
    let mut others = Vec::new();
    // Inputs that pass for the present one, although it has none of their resources.
    let mut unshared = Vec::new();
    let mut has_returned = false;
    for (then, entries) in by_input(record) {
        // The user has said that the older template is this workload's.
        let is_older_file = workload.older_file.as_ref() == Some(&then.file);
        let comparison =
            Comparison::new(&then, now, &entries, template, &successors).in_workload(workload);
        // A destroy that is given one stage's template must not take another stage's resources.
        let destroys_other = workload.wanted.is_none()
            && template.named().next().is_some()
            && (comparison.known == 0 || comparison.names_others());
        let is_namesake = !is_older_file
            && then.folder.as_ref().is_some_and(|it| workload.namesake_folders.contains(it));
        // The stage that is named first may not be the one that is there. That matters only where
        // it takes something away.
        let is_switched_off =
            || template.skipped.iter().flat_map(|it| &it.id).any(|id| entries.contains_key(id));
        let may_be_misnamed =
            has_first_stage(&then, now) && (workload.wanted.is_none() || is_switched_off());
        let is_told_apart = destroys_other || is_namesake || may_be_misnamed;
        if is_told_apart
            || ends_by_unused_file(workload, &then, now)
            || comparison.is_other(is_older_file)
        {
            let has_other_ids = destroys_other || comparison.renames_in_one_project();
            let differs_only_in_ids = has_other_ids && comparison.has_same_files_and_values();
            let other = OtherInput { differs_only_in_ids, ..describe(&then, Some(now)) };
            others.push((then.clone(), other));
        } else if let Some(heir) =
            heirs.iter().find(|heir| is_other_stage(&then, &entries, record, heir))
        {
            others.push((then.clone(), describe(&then, heir.made_from.as_deref())));
        } else if comparison.known == 0 {
            unshared.push((then.clone(), describe(&then, Some(now))));
        } else {
            has_returned |= then.set_aside;
        }
    }
    // Some signs show in one direction only. What was another input when it came still is, when the
    // one that it displaced comes back.
    if has_returned {
        others.extend(unshared);
    }
    others
}

/// Whether the stage's parameter file that is removed is not the one that the workload was last
/// applied with. It is then an old copy or an example, and its removal says nothing.
fn ends_by_unused_file(workload: &Workload, then: &MadeFrom, now: &MadeFrom) -> bool {
    // An early record has no paths.
    let notes_paths = then.surroundings.is_some();
    matches!(workload.ending, Some(Ending::StageRemoved(_)))
        && notes_paths
        && now.parameter_paths.iter().any(|path| !then.parameter_paths.contains(path))
}

/// With no input to go by, nothing says which one is meant, where some have been told apart.
fn all_if_several(record: &Record) -> Vec<(Rc<MadeFrom>, OtherInput)> {
    let inputs: Vec<_> = by_input(record).into_iter().map(|(input, _)| input).collect();
    let has_sharer = record.entries.values().any(|entry| entry.shared_with.is_some());
    let holds_anothers_data = (record.entries.iter())
        .any(|(id, entry)| entry.held == Some(Hold::OtherInput) && types::of(id).keeps_something());
    if !has_sharer && !holds_anothers_data && !inputs.iter().any(|input| input.set_aside) {
        return Vec::new();
    }
    let is_one_of_several = inputs.len() > 1;
    let described = |it: &MadeFrom| OtherInput { is_one_of_several, ..describe(it, None) };
    inputs.iter().map(|input| (input.clone(), described(input))).collect()
}

/// Whoever destroys by name in one project may not know that another has that name.
fn of_other_projects(workload: &Workload, record: &Record) -> Vec<(Rc<MadeFrom>, OtherInput)> {
    let Some(here) = &workload.revision.project_here else { return Vec::new() };
    let inputs = by_input(record).into_iter().map(|(input, _)| input);
    let others = inputs.filter(|input| input.project.as_ref().is_some_and(|it| it != here));
    let described = |it: &MadeFrom| OtherInput { is_of_other_project: true, ..describe(it, None) };
    others.map(|input| (input.clone(), described(&input))).collect()
}

/// Marks an input that the present one does not continue, and gives it as marked. The two may look
/// just alike in the record, and one must not inherit the other's entries by that.
pub(super) fn set_aside(record: &mut Record, other: &Rc<MadeFrom>) -> Rc<MadeFrom> {
    let marked = Rc::new(MadeFrom { set_aside: true, ..MadeFrom::clone(other) });
    for entry in record.entries.values_mut() {
        if entry.made_from.as_ref() == Some(other) {
            entry.made_from = Some(marked.clone());
        }
    }
    marked
}

/// Whether a file has become another stage's as it moved.
fn is_other_stage(then: &MadeFrom, entries: &Entries, record: &Record, heir: &Workload) -> bool {
    let (Some(now), Some(template)) = (&heir.made_from, &heir.wanted) else { return false };
    // Its parameter files have moved with it.
    let now = MadeFrom {
        parameter_files: then.parameter_files.clone(),
        parameter_paths: then.parameter_paths.clone(),
        ..MadeFrom::clone(now)
    };
    let successors = Successors::new(template, record);
    Comparison::new(then, &now, entries, template, &successors).is_other_stage()
}

fn by_input(record: &Record) -> Vec<(Rc<MadeFrom>, Entries<'_>)> {
    let mut groups: Vec<(Rc<MadeFrom>, Entries)> = Vec::new();
    for (id, entry) in &record.entries {
        for made_from in entry.made_from.iter().chain(&entry.shared_with) {
            match groups.iter_mut().find(|(known, _)| known == made_from) {
                Some((_, entries)) => {
                    entries.insert(id, entry);
                }
                None => groups.push((made_from.clone(), Entries::from([(id, entry)]))),
            }
        }
    }
    groups
}
