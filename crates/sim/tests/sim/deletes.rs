use serde_json::json;

use crate::{Azure, group, id, with};

#[test]
fn what_is_in_use_is_refused_until_its_user_is_gone() {
    let cases = [
        ("Network/networkInterfaces/a", "Compute/virtualMachines/u", "NicInUse"),
        (
            "Network/publicIPAddresses/a",
            "Network/networkInterfaces/u",
            "PublicIPAddressCannotBeDeleted",
        ),
        (
            "Network/virtualNetworks/v/subnets/a",
            "Network/privateEndpoints/u",
            "InUseSubnetCannotBeDeleted",
        ),
        (
            "Network/networkSecurityGroups/a",
            "Network/networkInterfaces/u",
            "InUseNetworkSecurityGroupCannotBeDeleted",
        ),
        (
            "Network/routeTables/a",
            "Network/virtualNetworks/v/subnets/u",
            "InUseRouteTableCannotBeDeleted",
        ),
        (
            "Network/natGateways/a",
            "Network/virtualNetworks/v/subnets/u",
            "InUseNatGatewayCannotBeDeleted",
        ),
        ("Compute/disks/a", "Compute/virtualMachines/u", "OperationNotAllowed"),
        ("Web/serverfarms/a", "Web/sites/u", "Conflict"),
        (
            "Network/privateDnsZones/a",
            "Network/privateDnsZones/a/virtualNetworkLinks/u",
            "CannotDeleteResource",
        ),
        ("Cdn/profiles/p/originGroups/a", "Cdn/profiles/p/afdEndpoints/e/routes/u", "BadRequest"),
        ("App/managedEnvironments/a", "App/containerApps/u", "ManagedEnvironmentHasContainerApps"),
    ];
    for (used, user, code) in cases {
        let azure = Azure::new();
        azure.sim.put(&id(used), json!({}));
        azure.sim.put(&id(user), with(json!({ "uses": [{ "id": id(used).to_uppercase() }] })));
        assert_eq!(azure.delete(&id(used)).code(), code);
        assert_eq!(azure.delete(&id(user)).status, 200);
        azure.wait(5);
        assert_eq!(azure.delete(&id(used)).status, 200, "{used}");
    }
}

#[test]
fn the_last_site_takes_its_plan_and_its_subnet_link_lingers() {
    for (query, plan_stays) in [("", false), ("?deleteEmptyServerFarm=false", true)] {
        let azure = Azure::new();
        let (plan, vnet) = (id("Web/serverfarms/p"), id("Network/virtualNetworks/v"));
        let subnet = format!("{vnet}/subnets/s");
        azure.sim.put(&plan, json!({}));
        azure.sim.put(&subnet, json!({}));
        azure.sim.put(
            &id("Web/sites/w"),
            with(json!({ "serverFarmId": plan, "virtualNetworkSubnetId": subnet })),
        );
        azure.delete(&id(&format!("Web/sites/w{query}")));
        assert_eq!(azure.sim.get(&plan).is_some(), plan_stays);
        assert_eq!(azure.delete(&vnet).code(), "InUseSubnetCannotBeDeleted");
        azure.wait(2);
        assert_eq!(azure.delete(&vnet).status, 200);
    }
}

#[test]
fn a_vm_leaves_its_disk_unless_told_otherwise() {
    for (option, disks_left) in [("Detach", 1), ("Delete", 0)] {
        let azure = Azure::new();
        let vm = id("Compute/virtualMachines/vm");
        azure.put(&vm, with(json!({ "storageProfile": { "osDisk": { "deleteOption": option } } })));
        assert_eq!(azure.list(&id("Compute/disks"))[0]["managedBy"], vm);
        azure.delete(&vm);
        assert_eq!(azure.list(&id("Compute/disks")).len(), disks_left);
    }
}

#[test]
fn undeletable_types_refuse_each_in_their_own_way() {
    let azure = Azure::new();
    let refusal = |rest| {
        azure.sim.put(&id(rest), json!({}));
        azure.delete(&id(rest))
    };
    assert_eq!(
        refusal("KeyVault/vaults/v/secrets/s").outcome(),
        (400, "DisallowedResourceOperation")
    );
    assert_eq!(refusal("Storage/storageAccounts/abc/blobServices/default").status, 405);
    assert!(refusal("Web/sites/w/config/web").body.as_str().unwrap().starts_with('<'));
    assert_eq!(refusal("Security/pricings/VirtualMachines").status, 400);
    assert_eq!(refusal("Web/sites/w/config/backup").status, 200);
}

#[test]
fn locks_reach_up_and_down() {
    let azure = Azure::new();
    let subnet = id("Network/virtualNetworks/v/subnets/s");
    let lock = format!("{subnet}/providers/Microsoft.Authorization/locks/l");
    azure.sim.put(&lock, json!({ "properties": { "level": "ReadOnly" } }));
    assert_eq!(azure.names(&id("Authorization/locks")), ["l"]);
    assert!(azure.names(&id("Authorization/locks?$filter=atScope()")).is_empty());
    assert_eq!(azure.put(&subnet, json!({})).code(), "ScopeLocked");
    assert_eq!(azure.delete(&group()).outcome(), (409, "ScopeLocked"));
    assert_eq!(azure.delete(&lock).status, 200);
    assert_eq!(azure.delete(&group()).status, 200);
    assert_eq!(azure.delete(&group()).code(), "ResourceGroupNotFound");
}

#[test]
fn a_group_loses_what_it_can_and_names_the_survivors() {
    let azure = Azure::new();
    let address = id("Network/publicIPAddresses/ip");
    azure.sim.put(&address, json!({}));
    azure.sim.put(&id("KeyVault/vaults/v/secrets/s"), json!({}));
    azure.sim.put(
        &format!("{}2/providers/Microsoft.Network/networkInterfaces/n", group()),
        with(json!({ "ip": address })),
    );
    let blocked = azure.delete(&group());
    assert_eq!(blocked.outcome(), (409, "ResourceGroupDeletionBlocked"));
    assert_eq!(blocked.body["Error"]["Details"][0]["Target"], address);
    assert_eq!(azure.names(&format!("{}/resources", group())), ["ip"]);
}

#[test]
fn an_image_template_is_stuck_once_its_identity_is_gone() {
    let azure = Azure::new();
    let (identity, image) = (
        id("ManagedIdentity/userAssignedIdentities/i"),
        id("VirtualMachineImages/imageTemplates/t"),
    );
    azure.sim.put(&identity, json!({}));
    azure.sim.put(&image, json!({ "identity": { "userAssignedIdentities": { &identity: {} } } }));
    azure.delete(&identity);
    assert_eq!(azure.delete(&image).status, 409);
}
