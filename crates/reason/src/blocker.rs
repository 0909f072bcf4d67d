//! What can stand in the way of a delete.

use armplan_format::{BlockerKind, Ending};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use strum::IntoStaticStr;

use crate::{Doubt, Hold, Keeping, Lock, Unread};

/// Why a delete does not run. `id` is the other resource that it is about, never the deleted one.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Blocker {
    /// Part of the input could not be planned.
    Incomplete,
    /// The user has switched deletes off.
    NoDelete,
    /// The template declares a resource with an unknown name, which could be this one. With
    /// `may_be_replaced`, any other name would make that a replacement.
    Unsettled {
        may_be_replaced: bool,
    },
    /// The template references a resource with an unknown name, which could be this one.
    MayBeReferenced,
    /// This template, which is not planned and cannot be evaluated whole, could declare it.
    MayBeDeclaredElsewhere {
        path: String,
    },
    /// The record doubts that it is ours.
    Doubted(Doubt),
    /// Nothing shows who created it, and a wrong delete would cost much.
    UnknownOrigin {
        risk: Risk,
        /// The plan is offline, and an apply asks for no consent if the record shows it as created.
        may_lapse: bool,
    },
    /// Only the deployment told its name, and it lies in `holder`, which the workload did not make.
    NamedLate {
        holder: ResourceId,
    },
    /// Its declaration has moved to or from a module, and this condition switches it off there.
    MovedBehindCondition(Location),
    /// This file, which its template does not read, has gained what may be its declaration.
    SeemsMoved {
        path: String,
    },
    /// The copy `to` of the same loop now gets its settings, so it may be another item that left.
    Shifted {
        to: ResourceId,
    },
    /// A commit protects or detaches `id`, which this delete touches, and that is not read.
    KeptInCommit {
        id: ResourceId,
    },
    /// The user has newly protected or detached `id`, which may be another stage's copy of it.
    KeptElsewhere {
        id: ResourceId,
    },
    /// It lies in `id`, which is detached as adopted, and may not have been meant to leave.
    InDoubtedAdopted {
        id: ResourceId,
    },
    /// It holds data, and this other workload's template references it.
    UsedByWorkload {
        workload: String,
    },
    /// It only seems left behind, and has this at risk or cannot show that it is idle.
    OnlyPicked(Option<Risk>),
    /// The record has it from other input than the one being planned.
    OtherEntryFile {
        workload: String,
        other: OtherInput,
        in_destroy: bool,
    },
    /// The template would keep it, had these not changed.
    OtherSurroundings {
        changed: Vec<Surrounding>,
        in_destroy: bool,
    },
    /// Its workload ends in a way that may be an accident.
    EndInDoubt(Ending),
    /// The template might keep it, if Azure said otherwise of these, or of the tenant.
    RestsOnAzure {
        read: Vec<ResourceId>,
    },
    /// A destroy has no template, and a workload of the same name lies in this narrower scope.
    Namesake {
        scope: ResourceId,
    },
    /// An earlier run has held it, and the user has not decided since.
    HeldEarlier(Hold),
    /// It was deployed from a commit whose work the planned files lack.
    FromOtherCommit {
        commit: String,
    },
    /// It holds data, and was deployed from a commit that a shallow clone cannot trace.
    FromUnfetched {
        commit: String,
    },
    /// It holds data, and git cannot show whether anyone has removed it.
    GitRefuses(GitRefusal),
    /// It was deployed from changes on top of this commit, which no commit is known to have.
    FromUncommitted {
        commit: String,
    },
    /// The same, where a stash or another branch may have those changes now.
    Shelved,
    /// It was deployed from files that had no commit, and the planned ones are a checkout's.
    FromOutsideGit,
    /// Resolving this merge has dropped lines that may have declared it.
    DroppedInMerge {
        merge: String,
    },
    /// This commit builds on the files, and undoes what may have removed it.
    PutBackLater {
        commit: String,
    },
    /// This rebased commit or revert takes out what may have brought it, and is of older work.
    DroppedInConflict {
        commit: String,
    },
    /// This merge has brought the edits that take it away, from a side that never had it.
    UnseenInMerge {
        merge: String,
    },
    /// The working tree's copy of this file has lines again that the planned commits remove.
    PutBack {
        path: String,
    },
    /// A template still names `id`, which is this very resource or leaves with it and holds it.
    StillNamed {
        id: ResourceId,
        by: Naming,
    },
    /// A file that it came from is empty, as after a failed build or copy.
    BlankTemplate,
    /// One template declares `id`, of the same type, twice. One of the two may have been this.
    DeclaredTwice {
        id: ResourceId,
    },
    /// The template references `by`, which does not exist and is spelt nearly as this.
    MayBeMeant {
        by: ResourceId,
    },
    /// It leaves only because the optional resource `id` is missing, as after a typo.
    NotFound {
        id: ResourceId,
    },
    /// A key at one of these places overrules an earlier one, which may have kept it.
    RepeatedKey(Vec<Location>),
    /// In these parameters or data files, a word has given way to one that is a slip away.
    Mistyped(Vec<String>),
    /// This parameter has just been given its name, as if to use it instead of making it.
    NewlyNamedBy {
        parameter: String,
    },
    /// The destroy was given this group, which narrows nothing, and it lies elsewhere.
    OutsideGroup {
        group: String,
    },
    /// It is the record's, and the destroy names a deployment or a series that wrote little of it.
    BesideEvidence {
        evidence: String,
    },
    /// The workload that is destroyed looks like a second name for this one.
    SecondName {
        of: String,
    },
    /// It holds data, and lies in something that is protected.
    InProtected {
        id: ResourceId,
    },
    /// It holds data, and lies in this group, which the user detaches.
    InDetached {
        id: ResourceId,
    },
    /// It holds data, and lies in this, which the template used to declare and now only uses.
    InHandedOver {
        id: ResourceId,
    },
    /// This resource names it by id, and leaves the workload protected or detached.
    UsedByKept {
        id: ResourceId,
    },
    /// The template has `by` in its place, and what it holds would not move there.
    Replaced {
        by: ResourceId,
        risk: Risk,
    },
    /// It lies in something that is replaced, and to whose delete the user has not consented.
    InReplaced {
        id: ResourceId,
    },
    /// Its body names something that is replaced and held, so it may be the way to that one's data.
    UsesReplaced {
        id: ResourceId,
    },
    /// Another workload has detached it or, with `held`, something in it, so that it would stay.
    KeptByOther {
        workload: String,
        held: Option<ResourceId>,
    },

    /// The resource itself could not be read.
    Unreadable(Unread),
    /// One of its lists of children or extensions could not be read.
    ContentsUnreadable(Unread),
    /// Its soft-deleted remains, which are to be purged, could not be read.
    RemainsUnreadable(Unread),

    /// It would take along these, which someone else made or which the workload has detached.
    ForeignContents {
        ids: Vec<ResourceId>,
        are_all_detached: bool,
    },
    HoldsProtected {
        id: ResourceId,
    },
    HoldsDetached {
        id: ResourceId,
    },
    /// Someone else has a claim to it or, with `held`, to something in it.
    OtherOwner {
        owner: Owner,
        held: Option<ResourceId>,
    },
    Locked(Lock),
    /// The deny assignment `id`, which is shown as `name`.
    Denied {
        id: ResourceId,
        name: String,
    },
    /// A `denyAction` policy guards it or, in a group, this member.
    DeniedByPolicy {
        policy: Box<crate::PolicyName>,
        member: Option<ResourceId>,
    },

    /// `id` stays, and uses it.
    UsedBy {
        id: ResourceId,
    },
    /// Its own body says that it is attached or has apps, and does not say to or of what.
    NotIdle,
    /// The template of this workload references it.
    ReferencedBy {
        workload: String,
    },
    /// It is what a soft delete has left, and Azure lets nobody purge it.
    PurgeProtected,
    /// The deployment itself deletes it, and these, which use it, only go afterwards.
    UsersGoLater(Vec<ResourceId>),

    /// An inline child that the user protects or detaches. `parent` is the name of what lists it.
    InlineKept {
        parent: String,
    },
    /// An inline child that the template still needs.
    InlineNeeded {
        parent: String,
        why: Keeping,
    },
    /// The parent's list has names that are not known yet.
    InlineUnknown {
        parent: String,
    },
    /// The body of `parent` still has it under `key`, where it declares nothing.
    InlineMisplaced {
        parent: String,
        key: String,
    },
    /// The parent's PUT deletes a child that is declared as a resource of its own.
    InlineApart {
        parent: String,
    },
    /// An inline child that someone else made.
    InlineForeign {
        parent: String,
    },

    /// Its `deleteOption` would take along something that must stay.
    DragsNeeded {
        id: ResourceId,
    },
    /// Its `deleteOption` would take along something whose own delete does not run.
    DragsBlocked {
        id: ResourceId,
    },
    /// It holds something whose own delete does not run.
    HoldsBlocked {
        id: ResourceId,
    },
    /// A delete that must come first does not run.
    FollowsBlocked {
        id: ResourceId,
    },
    /// It is a lock on something whose delete does not run.
    GuardsBlocked {
        id: ResourceId,
    },
    /// It goes only with `holder`, whose delete has this blocker.
    OfHolder {
        holder: ResourceId,
        blocker: Box<Blocker>,
    },
}

/// The input that a record has a resource from, as far as it differs from the one being planned.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherInput {
    pub file: String,
    /// The template that this file named, where the present input names another.
    pub template: Option<String>,
    pub is_of_other_project: bool,
    /// Its files and values are the present ones, and only the resources' ids tell the two apart.
    pub differs_only_in_ids: bool,
    /// There is no present input, and the record has others beside this one.
    pub is_one_of_several: bool,
    pub parameter_files: Vec<String>,
    /// The values that it had, of the parameters that now have others.
    pub values: Vec<(String, serde_json::Value)>,
    /// The parameters that it was given, and that are now left to a default or to a file.
    pub omitted: Vec<String>,
    /// The environment variables that it had, and that are not set now.
    pub unset_variables: Vec<String>,
    /// A word that tells the present input from it, such as `dev`.
    pub suggestion: Option<String>,
}

/// Where a template names a resource that it neither declares nor references.
#[derive(Clone, Debug, PartialEq)]
pub enum Naming {
    /// The body of the declared resource with this name has the host of its data, or its id within
    /// a longer text.
    Body(String),
    /// The properties of the declared resource with this name have its bare name.
    Setting(String),
    /// The output with this name has its id, that host or that name.
    Output(String),
    /// It is a vault, and a parameter takes a secret from it.
    Secret,
    /// This declared resource may be the same one, under another id.
    Alias(ResourceId),
    /// It is a setting, and the body of its parent has the same one at this path.
    Property { parent: String, path: String },
}

/// Something that is not as the record notes it, although no file was edited.
#[derive(Clone, Debug, PartialEq)]
pub enum Surrounding {
    DeploymentName { then: String },
    Location { then: String },
    GroupTag { group: ResourceId, key: String },
    Spelling { then: String },
    Deployer { then: String },
    Value { name: String, then: serde_json::Value },
    TypedOver { name: String },
    // A parameter whose earlier value the record lacks.
    Unnoted { name: String },
    NewParameter { name: String },
    // A member or a module's parameter that is looked for only now, and is missing.
    NewOptional { name: String },
    // A member that is missing from an object which has not got smaller.
    RenamedMember { name: String },
    // A word that is compared only now, and may be meant for the value that it does not match.
    NewWord { word: String },
    // A new parameter file, which the values may have moved to.
    StageFile { path: String },
}

impl Surrounding {
    /// Whether it is a parameter's value.
    pub fn is_value(&self) -> bool {
        matches!(self, Self::Value { .. } | Self::TypedOver { .. }) || self.is_unnoted()
    }

    /// Whether it is a parameter whose earlier value is not known.
    pub fn is_unnoted(&self) -> bool {
        matches!(
            self,
            Self::Unnoted { .. }
                | Self::NewParameter { .. }
                | Self::NewOptional { .. }
                | Self::RenamedMember { .. }
                | Self::NewWord { .. }
                | Self::StageFile { .. }
        )
    }
}

/// Why git does not answer for a repository.
#[derive(Clone, Debug, PartialEq)]
pub enum GitRefusal {
    /// It cannot be run, or refuses the folder.
    Fails,
    /// The clone lacks the earlier texts of the files.
    PartialClone,
}

/// What makes a wrong delete costly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    IsGroup,
    HoldsData,
    /// It is no store of data, or not known to be one, but may have what its template has not.
    MayHoldState,
}

/// Someone else with a claim to a resource.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// Its record has the resource.
    Workload {
        name: String,
        scope: ResourceId,
    },
    /// Its record protects the resource.
    Protector {
        workload: String,
    },
    /// Its record lies in the resource, which is its scope.
    RecordOf {
        workload: String,
    },
    Stack(ResourceId),
    /// Another tool's deployment wrote it after we did, or may have made it.
    Deployment(ResourceId),
}

impl Blocker {
    /// The broad kind, which also says whether it is a hold or a fact in Azure.
    pub fn kind(&self) -> BlockerKind {
        match self {
            Self::Incomplete => BlockerKind::Incomplete,
            Self::NoDelete => BlockerKind::NoDelete,
            Self::Unsettled { .. } => BlockerKind::Unsettled,
            Self::OtherEntryFile { .. }
            | Self::OtherSurroundings { .. }
            | Self::FromOtherCommit { .. }
            | Self::FromUnfetched { .. }
            | Self::GitRefuses(_)
            | Self::FromUncommitted { .. }
            | Self::Shelved
            | Self::FromOutsideGit
            | Self::DroppedInMerge { .. }
            | Self::DroppedInConflict { .. }
            | Self::PutBackLater { .. }
            | Self::UnseenInMerge { .. }
            | Self::PutBack { .. }
            | Self::EndInDoubt(_)
            | Self::RestsOnAzure { .. }
            | Self::Namesake { .. }
            | Self::HeldEarlier(Hold::Accepted | Hold::OtherInput | Hold::LostInMerge) => {
                BlockerKind::OtherEntryFile
            }
            Self::MayBeReferenced
            | Self::HeldEarlier(_)
            | Self::BlankTemplate
            | Self::StillNamed { .. }
            | Self::DeclaredTwice { .. }
            | Self::MayBeMeant { .. }
            | Self::NotFound { .. }
            | Self::RepeatedKey(_)
            | Self::Mistyped(_)
            | Self::NewlyNamedBy { .. }
            | Self::InProtected { .. }
            | Self::InDetached { .. }
            | Self::InHandedOver { .. }
            | Self::UsedByKept { .. }
            | Self::Replaced { .. }
            | Self::InReplaced { .. }
            | Self::MayBeDeclaredElsewhere { .. }
            | Self::Doubted(_)
            | Self::UnknownOrigin { .. }
            | Self::NamedLate { .. }
            | Self::SeemsMoved { .. }
            | Self::MovedBehindCondition(_)
            | Self::InDoubtedAdopted { .. }
            | Self::KeptInCommit { .. }
            | Self::KeptElsewhere { .. }
            | Self::Shifted { .. }
            | Self::UsedByWorkload { .. }
            | Self::UsesReplaced { .. }
            | Self::OnlyPicked(_)
            | Self::OutsideGroup { .. }
            | Self::BesideEvidence { .. }
            | Self::SecondName { .. }
            | Self::InlineMisplaced { .. }
            | Self::InlineApart { .. }
            | Self::InlineUnknown { .. } => BlockerKind::NeedsConsent,
            Self::Unreadable(_) | Self::ContentsUnreadable(_) | Self::RemainsUnreadable(_) => {
                BlockerKind::Unreadable
            }
            Self::ForeignContents { .. } | Self::InlineForeign { .. } => {
                BlockerKind::ForeignContents
            }
            Self::HoldsProtected { .. } | Self::InlineKept { .. } => BlockerKind::Protected,
            Self::OtherOwner { .. } | Self::KeptByOther { .. } => BlockerKind::OtherOwner,
            Self::Locked(_) => BlockerKind::Lock,
            Self::Denied { .. } | Self::DeniedByPolicy { .. } | Self::PurgeProtected => {
                BlockerKind::Deny
            }
            Self::HoldsDetached { .. }
            | Self::UsedBy { .. }
            | Self::NotIdle
            | Self::ReferencedBy { .. }
            | Self::UsersGoLater(_)
            | Self::InlineNeeded { .. }
            | Self::DragsNeeded { .. }
            | Self::DragsBlocked { .. }
            | Self::HoldsBlocked { .. }
            | Self::FollowsBlocked { .. }
            | Self::GuardsBlocked { .. } => BlockerKind::InUse,
            Self::OfHolder { blocker, .. } => blocker.kind(),
        }
    }
}
