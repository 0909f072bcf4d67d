//! Declarations that have moved to a file which the template does not read.
//!
//! Whoever splits a template may forget the `module` line, or apply the old file before the new
//! one. A plan of two commits sees all their files, but one of a working tree has to look.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use armplan_format::{Request, Template};
use armplan_plan::{Bystander, Entry};
use armplan_resource::ResourceId;

use super::revision::{distinct, users_files};
use crate::Workspace;
use crate::bystander::with_any_values;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    /// As `Workload::moved_to`.
    pub(super) fn files_moved_to(
        &self,
        leaving: &HashSet<ResourceId>,
        workspace: &Workspace,
        request: &Request,
    ) -> Vec<Rc<Bystander>> {
        let (Some(checkout), Some(template)) = (&workspace.checkout, self.wanted()) else {
            return Vec::new();
        };
        let own = users_files(template, &request.inputs);
        let entries = leaving.iter().filter_map(|id| self.record.entries.get(id));
        let mut files = BTreeSet::new();
        for since in distinct(entries.filter_map(Entry::latest_commit)) {
            files.extend(checkout.declarations_moved_to(template.entry(), &own, &since));
        }
        let evaluate = |path: String| {
            let given = Template { entry: template.path_in_project(&path), ..Template::default() };
            let loaded = Loaded::new(&workspace.new, request, &given);
            Bystander { path, ..with_any_values(Evaluated::new(loaded, self.target.clone())) }
        };
        files.into_iter().map(evaluate).map(Rc::new).collect()
    }
}
