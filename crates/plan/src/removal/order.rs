//! The order of deletes: whatever uses a resource, or lies in it, goes before it.

use std::collections::HashMap;

use armplan_format::How;
use armplan_format::record::Dependency;
use armplan_resource::{ResourceId, at, types};

use super::consent::is_replaced;
use super::{Candidate, Removals};
use crate::SharedWait;
use crate::WorkloadPlan;
use crate::body::{ids_in, ids_outside};
use crate::graph::{Edges, Gates, Graph, Order};
use crate::restrictions::is_lock;

impl<'a> Removals<'a> {
    /// Where two reasons contradict each other, the one that is added first wins.
    pub(super) fn order(&self) -> Order {
        let mut graph = Graph::new(self.candidates.len());
        let declared_uses = self.uses(ids_in_last_body);
        let live_uses = self.uses(ids_in_live_body);
        let depends_on = self.reversed_dependencies(&mut graph);
        let all_uses: Edges = [&declared_uses[..], &live_uses].concat();
        graph.add(self.containment());
        graph.add(self.locks_first_and_stacks_last());
        graph.add(self.grants_last(&all_uses));
        graph.add(declared_uses);
        graph.add(depends_on);
        graph.add(live_uses);
        graph.add(self.indirect_uses(&all_uses));
        graph.order()
    }

    fn deletes(&self) -> impl Iterator<Item = (usize, &Candidate<'a>)> {
        self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.deletes())
    }

    /// The delete whose request removes this id: its own, or that of what holds it.
    pub(super) fn remover(&self, id: &ResourceId) -> Option<usize> {
        let own = |id: &ResourceId| {
            self.deleting(id).filter(|&index| self.candidates[index].how != How::WithParent)
        };
        own(id).or_else(|| id.ancestors().find_map(|ancestor| own(&ancestor)))
    }

    fn containment(&self) -> Edges {
        self.deletes().filter_map(|(index, it)| Some((index, self.holder(&it.id)?))).collect()
    }

    fn locks_first_and_stacks_last(&self) -> Edges {
        let mut edges = Vec::new();
        for (index, candidate) in self.deletes() {
            let id = &candidate.id;
            if is_lock(id)
                && let Some(on) = id.parent()
            {
                let guarded =
                    self.deletes().filter(|(_, it)| on.covers(&it.id) && !is_lock(&it.id));
                edges.extend(guarded.map(|(other, _)| (index, other)));
            } else if self.record_of(candidate).stack.as_ref() == Some(id) {
                let members = self.deletes().filter(|(_, other)| !other.id.covers(id));
                edges.extend(members.map(|(other, _)| (other, index)));
            }
        }
        edges
    }

    /// From each user to what it uses, by the ids that its body names.
    fn uses(&self, ids_of: fn(&Candidate) -> Vec<ResourceId>) -> Edges {
        let mut edges = Vec::new();
        for (_, candidate) in self.deletes() {
            let Some(user) = self.remover(&candidate.id) else { continue };
            for id in ids_of(candidate) {
                if !self.candidates[user].id.covers(&id)
                    && let Some(used) = self.remover(&id)
                {
                    edges.push((user, used));
                }
            }
        }
        edges
    }

    /// The deployment's own order, backwards.
    fn reversed_dependencies(&self, graph: &mut Graph) -> Edges {
        // By the workload's index and the module's path.
        let mut modules: HashMap<(usize, String), Gates> = HashMap::new();
        let mut edges = Vec::new();
        for (index, candidate) in self.deletes() {
            let mut inner =
                candidate.sends_request().then_some(Gates { opens: index, closes: index });
            let path = &candidate.entry.module;
            for depth in (1..=path.len()).rev() {
                let key = (candidate.workload, path[..depth].join("/"));
                let outer = *modules.entry(key).or_insert_with(|| graph.gates());
                if let Some(inner) = inner {
                    edges.extend([(outer.opens, inner.opens), (inner.closes, outer.closes)]);
                }
                inner = Some(outer);
            }
        }
        for (workload, owner) in self.draft.workloads.iter().enumerate() {
            for name in owner.record.modules.keys().filter(|name| SharedWait::is_name(name)) {
                let gates = graph.gates();
                edges.push((gates.opens, gates.closes));
                modules.insert((workload, name.clone()), gates);
            }
        }
        let start_of = |workload: usize, dependency: &Dependency| match dependency {
            Dependency::Resource(id) => self.deleting(id).and_then(|_| self.remover(id)),
            Dependency::Module(path) => Some(modules.get(&(workload, path.clone()))?.opens),
        };
        for (index, candidate) in self.deletes().filter(|(_, it)| it.sends_request()) {
            for dependency in &candidate.entry.depends_on {
                edges.extend(start_of(candidate.workload, dependency).map(|later| (index, later)));
            }
        }
        let has_replaced_group =
            self.deletes().any(|(_, it)| it.id.scope_kind().is_some() && is_replaced(it));
        for ((workload, path), gates) in &modules {
            let WorkloadPlan { record, other_inputs, .. } = &self.draft.workloads[*workload];
            for dependency in record.modules.get(path).into_iter().flatten() {
                // The modules of two stages, or of a group and its replacement, have one name, and
                // the record has only the last one's group. Each waits for what lies in it anyway.
                if matches!(dependency, Dependency::Resource(id) if id.scope_kind().is_some())
                    && (has_replaced_group || !other_inputs.is_empty())
                {
                    continue;
                }
                edges.extend(start_of(*workload, dependency).map(|later| (gates.closes, later)));
            }
        }
        edges
    }

    /// A role assignment outlives what acts as its principal: an image template cannot be deleted
    /// without its rights.
    fn grants_last(&self, uses: &Edges) -> Edges {
        const IDENTITY: &str = "Microsoft.ManagedIdentity/userAssignedIdentities";
        let identities: Vec<_> = self.deletes().filter(|(_, it)| it.id.is_type(IDENTITY)).collect();
        let mut edges = Vec::new();
        for (grant_index, grant) in self.deletes() {
            let Some(path) = &grant.knowledge.rules.grants_to else { continue };
            for &(identity_index, identity) in &identities {
                if !may_grant_to(grant, path, identity) {
                    continue;
                }
                for &(user_index, _) in uses.iter().filter(|(_, used)| *used == identity_index) {
                    let user = &self.candidates[user_index];
                    if !user.id.covers(&grant.id) && user.knowledge.rules.grants_to.is_none() {
                        edges.push((user_index, grant_index));
                    }
                }
                edges.push((grant_index, identity_index));
            }
        }
        edges
    }

    /// The uses that only a type's rules tell of.
    fn indirect_uses(&self, uses: &Edges) -> Edges {
        let mut users_of = vec![Vec::new(); self.candidates.len()];
        let mut used_by = vec![Vec::new(); self.candidates.len()];
        for &(user, used) in uses {
            users_of[used].push(user);
            used_by[user].push(used);
        }
        let mut edges = Vec::new();
        for (index, candidate) in self.deletes() {
            let rules = candidate.knowledge.rules;
            if rules.used_through_parent
                && let Some(parent) = self.holder(&candidate.id)
            {
                for &user in &users_of[parent] {
                    if !self.candidates[parent].id.covers(&self.candidates[user].id) {
                        edges.push((user, index));
                    }
                }
            }
            for held_type in &rules.holds_for_users {
                for &used in users_of[index].iter().flat_map(|&user| &used_by[user]) {
                    let used_type = self.candidates[used].id.resource_type().to_lowercase();
                    if used_type.starts_with(&held_type.to_lowercase()) {
                        edges.push((index, used));
                    }
                }
            }
        }
        edges
    }
}

pub(super) fn ids_in_last_body(candidate: &Candidate) -> Vec<ResourceId> {
    candidate.entry.body_or_skeleton().map(ids_in).unwrap_or_default()
}

/// Without the ids of its own users, which Azure lists in it too.
pub(super) fn ids_in_live_body(candidate: &Candidate) -> Vec<ResourceId> {
    let Some(body) = candidate.live_body() else { return Vec::new() };
    let own = &candidate.knowledge.rules.back_references;
    ids_outside(body, &own.iter().chain(&types::common().back_references).collect::<Vec<_>>())
}

/// Whether the principal at `path` of a grant is the identity's, or could be for all we know.
fn may_grant_to(grant: &Candidate, path: &str, identity: &Candidate) -> bool {
    match (principal(grant, path), principal(identity, "properties.principalId")) {
        (Some(granted), Some(own)) => granted.eq_ignore_ascii_case(own),
        (Some(_), None) => {
            grant.entry.depends_on.contains(&Dependency::Resource(identity.id.clone()))
        }
        (None, _) => true,
    }
}

fn principal<'c>(candidate: &'c Candidate, path: &str) -> Option<&'c str> {
    let mut bodies = candidate.live_body().into_iter().chain(candidate.entry.body.as_deref());
    bodies.find_map(|body| at(body, path).as_str())
}
