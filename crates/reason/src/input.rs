//! What can be wrong with a request, apart from the diagnostics of its templates.

use armplan_format::{Diagnostic, FormatError, WarningCode};
use armplan_resource::{IdError, ResourceId};

use crate::Stop;

/// What is wrong with a line of an `.env` file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EnvFault {
    NoAssignment,
    /// A quote is not closed, or something follows the closing one.
    Quotes,
}

/// Why a request cannot be planned, or cannot be put together from a repository.
#[derive(Clone, Debug, PartialEq)]
pub enum InputError {
    /// A job has no template, and no name of a deployment or a workload.
    NothingNamed,
    /// A job has leftovers, and a template or evidence too.
    LeftoversNotAlone,
    InvalidTarget(IdError),
    /// ARM allows no such deployment name, as this text from the client says.
    InvalidName(String),
    /// A part of the target is missing, which a plan against Azure cannot do without.
    Stopped(Box<Stop>),
    /// Reading Azure failed with this error.
    Azure(String),

    /// This file could not be read or parsed, for this cause.
    File {
        path: String,
        cause: String,
    },
    /// This file is named nearly as a decisions file, and would not be read.
    MisnamedDecisions {
        path: String,
        expected: &'static str,
    },
    /// This line of an `.env` file, counted from 1, is not understood.
    EnvLine {
        path: String,
        line: usize,
        fault: EnvFault,
    },
    /// `armplan.json` has this version, which is from a later release.
    NewerConfig(u32),
    /// `armplan.json` is in the base commit, and not in the head.
    ConfigRemoved,
    /// One workload name was given, and the change affects so many.
    OneNameForMany(usize),
    /// The error is in the base commit.
    InBase(Box<InputError>),
}

/// What a change between two commits leaves in doubt. Paths are from the repository's root.
#[derive(Clone, Debug, PartialEq)]
pub enum RepositoryNote {
    /// Git saw a workload's file renamed, and no workload uses it under its new path.
    RenamedOutOfUse { from: String, to: String },
    /// One of a workload's files was `renamed`, and no workload uses this other one any more.
    LeftBehind { path: String, renamed: String },
    /// A workload's file is gone, and `to` is new, is not planned, and could hold it.
    MayHaveMoved { from: String, to: String },
    /// The entry `from` loses a resource, and the Terraform file `to` gains one.
    MayBeTerraforms { from: String, to: String },
    /// The user's values name the stage `given`, and are laid over this file of another.
    OtherStagesFile { path: String, given: String },
    /// Another file has begun to use this entry, so that later plans will not take it for one.
    Demoted(String),
    /// The template that the user names is in neither commit.
    InNeitherCommit(String),
}

impl RepositoryNote {
    /// `Incomplete` for those that hold every delete.
    pub fn code(&self) -> WarningCode {
        match self {
            Self::RenamedOutOfUse { .. }
            | Self::LeftBehind { .. }
            | Self::MayHaveMoved { .. }
            | Self::OtherStagesFile { .. }
            | Self::MayBeTerraforms { .. } => WarningCode::Incomplete,
            Self::Demoted(_) | Self::InNeitherCommit(_) => WarningCode::UnreachedFile,
        }
    }
}

/// Why a template that was planned cannot be sent to ARM.
#[derive(Clone, Debug, PartialEq)]
pub enum Unsubmittable {
    HasErrors,
    CannotBundle(Box<Diagnostic>),
    /// The mark of a secret that was taken out is still in the files.
    SecretRemoved {
        mark: &'static str,
    },
}

/// Why an ownership record cannot be exported or imported.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordError {
    NotFound {
        workload: String,
        scope: ResourceId,
    },
    /// A run of the workload with this name is unfinished.
    RunUnfinished(String),
    Format(FormatError),
    /// Reading or writing Azure failed with this error.
    Azure(String),
}
