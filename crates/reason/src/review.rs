//! Why a reviewed plan is not carried out.

use armplan_format::{Action, ChangeId, Diagnostic, Workload};
use armplan_resource::ResourceId;
use strum::IntoStaticStr;

use crate::Unsubmittable;

/// Why a run did not start. Nothing has been changed.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Refusal {
    /// The journal is of a run against this other endpoint.
    OtherEndpoint(String),
    /// Planning again gave these errors.
    Unplannable(Vec<Diagnostic>),
    OtherSubject(Mismatch),
    /// Planning again gave changes that the review did not show.
    Stale(Vec<Surprise>),
    /// The same, where the review was made offline and so could not show them.
    #[strum(serialize = "stale")]
    UnseenOffline(Vec<Surprise>),
    /// The workload with this name would now be deployed, and the review showed it as idle.
    #[strum(serialize = "stale")]
    NowDeploys(String),
    /// Another run of the workload with this name has come since the one that is resumed.
    #[strum(serialize = "stale")]
    Overtaken(String),
    /// The user cancelled before anything was sent.
    Cancelled,
    /// Planning again gave these stops.
    Stopped(Vec<armplan_format::Stop>),
    Unsubmittable(Unsubmittable),
    /// Writing the record failed with this error.
    RecordUnwritable(String),
}

/// Two plans that are not for the same workloads, or not both to deploy or both to destroy.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub reviewed: Vec<Workload>,
    pub reviewed_destroys: bool,
    pub fresh: Vec<Workload>,
    pub fresh_destroys: bool,
}

/// One way in which a fresh plan goes beyond the reviewed one.
#[derive(Clone, Debug, PartialEq)]
pub struct Surprise {
    pub id: ChangeId,
    pub resource_type: String,
    /// The action that the review showed for the resource, if it showed it at all.
    pub reviewed: Option<Action>,
    pub unshown: Unshown,
}

/// What would now happen to a resource, that the review did not show.
#[derive(Clone, Debug, PartialEq)]
pub enum Unshown {
    /// The review wrote it, and the template no longer has it.
    NoLongerDeclared,
    /// The review removed it, and the template has it again.
    DeclaredAgain,
    OtherBody,
    /// The property at this path would change too.
    Property(String),
    /// Azure has another value at this path than the review showed.
    Moved(String),
    /// The review wrote it one way, and it is now written another, for this reason.
    OtherWrite {
        action: Action,
        reason: String,
    },
    /// It has another action altogether, for this reason.
    OtherAction {
        action: Action,
        reason: String,
    },
    Purged,
    NoLongerBlocked,
    ThereAgain,
    /// The resource that was shown has gone, and the workload has made another of its id.
    MadeAgain,
    DeletedFirst,
    /// The delete would take along this, which someone else made.
    TakesAlong(ResourceId),
}
