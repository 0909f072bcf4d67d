//! Drift, found from the record with no template at hand.

use armplan_format::{Drift, Ignore, RunState};

use super::*;

const APP: &str = "ManagedIdentity/userAssignedIdentities/app";

fn drift_ignoring(world: &World, ignored: &[Ignore]) -> Drift {
    let (client, target) = (reader(world), Target::of(&subscription()));
    world.clock.run(explore::drift(&client, (&target, None), ignored, &world.watcher)).unwrap()
}

fn drift(world: &World) -> Drift {
    drift_ignoring(world, &[])
}

fn tagged(world: &World) -> armplan_format::Request {
    world.declare(json!([identity("app").and("tags", json!({"team": "red"})), storage("data")]))
}

fn retag(world: &World) {
    let mut body = world.sim.get(id(APP).as_str()).unwrap();
    body["tags"]["team"] = "blue".into();
    world.sim.put(id(APP).as_str(), body);
    world.pass(5);
}

#[test]
fn a_changed_value_and_a_deleted_resource_are_drift_until_the_next_apply() {
    let world = World::default();
    world.apply(&tagged(&world));
    assert!(!drift(&world).has_drift());
    retag(&world);
    world.sim.remove(id("Storage/storageAccounts/data").as_str());

    let found = drift(&world);
    let [changed, deleted] = &found.workloads[0].drifted[..] else { panic!("{}", found.to_json()) };
    let difference = &changed.diff[0];
    assert_eq!(
        (difference.path.as_str(), &difference.after, &difference.before),
        ("tags.team", &Some(json!("red")), &Some(json!("blue")))
    );
    assert_eq!((deleted.id.name(), deleted.deleted), ("data", true));
    world.apply(&tagged(&world));
    assert!(!drift(&world).has_drift());
}

#[test]
fn what_azure_adds_or_never_gives_back_is_no_drift() {
    let world = World::default();
    let server = resource(
        "Sql/servers/db",
        json!({"administratorLogin": "ada", "administratorLoginPassword": "[parameters('key')]"}),
    );
    let named = identity("app").and("name", "[concat('id-', parameters('key'))]");
    let resources = json!([
        server,
        named,
        network("net", &["a", "b"]),
        site_plan(),
        site("shop"),
        vault("keys")
    ]);
    let parameters = json!({"key": {"type": "secureString"}});
    world.write("main.json", &template(resources).and("parameters", parameters));
    world.apply(&request("main.json").with("key", "hunter2hunter2"));

    let found = drift(&world);
    assert!(!found.has_drift() && found.unread.is_empty(), "{}", found.to_json());
    assert!(!found.to_json().contains("hunter2"));
    world.sim.remove(id("ManagedIdentity/userAssignedIdentities/id-hunter2hunter2").as_str());
    assert!(drift(&world).workloads[0].drifted[0].deleted);
}

#[test]
fn an_ignored_path_counts_from_the_record_and_from_the_caller() {
    let ignore = json!({"resource": "app", "path": "tags.team", "reason": "Finance sets it"});
    let world = World::default();
    world.apply(&tagged(&world));
    retag(&world);
    let given = drift_ignoring(&world, &[serde_json::from_value(ignore.clone()).unwrap()]);
    assert_eq!((given.has_drift(), given.workloads[0].ignored), (false, 1));

    let world = World::default();
    world.write("armplan.decisions.json", &json!({"version": 1, "ignore": [ignore]}));
    world.apply(&tagged(&world));
    retag(&world);
    assert!(!drift(&world).has_drift());
}

#[test]
fn a_resource_that_cannot_be_read_is_neither_drift_nor_passed_over() {
    let world = World::default();
    world.apply(&tagged(&world));
    refuse(&world, Method::Get, "/app$");
    let found = drift(&world);
    assert_eq!((found.has_drift(), &found.workloads[0].uncompared[..]), (false, &[id(APP)][..]));
    assert_eq!(found.unread[0].scope, id(APP));
}

#[test]
fn each_workload_says_how_its_last_run_ended() {
    let world = World::default();
    world.apply(&world.declare(json!([identity("a")])).named("good"));
    refuse(&world, Method::Put, "/b$");
    world.run(&world.declare(json!([identity("b"), identity("fine")])).named("bad"));

    let request = world.declare(json!([identity("c")])).named("cut");
    let (plan, workspace) = (world.plan(&request), world.workspace());
    let has_record = || world.records(&group()).len() == 3;
    for requests in (1..100).take_while(|_| !has_record()) {
        world.until_request(requests, async |client| {
            armplan_planner::apply(&workspace, &request, &plan, client, &world.watcher).await
        });
        world.pass(60);
    }
    let found = drift(&world);
    let states = Vec::from_iter(found.workloads.iter().map(|it| (&*it.name, it.runs[0].state)));
    let expected =
        [("bad", RunState::Failed), ("cut", RunState::Unfinished), ("good", RunState::Finished)];
    assert_eq!((&states[..], found.has_drift()), (&expected[..], false));
}

#[test]
fn a_slip_in_a_workloads_name_is_an_error() {
    let world = World::default();
    world.apply(&tagged(&world));
    let subject = (&Target::of(&group()), Some("mian"));
    let error = world.clock.run(explore::drift(&reader(&world), subject, &[], &world.watcher));
    assert!(error.unwrap_err().contains("no workload `mian`"));
}

#[test]
fn a_rule_that_is_added_to_a_security_group_with_none_is_drift_unless_it_is_declared_apart() {
    let (open, ruled) =
        ("Network/networkSecurityGroups/open", "Network/networkSecurityGroups/ruled");
    let rule = || json!({"priority": 100, "access": "Allow", "destinationPortRange": "3389"});
    let apart = resource(&format!("{ruled}/securityRules/own"), rule()).after(&[ruled]);
    let world = World::default();
    world.apply(&world.declare(json!([
        resource(open, json!({})),
        resource(ruled, json!({})),
        apart
    ])));
    assert!(!drift(&world).has_drift());

    world.make(&format!("{open}/securityRules/rdp"), rule());
    let lines = armplan_report::drift_lines(&drift(&world));
    assert!(lines.iter().any(|line| line.text.contains("3389")));
}

#[test]
fn values_that_azure_does_not_give_back_are_counted() {
    let mut configured = site("shop");
    configured["properties"]["siteConfig"] = json!({"minTlsVersion": "1.2"});
    let world = World::default();
    world.apply(&world.declare(json!([site_plan(), configured])));
    assert_eq!(drift(&world).workloads[0].unseen, 1);
}

#[test]
fn a_sites_configuration_is_compared_where_it_is_a_child() {
    const CONFIG: &str = "Web/sites/shop/config/web";
    let config = resource(CONFIG, json!({"minTlsVersion": "1.2"})).after(&["Web/sites/shop"]);
    let world = World::default();
    world.apply(&world.declare(json!([site_plan(), site("shop"), config])));
    assert!(!drift(&world).has_drift());
    world.make(CONFIG, json!({"minTlsVersion": "1.0"}));
    world.pass(5);
    assert_eq!(drift(&world).workloads[0].drifted[0].diff[0].path, "properties.minTlsVersion");
}
