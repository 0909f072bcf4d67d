//! What was applied before it was committed.

use std::process::Command;

use crate::git_holds::{Pipeline, storage};
use crate::{Folder, Ran, address};

/// `old` is committed, and `hot` is applied from the working tree alone.
fn with_hotfix() -> Pipeline {
    let pipeline = Pipeline::new(&[("main.bicep", &storage("old"))]);
    pipeline.folder.write("main.bicep", storage("old") + &storage("hot"));
    pipeline.run("apply main.bicep").exits(0);
    pipeline
}

#[test]
fn a_commit_that_never_had_it_has_not_removed_it() {
    let pipeline = with_hotfix();
    pipeline.folder.git("stash -q");
    let out =
        pipeline.push(&[("main.bicep", &(storage("old") + &address("new", "new")))]).exits(1).out;
    assert!(out.contains("applied from uncommitted changes"), "{out}");
    assert_eq!(pipeline.azure.names(), ["hot", "new", "old"]);

    // What was committed all along is removed as ever.
    pipeline.push(&[("main.bicep", &address("new", "new"))]).exits(1);
    assert_eq!(pipeline.azure.names(), ["hot", "new"]);
    pipeline.run("apply --git HEAD~1..HEAD --accept-other-file").exits(0);
    assert_eq!(pipeline.azure.names(), ["new"]);
}

#[test]
fn the_same_working_tree_removes_it() {
    let pipeline = with_hotfix();
    pipeline.folder.git("checkout -q main.bicep");
    pipeline.run("apply main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["old"]);
}

#[test]
fn a_range_whose_base_declares_it_removes_it() {
    let pipeline = with_hotfix();
    pipeline.folder.commit();
    pipeline.push(&[("main.bicep", &storage("old"))]).exits(0);
    assert_eq!(pipeline.azure.names(), ["old"]);
}

#[test]
fn an_uncommitted_file_that_the_template_does_not_read_holds_nothing() {
    let pipeline = Pipeline::new(&[("main.bicep", &storage("old")), ("notes.txt", "one")]);
    pipeline.folder.write("main.bicep", storage("old") + &storage("new"));
    pipeline.folder.commit();
    pipeline.folder.write("notes.txt", "two");
    pipeline.run("apply main.bicep").exits(0);
    pipeline.folder.write("main.bicep", storage("old") + &address("ip", "ip"));
    pipeline.folder.commit();
    pipeline.run("apply --git HEAD~2..HEAD").exits(0);
    assert_eq!(pipeline.azure.names(), ["ip", "old"]);
}

/// Applies with an `edit` that adds `hot` and is not committed, and then from another working tree.
fn survives_a_clean_clone(files: &[(&str, &str)], edit: (&str, &str), apply: &str) -> bool {
    let pipeline = Pipeline::new(&[("notes.txt", "start")]);
    let (ours, theirs) = (&pipeline.folder, Folder::new());
    for (path, text) in files {
        ours.write(path, text);
    }
    ours.commit();
    theirs.git(&format!("clone -q {} .", ours.0.path().display()));
    theirs.git("remote set-url origin https://example.com/team/shop.git");
    ours.write(edit.0, edit.1);
    for folder in [ours, &theirs] {
        if apply.contains("main.json") {
            let mut build = Command::new(env!("CARGO_BIN_EXE_armplan"));
            build.current_dir(folder.0.path()).args(["build", "main.bicep"]);
            folder.write("main.json", Ran::of(&mut build).exits(0).out);
        }
        folder.run(&format!("{apply} --yes --endpoint {}", pipeline.azure.url));
    }
    pipeline.azure.names() == ["hot", "old"]
}

#[test]
fn a_built_template_is_uncommitted_if_its_source_is() {
    let files = [("main.bicep", &*storage("old")), (".gitignore", "main.json")];
    let edit = storage("old") + &storage("hot");
    assert!(survives_a_clean_clone(&files, ("main.bicep", &edit), "apply main.json"));
}

#[test]
fn so_is_one_whose_env_file_is() {
    let main = "param names string\n\
                resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
                [for name in split(names, ','): { name: name, location: 'westeurope' }]";
    let values = "using 'main.bicep'\nparam names = readEnvironmentVariable('NAMES')";
    let files = [("main.bicep", main), ("main.bicepparam", values), ("prod.env", "NAMES=old")];
    let apply = "apply main.bicepparam --env-file prod.env";
    assert!(survives_a_clean_clone(&files, ("prod.env", "NAMES=old,hot"), apply));
}

#[test]
fn and_one_that_takes_a_value_from_an_uncommitted_file() {
    let main = "param names array\n\
                resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
                [for name in names: { name: name, location: 'westeurope' }]";
    let files = [("main.bicep", main), ("names.txt", r#"["old"]"#)];
    let apply = "apply main.bicep -p names=@names.txt";
    assert!(survives_a_clean_clone(&files, ("names.txt", r#"["old", "hot"]"#), apply));
}

#[test]
fn and_one_that_loads_such_a_file_or_lists_it() {
    let loop_over = |names: &str| {
        format!(
            "resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = \
             [for name in {names}: {{ name: name, location: 'westeurope' }}]"
        )
    };
    let main = loop_over("loadJsonContent('names.json')");
    let files = [("main.bicep", &*main), ("names.json", r#"["old"]"#)];
    assert!(survives_a_clean_clone(
        &files,
        ("names.json", r#"["old", "hot"]"#),
        "apply main.bicep"
    ));

    let main = loop_over("map(loadDirectoryFileInfo('names'), it => it.baseName)");
    let files = [("main.bicep", &*main), ("names/old", "")];
    assert!(survives_a_clean_clone(&files, ("names/hot", ""), "apply main.bicep"));
}

#[test]
fn what_was_put_back_and_applied_outlasts_the_commit_that_removes_it() {
    for apply in ["apply main.bicep", "apply --git HEAD~1..HEAD"] {
        let both = address("ip", "ip") + &storage("data");
        let pipeline = Pipeline::new(&[("main.bicep", &both)]);
        let (ours, theirs) = (&pipeline.folder, Folder::new());
        ours.write("main.bicep", address("ip", "ip"));
        ours.commit();
        ours.write("main.bicep", &both);
        pipeline.run("apply main.bicep").exits(0);

        theirs.git(&format!("clone -q {} .", ours.0.path().display()));
        theirs.git("remote set-url origin https://example.com/team/shop.git");
        let line = format!("{apply} --yes --endpoint {}", pipeline.azure.url);
        let out = theirs.run(&line).exits(1).out;
        assert!(out.contains("uncommitted changes"), "{out}");
        assert_eq!(pipeline.azure.names(), ["data", "ip"]);

        // Whoever put it back can also give it up.
        ours.git("checkout -q main.bicep");
        pipeline.run("apply main.bicep").exits(0);
        assert_eq!(pipeline.azure.names(), ["ip"]);
    }
}

#[test]
fn a_colleagues_checkout_at_the_same_path_is_another_working_tree() {
    let pipeline = with_hotfix();
    pipeline.folder.write("main.bicep", storage("old"));
    let home = Folder::new();
    home.write("gitconfig", "[user]\nemail = colleague@example.com\n");
    let line = format!("apply main.bicep --yes --endpoint {}", pipeline.azure.url);
    let mut command = pipeline.folder.command(&line);
    Ran::of(command.env("GIT_CONFIG_GLOBAL", home.0.path().join("gitconfig"))).exits(1);
    pipeline.folder.git("config user.email other@example.com");
    pipeline.run("apply main.bicep").exits(1);
    assert_eq!(pipeline.azure.names(), ["hot", "old"]);
}

/// One storage account for each name in the parameter `names`.
const BY_NAMES: &str = "param names array = []\n\
    resource all 'Microsoft.Storage/storageAccounts@2023-01-01' = [for name in names: {\n\
    name: name, location: 'westeurope' }]";

fn with_names(names: &str) -> String {
    format!("{{\"parameters\": {{\n\"names\": {{\"value\": {names}}}\n}}}}")
}

#[test]
fn a_list_that_a_pipeline_writes_takes_no_data_away_unasked_and_an_edited_one_does() {
    for (path, committed, left) in [
        ("p.json", with_names("#{NAMES}#"), &["audit", "orders"][..]),
        ("p.json", with_names("[\"__NAME__\"]"), &["audit", "orders"]),
        ("p.json", with_names("[\"REPLACE_ME\"]"), &["audit", "orders"]),
        ("p.json", with_names("\"<names>\""), &["audit", "orders"]),
        (".gitignore", "p.json".into(), &["audit", "orders"]),
        ("p.tpl.json", with_names("#{NAMES}#"), &["audit", "orders"]),
        ("p.json", with_names("[]"), &["orders"]),
    ] {
        let pipeline = Pipeline::new(&[("main.bicep", BY_NAMES)]);
        pipeline.folder.write(path, &committed);
        pipeline.folder.commit();
        for names in [r#"["orders", "audit"]"#, r#"["orders"]"#] {
            pipeline.folder.write("p.json", with_names(names));
            pipeline.run("apply main.bicep --parameters p.json --workload shop");
        }
        assert_eq!(pipeline.azure.names(), left, "{committed}");
    }
}

#[test]
fn what_is_stashed_or_put_on_a_branch_is_held() {
    for steps in [
        "stash -q",
        "stash -q, commit -q --allow-empty -m later",
        "checkout -q -b hot, commit -q -a -m hot, checkout -q main",
        "commit -q -a -m hot, update-ref refs/remotes/origin/hot HEAD, reset -q --hard HEAD~1",
    ] {
        let pipeline = Pipeline::new(&[("main.bicep", &storage("old"))]);
        pipeline.folder.git("config user.email test@example.com");
        pipeline.folder.write("main.bicep", storage("old") + &storage("hot"));
        pipeline.run("apply main.bicep").exits(0);
        for step in steps.split(", ") {
            pipeline.folder.git(step);
        }
        assert!(pipeline.run("apply main.bicep").exits(1).out.contains("a stash or another"));
        assert_eq!(pipeline.azure.names(), ["hot", "old"], "{steps}");
    }
}

#[test]
fn a_stash_of_other_files_holds_nothing() {
    let pipeline = with_hotfix();
    pipeline.folder.git("checkout -q main.bicep");
    pipeline.folder.write("other.bicep", storage("other"));
    pipeline.folder.git("add other.bicep");
    pipeline.folder.git("stash -q");
    pipeline.run("apply main.bicep").exits(0);
    assert_eq!(pipeline.azure.names(), ["old"]);
}

#[test]
fn another_clone_removes_what_was_committed_later_and_then_taken_out() {
    let pipeline = with_hotfix();
    pipeline.folder.commit();
    pipeline.folder.write("main.bicep", storage("old"));
    pipeline.folder.commit();
    let clone = Folder::new();
    clone.git(&format!("clone -q {} .", pipeline.folder.0.path().display()));
    clone.git("remote set-url origin https://example.com/team/shop.git");
    clone.run(&format!("apply main.bicep --yes --endpoint {}", pipeline.azure.url)).exits(0);
    assert_eq!(pipeline.azure.names(), ["old"]);
}

#[test]
fn a_stashed_module_line_holds_what_the_module_has_made() {
    let pipeline = Pipeline::new(&[("main.bicep", &storage("old"))]);
    pipeline.folder.write("data.bicep", storage("hot"));
    pipeline.folder.write("main.bicep", storage("old") + "module data 'data.bicep' = {}");
    pipeline.run("apply main.bicep").exits(0);
    pipeline.folder.git("stash -q --include-untracked -- main.bicep data.bicep");
    pipeline.run("apply main.bicep").exits(1);
    assert_eq!(pipeline.azure.names(), ["hot", "old"]);
}
