//! Branches, shallow clones and rewritten commits that lack what was deployed.

use crate::checkouts::Team;
use crate::git_holds::storage;
use crate::{Folder, Simulator, address};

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
    assert!(team.apply_in(&pipeline, "").exits(0).out.contains("shallow clone"));
    assert_eq!(team.azure.names(), ["a"]);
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

/// A history in which `kept` is removed, and put back in a commit that is applied. The branch
/// `removal` ends between the two.
fn with_reverted_removal() -> Team {
    let team = Team::new();
    team.declare(&["a", "kept"]);
    team.folder.commit_in_year(2040);
    team.apply("").exits(0);
    team.folder.git("branch release");
    team.declare(&["a"]);
    team.folder.commit_in_year(2041);
    team.folder.git("branch removal");
    team.declare(&["a", "kept"]);
    team.folder.commit_in_year(2042);
    team.apply("").exits(0);
    team
}

#[test]
fn a_commit_of_ones_own_does_not_make_up_for_a_revert_that_was_not_pulled() {
    let team = with_reverted_removal();
    let stale = team.clone(" --single-branch --branch removal");
    stale.write("infra/main.bicep", address("a", "a") + &address("mine", "mine"));
    stale.commit_in_year(2043);
    assert!(team.apply_in(&stale, "").exits(1).out.contains("which these files do not include"));
    assert_eq!(team.azure.names(), ["a", "kept", "mine"]);
}

#[test]
fn nor_does_a_new_symbol_or_api_version_or_the_removal_of_another_type() {
    let team = with_reverted_removal();
    let stale = team.clone(" --single-branch --branch removal");
    let renamed = address("first", "a");
    let newer = renamed.replace("2023-05-01", "2024-05-01");
    for (year, text) in [(2043, renamed.clone() + &storage("mine")), (2044, renamed), (2045, newer)]
    {
        stale.write("infra/main.bicep", text);
        stale.commit_in_year(year);
        let out = team.apply_in(&stale, "").exits(1).out;
        assert!(out.contains("which these files do not include"), "{out}");
        assert!(team.azure.names().iter().any(|name| name == "kept"));
    }
}

#[test]
fn nor_does_a_hotfix_clear_the_way_for_the_job_of_the_reverted_commit() {
    let team = with_reverted_removal();
    team.folder.git("checkout -q release");
    team.folder.write("notes.txt", "hotfix");
    team.folder.commit_in_year(2043);
    team.apply("").exits(0);
    team.folder.git("checkout -q removal");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "kept"]);

    // A removal that comes after all of that is meant.
    team.folder.git("checkout -q main");
    team.declare(&["a"]);
    team.folder.commit_in_year(2044);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn a_plan_says_where_accepting_other_input_lifts_the_hold_on_a_checkout_that_is_behind() {
    let team = Team::new();
    let stale = team.clone("");
    team.commit(&["a", "b"]);
    team.apply("").exits(0);
    let out = team.apply_in(&stale, " --accept-other-file").exits(0).out;
    assert!(out.contains("may lack someone's work"), "{out}");
}

#[test]
fn a_checkout_that_is_behind_does_not_take_back_what_was_handed_over() {
    let team = Team::new();
    team.commit(&["a", "theirs"]);
    team.apply("").exits(0);
    let stale = team.clone("");
    let existing = "resource theirs 'Microsoft.Network/publicIPAddresses@2023-05-01' existing = \
                    { name: 'theirs' }";
    team.folder.write("infra/main.bicep", address("a", "a") + existing);
    team.folder.commit();
    team.apply("").exits(0);

    let all: String = ["a", "theirs", "mine"].map(|name| address(name, name)).concat();
    stale.write("infra/main.bicep", all);
    stale.commit_in_year(2040);
    team.apply_in(&stale, "").exits(0);
    stale.run(&format!("destroy --workload main --yes --endpoint {}", team.azure.url)).exits(0);
    assert_eq!(team.azure.names(), ["theirs"]);
}

#[test]
fn a_shallow_clone_takes_data_only_if_it_shows_that_it_builds_on_the_last_apply() {
    for (start, left) in [("HEAD", &["a"][..]), ("HEAD~1", &["a", "data"])] {
        let team = Team::new();
        team.folder.write("infra/main.bicep", address("a", "a") + &storage("data"));
        team.folder.commit();
        team.apply("").exits(0);
        team.folder.git(&format!("checkout -qb hotfix {start}"));
        team.folder.write("infra/main.bicep", address("a", "a") + "// A fix.");
        team.folder.commit();
        let out = team.apply_in(&team.clone(" --depth 1"), "").out;
        assert_eq!(team.azure.names(), left, "{out}");
    }
}

/// `data` is applied, and a later commit takes it out.
fn with_removal() -> Team {
    let team = Team::new();
    team.folder.write("infra/main.bicep", address("a", "a") + &storage("data"));
    team.folder.commit();
    team.apply("").exits(0);
    team.commit(&["a"]);
    team
}

#[test]
fn a_partial_clone_takes_no_data_unasked() {
    let team = with_removal();
    team.folder.git("config uploadpack.allowFilter true");
    let out = team.apply_in(&team.clone(" --filter=blob:none"), "").exits(1).out;
    assert!(out.contains("this partial clone"), "{out}");
    team.apply_in(&team.clone(""), "").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn nor_does_a_checkout_for_which_git_fails() {
    let team = Team { folder: Folder::new(), azure: Simulator::start() };
    team.folder.git("init -q");
    team.folder.write(".git/config", "[broken");
    team.folder.write("infra/main.bicep", address("a", "a") + &storage("data"));
    team.apply("").exits(0);
    team.declare(&["a"]);
    assert!(team.apply("").exits(1).out.contains("`git status` fails"));
    team.apply(" --accept-other-file").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}

#[test]
fn a_removal_waits_where_a_later_commit_undoes_it_and_not_where_that_adds_another() {
    for flags in ["", " --git HEAD~1..HEAD"] {
        for (later, left) in [(["a", "b"], &["a", "b"][..]), (["a", "c"], &["a"])] {
            let team = Team::new();
            team.commit(&["a", "b"]);
            team.apply("").exits(0);
            team.commit(&["a"]);
            team.commit(&later);
            team.folder.git("checkout -q HEAD~1");
            team.apply(flags);
            assert_eq!(team.azure.names(), left, "{flags}");
        }
    }
}
