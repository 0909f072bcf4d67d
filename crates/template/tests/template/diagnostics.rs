use std::collections::BTreeSet;

use armplan_syntax::Remedy;
use armplan_template::{bundle, expand};
use serde_json::json;

use crate::support::*;

/// A case for each code, with a part of its message or hint.
fn examples() -> Vec<(&'static str, Case, &'static str)> {
    let expression = |text| Case::new(giving(text));
    let resources = |list| Case::new(json!({ "resources": list }));
    let plain = || resource("a", json!({}));
    let taking =
        |declaration| Case::new(json!({ "parameters": { "size": declaration }, "resources": [] }));
    let given = |parameters| {
        taking(json!({ "type": "string", "defaultValue": "" })).file("parameters.json", parameters)
    };
    let link = |uri| resources(json!([deployment("m", json!({ "templateLink": { "uri": uri } }))]));
    let mut bad_target = expression("1");
    bad_target.target.resource_group = Some("a/b".into());
    let mut left_empty = taking(json!({ "type": "int", "defaultValue": 1 }));
    left_empty.parameters.add_text("size", "");
    vec![
        ("invalid-json", Case::new("{\n  \"a\": 1\n  \"b\": 2 }"), "main.json:3:3"),
        (
            "wrong-file",
            Case::new(json!({ "parameters": { "a": { "value": 1 } } })),
            "this is a parameter file",
        ),
        ("wrong-file", given(giving("1")), "this is a template"),
        ("invalid-template", resources(json!([{ "name": "a" }])), "has no `type`"),
        ("invalid-parameters", given(json!({ "size": "s" })), "`size` has no `value`"),
        ("invalid-target", bad_target, "not a resource id"),
        (
            "missing-parameter",
            taking(json!({ "type": "int", "metadata": { "description": "Nodes" } })),
            "`size` (int) needs a value: Nodes",
        ),
        ("unknown-parameter", given(json!({ "sise": { "value": 1 } })), "did you mean `size`?"),
        (
            "invalid-value",
            given(json!({ "size": { "value": 1 } })),
            "must be of type string, but is the integer 1",
        ),
        ("empty-value", left_empty, "`size` (int) is given an empty text"),
        ("placeholder", given(json!({ "size": { "value": "$(SIZE)" } })), "`SIZE`"),
        ("invalid-expression", expression("concat('a' 'b')"), "main.json:1:59"),
        ("unknown-function", expression("tolowr('a')"), "did you mean `toLower`?"),
        ("unknown-name", expression("copyIndex()"), "only available inside the loop"),
        ("argument-count", expression("add(1)"), "`add` takes 2"),
        ("invalid-argument", expression("not(div(1, 0))"), ": `div` cannot divide 1 by zero"),
        ("missing-property", expression("createObject('name', 1).nmae"), "did you mean `name`?"),
        ("index-out-of-range", expression("range(0, 2)[5]"), "index 5\n  hint: its length is 2"),
        ("invalid-access", expression("null().a"), "cannot read `a` of null"),
        ("explicit-failure", expression("fail('no')"), "`fail`: no"),
        ("wrong-scope", expression("managementGroup()"), "a management group"),
        ("wrong-place", expression("newGuid()"), "default value"),
        ("invalid-id", resources(json!([resource("a/b", json!({}))])), "needs a name of 1 segment"),
        ("invalid-id", resources(json!([resource("a\n", json!({}))])), "control character"),
        (
            "invalid-id",
            resources(json!([module("\tm", json!({}), giving("1"))])),
            "warning[invalid-id]",
        ),
        (
            "repeated-key",
            Case::new("{\"resources\": [], \"variables\": {\n\"a\": 1,\n\"A\": 2}}"),
            "main.json:3:1: warning[repeated-key]: this key is repeated with another value, and \
             the last one counts\n  the earlier one is at main.json:2:1",
        ),
        (
            "repeated-key",
            taking(json!({}))
                .file("parameters.json", r#"{"size": {"value": 1}, "size": {"value": 2}}"#),
            "parameters.json:1:24",
        ),
        (
            "misplaced-value",
            taking(json!({ "defaultValue": 1 }))
                .file("parameters.json", r#"{"parameters": {}, "size": {"value": 2}}"#),
            "parameters.json:1:20",
        ),
        (
            "missing-target",
            Case { target: Default::default(), ..expression("int(resourceGroup().name)") },
            "hint: give the resource group",
        ),
        ("invalid-json", Case::new("```json\n{}"), "Markdown code fence"),
        (
            "invalid-argument",
            resources(json!([resource(
                "a",
                json!({ "copy": { "name": "l", "count": "[int('x')]" } })
            )])),
            "`int` expects",
        ),
        ("unknown-resource", expression("reference('a')"), "no resource `a`"),
        (
            "unknown-dependency",
            resources(json!([plain(), resource("c", json!({ "dependsOn": ["b"] }))])),
            "no resource `b`",
        ),
        ("duplicate-resource", resources(json!([plain(), plain()])), "A.b/c/a twice"),
        (
            "cycle",
            Case::new(json!({
                "variables": { "a": "[variables('b')]", "b": "[variables('a')]" },
                "resources": [],
            })),
            "`a` → `b` → `a`",
        ),
        (
            "cycle",
            resources(json!([
                resource("a", json!({ "dependsOn": ["b"] })),
                resource("b", json!({ "tags": "[reference('a').tags]" }))
            ])),
            "`a` → `b` → `a`",
        ),
        ("incomplete", link("https://h.example/x.json"), "add `x.json` as a file"),
        (
            "linked-file",
            link("https://h.example/x.json").file("x.json", giving("1")),
            "`x.json` is used in place of",
        ),
        (
            "cannot-bundle",
            taking(json!({ "defaultValue": "[deployment().properties.templateLink.uri]" })),
            "say where the template is published",
        ),
        (
            "arm-limit",
            resources(json!([module(&"m".repeat(65), json!({}), giving("1"))])),
            "ARM allows 64 characters",
        ),
        ("limit-exceeded", Case::new("[".repeat(300)), "256 levels"),
    ]
}

#[test]
fn each_code_has_an_example_that_gives_it_alone() {
    for (code, case, wanted) in examples() {
        let mut outcome = case.run();
        if outcome.reports.is_empty() {
            let refusal = case.with_request(|sources, request, _| {
                Some(bundle(sources, request, &expand(sources, request)).err()?.report(sources))
            });
            outcome.reports.extend(refusal);
        }
        assert_eq!(outcome.codes(), [code], "{}", outcome.messages());
        assert!(outcome.messages().contains(wanted), "{}", outcome.messages());
    }
}

#[test]
fn a_template_that_needs_its_own_url_offers_the_remedy() {
    let parameter = json!({ "defaultValue": "[deployment().properties.templateLink.uri]" });
    let case = Case::new(json!({ "parameters": { "p": parameter }, "resources": [] }));
    let refusal = case.with_request(|sources, request, _| {
        bundle(sources, request, &expand(sources, request)).err()
    });
    assert_eq!(refusal.unwrap().remedy, Some(Remedy::GiveTemplateUri));
}

#[test]
fn the_manual_lists_exactly_these_codes() {
    let manual = include_str!("../../../../docs/diagnostics.md");
    let section = manual.split("\n## ").find(|section| section.starts_with("Templates")).unwrap();
    let listed: BTreeSet<_> =
        section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(listed, examples().into_iter().map(|example| example.0).collect());
}

#[test]
fn independent_errors_come_together_and_others_stay_silent() {
    let inside = json!({ "resources": [resource("[concat('n', copyIndex())]", json!({
        "copy": { "name": "l", "count": 3 },
        "tags": "[range(0, 1)[copyIndex()]]",
    }))]});
    let outcome = run(json!({
        "variables": { "bad": "[div(1, 0)]", "follows": "[add(variables('bad').x, 1)]" },
        "resources": [
            resource("kept", json!({ "tags": "[variables('follows')]", "sku": "[nope()]" })),
            module("m", json!({}), inside),
        ],
    }));
    assert_eq!(outcome.codes(), ["invalid-argument", "unknown-function", "index-out-of-range"]);
    let trace: Vec<_> = outcome.reports[2].trace.iter().map(|(label, _)| label.as_str()).collect();
    assert_eq!(trace, ["in copy 1 of `l`", "in module `m`"]);
    assert_eq!((outcome.ids().len(), outcome.expansion.gaps.len()), (4, 1));
}

#[test]
fn symbolic_names_that_differ_in_case_are_no_repeat() {
    let resources = json!({ "a": resource("one", json!({})), "A": resource("two", json!({})) });
    run(json!({ "languageVersion": "2.0", "resources": resources })).clean();
}
