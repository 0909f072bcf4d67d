use std::process::Command;
use std::rc::Rc;

use armplan_planner::{Workspace, plan_offline};
use armplan_syntax::MemoryFiles;
use serde_json::Value;

use crate::{Folder, Simulator, address, changes};

const PLAN: &str = "plan --git HEAD~1..HEAD --output json";

impl Folder {
    pub fn git(&self, line: &str) {
        self.git_with(line, &[]);
    }

    fn git_with(&self, line: &str, variables: &[(&str, &str)]) {
        let identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ];
        let output = Command::new("git")
            .args(identity)
            .args(line.split(' '))
            .envs(variables.iter().copied())
            .current_dir(&self.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Commits, and spoils the work tree: a plan must not depend on it.
    fn plan_change(&self) -> Value {
        self.commit();
        self.git("rm -rq --ignore-unmatch .");
        let ran = self.run(PLAN);
        self.git("reset -q --hard");
        ran.json()
    }

    pub fn commit(&self) {
        self.git("add -A -- . :!.state");
        self.git("commit -qm change");
    }

    /// For a test that rests on the order of commits' times.
    pub fn commit_in_year(&self, year: u32) {
        self.git("add -A -- . :!.state");
        let time = format!("{year}-01-01T00:00:00Z");
        self.git_with(
            "commit -qm change",
            &[("GIT_AUTHOR_DATE", &time), ("GIT_COMMITTER_DATE", &time)],
        );
    }
}

fn stage(name: &str) -> String {
    format!(r#"{{"parameters": {{"stage": {{"value": "{name}"}}}}}}"#)
}

/// `shop` has two stages and `blog` one. Both use one module, which loads a file.
fn repository() -> Folder {
    let folder = Folder::new();
    folder.git("init -q");
    folder.write(
        "modules/ip.bicep",
        "param name string\n".to_owned()
            + &address("a", "${name}-${loadTextContent('suffix.txt')}"),
    );
    folder.write("modules/suffix.txt", "ip");
    folder.write(
        "shop/shop.bicep",
        "param stage string\nmodule m '../modules/ip.bicep' = {\n  name: 'm-${stage}'\n  params: \
         { name: 'shop-${stage}' }\n}\n",
    );
    folder.write("shop/shop.prod.parameters.json", stage("prod"));
    folder.write("shop/parameters/shop.parameters.test.json", stage("test"));
    folder.write(
        "blog/blog.bicep",
        "module m '../modules/ip.bicep' = {\n  name: 'm'\n  params: { name: 'blog' }\n}\n"
            .to_owned()
            + &address("own", "blog-own"),
    );
    folder.commit();
    folder
}

#[test]
fn a_link_carries_the_sources_of_both_commits() {
    let folder = repository();
    let secret = "@secure()\nparam word string = 'LEAK-w0rd'\n";
    folder.write("blog/blog.bicep", format!("{}{secret}", address("own", "blog-before")));
    folder.commit();
    folder.write("blog/blog.bicep", address("own", "blog-now"));
    folder.write("modules/suffix.txt", "address");
    folder.commit();
    let ran = folder.run("plan --git HEAD~1..HEAD --output link --link-sources");
    let shared = armplan_format::link::decode(&ran.exits(0).out).unwrap();
    assert!(!format!("{shared:?}").contains("LEAK"));

    let copy = shared.editable().unwrap();
    let [old, new] = [&copy.old, &copy.new].map(|texts| Rc::new(MemoryFiles::from_iter(texts)));
    let plan = plan_offline(&Workspace::of_versions(old, new), &copy.request, 0).plan.unwrap();
    assert_eq!((plan.counts(), plan.counts().create), (shared.counts, 3));
}

#[test]
fn a_deleted_file_deletes_its_modules_resources() {
    let folder = repository();
    folder.git("rm -q blog/blog.bicep");
    assert_eq!(changes(&folder.plan_change()), ["delete blog-ip", "delete blog-own"]);
}

#[test]
fn a_deleted_parameter_file_deletes_its_stage() {
    let folder = repository();
    folder.git("rm -q shop/parameters/shop.parameters.test.json");
    assert_eq!(changes(&folder.plan_change()), ["delete shop-test-ip"]);
    folder.git("rm -q shop/shop.prod.parameters.json");
    assert_eq!(changes(&folder.plan_change()), ["delete shop-prod-ip"]);
}

#[test]
fn a_changed_module_or_loaded_file_reaches_every_entry() {
    let folder = repository();
    folder.write(
        "modules/ip.bicep",
        "param name string\n".to_owned()
            + &address("a", "${name}-${loadTextContent('suffix.txt')}")
                .replace("westeurope", "eastus"),
    );
    assert_eq!(
        changes(&folder.plan_change()),
        ["unchanged blog-own", "update blog-ip", "update shop-prod-ip", "update shop-test-ip"]
    );
    folder.write("modules/suffix.txt", "address");
    assert_eq!(
        changes(&folder.plan_change()).iter().filter(|change| change.starts_with("delete")).count(),
        3
    );
}

#[test]
fn a_rename_or_a_move_deletes_nothing() {
    let folder = repository();
    folder.git("mv blog/blog.bicep blog/journal.bicep");
    assert_eq!(changes(&folder.plan_change()), ["unchanged blog-ip", "unchanged blog-own"]);
    folder.write("blog/journal.bicep", address("a", "blog-ip"));
    folder.write("edge.bicep", address("own", "blog-own"));
    assert_eq!(changes(&folder.plan_change()), ["unchanged blog-ip", "unchanged blog-own"]);
}

#[test]
fn what_an_untouched_file_declares_is_kept() {
    let folder = repository();
    folder.write("edge.bicep", address("own", "blog-own"));
    folder.commit();
    folder.git("rm -q blog/blog.bicep");
    assert_eq!(changes(&folder.plan_change()), ["delete blog-ip", "detach blog-own"]);
}

#[test]
fn a_base_that_does_not_parse_is_incomplete_and_deletes_nothing() {
    let folder = repository();
    folder.write("blog/blog.bicep", address("own", "blog-own") + "resource {");
    folder.commit();
    folder.write("blog/blog.bicep", address("new", "blog-new"));
    folder.git("rm -q shop/shop.prod.parameters.json");
    let plan = folder.plan_change();
    assert!(
        plan["complete"] == false
            && plan["warnings"][0]["message"]
                .as_str()
                .unwrap()
                .starts_with("The base version of blog/blog.bicep")
    );
    let deletes =
        plan["changes"].as_array().unwrap().iter().filter(|change| change["action"] == "delete");
    assert_eq!(
        deletes.map(|change| &change["blockers"][0]["kind"]).collect::<Vec<_>>(),
        ["incomplete"]
    );
}

#[test]
fn a_broken_file_is_an_error_and_not_a_deleted_one() {
    for (path, text) in [
        ("shop/shop.prod.parameters.json", "{ oops"),
        ("blog/blog.bicep", "param newlyRequired string"),
    ] {
        let folder = repository();
        folder.write(path, text);
        folder.commit();
        assert!(folder.run(PLAN).exits(1).err.contains(path));
    }
}

#[test]
fn a_changed_file_that_reaches_no_entry_is_reported() {
    let folder = repository();
    folder.write("modules/unused.bicep", address("a", "a"));
    folder.commit();
    let text = folder.run("plan --git HEAD~1..HEAD --detailed-exit-code").exits(3).out;
    assert!(
        text.contains("modules/unused.bicep has changed") && !text.contains("No changes"),
        "{text}"
    );
}

#[test]
fn targets_come_from_an_azops_layout_or_a_config_file() {
    let (folder, subscription) = (repository(), "99999999-9999-9999-9999-999999999999");
    folder.write(
        &format!("root/corp (corp)/Shop Prod ({subscription})/rg-edge/edge.bicep"),
        address("a", "edge"),
    );
    assert_eq!(
        folder.plan_change()["workloads"][0]["scope"],
        format!("/subscriptions/{subscription}/resourceGroups/rg-edge")
    );

    let config = |group: &str| {
        let target = serde_json::json!({"resourceGroup": group});
        let blog = serde_json::json!({
        "template": "blog/blog.bicep",
        "workload": "news",
        "target": target,
        });
        format!("// Ours\n{{\"version\": 1, \"workloads\": [{blog},],}}")
    };
    folder.write("armplan.json", config("rg-a"));
    let plan = folder.plan_change();
    assert!(
        changes(&plan).iter().all(|change| !change.contains("shop") && !change.contains("edge")),
        "{plan:#}"
    );
    folder.write("armplan.json", config("rg-b"));
    let plan = folder.plan_change();
    assert_eq!(
        changes(&plan),
        ["create blog-ip", "create blog-own", "delete blog-ip", "delete blog-own"]
    );
    assert_eq!(plan["workloads"][0]["name"], "news");
}

#[test]
fn a_git_plan_is_checked_live_and_applied() {
    let (folder, azure) = (repository(), Simulator::start());
    let run = |line: &str| folder.run(&format!("{line} --endpoint {}", azure.url));
    run("apply blog/blog.bicep --yes").exits(0);
    folder.git("rm -q blog/blog.bicep");
    folder.write(
        "edge.bicep",
        address("own", "blog-own") + &address("more", "edge") + &address("most", "edge-2"),
    );
    folder.commit();
    let plan = run(&format!("{PLAN} --live --out plan.json")).json();
    assert_eq!(
        changes(&plan),
        ["create edge", "create edge-2", "delete blog-ip", "unchanged blog-own"]
    );
    run("apply --plan plan.json --yes").exits(0);
    assert_eq!(azure.names(), ["blog-own", "edge", "edge-2"]);
    run("destroy --name edge --yes").exits(0);
    assert!(azure.names().is_empty());
}

#[test]
fn a_rename_that_leaves_its_parameter_files_behind_deletes_nothing() {
    let folder = repository();
    folder.git("mv shop/shop.bicep shop/store.bicep");
    let plan = folder.plan_change();
    assert_eq!(plan["complete"], false);
    assert!(
        plan["changes"]
            .as_array()
            .unwrap()
            .iter()
            .all(|change| change["blockers"][0]["kind"] == "incomplete")
    );
}

#[test]
fn a_committed_decision_beside_the_template_counts() {
    let folder = repository();
    let id = format!(
        "/subscriptions/{}/resourceGroups/rg-test/providers/Microsoft.Network/publicIPAddresses/\
         blog-own",
        armplan_sim::SUBSCRIPTION
    );
    folder
        .write("blog/armplan.decisions.json", format!(r#"{{"version": 1, "protect": ["{id}"]}}"#));
    folder.commit();
    folder.git("rm -rq blog");
    assert_eq!(changes(&folder.plan_change()), ["delete blog-ip", "detach blog-own"]);
}

#[test]
fn one_change_creates_a_group_and_deploys_into_it() {
    let (folder, azure) = (repository(), Simulator::start());
    let run =
        |line: &str| folder.run(&format!("{line} --location eastus --endpoint {}", azure.url));
    folder.write(
        "groups.bicep",
        "targetScope = 'subscription'\nresource g \
         'Microsoft.Resources/resourceGroups@2022-09-01' = { name: 'rg-new', location: 'uksouth' }",
    );
    folder.write("edge.bicep", address("a", "${resourceGroup().location}"));
    let edge = serde_json::json!({"template": "edge.bicep", "target": {"resourceGroup": "rg-new"}});
    let config =
        serde_json::json!({"version": 1, "workloads": [edge, {"template": "groups.bicep"}]});
    folder.write("armplan.json", config.to_string());
    folder.commit();
    let plan = run(&format!("{PLAN} --live")).json();
    assert_eq!(changes(&plan), ["create rg-new", "create uksouth"]);
    run("apply --git HEAD~1..HEAD --yes").exits(0);
    run(&format!("{PLAN} --live --detailed-exit-code")).exits(0);
}
