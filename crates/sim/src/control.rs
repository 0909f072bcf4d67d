//! The controls for tests, under `/_sim/`.

use armplan_resource::ResourceId;
use armplan_transport::Method::{Delete, Get, Post};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Options;
use crate::api::{Call, Reply};
use crate::error::{Error, Result};
use crate::json::{Json, members};
use crate::world::World;

fn invalid(reason: impl ToString) -> Error {
    Error::new(400, "InvalidControl", reason.to_string())
}

fn read<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(invalid)
}

/// `options` with the fields that `changes` names replaced.
fn changed(options: &Options, changes: &Value) -> Result<Options> {
    let mut options = json!(options);
    for (name, value) in members(changes) {
        options[name] = value.clone();
    }
    read(options)
}

impl World {
    pub fn control(&mut self, call: &Call, name: &str) -> Result<Reply> {
        let body = call.json()?;
        let id = || ResourceId::parse(body.text("id")).map_err(invalid);
        match (call.method, name) {
            (Get, "state") => return Ok(Reply::ok(self.overview())),
            (Get, "log") => {
                return Ok(Reply::ok(
                    self.session.log.iter().map(|logged| json!(logged)).collect(),
                ));
            }
            (Get, "options") => return Ok(Reply::ok(json!(self.options))),
            (Delete, "log") => self.session.log.clear(),
            (Post, "put") => self.put_by_hand(&id()?, body["body"].clone()),
            (Post, "remove") => self.remove_by_hand(&id()?),
            (Post, "fault") => self.session.faults.push(read(body)?),
            (Delete, "fault") => self.session.faults.clear(),
            (Post, "options") => self.set_options(changed(&self.options, &body)?),
            (Post, "expire") => self.session.expired_tokens.push(read(body["token"].clone())?),
            (Post, "settle") => self.settle(),
            (Post, "reset") => *self = Self::new(changed(&Options::default(), &body)?),
            _ => {
                return Err(Error::new(
                    404,
                    "UnknownControl",
                    "docs/simulator.md lists the controls.",
                ));
            }
        }
        Ok(Reply::empty(204))
    }

    fn overview(&self) -> Value {
        let ids = || self.listed().map(|resource| &resource.id);
        let deployments = self.state.deployments.values().map(|deployment| deployment.id.as_str());
        json!({
            "ids": ids().map(ResourceId::as_str).collect::<Value>(),
            "resources": ids().map(|id| (id.as_str(), self.peek(id))).collect::<Value>(),
            "deployments": deployments.collect::<Value>(),
            "removed": self.session.removed,
        })
    }
}
