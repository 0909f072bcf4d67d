//! Puts changes in order. A module is a pair of gates, one that opens it and one that closes it, so
//! that "all of this after all of that" costs few edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// Past this many edges for one gate, all that follows it waits for one of its number instead.
const MAX_CROSS_EDGES: usize = 2_000;

/// Each from the earlier node to the later.
pub(crate) type Edges = Vec<(usize, usize)>;

/// Nodes are numbered: first the items to put in order, and then the gates.
pub(crate) struct Graph {
    items: usize,
    nodes: usize,
    edges: Edges,
}

/// The nodes that all of a module comes after, and before.
#[derive(Clone, Copy)]
pub(crate) struct Gates {
    pub opens: usize,
    pub closes: usize,
}

pub(crate) struct Order {
    /// The items, each after all that it waits for.
    pub sequence: Vec<usize>,
    /// For each item, those that it waits for.
    pub after: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(items: usize) -> Self {
        Self { items, nodes: items, edges: Vec::new() }
    }

    pub fn gates(&mut self) -> Gates {
        self.nodes += 2;
        Gates { opens: self.nodes - 2, closes: self.nodes - 1 }
    }

    /// Adds edges. Those that would close a cycle are left out, so add the surest first.
    pub fn add(&mut self, mut edges: Edges) {
        edges.retain(|(earlier, later)| earlier != later);
        if edges.is_empty() {
            return;
        }
        let all = self.edges.iter().chain(&edges);
        let all = all.map(|&(from, to)| (NodeIndex::new(from), NodeIndex::new(to)));
        let mut component = vec![0; self.nodes];
        for (number, members) in
            kosaraju_scc(&DiGraph::<(), ()>::from_edges(all)).iter().enumerate()
        {
            for node in members {
                component[node.index()] = number;
            }
        }
        edges.retain(|&(earlier, later)| component[earlier] != component[later]);
        self.edges.append(&mut edges);
    }

    /// Where the edges allow, items keep their own order.
    pub fn order(self) -> Order {
        let mut earlier = vec![Vec::new(); self.nodes];
        let mut later = vec![Vec::new(); self.nodes];
        for &(from, to) in &self.edges {
            earlier[to].push(from);
            later[from].push(to);
        }
        let mut sequence = self.sequence(&earlier, &later);
        let mut rank = vec![0; self.nodes];
        for (position, &node) in sequence.iter().enumerate() {
            rank[node] = position;
        }
        for &gate in sequence.iter().filter(|&&node| self.is_gate(node)) {
            later[gate].sort_unstable_by_key(|&node| rank[node]);
            later[gate].dedup();
            self.dissolve(gate, &later[gate], &mut earlier);
        }
        earlier.truncate(self.items);
        for waits in &mut earlier {
            self.keep_items(waits);
        }
        sequence.retain(|&node| !self.is_gate(node));
        Order { sequence, after: earlier }
    }

    fn is_gate(&self, node: usize) -> bool {
        node >= self.items
    }

    fn keep_items(&self, nodes: &mut Vec<usize>) {
        nodes.retain(|&node| !self.is_gate(node));
        nodes.sort_unstable();
        nodes.dedup();
    }

    /// Makes what is `behind` a gate wait for the items before it.
    fn dissolve(&self, gate: usize, behind: &[usize], earlier: &mut [Vec<usize>]) {
        let mut before = std::mem::take(&mut earlier[gate]);
        self.keep_items(&mut before);
        let mut pivot = None;
        for &node in behind {
            match pivot {
                Some(pivot) => earlier[node].push(pivot),
                None => earlier[node].extend(&before),
            }
            let is_wide = before.len() * behind.len() > MAX_CROSS_EDGES;
            if is_wide && pivot.is_none() && !self.is_gate(node) {
                pivot = Some(node);
            }
        }
    }

    /// A topological order in which gates come as soon as they can, and then the lowest item.
    fn sequence(&self, earlier: &[Vec<usize>], later: &[Vec<usize>]) -> Vec<usize> {
        let mut waiting: Vec<usize> = earlier.iter().map(Vec::len).collect();
        let priority = |node: usize| Reverse((!self.is_gate(node), node));
        let mut ready: BinaryHeap<_> =
            (0..self.nodes).filter(|&node| waiting[node] == 0).map(priority).collect();
        let mut sequence = Vec::with_capacity(self.nodes);
        while let Some(Reverse((_, node))) = ready.pop() {
            sequence.push(node);
            for &next in &later[node] {
                waiting[next] -= 1;
                if waiting[next] == 0 {
                    ready.push(priority(next));
                }
            }
        }
        sequence
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_less_sure_edge_gives_way() {
        let mut graph = Graph::new(3);
        graph.add(vec![(2, 1)]);
        graph.add(vec![(1, 2), (1, 0)]);
        assert_eq!(graph.order().sequence, [2, 1, 0]);
    }

    #[test]
    fn a_wide_gate_keeps_the_order_with_few_edges() {
        let mut graph = Graph::new(200);
        let gate = graph.gates().opens;
        graph.add((0..100).flat_map(|item| [(item + 100, gate), (gate, item)]).collect());
        let order = graph.order();
        assert_eq!(order.after[0], (100..200).collect::<Vec<_>>());
        assert!(order.after[1..100].iter().all(|waits| waits == &[0]));
    }
}
