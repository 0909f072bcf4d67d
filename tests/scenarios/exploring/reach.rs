//! Reading many scopes: Resource Graph with its pages, quota and lag, and what stands in for it.

use armplan_sim::Options;

use super::*;

const MANAGEMENT_GROUP: &str = "/providers/Microsoft.Management/managementGroups/mg-test";

fn put_things(world: &World, subscription: &str, count: usize) {
    for index in 0..count {
        let group = format!("/subscriptions/{subscription}/resourceGroups/rg-many");
        world.sim.put(&format!("{group}/providers/Example.Test/things/t{index}"), json!({}));
    }
    world.sim.settle();
}

fn things(found: &Inventory) -> usize {
    found.resources.iter().filter(|item| item.resource_type == "Example.Test/things").count()
}

#[test]
fn a_management_group_has_only_the_subscriptions_below_it() {
    let world = World::default();
    put_things(&world, &guid(1), 2);
    put_things(&world, &guid(2), 3);
    world.sim.put(&format!("{MANAGEMENT_GROUP}/subscriptions/{}", guid(1)), json!({}));
    let count = |scope: &str| things(&inventory_of(&world, &scope.parse().unwrap()).unwrap());
    assert_eq!((count(MANAGEMENT_GROUP), count("/")), (2, 5));

    refuse(&world, Method::Post, "Microsoft.ResourceGraph");
    assert_eq!((count(MANAGEMENT_GROUP), count("/")), (2, 5));
}

#[test]
fn every_page_is_read_although_the_quota_runs_out() {
    for hide_headers in [false, true] {
        let world = World::default();
        // Habits slow the reading down, so that the quota would never run out.
        world.sim.set_options(Options { hide_headers, ..Options::default() });
        put_things(&world, &guid(1), 1001);
        for _ in 0..9 {
            let found = inventory_of(&world, &ResourceId::tenant()).unwrap();
            assert_eq!((things(&found), found.unread), (1001, Vec::new()));
        }
        // Only where the quota's headers are hidden does it take a refusal to learn of it.
        assert_eq!(world.sim.log().iter().any(|call| call.status == 429), hide_headers);
    }
}

#[test]
fn where_resource_graph_refuses_the_lists_stand_in_and_that_is_said() {
    let world = World::default();
    world.make("Network/publicIPAddresses/idle", json!({}));
    world.make("Storage/storageAccounts/data", json!({}));
    let by_graph = inventory(&world);
    refuse(&world, Method::Post, "Microsoft.ResourceGraph");
    let by_lists = inventory(&world);
    assert_eq!(by_lists.resources, by_graph.resources);
    assert_eq!(Vec::from_iter(by_lists.unread.iter().map(|gap| &*gap.code)), ["graph"]);
}

#[test]
fn what_was_deployed_a_moment_ago_is_listed_although_resource_graph_lags() {
    let world = World::default();
    world.apply(&world.declare(json!([identity("applied")])));
    world.make("Storage/storageAccounts/byhand", json!({}));
    let found = inventory_of(&world, &group()).unwrap();
    let names = Vec::from_iter(found.resources.iter().map(|item| item.id.name()));
    assert_eq!(names, ["rg-test", "applied"]);
    assert_eq!(inventory(&world).resources.len(), 3);
}

#[test]
fn a_scope_that_is_not_there_is_an_error_and_not_empty() {
    let slip = format!("{}/resourceGroups/rg-tset", subscription()).parse().unwrap();
    assert!(inventory_of(&World::default(), &slip).unwrap_err().contains("does not exist"));
}

#[test]
fn a_cancel_ends_the_reading() {
    let world = World::new(Options { latency_ms: 1000, ..Options::default() });
    world.watcher.cancel.set(true);
    assert!(inventory_of(&world, &ResourceId::tenant()).unwrap_err().contains("cancelled"));
}
