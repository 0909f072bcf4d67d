//! Where protections are found, what they cover, and what a slip in one does.

use armplan_format::{Decision, State, WarningCode};
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::{staged, with_file};

#[test]
fn decisions_are_read_beside_the_template_and_its_parameters_but_not_another_stages() {
    let world = World::default();
    let protect = |name: &str| {
        let id = id(&format!("Network/publicIPAddresses/{name}"));
        json!({"version": 1, "protect": [id]})
    };
    let prod = |resources: Value| {
        with_file(&world, staged(&world, "infra/main.json", resources), "prod/p.json", "prod")
    };
    world.apply(&prod(json!([address("a"), address("b"), address("c"), address("d")])));
    world.write("infra/armplan.decisions.json", &protect("a"));
    world.write("prod/armplan.decisions.json", &protect("b"));
    world.write("dev/armplan.decisions.json", &protect("c"));

    let request = prod(json!([address("d")]));
    assert_eq!(
        world.plan(&request).decision_files,
        ["infra/armplan.decisions.json", "prod/armplan.decisions.json"]
    );
    world.apply(&request);
    assert_eq!(world.names(), ["a", "b", "d"]);
}

#[test]
fn data_in_something_protected_needs_consent_by_name() {
    let world = World::default();
    let files = "Storage/storageAccounts/data/blobServices/default/containers/files";
    let container = resource(files, json!({})).after(&["Storage/storageAccounts/data"]);
    let first = world.declare(json!([storage("data"), container]));
    world.apply(&first.deciding(Decision::Protect, id("Storage/storageAccounts/data")));

    let without = world.declare(json!([storage("data")]));
    assert_eq!(row(&world.run(&without), "files").state, State::Held);
    assert_eq!(
        row(&world.apply(&without.deciding(Decision::Delete, id(files))), "files").state,
        State::Deleted
    );
}

#[test]
fn a_protection_with_a_wildcard_or_the_wrong_group_stops_the_run() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("data")])));
    let elsewhere = id("Storage/storageAccounts/data").as_str().replace("rg-test", "rg-other");
    for slip in [id("Storage/storageAccounts/*"), elsewhere.parse().unwrap()] {
        let request = destroy().deciding(Decision::Protect, slip);
        assert!(world.carry_out(&request, &world.plan(&request)).is_err());
    }
    assert_eq!(world.names(), ["data"]);
}

#[test]
fn a_protection_that_names_nothing_gets_a_warning_where_another_of_its_type_is_destroyed() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("shop")])));
    let warns = |path: &str| {
        let plan = world.plan(&destroy().deciding(Decision::Protect, id(path)));
        plan.warnings.iter().any(|it| it.code == WarningCode::UnmatchedDecision)
    };
    assert!(warns("Storage/storageAccounts/files"));
    assert!(!warns("KeyVault/vaults/files"));
}

#[test]
fn a_list_of_ids_in_one_protection_stops_the_run() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("data"), storage("logs")])));
    let [data, logs] = ["data", "logs"].map(|name| id(&format!("Storage/storageAccounts/{name}")));
    for separator in [",", ", ", " ", "\n"] {
        let list = format!("{data}{separator}{logs}").parse().unwrap();
        let request = world.declare(json!([storage("logs")])).deciding(Decision::Protect, list);
        assert!(world.carry_out(&request, &world.plan(&request)).is_err(), "{separator:?}");
    }
    assert_eq!(world.names(), ["data", "logs"]);
}

#[test]
fn a_mistyped_protection_warns_at_once_and_stops_a_later_destroy() {
    let world = World::default();
    let slip = id("Storage/storageAccounts/order");
    let request =
        world.declare(json!([storage("orders")])).deciding(Decision::Protect, slip.clone());
    assert!(
        world.plan(&request).warnings.iter().any(|it| it.code.as_ref() == "unmatched-decision")
    );
    world.apply(&request);
    assert!(world.carry_out(&destroy(), &world.plan(&destroy())).is_err());
    world.apply(&destroy().deciding(Decision::Unprotect, slip));
}

#[test]
fn what_a_kept_resource_uses_needs_consent_by_name_in_later_runs_too() {
    let (kept, used) = ("Insights/components/app", "OperationalInsights/workspaces/logs");
    for decision in [Decision::Protect, Decision::Detach] {
        let world = World::default();
        let app = resource(kept, json!({"WorkspaceResourceId": id(used)})).after(&[used]);
        let all = world.declare(json!([resource(used, json!({})), app, address("ip")]));
        world.apply(&all);
        let first = world.run(&destroy().deciding(decision, id(kept)));
        assert_eq!(row(&first, "logs").state, State::Held);
        for again in [destroy(), all.destroying()] {
            assert_eq!(row(&world.run(&again), "logs").state, State::Held);
        }
        assert_eq!(world.deletes_sent(), ["ip"]);
        world.apply(&destroy().deciding(Decision::Delete, id(used)));
        assert_eq!(world.deletes_sent(), ["ip", "logs"]);
    }
}

#[test]
fn what_stays_as_adopted_or_handed_over_holds_the_data_that_it_uses_and_nothing_else() {
    let (kept, used) = ("Insights/components/app", "OperationalInsights/workspaces/logs");
    for is_adopted in [true, false] {
        let world = World::default();
        if is_adopted {
            world.make(kept, json!({}));
        }
        let ip = "Network/publicIPAddresses/ip";
        let ids = json!({"WorkspaceResourceId": id(used), "ip": id(ip)});
        let app = resource(kept, ids).after(&[used, ip]);
        world.apply(&world.declare(json!([resource(used, json!({})), app, address("ip")])));

        let read = format!("[reference('{}', '2020-02-02').provisioningState]", id(kept));
        let read = json!({"type": "string", "value": read});
        let outputs = if is_adopted { json!({}) } else { json!({"app": read}) };
        world.write("main.json", &template(json!([])).and("outputs", outputs));
        let plan = world.plan(&request("main.json"));
        assert_eq!(blockers(&plan, "ip"), []);
        assert!(change(&plan, "logs").blockers[0].message.contains("app, which stays in Azure"));
    }
}

#[test]
fn a_protection_covers_another_workloads_data_in_it() {
    let world = World::default();
    let base = staged(&world, "base.json", json!([storage("data")]));
    let base = base.job(|job| job.workload = Some("base".into()));
    world.apply(&base.clone().deciding(Decision::Protect, id("Storage/storageAccounts/data")));
    let files = "Storage/storageAccounts/data/blobServices/default/containers/files";
    world.apply(&world.declare(json!([resource(files, json!({})), address("ip")])));

    let without = world.declare(json!([address("ip")]));
    assert_eq!(row(&world.run(&without), "files").state, State::Held);
    let consenting = without.deciding(Decision::Delete, id(files));
    assert!(change(&world.plan(&consenting), "files").runs());

    world.apply(&base.deciding(Decision::Protect, id(files)));
    let plan = world.plan(&consenting);
    assert!(change(&plan, "files").blockers[0].message.contains("`base`, which protects it"));
}

#[test]
fn a_live_plan_says_that_a_protection_is_not_stored_until_an_apply_has_done_that() {
    let world = World::default();
    let main = world.declare(json!([storage("data")]));
    world.apply(&main);
    let protecting = main.deciding(Decision::Protect, id("Storage/storageAccounts/data"));
    let warns = || {
        let warnings = world.plan(&protecting).warnings;
        warnings.iter().any(|it| it.code == WarningCode::ProtectionUnstored)
    };
    assert!(warns());
    world.apply(&protecting);
    assert!(!warns());
}
