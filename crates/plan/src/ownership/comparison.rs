//! Weighs the signs that two inputs are different projects or stages.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use armplan_format::record::MadeFrom;
use armplan_resource::{ResourceId, types};

use super::changed_values::{Changed, changed_values};
use super::stages::{
    has_lower_number, has_one_stages_deployment, has_other_parameter_files,
    has_other_stages_deployment, has_other_stages_file, is_older_copy, lies_in_other_stage,
    loads_other_stages_data, same_but_digits, same_but_stage, stages_in,
};
use super::successors::Successors;
use crate::{Entry, Outline, Workload};

pub(super) type Entries<'a> = BTreeMap<&'a ResourceId, &'a Entry>;

/// The record's entries that were made from one input, beside the input that is being planned.
pub(super) struct Comparison<'a> {
    then: &'a MadeFrom,
    now: &'a MadeFrom,
    changes: Vec<Changed<'a>>,
    /// How many entries there are, not counting a group that both inputs declare.
    all: usize,
    /// How many of them the present template declares, or leaves out by a condition.
    pub known: usize,
    /// The others in whose place it has a resource of another name, each with that resource.
    renamed: Vec<(&'a ResourceId, &'a ResourceId)>,
    /// Those of them whose other name is from the very declaration that gave the earlier one.
    recomputed: Vec<(&'a ResourceId, &'a ResourceId)>,
    /// Whether it declares anything that is not among the entries.
    adds_resources: bool,
    /// Whether one of the entries is not among what it declares.
    loses_resources: bool,
    /// Whether one of the entries is a resource that holds data.
    holds_data: bool,
    /// Whether the earlier entry file is still there, beside the present one.
    is_still_there: bool,
    /// The same of the template that the earlier entry file named.
    is_template_still_there: bool,
    /// Whether one of its parameter files is still there, and is not given now.
    has_left_out_a_file: bool,
    /// Whether an entry that the template declares lay in a module, and no longer does.
    has_left_a_module: bool,
    /// Whether the present template is to be deployed, and has all that the record has, also in
    /// the parents' lists.
    deploys_all: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        then: &'a MadeFrom,
        now: &'a MadeFrom,
        entries: &Entries<'a>,
        template: &'a Outline,
        successors: &Successors<'a>,
    ) -> Self {
        let mut named: HashSet<&ResourceId> = template.named().map(|(id, _)| id).collect();
        let adds_resources = named.iter().any(|id| !entries.contains_key(id));
        named.extend(template.skipped.iter().flat_map(|skipped| &skipped.id));
        let changes = changed_values(then, now);
        let has_left_a_module = template.named().any(|(id, declared)| {
            entries.get(id).is_some_and(|entry| entry.has_left_a_module(template, declared))
        });
        let holds_data =
            |id: &&ResourceId| id.scope_kind().is_none() && types::of(id).rules.holds_data;
        let mut comparison = Self {
            then,
            now,
            changes,
            all: 0,
            known: 0,
            renamed: Vec::new(),
            recomputed: Vec::new(),
            adds_resources,
            loses_resources: false,
            holds_data: entries.keys().any(holds_data),
            is_still_there: false,
            is_template_still_there: false,
            has_left_out_a_file: false,
            has_left_a_module,
            deploys_all: false,
        };
        let has_only_groups = entries.keys().all(|id| id.scope_kind().is_some());
        let is_own_parent = |id: ResourceId| id.scope_kind().is_none() && entries.contains_key(&id);
        for (&id, entry) in entries {
            // Strangers share a group, so having it in common says nothing.
            if id.scope_kind().is_some() && named.contains(id) && !has_only_groups {
                continue;
            }
            if named.contains(id) || template.unnamed().any(|it| it.pattern.could_be(id)) {
                comparison.known += 1;
            } else if let Some(successor) =
                successors.of(id, entry).or_else(|| successors.of_other_input(id, entry))
            {
                // A resource and the children that follow it to its new name are one rename.
                let follows =
                    id.name() == successor.name() && id.full_name() != successor.full_name();
                if follows && id.ancestors().any(is_own_parent) {
                    continue;
                }
                comparison.renamed.push((id, successor));
                if template.has_declaration(&entry.declaration) {
                    comparison.recomputed.push((id, successor));
                }
            }
            comparison.all += 1;
        }
        // Azure takes both spellings, but a template compares them exactly. So another one is
        // harmless only where it has turned nothing off.
        let declared: HashSet<&ResourceId> = template.named().map(|(id, _)| id).collect();
        let stays = |id: &&ResourceId| {
            declared.contains(id) || template.unnamed().any(|it| it.pattern.could_be(id))
        };
        comparison.loses_resources = !entries.keys().all(stays);
        if !comparison.loses_resources {
            comparison.changes.retain(|change| !change.is_respelt_region());
        }
        comparison
    }

    /// Takes in which of the recorded files are still in the project, and what the run is to do.
    pub fn in_workload(self, workload: &Workload) -> Self {
        let still_there = &workload.files_still_there;
        let has_all = |template: &Outline| {
            let declared: HashSet<ResourceId> = template.ids_with_children().collect();
            workload.record.ids_with_children().all(|id| declared.contains(&id))
        };
        let is_left_out =
            |path| still_there.contains(path) && !self.now.parameter_paths.contains(path);
        Self {
            is_still_there: still_there.contains(&self.then.file),
            is_template_still_there: self.then.template.iter().any(|it| still_there.contains(it)),
            has_left_out_a_file: self.then.parameter_paths.iter().any(is_left_out),
            deploys_all: !self.changes.is_empty()
                && workload.wanted.as_deref().is_some_and(has_all),
            ..self
        }
    }

    pub fn is_other(&self, is_older_file: bool) -> bool {
        let is_same_file =
            (is_older_file && !self.looks_swapped()) || self.then.file == self.now.file;
        (self.then.set_aside && self.known == 0)
            || (!is_same_file && !self.has_only_moved() && !self.has_only_converted())
            || (is_same_file && self.names_other_template())
            || self.is_other_project()
            || self.is_other_stage()
    }

    /// Whether the file that is given as the older one looks like the newer, or like the whole of
    /// which the present one is a module.
    fn looks_swapped(&self) -> bool {
        let (then, now) = (&self.then.file, &self.now.file);
        is_older_copy(now, then) || has_lower_number(now, then) || self.has_left_a_module
    }

    pub fn has_same_files_and_values(&self) -> bool {
        let (then, now) = (self.then, self.now);
        (&then.file, &then.template, &then.parameter_files)
            == (&now.file, &now.template, &now.parameter_files)
            && !self.has_left_out_a_file
            && then.values.is_some()
            && self.changes.is_empty()
            && !names_other_project(then, now)
    }

    pub fn renames_in_one_project(&self) -> bool {
        !self.renamed.is_empty() && (self.is_known_as_one_project() || !self.is_other_project())
    }

    /// A `using` that names another file is another template, unless the earlier one has moved.
    fn names_other_template(&self) -> bool {
        let (Some(then), Some(now)) = (&self.then.template, &self.now.template) else {
            return false;
        };
        let least_kept = if self.is_template_still_there { self.all } else { self.all.div_ceil(2) };
        then != now && self.known < least_kept
    }

    /// Folders move and differ between machines. But `dev/main.bicep` is not `prod/main.bicep`, so
    /// a file that has moved leaves at most an old copy behind, is mostly the same, has the same
    /// values, and renames nothing. One that has another name too must keep every resource.
    fn has_only_moved(&self) -> bool {
        let name = |made_from: &'a MadeFrom| made_from.file.rsplit('/').next();
        let is_renamed = self.known == self.all && self.is_known_as_one_project();
        (name(self.then) == name(self.now) || is_renamed)
            && !lies_in_other_stage(&self.then.file, &self.now.file)
            && self.changes.iter().all(Changed::is_build_number)
            && self.known * 2 >= self.all
            && self.renamed.is_empty()
            && !(self.adds_resources && self.could_be_a_sibling())
            && (!self.is_still_there || is_older_copy(&self.then.file, &self.now.file))
            // That is a module of the earlier file, applied by itself.
            && !self.has_left_a_module
    }

    /// Whether a `.bicepparam` file gives the earlier template what it had, for the same stage.
    fn has_only_converted(&self) -> bool {
        let stages = |input: &MadeFrom| -> BTreeSet<String> {
            input.parameter_files.iter().chain([&input.file]).flat_map(|it| stages_in(it)).collect()
        };
        self.now.template.as_ref() == Some(&self.then.file)
            && self.then.values.is_some()
            && self.changes.iter().all(Changed::is_build_number)
            && !(self.loses_resources || self.adds_resources)
            && stages(self.then) == stages(self.now)
    }

    /// Within one project paths are the same everywhere, so `blog/` beside `shop/` is no accident
    /// of the machine.
    fn could_be_a_sibling(&self) -> bool {
        self.is_known_as_one_project() || self.known * 2 == self.all
    }

    fn is_known_as_one_project(&self) -> bool {
        let is_same = |a: &Option<String>, b: &Option<String>| a.is_some() && a == b;
        is_same(&self.then.project, &self.now.project)
            || is_same(&self.then.folder, &self.now.folder)
    }

    /// Many projects call their file `infra/main.bicep`.
    fn is_other_project(&self) -> bool {
        // One path may take the artifacts of several projects, or of several templates, in turn.
        let takes_turns = self.known == 0 && self.all > 1 && self.adds_resources && self.holds_data;
        if let (Some(then), Some(now)) = (&self.then.project, &self.now.project) {
            return then != now || (takes_turns && self.renamed.len() < self.all);
        }
        match (&self.then.folder, &self.now.folder) {
            (Some(then), Some(now)) if then == now => takes_turns,
            // A copy in another folder has the same resources.
            (Some(_), Some(_)) => {
                self.known == 0 || (self.adds_resources && self.known * 2 <= self.all)
            }
            // With nothing in common, it is the same project only if it renames what it had.
            _ => self.adds_resources && self.known == 0 && self.renamed.len() < self.all,
        }
    }

    pub fn is_other_stage(&self) -> bool {
        // A stage's file starts as a copy of another's, with the same values. So those tell only
        // where the earlier file may just have been renamed.
        let is_telling = !self.changes.is_empty() || has_other_stages_file(self.then, self.now);
        let has_other_files = is_telling && has_other_parameter_files(self.then, self.now);
        if has_other_files || self.has_left_out_a_file {
            return true;
        }
        // A file that has only been renamed takes nothing away.
        if loads_other_stages_data(self.then, self.now) && self.loses_resources {
            return true;
        }
        let is_telling = |it: &Changed| {
            it.names_a_stage()
                || (it.is_lost() && !self.is_tidied_away(it))
                || it.is_mistyped()
                || self.renames_by(it)
                || self.names_first_stage(it)
        };
        if self.changes.iter().any(is_telling) || has_other_stages_deployment(self.then, self.now) {
            return true;
        }
        let has_other_values = !self.changes.iter().all(Changed::is_build_number);
        if has_one_stages_deployment(self.then, self.now)
            && has_other_values
            && self.loses_resources
        {
            return true;
        }
        // A stage can also come in through a variable, or a record may not have the values.
        if self.renamed.iter().any(|(old, new)| same_but_stage(old.name(), new.name())) {
            return true;
        }
        // Each stage may have a subscription of its own, and an id looks like a build's hash.
        if self.recomputed.iter().any(|(old, new)| old.subscription_id() != new.subscription_id()) {
            return true;
        }
        if self.is_other_preview() || self.other_typed_values().any(|it| self.may_be_hashed(it)) {
            return true;
        }
        let renamed = self.telling_renames();
        renamed >= 2 && renamed * 2 > self.all
    }

    /// Whether an edit of its file has cleared a value on which no resource's presence rests.
    /// Another input would be remembered, and hold the next ordinary removal.
    fn is_tidied_away(&self, change: &Changed) -> bool {
        let is_from_files = |input: &MadeFrom| {
            !input.typed.contains(change.name) && !input.given.iter().any(|it| it.starts_with('$'))
        };
        self.deploys_all
            && !self.adds_resources
            && self.then.parameter_files == self.now.parameter_files
            && is_from_files(self.then)
            && is_from_files(self.now)
            && (change.now == "" || !self.now.given.contains(change.name))
    }

    /// A pipeline may also pass a pull request's number only to tag resources with it.
    fn is_other_preview(&self) -> bool {
        let mut previews = self.changes.iter().filter(|change| change.names_a_preview());
        previews.any(|it| !self.renamed.is_empty() || (self.adds_resources && it.was_unset()))
    }

    /// The texts and lists that are typed, that the earlier input did not have, and are no build's.
    fn other_typed_values(&self) -> impl Iterator<Item = &Changed<'a>> {
        let typed = self.changes.iter().filter(|it| self.now.typed.contains(it.name));
        typed.filter(|it| !(it.now.is_boolean() || it.now.is_number() || it.is_build_number()))
    }

    /// Whether a declaration gives another name, and that does not show the new value. Where it
    /// does show, `renames_by` tells a stage from a name that has only grown.
    fn may_be_hashed(&self, change: &Changed) -> bool {
        let now = change.now.as_str().map(str::to_lowercase);
        let shows_it = |new: &ResourceId, old: &ResourceId| {
            now.as_ref().is_some_and(|now| new.key().contains(now) && !old.key().contains(now))
        };
        self.recomputed.iter().any(|(old, new)| !shows_it(new, old))
    }

    /// Whether the template names other things, and no edit or build explains that. A destroy is
    /// then aimed at something else, such as a preview with a number of its own.
    pub fn names_others(&self) -> bool {
        let has_other_resources = self.adds_resources || self.known < self.all;
        self.telling_renames() > 0
            || (has_other_resources && self.other_typed_values().next().is_some())
            || (!self.renamed.is_empty() && self.changes.iter().any(Changed::is_other_number))
    }

    /// How many resources have another name that no build number explains.
    fn telling_renames(&self) -> usize {
        if !self.changes.is_empty() && self.changes.iter().all(Changed::is_build_number) {
            return 0;
        }
        let telling =
            self.renamed.iter().filter(|(old, new)| !same_but_digits(old.key(), new.key()));
        // One resource may have been through several names.
        telling.map(|(_, new)| new).collect::<HashSet<_>>().len()
    }

    /// Whether a name that had no stage in it gets one by this value, as `dev.shop.com` does.
    fn names_first_stage(&self, change: &Changed) -> bool {
        let (Some(then), Some(now)) = (change.then.as_str(), change.now.as_str()) else {
            return false;
        };
        let shows_it = |(_, new): &(_, &ResourceId)| new.key().contains(&now.to_lowercase());
        stages_in(then).next().is_none()
            && stages_in(now).next().is_some()
            && self.recomputed.iter().any(shows_it)
    }

    /// Whether a resource had the old value in its name, and now has another name.
    fn renames_by(&self, change: &Changed) -> bool {
        let Some(then) = change.then.as_str().map(str::to_lowercase) else { return false };
        let had_it = |(old, new): &(&ResourceId, &ResourceId)| {
            old.key().matches(&then).count() > new.key().matches(&then).count()
        };
        !then.is_empty() && !change.is_build_number() && self.renamed.iter().any(had_it)
    }
}

/// Whether the two are of different projects or stages, and no slip in a value could explain it.
pub(super) fn is_clearly_another(then: &MadeFrom, now: &MadeFrom) -> bool {
    let is_slip = |change: &Changed| change.is_lost() || change.is_mistyped();
    let is_stage = |change: &Changed| change.names_a_stage() && !change.is_respelt_region();
    names_other_project(then, now)
        || has_other_stages_file(then, now)
        || has_other_stages_deployment(then, now)
        || changed_values(then, now).iter().any(|change| is_stage(change) && !is_slip(change))
}

pub(super) fn names_other_project(then: &MadeFrom, now: &MadeFrom) -> bool {
    then.project.as_ref().zip(now.project.as_ref()).is_some_and(|(then, now)| then != now)
}
