//! The record, and the safety rules that rest on it.

use armplan_format::record::Record;
use armplan_format::{Action, BlockerKind, Decision, Evidence, Origin, State};
use armplan_planner::{export_record, import_record};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

fn lose_records(world: &World) {
    world
        .records(&group())
        .iter()
        .for_each(|record| world.clock.run(world.client().forget_deployment(record)).unwrap());
}

#[test]
fn what_was_there_before_is_detached_and_stays_so() {
    let world = World::default();
    world.make("Network/publicIPAddresses/older", json!({}));
    world.apply(&world.declare(json!([address("older"), address("ours")])));
    assert_eq!(
        change(&world.plan(&destroy()), "older").removal.as_ref().unwrap().origin,
        Origin::Adopted
    );
    world.apply(&destroy());
    world.run(&destroy().job(|job| job.template = Some(input("main.json"))));
    assert_eq!(world.names(), ["older"]);
}

#[test]
fn what_was_only_intended_is_never_deleted() {
    let world = World::default();
    world.sim.inject(Fault::once(Method::Put, "/first$", Effect::error(400, "Bad", "No.")));
    assert!(
        !world
            .run(&world.declare(json!([
                address("first"),
                address("second").after(&["Network/publicIPAddresses/first"])
            ])))
            .succeeded
    );
    world.make("Network/publicIPAddresses/first", json!({}));
    world.make("Network/publicIPAddresses/second", json!({}));
    let request = destroy().job(|job| job.template = Some(input("main.json")));
    let _ = world.carry_out(&request, &world.plan(&request));
    assert_eq!(world.names(), ["first", "second"]);
}

#[test]
fn what_someone_has_made_again_is_no_longer_ours() {
    let world = World::default();
    let request = world.declare(json!([address("removed"), address("redeployed")]));
    world.apply(&request);
    for name in ["removed", "redeployed"] {
        world.sim.remove(id(&format!("Network/publicIPAddresses/{name}")).as_str());
        world.make(&format!("Network/publicIPAddresses/{name}"), json!({}));
    }
    let fewer = world.declare(json!([address("redeployed")]));
    assert!(world.plan(&fewer).to_json().contains("has an earlier resource of this id"));
    world.apply(&fewer);
    world.apply(&destroy());
    assert_eq!(world.names(), ["redeployed", "removed"]);
}

#[test]
fn what_the_template_still_needs_is_kept_until_it_does_not() {
    let world = World::default();
    let rules = resource("Network/networkSecurityGroups/rules", json!({}));
    let subnet = resource(
        "Network/virtualNetworks/hub/subnets/apps",
        json!({"networkSecurityGroup": {"id": id("Network/networkSecurityGroups/rules")}}),
    );
    let hub = resource("Network/virtualNetworks/hub", json!({})).and("apiVersion", "2024-01-01");
    world.apply(&world.declare(json!([
            hub,
            rules,
            subnet
                .clone()
                .after(&["Network/virtualNetworks/hub", "Network/networkSecurityGroups/rules"])
        ])));
    let request = world.declare(json!([subnet]));
    assert_eq!(with_action(&world.plan(&request), Action::Read), ["rules", "hub"]);
    world.apply(&request);
    world.apply(&world.declare(json!([])));
    assert!(world.names().is_empty());
}

#[test]
fn protection_lasts_and_covers_ancestors() {
    let world = World::default();
    let container = "Storage/storageAccounts/store/blobServices/default/containers/data";
    let request = world.declare(json!([
        storage("store"),
        resource(container, json!({})).after(&["Storage/storageAccounts/store"])
    ]));
    world.apply(&request.deciding(Decision::Protect, id(container)));
    let consenting = destroy()
        .deciding(Decision::Delete, id(container))
        .deciding(Decision::Delete, id("Storage/storageAccounts/store"));
    assert_eq!(blockers(&world.plan(&consenting), "store"), [BlockerKind::Protected]);
    world.run(&consenting);
    assert!(world.deletes_sent().is_empty());
    world.apply(
        &destroy()
            .deciding(Decision::Unprotect, id(container))
            .deciding(Decision::Include, id(container)),
    );
    assert!(world.names().is_empty());
}

#[test]
fn data_of_unknown_origin_needs_consent_by_name() {
    let world = World::default();
    assert!(world.deploy_by_other_tool("main", template(json!([storage("store"), address("ip")]))));
    assert_eq!(row(&world.run(&destroy()), "store").state, State::Held);
    assert_eq!(world.names(), ["store"]);
    world.apply(&destroy().deciding(Decision::Delete, id("Storage/storageAccounts/store")));
    assert!(world.names().is_empty());
}

/// The name is known only once the identity `fresh` exists.
fn address_named_at_run_time(name: &str) -> Value {
    let late =
        format!("[if(empty({}), '', '{name}')]", principal_of("fresh").trim_matches(['[', ']']));
    let outputs = json!({"name": {"type": "string", "value": late}});
    let named = template(json!([address("x").and("name", "[parameters('name')]")]))
        .and("parameters", json!({"name": {"type": "string"}}));
    json!([
        module("first", json!({}), template(json!([identity("fresh")])).and("outputs", outputs)),
        module(
            "second",
            json!({"name": {"value": "[reference('first').outputs.name.value]"}}),
            named
        ),
    ])
}

#[test]
fn what_is_made_anew_under_a_run_time_name_does_not_inherit_an_old_origin() {
    let (world, path) = (World::default(), "Network/publicIPAddresses/again");
    world.make(path, json!({}));
    world.apply(&world.declare(json!([address("again")])));
    world.sim.remove(id(path).as_str());
    world.apply(&world.declare(address_named_at_run_time("again")));
    assert_eq!(row(&world.apply(&destroy()), "again").state, State::Deleted);
}

#[test]
fn an_unknown_name_holds_a_delete_until_the_deployment_settles_it() {
    let world = World::default();
    world.apply(&world.declare(json!([
        address("same"),
        address("other"),
        resource("Network/routeTables/unlike", json!({}))
    ])));
    let request = world.declare(address_named_at_run_time("same"));
    let plan = world.plan(&request);
    assert_eq!(
        (blockers(&plan, "same"), blockers(&plan, "unlike")),
        (vec![BlockerKind::Unsettled], vec![])
    );
    let receipt = world.carry_out(&request, &plan).unwrap();
    assert_eq!(
        (row(&receipt, "same").state, row(&receipt, "other").state),
        (State::Dropped, State::Deleted)
    );
    assert_eq!(world.names(), ["fresh", "same"]);
}

#[test]
fn an_incomplete_plan_deletes_nothing() {
    let world = World::default();
    world.apply(&world.declare(json!([address("ip")])));
    let link = json!({"mode": "Incremental", "templateLink": {"relativePath": "absent.json"}});
    let plan =
        world
            .plan(&world.declare(json!([
                module("linked", json!({}), Value::Null).and("properties", link)
            ])));
    assert!(!plan.complete && blockers(&plan, "ip") == [BlockerKind::Incomplete]);
}

#[test]
fn a_forbidden_read_is_not_absence() {
    let world = World::default();
    world.apply(&world.declare(json!([address("ip")])));
    world.sim.inject(Fault::always(
        Method::Get,
        "/ip$",
        Effect::error(403, "AuthorizationFailed", "Not found for you."),
    ));
    assert_eq!(warnings(&world.plan(&request("main.json")), "ip"), ["read-failed"]);
    assert_eq!(row(&world.run(&destroy()), "ip").state, State::Held);
    world.sim.clear_faults();
    world.apply(&destroy());
    assert!(world.names().is_empty());
}

#[test]
fn another_file_under_the_same_name_holds_deletes_for_good() {
    let world = World::default();
    world.write("shop/main.json", &template(json!([address("shop")])));
    world.write("blog/main.json", &template(json!([address("blog")])));
    world.apply(&request("shop/main.json"));
    for _ in 0..2 {
        assert_eq!(
            blockers(&world.plan(&request("blog/main.json")), "shop"),
            [BlockerKind::OtherEntryFile]
        );
        world.run(&request("blog/main.json"));
    }
    world.apply(&request("blog/main.json").consenting(|it| it.accept_other_file = true));
    assert_eq!(world.names(), ["blog"]);
}

#[test]
fn no_delete_holds_every_delete_and_forgets_none() {
    let world = World::default();
    world.apply(&world.declare(json!([address("old")])));
    let request = world.declare(json!([address("new")]));
    assert_eq!(
        row(&world.run(&request.clone().consenting(|it| it.no_delete = true)), "old").state,
        State::Held
    );
    assert_eq!(world.names(), ["new", "old"]);
    world.apply(&request);
    assert_eq!(world.names(), ["new"]);
}

#[test]
fn a_lost_record_only_reduces_deletes_and_an_export_restores_it() {
    let world = World::default();
    world.apply(&world.declare(json!([address("ip")])));
    let exported = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    lose_records(&world);
    assert_eq!(blockers(&world.plan(&destroy()), "ip"), [BlockerKind::NeedsConsent]);
    assert_quiet(&world.plan(&world.declare(json!([]))));
    world.clock.run(import_record(&world.client(), &exported, None)).unwrap();
    world.apply(&destroy());
    assert!(world.names().is_empty());
}

#[test]
fn forks_merge_towards_not_deleting() {
    let world = World::default();
    world.apply(&world.declare(json!([address("both")])));
    let earlier = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    world.apply(&world.declare(json!([address("both"), address("one")])));
    let mut fork = Record::from_json(&earlier).unwrap();
    fork.run.id = "fork".into();
    let name = format!("{}-fork", world.records(&group())[0].name().rsplit_once('-').unwrap().0);
    let parameters = json!({"record": {"type": "array", "defaultValue": [fork.pack()]}});
    assert!(world.deploy_by_other_tool(&name, template(json!([])).and("parameters", parameters)));
    let plan = world.plan(&destroy());
    assert_eq!(
        (blockers(&plan, "both"), blockers(&plan, "one")),
        (vec![], vec![BlockerKind::NeedsConsent])
    );
}

#[test]
fn a_destroy_that_finds_nothing_says_so_and_stops() {
    let outcome = World::default().outcome(&destroy());
    assert_eq!(outcome.stops[0].code.as_ref(), "nothing-found");
    assert!(outcome.plan.unwrap().warnings[0].severe);
}

#[test]
fn a_long_history_is_warned_of() {
    let world = World::default();
    (0..650).for_each(|number| {
        assert!(world.deploy_by_other_tool(&format!("old-{number}"), template(json!([]))))
    });
    assert_eq!(world.plan(&world.declare(json!([]))).warnings[0].code.as_ref(), "history-pruning");
}

#[test]
fn an_older_template_does_not_outrank_the_record_or_its_loss() {
    let world = World::default();
    world.make("Network/publicIPAddresses/older", json!({}));
    world.make("Network/publicIPAddresses/never-written", json!({}));
    world.apply(&world.declare(json!([address("older"), address("ours")])));
    world.write(
        "old.json",
        &template(json!([address("older"), address("ours"), address("never-written")])),
    );
    let removal =
        request("main.json").job(|job| (job.template, job.from) = (None, Some(input("old.json"))));
    for lose in [false, false, true] {
        lose.then(|| lose_records(&world));
        world.run(&removal);
        assert_eq!(world.names(), ["never-written", "older"]);
    }
}

#[test]
fn a_file_above_or_another_stages_parameters_is_not_the_same_workload() {
    let world = World::default();
    world.apply(&world.declare(json!([address("prod")])));
    world.write("net/main.json", &template(json!([address("net")])));
    assert_eq!(
        blockers(&world.plan(&request("net/main.json")), "prod"),
        [BlockerKind::OtherEntryFile]
    );
    let dev = world.declare(json!([address("dev")])).destroying();
    assert_eq!(blockers(&world.plan(&dev), "prod"), [BlockerKind::OtherEntryFile]);
}

#[test]
fn a_slip_in_a_protected_id_stops_the_delete_that_it_meant() {
    let world = World::default();
    world.apply(&world.declare(json!([address("precious")])));
    let stops =
        |path: &str| world.outcome(&destroy().deciding(Decision::Protect, id(path))).stops.len();
    assert_eq!(
        (stops("Network/publicIPAddress/precious"), stops("Network/publicIPAddresses/long-gone")),
        (1, 0)
    );
}

#[test]
fn an_older_export_neither_takes_back_a_detach_nor_doubts_what_is_newer() {
    let world = World::default();
    world.apply(&world.declare(json!([address("detached")])));
    let copy = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    world.apply(
        &world
            .declare(json!([address("newer")]))
            .deciding(Decision::Detach, id("Network/publicIPAddresses/detached")),
    );
    world.clock.run(import_record(&world.client(), &copy, None)).unwrap();
    world.apply(&destroy());
    assert_eq!(world.names(), ["detached"]);
}

#[test]
fn an_older_exports_detach_does_not_drop_what_was_made_since() {
    let (world, again) = (World::default(), id("Network/publicIPAddresses/again"));
    world.apply(&world.declare(json!([address("again")])));
    world.apply(&world.declare(json!([])).deciding(Decision::Detach, again.clone()));
    let copy = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    world.sim.remove(again.as_str());
    world.apply(&world.declare(json!([address("again")])));
    world.clock.run(import_record(&world.client(), &copy, None)).unwrap();
    assert_eq!(blockers(&world.plan(&destroy()), "again"), [BlockerKind::NeedsConsent]);
}

#[test]
fn an_offline_update_under_a_run_time_name_can_be_applied() {
    let world = World::default();
    let mut resources = address_named_at_run_time("late");
    world.apply(&world.declare(resources.clone()));
    world.write("old.json", &template(resources.clone()));
    resources[1]["properties"]["template"]["resources"][0]["tags"] = json!({"edited": "yes"});
    let request = world.declare(resources).job(|job| job.from = Some(input("old.json")));
    assert!(world.carry_out(&request, &world.plan_offline(&request)).unwrap().succeeded);
    assert_eq!(
        world.sim.get(id("Network/publicIPAddresses/late").as_str()).unwrap()["tags"]["edited"],
        "yes"
    );
}

#[test]
fn finding_nothing_in_a_history_with_gaps_is_no_success() {
    let world = World::default();
    let inner = |name: &str| module("inner", json!({}), template(json!([address(name)])));
    world.sim.inject(Fault::once(Method::Put, "/broken$", Effect::error(400, "Bad", "No.")));
    let broken = address("broken").and("dependsOn", json!(["inner"]));
    assert!(!world.deploy_by_other_tool("failed", template(json!([inner("ours"), broken]))));
    assert!(world.deploy_by_other_tool("later", template(json!([inner("theirs")]))));
    let outcome = world
        .outcome(&destroy().job(|job| job.evidence = vec![Evidence::Deployment("failed".into())]));
    assert_eq!(outcome.stops[0].code.as_ref(), "nothing-found");
}

#[test]
fn a_child_with_a_run_time_name_needs_consent_where_it_lies_in_someone_elses_resource() {
    let zone = "Network/dnsZones/shop.example";
    let late = "reference('ip', '2023-05-01', 'Full').location";
    let record = resource(&format!("{zone}/TXT/x"), json!({"TTL": 60}))
        .and("name", format!("[concat('shop.example/', if(empty({late}), '', 'www'))]"));
    for is_ours in [false, true] {
        let world = World::default();
        let mut staying = vec![address("ip")];
        let mut record = record.clone();
        if is_ours {
            staying.push(resource(zone, json!({})));
            record = record.after(&[zone]);
        } else {
            world.make(zone, json!({}));
            world.make(&format!("{zone}/TXT/www"), json!({"TTL": 300}));
        }
        world.apply(&world.declare([staying.clone(), vec![record]].concat().into()));
        let state = row(&world.run(&world.declare(staying.into())), "www").state;
        assert_eq!(state, if is_ours { State::Deleted } else { State::Held });
    }
}
