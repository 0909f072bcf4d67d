//! An apply does what the review showed, and a plan shows no secret.

use armplan_format::{Action, Job, Request, State};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

fn with_password(world: &World, resource: Value) -> Request {
    let parameters = json!({"password": {"type": "securestring"}});
    world.write("main.json", &template(json!([resource])).and("parameters", parameters));
    request("main.json")
}

#[test]
fn an_idle_workload_is_not_deployed_beside_one_that_changes() {
    let world = World::default();
    let job =
        |name: &str| -> Job { request(&format!("{name}.json")).named(name).inputs.jobs.remove(0) };
    let both = Request::of(vec![job("busy"), job("idle")]);
    world.write("busy.json", &template(json!([address("a")])));
    world.write("idle.json", &template(json!([address("b")])));
    world.apply(&both);
    world.write("busy.json", &template(json!([address("a").and("tags", json!({"a": "b"}))])));
    world.sim.clear_log();
    world.apply(&both);

    let sent = |ending: &str| {
        world.sim.log().iter().any(|call| call.method == Method::Put && call.path.ends_with(ending))
    };
    assert!(sent("/deployments/busy") && !sent("/deployments/idle"));
}

#[test]
fn a_reviewed_tag_does_not_cover_another_whose_name_starts_like_it() {
    let world = World::default();
    let tagged = |env: &str| address("ip").and("tags", json!({"env": env, "environment": "x"}));
    world.apply(&world.declare(json!([tagged("one")])));
    let request = world.declare(json!([tagged("two")]));
    let plan = world.plan(&request);
    let drifted = tagged("one").and("tags", json!({"env": "one", "environment": "theirs"}));
    assert!(world.deploy_by_other_tool("theirs", template(json!([drifted]))));

    let refusal = world.carry_out(&request, &plan).unwrap_err();
    assert!(refusal.details[0].contains("tags.environment"), "{refusal}");
}

#[test]
fn a_rotated_password_is_deployed_and_a_generated_one_forces_nothing() {
    let world = World::default();
    let server = resource(
        "Sql/servers/sql",
        json!({
            "administratorLogin": "admin",
            "administratorLoginPassword": "[parameters('password')]",
        }),
    );
    let request = with_password(&world, server.clone());
    world.apply(&request.clone().with("password", "hunter2-one"));
    assert_eq!(world.apply(&request.clone().with("password", "hunter2-two")).deployments.len(), 1);

    let generated = json!({"password": {"type": "securestring", "defaultValue": "[newGuid()]"}});
    world.write("main.json", &template(json!([server])).and("parameters", generated));
    assert!(world.apply(&request).deployments.is_empty());
}

#[test]
fn a_secret_is_hidden_in_azures_old_value_too() {
    let world = World::default();
    let setting = |name: &str, value: &str| json!({"settings": [{"name": name, "value": value}]});
    world.make("Example/things/one", setting("old", "hunter2-one"));
    let renamed = resource("Example/things/one", setting("new", "[parameters('password')]"));
    let plan = world.plan(&with_password(&world, renamed).with("password", "hunter2-one"));
    assert!(!change(&plan, "one").diff.is_empty());
    assert!(!plan.to_json().contains("hunter2"), "{}", plan.to_json());
}

#[test]
fn the_receipt_of_an_offline_plan_calls_nothing_created_that_was_there() {
    let world = World::default();
    world.apply(&world.declare(json!([address("same")])));
    let request = world.declare(json!([address("same"), address("new")]));
    let receipt = world.carry_out(&request, &world.plan_offline(&request)).unwrap();
    let (same, new) = (row(&receipt, "same"), row(&receipt, "new"));
    assert_eq!((same.action, same.state), (Action::Unchanged, State::Skipped));
    assert_eq!((new.action, new.state), (Action::Create, State::Succeeded));
}
