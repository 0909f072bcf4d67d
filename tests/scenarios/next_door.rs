//! A resource moves to another workload's files, and the one that it leaves is applied first.

use armplan_format::{Decision, Request, State};
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::with_values;

const MAIN: &str = "param names array\nparam suffix string = ''\n\
    resource all 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
    [for name in names: { name: '${name}${suffix}' }]";

/// The workload `team`, whose parameter file lists these names.
fn listing(world: &World, team: &str, names: Value) -> Request {
    world.files.borrow_mut().insert("main.bicep", MAIN);
    let values = json!({"names": {"value": names}});
    with_values(world, request("main.bicep").named(team), &format!("{team}.json"), values)
}

#[test]
fn an_item_that_has_moved_to_another_workloads_file_is_held_and_a_removal_beside_it_is_not() {
    let world = World::default();
    world.apply(&listing(&world, "red", json!(["a", "gone", "moved"])));
    world.apply(&listing(&world, "blue", json!(["b"])));
    let (red, blue) =
        (listing(&world, "red", json!(["a"])), listing(&world, "blue", json!(["b", "moved"])));
    assert!(change(&world.plan(&red), "moved").blockers[0].message.contains("to blue.json"));
    assert_eq!(row(&world.run(&red), "moved").state, State::Held);
    world.apply(&blue);
    world.apply(&red.deciding(Decision::Detach, id("Network/publicIPAddresses/moved")));
    assert_eq!(world.names(), ["a", "b", "moved"]);
}

#[test]
fn the_other_workload_is_evaluated_with_what_was_typed_for_it() {
    let world = World::default();
    world.apply(&listing(&world, "red", json!(["a", "b"])));
    world.apply(&listing(&world, "blue", json!(["a", "b"])).with("suffix", "-blue"));
    world.apply(&listing(&world, "red", json!(["a"])));
    assert_eq!(world.names(), ["a", "a-blue", "b-blue"]);
}
