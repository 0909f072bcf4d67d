//! A deployment under way: each resource is written once what it depends on is done and its body is
//! known.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use armplan_resource::ResourceId;
use armplan_template::{Expansion, Node, Observed, Resource, Retry};
use armplan_transport::Method;
use serde_json::Value;

use super::evaluate::{Input, known};
use super::history::{Deployment, Entry};
use crate::error::{Error, Result};
use crate::provider::{Kind, location_code};
use crate::world::{Job, World};
use crate::{Effect, Role};

pub const ROOT: Node = Node::Deployment(0);
/// For a `retryOn` with no count. It is a guess.
const USUAL_RETRIES: i64 = 3;

/// A deployment that has been accepted and has not ended.
#[derive(Clone)]
pub struct Run {
    pub input: Rc<Input>,
    pub observed: Observed,
    /// The latest that had no errors.
    pub expansion: Option<Rc<Expansion>>,
    /// Why the latest evaluation failed, if it did.
    pub evaluation_error: Option<Error>,
    pub role: Role,
    pub correlation: String,
    /// The failure that an injected fault has in store for it.
    pub doom: Option<Error>,
    /// The stack on whose behalf it runs.
    pub stack: Option<ResourceId>,
    /// What it has sent a PUT to, and what it has only consulted.
    pub written: Vec<ResourceId>,
    pub consulted: Vec<ResourceId>,
    /// What it would have written, had it not existed.
    pub spared: Vec<ResourceId>,
    /// By address. What has not started has no entry.
    pub progress: HashMap<String, Progress>,
    writes: Vec<Write>,
    /// By address, how often `retryOn` has had a resource written again.
    retries: HashMap<String, i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Running,
    Done,
    Failed,
}

#[derive(Clone)]
struct Write {
    address: String,
    id: ResourceId,
    deployment: ResourceId,
    due: Duration,
    error: Option<Error>,
    /// False if the provider refused at once, and so changed nothing.
    accepted: bool,
    /// Whether `retryOn` has it sent again, so that it does not end its operation.
    is_retried: bool,
}

/// What resources and nested deployments have in common.
pub struct Part<'a> {
    node: Node,
    pub address: &'a str,
    pub id: Option<&'a ResourceId>,
    pub holder: Option<usize>,
    depends_on: &'a [Node],
    shared_waits: &'a [usize],
    pub reads: &'a [usize],
}

pub fn part(expansion: &Expansion, node: Node) -> Part<'_> {
    let (address, id, holder, depends_on, shared_waits, reads) = match node {
        Node::Resource(index) => {
            let it = &expansion.resources[index];
            (&it.address, &it.id, Some(it.deployment), &it.depends_on, &it.shared_waits, &it.reads)
        }
        Node::Deployment(index) => {
            let it = &expansion.deployments[index];
            (&it.address, &it.id, it.parent, &it.depends_on, &it.shared_waits, &it.reads)
        }
    };
    Part { node, address, id: id.as_ref(), holder, depends_on, shared_waits, reads }
}

pub fn parts(expansion: &Expansion) -> impl Iterator<Item = Part<'_>> {
    let deployments = (0..expansion.deployments.len()).map(Node::Deployment);
    deployments
        .chain((0..expansion.resources.len()).map(Node::Resource))
        .map(|node| part(expansion, node))
}

impl Run {
    pub fn new(input: Input, role: Role, correlation: &str, now: u64) -> Self {
        let (now, guid_seed) = (Some(now as i64), Some(correlation.into()));
        let observed = Observed { now, guid_seed, strict: true, ..Observed::default() };
        Self {
            input: Rc::new(input),
            observed,
            expansion: None,
            evaluation_error: None,
            role,
            correlation: correlation.into(),
            doom: None,
            stack: None,
            written: Vec::new(),
            consulted: Vec::new(),
            spared: Vec::new(),
            progress: HashMap::new(),
            writes: Vec::new(),
            retries: HashMap::new(),
        }
    }

    pub fn known_bodies(&self) -> impl Iterator<Item = (&ResourceId, Value)> {
        let resources =
            self.expansion.iter().flat_map(|expansion| &expansion.resources).filter(|it| !it.maybe);
        resources.filter_map(|resource| {
            Some((resource.id.as_ref()?, known(&resource.body).unwrap_or_default()))
        })
    }

    /// The same with each one's api-version, and with marks where a body is not known yet.
    pub fn requests(&self) -> impl Iterator<Item = (&ResourceId, Value, &str)> {
        let resources =
            self.expansion.iter().flat_map(|expansion| &expansion.resources).filter(|it| !it.maybe);
        resources.filter_map(|it| {
            Some((
                it.id.as_ref()?,
                it.body.to_json(armplan_template::Secrets::Show),
                it.api_version.as_str(),
            ))
        })
    }

    /// Whether the template has yet to finish its first write of `id`, or a write of something
    /// above it.
    pub fn will_write(&self, id: &ResourceId) -> bool {
        let resources = || self.expansion.iter().flat_map(|expansion| &expansion.resources);
        let is_done = |address: &String| self.progress.get(address) == Some(&Progress::Done);
        std::iter::once(id.clone()).chain(id.ancestors()).any(|id| {
            let mut writers =
                resources().filter(|resource| resource.id.as_ref() == Some(&id)).peekable();
            writers.peek().is_some() && !writers.any(|resource| is_done(&resource.address))
        })
    }

    /// Whether a write that ends in `error` is sent again. If so, that is counted.
    fn take_retry(&mut self, resource: &Resource, error: &Error) -> bool {
        let Some(Retry { codes, count }) = resource.retry.as_deref() else { return false };
        let used = self.retries.get(&resource.address).copied().unwrap_or(0);
        let is_retried = used < count.unwrap_or(USUAL_RETRIES)
            && codes.iter().any(|code| code.eq_ignore_ascii_case(&error.code));
        if is_retried {
            self.retries.insert(resource.address.clone(), used + 1);
        }
        is_retried
    }

    fn progress_of(&self, expansion: &Expansion, node: Node) -> Option<Progress> {
        self.progress.get(part(expansion, node).address).copied()
    }

    pub fn is_ready(&self, expansion: &Expansion, part: &Part) -> bool {
        let is = |node, progress| self.progress_of(expansion, node) == Some(progress);
        let shared = part.shared_waits.iter().flat_map(|&wait| &expansion.shared_waits[wait]);
        !self.progress.contains_key(part.address)
            && part.holder.is_none_or(|holder| is(Node::Deployment(holder), Progress::Running))
            && part.depends_on.iter().chain(shared).all(|&node| is(node, Progress::Done))
    }

    /// The deployments that are running, the innermost first.
    pub fn running(&self, expansion: &Expansion) -> Vec<usize> {
        let is_running = |&index: &usize| {
            self.progress_of(expansion, Node::Deployment(index)) == Some(Progress::Running)
        };
        let depth = |&index: &usize| {
            std::iter::successors(Some(index), |&it| expansion.deployments[it].parent).count()
        };
        let mut running: Vec<usize> = (0..expansion.deployments.len()).filter(is_running).collect();
        running.sort_by_key(|index| std::cmp::Reverse(depth(index)));
        running
    }
}

impl World {
    pub fn step(&mut self, number: u64) {
        let Some(mut run) = self.session.runs.remove(&number) else { return };
        self.end_writes(&mut run, self.now);
        while let Some(expansion) = run.expansion.clone() {
            if run
                .progress_of(&expansion, ROOT)
                .is_some_and(|progress| progress != Progress::Running)
            {
                return self.conclude(&run, number);
            }
            let moved = self.start_ready(&mut run, &expansion, number)
                || self.observe(&mut run, false)
                || self.complete_deployments(&mut run, &expansion, false);
            if !moved && !run.writes.is_empty() {
                break;
            }
            // Nothing is left to wait for, so read what there is, and fail what still cannot start.
            if !moved
                && !self.observe(&mut run, true)
                && !self.complete_deployments(&mut run, &expansion, true)
            {
                self.give_up(&mut run, &expansion);
            }
        }
        self.session.runs.insert(number, run);
    }

    fn start_ready(&mut self, run: &mut Run, expansion: &Expansion, number: u64) -> bool {
        let before = run.progress.len();
        for part in parts(expansion) {
            if run.is_ready(expansion, &part) {
                match part.node {
                    Node::Deployment(index) => self.start_deployment(run, expansion, index),
                    Node::Resource(index) => self.start_write(run, expansion, index, number),
                }
            }
        }
        run.progress.len() > before
    }

    fn start_deployment(&mut self, run: &mut Run, expansion: &Expansion, index: usize) {
        let nested = &expansion.deployments[index];
        if nested.maybe {
            return;
        }
        let Some(id) = &nested.id else { return };
        let now = self.stamp();
        if let Some(holder) =
            nested.parent.and_then(|holder| expansion.deployments[holder].id.as_ref())
        {
            if self.deployment(id).is_ok_and(Deployment::is_active) {
                return;
            }
            self.note(holder, Entry::new("Create", Some((id, "")), now));
            let location = match id.resource_group() {
                Some(_) => None,
                None => nested.location.as_deref().map(location_code),
            };
            self.assume(&id.scope());
            let allowed = self.check_scope(id).and(self.authorize(run.role, id, "write"));
            if let Err(error) = allowed.and_then(|()| self.claim_name(id, location.as_deref())) {
                self.end_entry(holder, id, Some(error));
                run.progress.insert(nested.address.clone(), Progress::Failed);
                return;
            }
            let deployment = Deployment { location, ..Deployment::new(id, &run.correlation, now) };
            self.state.deployments.insert(id.key().into(), deployment);
        }
        self.edit(id, |deployment| deployment.set_state("Running", now));
        run.progress.insert(nested.address.clone(), Progress::Running);
    }

    fn start_write(&mut self, run: &mut Run, expansion: &Expansion, index: usize, number: u64) {
        let resource = &expansion.resources[index];
        let address = resource.address.clone();
        if !resource.managed {
            run.progress.insert(address, Progress::Done);
            return;
        }
        if resource.maybe {
            return;
        }
        // An id that is built from a secret is known all the same.
        let id = || known(&resource.id_value)?.as_str()?.parse::<ResourceId>().ok();
        let Some(id) = resource.id.clone().or_else(id) else { return };
        let Some(deployment) = &expansion.deployments[resource.deployment].id else { return };
        if self.spares(resource, &id) && !run.retries.contains_key(&address) {
            self.note_now(deployment, "Read", Some((&id, &resource.api_version)), None);
            run.spared.push(id);
            run.progress.insert(address, Progress::Done);
            return;
        }
        let Some(body) = known(&resource.body) else { return };
        self.remember_secrets(&resource.body);
        if !run.retries.contains_key(&address) {
            let now = self.stamp();
            self.note(deployment, Entry::new("Create", Some((&id, "")), now));
        }
        let mut ms = self.options.deploy_ms / 2 * (1 + self.random() % 3);
        let (mut refusal, mut doom) = (None, None);
        match self
            .take_fault(|fault| fault.method.is_some() && fault.matches(Method::Put, id.as_str()))
        {
            Some(Effect::Error { status, code, message }) => {
                refusal = Some(Error::new(status, &code, message))
            }
            Some(Effect::AsyncError { status, code, message }) => {
                doom = Some(Error::new(status, &code, message))
            }
            Some(Effect::Markup { status }) => refusal = Some(Error::markup(status)),
            Some(Effect::Delay { ms: delay }) => ms = ms.saturating_add(delay),
            // ARM tries again when a provider does not answer.
            Some(Effect::DropBefore | Effect::DropAfter) | None => {}
        }
        let refusal =
            refusal.or_else(|| self.write_for(run, &id, body, &resource.api_version).err());
        let accepted = refusal.is_none();
        if accepted {
            run.written.push(id.clone());
            self.begin_write(&id);
        }
        run.progress.insert(address.clone(), Progress::Running);
        let (deployment, due) = (deployment.clone(), self.after(ms));
        let error = refusal.or(doom);
        let is_retried = error.as_ref().is_some_and(|error| run.take_retry(resource, error));
        run.writes.push(Write { address, id, deployment, due, error, accepted, is_retried });
        self.schedule(ms, Job::Step { run: number });
    }

    /// Whether `onlyIfNotExists` keeps a deployment from writing a resource.
    pub(super) fn spares(&self, resource: &Resource, id: &ResourceId) -> bool {
        resource.only_if_absent && self.exists(id) && !Kind::of(id).no_get
    }

    fn write_for(
        &mut self,
        run: &Run,
        id: &ResourceId,
        body: Value,
        api_version: &str,
    ) -> Result<()> {
        if let Some(parent) = id.parent() {
            self.assume(&parent);
        }
        self.check_version(&id.resource_type(), api_version)?;
        self.authorize(run.role, id, "write")?;
        let body = self.pass_policies(id, body, api_version)?;
        self.write(id, body, api_version)
    }

    pub(super) fn end_writes(&mut self, run: &mut Run, until: Duration) {
        for write in run.writes.extract_if(.., |write| write.due <= until) {
            if write.accepted {
                self.end_write(&write.id, write.error.is_none());
            }
            // A cancel ends writes before their time, and nothing is sent after it.
            if write.is_retried && until <= self.now {
                run.progress.remove(&write.address);
                continue;
            }
            run.progress.insert(
                write.address,
                if write.error.is_none() { Progress::Done } else { Progress::Failed },
            );
            self.end_entry(&write.deployment, &write.id, write.error);
        }
    }
}
