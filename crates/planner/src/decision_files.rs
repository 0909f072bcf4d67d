//! Finds the decisions files that apply to a request.

use std::collections::BTreeSet;

use armplan_format::{Decisions, Diagnostic, Request};
use armplan_reason::InputError;
use armplan_report::words;
use armplan_syntax::{ReadError, join_path};

use crate::{Workspace, read_text};

/// The name under which a decisions file is found without being named.
pub const DECISIONS_FILE: &str = "armplan.decisions.json";

/// Adds to the request the decisions of the file beside each template, and of the one at the
/// workspace's root. Every one counts, since overlooking a `protect` cannot be undone.
pub fn add_decision_files(
    workspace: &Workspace,
    request: &mut Request,
) -> Result<(), Box<Diagnostic>> {
    // Each path, and whether its template is gone, so that the file may have gone with it.
    let mut places = BTreeSet::new();
    for job in &request.inputs.jobs {
        if let Some(template) = job.template.as_ref().or(job.from.as_ref()) {
            places.insert((join_path(&template.entry, DECISIONS_FILE), job.template.is_none()));
        }
    }
    for (path, is_gone) in places.into_iter().chain([(DECISIONS_FILE.into(), false)]) {
        let mut bytes = workspace.new.read(&path);
        if bytes.is_err() && is_gone {
            bytes = workspace.old.read(&path);
        }
        match bytes {
            Ok(bytes) => request.consents.decisions.merge(read_decisions(&path, &bytes)?),
            Err(ReadError::Missing) => {}
            Err(ReadError::Unreadable(cause)) => return Err(unusable(&path, cause)),
        }
    }
    Ok(())
}

/// The decisions in the file at `path`, with the paths in them taken from its folder.
pub fn read_decisions(path: &str, bytes: &[u8]) -> Result<Decisions, Box<Diagnostic>> {
    let text = read_text(bytes).map_err(|cause| unusable(path, cause))?;
    let decisions =
        Decisions::from_json(&text).map_err(|error| unusable(path, error.to_string()))?;
    Ok(decisions.read_from(path))
}

fn unusable(path: &str, cause: String) -> Box<Diagnostic> {
    Box::new(words::input_error(&InputError::File { path: path.into(), cause }))
}
