//! What became of a plan: the state of each change during a run, and after it.

use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::stored::{self, FormatError, is_default};
use crate::{Action, ChangeId, Plan, Remedy};

/// The newest version of a receipt.
pub const RECEIPT_VERSION: u32 = 1;
/// The newest version of a journal.
pub const JOURNAL_VERSION: u32 = 1;

/// What a run did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// The version of this format.
    #[ts(type = "1")]
    pub version: u32,
    /// The run's id, which it keeps when it is resumed.
    pub run: String,
    /// Seconds since the Unix epoch.
    pub started_at: u64,
    /// There is none while the run goes on.
    pub finished_at: Option<u64>,
    /// Nothing was left undone.
    pub succeeded: bool,
    /// Why the run stopped early, for people. Plan and apply again, with `takeOver`, to go on.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub stopped: Option<String>,
    /// The same as a stable code in kebab case.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub stopped_code: Option<String>,
    /// One for each deployment that the run started.
    pub deployments: Vec<DeploymentResult>,
    /// The outputs of all the deployments together.
    pub outputs: Map<String, Value>,
    /// One for each change of the plan, in the same order.
    pub results: Vec<Row>,
}

/// How one ARM deployment went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentResult {
    pub id: ResourceId,
    /// `running`, `succeeded`, `failed`, `cancelled` or, if it could not be read, `unconfirmed`.
    pub state: State,
    /// What Azure's support and its activity log know the deployment by.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub correlation_id: Option<String>,
    /// With secrets hidden.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Map<String, Value>,
    /// Why it did not succeed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub errors: Vec<Failure>,
}

/// How far one change of the plan has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: ChangeId,
    /// Present where `id` is not known.
    #[serde(default, rename = "type", skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub resource_type: Option<String>,
    /// What an unknown `id` came to, where the deployment's operations leave no doubt.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub written_as: Option<ResourceId>,
    /// As the reviewed plan had it.
    pub action: Action,
    pub state: State,
    /// What is happening or has happened, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub message: Option<String>,
    /// The same as a stable code in kebab case.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub message_code: Option<String>,
    /// Present when the state is `failed`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub error: Option<Failure>,
    /// The delete or the deployment whose failure keeps this one from starting.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub waiting_on: Option<ResourceId>,
    /// Seconds since the Unix epoch. What needed no request has none.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub started_at: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub finished_at: Option<u64>,
}

/// Where a change stands in a run. All but the first three are final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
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
    /// A read found it gone after our request.
    Deleted,
    /// Azure accepted the delete, and no read can tell how it ended; or a deployment succeeded, and
    /// none of its operations names this resource.
    Unconfirmed,
    /// It was not there.
    AlreadyGone,
    /// It is still in Azure, and the workload has forgotten it.
    Detached,
    /// Our own caution kept the request from being sent.
    Held,
    /// A fact in Azure kept the request from being sent.
    Blocked,
    /// The deployment turned out to write or to need it.
    Dropped,
    /// Azure refused.
    Failed,
    /// Something that had to happen first did not.
    WaitingOn,
}

/// One innermost cause of an error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    /// Azure's own code, as a rule.
    #[serde(default)]
    pub code: String,
    /// With the secrets that we know taken out.
    #[serde(default)]
    pub message: String,
    /// What to do about it, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub hint: Option<String>,
    /// What the user can do about it in armplan.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remedies: Vec<Remedy>,
    /// What Azure's support and its activity log know the request by.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub correlation_id: Option<String>,
    /// The resource that failed, where Azure names one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub resource: Option<ResourceId>,
    /// That resource's declaration or, inside a published module, the user's line that calls it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub source: Option<Location>,
    /// The names of the modules that it lies in, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub module: Vec<String>,
}

/// A run that has not ended, as a host stores it to resume without a second review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Journal {
    /// The version of this format.
    pub version: u32,
    /// The ARM origin that the run talks to. It resumes nowhere else.
    pub endpoint: String,
    /// The plan that the user reviewed.
    pub plan: Plan,
    /// The runs whose records this one began from. Journals of early releases do not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub based_on: Option<Vec<String>>,
    /// How far the run had come.
    pub receipt: Receipt,
}

/// News from a live plan or a run.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "event", rename_all = "camelCase")]
#[ts(rename = "Progress")]
pub enum Event {
    /// What the run is busy with, such as "Deploying main".
    Phase { label: String },
    /// So many reads of one round have been answered.
    Reading { done: usize, total: usize },
    /// The change with this index in the reviewed plan has a new state.
    Change { index: usize, row: Box<Row> },
}

impl State {
    /// Its name as the docs spell it.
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

    /// Whether this run will not touch the change again.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Running | Self::Retrying)
    }

    /// Whether nothing is left to do for the change, in this run or a later one.
    pub fn is_done(self) -> bool {
        matches!(
            self,
            Self::Succeeded
                | Self::Skipped
                | Self::Deleted
                | Self::Unconfirmed
                | Self::AlreadyGone
                | Self::Detached
                | Self::Dropped
        )
    }
}

impl Receipt {
    /// Whether a hold or a blocker has kept something from being done.
    pub fn has_held(&self) -> bool {
        self.results.iter().any(|row| matches!(row.state, State::Held | State::Blocked))
    }

    /// The text that `apply --output json` prints.
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}

impl Journal {
    /// Opens a journal of this or an earlier release.
    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        let journal: Self = stored::read("journal", JOURNAL_VERSION, text)?;
        Ok(Self { plan: journal.plan.opened()?, ..journal })
    }

    /// The text that a host stores.
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}
