//! Why a provider refuses a PUT.

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::Value;

use super::kinds::error_about;
use super::{Kind, location_code};
use crate::error::{Error, Result};
use crate::json::{Json, members};
use crate::world::World;

const ROLE_ASSIGNMENTS: &str = "Microsoft.Authorization/roleAssignments";

impl World {
    pub fn check_write(&self, id: &ResourceId, body: &Value) -> Result<()> {
        if let Some(old) = self.resource(id) {
            check_location(id, &old.body, body)?;
            check_fixed(id, &old.body, body)?;
            check_policy_parameters(id, &old.body, body)?;
        } else {
            self.check_soft_deleted(id, body)?;
            if !self.options.lenient {
                check_new(id, body)?;
            }
        }
        if id.is_type(ROLE_ASSIGNMENTS) { self.check_role_assignment(id, body) } else { Ok(()) }
    }

    fn check_role_assignment(&self, id: &ResourceId, body: &Value) -> Result<()> {
        // A role has a different id under each subscription, so only its GUID counts.
        let grant = |body: &Value| {
            let role =
                body.text("properties.roleDefinitionId").rsplit('/').next().unwrap_or_default();
            format!("{role} {}", body.text("properties.principalId")).to_lowercase()
        };
        if self.resource(id).is_some_and(|old| grant(&old.body) != grant(body)) {
            let message =
                "Tenant ID, application ID, principal ID, and scope are not allowed to be updated.";
            return Err(Error::new(400, "RoleAssignmentUpdateNotPermitted", message));
        }
        let collection = id.key().rsplit_once('/').unwrap_or_default().0;
        if self
            .members(collection)
            .any(|other| other.id != *id && grant(&other.body) == grant(body))
        {
            return Err(Error::new(
                409,
                "RoleAssignmentExists",
                "The role assignment already exists.",
            ));
        }
        Ok(())
    }
}

fn check_new(id: &ResourceId, body: &Value) -> Result<()> {
    let name = id.name();
    if id.scope_kind() == Some(ScopeKind::ResourceGroup) && body.text("location").is_empty() {
        return Err(Error::gateway(
            400,
            "LocationRequired",
            "The location property is required for this definition.",
        ));
    }
    if Kind::of(id).needs_group && id.resource_group().is_none() {
        let message = format!(
            "The Resource '{}/{name}' under resource group '<null>' was not found.",
            id.resource_type()
        );
        return Err(Error::gateway(404, "ResourceNotFound", message));
    }
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if id.is_type("Microsoft.Storage/storageAccounts")
        && !(is_plain && (3..=24).contains(&name.len()))
    {
        let message = format!(
            "{name} is not a valid storage account name. Storage account name must be between 3 \
             and 24 characters in length and use numbers and lower-case letters only."
        );
        return Err(Error::new(400, "AccountNameInvalid", message));
    }
    Ok(())
}

fn check_location(id: &ResourceId, old: &Value, new: &Value) -> Result<()> {
    let (old, new) = (location_code(old.text("location")), location_code(new.text("location")));
    if old.is_empty() || new.is_empty() || old == new {
        return Ok(());
    }
    let code = if id.scope_kind().is_some() {
        "InvalidResourceGroupLocation"
    } else {
        "InvalidResourceLocation"
    };
    let message = format!(
        "The resource '{}' already exists in location '{old}'. A resource with the same name \
         cannot be created in location '{new}'. Please select a new resource name.",
        id.name()
    );
    Err(Error::gateway(409, code, message))
}

fn check_fixed(id: &ResourceId, old: &Value, new: &Value) -> Result<()> {
    for (path, error) in &Kind::of(id).fixed {
        let (old, new) = (old.at(path), new.at(path));
        if !old.is_null()
            && !new.is_null()
            && !old.to_string().eq_ignore_ascii_case(&new.to_string())
        {
            let property = path.trim_start_matches("properties.");
            return Err(match error.status {
                0 => Error::new(
                    409,
                    "PropertyChangeNotAllowed",
                    format!("Changing property '{property}' is not allowed."),
                ),
                _ => error_about(error, id),
            });
        }
    }
    Ok(())
}

/// Assignments depend on a definition's parameters, so none may go, and a new one needs a default.
fn check_policy_parameters(id: &ResourceId, old: &Value, new: &Value) -> Result<()> {
    let (definition, set) = (
        "Microsoft.Authorization/policyDefinitions",
        "Microsoft.Authorization/policySetDefinitions",
    );
    if !id.is_type(definition) && !id.is_type(set) {
        return Ok(());
    }
    let (old, new) = (old.at("properties.parameters"), new.at("properties.parameters"));
    let lacks = |parameters: &Value, name: &str| {
        !members(parameters).any(|(own, _)| own.eq_ignore_ascii_case(name))
    };
    let message = if let Some((name, _)) = members(old).find(|(name, _)| lacks(new, name)) {
        format!(
            "The existing policy has the parameter '{name}'. Parameters cannot be removed during \
             policy update."
        )
    } else if let Some((name, _)) =
        members(new).find(|(name, it)| lacks(old, name) && it.at("defaultValue").is_null())
    {
        format!(
            "The policy contains the new parameter '{name}'. New parameters may be added only \
             with a default value."
        )
    } else {
        return Ok(());
    };
    let code = if id.is_type(set) {
        "InvalidPolicySetParameterUpdate"
    } else {
        "InvalidPolicyParameterUpdate"
    };
    Err(Error::new(400, code, message))
}
