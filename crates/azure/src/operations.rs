//! What a deployment did to each resource, through all the deployments nested in it.

use std::collections::HashSet;

use armplan_resource::{ResourceId, ScopeKind, instant};
use futures::future::try_join_all;
use serde_json::Value;

use crate::deployments::{TYPE, VERSION};
use crate::{ArmError, Call, Client, Deployment, ErrorKind};

/// One thing that a deployment did to one resource.
#[derive(Clone, Debug)]
pub struct Operation {
    pub target: ResourceId,
    /// Azure names it only for a target that the deployment consults.
    pub api_version: Option<String>,
    /// A `Create`, which also stands for an update. The others only consult their target.
    pub writes: bool,
    /// Its `provisioningState`, such as `Running`, `Succeeded` or `Failed`.
    pub state: String,
    /// When it last changed, in milliseconds since the Unix epoch.
    pub at: Option<i64>,
    /// Set exactly if it has failed.
    pub error: Option<ArmError>,
}

impl Operation {
    fn parse(item: &Value) -> Option<Self> {
        let properties = &item["properties"];
        let state = properties["provisioningState"].as_str().unwrap_or("").to_owned();
        let failed = state.eq_ignore_ascii_case("Failed");
        Some(Self {
            target: ResourceId::from_json(&properties["targetResource"]["id"])?,
            api_version: properties["targetResource"]["apiVersion"].as_str().map(str::to_owned),
            writes: properties["provisioningOperation"]
                .as_str()
                .is_some_and(|kind| kind.eq_ignore_ascii_case("Create")),
            at: instant(&properties["timestamp"]),
            error: failed.then(|| ArmError::from_body(0, &properties["statusMessage"])),
            state,
        })
    }

    /// Whether its target is a nested deployment.
    pub fn is_module(&self) -> bool {
        self.target.is_type(TYPE)
    }

    pub fn succeeded(&self) -> bool {
        self.state.eq_ignore_ascii_case("Succeeded")
    }
}

impl Client {
    /// The operations of a deployment and of those nested in it, and the deployments whose history
    /// is lost: pruned, unreadable, or overwritten by one that `correlation_id` shows to be
    /// another's.
    pub async fn operations(
        &self,
        id: &ResourceId,
        correlation_id: Option<&str>,
    ) -> Result<(Vec<Operation>, Vec<ResourceId>), ArmError> {
        let (mut all, mut lost, mut seen) = (Vec::new(), Vec::new(), HashSet::from([id.clone()]));
        let Some(mut level) = self.operations_if_same(id, correlation_id).await? else {
            return Ok((all, vec![id.clone()]));
        };
        while !level.is_empty() {
            let mut modules = Vec::new();
            for operation in &level {
                if operation.writes
                    && operation.is_module()
                    && seen.insert(operation.target.clone())
                {
                    modules.push(operation.target.clone());
                }
            }
            all.append(&mut level);
            let lists = try_join_all(
                modules.iter().map(|module| self.module_operations(module, correlation_id)),
            )
            .await?;
            for (module, list) in modules.into_iter().zip(lists) {
                match list {
                    Some(operations) => level.extend(operations),
                    None => lost.push(module),
                }
            }
        }
        Ok((all, lost))
    }

    async fn module_operations(
        &self,
        id: &ResourceId,
        correlation_id: Option<&str>,
    ) -> Result<Option<Vec<Operation>>, ArmError> {
        match self.operations_if_same(id, correlation_id).await {
            Err(error) if matches!(error.kind, ErrorKind::Absent | ErrorKind::Forbidden) => {
                Ok(None)
            }
            result => result,
        }
    }

    /// Anyone may reuse a deployment's name at any moment, so whose operations these are is checked
    /// afterwards. That read may lag, but no operation of a success is later than its end.
    async fn operations_if_same(
        &self,
        id: &ResourceId,
        correlation_id: Option<&str>,
    ) -> Result<Option<Vec<Operation>>, ArmError> {
        let operations = self.own_operations(id).await?;
        let latest = operations.iter().filter_map(|operation| operation.at).max();
        let is_their_owner = |found: Deployment| {
            let ended_before = found.succeeded() && found.changed_at() < latest;
            found.correlation_id() == correlation_id && !ended_before
        };
        let is_same =
            correlation_id.is_none() || self.deployment(id).await?.is_some_and(is_their_owner);
        Ok(is_same.then_some(operations))
    }

    /// The operations of one deployment, without those of its modules.
    pub async fn own_operations(&self, id: &ResourceId) -> Result<Vec<Operation>, ArmError> {
        let scope = id.scope();
        let call = match scope.scope_kind() {
            Some(ScopeKind::ResourceGroup) => {
                Call::get(&scope, &format!("/deployments/{}/operations", id.name()), VERSION)
            }
            _ => Call::get(id, "/operations", VERSION),
        };
        let items = self.read_past_lag(id, async || self.list(&call).await, |_, _| true).await?;
        Ok(items.iter().filter_map(Operation::parse).collect())
    }
}
