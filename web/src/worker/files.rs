//! A worker's copy of the project's files.

use std::cell::RefCell;
use std::rc::Rc;

use armplan_planner::Workspace;
use armplan_syntax::{Files, MemoryFiles, join_path};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::project::{FileSet, Side};
use crate::protocol::FileChanges;

#[derive(Default)]
struct Version {
    contents: FileSet,
    bytes: Rc<MemoryFiles>,
}

thread_local! {
    static VERSIONS: RefCell<[Version; 2]> = RefCell::default();
}

pub fn workspace() -> Workspace {
    VERSIONS.with_borrow(|[new, old]| Workspace {
        new: new.bytes.clone(),
        // A link's sources may compare two files of one set.
        old: if old.contents.is_empty() { new.bytes.clone() } else { old.bytes.clone() },
    })
}

pub fn contents(side: Side) -> FileSet {
    VERSIONS.with_borrow(|versions| versions[side as usize].contents.clone())
}

pub fn bytes(side: Side) -> Rc<MemoryFiles> {
    VERSIONS.with_borrow(|versions| versions[side as usize].bytes.clone())
}

pub fn decode(base64: &str) -> Result<Vec<u8>, String> {
    STANDARD.decode(base64).map_err(|error| error.to_string())
}

/// A run that is under way keeps the files that it started with.
pub fn sync(side: Side, changes: FileChanges) -> Result<(), String> {
    VERSIONS.with_borrow_mut(|versions| {
        let version = &mut versions[side as usize];
        let mut files = MemoryFiles::default();
        for (path, content) in changes {
            let Some(content) = content else {
                version.contents.remove(&path);
                continue;
            };
            match (&content.bytes, &content.text) {
                (Some(base64), _) => files.insert(&path, decode(base64)?),
                (None, text) => files.insert(&path, text.as_deref().unwrap_or_default()),
            }
            version.contents.insert(path, content);
        }
        for path in version.contents.keys() {
            let key = join_path("", path);
            if let (Err(_), Ok(unchanged)) = (files.read(&key), version.bytes.read(&key)) {
                files.insert(path, unchanged);
            }
        }
        version.bytes = Rc::new(files);
        Ok(())
    })
}
