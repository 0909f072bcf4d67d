//! Files that are not the next version of what was deployed: behind it, beside it, or emptied.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::{Folder, Ran, Simulator, address};

pub(crate) struct Team {
    pub folder: Folder,
    pub azure: Simulator,
}

impl Team {
    /// A repository on the branch `main`, with `a` committed and applied.
    pub fn new() -> Self {
        let team = Self { folder: Folder::new(), azure: Simulator::start() };
        team.folder.git("init -q -b main");
        team.commit(&["a"]);
        team.apply("").exits(0);
        team
    }

    pub fn declare(&self, names: &[&str]) {
        let text: String = names.iter().map(|name| address(name, name)).collect();
        self.folder.write("infra/main.bicep", text);
    }

    pub fn commit(&self, names: &[&str]) {
        self.declare(names);
        self.folder.commit();
    }

    pub fn apply(&self, flags: &str) -> Ran {
        self.apply_in(&self.folder, flags)
    }

    pub fn apply_in(&self, folder: &Folder, flags: &str) -> Ran {
        folder.run(&format!("apply infra/main.bicep --yes{flags} --endpoint {}", self.azure.url))
    }

    pub fn clone(&self, flags: &str) -> Folder {
        let clone = Folder::new();
        clone.git(&format!("clone -q{flags} file://{} .", self.folder.0.path().display()));
        clone
    }
}

#[test]
fn a_clone_that_is_behind_does_not_delete_what_a_colleague_has_added() {
    let team = Team::new();
    let stale = team.clone("");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);

    stale.write("notes.txt", "other work");
    stale.commit();
    assert!(team.apply_in(&stale, "").out.contains("which these files do not include"));
    assert_eq!(team.azure.names(), ["a", "b"]);
    team.apply_in(&stale, " --accept-other-file").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn a_generated_template_is_behind_until_it_is_built_again_after_a_pull() {
    let team = Team::new();
    let mine = team.clone("");
    mine.write(".git/info/exclude", "out");
    let apply_built = || {
        let url = &team.azure.url;
        mine.run(&format!("apply out/main.bicep --yes --endpoint {url}"))
    };
    team.commit(&["a", "b"]);
    team.apply("").exits(0);

    mine.write("out/main.bicep", address("a", "a"));
    let built = File::options().write(true).open(mine.0.path().join("out/main.bicep")).unwrap();
    built.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    mine.git("pull -q");
    assert!(apply_built().out.contains("which these files do not include"));
    assert_eq!(team.azure.names(), ["a", "b"]);

    mine.write("out/main.bicep", address("a", "a"));
    let rebuilt = apply_built().out;
    assert!(rebuilt.contains("checked against Azure"), "{rebuilt}");
    assert!(!rebuilt.contains("which these files do not include"));
}

#[test]
fn what_was_applied_before_its_commit_is_tied_to_that_by_the_next_apply() {
    let team = Team::new();
    let (stale, copy) = (team.clone(""), Folder::new());
    copy.write("infra/main.bicep", address("a", "a"));
    team.declare(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.commit();
    team.apply("").exits(0);
    for folder in [stale, copy] {
        team.apply_in(&folder, "").exits(1);
        assert_eq!(team.azure.names(), ["a", "b"]);
    }
}

#[test]
fn a_module_or_a_neighbour_in_the_wrong_folder_has_not_moved() {
    let team = Team::new();
    team.folder.write("web/main.bicep", address("a", "a") + &address("b", "b"));
    team.folder.write("half/main.bicep", address("a", "a"));
    team.commit(&["a", "data"]);
    team.apply("").exits(0);
    let apply =
        |file: &str| team.folder.run(&format!("apply {file} --yes --endpoint {}", team.azure.url));
    apply("half/main.bicep").exits(1);

    let module = "module web '../web/main.bicep' = {\n  name: 'web'\n}\n";
    team.folder.write("infra/main.bicep", address("data", "data") + module);
    team.apply("").exits(0);
    apply("web/main.bicep").exits(1);
    assert_eq!(team.azure.names(), ["a", "b", "data"]);

    team.folder.write("web/main.bicep", "");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "b", "data"]);
}

#[test]
fn a_repository_that_is_begun_from_an_old_copy_is_behind() {
    let team = Team::new();
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    let copy = Folder::new();
    copy.git("init -q");
    copy.write("infra/main.bicep", address("a", "a"));
    copy.commit();
    assert!(team.apply_in(&copy, "").exits(1).out.contains("do not include"));
    assert_eq!(team.azure.names(), ["a", "b"]);
}

#[test]
fn an_empty_file_deletes_nothing() {
    let team = Team::new();
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.declare(&[]);
    assert!(team.apply("").out.contains("a file that it came from is empty"));
    assert_eq!(team.azure.names(), ["a", "b"]);
}

#[test]
fn the_repositorys_protections_count_in_a_subfolder_and_its_deletes_do_not() {
    let team = Team::new();
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.write("other.bicep", address("other", "other"));
    team.folder.run(&format!("apply other.bicep --yes --endpoint {}", team.azure.url)).exits(0);
    let addresses = format!(
        "/subscriptions/{}/resourceGroups/rg-test/providers/Microsoft.Network/publicIPAddresses",
        armplan_sim::SUBSCRIPTION
    );
    let decisions = format!(
        r#"{{"version": 1, "protect": ["{addresses}/b"], "absent": ["{addresses}/other"]}}"#
    );
    team.folder.write("armplan.decisions.json", decisions);
    team.declare(&["a"]);

    let mut apply =
        team.folder.command(&format!("apply main.bicep --yes --endpoint {}", team.azure.url));
    Ran::of(apply.current_dir(team.folder.0.path().join("infra"))).exits(0);
    assert_eq!(team.azure.names(), ["a", "b", "other"]);
}

#[test]
fn a_destroy_with_no_template_finds_every_protection_that_the_template_would() {
    for (protected_in, run_in) in [(".", "infra"), ("envs", "."), ("infra", "envs")] {
        let team = Team::new();
        team.folder.write("envs/prod.json", r#"{"parameters": {}}"#);
        team.commit(&["a", "b"]);
        team.apply(" -p envs/prod.json").exits(0);
        let protected = format!(
            "/subscriptions/{}/resourceGroups/rg-test/providers/Microsoft.Network/\
             publicIPAddresses/b",
            armplan_sim::SUBSCRIPTION
        );
        let decisions = format!(r#"{{"version": 1, "protect": ["{protected}"]}}"#);
        team.folder.write(&format!("{protected_in}/armplan.decisions.json"), decisions);

        let line = format!("destroy --name main --yes --endpoint {}", team.azure.url);
        Ran::of(team.folder.command(&line).current_dir(team.folder.0.path().join(run_in))).exits(0);
        assert_eq!(team.azure.names(), ["b"], "{protected_in}");
    }
}

#[test]
fn a_clone_that_is_behind_does_not_drop_a_colleagues_subnet() {
    let team = Team::new();
    let commit_network = |subnets: &str| {
        let network = "resource net 'Microsoft.Network/virtualNetworks@2024-01-01'";
        let body = format!("{{ name: 'net', properties: {{ subnets: [{subnets}] }} }}");
        team.folder.write("infra/main.bicep", format!("{network} = {body}"));
        team.folder.commit();
        team.apply("").exits(0);
    };
    commit_network("{ name: 'first' }");
    let stale = team.clone("");
    commit_network("{ name: 'first' }, { name: 'second' }");
    team.apply_in(&stale, "").exits(1);
    assert_eq!(team.azure.names(), ["first", "net", "second"]);
}

#[test]
fn a_submodule_that_is_behind_deletes_nothing() {
    let (team, modules) = (Team::new(), Folder::new());
    modules.git("init -q");
    for text in [address("b", "b"), address("b", "b") + &address("c", "c")] {
        modules.write("part.bicep", text);
        modules.commit();
    }
    let source = modules.0.path().display();
    team.folder.git(&format!("-c protocol.file.allow=always submodule -q add {source} modules"));
    let module = "module part '../modules/part.bicep' = { name: 'part' }";
    team.folder.write("infra/main.bicep", address("a", "a") + module);
    team.folder.commit();
    team.apply("").exits(0);

    team.folder.git("-C modules checkout -q HEAD~1");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "b", "c"]);
}

#[test]
fn a_destroy_by_name_does_not_pass_over_parameters() {
    let team = Team::new();
    team.folder.write("dev.env", "STAGE=dev");
    for values in ["--parameters env=dev", "--env-file dev.env"] {
        let line = format!("destroy --workload main {values} --yes --endpoint {}", team.azure.url);
        assert!(team.folder.run(&line).exits(1).err.contains("without a template"));
    }
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn a_late_job_deletes_nothing_once_its_removal_and_the_revert_were_applied_as_one_range() {
    let team = Team::new();
    let apply = |range: &str| {
        team.folder.run(&format!("apply --git {range} --yes --endpoint {}", team.azure.url))
    };
    team.commit(&["a", "b"]);
    apply("HEAD~1..HEAD").exits(0);
    team.commit(&["a"]);
    team.commit(&["a", "b"]);
    apply("HEAD~2..HEAD").exits(0);
    assert!(apply("HEAD~2..HEAD~1").exits(1).out.contains("which these files do not include"));
    assert_eq!(team.azure.names(), ["a", "b"]);
}

#[test]
fn a_clone_that_is_behind_does_not_delete_what_an_artifact_has_added() {
    let team = Team::new();
    let stale = team.clone("");
    team.commit(&["a", "b"]);
    let artifact = Folder::new();
    artifact.write("infra/main.bicep", address("a", "a") + &address("b", "b"));
    team.apply_in(&artifact, "").exits(0);

    for _ in 0..2 {
        assert!(team.apply_in(&stale, "").exits(1).out.contains("applied from outside git"));
        assert_eq!(team.azure.names(), ["a", "b"]);
    }

    // Once a checkout has declared it, its removal is an ordinary one.
    team.apply("").exits(0);
    team.commit(&["a"]);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn nor_what_a_colleague_has_added_under_a_name_that_only_the_deployment_told() {
    let team = Team::new();
    let stale = team.clone("");
    let identity = "resource id 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = \
                    { name: 'id', location: 'westeurope' }\n\
                    module named 'named.bicep' = { params: { name: id.properties.principalId } }\n";
    team.folder.write("infra/main.bicep", address("a", "a") + identity);
    team.folder
        .write("infra/named.bicep", format!("param name string\n{}", address("n", "${name}")));
    team.folder.commit();
    team.apply("").exits(0);
    let all = team.azure.names();
    assert_eq!(all.len(), 3);

    team.apply_in(&stale, "").exits(1);
    assert_eq!(team.azure.names(), all);
}

#[test]
fn a_folder_that_has_become_a_repository_removes_what_it_had_applied() {
    let (folder, azure) = (Folder::new(), Simulator::start());
    let apply = format!("apply main.bicep --yes --endpoint {}", azure.url);
    folder.write("main.bicep", address("a", "a") + &address("b", "b"));
    folder.run(&apply).exits(0);
    folder.git("init -q -b main");
    folder.write("main.bicep", address("a", "a"));
    folder.commit();
    folder.run(&apply).exits(0);
    assert_eq!(azure.names(), ["a"]);
}

#[test]
fn a_second_repository_that_is_behind_deletes_nothing() {
    let (both, azure) = (Folder::new(), Simulator::start());
    let commit = |repository: &str| {
        both.git(&format!("-C {repository} add -A"));
        both.git(&format!("-C {repository} commit -qm change"));
    };
    let apply =
        || both.run(&format!("apply values/main.bicepparam --yes --endpoint {}", azure.url));
    both.write("values/main.bicepparam", "using '../templates/main.bicep'");
    both.write("templates/main.bicep", address("a", "a"));
    for repository in ["values", "templates"] {
        both.git(&format!("-C {repository} init -q -b main"));
        commit(repository);
    }
    both.write("templates/main.bicep", address("a", "a") + &address("b", "b"));
    commit("templates");
    apply().exits(0);

    both.git("-C templates checkout -q HEAD~1");
    apply().exits(1);
    assert_eq!(azure.names(), ["a", "b"]);

    both.git("-C templates checkout -q main");
    both.write("templates/main.bicep", address("a", "a"));
    commit("templates");
    apply().exits(0);
    assert_eq!(azure.names(), ["a"]);
}

#[test]
fn a_range_does_not_delete_what_the_working_tree_has_put_back() {
    let team = Team::new();
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.commit(&["a"]);
    team.declare(&["b", "a"]);
    let out = team.apply(" --git HEAD~1..HEAD").exits(1).out;
    assert!(out.contains("infra/main.bicep has uncommitted changes that put back"), "{out}");
    assert_eq!(team.azure.names(), ["a", "b"]);

    // Other work in progress holds nothing.
    team.declare(&["a", "c"]);
    team.apply(" --git HEAD~1..HEAD").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}
