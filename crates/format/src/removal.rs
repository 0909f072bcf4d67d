//! What a plan says about a resource that leaves its workload.

use armplan_resource::ResourceId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::stored::is_default;
use crate::{Decision, Remedy};

/// The details of a delete or a detach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    #[serde(default)]
    pub origin: Origin,
    /// When the workload first wrote it, in milliseconds since the Unix epoch by Azure's clock.
    /// That tells it from a later resource of the same id.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub since: Option<i64>,
    /// Why we take it to belong to the workload, for people.
    #[serde(default)]
    pub evidence: String,
    #[serde(default)]
    pub how: How,
    /// It, or something that goes with it, is of a type that holds data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds_data: bool,
    /// Its soft-deleted remains are purged too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub purge: bool,
    /// Everything that goes with it, apart from the plan's own deletes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes_along: Vec<Content>,
    /// What stays behind, or how long it can be restored, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The decisions that would change what happens to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offers: Vec<Decision>,
}

/// Whether a resource was there before its workload, from the safest to delete to the least.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Absent before the workload's first write.
    Created,
    /// The workload wrote it, but nothing shows who was first.
    #[default]
    Unknown,
    /// There before the workload's first write.
    Adopted,
}

/// By which request a resource goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum How {
    /// A DELETE, after the deployment has succeeded.
    #[default]
    Request,
    /// A DELETE, before the deployment.
    First,
    /// No request of its own: it goes when its parent is deleted.
    WithParent,
    /// No request of its own: the parent's PUT no longer lists it.
    ByPut,
    /// No request at all: a read found it gone.
    AlreadyGone,
}

/// A resource that goes along with a delete.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    pub id: ResourceId,
    pub maker: Maker,
}

/// Who made something that goes along with a delete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum Maker {
    /// Written inline in its parent, or detached from the workload.
    Workload,
    /// Azure itself, for the resource that is deleted.
    Azure,
    /// Someone else. It blocks the delete.
    Foreign,
    /// Someone else, and the user has included it.
    Included,
}

/// Something that stands in the way of a delete.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Blocker {
    pub kind: BlockerKind,
    /// Finer than `kind`: stable and in kebab case. Plans of early releases have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: String,
    /// For people. Its wording may change.
    pub message: String,
    /// The locks, contents or other resources that the message names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ids: Vec<ResourceId>,
    /// The decision that lifts it, made for each of `ids`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub remedy: Option<Decision>,
    /// Every way to lift it, that decision among them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remedies: Vec<Remedy>,
}

/// The broad kind of a blocker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum BlockerKind {
    /// Part of the input could not be planned, and could declare this resource.
    Incomplete,
    /// Something unknown in the new template could be this resource. A successful deployment
    /// settles it.
    Unsettled,
    /// The user must name it for deletion.
    NeedsConsent,
    /// The workload got it from other input than the one that is planned.
    OtherEntryFile,
    /// The user has switched deletes off.
    NoDelete,
    /// It, or what it holds, could not be read.
    Unreadable,
    /// It holds something that the user has chosen to keep.
    Protected,
    /// It would take along what someone else made.
    ForeignContents,
    /// Another workload, stack or deployment has a claim to it.
    OtherOwner,
    /// A management lock guards it.
    Lock,
    /// A deny assignment guards it.
    Deny,
    /// Something that stays still uses it, or lies inside it.
    InUse,
}

impl BlockerKind {
    /// A hold is our own caution; the others are facts in Azure.
    pub fn is_hold(self) -> bool {
        match self {
            Self::Incomplete
            | Self::Unsettled
            | Self::NeedsConsent
            | Self::OtherEntryFile
            | Self::NoDelete
            | Self::Unreadable => true,
            Self::Protected
            | Self::ForeignContents
            | Self::OtherOwner
            | Self::Lock
            | Self::Deny
            | Self::InUse => false,
        }
    }
}
