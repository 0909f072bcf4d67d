//! The plan as a graph, from left to right in the order of the run: each band holds what can happen
//! at the same time.

use std::collections::{BTreeMap, HashMap, HashSet};

use armplan_format::{Action, Change, How, Plan};

use super::rows::Kind;

/// Modules, each by its path from the top.
pub type Modules = HashSet<Vec<String>>;

/// In pixels at full size, as all lengths here.
pub const NODE_WIDTH: i32 = 216;
/// As [`NODE_WIDTH`].
pub const NODE_HEIGHT: i32 = 48;
/// Around the picture, and inside each band.
pub const MARGIN: i32 = 16;
const HEADER: i32 = 44;
const ROW_GAP: i32 = 12;
const BAND_GAP: i32 = 32;
/// A band with more nodes than this takes another column.
const MIN_ROWS: usize = 12;

/// Where everything is drawn. The origin is at the top left.
#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    pub nodes: Vec<Node>,
    /// From the node that goes first to the one that waits for it.
    pub edges: Vec<(usize, usize)>,
    pub bands: Vec<Band>,
    pub width: i32,
    pub height: i32,
}

/// A box. `x` and `y` are its top left corner.
#[derive(Debug, PartialEq)]
pub struct Node {
    /// One change, or all those of a folded module in this phase.
    pub changes: Vec<usize>,
    /// The path of the folded module.
    pub module: Option<Vec<String>>,
    /// The most dangerous among its changes.
    pub kind: Kind,
    pub x: i32,
    pub y: i32,
    phase: Phase,
}

/// A column of what can happen at the same time.
#[derive(Debug, PartialEq)]
pub struct Band {
    pub phase: Phase,
    /// Counted from 1 within the phase.
    pub step: usize,
    pub x: i32,
    pub width: i32,
}

/// The parts of a run, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    DeleteFirst,
    Deploy,
    Delete,
}

impl Phase {
    fn of(change: &Change) -> Self {
        match change.action {
            Action::Delete if change.how() == How::First => Self::DeleteFirst,
            Action::Delete | Action::Detach => Self::Delete,
            _ => Self::Deploy,
        }
    }

    /// Its heading in the graph.
    pub fn label(self) -> &'static str {
        match self {
            Self::DeleteFirst => "Delete first",
            Self::Deploy => "Deploy",
            Self::Delete => "Delete",
        }
    }
}

/// The paths of all modules, nested ones too.
pub fn modules(plan: &Plan) -> Modules {
    plan.changes
        .iter()
        .flat_map(|change| (1..=change.module.len()).map(|depth| change.module[..depth].to_vec()))
        .collect()
}

/// Lays out the changes that `shows` lets through, with each `folded` module as one node a phase.
pub fn layout(plan: &Plan, folded: &Modules, shows: impl Fn(&Change) -> bool) -> Layout {
    let (nodes, node_of) = gather(plan, folded, shows);
    let mut edges = Vec::new();
    for (index, change) in plan.changes.iter().enumerate() {
        let pairs = change.after.iter().filter_map(|&earlier| node_of[earlier].zip(node_of[index]));
        edges.extend(pairs.filter(|(from, to)| from != to));
    }
    edges.sort_unstable();
    edges.dedup();
    let mut layout = Layout { nodes, edges, ..Layout::default() };
    layout.place();
    layout.drop_implied_edges();
    layout
}

fn gather(
    plan: &Plan,
    folded: &Modules,
    shows: impl Fn(&Change) -> bool,
) -> (Vec<Node>, Vec<Option<usize>>) {
    let mut nodes: Vec<Node> = Vec::new();
    let mut node_of = vec![None; plan.changes.len()];
    let mut module_nodes = HashMap::new();
    for (index, change) in plan.changes.iter().enumerate().filter(|(_, change)| shows(change)) {
        let phase = Phase::of(change);
        let kind = Kind::of(change);
        let module = (1..=change.module.len())
            .map(|depth| &change.module[..depth])
            .find(|path| folded.contains(*path));
        let at = module
            .map_or(nodes.len(), |path| *module_nodes.entry((phase, path)).or_insert(nodes.len()));
        if at == nodes.len() {
            nodes.push(Node {
                changes: Vec::new(),
                module: module.map(<[_]>::to_vec),
                kind,
                x: 0,
                y: 0,
                phase,
            });
        }
        nodes[at].changes.push(index);
        nodes[at].kind = nodes[at].kind.min(kind);
        node_of[index] = Some(at);
    }
    (nodes, node_of)
}

impl Layout {
    /// All in a module waits for all that the module waits for, so most edges only repeat what a
    /// path already says.
    fn drop_implied_edges(&mut self) {
        let nodes = &self.nodes;
        // The nearest edge into each node comes first, and a node's own edges before any that leave
        // it.
        self.edges.sort_unstable_by_key(|&(from, to)| (nodes[to].x, to, -nodes[from].x, from));
        let mut reached_from = vec![vec![0_u64; nodes.len().div_ceil(64)]; nodes.len()];
        self.edges.retain(|&(from, to)| {
            let (word, bit) = (from / 64, 1 << (from % 64));
            let is_new = reached_from[to][word] & bit == 0;
            if is_new && let Ok([own, earlier]) = reached_from.get_disjoint_mut([to, from]) {
                for (own, earlier) in own.iter_mut().zip(earlier) {
                    *own |= *earlier;
                }
                own[word] |= bit;
            }
            is_new
        });
    }

    fn place(&mut self) {
        let mut waits_for = vec![Vec::new(); self.nodes.len()];
        for &(from, to) in
            self.edges.iter().filter(|&&(from, to)| self.nodes[from].phase == self.nodes[to].phase)
        {
            waits_for[to].push(from);
        }
        let mut bands: BTreeMap<(Phase, usize), Vec<usize>> = BTreeMap::new();
        for (index, step) in steps(&waits_for).into_iter().enumerate() {
            bands.entry((self.nodes[index].phase, step)).or_default().push(index);
        }
        let rows = MIN_ROWS.max(self.nodes.len().isqrt() * 3 / 2);
        let mut x = MARGIN;
        for ((phase, step), mut members) in bands {
            // Level with what they wait for, so that few edges cross.
            members.sort_by_cached_key(|&member| {
                let earlier = &waits_for[member];
                earlier.iter().map(|&other| i64::from(self.nodes[other].y)).sum::<i64>()
                    / earlier.len().max(1) as i64
            });
            for (place, &member) in members.iter().enumerate() {
                let node = &mut self.nodes[member];
                node.x = x + MARGIN + (place / rows) as i32 * (NODE_WIDTH + ROW_GAP);
                node.y = MARGIN + HEADER + (place % rows) as i32 * (NODE_HEIGHT + ROW_GAP);
                self.height = self.height.max(node.y + NODE_HEIGHT + 2 * MARGIN);
            }
            let width =
                members.len().div_ceil(rows) as i32 * (NODE_WIDTH + ROW_GAP) - ROW_GAP + 2 * MARGIN;
            self.bands.push(Band { phase, step: step + 1, x, width });
            self.width = x + width + MARGIN;
            x += width + BAND_GAP;
        }
    }
}

/// The longest chain of waits before each node. Folding modules can close a cycle; its last edge is
/// ignored.
fn steps(waits_for: &[Vec<usize>]) -> Vec<usize> {
    let mut steps: Vec<Option<usize>> = vec![None; waits_for.len()];
    let mut seen = vec![false; waits_for.len()];
    let mut stack: Vec<(usize, bool)> = (0..waits_for.len()).map(|node| (node, false)).collect();
    while let Some((node, ready)) = stack.pop() {
        if ready {
            steps[node] = Some(
                waits_for[node]
                    .iter()
                    .filter_map(|&other| Some(steps[other]? + 1))
                    .max()
                    .unwrap_or(0),
            );
        } else if !std::mem::replace(&mut seen[node], true) {
            stack.push((node, true));
            stack.extend(waits_for[node].iter().map(|&other| (other, false)));
        }
    }
    steps.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tests::sample::{change, plan};

    #[test]
    fn deletes_follow_the_deployment_in_their_order() {
        let plan = plan(vec![
            change("ip", Action::Delete, &[], &[1, 2]),
            change("nic", Action::Delete, &[], &[2]),
            change("vm", Action::Delete, &[], &[]),
            change("site", Action::Create, &[], &[]),
        ]);
        let layout = layout(&plan, &HashSet::new(), |_| true);
        let bands: Vec<_> = layout.bands.iter().map(|band| (band.phase, band.step)).collect();
        assert_eq!(
            bands,
            [(Phase::Deploy, 1), (Phase::Delete, 1), (Phase::Delete, 2), (Phase::Delete, 3)]
        );
        assert!(layout.nodes.is_sorted_by(|a, b| a.x > b.x));
        assert_eq!(
            layout.edges,
            [(2, 1), (1, 0)],
            "that the address waits for the machine follows from these"
        );
    }

    #[test]
    fn folded_modules_that_wait_for_each_other_still_lay_out() {
        let plan = plan(vec![
            change("a1", Action::Create, &["a"], &[]),
            change("b1", Action::Create, &["b", "inner"], &[0]),
            change("a2", Action::Update, &["a"], &[1]),
        ]);
        let layout = layout(&plan, &modules(&plan), |_| true);
        let nodes: Vec<_> =
            layout.nodes.iter().map(|node| (node.changes.clone(), node.kind)).collect();
        assert_eq!(nodes, [(vec![0, 2], Kind::Update), (vec![1], Kind::Create)]);
        assert_eq!((layout.edges.len(), layout.bands.len()), (2, 2));
    }
}
