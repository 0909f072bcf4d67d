//! Short ways to write templates.

use armplan_resource::ResourceId;
use armplan_sim::{SUBSCRIPTION, TENANT};
use serde_json::{Value, json};

pub const LOCATION: &str = "westeurope";
pub const READER: &str =
    "/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7";

pub fn subscription() -> ResourceId {
    format!("/subscriptions/{SUBSCRIPTION}").parse().unwrap()
}

pub fn group() -> ResourceId {
    format!("{}/resourceGroups/rg-test", subscription()).parse().unwrap()
}

/// `path` is what follows `Microsoft.` in the id of something in the group, such as
/// `Web/sites/shop`.
pub fn id(path: &str) -> ResourceId {
    format!("{}/providers/Microsoft.{path}", group()).parse().unwrap()
}

pub fn template(resources: Value) -> Value {
    let schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
    json!({"$schema": schema, "contentVersion": "1.0.0.0", "resources": resources})
}

pub fn subscription_template(resources: Value) -> Value {
    let schemas = "https://schema.management.azure.com/schemas/2018-05-01";
    template(resources).and("$schema", format!("{schemas}/subscriptionDeploymentTemplate.json#"))
}

/// The declaration of the resource at `path`.
pub fn resource(path: &str, properties: Value) -> Value {
    let id = id(path);
    let declared = json!({
        "type": id.resource_type(),
        "apiVersion": "2023-05-01",
        "name": id.full_name(),
        "properties": properties,
    });
    match id.parent().filter(|parent| *parent != group()) {
        None if id.resource_type().starts_with("Microsoft.Authorization/") => declared,
        None => declared.and("location", LOCATION),
        Some(parent) if id.full_name() == id.name() => declared.and("scope", parent.as_str()),
        Some(_) => declared,
    }
}

pub fn module(name: &str, parameters: Value, template: Value) -> Value {
    let options = json!({"scope": "inner"});
    let properties = json!({
        "mode": "Incremental",
        "expressionEvaluationOptions": options,
        "parameters": parameters,
        "template": template,
    });
    json!({
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "name": name,
        "properties": properties,
    })
}

pub fn vault(name: &str) -> Value {
    resource(
        &format!("KeyVault/vaults/{name}"),
        json!({"tenantId": TENANT, "sku": {"family": "A", "name": "standard"}}),
    )
}

pub fn storage(name: &str) -> Value {
    resource(&format!("Storage/storageAccounts/{name}"), json!({}))
        .and("kind", "StorageV2")
        .and("sku", json!({"name": "Standard_LRS"}))
}

pub fn address(name: &str) -> Value {
    resource(
        &format!("Network/publicIPAddresses/{name}"),
        json!({"publicIPAllocationMethod": "Static"}),
    )
}

pub fn identity(name: &str) -> Value {
    resource(&format!("ManagedIdentity/userAssignedIdentities/{name}"), json!({}))
}

pub fn network(name: &str, subnets: &[&str]) -> Value {
    let subnet = |(index, name): (usize, &&str)| {
        json!({
            "name": name,
            "properties": {"addressPrefix": format!("10.0.{index}.0/24")},
        })
    };
    let subnets: Vec<Value> = subnets.iter().enumerate().map(subnet).collect();
    resource(
        &format!("Network/virtualNetworks/{name}"),
        json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}, "subnets": subnets}),
    )
}

pub fn site(name: &str) -> Value {
    resource(&format!("Web/sites/{name}"), json!({"serverFarmId": id("Web/serverfarms/plan")}))
        .after(&["Web/serverfarms/plan"])
}

pub fn site_plan() -> Value {
    resource("Web/serverfarms/plan", json!({})).and("sku", json!({"name": "B1"}))
}

pub fn principal_of(identity: &str) -> String {
    format!(
        "[reference('{}', '2023-01-31').principalId]",
        id(&format!("ManagedIdentity/userAssignedIdentities/{identity}"))
    )
}

/// A GUID that ends in this number.
pub fn guid(number: u32) -> String {
    format!("aaaaaaaa-0000-0000-0000-{number:012}")
}

pub fn assignment(number: u32, principal: &str) -> Value {
    resource(
        &format!("Authorization/roleAssignments/{}", guid(number)),
        json!({"roleDefinitionId": READER, "principalId": principal}),
    )
}

pub trait Declaration: Sized {
    /// With one more field.
    fn and(self, key: &str, value: impl Into<Value>) -> Value;

    fn after(self, paths: &[&str]) -> Value {
        self.and("dependsOn", paths.iter().map(|path| id(path).to_string()).collect::<Value>())
    }
}

impl Declaration for Value {
    fn and(mut self, key: &str, value: impl Into<Value>) -> Value {
        self[key] = value.into();
        self
    }
}

pub fn resource_group(name: &str) -> Value {
    json!({
        "type": "Microsoft.Resources/resourceGroups",
        "apiVersion": "2022-09-01",
        "name": name,
        "location": LOCATION,
    })
}
