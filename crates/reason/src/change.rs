//! Why a plan does what it does to a resource.

use armplan_format::{Ending, Origin};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use strum::IntoStaticStr;

use crate::{Disowned, Grounds};

/// The reason for a change's action.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The template declares it. With `maybe`, under a condition that is not known yet.
    Declared { why: WriteReason, maybe: bool },
    /// The template references it as an existing resource.
    Referenced,
    /// Its id stands in a declared resource's body.
    Mentioned(Keeping),
    /// It has left the template, which still needs it.
    StillNeeded(Keeping),
    /// It leaves the workload.
    Leaves { departure: Departure, fate: Fate },
    /// It would have been detached, and the user has included it in the delete of what holds it.
    Included,
}

/// Why a declared resource is created, updated or left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum WriteReason {
    /// Offline, and no older template has it.
    Declared,
    Absent,
    NameUnknown,
    /// It lives outside ARM, as Microsoft Graph's resources do.
    Unmanaged,
    /// Its type has no read, and no earlier body is known.
    NothingToCompare,
    ReadFailed,
    BeingDeleted,
    Changed,
    Drifted,
    /// It takes values from what this plan changes.
    Pending,
    LastWriteFailed,
    DropsChildren,
    /// Nothing differs that can be compared, but not everything can.
    Incomparable,
    SameAsAzure,
    /// Its type has no read, and the last applied body is the same.
    SameAsLastApplied,
    SameAsOlder,
    /// It exists, and the template writes it only if it does not.
    LeftAsItIs,
}

/// Why something that no template declares must stay all the same.
#[derive(Clone, Debug, PartialEq)]
pub enum Keeping {
    Referenced,
    /// Another workload's template references it, at this place.
    ReferencedAt(Location),
    /// The body of the declared resource with this name has its id.
    MentionedBy(String),
    /// The body of its parent, which has this name, lists it.
    ListedBy(String),
    /// It holds this, which the template declares or needs.
    Holds(ResourceId),
}

/// Why a resource leaves its workload.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Departure {
    /// The template has no trace of it.
    Removed,
    /// The same of a template that could not be expanded whole. That has had the same code since
    /// its release.
    #[strum(serialize = "removed")]
    Unseen,
    /// Its declaration is still there, and gives other names.
    Renamed,
    ConditionFalse,
    Destroyed,
    /// The workload's whole template is gone.
    TemplateRemoved,
    /// A change ends the workload in another way. That has had the same code since its release.
    #[strum(serialize = "template-removed")]
    Ended(Ending),
    /// The workload is now deployed to this other scope.
    Retargeted {
        to: ResourceId,
    },
    /// It is the workload's stack, and nothing is left in it.
    StackEmptied,
    DeclaredAbsent,
    /// The user has picked it for a clean-up.
    LeftBehind,
    /// It is what a soft delete has left, and the user wants it purged.
    Remains,
    /// The PUT of the resource with this name no longer lists it.
    Unlisted {
        parent: String,
    },
    /// It is a disk that Azure made for this machine, which is deleted.
    MadeFor {
        machine: ResourceId,
    },
}

/// What becomes of a resource that leaves its workload.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Deleted,
    AlreadyGone,
    /// It goes when this resource, which holds it, is deleted.
    GoesWith(ResourceId),
    Stays(Detached),
}

/// Why a resource stays in Azure although it leaves its workload.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Detached {
    /// The template at this path, which is not planned, declares it.
    DeclaredElsewhere(String),
    Protected,
    /// The user has decided so.
    Chosen,
    /// The user decided so while it was still declared.
    ChosenEarlier,
    /// It is a part of this resource, which leaves too and which the user keeps.
    PartOf(ResourceId),
    /// Its type is deleted only on request, for the reason that its rule gives.
    TypeRule(&'static str),
    OnlyIntended,
    Disowned(Disowned),
    Adopted,
    /// ARM has no DELETE for this resource's type.
    Undeletable(ResourceId),
}

/// Why a resource is taken to belong to the workload.
#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    /// The workload's record has it from one of armplan's own deployments.
    Record {
        workload: String,
        origin: Origin,
    },
    /// The record has it as about to be written, and no more.
    Intended {
        workload: String,
    },
    /// The record has an earlier resource of the same id.
    Remade {
        workload: String,
    },
    /// Evidence names it. With `older`, the resource was made before that evidence.
    Evidence {
        grounds: Grounds,
        older: bool,
    },
    NamedStack,
    NamedOutright,
    /// The user has picked it from an inventory, which may have been out of date.
    Picked,
    /// The last applied body of its parent listed it.
    ListedInline,
    /// This machine names it as a disk that was made with it.
    DiskOf(ResourceId),
    /// It is not the workload's.
    Nothing,
}

/// What else to know about a delete.
#[derive(Clone, Debug, PartialEq)]
pub enum RemovalNote {
    /// There is no telling whether a `denyAction` policy refuses the delete.
    PolicyMayDeny {
        policy: Box<crate::PolicyName>,
        doubt: crate::PolicyDoubt,
    },
    /// Azure keeps its remains for as long as its type's rule says.
    SoftDeleted {
        kept: &'static str,
    },
    /// The same, and its purge protection forbids a purge.
    Unpurgeable {
        kept: &'static str,
    },
    Purged,
    /// A decisions file consents to its delete, but did so for an earlier resource of this id.
    ConsentSpent,
    /// The files may be behind, and the user's consent to other input has lifted that hold too.
    BehindAccepted,
    /// It is gone already, and what its delete has left is purged.
    RemainsPurged,
    /// A machine's disk at this URI is a blob, which ARM cannot delete.
    BlobLeft {
        uri: String,
    },
}

impl Reason {
    /// The most telling part of the reason, as a stable code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Declared { why, .. } => why.into(),
            Self::Referenced => "referenced",
            Self::Mentioned(_) => "mentioned",
            Self::StillNeeded(_) => "still-needed",
            Self::Leaves { fate: Fate::Stays(why), .. } => why.into(),
            Self::Leaves { departure, .. } => departure.into(),
            Self::Included => "included",
        }
    }
}
