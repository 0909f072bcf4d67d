//! Decisions that come with a range of commits which changes no template of theirs.

use serde_json::json;

use crate::address;
use crate::git_holds::{Pipeline, storage};

const FILE: &str = "armplan.decisions.json";
const DATA: &str = "/subscriptions/22222222-2222-2222-2222-222222222222/resourceGroups/rg-test\
                    /providers/Microsoft.Storage/storageAccounts/data";

fn pipeline() -> Pipeline {
    let main = address("a", "a") + &storage("data");
    Pipeline::new(&[("main.bicep", &main), ("web.bicep", &address("w", "w"))])
}

#[test]
fn a_commit_that_only_protects_or_detaches_reaches_the_record() {
    for decision in ["protect", "detach"] {
        let pipeline = pipeline();
        let decisions = json!({"version": 1, decision: [DATA]}).to_string();
        let out = pipeline.push(&[(FILE, &decisions)]).exits(0).out;
        assert!(out.contains("Workload main") && !out.contains("Workload web"), "{out}");
        pipeline.folder.git(&format!("rm -q {FILE}"));
        pipeline.push(&[("main.bicep", &address("a", "a"))]).exits(0);
        assert_eq!(pipeline.azure.names(), ["a", "data", "w"]);
    }
}

#[test]
fn so_does_a_flag_on_a_range_that_changes_another_workload() {
    for flag in ["--protect", "--detach"] {
        let pipeline = pipeline();
        pipeline.folder.write("web.bicep", address("w", "x"));
        pipeline.folder.commit();
        pipeline.run(&format!("apply --git HEAD~1..HEAD {flag} {DATA}")).exits(0);
        pipeline.run("destroy --workload main").exits(0);
        assert_eq!(pipeline.azure.names(), ["data", "x"]);
    }
}

#[test]
fn a_decision_that_reaches_no_workload_is_warned_of_once() {
    for decision in ["absent", "delete", "protect"] {
        let pipeline = pipeline();
        let decisions = json!({"version": 1, decision: [format!("{DATA}old")]}).to_string();
        let out = pipeline.push(&[(FILE, &decisions)]).exits(0).out;
        assert!(out.contains("is not carried out"), "{out}");
        let out = pipeline.push(&[("notes.txt", "other work")]).exits(0).out;
        assert!(
            out.contains("no workload is affected") && !out.contains("decision about"),
            "{out}"
        );
    }
}

#[test]
fn what_the_working_tree_keeps_stays_although_the_head_does_not_say_so() {
    for (decision, is_committed) in [("protect", false), ("detach", false), ("protect", true)] {
        let pipeline = pipeline();
        pipeline.folder.write("main.bicep", address("a", "a"));
        pipeline.folder.commit();
        pipeline.folder.git("tag removal");
        pipeline.folder.write(FILE, json!({"version": 1, decision: [DATA]}).to_string());
        if is_committed {
            pipeline.folder.commit();
        }
        pipeline.run("apply --git removal~1..removal").exits(0);
        assert_eq!(pipeline.azure.names(), ["a", "data", "w"]);
    }
}

#[test]
fn so_does_what_a_commit_within_the_range_protects() {
    let pipeline = Pipeline::new(&[("infra/main.bicep", &(address("a", "a") + &storage("data")))]);
    let decisions = json!({"version": 1, "protect": [DATA]}).to_string();
    pipeline.folder.write(&format!("infra/{FILE}"), decisions);
    pipeline.folder.commit();
    pipeline.folder.git("rm -qr infra");
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD~2..HEAD").exits(0);
    assert_eq!(pipeline.azure.names(), ["data"]);
}

#[test]
fn a_file_in_the_working_tree_that_cannot_be_read_stops_the_run() {
    let pipeline = pipeline();
    pipeline.folder.write("main.bicep", address("a", "a"));
    pipeline.folder.commit();
    // A folder cannot be read as a file, whoever runs the test.
    pipeline.folder.write(&format!("{FILE}/inside"), "");
    let ran = pipeline.run("apply --git HEAD~1..HEAD");
    assert!(ran.code != 0 && ran.err.contains(FILE), "{}", ran.err);
    assert_eq!(pipeline.azure.names(), ["a", "data", "w"]);
}

fn detaching(id: &str) -> String {
    json!({"version": 1, "detach": [id]}).to_string()
}

#[test]
fn a_detach_that_was_committed_and_never_applied_holds_the_delete() {
    for command in ["apply main.bicep", "apply --git HEAD~1..HEAD", "destroy --workload main"] {
        let pipeline = pipeline();
        pipeline.folder.git("checkout -q -b handover");
        pipeline.folder.write("main.bicep", address("a", "a"));
        pipeline.folder.write(FILE, detaching(DATA));
        pipeline.folder.commit();
        pipeline.folder.git(&format!("rm -q {FILE}"));
        pipeline.folder.commit();
        pipeline.folder.git("checkout -q main");
        pipeline.folder.git("merge -q --no-ff --no-edit handover");
        for _ in 0..2 {
            let out = pipeline.run(command).exits(1).out;
            assert!(out.contains("protected or detached it"), "{out}");
        }
        pipeline.run(&format!("{command} --delete {DATA}")).exits(0);
        assert!(!pipeline.azure.names().contains(&"data".into()));
    }
}

#[test]
fn so_does_a_protection_on_another_branch() {
    let pipeline = pipeline();
    pipeline.folder.write(FILE, json!({"version": 1, "protect": [DATA]}).to_string());
    pipeline.folder.commit();
    pipeline.folder.git("checkout -q -b old HEAD~1");
    pipeline.run("destroy main.bicep").exits(1);
    assert_eq!(pipeline.azure.names(), ["data", "w"]);
}

#[test]
fn so_does_one_in_a_folder_that_is_not_looked_in() {
    let pipeline = pipeline();
    pipeline.folder.write(&format!(".armplan/{FILE}"), detaching(DATA));
    pipeline.folder.commit();
    pipeline.run("apply main.bicep").exits(0);
    pipeline.push(&[("main.bicep", &address("a", "a"))]).exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "data", "w"]);
}

#[test]
fn a_detach_of_another_stages_store_holds_this_ones_until_it_has_been_applied_here() {
    let theirs = detaching(&DATA.replace("rg-test", "rg-dev").replace("/data", "/st4f2a"));
    let pipeline = pipeline();
    let out = pipeline.push(&[(FILE, &theirs), ("main.bicep", &address("a", "a"))]).exits(1).out;
    assert!(out.contains("the same resource in another stage"), "{out}");

    pipeline.push(&[("main.bicep", &(address("a", "a") + &storage("data")))]).exits(0);
    pipeline.push(&[("main.bicep", &address("a", "a"))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "w"]);
}

#[test]
fn so_does_a_protection_of_one_or_a_list_that_lacks_one() {
    let (in_dev, logs) =
        (|id: &str| id.replace("rg-test", "rg-dev"), DATA.replace("/data", "/logs"));
    for (decisions, exit) in [
        (json!({"protect": [in_dev(DATA)]}), 1),
        (json!({"detach": [in_dev(DATA), in_dev(&logs), logs]}), 1),
        (json!({"detach": [in_dev(&logs), logs]}), 0),
    ] {
        let main = address("a", "a") + &storage("data") + &storage("logs");
        let pipeline = Pipeline::new(&[("main.bicep", &main)]);
        let file = decisions.to_string().replacen('{', r#"{"version":1,"#, 1);
        pipeline.push(&[(FILE, &file), ("main.bicep", &address("a", "a"))]).exits(exit);
        assert_eq!(pipeline.azure.names().contains(&"data".into()), exit == 1, "{file}");
    }
}

#[test]
fn a_plan_of_commits_warns_of_a_decisions_file_that_is_not_committed() {
    let pipeline = pipeline();
    pipeline.folder.write("main.bicep", address("a", "a"));
    pipeline.folder.commit();
    pipeline.folder.write(FILE, detaching(DATA));
    let plan = |range| pipeline.folder.run(&format!("plan --git {range}")).exits(0).out;
    assert!(plan("HEAD~1..HEAD").contains("a pipeline will not"));
    pipeline.folder.commit();
    assert!(!plan("HEAD~2..HEAD").contains("a pipeline will not"));
}

#[test]
fn a_flag_that_a_line_in_the_file_will_undo_is_warned_of() {
    for (line, flag) in [("unprotect", "--protect"), ("delete", "--detach")] {
        let pipeline = pipeline();
        pipeline.folder.write(FILE, json!({"version": 1, line: [DATA]}).to_string());
        let out = pipeline.run(&format!("apply main.bicep {flag} {DATA}")).exits(0).out;
        assert!(out.contains("data. Your decision to keep it wins in this run"), "{out}");
    }
}
