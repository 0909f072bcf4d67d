//! What the git repository around a file tells of it: its project, and its place there.

use std::path::{Path, PathBuf};

use armplan_resource::digest;

use crate::git::ask_in;

/// What a record calls a file, whichever folder the command runs in: its path in its repository, or
/// else its name with its folder's.
pub fn known_as(path: &str) -> Option<String> {
    in_project(&Path::new(path).canonicalize().ok()?)
}

/// `path` is whole, and only its folder need exist.
pub fn in_project(path: &Path) -> Option<String> {
    let root = root_of(path.parent()?);
    let inside = path.strip_prefix(root.as_deref().or(path.ancestors().nth(2))?).ok()?;
    Some(inside.to_string_lossy().replace('\\', "/"))
}

/// What tells the project that a path lies in from others: the owner and the name in the address of
/// `origin`, which are the same over SSH and HTTPS. Only a digest leaves this function, since a
/// plan file keeps it.
pub fn project(path: &str) -> Option<String> {
    let address = ask_in(&root_of(path)?, &["config", "--get", "remote.origin.url"]).ok()?;
    // Azure Repos has `_git` before the name, but only over HTTPS.
    let parts = address.trim().rsplit(['/', ':']).filter(|part| !matches!(*part, "" | "_git"));
    let mut parts = parts.map(|part| part.trim_end_matches(".git").to_lowercase());
    let name = parts.next()?;
    Some(digest(&format!("{}/{name}", parts.next().unwrap_or_default())))
}

/// A digest of the repository that a path lies in, or else of its folder.
pub fn folder(path: &str) -> Option<String> {
    let path = Path::new(path).canonicalize().ok()?;
    Some(digest(&root_of(&path).as_deref().or(path.parent())?.to_string_lossy()))
}

/// The root of the repository that a path lies in.
pub fn root_of(path: impl AsRef<Path>) -> Option<PathBuf> {
    let path = path.as_ref().canonicalize().ok()?;
    path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

/// The file's whole path, if git ignores it.
pub fn ignored(root: &Path, file: &str) -> Option<PathBuf> {
    let path = Path::new(file).canonicalize().ok()?;
    ask_in(root, &["check-ignore", "--quiet", "--", path.to_str()?]).ok()?;
    Some(path)
}

/// Whether any repository tracks the file.
pub fn is_tracked(file: &str) -> bool {
    let (Some(root), Ok(path)) = (root_of(file), Path::new(file).canonicalize()) else {
        return false;
    };
    let only = format!(":(literal){}", path.display());
    ask_in(&root, &["ls-files", "--error-unmatch", "--", &only]).is_ok()
}
