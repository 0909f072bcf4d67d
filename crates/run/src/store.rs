//! Writes a workload's record into its scope's deployment history: one deployment for each run,
//! with no resources.
//!
//! There is no compare-and-swap. A run writes, then lists, and withdraws if it finds a record that
//! it had not read. Listing can take ten seconds, so between two lists a run only reads its own
//! record, which a run that takes over removes at once.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use armplan_azure::{ArmError, Client, Submission};
use armplan_estate::{Error, RECORD_PARAMETER, RUN_TAG, StoredRecords, record_file};
use armplan_format::record::Run;
use armplan_plan::{Record, skeleton};
use armplan_reason::RunError;
use futures::future::join_all;
use serde_json::json;

/// Below ARM's limit for one string.
const CHUNK_BYTES: usize = 100_000;
/// ARM stores a deployment's whole job in about a megabyte.
const MAX_PACKED_BYTES: usize = 800_000;

/// In bytes of JSON. Each round of dropping bodies keeps those of a quarter the size.
const FIRST_BODIES_DROPPED: usize = 256 << 10;

/// A list is trusted for this many times as long as it took, and for a minute at most.
const LIST_LASTS: u32 = 10;
const LIST_LASTS_AT_MOST: Duration = Duration::from_secs(60);

/// The right to replace the records of one workload that were read before a run.
pub struct Store {
    read: StoredRecords,
    /// Above a resource group, the record's deployment needs one.
    location: Option<String>,
    /// Counts this run's writes, so that a lost reply can be told from an earlier write.
    revision: Cell<u32>,
    /// Until when a read of this run's record stands in for a list of the history.
    next_list: Cell<Duration>,
}

/// Unique without a random source, which a page's worker may lack: it mixes the time with a
/// counter.
pub fn new_run_id(client: &Client) -> String {
    static STARTED: AtomicU32 = AtomicU32::new(0);
    let seed = (client.clock().now(), STARTED.fetch_add(1, Ordering::Relaxed));
    format!("{:012x}", RandomState::new().hash_one(seed) >> 16)
}

impl Store {
    /// A store whose claim supersedes all that was `read`.
    pub fn new(read: StoredRecords, location: Option<String>) -> Self {
        Self { read, location, revision: Cell::new(0), next_list: Cell::default() }
    }

    /// Whether storing this would neither tell Azure anything new nor keep it from pruning.
    pub(crate) fn already_has(&self, record: &Record) -> bool {
        match &self.read.heads[..] {
            [] => record.is_spent(),
            [head] => {
                // A run that stopped must learn that another has come since, even an idle one.
                head.run.finished
                    && !head.run.stopped
                    && !self.read.should_be_renewed()
                    && record_file::stored(head) == record_file::stored(record)
            }
            _ => false,
        }
    }

    /// The ids of the runs whose records were current when they were read.
    pub(crate) fn heads(&self) -> impl Iterator<Item = &String> {
        self.read.heads.iter().map(|head| &head.run.id)
    }

    /// Stores a record as the unfinished `run`'s, in place of all that were read.
    pub async fn claim(
        &self,
        client: &Client,
        record: &mut Record,
        run: &str,
    ) -> Result<(), Error> {
        record.run = Run {
            id: run.into(),
            by: client.caller().await.and_then(|caller| caller.user),
            started_at: client.clock().now().as_secs(),
            finished: false,
            stopped: false,
            supersedes: self.read.deployments.iter().map(|(run, _)| run.clone()).collect(),
        };
        self.save(client, record).await?;
        self.check(client, &record.run).await
    }

    /// Removes the records of the runs that this one has taken over from, which tells them so. One
    /// that cannot be removed, as under a lock, leaves its run to find out from its next list.
    pub(crate) async fn evict(&self, client: &Client) {
        for id in self.read.unfinished().flat_map(|run| self.read.names.of_run(&run.id)) {
            let _ = client.start_forgetting(&id).await;
        }
    }

    /// As [`Self::check`], but with one read where the history is slow and was listed lately.
    pub(crate) async fn check_quickly(&self, client: &Client, run: &Run) -> Result<(), Error> {
        if client.clock().now() < self.next_list.get() {
            let own = client.glance_at_deployment(&self.read.names.of_run(&run.id)?).await?;
            if own.is_some_and(|own| !own.is_being_forgotten()) {
                return Ok(());
            }
        }
        self.check(client, run).await
    }

    /// Fails if another run has written the workload's record since this one read it.
    pub(crate) async fn check(&self, client: &Client, run: &Run) -> Result<(), Error> {
        let names = &self.read.names;
        let own = names.of_run(&run.id)?;
        let superseded: Vec<_> = run.supersedes.iter().flat_map(|run| names.of_run(run)).collect();
        let began = client.clock().now();
        let mut present = client.deployments(&names.scope).await?;
        let ended = client.clock().now();
        present.retain(|deployment| names.has(deployment) && !deployment.is_being_forgotten());
        let workload = names.workload.clone();
        if let Some(other) = present.iter().find(|it| it.id != own && !superseded.contains(&it.id))
        {
            return Err(RunError::RecordReplaced { workload, by: other.id.clone() }.into());
        }
        // A list may lag behind a write, so absence is settled by a read.
        if !present.iter().any(|it| it.id == own)
            && client.deployment(&own).await?.is_none_or(|own| own.is_being_forgotten())
        {
            return Err(RunError::RecordGone { workload }.into());
        }
        let lasts = (ended.saturating_sub(began) * LIST_LASTS).min(LIST_LASTS_AT_MOST);
        self.next_list.set(ended + lasts);
        Ok(())
    }

    pub(crate) async fn save(&self, client: &Client, record: &Record) -> Result<(), ArmError> {
        let id = self.read.names.of_run(&record.run.id)?;
        let submission = self.next_submission(record);
        if let Err(error) = client.start_deployment(&id, &submission).await {
            if error.cause().code != "DeploymentActive" {
                return Err(error);
            }
            // This run's previous write was cut short by a cancel, and is still running.
            client.await_deployment(&id, async || {}).await?;
            client.start_deployment(&id, &submission).await?;
        }
        match client.await_new_deployment(&id).await?.error() {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn next_submission(&self, record: &Record) -> Submission {
        self.revision.set(self.revision.get() + 1);
        let mark = format!("{}/{}", record.run.id, self.revision.get());
        let packed = pack(record);
        let chunks: Vec<_> =
            packed.as_bytes().chunks(CHUNK_BYTES).map(String::from_utf8_lossy).collect();
        let declared = json!({RECORD_PARAMETER: {"type": "array"}});
        Submission {
            location: self.location.clone(),
            tags: [(RUN_TAG.to_owned(), mark.into())].into_iter().collect(),
            template: Submission::empty_template(&self.read.names.scope, declared),
            parameters: json!({RECORD_PARAMETER: {"value": chunks}}),
        }
    }

    /// Removes the record that `run` has stored.
    pub async fn withdraw(&self, client: &Client, run: &str) -> Result<(), ArmError> {
        client.forget_deployment(&self.read.names.of_run(run)?).await
    }

    /// Ends the run. A record with nothing left to remember is removed, after all that it
    /// supersedes.
    pub async fn finish(&self, client: &Client, mut record: Record) -> Result<(), ArmError> {
        record.run.finished = true;
        let superseded = || self.read.deployments.iter().map(|(_, id)| id);
        if record.is_spent() {
            let removals = join_all(superseded().map(|id| client.forget_deployment(id))).await;
            if removals.iter().all(Result::is_ok)
                && self.withdraw(client, &record.run.id).await.is_ok()
            {
                return Ok(());
            }
        } else {
            join_all(superseded().map(|id| client.start_forgetting(id))).await;
        }
        // Those that stay, as under a lock, do no harm while this record names them as superseded.
        self.save(client, &record).await
    }
}

/// A record too large for ARM loses its largest bodies, but never what safety rests on.
fn pack(record: &Record) -> String {
    let mut stored = record_file::stored(record);
    let mut largest_kept = FIRST_BODIES_DROPPED;
    loop {
        let packed = stored.pack();
        if packed.len() <= MAX_PACKED_BYTES || largest_kept == 0 {
            return packed;
        }
        largest_kept /= 4;
        for entry in stored.entries.values_mut() {
            let bodies = || entry.body.iter().chain(&entry.next_body);
            if bodies().any(|body| body.to_string().len() > largest_kept) {
                entry.skeleton = bodies().next().map(|body| Rc::new(skeleton(body)));
                entry.body = None;
                entry.next_body = None;
                entry.echo = None;
            }
        }
    }
}
