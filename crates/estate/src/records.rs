//! Finds a workload's record in its scope's deployment history. Each run stores it as a deployment
//! of its own, with no resources; `armplan_run::Store` does the writing.

use std::collections::BTreeSet;

use armplan_azure::{ArmError, Client, Deployment, deployment_id};
use armplan_format::record::{self as stored, Run};
use armplan_plan::{History, Record};
use armplan_reason::RunError;
use armplan_resource::{ResourceId, short_digest};

use crate::history::{history, lists_of};
use crate::{Error, Waiting, reconcile, record_file};

pub(crate) const NAME_PREFIX: &str = "armplan-record-";
/// The deployment's parameter that holds the packed record, as an array of chunks.
pub const RECORD_PARAMETER: &str = "record";

/// Above 700 entries ARM prunes a history down to 600. People then remove some more by hand.
const MAYBE_PRUNED_FROM: usize = 500;
/// In a shorter history, a record has hundreds of deployments to go.
const RENEWED_FROM: usize = 100;

/// The names of the deployments that hold one workload's records.
#[derive(Clone)]
pub struct RecordNames {
    pub scope: ResourceId,
    pub workload: String,
    /// A workload's name may be longer, or have other characters, than a deployment's can.
    prefix: String,
}

/// What a scope's history held of one workload when it was read.
#[derive(Clone)]
pub struct StoredRecords {
    pub names: RecordNames,
    /// The records that no other replaces, oldest first. More than one is a fork.
    pub heads: Vec<Record>,
    /// The id of each run that has a record there, with the deployment that holds it.
    pub deployments: Vec<(String, ResourceId)>,
    /// Where those deployments lie. Above a resource group, each needs a location.
    pub location: Option<String>,
    /// How many deployments the scope's history has.
    pub history_length: usize,
    /// How many of those are newer than the workload's record. ARM prunes the oldest first.
    pub newer_deployments: usize,
}

/// A workload's record, brought up to date.
pub struct CurrentRecord {
    /// With any forks merged. There is none if none is stored.
    pub record: Option<Record>,
    /// A deployment of an earlier run is still running, so the record may yet change.
    pub is_deploying: bool,
}

impl RecordNames {
    /// Those of the workload with this name, in any case.
    pub fn new(scope: &ResourceId, workload: &str) -> Self {
        let prefix = format!("{NAME_PREFIX}{}-", short_digest(&workload.to_lowercase()));
        Self { scope: scope.clone(), workload: workload.into(), prefix }
    }

    /// The deployment in which a run stores its record.
    pub fn of_run(&self, run: &str) -> Result<ResourceId, ArmError> {
        deployment_id(&self.scope, &format!("{}{run}", self.prefix))
    }

    /// Whether a deployment holds a record of this workload.
    pub fn has(&self, deployment: &Deployment) -> bool {
        deployment.id.name().to_lowercase().starts_with(&self.prefix)
    }
}

impl StoredRecords {
    /// Those of a workload that has none.
    pub fn none(scope: &ResourceId, workload: &str) -> Self {
        Self {
            names: RecordNames::new(scope, workload),
            heads: Vec::new(),
            deployments: Vec::new(),
            location: None,
            history_length: 0,
            newer_deployments: 0,
        }
    }

    /// Also returns the scope's history, which comes with the same lists.
    pub async fn read(
        client: &Client,
        scope: &ResourceId,
        workload: &str,
    ) -> Result<(Self, History), Error> {
        let (deployments, stacks) = lists_of(client, scope).await?;
        let mut found = Self { history_length: deployments.len(), ..Self::none(scope, workload) };
        let mut records = Vec::new();
        for deployment in deployments.iter().filter(|deployment| found.names.has(deployment)) {
            if deployment.is_being_forgotten() {
                // It says nothing any more. It is superseded all the same, in case it stays.
                let run = deployment.id.name().get(found.names.prefix.len()..).unwrap_or_default();
                found.deployments.push((run.to_owned(), deployment.id.clone()));
                continue;
            }
            let record = unpack(deployment)?;
            found.deployments.push((record.run.id.clone(), deployment.id.clone()));
            found.location = found.location.take().or(deployment.location().map(str::to_owned));
            records.push(record);
        }
        let own = deployments.iter().filter(|deployment| found.names.has(deployment));
        let written_at = own.filter_map(Deployment::changed_at).max();
        found.newer_deployments =
            deployments.iter().filter(|it| it.changed_at() > written_at).count();
        found.heads = heads(records);
        Ok((found, history(&deployments, stacks.as_deref())))
    }

    /// Takes in what each head's pending deployment did, and merges the heads.
    pub async fn current(&self, client: &Client, waiting: Waiting) -> Result<CurrentRecord, Error> {
        let mut current = CurrentRecord { record: None, is_deploying: false };
        for mut head in self.heads.iter().rev().cloned() {
            current.is_deploying |= reconcile(client, &mut head, waiting).await?;
            match &mut current.record {
                Some(newer) => newer.merge_fork(head),
                None => current.record = Some(head),
            }
        }
        Ok(current)
    }

    /// Whether a record could have been here, and been pruned.
    pub fn may_have_been_pruned(&self) -> bool {
        self.history_length >= MAYBE_PRUNED_FROM
    }

    /// Whether storing the record again, though unchanged, would keep it from pruning for longer.
    pub fn should_be_renewed(&self) -> bool {
        !self.heads.is_empty() && self.newer_deployments > 0 && self.history_length >= RENEWED_FROM
    }

    /// The runs that have claimed the record and not finished. They may still be going on.
    pub fn unfinished(&self) -> impl Iterator<Item = &Run> {
        self.heads.iter().map(|record| &record.run).filter(|run| !run.finished)
    }
}

/// The record that a deployment holds.
pub fn unpack(deployment: &Deployment) -> Result<Record, RunError> {
    let chunks = deployment.parameter(RECORD_PARAMETER).as_array().into_iter().flatten();
    let packed: String = chunks.filter_map(|chunk| chunk.as_str()).collect();
    match stored::Record::unpack(&packed) {
        Ok(record) => Ok(record_file::open(record)),
        Err(cause) => Err(RunError::UnreadableRecord { deployment: deployment.id.clone(), cause }),
    }
}

/// The records that no other replaces, oldest first.
pub fn heads(mut records: Vec<Record>) -> Vec<Record> {
    let superseded: BTreeSet<String> =
        records.iter().flat_map(|record| record.run.supersedes.clone()).collect();
    records.retain(|record| !superseded.contains(&record.run.id));
    records.sort_by_key(|record| record.run.started_at);
    records
}
