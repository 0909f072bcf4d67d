//! Paths that others own make no change, and hide nothing that a deployment does.

use armplan_format::{Action, Decisions, Plan, Request, StopCode, WarningCode};
use armplan_tests::*;
use serde_json::{Value, json};

const SHARED: &str = "ManagedIdentity/userAssignedIdentities/shared";
const DATA: &str = "Storage/storageAccounts/data";

fn ignore(world: &World, resource: &str, path: &str) {
    let ignore = json!({"resource": resource, "path": path, "reason": "Finance sets it"});
    world.write("armplan.decisions.json", &json!({"version": 1, "ignore": [ignore]}));
}

fn shared(team: &str) -> Value {
    identity("shared").and("tags", json!({"team": team}))
}

/// Someone else edits what is in Azure.
fn edit(world: &World, path: &str, change: impl FnOnce(&mut Value)) {
    let mut body = world.sim.get(id(path).as_str()).unwrap();
    change(&mut body);
    world.sim.put(id(path).as_str(), body);
    world.pass(5);
}

fn tagged_by_finance() -> (World, Request) {
    let world = World::default();
    let request = world.declare(json!([shared("red")]));
    world.apply(&request);
    edit(&world, SHARED, |body| body["tags"]["costCentre"] = "42".into());
    (world, request)
}

fn risks(plan: &Plan) -> Vec<&str> {
    plan.risks.iter().map(|risk| risk.code.as_str()).collect()
}

#[test]
fn an_ignored_tag_is_no_drift_and_stays() {
    let (world, request) = tagged_by_finance();
    for (resource, path) in [("other", "tags.costCentre"), ("shared", "tags.cost")] {
        ignore(&world, resource, path);
        assert_eq!(with_action(&world.plan(&request), Action::Update), ["shared"]);
    }
    for resource in ["SHARED", &id(SHARED).resource_type(), id(SHARED).as_str()] {
        ignore(&world, resource, "tags.costCentre");
        let plan = world.plan(&request);
        assert_quiet(&plan);
        assert!(!plan.workloads[0].deploys && warnings(&plan, "shared").is_empty());
    }
    world.apply(&request);
    assert_eq!(world.sim.get(id(SHARED).as_str()).unwrap()["tags"]["costCentre"], "42");
}

#[test]
fn a_slip_in_a_resource_or_a_path_gives_a_warning() {
    let world = World::default();
    let request = world.declare(json!([shared("red"), network("net", &["web"])]));
    world.apply(&request);
    let said = |resource, path| {
        ignore(&world, resource, path);
        let mut warnings = world.plan(&request).warnings;
        warnings.retain(|it| it.code == WarningCode::UnmatchedDecision);
        warnings.pop().map(|it| it.message).unwrap_or_default()
    };
    assert!(said("sharde", "tags.team").contains("no resource of this plan is `sharde`"));
    for (resource, path) in [("shared", "tags.taem"), ("net", "properties.subnets[db]")] {
        assert!(said(resource, path).contains("has no such property"), "{path}");
    }
    assert_eq!(said("shared", "Tags.Team"), "");
    assert_eq!(said("shared", "properties.clientId"), "");
    assert_eq!(said("net", "properties.subnets[web].properties.addressPrefix"), "");
    assert_eq!(said("net", "properties.subnets.name"), "");
}

#[test]
fn a_plan_that_deploys_says_what_it_overwrites() {
    let (world, _) = tagged_by_finance();
    ignore(&world, "shared", "tags.costCentre");
    let request = world.declare(json!([shared("red"), address("ip")]));
    let plan = world.plan(&request);
    assert_eq!(change(&plan, "shared").action, Action::Unchanged);
    assert_eq!(warnings(&plan, "shared"), ["ignored-overwritten"]);
    let comment = armplan_report::markdown(&plan, None);
    assert!(comment.contains(r#"costCentre: "42" → (not set) [ignored: Finance"#), "{comment}");
    assert!(world.carry_out(&request, &plan).unwrap().succeeded);
    assert!(world.sim.get(id(SHARED).as_str()).unwrap()["tags"]["costCentre"].is_null());
}

#[test]
fn an_apply_overwrites_no_ignored_path_that_its_plan_did_not_show() {
    let (world, _) = tagged_by_finance();
    ignore(&world, "shared", "tags");
    let request = world.declare(json!([shared("red"), address("ip")]));
    let plan = world.plan(&request);
    edit(&world, SHARED, |body| body["tags"]["owner"] = "ann".into());
    assert!(world.carry_out(&request, &plan).unwrap_err().to_string().contains("tags.owner"));
}

#[test]
fn a_risk_under_an_ignored_path_counts_once_it_is_deployed() {
    let world = World::default();
    let data = storage("data").and("properties", json!({"minimumTlsVersion": "TLS1_0"}));
    let request = world.declare(json!([data]));
    world.apply(&request);
    edit(&world, DATA, |body| body["properties"]["minimumTlsVersion"] = "TLS1_2".into());
    ignore(&world, "data", "properties.minimumTlsVersion");
    assert_eq!(risks(&world.plan(&request)), [""; 0]);
    assert_eq!(risks(&world.plan(&world.declare(json!([data, address("ip")])))), ["older-tls"]);
}

#[test]
fn an_ignored_property_that_is_fixed_fails_only_a_deployment() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("data")])));
    ignore(&world, "data", "location");
    let moved = storage("data").and("location", "eastus");
    assert!(warnings(&world.plan(&world.declare(json!([moved]))), "data").is_empty());
    let plan = world.plan(&world.declare(json!([moved, address("ip")])));
    assert_eq!(warnings(&plan, "data"), ["fixed-property", "ignored-overwritten"]);
}

#[test]
fn an_ignored_list_hides_no_delete_of_its_children() {
    let world = World::default();
    world.apply(&world.declare(json!([network("net", &["web", "db"])])));
    ignore(&world, "net", "properties.subnets");
    let request = world.declare(json!([network("net", &["web"])]));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["db"]);

    world.make(
        "Network/virtualNetworks/net/subnets/theirs",
        json!({"addressPrefix": "10.0.9.0/24"}),
    );
    let stops = world.outcome(&request).stops;
    assert_eq!(Vec::from_iter(stops.iter().map(|stop| stop.code)), [StopCode::PutDeletes]);
}

#[test]
fn a_decisions_file_is_read_as_a_template_is() {
    let strict = format!(r#"{{"version": 1, "protect": ["{}"]}}"#, id(DATA));
    let loose = format!("// Ours\n{{\"version\": 1, /* a */ \"protect\": [\"{}\",],}}", id(DATA));
    assert_eq!(Decisions::from_json(&loose), Ok(Decisions::from_json(&strict).unwrap()));
    for (text, cause) in [
        ("// a\n{\"version\": 1,\n/* b\n*/ \"protekt\": []}", "line 4 column 12"),
        (r#"{"version": 1, "protect": [], "protect": []}"#, "duplicate field `protect`"),
        (r#"{"version": 1, "protect": [,]}"#, "invalid type: null"),
        ("{\"version\": 1}\n{\"protect\": []}", "text follows the end of the JSON at line 2"),
        (r#"{"version": 1, "ignore": [{"path": "", "reason": "x"}]}"#, "needs a path"),
        ("[1]", "must be an object"),
    ] {
        let error = Decisions::from_json(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
