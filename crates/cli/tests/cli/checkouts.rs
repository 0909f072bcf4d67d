//! Files that are not the next version of what was deployed: behind it, beside it, or emptied.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::{Folder, Ran, Simulator, address};

struct Team {
    folder: Folder,
    azure: Simulator,
}

impl Team {
    /// A repository on the branch `main`, with `a` committed and applied.
    fn new() -> Self {
        let team = Self { folder: Folder::new(), azure: Simulator::start() };
        team.folder.git("init -q -b main");
        team.commit(&["a"]);
        team.apply("").exits(0);
        team
    }

    fn declare(&self, names: &[&str]) {
        let text: String = names.iter().map(|name| address(name, name)).collect();
        self.folder.write("infra/main.bicep", text);
    }

    fn commit(&self, names: &[&str]) {
        self.declare(names);
        self.folder.commit();
    }

    fn apply(&self, flags: &str) -> Ran {
        self.apply_in(&self.folder, flags)
    }

    fn apply_in(&self, folder: &Folder, flags: &str) -> Ran {
        folder.run(&format!("apply infra/main.bicep --yes{flags} --endpoint {}", self.azure.url))
    }

    fn clone(&self, flags: &str) -> Folder {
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
fn another_branch_does_not_delete_what_this_one_has_added() {
    let team = Team::new();
    team.folder.git("checkout -q -b feature");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.apply("");
    assert_eq!(team.azure.names(), ["a", "b"]);

    // Once it is squashed into `main` and applied there, it can be removed there.
    team.commit(&["b", "a"]);
    team.apply("").exits(0);
    team.commit(&["a"]);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn a_squash_holds_nothing_that_was_there_before_the_branch() {
    let team = Team::new();
    team.folder.git("checkout -q -b feature");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.commit(&["b"]);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["b"]);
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
fn a_removal_runs_after_an_amend_and_in_a_shallow_clone() {
    let team = Team::new();
    team.commit(&["a", "b", "c"]);
    team.apply("").exits(0);
    team.declare(&["a", "b"]);
    team.folder.git("commit -qa --amend --no-edit");
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a", "b"]);

    team.commit(&["a"]);
    let pipeline = team.clone(" --depth 1");
    team.apply_in(&pipeline, "").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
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
fn a_branch_that_has_been_rebased_is_still_another_branch() {
    let team = Team::new();
    team.folder.git("checkout -q -b feature");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.folder.write("notes.txt", "other work");
    team.folder.commit();
    team.folder.git("rebase -q main feature");
    team.folder.git("checkout -q main");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "b"]);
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
fn a_commit_that_was_reset_or_dropped_has_not_been_amended() {
    let amend = "commit -q --amend -m other";
    let reset = "reset -q --hard HEAD~1";
    for steps in [&[reset][..], &[amend, reset], &["rebase -q --onto HEAD~1 HEAD"]] {
        let team = Team::new();
        team.declare(&["a", "b"]);
        team.folder.git("commit -qam b --date 2020-01-01T00:00:00Z");
        team.apply("").exits(0);
        steps.iter().for_each(|step| team.folder.git(step));
        team.commit(&["a", "c"]);
        team.apply("").exits(1);
        assert_eq!(team.azure.names(), ["a", "b", "c"], "{steps:?}");
    }
}

#[test]
fn a_branch_that_is_rebased_onto_an_older_base_is_behind() {
    let team = Team::new();
    team.folder.git("branch release");
    team.declare(&["a", "b"]);
    team.folder.git("commit -qam b --date 2020-01-01T00:00:00Z");
    team.folder.git("checkout -qb feature");
    team.folder.write("notes.txt", "other work");
    team.folder.commit();
    team.apply("").exits(0);
    team.folder.git("rebase -q --onto release HEAD~1");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "b"]);
}

#[test]
fn what_a_merge_has_dropped_in_a_conflict_has_not_been_removed() {
    for flags in ["", " --git main..feature"] {
        let team = Team::new();
        team.folder.git("checkout -qb feature");
        team.commit(&["a", "mine"]);
        team.folder.git("checkout -q main");
        team.commit(&["a", "theirs"]);
        team.apply("").exits(0);
        team.folder.git("checkout -q feature");
        team.folder.git("merge -q -X ours main -m merge");
        for _ in 0..2 {
            let out = team.apply(flags).exits(1).out;
            assert!(out.contains("lost in resolving the merge"), "{out}");
        }
        assert_eq!(team.azure.names(), ["a", "mine", "theirs"]);

        team.commit(&["mine", "theirs"]);
        team.apply("").exits(0);
        team.commit(&["mine"]);
        team.apply("").exits(0);
        assert_eq!(team.azure.names(), ["mine"]);
    }
}

#[test]
fn a_value_that_a_merge_has_dropped_has_not_been_taken_back() {
    let copies = "resource all 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
                  [for n in NAMES: { name: 'ip${n}' }]\n";
    let cases = [
        ("['x']", "['x', 'y']", "names"),
        ("false", "true", "(names ? ['x', 'y'] : ['x'])"),
        ("1", "2", "take(['x', 'y'], names)"),
    ];
    for (before, theirs, names) in cases {
        let team = Team::new();
        let commit = |value: &str| {
            let rest = address("a", "a") + &copies.replace("NAMES", names);
            team.folder.write("infra/main.bicep", format!("var names = {value}\n{rest}"));
            team.folder.commit();
        };
        commit(before);
        team.folder.git("checkout -qb feature");
        commit(&format!("{before} // mine"));
        team.folder.git("checkout -q main");
        commit(theirs);
        team.apply("").exits(0);
        team.folder.git("checkout -q feature");
        team.folder.git("merge -q -X ours main -m merge");
        assert!(team.apply("").exits(1).out.contains("lost in resolving the merge"), "{names}");
        assert_eq!(team.azure.names(), ["a", "ipx", "ipy"]);
    }
}

#[test]
fn a_conflict_that_keeps_both_sides_holds_no_removal() {
    let team = Team::new();
    team.folder.git("checkout -qb feature");
    team.commit(&["a", "mine"]);
    team.folder.git("checkout -q main");
    team.commit(&["a", "theirs"]);
    team.apply("").exits(0);
    team.folder.git("merge -q -s ours --no-commit feature");
    team.commit(&["a", "theirs", "mine"]);
    team.commit(&["theirs", "mine"]);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["mine", "theirs"]);
}

#[test]
fn a_new_branch_of_a_clone_that_is_behind_is_behind_too() {
    let team = Team::new();
    let stale = team.clone("");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    stale.git("checkout -q -b feature");
    stale.write("notes.txt", "other work");
    stale.commit();
    team.apply_in(&stale, "").exits(1);
    assert_eq!(team.azure.names(), ["a", "b"]);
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
fn a_branch_does_not_plan_the_work_that_it_has_merged() {
    let team = Team::new();
    team.folder.git("checkout -q -b feature");
    team.folder.write("own.bicep", address("own", "own"));
    team.folder.commit();
    team.folder.git("checkout -q main");
    team.commit(&["a", "b"]);
    team.folder.git("checkout -q feature");
    team.folder.git("merge -q --no-edit main");
    let plan = team.folder.run("plan --git main...HEAD --output json").json();
    assert_eq!(crate::changes(&plan), ["create own"]);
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
fn a_merge_that_was_applied_and_given_up_leaves_the_branch_behind() {
    let team = Team::new();
    team.folder.git("branch feature");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q feature");
    team.folder.git("merge -q --no-ff --no-commit main");
    team.apply("").exits(0);
    team.folder.git("merge --abort");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "b"]);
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
