//! Deletes run in an order that works, and as each type needs.

use armplan_format::{Action, BlockerKind, Decision, Event, Evidence, How, Remedy, Request, State};
use armplan_sim::{Effect, Fault, Options};
use armplan_tests::*;
use armplan_transport::{Clock, Method};
use serde_json::{Value, json};

pub fn in_new_group(world: &World, name: &str, resources: Value) -> Request {
    let group = json!({
        "type": "Microsoft.Resources/resourceGroups",
        "apiVersion": "2022-09-01",
        "name": name,
        "location": LOCATION,
    });
    let inside = module("inside", json!({}), template(resources))
        .and("resourceGroup", name)
        .and("dependsOn", json!([name]));
    world.write("main.json", &subscription_template(json!([group, inside])));
    request("main.json")
}

pub fn destroy_in_subscription() -> Request {
    destroy().job(|job| (job.target.resource_group, job.target.location) = (None, None))
}

#[test]
fn an_image_template_goes_before_its_identity_and_its_rights() {
    let world = World::default();
    let builder = id("ManagedIdentity/userAssignedIdentities/builder");
    let image = resource("VirtualMachineImages/imageTemplates/image", json!({})).and(
        "identity",
        json!({"type": "UserAssigned", "userAssignedIdentities": {builder.as_str(): {}}}),
    );
    world.apply(&world.declare(json!([
        identity("builder"),
        assignment(1, &principal_of("builder")),
        image
    ])));
    world.apply(&destroy());
    assert_eq!(world.deletes_sent(), ["image", &guid(1), "builder"]);
}

#[test]
fn a_linked_subnet_goes_after_site_and_plan_and_is_retried_visibly() {
    let world = World::new(Options { linger_ms: 60_000, ..Options::default() });
    world.make("Network/virtualNetworks/hub", json!({}));
    let subnet = "Network/virtualNetworks/hub/subnets/apps";
    let mut linked = site("shop").after(&["Web/serverfarms/plan", subnet]);
    linked["properties"]["virtualNetworkSubnetId"] = json!(id(subnet));
    world.apply(&world.declare(json!([resource(subnet, json!({})), site_plan(), linked])));
    world.apply(&destroy());
    assert_order(&world.deletes_sent(), &["shop", "plan", "apps"]);
    let is_retry = |event: &Event| match event {
        Event::Change { row, .. } => row.state == State::Retrying && row.message.is_some(),
        _ => false,
    };
    assert!(world.watcher.events.borrow().iter().any(is_retry));
}

#[test]
fn a_subnet_that_someone_else_uses_fails_within_a_minute() {
    let world = World::default();
    world.apply(&world.declare(json!([network("hub", &["apps"])])));
    let configuration = json!({
        "name": "a",
        "properties": {"subnet": {"id": id("Network/virtualNetworks/hub/subnets/apps")}},
    });
    world.make("Network/networkInterfaces/theirs", json!({"ipConfigurations": [configuration]}));
    let began = world.clock.now();
    assert_eq!(
        row(&world.run(&destroy()), "hub").error.as_ref().unwrap().code,
        "InUseSubnetCannotBeDeleted"
    );
    assert!((world.clock.now() - began).as_secs() < 60);
}

#[test]
fn an_api_is_deleted_with_the_header_that_api_management_asks_for() {
    let world = World::default();
    world.make("ApiManagement/service/api", json!({}));
    let path = "ApiManagement/service/api/apis/orders";
    world.apply(&world.declare(json!([address("ip"), resource(path, json!({}))])));
    assert_eq!(
        row(&world.run(&world.declare(json!([address("ip")]))), "orders").state,
        State::Deleted
    );
}

#[test]
fn the_old_depends_on_is_reversed_also_across_modules() {
    let world = World::default();
    world.make("ApiManagement/service/api", json!({}));
    let one = |name: &str, path: &str| {
        module(
            name,
            json!({}),
            template(json!([resource(&format!("ApiManagement/service/api/{path}"), json!({}))])),
        )
    };
    world.apply(&world.declare(json!([
        one("a", "products/gold"),
        one("b", "subscriptions/partner").and("dependsOn", json!(["a"]))
    ])));
    let request = world.declare(json!([]));
    let plan = world.plan(&request);
    assert_eq!(plan.changes[change(&plan, "gold").after[0]].id, change(&plan, "partner").id);
    world.apply(&request);
    assert_eq!(world.deletes_sent(), ["partner", "gold"]);
}

#[test]
fn a_renamed_role_assignment_can_be_deleted_first() {
    let world = World::default();
    world.apply(&world.declare(json!([assignment(1, &guid(9))])));
    let request = world.declare(json!([assignment(2, &guid(9))]));
    let plan = world.plan(&request);
    assert_eq!(warnings(&plan, &guid(2)), ["duplicate-assignment"]);
    assert!(
        change(&plan, &guid(1)).removal.as_ref().unwrap().offers.contains(&Decision::DeleteFirst)
    );

    let request = request
        .deciding(Decision::DeleteFirst, id(&format!("Authorization/roleAssignments/{}", guid(1))));
    assert!(warnings(&world.plan(&request), &guid(2)).is_empty());
    world.apply(&request);
    assert_eq!(world.names(), [guid(2)]);
}

#[test]
fn tags_and_placements_are_detached_with_their_effect() {
    let world = World::default();
    let tags = json!({
        "type": "Microsoft.Resources/tags",
        "apiVersion": "2022-09-01",
        "name": "default",
        "properties": {"tags": {"a": "b"}},
    });
    let placement = json!({
        "type": "Microsoft.Management/managementGroups/subscriptions",
        "apiVersion": "2023-04-01",
        "scope": "/",
        "name": format!("mg-test/{}", armplan_sim::SUBSCRIPTION),
    });
    world.apply(&world.declare(json!([tags, placement])));
    let plan = world.plan(&destroy());
    assert_eq!(with_action(&plan, Action::Detach).len(), 2);
    assert!(change(&plan, "default").reason.contains("wipe every tag"), "{}", plan.to_json());
    assert!(change(&plan, armplan_sim::SUBSCRIPTION).reason.contains("move the subscription"));
    world.apply(&destroy());
    assert!(world.deletes_sent().is_empty());
}

#[test]
fn a_new_name_on_every_run_is_one_workload() {
    let world = World::default();
    let run = |name: &str, resources| {
        world.declare(resources).named(name).job(|job| job.workload = Some("shop".into()))
    };
    world.apply(&run("run-1", json!([address("a"), address("b")])));
    world.apply(&run("run-2", json!([address("b")])));
    assert_eq!((world.names(), world.records(&group()).len()), (vec!["b".into()], 1));
}

#[test]
fn past_deployments_are_adopted_as_one_series() {
    let world = World::default();
    world.make("Network/publicIPAddresses/older", json!({}));
    assert!(world.deploy_by_other_tool(
        "shop-1",
        template(json!([address("a"), address("b"), address("older")]))
    ));
    assert!(world.deploy_by_other_tool("shop-2", template(json!([address("b"), address("c")]))));
    assert!(world.deploy_by_other_tool("other", template(json!([address("unrelated")]))));
    world.apply(
        &world
            .declare(json!([address("c")]))
            .job(|job| job.evidence = vec![Evidence::Series("shop-".into())]),
    );
    assert_eq!(world.names(), ["c", "older", "unrelated"]);
    world.apply(&destroy());
    assert_eq!(world.names(), ["older", "unrelated"]);
}

#[test]
fn a_permanent_refusal_is_tried_once_and_offers_detach() {
    let world = World::default();
    let pricing = json!({
        "type": "Microsoft.Security/pricings",
        "apiVersion": "2024-01-01",
        "name": "VirtualMachines",
        "properties": {"pricingTier": "Standard"},
    });
    world.write("main.json", &subscription_template(json!([pricing])));
    world.apply(&request("main.json"));
    assert_eq!(
        row(&world.apply(&destroy_in_subscription()), "VirtualMachines").state,
        State::Detached
    );

    world
        .apply(&world.declare(json!([resource("Example/settings/odd", json!({}))])).named("other"));
    world.sim.inject(Fault::always(
        Method::Delete,
        "/odd$",
        Effect::error(405, "MethodNotAllowed", "No."),
    ));
    let receipt = world.run(&destroy().named("other"));
    let failed = row(&receipt, "odd");
    let detach = Remedy::decide(Decision::Detach, failed.id.known().unwrap());
    assert_eq!(failed.error.as_ref().unwrap().remedies, [detach]);
    assert_eq!(world.deletes_sent(), ["odd"]);
    world.apply(&destroy().named("other").deciding(Decision::Detach, id("Example/settings/odd")));
}

#[test]
fn deleting_a_site_keeps_its_plan() {
    let world = World::default();
    world.apply(&world.declare(json!([site_plan(), site("shop")])));
    world.apply(&world.declare(json!([site_plan()])));
    assert_eq!(world.names(), ["plan"]);
}

#[test]
fn our_own_lock_goes_first_even_when_it_lingers() {
    let world = World::new(Options { lock_linger_ms: 20_000, ..Options::default() });
    world.apply(&world.declare(json!([
        address("a"),
        resource("Authorization/locks/all", json!({"level": "CanNotDelete"}))
    ])));
    world.apply(&destroy());
    assert!(world.deletes_sent()[0] == "all" && world.names().is_empty());
}

#[test]
fn our_own_lock_stays_on_what_is_blocked() {
    let (world, path) = (World::default(), "Storage/storageAccounts/store");
    let lock = resource("Authorization/locks/keep", json!({"level": "CanNotDelete"}))
        .and("scope", id(path).as_str());
    world.apply(&world.declare(json!([storage("store"), lock.after(&[path])])));
    world.make("Storage/storageAccounts/store/blobServices/default/containers/theirs", json!({}));
    assert_eq!(row(&world.run(&destroy()), "keep").state, State::Blocked);
    assert!(world.deletes_sent().is_empty());
}

#[test]
fn a_lock_that_would_shut_out_the_record_is_warned_of() {
    let world = World::default();
    let lock =
        |level: &str| resource(&format!("Authorization/locks/{level}"), json!({"level": level}));
    let plan = world.plan(&world.declare(json!([lock("ReadOnly"), lock("CanNotDelete")])));
    assert_eq!(
        (warnings(&plan, "ReadOnly"), warnings(&plan, "CanNotDelete")),
        (vec!["locks-record"], vec![])
    );
}

#[test]
fn a_machines_disk_is_offered_and_a_blob_is_reported() {
    let world = World::default();
    let blob = json!({
        "lun": 0,
        "createOption": "Empty",
        "vhd": {"uri": "https://disks.example/data.vhd"},
    });
    let profile =
        json!({"osDisk": {"createOption": "FromImage", "managedDisk": {}}, "dataDisks": [blob]});
    world.apply(&world.declare(json!([resource(
        "Compute/virtualMachines/vm",
        json!({"storageProfile": profile})
    )])));
    let plan = world.plan(&destroy());
    let disk = plan
        .changes
        .iter()
        .find(|change| change.resource_type == "Microsoft.Compute/disks")
        .unwrap();
    assert!(
        disk.action == Action::Detach
            && disk.removal.as_ref().unwrap().offers.contains(&Decision::Delete)
    );
    assert!(change(&plan, "vm").removal.as_ref().unwrap().notes[0].contains("data.vhd"));
    world.apply(&destroy().deciding(Decision::Delete, disk.id.known().unwrap().clone()));
    assert!(world.names().is_empty());
}

#[test]
fn a_machine_that_would_take_along_a_kept_disk_is_blocked() {
    let world = World::default();
    let disk = resource("Compute/disks/data", json!({}));
    let attached = json!({
        "lun": 0,
        "createOption": "Attach",
        "deleteOption": "Delete",
        "managedDisk": {"id": id("Compute/disks/data")},
    });
    let machine = resource(
        "Compute/virtualMachines/vm",
        json!({"storageProfile": {"dataDisks": [attached]}}),
    )
    .after(&["Compute/disks/data"]);
    world.apply(&world.declare(json!([disk, machine])));
    assert_eq!(blockers(&world.plan(&world.declare(json!([disk]))), "vm"), [BlockerKind::InUse]);
}

#[test]
fn a_vault_is_purged_only_on_request() {
    let world = World::default();
    let request = world.declare(json!([vault("kept"), vault("purged")]));
    world.apply(&request);
    world.apply(&destroy().deciding(Decision::Purge, id("KeyVault/vaults/purged")));
    let plan = world.plan(&request);
    assert_eq!(
        (warnings(&plan, "kept"), warnings(&plan, "purged")),
        (vec!["soft-deleted-name"], vec![])
    );
}

#[test]
fn a_purge_that_failed_is_finished_by_the_next_run() {
    let world = World::default();
    let request = world.declare(json!([vault("keys")]));
    world.apply(&request);
    let purge = destroy().deciding(Decision::Purge, id("KeyVault/vaults/keys"));
    world.sim.inject(Fault::once(
        Method::Post,
        "/purge$",
        Effect::error(403, "AuthorizationFailed", "No."),
    ));
    assert_eq!(row(&world.run(&purge), "keys").state, State::Failed);
    assert!(
        world.carry_out(&purge, &world.plan(&destroy())).unwrap_err().details[0].contains("purged")
    );
    world.apply(&purge);
    assert!(warnings(&world.plan(&request), "keys").is_empty());
    assert_eq!(world.deletes_sent(), ["keys"]);
}

#[test]
fn anothers_remains_under_our_old_name_are_not_purged() {
    let world = World::default();
    world.apply(&world.declare(json!([vault("keys")])));
    world.sim.remove(id("KeyVault/vaults/keys").as_str());
    world.write("theirs.json", &template(json!([vault("keys")])));
    let theirs =
        request("theirs.json").job(|job| job.target.resource_group = Some("rg-demo".into()));
    world.apply(&theirs);
    world.apply(&theirs.clone().destroying());
    world.apply(&destroy().deciding(Decision::Purge, id("KeyVault/vaults/keys")));
    assert_eq!(warnings(&world.plan(&theirs), "keys"), ["soft-deleted-name"]);
}

#[test]
fn a_detached_secret_goes_with_its_vault_but_a_foreign_one_blocks_it() {
    let world = World::default();
    let secret = resource("KeyVault/vaults/keys/secrets/ours", json!({"value": "s3cret-value"}))
        .after(&["KeyVault/vaults/keys"]);
    world.apply(&world.declare(json!([vault("keys"), secret])));
    assert_eq!(change(&world.plan(&destroy()), "ours").how(), How::WithParent);
    world.apply(&world.declare(json!([vault("keys")])));
    assert!(blockers(&world.plan(&destroy()), "keys").is_empty());
    world.make("KeyVault/vaults/keys/secrets/theirs", json!({}));
    assert_eq!(blockers(&world.plan(&destroy()), "keys"), [BlockerKind::ForeignContents]);
}

#[test]
fn a_failure_inside_a_202_is_told_with_or_without_headers() {
    for (hide_headers, code) in [(false, "Stuck"), (true, "StillThere")] {
        let world = World::new(Options { hide_headers, ..Options::default() });
        world.apply(&world.declare(json!([address("fine"), address("stuck")])));
        world.sim.inject(Fault::always(
            Method::Delete,
            "/stuck$",
            Effect::async_error(500, "Stuck", "It is stuck."),
        ));
        let receipt = world.run(&destroy());
        assert_eq!(
            (
                row(&receipt, "fine").state,
                row(&receipt, "stuck").error.as_ref().unwrap().code.as_str()
            ),
            (State::Deleted, code)
        );
    }
}

#[test]
fn what_goes_with_a_held_parent_offers_consent_for_that_parent() {
    let world = World::default();
    let settings = resource("Storage/storageAccounts/store/blobServices/default", json!({}));
    let plan = world.plan_offline(&world.declare(json!([storage("store"), settings])).destroying());
    let consent = Remedy::decide(Decision::Delete, &id("Storage/storageAccounts/store"));
    assert_eq!(change(&plan, "default").blockers[0].remedies, [consent]);
}
