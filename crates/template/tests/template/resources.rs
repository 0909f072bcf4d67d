use armplan_template::{Node, ReferenceKind, Secrets};
use serde_json::json;

use crate::support::*;

#[test]
fn ids_of_copies_children_and_extensions() {
    let outcome = run(json!({ "resources": [
        resource("[concat('n', copyIndex(1))]", json!({
            "copy": { "name": "loop", "count": 2 },
            "resources": [
                resource("k", json!({ "type": "d", "condition": "[equals(copyIndex(), 1)]" })),
            ],
        })),
        resource("l", json!({ "type": "X.y/locks", "scope": "A.b/c/n1" })),
        resource("n1/X.y/old", json!({ "type": "A.b/c/providers/locks" })),
        resource("t", json!({ "scope": "/" })),
    ]}))
    .clean();
    let locks = ["A.b/c/n1/providers/X.y/locks/l", "A.b/c/n1/providers/X.y/locks/old"];
    assert_eq!(
        outcome.ids(),
        ["A.b/c/n1", "A.b/c/n2", "A.b/c/n2/d/k", locks[0], locks[1], "/providers/A.b/c/t"]
    );
    let resources = &outcome.expansion.resources;
    assert_eq!(
        (&resources[2].depends_on, &resources[3].depends_on),
        (&vec![Node::Resource(1)], &vec![Node::Resource(0)])
    );
    assert_eq!(
        (resources[0].address.as_str(), resources[1].address.as_str()),
        ("/#0[0]", "/#0[1]")
    );
    assert_eq!(resources[0].declaration, resources[1].declaration);
    assert_eq!(outcome.expansion.skipped[0].id.as_ref().unwrap().full_name(), "n1/k");
}

#[test]
fn loops_of_properties_variables_and_outputs() {
    let outcome = run(json!({
        "variables": { "copy": [{ "name": "v", "count": 2, "input": "[copyIndex('v', 10)]" }] },
        "resources": [resource("n", json!({ "properties": {
            "copy": [{ "name": "p", "count": 2, "input": "[variables('v')[copyIndex('p')]]" }],
            "data": { "copy": [{ "from": "[[a]" }] },
        }}))],
        "outputs": { "o": { "type": "array", "copy": { "count": 2, "input": "[copyIndex()]" } } },
    }))
    .clean();
    assert_eq!(
        outcome.properties(0),
        json!({ "p": [10, 11], "data": { "copy": [{ "from": "[a]" }] } })
    );
    assert_eq!(outcome.output(Secrets::Hide), json!([0, 1]));
}

#[test]
fn depends_on_in_every_spelling() {
    let spellings = [
        "a",
        "A.b/c/a",
        "[resourceId('A.b/c', 'A')]",
        "/providers/A.b/c/a",
        "loop",
        "first",
        "first[0]",
        "off, a",
    ];
    for spelling in spellings {
        let outcome = run(json!({ "languageVersion": "2.0", "resources": {
            "first": resource("a", json!({ "copy": { "name": "loop", "count": 1 } })),
            "off": resource("off", json!({ "condition": false })),
            "second": resource("b", json!({ "dependsOn": [spelling] })),
        }}));
        assert_eq!(
            outcome.clean().expansion.resources[1].depends_on,
            [Node::Resource(0)],
            "{spelling}"
        );
    }
}

#[test]
fn reads_are_dependencies_or_references() {
    let expansion = run(json!({ "languageVersion": "2.0", "resources": {
        "own": resource("a", json!({})),
        "shared": resource("x", json!({ "existing": true, "resourceGroup": "other" })),
        "user": resource("b", json!({ "properties": {
            "own": "[listKeys('own', '1').key]",
            "shared": "[reference('shared').id]",
            "foreign": "[reference(resourceId('A.b/c', 'y'), '2').id]",
        }})),
        "app": {
            "import": "graph",
            "type": "Microsoft.Graph/applications@v1.0",
            "properties": { "uniqueName": "u" },
        },
    }}))
    .clean()
    .expansion;
    assert_eq!(expansion.resources[1].depends_on, [Node::Resource(0)]);
    let references: Vec<_> =
        expansion.references.iter().map(|it| (it.id.as_ref().unwrap().name(), it.kind)).collect();
    assert_eq!(references, [("x", ReferenceKind::Existing), ("y", ReferenceKind::Read)]);
    assert_eq!(expansion.resources[1].reads, [0, 1]);
    let app = &expansion.resources[2];
    assert_eq!((app.managed, app.id.is_none(), app.api_version.as_str()), (false, true, "v1.0"));
}

#[test]
fn outer_scope_evaluates_outside_first() {
    let inside = resource(
        "[variables('v')]",
        json!({
            "properties": { "now": "[resourceGroup().name]", "later": "[[resourceGroup().name]" },
        }),
    );
    let template = json!({ "variables": { "v": "inner" }, "resources": [inside] });
    let outcome = run(json!({ "variables": { "v": "outer" }, "resources": [
        with(deployment("one", json!({ "template": template })), json!({ "resourceGroup": "o" })),
        module("two", json!({}), template),
    ]}))
    .clean();
    assert_eq!(
        outcome.ids(),
        ["/subscriptions/s/resourceGroups/o/providers/A.b/c/outer", "A.b/c/inner"]
    );
    assert_eq!(outcome.properties(0), json!({ "now": "g", "later": "o" }));
    assert_eq!(outcome.properties(1), json!({ "now": "g", "later": "[resourceGroup().name]" }));
}

#[test]
fn a_module_learns_the_location_of_a_new_group() {
    let inside = json!({ "resources": [resource("[resourceGroup().location]", json!({}))] });
    let outcome = run(json!({
        "$schema": "https://schema.management.azure.com/schemas/2018-05-01/\
                    subscriptionDeploymentTemplate.json#",
        "resources": [
            with(module("m", json!({}), inside), json!({
                "resourceGroup": "new",
                "dependsOn": ["[resourceId('Microsoft.Resources/resourceGroups', 'new')]"],
            })),
            resource("new", json!({
                "type": "Microsoft.Resources/resourceGroups",
                "location": "there",
            })),
        ],
    }))
    .clean();
    let group = "/subscriptions/s/resourceGroups/new";
    assert_eq!(outcome.ids(), [&format!("{group}/providers/A.b/c/there"), group]);
    assert_eq!(outcome.expansion.deployments[1].depends_on, [Node::Resource(1)]);
}

#[test]
fn outputs_flow_between_modules() {
    let echo = json!({
        "parameters": { "text": { "type": "string" } },
        "resources": [resource("[parameters('text')]", json!({}))],
        "outputs": { "text": { "type": "string", "value": "[concat(parameters('text'), '!')]" } },
    });
    let given = |text| json!({ "text": { "value": text } });
    let outcome = run(json!({ "languageVersion": "2.0",
        "resources": {
            "last": module(
                "last",
                given("[references('many')[1].outputs.text.value]"),
                echo.clone(),
            ),
            "many": with(
                module("[string(copyIndex())]", given("[string(copyIndex())]"), echo),
                json!({ "copy": { "name": "many", "count": 2 } }),
            ),
        },
        "outputs": {
            "o": { "type": "string", "value": "[listOutputsWithSecureValues('last', '1').text]" },
        },
    }))
    .clean();
    assert_eq!(outcome.ids(), ["A.b/c/1!", "A.b/c/0", "A.b/c/1"]);
    assert_eq!(outcome.output(Secrets::Hide), "1!!");
}

#[test]
fn what_a_false_condition_leaves_out_is_explained_and_may_have_errors() {
    let inside =
        json!({ "resources": [resource("kept", json!({})), resource("[div(1, 0)]", json!({}))] });
    let outcome = run(json!({
        "resources": [with(module("m", json!({}), inside), json!({ "condition": false }))],
    }))
    .clean();
    let names: Vec<_> =
        outcome.expansion.skipped.iter().map(|it| it.id.as_ref().map(|id| id.name())).collect();
    assert_eq!(
        (names, outcome.ids().len(), outcome.expansion.gaps.len()),
        (vec![Some("kept"), None], 0, 0)
    );
}

#[test]
fn a_loop_under_outer_scope_is_listed_with_a_warning() {
    let looped = resource("[string(copyIndex())]", json!({ "copy": { "name": "l", "count": 2 } }));
    let outcome = run(
        json!({ "resources": [deployment("m", json!({ "template": { "resources": [looped] } }))] }),
    );
    assert_eq!(outcome.ids(), ["A.b/c/0", "A.b/c/1"]);
    assert_eq!((outcome.codes(), outcome.expansion.has_errors()), (vec!["wrong-place"], false));
}
