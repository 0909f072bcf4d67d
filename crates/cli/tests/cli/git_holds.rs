//! What holds a delete in a plain apply holds it with `--git` too.

use serde_json::{Value, json};

use crate::{Folder, Ran, Simulator, address};

pub struct Pipeline {
    pub folder: Folder,
    pub azure: Simulator,
}

impl Pipeline {
    /// A repository whose second commit brings these files, and has been applied.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let pipeline = Self { folder: Folder::new(), azure: Simulator::start() };
        pipeline.folder.git("init -q -b main");
        pipeline.folder.git("remote add origin https://example.com/team/shop.git");
        pipeline.folder.git("commit -q --allow-empty -m start");
        pipeline.push(files).exits(0);
        pipeline
    }

    pub fn run(&self, line: &str) -> Ran {
        self.folder.run(&format!("{line} --yes --endpoint {}", self.azure.url))
    }

    /// Commits these files with whatever else has changed, and applies that commit.
    pub fn push(&self, files: &[(&str, &str)]) -> Ran {
        for (path, text) in files {
            self.folder.write(path, text);
        }
        self.folder.commit();
        self.run("apply --git HEAD~1..HEAD")
    }
}

pub fn storage(name: &str) -> String {
    format!(
        "resource {name} 'Microsoft.Storage/storageAccounts@2023-01-01' = {{ name: '{name}', \
         location: 'westeurope', kind: 'StorageV2', sku: {{ name: 'Standard_LRS' }} }}\n"
    )
}

fn listing(workload: &str, template: &str, group: &str) -> String {
    let target = json!({"resourceGroup": group});
    let listed = json!({"workload": workload, "template": template, "target": target});
    json!({"version": 1, "workloads": [listed]}).to_string()
}

#[test]
fn a_head_that_never_had_a_template_has_not_removed_it() {
    let pipeline = Pipeline::new(&[("main.bicep", &address("a", "a"))]);
    pipeline.folder.git("branch feature");
    pipeline.push(&[("data.bicep", &storage("data"))]).exits(0);
    assert!(pipeline.run("apply --git HEAD..HEAD~1").exits(1).out.contains("do not include"));

    pipeline.folder.git("checkout -q feature");
    pipeline.push(&[("notes.txt", "other work")]).exits(0);
    pipeline.run("apply --git main..HEAD").exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "data"]);
    pipeline.run("apply --git main..HEAD --accept-other-file").exits(0);
    assert_eq!(pipeline.azure.names(), ["a"]);
}

#[test]
fn an_old_job_does_not_delete_a_template_that_has_been_restored() {
    let pipeline = Pipeline::new(&[("data.bicep", &storage("data"))]);
    pipeline.folder.git("rm -q data.bicep");
    pipeline.push(&[]).exits(0);
    assert!(pipeline.azure.names().is_empty());
    pipeline.push(&[("data.bicep", &storage("data"))]).exits(0);
    pipeline.run("apply --git HEAD~2..HEAD~1").exits(1);
    assert_eq!(pipeline.azure.names(), ["data"]);
}

#[test]
fn a_reversed_range_holds_what_was_applied_before_its_commit() {
    let pipeline = Pipeline::new(&[("main.bicep", &address("a", "a"))]);
    pipeline.folder.write("main.bicep", address("a", "a") + &address("b", "b"));
    pipeline.run("apply main.bicep").exits(0);
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD..HEAD~1").exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "b"]);
}

#[test]
fn another_target_replaces_what_holds_data() {
    let pipeline = Pipeline::new(&[
        ("main.bicep", &(storage("data") + &address("a", "a"))),
        ("armplan.json", &listing("shop", "main.bicep", "rg-test")),
    ]);
    let ran = pipeline.push(&[("armplan.json", &listing("shop", "main.bicep", "rg-demo"))]);
    let out = ran.exits(1).out;
    assert!(out.contains("its workload is now deployed to"), "{out}");
    assert!(out.contains("data in rg-demo replaces it"), "{out}");
    pipeline.run("apply --git HEAD~1..HEAD").exits(1);
    assert_eq!(pipeline.azure.names(), ["data"]);
}

#[test]
fn a_new_name_in_another_file_is_a_replacement() {
    let both = address("a", "a") + &storage("data");
    let moved = Pipeline::new(&[("main.bicep", &both)]);
    moved.folder.git("mv main.bicep shop.bicep");
    moved.push(&[("shop.bicep", &both.replace("'data'", "'data2'"))]).exits(1);
    assert_eq!(moved.azure.names(), ["a", "data", "data2"]);

    let split = Pipeline::new(&[("main.bicep", &both)]);
    split.push(&[("main.bicep", &address("a", "a")), ("more.bicep", &storage("data2"))]).exits(1);
    assert_eq!(split.azure.names(), ["a", "data", "data2"]);
}

#[test]
fn what_another_file_had_before_replaces_nothing() {
    let pipeline = Pipeline::new(&[("old.bicep", &storage("old"))]);
    pipeline.push(&[("new.bicep", &storage("new"))]).exits(0);
    pipeline.folder.git("rm -q old.bicep");
    pipeline.push(&[("new.bicep", &(storage("new") + &address("a", "a")))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "new"]);
}

#[test]
fn a_slip_in_a_file_that_moves_is_still_a_slip() {
    let with = |stage: &str, last: &str| {
        let only_in_prod = address("b", "b").replace("= {", "= if (env == 'prod') {");
        format!("param env string = '{stage}'\n{}{only_in_prod}{last}", address("a", "a"))
    };
    let orders = address("c", "orders");
    let mistyped = "resource c 'Microsoft.Network/publicIPAddresses@2023-05-01' existing = { \
                    name: 'ordres' }";
    for text in [with("prod", &address("c", "a")), with("prod", mistyped), with("dev", &orders)] {
        let pipeline = Pipeline::new(&[("main.bicep", &with("prod", &orders))]);
        pipeline.folder.git("mv main.bicep shop.bicep");
        let out = pipeline.push(&[("shop.bicep", &text)]).out;
        assert!(out.contains("delete (held)"), "{out}");
        assert_eq!(pipeline.azure.names(), ["a", "b", "orders"], "{text}");
    }
}

#[test]
fn what_becomes_existing_as_its_file_moves_stays() {
    let pipeline = Pipeline::new(&[("main.bicep", &(address("a", "a") + &storage("data")))]);
    let existing =
        "resource data 'Microsoft.Storage/storageAccounts@2023-01-01' existing = { name: 'data' }";
    pipeline.folder.git("mv main.bicep shop.bicep");
    pipeline.push(&[("shop.bicep", &(address("a", "a") + existing))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "data"]);
}

#[test]
fn a_protection_moves_with_its_file() {
    let server = "resource s 'Microsoft.Sql/servers@2021-11-01' = { name: 'sql', location: 'x' }\n";
    let database = "resource d 'Microsoft.Sql/servers/databases@2021-11-01' = { parent: s, name: \
                    'orders', location: 'x' }\n";
    let pipeline = Pipeline::new(&[("main.bicep", &format!("{server}{database}"))]);
    let group = format!("/subscriptions/{}/resourceGroups/rg-test", armplan_sim::SUBSCRIPTION);
    let protect = format!("--protect {group}/providers/Microsoft.Sql/servers/sql");
    pipeline.run(&format!("apply main.bicep {protect}")).exits(0);
    pipeline.folder.git("mv main.bicep shop.bicep");
    pipeline.push(&[]).exits(0);
    assert!(pipeline.push(&[("shop.bicep", server)]).exits(1).out.contains("which is protected"));
}

#[test]
fn removing_a_template_deletes_nothing_of_another_projects() {
    let shop = Pipeline::new(&[("main.bicep", &address("a", "shop"))]);
    let blog = Pipeline { folder: Folder::new(), azure: shop.azure };
    blog.folder.git("init -q");
    blog.folder.git("remote add origin https://example.com/team/blog.git");
    blog.folder.write("main.bicep", address("a", "blog"));
    blog.folder.commit();
    blog.folder.git("rm -q main.bicep");
    assert!(blog.push(&[]).exits(1).out.contains("of another project"));
    assert_eq!(blog.azure.names(), ["shop"]);
}

#[test]
fn listing_another_template_is_no_new_version_of_the_first() {
    let pipeline = Pipeline::new(&[
        ("shop.bicep", &storage("shop")),
        ("blog.bicep", &address("a", "blog")),
        ("armplan.json", &listing("shop", "shop.bicep", "rg-test")),
    ]);
    pipeline.push(&[("armplan.json", &listing("shop", "blog.bicep", "rg-test"))]).exits(1);
    assert_eq!(pipeline.azure.names(), ["blog", "shop"]);
}

#[test]
fn a_variable_that_is_repeated_holds_the_deletes_if_the_template_uses_it() {
    let template = "param names string\nresource all \
                    'Microsoft.Network/publicIPAddresses@2023-05-01' = [for name in split(names, \
                    ','): { name: name }]\n";
    let parameters = r#"{"parameters": {"names": {"value": "${NAMES}"}}}"#;
    for line in ["apply main.bicep -p p.json", "apply main.bicep -p p.json --git HEAD~1..HEAD"] {
        for (text, is_held) in [("NAMES=a,b\nNAMES=a", true), ("X=1\nX=2\nNAMES=a", false)] {
            let pipeline = Pipeline::new(&[(".gitignore", "*.env")]);
            let apply = |variables: &str, comment: &str| {
                pipeline.folder.write("main.bicep", format!("{template}// {comment}"));
                pipeline.folder.write("p.json", parameters);
                pipeline.folder.write("prod.env", variables);
                pipeline.folder.commit();
                pipeline.run(&format!("{line} --env-file prod.env"))
            };
            apply("NAMES=a,b", "First.").exits(0);
            let out = apply(text, "Second.").exits(is_held.into()).out;
            assert_eq!(out.contains("at prod.env:2"), is_held, "{out}");
        }
    }
}

#[test]
fn a_file_that_is_committed_empty_deletes_nothing() {
    for path in ["main.bicep", "copy.bicep"] {
        let pipeline = Pipeline::new(&[("main.bicep", &(address("a", "a") + &storage("data")))]);
        pipeline.folder.git("rm -q main.bicep");
        assert!(pipeline.push(&[(path, "")]).exits(1).out.contains("is empty"));
        assert_eq!(pipeline.azure.names(), ["a", "data"]);
    }
}

#[test]
fn a_name_of_the_moment_in_another_file_is_a_replacement() {
    let pipeline = Pipeline::new(&[("main.bicep", &storage("data"))]);
    let named = storage("data").replace("'data'", "'${uniqueString(now)}'");
    let named = "param now string = utcNow()\n".to_owned() + &named;
    pipeline.folder.git("rm -q main.bicep");
    pipeline.push(&[("shop.bicep", &named)]).exits(1);
    assert!(pipeline.azure.names().contains(&"data".to_owned()));
}

#[test]
fn a_network_does_not_drop_a_subnet_that_another_file_declares() {
    let network = |build: u32| {
        format!(
            "resource n 'Microsoft.Network/virtualNetworks@2023-05-01' = {{ name: 'net', \
             location: 'x', tags: {{ build: '{build}' }}, properties: {{ subnets: [] }} }}"
        )
    };
    let subnet = "resource s 'Microsoft.Network/virtualNetworks/subnets@2023-05-01' = { name: \
                  'net/apps' }\n";
    let pipeline = Pipeline::new(&[("net.bicep", &network(1))]);
    pipeline.push(&[("apps.bicep", subnet)]).exits(0);
    let reworded = format!("// For the apps.\n{subnet}");
    pipeline.push(&[("net.bicep", &network(2)), ("apps.bicep", &reworded)]).exits(1);
    assert_eq!(pipeline.azure.names(), ["apps", "net"]);
}

#[test]
fn a_replacement_stays_held_when_its_file_or_its_successor_moves() {
    let ip = address("ip", "ip");
    for moved in [ip.clone() + &storage("fresh"), storage("fresh")] {
        let pipeline = Pipeline::new(&[("a.bicep", &(ip.clone() + &storage("data")))]);
        pipeline.push(&[("a.bicep", &(ip.clone() + &storage("fresh")))]).exits(1);
        pipeline.folder.write("a.bicep", &ip);
        if moved.contains(&ip) {
            pipeline.folder.git("rm -qf a.bicep");
        }
        pipeline.push(&[("b.bicep", &moved)]).exits(1);
        assert_eq!(pipeline.azure.names(), ["data", "fresh", "ip"]);
    }
}

#[test]
fn the_revert_of_a_replacement_in_another_workload_is_held() {
    let in_group = |group| listing("shop", "a.bicep", group);
    let (data, fresh) = (storage("data"), storage("fresh"));
    let other_group = Pipeline::new(&[("a.bicep", &data), ("armplan.json", &in_group("rg-test"))]);
    other_group.push(&[("a.bicep", &fresh), ("armplan.json", &in_group("rg-demo"))]).exits(1);
    let other_file = Pipeline::new(&[("a.bicep", &data)]);
    other_file.folder.git("rm -q a.bicep");
    other_file.push(&[("b.bicep", &fresh)]).exits(1);
    for pipeline in [other_group, other_file] {
        pipeline.folder.git("revert --no-edit HEAD");
        let out = pipeline.run("apply --git HEAD~1..HEAD").exits(1).out;
        assert!(out.contains("held  fresh") && out.contains("replaces it"), "{out}");
    }
}

#[test]
fn a_mistyped_group_is_mended_by_the_next_commit() {
    let in_group = |group| listing("shop", "a.bicep", group);
    let (one, two) = (address("a", "a"), address("a", "a") + &address("b", "b"));
    let pipeline = Pipeline::new(&[("a.bicep", &one), ("armplan.json", &in_group("rg-test"))]);
    pipeline.push(&[("armplan.json", &in_group("rg-tset"))]).exits(1);
    pipeline.push(&[("armplan.json", &in_group("rg-test")), ("a.bicep", &two)]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "b"]);
}

#[test]
fn an_old_job_that_declares_what_was_replaced_does_not_lift_its_hold() {
    let pipeline = Pipeline::new(&[("a.bicep", &storage("data"))]);
    pipeline.push(&[("a.bicep", &storage("fresh"))]).exits(1);
    pipeline.run("apply --git HEAD~2..HEAD~1 --deploy-anyway").exits(1);
    pipeline.run("apply --git HEAD~1..HEAD").exits(1);
    assert_eq!(pipeline.azure.names(), ["data", "fresh"]);
}

#[test]
fn a_removal_that_was_reverted_before_its_job_ran_is_held() {
    let both = address("a", "a") + &storage("data");
    let pipeline = Pipeline::new(&[("main.bicep", &both)]);
    pipeline.folder.write("main.bicep", address("a", "a"));
    pipeline.folder.commit();
    let stale = Folder::new();
    stale.git(&format!("clone -q file://{} .", pipeline.folder.0.path().display()));
    stale.git("remote set-url origin https://example.com/team/shop.git");
    pipeline.push(&[("main.bicep", &both)]).exits(0);

    pipeline.run("apply --git HEAD~2..HEAD~1").exits(1);
    stale.run(&format!("apply main.bicep --yes --endpoint {}", pipeline.azure.url)).exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "data"]);
    pipeline.push(&[("main.bicep", &address("a", "a"))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["a"]);
}

#[test]
fn a_plan_file_shows_its_deletes_as_held_when_deletes_are_off() {
    let pipeline = Pipeline::new(&[("main.bicep", &(address("a", "a") + &address("b", "b")))]);
    pipeline.folder.write("main.bicep", address("a", "a"));
    let plan = format!("plan main.bicep --live --out p.json --endpoint {}", pipeline.azure.url);
    pipeline.folder.run(&plan);
    let with_file = pipeline.run("apply --plan p.json --no-delete").out;
    let without = pipeline.run("apply main.bicep --no-delete").out;
    let summary = |out: &str| out.lines().find(|it| it.contains("to delete")).map(str::to_owned);
    assert_eq!(summary(&with_file), summary(&without), "{with_file}");
    assert_eq!(pipeline.azure.names(), ["a", "b"]);
}

#[test]
fn what_another_workload_only_creates_if_absent_is_not_deleted() {
    let shared = "@onlyIfNotExists()\n".to_owned() + &storage("data");
    // With nothing else in its template, the second workload deploys nothing.
    for own in [address("b", "b"), String::new()] {
        let pipeline = Pipeline::new(&[("dev.bicep", &shared)]);
        pipeline.folder.write("prod.bicep", own + &shared);
        pipeline.run("apply prod.bicep").exits(0);
        let out = pipeline.run("destroy dev.bicep").exits(1).out;
        assert!(out.contains("also belongs to the workload `prod`"), "{out}");
        pipeline.run("destroy prod.bicep").exits(0);
        assert_eq!(pipeline.azure.names(), ["data"]);
        pipeline.run("destroy dev.bicep").exits(0);
        assert!(pipeline.azure.names().is_empty());
    }
}

#[test]
fn a_named_template_deletes_nothing_that_the_change_gives_to_another() {
    let (a, b) = (address("a", "a"), address("b", "b"));
    let listed = ["a", "b"].map(|it| json!({"workload": it, "template": format!("{it}.bicep")}));
    let config = json!({"version": 1, "workloads": listed}).to_string();
    for config in [("armplan.json", &*config), ("notes.txt", "No list.")] {
        for (path, text, said) in [
            ("b.bicep", b.clone() + &storage("data"), "b.bicep declares it"),
            ("b.bicep", b.clone() + &storage("data") + "oops", "b.bicep cannot be evaluated"),
            ("b.bicep", b.clone() + &storage("fresh"), "fresh replaces it"),
            ("c.bicep", storage("data"), "c.bicep declares it"),
            ("c.bicep", storage("fresh"), "fresh replaces it"),
            ("b.bicep", b.clone() + &address("c", "c"), "deleted  data"),
        ] {
            let first = a.clone() + &storage("data");
            let pipeline = Pipeline::new(&[("a.bicep", &first), ("b.bicep", &b), config]);
            pipeline.folder.write("a.bicep", &a);
            pipeline.folder.write(path, &text);
            pipeline.folder.commit();
            let Ran { out, err, .. } = pipeline.run("apply a.bicep --git HEAD~1..HEAD");
            assert!(out.contains(said) || err.contains(said), "{said}: {out}{err}");
            let stays = pipeline.azure.names().contains(&"data".to_owned());
            assert_eq!(stays, said != "deleted  data", "{out}");
        }
    }
}

#[test]
fn a_removed_file_deletes_only_what_a_deployment_of_it_wrote() {
    let group = format!("/subscriptions/{}/resourceGroups/rg-test", armplan_sim::SUBSCRIPTION);
    let kind = "Microsoft.Network/publicIPAddresses";
    let id = format!("{group}/providers/{kind}/a");
    let deployment = |names: &[&str]| {
        let (version, location) = ("2023-05-01", "westeurope");
        let declared =
            |name| json!({"type": kind, "apiVersion": version, "name": name, "location": location});
        let resources: Vec<Value> = names.iter().map(declared).collect();
        let schema =
            "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
        let template =
            json!({"$schema": schema, "contentVersion": "1.0.0.0", "resources": resources});
        (
            format!("{group}/providers/Microsoft.Resources/deployments/job?api-version=2022-09-01"),
            json!({"properties": {"mode": "Incremental", "template": template}}),
        )
    };
    let by_hand = (format!("{id}?api-version=2023-05-01"), json!({"location": "westeurope"}));
    for ((path, body), is_held) in
        [(by_hand, true), (deployment(&["a", "b", "c"]), true), (deployment(&["a"]), false)]
    {
        let pipeline = Pipeline::new(&[("main.bicep", &address("own", "own"))]);
        let url = format!("{}{path}", pipeline.azure.url);
        let put = Simulator::agent().put(&url).header("Authorization", "Bearer any");
        put.content_type("application/json").send(body.to_string()).unwrap();
        let is_done = || {
            let get = Simulator::agent().get(&url).header("Authorization", "Bearer any");
            get.call().unwrap().body_mut().read_to_string().unwrap().contains("Succeeded")
        };
        while !is_done() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        pipeline.folder.write("draft.bicep", address("a", "a"));
        pipeline.folder.commit();
        pipeline.folder.git("rm -q draft.bicep");
        let out = pipeline.push(&[]).exits(i32::from(is_held)).out;
        assert_eq!(out.contains("no record and no deployment"), is_held, "{out}");
        if is_held {
            pipeline.run("apply --git HEAD~1..HEAD").exits(1);
            pipeline.run(&format!("apply --git HEAD~1..HEAD --delete {id}")).exits(0);
        }
        assert!(!pipeline.azure.names().contains(&"a".to_owned()));
    }
}

#[test]
fn a_move_to_a_file_that_nothing_uses_stays_held() {
    let (a, config) = (address("a", "a"), listing("a", "a.bicep", "rg-test"));
    for (path, other) in
        [("c.bicep", ("armplan.json", &*config)), ("modules/c.bicep", ("notes.txt", "No list."))]
    {
        let pipeline = Pipeline::new(&[("a.bicep", &(a.clone() + &storage("data"))), other]);
        pipeline.push(&[("a.bicep", &a), (path, &storage("data"))]).exits(1);
        let more = a.clone() + &address("b", "b");
        let out = pipeline.push(&[("a.bicep", &more)]).exits(1).out;
        assert!(out.contains(&format!("seems to have moved to {path}")), "{out}");
        assert_eq!(pipeline.azure.names(), ["a", "b", "data"]);

        // Once it is declared again, its removal is an ordinary one.
        let module = format!("module c '{path}' = {{ name: 'c' }}\n");
        pipeline.push(&[("a.bicep", &(more.clone() + &module))]).exits(0);
        pipeline.push(&[("a.bicep", &more)]).exits(0);
        assert_eq!(pipeline.azure.names(), ["a", "b"]);
    }
}

#[test]
fn the_decisions_of_a_template_that_is_not_planned_delete_nothing() {
    let (a, b) = (address("a", "a"), address("b", "b"));
    let pipeline = Pipeline::new(&[("a.bicep", &a), ("b/b.bicep", &(b.clone() + &storage("old")))]);
    let group = format!("/subscriptions/{}/resourceGroups/rg-test", armplan_sim::SUBSCRIPTION);
    let id = format!("{group}/providers/Microsoft.Storage/storageAccounts/old");
    let decisions = json!({"version": 1, "absent": [id], "include": [id]});
    pipeline.folder.write("b/armplan.decisions.json", decisions.to_string());
    pipeline.folder.write("b/b.bicep", b);
    pipeline.folder.write("a.bicep", a + &address("c", "c"));
    pipeline.folder.commit();
    pipeline.run("apply a.bicep --git HEAD~1..HEAD").exits(0);
    assert_eq!(pipeline.azure.names(), ["a", "b", "c", "old"]);
}

#[test]
fn a_replacement_in_a_change_that_was_never_applied_is_held_by_a_later_one() {
    let (a, z) = (address("a", "a"), address("z", "z"));
    for (other, left) in [(z.clone() + &storage("fresh"), true), (z.clone(), false)] {
        let main = a.clone() + &storage("data");
        let pipeline = Pipeline::new(&[("main.bicep", &main), ("other.bicep", &z)]);
        pipeline.push(&[("main.bicep", &a), ("other.bicep", &format!("{other}oops"))]).exits(1);
        pipeline.push(&[("other.bicep", &other)]).exits(0);
        pipeline.push(&[("main.bicep", &(a.clone() + &address("b", "b")))]).exits(i32::from(left));
        assert_eq!(pipeline.azure.names().iter().any(|name| name == "data"), left);
    }
}

#[test]
fn a_destroy_of_commits_does_not_take_a_workload_that_the_flags_do_not_name() {
    for (group, flag) in [("rg-demo", ""), ("rg-test", " --workload blog")] {
        let listed = listing("shop", "shop.bicep", group);
        let files = [("shop.bicep", &*address("a", "a")), ("armplan.json", &listed)];
        let ran = Pipeline::new(&files).run(&format!("destroy --git HEAD~1..HEAD{flag}"));
        assert!(ran.err.contains("`shop` has another name or place"), "{}", ran.err);
        ran.exits(1);
    }
}

#[test]
fn what_a_module_declares_that_nothing_uses_yet_is_not_deleted() {
    let pipeline = Pipeline::new(&[("main.bicep", &(storage("one") + &storage("two")))]);
    pipeline.push(&[("modules/data.bicep", &storage("two"))]);
    pipeline.push(&[("main.bicep", &storage("one"))]);
    assert_eq!(pipeline.azure.names(), ["one", "two"]);
}

#[test]
fn taking_out_a_modules_last_call_still_deletes_what_it_made() {
    let calling = storage("one") + "module data 'modules/data.bicep' = { name: 'data' }";
    let pipeline =
        Pipeline::new(&[("main.bicep", &calling), ("modules/data.bicep", &storage("two"))]);
    pipeline.push(&[("main.bicep", &storage("one"))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["one"]);
}

#[test]
fn a_checkout_from_before_a_move_does_not_delete_what_has_moved_to_its_template() {
    let addresses = address("b", "b") + &address("c", "c");
    let with_moved = |text: &str| text.to_owned() + &address("moved", "moved");
    let first = address("a", "a");
    let pipeline = Pipeline::new(&[("a.bicep", &with_moved(&first)), ("b.bicep", &addresses)]);
    pipeline.folder.git("branch stale");
    pipeline.push(&[("a.bicep", &first), ("b.bicep", &with_moved(&addresses))]).exits(0);

    pipeline.folder.git("checkout -q stale");
    pipeline.folder.write("b.bicep", address("b", "b"));
    pipeline.folder.commit_in_year(2040);
    pipeline.run("apply b.bicep").exits(1);
    assert_eq!(pipeline.azure.names(), ["a", "b", "moved"]);
}
