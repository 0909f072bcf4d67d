//! The search of untouched groups for other owners, which a run among many groups makes only once.

use armplan_format::{BlockerKind, Decision, Request, State};
use armplan_tests::*;
use serde_json::{Value, json};

const MANY: usize = 12;
const GONE: &str = "Network/publicIPAddresses/gone";

/// With `gone` applied, and a request that removes it.
fn beside_groups(count: usize) -> (World, Request) {
    let world = World::default();
    world.make_groups(count);
    world.apply(&world.declare(json!([address("kept"), address("gone")])));
    let request = world.declare(json!([address("kept")]));
    (world, request)
}

/// A workload whose record lies in another group writes these into ours.
fn claim_from_afar(world: &World, resources: Value) {
    let across = module("across", json!({}), template(resources));
    world.write("far.json", &template(json!([across.and("resourceGroup", group().name())])));
    world.apply(&request("far.json").job(|job| {
        job.target.resource_group = Some("rg-other0".into());
        job.target.name = Some("far".into());
    }));
}

/// The same, and then someone tidies its module's deployment out of our group's history.
fn claim_without_trace(world: &World, resources: Value) {
    claim_from_afar(world, resources);
    world.sim.remove(id("Resources/deployments/across").as_str());
}

#[test]
fn a_few_are_searched_before_the_deployment_and_after_and_many_only_after() {
    for (groups, lists) in [(3, 4), (MANY, 2)] {
        let (world, request) = beside_groups(groups);
        let log = world.requests_of(|| world.apply_at_once(&request));
        assert_eq!(log.iter().filter(|call| call.path.contains("/rg-other0/")).count(), lists);
        assert!(!world.has(GONE));
    }
}

#[test]
fn an_owner_there_blocks_with_or_without_a_review() {
    let (world, request) = beside_groups(MANY);
    claim_without_trace(&world, json!([address("gone")]));
    assert!(blockers(&world.plan(&request), "gone").contains(&BlockerKind::OtherOwner));
    assert_eq!(row(&world.run(&request), "gone").state, State::Blocked);
    assert_eq!(row(&world.run_at_once(&request, || {}).unwrap(), "gone").state, State::Blocked);
    assert!(world.has(GONE));
}

#[test]
fn so_does_one_that_comes_after_the_review() {
    let (world, request) = beside_groups(MANY);
    let plan = world.plan(&request);
    claim_without_trace(&world, json!([address("gone")]));
    assert_eq!(row(&world.carry_out(&request, &plan).unwrap(), "gone").state, State::Blocked);
    assert!(world.has(GONE));
}

#[test]
fn a_delete_that_follows_no_deployment_has_them_searched_first() {
    let (world, request) = beside_groups(MANY);
    claim_without_trace(&world, json!([address("gone")]));
    for request in [request.deciding(Decision::DeleteFirst, id(GONE)), destroy()] {
        world.run_at_once(&request, || {});
        assert!(world.has(GONE));
    }
}

#[test]
fn so_does_one_that_the_deployment_itself_would_make() {
    let world = World::default();
    world.make_groups(MANY);
    world.apply(&world.declare(json!([network("hub", &["apps", "data"])])));
    let subnet = "Network/virtualNetworks/hub/subnets/data";
    claim_without_trace(&world, json!([resource(subnet, json!({}))]));
    let request = world.declare(json!([network("hub", &["apps"])]));
    assert!(blockers(&world.plan(&request), "data").contains(&BlockerKind::OtherOwner));
    assert!(world.run_at_once(&request, || {}).is_none());
    assert!(world.has(subnet));
}

#[test]
fn the_plan_of_such_a_run_names_a_far_owner_once_a_sign_of_it_is_near() {
    let (world, request) = beside_groups(MANY);
    claim_from_afar(&world, json!([address("gone")]));
    let receipt = world.run_at_once(&request, || {}).unwrap();
    assert!(row(&receipt, "gone").message.as_ref().is_some_and(|it| it.contains("`far`")));
}
