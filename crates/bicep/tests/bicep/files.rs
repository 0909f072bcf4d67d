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

/// The answers are those of Bicep 0.29.
#[test]
fn a_json_path_has_slices_unions_and_compound_filters() {
    let data = r#"{
        "a": [{"b": 1, "n": "x"}, {"b": 2, "n": "y"}, {"b": 3, "c": [7], "n": "a&&b"}, {"b": 4}],
        "o": {"p": 1, "q": 2, "r": 3}
    }"#;
    let load = |path: &str| {
        let main = format!("output it array = [loadJsonContent('data.json', '''{path}''')]");
        build(&[("main.bicep", &main), ("data.json", data)])
    };
    for (path, expected) in [
        ("a[1:3].b", json!([2, 3])),
        ("a[-2:].b", json!([3, 4])),
        ("a[::-1].b", json!([4, 3, 2, 1])),
        ("a[:-1:2].b", json!([1, 3])),
        ("a[3:0:-2].b", json!([4, 2])),
        ("a[2,0].b", json!([3, 1])),
        ("o['r','p']", json!([3, 1])),
        ("a[?(@.b > 1 && @.b < 4)].b", json!([2, 3])),
        ("a[?(@.b === 2 || @.b <> 1 && @.b !== 3)].b", json!([2, 4])),
        ("a[?(@.n == 'a&&b')].b", json!(3)),
        ("a[?(@.n != 'x')].b", json!([2, 3])),
        ("a[?(@.c[0] == 7)].b", json!(3)),
        ("a[?(@.b == $.o.q)].b", json!(2)),
    ] {
        assert_eq!(load(path).output()[0], expected, "{path}");
    }
    assert_eq!(load("a[?(@.b == 1 && @.b == 2 || @.b == 3)]").compiled.template, None);
}

#[test]
fn a_json_path_has_patterns_and_escapes() {
    let data = r#"{
        "a": [{"n": "Web/1", "v": 1}, {"n": "db", "v": 2}, {"n": "it's]", "v": 3}, {"n": 5}],
        "x\\y": 7, "t\tb": 8, "u": [{"n": "é"}]
    }"#;
    let load = |path: &str| {
        let main = format!("output it int = loadJsonContent('data.json', '''{path}''')");
        build(&[("main.bicep", &main), ("data.json", data)])
    };
    // These answers are those of Microsoft's compiler.
    for (path, expected) in [
        (r"$.a[?(@.n =~ /^web\/\d$/i)].v", 1),
        (r"$.a[?(@.n =~ /[']]|db|5/)].v", 2),
        (r"$.a[?(@.n =~ '/^d/' && @.v > 1)].v", 2),
        (r"$.a[?(@.n == 'it\'s]')].v", 3),
        (r"$['x\\y']", 7),
        (r"$['t\tb']", 8),
    ] {
        assert_eq!(load(path).output(), expected, "{path}");
    }
    for (path, cause) in [
        (r"$.a[?(@.n =~ /(?=d)/)].v", "look-around"),
        (r"$.u[?(@.n =~ /\w/)].n", "ASCII"),
        (r"$['x\y']", "no JSONPath"),
    ] {
        let message = &load(path).compiled.diagnostics[0].message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_folder_is_listed_by_pattern_and_in_order() {
    let list = |arguments: &str| {
        let main = format!("output it array = loadDirectoryFileInfo({arguments})");
        let others = ["rules/B.json", "rules/a.x.json", "rules/plain", "rules/old/c.json"];
        build(&[&[("infra/main.bicep", &*main)], &others.map(|path| (path, "{}"))[..]].concat())
    };
    assert_eq!(
        list("'../rules/'").output(),
        json!([
            {"relativePath": "../rules/a.x.json", "baseName": "a.x.json", "extension": ".json"},
            {"relativePath": "../rules/B.json", "baseName": "B.json", "extension": ".json"},
            {"relativePath": "../rules/plain", "baseName": "plain", "extension": ""},
        ])
    );
    assert_eq!(list("'../rules', '?.j*n'").output(), json!([list("'../rules'").output()[1]]));
    assert_eq!(list("'.'").output()[0]["relativePath"], "main.bicep");

    let other_case = list("'../rules', 'b.*'");
    assert_eq!(other_case.output(), json!([]));
    assert_eq!(other_case.problems(), ["infra/main.bicep:1:19 bicep-load"]);
    assert_eq!(list("'../rulez'").compiled.template, None);
}

#[test]
fn a_path_in_the_wrong_case_names_the_file_that_is_there() {
    let built = build(&[
        ("infra/main.bicep", "module web 'modules/webIdentity.bicep' = { name: 'web' }"),
        ("infra/Modules/WebIdentity.bicep", ""),
    ]);
    let there = "`infra/Modules/WebIdentity.bicep` differs only in case";
    for message in [&built.compiled.missing[0].message, &built.expansion().gaps[0].message] {
        assert!(message.contains(there), "{message}");
    }
}

#[test]
fn an_external_input_is_an_environment_variable_or_unknown() {
    let built = build(&[
        (
            "p.bicepparam",
            "using 'main.bicep'\nparam a = externalInput('sys.envVar', 'STAGE')\n\
             param b = 'x-${externalInput('pipeline', { key: 1 })}'",
        ),
        ("main.bicep", "param a string\nparam b string\noutput it array = [a, b]"),
    ]);
    let output = built.output();
    assert_eq!(output[0], "test");
    assert!(output[1]["$unknown"].as_str().unwrap().contains("external input"), "{output}");
}
