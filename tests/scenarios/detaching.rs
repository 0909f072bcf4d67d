//! What a user who detaches a resource means to keep.

use armplan_format::{Action, BlockerKind, Decision, Request, State, WarningCode};
use armplan_resource::ResourceId;
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

const DATA: &str = "Storage/storageAccounts/stdata";
const ZONE: &str = "Network/dnsZones/example.com";
const RECORD: &str = "Network/dnsZones/example.com/TXT/mail";

fn with_data(world: &World) -> Request {
    world.declare(json!([address("kept"), storage("stdata")]))
}

fn without(world: &World) -> Request {
    world.declare(json!([address("kept")]))
}

fn zone() -> Value {
    json!([address("kept"), resource(ZONE, json!({})), resource(RECORD, json!({})).after(&[ZONE])])
}

#[test]
fn a_detach_of_what_is_still_declared_is_remembered_until_it_leaves() {
    for is_there_already in [true, false] {
        let world = World::default();
        if is_there_already {
            world.apply(&with_data(&world));
        }
        let detaching = with_data(&world).deciding(Decision::Detach, id(DATA));
        let warns = || {
            world.plan(&detaching).warnings.iter().any(|it| it.code == WarningCode::DetachedLater)
        };
        assert!(warns());
        world.apply(&detaching);
        assert!(!warns());
        world.apply(&world.declare(json!([address("kept"), address("more"), storage("stdata")])));

        assert_eq!(change(&world.plan(&destroy()), "stdata").action, Action::Detach);
        let named = destroy().deciding(Decision::Delete, id(DATA));
        assert!(change(&world.plan(&named), "stdata").runs());
        assert_eq!(row(&world.apply(&without(&world)), "stdata").state, State::Detached);
        assert!(world.has(DATA));
    }
}

#[test]
fn the_parts_of_what_is_detached_or_protected_stay_with_it() {
    for decision in [Decision::Detach, Decision::Protect] {
        for destroys in [false, true] {
            let world = World::default();
            world.apply(&world.declare(zone()));
            let request = if destroys { destroy() } else { without(&world) };
            let receipt = world.apply(&request.deciding(decision, id(ZONE)));
            assert_eq!(row(&receipt, "mail").state, State::Detached);
            world.run(&destroy());
            assert!(world.has(RECORD));
        }
    }
}

#[test]
fn they_stay_after_a_failed_run_too_and_go_only_if_they_are_named() {
    let world = World::default();
    world.apply(&world.declare(zone()));
    let detaching = without(&world).deciding(Decision::Detach, id(ZONE));
    let named = detaching.clone().deciding(Decision::Delete, id(RECORD));
    assert!(change(&world.plan(&named), "mail").runs());

    world.sim.inject(Fault::once(Method::Put, "/doomed$", Effect::error(409, "No", "No.")));
    world.declare(json!([address("kept"), address("doomed")]));
    assert!(!world.run(&detaching).succeeded);
    world.apply(&without(&world));
    assert!(world.has(RECORD));
}

#[test]
fn a_part_that_leaves_alone_is_deleted() {
    let world = World::default();
    world.apply(&world.declare(zone()));
    let request = world.declare(json!([address("kept"), resource(ZONE, json!({}))]));
    world.apply(&request.deciding(Decision::Protect, id(ZONE)));
    assert!(!world.has(RECORD));
}

#[test]
fn data_in_a_detached_group_needs_consent_also_in_the_next_run() {
    let world = World::default();
    let group: ResourceId = format!("{}/resourceGroups/rg-shop", subscription()).parse().unwrap();
    let made = resource_group("rg-shop");
    let inside = module("inside", json!({}), template(json!([address("ip"), storage("stdata")])));
    let inside = inside.and("resourceGroup", "rg-shop").and("dependsOn", json!(["rg-shop"]));
    world.write("main.json", &subscription_template(json!([made, inside])));
    let above = |request: Request| request.job(|job| job.target.resource_group = None);
    world.apply(&above(request("main.json")));

    let receipt = world.run(&above(destroy()).deciding(Decision::Detach, group));
    assert_eq!(["ip", "stdata"].map(|it| row(&receipt, it).state), [State::Deleted, State::Held]);
    assert_eq!(blockers(&world.plan(&above(destroy())), "stdata"), [BlockerKind::NeedsConsent]);
}

#[test]
fn a_mistyped_detach_is_offered_the_detach_that_was_meant() {
    let world = World::default();
    world.apply(&world.declare(json!([address("stays"), address("leaves")])));
    let slip = id("Network/publicIPAddresses/leavse");
    let request = world.declare(json!([address("stays")])).deciding(Decision::Detach, slip);
    let refusal = world.carry_out(&request, &world.plan(&request)).unwrap_err();
    let meant = id("Network/publicIPAddresses/leaves");
    assert_eq!(refusal.remedies, [armplan_format::Remedy::decide(Decision::Detach, &meant)]);
    world.apply(&request.deciding(Decision::Detach, meant));
    assert_eq!(world.names(), ["leaves", "stays"]);
}

#[test]
fn a_resource_stays_for_a_workload_whose_failed_deployment_was_to_take_it_over() {
    let world = World::default();
    world.apply(&world.declare(json!([address("own"), address("moves")])).named("giver"));
    world.sim.inject(Fault::once(Method::Put, "/doomed$", Effect::error(409, "No", "No.")));
    let moved = address("moves").and("dependsOn", json!(["doomed"]));
    let taker = world.declare(json!([address("doomed"), moved])).named("taker");
    assert!(!world.run(&taker).succeeded);
    assert!(!world.run(&world.declare(json!([address("own")])).named("giver")).succeeded);
    assert_eq!(world.names(), ["moves", "own"]);

    world.apply(&world.declare(json!([address("other")])).named("taker"));
    world.apply(&world.declare(json!([address("own")])).named("giver"));
    assert_eq!(world.names(), ["other", "own"]);
}

#[test]
fn a_detach_of_another_stages_resource_stops_the_delete_of_this_ones() {
    let world = World::default();
    world.apply(&world.declare(json!([address("stays"), address("logs-prod")])));
    let of_dev = id("Network/publicIPAddresses/logs-dev");
    let request = world.declare(json!([address("stays")])).deciding(Decision::Detach, of_dev);
    assert!(world.carry_out(&request, &world.plan(&request)).is_err());
    assert_eq!(world.names(), ["logs-prod", "stays"]);
}

/// A template that has only something which uses this resource by its id.
fn only_using(world: &World, used: &str) -> Request {
    world.declare(json!([address("kept").and("properties", json!({"target": id(used)}))]))
}

#[test]
fn the_parts_stay_too_where_the_template_goes_on_using_what_is_detached() {
    let world = World::default();
    world.apply(&world.declare(zone()));
    world.apply(&only_using(&world, ZONE).deciding(Decision::Detach, id(ZONE)));
    world.apply(&only_using(&world, ZONE));
    assert!(world.has(RECORD));
}

#[test]
fn an_account_that_is_now_only_used_is_not_emptied_unasked() {
    let world = World::default();
    let files = format!("{DATA}/blobServices/default/containers/files");
    let container = resource(&files, json!({})).after(&[DATA]);
    world.apply(&world.declare(json!([address("kept"), storage("stdata"), container])));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&only_using(&world, DATA)), "files").state, State::Held);
    }
    world.apply(&only_using(&world, DATA).deciding(Decision::Delete, id(&files)));
    assert!(world.has(DATA) && !world.has(&files));
}

#[test]
fn a_detached_child_blocks_its_parent_and_is_not_called_someone_elses() {
    let world = World::default();
    world.apply(&world.declare(zone()));
    let bare = world.declare(json!([resource(ZONE, json!({}))]));
    world.apply(&bare.deciding(Decision::Detach, id(RECORD)));
    let plan = world.plan(&destroy());
    assert!(change(&plan, "example.com").blockers[0].message.contains("what was detached"));
}

#[test]
fn a_detach_under_another_workloads_name_says_whose_the_resource_is() {
    let world = World::default();
    world.apply(&with_data(&world).job(|job| job.workload = Some("shop".into())));
    let plan = world.plan(&without(&world).deciding(Decision::Detach, id(DATA)));
    let warning = plan.warnings.iter().find(|it| it.code == WarningCode::UnmatchedDecision);
    assert!(warning.unwrap().message.contains("It belongs to the workload `shop`"));
}

#[test]
fn a_store_that_becomes_existing_keeps_its_data_however_it_is_still_used() {
    let account = "resource data 'Microsoft.Storage/storageAccounts@2023-01-01'";
    let container = "resource box 'Microsoft.Storage/storageAccounts/blobServices/containers\
        @2023-01-01' = { name: '${data.name}/default/box' }\n";
    let user = |tag: &str| {
        format!(
            "resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
             {{ name: 'ip', tags: {{ it: {tag} }} }}\n"
        )
    };
    for tag in ["'none'", "data.id", "data.kind", "data.listKeys().keys[0].value"] {
        for keeps_box_at_first in [false, true] {
            let world = World::default();
            let bicep = |text: String| {
                world.files.borrow_mut().insert("main.bicep", &(text + &user(tag)));
                request("main.bicep")
            };
            world.apply(&bicep(format!("{account} = {{ name: 'stdata' }}\n{container}")));
            let existing = format!("{account} existing = {{ name: 'stdata' }}\n");
            if keeps_box_at_first {
                world.apply(&bicep(existing.clone() + container));
            }
            assert_eq!(row(&world.run(&bicep(existing)), "box").state, State::Held, "{tag}");
        }
    }
}

#[test]
fn a_detach_of_what_is_declared_outlasts_a_failed_write_and_a_delete_by_hand() {
    for fails in [true, false] {
        let world = World::default();
        if fails {
            let refusal = Effect::error(400, "No", "No.");
            world.sim.inject(Fault::once(Method::Put, "/deployments/main$", refusal));
        }
        let first = world.run(&with_data(&world).deciding(Decision::Detach, id(DATA)));
        assert_eq!(first.succeeded, !fails);
        world.sim.remove(id(DATA).as_str());
        world.apply(&with_data(&world));
        world.apply(&without(&world));
        assert!(world.has(DATA), "{fails}");
    }
}

#[test]
fn the_parts_of_what_is_protected_stay_where_the_template_goes_on_using_that() {
    let world = World::default();
    world.apply(&world.declare(zone()).deciding(Decision::Protect, id(ZONE)));
    world.apply(&only_using(&world, ZONE));
    assert!(world.has(RECORD));
}

#[test]
fn a_detach_of_what_the_workload_does_not_have_holds_what_lies_in_or_around_it() {
    let world = World::default();
    world.apply(&world.declare(json!([resource(ZONE, json!({}))])).named("hub"));
    let own = json!([address("kept"), resource(RECORD, json!({})), storage("stdata")]);
    world.apply(&world.declare(own));
    let service = id(&format!("{DATA}/blobServices/default"));
    for (detached, kept) in [(id(ZONE), "mail"), (id(DATA).scope(), "stdata"), (service, "stdata")]
    {
        let plan = world.plan(&without(&world).deciding(Decision::Detach, detached));
        let held = plan.changes.iter().filter(|it| !it.blockers.is_empty());
        let held: Vec<_> = held.filter_map(|it| Some(it.id.known()?.name())).collect();
        assert_eq!(held, [kept]);
    }
}

#[test]
fn data_in_what_was_handed_over_stays_held_once_the_existing_declaration_goes() {
    let server = "resource sql 'Microsoft.Sql/servers@2023-05-01'";
    let (made, used) = (
        format!("{server} = {{ name: 'sql' }}\n"),
        format!("{server} existing = {{ name: 'sql' }}\n"),
    );
    let orders = "resource orders 'Microsoft.Sql/servers/databases@2023-05-01' = \
                  { parent: sql, name: 'orders' }";
    for handed_over in [used.clone(), used + orders] {
        let world = World::default();
        for text in [made.clone() + orders, handed_over, String::new(), String::new()] {
            let kept =
                "resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = { name: 'ip' }";
            world.files.borrow_mut().insert("main.bicep", format!("{kept}\n{text}"));
            world.run(&request("main.bicep"));
            assert!(world.names().iter().any(|name| name.ends_with("orders")), "{text}");
        }
    }
}
