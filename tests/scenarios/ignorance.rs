//! Knowing less, or knowing wrongly, never deletes more.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use armplan_format::{BlockerKind, Decision, State};
use armplan_sim::Options;
use armplan_tests::*;
use serde_json::json;

fn lengthen_history(world: &World, numbers: std::ops::Range<usize>) {
    for number in numbers {
        world.deploy_by_other_tool(&format!("other{number}"), template(json!([])));
    }
}

#[test]
fn after_pruning_a_template_alone_deletes_nothing() {
    let world = World::default();
    world.make("Network/publicIPAddresses/theirs", json!({}));
    let request = world.declare(json!([address("theirs"), address("precious"), address("ours")]));
    let precious = id("Network/publicIPAddresses/precious");
    world.apply(&request.clone().deciding(Decision::Protect, precious));
    lengthen_history(&world, 0..705);
    assert!(world.records(&group()).is_empty(), "the record should have been pruned");

    let request = request.destroying();
    assert_eq!(blockers(&world.plan(&request), "precious"), [BlockerKind::NeedsConsent]);
    world.run(&request);
    assert_eq!(world.names(), ["ours", "precious", "theirs"]);
}

#[test]
fn an_apply_with_no_changes_renews_the_record_before_pruning_reaches_it() {
    let world = World::default();
    world.make("Network/publicIPAddresses/theirs", json!({}));
    let request = world.declare(json!([address("theirs"), address("ours")]));
    world.apply(&request);
    lengthen_history(&world, 0..400);
    assert_quiet(&world.plan(&request));
    world.apply(&request);
    lengthen_history(&world, 400..750);

    world.apply(&request.destroying());
    assert_eq!(world.names(), ["theirs"]);
}

#[test]
fn what_another_workload_has_detached_is_not_deleted_from_a_template() {
    let world = World::default();
    world.make("Network/publicIPAddresses/theirs", json!({}));
    let request = world.declare(json!([address("theirs"), address("ours")]));
    world.apply(&request.clone().named("shop"));
    world.apply(&destroy().named("shop"));
    world.run(&request.destroying());
    assert_eq!(world.names(), ["theirs"]);
}

#[test]
fn a_record_too_large_for_its_bodies_still_knows_whose_subnet_it_is() {
    let world = World::default();
    let bulky = |number: usize| {
        // A record is compressed, so the text must not repeat itself.
        let hash = |it| BuildHasherDefault::<DefaultHasher>::new().hash_one((number, it));
        let text: String = (0..10_000).map(|it| format!("{:x}", hash(it))).collect();
        resource(&format!("Example/things/big{number}"), json!({"text": text}))
    };
    let with = |subnets: &[&str]| {
        world.declare((0..10).map(bulky).chain([network("net", subnets)]).collect())
    };
    world.apply(&with(&["ours", "old"]));
    world.make(
        "Network/virtualNetworks/net/subnets/theirs",
        json!({"addressPrefix": "10.0.9.0/24"}),
    );

    let plan = world.plan(&with(&["ours"]));
    assert!(plan.warnings.iter().any(|warning| warning.code.as_ref() == "bodies-dropped"));
    assert!(blockers(&plan, "old").is_empty() && !blockers(&plan, "theirs").is_empty());
}

#[test]
fn deletes_are_held_when_arm_writes_other_ids_than_were_predicted() {
    let write_instead = [("publicIPAddresses/new".into(), "publicIPAddresses/odd".into())].into();
    let world = World::new(Options { write_instead, ..Options::default() });
    world.apply(&world.declare(json!([address("kept"), identity("old")])));

    let receipt = world.run(&world.declare(json!([address("kept"), address("new")])));
    let old = row(&receipt, "old");
    assert_eq!(old.state, State::Held);
    assert!(old.message.as_ref().unwrap().contains("publicIPAddresses/odd"));
    assert_eq!(row(&receipt, "new").state, State::Unconfirmed);
    assert_eq!(world.names(), ["kept", "odd", "old"]);
}
