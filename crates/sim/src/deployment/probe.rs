//! Finds out which unmodelled run-time values a template reads.
//!
//! The evaluator says only which key was missing. So every object that Azure gave gets that key,
//! holding a numbered unknown; the unknowns that come out name their number and the path that the
//! template went on to read.

use armplan_resource::ResourceId;
use armplan_template::{Expansion, Observed, Secrets};
use serde_json::{Value, json};

use super::Run;
use crate::json::{any_string, members};
use crate::world::World;

const MARK: &str = "stand-in ";

/// A key or an index in something observed.
#[derive(Clone, PartialEq)]
struct Place {
    id: ResourceId,
    action: Option<String>,
    path: Vec<Value>,
}

impl World {
    /// Invents what `failed` lacked. False if it lacked nothing that Azure could have given.
    pub(super) fn invent_missing(&mut self, run: &mut Run, failed: &Expansion) -> bool {
        let missing = failed.diagnostics.iter().filter_map(|error| match error.code {
            "missing-property" => Some(json!(error.message.split('`').nth(1)?)),
            "index-out-of-range" => {
                Some(json!(error.message.rsplit(' ').next()?.parse::<u8>().ok()?))
            }
            _ => None,
        });
        let missing: Vec<Value> = missing.collect();
        if missing.is_empty() {
            return false;
        }
        let (probe, places) = marked(&run.observed, &missing);
        let mut read: Vec<Place> = Vec::new();
        for place in
            causes(&run.input.expand(&probe)).iter().filter_map(|cause| place_of(cause, &places))
        {
            if !read.contains(&place) {
                read.push(place);
            }
        }
        // What is read in depth must be an object, even if it is also passed on whole.
        read.sort_by_key(|place| std::cmp::Reverse(place.path.len()));
        for Place { id, action, path } in &read {
            let stand_in = self.invent(id, action.as_deref(), path);
            let observed = match action {
                Some(action) => run.observed.actions.get_mut(&(id.clone(), action.clone())),
                None => run.observed.resources.get_mut(id),
            };
            observed.into_iter().for_each(|body| stand_in.apply(body));
        }
        !read.is_empty()
    }
}

fn marked(observed: &Observed, missing: &[Value]) -> (Observed, Vec<Place>) {
    let (mut probe, mut places) = (observed.clone(), Vec::new());
    let bodies = probe.resources.iter_mut().map(|(id, body)| (id, None, body));
    let results =
        probe.actions.iter_mut().map(|((id, action), result)| (id, Some(action.clone()), result));
    for (id, action, body) in bodies.chain(results).filter(|(id, ..)| id.scope_kind().is_none()) {
        mark(body, missing, &mut Place { id: id.clone(), action, path: Vec::new() }, &mut places);
    }
    (probe, places)
}

fn mark(value: &mut Value, missing: &[Value], here: &mut Place, places: &mut Vec<Place>) {
    let children: Vec<(Value, &mut Value)> = match value {
        Value::Object(map) => map.iter_mut().map(|(key, child)| (json!(key), child)).collect(),
        Value::Array(items) => {
            items.iter_mut().enumerate().map(|(index, child)| (json!(index), child)).collect()
        }
        _ => return,
    };
    for (step, child) in children.into_iter().filter(|(step, _)| step != "tags") {
        here.path.push(step);
        mark(child, missing, here, places);
        here.path.pop();
    }
    for step in missing {
        let unknown = json!({ "$unknown": format!("{MARK}{}", places.len()) });
        let has =
            |value: &Value, key: &str| members(value).any(|(own, _)| own.eq_ignore_ascii_case(key));
        match (step, &mut *value) {
            (Value::String(key), object) if object.is_object() && !has(object, key) => {
                object[key] = unknown
            }
            (Value::Number(index), Value::Array(items))
                if index.as_u64() >= Some(items.len() as u64) =>
            {
                items.resize(index.as_u64().unwrap_or(0) as usize + 1, unknown);
            }
            _ => continue,
        }
        places.push(Place {
            path: [here.path.as_slice(), std::slice::from_ref(step)].concat(),
            ..here.clone()
        });
    }
}

/// The causes of the marked unknowns in an expansion.
fn causes(expansion: &Expansion) -> Vec<String> {
    let written =
        expansion.resources.iter().flat_map(|resource| [&resource.body, &resource.id_value]);
    let outputs = expansion.deployments.iter().flat_map(|it| &it.outputs).chain(&expansion.outputs);
    let unknown =
        written.chain(outputs.map(|(_, value)| value)).filter(|value| value.has_unknown());
    let gaps = expansion
        .gaps
        .iter()
        .filter_map(|gap| Some(json!(gap.message.split_once("depends on ")?.1)));
    let found = std::cell::RefCell::new(Vec::new());
    for value in unknown.map(|value| value.to_json(Secrets::Show)).chain(gaps) {
        any_string(&value, &|text| {
            found.borrow_mut().extend(text.contains(MARK).then(|| text.to_owned()));
            false
        });
    }
    found.into_inner()
}

/// A cause is "stand-in 3", or "`a.b[0]` of stand-in 3".
fn place_of(cause: &str, places: &[Place]) -> Option<Place> {
    let (path, number) = cause.rsplit_once(MARK)?;
    let mut place = places.get(number.parse::<usize>().ok()?)?.clone();
    let steps =
        path.split('`').nth(1).unwrap_or("").split(['.', '[']).filter(|step| !step.is_empty());
    let index = |step: &str| step.strip_suffix(']')?.parse::<u8>().ok();
    place
        .path
        .extend(steps.map(|step| index(step).map_or_else(|| json!(step), |index| json!(index))));
    Some(place)
}
