//! Where a value came from. It is worked out when asked, by evaluating again, so an expansion pays
//! nothing for it.

use armplan_syntax::{Json, Sources, Span};
use rustc_hash::FxHashSet;

use crate::Request;
use crate::eval::{Arenas, Budget, Env, Evaluator, Frame, Instance, Origin};
use crate::template::{SlotKind, is_loop_list};

const MOST_STEPS: usize = 100;

/// The place where a resource's value is written, then each parameter, variable and module output
/// that flows into it, depth first. `path` leads into the body; an empty one asks for the name.
pub fn provenance(
    sources: &Sources,
    request: &Request,
    resource_address: &str,
    path: &[String],
) -> Vec<(String, Span)> {
    let arenas = Arenas::default();
    let mut evaluator = Evaluator::new(sources, request, &arenas);
    let Some(instance) = evaluator.run().frame.and_then(|root| find(root, resource_address)) else {
        return Vec::new();
    };
    evaluator.budget = Budget::new(request.template);
    let declaration = instance.declaration;
    let node = if path.is_empty() {
        declaration.fields.name.unwrap_or(declaration.node)
    } else {
        descend(declaration.node, path)
    };
    let mut steps =
        vec![(if path.is_empty() { "name".into() } else { path.join(".") }, node.span())];
    let mut waiting = evaluator.origins_of(node, &instance.env());
    let mut seen = FxHashSet::default();
    while steps.len() < MOST_STEPS
        && let Some(origin) = waiting.pop()
    {
        let (Origin::Slot(frame, at) | Origin::Output(frame, at)) = origin;
        if seen.insert((std::ptr::from_ref(frame), at, matches!(origin, Origin::Slot(..)))) {
            waiting.extend(evaluator.explain(origin, &mut steps));
        }
    }
    steps
}

fn find<'a>(frame: &'a Frame<'a>, address: &str) -> Option<&'a Instance<'a>> {
    frame.instances().find_map(|instance| match address.strip_prefix(&instance.address())? {
        "" => Some(instance),
        rest if rest.starts_with('/') => find(instance.entered()?, address),
        _ => None,
    })
}

/// As far along the path as the value is written out. A property that a loop makes ends at that
/// loop.
fn descend<'a>(node: Json<'a>, path: &[String]) -> Json<'a> {
    let Some((step, rest)) = path.split_first() else { return node };
    let next = if node.is_array() {
        step.parse().ok().and_then(|index| node.items().nth(index))
    } else {
        node.get(step)
    };
    let loops = node.get("copy").filter(|copy| is_loop_list("copy", *copy));
    let made =
        || loops?.items().find(|item| item.get("name").is_some_and(|name| name.name() == step));
    next.map_or_else(|| made().unwrap_or(node), |next| descend(next, rest))
}

impl<'a> Evaluator<'a> {
    /// What a node reads, last first.
    fn origins_of(&mut self, node: Json<'a>, env: &Env<'a, '_>) -> Vec<Origin<'a>> {
        let loop_name = node.get("count").and(node.get("input")).and(node.get("name"));
        self.recording(|this| match loop_name {
            Some(name) => this.repeat(node, name.name(), env),
            None => this.value_with_loops(node, env),
        })
    }

    /// What `evaluate` reads, last first. Its result is of no interest.
    fn recording<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> Vec<Origin<'a>> {
        self.origins.start();
        evaluate(self);
        self.origins.finish().into_iter().rev().collect()
    }

    /// Adds an origin's own steps, and gives what it reads in turn.
    fn explain(&mut self, origin: Origin<'a>, steps: &mut Vec<(String, Span)>) -> Vec<Origin<'a>> {
        let (frame, at) = match origin {
            Origin::Slot(frame, at) => (frame, at),
            Origin::Output(frame, at) => {
                let (key, node) = frame.template.outputs[at];
                let module = frame.owner.map_or(String::new(), Instance::label);
                steps.push((
                    format!("output `{}` of module `{module}`", key.name()),
                    node.get("value").unwrap_or(node).span(),
                ));
                return self.recording(|this| this.output(key, node, frame));
            }
        };
        let slot = &frame.template.slots[at];
        if slot.kind != SlotKind::Parameter {
            steps.push((format!("variable `{}`", slot.name), slot.node.span()));
            return self.recording(|this| this.compute_slot(frame, at));
        }
        steps.push((format!("parameter `{}`", slot.name), slot.key.span()));
        let Some(supplied) = &frame.supplied[at] else {
            if let Some(default) = slot.node.get("defaultValue") {
                steps.push((format!("default of `{}`", slot.name), default.span()));
            }
            return self.recording(|this| this.compute_slot(frame, at));
        };
        if let Some(span) = supplied.span {
            let label = match frame.owner {
                Some(module) => format!("`{}` as given to module `{}`", slot.name, module.label()),
                None => format!("`{}` in the parameter file", slot.name),
            };
            steps.push((label, span));
        }
        let Some(module) = frame.owner else { return Vec::new() };
        let properties = module.declaration.fields.properties.unwrap_or(module.declaration.node);
        let given = descend(properties, &["parameters".into(), slot.name.into()]);
        self.origins_of(given, &module.env())
    }
}
