//! The plan of a destroy that a failed `plan` would leave in its file.
//!
//! A script that goes on after the error carries out whatever the file still holds. Any other plan
//! is made again from today's files first, but that of a destroy needs none.

use std::ffi::OsString;
use std::path::Path;

use armplan_format::Plan;
use armplan_report::Tone;

use crate::terminal;

/// Renames the file, if it holds the plan of a destroy.
pub fn set_aside(path: &Path) -> Result<(), String> {
    let text = path.is_file().then(|| std::fs::read_to_string(path).ok()).flatten();
    if !text.and_then(|text| Plan::from_json(&text).ok()).is_some_and(|plan| plan.destroy) {
        return Ok(());
    }
    let (from, to) = (path.display(), format!("{}.old", path.display()));
    std::fs::rename(path, &to).map_err(|error| format!("cannot rename {from}: {error}"))?;
    let message = format!("{from} still held the plan of a destroy, and has been renamed to {to}");
    terminal::say(Tone::Caution, &format!("warning: {message}"));
    Ok(())
}

/// The file that `plan` was to write, from a command line that cannot be parsed whole.
pub fn file_named_in(words: &[OsString]) -> Option<&Path> {
    if words.get(1)? != "plan" {
        return None;
    }
    let apart = words.iter().skip_while(|word| *word != "--out").nth(1);
    let joined = words.iter().find_map(|word| word.to_str()?.strip_prefix("--out="));
    apart.map(Path::new).or(joined.map(Path::new))
}
