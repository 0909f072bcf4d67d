//! Files whose word was for another moment or another place.

use serde_json::json;

use crate::address;
use crate::git_holds::{Pipeline, storage};

const DECISIONS: &str = "armplan.decisions.json";

fn data() -> String {
    let group = format!("/subscriptions/{}/resourceGroups/rg-test", armplan_sim::SUBSCRIPTION);
    format!("{group}/providers/Microsoft.Storage/storageAccounts/data")
}

fn deciding(decision: &str) -> String {
    json!({"version": 1, decision: [data()]}).to_string()
}

fn both() -> String {
    address("a", "a") + &storage("data")
}

#[test]
fn a_checkout_that_is_behind_consents_to_nothing() {
    for decision in ["absent", "delete"] {
        let pipeline =
            Pipeline::new(&[("main.bicep", &address("a", "a")), (DECISIONS, &deciding(decision))]);
        pipeline.folder.git(&format!("rm -q {DECISIONS}"));
        pipeline.push(&[("main.bicep", &both())]).exits(0);
        pipeline.folder.git("checkout -q HEAD~1");
        let out = pipeline.run("apply main.bicep").exits(1).out;
        assert!(out.contains("counts only where it keeps something"), "{out}");
        assert_eq!(pipeline.azure.names(), ["a", "data"]);
    }
}

#[test]
fn only_a_current_checkout_lifts_a_protection_and_the_plan_says_so() {
    let pipeline = Pipeline::new(&[("main.bicep", &both()), (DECISIONS, &deciding("unprotect"))]);
    pipeline.folder.git(&format!("rm -q {DECISIONS}"));
    pipeline.folder.commit();
    let protect = format!("apply main.bicep --protect {}", data());
    pipeline.run(&protect).exits(0);
    let out = pipeline.run(&format!("apply main.bicep --unprotect {}", data())).exits(0).out;
    assert!(out.contains("is lifted") && !out.contains("No changes"), "{out}");
    pipeline.run(&protect).exits(0);

    pipeline.folder.git("checkout -q HEAD~1");
    pipeline.run("apply main.bicep").exits(0);
    pipeline.run("destroy main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["data"]);
}

#[test]
fn a_detach_counts_in_the_folder_that_its_template_has_left() {
    for applies_between in [0, 2] {
        let pipeline = Pipeline::new(&[("infra/main.bicep", &both())]);
        pipeline.folder.git("rm -q infra/main.bicep");
        pipeline.folder.write(&format!("infra/{DECISIONS}"), deciding("detach"));
        pipeline.folder.write("deploy/main.bicep", both());
        for _ in 0..applies_between {
            pipeline.run("apply deploy/main.bicep --deploy-anyway").exits(0);
        }
        pipeline.folder.write("deploy/main.bicep", address("a", "a"));
        let out = pipeline.run("apply deploy/main.bicep").exits(0).out;
        assert!(out.contains("you chose to detach it"), "{out}");
        assert_eq!(pipeline.azure.names(), ["a", "data"]);
    }
}

#[test]
fn a_plan_file_shows_a_delete_as_held_once_a_later_commit_has_undone_it() {
    let pipeline = Pipeline::new(&[("main.bicep", &both())]);
    pipeline.folder.write("main.bicep", address("a", "a"));
    pipeline.folder.commit();
    let url = &pipeline.azure.url;
    pipeline.folder.run(&format!("plan main.bicep --live --out .git/p.json --endpoint {url}"));
    pipeline.push(&[("main.bicep", &both())]).exits(0);
    pipeline.folder.git("checkout -q HEAD~1");
    let out = pipeline.run("apply --plan .git/p.json").exits(1).out;
    assert!(out.contains("delete (held)") && out.contains("--accept-other-file"), "{out}");
}
