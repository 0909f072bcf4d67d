use armplan_bicep::{Options, dependencies};
use serde_json::{Value, json};

use crate::{build, main_file};

const TEMPLATE: &str = r#"{ // as users save it
  "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
  "contentVersion": "1.0.0.0", "resources": [],
  "outputs": { "it": { "type": "string", "value": "[concat('js', 'on')]" } }
}"#;

#[test]
fn files_are_loaded_as_text_and_data() {
    let main = "var name = 'data'\noutput it array = [loadTextContent('${name}.txt'), \
                loadFileAsBase64('data.txt'), loadJsonContent('data.json', '$.a[*].b'), \
                loadJsonContent('data.json', '..a[?(@.b > 1)].b'), loadYamlContent('data.yaml'), \
                length(loadTextContent('long.txt'))]";
    let built = build(&[
        ("main.bicep", main),
        ("data.txt", "\u{feff}[é]"),
        ("data.json", r#"{ "a": [{ "b": 1.5 }, { "b": "[x]" }] } // note"#),
        ("data.yaml", "a: &list [1, 'true', true]\nb: *list\n"),
        ("long.txt", &"x".repeat(100_000)),
    ]);
    let list = json!([1, "true", true]);
    assert_eq!(
        built.output(),
        json!(["[é]", "77u/W8OpXQ==", [1.5, "[x]"], 1.5, { "a": list, "b": list }, 100_000])
    );
}

#[test]
fn registry_modules_come_from_the_cache_by_alias() {
    let built = build(&[
        (
            "infra/main.bicep",
            "module m 'br/ours:app:V1' = { name: 'm' }\noutput it string = m.outputs.it",
        ),
        (
            "bicepconfig.json",
            r#"{ "moduleAliases": {
                "br": { "ours": { "registry": "r.example", "modulePath": "bicep" } }
            } }"#,
        ),
        ("cache/br/r.example/bicep$app/V1$1/main.json", TEMPLATE),
    ]);
    assert_eq!(built.output(), "json");
}

#[test]
fn a_missing_module_is_a_gap_that_says_how_to_fill_it() {
    let built = build(&[
        (
            "infra/main.bicep",
            "module a 'br/public:avm/res/web/site:0.1.0' = {}\nmodule b 'b.bicep' = {}\nmodule c \
             'ts:s/g/spec:1' = {}",
        ),
        ("infra/b.bicep", "import { lock } from 'types.bicep'\nparam it lock?"),
    ]);
    let (missing, expansion) = (&built.compiled.missing, built.expansion());
    assert_eq!(
        missing[0].path,
        "cache/br/mcr.microsoft.com/bicep$avm$res$web$site/0.1.0$/main.json"
    );
    assert!(
        missing[0]
            .url
            .as_ref()
            .unwrap()
            .ends_with("/avm/res/web/site/0.1.0/avm/res/web/site/main.json")
    );
    assert_eq!((missing[1].path.as_str(), missing.len()), ("infra/types.bicep", 2));
    assert_eq!(
        (expansion.gaps.len(), expansion.has_errors()),
        (3, false),
        "{:?}",
        expansion.diagnostics
    );
    assert_eq!(main_file("import * as a from 'a.bicep'").compiled.template, None);
}

#[test]
fn a_parameter_file_finds_its_template_and_works_out_its_values() {
    let parameters = "using 'main.bicep'\nextends 'base.bicepparam'\nimport { shout } from \
                      'main.bicep'\nvar stage = readEnvironmentVariable('STAGE')\nparam name = \
                      shout('${stage}-${readEnvironmentVariable('UNSET', 'x')}')\nparam tags = { \
                      ...base.tags, name: name, text: '[literal]' }\nparam password = \
                      az.getSecret('s', 'g', 'kv', 'secret')";
    let main = "param name string\nparam size int\nparam tags object\n@secure()\nparam password \
                string\n@export()\nfunc shout(text string) string => toUpper(text)\noutput it \
                array = [size, tags]";
    let built = build(&[
        ("p.bicepparam", parameters),
        ("base.bicepparam", "using none\nparam size = 1 + 1\nparam tags = { team: 'a' }"),
        ("main.bicep", main),
    ]);
    assert_eq!(built.output(), json!([2, { "team": "a", "name": "TEST-X", "text": "[literal]" }]));
    assert_eq!(built.compiled.template_path.as_deref(), Some("main.bicep"));
    assert_eq!(built.compiled.environment_names, ["STAGE", "UNSET"]);
    let file: Value =
        serde_json::from_str(&built.sources.get(built.compiled.parameters.unwrap()).text).unwrap();
    assert_eq!(file["parameters"]["password"]["reference"]["secretName"], "secret");
}

#[test]
fn a_parameter_file_can_use_json() {
    let built = build(&[("p.bicepparam", "using 'main.json'"), ("main.json", TEMPLATE)]);
    assert_eq!(built.compiled.template, built.sources.load("main.json").ok());
}

#[test]
fn dependencies_are_found_in_a_broken_file() {
    let built = build(&[(
        "a/main.bicep",
        "import * as b from '../b.bicep'\nvar x = loadTextContent('x.sh')\nmodule m './m.bicep' = \
         {",
    )]);
    let found = dependencies(
        &built.sources,
        built.sources.load("a/main.bicep").unwrap(),
        &Options::default(),
    );
    assert_eq!(found, ["a/m.bicep", "a/x.sh", "b.bicep"]);
}
