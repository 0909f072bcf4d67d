//! A store that one workload owns, and another reads.

use armplan_format::{Decision, Request};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::json;

use crate::identity::with_values;

#[test]
fn a_store_that_another_workload_references_needs_consent_until_that_lets_go() {
    let world = World::default();
    let user = "resource data 'Microsoft.Storage/storageAccounts@2023-01-01' existing = {\n\
        name: 'data' }\n\
        resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' existing = { name: 'ip' }\n\
        resource own 'Microsoft.Network/publicIPAddresses@2023-05-01' = { name: 'own'\n\
        location: data.location, tags: { near: ip.location } }";
    world.files.borrow_mut().insert("app.bicep", user);
    let owner = world.declare(json!([storage("data"), address("ip")]));
    world.apply(&owner);
    world.apply(&request("app.bicep").named("app"));

    let plan = world.plan(&owner.clone().destroying());
    assert!(change(&plan, "data").blockers[0].message.contains("workload `app` references it"));
    assert!(change(&plan, "ip").runs());
    let consenting = owner.clone().deciding(Decision::Delete, id("Storage/storageAccounts/data"));
    assert!(change(&world.plan(&consenting.destroying()), "data").runs());
    world.apply(&request("app.bicep").named("app").destroying());
    world.apply(&owner.destroying());
    assert!(world.names().is_empty());
}

/// The workload `app`, whose site has the key of this account in a setting that Azure hides.
fn app_reading(world: &World, account: &str) -> Request {
    let key = format!("[listKeys('{}', '2023-01-01').keys[0].value]", id(&store(account)));
    let settings = json!({"siteConfig": {"appSettings": [{"name": "KEY", "value": key}]}});
    world.write("app.json", &template(json!([resource("Web/sites/app", settings)])));
    request("app.json").named("app")
}

fn store(name: &str) -> String {
    format!("Storage/storageAccounts/{name}")
}

/// `app` reads `stone`, which the request that is given back would take away.
fn with_reader(world: &World) -> Request {
    world.apply(&world.declare(json!([storage("stone"), storage("sttwo")])));
    world.apply(&app_reading(world, "stone"));
    world.declare(json!([storage("sttwo")]))
}

#[test]
fn a_switch_to_another_accounts_key_is_deployed_although_no_difference_shows() {
    let world = World::default();
    let removal = with_reader(&world);
    assert!(!world.plan(&app_reading(&world, "stone")).workloads[0].deploys);
    let switched = app_reading(&world, "sttwo");
    assert_eq!(world.apply(&switched).deployments.len(), 1);
    assert!(!world.plan(&switched).workloads[0].deploys);
    world.apply(&removal);
    assert!(!world.has(&store("stone")));
}

#[test]
fn a_reader_that_fails_to_switch_or_to_go_still_holds_its_store() {
    let world = World::default();
    let removal = with_reader(&world);
    let refuse =
        |method, path| world.sim.inject(Fault::once(method, path, Effect::error(400, "No", "No.")));
    let switched = app_reading(&world, "sttwo");
    refuse(Method::Put, "/deployments/app$");
    assert!(!world.run(&switched).succeeded);
    assert!(!change(&world.plan(&removal), "stone").runs());

    refuse(Method::Delete, "/sites/app$");
    assert!(!world.run(&destroy().named("app")).succeeded);
    assert!(!change(&world.plan(&removal), "stone").runs());

    assert_eq!(world.apply(&switched).deployments.len(), 1);
    assert!(change(&world.plan(&removal), "stone").runs());
}

#[test]
fn the_containers_of_a_store_that_is_held_wait_for_the_same_consent() {
    let world = World::default();
    let container = format!("{}/blobServices/default/containers/box", store("stone"));
    let inside = resource(&container, json!({})).after(&[&store("stone")]);
    world.apply(&world.declare(json!([storage("stone"), inside])));
    world.apply(&app_reading(&world, "stone"));
    world.run(&destroy());
    assert!(world.has(&container));
    world.apply(&destroy().deciding(Decision::Delete, id(&store("stone"))));
    assert_eq!(world.names(), ["app"]);
}

#[test]
fn a_vault_that_another_workload_takes_a_secret_from_is_held() {
    let world = World::default();
    let vault = "KeyVault/vaults/kv-shop";
    let secret = resource(&format!("{vault}/secrets/word"), json!({"value": "s3cr3t-word"}));
    world.apply(&world.declare(json!([resource(vault, json!({})), secret.after(&[vault])])));
    let declared = json!({"word": {"type": "securestring"}});
    world.write("app.json", &template(json!([address("ip")])).and("parameters", declared));
    let reference = json!({"keyVault": {"id": id(vault)}, "secretName": "word"});
    let values = json!({"word": {"reference": reference}});
    world.apply(&with_values(&world, request("app.json").named("app"), "p.json", values));
    assert!(!change(&world.plan(&destroy()), "kv-shop").runs());
}
