//! A workload that ends while its template is still there.

use serde_json::json;

use crate::git_holds::{Pipeline, storage};
use crate::{Folder, address, changes};

const PROD: &str = r#"{"parameters": {"env": {"value": "prod"}}}"#;
const DEV: &str = r#"{"parameters": {"env": {"value": "dev"}}}"#;

/// Only prod has `data`.
fn staged(default: &str) -> String {
    let data = storage("data").replacen("= {", "= if (env == 'prod') {", 1);
    format!("param env string{default}\n{}{data}", address("a", "ip-${env}"))
}

/// Each workload of `main.bicep` as its name, its parameter file and its group.
fn listing(workloads: &[[&str; 3]]) -> String {
    let listed = |[name, file, group]: &[&str; 3]| {
        let target = json!({"resourceGroup": group});
        json!({"workload": name, "template": "main.bicep", "parameters": [file], "target": target})
    };
    json!({"version": 1, "workloads": Vec::from_iter(workloads.iter().map(listed))}).to_string()
}

fn listed_shop() -> Pipeline {
    Pipeline::new(&[
        ("main.bicep", &staged("")),
        ("prod.json", PROD),
        ("dev.json", DEV),
        ("armplan.json", &listing(&[["shop", "prod.json", "rg-test"]])),
    ])
}

#[test]
fn removing_a_templates_own_or_last_parameter_file_deletes_nothing_unasked() {
    let using = "using 'main.bicep'\nparam env = 'prod'\n";
    for (path, text, default) in [
        ("main.parameters.json", PROD, ""),
        ("main.bicepparam", using, " = 'prod'"),
        ("main.prod.parameters.json", PROD, " = 'prod'"),
    ] {
        let pipeline = Pipeline::new(&[("main.bicep", &staged(default)), (path, text)]);
        pipeline.folder.git(&format!("rm -q {path}"));
        let out = pipeline.push(&[]).exits(1).out;
        assert!(out.contains("main.bicep is still there"), "{out}");
        assert!(!out.contains("template was removed"), "{out}");
        assert_eq!(pipeline.azure.names(), ["data", "ip-prod"]);
        pipeline.run("apply --git HEAD~1..HEAD --accept-other-file").exits(0);
        assert!(pipeline.azure.names().is_empty());
    }
}

#[test]
fn a_stage_whose_values_become_the_defaults_has_not_been_removed() {
    let (prod, dev) = ("main.prod.parameters.json", "main.dev.parameters.json");
    let pipeline = Pipeline::new(&[("main.bicep", &staged("")), (prod, PROD), (dev, DEV)]);
    pipeline.folder.git(&format!("rm -q {prod}"));
    pipeline.push(&[("main.bicep", &staged(" = 'prod'"))]).exits(1);
    assert_eq!(pipeline.azure.names(), ["data", "ip-dev", "ip-prod"]);
}

#[test]
fn a_stage_whose_parameter_file_is_removed_is_deleted() {
    let pipeline = listed_shop();
    pipeline.folder.git("rm -q prod.json");
    let out = pipeline.push(&[("armplan.json", &listing(&[]))]).exits(0).out;
    assert!(out.contains("its parameter file prod.json was removed"), "{out}");
    assert!(pipeline.azure.names().is_empty());
}

#[test]
fn a_workload_that_leaves_the_list_or_comes_back_with_other_values_deletes_nothing() {
    for workloads in [
        &[][..],
        &[["shop-prod", "dev.json", "rg-test"]],
        &[["shop-prod", "dev.json", "rg-test"], ["shop-dev", "dev.json", "rg-demo"]],
        &[["shop", "dev.json", "rg-demo"]],
    ] {
        let pipeline = listed_shop();
        pipeline.push(&[("armplan.json", &listing(workloads))]).exits(1);
        let names = pipeline.azure.names();
        assert!(["data", "ip-prod"].iter().all(|it| names.contains(&it.to_string())), "{names:?}");
    }
}

#[test]
fn an_entry_that_is_overwritten_with_another_stages_target_deletes_nothing() {
    let by_group = staged("").replace("env == 'prod'", "resourceGroup().name == 'rg-test'");
    for (template, name) in [(by_group, "shop"), (staged(""), "trial")] {
        let pipeline = listed_shop();
        pipeline.push(&[("main.bicep", &(template + "// Edited."))]).exits(0);
        pipeline.push(&[("armplan.json", &listing(&[[name, "prod.json", "rg-demo"]]))]).exits(1);
        assert_eq!(pipeline.azure.names(), ["data", "ip-prod"]);
    }
}

#[test]
fn a_renamed_workload_with_the_same_values_still_loses_what_an_edit_removes() {
    let pipeline = listed_shop();
    let template = "param env string\n".to_owned() + &address("a", "ip-${env}");
    let renamed = listing(&[["store", "prod.json", "rg-test"]]);
    pipeline.push(&[("main.bicep", &template), ("armplan.json", &renamed)]).exits(0);
    assert_eq!(pipeline.azure.names(), ["ip-prod"]);
}

#[test]
fn a_file_that_lives_on_uncommitted_has_not_been_removed() {
    for (steps, path) in [
        (&["rm -q --cached data.bicep"][..], "data.bicep"),
        (&["mv data.bicep store.bicep", "rm -q --cached store.bicep"], "store.bicep"),
    ] {
        let pipeline = Pipeline::new(&[("data.bicep", &storage("data"))]);
        steps.iter().for_each(|step| pipeline.folder.git(step));
        pipeline.folder.git("commit -qm change");
        let out = pipeline.run("apply --git HEAD~1..HEAD").exits(1).out;
        assert!(out.contains(&format!("as {path}, which is not committed")), "{out}");

        pipeline.folder.git("clean -qf -- *.bicep");
        pipeline.folder.write("draft.bicep", address("a", "a"));
        pipeline.run("apply --git HEAD~1..HEAD").exits(0);
        assert!(pipeline.azure.names().is_empty());
    }
}

#[test]
fn nor_has_one_whose_translation_is_uncommitted() {
    let bicep = storage("data");
    let json = {
        let folder = Folder::new();
        folder.write("data.bicep", &bicep);
        let mut build = std::process::Command::new(env!("CARGO_BIN_EXE_armplan"));
        crate::Ran::of(build.args(["build", "data.bicep"]).current_dir(&folder.0)).exits(0).out
    };
    for (old, new) in [
        (("azuredeploy.json", &*json), ("main.bicep", &*bicep)),
        (("main.bicep", &*bicep), ("main.json", &*json)),
    ] {
        let pipeline = Pipeline::new(&[old]);
        pipeline.folder.write(new.0, new.1);
        pipeline.folder.git(&format!("rm -q {}", old.0));
        pipeline.folder.git("commit -qm translate");
        let out = pipeline.run("apply --git HEAD~1..HEAD").exits(1).out;
        assert!(out.contains(&format!("as {}, which is not committed", new.0)), "{out}");
        assert_eq!(pipeline.azure.names(), ["data"]);
    }
}

#[test]
fn a_using_that_names_another_template_deletes_nothing_of_the_first() {
    let (a, using) = (address("a", "a"), |path: &str| format!("using '../{path}'\n"));
    for line in ["apply env/prod.bicepparam", "apply --git HEAD~1..HEAD"] {
        let pipeline = Pipeline::new(&[
            ("main.bicep", &(a.clone() + &storage("data"))),
            ("env/prod.bicepparam", &using("main.bicep")),
        ]);
        pipeline.folder.write("net.bicep", &a);
        pipeline.folder.write("env/prod.bicepparam", using("net.bicep"));
        pipeline.folder.commit();
        let out = pipeline.run(line).exits(1).out;
        assert!(out.contains("env/prod.bicepparam with main.bicep"), "{out}");
        assert_eq!(pipeline.azure.names(), ["a", "data"]);
    }
}

#[test]
fn a_using_that_follows_its_template_is_the_same_input() {
    let a = address("a", "a");
    let pipeline = Pipeline::new(&[
        ("main.bicep", &(a.clone() + &address("b", "b"))),
        ("prod.bicepparam", "using 'main.bicep'\n"),
    ]);
    pipeline.folder.git("mv main.bicep shop.bicep");
    pipeline.push(&[("shop.bicep", &a), ("prod.bicepparam", "using 'shop.bicep'\n")]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a"]);
}

#[test]
fn a_named_template_is_planned_as_it_is_listed_where_the_flags_agree() {
    let folder = Folder::new();
    folder.git("init -q");
    let both = [["shop", "prod.json", "rg-test"], ["trial", "dev.json", "rg-demo"]];
    for (path, text) in [("prod.json", PROD), ("dev.json", DEV), ("armplan.json", &listing(&both))]
    {
        folder.write(path, text);
    }
    folder.write("main.bicep", staged(" = 'dev'"));
    folder.commit();
    folder.write("main.bicep", staged(" = 'dev'") + &address("b", "b"));
    folder.commit();
    let plan = folder.run("plan main.bicep --git HEAD~1..HEAD --output json").json();
    assert_eq!(plan["workloads"][0]["name"], "shop");
    assert_eq!(changes(&plan), ["create b", "unchanged data", "unchanged ip-prod"]);
}

#[test]
fn a_template_that_is_listed_for_the_first_time_is_deployed() {
    let pipeline = Pipeline::new(&[("notes.txt", "Nothing yet.")]);
    pipeline.folder.write("main.bicep", staged(""));
    pipeline.folder.write("prod.json", PROD);
    pipeline.folder.commit();
    pipeline.push(&[("armplan.json", &listing(&[["shop", "prod.json", "rg-test"]]))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["data", "ip-prod"]);
}

#[test]
fn a_second_azd_project_of_the_same_name_is_not_the_first_one_moved() {
    let two = address("a", "a") + &address("b", "b");
    let pipeline = Pipeline::new(&[("notes.txt", "Nothing yet.")]);
    for (project, text) in [("one", two.clone() + &storage("data")), ("two", two)] {
        pipeline.folder.write(&format!("{project}/azure.yaml"), "name: shop");
        pipeline.folder.write(&format!("{project}/infra/main.bicep"), text);
        pipeline.folder.write(&format!("{project}/.azure/dev/.env"), "AZURE_ENV_NAME=dev");
    }
    pipeline.run("apply one --environment dev").exits(0);
    pipeline.run("apply two --environment dev").exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "b", "data"]);
}

#[test]
fn removing_a_stale_copy_takes_nothing_from_the_workload_of_the_original() {
    let both = address("a", "a") + &address("b", "b");
    let pipeline = Pipeline::new(&[("main.bicep", &both)]);
    pipeline.folder.write("old/main.bicep", &both);
    pipeline.folder.commit();
    pipeline.folder.git("rm -qr old");
    pipeline.folder.git("commit -qm tidy");
    pipeline.run("apply --git HEAD~1..HEAD --workload main");
    pipeline.push(&[("main.bicep", &address("a", "a"))]).exits(0);
    pipeline.run("destroy --workload main").exits(0);
    assert!(pipeline.azure.names().is_empty());
}

#[test]
fn what_leaves_as_terraform_gains_a_resource_stays() {
    let account = "resource \"azurerm_storage_account\" \"data\" {\n  name = var.name\n}\n";
    let both = address("a", "ip") + &storage("data");
    for (terraform, stays) in [(account, true), ("variable \"name\" {}\n", false)] {
        let pipeline = Pipeline::new(&[("main.bicep", &both)]);
        let out = pipeline.push(&[("main.bicep", &address("a", "ip")), ("main.tf", terraform)]).out;
        assert_eq!(out.contains("If Terraform takes them over"), stays, "{out}");
        pipeline.push(&[("main.bicep", &(address("a", "ip") + &address("b", "more")))]);
        assert_eq!(pipeline.azure.names().iter().any(|name| name == "data"), stays);
    }
    let pipeline = Pipeline::new(&[("main.bicep", &both)]);
    pipeline.folder.git("rm -q main.bicep");
    pipeline.push(&[("main.tf", account)]).exits(1);
    assert_eq!(pipeline.azure.names(), ["data", "ip"]);
}

#[test]
fn removing_a_parameter_file_deletes_only_if_the_last_apply_used_it() {
    let old = "main.prod.parameters.json";
    for (values, stays) in [("env/prod.json", true), ("env=prod", true), (old, false)] {
        let pipeline = Pipeline::new(&[("main.bicep", &staged("")), ("env/prod.json", PROD)]);
        pipeline.folder.write(old, PROD);
        pipeline.folder.commit();
        pipeline.run(&format!("apply main.bicep -p {values} --workload shop")).exits(0);
        pipeline.folder.git(&format!("rm -q {old}"));
        pipeline.folder.commit();
        pipeline.run("apply --git HEAD~1..HEAD --workload shop").exits(stays.into());
        assert_eq!(pipeline.azure.names().len(), if stays { 2 } else { 0 }, "{values}");
    }
}

#[test]
fn removing_a_parameter_file_whose_copy_has_been_applied_since_deletes_nothing() {
    let old = "main.prod.parameters.json";
    let pipeline = Pipeline::new(&[("main.bicep", &staged("")), ("env/prod.json", PROD)]);
    pipeline.folder.write(old, PROD);
    pipeline.folder.commit();
    for path in [old, "env/prod.json"] {
        pipeline.run(&format!("apply main.bicep -p {path} --workload shop")).exits(0);
    }
    pipeline.folder.git(&format!("rm -q {old}"));
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD~1..HEAD --workload shop").exits(1);
    assert_eq!(pipeline.azure.names(), ["data", "ip-prod"]);
}

#[test]
fn devs_file_deletes_nothing_where_prods_values_are_laid_over_it() {
    let main = "param env string\nparam backup bool = true\noutput env string = env\n".to_owned()
        + &storage("data").replace("= {", "= if (backup) {");
    let (dev, off) = ("main.dev.parameters.json", json!({"backup": {"value": false}}));
    let values = |env: &str| json!({"parameters": {"env": {"value": env}}}).to_string();
    for given in ["prod.json", "env=prod"] {
        let pipeline = Pipeline::new(&[("prod.json", &values("prod"))]);
        let apply = || {
            pipeline.folder.commit();
            pipeline.run(&format!("apply --git HEAD~1..HEAD --workload shop --parameters {given}"))
        };
        pipeline.folder.write("main.bicep", &main);
        pipeline.folder.write(dev, values("dev"));
        assert!(apply().out.contains(&format!("laid over {dev}")));
        pipeline.folder.write(dev, json!({"parameters": off}).to_string());
        apply().exits(1);
        pipeline.folder.git(&format!("rm -q {dev}"));
        apply().exits(1);
        assert_eq!(pipeline.azure.names(), ["data"]);
    }
}

#[test]
fn a_template_with_a_stages_word_in_its_name_is_no_such_file() {
    let main = |name| format!("param env string = 'prod'\n{}", address("ip", name));
    let pipeline = Pipeline::new(&[("load-test.bicep", &main("old"))]);
    pipeline.folder.write("load-test.bicep", main("new"));
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD~1..HEAD --parameters env=prod").exits(0);
    assert_eq!(pipeline.azure.names(), ["new"]);
}
