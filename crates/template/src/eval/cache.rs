//! What an evaluation has worked out once and looks up later.

use armplan_resource::{Cloud, ResourceId};
use armplan_syntax::{FileId, Text};
use rustc_hash::FxHashMap;

use super::{Instance, environment};
use crate::caseless::Caseless;
use crate::functions::encoding;
use crate::template::File;
use crate::{Observed, Value};

/// Results that hold across all the modules of one evaluation. Nothing is ever evicted.
#[derive(Default)]
pub struct Cache<'a> {
    /// The files that have been parsed, with `None` for one that is not JSON.
    pub files: FxHashMap<FileId, Option<&'a File<'a>>>,
    /// What `range()` has given, by its start and count.
    pub ranges: FxHashMap<(i64, i64), Value>,
    group_locations: FxHashMap<Caseless<Text>, Value>,
    modules: FxHashMap<Caseless<Text>, &'a Instance<'a>>,
    bodies: FxHashMap<ResourceId, Value>,
    environment: Option<Value>,
}

impl<'a> Cache<'a> {
    /// Notes that a template writes the resource group `id`. The first location for it counts.
    pub fn add_group(&mut self, id: &Value, location: Value) {
        self.group_locations.entry(Caseless(id.lookup_key())).or_insert(location);
    }

    /// The location of a resource group, if a template writes that group.
    pub fn group_location(&self, id: &Value) -> Option<&Value> {
        self.group_locations.get(&Caseless(id.lookup_key()))
    }

    /// Notes that the module with this deployment id has been expanded. The last one counts.
    pub fn add_module(&mut self, id: &Value, module: &'a Instance<'a>) {
        self.modules.insert(Caseless(id.lookup_key()), module);
    }

    /// The module with this deployment id, from any template, if it has been expanded.
    pub fn module(&self, id: &Value) -> Option<&'a Instance<'a>> {
        self.modules.get(&Caseless(id.lookup_key())).copied()
    }

    /// What Azure gave for a resource, as a value.
    pub fn observed_body(&mut self, id: &ResourceId, observed: &Observed) -> Option<Value> {
        let body = observed.resources.get(id)?;
        let convert = || Value::observed(body, !observed.strict);
        Some(self.bodies.entry(id.clone()).or_insert_with(convert).clone())
    }

    /// What `environment()` gives. An evaluation has only one cloud.
    pub fn environment(&mut self, cloud: Cloud) -> Value {
        let parse = || encoding::json(&environment::of(cloud)).unwrap_or(Value::Null);
        self.environment.get_or_insert_with(parse).clone()
    }
}
