use armplan_template::{Need, bundle, expand};
use serde_json::{Value, json};

use crate::support::*;

fn linking(link: Value) -> Value {
    json!({
        "parameters": {
            "base": {
                "type": "string",
                "defaultValue": "[deployment().properties.templateLink.uri]",
            },
            "token": { "type": "securestring", "defaultValue": "?sig=hush" },
        },
        "resources": [deployment("m", json!({ "templateLink": link }))],
    })
}

fn leaf() -> Value {
    json!({ "variables": { "v": "leaf" }, "resources": [resource("[variables('v')]", json!({}))] })
}

fn submit(case: &Case) -> Result<(Value, Value), String> {
    case.with_request(|sources, request, _| {
        let submission =
            bundle(sources, request, &expand(sources, request)).map_err(|error| error.message)?;
        Ok((submission.template, submission.parameters))
    })
}

#[test]
fn a_link_is_needed_until_it_is_given() {
    let spec = format!("{GROUP}/providers/Microsoft.Resources/templateSpecs/t/versions/1");
    let in_spec = json!({ "properties": {
        "mainTemplate": linking(json!({ "relativePath": "x/leaf.json" })),
        "linkedTemplates": [{ "path": "x\\leaf.json", "template": leaf() }],
    }});
    let url = "https://h.example/app/x/leaf.json?v=1";
    let file = || Need::File { path: "x/leaf.json".into() };
    let cases = [
        (json!({ "relativePath": "./x/leaf.json" }), file(), "x/leaf.json", leaf()),
        (json!({ "uri": url }), Need::Uri { uri: url.into() }, url, leaf()),
        (json!({ "uri": url }), Need::Uri { uri: url.into() }, "x/leaf.json", leaf()),
        (
            json!({
                "uri": "[uri(parameters('base'), concat('x/leaf.json', parameters('token')))]",
            }),
            file(),
            "x/leaf.json",
            leaf(),
        ),
        (json!({ "id": spec }), Need::TemplateSpec { id: spec.parse().unwrap() }, &spec, in_spec),
    ];
    for (link, need, path, content) in cases {
        let missing = Case::new(linking(link.clone())).run();
        assert_eq!(
            (&missing.expansion.needs, missing.expansion.gaps.len()),
            (&vec![need], 1),
            "{link}"
        );
        assert!(!missing.messages().contains("hush"));
        let found = Case::new(linking(link.clone())).file(path, content).run();
        assert_eq!(
            (found.ids(), found.expansion.gaps.len()),
            (vec!["A.b/c/leaf".to_owned()], 0),
            "{link}"
        );
    }
}

#[test]
fn a_published_template_knows_its_link() {
    let mut case = Case::new(linking(json!({ "uri": "[uri(parameters('base'), 'leaf.json')]" })));
    case.uri = Some("https://h.example/app/main.json");
    assert_eq!(
        case.run().expansion.needs,
        [Need::Uri { uri: "https://h.example/app/leaf.json".into() }]
    );
    let (template, _) = submit(&case).unwrap();
    assert_eq!(
        template["parameters"]["base"]["defaultValue"],
        "['https://h.example/app/main.json']"
    );
    case.uri = None;
    assert!(submit(&case).unwrap_err().contains("needs the template's own URL"));
}

#[test]
fn a_bundle_expands_to_what_was_planned() {
    let link = || deployment("m", json!({ "templateLink": { "relativePath": "leaf.json" } }));
    let around = with(
        deployment("outer", json!({ "template": { "resources": [link()] } })),
        json!({ "resourceGroup": "o" }),
    );
    let off = with(link(), json!({ "name": "off", "condition": false }));
    let vault = json!({
        "keyVault": { "id": format!("{GROUP}/providers/K.v/vaults/v") },
        "secretName": "s",
    });
    let parameters = json!({ "n": { "type": "int" }, "key": { "type": "securestring" } });
    let mut case =
        Case::new(json!({ "parameters": parameters, "resources": [link(), around, off] }))
            .file("leaf.json", leaf())
            .file("parameters.json", json!({ "key": { "reference": vault } }));
    case.parameters.add_text("N", "3");
    let (template, parameters) = submit(&case).unwrap();
    assert_eq!(parameters, json!({ "n": { "value": 3 }, "key": { "reference": vault } }));
    assert!(!template.to_string().contains("templateLink"));
    let again = Case::new(template).file("parameters.json", parameters).run().clean();
    assert_eq!((again.ids(), again.ids().len()), (case.run().ids(), 2));
}

#[test]
fn copies_that_link_to_different_files_cannot_be_bundled() {
    let link = json!({ "templateLink": { "relativePath": "[format('{0}.json', copyIndex())]" } });
    let copies = with(
        deployment("[string(copyIndex())]", link),
        json!({ "copy": { "name": "l", "count": 2 } }),
    );
    let case =
        Case::new(json!({ "resources": [copies] })).file("0.json", leaf()).file("1.json", leaf());
    assert!(submit(&case).unwrap_err().contains("link to different templates"));
}

#[test]
fn linked_parameters_are_read_and_bundled() {
    let inside = json!({
        "parameters": { "p": { "type": "string" } },
        "resources": [resource("[parameters('p')]", json!({}))],
    });
    let uri = "https://h.example/p.json";
    let linked = json!({
        "expressionEvaluationOptions": { "scope": "inner" },
        "template": inside,
        "parametersLink": { "uri": uri },
    });
    let case = Case::new(json!({ "resources": [deployment("m", linked)] }))
        .file(uri, json!({ "parameters": { "p": { "value": "[a]" } } }));
    assert_eq!(case.run().clean().ids(), ["A.b/c/[a]"]);
    assert_eq!(Case::new(submit(&case).unwrap().0).run().clean().ids(), ["A.b/c/[a]"]);
}
