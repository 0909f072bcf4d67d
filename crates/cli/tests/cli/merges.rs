//! What a merge, a rebase or a revert has lost, and the removals that come through one unharmed.

use crate::address;
use crate::checkouts::Team;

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
fn what_was_added_to_a_module_that_a_clean_merge_stops_using_has_not_been_removed() {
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
