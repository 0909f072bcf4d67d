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
