//! One past deployment: why it failed, and taking it over.

use armplan_azure::deployment_id;
use armplan_format::{Action, Request};
use armplan_planner::explore::TakenOver;

use super::*;

/// Puts its files in place of all others.
fn take_over(world: &World, id: &ResourceId, workload: Option<&str>) -> (Request, Vec<String>) {
    let TakenOver { files, job, withheld } =
        world.clock.run(explore::take_over(&world.client(), id, workload)).unwrap();
    world.files.replace(files.into_iter().collect());
    (Request::of(vec![job]), withheld)
}

#[test]
fn a_failure_shows_its_innermost_cause_and_what_was_made_before() {
    let world = World::default();
    world.sim.inject(Fault::always(
        Method::Put,
        "/second$",
        Effect::error(409, "Full", "No room."),
    ));
    let second = identity("second").and("dependsOn", json!(["first"]));
    let inner = module("inner", json!({}), template(json!([identity("first"), second])));
    world.deploy_by_other_tool("trial", template(json!([inner])));

    let id = deployment_id(&group(), "trial").unwrap();
    let outcome = world.clock.run(explore::outcome(&reader(&world), &id)).unwrap().unwrap();
    assert_eq!(Vec::from_iter(outcome.failures.iter().map(|it| &*it.code)), ["Full"]);
    let written = Vec::from_iter(outcome.written.iter().map(|it| (it.id.name(), it.succeeded)));
    assert_eq!(written, [("first", true), ("second", false)]);
}

#[test]
fn a_deployment_that_is_taken_over_changes_nothing_and_is_evidence_for_a_delete() {
    let world = World::default();
    world.deploy_by_other_tool("legacy", template(json!([identity("kept"), identity("dropped")])));
    let (request, _) = take_over(&world, &deployment_id(&group(), "legacy").unwrap(), None);
    assert_eq!(with_action(&world.plan(&request), Action::Unchanged), ["kept", "dropped"]);
    world.write("legacy.json", &template(json!([identity("kept")])));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["dropped"]);
}

#[test]
fn a_stack_is_taken_over_likewise() {
    let world = World::default();
    put_stack(&world, "base", json!([identity("kept"), identity("dropped")]));
    let (request, _) = take_over(&world, &stack_id(&group(), "base").unwrap(), None);
    world.write("base.json", &template(json!([identity("kept")])));
    world.apply(&request);
    assert_eq!(world.deletes_sent(), ["dropped"]);
}

#[test]
fn values_come_back_with_it_apart_from_secure_ones() {
    let world = World::default();
    let parameters = json!({"appName": {"type": "string"}, "key": {"type": "secureString"}});
    let resources = json!([identity("app").and("name", "[parameters('appName')]")]);
    world.write("main.json", &template(resources).and("parameters", parameters));
    world.apply(&request("main.json").with("appName", "shop").with("key", "hunter2hunter2"));

    let (request, withheld) =
        take_over(&world, &deployment_id(&group(), "main").unwrap(), Some("main"));
    assert_eq!(withheld, ["key"]);
    assert_eq!(with_action(&world.plan(&request.with("key", "any")), Action::Unchanged), ["shop"]);
}

#[test]
fn a_resource_shows_its_locks_and_hides_what_is_named_like_a_secret() {
    let world = World::default();
    world.make("Test/things/one", json!({"size": 3, "adminPassword": "hunter2hunter2"}));
    world.make("Authorization/locks/keep", json!({"level": "ReadOnly"}));
    let inspected = world.clock.run(explore::inspect(&reader(&world), &id("Test/things/one")));
    let body = inspected.body.unwrap().unwrap();
    assert!(body["properties"]["size"] == 3 && !body.to_string().contains("hunter2"));
    assert_eq!(inspected.locks.unwrap()[0].on, group());
}
