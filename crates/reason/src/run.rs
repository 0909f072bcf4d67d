//! What a run says while it goes on, and how it can fail.

use armplan_format::{Action, Evidence, FormatError, PropertyPath};
use armplan_resource::ResourceId;
use strum::IntoStaticStr;

use crate::{Mismatch, Refusal, Surprise, Unread};

/// What a live plan or a run is busy with.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    ListingResources,
    ReadingOwners,
    SeekingLeftovers,
    SeekingDrift,
    Reading,
    /// An earlier run has left a deployment, which may still be running.
    AwaitingEarlier,
    Claiming,
    /// The deployment with this name runs.
    Deploying(String),
    Surveying,
    Deleting,
    Cancelling,
}

/// Why a change has its state in a run.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Remark {
    AlreadyAsPlanned,
    ConditionFalse,
    NoLongerCalledFor,
    DeploymentFailed,
    /// The run ended while its request was under way.
    UnderWay,

    /// Right after the deployment, Azure lacks what it was sent at the paths in `dropped`, and has
    /// other values at those in `changed`.
    StoredOtherwise {
        dropped: Vec<PropertyPath>,
        changed: Vec<PropertyPath>,
    },

    /// The plan's own sentences: its reason, its blockers or its notes.
    AsPlanned(Vec<String>),
    /// A fresh plan would do more than the review showed.
    Unreviewed(Surprise),
    /// The deployment wrote or consulted this resource.
    Needed(ResourceId),
    /// ARM read the template otherwise: it wrote `unplanned`, and did not write `unwritten`.
    DeploymentDiffers {
        unplanned: Vec<ResourceId>,
        unwritten: Vec<ResourceId>,
    },
    /// The review showed its delete, and the plan after the deployment does not.
    StillWanted,
    /// The deployment was to write it and succeeded, and none of its operations names it.
    NotWritten,
    WentWithHolder,
    /// It could not be read, with this error.
    Unreadable(String),
    /// Azure gives no way to see how the request ended, as this error or text from it says.
    Unconfirmed(String),
    ContentsUnreadable(Unread),
    /// These have appeared in it since the plan was made.
    ContentsArrived(Vec<ResourceId>),
    /// Azure refused for this cause, which may pass.
    Retrying {
        cause: String,
        seconds_left: u64,
    },
    /// Azure has been at its write or its delete for so long.
    StillRunning {
        action: Action,
        seconds: u64,
    },
    Purging,
    PurgeUnconfirmed,
}

/// Why a run ended before it had tried everything. An error is the text of Azure's or our own.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Stopped {
    /// With the error of storing the record, if that failed.
    Cancelled { unstored: Option<String> },
    /// With the error of storing the record, if that was tried and failed too.
    Failed { error: String, unstored: Option<String> },
    /// All was tried, and only storing the record failed.
    RecordUnstored(String),
}

/// An error that armplan itself finds while it reads Azure or runs a plan. It is shown like one of
/// Azure's, with its variant's name as the code.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
pub enum RunError {
    /// Another run has written the workload's record as this deployment.
    #[strum(serialize = "AnotherRun")]
    RecordReplaced { workload: String, by: ResourceId },
    /// This run's own record is no longer there.
    #[strum(serialize = "AnotherRun")]
    RecordGone { workload: String },
    /// This deployment holds the workload's record, which cannot be opened.
    UnreadableRecord { deployment: ResourceId, cause: FormatError },
    /// The scope does not have what the user picked as evidence.
    EvidenceNotFound { scope: ResourceId, evidence: Evidence },
    /// The deployment that the user picked as evidence is still running.
    #[strum(serialize = "DeploymentActive")]
    EvidenceRunning(ResourceId),
    /// This deployment may be running, and reading it failed with this error.
    OutcomeUnknown { deployment: ResourceId, cause: String },
    /// Another deployment has taken this one's name before its result was read.
    DeploymentReplaced(ResourceId),
    #[strum(serialize = "StackNotFound")]
    StackGone(ResourceId),
    /// The stack was updated, and none of its deployments bears this run's mark.
    #[strum(serialize = "StackNotFound")]
    StackUpdateLost(ResourceId),
    /// References still lead to others after so many rounds of reading.
    TooManyRounds(usize),
    /// After the deployment, the plan is for other workloads.
    #[strum(serialize = "StalePlan")]
    SubjectChanged(Box<Mismatch>),
    /// After the deployment, there is no plan at all.
    #[strum(serialize = "StalePlan")]
    Unplannable(Box<Refusal>),
}

/// What to do about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    Policy,
    DenyAssignment,
    RegisterProvider,
    DuplicateAssignment,
    AwaitDeployment,
    OwnDeploymentName,
    AskForRole,
    RemoveLock,
    InUse,
    /// Azure does not delete the type.
    Undeletable,
    TryLater,
    /// For a failed delete about which there is nothing more specific to say.
    MendOrDetach,
}

impl RunError {
    /// Whether another run owns the record now, so that this one must not touch anything more.
    pub fn is_taken_over(&self) -> bool {
        matches!(self, Self::RecordReplaced { .. } | Self::RecordGone { .. })
    }
}
