//! What a host offers the planner to read.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_format::record::Commit;
use armplan_plan::{LaterWork, Resolution};
use armplan_policy::Policies;
use armplan_reason::GitRefusal;
use armplan_syntax::{Files, ReadError, Version};

use crate::checks::Checks;

/// The files that a request's paths name.
#[derive(Clone)]
pub struct Workspace {
    /// Where templates, their parameters and decisions are read.
    pub new: Rc<dyn Files>,
    /// Where each job's `from` is read.
    pub old: Rc<dyn Files>,
    pub(crate) checkout: Option<Rc<dyn Checkout>>,
    pub(crate) checks: Option<Checks>,
    /// Those of the user's files. They count only in a workspace that is checked.
    pub(crate) policies: Option<Rc<Policies>>,
}

/// The version control that the new files are under.
pub trait Checkout {
    /// The commit that the template at this path is from.
    fn commit(&self, entry: &str) -> Option<Commit>;

    /// A digest of the place of the working tree that it is read from, if it is read from one.
    fn working_tree(&self, entry: &str) -> Option<String>;

    /// The whole path of a file in a working tree, whichever folder the command runs in.
    fn whole_path(&self, path: &str) -> Option<String>;

    /// What tells the project that the command runs in from others, as a template's `project` does.
    fn project_here(&self) -> Option<String>;

    /// What a record would call a file of this name in the folder that the command runs in.
    fn known_here_as(&self, name: &str) -> Option<String>;

    /// Whether one of the files at these paths, which that template reads, is not as committed.
    fn has_uncommitted(&self, entry: &str, paths: &[String]) -> bool;

    /// What may have become of changes to these files that were made on top of a commit.
    fn later_work(&self, entry: &str, paths: &[String], since: &Commit) -> Option<LaterWork>;

    /// The lines of a parameter file that a program has probably written: all of one that is
    /// ignored, or not tracked although its template is, and those that have taken the place of its
    /// committed version's placeholders.
    fn generated_lines(&self, template: &str, path: &str) -> Vec<String>;

    /// Where the files are from the commit that is checked out: one of these paths whose file on
    /// disk has lines again that were removed since the old files.
    fn put_back(&self, paths: &[String]) -> Option<String>;

    /// One of these paths for each other repository that some of them lie in.
    fn in_other_repositories(&self, entry: &str, paths: &[String]) -> Vec<String>;

    /// Whether that commit lacks the work of this one, being behind it or on another branch.
    fn lacks(&self, entry: &str, commit: &Commit) -> bool;

    /// Whether this one came after that commit, and builds on it as far as can be told.
    fn precedes(&self, entry: &str, commit: &Commit) -> bool;

    /// What the files at these paths have lost between `since` and that commit in merges and
    /// rebases, or get back in a later commit.
    fn resolutions(&self, entry: &str, paths: &[String], since: &Commit) -> Vec<Resolution>;

    /// Those of the `commits` that none of the edits of these files since `since` builds on, by
    /// their ids. Each has the merge that brought the edits, and the lines that they did not see.
    fn unseen(
        &self,
        entry: &str,
        paths: &[String],
        since: &Commit,
        commits: &[Commit],
    ) -> HashMap<String, Resolution>;

    /// The lines that these files, and others of their kinds, have lost since a commit of another
    /// branch was made.
    fn dropped_after(&self, entry: &str, paths: &[String], commit: &Commit) -> Option<Vec<String>>;

    /// The other files that have gained declarations since a commit, which the files at these
    /// paths have lost. Each is from the repository's root.
    fn declarations_moved_to(&self, entry: &str, paths: &[String], since: &Commit) -> Vec<String>;

    /// The JSON and `.bicepparam` files that a working tree has gained since a commit, each from
    /// the repository's root.
    fn added_files(&self, entry: &str, since: &Commit) -> Vec<String>;

    /// How much the clone has of the history since a commit.
    fn depth(&self, entry: &str, since: &Commit) -> Depth;

    /// Why git cannot say how the files have changed since these commits, if it cannot.
    fn refusal(&self, entry: &str, commits: &[Commit]) -> Option<GitRefusal>;

    /// The commit that the old files are from, where they are from one.
    fn base(&self) -> Option<Commit>;

    /// For a template under no version control: the other folders that have a file of its name, and
    /// that lie just above its own or are another stage's. Each is as a template's `folder` is.
    fn namesake_folders(&self, entry: &str, is_stage: fn(&str) -> bool) -> Vec<String>;

    /// Where the files are from commits: the file that the working tree has at this path.
    fn in_working_tree(&self, path: &str) -> Result<Rc<[u8]>, ReadError>;

    /// And the texts that the commits between the old and the new files have given it.
    fn versions_between(&self, path: &str) -> Vec<String>;

    /// How the commits that `since` lacks have changed any decisions file, on any branch of the
    /// repository that `entry` lies in.
    fn decisions_edited_after(&self, entry: &str, since: &Commit) -> Vec<Edit>;

    /// The text of every decisions file in the commit that `entry` is from.
    fn all_decisions(&self, entry: &str) -> Vec<String>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Whole,
    /// It lacks what it takes to tell how every merge was resolved.
    CutShort,
    /// It even lacks what it takes to tell that it builds on the commit.
    Untraced,
}

/// A file's text before and after a commit. It is empty where there is no such file.
pub struct Edit {
    pub before: String,
    pub after: String,
}

impl Workspace {
    /// One set of files for both versions.
    pub fn new(files: Rc<dyn Files>) -> Self {
        Self::of_versions(files.clone(), files)
    }

    pub fn of_versions(old: Rc<dyn Files>, new: Rc<dyn Files>) -> Self {
        Self { new, old, checkout: None, checks: None, policies: None }
    }

    /// Where one version's paths are read.
    pub fn files(&self, version: Version) -> &Rc<dyn Files> {
        match version {
            Version::New => &self.new,
            Version::Old => &self.old,
        }
    }

    pub fn with_policies(self, policies: Policies) -> Self {
        Self { policies: Some(Rc::new(policies)), ..self }
    }

    /// Whether one of its policies is about deletes.
    pub fn guards_deletes(&self) -> bool {
        self.policies.as_ref().is_some_and(|policies| policies.guards_deletes())
    }

    pub fn in_checkout(self, checkout: Rc<dyn Checkout>) -> Self {
        Self { checkout: Some(checkout), ..self }
    }
}
