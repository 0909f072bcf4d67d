//! The decisions files among the project's files. The planner finds and reads them; they are no
//! part of what the user has decided in the page.

use armplan_format::{Decisions, Parameter};
use armplan_planner::DECISIONS_FILE;
use armplan_syntax::join_path;

use super::State;
use super::project::{Content, FileSet, Project, Side};

/// A decisions file of the current version.
#[derive(Debug, PartialEq)]
pub struct Listed<'a> {
    pub path: &'a str,
    /// The planner has read it for the project's plan.
    pub in_force: bool,
}

/// Whether the planner would take a file of this name for a decisions file.
pub fn is_decisions_file(path: &str) -> bool {
    path.rsplit('/').next() == Some(DECISIONS_FILE)
}

/// The project's decisions files. While there is no plan to say which count, there are none.
pub fn listed(state: &State) -> Vec<Listed<'_>> {
    let Some(plan) = state.offline.plan() else { return Vec::new() };
    let paths = state.project.files.keys().filter(|path| is_decisions_file(path));
    paths.map(|path| Listed { path, in_force: plan.decision_files.contains(path) }).collect()
}

/// The page's decisions, with those of the file beside the template, which a download replaces.
pub fn to_commit(project: &Project) -> Decisions {
    let entry = project.template(Side::New).map_or("", |template| &template.entry);
    let beside = project.files.get(&join_path(entry, DECISIONS_FILE));
    let mut decisions = beside.and_then(|content| parse(content)).unwrap_or_default();
    decisions.merge(project.request.consents.decisions.clone());
    decisions
}

/// Whether this is a decisions file with nothing but ids and paths, and so with no secret.
pub fn has_only_names(path: &str, content: &Content) -> bool {
    if !is_decisions_file(path) {
        return false;
    }
    let Some(decisions) = parse(content) else { return false };
    decisions.absent_templates.iter().all(|template| {
        template.template_uri.is_none()
            && template.paths().all(|path| !path.contains('?'))
            && template.parameters.iter().all(|given| matches!(given, Parameter::File(_)))
    })
}

/// The paths of an opened folder start with its name, so its top is not the workspace's root. Where
/// it has subfolders, its own decisions file moves to the root, to count for all that is in them.
pub fn move_to_root(files: &mut FileSet) {
    let Some((folder, _)) = files.keys().next().and_then(|path| path.split_once('/')) else {
        return;
    };
    let prefix = format!("{folder}/");
    let is_one_folder = files.keys().all(|path| path.starts_with(&prefix));
    let has_subfolders = files.keys().any(|path| path.matches('/').count() > 1);
    let path = prefix + DECISIONS_FILE;
    if is_one_folder
        && has_subfolders
        && let Some(content) = files.remove(&path)
    {
        // The planner says what is wrong with one that does not parse.
        let moved = match parse(&content) {
            Some(decisions) => Content::from_text(decisions.read_from(&path).to_json()),
            None => content,
        };
        files.insert(DECISIONS_FILE.into(), moved);
    }
}

fn parse(content: &Content) -> Option<Decisions> {
    Decisions::from_json(content.text.as_deref()?).ok()
}
