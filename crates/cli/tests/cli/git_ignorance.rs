//! A git plan that knows less deletes less, and no less than it must.

use serde_json::{Value, json};

use crate::{Folder, Simulator, address};

const PLAN: &str = "plan --git HEAD~1..HEAD --output json";
const BROKEN: &str = "assert a = true\n";
const CONFLICT: &str = "<<<<<<< HEAD\n";
const VAULT: &str =
    "resource v 'Microsoft.KeyVault/vaults@2023-07-01' = {\n  name: 'vault'\n  location: 'x'\n}\n";

/// A repository whose one commit has these files.
fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.git("init -q");
    for (path, text) in files {
        folder.write(path, text);
    }
    folder.commit();
    folder
}

/// Each removal as `fate name`, sorted. A delete that does not run is `held`.
fn removals(plan: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for change in plan["changes"].as_array().unwrap() {
        let fate = match change["action"].as_str().unwrap() {
            "delete" if change["blockers"][0].is_object() => "held",
            fate @ ("delete" | "detach") => fate,
            _ => continue,
        };
        let name = change["id"].as_str().unwrap().rsplit('/').next().unwrap();
        lines.push(format!("{fate} {name}"));
    }
    lines.sort();
    lines
}

impl Folder {
    #[track_caller]
    fn removals(&self) -> Vec<String> {
        self.commit();
        removals(&self.run(PLAN).json())
    }
}

fn json_address(name: &str) -> String {
    let address = json!({
        "type": "Microsoft.Network/publicIPAddresses",
        "apiVersion": "2023-05-01",
        "name": name,
        "location": "westeurope",
    });
    let schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
    format!("{:#}\n", json!({ "$schema": schema, "resources": [address] }))
}

/// A template that deploys `ip-prod` unless it is told otherwise.
fn staged() -> String {
    "param stage string = 'prod'\n".to_owned() + &address("a", "ip-${stage}")
}

fn stage(name: &str) -> String {
    json!({ "parameters": { "stage": { "value": name } } }).to_string()
}

fn user_of(path: &str, stage: &str) -> String {
    format!("module m '{path}' = {{\n  name: 'm'\n  params: {{ stage: '{stage}' }}\n}}\n")
}

/// What comes of removing `ip-prod` from a template, beside these untouched files.
#[track_caller]
fn removal_beside(files: &[(&str, &str)]) -> String {
    let before = address("a", "ip-prod") + &address("own", "own");
    let folder = repository(&[files, &[("a.bicep", &before)]].concat());
    folder.write("a.bicep", address("own", "own"));
    folder.removals().join(", ")
}

#[test]
fn a_broken_file_holds_only_the_types_that_it_names() {
    let (held, deleted) = ("held ip-prod", "delete ip-prod");
    let (other, vault) = (address("a", "other") + BROKEN, VAULT.to_owned() + BROKEN);
    assert_eq!(removal_beside(&[("b.bicep", &other)]), held);
    assert_eq!(removal_beside(&[("b.bicep", &vault)]), deleted);
    assert_eq!(removal_beside(&[("b.json", &(CONFLICT.to_owned() + &json_address("x")))]), held);

    let user = user_of("modules/m.bicep", "x") + BROKEN;
    assert_eq!(removal_beside(&[("b.bicep", &user), ("modules/m.bicep", &staged())]), held);
    assert_eq!(removal_beside(&[("b.bicep", &user), ("modules/m.bicep", VAULT)]), deleted);
    for (template, expected) in [(&*staged(), held), (VAULT, deleted)] {
        let files = [("b.bicep", template), ("b.parameters.json", "{ oops")];
        assert_eq!(removal_beside(&files), expected);
    }
}

#[test]
fn a_file_with_an_unread_module_or_a_computed_type_holds_everything() {
    for module in ["gone.bicep", "br:example.invalid/module:1"] {
        assert_eq!(removal_beside(&[("b.bicep", &user_of(module, "x"))]), "held ip-prod");
    }
    let resource = json!({ "type": "[variables('gone')]", "apiVersion": "1", "name": "x" });
    let computed = json!({ "resources": [resource] }).to_string();
    assert_eq!(removal_beside(&[("b.json", &computed)]), "held ip-prod");

    let listed = ["a.bicep", "gone.bicep"].map(|path| json!({ "template": path }));
    let config = json!({ "version": 1, "workloads": listed }).to_string();
    assert_eq!(removal_beside(&[("armplan.json", &config)]), "held ip-prod");
}

#[test]
fn a_file_with_unknown_names_holds_only_those_that_fit() {
    for (start, expected) in [("ip", "held ip-prod"), ("web", "delete ip-prod")] {
        let named = address("a", &format!("{start}-${{stage}}"));
        let looped = format!(
            "param stages array\nresource a 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
             [for stage in stages: {{\n  name: '{start}-${{stage}}'\n}}]\n"
        );
        for text in [
            format!("param stage string\n{named}"),
            format!("param size int\nparam stage string = 'dev'\n{named}"),
            looped,
        ] {
            assert_eq!(removal_beside(&[("b.bicep", &text)]), expected, "{text}");
        }
        let (text, filled_later) = (format!("param stage string\n{named}"), stage("$(STAGE)"));
        let files = [("b.bicep", &*text), ("b.parameters.json", &filled_later)];
        assert_eq!(removal_beside(&files), expected);
    }
    for (resource, expected) in [(address("a", "x"), "held"), (VAULT.into(), "delete")] {
        let named = resource.replace("name: '", "name: '${secret}");
        let text = format!("@secure()\nparam secret string\n{named}");
        assert_eq!(removal_beside(&[("b.bicep", &text)]), format!("{expected} ip-prod"));
    }
}

#[test]
fn a_broken_file_holds_the_groups_and_the_children_of_its_types() {
    let child = "resource s 'Microsoft.Network/virtualNetworks/subnets@2023-05-01' = {\n  name: \
                 'v/s'\n}\n";
    let group = "targetScope = 'subscription'\nresource g \
                 'Microsoft.Resources/resourceGroups@2022-09-01' = {\n  name: 'g'\n  location: \
                 'x'\n}\n";
    let broken = address("a", "v").replace("publicIPAddresses", "virtualNetworks") + BROKEN;
    let folder = repository(&[("a.bicep", child), ("b.bicep", &broken), ("g.bicep", group)]);
    folder.git("rm -q a.bicep g.bicep");
    folder.commit();
    let plan = folder.run(PLAN).json();
    assert_eq!(removals(&plan), ["held g", "held s"]);
    for change in plan["changes"].as_array().unwrap() {
        assert!(change["blockers"].to_string().contains("b.bicep"), "{change}");
    }
}

#[test]
fn an_untouched_file_is_also_evaluated_with_the_given_parameters() {
    let folder = repository(&[("a.bicep", &staged()), ("b.bicep", &staged())]);
    folder.git("rm -q a.bicep");
    folder.commit();
    assert_eq!(removals(&folder.run(&format!("{PLAN} -p stage=live")).json()), ["detach ip-live"]);
}

#[test]
fn a_resource_that_moves_into_an_unused_module_is_kept() {
    let before = address("a", "moved") + &address("b", "removed");
    let folder = repository(&[("a.bicep", &before), ("modules/m.bicep", VAULT)]);
    folder.write("a.bicep", "");
    folder.write("modules/m.bicep", VAULT.to_owned() + &address("a", "moved"));
    assert_eq!(folder.removals(), ["delete removed", "detach moved"]);
}

#[test]
fn a_rename_with_a_conflict_marker_is_an_error() {
    let folder = repository(&[("a.json", &json_address("ip"))]);
    folder.git("rm -q a.json");
    folder.write("b.json", CONFLICT.to_owned() + &json_address("ip"));
    folder.commit();
    assert!(folder.run(PLAN).exits(1).err.contains("b.json"));
}

#[test]
fn a_move_to_another_ending_deletes_nothing() {
    let notes = "// So much is new here that git sees no rename.\n".repeat(50);
    for edit in ["", &notes] {
        let folder = repository(&[("a.json", &json_address("ip"))]);
        folder.git("rm -q a.json");
        folder.write("a.template", edit.to_owned() + &json_address("ip"));
        folder.commit();
        let plan = folder.run(PLAN).json();
        assert_eq!(plan["complete"], false);
        assert!(plan["warnings"][0]["message"].as_str().unwrap().contains("a.template"));
        assert!(!removals(&plan).contains(&"delete ip".into()));

        let folder = repository(&[("a.bicep", &staged())]);
        folder.git("rm -q a.bicep");
        folder.write("a.bicep.txt", edit.to_owned() + &staged());
        assert_eq!(folder.removals(), ["held ip-prod"]);
    }
}

#[test]
fn a_rename_deletes_nothing_while_the_pipeline_names_the_old_file() {
    let notes = "// So much is new here that git sees no rename.\n".repeat(50);
    for edit in ["", &notes] {
        let (folder, azure) = (repository(&[("a.bicep", &staged())]), Simulator::start());
        let run = |line: &str| folder.run(&format!("{line} --yes --endpoint {}", azure.url));
        run("apply a.bicep").exits(0);
        folder.git("rm -q a.bicep");
        folder.write("b.bicep", edit.to_owned() + &staged());
        folder.commit();
        let ran = run("apply a.bicep --git HEAD~1..HEAD");
        assert!(ran.out.contains("b.bicep, which this plan does not deploy"), "{}", ran.out);
        assert_eq!(azure.names(), ["ip-prod"]);
    }
}

#[test]
fn a_rename_that_parts_a_template_from_its_parameters_deletes_nothing() {
    for rename in ["a.live.parameters.json a.live.parameters.old", "a.bicep b.bicep"] {
        let parameters = stage("live");
        let folder = repository(&[("a.bicep", &staged()), ("a.live.parameters.json", &parameters)]);
        folder.git(&format!("mv {rename}"));
        folder.commit();
        let plan = folder.run(PLAN).json();
        assert_eq!(plan["complete"], false);
        assert!(!removals(&plan).contains(&"delete ip-live".into()));
    }
}

#[test]
fn a_move_into_a_submodule_deletes_nothing() {
    let folder = repository(&[("infra/a.bicep", &staged())]);
    folder.git("rm -rq infra");
    folder.git(&format!("update-index --add --cacheinfo 160000,{},infra", "1".repeat(40)));
    folder.git("commit -qm change");
    assert_eq!(removals(&folder.run(PLAN).json()), ["held ip-prod"]);
}

#[test]
fn an_entry_that_another_file_begins_to_use_keeps_its_resources() {
    for (path, text) in [
        ("tests/main.test.bicep", user_of("../main.bicep", "test")),
        ("tests/main.test.bicep", user_of("../main.bicep", "prod")),
        ("sample.bicep", user_of("main.bicep", "sample")),
        ("dev.bicepparam", "using 'main.bicep'\nparam stage = 'dev'\n".into()),
    ] {
        let folder = repository(&[("main.bicep", &staged())]);
        folder.write(path, text);
        folder.commit();
        let plan = folder.run(PLAN).json();
        assert!(removals(&plan).is_empty(), "{plan:#}");
        assert_eq!(plan["workloads"].as_array().unwrap().len(), 1);
        assert_eq!(plan["warnings"][0]["code"], "unreached-file");
    }
    let folder = repository(&[("main.bicep", &staged())]);
    folder.write("main.dev.parameters.json", stage("dev"));
    assert_eq!(folder.removals(), ["detach ip-prod"]);
}

#[test]
fn a_removed_file_that_no_entry_used_is_said_to_be_removed() {
    let needy = "param name string\n".to_owned() + &VAULT.replace("'vault'", "name");
    let folder = repository(&[("main.bicep", &staged()), ("modules/vault.bicep", &needy)]);
    folder.git("rm -q modules/vault.bicep");
    folder.commit();
    let plan = folder.run(PLAN).json();
    assert!(removals(&plan).is_empty(), "{plan:#}");
    let message = plan["warnings"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("modules/vault.bicep has been removed."), "{plan:#}");
}

#[test]
fn a_named_template_that_neither_commit_has_is_warned_of() {
    let folder = repository(&[("main.bicep", &staged())]);
    folder.write("main.bicep", address("other", "ip-other"));
    folder.commit();
    let plan = folder.run(&format!("{PLAN} mian.bicep")).json();
    assert!(removals(&plan).is_empty(), "{plan:#}");
    let message = plan["warnings"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("Neither commit has mian.bicep"), "{message}");
}

#[test]
fn a_test_that_takes_the_pipelines_name_deletes_nothing() {
    let (folder, azure) = (repository(&[("main.bicep", &staged())]), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --name app --yes --endpoint {}", azure.url));
    run("apply main.bicep").exits(0);
    folder.write("tests/main.test.bicep", user_of("../main.bicep", "test"));
    folder.commit();
    run("apply --git HEAD~1..HEAD");
    assert_eq!(azure.names(), ["ip-prod", "ip-test"]);
}

#[test]
fn a_template_that_only_tests_use_still_keeps_what_it_declares() {
    let (main, test) = (staged(), user_of("../main.bicep", "test"));
    let files = [("main.bicep", &*main), ("tests/main.test.bicep", &test)];
    assert_eq!(removal_beside(&files), "detach ip-prod");
}

#[test]
fn removing_a_test_deletes_only_what_the_test_alone_deployed() {
    for (stage, expected) in [("test", "delete ip-test"), ("prod", "detach ip-prod")] {
        let test = user_of("../main.bicep", stage);
        let folder = repository(&[("main.bicep", &staged()), ("tests/main.test.bicep", &test)]);
        folder.git("rm -rq tests");
        assert_eq!(folder.removals(), [expected]);
    }
}

#[test]
fn an_entry_that_moves_among_the_modules_keeps_its_resources() {
    let notes = "// So much is new here that git sees no rename.\n".repeat(50);
    for edit in ["", &notes] {
        let folder = repository(&[("main.bicep", &staged())]);
        folder.git("rm -q main.bicep");
        folder.write("modules/ip.bicep", edit.to_owned() + &staged());
        folder.write("sample.bicep", user_of("modules/ip.bicep", "sample"));
        assert_eq!(folder.removals(), ["detach ip-prod"]);
    }
}

#[test]
fn ordinary_changes_still_delete() {
    let both = staged() + &address("b", "removed");

    // A new entry takes the old one over, which loses a resource on the way.
    let folder = repository(&[("network.bicep", &both)]);
    folder.write("network.bicep", staged());
    folder.write("main.bicep", user_of("network.bicep", "prod"));
    assert_eq!(folder.removals(), ["delete removed"]);

    // A template gains its own parameter file.
    let folder = repository(&[("main.bicep", &staged())]);
    folder.write("main.parameters.json", stage("live"));
    assert_eq!(folder.removals(), ["delete ip-prod"]);

    // A template goes, and leaves a module and a library behind. Documentation quotes it.
    let module = "param stage string\n".to_owned() + &address("a", "${stage}");
    let user = user_of("ip.bicep", "used");
    let folder =
        repository(&[("a.bicep", &user), ("ip.bicep", &module), ("modules/ip.bicep", &module)]);
    folder.git("rm -q a.bicep");
    folder.write("NOTES.md", both);
    folder.write("deploy.sh", "echo");
    assert_eq!(folder.removals(), ["delete used"]);
}
