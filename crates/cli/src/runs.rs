//! Remembers this machine's runs, so that one that was killed can be resumed without taking over.
//!
//! A run holds a lock on an empty file named by its id. A file that nobody holds is a run that has
//! died.

use std::fs::{self, File};
use std::path::PathBuf;

pub struct Marker {
    path: PathBuf,
    _lock: File,
}

fn folder() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    Some(state?.join("armplan/runs"))
}

pub fn abandoned() -> Vec<String> {
    let markers =
        folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let dead = markers
        .filter(|marker| File::open(marker.path()).is_ok_and(|file| file.try_lock().is_ok()));
    dead.filter_map(|marker| marker.file_name().into_string().ok()).collect()
}

impl Marker {
    /// Without a marker a run works all the same; only resuming it needs `--take-over`.
    pub fn hold(run: &str) -> Option<Self> {
        let folder = folder()?;
        fs::create_dir_all(&folder).ok()?;
        let path = folder.join(run);
        let file = File::create(&path).ok()?;
        file.lock().ok().map(|()| Self { path, _lock: file })
    }

    pub fn release(self) {
        // One that stays names a finished run, which no record calls unfinished.
        let _ = fs::remove_file(&self.path);
    }
}
