//! What the Files page shows of the project.

use std::collections::BTreeSet;

use armplan_format::{Diagnostic, Template};

use crate::model::State;
use crate::model::project::Side;
use crate::model::state::OpenFile;

/// The file in the editor: the chosen one if it is still there, or else the entry, or else any.
pub fn file_on_show(state: &State) -> Option<OpenFile> {
    let project = &state.project;
    if let Some(chosen) = &state.open_file
        && project.files(chosen.side).contains_key(&chosen.path)
    {
        return Some(chosen.clone());
    }
    let side = if project.files.is_empty() { Side::Old } else { Side::New };
    let files = project.files(side);
    let path = match project.template(side) {
        Some(template) if files.contains_key(&template.entry) => &template.entry,
        _ => files.keys().next()?,
    };
    Some(OpenFile { side, path: path.clone(), place: None })
}

/// What can be the entry of one version, likeliest first, each with its likeliest parameter file.
/// Any Bicep file can, also one that looks like a module.
pub fn entry_choices(state: &State, side: Side) -> Vec<Template> {
    let found = state.offline.entries(side).templates.iter().cloned();
    let bicep = state.project.files(side).keys().filter(|path| path.ends_with(".bicep"));
    let mut listed = BTreeSet::new();
    let mut choices = Vec::new();
    for template in found.chain(bicep.map(Template::at)) {
        if listed.insert(template.entry.clone()) {
            choices.push(template);
        }
    }
    choices
}

/// The diagnostics to mark in a file. They do not say which version they are about, so they go to
/// the current one where both have the file.
pub fn diagnostics_in(state: &State, file: &OpenFile) -> Vec<Diagnostic> {
    let Some(review) = &state.offline.review else { return Vec::new() };
    if file.side == Side::Old && state.project.files.contains_key(&file.path) {
        return Vec::new();
    }
    let is_here = |one: &&Diagnostic| one.location.as_ref().is_some_and(|at| at.file == file.path);
    review.diagnostics.iter().filter(is_here).cloned().collect()
}
