//! A git plan names the entries that fail, and shows the others.

use serde_json::{Value, json};

use crate::git_holds::Pipeline;
use crate::{Folder, Simulator, address, changes};

const PLAN: &str = "plan --git HEAD~1..HEAD";
const APPLY: &str = "apply --git HEAD~1..HEAD --yes";
const STALE: &str = r#"{"parameters": {"stage": {"value": "x"}, "gone": {"value": 1}}}"#;

fn app(names: &[&str]) -> String {
    let staged = |name: &&str| address(name, &format!("{name}-${{stage}}"));
    "param stage string\n".to_owned() + &names.iter().map(staged).collect::<String>()
}

/// `app` has two stages.
fn repository() -> Folder {
    let folder = Folder::new();
    folder.git("init -q");
    folder.write("infra/app.bicep", app(&["ip"]));
    for stage in ["dev", "prod"] {
        let file = json!({"parameters": {"stage": {"value": stage}}});
        folder.write(&format!("infra/app.{stage}.parameters.json"), file.to_string());
    }
    folder.write("edge.bicep", address("a", "edge"));
    folder.commit();
    folder
}

/// The last change adds an address to `app`, which has had a third, broken stage since before.
fn with_stale_sample() -> Folder {
    let folder = repository();
    folder.write("infra/app.sample.parameters.json", STALE);
    folder.commit();
    folder.write("infra/app.bicep", app(&["ip", "more"]));
    folder.commit();
    folder
}

fn blocker_of(plan: &Value, name: &str) -> String {
    let mut changes = plan["changes"].as_array().unwrap().iter();
    let change = changes.find(|it| it["id"].as_str().unwrap().ends_with(name)).unwrap();
    change["blockers"].to_string()
}

#[test]
fn an_entry_that_the_change_breaks_is_named_in_every_output() {
    let folder = repository();
    folder.write("infra/app.bicep", app(&["new"]));
    folder.write("edge.bicep", "resource {");
    folder.commit();
    for output in ["text", "markdown", "sarif"] {
        let ran = folder.run(&format!("{PLAN} --output {output} --fail-on privilege")).exits(1);
        assert!(ran.out.contains("`edge` has an error"), "{}", ran.out);
        assert!(output == "sarif" || ran.out.contains("new-prod"), "{}", ran.out);
        assert!(ran.err.contains("edge.bicep:1:"), "{}", ran.err);
    }
    let plan = folder.run(&format!("{PLAN} --output json")).exits(1).out;
    let plan: Value = serde_json::from_str(&plan).unwrap();
    assert_eq!(
        changes(&plan),
        ["create new-dev", "create new-prod", "delete ip-dev", "delete ip-prod"]
    );
    assert!(plan["complete"] == false && blocker_of(&plan, "ip-dev").contains("incomplete"));
    assert_eq!(plan["warnings"][0]["code"], "failed-entry");
    assert_eq!(plan["warnings"][0]["source"]["file"], "edge.bicep");
}

#[test]
fn a_plan_that_lacks_such_an_entry_is_not_applied() {
    let (folder, azure) = (repository(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write("infra/app.bicep", app(&["ip", "more"]));
    folder.write("edge.bicep", "resource {");
    folder.commit();
    run(&format!("{PLAN} --live --out plan.json")).exits(1);
    for line in [APPLY, "apply --plan plan.json --yes"] {
        assert!(run(line).exits(1).err.contains("`edge` could not be planned"));
    }
    assert!(azure.names().is_empty());
}

#[test]
fn an_entry_that_was_broken_before_is_a_note_that_passes_no_gate() {
    let folder = with_stale_sample();
    let comment = folder.run(&format!("{PLAN} --output markdown")).exits(0).out;
    assert!(comment.contains("**Note:** `infra/app.bicep (sample)` is not in"), "{comment}");
    assert!(comment.contains("| `infra/app.bicep (prod)` |"), "{comment}");
    let plan = folder.run(&format!("{PLAN} --output json")).json();
    assert!(plan["complete"] == true && plan["warnings"][0]["code"] == "broken-in-base");
    let names = plan["workloads"].as_array().unwrap().iter().map(|it| &it["name"]);
    assert_eq!(Vec::from_iter(names), ["infra-app.dev", "infra-app.prod"]);
    assert!(folder.run(&format!("{PLAN} --fail-on delete")).exits(5).err.contains("not planned"));
}

#[test]
fn an_apply_goes_on_without_it_and_says_so() {
    let (folder, azure) = (with_stale_sample(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    run(&format!("{PLAN} --live --out plan.json")).exits(0);
    assert!(run("apply --plan plan.json --yes").exits(0).err.contains("were left out"));
    assert_eq!(azure.names(), ["ip-dev", "ip-prod", "more-dev", "more-prod"]);

    // A workload that has been applied is no sample.
    folder.write("infra/app.prod.parameters.json", STALE);
    folder.commit();
    folder.write("infra/app.bicep", app(&["ip", "more", "most"]));
    folder.commit();
    assert!(run(APPLY).exits(1).err.contains("(prod)` could not be planned"));
    assert_eq!(azure.names().len(), 4);
}

#[test]
fn an_apply_of_nothing_but_a_broken_entry_fails() {
    let (folder, azure) = (with_stale_sample(), Simulator::start());
    folder.write("infra/app.sample.parameters.json", STALE.replace('x', "y"));
    folder.commit();
    assert!(!folder.run(PLAN).exits(0).out.contains("No changes"));
    folder.run(&format!("{APPLY} --endpoint {}", azure.url)).exits(1);
}

#[test]
fn it_holds_the_deletes_of_the_types_that_it_names() {
    let folder = with_stale_sample();
    folder.write("infra/app.bicep", app(&["ip", "more", "most"]));
    folder.git("rm -q edge.bicep");
    folder.commit();
    let plan = folder.run(&format!("{PLAN} --output json")).json();
    assert!(blocker_of(&plan, "/edge").contains("infra/app.bicep"), "{plan:#}");
}

#[test]
fn a_slip_in_the_call_is_no_fault_of_the_base() {
    let folder = with_stale_sample();
    assert!(
        folder.run(&format!("{PLAN} -p stgae=x")).exits(1).out.contains("(prod)` has an error")
    );
    let named = "plan infra/app.bicep -p infra/app.sample.parameters.json --git HEAD~1..HEAD";
    folder.run(named).exits(1);
}

#[cfg(unix)]
#[test]
fn a_loaded_file_that_is_a_link_is_not_read_as_the_links_text() {
    let pipeline = Pipeline::new(&[("names/a.txt", "a")]);
    std::os::unix::fs::symlink("names/a.txt", pipeline.folder.0.path().join("name.txt")).unwrap();
    let main = address("a", "${loadTextContent('name.txt')}");
    let ran = pipeline.push(&[("main.bicep", &main)]).exits(1);
    assert!((ran.out + &ran.err).contains("it is a symbolic link"));
    assert!(pipeline.azure.names().is_empty());
}
