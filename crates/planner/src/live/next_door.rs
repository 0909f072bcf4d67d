//! Resources that have moved to another workload which has not been applied since.
//!
//! One change takes an item out of one workload's files and adds it to another's. If the first is
//! applied first, no record knows of that yet. But the records in its scope say which files the
//! others are made from, so those are evaluated as they are today.

use std::collections::{HashMap, HashSet};

use armplan_format::record::MadeFrom;
use armplan_format::{Parameter, Request, Template};
use armplan_plan::{Bystander, Live, Record};
use armplan_resource::{ResourceId, Target};
use armplan_template::{FileKind, Replacement};

use crate::Workspace;
use crate::bystander::bystander;
use crate::evaluated::Evaluated;
use crate::index::kind;
use crate::load::Loaded;
use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    /// As `Workload::moved_to`, for the files of the project's other workloads.
    pub(super) fn moved_next_door(
        &self,
        leaving: &HashSet<ResourceId>,
        live: &Live,
        (workspace, request): (&Workspace, &Request),
    ) -> HashMap<ResourceId, String> {
        let mut moved = HashMap::new();
        let Some(template) = &self.template else { return moved };
        let others = live.records_beside(&self.record, &self.scope);
        // What another has applied already is blocked as that one's.
        let mut unclaimed = leaving.clone();
        unclaimed.retain(|id| !others.iter().any(|it| it.entries.contains_key(id)));
        if unclaimed.is_empty() {
            return moved;
        }
        for input in self.other_files_of(&others) {
            let other = self.as_it_is_today(input, template, workspace, request);
            let path = input.parameter_paths.last().unwrap_or(&input.file);
            let declared = other.outline.named().filter(|(_, it)| it.managed && !it.maybe);
            let taken = declared.filter(|(id, _)| unclaimed.contains(id));
            moved.extend(taken.map(|(id, _)| (id.clone(), path.clone())));
        }
        moved
    }

    /// One input for each other set of its project's files that these records are made from.
    fn other_files_of<'a>(&self, records: &[&'a Record]) -> Vec<&'a MadeFrom> {
        let Some(own) = &self.made_from else { return Vec::new() };
        let mut seen = HashSet::from([(&own.file, &own.parameter_paths)]);
        let entries = records.iter().flat_map(|record| record.entries.values());
        let current = entries.filter(|entry| entry.held.is_none());
        let mut inputs: Vec<&MadeFrom> = current.filter_map(|it| it.made_from.as_deref()).collect();
        // A whole path, such as `/dev/stdin`, is no file of the project.
        inputs.retain(|it| it.project == own.project && !it.file.starts_with('/'));
        inputs.retain(|it| seen.insert((&it.file, &it.parameter_paths)));
        inputs
    }

    /// What the files of an `input` declare, with the values that were typed beside them.
    fn as_it_is_today(
        &self,
        input: &MadeFrom,
        own: &Evaluated,
        workspace: &Workspace,
        request: &Request,
    ) -> Bystander {
        let paths = input.parameter_paths.iter().map(|path| self.path_in_project(own, path));
        let files = paths.filter(|path| kind(&*workspace.new, path) == FileKind::Parameters);
        let given = Template {
            parameters: files.map(Parameter::File).collect(),
            ..Template::at(self.path_in_project(own, &input.file))
        };
        let mut loaded = Loaded::new(&workspace.new, request, &given);
        for name in &input.typed {
            // Of a long value or a list, a record has only a stand-in, which is an object.
            let noted = input.values.as_ref().and_then(|values| values.get(name));
            let value = match noted.filter(|it| !it.is_object()) {
                Some(value) => Replacement::Value(value),
                None => Replacement::Unknown("a value that was typed"),
            };
            loaded.parameters.replace(name, value);
        }
        let name = input.surroundings.as_ref().map(|it| it.deployment.clone());
        bystander(&mut Evaluated::new(loaded, Target { name, ..self.target.clone() }))
    }
}
