//! Finds out which unmodelled run-time values a template reads.
//!
//! A failed evaluation tells which keys were missing, but not from which object. So every object
//! that Azure gave gets those keys, each holding an unknown with a label of its own. The template
//! is evaluated once more, and each unknown that comes out tells its label and the path that the
//! template went on to read.

use std::collections::HashMap;

use armplan_resource::ResourceId;
use armplan_template::{ActionCall, Expansion, Key, Observed, UnknownSource};
use serde_json::{Value, json};

use super::Run;
use crate::json::members;
use crate::world::World;

/// No array is made longer than this to give it an item that a template reads.
const MOST_ITEMS: usize = 256;

/// A place in a resource's body or in the result of one of its actions.
#[derive(Clone, PartialEq)]
struct Place {
    id: ResourceId,
    action: Option<ActionCall>,
    /// Keys and indexes, as a stand-in stores them.
    path: Vec<Value>,
}

/// The places that were given an unknown, by that unknown's label.
type Labels = HashMap<String, Place>;

impl World {
    /// Invents what `failed` lacked. False if it lacked nothing that Azure could have given.
    pub(super) fn invent_missing(&mut self, run: &mut Run, failed: &Expansion) -> bool {
        let missing: Vec<Value> = failed.missing_keys.iter().filter_map(step_of).collect();
        if missing.is_empty() {
            return false;
        }
        let (probe, labels) = with_unknowns(&run.observed, &missing);
        let mut read: Vec<Place> = Vec::new();
        for source in unknown_sources(&run.input.expand(&probe)) {
            if let Some(place) = place_of(&source, &labels)
                && !read.contains(&place)
            {
                read.push(place);
            }
        }
        // What is read in depth must be an object, even if it is also passed on whole.
        read.sort_by_key(|place| std::cmp::Reverse(place.path.len()));
        for Place { id, action, path } in &read {
            let stand_in = self.invent(id, action.as_ref(), path);
            let observed = match action {
                Some(action) => run.observed.actions.get_mut(action),
                None => run.observed.resources.get_mut(id),
            };
            if let Some(body) = observed {
                stand_in.apply(body);
            }
        }
        !read.is_empty()
    }
}

/// A key as a step of a path, or `None` for an index that no stand-in can have.
fn step_of(key: &Key) -> Option<Value> {
    match key {
        Key::Name(name) => Some(name.as_str().into()),
        Key::Index(index) => {
            usize::try_from(*index).ok().filter(|index| *index < MOST_ITEMS).map(Value::from)
        }
    }
}

/// A copy of `observed` in which each object and array has an unknown at each `missing` step that
/// it lacked. Scopes and tags are left as they are.
fn with_unknowns(observed: &Observed, missing: &[Value]) -> (Observed, Labels) {
    let mut probe = observed.clone();
    let mut labels = Labels::new();
    let bodies = probe.resources.iter_mut().map(|(id, body)| (id, None, body));
    let results =
        probe.actions.iter_mut().map(|(call, result)| (&call.id, Some(call.clone()), result));
    for (id, action, body) in bodies.chain(results) {
        if id.scope_kind().is_none() {
            let mut root = Place { id: id.clone(), action, path: Vec::new() };
            add_unknowns(body, missing, &mut root, &mut labels);
        }
    }
    (probe, labels)
}

fn add_unknowns(value: &mut Value, missing: &[Value], here: &mut Place, labels: &mut Labels) {
    let children: Vec<(Value, &mut Value)> = match value {
        Value::Object(map) => map.iter_mut().map(|(key, child)| (json!(key), child)).collect(),
        Value::Array(items) => {
            items.iter_mut().enumerate().map(|(index, child)| (json!(index), child)).collect()
        }
        _ => return,
    };
    for (step, child) in children.into_iter().filter(|(step, _)| step != "tags") {
        here.path.push(step);
        add_unknowns(child, missing, here, labels);
        here.path.pop();
    }
    for step in missing {
        let label = format!("stand-in {}", labels.len());
        if add_if_absent(value, step, json!({ "$unknown": label })) {
            let mut place = here.clone();
            place.path.push(step.clone());
            labels.insert(label, place);
        }
    }
}

/// Says whether `container` lacked `step`, and so took `filler` there.
fn add_if_absent(container: &mut Value, step: &Value, filler: Value) -> bool {
    if let Some(key) = step.as_str()
        && container.is_object()
        && !members(container).any(|(own, _)| own.eq_ignore_ascii_case(key))
    {
        container[key] = filler;
        return true;
    }
    if let Some(index) = step.as_u64()
        && let Value::Array(items) = container
        && index as usize >= items.len()
    {
        items.resize(index as usize + 1, filler);
        return true;
    }
    false
}

/// What the unknowns in an expansion's resources, outputs and gaps wait for.
fn unknown_sources(expansion: &Expansion) -> Vec<UnknownSource> {
    let written =
        expansion.resources.iter().flat_map(|resource| [&resource.body, &resource.id_value]);
    let outputs = expansion.deployments.iter().flat_map(|deployment| &deployment.outputs);
    let values = written.chain(outputs.map(|(_, value)| value));
    let gaps = expansion.gaps.iter().filter_map(|gap| gap.waits_for.clone());
    values.flat_map(|value| value.unknown_sources()).chain(gaps).collect()
}

/// The place that the template read, if the unknown is one of the probe's.
fn place_of(source: &UnknownSource, labels: &Labels) -> Option<Place> {
    let mut place = labels.get(&source.reason)?.clone();
    for key in &source.path {
        place.path.push(step_of(key)?);
    }
    Some(place)
}
