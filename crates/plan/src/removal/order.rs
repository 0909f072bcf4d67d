//! The order of deletes: whatever uses a resource, or lies in it, goes before it.

use std::collections::HashMap;

use armplan_resource::{ResourceId, at, types};

use super::side_effects::dragged_by;
use super::{Removals, Row};
use crate::graph::{Graph, Order};
use crate::marks::ids_in;
use crate::restrictions::is_lock;
use crate::{Blocker, BlockerKind, Dependency, How};

/// From the earlier delete to the later.
type Edges = Vec<(usize, usize)>;

impl Removals<'_> {
    pub(super) fn order(&self) -> Order {
        let mut graph = Graph::new(self.rows.len());
        let declared_uses =
            self.uses(|row| row.entry.body.as_deref().map(|body| ids_in(body, &[])));
        let live_uses = self.uses(|row| {
            let ignored =
                [&row.knowledge.rules.back_references[..], &types::common().back_references];
            row.live_body().map(|body| ids_in(body, &ignored))
        });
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

    fn deletes(&self) -> impl Iterator<Item = (usize, &Row<'_>)> {
        self.rows.iter().enumerate().filter(|(_, row)| row.deletes())
    }

    /// The delete whose request removes this id: its own, or that of what holds it.
    fn remover(&self, id: &ResourceId) -> Option<usize> {
        let own = |id: &ResourceId| {
            self.deleting(id).filter(|&index| self.rows[index].removal.how != How::WithParent)
        };
        own(id).or_else(|| id.ancestors().find_map(|ancestor| own(&ancestor)))
    }

    fn containment(&self) -> Edges {
        self.deletes().filter_map(|(index, row)| Some((index, self.holder(&row.id)?))).collect()
    }

    fn locks_first_and_stacks_last(&self) -> Edges {
        let mut edges = Vec::new();
        for (index, row) in self.deletes() {
            if let Some(on) = row.id.parent().filter(|_| is_lock(&row.id)) {
                let guarded =
                    self.deletes().filter(|(_, other)| on.covers(&other.id) && !is_lock(&other.id));
                edges.extend(guarded.map(|(other, _)| (index, other)));
            } else if self.draft.records[row.change.workload].stack.as_ref() == Some(&row.id) {
                edges.extend(
                    self.deletes()
                        .filter(|(_, other)| !other.id.covers(&row.id))
                        .map(|(other, _)| (other, index)),
                );
            }
        }
        edges
    }

    fn uses(&self, ids_of: impl Fn(&Row) -> Option<Vec<ResourceId>>) -> Edges {
        let mut edges = Vec::new();
        for (_, row) in self.deletes() {
            let Some(user) = self.remover(&row.id) else { continue };
            let outside =
                ids_of(row).into_iter().flatten().filter(|id| !self.rows[user].id.covers(id));
            edges.extend(outside.filter_map(|id| Some((user, self.remover(&id)?))));
        }
        edges
    }

    /// The deployment's own order, backwards.
    fn reversed_dependencies(&self, graph: &mut Graph) -> Edges {
        let mut gates: HashMap<(usize, String), (usize, usize)> = HashMap::new();
        let mut edges = Vec::new();
        for (_, row) in self.deletes() {
            let mut inner =
                self.remover(&row.id).filter(|_| row.sends_request()).map(|index| (index, index));
            for depth in (1..=row.entry.module.len()).rev() {
                let key = (row.change.workload, row.entry.module[..depth].join("/"));
                let (opens, closes) =
                    *gates.entry(key).or_insert_with(|| (graph.gate(), graph.gate()));
                edges.extend(
                    inner.into_iter().flat_map(|(first, last)| [(opens, first), (last, closes)]),
                );
                inner = Some((opens, closes));
            }
        }
        let start_of = |workload: usize, dependency: &Dependency| match dependency {
            Dependency::Resource(id) => self.deleting(id).and_then(|_| self.remover(id)),
            Dependency::Module(path) => {
                gates.get(&(workload, path.clone())).map(|(opens, _)| *opens)
            }
        };
        for (index, row) in self.deletes().filter(|(_, row)| row.sends_request()) {
            edges.extend(
                row.entry
                    .depends_on
                    .iter()
                    .filter_map(|found| Some((index, start_of(row.change.workload, found)?))),
            );
        }
        for ((workload, path), (_, closes)) in &gates {
            let dependencies =
                self.draft.records[*workload].modules.get(path).into_iter().flatten();
            edges.extend(
                dependencies.filter_map(|found| Some((*closes, start_of(*workload, found)?))),
            );
        }
        edges
    }

    /// A role assignment outlives what acts as its principal: an image template cannot be deleted
    /// without its rights.
    fn grants_last(&self, uses: &Edges) -> Edges {
        let principal = |row: &Row, path: &str| {
            let in_body = |body| at(body, path).as_str().map(str::to_lowercase);
            row.live_body()
                .and_then(in_body)
                .or_else(|| row.entry.body.as_deref().and_then(in_body))
        };
        let is_identity =
            |row: &Row| row.id.is_type("Microsoft.ManagedIdentity/userAssignedIdentities");
        let identities: Vec<(usize, Option<String>)> = self
            .deletes()
            .filter(|(_, row)| is_identity(row))
            .map(|(index, row)| (index, principal(row, "properties.principalId")))
            .collect();
        let mut edges = Vec::new();
        for (grant, row) in self.deletes() {
            let Some(path) = &row.knowledge.rules.grants_to else { continue };
            let granted = principal(row, path);
            for (identity, its_principal) in &identities {
                let depends = row
                    .entry
                    .depends_on
                    .contains(&Dependency::Resource(self.rows[*identity].id.clone()));
                if granted
                    .as_ref()
                    .zip(its_principal.as_ref())
                    .map_or(depends || granted.is_none(), |(a, b)| a == b)
                {
                    let users = uses.iter().filter(|(user, used)| {
                        used == identity && !self.rows[*user].id.covers(&row.id)
                    });
                    edges.extend(
                        users
                            .filter(|(user, _)| {
                                self.rows[*user].knowledge.rules.grants_to.is_none()
                            })
                            .map(|(user, _)| (*user, grant)),
                    );
                    edges.push((grant, *identity));
                }
            }
        }
        edges
    }

    fn indirect_uses(&self, uses: &Edges) -> Edges {
        let (mut users, mut used): (HashMap<usize, Vec<usize>>, HashMap<usize, Vec<usize>>) =
            Default::default();
        for &(user, target) in uses {
            users.entry(target).or_default().push(user);
            used.entry(user).or_default().push(target);
        }
        let users_of = |index: usize| users.get(&index).into_iter().flatten().copied();
        let mut edges = Vec::new();
        for (index, row) in self.deletes() {
            let rules = row.knowledge.rules;
            if let Some(parent) = self.holder(&row.id).filter(|_| rules.used_through_parent) {
                edges.extend(
                    users_of(parent)
                        .filter(|&user| !self.rows[parent].id.covers(&self.rows[user].id))
                        .map(|user| (user, index)),
                );
            }
            let is_held = |target: &&usize| {
                let target = self.rows[**target].id.resource_type().to_lowercase();
                rules.holds_for_users.iter().any(|held| target.starts_with(&held.to_lowercase()))
            };
            for user in users_of(index).filter(|_| !rules.holds_for_users.is_empty()) {
                edges.extend(used[&user].iter().filter(is_held).map(|&target| (index, target)));
            }
        }
        edges
    }

    /// What cannot go keeps all that waits for it, and what goes first takes along all that it
    /// waits for.
    pub(super) fn spread_along(&mut self, order: &Order) {
        self.block_draggers();
        for &index in &order.sequence {
            let stuck = order.after[index]
                .iter()
                .map(|&earlier| &self.rows[earlier])
                .find(|row| !row.change.runs());
            if let Some(earlier) = stuck.filter(|_| self.rows[index].change.runs()) {
                let relation = if self.rows[index].id.contains(&earlier.id) {
                    "lies in it"
                } else {
                    "must go before it"
                };
                let message =
                    format!("{} {relation}, and is held or blocked.", earlier.id.full_name());
                let blocker =
                    Blocker::new(BlockerKind::InUse, message).naming([earlier.id.clone()]);
                self.rows[index].block(blocker);
            }
        }
        self.keep_locks_on_what_stays(order);
        for &index in order.sequence.iter().rev() {
            if self.rows[index].removal.how == How::First {
                let earlier = order.after[index]
                    .iter()
                    .filter(|&&earlier| self.rows[earlier].removal.how == How::Request);
                earlier
                    .copied()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|earlier| self.rows[earlier].removal.how = How::First);
            }
            let row = &self.rows[index];
            if let Some(holder) = self
                .holder(&row.id)
                .filter(|_| row.removal.how == How::WithParent && row.change.runs())
            {
                self.rows[index].change.blockers = self.rows[holder].change.blockers.clone();
            }
        }
    }

    /// A lock on a held resource stays on it, unless it is in the way of a delete that does run.
    fn keep_locks_on_what_stays(&mut self, order: &Order) {
        for lock in 0..self.rows.len() {
            let row = &self.rows[lock];
            let on = row
                .id
                .parent()
                .filter(|_| row.change.runs() && row.sends_request() && is_lock(&row.id));
            let Some(on) = on.filter(|on| {
                self.deleting(on).is_some_and(|index| !self.rows[index].change.runs())
            }) else {
                continue;
            };
            if !self
                .deletes()
                .any(|(index, row)| row.change.runs() && order.after[index].contains(&lock))
            {
                let message = format!("It guards {}, which is held or blocked.", on.full_name());
                self.rows[lock].block(Blocker::new(BlockerKind::InUse, message).naming([on]));
            }
        }
    }

    /// A machine that would take along a held disk is held with it.
    fn block_draggers(&mut self) {
        for index in 0..self.rows.len() {
            let dragged = self.rows[index]
                .live_body()
                .filter(|_| self.rows[index].sends_request())
                .map(dragged_by);
            for id in dragged.into_iter().flatten() {
                if self
                    .deleting(&id)
                    .is_some_and(|other| !self.rows[other].change.blockers.is_empty())
                {
                    let message =
                        format!("It would take along {}, which is held or blocked.", id.name());
                    self.rows[index].block(Blocker::new(BlockerKind::InUse, message).naming([id]));
                }
            }
        }
    }
}
