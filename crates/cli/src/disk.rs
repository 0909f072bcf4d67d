//! Files on disk, and those that were downloaded.

use std::cell::RefCell;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use armplan_syntax::{Files, MAX_FILE_BYTES, MemoryFiles, ReadError};
use uuid::Uuid;

use crate::Exit;

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        let read = || {
            let file = File::open(path)?;
            let mut bytes =
                Vec::with_capacity((file.metadata()?.len() as usize).min(MAX_FILE_BYTES) + 1);
            // One byte past the limit is enough to have the file refused.
            file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes.into())
        };
        read().map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                ReadError::Missing
            }
            _ => ReadError::Unreadable(error.to_string()),
        })
    }
}

pub struct WithDownloads {
    pub files: Rc<dyn Files>,
    pub downloads: Rc<RefCell<MemoryFiles>>,
}

impl Files for WithDownloads {
    fn read(&self, path: &str) -> Result<Rc<[u8]>, ReadError> {
        self.downloads.borrow().read(path).or_else(|_| self.files.read(path))
    }
}

pub fn read(path: &str) -> Result<Vec<u8>, Exit> {
    Ok(std::fs::read(path).map_err(|error| format!("cannot read `{path}`: {error}"))?)
}

pub fn read_text(path: &str) -> Result<String, Exit> {
    let bytes = read(path)?;
    Ok(armplan_planner::read_text(&bytes).map_err(|why| format!("cannot read `{path}`: {why}"))?)
}

/// What a record calls a file, whichever folder the command runs in: its path in its repository, or
/// else its name with its folder's.
pub fn known_as(path: &str) -> Option<String> {
    let path = Path::new(path).canonicalize().ok()?;
    let inside = path.strip_prefix(repository_of(&path).or(path.ancestors().nth(2))?).ok()?;
    Some(inside.to_string_lossy().replace('\\', "/"))
}

/// What tells the project that a path lies in from others: its repository's remote. Only a digest
/// leaves this function, since a plan file keeps it.
pub fn project(path: &str) -> Option<String> {
    let path = Path::new(path).canonicalize().ok()?;
    remote_name(repository_of(&path)?).map(|name| digest(&name))
}

/// A digest of the repository that a path lies in, or else of its folder.
pub fn folder(path: &str) -> Option<String> {
    let path = Path::new(path).canonicalize().ok()?;
    Some(digest(&repository_of(&path).or(path.parent())?.to_string_lossy()))
}

fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

fn digest(text: &str) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, text.as_bytes()).simple().to_string()
}

/// The owner and the name in the address of `origin`, which are the same over SSH and HTTPS.
fn remote_name(repository: &Path) -> Option<String> {
    let arguments = ["config", "--get", "remote.origin.url"];
    let output = Command::new("git").current_dir(repository).args(arguments).output().ok()?;
    let address = String::from_utf8(output.stdout).ok()?;
    // Azure Repos has `_git` before the name, but only over HTTPS.
    let parts = address.trim().rsplit(['/', ':']).filter(|part| !matches!(*part, "" | "_git"));
    let mut parts = parts.map(|part| part.trim_end_matches(".git").to_lowercase());
    let name = parts.next()?;
    Some(format!("{}/{name}", parts.next().unwrap_or_default()))
}
