//! How Azure differs from what each workload last applied. This is sent, but never stored.

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::stored::{self, is_default};
use crate::{Difference, Gap};

/// The workloads that have their records in a scope, or in a scope below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Drift {
    pub workloads: Vec<WorkloadDrift>,
    /// The histories and the resources that could not be read. They may hide drift.
    pub unread: Vec<Gap>,
}

/// One workload, held against its record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadDrift {
    pub name: String,
    pub scope: ResourceId,
    /// How many resources it has.
    pub resources: usize,
    /// Its last run first, and then any other that has not finished.
    pub runs: Vec<RunSummary>,
    pub drifted: Vec<Drifted>,
    /// Those that have no read, that could not be read, or of which the record has no body.
    pub uncompared: Vec<ResourceId>,
    /// How many differences lie in paths that others own.
    pub ignored: usize,
    /// How many values Azure does not give back, such as secrets and a site's `siteConfig`.
    pub unseen: usize,
}

/// A run that has stored a workload's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    /// Seconds since the Unix epoch.
    pub started_at: u64,
    /// The user's name, where the token had one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub by: Option<String>,
    pub state: RunState,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    Finished,
    /// It has finished, and the workload's latest deployment has failed.
    Failed,
    /// It was cancelled, or met an error, before it had tried everything.
    Stopped,
    /// It is under way, or was cut off.
    Unfinished,
}

/// A resource that has changed in Azure since it was last applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Drifted {
    pub id: ResourceId,
    /// It is no longer there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted: bool,
    /// In each, `before` is what Azure has now, and `after` what was applied.
    pub diff: Vec<Difference>,
}

impl Drift {
    /// Whether any resource has drifted.
    pub fn has_drift(&self) -> bool {
        self.workloads.iter().any(|workload| !workload.drifted.is_empty())
    }

    /// The text that `drift --output json` prints.
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}
