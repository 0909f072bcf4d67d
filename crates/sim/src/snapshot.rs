//! The state as text that a browser can store, and the secrets that must stay out of it.

use std::fmt;

use armplan_template::Secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{Json, each_string};
use crate::world::{Session, State, World};

const VERSION: u64 = 1;
const REMOVED: &str = "(secret removed)";

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u64,
    state: State,
}

/// A snapshot is damaged, or of a version that this release does not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SnapshotError(String);

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the simulator's saved state cannot be read: {}", self.0)
    }
}

impl std::error::Error for SnapshotError {}

impl World {
    /// A running deployment cannot go on without its secure parameters, so a copy of the world
    /// finishes it first.
    pub fn snapshot(&self) -> String {
        let mut world = self.clone();
        world.settle();
        let World { mut state, session, .. } = world;
        let scrub = |value: &mut Value| {
            each_string(value, &mut |text| {
                // A short secret would turn up inside unrelated text.
                if session
                    .secrets
                    .iter()
                    .any(|secret| text == secret || secret.len() >= 8 && text.contains(secret))
                {
                    *text = REMOVED.into();
                }
            });
        };
        for resource in state.resources.values_mut() {
            resource.hidden.remove("writeOnly");
            resource.body.each("properties", &mut |properties| scrub(properties));
            resource.body.each("tags", &mut |tags| scrub(tags));
            scrub(&mut resource.hidden);
        }
        for deleted in &mut state.soft_deleted {
            scrub(&mut deleted.properties);
        }
        for value in state.deployments.values_mut().flat_map(|deployment| deployment.values_mut()) {
            scrub(value);
        }
        for operation in state.operations.values_mut() {
            if let Some(Ok(result)) = &mut operation.result {
                scrub(result);
            }
        }
        serde_json::to_string(&Snapshot { version: VERSION, state }).unwrap_or_default()
    }

    pub fn restore(&mut self, text: &str) -> Result<(), SnapshotError> {
        let unreadable = |error: serde_json::Error| SnapshotError(error.to_string());
        let value: Value = serde_json::from_str(text).map_err(unreadable)?;
        if value["version"] != VERSION {
            return Err(SnapshotError(format!(
                "it has version {}, and this release reads {VERSION}",
                value["version"]
            )));
        }
        self.state = serde_json::from_value::<Snapshot>(value).map_err(unreadable)?.state;
        self.session = Session::default();
        self.index_users();
        Ok(())
    }

    /// Takes in the resources and the history of another world, over any of the same ids.
    pub fn absorb(&mut self, mut other: State) {
        self.state.resources.append(&mut other.resources);
        self.state.deployments.append(&mut other.deployments);
        self.state.soft_deleted.retain(|own| other.soft_deleted.iter().all(|it| it.id != own.id));
        self.state.soft_deleted.append(&mut other.soft_deleted);
        self.index_users();
    }
}

impl World {
    /// Notes the secret strings in a value, so that a snapshot can leave them out.
    pub fn remember_secrets(&mut self, value: &armplan_template::Value) {
        if value.has_secret() {
            self.remember_differences(value.to_json(Secrets::Show), &value.to_json(Secrets::Hide));
        }
    }

    fn remember_differences(&mut self, shown: Value, hidden: &Value) {
        match shown {
            secret if hidden.get("$secret").is_some() => self.remember_strings(secret),
            Value::Array(items) => {
                for (at, item) in items.into_iter().enumerate() {
                    self.remember_differences(item, &hidden[at]);
                }
            }
            Value::Object(map) => {
                for (key, member) in map {
                    self.remember_differences(member, &hidden[key]);
                }
            }
            _ => {}
        }
    }

    /// Notes every string in a value as secret.
    pub fn remember_strings(&mut self, mut secret: Value) {
        each_string(&mut secret, &mut |text| {
            if !text.is_empty() {
                self.session.secrets.insert(text.clone());
            }
        });
    }
}
