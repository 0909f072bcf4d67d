//! What was applied before it was committed.

use crate::address;
use crate::git_holds::{Pipeline, storage};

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
