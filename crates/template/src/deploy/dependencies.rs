//! What waits for what within one template.

use armplan_syntax::{Diagnostic, Json};
use rustc_hash::FxHashMap;

use super::lookup::{Instances, undeclared};
use crate::Value;
use crate::caseless;
use crate::eval::{Edge, Env, Evaluator, Instance, Presence, SharedWait};
use crate::failure::{Failure, Outcome};

/// An entry of a loop's `dependsOn` that would make more edges than this becomes a shared wait.
const MOST_EDGES: usize = 10_000;

/// A frame's shared waits, by the waiting declaration's position and the entry of its `dependsOn`.
type SharedWaits<'a> = FxHashMap<(usize, String), &'a SharedWait<'a>>;

impl<'a> Evaluator<'a> {
    /// Reads each `dependsOn`.
    pub fn link_dependencies(&mut self, instances: &[&'a Instance<'a>]) {
        let mut shared = SharedWaits::default();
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
                    let entry = entry.clone().secret_if(value.is_secret());
                    self.link(instance, &entry, node, &env, &mut shared);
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
        shared: &mut SharedWaits<'a>,
    ) {
        let text = entry.bare().as_str();
        if self.budget.is_stopped() || text == Some("") {
            return;
        }
        let key = |text: &str| (instance.declaration.position, text.to_owned());
        if !shared.is_empty()
            && let Some(&wait) = text.and_then(|text| shared.get(&key(text)))
        {
            return self.add_shared_wait(instance, wait);
        }
        match (self.find_dependency(entry, env), text) {
            (Err(failure), _) => {
                self.fail(failure, node.span(), env);
            }
            (Ok(Some(targets)), Some(text)) if self.is_worth_sharing(instance, &targets) => {
                self.budget.spend(targets.len());
                self.budget.allocate(text.len() + targets.len() * 2 * size_of::<Edge>());
                let wait = &*self.arenas.shared_waits.alloc(SharedWait {
                    targets: targets.into_vec(),
                    rank: shared.len(),
                    number: Default::default(),
                });
                shared.insert(key(text), wait);
                self.add_shared_wait(instance, wait);
            }
            (Ok(Some(targets)), _) => self.add_edges(instance, &targets),
            (Ok(None), Some(names)) if names.contains(',') => {
                for name in names.split(',') {
                    let name = Value::from(name.trim()).secret_if(entry.is_secret());
                    self.link(instance, &name, node, env, shared);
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

    /// A wait for an `existing` resource is also a read, which each waiter makes for itself.
    fn is_worth_sharing(&mut self, waiter: &'a Instance<'a>, targets: &[&'a Instance<'a>]) -> bool {
        if targets.len() < 2 || !waiter.is_written() {
            return false;
        }
        let waiters = self.copies(waiter.frame, waiter.declaration).map_or(0, <[_]>::len);
        let is_plain = |target: &&Instance| {
            !target.declaration.is_existing()
                && target.declaration.position != waiter.declaration.position
        };
        waiters > 1 && waiters * targets.len() > MOST_EDGES && targets.iter().all(is_plain)
    }

    fn add_shared_wait(&mut self, instance: &'a Instance<'a>, wait: &'a SharedWait<'a>) {
        // Each search for an order goes through an instance's waits once for each of them.
        let mut waits = instance.shared_waits.borrow_mut();
        if self.budget.spend(2 + waits.len()) {
            waits.push(wait);
        }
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
}
