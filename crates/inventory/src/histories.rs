//! The records, stacks and deployments of the scopes that have been read.

use std::collections::{BTreeMap, HashMap};

use armplan_azure::{Deployment, Stack};
use armplan_estate::{RUN_TAG, heads, is_update_of};
use armplan_format::record::Run;
use armplan_format::{RunState, RunSummary, WorkloadDrift};
use armplan_plan::Record;
use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};

use crate::listing::inside;

#[derive(Default)]
pub(crate) struct Histories {
    pub workloads: Vec<Workload>,
    pub stacks: Vec<Stack>,
    pub deployments: Vec<Known>,
    /// Who names each resource.
    mentions: BTreeMap<ResourceId, Vec<Mention>>,
    /// Whose the deployments with each correlation id are.
    authors: HashMap<String, Author>,
    /// For each correlation id, the deployment that began first.
    firsts: HashMap<String, usize>,
}

/// Each holds an index into the list of its kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mention {
    Record(usize),
    Stack(usize),
    Deployment(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Author {
    Workload(usize),
    Stack(usize),
}

/// A workload that has a record.
pub struct Workload {
    pub(crate) record: Record,
    /// It has no drift before `is_compared`.
    pub report: WorkloadDrift,
    pub is_compared: bool,
}

/// A deployment, without its parameters and outputs. Times are in milliseconds since 1970.
pub(crate) struct Known {
    pub id: ResourceId,
    pub state: String,
    pub has_failed: bool,
    pub is_finished: bool,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
    correlation_id: Option<String>,
}

/// A deployment or a stack, as a history shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Past {
    pub id: ResourceId,
    pub kind: PastKind,
    /// As Azure words it, such as `Succeeded`.
    pub state: String,
    /// Seconds since the Unix epoch. For a stack, when it was made.
    pub started_at: Option<u64>,
    /// How long it took, once it has ended.
    pub seconds: Option<u64>,
}

/// Whose a past deployment is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PastKind {
    /// Another tool's.
    Deployment,
    /// It ran inside this other deployment.
    Module(ResourceId),
    /// A run of the workload with this name, or evidence that it has taken in.
    OfWorkload(String),
    /// An update of this stack.
    OfStack(ResourceId),
    /// No deployment, but a stack itself.
    Stack,
}

impl Histories {
    /// Takes in one scope. `deployments` are without those that hold `records`.
    pub fn add(&mut self, records: Vec<Record>, deployments: &[Deployment], stacks: Vec<Stack>) {
        for stack in stacks {
            let index = self.stacks.len();
            let updates = deployments.iter().filter(|found| is_update_of(&stack, &found.id));
            for id in updates.filter_map(Deployment::correlation_id) {
                self.authors.entry(id.into()).or_insert(Author::Stack(index));
            }
            self.mention(stack.resources(), Mention::Stack(index));
            self.stacks.push(stack);
        }
        let mut heads = heads(records);
        while let Some(newest) = heads.pop() {
            let is_fork =
                |other: &mut Record| other.workload.eq_ignore_ascii_case(&newest.workload);
            let forks: Vec<Record> = heads.extract_if(.., is_fork).collect();
            self.add_workload(Workload::new(newest, forks, deployments));
        }
        for deployment in deployments {
            self.add_deployment(deployment);
        }
    }

    fn add_workload(&mut self, workload: Workload) {
        let index = self.workloads.len();
        for id in &workload.record.correlation_ids {
            self.authors.insert(id.clone(), Author::Workload(index));
        }
        self.mention(workload.record.entries.keys().cloned(), Mention::Record(index));
        self.workloads.push(workload);
    }

    fn add_deployment(&mut self, deployment: &Deployment) {
        let index = self.deployments.len();
        let known = Known {
            id: deployment.id.clone(),
            state: deployment.state().into(),
            has_failed: deployment.is_finished() && !deployment.succeeded(),
            is_finished: deployment.is_finished(),
            started_at: deployment.started_at(),
            ended_at: deployment.changed_at(),
            correlation_id: deployment.correlation_id().map(str::to_owned),
        };
        if let Some(id) = &known.correlation_id {
            let first = self.firsts.entry(id.clone()).or_insert(index);
            if self.deployments.get(*first).is_some_and(|it| known.started_at < it.started_at) {
                *first = index;
            }
        }
        self.deployments.push(known);
        self.mention(deployment.output_resources(), Mention::Deployment(index));
    }

    pub fn mention(&mut self, ids: impl Iterator<Item = ResourceId>, by: Mention) {
        for id in ids {
            let mentions = self.mentions.entry(id).or_default();
            if !mentions.contains(&by) {
                mentions.push(by);
            }
        }
    }

    /// A record has secret names sealed. This opens those that are among `ids`.
    pub fn recognise<'a>(&mut self, ids: impl Iterator<Item = &'a ResourceId> + Clone) {
        for index in 0..self.workloads.len() {
            let record = &mut self.workloads[index].record;
            if record.has_sealed_ids() {
                ids.clone().for_each(|id| record.recognise(id));
                let opened: Vec<ResourceId> = record.entries.keys().cloned().collect();
                self.mention(opened.into_iter(), Mention::Record(index));
            }
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.workloads.iter().map(|workload| &workload.record)
    }

    pub fn mentioned(&self) -> impl Iterator<Item = &ResourceId> {
        self.mentions.keys()
    }

    /// Those of them that lie strictly below `id`.
    pub fn mentioned_in<'a>(&'a self, id: &'a ResourceId) -> impl Iterator<Item = &'a ResourceId> {
        inside(&self.mentions, id)
    }

    pub fn mentions_of(&self, id: &ResourceId) -> &[Mention] {
        self.mentions.get(id).map_or(&[], Vec::as_slice)
    }

    /// The deployments that have written a resource, in no order.
    pub fn writers_of(&self, id: &ResourceId) -> impl Iterator<Item = &Known> {
        self.mentions_of(id).iter().filter_map(|mention| match mention {
            Mention::Deployment(index) => Some(&self.deployments[*index]),
            Mention::Record(_) | Mention::Stack(_) => None,
        })
    }

    /// The workload or the stack that a deployment is a part of.
    pub fn author_of(&self, deployment: &Known) -> Option<Author> {
        self.authors.get(deployment.correlation_id.as_ref()?).copied()
    }

    /// The deployment that someone started, and that this is or is a module of. Some tools give all
    /// their deployments one correlation id, so it must also have run all the while.
    pub fn root_of<'a>(&'a self, deployment: &'a Known) -> &'a Known {
        let first = deployment.correlation_id.as_ref().and_then(|id| self.firsts.get(id));
        let has_outlasted =
            |first: &&Known| !first.is_finished || first.ended_at >= deployment.ended_at;
        first.map(|&index| &self.deployments[index]).filter(has_outlasted).unwrap_or(deployment)
    }

    pub fn past(&self, deployment: &Known) -> Past {
        let root = self.root_of(deployment);
        let kind = match self.author_of(deployment) {
            _ if root.id != deployment.id => PastKind::Module(root.id.clone()),
            Some(Author::Workload(index)) => {
                PastKind::OfWorkload(self.workloads[index].record.workload.clone())
            }
            Some(Author::Stack(index)) => PastKind::OfStack(self.stacks[index].id.clone()),
            None => PastKind::Deployment,
        };
        let times =
            deployment.started_at.zip(deployment.ended_at).filter(|_| deployment.is_finished);
        Past {
            id: deployment.id.clone(),
            kind,
            state: deployment.state.clone(),
            started_at: deployment.started_at.and_then(seconds),
            seconds: times.and_then(|(started, ended)| seconds(ended - started + 500)),
        }
    }
}

impl Past {
    pub(crate) fn of_stack(stack: &Stack) -> Self {
        // Stacks write their states in lower case, and deployments do not.
        let mut state = stack.state().to_owned();
        if let Some(first) = state.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let started_at = stack.created_at().and_then(seconds);
        Self { id: stack.id.clone(), kind: PastKind::Stack, state, started_at, seconds: None }
    }
}

impl Workload {
    /// `forks` are the other records of the same workload that `record` does not replace.
    fn new(mut record: Record, forks: Vec<Record>, deployments: &[Deployment]) -> Self {
        let is_own = |found: &&Deployment| {
            let is_recorded = |id| record.correlation_ids.iter().any(|own| own == id);
            found.tag(RUN_TAG).is_some() && found.correlation_id().is_some_and(is_recorded)
        };
        let latest = deployments.iter().filter(is_own).max_by_key(|found| found.changed_at());
        let has_failed = latest.is_some_and(|found| found.is_finished() && !found.succeeded());
        let mut runs = vec![summary(&record.run, has_failed)];
        for fork in forks {
            if !fork.run.finished {
                runs.push(summary(&fork.run, false));
            }
            record.merge_fork(fork);
        }
        let report = WorkloadDrift {
            name: record.workload.clone(),
            scope: record.scope.clone(),
            resources: record.owned().count(),
            runs,
            drifted: Vec::new(),
            uncompared: Vec::new(),
            ignored: 0,
            unseen: 0,
        };
        Self { record, report, is_compared: false }
    }
}

fn summary(run: &Run, deployment_has_failed: bool) -> RunSummary {
    let state = match run {
        Run { finished: false, .. } => RunState::Unfinished,
        Run { stopped: true, .. } => RunState::Stopped,
        _ if deployment_has_failed => RunState::Failed,
        _ => RunState::Finished,
    };
    RunSummary { started_at: run.started_at, by: run.by.clone(), state }
}

fn seconds(milliseconds: i64) -> Option<u64> {
    u64::try_from(milliseconds / 1000).ok()
}
