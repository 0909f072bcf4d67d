//! Messages that must name the true cause, and what to do about it.

use serde_json::json;

use crate::git_holds::Pipeline;
use crate::{Folder, address};

#[test]
fn a_misnamed_decisions_file_is_refused_unless_it_is_named() {
    let pipeline = Pipeline::new(&[("main.bicep", &(address("a", "a") + &address("b", "b")))]);
    let id = format!(
        "/subscriptions/{}/resourceGroups/rg-test/providers/Microsoft.Network/publicIPAddresses/b",
        armplan_sim::SUBSCRIPTION
    );
    let decisions = json!({"version": 1, "protect": [id]}).to_string();
    let files = [("main.bicep", &*address("a", "a")), ("armplan.decisions.jsonc", &decisions)];
    for ran in [pipeline.push(&files), pipeline.run("apply main.bicep")] {
        assert!(ran.exits(1).err.contains("`armplan.decisions.jsonc` would not be read"));
    }
    pipeline.run("apply main.bicep --decisions armplan.decisions.jsonc").exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "b"]);
}

#[test]
fn a_listed_template_that_is_planned_under_another_name_gets_the_flags() {
    let folder = Folder::new();
    folder.git("init -q");
    folder.write("main.bicep", address("a", "a"));
    let listed =
        json!({"workload": "shop", "template": "main.bicep", "target": {"resourceGroup": "rg"}});
    folder.write("armplan.json", json!({"version": 1, "workloads": [listed]}).to_string());
    let ran = folder.run("plan main.bicep").exits(0);
    assert!(ran.out.contains("Workload main"));
    assert!(ran.err.contains("--workload 'shop' --name 'shop' --resource-group 'rg'"));
    assert!(!folder.run("plan main.bicep --workload shop").exits(0).err.contains("armplan.json"));
}

#[test]
fn a_receipt_names_what_the_plan_could_not() {
    let identity = "'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31'";
    let main = format!(
        "resource id {identity} = {{ name: 'id', location: 'westeurope' }}\n\
         module late 'modules/ip.bicep' = {{ name: 'late', params: {{ name: \
         'ip-${{uniqueString(id.properties.principalId)}}' }} }}"
    );
    let module = "param name string\n".to_owned() + &address("a", "${name}");
    let pipeline = Pipeline::new(&[("notes.txt", "")]);
    let out = pipeline.push(&[("main.bicep", &main), ("modules/ip.bicep", &module)]).exits(0).out;
    let name = &pipeline.azure.names()[1];
    assert!(
        out.contains(&format!("created  {name}  Microsoft.Network/publicIPAddresses")),
        "{out}"
    );
}

#[test]
fn a_parameter_in_the_wrong_form_is_shown_the_right_one() {
    let folder = Folder::new();
    folder.write("p.bicep", "param on bool = false\nparam s string = ''");
    folder.write("p.json", r#"{"parameters": {}}"#);
    for (values, hint) in [
        ("on=yes", "write true or false"),
        ("s=a p.json", "a flag of its own: --parameters p.json"),
        (r#"{"s":"a"}"#, r#"write {"NAME": {"value": VALUE}}"#),
    ] {
        let error = folder.run(&format!("expand p.bicep --parameters {values}")).err;
        assert!(error.contains(hint), "{error}");
    }
}

#[test]
fn an_idle_ignore_is_told_beside_a_workload_that_is_not_planned() {
    let pipeline =
        Pipeline::new(&[("a.bicep", &address("a", "a")), ("b.bicep", &address("b", "b"))]);
    let ignore = |resource| json!({"resource": resource, "path": "tgas.x", "reason": "Not ours"});
    let decisions = json!({"version": 1, "ignore": [ignore("a"), ignore("b")]}).to_string();
    let more = address("a", "a") + &address("c", "c");
    let out = pipeline.push(&[("a.bicep", &more), ("armplan.decisions.json", &decisions)]).out;
    assert!(out.contains("`a` has no such property") && !out.contains("`b`"), "{out}");
}

#[test]
fn what_a_missing_module_had_is_not_called_removed() {
    let module = |path: &str| format!("module m '{path}' = {{ name: 'm' }}\n") + &address("a", "a");
    let part = address("b", "b");
    let pipeline =
        Pipeline::new(&[("main.bicep", &module("modules/b.bicep")), ("modules/b.bicep", &part)]);
    pipeline.folder.write("main.bicep", module("br:example.test/b:1.0.O"));
    let ran = pipeline.folder.run(&format!(
        "plan main.bicep --live --bicep-cache cache --endpoint {}",
        pipeline.azure.url
    ));
    let said = ran.out + &ran.err;
    assert!(said.contains("not in the part of the template that could be read"), "{said}");
    assert!(said.contains("check its path and its tag"), "{said}");
}
