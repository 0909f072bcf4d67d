//! Reads two commits through the `git` command, with no checkout.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::rc::Rc;

use armplan_planner::{Commits, Workspace};
use armplan_syntax::{Files, MAX_FILE_BYTES, ReadError, join_path, list_paths};

use crate::checkout::Head;
use crate::disk::Disk;
use crate::{Exit, uncommitted};

/// More would not fit on a command line.
pub const MAX_ARGUMENTS: usize = 200;
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// The two commits of `--git BASE..HEAD`.
pub struct Range {
    /// With both ends as commit ids, so that a plan file means the same later.
    pub pinned: String,
    pub workspace: Workspace,
    pub commits: Commits,
    /// The current folder's path in the repository.
    prefix: String,
}

/// One commit's files. Bicep's module cache is named by an absolute path, and stays on disk.
struct Tree {
    /// The object id and size of each path.
    blobs: BTreeMap<String, (String, usize)>,
    links: BTreeSet<String>,
    submodules: BTreeSet<String>,
    reader: Rc<RefCell<BlobReader>>,
}

struct BlobReader {
    process: Child,
    output: BufReader<ChildStdout>,
}

fn git() -> Command {
    let mut command = Command::new("git");
    // A partial clone would otherwise go to the network for what it lacks.
    command.env("GIT_NO_LAZY_FETCH", "1");
    command
}

fn ask(arguments: &[&str]) -> Result<String, Exit> {
    ask_in(Path::new("."), arguments)
}

/// What git prints when it is run in a folder.
pub fn ask_in(folder: &Path, arguments: &[&str]) -> Result<String, Exit> {
    let output = git().current_dir(folder).args(arguments).output();
    let output = output.map_err(|error| format!("cannot run git: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        )
        .into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

/// The same for a `line` of arguments that have no spaces in them, and the `rest` after those.
pub fn ask_line(
    folder: &Path,
    line: &str,
    rest: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<String> {
    let rest = Vec::from_iter(rest);
    ask_in(folder, &Vec::from_iter(line.split(' ').chain(rest.iter().map(AsRef::as_ref)))).ok()
}

/// Paths from the root as git takes them, with no character read as a wildcard.
pub fn exactly(paths: &[String]) -> Vec<String> {
    paths.iter().map(|path| format!(":(top,literal){path}")).collect()
}

/// The text of a committed file, which is named as `commit:path`.
pub fn committed_text(root: &Path, name: &str) -> Option<String> {
    ask_in(root, &["cat-file", "blob", name]).ok()
}

fn commit(name: &str) -> Result<String, Exit> {
    let revision = format!("{}^{{commit}}", if name.is_empty() { "HEAD" } else { name });
    ask(&["rev-parse", "--git-dir"])?;
    let unknown = |_| {
        format!(
            "git has no commit `{name}` here. A shallow clone may need more history, and a first \
             commit has none before it: name its template instead of `--git`"
        )
        .into()
    };
    ask(&["rev-parse", "--verify", "--end-of-options", &revision]).map_err(unknown)
}

/// The paths that the commits between the two have changed, if the base lies on the head's own
/// line. Otherwise the head has merged the base's work, which would count as its own.
fn touched(base: &str, head: &str) -> Option<BTreeSet<String>> {
    let range = format!("{base}..{head}");
    let steps = ask(&["rev-list", "--first-parent", "--count", &range, "--"]).ok()?;
    if ask(&["rev-parse", "--verify", &format!("{head}~{steps}")]).ok()? != base {
        return None;
    }
    // The last two overrule the user's configuration.
    let options = "log --first-parent -m -z --format= --name-only --no-renames --no-relative \
                   --no-show-signature";
    let arguments: Vec<&str> = options.split(' ').chain([range.as_str(), "--"]).collect();
    Some(ask(&arguments).ok()?.split_terminator('\0').map(str::to_owned).collect())
}

impl Range {
    /// `BASE...HEAD` starts from the two commits' common ancestor, as a pull request does.
    pub fn open(range: &str) -> Result<Self, Exit> {
        let (base, head) = range
            .split_once("..")
            .ok_or_else(|| Exit::WrongCall(format!("--git takes BASE..HEAD, not `{range}`")))?;
        let (head_id, mut base_id) = (commit(head.trim_start_matches('.'))?, commit(base)?);
        if head.starts_with('.') {
            base_id = ask(&["merge-base", &base_id, &head_id])?;
        }
        let reader = Rc::new(RefCell::new(BlobReader::start()?));
        let (old, new) = (Tree::list(&base_id, reader.clone())?, Tree::list(&head_id, reader)?);
        let differs = |path: &&String| old.blobs.get(*path) != new.blobs.get(*path);
        let renames = ask(&[
            "diff-tree",
            "-r",
            "-z",
            "--find-renames",
            "--diff-filter=R",
            "--name-status",
            &base_id,
            &head_id,
        ])?;
        let fields: Vec<&str> = renames.split('\0').collect();
        let removed: Vec<_> = old.blobs.keys().filter(|it| !new.blobs.contains_key(*it)).collect();
        let commits = Commits {
            uncommitted: uncommitted::copies(&old, &removed).unwrap_or_default(),
            base_paths: old.blobs.keys().cloned().collect(),
            head_paths: new.blobs.keys().cloned().collect(),
            changed: old.blobs.keys().chain(new.blobs.keys()).filter(differs).cloned().collect(),
            touched: touched(&base_id, &head_id).unwrap_or_default(),
            renamed: fields
                .chunks_exact(3)
                .map(|rename| (rename[1].to_owned(), rename[2].to_owned()))
                .collect(),
            new_submodules: new.submodules.difference(&old.submodules).cloned().collect(),
            azd_project: None,
        };
        let checkout = Rc::new(Head::OfRange {
            base: base_id.clone(),
            head: head_id.clone(),
            touched: commits.touched.clone(),
            put_back: uncommitted::put_back(&old, &new, &head_id).unwrap_or_default(),
        });
        let workspace = Workspace::of_versions(Rc::new(old), Rc::new(new)).in_checkout(checkout);
        let prefix = ask(&["rev-parse", "--show-prefix"])?;
        Ok(Self { pinned: format!("{base_id}..{head_id}"), workspace, commits, prefix })
    }

    /// A path as typed here, from the repository's root.
    pub fn path(&self, typed: &str) -> String {
        join_path(&self.prefix, typed)
    }

    /// A path from the repository's root, as it would be typed here.
    pub fn typed(&self, path: &str) -> String {
        "../".repeat(self.prefix.matches('/').count()) + path
    }
}

impl Tree {
    fn list(commit: &str, reader: Rc<RefCell<BlobReader>>) -> Result<Self, Exit> {
        let blob = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            let [_, "blob", id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            Some((path.to_owned(), (id.to_owned(), size.parse().unwrap_or(usize::MAX))))
        };
        let listing = ask(&["ls-tree", "-r", "-z", "--long", "--full-tree", commit])?;
        let with_mode = |mode: &str| {
            let lines = listing.split('\0').filter(|line| line.starts_with(mode));
            lines.filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect()
        };
        let (links, submodules) = (with_mode(LINK_MODE), with_mode(SUBMODULE_MODE));
        Ok(Self {
            blobs: listing.split('\0').filter_map(blob).collect(),
            links,
            submodules,
            reader,
        })
    }
}

impl Files for Tree {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        match self.blobs.get(path) {
            Some(_) if self.links.contains(path) => Err(ReadError::Unreadable(
                "it is a symbolic link, which `--git` does not follow; name the file that it \
                 points to"
                    .into(),
            )),
            Some((_, size)) if *size > MAX_FILE_BYTES => {
                Err(ReadError::Unreadable("it is too large, or not in this clone".into()))
            }
            Some((id, size)) => self
                .reader
                .borrow_mut()
                .read(id, *size)
                .map_err(|error| ReadError::Unreadable(error.to_string())),
            None if Path::new(path).is_absolute() => Disk.read(path),
            None => Err(ReadError::Missing),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, ReadError> {
        list_paths(&self.blobs, folder)
    }
}

impl BlobReader {
    fn start() -> io::Result<Self> {
        let mut process = git()
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, output })
    }

    /// Git answers with a header line, the content and a newline.
    fn read(&mut self, id: &str, size: usize) -> io::Result<Rc<[u8]>> {
        writeln!(self.process.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, "{id}")?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        if !header.contains(" blob ") {
            return Err(io::Error::other(format!("git cat-file says `{}`", header.trim())));
        }
        let mut content = vec![0; size + 1];
        self.output.read_exact(&mut content)?;
        Ok(content[..size].into())
    }
}
