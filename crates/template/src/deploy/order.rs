//! The order of a template's resources, and cycles of waits among them.

use crate::caseless::Caseless;
use crate::eval::{Edge, Evaluator, Instance, Presence};

impl<'a> Evaluator<'a> {
    /// Reports a cycle of waits, and leaves the graph without any.
    ///
    /// It first adds the edge from each resource to its parent. ARM does not wait for that one, so
    /// a template can contradict it; such edges are then dropped.
    pub fn check_cycles(&mut self, instances: &[&'a Instance<'a>]) {
        for instance in instances.iter().filter(|instance| instance.is_written()) {
            instance
                .edges
                .borrow_mut()
                .extend(parent_of(instance).map(|target| Edge { target, binding: false }));
        }
        if sort(instances, |_| true).1.is_empty() {
            return;
        }
        let (order, cycle) = sort(instances, |edge| edge.binding);
        if let Some(first) = cycle.first() {
            let names: Vec<String> = cycle
                .iter()
                .chain([first])
                .map(|instance| format!("`{}`", instance.label()))
                .collect();
            let shown = if names.len() > 24 {
                [&names[..12], &["…".into()], &names[names.len() - 12..]].concat()
            } else {
                names
            };
            let place = first.declaration.fields.depends_on.unwrap_or(first.declaration.node);
            self.fail_at(
                "cycle",
                place,
                format!("these resources wait for each other: {}", shown.join(" → ")),
                &first.frame.env(),
            );
            for instance in instances {
                instance.shared_waits.borrow_mut().clear();
            }
        }
        let mut is_earlier = vec![false; instances.len()];
        for instance in order {
            instance.edges.borrow_mut().retain(|edge| {
                !std::ptr::eq(edge.target.frame, instance.frame)
                    || is_earlier[edge.target.rank.get()]
            });
            is_earlier[instance.rank.get()] = true;
        }
    }
}

/// The nearest resource of the same template that this is a child or an extension of.
fn parent_of<'a>(instance: &Instance<'a>) -> Option<&'a Instance<'a>> {
    let (id, index) = (instance.head.get()?.id.lookup_key(), instance.frame.index.borrow());
    let ends =
        id.rmatch_indices('/').skip(1).step_by(2).map(|(end, _)| end).take_while(|end| *end > 0);
    ends.filter_map(|end| index.get(&Caseless(id.slice(0..end))))
        .flatten()
        .copied()
        .find(|parent| parent.presence() != Presence::Skipped)
}

/// Each after what it is known to wait for, and otherwise as declared.
pub fn in_order<'a>(instances: &[&'a Instance<'a>]) -> Vec<&'a Instance<'a>> {
    sort(instances, |_| true).0
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Open,
    Closed,
}

/// How far a search has come. Instances and shared waits are found by their ranks.
struct Search {
    marks: Vec<Mark>,
    /// For each shared wait, how many of its targets need no further visit.
    passed: Vec<usize>,
}

impl Search {
    /// The next edge to follow from an open instance, of whose own edges `taken` have been.
    fn next_edge<'a>(&mut self, instance: &Instance<'a>, taken: &mut usize) -> Option<Edge<'a>> {
        if instance.presence() == Presence::Skipped {
            return None;
        }
        if let Some(&edge) = instance.edges.borrow().get(*taken) {
            *taken += 1;
            return Some(edge);
        }
        for wait in instance.shared_waits.borrow().iter() {
            if self.passed.len() <= wait.rank {
                self.passed.resize(wait.rank + 1, 0);
            }
            let passed = &mut self.passed[wait.rank];
            let Some(&target) = wait.targets.get(*passed) else { continue };
            // A new target stays next until it is closed: another waiter may lie beyond it.
            if self.marks[target.rank.get()] != Mark::New {
                *passed += 1;
            }
            return Some(Edge { target, binding: true });
        }
        None
    }
}

/// A depth-first order without recursion, and the first cycle that it met.
fn sort<'a>(
    instances: &[&'a Instance<'a>],
    counts: fn(&Edge) -> bool,
) -> (Vec<&'a Instance<'a>>, Vec<&'a Instance<'a>>) {
    let mut order = Vec::with_capacity(instances.len());
    let mut cycle = Vec::new();
    let mut search = Search { marks: vec![Mark::New; instances.len()], passed: Vec::new() };
    // The open instances, each with the number of its edges that have been followed.
    let mut path: Vec<(&Instance, usize)> = Vec::new();
    for &start in instances {
        if search.marks[start.rank.get()] == Mark::New {
            path.push((start, 0));
        }
        while let Some((instance, taken)) = path.last_mut() {
            search.marks[instance.rank.get()] = Mark::Open;
            let Some(edge) = search.next_edge(instance, taken) else {
                search.marks[instance.rank.get()] = Mark::Closed;
                order.push(*instance);
                path.pop();
                continue;
            };
            if !counts(&edge) || !std::ptr::eq(edge.target.frame, instance.frame) {
                continue;
            }
            match search.marks[edge.target.rank.get()] {
                Mark::New => path.push((edge.target, 0)),
                Mark::Open if cycle.is_empty() => {
                    let open = path.iter().map(|step| step.0);
                    cycle = open.skip_while(|step| !std::ptr::eq(*step, edge.target)).collect();
                }
                Mark::Open | Mark::Closed => {}
            }
        }
    }
    (order, cycle)
}
