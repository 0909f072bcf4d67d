//! What a file's path says about it. A path may also be a URL, with a query.

use armplan_format::Template;
use armplan_syntax::without_query;

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn without_ending(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(rest, _)| rest)
}

/// The file's name without its folders, its last ending or a query.
pub(crate) fn stem(path: &str) -> &str {
    without_ending(file_name(without_query(path)))
}

/// What a template's workload and deployment are called where nobody names them: its stem. The
/// first release ended a JSON template's path at any `?`, and its records have the names that gave.
pub fn default_name(path: &str) -> &str {
    let released = path.split_once('?').filter(|_| !is_bicep(path)).map(|(start, _)| stem(start));
    released.filter(|name| !name.is_empty()).unwrap_or(stem(path))
}

pub(crate) fn has_ending(path: &str, ending: &str) -> bool {
    without_query(path).rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

/// Whether it is a Bicep template or a Bicep parameter file.
pub(crate) fn is_bicep(path: &str) -> bool {
    has_ending(path, "bicep") || has_ending(path, "bicepparam")
}

pub(crate) fn is_url(path: &str) -> bool {
    path.contains("://")
}

/// The way to `path` from the folder of the file `from`.
pub(crate) fn path_from(from: &str, path: &str) -> String {
    let mut folders: Vec<&str> = from.split('/').collect();
    folders.pop();
    let parts: Vec<&str> = path.split('/').collect();
    let shared = folders.iter().zip(&parts).take_while(|(folder, part)| folder == part).count();
    "../".repeat(folders.len() - shared) + &parts[shared..].join("/")
}

/// A template's parameter files, with its entry if that is a `.bicepparam` file.
pub(crate) fn files_of_values(template: &Template) -> impl Iterator<Item = &str> {
    template.paths().filter(|path| *path != template.entry || has_ending(path, "bicepparam"))
}
