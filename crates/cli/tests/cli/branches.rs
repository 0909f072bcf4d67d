//! Branches, merges and rewritten commits that lack what was deployed.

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
fn a_clean_merge_is_not_taken_for_a_conflict_where_a_shallow_clone_lacks_its_base() {
    for (depth, warns) in [(" --depth 2", true), (" --depth 3", false), ("", false)] {
        let team = Team::new();
        team.commit(&["a", "old"]);
        team.apply("").exits(0);
        team.folder.git("checkout -qb feature");
        team.commit(&["a"]);
        team.folder.git("checkout -q main");
        team.folder.git("merge -q --no-ff feature -m merge");
        let out = team.apply_in(&team.clone(depth), "").exits(0).out;
        assert_eq!(out.contains("shallow clone"), warns, "{depth}: {out}");
        assert_eq!(team.azure.names(), ["a"]);
    }
}

#[test]
fn what_was_added_to_a_module_that_a_merge_deletes_has_not_been_removed() {
    let team = Team::new();
    team.folder.write("infra/main.bicep", "module net 'net.bicep' = { name: 'net' }");
    team.folder.write("infra/net.bicep", address("a", "a"));
    team.folder.commit();
    team.folder.git("branch feature");
    team.folder.write("infra/net.bicep", address("a", "a") + &address("theirs", "theirs"));
    team.folder.commit();
    team.apply("").exits(0);

    team.folder.git("checkout -q feature");
    team.folder.git("rm -q infra/net.bicep");
    team.commit(&["a"]);
    team.folder.git("merge -q -s ours main -m merge");
    assert!(team.apply("").exits(1).out.contains("lost in resolving the merge"));
    assert_eq!(team.azure.names(), ["a", "theirs"]);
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

#[test]
fn a_merge_that_is_not_committed_yet_drops_nothing_unasked() {
    let team = Team::new();
    team.folder.git("checkout -qb feature");
    team.folder.write("notes.txt", "mine");
    team.folder.commit();
    team.folder.git("checkout -q main");
    team.commit(&["a", "theirs"]);
    team.apply("").exits(0);
    team.folder.git("merge -q --no-commit feature");
    team.declare(&["a", "mine"]);
    assert!(team.apply("").exits(1).out.contains("lost in resolving the merge"));
    assert_eq!(team.azure.names(), ["a", "mine", "theirs"]);
}

/// Commits a `main.bicep` that uses this module.
fn use_module(team: &Team, name: &str, text: &str) {
    team.folder.write("infra/main.bicep", format!("module net '{name}' = {{ name: 'net' }}"));
    team.folder.write(&format!("infra/{name}"), text);
    team.folder.commit();
}

#[test]
fn nor_has_what_was_added_to_a_module_that_a_clean_merge_stops_using() {
    let team = Team::new();
    use_module(&team, "net.bicep", &address("a", "a"));
    team.folder.git("checkout -qb feature");
    use_module(&team, "copy.bicep", &address("a", "a"));
    team.folder.git("checkout -q main");
    use_module(&team, "net.bicep", &(address("a", "a") + &address("theirs", "theirs")));
    team.apply("").exits(0);
    team.folder.git("merge -q --no-ff feature -m merge");
    assert!(team.apply("").exits(1).out.contains("lost in the merge"));

    // The hold outlasts the next edit, and a clone that hides the merge.
    use_module(&team, "copy.bicep", &(address("a", "a") + &address("b", "b")));
    team.apply_in(&team.clone(" --depth 1"), "").exits(1);
    assert_eq!(team.azure.names(), ["a", "b", "theirs"]);
    team.apply(" --accept-other-file").exits(0);
    assert_eq!(team.azure.names(), ["a", "b"]);
}

#[test]
fn nor_has_what_an_old_revert_takes_out_of_a_second_merge() {
    let team = Team::new();
    team.folder.git("checkout -qb feature");
    team.commit(&["a", "fresh"]);
    for step in ["checkout -q main", "merge -q --no-ff feature -m one", "revert -m1 --no-edit HEAD"]
    {
        team.folder.git(step);
    }
    team.folder.git("checkout -q feature");
    team.folder.git("commit -q --allow-empty -m fix");
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.folder.git("merge -q --no-ff feature -m two");
    assert!(team.apply("").exits(1).out.contains("lost in the merge"));
    assert_eq!(team.azure.names(), ["a", "fresh"]);
}

#[test]
fn a_branch_that_is_merged_again_and_again_removes_what_it_has_added() {
    let team = Team::new();
    team.folder.git("branch develop");
    for names in [&["a", "fresh"][..], &["a"]] {
        team.folder.git("checkout -q develop");
        team.commit(names);
        team.folder.git("checkout -q main");
        team.folder.git("merge -q --no-ff develop -m release");
        team.apply("").exits(0);
        assert_eq!(team.azure.names(), names);
    }
}

#[test]
fn a_merged_removal_runs_although_others_have_added_meanwhile() {
    let team = Team::new();
    team.commit(&["old", "a", "b"]);
    team.apply("").exits(0);
    team.folder.git("checkout -qb feature");
    team.commit(&["a", "b"]);
    team.folder.git("checkout -q main");
    team.commit(&["old", "a", "b", "theirs"]);
    team.apply("").exits(0);
    team.folder.git("merge -q --no-ff feature -m merge");
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a", "b", "theirs"]);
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
fn what_a_rebase_has_dropped_has_not_been_removed() {
    let team = Team::new();
    team.declare(&["old", "a"]);
    team.folder.commit_in_year(2001);
    team.folder.git("checkout -qb feature");
    team.declare(&["a", "mine"]);
    team.folder.commit_in_year(2002);
    team.folder.git("checkout -q main");
    team.declare(&["old", "a", "theirs"]);
    team.folder.commit_in_year(2003);
    team.apply("").exits(0);
    team.folder.git("checkout -q feature");
    team.folder.git("rebase -q -X theirs main");
    assert!(team.apply("").exits(1).out.contains("lost in a rebase"));
    assert!(team.azure.names().contains(&"theirs".into()));
}

#[test]
fn a_removal_that_is_rebased_cleanly_runs() {
    let team = Team::new();
    team.declare(&["old", "a", "b"]);
    team.folder.commit_in_year(2001);
    team.folder.git("checkout -qb feature");
    team.declare(&["a", "b"]);
    team.folder.commit_in_year(2002);
    team.folder.git("checkout -q main");
    team.declare(&["old", "a", "b", "theirs"]);
    team.folder.commit_in_year(2003);
    team.apply("").exits(0);
    team.folder.git("checkout -q feature");
    team.folder.git("rebase -q main");
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a", "b", "theirs"]);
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

#[test]
fn a_revert_removes_what_its_commit_added_and_not_what_its_conflict_drops() {
    let team = Team::new();
    team.commit(&["a", "mine"]);
    team.apply("").exits(0);
    team.folder.git("revert --no-edit HEAD");
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a"]);

    team.commit(&["a", "mine"]);
    team.commit(&["a", "mine", "theirs"]);
    team.apply("").exits(0);
    team.folder.git("revert --no-edit -X theirs HEAD~1");
    assert!(team.apply("").exits(1).out.contains("a rebase or a revert"));
    assert!(team.azure.names().contains(&"theirs".into()));
}

#[test]
fn a_rebase_that_takes_the_other_side_has_not_removed_ones_own_resource() {
    let team = Team::new();
    team.folder.git("checkout -qb feature");
    team.folder.write("notes.txt", "more in the same commit");
    team.commit(&["a", "mine"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.commit(&["a", "theirs"]);
    team.folder.git("checkout -q feature");
    team.folder.git("rebase -q -X ours main");
    team.apply("").exits(1);
    assert_eq!(team.azure.names(), ["a", "mine", "theirs"]);
}

#[test]
fn a_removal_runs_after_a_clean_rebase_of_the_applied_commit() {
    let team = Team::new();
    team.folder.git("checkout -qb feature");
    team.commit(&["a", "mine"]);
    team.apply("").exits(0);
    team.folder.git("checkout -q main");
    team.folder.write("notes.txt", "other work");
    team.folder.commit();
    team.folder.git("checkout -q feature");
    team.folder.git("rebase -q main");
    team.commit(&["a"]);
    team.apply("").exits(0);
    assert_eq!(team.azure.names(), ["a"]);
}
