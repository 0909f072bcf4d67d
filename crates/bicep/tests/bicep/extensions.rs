use armplan_syntax::MemoryFiles;
use serde_json::json;

use crate::{Built, build_from, main_file};

/// An extension `Garden` with the types `Garden.Beds/beds@2024-01-01` and `Shed`. Its archive is in
/// the PAX format, as Microsoft's tools write it.
const TYPES: &[u8] = include_bytes!("../../../../tests/fixtures/extension/types.tgz");
/// The same as a local file, which has that archive inside.
const PACKAGE: &[u8] = include_bytes!("../../../../tests/fixtures/extension/garden.tgz");
const CACHED: &str = "cache/br/r.example/garden/1$/types.tgz";

fn with_garden(main: &str) -> Built {
    let config = r#"{"extensions": {"yard": "br:r.example/garden:1", "plot": "./garden.tgz"}}"#;
    let mut files =
        MemoryFiles::from_iter([("infra/main.bicep", main), ("bicepconfig.json", config)]);
    files.insert(CACHED, TYPES);
    files.insert("garden.tgz", PACKAGE);
    build_from(files, "infra/main.bicep")
}

#[test]
fn a_package_says_what_arm_calls_an_extension_and_which_types_are_its() {
    for (statement, alias) in [
        ("'br:r.example/garden:1'", "Garden"),
        ("'../garden.tgz' as own", "own"),
        ("yard", "yard"),
        ("plot", "plot"),
    ] {
        let built = with_garden(&format!(
            "extension {statement}
            extension kubernetes with {{ namespace: 'n', kubeConfig: 'k' }}
            resource bed 'Garden.Beds/beds@2024-01-01' = {{ name: 'roses' }}
            resource shed '{alias}:Shed' = {{ beside: bed.place }}
            resource pods 'apps/Deployment@v1' = {{ metadata: {{ name: 'p' }} }}
            resource azures 'A.B/c@2020-01-01' = {{ name: 'c' }}"
        ));
        let template = built.json();
        assert_eq!(template["imports"][alias], json!({"provider": "Garden", "version": "1.2.3"}));
        let (kind, properties) = ("Garden.Beds/beds@2024-01-01", json!({"name": "roses"}));
        let resources = &template["resources"];
        assert_eq!(
            resources["bed"],
            json!({"import": alias, "type": kind, "properties": properties})
        );
        assert_eq!(resources["shed"]["type"], "Shed");
        assert_eq!(resources["shed"]["properties"]["beside"], "[reference('bed').place]");
        assert_eq!(resources["pods"]["import"], "kubernetes");

        let expansion = built.expansion();
        assert!(!expansion.has_errors(), "{:?}", expansion.diagnostics);
        let have_ids: Vec<bool> = expansion.resources.iter().map(|it| it.id.is_some()).collect();
        assert_eq!(have_ids, [false, false, false, true]);
    }
}

#[test]
fn a_package_that_is_missing_or_is_none_is_an_error() {
    let missing = main_file("extension 'br:r.example/garden:1'");
    assert_eq!(missing.problems(), ["main.bicep:1:11 bicep-missing-file"]);
    let wanted = &missing.compiled.missing[0];
    assert_eq!((&*wanted.path, wanted.module.as_deref()), (CACHED, Some("r.example/garden:1")));
    assert_eq!(missing.compiled.template, None);

    let other = with_garden("extension '../bicepconfig.json'");
    assert!(other.compiled.diagnostics[0].message.contains("no extension's package"));
}
