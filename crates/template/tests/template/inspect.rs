use armplan_template::{describe, provenance, secret_spans};
use serde_json::json;

use crate::support::*;

#[test]
fn a_value_is_traced_through_variables_modules_and_parameters() {
    let source = json!({
        "parameters": { "p": { "type": "string" } },
        "resources": [],
        "outputs": { "o": { "type": "string", "value": "[parameters('p')]" } },
    });
    let template = json!({
        "parameters": {
            "size": { "type": "string" },
            "unused": { "type": "int", "defaultValue": 1 },
        },
        "variables": { "v": "[toUpper(parameters('size'))]" },
        "resources": [
            module("m", json!({ "p": { "value": "[variables('v')]" } }), source),
            resource("n", json!({ "sku": { "tiers": ["[reference('m').outputs.o.value]"] } })),
        ],
    });
    let case = Case::new(template).file("parameters.json", "{\n  size: { value: 's1' } }");
    case.with_request(|sources, request, _| {
        let steps = provenance(sources, request, "/#1", &["sku", "tiers", "0"].map(String::from));
        let labels: Vec<_> = steps.iter().map(|(label, _)| label.as_str()).collect();
        assert_eq!(
            labels[..4],
            [
                "sku.tiers.0",
                "output `o` of module `m`",
                "parameter `p`",
                "`p` as given to module `m`"
            ]
        );
        assert_eq!(
            labels[4..],
            ["variable `v`", "parameter `size`", "`size` in the parameter file"]
        );
        assert_eq!(sources.locate(steps[6].1).to_string(), "parameters.json:2:18");
    });
}

fn secret_literals(case: Case) -> Vec<String> {
    case.with_request(|sources, request, _| {
        let spans = secret_spans(sources, request).into_iter();
        let mut texts: Vec<_> =
            spans.map(|span| sources.get(span.file).text[span.range()].to_owned()).collect();
        texts.sort();
        texts
    })
}

#[test]
fn literals_that_flow_into_secrets_are_found() {
    let secure = json!({ "parameters": { "key": { "type": "securestring" } }, "resources": [] });
    let template = json!({
        "parameters": {
            "given": { "type": "securestring", "defaultValue": "s1" },
            "plain": { "type": "string" },
            "name": { "type": "string" },
        },
        "variables": {
            "settings": { "open": "o", "hidden": "s4" },
            "text": "[if(equals(1, 'o'), 's5', parameters('plain'))]",
        },
        "resources": [
            resource("[parameters('name')]", json!({
                "condition": false,
                "properties": { "adminPassword": "[variables('text')]" },
            })),
            module(
                "m",
                json!({ "key": { "value": "[variables('settings').hidden]" } }),
                secure.clone(),
            ),
            deployment("l", json!({
                "templateLink": { "relativePath": "l.json" },
                "parameters": { "key": { "value": "s6" } },
            })),
            resource("v/s", json!({
                "type": "Microsoft.KeyVault/vaults/secrets",
                "properties": { "value": "s7" },
            })),
        ],
    });
    let parameters =
        json!({ "given": { "value": "s2" }, "plain": { "value": "s3" }, "name": { "value": "o" } });
    let case = Case::new(template).file("parameters.json", parameters).file("l.json", secure);
    assert_eq!(secret_literals(case), ["s1", "s2", "s3", "s4", "s5", "s6", "s7"]);
    let broken = Case::new(
        "{ parameters: { p: { type: 'securestring', defaultValue: 's1' } }, resources: [ oops",
    );
    assert_eq!(secret_literals(broken), ["s1"]);
}

#[test]
fn parameters_are_described_without_secure_defaults() {
    let case = Case::new(json!({ "resources": [], "parameters": {
        "size": {
            "type": "Int",
            "defaultValue": 2,
            "maxValue": 5,
            "metadata": { "description": "Nodes" },
        },
        "key": { "type": "secureString", "defaultValue": "hush" },
        "name": { "type": "string", "allowedValues": ["a"] },
    }}));
    let parameters =
        case.with_request(|sources, request, _| describe(sources, request.template).parameters);
    let summary: Vec<_> = parameters
        .iter()
        .map(|it| (it.type_name.as_str(), it.secure, it.required, it.default.as_deref()))
        .collect();
    assert_eq!(
        summary,
        [
            ("int", false, false, Some("2")),
            ("string", true, false, None),
            ("string", false, true, None)
        ]
    );
    assert_eq!(
        (parameters[0].max_value, parameters[0].description.as_deref()),
        (Some(5), Some("Nodes"))
    );
    assert_eq!(parameters[2].allowed_values, ["a"]);
}
