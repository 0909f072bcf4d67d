//! A flag that lets a delete through is for its own run, also where that does not get so far.

use armplan_format::{Decision, Request, State};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::json;

use crate::identity::{by, only_if, staged, with_file};

/// The ways in which a run that has stored its record stops short of its deletes.
const STOPS: [fn(&World, &Request); 3] = [with_deletes_off, with_failed_deployment, with_cancel];

fn with_deletes_off(world: &World, request: &Request) {
    world.run(&request.clone().consenting(|it| it.no_delete = true));
}

fn with_failed_deployment(world: &World, request: &Request) {
    let refusal = Effect::error(400, "InvalidTemplateDeployment", "No.");
    world.sim.inject(Fault::once(Method::Put, "/deployments/main$", refusal));
    world.run(request);
}

fn with_cancel(world: &World, request: &Request) {
    let cancel = async || world.watcher.cancel.set(true);
    world.run_meanwhile(request, (Method::Put, "/deployments/main"), cancel);
    world.watcher.cancel.set(false);
    world.pass(120);
}

fn assert_asked_again(world: &World, name: &str, plain: &Request, allowed: &Request) {
    assert_eq!(row(&world.run(plain), name).state, State::Held);
    assert_eq!(row(&world.apply(allowed), name).state, State::Deleted);
}

#[test]
fn another_stages_resource_is_held_again_after_a_run_that_accepted_it() {
    for stop in STOPS {
        let world = World::default();
        let main = staged(&world, "main.json", json!([by("env", address("ip"))]));
        world.apply(&with_file(&world, main.clone(), "prod.json", "prod"));
        let dev = with_file(&world, main, "dev.json", "dev");
        let accepting = dev.clone().consenting(|it| it.accept_other_file = true);
        stop(&world, &accepting);
        assert_asked_again(&world, "ipprod", &dev, &accepting);
    }
}

#[test]
fn what_another_word_switches_off_is_held_again_after_a_run_that_accepted_it() {
    for stop in STOPS {
        let world = World::default();
        let for_brand = |brand, declaration| only_if("parameters('brand')", brand, declaration);
        let resources = [for_brand("live", storage("data")), for_brand("local", address("ip"))];
        let main = staged(&world, "main.json", json!(resources));
        world.apply(&main.clone().with("brand", "live"));
        let local = main.with("brand", "local");
        let accepting = local.clone().consenting(|it| it.accept_other_file = true);
        stop(&world, &accepting);
        assert_asked_again(&world, "data", &local, &accepting);
    }
}

#[test]
fn what_was_protected_is_held_after_a_run_that_unprotected_it() {
    let data = id("Storage/storageAccounts/data");
    for stop in STOPS {
        let world = World::default();
        let first = world.declare(json!([storage("data"), address("a")]));
        world.apply(&first.deciding(Decision::Protect, data.clone()));
        let second = world.declare(json!([address("a"), address("b")]));
        let unprotecting = second.clone().deciding(Decision::Unprotect, data.clone());
        stop(&world, &unprotecting);
        assert_asked_again(&world, "data", &second, &unprotecting);
    }
}

#[test]
fn what_is_unprotected_while_it_is_declared_is_later_removed_as_ever() {
    let (world, data) = (World::default(), id("Storage/storageAccounts/data"));
    let first = world.declare(json!([storage("data"), address("a")]));
    world.apply(&first.clone().deciding(Decision::Protect, data.clone()));
    world.apply(&first.deciding(Decision::Unprotect, data));
    world.apply(&world.declare(json!([address("a")])));
    assert_eq!(world.names(), ["a"]);
}
