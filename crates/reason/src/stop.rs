//! Why an apply of a plan would refuse to start.

use armplan_format::{Decision, StopCode, TargetPart};
use armplan_resource::ResourceId;

use crate::{Blocker, Unread};

/// Something that must be mended before any part of the plan can run.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// The target of the workload with this name lacks a part.
    NoTarget { workload: String, part: TargetPart },
    /// The target group does not exist.
    NoGroup(ResourceId),
    /// The workload with this label has an error, and an apply of the others would not be whole.
    FailedEntry(String),
    /// These secure parameters have no value.
    MissingSecrets(Vec<String>),
    /// These secure parameters had values in the last apply, when these variables were set.
    LostSecrets { parameters: Vec<String>, variables: Vec<String> },
    /// `mark` stands where a secret was taken out of the files: in the values of these parameters
    /// or, with none, elsewhere in the template.
    SecretRemoved { mark: &'static str, parameters: Vec<String> },
    /// These parameters still hold a placeholder.
    Placeholders(Vec<String>),
    /// The nested deployment with this name has `mode: Complete`.
    CompleteMode(String),
    /// A PUT would delete this inline child, which has this blocker.
    PutDeletes { child: ResourceId, blocker: Blocker },
    /// A PUT would replace the children in this property, and the plan cannot see those.
    PutUnseen { property: String, why: Unseen },
    /// Azure is deleting this resource, which the template declares.
    BeingDeleted(ResourceId),
    /// The user keeps `kept`, which does not exist, and the plan deletes the nearly alike `meant`.
    UnmatchedDecision { decision: Decision, kept: ResourceId, meant: ResourceId },
    /// The workload's record names another run, started `by` this user, that has not finished.
    UnfinishedRun { workload: String, run: String, by: Option<String> },
    /// A destroy found nothing for these workloads, and no proof that nothing is left.
    NothingFound(Vec<(String, ResourceId)>),
}

/// Why a plan cannot tell which inline children a PUT deletes.
#[derive(Clone, Debug, PartialEq)]
pub enum Unseen {
    /// The resource could not be read.
    Parent { id: ResourceId, cause: Unread },
    /// Its name is not known yet. It could be `parent`, which would then lose `child`.
    Name { parent: ResourceId, child: ResourceId },
    /// Its name is not known yet, and those that it could be in this scope could not be listed.
    Siblings { scope: ResourceId, cause: Unread },
}

impl Stop {
    /// Its stable code.
    pub fn code(&self) -> StopCode {
        match self {
            Self::NoTarget { .. } => StopCode::NoTarget,
            Self::FailedEntry(_) => StopCode::FailedEntry,
            Self::NoGroup(_) => StopCode::NoGroup,
            Self::MissingSecrets(_) | Self::LostSecrets { .. } | Self::SecretRemoved { .. } => {
                StopCode::MissingSecret
            }
            Self::Placeholders(_) => StopCode::Placeholder,
            Self::CompleteMode(_) => StopCode::CompleteMode,
            Self::PutDeletes { .. } | Self::PutUnseen { .. } => StopCode::PutDeletes,
            Self::BeingDeleted(_) => StopCode::BeingDeleted,
            Self::UnmatchedDecision { .. } => StopCode::UnmatchedDecision,
            Self::UnfinishedRun { .. } => StopCode::UnfinishedRun,
            Self::NothingFound(_) => StopCode::NothingFound,
        }
    }
}
