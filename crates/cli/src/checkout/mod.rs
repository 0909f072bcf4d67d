//! Answers the planner's questions about the commit that the files are from.

mod committed_decisions;
mod conflicts;
mod dropped_lines;
mod generated;
mod later_reverts;
mod merges;
mod moved_lines;
mod rewritten;
mod shelved;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use armplan_format::record::Commit;
use armplan_planner::{Checkout, Depth, Edit, GitRefusal, LaterWork, Resolution};
use armplan_resource::short_digest;
use armplan_syntax::{Files, ReadError};

use crate::disk::Disk;
use crate::git::{ask_in, committed_text};
use crate::repository::{folder, ignored, in_project, project, root_of};
use dropped_lines::{TEMPLATE_FILES, dropped_after, dropped_in_range};
use generated::generated_lines;
use later_reverts::undone_later;
use merges::{Merges, is_shallow};
use moved_lines::{added_files, moved_to};
use rewritten::was_rewritten;
use shelved::has_shelved_changes;

/// How far above a template outside git its namesakes are looked for.
const NEARBY_FOLDERS: usize = 3;

/// The commit that templates are read from.
pub enum Head {
    /// The one that is checked out, in whichever repository a template lies.
    OfWorkingTree,
    /// The second of these two, in the repository that the command runs in.
    OfRange {
        base: String,
        head: String,
        /// The paths that the commits between the two have changed.
        touched: BTreeSet<String>,
        /// The paths whose uncommitted changes undo some of what those commits remove.
        put_back: BTreeSet<String>,
    },
}

impl Head {
    /// The repository of a template, and the revision that the template is read from.
    fn find(&self, entry: &str) -> Option<(PathBuf, &str)> {
        match self {
            Self::OfWorkingTree => Some((root_of(entry)?, "HEAD")),
            Self::OfRange { head, .. } => Some((".".into(), head)),
        }
    }

    /// Those of the paths that lie in a repository, each from its root.
    fn paths_from(&self, root: &Path, paths: &[String]) -> Vec<String> {
        let from_root = |path: &String| match self {
            Self::OfRange { .. } => Some(path.into()),
            Self::OfWorkingTree => {
                Some(Path::new(path).canonicalize().ok()?.strip_prefix(root).ok()?.to_owned())
            }
        };
        let as_text = |path: PathBuf| path.display().to_string();
        paths.iter().filter_map(from_root).map(as_text).collect()
    }
}

impl Checkout for Head {
    fn commit(&self, entry: &str) -> Option<Commit> {
        let (root, head) = self.find(entry)?;
        let commit = commit_at(&root, head)?;
        let modified = matches!(self, Self::OfWorkingTree)
            && ask_in(&root, &["--no-optional-locks", "diff", "--quiet", "HEAD", "--"]).is_err();
        Some(Commit { modified, ..commit })
    }

    fn working_tree(&self, entry: &str) -> Option<String> {
        let Self::OfWorkingTree = self else { return None };
        // In a dev container, every colleague's checkout has the same path.
        let user = match root_of(entry) {
            Some(root) => ask_in(&root, &["config", "user.email"]),
            None => ask_in(Path::new("."), &["config", "--global", "user.email"]),
        };
        Some(short_digest(&(folder(entry)? + &user.unwrap_or_default())))
    }

    fn whole_path(&self, path: &str) -> Option<String> {
        let Self::OfWorkingTree = self else { return None };
        // On Windows, the standard library gives a form in which `/` and `..` mean nothing.
        Some(dunce::canonicalize(path).ok()?.to_string_lossy().replace('\\', "/"))
    }

    fn project_here(&self) -> Option<String> {
        project(".")
    }

    fn known_here_as(&self, name: &str) -> Option<String> {
        let Self::OfWorkingTree = self else { return None };
        in_project(&Path::new(".").canonicalize().ok()?.join(name))
    }

    fn has_uncommitted(&self, entry: &str, paths: &[String]) -> bool {
        let (Self::OfWorkingTree, Some(root)) = (self, root_of(entry)) else {
            return false;
        };
        let ask = |line: &str| ask_in(&root, &Vec::from_iter(line.split(' '))).unwrap_or_default();
        let changed = ask("--no-optional-locks diff -z --name-only --no-renames HEAD --");
        let untracked = ask("ls-files -z --others --exclude-standard");
        // A submodule is listed as its folder.
        let names = changed.split_terminator('\0').chain(untracked.split_terminator('\0'));
        let uncommitted: HashSet<PathBuf> = names.map(|name| root.join(name)).collect();
        // A template that git ignores is built, and nothing says from which of the Bicep files.
        let is_bicep = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "bicep");
        if uncommitted.iter().any(is_bicep) && ignored(&root, entry).is_some() {
            return true;
        }
        let mut files = paths.iter().filter_map(|path| Path::new(path).canonicalize().ok());
        files.any(|file| file.ancestors().any(|it| uncommitted.contains(it)))
    }

    fn later_work(&self, entry: &str, paths: &[String], since: &Commit) -> Option<LaterWork> {
        let (root, head) = self.find(entry).filter(|_| is_an_id(since))?;
        let paths = self.paths_from(&root, paths);
        let is_shelved = matches!(self, Self::OfWorkingTree)
            && has_shelved_changes(&root, since.made_at, &paths) == Some(true);
        let removed = dropped_in_range(&root, &format!("{}..{head}", since.id), &paths);
        Some(LaterWork { is_shelved, removed: removed.unwrap_or_default() })
    }

    fn generated_lines(&self, template: &str, path: &str) -> Vec<String> {
        let Self::OfWorkingTree = self else { return Vec::new() };
        generated_lines(template, path).unwrap_or_default()
    }

    fn put_back(&self, paths: &[String]) -> Option<String> {
        let Self::OfRange { put_back, .. } = self else { return None };
        paths.iter().find(|path| put_back.contains(*path)).cloned()
    }

    fn in_other_repositories(&self, entry: &str, paths: &[String]) -> Vec<String> {
        let (Self::OfWorkingTree, Some(own)) = (self, root_of(entry)) else { return Vec::new() };
        let mut roots = HashSet::from([own]);
        let is_first_of_another = |path: &&String| root_of(path).is_some_and(|it| roots.insert(it));
        paths.iter().filter(is_first_of_another).cloned().collect()
    }

    fn base(&self) -> Option<Commit> {
        match self {
            Self::OfWorkingTree => None,
            Self::OfRange { base, .. } => commit_at(Path::new("."), base),
        }
    }

    fn namesake_folders(&self, entry: &str, is_stage: fn(&str) -> bool) -> Vec<String> {
        let (None, Ok(file)) = (self.find(entry), Path::new(entry).canonicalize()) else {
            return Vec::new();
        };
        let names_a_stage = |folder: &Path| {
            folder.file_name().is_some_and(|name| is_stage(&name.to_string_lossy().to_lowercase()))
        };
        let mut namesakes = Vec::new();
        for own in file.ancestors().skip(1).take(NEARBY_FOLDERS) {
            let (Some(above), Ok(below)) = (own.parent(), file.strip_prefix(own)) else { break };
            namesakes.extend(file.file_name().map(|name| above.join(name)));
            let siblings = above.read_dir().into_iter().flatten().flatten().map(|it| it.path());
            let stages =
                siblings.filter(|it| it != own && (names_a_stage(it) || names_a_stage(own)));
            namesakes.extend(stages.map(|stage| stage.join(below)));
        }
        namesakes.iter().filter_map(|path| folder(path.to_str()?)).collect()
    }

    fn in_working_tree(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        match (self, root_of(".")) {
            (Self::OfRange { .. }, Some(root)) => Disk.read(&root.join(path).to_string_lossy()),
            _ => Err(ReadError::Missing),
        }
    }

    fn versions_between(&self, path: &str) -> Vec<String> {
        let Self::OfRange { base, head, touched, .. } = self else { return Vec::new() };
        if !touched.contains(path) {
            return Vec::new();
        }
        let ask = |arguments: &[&str]| ask_in(Path::new("."), arguments).ok();
        let (range, only) = (format!("{base}..{head}"), format!(":(top,literal){path}"));
        let commits = ask(&["rev-list", "--full-history", &range, "--", &only]).unwrap_or_default();
        commits
            .lines()
            .filter_map(|id| committed_text(Path::new("."), &format!("{id}:{path}")))
            .collect()
    }

    fn decisions_edited_after(&self, entry: &str, since: &Commit) -> Vec<Edit> {
        let found = self.find(entry).filter(|_| is_an_id(since));
        found
            .map(|(root, _)| committed_decisions::edits_after(&root, &since.id))
            .unwrap_or_default()
    }

    fn all_decisions(&self, entry: &str) -> Vec<String> {
        let found = self.find(entry);
        found.map(|(root, head)| committed_decisions::texts_in(&root, head)).unwrap_or_default()
    }

    fn resolutions(&self, entry: &str, paths: &[String], since: &Commit) -> Vec<Resolution> {
        let Some((root, head)) = self.find(entry) else { return Vec::new() };
        let paths = self.paths_from(&root, paths);
        if paths.is_empty() || !is_an_id(since) {
            return Vec::new();
        }
        let mut all = Merges::new(&root, &since.id, head).resolutions(paths);
        all.extend(undone_later(&root, &since.id, head).unwrap_or_default());
        all
    }

    fn unseen(
        &self,
        entry: &str,
        paths: &[String],
        since: &Commit,
        commits: &[Commit],
    ) -> HashMap<String, Resolution> {
        let Some((root, head)) = self.find(entry) else { return HashMap::new() };
        let paths = self.paths_from(&root, paths);
        let ids: Vec<&str> = commits.iter().filter(|it| is_an_id(it)).map(|it| &*it.id).collect();
        if paths.is_empty() || ids.is_empty() || !is_an_id(since) {
            return HashMap::new();
        }
        Merges::new(&root, &since.id, head).unseen(&paths, &ids)
    }

    fn dropped_after(&self, entry: &str, paths: &[String], commit: &Commit) -> Option<Vec<String>> {
        let (root, head) = self.find(entry)?;
        dropped_after(&root, head, commit.made_at, &self.paths_from(&root, paths))
    }

    fn declarations_moved_to(&self, entry: &str, paths: &[String], since: &Commit) -> Vec<String> {
        let Some((root, _)) = self.find(entry).filter(|_| is_an_id(since)) else {
            return Vec::new();
        };
        let own = self.paths_from(&root, paths);
        let files = match self {
            Self::OfWorkingTree => moved_to(&root, &own, &since.id, None),
            // A shallow clone may reach no further back than the base.
            Self::OfRange { base, head, .. } => moved_to(&root, &own, &since.id, Some(head))
                .or_else(|| moved_to(&root, &own, base, Some(head))),
        };
        files.unwrap_or_default()
    }

    fn added_files(&self, entry: &str, since: &Commit) -> Vec<String> {
        let (Self::OfWorkingTree, Some(root), true) = (self, root_of(entry), is_an_id(since))
        else {
            return Vec::new();
        };
        added_files(&root, &since.id).unwrap_or_default()
    }

    fn depth(&self, entry: &str, since: &Commit) -> Depth {
        let found = self.find(entry).filter(|_| is_an_id(since));
        found.map_or(Depth::Whole, |(root, head)| Merges::new(&root, &since.id, head).depth())
    }

    fn refusal(&self, entry: &str, commits: &[Commit]) -> Option<GitRefusal> {
        let (root, head) = self.find(entry)?;
        let ask = |arguments: &[&str]| ask_in(&root, arguments);
        if ask(&["rev-parse", "--git-dir"]).is_err() {
            // An empty `.git` only marks a project's root.
            let git = root.join(".git");
            return (git.is_file() || git.join("HEAD").exists()).then_some(GitRefusal::Fails);
        }
        ask(&["config", "--get-regexp", r"^remote\..*\.promisor$"]).ok()?;
        let lacks_texts = |since: &Commit| {
            let diff = ["diff", "--numstat", "--no-renames", &since.id, head, "--"];
            ask(&[&diff[..], &TEMPLATE_FILES].concat()).is_err()
        };
        let mut known = commits.iter().filter(|it| is_an_id(it));
        known.any(lacks_texts).then_some(GitRefusal::PartialClone)
    }

    fn precedes(&self, entry: &str, commit: &Commit) -> bool {
        let Some((root, head)) = self.find(entry) else { return false };
        // This also refuses an id that could be taken for an option.
        if !self.lacks(entry, commit) {
            return false;
        }
        if ask_in(&root, &["cat-file", "-e", &commit.id]).is_ok() {
            return ask_in(&root, &["merge-base", "--is-ancestor", head, &commit.id]).is_ok();
        }
        // It has not been fetched, so only its time tells.
        self.commit(entry).is_some_and(|own| own.made_at <= commit.made_at)
    }

    fn lacks(&self, entry: &str, commit: &Commit) -> bool {
        // A copy with no history may be of any age.
        let Some((root, head)) = self.find(entry) else { return true };
        if !is_an_id(commit) {
            return false;
        }
        let built_from = match self {
            Self::OfWorkingTree => built_from(&root, entry),
            Self::OfRange { .. } => None,
        };
        let head = built_from.as_deref().unwrap_or(head);
        let ask = |arguments: &[&str]| ask_in(&root, arguments).ok();
        // `+` marks a submodule that is not at the commit that its repository names.
        if matches!(self, Self::OfWorkingTree)
            && root.join(".gitmodules").exists()
            && ask(&["submodule", "status", "--recursive"])
                .is_some_and(|it| it.lines().any(|line| line.starts_with('+')))
        {
            return true;
        }
        if ask(&["merge-base", "--is-ancestor", &commit.id, head]).is_some() {
            return false;
        }
        let is_older = self.commit(entry).is_some_and(|own| own.made_at < commit.made_at);
        match ask(&["for-each-ref", "--count=1", "--contains", &commit.id]) {
            // A shallow clone has no history to go by.
            _ if is_shallow(&root) => is_older,
            Some(branch) => {
                !branch.is_empty() || is_older || !was_rewritten(&root, &commit.id, head)
            }
            // It has not been fetched, or this repository was begun from a copy of the files.
            None => true,
        }
    }
}

/// A commit's id comes from a record in Azure, and must not be taken for an option.
fn is_an_id(commit: &Commit) -> bool {
    commit.id.chars().all(|c| c.is_ascii_hexdigit())
}

/// A pull does not renew a generated file that git ignores, so that is from the commit which was
/// checked out when it was written.
fn built_from(root: &Path, entry: &str) -> Option<String> {
    let path = ignored(root, entry)?;
    let written = path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(commit_at(root, &format!("HEAD@{{{}}}", written.as_secs()))?.id)
}

fn commit_at(root: &Path, revision: &str) -> Option<Commit> {
    let line = ask_in(root, &["show", "--no-patch", "--format=%H %ct", revision, "--"]).ok()?;
    let (id, time) = line.lines().last()?.split_once(' ')?;
    Some(Commit {
        id: id.into(),
        made_at: time.parse().ok()?,
        modified: false,
        uncommitted_in: None,
        beside: Vec::new(),
    })
}
