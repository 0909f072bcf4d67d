//! What seems left behind, and what must never seem so.

use armplan_format::Decision;

use super::*;

const IDLE: &str = "Network/publicIPAddresses/idle";

#[test]
fn what_serves_nothing_is_listed_with_its_reason() {
    let world = World::default();
    world.make(IDLE, json!({}));
    world.make("Network/publicIPAddresses/taken", json!({}));
    attach(&world, "card", "taken");
    let cards = json!({"networkInterfaces": [{"id": id("Network/networkInterfaces/card")}]});
    world.make("Compute/virtualMachines/server", json!({"networkProfile": cards}));
    world.make("Network/networkInterfaces/spare", json!({}));
    world.make("Compute/disks/loose", json!({}));
    world.make("Web/serverfarms/empty", json!({}));
    world.make("Web/serverfarms/busy", json!({}));
    world.make("Web/sites/shop", json!({"serverFarmId": id("Web/serverfarms/busy")}));
    world.apply(&world.declare(json!([vault("gone")])));
    world.apply(&destroy());

    world.sim.settle();
    let expected = [
        "empty: empty-plan",
        "gone: soft-deleted",
        "idle: unattached",
        "loose: unattached",
        "rg-demo: empty-group",
        "spare: unattached",
    ];
    assert_eq!(left_behind(&inventory_of(&world, &subscription()).unwrap()), expected);
}

#[test]
fn a_failed_deployment_leaves_only_what_it_made_and_nobody_has_written_since() {
    let world = World::default();
    world.make("ManagedIdentity/userAssignedIdentities/older", json!({}));
    fail_after(&world, "trial", vec![identity("older"), identity("made"), identity("rescued")]);
    world.deploy_by_other_tool("repair", template(json!([identity("rescued")])));
    assert_eq!(left_behind(&inventory(&world)), ["made: failed-deployment"]);
}

#[test]
fn a_workload_leaves_what_it_created_and_detached_but_not_what_it_had_adopted() {
    let world = World::default();
    world.make(IDLE, json!({}));
    world.apply(&world.declare(json!([identity("kept"), identity("made"), address("idle")])));
    let made = id("ManagedIdentity/userAssignedIdentities/made");
    let request = world.declare(json!([identity("kept")]));
    world.apply(&request.deciding(Decision::Detach, made).deciding(Decision::Detach, id(IDLE)));
    assert_eq!(left_behind(&inventory(&world)), ["made: let-go-by-workload"]);
}

#[test]
fn a_stack_leaves_what_it_made_and_detached_but_not_what_was_there_before() {
    let world = World::default();
    world.make("ManagedIdentity/userAssignedIdentities/older", json!({}));
    put_stack(&world, "base", json!([address("managed"), identity("made"), identity("older")]));
    put_stack(&world, "base", json!([address("managed")]));
    assert_eq!(left_behind(&inventory(&world)), ["made: let-go-by-stack"]);
}

#[test]
fn nothing_that_a_workload_has_protects_or_references_is_left_behind() {
    let world = World::default();
    world.make(IDLE, json!({}));
    world.make("Network/publicIPAddresses/precious", json!({}));
    assert_eq!(left_behind(&inventory(&world)).len(), 2);

    let request = world.declare(json!([address("own"), reading(IDLE)]));
    world.apply(&request.deciding(Decision::Protect, id("Network/publicIPAddresses/precious")));
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);
}

#[test]
fn what_a_failed_deployment_made_is_not_left_behind_while_something_else_uses_it() {
    let world = World::default();
    fail_after(&world, "trial", vec![identity("borrowed")]);
    let borrowed = id("ManagedIdentity/userAssignedIdentities/borrowed");
    let identity =
        json!({"type": "UserAssigned", "userAssignedIdentities": {borrowed.as_str(): {}}});
    world.sim.put(id("Web/sites/shop").as_str(), json!({"identity": identity}));
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);

    refuse(&world, Method::Post, "Microsoft.ResourceGraph");
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);
}

#[test]
fn nor_is_it_once_a_later_deployment_has_built_on_it_or_someone_has_changed_it() {
    let world = World::default();
    fail_after(&world, "trial", vec![site_plan(), site("shop"), identity("tagged")]);
    assert_eq!(left_behind(&inventory(&world)).len(), 3);

    let settings = resource("Web/sites/shop/config/appsettings", json!({"MODE": "live"}));
    assert!(world.deploy_by_other_tool("release", template(json!([settings]))));
    world.pass(3600);
    world.make("ManagedIdentity/userAssignedIdentities/tagged", json!({}));
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);
}

#[test]
fn an_address_that_an_alias_record_points_to_is_in_use() {
    let world = World::default();
    world.make(IDLE, json!({}));
    world.make("Network/dnsZones/shop.example/A/www", json!({"targetResource": {"id": id(IDLE)}}));
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);
}

#[test]
fn a_list_of_one_subscription_says_that_there_are_others() {
    let world = World::default();
    world.make(IDLE, json!({}));
    reference_from_another_subscription(&world, IDLE);
    assert_eq!(inventory(&world).unread[0].code, "other-subscriptions");
    let whole = inventory_of(&world, &ResourceId::tenant()).unwrap();
    assert_eq!((&item(&whole, "idle").unused, &whole.unread[..]), (&None, &[][..]));
}
