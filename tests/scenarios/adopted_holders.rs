//! What a workload has made in an account or a zone that was there before it.

use armplan_format::{Decision, State};
use armplan_tests::*;
use serde_json::{Value, json};

const ACCOUNT: &str = "Storage/storageAccounts/stshop";
const CONTAINER: &str = "Storage/storageAccounts/stshop/blobServices/default/containers/box";

/// The workload has adopted the account, and made the container.
fn with_container() -> World {
    let world = World::default();
    world.make(ACCOUNT, json!({}));
    let container = resource(CONTAINER, json!({})).after(&[ACCOUNT]);
    world.apply(&world.declare(json!([address("ip"), storage("stshop"), container])));
    world
}

#[test]
fn its_data_is_held_for_good_where_the_account_is_still_named_or_replaced() {
    let naming = address("ip").and("tags", json!({"at": "https://stshop.blob.core.windows.net"}));
    for resources in [json!([naming]), json!([address("ip"), storage("stshpo")])] {
        let world = with_container();
        let request = world.declare(resources);
        for _ in 0..2 {
            assert_eq!(row(&world.run(&request), "box").state, State::Held);
        }
        world.apply(&request.deciding(Decision::Delete, id(CONTAINER)));
        assert!(world.has(ACCOUNT) && !world.has(CONTAINER));
    }
}

#[test]
fn it_is_held_where_another_workload_reads_the_account() {
    let world = with_container();
    let kind = format!("[reference('{}', '2023-01-01', 'full').kind]", id(ACCOUNT));
    world.write("app.json", &template(json!([address("app").and("tags", json!({"kind": kind}))])));
    world.apply(&request("app.json").named("app"));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&destroy()), "box").state, State::Held);
    }
}

#[test]
fn an_ordinary_removal_and_a_destroy_delete_it() {
    for is_destroy in [false, true] {
        let world = with_container();
        world.apply(&if is_destroy { destroy() } else { world.declare(json!([address("ip")])) });
        assert!(world.has(ACCOUNT) && !world.has(CONTAINER));
    }
}

#[test]
fn a_typo_in_a_zones_name_does_not_strip_the_real_one() {
    let zone = |name: &str| -> Value {
        let path = format!("Network/dnsZones/{name}");
        let record = resource(&format!("{path}/A/www"), json!({})).after(&[&path]);
        json!([address("a"), address("b"), resource(&path, json!({})), record])
    };
    let world = World::default();
    world.make("Network/dnsZones/shop.com", json!({}));
    world.apply(&world.declare(zone("shop.com")));
    world.run(&world.declare(zone("shpo.com")));
    assert!(world.has("Network/dnsZones/shop.com/A/www"));
}
