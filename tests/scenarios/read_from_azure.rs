//! What a template reads from Azure may change with no edit, and take a resource out of it.

use armplan_format::{Action, Request, State};
use armplan_report::receipt_lines;
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::only_if;

#[test]
fn a_delete_that_comes_from_the_subscriptions_name_is_held() {
    let world = World::default();
    let subscription = format!("/subscriptions/{}", armplan_sim::SUBSCRIPTION);
    let rename = |name| world.sim.put(&subscription, json!({"displayName": name}));
    let main = world.declare(json!([only_if("subscription().displayName", "Shop", address("a"))]));
    rename("Shop");
    world.apply(&main);
    rename("sub-shop-001");
    let plan = world.plan(&main);
    assert!(change(&plan, "a").blockers[0].message.contains("(the subscription)"));
}

/// A module makes the address `backup` if the network `hub` has a tag, and `more` stands beside it.
fn by_the_hubs_tag(world: &World, more: &[&str]) -> Request {
    let hub = id("Network/virtualNetworks/hub");
    let tier = format!("[reference('{hub}', '2023-05-01', 'Full').tags.tier]");
    let inner = template(json!([only_if("parameters('tier')", "gold", address("backup"))]));
    let inner = inner.and("parameters", json!({"tier": {"type": "string"}}));
    let mut resources = vec![module("inner", json!({"tier": {"value": tier}}), inner)];
    resources.extend(more.iter().map(|name| address(name)));
    world.declare(resources.into())
}

#[test]
fn a_delete_that_rests_on_an_existing_resource_is_held_and_a_removal_beside_it_is_not() {
    let world = World::default();
    let tag_hub = |tier| {
        let body = network("hub", &[]).and("tags", json!({"tier": tier}));
        world.sim.put(id("Network/virtualNetworks/hub").as_str(), body);
        world.let_reads_catch_up();
    };
    tag_hub("gold");
    world.apply(&by_the_hubs_tag(&world, &["a", "b", "c"]));
    world.apply(&by_the_hubs_tag(&world, &["a", "b"]));
    assert_eq!(world.names(), ["a", "b", "backup", "hub"]);

    tag_hub("tin");
    let edited = by_the_hubs_tag(&world, &["a"]);
    assert!(change(&world.plan(&edited), "backup").blockers[0].message.contains("(hub)"));
    world.run(&edited);
    assert_eq!(world.names(), ["a", "backup", "hub"]);
    world.apply(&edited.consenting(|it| it.accept_other_file = true));
    assert_eq!(world.names(), ["a", "hub"]);
}

const SCRIPT: &str = "Resources/deploymentScripts/check";
const OTHER: &str = "Network/publicIPAddresses/check";

/// Declares `source`, and a module that makes `made` until that gives the output `exists`.
fn unless_it_exists(world: &World, source: &str, made: Value) -> Request {
    let outputs = format!("reference('{}', '2023-08-01')", id(source));
    let exists = format!("[string(coalesce(tryGet({outputs}, 'exists'), 'no'))]");
    let inner = template(json!([only_if("parameters('exists')", "no", made)]));
    let inner = inner.and("parameters", json!({"exists": {"type": "string"}}));
    let inner = module("inner", json!({"exists": {"value": exists}}), inner);
    world.declare(json!([resource(source, json!({})), inner.and("dependsOn", json!(["check"]))]))
}

fn says_that_it_exists(world: &World, source: &str) {
    world.sim.put(id(source).as_str(), resource(source, json!({"exists": "yes"})));
    world.let_reads_catch_up();
}

#[test]
fn what_is_made_only_until_an_own_resource_says_that_it_exists_is_held() {
    for (source, made, is_held) in [
        (SCRIPT, storage("made"), true),
        (SCRIPT, network("made", &[]), true),
        (OTHER, storage("made"), true),
        (OTHER, network("made", &[]), false),
    ] {
        let world = World::default();
        let main = unless_it_exists(&world, source, made.clone());
        world.apply(&main);
        assert_eq!(world.names(), ["check", "made"]);
        says_that_it_exists(&world, source);
        let plan = world.plan(&main);
        assert_eq!(with_action(&plan, Action::Delete), ["made"]);
        assert_eq!(change(&plan, "made").runs(), !is_held, "{source} {made}");
    }
}

#[test]
fn a_result_names_what_was_planned_as_unchanged_and_then_held() {
    let world = World::default();
    let mut receipt = world.apply(&world.declare(json!([address("a")])));
    (receipt.results[0].action, receipt.results[0].state) = (Action::Unchanged, State::Held);
    assert!(receipt_lines(&receipt, false, |_| None)[0].text.starts_with("held  a"));
}
