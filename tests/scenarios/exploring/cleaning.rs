//! A clean-up is an ordinary plan to destroy. The inventory behind it decides nothing.

use armplan_format::{Action, BlockerKind, Decision, Job, Leftovers, Request, State};

use super::*;

const IDLE: &str = "Network/publicIPAddresses/idle";

/// Of all that seems left behind.
fn clean_up(found: &Inventory) -> Request {
    let ids = found.resources.iter().filter(|it| it.unused.is_some()).map(|it| it.id.clone());
    let leftovers = Leftovers { ids: ids.collect(), listed_at: found.made_at };
    Request::of(vec![Job::clean_up(leftovers)]).destroying()
}

fn with_idle_address() -> (World, Request) {
    let world = World::default();
    world.make(IDLE, json!({}));
    let request = clean_up(&inventory(&world));
    world.pass(5);
    (world, request)
}

#[test]
fn it_deletes_in_order_keeps_data_until_that_is_named_and_leaves_no_record() {
    let world = World::default();
    fail_after(&world, "trial", vec![address("idle")]);
    attach(&world, "card", "idle");
    world.make("Compute/disks/loose", json!({}));
    world.make("Storage/storageAccounts/bystander", json!({}));
    let request = clean_up(&inventory(&world));
    assert!(!change(&world.plan(&request), "loose").runs());
    world.run(&request);
    assert_eq!(world.deletes_sent(), ["card", "idle"]);

    world.apply(&request.deciding(Decision::Delete, id("Compute/disks/loose")));
    assert_eq!(world.names(), ["bystander"]);
    assert_eq!(world.clock.run(world.client().deployments(&group())).unwrap().len(), 1);
}

#[test]
fn what_resource_graph_calls_unused_and_has_since_been_attached_is_blocked() {
    let (world, _) = with_idle_address();
    attach(&world, "card", "idle");
    let stale = inventory_of(&world, &group()).unwrap();
    assert_eq!(left_behind(&stale), ["idle: unattached"]);
    assert_eq!(blockers(&world.plan(&clean_up(&stale)), "idle"), [BlockerKind::InUse]);
}

#[test]
fn what_is_attached_between_the_review_and_the_run_stays() {
    let (world, request) = with_idle_address();
    let plan = world.plan(&request);
    attach(&world, "card", "idle");
    let result = world.carry_out(&request, &plan);
    assert!(!result.is_ok_and(|receipt| row(&receipt, "idle").state == State::Deleted));
    assert_eq!(world.deletes_sent(), [""; 0]);
}

#[test]
fn a_plan_that_has_got_an_app_since_is_blocked() {
    let world = World::default();
    world.make("Web/serverfarms/plan", json!({}));
    let request = clean_up(&inventory(&world));
    let site =
        format!("{}/resourceGroups/rg-demo/providers/Microsoft.Web/sites/new", subscription());
    world.sim.put(&site, json!({"properties": {"serverFarmId": id("Web/serverfarms/plan")}}));
    assert_eq!(blockers(&world.plan(&request), "plan"), [BlockerKind::InUse]);
}

#[test]
fn whoever_has_claimed_it_since_keeps_it() {
    let claims: [&dyn Fn(&World); 7] = [
        &|world| reference_from_another_subscription(world, IDLE),
        &|world| drop(world.apply(&world.declare(json!([address("idle")])))),
        &|world| drop(world.apply(&world.declare(json!([address("idle")])).named("clean-up"))),
        &|world| drop(world.apply(&world.declare(json!([reading(IDLE)])))),
        &|world| assert!(world.deploy_by_other_tool("new", template(json!([address("idle")])))),
        &|world| put_stack(world, "base", json!([address("idle")])),
        &|world| {
            let lock = format!("{IDLE}/providers/Microsoft.Authorization/locks/keep");
            world.make(&lock, json!({"level": "CanNotDelete"}));
        },
    ];
    for (index, claim) in claims.into_iter().enumerate() {
        let (world, request) = with_idle_address();
        assert!(change(&world.plan(&request), "idle").runs());
        claim(&world);
        assert!(!change(&world.plan(&request), "idle").runs(), "claim {index}");
    }
}

#[test]
fn a_group_that_has_been_filled_since_is_blocked() {
    let world = World::default();
    let request = clean_up(&inventory(&world));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["rg-test"]);
    world.make("Storage/storageAccounts/new", json!({}));
    assert!(!change(&world.plan(&request), "rg-test").runs());
}

#[test]
fn a_soft_deleted_name_is_purged_only_when_it_is_named() {
    let world = World::default();
    world.apply(&world.declare(json!([vault("gone"), identity("kept")])));
    world.apply(&world.declare(json!([identity("kept")])));
    let found = inventory(&world);
    let request = clean_up(&found);
    assert!(!change(&world.plan(&request), "gone").runs());
    world.apply(&request.deciding(Decision::Delete, item(&found, "gone").id.clone()));
    assert_eq!(left_behind(&inventory(&world)), [""; 0]);
}

#[test]
fn what_a_workload_has_detached_goes_once_it_is_named() {
    let world = World::default();
    world.apply(&world.declare(json!([identity("kept"), storage("old")])));
    let old = id("Storage/storageAccounts/old");
    world.apply(&world.declare(json!([identity("kept")])).deciding(Decision::Detach, old.clone()));
    let request = clean_up(&inventory(&world));
    assert!(!change(&world.plan(&request), "old").runs());
    world.apply(&request.deciding(Decision::Delete, old));
    assert_eq!(world.names(), ["kept"]);
    assert_quiet(&world.plan(&world.declare(json!([identity("kept")]))));
}

#[test]
fn what_cannot_show_that_it_is_idle_stays_whole_until_it_is_named() {
    let world = World::default();
    let (site_path, slot_path) = ("Web/sites/shop", "Web/sites/shop/hostNameBindings/www");
    let binding = resource(slot_path, json!({})).after(&[site_path]);
    world.sim.inject(Fault::always(Method::Put, "/doomed$", Effect::error(409, "No", "No.")));
    let doomed = identity("doomed").after(&[slot_path]);
    let resources = json!([site_plan(), site("shop"), binding, doomed]);
    world.deploy_by_other_tool("trial", template(resources));
    // As the page adds a leftover's children.
    let request = clean_up(&inventory(&world))
        .job(|job| job.leftovers.as_mut().unwrap().ids.extend([id(slot_path)]));
    assert!(!world.plan(&request).changes.iter().any(|change| change.runs()));

    world.apply(&request.deciding(Decision::Delete, id(site_path)));
    assert_eq!(world.names(), [""; 0]);
}
