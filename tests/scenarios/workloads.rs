//! The workloads of one run are deployed in the order of their needs.

use armplan_format::{Action, Decision, Job, Plan, Request, State, StopCode};
use armplan_planner::{apply, resume};
use armplan_resource::{ResourceId, Target};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

fn job(name: &str, group: Option<&str>) -> Job {
    let (resource_group, template) = (group.map(Into::into), Some(input(&format!("{name}.json"))));
    let target = Target { name: Some(name.into()), resource_group, ..target() };
    Job { template, target, ..Job::default() }
}

fn order(plan: &Plan) -> Vec<&str> {
    plan.workloads.iter().map(|workload| workload.name.as_str()).collect()
}

fn new_group() -> ResourceId {
    format!("{}/resourceGroups/rg-new", subscription()).parse().unwrap()
}

/// `app` is deployed into a group that `platform` creates, and is asked for first.
fn app_and_platform(world: &World) -> Request {
    let group = json!({
        "type": "Microsoft.Resources/resourceGroups",
        "apiVersion": "2022-09-01",
        "name": "rg-new",
        "location": "North Europe",
    });
    world.write("platform.json", &subscription_template(json!([group])));
    let named_by_place = address("ip")
        .and("name", "[concat('ip-', resourceGroup().location)]")
        .and("location", "[resourceGroup().location]");
    world.write("app.json", &template(json!([named_by_place])));
    Request::of(vec![job("app", Some("rg-new")), job("platform", None)])
}

#[test]
fn one_workload_creates_the_group_of_another() {
    let world = World::default();
    let request = app_and_platform(&world);
    let plan = world.plan(&request);
    assert_eq!(order(&plan), ["platform", "app"]);
    assert_eq!(with_action(&plan, Action::Create), ["rg-new", "ip-northeurope"]);
    world.apply(&request);
    assert_quiet(&world.plan(&request));
    assert_eq!(world.records(&new_group()).len(), 1);

    world.write("app.json", &template(json!([identity("other")])));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["ip-northeurope"]);
}

#[test]
fn a_group_that_no_workload_is_sure_to_create_stops_the_run() {
    let world = World::default();
    let mut request = app_and_platform(&world);
    request.inputs.jobs[0].target.resource_group = Some("rg-other".into());
    let stops = world.outcome(&request).stops;
    assert_eq!(Vec::from_iter(stops.iter().map(|stop| stop.code)), [StopCode::NoGroup]);
}

#[test]
fn a_workload_waits_on_the_deployment_that_failed_to_create_its_group() {
    let world = World::default();
    let request = app_and_platform(&world);
    world.sim.inject(Fault::once(Method::Put, "/rg-new$", Effect::error(400, "No", "No.")));
    let receipt = world.run(&request);
    assert_eq!((row(&receipt, "ip-northeurope").state, receipt.stopped), (State::WaitingOn, None));
    world.apply(&request);
}

#[test]
fn such_a_run_can_stop_after_any_request_and_be_resumed() {
    for requests in 1.. {
        let world = World::default();
        let request = app_and_platform(&world);
        let (plan, workspace) = (world.plan(&request), world.workspace());
        let run =
            async |client: &_| apply(&workspace, &request, &plan, client, &world.watcher).await;
        if let Some(receipt) = world.until_request(requests, run) {
            return assert!(receipt.unwrap().succeeded && requests > 20);
        }
        let Some(journal) = world.journal() else { continue };
        world.pass(5);
        let client = world.client();
        let resumed = resume(&workspace, &request, &journal, &client, &world.watcher);
        let receipt = world.clock.run(resumed).unwrap_or_else(|why| panic!("{requests}: {why}"));
        assert!(receipt.succeeded, "{requests}: {}", receipt.to_json());
        world.pass(5);
        // The address is known to be the workload's own.
        world.write("app.json", &template(json!([identity("other")])));
        assert!(change(&world.plan(&request), "ip-northeurope").runs(), "{requests}");
    }
}

#[test]
fn a_workload_follows_those_that_declare_what_it_lies_in_reads_or_names() {
    let subnet =
        resource("Network/virtualNetworks/net/subnets/b", json!({"addressPrefix": "10.0.9.0/24"}));
    let cases: [(Value, Value); 3] = [
        (subnet, network("net", &[])),
        (assignment(1, &principal_of("who")), identity("who")),
        (site("shop").and("dependsOn", json!([])), site_plan()),
    ];
    for (user, used) in cases {
        let world = World::default();
        world.write("user.json", &template(json!([user])));
        world.write("used.json", &template(json!([used])));
        world.write("apart.json", &template(json!([address("ip")])));
        let request =
            Request::of(["apart", "user", "used"].map(|it| job(it, Some("rg-test"))).into());
        assert_eq!(order(&world.plan(&request)), ["apart", "used", "user"]);
        world.apply(&request);
    }
}

#[test]
fn workloads_that_need_each_other_keep_their_order() {
    let world = World::default();
    for (own, other) in [("aaa", "bbb"), ("bbb", "aaa")] {
        let tags = json!({"peer": id(&format!("Network/publicIPAddresses/{other}"))});
        world.write(&format!("{own}.json"), &template(json!([address(own).and("tags", tags)])));
    }
    let request = Request::of(["bbb", "aaa"].map(|it| job(it, Some("rg-test"))).into());
    assert_eq!(order(&world.plan(&request)), ["bbb", "aaa"]);
}

#[test]
fn a_resource_moves_to_a_workload_in_a_new_group_only_once_that_has_a_record() {
    let world = World::default();
    world.write("old.json", &template(json!([address("moved"), address("stays")])));
    let old = Request::of(vec![job("old", Some("rg-test"))]);
    world.apply(&old);
    let mut request = app_and_platform(&world);
    request.inputs.jobs.extend(old.inputs.jobs.clone());
    world.write("old.json", &template(json!([address("stays")])));
    let moved = module("m", json!({}), template(json!([address("moved")])));
    world.write("app.json", &template(json!([moved.and("resourceGroup", "rg-test")])));

    world.sim.inject(Fault::once(Method::Put, "/rg-new$", Effect::error(400, "No", "No.")));
    assert!(!world.run(&request).succeeded);
    assert_eq!(with_action(&world.plan(&old), Action::Delete), ["moved"]);
    world.apply(&request);
    assert_quiet(&world.plan(&old));
    world.write("app.json", &template(json!([identity("other")])));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["moved"]);
}

#[test]
fn an_optional_resource_that_an_earlier_workload_creates_is_not_taken_for_missing() {
    let world = World::default();
    world.write("used.json", &template(json!([identity("who")])));
    let user = "@nullIfNotFound()
resource who 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = {
  name: 'who'
}
resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = {
  name: 'ip'
  location: 'westeurope'
  tags: { client: who.?properties.clientId ?? 'none' }
}";
    world.files.borrow_mut().insert("user.bicep", user);
    let user = Job { template: Some(input("user.bicep")), ..job("user", Some("rg-test")) };
    let request = Request::of(vec![user, job("used", Some("rg-test"))]);
    let client = |plan: &Plan| change(plan, "ip").body.as_ref().unwrap()["tags"]["client"].clone();
    assert!(armplan_format::marks::is_unknown(&client(&world.plan(&request))));
    world.apply(&request);
    assert_quiet(&world.plan(&request));
}

#[test]
fn both_are_destroyed_in_one_run() {
    let world = World::default();
    let request = app_and_platform(&world);
    world.apply(&request);
    world.apply(&request.destroying());
    assert!(!world.sim.ids().contains(&new_group()));
}

#[test]
fn a_flag_that_keeps_one_stages_store_holds_the_others_in_the_same_run() {
    let world = World::default();
    let stages = Request::of(vec![job("dev", Some("rg-test")), job("prod", Some("rg-test"))]);
    for stage in ["dev", "prod"] {
        let resources = json!([address(stage), storage(&format!("st{stage}"))]);
        world.write(&format!("{stage}.json"), &template(resources));
    }
    world.apply(&stages);
    for stage in ["dev", "prod"] {
        world.write(&format!("{stage}.json"), &template(json!([address(stage)])));
    }
    let receipt =
        world.run(&stages.deciding(Decision::Detach, id("Storage/storageAccounts/stdev")));
    assert_eq!(row(&receipt, "stprod").state, State::Held);
}
