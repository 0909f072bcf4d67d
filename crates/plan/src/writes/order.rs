//! The order in which ARM deploys a template's resources.

use crate::graph::{Gates, Graph, Order};
use crate::{Node, Outline};

pub(super) fn of_deployment(outline: &Outline) -> Order {
    let mut graph = Graph::new(outline.resources.len());
    let gates: Vec<Gates> = outline.modules.iter().map(|_| graph.gates()).collect();
    let waits: Vec<Gates> = outline.shared_waits.iter().map(|_| graph.gates()).collect();
    let end_of = |node: &Node| match *node {
        Node::Resource(index) => index,
        Node::Module(index) => gates[index].closes,
        Node::SharedWait(index) => waits[index].closes,
    };
    let mut edges = Vec::new();
    for (wait, gates) in outline.shared_waits.iter().zip(&waits) {
        edges.extend(wait.depends_on.iter().map(|node| (end_of(node), gates.closes)));
    }
    for (module, &Gates { opens, closes }) in outline.modules.iter().zip(&gates) {
        edges.push((opens, closes));
        edges.extend(module.depends_on.iter().map(|node| (end_of(node), opens)));
        if let Some(parent) = module.parent {
            edges.extend([(gates[parent].opens, opens), (closes, gates[parent].closes)]);
        }
    }
    for (index, declared) in outline.resources.iter().enumerate() {
        let Gates { opens, closes } = gates[declared.module];
        edges.extend([(opens, index), (index, closes)]);
        edges.extend(declared.depends_on.iter().map(|node| (end_of(node), index)));
    }
    graph.add(edges);
    graph.order()
}
