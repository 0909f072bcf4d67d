//! A delete may come from no edit: from a group's tags, or a deployment's name or location.

use armplan_format::{BlockerKind, Decision, State};
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::{only_if, staged};

fn tag_group(world: &World, tags: Value) {
    world.sim.put(group().as_str(), json!({"location": LOCATION, "tags": tags}));
    world.pass(5);
}

const TIER_TAG: &str = "tryGet(resourceGroup().tags, 'tier')";

#[test]
fn a_delete_that_comes_from_the_groups_tags_is_held_whatever_else_has_changed() {
    let world = World::default();
    let backup = only_if(TIER_TAG, "gold", storage("backup"));
    tag_group(&world, json!({"tier": "gold"}));
    world.apply(&staged(&world, "main.json", json!([backup, address("a"), address("b")])));

    tag_group(&world, json!({"tier": "tin"}));
    let edited = staged(&world, "main.json", json!([backup, address("a")])).with("build", "2");
    let plan = world.plan(&edited);
    assert!(change(&plan, "backup").blockers[0].message.contains("the tag `tier` of rg-test"));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&edited), "backup").state, State::Held);
    }
    assert_eq!(world.names(), ["a", "backup"]);
    world.apply(&edited.deciding(Decision::Delete, id("Storage/storageAccounts/backup")));
    assert_eq!(world.names(), ["a"]);
}

#[test]
fn a_tag_of_the_group_does_not_drop_a_subnet_unasked() {
    let world = World::default();
    let mut net = network("net", &[]);
    let subnets = "createArray(createObject('name', 'gold'))";
    net["properties"]["subnets"] =
        format!("[if(equals({TIER_TAG}, 'gold'), {subnets}, createArray())]").into();
    let main = world.declare(json!([net]));
    tag_group(&world, json!({"tier": "gold"}));
    world.apply(&main);
    tag_group(&world, json!({"tier": "tin"}));
    assert_eq!(blockers(&world.plan(&main), "gold"), [BlockerKind::OtherEntryFile]);
}

#[test]
fn a_delete_that_comes_from_the_deployments_name_is_held() {
    let world = World::default();
    let main = world.declare(json!([only_if("deployment().name", "live", storage("backup"))]));
    let named = |name| main.clone().named(name).job(|job| job.workload = Some("shop".into()));
    world.apply(&named("live"));
    assert_eq!(row(&world.run(&named("trial")), "backup").state, State::Held);
    world.apply(&named("trial").consenting(|it| it.accept_other_file = true));
    assert!(world.names().is_empty());
}

#[test]
fn a_delete_that_comes_from_the_deployments_location_is_held() {
    let world = World::default();
    let declared = resource_group("rg-one");
    let declared = only_if("deployment().location", LOCATION, declared);
    world.write("main.json", &subscription_template(json!([declared])));
    let run = |name: &str, location: &str| {
        request("main.json").named(name).job(|job| {
            job.workload = Some("shop".into());
            job.target.location = Some(location.into());
        })
    };
    world.apply(&run("run-1", LOCATION));
    let plan = world.plan(&run("run-2", "eastus"));
    assert_eq!(blockers(&plan, "rg-one"), [BlockerKind::OtherEntryFile]);
}

#[test]
fn a_delete_that_comes_from_the_case_of_the_groups_name_is_held() {
    let world = World::default();
    let hashed = address("ip").and("name", "[concat('ip', uniqueString(resourceGroup().id))]");
    let main = world.declare(json!([hashed, address("a"), address("b")]));
    world.apply(&main);
    let shouted = main.job(|job| job.target.resource_group = Some("RG-TEST".into()));
    assert!(world.plan(&shouted).to_json().contains("the case of a name (it was `rg-test`)"));
    world.run(&shouted);
    assert_eq!(world.deletes_sent(), [""; 0]);
}

#[test]
fn other_surroundings_hold_no_delete_that_the_files_or_a_build_number_explain() {
    let world = World::default();
    let kept = only_if(TIER_TAG, "gold", address("kept"));
    let of_run = address("x").and("name", "[deployment().name]");
    let run = |name, resources| {
        world.declare(resources).named(name).job(|job| job.workload = Some("shop".into()))
    };
    tag_group(&world, json!({"tier": "gold", "owner": "ann"}));
    world.apply(&run("run-1-0a1b2c3", json!([kept, of_run, address("old")])));
    world.run(&run("run-2-f9e8d7c", json!([kept, of_run])).consenting(|it| it.no_delete = true));
    tag_group(&world, json!({"tier": "gold", "owner": "bob"}));
    world.apply(&run("run-3-abcdef1", json!([kept, of_run])));
    assert_eq!(world.names(), ["kept", "run-3-abcdef1"]);
}

#[test]
fn a_tag_that_may_be_a_secret_is_not_noted() {
    let world = World::default();
    tag_group(&world, json!({"tier": "gold", "apiToken": "hunter2"}));
    world.apply(&world.declare(json!([only_if(TIER_TAG, "gold", address("a"))])));
    let client = world.client();
    let record = world.clock.run(armplan_planner::export_record(&client, &group(), "main"));
    let record = format!("{record:?}");
    assert!(record.contains("gold") && !record.contains("hunter2"), "{record}");
}

#[test]
fn a_new_tag_that_switches_off_all_that_a_module_has_in_its_group_is_held() {
    let world = World::default();
    let backup = only_if(&format!("coalesce({TIER_TAG}, 'gold')"), "gold", storage("backup"));
    let inner =
        module("inner", json!({}), template(json!([backup]))).and("resourceGroup", "rg-test");
    world.write("main.json", &subscription_template(json!([inner])));
    let main = request("main.json").job(|job| job.target.resource_group = None);
    tag_group(&world, json!({"owner": "ann"}));
    world.apply(&main);
    tag_group(&world, json!({"owner": "ann", "tier": "tin"}));
    assert_eq!(blockers(&world.plan(&main), "backup"), [BlockerKind::OtherEntryFile]);
}
