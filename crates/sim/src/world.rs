//! All that the simulated Azure holds, and the work that it has yet to finish.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;
use std::time::Duration;

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::api::{Bucket, Graph, Operation, Stale};
use crate::deployment::{Deployment, Run};
use crate::error::Error;
use crate::provider::{Deleted, StandIn};
use crate::{Effect, Fault, Logged, Options, SUBSCRIPTION, clock};

#[derive(Clone)]
pub struct World {
    pub options: Options,
    pub now: Duration,
    pub state: State,
    pub session: Session,
}

/// What a snapshot keeps. Maps are keyed by the id in lower case.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    pub resources: BTreeMap<String, Resource>,
    pub deployments: BTreeMap<String, Deployment>,
    pub soft_deleted: Vec<Deleted>,
    pub operations: BTreeMap<u64, Operation>,
    last_serial: u64,
    last_stamp: Stamp,
}

#[derive(Clone, Default)]
pub struct Session {
    pub log: VecDeque<Logged>,
    pub removed: Vec<ResourceId>,
    pub faults: Vec<Fault>,
    pub expired_tokens: Vec<String>,
    pub buckets: [Bucket; 3],
    /// Refusals to delete an id, or what is below it, that outlast their cause until the time
    /// given.
    pub lingering: Vec<(ResourceId, Duration, Error)>,
    /// What reads still show of ids that have just been written.
    pub stale: BTreeMap<ResourceId, Stale>,
    /// What lists still show of ids that have just changed.
    pub listed_late: BTreeMap<ResourceId, Stale>,
    pub graph: Graph,
    /// For each top-level resource, those whose bodies have named it or something in it.
    pub named_by: BTreeMap<ResourceId, BTreeSet<ResourceId>>,
    /// Whether `Microsoft.Insights` has been registered.
    pub has_insights: bool,
    /// Each type, in lower case, with an api-version that a request has been taken with.
    pub versions_taken: BTreeSet<(String, String)>,
    pub runs: BTreeMap<u64, Run>,
    /// Strings that arrived marked as secret, which a snapshot must leave out.
    pub secrets: BTreeSet<String>,
    jobs: BTreeMap<(Duration, u64), Job>,
    random: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub id: ResourceId,
    /// What GET shows, less the children that it shows inline.
    pub body: Value,
    /// What was written and is not shown.
    pub hidden: Value,
    pub invented: Vec<StandIn>,
    /// Also tells one life of an id from the next.
    pub created: Stamp,
    pub changed: Stamp,
    /// Made on the side as a setting of something else, so not worth a line in a list of what
    /// exists.
    pub unlisted: bool,
}

/// Microseconds since the Unix epoch. No two events share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    pub fn text(self) -> String {
        format!(
            "{:.7}",
            jiff::Timestamp::from_microsecond(self.0 as i64).unwrap_or(jiff::Timestamp::MAX)
        )
    }

    /// The ISO 8601 duration from `start` to this.
    pub fn since(self, start: Self) -> String {
        let micros = self.0.saturating_sub(start.0);
        format!("PT{}.{:06}S", micros / 1_000_000, micros % 1_000_000)
    }
}

#[derive(Clone)]
pub enum Job {
    FinishWrite {
        id: ResourceId,
        operation: u64,
        error: Option<Error>,
    },
    FinishDelete {
        id: ResourceId,
        life: Stamp,
        operation: u64,
        error: Option<Error>,
    },
    Finish {
        operation: u64,
    },
    /// Carries a deployment on.
    Step {
        run: u64,
    },
    DeleteDeployment {
        id: ResourceId,
        operation: u64,
    },
    DeleteStack {
        id: ResourceId,
        operation: u64,
        on_unmanage: Value,
    },
}

impl World {
    pub fn new(options: Options) -> Self {
        let session = Session { random: options.seed, ..Session::default() };
        let now = clock::START - Duration::from_secs(86_400);
        let mut world = Self { options, now, state: State::default(), session };
        let ids = [
            "/providers/Microsoft.Management/managementGroups/mg-test".to_owned(),
            format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/rg-test"),
            format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/rg-demo"),
        ];
        for id in ids.iter().filter_map(|id| id.parse().ok()) {
            world.put_by_hand(&id, json!({}));
        }
        world
    }

    pub fn set_options(&mut self, options: Options) {
        if options.seed != self.options.seed {
            self.session.random = options.seed;
        }
        self.options = options;
    }

    pub fn advance(&mut self, now: Duration) {
        while let Some(next) = self.session.jobs.first_entry().filter(|next| next.key().0 <= now) {
            let ((due, _), job) = next.remove_entry();
            self.now = self.now.max(due);
            self.work(job);
        }
        self.now = self.now.max(now);
    }

    /// Does all the work that is left, without moving the time.
    pub fn settle(&mut self) {
        let now = self.now;
        self.advance(Duration::MAX);
        self.now = now;
        self.session.graph.catch_up();
        self.session.listed_late.clear();
    }

    fn work(&mut self, job: Job) {
        match job {
            Job::FinishWrite { id, operation, error } => self.finish_put(&id, operation, error),
            Job::FinishDelete { id, life, operation, error } => {
                self.finish_delete(&id, life, operation, error)
            }
            Job::Finish { operation } => self.end_operation(operation, Ok(Value::Null)),
            Job::Step { run } => self.step(run),
            Job::DeleteDeployment { id, operation } => self.forget_deployment(&id, operation),
            Job::DeleteStack { id, operation, on_unmanage } => {
                self.finish_stack_delete(&id, operation, &on_unmanage)
            }
        }
    }

    pub fn after(&self, ms: u64) -> Duration {
        self.now.saturating_add(Duration::from_millis(ms))
    }

    pub fn schedule(&mut self, ms: u64, job: Job) {
        let key = (self.after(ms), self.serial());
        self.session.jobs.insert(key, job);
    }

    pub fn serial(&mut self) -> u64 {
        self.state.last_serial += 1;
        self.state.last_serial
    }

    pub fn stamp(&mut self) -> Stamp {
        self.state.last_stamp =
            Stamp((self.now.as_micros() as u64).max(self.state.last_stamp.0 + 1));
        self.state.last_stamp
    }

    /// Makes the next stamp differ from the last even for a client that reads only milliseconds.
    pub fn let_a_moment_pass(&mut self) {
        self.state.last_stamp.0 += 1000;
    }

    pub fn new_guid(&mut self) -> String {
        let serial = self.serial();
        guid(&format!("{} {serial}", self.options.seed))
    }

    /// SplitMix64.
    pub fn random(&mut self) -> u64 {
        self.session.random = self.session.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.session.random;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Uses up one turn of the first fault that is `wanted`.
    pub fn take_fault(&mut self, wanted: impl Fn(&Fault) -> bool) -> Option<Effect> {
        let fault = self.session.faults.iter_mut().find(|fault| wanted(fault))?;
        fault.times = fault.times.map(|times| times - 1);
        Some(fault.effect.clone())
    }

    pub fn resource(&self, id: &ResourceId) -> Option<&Resource> {
        self.state.resources.get(id.key())
    }

    pub fn resource_mut(&mut self, id: &ResourceId) -> Option<&mut Resource> {
        self.state.resources.get_mut(id.key())
    }

    pub fn listed(&self) -> impl Iterator<Item = &Resource> {
        self.state.resources.values().filter(|resource| !resource.unlisted)
    }

    /// All that lies strictly below `id`.
    pub fn below(&self, id: &ResourceId) -> impl Iterator<Item = &Resource> {
        under(&self.state.resources, id.prefix())
    }

    /// The resources whose id is `path` and one more segment.
    pub fn members(&self, path: &str) -> impl Iterator<Item = &Resource> + use<'_> {
        let depth = path.matches('/').count() + 1;
        under(&self.state.resources, path)
            .filter(move |resource| resource.id.key().matches('/').count() == depth)
    }
}

/// The values whose keys start with `path` and a slash.
pub fn under<'a, T>(
    map: &'a BTreeMap<String, T>,
    path: &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let path = path.to_lowercase();
    // `0` is the character after `/`.
    map.range((Bound::Included(format!("{path}/")), Bound::Excluded(format!("{path}0"))))
        .map(|(_, value)| value)
}

/// The same text always gives the same GUID.
pub fn guid(text: &str) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes()).to_string()
}
