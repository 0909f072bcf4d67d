//! An apply that goes on from its plan's reads, when something comes in between.

use armplan_format::{Action, State};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::json;

const THEIRS: &str = "Storage/storageAccounts/stdata/blobServices/default/containers/theirs";

#[test]
fn reads_that_have_grown_old_are_made_again() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("stdata")])));
    world.run_at_once(&destroy(), || {
        world.make(THEIRS, json!({}));
        world.pass(15);
    });
    assert!(world.has(THEIRS));
}

#[test]
fn reads_from_before_another_run_are_made_again() {
    let world = World::default();
    world.apply(&world.declare(json!([address("one")])));
    let request = world.declare(json!([address("one"), address("two")]));
    let receipt = world.run_at_once(&request, || {
        world.sim.put(id("Network/publicIPAddresses/two").as_str(), address("two"));
        world.apply_at_once(&request);
        world.sim.clear_log();
    });
    assert!(receipt.is_some());
    assert_eq!(super::reads_of(&world.sim.log(), &id("Network/publicIPAddresses/two")), 1);
    assert_eq!(change(&world.plan(&destroy()), "two").action, Action::Detach);
}

#[test]
fn a_delete_after_a_deployment_still_rests_on_a_fresh_look() {
    let world = World::default();
    world.apply(&world.declare(json!([address("kept"), storage("stdata")])));
    let request = world.declare(json!([address("kept")]));
    let receipt = world.run_at_once(&request, || world.make(THEIRS, json!({}))).unwrap();
    assert_ne!(row(&receipt, "stdata").state, State::Deleted);
    assert!(world.has(THEIRS));
}

#[test]
fn a_read_that_failed_is_tried_again() {
    let world = World::default();
    let request = world.declare(json!([address("one")]));
    world.apply(&request);
    let refusal = Effect::error(403, "AuthorizationFailed", "No.");
    world.sim.inject(Fault::once(Method::Get, "/publicIPAddresses/one$", refusal));
    world.run_at_once(&request, || world.sim.clear_log());
    let reads = super::reads_of(&world.sim.log(), &id("Network/publicIPAddresses/one"));
    assert!(reads >= 1);
}
