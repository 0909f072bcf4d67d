//! What waits for what within one template.

use armplan_syntax::{Diagnostic, Json};

use super::lookup::{Instances, undeclared};
use crate::Value;
use crate::caseless::{self, Caseless};
use crate::eval::{Edge, Env, Evaluator, Instance, Presence};
use crate::failure::{Failure, Outcome};

impl<'a> Evaluator<'a> {
    /// Reads each `dependsOn`.
    pub fn link_dependencies(&mut self, instances: &[&'a Instance<'a>]) {
        for &instance in instances {
            let Some(list) = instance.declaration.fields.depends_on else { continue };
            if instance.presence() == Presence::Skipped {
                continue;
            }
            let env = instance.env();
            // It may be one expression that gives the whole list.
            let whole = if list.is_array() { None } else { Some(list) };
            for node in list.items().chain(whole) {
                let value = self.value(node, &env);
                let entries = match value.bare() {
                    Value::Array(entries) => entries,
                    _ => std::slice::from_ref(&value),
                };
                for entry in entries {
                    self.link(instance, &entry.clone().secret_if(value.is_secret()), node, &env);
                }
            }
        }
    }

    /// Makes `instance` wait for what one entry of its `dependsOn` names.
    fn link(
        &mut self,
        instance: &'a Instance<'a>,
        entry: &Value,
        node: Json<'a>,
        env: &Env<'a, '_>,
    ) {
        let text = entry.bare().as_str();
        if self.budget.is_stopped() || text == Some("") {
            return;
        }
        match (self.find_dependency(entry, env), text) {
            (Err(failure), _) => {
                self.fail(failure, node.span(), env);
            }
            (Ok(Some(targets)), _) => self.add_edges(instance, &targets),
            (Ok(None), Some(names)) if names.contains(',') => {
                for name in names.split(',') {
                    let name = Value::from(name.trim()).secret_if(entry.is_secret());
                    self.link(instance, &name, node, env);
                }
            }
            (Ok(None), Some(_)) => self.warn_of_unknown_dependency(entry, node, env),
            (Ok(None), None) => {}
        }
    }

    /// `None` if the entry names nothing. A loop of no copies is found, and is empty.
    fn find_dependency(
        &mut self,
        entry: &Value,
        env: &Env<'a, '_>,
    ) -> Outcome<Option<Instances<'a>>> {
        if !matches!(entry.bare(), Value::String(_) | Value::Unknown(_)) {
            let message = format!("`dependsOn` takes strings, but got {}", entry.describe());
            return Err(Failure::new("invalid-template", message));
        }
        let found = self.find(entry, env)?;
        Ok(if found.is_empty() { self.by_loop_name(entry, env) } else { Some(found) })
    }

    fn add_edges(&mut self, instance: &'a Instance<'a>, targets: &[&'a Instance<'a>]) {
        if !self.budget.spend(2 * targets.len()) {
            return;
        }
        self.budget.allocate(targets.len() * 2 * size_of::<Edge>());
        // A name may also be that of the resource itself, under another type.
        let others =
            targets.iter().filter(|target| targets.len() == 1 || !std::ptr::eq(**target, instance));
        instance.edges.borrow_mut().extend(others.map(|target| Edge { target, binding: true }));
    }

    fn warn_of_unknown_dependency(&mut self, entry: &Value, node: Json, env: &Env<'a, '_>) {
        const CODE: &str = "unknown-dependency";
        // The hint is costly to make, and a loop's other copies would repeat it.
        let diagnostics = &self.findings.diagnostics;
        if diagnostics.is_full() || diagnostics.has_reported(CODE, node.span()) {
            return;
        }
        if !self.budget.spend(1000) {
            return;
        }
        let details = undeclared(entry, env).0;
        let message = format!("{}, so ARM would refuse this `dependsOn`", details.message);
        self.report(Diagnostic::warning(CODE, node.span(), message).with_hint(details.hint), env);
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
    let mut order = Vec::with_capacity(instances.len());
    let mut cycle = Vec::new();
    let mut marks = vec![Mark::New; instances.len()];
    // The open instances, each with the position of its next edge to follow.
    let mut path: Vec<(&Instance, usize)> = Vec::new();
    for &start in instances {
        if marks[start.rank.get()] == Mark::New {
            path.push((start, 0));
        }
        while let Some((instance, next)) = path.last_mut() {
            marks[instance.rank.get()] = Mark::Open;
            let edge = match instance.presence() {
                Presence::Skipped => None,
                _ => instance.edges.borrow().get(*next).copied(),
            };
            *next += 1;
            let Some(edge) = edge else {
                marks[instance.rank.get()] = Mark::Closed;
                order.push(*instance);
                path.pop();
                continue;
            };
            if !counts(&edge) || !std::ptr::eq(edge.target.frame, instance.frame) {
                continue;
            }
            match marks[edge.target.rank.get()] {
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
