//! What became of a plan: the state of each change during a run, and after it.

use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::stored::{self, FormatError, is_default};
use crate::{Action, ChangeId, Plan};

pub const RECEIPT_VERSION: u32 = 1;
pub const JOURNAL_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub version: u32,
    pub run: String,
    /// Seconds since the Unix epoch.
    pub started_at: u64,
    pub finished_at: Option<u64>,
    /// Nothing was left undone.
    pub succeeded: bool,
    /// Why the run stopped early. It can be resumed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stopped: Option<String>,
    pub deployments: Vec<DeploymentResult>,
    /// The outputs of all the deployments together.
    pub outputs: Map<String, Value>,
    /// One for each change of the plan, in the same order.
    pub results: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentResult {
    pub id: ResourceId,
    /// `Running`, `Succeeded`, `Failed` or `Cancelled`.
    pub state: State,
    #[serde(default, skip_serializing_if = "is_default")]
    pub correlation_id: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Map<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub errors: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: ChangeId,
    pub action: Action,
    pub state: State,
    /// What is happening or has happened, in a sentence.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<Failure>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub waiting_on: Option<ResourceId>,
    /// Seconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub started_at: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub finished_at: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Pending,
    Running,
    /// Azure says that it is in use or busy, and we try again for a bounded time.
    Retrying,
    /// Created or updated.
    Succeeded,
    /// There was nothing to do.
    Skipped,
    /// The run ended before it came to this.
    Cancelled,
    Deleted,
    Unconfirmed,
    AlreadyGone,
    Detached,
    Held,
    Blocked,
    Dropped,
    Failed,
    WaitingOn,
}

/// Azure's innermost cause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    pub code: String,
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "is_default")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub correlation_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub resource: Option<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Location>,
}

/// A run that has not ended, as a host stores it to resume without a second review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    pub version: u32,
    /// The ARM origin that the run talks to. It resumes nowhere else.
    pub endpoint: String,
    pub plan: Plan,
    pub receipt: Receipt,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "camelCase")]
pub enum Event {
    /// What the run is busy with, such as "Deploying main".
    Phase {
        label: String,
    },
    Reading {
        done: usize,
        total: usize,
    },
    /// The change with this index in the reviewed plan has a new state.
    Change {
        index: usize,
        row: Box<Row>,
    },
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Retrying => "retrying",
            Self::Succeeded => "succeeded",
            Self::Skipped => "nothing to do",
            Self::Cancelled => "not done",
            Self::Deleted => "deleted",
            Self::Unconfirmed => "unconfirmed",
            Self::AlreadyGone => "already gone",
            Self::Detached => "detached",
            Self::Held => "held",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
            Self::Failed => "failed",
            Self::WaitingOn => "waiting on",
        }
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Running | Self::Retrying)
    }

    /// Whether nothing is left to do for this change.
    pub fn is_done(self) -> bool {
        use State::*;
        matches!(
            self,
            Succeeded | Skipped | Deleted | Unconfirmed | AlreadyGone | Detached | Dropped
        )
    }
}

impl Receipt {
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}

impl Journal {
    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        let journal: Self = stored::read("journal", JOURNAL_VERSION, text)?;
        Ok(Self { plan: journal.plan.checked()?, ..journal })
    }

    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}
