//! The plan, as it is shown, stored and shared. It never holds a secret.
//!
//! In any JSON value here, `{"$unknown": cause}` is not known yet and `{"$secret": true}` is
//! hidden.

use std::rc::Rc;

use armplan_resource::{Cloud, IdError, ResourceId};
use armplan_syntax::Location;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::stored::{self, FormatError, is_default};
use crate::{Decision, Request};

pub const PLAN_VERSION: u32 = 1;
/// The first clause of the reason for what the new template has no trace of.
pub(crate) const REMOVED: &str = "removed from the template";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub version: u32,
    /// False when some part of a template could not be expanded. An incomplete plan deletes
    /// nothing.
    pub complete: bool,
    /// Whether Azure was read.
    pub live: bool,
    pub destroy: bool,
    /// Seconds since the Unix epoch.
    pub made_at: u64,
    pub cloud: Cloud,
    pub workloads: Vec<Workload>,
    /// Deletes stand in an order that is safe to run.
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<Warning>,
    /// What was asked, without secrets, so that an apply can plan again and compare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<Request>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    pub name: String,
    pub scope: ResourceId,
    /// The deployment's name.
    pub deployment: String,
    /// The template's path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    /// Whether an apply submits the template.
    pub deploys: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Delete,
    Detach,
    Update,
    Create,
    Read,
    Unchanged,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum ChangeId {
    Known(ResourceId),
    Unknown {
        #[serde(rename = "$unknown")]
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub id: ChangeId,
    pub action: Action,
    pub reason: String,
    /// What stands in the way of a delete. With any, it does not run.
    pub blockers: Vec<Blocker>,
    #[serde(rename = "type")]
    pub resource_type: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub api_version: Option<String>,
    /// An index into the plan's workloads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub workload: usize,
    /// Its condition is not known yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub maybe: bool,
    /// The names of the modules that it lies in, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub module: Vec<String>,
    /// The declaration or, for a delete, the condition that is now false.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Location>,
    /// Which resource of the expansion this is, for asking where a value came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: Option<String>,
    /// What ARM will PUT or, for a delete, what it last did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Option<Rc<Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub diff: Vec<Difference>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<Warning>,
    /// Indexes of the changes that must finish before this one starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Vec<usize>,
    /// For a delete or a detach.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removal: Option<Removal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    /// Such as `properties.subnets[web].properties.addressPrefix`; array items are named by their
    /// key.
    pub path: String,
    pub kind: DifferenceKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub before: Option<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Option<Value>,
    /// Why it is folded or cannot be compared, or what else to know.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DifferenceKind {
    /// The apply changes this.
    Change,
    /// It was changed in Azure since the last apply, and the apply changes it back.
    Drift,
    /// The new value is known only after other changes of this plan.
    Pending,
    /// There is no telling: a secret that Azure does not return, or a value such as `utcNow()`.
    Incomparable,
    /// It differs in form only. Views fold these away.
    Suppressed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Removal {
    pub origin: Origin,
    /// Why we take it to belong to the workload.
    pub evidence: String,
    pub how: How,
    #[serde(skip_serializing_if = "is_default")]
    pub holds_data: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub purge: bool,
    /// Everything that goes with it, apart from the plan's own deletes.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_along: Vec<Content>,
    /// What stays behind, how long it can be restored, or the command that can delete it.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The decisions that would change what happens to it.
    #[serde(skip_serializing_if = "is_default")]
    pub offers: Vec<Decision>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Absent before the workload's first write.
    Created,
    #[default]
    Unknown,
    /// There before the workload's first write.
    Adopted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    pub id: ResourceId,
    pub maker: Maker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Maker {
    /// Written inline in its parent, or detached from the workload.
    Workload,
    Azure,
    /// Someone else. It blocks the delete.
    Foreign,
    /// Someone else, and the user has included it.
    Included,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocker {
    pub kind: BlockerKind,
    pub message: String,
    /// The locks, contents or other resources that the message names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ids: Vec<ResourceId>,
    /// The decision that lifts it, made for each of `ids`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remedy: Option<Decision>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BlockerKind {
    Incomplete,
    /// Something unknown in the new template could be this resource. A successful deployment
    /// settles it.
    Unsettled,
    NeedsConsent,
    OtherEntryFile,
    NoDelete,
    Unreadable,
    Protected,
    ForeignContents,
    OtherOwner,
    Lock,
    Deny,
    /// Something that stays still uses it, or lies inside it.
    InUse,
}

impl BlockerKind {
    /// A hold is our own caution; the others are facts in Azure.
    pub fn is_hold(self) -> bool {
        use BlockerKind::*;
        matches!(
            self,
            Incomplete | Unsettled | NeedsConsent | OtherEntryFile | NoDelete | Unreadable
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    /// Stable and in kebab case.
    pub code: String,
    pub message: String,
    /// We expect the apply to fail, or to lose something.
    #[serde(default, skip_serializing_if = "is_default")]
    pub severe: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<Location>,
}

/// How many changes there are of each action. Deletes that are held or blocked count apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub delete: usize,
    pub blocked: usize,
    pub detach: usize,
    pub update: usize,
    pub create: usize,
    pub read: usize,
    pub unchanged: usize,
}

impl Plan {
    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        stored::read::<Self>("plan file", PLAN_VERSION, text)?.checked()
    }

    /// Refuses indexes that point nowhere, so that views can rely on them.
    pub(crate) fn checked(self) -> Result<Self, FormatError> {
        let sound = |change: &Change| {
            change.workload < self.workloads.len()
                && change.after.iter().all(|&index| index < self.changes.len())
        };
        match self.changes.iter().position(|change| !sound(change)) {
            None => Ok(self),
            Some(index) => Err(FormatError::Invalid {
                what: "plan file",
                cause: format!("change {index} points outside the plan"),
            }),
        }
    }

    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for change in &self.changes {
            *match change.action {
                Action::Delete if !change.blockers.is_empty() => &mut counts.blocked,
                Action::Delete => &mut counts.delete,
                Action::Detach => &mut counts.detach,
                Action::Update => &mut counts.update,
                Action::Create => &mut counts.create,
                Action::Read => &mut counts.read,
                Action::Unchanged => &mut counts.unchanged,
            } += 1;
        }
        counts
    }

    pub fn has_changes(&self) -> bool {
        self.changes.iter().any(|change| !matches!(change.action, Action::Read | Action::Unchanged))
    }

    /// Whether having no changes would mean that nothing changes.
    pub fn is_certain(&self) -> bool {
        self.complete && !self.warnings.iter().any(|warning| warning.severe)
    }

    pub fn has_deletes(&self) -> bool {
        self.changes.iter().any(|change| change.action == Action::Delete)
    }

    /// What the user must type to confirm, if the plan deletes anything.
    pub fn confirmation(&self) -> Option<&str> {
        let change = self.changes.iter().find(|change| change.action == Action::Delete)?;
        Some(&self.workloads[change.workload].deployment)
    }
}

impl Action {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::Detach => "detach",
            Self::Update => "update",
            Self::Create => "create",
            Self::Read => "read",
            Self::Unchanged => "unchanged",
        }
    }
}

impl ChangeId {
    pub fn known(&self) -> Option<&ResourceId> {
        match self {
            Self::Known(id) => Some(id),
            Self::Unknown { .. } => None,
        }
    }

    /// The name as a template writes it.
    pub fn name(&self) -> String {
        self.known().map_or_else(|| "(name not known yet)".into(), ResourceId::full_name)
    }
}

impl TryFrom<Value> for ChangeId {
    type Error = IdError;

    fn try_from(value: Value) -> Result<Self, IdError> {
        match value["$unknown"].as_str() {
            Some(cause) => Ok(Self::Unknown { cause: cause.into() }),
            None => ResourceId::parse(value.as_str().unwrap_or("")).map(Self::Known),
        }
    }
}

impl Change {
    pub fn new(
        id: ChangeId,
        resource_type: impl Into<String>,
        action: Action,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            id,
            action,
            reason: reason.into(),
            blockers: Vec::new(),
            resource_type: resource_type.into(),
            api_version: None,
            workload: 0,
            maybe: false,
            module: Vec::new(),
            source: None,
            address: None,
            body: None,
            diff: Vec::new(),
            warnings: Vec::new(),
            after: Vec::new(),
            removal: None,
        }
    }

    pub fn how(&self) -> How {
        self.removal.as_ref().map_or(How::Request, |removal| removal.how)
    }

    /// What has left the template stands in the older version, while a false condition stands in
    /// the present one.
    pub fn source_is_old(&self) -> bool {
        self.reason.split(';').next() == Some(REMOVED)
    }

    pub fn is_write(&self) -> bool {
        matches!(self.action, Action::Create | Action::Update)
    }

    pub fn purges(&self) -> bool {
        self.removal.as_ref().is_some_and(|removal| removal.purge)
    }

    /// Whether this is a delete that an apply will attempt: nothing is in its way but what the
    /// deployment settles.
    pub fn runs(&self) -> bool {
        self.action == Action::Delete
            && self.blockers.iter().all(|blocker| blocker.kind == BlockerKind::Unsettled)
    }
}

impl Blocker {
    pub(crate) fn new(kind: BlockerKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), ids: Vec::new(), remedy: None }
    }

    pub(crate) fn naming(self, ids: impl IntoIterator<Item = ResourceId>) -> Self {
        Self { ids: ids.into_iter().collect(), ..self }
    }

    pub(crate) fn lifted_by(self, decision: Decision, id: &ResourceId) -> Self {
        Self { remedy: Some(decision), ..self.naming([id.clone()]) }
    }
}

impl Warning {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), severe: false, source: None }
    }

    pub fn severe(code: &str, message: impl Into<String>) -> Self {
        Self { severe: true, ..Self::new(code, message) }
    }
}
