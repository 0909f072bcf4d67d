//! A long loop that depends on another. Its copies share one list of what they wait for.

use armplan_format::{Plan, Request};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

/// Its square is past the number of edges that the copies would get one by one.
const COUNT: usize = 101;

fn copies(name: &str, count: usize, depends_on: &[&str]) -> Value {
    address(name)
        .and("name", format!("[format('{name}{{0}}', copyIndex())]"))
        .and("copy", json!({"name": name, "count": count}))
        .and("dependsOn", json!(depends_on))
}

/// The loop that waits is declared first, so that no order comes about by itself.
fn declare(world: &World, count: usize) -> Request {
    world.declare(json!([copies("later", count, &["early"]), copies("early", count, &[])]))
}

#[track_caller]
fn assert_all_before<T: AsRef<str>>(names: &[T], first: &str, count: usize) {
    assert_eq!(names.len(), 2 * count);
    assert_eq!(names.iter().take_while(|name| name.as_ref().contains(first)).count(), count);
}

fn names(plan: &Plan) -> Vec<&str> {
    plan.changes.iter().filter_map(|change| Some(change.id.known()?.name())).collect()
}

#[test]
fn thousands_of_copies_are_planned_in_order() {
    let world = World::default();
    assert_all_before(&names(&world.plan_offline(&declare(&world, 4000))), "early", 4000);
}

#[test]
fn a_destroy_from_the_record_goes_backwards() {
    let world = World::default();
    world.apply(&declare(&world, COUNT));
    world.sim.clear_log();
    world.apply(&destroy());
    assert_all_before(&world.deletes_sent(), "later", COUNT);
}

#[test]
fn copies_that_are_no_longer_declared_keep_their_order() {
    let world = World::default();
    world.apply(&declare(&world, 2 * COUNT));
    world.sim.clear_log();
    world.apply(&declare(&world, COUNT));
    assert_all_before(&world.deletes_sent(), "later", COUNT);
}

#[test]
fn a_cycle_through_a_shared_wait_is_found() {
    let world = World::default();
    let cycles = [
        json!([copies("a", COUNT, &["b"]), copies("b", COUNT, &["a"])]),
        json!([copies("a", COUNT, &["b"]), copies("b", COUNT, &["a100"])]),
        json!([
            copies("b", COUNT, &["one"]),
            address("one").and("dependsOn", json!(["a7"])),
            copies("a", COUNT, &["b"])
        ]),
    ];
    for resources in cycles {
        let outcome = world.outcome(&world.declare(resources));
        assert!(outcome.diagnostics.iter().any(|it| it.code == "cycle"), "{outcome:?}");
    }
}

#[test]
fn no_copy_is_deployed_unless_all_that_it_waits_for_are() {
    let world = World::default();
    world.sim.inject(Fault::always(Method::Put, "/early100$", Effect::error(409, "No", "No.")));
    assert!(!world.run(&declare(&world, COUNT)).succeeded);
    assert_eq!(world.names().len(), COUNT - 1);
    assert!(world.names().iter().all(|name| name.starts_with("early")));
}
