//! Files that have moved, copies that have not, and resources that move while their file stays.

use crate::address;
use crate::git_holds::{Pipeline, storage};

fn addresses(names: &[&str]) -> String {
    names.iter().map(|name| address(name, name)).collect()
}

#[test]
fn an_old_copy_beside_the_entry_file_is_no_move() {
    let (old, new) = (addresses(&["a", "b", "c"]), addresses(&["a", "b", "c", "d"]));
    let pipeline = Pipeline::new(&[("main.bicep", &new)]);
    pipeline.folder.write("old/main.bicep", old);
    pipeline.run("apply old/main.bicep").exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "b", "c", "d"]);
}

#[test]
fn a_file_has_moved_although_its_old_copy_is_kept() {
    let (old, new) = (addresses(&["a", "b", "c", "gone"]), addresses(&["a", "b", "c"]));
    for (earlier, present, has_moved) in [
        ("old/main.bicep", "new/main.bicep", true),
        ("infra.bak/main.bicep", "infra/main.bicep", true),
        ("gold/main.bicep", "new/main.bicep", false),
        ("old/shop/main.bicep", "old/blog/main.bicep", false),
        ("old/prod/main.bicep", "new/dev/main.bicep", false),
    ] {
        let pipeline = Pipeline::new(&[("notes.txt", "")]);
        pipeline.folder.write(earlier, &old);
        pipeline.folder.write(present, &new);
        pipeline.folder.commit();
        pipeline.run(&format!("apply {earlier}")).exits(0);
        pipeline.run(&format!("apply {present}")).exits(if has_moved { 0 } else { 1 });
        let is_deleted = pipeline.azure.names() == ["a", "b", "c"];
        assert_eq!(is_deleted, has_moved, "{earlier}, then {present}");
    }
}

#[test]
fn a_file_does_not_follow_one_that_looks_newer_or_has_it_as_a_module() {
    let (less, more) = (addresses(&["a"]), addresses(&["a", "b"]));
    let whole = addresses(&["b"]) + "module part 'part.bicep' = { name: 'part' }";
    for (applied, text, next, follows) in [
        ("main.bicep", &more, "old/main.bicep", false),
        ("v10.bicep", &more, "v9.bicep", false),
        ("main.bicep", &whole, "part.bicep", false),
        ("v9.bicep", &more, "v10.bicep", true),
    ] {
        let pipeline = Pipeline::new(&[("notes.txt", "")]);
        pipeline.folder.write(applied, text);
        pipeline.folder.write(next, &less);
        pipeline.folder.commit();
        pipeline.run(&format!("apply {applied} --workload shop")).exits(0);
        pipeline.run(&format!("apply {next} --from {applied} --workload shop"));
        assert_eq!(pipeline.azure.names() == ["a"], follows, "{next} --from {applied}");
    }
}

#[test]
fn a_renamed_file_goes_on_if_it_keeps_every_resource() {
    for keeps_all in [true, false] {
        let pipeline = Pipeline::new(&[("main.bicep", &addresses(&["a", "b", "c"]))]);
        pipeline.folder.git("mv main.bicep shop.bicep");
        let apply = || {
            pipeline.folder.commit();
            pipeline.run("apply shop.bicep --workload main")
        };
        if keeps_all {
            apply().exits(0);
        }
        pipeline.folder.write("shop.bicep", addresses(&["a", "b"]));
        apply().exits(if keeps_all { 0 } else { 1 });
        assert_eq!(pipeline.azure.names().len(), if keeps_all { 2 } else { 3 });
    }
}

#[test]
fn a_workload_keeps_its_name_when_its_folder_is_renamed() {
    let pipeline = Pipeline::new(&[("infra/main.bicep", &addresses(&["a", "b", "c"]))]);
    pipeline.folder.git("mv infra deploy");
    let out = pipeline.push(&[]).exits(0).out;
    assert!(out.contains("Workload main in") && !out.contains("deploy-main"), "{out}");
    pipeline.push(&[("deploy/main.bicep", &addresses(&["a", "b"]))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "b"]);

    pipeline.folder.git("mv deploy azure");
    pipeline.push(&[("azure/main.bicep", &addresses(&["a"]))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a"]);
}

#[test]
fn a_namesake_that_comes_as_a_template_goes_does_not_take_its_data_unasked() {
    let pipeline = Pipeline::new(&[("shop/main.bicep", &storage("shop"))]);
    pipeline.folder.git("rm -rq shop");
    pipeline.push(&[("blog/main.bicep", &storage("blog"))]).exits(1);
    assert_eq!(pipeline.azure.names(), ["blog", "shop"]);
}

#[test]
fn a_hold_for_new_ids_blames_no_other_file() {
    let main = |scope: &str| format!("module m 'modules/m.bicep' = {{ name: 'm'{scope} }}");
    let (elsewhere, module) = (main(", scope: resourceGroup('rg-demo')"), addresses(&["a", "b"]));
    let pipeline = Pipeline::new(&[("main.bicep", &elsewhere), ("modules/m.bicep", &module)]);
    let out = pipeline.push(&[("main.bicep", &main(""))]).exits(1).out;
    assert!(out.contains("main.bicep now gives its resources other names"), "{out}");
    assert!(!out.contains("another file"), "{out}");
}

#[test]
fn another_spelling_of_a_region_is_another_stage_only_if_something_leaves() {
    let main = "param location string = 'westeurope'\n".to_owned() + &address("a", "a");
    let respelt = |pipeline: &Pipeline| {
        let line = format!("apply main.bicep --yes --endpoint {}", pipeline.azure.url);
        crate::Ran::of(pipeline.folder.command(&line).args(["-p", "location=West Europe"]))
    };
    let pipeline = Pipeline::new(&[("main.bicep", &main)]);
    let out = respelt(&pipeline).exits(0).out;
    assert!(!out.contains("another project or stage"), "{out}");
    pipeline.folder.write("main.bicep", main.replace("name: 'a'", "name: 'a2'"));
    respelt(&pipeline).exits(0);
    assert_eq!(pipeline.azure.names(), ["a2"]);

    let compared = address("b", "b").replace("= {", "= if (location == 'westeurope') {");
    let pipeline = Pipeline::new(&[("main.bicep", &(main + &compared))]);
    respelt(&pipeline).exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "b"]);
}

/// `shop` and `logs` are committed and applied. Then `logs` leaves, and these files are written.
fn split_off(files: &[(&str, &str)]) -> Pipeline {
    let pipeline = Pipeline::new(&[("main.bicep", &(storage("shop") + &storage("logs")))]);
    pipeline.folder.write("main.bicep", storage("shop"));
    for (path, text) in files {
        pipeline.folder.write(path, text);
    }
    pipeline
}

#[test]
fn a_declaration_that_has_moved_to_a_file_which_is_not_used_yet_is_held() {
    let pipeline = split_off(&[("data/logs.bicep", &storage("logs"))]);
    let out = pipeline.run("apply main.bicep").exits(1).out;
    assert!(out.contains("seems to have moved to data/logs.bicep"), "{out}");
    pipeline.folder.commit();
    pipeline.run("apply main.bicep").exits(1);
    pipeline.folder.write("main.bicep", storage("shop") + "// A later change.");
    pipeline.folder.commit();
    pipeline.run("apply main.bicep --git HEAD~1..HEAD").exits(1);

    pipeline.folder.write("main.bicep", storage("shop") + "module logs 'data/logs.bicep' = {}");
    pipeline.folder.commit();
    pipeline.run("apply main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["logs", "shop"]);
    // The module's file stays where it is, and that is an ordinary removal.
    pipeline.folder.write("main.bicep", storage("shop"));
    pipeline.folder.commit();
    pipeline.run("apply main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["shop"]);
}

#[test]
fn a_backup_or_another_new_template_is_no_such_move() {
    let backup = storage("shop") + &storage("logs");
    let pipeline = split_off(&[("backup.bicep", &backup), ("blog.bicep", &storage("blog"))]);
    pipeline.run("apply main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["shop"]);
}

#[test]
fn a_whole_copy_that_is_committed_is_half_of_a_split_unless_it_calls_itself_old() {
    for (path, left) in [("data.bicep", &["logs", "shop"][..]), ("main.old.bicep", &["shop"])] {
        let pipeline = split_off(&[(path, &(storage("shop") + &storage("logs")))]);
        pipeline.folder.commit();
        pipeline.run("apply main.bicep");
        assert_eq!(pipeline.azure.names(), left);
    }
}

#[test]
fn values_that_move_to_a_new_stages_file_take_no_data_away() {
    let main = format!("param backup bool\n{}", storage("data").replace("= {", "= if (backup) {"));
    let as_json = |on: bool| format!(r#"{{"parameters": {{"backup": {{"value": {on}}}}}}}"#);
    let as_bicep = |on: bool| format!("using 'main.bicep'\nparam backup = {on}");
    for (ending, start) in [("json", "apply main.bicep --parameters"), ("bicepparam", "apply")] {
        let text = |on: bool| if ending == "json" { as_json(on) } else { as_bicep(on) };
        for is_on_in_prod in [true, false] {
            let pipeline = Pipeline::new(&[("notes.txt", "")]);
            let own = format!("values.{ending}");
            let line = format!("{start} {own}");
            pipeline.folder.write("main.bicep", &main);
            pipeline.folder.write(&own, text(true));
            pipeline.folder.commit();
            pipeline.run(&line).exits(0);
            pipeline.folder.write(&own, text(false));
            pipeline.folder.write(&format!("values.prod.{ending}"), text(is_on_in_prod));
            pipeline.folder.commit();
            let out = pipeline.run(&line).out;
            assert_eq!(out.contains("the new file values.prod."), is_on_in_prod, "{out}");
            assert_eq!(pipeline.azure.names() == ["data"], is_on_in_prod);
        }
    }
}

#[test]
fn a_half_that_is_applied_first_under_the_same_name_keeps_what_it_declares() {
    let pipeline = split_off(&[("data.bicep", &storage("logs"))]);
    pipeline.folder.commit();
    for file in ["data.bicep", "main.bicep"] {
        pipeline.run(&format!("apply {file} --workload main")).exits(1);
    }
    assert_eq!(pipeline.azure.names(), ["logs", "shop"]);
}

#[test]
fn json_parameters_that_become_a_bicepparam_file_are_the_same_input() {
    let main = |resources: String| format!("param size string\n{resources}");
    let pipeline = Pipeline::new(&[("notes.txt", "")]);
    pipeline.folder.write("main.bicep", main(storage("shop") + &storage("logs")));
    pipeline.folder.write("values.json", r#"{"parameters": {"size": {"value": "small"}}}"#);
    pipeline.folder.commit();
    pipeline.run("apply main.bicep --parameters values.json").exits(0);
    pipeline.folder.git("rm -q values.json");
    pipeline.folder.write("main.bicepparam", "using 'main.bicep'\nparam size = 'small'");
    for resources in [storage("shop") + &storage("logs"), storage("shop")] {
        pipeline.folder.write("main.bicep", main(resources));
        pipeline.folder.commit();
        pipeline.run("apply main.bicepparam").exits(0);
    }
    assert_eq!(pipeline.azure.names(), ["shop"]);
}

#[test]
fn removing_the_old_copy_of_a_template_leaves_its_resources_the_workloads() {
    let both = storage("shop") + &storage("logs");
    let pipeline = Pipeline::new(&[("main.bicep", &both)]);
    pipeline.folder.write("infra/main.bicep", &both);
    pipeline.folder.commit();
    pipeline.run("apply infra/main.bicep").exits(0);
    pipeline.folder.git("rm -q main.bicep");
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD~1..HEAD --workload main").exits(0);
    pipeline.run("apply infra/main.bicep").exits(0);
    pipeline.folder.write("infra/main.bicep", storage("shop"));
    pipeline.run("apply infra/main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["shop"]);
}

#[cfg(unix)]
#[test]
fn stage_folders_that_link_to_one_template_are_told_apart() {
    let main = format!("param backup bool\n{}", storage("data").replace("= {", "= if (backup) {"));
    let pipeline = Pipeline::new(&[("notes.txt", "")]);
    pipeline.folder.write("main.bicep", main);
    let stages = [("prod", true), ("dev", false)];
    for (stage, on) in stages {
        let values = format!(r#"{{"parameters": {{"backup": {{"value": {on}}}}}}}"#);
        pipeline.folder.write(&format!("{stage}/p.json"), values);
        let link = pipeline.folder.0.path().join(stage).join("main.bicep");
        std::os::unix::fs::symlink("../main.bicep", link).unwrap();
    }
    pipeline.folder.commit();
    for (stage, _) in stages {
        pipeline.run(&format!("apply {stage}/main.bicep --parameters {stage}/p.json"));
        assert_eq!(pipeline.azure.names(), ["data"]);
    }
}

#[cfg(unix)]
#[test]
fn values_that_move_to_a_new_stages_file_are_found_from_a_linked_template() {
    let main = storage("data").replace("= {", "= if (backup) {");
    let backup = |on: bool| format!(r#"{{"parameters": {{"backup": {{"value": {on}}}}}}}"#);
    let pipeline = Pipeline::new(&[("notes.txt", "")]);
    pipeline.folder.write("main.bicep", format!("param backup bool\n{main}"));
    pipeline.folder.write("shop/p.json", backup(true));
    let link = pipeline.folder.0.path().join("shop/main.bicep");
    std::os::unix::fs::symlink("../main.bicep", link).unwrap();
    pipeline.folder.commit();
    pipeline.run("apply shop/main.bicep --parameters shop/p.json").exits(0);

    pipeline.folder.write("shop/p.prod.json", backup(true));
    pipeline.folder.write("shop/p.json", backup(false));
    pipeline.folder.commit();
    pipeline.run("apply shop/main.bicep --parameters shop/p.json").exits(1);
    assert_eq!(pipeline.azure.names(), ["data"]);
}

#[test]
fn a_destroy_holds_what_has_moved_out_of_its_template() {
    let pipeline = split_off(&[("data/logs.bicep", &storage("logs"))]);
    pipeline.folder.commit();
    let out = pipeline.run("destroy main.bicep").exits(1).out;
    assert!(out.contains("seems to have moved to data/logs.bicep"), "{out}");
    assert_eq!(pipeline.azure.names(), ["logs"]);
}

#[test]
fn a_module_that_has_moved_to_another_folder_under_another_symbol_is_held() {
    let main = storage("shop") + "module logs 'modules/logs.bicep' = {}";
    let pipeline =
        Pipeline::new(&[("main.bicep", &main), ("modules/logs.bicep", &storage("logs"))]);
    pipeline.folder.write("main.bicep", storage("shop"));
    pipeline.folder.write("data/data.bicep", "module store '../modules/logs.bicep' = {}");
    assert!(pipeline.run("apply main.bicep").exits(1).out.contains("moved to data/data.bicep"));
    assert_eq!(pipeline.azure.names(), ["logs", "shop"]);
}

#[test]
fn a_store_that_leaves_a_shared_module_for_one_caller_is_held_for_the_others() {
    let store = storage("data").replace("name: 'data'", "name: 'st${stage}'");
    let module = |body: &str| format!("param stage string\n{}{body}", address("ip", "ip${stage}"));
    let uses = |file: &str, stage: &str| {
        format!("module {file} 'modules/{file}.bicep' = {{ params: {{ stage: '{stage}' }} }}\n")
    };
    let in_own_module = (uses("data", "dev"), format!("param stage string\n{store}"));
    let in_entry = (format!("var stage = 'dev'\n{store}"), String::new());
    for (gained, data) in [in_own_module, in_entry] {
        for line in ["apply prod.bicep", "apply --git HEAD~1..HEAD"] {
            let pipeline = Pipeline::new(&[
                ("modules/app.bicep", &module(&store)),
                ("dev.bicep", &uses("app", "dev")),
                ("prod.bicep", &uses("app", "prod")),
            ]);
            pipeline.folder.write("modules/app.bicep", module(""));
            pipeline.folder.write("dev.bicep", uses("app", "dev") + &gained);
            if !data.is_empty() {
                pipeline.folder.write("modules/data.bicep", &data);
            }
            pipeline.folder.commit();
            assert!(pipeline.run(line).exits(1).out.contains("seems to have moved"), "{line}");
            assert_eq!(pipeline.azure.names(), ["ipdev", "ipprod", "stdev", "stprod"]);
        }
    }
}
