//! The stable codes of warnings and stops. `docs/planning.md` explains each.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display};

/// What a warning is about. In JSON it is a text in kebab case.
#[derive(Clone, Debug, PartialEq, Eq, AsRefStr, Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum WarningCode {
    AbsentButNeeded,
    BodiesDropped,
    /// A workload is left out of a git plan, and was as broken before the change.
    BrokenInBase,
    ConsentNarrowsNothing,
    CrossCheckFailed,
    CrossChecked,
    DecisionOverruled,
    DecisionsOutdated,
    DecisionsUncommitted,
    Denied,
    DeploymentRunning,
    DetachedLater,
    Disagreement,
    DuplicateAssignment,
    EvidencePartial,
    /// A workload is left out of a git plan, which makes that incomplete.
    FailedEntry,
    FixedProperty,
    GroupIgnored,
    HistoryPruning,
    IgnoredOverwritten,
    Incomparable,
    /// Among a request's notes, this one makes the plan incomplete.
    Incomplete,
    InlineAndSeparate,
    Locked,
    LocksRecord,
    MissingPermission,
    NothingFound,
    NothingToPurge,
    OtherInput,
    OtherOwner,
    OwnersUnread,
    PolicyParameters,
    ProtectionUnstored,
    ReadFailed,
    ReferenceAbsent,
    SecretsDeployed,
    ShallowClone,
    SoftDeletedName,
    StackDenyLifted,
    StackUpdate,
    UnfinishedRun,
    UnknownOption,
    UnmatchedDecision,
    UnnamedRemoval,
    Unprotected,
    UnreachedFile,
    /// A code from a later release, or of a caller's own note.
    #[serde(untagged)]
    #[strum(transparent)]
    Other(String),
}

impl WarningCode {
    /// Whether a plan that has it is incomplete.
    pub fn is_of_gap(&self) -> bool {
        matches!(self, Self::Incomplete | Self::FailedEntry)
    }

    /// Whether only a cross-check with ARM gives it.
    pub fn is_of_cross_check(&self) -> bool {
        matches!(self, Self::CrossChecked | Self::CrossCheckFailed | Self::Disagreement)
    }
}

/// Why an apply would refuse to start. In JSON it is a text in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StopCode {
    BeingDeleted,
    CompleteMode,
    FailedEntry,
    MissingSecret,
    NoGroup,
    NoTarget,
    NothingFound,
    Placeholder,
    PutDeletes,
    UnfinishedRun,
    UnmatchedDecision,
}
