//! Puts changes in order. A module is a pair of gates, so that "all of this after all of that"
//! costs few edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// Past this many edges for one gate, all that follows it waits for one of its number instead.
const MAX_CROSS_EDGES: usize = 2_000;

pub(crate) struct Graph {
    items: usize,
    nodes: usize,
    edges: Vec<(usize, usize)>,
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

    pub fn gate(&mut self) -> usize {
        self.nodes += 1;
        self.nodes - 1
    }

    /// Adds edges from earlier to later. Those that would close a cycle are left out, so add the
    /// surest first.
    pub fn add(&mut self, mut edges: Vec<(usize, usize)>) {
        edges.retain(|(earlier, later)| earlier != later);
        if edges.is_empty() {
            return;
        }
        let all = self
            .edges
            .iter()
            .chain(&edges)
            .map(|&(from, to)| (NodeIndex::new(from), NodeIndex::new(to)));
        let mut component = vec![0; self.nodes];
        for (number, members) in
            kosaraju_scc(&DiGraph::<(), ()>::from_edges(all)).into_iter().enumerate()
        {
            members.into_iter().for_each(|node| component[node.index()] = number);
        }
        self.edges.extend(
            edges.into_iter().filter(|&(earlier, later)| component[earlier] != component[later]),
        );
    }

    /// Where the edges allow, items keep their own order.
    pub fn order(self) -> Order {
        let (mut earlier, mut later) = (vec![Vec::new(); self.nodes], vec![Vec::new(); self.nodes]);
        for &(from, to) in &self.edges {
            earlier[to].push(from);
            later[from].push(to);
        }
        let sequence = self.sequence(&earlier, &later);
        let mut rank = vec![0; self.nodes];
        sequence.iter().enumerate().for_each(|(position, &node)| rank[node] = position);

        for &gate in sequence.iter().filter(|&&node| node >= self.items) {
            let mut before = std::mem::take(&mut earlier[gate]);
            let mut behind = std::mem::take(&mut later[gate]);
            before.retain(|&node| node < self.items);
            before.sort_unstable();
            before.dedup();
            behind.sort_unstable_by_key(|&node| rank[node]);
            behind.dedup();
            let pivot = behind
                .iter()
                .position(|&node| node < self.items)
                .filter(|_| before.len() * behind.len() > MAX_CROSS_EDGES);
            for (position, &node) in behind.iter().enumerate() {
                match pivot {
                    Some(pivot) if position > pivot => earlier[node].push(behind[pivot]),
                    _ => earlier[node].extend(&before),
                }
            }
        }
        earlier.truncate(self.items);
        for waits in &mut earlier {
            waits.retain(|&node| node < self.items);
            waits.sort_unstable();
            waits.dedup();
        }
        Order {
            sequence: sequence.into_iter().filter(|&node| node < self.items).collect(),
            after: earlier,
        }
    }

    fn sequence(&self, earlier: &[Vec<usize>], later: &[Vec<usize>]) -> Vec<usize> {
        let mut waiting: Vec<usize> = earlier.iter().map(Vec::len).collect();
        let entry = |node: usize| Reverse((node < self.items, node));
        let mut ready: BinaryHeap<_> =
            (0..self.nodes).filter(|&node| waiting[node] == 0).map(entry).collect();
        let mut sequence = Vec::with_capacity(self.nodes);
        while let Some(Reverse((_, node))) = ready.pop() {
            sequence.push(node);
            for &next in &later[node] {
                waiting[next] -= 1;
                if waiting[next] == 0 {
                    ready.push(entry(next));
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
        let gate = graph.gate();
        graph.add((0..100).flat_map(|item| [(item + 100, gate), (gate, item)]).collect());
        let order = graph.order();
        assert_eq!(order.after[0], (100..200).collect::<Vec<_>>());
        assert!(order.after[1..100].iter().all(|waits| waits == &[0]));
    }
}
