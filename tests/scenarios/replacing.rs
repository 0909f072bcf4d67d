//! A new name makes a new, empty resource.

use armplan_format::{BlockerKind, Decision, State};
use armplan_tests::*;
use serde_json::json;

use crate::identity::staged;

#[test]
fn a_new_name_needs_consent_unless_the_type_is_known_to_keep_nothing() {
    let types = [
        ("DBforPostgreSQL/serverGroupsv2", false),
        ("Cache/redisEnterprise", false),
        ("Monitor/accounts", false),
        ("Compute/virtualMachines", false),
        ("Network/dnsZones", false),
        ("Web/sites", false),
        ("NotYetInvented/things", false),
        ("Insights/workbooks", false),
        ("Network/routeTables", true),
        ("Portal/dashboards", true),
    ];
    for (kind, runs) in types {
        let world = World::default();
        let with = |name: &str| {
            world.declare(json!([address("ip"), resource(&format!("{kind}/{name}"), json!({}))]))
        };
        world.apply(&with("orders"));
        assert_eq!(change(&world.plan(&with("order")), "orders").runs(), runs, "{kind}");
        let removed = world.plan(&world.declare(json!([address("ip")])));
        assert!(change(&removed, "orders").runs(), "{kind}");
    }
}

#[test]
fn going_back_to_the_earlier_name_is_a_replacement_too() {
    let world = World::default();
    let with = |name: &str| world.declare(json!([address("ip"), storage(name)]));
    world.apply(&with("stshop"));
    for name in ["stshop2", "stshop", "stshop", "stshop2", "stshop"] {
        world.run(&with(name));
        assert_eq!(world.names(), ["ip", "stshop", "stshop2"], "{name}");
    }
    assert_eq!(blockers(&world.plan(&with("stshop")), "stshop2"), [BlockerKind::NeedsConsent]);
    world.apply(&with("stshop").deciding(Decision::Delete, id("Storage/storageAccounts/stshop2")));
    assert_eq!(world.names(), ["ip", "stshop"]);
}

#[test]
fn the_plan_says_that_a_name_of_the_moment_will_need_consent() {
    let world = World::default();
    let mut text = template(json!([storage("[concat('st', uniqueString(parameters('now')))]")]));
    text["parameters"] = json!({"now": {"type": "string", "defaultValue": "[utcNow()]"}});
    world.write("main.json", &text);
    world.apply(&request("main.json"));
    let plan = world.plan(&request("main.json"));
    let blocker = plan.changes.iter().flat_map(|change| &change.blockers).next().unwrap();
    assert_eq!((blocker.kind, blocker.remedy), (BlockerKind::Unsettled, Some(Decision::Delete)));
    assert!(blocker.message.contains("consent by name"), "{}", blocker.message);
}

#[test]
fn an_item_that_leaves_a_loop_is_not_said_to_be_replaced() {
    let world = World::default();
    let text = "param names array\nresource all 'Microsoft.Storage/storageAccounts@2023-01-01' = \
                [for name in names: { name: name, location: 'westeurope' }]";
    world.files.borrow_mut().insert("main.bicep", text);
    let with = |names: &str| request("main.bicep").with("names", names);
    world.apply(&with(r#"["orders", "stock"]"#));
    let is_replaced = |names| world.plan(&with(names)).to_json().contains("takes its place");
    assert!(!is_replaced(r#"["orders"]"#));
    assert!(is_replaced(r#"["orders", "sales"]"#));
}

#[test]
fn another_type_of_store_under_the_same_name_is_a_replacement() {
    let world = World::default();
    let server = |kind: &str| {
        let resource_type = format!("Microsoft.DBforPostgreSQL/{kind}");
        json!([{"type": resource_type, "apiVersion": "2022-12-01", "name": "shop"}])
    };
    world.apply(&world.declare(server("servers")));
    for _ in 0..2 {
        assert!(!world.run(&world.declare(server("flexibleServers"))).succeeded);
        assert_eq!(world.names(), ["shop", "shop"]);
    }
}

#[test]
fn a_switch_from_one_store_to_its_next_version_is_a_replacement() {
    for (next, runs) in [("stshop2", false), ("stlogs", true)] {
        let world = World::default();
        world.apply(&world.declare(json!([storage("stshop")])));
        let switched = json!([storage("stshop").and("condition", false), storage(next)]);
        assert_eq!(change(&world.plan(&world.declare(switched)), "stshop").runs(), runs);
    }
}

#[test]
fn a_declaration_that_has_moved_next_door_and_gives_another_name_there_is_a_replacement() {
    let computed = "[concat('st', parameters('brand'))]";
    let cases = [
        (computed, computed, "data.json", false),
        ("stshop", "stsohp", "data.json", false),
        ("stshop", "stimages", "data.json", true),
        // That is another stage of the same template.
        (computed, computed, "main.json", true),
    ];
    for (name, moved_name, path, runs) in cases {
        let world = World::default();
        let main = |resources| staged(&world, "main.json", resources).with("brand", "shop");
        world.apply(&main(json!([address("ip"), storage(name)])));
        let other = staged(&world, path, json!([storage(moved_name)]));
        world.apply(&other.job(|job| job.workload = Some("data".into())));
        let plan = world.plan(&main(json!([address("ip")])));
        assert_eq!(change(&plan, "stshop").runs(), runs, "{moved_name} in {path}");
    }
}

#[test]
fn a_new_name_for_an_unknown_child_of_a_store_needs_consent() {
    let cloud = "AVS/privateClouds/main";
    let world = World::default();
    let with = |name: &str| {
        let cluster = resource(&format!("{cloud}/clusters/{name}"), json!({})).after(&[cloud]);
        world.declare(json!([resource(cloud, json!({})), cluster]))
    };
    world.apply(&with("shop"));
    assert_eq!(blockers(&world.plan(&with("shpo")), "shop"), [BlockerKind::NeedsConsent]);
}

#[test]
fn a_namesake_or_a_kindred_store_of_another_type_is_a_replacement_too() {
    for (then, now) in [
        ("Network/dnsZones/shop.com", "Network/privateDnsZones/shop.com"),
        ("Storage/storageAccounts/shop", "Storage/storageAcounts/shop"),
        ("DBforMySQL/servers/shop", "DBforMySQL/flexibleServers/flex-shop"),
    ] {
        let world = World::default();
        let with = |path| world.declare(json!([address("ip"), resource(path, json!({}))]));
        world.apply(&with(then));
        let plan = world.plan(&with(now));
        let old = plan.changes.iter().find(|it| it.id.known() == Some(&id(then))).unwrap();
        let (new_type, name) = now.rsplit_once('/').unwrap();
        let successor = format!("the Microsoft.{new_type} {name} replaces it");
        assert!(old.blockers[0].message.contains(&successor), "{:?}", old.blockers);
    }
}

#[test]
fn a_switch_to_a_store_that_is_only_used_is_a_replacement() {
    let user = |account: &str| {
        let target = id(&format!("Storage/storageAccounts/{account}"));
        address("ip").and("properties", json!({"target": target}))
    };
    for (used_before, runs) in [("stshop", false), ("stshpo", true)] {
        let world = World::default();
        world.apply(&world.declare(json!([storage("stshop"), user(used_before)])));
        let next = world.declare(json!([user("stshpo")]));
        for _ in 0..2 {
            world.run(&next);
            assert_eq!(world.has("Storage/storageAccounts/stshop"), !runs, "{used_before}");
        }
    }
}

#[test]
fn a_new_name_for_what_has_addresses_keys_or_versions_that_do_not_come_back_needs_consent() {
    for kind in [
        "Network/publicIPPrefixes",
        "Resources/templateSpecs",
        "App/containerApps",
        "App/managedEnvironments",
        "Cdn/profiles",
        "Compute/diskEncryptionSets",
        "DesktopVirtualization/hostPools",
        "EventGrid/topics",
        "Web/certificates",
    ] {
        let world = World::default();
        let with = |name: &str| {
            world.declare(json!([address("ip"), resource(&format!("{kind}/{name}"), json!({}))]))
        };
        world.apply(&with("shop"));
        assert_eq!(blockers(&world.plan(&with("shpo")), "shop"), [BlockerKind::NeedsConsent]);
    }
}

#[test]
fn so_does_one_for_a_child_that_has_such_things() {
    for (parent, kind) in [
        ("ApiManagement/service/main", "subscriptions"),
        ("Automation/automationAccounts/main", "runbooks"),
        ("Cdn/profiles/main", "afdEndpoints"),
        ("EventHub/namespaces/main", "schemagroups"),
    ] {
        let world = World::default();
        let with = |name: &str| {
            let child = resource(&format!("{parent}/{kind}/{name}"), json!({})).after(&[parent]);
            world.declare(json!([resource(parent, json!({})), child]))
        };
        world.apply(&with("shop"));
        assert_eq!(blockers(&world.plan(&with("shpo")), "shop"), [BlockerKind::NeedsConsent]);
    }
}

#[test]
fn what_is_renamed_along_with_a_store_and_uses_it_waits_for_the_same_consent() {
    let world = World::default();
    let account = |name: &str| format!("Storage/storageAccounts/{name}");
    let with = |name: &str| {
        let link =
            json!({"name": "blob", "properties": {"privateLinkServiceId": id(&account(name))}});
        let links = json!({"privateLinkServiceConnections": [link]});
        let endpoint = resource(&format!("Network/privateEndpoints/pe-{name}"), links);
        let mut resources = Vec::from(["a", "b", "c"].map(address));
        resources.extend([storage(name), endpoint.after(&[&account(name)])]);
        world.declare(resources.into())
    };
    world.apply(&with("stshop"));
    let renamed = with("stshpo");
    for _ in 0..2 {
        assert_eq!(row(&world.run(&renamed), "pe-stshop").state, State::Held);
    }
    world.apply(&renamed.deciding(Decision::Delete, id(&account("stshop"))));
    assert_eq!(world.names(), ["a", "b", "c", "pe-stshpo", "stshpo"]);
}

#[test]
fn an_earlier_item_that_leaves_a_loop_by_index_does_not_take_the_last_ones_data() {
    for (teams, left) in [(["blog", "news"], 3), (["shop", "blog"], 2)] {
        let world = World::default();
        let for_teams = |teams: &[&str]| {
            let each = storage("[concat('data', copyIndex())]")
                .and("copy", json!({"name": "all", "count": teams.len()}))
                .and("tags", json!({"team": "[variables('teams')[copyIndex()]]"}));
            let main = template(json!([each])).and("variables", json!({"teams": teams}));
            world.write("main.json", &main);
            request("main.json")
        };
        world.apply(&for_teams(&["shop", "blog", "news"]));
        for _ in 0..2 {
            world.run(&for_teams(&teams));
            assert_eq!(world.names().len(), left, "{teams:?}");
        }
    }
}

#[test]
fn nor_does_it_in_modules_that_are_named_after_the_items_and_stamp_a_build() {
    let store = "param index int\nparam tags object\n\
        resource one 'Microsoft.Storage/storageAccounts@2023-01-01' = \
        { name: 'data${index}', tags: tags }";
    for (teams, left) in [("['blog', 'news']", 3), ("['shop', 'blog']", 2)] {
        let world = World::default();
        world.files.borrow_mut().insert("store.bicep", store);
        for (teams, build) in [("['shop', 'blog', 'news']", "41"), (teams, "42")] {
            let main = format!(
                "param build string\nmodule all 'store.bicep' = [for (team, index) in {teams}: \
                 {{ name: team, params: {{ index: index, tags: {{ team: team, ci: build }} }} }}]"
            );
            world.files.borrow_mut().insert("main.bicep", main);
            world.run(&request("main.bicep").with("build", build));
        }
        assert_eq!(world.names().len(), left, "{teams}");
    }
}

#[test]
fn a_group_does_not_wait_for_what_lies_in_the_one_that_it_has_replaced() {
    let world = World::default();
    let in_group = |group: &str| {
        let inside = module("app", json!({}), template(json!([address("ip")])))
            .and("resourceGroup", "[parameters('group')]")
            .and("dependsOn", json!(["[parameters('group')]"]));
        let main = subscription_template(json!([resource_group("[parameters('group')]"), inside]));
        world.write("main.json", &main.and("parameters", json!({"group": {"type": "string"}})));
        let main = request("main.json").with("group", group);
        main.job(|job| job.target.location = Some(LOCATION.into()))
    };
    world.apply(&in_group("rg-shop-01"));
    world.run(&in_group("rg-shop-02"));
    let plan = world.plan(&in_group("rg-shop-02").destroying());
    assert_eq!(blockers(&plan, "rg-shop-02"), []);
    assert!(!change(&plan, "rg-shop-01").runs());
}

#[test]
fn a_database_that_moves_to_another_kind_of_server_is_replaced_although_the_first_stays() {
    let (single, flexible) = ("DBforPostgreSQL/servers/old", "DBforPostgreSQL/flexibleServers/new");
    let orders =
        |server: &str| resource(&format!("{server}/databases/orders"), json!({})).after(&[server]);
    for switched_off in [vec![], vec![orders(single).and("condition", false)]] {
        let world = World::default();
        let mut all = vec![resource(single, json!({})), resource(flexible, json!({}))];
        world.apply(&world.declare(json!([all[0], all[1], orders(single)])));
        all.push(orders(flexible));
        all.extend(switched_off);
        let plan = world.plan(&world.declare(all.into()));
        let leaving = plan.changes.iter().find(|it| !it.blockers.is_empty()).unwrap();
        assert!(leaving.blockers[0].message.contains("new/orders replaces it"));
    }
}
