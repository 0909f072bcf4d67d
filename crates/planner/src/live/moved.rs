//! Declarations and values that have moved to a file which the template does not read.
//!
//! Whoever splits a template may forget the `module` line, or apply the old file before the new
//! one. Git tells which files to look at.

use std::collections::{BTreeSet, HashMap, HashSet};

use armplan_format::{Parameter, Request, Template};
use armplan_plan::{Entry, has_a_stages_name};
use armplan_resource::{ResourceId, types};

use super::revision::{distinct, users_files};
use crate::Workspace;
use crate::bystander::with_any_values;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::paths::has_ending;
use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    /// As `Workload::moved_to`, for the files that have gained lines which its own have lost.
    pub(super) fn files_moved_to(
        &self,
        leaving: &HashSet<ResourceId>,
        workspace: &Workspace,
        request: &Request,
    ) -> HashMap<ResourceId, String> {
        let (Some(checkout), Some(template)) = (&workspace.checkout, &self.template) else {
            return HashMap::new();
        };
        let own = users_files(template, &request.inputs);
        let entries = leaving.iter().filter_map(|id| self.record.entries.get(id));
        let mut files = BTreeSet::new();
        for since in distinct(entries.filter_map(Entry::latest_commit)) {
            files.extend(checkout.declarations_moved_to(template.entry(), &own, &since));
        }
        let mut moved = HashMap::new();
        for path in files {
            let given = Template::at(self.path_in_project(template, &path));
            let loaded = Loaded::new(&workspace.new, request, &given);
            let file = with_any_values(Evaluated::new(loaded, self.target.clone()));
            let named: HashSet<&ResourceId> = file.outline.named().map(|(id, _)| id).collect();
            // A declaration that leaves a shared module for one caller gives that one's names.
            let has_its_type = |id: &ResourceId| {
                self.is_undeclared_store(id, template)
                    && named.iter().any(|other| other.is_type(&id.resource_type()))
            };
            let has_it =
                |id: &&ResourceId| named.contains(id) || file.could_declare(id) || has_its_type(id);
            for id in leaving.iter().filter(has_it) {
                moved.entry(id.clone()).or_insert_with(|| path.clone());
            }
        }
        moved
    }

    /// Whether it holds data, and its declaration has left the template.
    fn is_undeclared_store(&self, id: &ResourceId, template: &Evaluated) -> bool {
        let is_gone = |entry: &Entry| !template.outline.has_declaration(&entry.declaration);
        types::of(id).rules.holds_data && self.record.entries.get(id).is_some_and(is_gone)
    }

    /// Its template with each parameter file that is new and named after a stage, where its own
    /// files name none. As a project gets a second stage, the first one's values move to one.
    pub(super) fn with_new_stage_files(
        &self,
        leaving: &HashSet<ResourceId>,
        workspace: &Workspace,
        request: &Request,
    ) -> Vec<(String, Evaluated)> {
        let (Some(checkout), Some(template), Some(now)) =
            (&workspace.checkout, self.wanted(), &self.made_from)
        else {
            return Vec::new();
        };
        let own = &template.loaded.given;
        let mut own_files = now.parameter_files.iter().chain([&now.file]);
        if own_files.any(|path| has_a_stages_name(path)) || own.azd.is_some() {
            return Vec::new();
        }
        let at_risk = leaving.iter().filter(|id| types::of(id).keeps_something());
        let entries = at_risk.filter_map(|id| self.record.entries.get(id));
        let mut files = BTreeSet::new();
        for since in distinct(entries.filter_map(Entry::latest_commit)) {
            files.extend(checkout.added_files(template.entry(), &since));
        }
        let with_file = |file: String| {
            let (mut given, path) = (own.clone(), self.path_in_project(template, &file));
            if has_ending(&path, "bicepparam") {
                given.entry = path;
                given.parameters.retain(|it| it.path().is_none());
            } else {
                given.parameters.push(Parameter::File(path));
            }
            let loaded = Loaded::new(&workspace.new, request, &given);
            (file, Evaluated::new(loaded, template.target.clone()))
        };
        files.into_iter().filter(|file| has_a_stages_name(file)).map(with_file).collect()
    }
}
