//! What is read again after a deployment, and what is not.

use armplan_format::Action;
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

use super::reads_of;

#[test]
fn all_that_a_change_holds_names_or_lies_in_is_read_again() {
    let world = World::default();
    let (zone, record) = ("Network/dnsZones/example.com", "Network/dnsZones/example.com/A/www");
    let (named, apart) = ("Network/publicIPAddresses/named", "Network/publicIPAddresses/apart");
    let declare = |tag: &str, ttl: u32| {
        world.declare(json!([
            resource(zone, json!({})).and("tags", json!({"note": tag})),
            resource(record, json!({"TTL": ttl, "targetResource": {"id": id(named)}}))
                .after(&[zone, named]),
            address("named"),
            address("apart"),
        ]))
    };
    let reads = |tag, ttl| {
        let log = world.requests_of(|| world.apply_at_once(&declare(tag, ttl)));
        [zone, record, named, apart].map(|path| reads_of(&log, &id(path)))
    };
    assert_eq!(reads("old", 60), [2, 2, 2, 2]);
    assert_eq!(reads("old", 90), [2, 2, 2, 1]);
    assert_eq!(reads("new", 90), [2, 2, 1, 1]);
}

#[test]
fn what_is_adopted_unchanged_is_read_again() {
    let world = World::default();
    let theirs = id("Network/publicIPAddresses/theirs");
    world.sim.put(theirs.as_str(), address("theirs"));
    let log = world.requests_of(|| world.apply_at_once(&world.declare(json!([address("theirs")]))));
    assert_eq!(reads_of(&log, &theirs), 2);
}

#[test]
fn an_edit_during_the_deployment_shows_as_drift() {
    let world = World::default();
    let tagged =
        |name: &str, text: &str| -> Value { address(name).and("tags", json!({"a": text})) };
    let declare = |text| world.declare(json!([tagged("one", text), tagged("two", "old")]));
    world.apply(&declare("old"));
    let request = declare("new");
    world.run_meanwhile(&request, (Method::Put, "/deployments/main"), async || {
        world.sim.settle();
        world.sim.put(id("Network/publicIPAddresses/two").as_str(), tagged("two", "theirs"));
    });
    assert_eq!(with_action(&world.plan(&request), Action::Update), ["two"]);
}
