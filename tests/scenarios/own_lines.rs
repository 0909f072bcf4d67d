//! What lies in a published module points at the user's line that calls it.

use armplan_format::Request;
use armplan_report::{Line, plan_lines, receipt_lines};
use armplan_sim::{Effect, Fault};
use armplan_syntax::Location;
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

const PUBLISHED: &str = "cache/br/example.test/id/1$/main.json";
const CALL: &str = "regions/br/mid.bicep:2";

/// `main.bicep` calls a module of its own, that a published one, and that one more inside it.
fn calling(world: &World, resources: Value) -> Request {
    world.write(PUBLISHED, &template(json!([module("inner", json!({}), template(resources))])));
    let mut files = world.files.borrow_mut();
    files.insert("main.bicep", "module platform 'regions/br/mid.bicep' = { name: 'platform' }");
    files
        .insert("regions/br/mid.bicep", "\nmodule it 'br:example.test/id:1' = { name: 'workers' }");
    let mut request = request("main.bicep");
    request.inputs.bicep_cache = "cache".into();
    request
}

fn line(place: &Option<Location>) -> String {
    place.as_ref().map(|it| format!("{}:{}", it.file, it.line)).unwrap_or_default()
}

#[track_caller]
fn assert_names_the_modules(lines: &[Line]) {
    let text = format!("{lines:?}");
    assert!(text.contains(CALL) && text.contains("in module platform > workers > inner"), "{text}");
}

#[test]
fn a_resource_and_its_failure() {
    let world = World::default();
    let request = calling(&world, json!([identity("deep")]));
    let plan = world.plan(&request);
    assert_eq!(line(&change(&plan, "deep").source), CALL);
    assert_names_the_modules(&plan_lines(&plan, None, |_| None));

    world.sim.inject(Fault::always(Method::Put, "/deep$", Effect::error(400, "No", "No.")));
    let receipt = world.run(&request);
    let failure = row(&receipt, "deep").error.as_ref().unwrap();
    assert_eq!(line(&failure.source), CALL);
    assert_eq!(failure.module, ["platform", "workers", "inner"]);
    assert_names_the_modules(&receipt_lines(&receipt, false, |_| None));
}

#[test]
fn a_delete_whose_condition_is_now_false() {
    let world = World::default();
    world.apply(&calling(&world, json!([identity("deep")])));
    let plan = world.plan(&calling(&world, json!([identity("deep").and("condition", false)])));
    assert_eq!(change(&plan, "deep").reason_code, "condition-false");
    assert_eq!(line(&change(&plan, "deep").source), CALL);
}

#[test]
fn a_diagnostic_which_keeps_the_published_line_in_its_trace() {
    let world = World::default();
    let request = calling(&world, json!([identity("deep").and("location", "[div(1, 0)]")]));
    let expanded = armplan_planner::expand(&world.workspace(), &request, false);
    for diagnostics in [world.outcome(&request).diagnostics, expanded.diagnostics] {
        assert_eq!(line(&diagnostics[0].location), CALL);
        assert_eq!(diagnostics[0].trace[0].1.file, PUBLISHED);
        assert!(diagnostics[0].to_string().contains("in module `platform` at main.bicep:1"));
    }
}
