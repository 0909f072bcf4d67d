use std::io::Write;
use std::process::Stdio;

use crate::{Folder, Ran, Simulator, address, changes};

#[test]
fn a_workload_is_applied_changed_and_destroyed() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write(
        "main.bicep",
        address("a", "kept") + &address("b", "dropped") + "output firstName string = a.name",
    );
    assert!(
        run("apply main.bicep").exits(1).err.contains("not confirmed") && azure.names().is_empty()
    );
    assert_eq!(run("apply main.bicep --yes --output json").json()["outputs"]["firstName"], "kept");

    folder.write("main.bicep", address("a", "kept"));
    assert_eq!(
        changes(&run("plan main.bicep --live --out plan.json --output json").json()),
        ["delete dropped", "unchanged kept"]
    );
    let mut confirming = folder
        .command(&format!("apply --plan plan.json --endpoint {}", azure.url))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    confirming.stdin.take().unwrap().write_all(b"main\n").unwrap();
    assert!(confirming.wait().unwrap().success());
    assert_eq!(azure.names(), ["kept"]);

    folder.write("main.bicep", address("a", "renamed"));
    assert!(run("apply --plan plan.json --yes").exits(1).err.contains("stale"));
    run("destroy --name main --yes").exits(0);
    assert!(azure.names().is_empty());
    assert!(run("destroy --name misspelt --yes").exits(1).err.contains("NOTHING was found"));
}

#[cfg(unix)]
#[test]
fn parameters_from_a_pipe_serve_the_whole_apply() {
    let (folder, sim) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", format!("param name string\n{}", address("ip", "${name}")));
    let line = format!("apply main.bicep -p @/dev/stdin --yes --endpoint {}", sim.url);
    let (from_pipe, mut into_pipe) = std::io::pipe().unwrap();
    into_pipe.write_all(br#"{"name": {"value": "ip-piped"}}"#).unwrap();
    drop(into_pipe);
    Ran::of(folder.command(&line).stdin(from_pipe)).exits(0);
    assert_eq!(sim.names(), ["ip-piped"]);
}

#[test]
fn a_plan_file_holds_no_secret_and_asks_for_it_again() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write(
        "main.bicep",
        "@secure()\nparam key string\nresource a 'Example.Test/things@2023-05-01' = {\n  name: \
         'a'\n  properties: { value: key }\n}",
    );
    run("plan main.bicep --live -p key=hunter2 --out plan.json").exits(0);
    assert!(
        !std::fs::read_to_string(folder.0.path().join("plan.json")).unwrap().contains("hunter2")
    );
    assert!(run("apply --plan plan.json --yes").exits(1).err.contains("needs a value for `key`"));
    run("apply --plan plan.json -p key=hunter2 --yes").exits(0);
}

#[test]
fn a_committed_decisions_file_is_read_and_a_slip_in_it_refused() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write("main.bicep", address("a", "precious"));
    let id = run("apply main.bicep --yes --output json").json()["results"][0]["id"].take();
    folder.write("armplan.decisions.json", format!(r#"{{"version": 1, "protekt": [{id}]}}"#));
    assert!(run("destroy main.bicep --yes").exits(1).err.contains("protekt"));
    folder.write("armplan.decisions.json", format!(r#"{{"version": 1, "protect": [{id}]}}"#));
    run("destroy main.bicep --yes").exits(0);
    assert_eq!(azure.names(), ["precious"]);
}

#[test]
fn a_killed_run_is_resumed_here_and_taken_over_elsewhere() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let apply = format!("apply main.bicep --yes --endpoint {}", azure.url);
    folder.write(
        "main.bicep",
        "@batchSize(1)\nresource a 'Example.Test/things@2023-05-01' = [for i in range(0, 20): { \
         name: 'a${i}' }]",
    );
    let mut running = folder.command(&apply).stdout(Stdio::null()).spawn().unwrap();
    while azure.names().is_empty() {
        assert!(running.try_wait().unwrap().is_none(), "the run ended before it made anything");
    }
    running.kill().and_then(|()| running.wait()).unwrap();
    let elsewhere = Ran::of(
        folder.command(&apply).env("XDG_STATE_HOME", folder.0.path().join("other-machine")),
    );
    assert!(elsewhere.exits(1).err.contains("--take-over"));
    folder.run(&apply).exits(0);
    folder.run(&format!("destroy --name main --yes --endpoint {}", azure.url)).exits(0);
    assert!(azure.names().is_empty());
}

#[test]
fn a_record_is_imported_only_where_it_belongs() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |command: &str| folder.run(&format!("{command} --endpoint {}", azure.url));
    folder.write("main.bicep", address("a", "a"));
    run("apply main.bicep --yes").exits(0);
    folder.write("record.json", &run("record export --workload main").exits(0).out);
    assert!(
        run("record import record.json --workload other").exits(1).err.contains("not of `other`")
    );
    assert!(run("record import record.json --workload main").exits(0).out.contains("merged"));
}

#[cfg(unix)]
#[test]
fn without_a_token_the_azure_cli_is_asked() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", address("a", "a"));
    let plan = || {
        Ran::of(
            folder
                .command(&format!("plan main.bicep --live --endpoint {}", azure.url))
                .env_remove("ARMPLAN_TOKEN")
                .env("PATH", folder.0.path()),
        )
    };
    assert!(plan().exits(1).err.contains("ARMPLAN_TOKEN"));
    folder.write("az", "#!/bin/sh\necho '{\"accessToken\": \"reader\"}'");
    std::fs::set_permissions(folder.0.path().join("az"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    assert!(plan().exits(0).out.contains("Your roles on its scope do not allow"));
}

#[test]
fn a_cross_check_lists_disagreements_in_every_format() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    let check = |flags: &str| run(&format!("plan main.bicep --live --cross-check {flags}"));
    folder.write("main.bicep", address("a", "front"));
    run("apply main.bicep --yes").exits(0);
    assert!(check("--detailed-exit-code").exits(0).out.contains("ARM agrees on 1 resource(s)"));

    let options = Simulator::agent().post(format!("{}/_sim/options", azure.url));
    options.send(r#"{"writeInstead": {"front": "back"}}"#).unwrap();
    assert!(check("--detailed-exit-code").exits(3).out.contains("ARM would write"));
    assert!(check("--output markdown").exits(0).out.contains("**Danger:** ARM would write"));
    let plan = check("--output json").json();
    let codes: Vec<_> = plan["warnings"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["disagreement", "disagreement", "cross-checked"]);
    run("plan main.bicep --cross-check").exits(2);
}

#[test]
fn what_is_already_gone_is_not_counted_as_a_delete() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    folder.write("main.bicep", address("a", "a"));
    let ran = folder.run(&format!("destroy main.bicep --yes --endpoint {}", azure.url));
    assert!(ran.out.contains("Plan: 1 already gone."), "{}", ran.out);
}

#[test]
fn a_plan_file_is_not_carried_out_for_another_template_or_as_a_destroy_of_one() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write("main.bicep", address("a", "a"));
    folder.write("other.bicep", address("a", "a"));
    run("plan main.bicep --name main --live --out plan.json").exits(0);
    assert!(run("apply other.bicep --plan plan.json --yes").exits(1).err.contains("main.bicep"));
    run("apply main.bicep --plan plan.json --yes").exits(0);

    run("plan main.bicep --destroy --live --out plan.json").exits(0);
    assert!(run("apply main.bicep --plan plan.json --yes").exits(1).err.contains("a destroy"));
    assert_eq!(azure.names(), ["a"]);
    run("apply --plan plan.json --yes").exits(0);
    assert!(azure.names().is_empty());
}

#[test]
fn a_plan_file_does_not_show_a_delete_of_what_has_been_protected_since() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    folder.write("main.bicep", address("a", "a") + &address("b", "b"));
    run("apply main.bicep --yes").exits(0);
    folder.write("main.bicep", address("a", "a"));
    let plan = run("plan main.bicep --live --out plan.json --output json").json();
    let mut rows = plan["changes"].as_array().unwrap().iter();
    let id = &rows.find(|row| row["action"] == "delete").unwrap()["id"];
    let flagged = run(&format!("apply --plan plan.json --yes --protect {}", id.as_str().unwrap()));
    assert!(flagged.exits(1).err.contains("nothing has been stored"));
    folder.write("armplan.decisions.json", format!(r#"{{"version": 1, "protect": [{id}]}}"#));
    let refused = run("apply --plan plan.json --yes").exits(1);
    assert!(refused.err.contains("it is protected") && refused.out.is_empty(), "{}", refused.out);
}

#[test]
fn a_plan_says_that_it_stores_no_protection() {
    let folder = Folder::new();
    folder.write("main.bicep", address("a", "a"));
    let plan = folder.run("plan main.bicep --output json").json();
    let id = plan["changes"][0]["id"].as_str().unwrap();
    let told = folder.run(&format!("plan main.bicep --protect {id}")).exits(0).err;
    assert!(told.contains("nothing has been stored"), "{told}");
}

#[test]
fn a_destroy_that_finds_nothing_does_not_say_that_it_is_done() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --yes --endpoint {}", azure.url));
    for stage in ["prod", "dev"] {
        folder.write("main.bicep", address("a", stage));
        run(&format!("apply main.bicep --workload {stage}")).exits(0);
    }
    assert!(run("destroy main.bicep --workload dev").exits(0).out.ends_with("Done.\n"));
    let out = run("destroy --name main --workload prdo").exits(0).out;
    assert!(out.ends_with("Nothing was changed: no resource was found.\n"), "{out}");
    assert_eq!(azure.names(), ["prod"]);
}

#[test]
fn a_plan_ends_with_what_would_otherwise_be_missed() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    let many = "param env string\n\
                resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
                [for i in range(0, 12): { name: 'ip-${env}-${i}', location: 'westeurope' }]";
    folder.write("main.bicep", many);
    run("apply main.bicep -p env=prod --yes").exits(0);
    let out = run("plan main.bicep -p env=dev --live").exits(0).out;
    let end = out.split_once("12 deletes have one cause").expect(&out).1;
    assert!(end.contains("--workload") && !end.contains("--delete"), "{end}");

    let deploys = |line: &str| run(line).exits(0).out.contains("deploys the template all the same");
    assert!(deploys("plan main.bicep -p env=prod --live --workload other"));
    assert!(!deploys("plan main.bicep -p env=prod --live"));
}
