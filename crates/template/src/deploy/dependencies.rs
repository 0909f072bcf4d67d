//! What waits for what within one template.

use armplan_syntax::{Diagnostic, Json};

use super::reference::{Instances, undeclared};
use crate::caseless::{self, Caseless};
use crate::eval::{Edge, Env, Evaluator, Instance, Presence};
use crate::{Value, failure::Failure};

impl<'a> Evaluator<'a> {
    /// Reads each `dependsOn`.
    pub fn link_dependencies(&mut self, instances: &[&'a Instance<'a>]) {
        for &instance in
            instances.iter().filter(|instance| instance.presence() != Presence::Skipped)
        {
            let (Some(list), env) = (instance.declaration.fields.depends_on, instance.env()) else {
                continue;
            };
            for node in list.items().chain((!list.is_array()).then_some(list)) {
                let value = self.value(node, &env);
                let entries = if let Value::Array(entries) = value.bare() {
                    entries
                } else {
                    std::slice::from_ref(&value)
                };
                for entry in entries {
                    self.link(instance, &entry.clone().secret_if(value.is_secret()), node, &env);
                }
            }
        }
    }

    fn link(
        &mut self,
        instance: &'a Instance<'a>,
        entry: &Value,
        node: Json<'a>,
        env: &Env<'a, '_>,
    ) {
        let found = match entry.bare() {
            _ if self.budget.is_stopped() => return,
            Value::String(text) if text.is_empty() => return,
            Value::String(_) | Value::Unknown(_) => self.find(entry, env),
            _ => Err(Failure::new(
                "invalid-template",
                format!("`dependsOn` takes strings, but got {}", entry.describe()),
            )),
        };
        let found = match found {
            Ok(found) if found.is_empty() => self.by_loop_name(entry, env),
            Ok(found) => Some(found),
            Err(failure) => return drop(self.fail(failure, node.span(), env)),
        };
        match (found, entry.bare().as_str()) {
            (Some(found), _) if self.budget.spend(2 * found.len()) => {
                // A name may also be that of the resource itself, under another type.
                let others = found
                    .iter()
                    .filter(|target| found.len() == 1 || !std::ptr::eq(**target, instance));
                self.budget.allocate(found.len() * 2 * size_of::<Edge>());
                instance
                    .edges
                    .borrow_mut()
                    .extend(others.map(|target| Edge { target, binding: true }));
            }
            (None, Some(text)) if text.contains(',') => {
                for name in text.split(',') {
                    self.link(
                        instance,
                        &Value::from(name.trim()).secret_if(entry.is_secret()),
                        node,
                        env,
                    );
                }
            }
            // A loop's other copies would repeat the warning.
            (None, Some(_))
                if !self.findings.diagnostics.is_full()
                    && !self
                        .findings
                        .diagnostics
                        .has_reported("unknown-dependency", node.span())
                    && self.budget.spend(1000) =>
            {
                let details = undeclared(entry, env).0;
                let message = format!("{}, so ARM would refuse this `dependsOn`", details.message);
                self.report(
                    Diagnostic::warning("unknown-dependency", node.span(), message)
                        .with_hint(details.hint),
                    env,
                );
            }
            _ => {}
        }
    }

    fn by_loop_name(&mut self, name: &Value, env: &Env<'a, '_>) -> Option<Instances<'a>> {
        let (name, template) = (name.bare().as_str()?, env.frame.template);
        self.budget.spend(template.declarations.len() / 4);
        let is_named = |own: Option<&str>| own.is_some_and(|own| caseless::same(own, name));
        let mut loops = template
            .declarations
            .iter()
            .filter(|own| is_named(own.loop_name()) || is_named(own.symbol))
            .peekable();
        loops.peek()?;
        Some(
            loops
                .flat_map(|declaration| self.copies(env.frame, declaration).unwrap_or(&[]))
                .collect(),
        )
    }

    /// Also adds the edge from each resource to its parent. ARM does not wait for that one, so a
    /// template can contradict it; such edges are then dropped, which leaves the graph without
    /// cycles.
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

/// A depth-first order without recursion, and the first cycle that it met.
fn sort<'a>(
    instances: &[&'a Instance<'a>],
    counts: fn(&Edge) -> bool,
) -> (Vec<&'a Instance<'a>>, Vec<&'a Instance<'a>>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Closed,
    }
    let (mut order, mut cycle) = (Vec::with_capacity(instances.len()), Vec::new());
    let (mut marks, mut path) =
        (vec![Mark::New; instances.len()], Vec::<(&Instance, usize)>::new());
    for &start in instances {
        path.extend((marks[start.rank.get()] == Mark::New).then_some((start, 0)));
        while let Some((instance, next)) = path.last_mut() {
            marks[instance.rank.get()] = Mark::Open;
            let edge = instance
                .edges
                .borrow()
                .get(*next)
                .copied()
                .filter(|_| instance.presence() != Presence::Skipped);
            *next += 1;
            match edge {
                None => {
                    marks[instance.rank.get()] = Mark::Closed;
                    order.push(*instance);
                    path.pop();
                }
                Some(edge)
                    if !counts(&edge) || !std::ptr::eq(edge.target.frame, instance.frame) => {}
                Some(Edge { target, .. }) => match marks[target.rank.get()] {
                    Mark::New => path.push((target, 0)),
                    Mark::Open if cycle.is_empty() => {
                        cycle = path
                            .iter()
                            .map(|step| step.0)
                            .skip_while(|step| !std::ptr::eq(*step, target))
                            .collect();
                    }
                    _ => {}
                },
            }
        }
    }
    (order, cycle)
}
