//! The order in which the workloads of one plan are deployed.

use std::collections::{HashMap, HashSet};

use armplan_resource::ResourceId;

use crate::body::ids_in;
use crate::graph::Graph;
use crate::{Draft, Live, Outline};

/// What a workload needs to be there, with all that this lies in.
type Needs = fn(&ResourceId, &Outline) -> Vec<ResourceId>;

/// From the surest to the least. A need that would close a circle gives way.
const NEEDS: [Needs; 4] = [own_scope, places_written_to, references, mentions];

/// The indexes of these workloads, each with its scope and its template: every one after those that
/// declare what it needs, and otherwise as they are given.
pub fn deployment_order(workloads: &[(&ResourceId, &Outline)]) -> Vec<usize> {
    let mut makers: HashMap<&ResourceId, Vec<usize>> = HashMap::new();
    for (index, (_, outline)) in workloads.iter().enumerate() {
        outline.named().for_each(|(id, _)| makers.entry(id).or_default().push(index));
    }
    let mut graph = Graph::new(workloads.len());
    for needs in NEEDS {
        let mut edges = Vec::new();
        for (user, (scope, outline)) in workloads.iter().enumerate() {
            let needed: HashSet<_> =
                needs(scope, outline).iter().flat_map(ResourceId::lineage).collect();
            let others = needed.iter().filter_map(|id| makers.get(id));
            let others = others.filter(|makers| !makers.contains(&user)).flatten();
            edges.extend(others.map(|&maker| (maker, user)));
        }
        edges.sort_unstable();
        edges.dedup();
        graph.add(edges);
    }
    graph.order().sequence
}

fn own_scope(scope: &ResourceId, _: &Outline) -> Vec<ResourceId> {
    vec![scope.clone()]
}

fn places_written_to(_: &ResourceId, outline: &Outline) -> Vec<ResourceId> {
    let scopes = outline.unnamed().filter_map(|declared| declared.pattern.scope());
    outline.named().filter_map(|(id, _)| id.parent()).chain(scopes).collect()
}

fn references(_: &ResourceId, outline: &Outline) -> Vec<ResourceId> {
    outline.references.iter().filter_map(|reference| reference.id.clone()).collect()
}

fn mentions(_: &ResourceId, outline: &Outline) -> Vec<ResourceId> {
    outline.resources.iter().flat_map(|declared| ids_in(declared.clear_body())).collect()
}

impl Outline {
    /// The location that it gives this group, if it is sure to declare that.
    pub fn location_of(&self, group: &ResourceId) -> Option<&str> {
        let (_, declared) = self.named().find(|(id, it)| *id == group && !it.maybe)?;
        declared.body["location"].as_str()
    }
}

/// Notes the workloads whose group is missing, and is created by an earlier one.
pub(super) fn await_groups(live: &Live, draft: &mut Draft) {
    for index in 1..draft.workloads.len() {
        let scope = &draft.workloads[index].given.scope;
        let mut earlier = draft.workloads[..index].iter().flat_map(|it| &it.given.wanted);
        let is_made = earlier.any(|it| it.location_of(scope).is_some());
        draft.workloads[index].awaits_group = is_made && live.lacks_group(scope);
    }
}
