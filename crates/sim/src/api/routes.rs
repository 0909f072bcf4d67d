//! Which part of Azure answers a path.

use armplan_resource::ResourceId;
use armplan_template::ActionCall;
use armplan_transport::Method::{Get, Post};

use super::versions::check_form;
use super::{Call, Reply};
use crate::deployment::{DEPLOYMENTS, STACKS};
use crate::error::{Error, Result};
use crate::provider::locations;
use crate::world::World;

impl World {
    pub(super) fn route(&mut self, call: &Call) -> Result<Reply> {
        if let Some(path) = call.path.strip_prefix("/_vault/") {
            return self.vault_call(call, path);
        }
        check_form(&call.api_version())?;
        self.check_registration(call)?;
        let lower = call.path.to_lowercase();
        let segments: Vec<&str> = lower.split('/').skip(1).collect();
        let (above, last) = call.path.rsplit_once('/').unwrap_or_default();
        let scope = above.rsplit_once('/').map_or("", |(scope, _)| scope);
        match (call.method, segments.as_slice()) {
            (Get, [.., "operationstatuses", number]) => self.operation_status(call, number),
            (Get, [.., "operationresults", number]) => self.operation_result(call, number),
            (Get, ["tenants"]) => Ok(self.page_of(call, self.view(&ResourceId::tenant()))),
            (Post, ["providers", "microsoft.resourcegraph", "resources"]) => self.query_graph(call),
            (Get, ["providers", "microsoft.management", "managementgroups", _, "descendants"]) => {
                self.list_descendants(call, &parse(above)?)
            }
            (Get, ["subscriptions"]) => Ok(self.list_subscriptions(call)),
            (Get, ["subscriptions", _, "locations"]) => Ok(self.page_of(call, locations())),
            (Get, ["providers"] | ["subscriptions", _, "providers"]) => {
                Ok(self.page_of(call, self.providers(above)))
            }
            (Get, ["providers", _] | ["subscriptions", _, "providers", _]) => {
                Ok(Reply::ok(self.provider(scope, last)))
            }
            (Post, ["subscriptions", _, "providers", _, "checknameavailability"]) => {
                Ok(Reply::ok(self.name_availability(&call.json()?)))
            }
            (Post, ["subscriptions", subscription, "providers", _, "register"]) => {
                let namespace = above.rsplit('/').next().unwrap_or_default();
                Ok(Reply::ok(self.provider(&format!("/subscriptions/{subscription}"), namespace)))
            }
            (_, ["subscriptions", subscription, "providers", _, rest @ ..])
                if rest.iter().step_by(2).any(|kind| kind.starts_with("deleted")) =>
            {
                self.soft_deleted_call(call, subscription, rest)
            }
            (
                Get,
                [
                    "subscriptions",
                    subscription,
                    "resourcegroups",
                    group,
                    "deployments",
                    name,
                    "operations",
                ],
            ) => {
                let group = format!("/subscriptions/{subscription}/resourceGroups/{group}");
                self.list_operations(
                    call,
                    &parse(&format!("{group}/providers/{DEPLOYMENTS}/{name}"))?,
                )
            }
            (_, []) => Err(Error::gateway(404, "NotFound", "The path names nothing.")),
            (_, [.., "providers", _, _]) if segments.len() % 2 == 1 && call.method == Get => {
                let (scope, namespace) = above.rsplit_once('/').unwrap_or_default();
                self.list_in_scope(
                    call,
                    &parse(scope.rsplit_once('/').unwrap_or_default().0)?,
                    namespace,
                    last,
                )
            }
            _ if segments.len() % 2 == 1 => self.route_below(call, &parse(above)?, last),
            _ => self.route_resource(call, &parse(&call.path)?),
        }
    }

    fn route_resource(&mut self, call: &Call, id: &ResourceId) -> Result<Reply> {
        let version = self.check_version(&id.resource_type(), &call.api_version());
        if version.is_ok() {
            let taken = (id.resource_type().to_lowercase(), call.api_version());
            self.session.versions_taken.insert(taken);
        }
        self.check_scope(id)?;
        version?;
        self.with_lag(call, id, |world| {
            if id.is_type(DEPLOYMENTS) {
                world.deployment_call(call, id)
            } else if id.is_type(STACKS) && !call.is_read() {
                world.stack_call(call, id)
            } else {
                world.resource_call(call, id)
            }
        })
    }

    /// A path that is an id and one more word: an action, or a collection.
    fn route_below(&mut self, call: &Call, id: &ResourceId, word: &str) -> Result<Reply> {
        self.check_scope(id)?;
        let lower = word.to_lowercase();
        match call.method {
            Get if id.is_type(DEPLOYMENTS) && lower == "operations" => {
                self.list_operations(call, id)
            }
            Get if id.scope_kind().is_some() && lower == "resources" => {
                self.list_resources(call, id)
            }
            Get => self.list_children(call, id, word),
            Post if id.is_type(DEPLOYMENTS) => self.deployment_action(call, id, &lower),
            Post if id.is_type(STACKS) && lower == "exporttemplate" => self.export_stack(id),
            Post => {
                self.check_version(&id.resource_type(), &call.api_version())?;
                self.authorize(call.role, id, &format!("{word}/action"))?;
                let body = Some(call.json()?).filter(|body| !body.is_null());
                self.act(&ActionCall { id: id.clone(), action: lower, body }).map(Reply::ok)
            }
            _ => Err(call.not_allowed()),
        }
    }
}

fn parse(path: &str) -> Result<ResourceId> {
    ResourceId::parse(if path.is_empty() { "/" } else { path })
        .map_err(|error| Error::gateway(400, "InvalidResourceId", format!("'{path}' is {error}.")))
}
