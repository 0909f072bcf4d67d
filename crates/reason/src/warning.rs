//! What a reviewer should know, although it stops nothing.

use armplan_format::{Decision, Ignore, PropertyPath, WarningCode};
use armplan_resource::ResourceId;
use armplan_syntax::Location;

use crate::{CrossCheck, OtherInput, Owner, Stop};

/// A warning about a plan, or about one of its changes.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    /// Part of a template could not be expanded, as the evaluator's diagnostic says.
    Gap {
        diagnostic: String,
        source: Location,
    },
    /// The base commit's version of `file` has this error.
    BaseUnusable {
        file: String,
        diagnostic: String,
        source: Option<Location>,
    },
    /// The workload with this label has this error in the head commit, and is not planned.
    LeftOut {
        workload: String,
        diagnostic: String,
        source: Location,
        /// It has an error in the base commit too.
        was_broken: bool,
    },
    /// Deletes are held because the plan is incomplete.
    IncompleteHoldsDeletes,
    /// A changed file that no entry uses. With `may_hold_moved`, it makes the plan incomplete.
    UnreachedFile {
        path: String,
        is_removed: bool,
        may_hold_moved: bool,
    },
    /// A note that came with the request, and is passed on as it is.
    Note(armplan_format::Warning),
    /// An older template declares a resource of this type, under a name that is not known.
    UnnamedRemoval {
        resource_type: String,
        source: Location,
    },

    /// A declared resource could not be read.
    ReadFailed(Unread),
    /// A referenced resource could not be read.
    ReferenceUnread(Unread),
    ReferenceAbsent,
    /// So many values cannot be compared, in workloads that are not deployed.
    Incomparable {
        count: usize,
    },

    /// So many secrets that the user gave cannot be compared, and are deployed to be sure.
    SecretsDeployed {
        count: usize,
    },
    /// The record lacks the last applied bodies of so many resources, mostly for its size.
    BodiesDropped {
        count: usize,
    },
    /// The deployment writes a resource that is someone else's.
    OtherOwner(Owner),
    /// The deployment writes resources that this workload has from other input.
    OtherInput {
        workload: String,
        other: OtherInput,
    },

    /// The deployment overwrites these paths, which the decisions ignore.
    IgnoredOverwritten(Vec<PropertyPath>),

    FixedProperty(PropertyPath),
    /// The PUT's array `property` does not list `child`, which the template declares apart.
    InlineAndSeparate {
        child: String,
        property: String,
    },
    /// A policy loses these parameters, or gains these without a default.
    PolicyParameters {
        removed: Vec<String>,
        added: Vec<String>,
    },
    /// Remains hold the name. The property `restore_with` would restore them.
    SoftDeletedName {
        restore_with: String,
        remains: Remains,
    },
    /// The user keeps `kept`, which does not exist and is spelt nearly as `meant`.
    UnmatchedDecision {
        decision: Decision,
        kept: ResourceId,
        meant: ResourceId,
    },
    /// No declared resource is the one that it names or, if one is, has its path.
    UnmatchedIgnore {
        ignore: Ignore,
        has_resource: bool,
    },
    /// The user asks to purge this, and no remains of it were found.
    NothingToPurge(ResourceId),
    /// A destroy was given this group, and its template is deployed above any group.
    GroupIgnored(String),
    /// A program's request has an option at this path that is not read, so deletes are off.
    UnknownOption(String),
    /// A destroy was given consents by name, and deletes so many other resources too.
    ConsentNarrowsNothing {
        others: usize,
    },
    /// `twin` assigns the same. With `deleted_later`, the plan deletes it after the deployment.
    DuplicateAssignment {
        twin: ResourceId,
        deleted_later: bool,
    },
    Locked(Lock),
    /// The template puts a `ReadOnly` lock where the record is written.
    LocksRecord,
    /// The deny assignment with this name forbids the write.
    Denied(String),
    /// The caller's roles lack this action.
    MissingPermission(String),

    /// This decisions file counts only where it keeps something: its checkout is behind.
    DecisionsOutdated(String),
    /// A plan of commits heeds this file of the working tree, which keeps more than the head's.
    DecisionsUncommitted(String),
    /// This run keeps the resource, and a decisions file has this decision to the contrary.
    DecisionOverruled {
        decision: Decision,
        id: ResourceId,
    },
    /// Something cannot be compared, and the template references other resources than it did.
    OtherReferences,
    /// Something is deleted, and git cannot tell whether a merge has dropped it.
    ShallowClone,
    /// The record protects this, and an apply lifts that.
    Unprotected(ResourceId),
    /// The user protects these declared resources, and no record does so yet.
    ProtectionUnstored(Vec<ResourceId>),
    /// This resource is to be detached, and a template still declares it.
    DetachedLater(ResourceId),
    /// A range of commits plans no workload, and comes with a decision about this resource.
    DecisionUnreached(ResourceId),
    /// The user detaches this resource, which `owner` has and no planned workload has.
    DetachOfAnothers {
        id: ResourceId,
        owner: Owner,
    },
    /// This resource must be absent, and a template needs it or it cannot be deleted.
    AbsentButNeeded(ResourceId),
    /// A destroy found nothing for these workloads, each with its scope.
    NothingFound(Vec<(String, ResourceId)>),
    /// Part of the history of the deployment with this name is lost.
    EvidencePartial(String),
    /// The history of these scopes could not be read.
    OwnersUnread(Vec<ResourceId>),
    /// The subscription has too many groups to search them all for other owners.
    OwnersUnsearched {
        subscription: ResourceId,
        groups: usize,
    },
    /// A run searches the untouched groups of this subscription only after its deployment.
    OwnersSearchedLater(ResourceId),
    /// A clean-up has too many subscriptions in reach to search them all for other owners.
    OtherSubscriptionsUnsearched,
    /// The scope's history has so many entries that ARM will soon prune it.
    HistoryPruning {
        scope: ResourceId,
        length: usize,
    },
    /// The workload is deployed through this stack.
    StackUpdate(ResourceId),
    /// It stays, but leaves this stack and so its deny settings.
    StackDenyLifted(ResourceId),
    DeploymentRunning,
    /// Another run is unfinished. This is the stop that it causes.
    UnfinishedRun(Box<Stop>),
    /// What ARM's what-if and `validate` make of the same deployment.
    CrossCheck(Box<CrossCheck>),
}

/// What a soft delete has left under a name.
#[derive(Clone, Debug, PartialEq)]
pub enum Remains {
    /// Of this very resource, under this id.
    Purgeable(ResourceId),
    /// Of this very resource, with purge protection.
    Protected,
    /// Of a resource in another group.
    OfAnother,
}

/// Why a read gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// The host has not run the query yet.
    NotAsked,
    /// The record has its name sealed, and the list that would show it could not be read.
    NameSealed,
    /// Azure's own code and message.
    Refused(String),
}

/// A management lock.
#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    pub id: ResourceId,
    /// What it is set on. It also guards all that lies in that.
    pub on: ResourceId,
    /// `CanNotDelete` or `ReadOnly`, as Azure spells it.
    pub level: String,
}

impl Lock {
    /// Whether it forbids writes as well as deletes.
    pub fn forbids_writes(&self) -> bool {
        self.level.eq_ignore_ascii_case("ReadOnly")
    }
}

impl Warning {
    /// Its stable code, which several variants may share.
    pub fn code(&self) -> WarningCode {
        match self {
            Self::Gap { .. }
            | Self::BaseUnusable { .. }
            | Self::IncompleteHoldsDeletes
            | Self::UnreachedFile { may_hold_moved: true, .. } => WarningCode::Incomplete,
            Self::UnreachedFile { .. } => WarningCode::UnreachedFile,
            Self::LeftOut { was_broken: true, .. } => WarningCode::BrokenInBase,
            Self::LeftOut { .. } => WarningCode::FailedEntry,
            Self::Note(note) => note.code.clone(),
            Self::UnnamedRemoval { .. } => WarningCode::UnnamedRemoval,
            Self::ReadFailed(_) | Self::ReferenceUnread(_) => WarningCode::ReadFailed,
            Self::ReferenceAbsent => WarningCode::ReferenceAbsent,
            Self::Incomparable { .. } => WarningCode::Incomparable,
            Self::SecretsDeployed { .. } | Self::OtherReferences => WarningCode::SecretsDeployed,
            Self::ShallowClone => WarningCode::ShallowClone,
            Self::BodiesDropped { .. } => WarningCode::BodiesDropped,
            Self::OtherOwner(_) => WarningCode::OtherOwner,
            Self::OtherInput { .. } => WarningCode::OtherInput,
            Self::IgnoredOverwritten(_) => WarningCode::IgnoredOverwritten,
            Self::FixedProperty(_) => WarningCode::FixedProperty,
            Self::InlineAndSeparate { .. } => WarningCode::InlineAndSeparate,
            Self::PolicyParameters { .. } => WarningCode::PolicyParameters,
            Self::SoftDeletedName { .. } => WarningCode::SoftDeletedName,
            Self::DuplicateAssignment { .. } => WarningCode::DuplicateAssignment,
            Self::Locked(_) => WarningCode::Locked,
            Self::LocksRecord => WarningCode::LocksRecord,
            Self::Denied(_) => WarningCode::Denied,
            Self::MissingPermission(_) => WarningCode::MissingPermission,
            Self::DecisionsOutdated(_) => WarningCode::DecisionsOutdated,
            Self::DecisionsUncommitted(_) => WarningCode::DecisionsUncommitted,
            Self::DecisionOverruled { .. } => WarningCode::DecisionOverruled,
            Self::Unprotected(_) => WarningCode::Unprotected,
            Self::ProtectionUnstored(_) => WarningCode::ProtectionUnstored,
            Self::DetachedLater(_) => WarningCode::DetachedLater,
            Self::DecisionUnreached(_) | Self::DetachOfAnothers { .. } => {
                WarningCode::UnmatchedDecision
            }
            Self::AbsentButNeeded(_) => WarningCode::AbsentButNeeded,
            Self::NothingFound(_) => WarningCode::NothingFound,
            Self::UnmatchedDecision { .. } | Self::UnmatchedIgnore { .. } => {
                WarningCode::UnmatchedDecision
            }
            Self::NothingToPurge(_) => WarningCode::NothingToPurge,
            Self::GroupIgnored(_) => WarningCode::GroupIgnored,
            Self::UnknownOption(_) => WarningCode::UnknownOption,
            Self::ConsentNarrowsNothing { .. } => WarningCode::ConsentNarrowsNothing,
            Self::EvidencePartial(_) => WarningCode::EvidencePartial,
            Self::OwnersUnread(_)
            | Self::OwnersUnsearched { .. }
            | Self::OwnersSearchedLater(_)
            | Self::OtherSubscriptionsUnsearched => WarningCode::OwnersUnread,
            Self::HistoryPruning { .. } => WarningCode::HistoryPruning,
            Self::StackUpdate(_) => WarningCode::StackUpdate,
            Self::StackDenyLifted(_) => WarningCode::StackDenyLifted,
            Self::DeploymentRunning => WarningCode::DeploymentRunning,
            Self::UnfinishedRun(_) => WarningCode::UnfinishedRun,
            Self::CrossCheck(finding) => finding.code(),
        }
    }

    /// Whether the apply is expected to fail or to lose something, or the plan to be missing
    /// something. A plan with such a warning never says "No changes".
    pub fn is_severe(&self) -> bool {
        match self {
            Self::Note(note) => note.severe,
            Self::LeftOut { was_broken, .. } => !was_broken,
            Self::CrossCheck(finding) => matches!(**finding, CrossCheck::Disagrees { .. }),
            Self::IncompleteHoldsDeletes
            | Self::UnnamedRemoval { .. }
            | Self::ReferenceUnread(_)
            | Self::ReferenceAbsent
            | Self::SecretsDeployed { .. }
            | Self::OtherReferences
            | Self::BodiesDropped { .. }
            | Self::ShallowClone
            | Self::OtherOwner(_)
            | Self::OtherInput { .. }
            | Self::Incomparable { .. }
            | Self::OwnersUnread(_)
            | Self::OwnersUnsearched { .. }
            | Self::OwnersSearchedLater(_)
            | Self::OtherSubscriptionsUnsearched
            | Self::HistoryPruning { .. }
            | Self::NothingToPurge(_)
            | Self::DetachedLater(_)
            | Self::ProtectionUnstored(_)
            | Self::DecisionUnreached(_)
            | Self::DetachOfAnothers { .. }
            | Self::GroupIgnored(_)
            | Self::UnknownOption(_)
            | Self::ConsentNarrowsNothing { .. }
            | Self::UnmatchedDecision { .. }
            | Self::UnmatchedIgnore { .. }
            | Self::StackUpdate(_)
            | Self::DecisionsOutdated(_)
            | Self::DecisionsUncommitted(_)
            | Self::DecisionOverruled { .. }
            | Self::DeploymentRunning => false,
            Self::Gap { .. }
            | Self::BaseUnusable { .. }
            | Self::UnreachedFile { .. }
            | Self::ReadFailed(_)
            | Self::IgnoredOverwritten(_)
            | Self::FixedProperty(_)
            | Self::InlineAndSeparate { .. }
            | Self::PolicyParameters { .. }
            | Self::SoftDeletedName { .. }
            | Self::DuplicateAssignment { .. }
            | Self::Locked(_)
            | Self::LocksRecord
            | Self::Denied(_)
            | Self::MissingPermission(_)
            | Self::AbsentButNeeded(_)
            | Self::Unprotected(_)
            | Self::NothingFound(_)
            | Self::EvidencePartial(_)
            | Self::StackDenyLifted(_)
            | Self::UnfinishedRun(_) => true,
        }
    }
}
