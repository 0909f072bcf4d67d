//! What is wrong with a request, or with a record that is moved in or out.

use armplan_format::config::CONFIG_FILE;
use armplan_format::{Diagnostic, Warning};
use armplan_reason::{EnvFault, InputError, RecordError, RepositoryNote, Unsubmittable};
use armplan_resource::ResourceId;

use super::stop;

/// The label of the step in a diagnostic's trace that the user cannot edit.
pub const IN_PUBLISHED_FILE: &str = "in the published template";

/// An error that lies in no template.
pub fn input_error(error: &InputError) -> Diagnostic {
    let (code, message) = match error {
        InputError::LeftoversNotAlone => (
            "leftovers-not-alone",
            "a clean-up takes only its leftovers, and no template or evidence".into(),
        ),
        InputError::NothingNamed => (
            "no-target",
            "there is nothing to plan: give a template, or the name of a deployment or workload"
                .into(),
        ),
        InputError::InvalidTarget(cause) => ("no-target", format!("the target is {cause}")),
        InputError::InvalidName(cause) => ("no-target", cause.clone()),
        InputError::Stopped(cause) => {
            let stop = stop(cause);
            let error = Diagnostic::error(stop.code.as_ref(), stop.message);
            return Diagnostic { remedies: stop.remedies, ..error };
        }
        InputError::Azure(error) => ("azure", error.clone()),
        InputError::File { path, cause } => ("unreadable-file", format!("{path}: {cause}")),
        InputError::MisnamedDecisions { path, expected } => (
            "unreadable-file",
            format!(
                "`{path}` would not be read, and nothing that it protects would be kept. Rename it \
                 to `{expected}` or, if it is not meant to count, to something unlike that"
            ),
        ),
        InputError::EnvLine { path, line, fault } => {
            let fault = match fault {
                EnvFault::NoAssignment => "is not of the form NAME=VALUE",
                EnvFault::Quotes => "has a quote that is not closed, or text after its closing one",
            };
            ("unreadable-file", format!("line {line} of `{path}` {fault}"))
        }
        InputError::NewerConfig(version) => (
            "unreadable-file",
            format!("{CONFIG_FILE} has version {version}, from a newer armplan"),
        ),
        InputError::ConfigRemoved => (
            "no-target",
            format!("{CONFIG_FILE} was removed, so where its workloads belong is no longer known"),
        ),
        InputError::OneNameForMany(count) => (
            "no-target",
            format!(
                "the change affects {count} workloads, so one workload name cannot stand for \
                 them; name each in {CONFIG_FILE}"
            ),
        ),
        InputError::InBase(inner) => {
            let inner = input_error(inner);
            let message = format!("in the base commit, {}", inner.message);
            return Diagnostic { message, ..inner };
        }
    };
    Diagnostic::error(code, message)
}

/// A note for a request that comes from two commits.
pub fn repository_note(note: &RepositoryNote) -> Warning {
    let message = match note {
        RepositoryNote::RenamedOutOfUse { from, to } => format!(
            "{from} was renamed to {to}, which this plan does not deploy, so nothing is deleted. \
             To keep its resources, plan the new file. To delete them, delete the file instead."
        ),
        RepositoryNote::LeftBehind { path, renamed } => format!(
            "{renamed} was renamed, and {path}, which went with it, is no longer used, so nothing \
             is deleted. Rename both, or list them in {CONFIG_FILE}."
        ),
        RepositoryNote::MayHaveMoved { from, to } => format!(
            "{from} is gone, and may have moved to {to}, which this plan does not deploy, so \
             nothing is deleted. If it has not, remove the one and add the other in separate \
             changes."
        ),
        RepositoryNote::MayBeTerraforms { from, to } => format!(
            "Resources leave {from} as others come in {to}, so nothing is deleted. If Terraform \
             takes them over, detach them. If it does not, make the two edits in separate changes."
        ),
        RepositoryNote::OtherStagesFile { path, given } => format!(
            "Your parameters are for {given}, but are laid over {path}, whose other values would \
             be deployed with them. So nothing is deleted. Name the template, or list the \
             workloads in {CONFIG_FILE}."
        ),
        RepositoryNote::Demoted(path) => format!(
            "Another file now uses {path}. It is still an entry in this plan, but later plans will \
             take it for a part of that file. If it is still deployed, list it in {CONFIG_FILE}."
        ),
        RepositoryNote::InNeitherCommit(path) => format!(
            "Neither commit has {path}, so nothing of it is planned. Check the path, or commit \
             the file."
        ),
    };
    Warning { code: note.code(), message, severe: true, source: None, remedies: Vec::new() }
}

/// Why a template cannot be sent to ARM.
pub fn unsubmittable(why: &Unsubmittable) -> String {
    match why {
        Unsubmittable::HasErrors => "it has errors".into(),
        Unsubmittable::CannotBundle(error) => error.to_string(),
        Unsubmittable::SecretRemoved { mark } => format!(
            "`{mark}` stands where a secret was taken out of the files. Enter the secret again."
        ),
    }
}

/// Why a record was not exported or imported.
pub fn record_error(error: &RecordError) -> String {
    match error {
        RecordError::NotFound { workload, scope } => {
            format!("{scope} has no record of `{workload}`")
        }
        RecordError::RunUnfinished(workload) => {
            format!("a run of `{workload}` is unfinished; finish it first")
        }
        RecordError::Format(cause) => cause.to_string(),
        RecordError::Azure(error) => error.clone(),
    }
}

/// What an import did. With `merged`, the scope had a record of the workload already.
pub fn record_imported(workload: &str, entries: usize, scope: &ResourceId, merged: bool) -> String {
    let how = if merged { "merged with the record in" } else { "stored in" };
    format!("The record of `{workload}`, with {entries} resources, was {how} {scope}.")
}
