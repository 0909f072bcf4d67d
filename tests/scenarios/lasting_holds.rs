//! A delete that one run has held for consent is not let through by a later edit.

use armplan_format::{BlockerKind, Decision, Request, State};
use armplan_planner::export_record;
use armplan_tests::*;
use serde_json::{Value, json};

const STORAGE: &str = "'Microsoft.Storage/storageAccounts@2023-01-01'";

fn bicep(world: &World, text: &str) -> Request {
    world.files.borrow_mut().insert("main.bicep", text);
    request("main.bicep")
}

fn account(symbol: &str, name: &str, condition: &str) -> String {
    format!(
        "resource {symbol} {STORAGE} = if ({condition}) {{ name: {name}, location: 'westeurope', \
         kind: 'StorageV2', sku: {{ name: 'Standard_LRS' }} }}\n"
    )
}

fn accounts(names: &[&str]) -> String {
    names.iter().map(|name| account(name, &format!("'{name}'"), "true")).collect()
}

/// Each leaves out `stdata` by a slip, and all but the empty one keep `stlogs`.
fn slips() -> [String; 4] {
    let logs = accounts(&["stlogs"]);
    [
        accounts(&["stlogs", "stfresh"]),
        logs.clone() + &account("pasted", "'stlogs'", "true"),
        format!("{logs}resource stdata {STORAGE} existing = {{ name: 'stdtaa' }}"),
        String::new(),
    ]
}

fn after(slip: &str) -> World {
    let world = World::default();
    world.apply(&bicep(&world, &accounts(&["stlogs", "stdata"])));
    assert_eq!(row(&world.run(&bicep(&world, slip)), "stdata").state, State::Held, "{slip}");
    world
}

#[test]
fn a_hold_outlasts_its_sign_until_the_user_consents() {
    for slip in slips() {
        let world = after(&slip);
        let tidied = bicep(&world, &accounts(&["stlogs"]));
        assert_eq!(row(&world.run(&tidied), "stdata").state, State::Held, "{slip}");
        let accepting = tidied.clone().consenting(|it| it.accept_other_file = true);
        assert_eq!(blockers(&world.plan(&accepting), "stdata"), [BlockerKind::NeedsConsent]);
        world.apply(&tidied.deciding(Decision::Delete, id("Storage/storageAccounts/stdata")));
        assert_eq!(world.names(), ["stlogs"], "{slip}");
    }
}

#[test]
fn what_is_declared_again_can_be_removed_as_ever() {
    for slip in slips() {
        let world = after(&slip);
        let mended = bicep(&world, &accounts(&["stlogs", "stdata"]));
        world.apply(&mended.deciding(Decision::Delete, id("Storage/storageAccounts/stfresh")));
        world.apply(&bicep(&world, &accounts(&["stlogs"])));
        assert_eq!(world.names(), ["stlogs"], "{slip}");
    }
}

#[test]
fn a_delete_that_was_only_switched_off_is_not_remembered() {
    let world = World::default();
    world.apply(&bicep(&world, &accounts(&["stlogs", "stdata"])));
    let next = bicep(&world, &accounts(&["stlogs"]));
    world.run(&next.clone().consenting(|it| it.no_delete = true));
    world.apply(&next);
    assert_eq!(world.names(), ["stlogs"]);
}

#[test]
fn a_destroy_takes_what_an_empty_file_held_and_not_what_was_replaced() {
    let world = after("");
    world.apply(&destroy());
    assert!(world.names().is_empty());

    let world = after(&accounts(&["stlogs", "stfresh"]));
    world.run(&destroy());
    assert_eq!(world.names(), ["stdata"]);
    world.apply(&bicep(&world, &accounts(&["stlogs", "stdata"])).destroying());
    assert!(world.names().is_empty());
}

#[test]
fn a_destroy_heeds_a_mistyped_reference() {
    let world = World::default();
    world.apply(&bicep(&world, &accounts(&["stlogs", "stdata"])));
    world.run(&bicep(&world, &slips()[2]).destroying());
    assert_eq!(world.names(), ["stdata"]);
}

#[test]
fn the_first_release_reads_a_hold_as_a_doubt() {
    let world = after(&accounts(&["stlogs", "stfresh"]));
    let record = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    let record: Value = serde_json::from_str(&record).unwrap();
    let entry = &record["entries"][id("Storage/storageAccounts/stdata").as_str()];
    assert!(entry["doubt"].is_string(), "{entry}");
}

#[test]
fn what_lies_in_a_replaced_resource_stays_held_with_it() {
    let server = |name: &str| {
        let path = format!("Sql/servers/{name}");
        let mut database = resource(&format!("{path}/databases/orders"), json!({}));
        database["dependsOn"] = json!([id(&path)]);
        json!([address("ip"), resource(&path, json!({})), database])
    };
    let world = World::default();
    world.apply(&world.declare(server("old")));
    world.run(&world.declare(server("new")));
    let neither = world.declare(json!([address("ip")]));
    world.run(&neither);
    assert!(world.has("Sql/servers/old/databases/orders"));
    let detaching = neither.clone().deciding(Decision::Detach, id("Sql/servers/old"));
    assert!(!change(&world.plan(&detaching), "orders").runs());
    world.apply(&neither.deciding(Decision::Delete, id("Sql/servers/old")));
    assert_eq!(world.names(), ["ip"]);
}

#[test]
fn a_replacement_that_only_the_deployment_tells_is_remembered() {
    let world = World::default();
    let logs = accounts(&["stlogs"]);
    world.apply(&bicep(&world, &(logs.clone() + &account("data", "'stdata'", "true"))));
    let drawn = account("data", "'st${uniqueString(seed)}'", "true");
    world.run(&bicep(&world, &format!("param seed string = newGuid()\n{logs}{drawn}")));
    world.run(&bicep(&world, &logs));
    assert!(world.has("Storage/storageAccounts/stdata"));
}

fn staged(parameter: &str, stage: &str) -> String {
    let only_in_prod = account("stdata", "'stdata'", &format!("{stage} == 'prod'"));
    format!("param {parameter}\n{}{only_in_prod}", accounts(&["stlogs"]))
}

#[test]
fn another_stages_resource_stays_held_once_no_parameter_tells_the_stage() {
    let world = World::default();
    let first = bicep(&world, &staged("env string", "env"));
    world.apply(&first.clone().with("env", "prod"));
    world.run(&first.with("env", "dev"));
    let plain = bicep(&world, &accounts(&["stlogs"]));
    assert_eq!(row(&world.run(&plain), "stdata").state, State::Held);
    world.apply(&plain.consenting(|it| it.accept_other_file = true));
    assert_eq!(world.names(), ["stlogs"]);
}

#[test]
fn a_stage_is_told_under_a_parameters_new_name() {
    let renamed = [
        ("stage string = 'dev'", "stage"),
        ("tier string = 'dev'", "tier"),
        ("config object = { env: 'dev' }", "config.env"),
    ];
    let world = World::default();
    world.apply(&bicep(&world, &staged("env string", "env")).with("env", "prod"));
    for (parameter, stage) in renamed {
        let plan = world.plan(&bicep(&world, &staged(parameter, stage)));
        assert_eq!(blockers(&plan, "stdata"), [BlockerKind::OtherEntryFile], "{parameter}");
    }
    // Neither the same stage nor a value of another kind holds a removal.
    for parameter in ["stage string = 'prod'", "location string = 'westeurope'"] {
        let text = format!("param {parameter}\n{}", accounts(&["stlogs"]));
        assert!(change(&world.plan(&bicep(&world, &text)), "stdata").runs(), "{parameter}");
    }
}

#[test]
fn a_destroy_speaks_of_another_stage_in_its_own_words() {
    let world = World::default();
    let request = bicep(&world, &staged("env string", "env"));
    world.apply(&request.clone().with("env", "prod"));
    let plan = world.plan(&request.with("env", "dev").destroying()).to_json();
    assert!(plan.contains("If this destroy is to take") && !plan.contains("input replaces"));
}

#[test]
fn a_server_that_was_only_used_in_the_end_does_not_go_with_its_last_database() {
    let (world, server) = (World::default(), "Sql/servers/sql");
    let database = resource(&format!("{server}/databases/orders"), json!({}));
    let both = json!([resource(server, json!({})), database.clone().after(&[server])]);
    world.apply(&world.declare(both));
    world.apply(&world.declare(json!([database])));

    let plan = world.plan(&destroy());
    assert_eq!(plan.risks.len(), 2, "{:?}", plan.risks);
    let receipt = world.run(&destroy());
    assert_eq!(row(&receipt, "orders").state, State::Deleted);
    assert_eq!(row(&receipt, "sql").state, State::Held);
}
