//! What leaves a template that goes on naming it.

use armplan_format::BlockerKind;
use armplan_tests::*;
use serde_json::json;

use crate::identity::with_values;

#[test]
fn a_vault_that_a_parameter_takes_a_secret_from_is_held() {
    let world = World::default();
    let vault = "KeyVault/vaults/kv-shop";
    world.apply(&world.declare(json!([resource(vault, json!({})), address("a")])));
    let declared = json!({"word": {"type": "securestring"}});
    world.write("main.json", &template(json!([address("a")])).and("parameters", declared));
    let reference = json!({"keyVault": {"id": id(vault)}, "secretName": "word"});
    let values = json!({"word": {"reference": reference}});
    let plan = world.plan(&with_values(&world, request("main.json"), "p.json", values));
    let blockers = &change(&plan, "kv-shop").blockers;
    assert!(blockers[0].message.contains("takes a secret from it"), "{blockers:?}");
}

#[test]
fn a_child_that_moves_into_a_list_of_another_name_is_held() {
    let world = World::default();
    let profile = "Network/trafficManagerProfiles/shop";
    let child = |name: &str| {
        resource(&format!("{profile}/externalEndpoints/{name}"), json!({})).after(&[profile])
    };
    world.apply(&world.declare(json!([resource(profile, json!({})), child("web"), child("old")])));
    let listing = resource(profile, json!({"endpoints": [{"name": "web"}]}));
    let plan = world.plan(&world.declare(json!([listing])));
    assert_eq!(blockers(&plan, "web"), [BlockerKind::NeedsConsent]);
    assert!(change(&plan, "old").runs());
}

#[test]
fn a_child_that_becomes_a_property_of_its_parent_is_held() {
    let server = "Sql/servers/sql-shop";
    let admin = json!({"administratorType": "ActiveDirectory", "login": "dba"});
    let child = resource(&format!("{server}/administrators/ActiveDirectory"), admin.clone());
    for (properties, is_held) in [(json!({"administrators": admin}), true), (json!({}), false)] {
        let world = World::default();
        let apart = json!([resource(server, json!({})), child.clone().after(&[server])]);
        world.apply(&world.declare(apart));
        let plan = world.plan(&world.declare(json!([resource(server, properties)])));
        assert_eq!(change(&plan, "ActiveDirectory").runs(), !is_held);
    }
}

#[test]
fn a_sites_network_that_becomes_its_property_is_held() {
    let (site, subnet) = ("Web/sites/shop", id("Network/virtualNetworks/hub/subnets/apps"));
    let world = World::default();
    let child = resource(&format!("{site}/networkConfig/virtualNetwork"), json!({}));
    world.apply(&world.declare(json!([resource(site, json!({})), child.after(&[site])])));
    let joined = resource(site, json!({"virtualNetworkSubnetId": subnet}));
    let plan = world.plan(&world.declare(json!([joined])));
    assert_eq!(blockers(&plan, "virtualNetwork"), [BlockerKind::NeedsConsent]);
}

#[test]
fn a_store_whose_id_stands_within_a_longer_text_is_held() {
    let store = id("Storage/storageAccounts/stshop");
    for (text, is_held) in [
        (format!("ResourceId={store};"), true),
        (format!("workspace(\"{store}\").Heartbeat"), true),
        (format!("https://portal.azure.com/#resource{store}/overview"), true),
        (json!({"ids": [store]}).to_string(), true),
        (format!("ResourceId={store}2;"), false),
    ] {
        let world = World::default();
        let user = address("ip").and("properties", json!({"setting": text}));
        world.apply(&world.declare(json!([storage("stshop"), user])));
        let plan = world.plan(&world.declare(json!([user])));
        assert_eq!(change(&plan, "stshop").runs(), !is_held, "{text}");
    }
}

#[test]
fn a_service_whose_host_is_still_named_is_held() {
    for (kind, host) in [
        ("ApiManagement/service", "https://shop.azure-api.net/orders"),
        ("CognitiveServices/accounts", "https://shop.openai.azure.com/"),
        ("Cache/redisEnterprise", "shop.westeurope.redisenterprise.cache.azure.net:10000"),
        ("Devices/IotHubs", "HostName=shop.azure-devices.net"),
        ("DocumentDB/mongoClusters", "mongodb+srv://shop.global.mongocluster.cosmos.azure.com"),
        ("Kusto/clusters", "https://shop.westeurope.kusto.windows.net"),
        ("SignalRService/signalR", "Endpoint=https://shop.service.signalr.net;Version=1.0;"),
        ("Synapse/workspaces", "shop.sql.azuresynapse.net"),
        ("Web/sites", "https://shop.azurewebsites.net/health"),
    ] {
        let world = World::default();
        let user = address("ip").and("properties", json!({"setting": host}));
        world.apply(&world.declare(json!([resource(&format!("{kind}/shop"), json!({})), user])));
        let plan = world.plan(&world.declare(json!([user])));
        assert_eq!(blockers(&plan, "shop"), [BlockerKind::NeedsConsent], "{kind}");
    }
}

#[test]
fn what_api_management_also_knows_by_a_declared_id_is_held() {
    for (then, now, is_held) in [
        ("apis/orders", "apis/orders;rev=1", true),
        ("apis/orders;rev=1", "apis/orders", true),
        ("properties/orders", "namedValues/orders", true),
        ("apis/orders;rev=1", "apis/orders;rev=2", false),
    ] {
        let world = World::default();
        world.make("ApiManagement/service/api", json!({}));
        let path = |child: &str| format!("ApiManagement/service/api/{child}");
        let with = |child| world.declare(json!([address("ip"), resource(&path(child), json!({}))]));
        world.apply(&with(then));
        world.run(&with(now));
        assert_eq!(world.has(&path(then)), is_held, "{then} to {now}");
    }
}
