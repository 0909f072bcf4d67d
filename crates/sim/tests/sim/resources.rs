use serde_json::json;

use crate::{Azure, group, id, with};

#[test]
fn absence_has_several_shapes() {
    let azure = Azure::new();
    azure.sim.put(&id("Sql/servers/s"), json!({}));
    assert_eq!(
        azure.get(&format!("{}2/providers/A.B/c/d", group())).code(),
        "ResourceGroupNotFound"
    );
    assert_eq!(azure.get(&id("Web/sites/w")).code(), "ResourceNotFound");
    assert_eq!(azure.get(&id("Web/sites/w/config/web")).code(), "ParentResourceNotFound");
    assert_eq!(azure.get(&id("Sql/servers/s/firewallRules/r")).body["code"], "NotFound");
    assert_eq!(azure.delete(&id("Sql/servers/s/firewallRules/r")).status, 204);
    assert_eq!(azure.names(&id("Sql/servers/s/databases")), ["master"]);
}

#[test]
fn a_site_respells_its_location_and_hides_its_settings() {
    let azure = Azure::new();
    let site = id("Web/sites/w");
    let config = json!({ "alwaysOn": true, "appSettings": [{ "name": "A", "value": "secret" }] });
    assert_eq!(azure.put(&site, with(json!({ "siteConfig": config }))).status, 200);
    let body = azure.get(&site).body;
    assert_eq!(body["location"], "West Europe");
    assert_eq!(body["properties"]["defaultHostName"], "w.azurewebsites.net");
    let web = azure.get(&format!("{site}/config/web")).body;
    assert_eq!(web["properties"]["alwaysOn"], true);
    assert!(!format!("{body}{web}").contains("secret"));
    assert_eq!(azure.get(&format!("{site}/config/appsettings")).status, 405);
    assert_eq!(
        azure.post(&format!("{site}/config/appsettings/list")).body["properties"],
        json!({ "A": "secret" })
    );
}

#[test]
fn a_put_drops_unlisted_subnets_and_keeps_peerings() {
    let azure = Azure::new();
    let vnet = id("Network/virtualNetworks/v");
    azure.put(&vnet, with(json!({ "subnets": [{ "name": "a" }, { "name": "b" }] })));
    azure.put(&format!("{vnet}/virtualNetworkPeerings/p"), json!({}));
    azure.put(&vnet, with(json!({})));
    assert_eq!(azure.names(&format!("{vnet}/subnets")), ["a", "b"]);
    azure.put(&vnet, with(json!({ "subnets": [{ "name": "a" }] })));
    assert_eq!(azure.sim.removed(), [format!("{vnet}/subnets/b").parse().unwrap()]);
    assert_eq!(azure.get(&vnet).body["properties"]["virtualNetworkPeerings"][0]["name"], "p");
    azure.sim.put(
        &id("Network/networkInterfaces/n"),
        with(json!({ "subnet": { "id": format!("{vnet}/subnets/a") } })),
    );
    assert_eq!(
        azure.put(&format!("{vnet}?api-version=2022-07-01"), with(json!({}))).code(),
        "InUseSubnetCannotBeDeleted"
    );
}

#[test]
fn some_things_are_fixed_at_creation() {
    let azure = Azure::new();
    let rule = id("Insights/scheduledQueryRules/r");
    azure.put(&rule, with(json!({ "scopes": ["a"] })));
    assert_eq!(azure.put(&rule, with(json!({ "scopes": ["b"] }))).status, 400);
    assert_eq!(azure.put(&rule, json!({ "location": "eastus" })).code(), "InvalidResourceLocation");
    let grant = |principal| {
        json!({
            "properties": { "roleDefinitionId": "/x/role", "principalId": principal },
        })
    };
    azure.put(&id("Authorization/roleAssignments/1"), grant("p"));
    assert_eq!(
        azure.put(&id("Authorization/roleAssignments/2"), grant("p")).code(),
        "RoleAssignmentExists"
    );
    assert_eq!(
        azure.put(&id("Authorization/roleAssignments/1"), grant("q")).code(),
        "RoleAssignmentUpdateNotPermitted"
    );
    let policy = "/subscriptions/s/providers/Microsoft.Authorization/policyDefinitions/p";
    azure.put(policy, json!({ "properties": { "parameters": { "a": { "type": "String" } } } }));
    assert_eq!(
        azure.put(policy, json!({ "properties": {} })).code(),
        "InvalidPolicyParameterUpdate"
    );
}

#[test]
fn a_deleted_vault_keeps_its_name_until_it_is_purged() {
    let azure = Azure::new();
    let vault = id("KeyVault/vaults/kv");
    let born = azure.put(&vault, with(json!({}))).body["systemData"]["createdAt"].clone();
    assert_eq!(azure.put(&vault, with(json!({}))).body["systemData"]["createdAt"], born);
    azure.delete(&vault);
    assert_eq!(azure.put(&vault, with(json!({}))).code(), "ConflictError");
    let deleted = azure.list(&format!(
        "/subscriptions/{}/providers/Microsoft.KeyVault/deletedVaults",
        crate::SUBSCRIPTION
    ));
    assert_eq!(azure.post(&format!("{}/purge", deleted[0]["id"].as_str().unwrap())).status, 202);
    let reborn = azure.put(&vault, with(json!({})));
    assert_eq!(reborn.status, 200);
    assert_ne!(reborn.body["systemData"]["createdAt"], born);
}

#[test]
fn the_tags_resource_is_a_view_of_all_tags() {
    let azure = Azure::new();
    azure.put(&id("Resources/tags/default"), json!({ "properties": { "tags": { "a": "1" } } }));
    assert_eq!(azure.get(&group()).body["tags"], json!({ "a": "1" }));
    azure.delete(&id("Resources/tags/default"));
    assert_eq!(azure.get(&group()).body["tags"], json!({}));
}
