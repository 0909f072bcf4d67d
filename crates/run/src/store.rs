//! Keeps a workload's record in its scope's deployment history: one deployment for each run, with
//! no resources.
//!
//! There is no compare-and-swap. A run writes, then lists, and withdraws if it finds a record that
//! it had not read.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};

use armplan_azure::{ArmError, Client, Deployment, ErrorKind, Stack, Submission, deployment_id};
use armplan_plan::{History, PastDeployment, Record, Run};
use armplan_resource::ResourceId;
use futures::future::join_all;
use serde_json::json;
use uuid::Uuid;

use crate::RUN_TAG;
use crate::evidence::reconcile;

const NAME_PREFIX: &str = "armplan-record-";
const PARAMETER: &str = "record";
/// Below ARM's limit for one string.
const CHUNK_BYTES: usize = 100_000;

pub struct Store {
    scope: ResourceId,
    workload: String,
    /// The records that no other replaces, oldest first. More than one is a fork.
    heads: Vec<Record>,
    /// Every record deployment of the workload that was there when it was read, with its run's id.
    found: RefCell<Vec<(String, ResourceId)>>,
    /// Above a group, a deployment needs one.
    pub location: Option<String>,
    revision: Cell<u32>,
}

/// Unique without a random source, which a page's worker may lack: it mixes the time with a
/// counter.
pub fn new_run_id(client: &Client) -> String {
    static STARTED: AtomicU32 = AtomicU32::new(0);
    let seed = (client.clock().now(), STARTED.fetch_add(1, Ordering::Relaxed));
    format!("{:012x}", RandomState::new().hash_one(seed) >> 16)
}

pub fn is_record(deployment: &Deployment) -> bool {
    deployment.id.name().to_lowercase().starts_with(NAME_PREFIX)
}

fn name_prefix(workload: &str) -> String {
    let hash = Uuid::new_v5(&Uuid::NAMESPACE_URL, workload.to_lowercase().as_bytes());
    format!("{NAME_PREFIX}{}-", &hash.simple().to_string()[..12])
}

fn unpack(deployment: &Deployment) -> Result<Record, ArmError> {
    let chunks = deployment.parameter(PARAMETER).as_array().into_iter().flatten();
    Record::unpack(&chunks.filter_map(|chunk| chunk.as_str()).collect::<String>()).map_err(
        |error| {
            let message = format!("{} holds the workload's record, and {error}", deployment.id);
            ArmError::new(ErrorKind::Refused, "UnreadableRecord", message)
        },
    )
}

fn heads(mut records: Vec<Record>) -> Vec<Record> {
    let superseded: BTreeSet<String> =
        records.iter().flat_map(|record| record.run.supersedes.clone()).collect();
    records.retain(|record| !superseded.contains(&record.run.id));
    records.sort_by_key(|record| record.run.started_at);
    records
}

/// Who has deployed to a scope, from its lists.
pub fn history(deployments: &[Deployment], stacks: &[Stack]) -> History {
    let past = |deployment: &Deployment| PastDeployment {
        id: deployment.id.clone(),
        correlation_id: deployment.correlation_id().map(str::to_owned),
        ended_at: deployment.changed_at(),
        wrote: deployment.output_resources().collect(),
    };
    // The modules of a deployment that armplan started have no tag, but they share its correlation
    // id.
    let ours: BTreeSet<&str> = deployments
        .iter()
        .filter(|found| found.tag(RUN_TAG).is_some())
        .filter_map(Deployment::correlation_id)
        .collect();
    let others = deployments.iter().filter(|found| {
        !is_record(found) && !found.correlation_id().is_some_and(|id| ours.contains(id))
    });
    History {
        records: heads(
            deployments
                .iter()
                .filter(|found| is_record(found))
                .filter_map(|found| unpack(found).ok())
                .collect(),
        ),
        stacks: stacks
            .iter()
            .map(|stack| (stack.id.clone(), stack.resources().collect()))
            .collect(),
        deployments: others.map(past).collect(),
        own_deployments: deployments
            .iter()
            .filter(|found| found.tag(RUN_TAG).is_some())
            .map(|found| found.id.clone())
            .collect(),
        length: deployments.len(),
    }
}

/// Not every cloud or role can list stacks.
pub(crate) async fn readable_stacks(
    client: &Client,
    scope: &ResourceId,
) -> Result<Vec<Stack>, ArmError> {
    match client.stacks(scope).await {
        Err(error)
            if matches!(
                error.kind,
                ErrorKind::Forbidden | ErrorKind::ApiVersion | ErrorKind::Unsupported
            ) =>
        {
            Ok(Vec::new())
        }
        stacks => stacks,
    }
}

impl Store {
    /// Also returns the scope's history, which comes with the same lists.
    pub async fn open(
        client: &Client,
        scope: &ResourceId,
        workload: &str,
    ) -> Result<(Self, History), ArmError> {
        let (deployments, stacks) =
            futures::future::try_join(client.deployments(scope), readable_stacks(client, scope))
                .await?;
        let prefix = name_prefix(workload);
        let own: Vec<&Deployment> = deployments
            .iter()
            .filter(|found| found.id.name().to_lowercase().starts_with(&prefix))
            .collect();
        let records = own.iter().map(|found| unpack(found)).collect::<Result<Vec<_>, _>>()?;
        let store = Self {
            scope: scope.clone(),
            workload: workload.into(),
            found: RefCell::new(
                records
                    .iter()
                    .zip(&own)
                    .map(|(record, found)| (record.run.id.clone(), found.id.clone()))
                    .collect(),
            ),
            heads: heads(records),
            location: own.iter().find_map(|found| found.location()).map(str::to_owned),
            revision: Cell::new(0),
        };
        Ok((store, history(&deployments, &stacks)))
    }

    /// The workload's record, if it has one: reconciled, and with any forks merged. Also tells
    /// whether a deployment of an earlier run is still running, which it never is with `wait`.
    pub async fn merged(
        &self,
        client: &Client,
        wait: bool,
    ) -> Result<(Option<Record>, bool), ArmError> {
        let (mut merged, mut running) = (None::<Record>, false);
        for mut head in self.heads.iter().rev().cloned() {
            running |= reconcile(client, &mut head, wait).await?;
            match &mut merged {
                Some(record) => record.merge(head),
                None => merged = Some(head),
            }
        }
        Ok((merged, running))
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &Run> {
        self.heads.iter().map(|record| &record.run).filter(|run| !run.finished)
    }

    /// Whether storing this would tell Azure nothing new.
    pub(crate) fn already_has(&self, record: &Record) -> bool {
        match &self.heads[..] {
            [] => record.is_spent(),
            [head] => head.run.finished && head == record,
            _ => false,
        }
    }

    fn id_of(&self, run: &str) -> Result<ResourceId, ArmError> {
        deployment_id(&self.scope, &format!("{}{run}", name_prefix(&self.workload)))
    }

    /// Stores a record as the unfinished `run`'s, in place of all that were read.
    pub async fn claim(
        &self,
        client: &Client,
        record: &mut Record,
        run: &str,
    ) -> Result<(), ArmError> {
        record.run = Run {
            id: run.into(),
            by: client.caller().await.and_then(|caller| caller.user),
            started_at: client.clock().now().as_secs(),
            finished: false,
            supersedes: self.found.borrow().iter().map(|(run, _)| run.clone()).collect(),
        };
        self.save(client, record).await?;
        self.check(client, &record.run).await
    }

    /// Fails if another run has written the workload's record since this one read it.
    pub(crate) async fn check(&self, client: &Client, run: &Run) -> Result<(), ArmError> {
        let (prefix, own) = (name_prefix(&self.workload), self.id_of(&run.id)?);
        let mut present = client.deployments(&self.scope).await?;
        present.retain(|found| found.id.name().to_lowercase().starts_with(&prefix));
        let is_known = |id: &ResourceId| {
            *id == own || run.supersedes.iter().any(|run| self.id_of(run).as_ref() == Ok(id))
        };
        let message = match present.iter().find(|found| !is_known(&found.id)) {
            Some(other) => {
                format!(
                    "another run has written the record of `{}` meanwhile, as {}",
                    self.workload,
                    other.id.name()
                )
            }
            // A list may lag behind a write, so absence is settled by a read.
            None if !present.iter().any(|found| found.id == own)
                && client.deployment(&own).await?.is_none() =>
            {
                format!(
                    "this run's record of `{}` is gone: another run has taken over, or someone \
                     removed it",
                    self.workload
                )
            }
            None => return Ok(()),
        };
        Err(ArmError::new(ErrorKind::Refused, "AnotherRun", message))
    }

    pub(crate) async fn save(&self, client: &Client, record: &Record) -> Result<(), ArmError> {
        let (id, packed) = (self.id_of(&record.run.id)?, record.pack());
        let chunks: Vec<_> =
            packed.as_bytes().chunks(CHUNK_BYTES).map(String::from_utf8_lossy).collect();
        self.revision.set(self.revision.get() + 1);
        let submission = Submission {
            location: self.location.clone(),
            tags: [(
                RUN_TAG.to_owned(),
                format!("{}/{}", record.run.id, self.revision.get()).into(),
            )]
            .into_iter()
            .collect(),
            template: Submission::empty_template(
                &self.scope,
                json!({PARAMETER: {"type": "array"}}),
            ),
            parameters: json!({PARAMETER: {"value": chunks}}),
        };
        match client.start_deployment(&id, &submission).await {
            // This run's previous write was cut short by a cancel, and is still running.
            Err(error) if error.cause().code == "DeploymentActive" => {
                client.await_deployment(&id, async || {}).await?;
                client.start_deployment(&id, &submission).await?;
            }
            started => drop(started?),
        }
        client.await_deployment(&id, async || {}).await?.error().map_or(Ok(()), Err)
    }

    pub async fn withdraw(&self, client: &Client, run: &str) -> Result<(), ArmError> {
        client.forget_deployment(&self.id_of(run)?).await
    }

    /// Those that cannot be removed, as under a lock, do no harm: the newer record names them as
    /// superseded.
    async fn remove_superseded(&self, client: &Client) {
        let found = self.found.take();
        let outcomes = join_all(found.iter().map(|(_, id)| client.forget_deployment(id))).await;
        self.found.replace(
            found
                .into_iter()
                .zip(outcomes)
                .filter(|(_, outcome)| outcome.is_err())
                .map(|(left, _)| left)
                .collect(),
        );
    }

    /// Ends the run. A record with nothing left to remember is removed, after all that it
    /// supersedes.
    pub async fn finish(&self, client: &Client, record: &mut Record) -> Result<(), ArmError> {
        record.run.finished = true;
        self.remove_superseded(client).await;
        if record.is_spent()
            && self.found.borrow().is_empty()
            && self.withdraw(client, &record.run.id).await.is_ok()
        {
            return Ok(());
        }
        self.save(client, record).await
    }
}
