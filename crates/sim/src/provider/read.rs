//! What exists, what it looks like, and the several ways of saying that it does not.

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

use super::kinds::expand;
use super::{Kind, is_top_level};
use crate::TENANT;
use crate::error::{Error, Result};
use crate::json::Json;
use crate::world::{Stamp, World};

pub const TAGS: &str = "Microsoft.Resources/tags";

impl World {
    pub fn exists(&self, id: &ResourceId) -> bool {
        self.resource(id).is_some()
            || matches!(id.scope_kind(), Some(ScopeKind::Tenant | ScopeKind::Subscription))
            || Kind::of(id).born && id.parent().is_some_and(|parent| self.exists(&parent))
    }

    /// The group or management group around `id` must exist.
    pub fn check_scope(&self, id: &ResourceId) -> Result<()> {
        let scope = id.scope();
        if scope == *id || self.exists(&scope) { Ok(()) } else { Err(not_found(&scope)) }
    }

    pub fn check_parent(&self, id: &ResourceId) -> Result<()> {
        self.check_scope(id)?;
        id.parent().map_or(Ok(()), |parent| self.require_as_parent(&parent))
    }

    pub fn require_as_parent(&self, parent: &ResourceId) -> Result<()> {
        if self.exists(parent) {
            return Ok(());
        } else if parent.scope_kind().is_some() {
            return Err(not_found(parent));
        }
        let name = parent.full_name();
        let message = format!(
            "Can not perform requested operation on nested resource. Parent resource '{name}' not \
             found."
        );
        Err(Error::gateway(404, "ParentResourceNotFound", message))
    }

    pub fn require(&self, id: &ResourceId) -> Result<()> {
        if self.exists(id) { Ok(()) } else { self.check_parent(id).and(Err(not_found(id))) }
    }

    pub fn read(&self, id: &ResourceId) -> Result<Value> {
        self.require(id)?;
        self.view(id).ok_or_else(|| not_found(id))
    }

    pub fn peek(&self, id: &ResourceId) -> Option<Value> {
        self.view(id)
            .or_else(|| self.state.deployments.get(id.key()).map(|deployment| deployment.view()))
    }

    pub fn view(&self, id: &ResourceId) -> Option<Value> {
        let kind = Kind::of(id);
        let mut body = match self.resource(id) {
            Some(resource) => {
                let mut body = resource.body.clone();
                for stand_in in resource.invented.iter().filter(|it| it.action.is_none()) {
                    stand_in.apply(&mut body);
                }
                body
            }
            None if self.exists(id) => unwritten(id, &kind),
            None => return None,
        };
        for name in kind.inline.keys() {
            let path = format!("{id}/{name}");
            let children: Value =
                self.members(&path).filter_map(|child| self.view(&child.id)).collect();
            body.set(&format!("properties.{name}"), children);
        }
        self.show_users(id, &kind, &mut body);
        if id.is_type(TAGS) {
            let tags =
                id.parent().and_then(|parent| self.resource(&parent)?.body.get("tags").cloned());
            body.set("properties.tags", tags.unwrap_or_else(|| json!({})));
        }
        Some(body)
    }
}

/// The body of something that exists although nobody has written it.
fn unwritten(id: &ResourceId, kind: &Kind) -> Value {
    if id.is_tenant() {
        return json!({
            "id": format!("/tenants/{TENANT}"),
            "tenantId": TENANT,
            "displayName": "Simulated tenant",
            "countryCode": "NL",
        });
    }
    let mut body = json!({ "id": id, "name": id.name(), "type": id.resource_type() });
    body.fill(&expand(&kind.defaults, id, "westeurope", Stamp::default()));
    body.fill(&expand(&kind.computed, id, "westeurope", Stamp::default()));
    body
}

fn not_found(id: &ResourceId) -> Error {
    let name = id.name();
    if id.scope_kind() == Some(ScopeKind::ResourceGroup) {
        return Error::gateway(
            404,
            "ResourceGroupNotFound",
            format!("Resource group '{name}' could not be found."),
        );
    }
    let resource_type = id.resource_type();
    let code = match resource_type.to_lowercase().as_str() {
        "microsoft.authorization/roleassignments" => "RoleAssignmentNotFound",
        "microsoft.authorization/roledefinitions" => "RoleDefinitionDoesNotExist",
        "microsoft.authorization/policyassignments" => "PolicyAssignmentNotFound",
        "microsoft.authorization/policydefinitions" => "PolicyDefinitionNotFound",
        "microsoft.authorization/policysetdefinitions" => "PolicySetDefinitionNotFound",
        "microsoft.authorization/locks" => "LockNotFound",
        "microsoft.resources/deploymentstacks" => "DeploymentStackNotFound",
        _ if is_top_level(id) => {
            let group = id.resource_group().unwrap_or_default();
            let message = format!(
                "The Resource '{resource_type}/{name}' under resource group '{group}' was not \
                 found."
            );
            return Error::gateway(404, "ResourceNotFound", message);
        }
        _ => "NotFound",
    };
    Error::new(404, code, format!("Resource {id} not found.")).shaped(Kind::of(id).errors)
}
