//! Reads the policies of the scopes that a plan writes to or deletes from.

use std::collections::HashSet;
use std::rc::Rc;

use armplan_azure::ArmError;
use armplan_check::written_scopes;
use armplan_estate::gather_policies;
use armplan_plan::{Outline, Workload};
use armplan_policy::Library;

use super::{Mode, Reading};
use crate::session::Session;

impl Session<'_> {
    /// Only a workspace that is checked has them read. A survey keeps those of its run.
    pub(super) async fn read_policies(
        &mut self,
        reading: &mut Reading<'_>,
        workloads: &[Rc<Workload>],
    ) -> Result<(), ArmError> {
        if self.workspace.checks.is_none() || reading.mode == Mode::Survey {
            return Ok(());
        }
        let deployed: Vec<&Outline> =
            workloads.iter().filter_map(|it| it.wanted.as_deref()).collect();
        let recorded = workloads.iter().flat_map(|workload| {
            let picked = workload.leftovers.iter().flat_map(|leftovers| &leftovers.ids);
            workload.record.entries.keys().chain(picked)
        });
        let mut scopes = written_scopes(&deployed);
        scopes.extend(recorded.clone().map(|id| id.scope()).filter(|it| !it.is_tenant()));
        let declared = deployed.iter().flat_map(|outline| &outline.resources);
        let types = declared
            .map(|it| it.resource_type.clone())
            .chain(recorded.map(|it| it.resource_type()));
        let namespaces: HashSet<String> =
            types.filter_map(|it| Some(it.split_once('/')?.0.to_lowercase())).collect();

        let none = Library::default();
        let given = self.workspace.policies.as_ref().map_or(&none, |it| it.library());
        let now = reading.client.clock().now().as_secs();
        loop {
            let is_planned = |namespace: &str| namespaces.contains(namespace);
            let policies =
                gather_policies(&reading.live, &scopes, given, &is_planned, now).policies;
            if !reading.catch_up().await? {
                self.policies = Some(Rc::new(policies));
                return Ok(());
            }
        }
    }
}
