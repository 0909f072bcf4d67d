//! `inventory` and `drift`, as a nightly job calls them.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, Ran, Simulator, address};

fn control(azure: &Simulator, name: &str, body: &Value) {
    Simulator::agent().post(format!("{}/_sim/{name}", azure.url)).send(body.to_string()).unwrap();
}

/// Applies an address called `web`, and gives its id.
fn applied(folder: &Folder, azure: &Simulator) -> String {
    folder.write("main.bicep", address("a", "web").replace("}\n", "  tags: { team: 'red' }\n}\n"));
    let receipt =
        folder.run(&format!("apply main.bicep --yes --output json --endpoint {}", azure.url));
    receipt.json()["results"][0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn an_inventory_names_owners_and_what_is_left_behind() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    let id = applied(&folder, &azure);
    control(&azure, "put", &json!({"id": id.replace("/web", "/idle"), "body": {}}));
    control(&azure, "settle", &json!({}));

    let text = run("inventory").exits(0).out;
    assert!(text.contains("web  Network/publicIPAddresses  workload main"), "{text}");
    assert!(text.contains("idle  Network/publicIPAddresses: it is attached to nothing"), "{text}");
    let own = run("inventory --name main --output json").json();
    assert_eq!(own["resources"].as_array().unwrap().len(), 1);
    assert_eq!(own["resources"][0]["owners"][0]["kind"], "workload");
}

#[test]
fn drift_has_its_exit_code_and_honours_the_decisions_file() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    let id = applied(&folder, &azure);
    run("drift --detailed-exit-code").exits(0);

    control(&azure, "put", &json!({"id": id, "body": {"tags": {"team": "<b>|blue"}}}));
    assert!(run("drift").exits(0).out.contains(r#"tags.team: applied "red", now "<b>|blue""#));
    let markdown = run("drift --detailed-exit-code --output markdown").exits(3).out;
    assert!(markdown.contains("blue") && !markdown.contains(" <b>"), "{markdown}");
    assert_eq!(run("drift --output json").json()["workloads"][0]["drifted"][0]["id"], id);

    let ignore = json!({"resource": "web", "path": "tags.team", "reason": "Finance sets it"});
    folder.write("armplan.decisions.json", json!({"version": 1, "ignore": [ignore]}).to_string());
    assert!(run("drift --detailed-exit-code").exits(0).out.contains("1 difference(s) ignored"));
}

#[test]
fn drift_fails_where_it_could_not_look() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    applied(&folder, &azure);
    assert!(run("drift --name mian").exits(1).err.contains("no workload `mian`"));
    let error = json!({"status": 403, "code": "AuthorizationFailed", "message": "No."});
    control(&azure, "fault", &json!({"pathContains": "/web$", "effect": {"error": error}}));
    assert!(run("drift --detailed-exit-code").exits(1).out.contains("INCOMPLETE"));
}

#[test]
fn both_need_a_place_to_look_in() {
    for name in ["inventory", "drift"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_armplan"));
        command.args([name, "--resource-group", "rg", "--endpoint", "http://127.0.0.1:1"]);
        assert!(Ran::of(&mut command).exits(2).err.contains("--subscription"));
    }
}
