//! What Azure has answered so far. Asking for more notes a read; the planner has those run, and
//! decides again.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use armplan_format::record::MadeFrom;
use armplan_reason::Unread;
use armplan_resource::{RESOURCES_VERSION, ResourceId, ScopeKind, at, instant, types};
use serde_json::Value;

use crate::{Record, StandIn};

/// Where providers put the time at which a resource was made.
const CREATION_TIMES: [&str; 6] = [
    "systemData.createdAt",
    "properties.creationTime",
    "properties.timeCreated",
    "properties.creationDate",
    "properties.createdOn",
    "properties.createdAt",
];

/// Something to ask Azure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// A GET of one resource.
    Resource(ResourceId),
    /// A `list…` action, with its body as JSON text.
    Action { id: ResourceId, action: String, body: Option<String> },
    /// The list at `suffix` after the id, perhaps with a parameter such as `$expand` and its value.
    List { id: ResourceId, suffix: String, parameter: Option<(&'static str, &'static str)> },
    /// The list at `suffix` after the parent's id, for its items' bodies. Those differ from one
    /// api-version to another.
    Siblings {
        parent: ResourceId,
        suffix: String,
        rule: &'static types::WholeList,
        api_version: String,
    },
    /// A provider's types and api-versions, as a subscription or the tenant sees them.
    Provider { scope: ResourceId, namespace: String },
    /// The types of the provider with this namespace, each with its policy aliases.
    Aliases(String),
    /// Whether a name that must be unique in all of Azure is free.
    NameAvailability { subscription: ResourceId, resource_type: String, name: String },
    /// The deployments and stacks of a scope.
    History(ResourceId),
}

/// A query, and the api-version to try first.
#[derive(Clone)]
pub struct Read {
    pub query: Query,
    pub api_version: Option<String>,
}

/// What Azure said to a query.
pub enum Answer {
    /// A list's items come as an array.
    Found(Value),
    Absent,
    /// There is no such read for this resource.
    Unsupported(Unread),
    /// It was refused, which says nothing about what is there.
    Failed(Unread),
    History(History),
}

/// Who has deployed to a scope.
#[derive(Default)]
pub struct History {
    /// The current record of each workload.
    pub records: Vec<Record>,
    pub stacks: Vec<PastStack>,
    /// The list of stacks was refused, so there may be some.
    pub stacks_unread: bool,
    /// The deployments that armplan did not start.
    pub deployments: Vec<PastDeployment>,
    /// Those that it did.
    pub own_deployments: Vec<ResourceId>,
    /// One of its stack updates is here, and no record has that. So a record has been lost.
    pub has_orphaned_update: bool,
    /// How many entries the history has, armplan's included.
    pub length: usize,
}

impl History {
    /// The deployment itself or, for a module's, the one that used the module, if that is here.
    pub(crate) fn outermost<'a>(&'a self, deployment: &'a PastDeployment) -> &'a PastDeployment {
        let is_akin = |other: &&PastDeployment| {
            other.correlation_id.is_some() && other.correlation_id == deployment.correlation_id
        };
        let akin = self.deployments.iter().filter(is_akin);
        akin.max_by_key(|other| other.wrote.len()).unwrap_or(deployment)
    }
}

/// A deployment stack, and the resources that it manages.
pub struct PastStack {
    pub id: ResourceId,
    pub members: Vec<ResourceId>,
}

/// Another tool's deployment.
pub struct PastDeployment {
    pub id: ResourceId,
    /// Its modules share it.
    pub correlation_id: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub ended_at: Option<i64>,
    /// Only a deployment that succeeded lists these.
    pub wrote: Vec<ResourceId>,
    /// Those of its values that could name a stage.
    pub stage: MadeFrom,
}

/// The answers so far, and the reads that were asked for and are still open.
#[derive(Default)]
pub struct Live {
    /// The object id of the token's holder.
    pub caller: Option<String>,
    answers: HashMap<Query, Answer>,
    created: HashMap<ResourceId, i64>,
    /// Only for resources that have not been read by id.
    stand_ins: HashMap<ResourceId, StandIn>,
    open: RefCell<OpenReads>,
}

#[derive(Default)]
struct OpenReads {
    in_order: Vec<Read>,
    queries: HashSet<Query>,
}

/// How the read of one resource went. Not knowing is never taken for absence.
#[derive(Clone, Copy)]
pub enum Seen<'a> {
    Present(&'a Value),
    Absent,
    /// It has no read of its own, and what holds it is there.
    NoRead,
    Failed(&'a Unread),
}

/// The lists of `Microsoft.Authorization`. Each holds what lies above and below its scope too, but
/// for a management group's policy assignments.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authorization {
    Locks,
    Permissions,
    DenyAssignments,
    RoleAssignments,
    PolicyAssignments,
}

/// A list's items, or why it could not be read.
pub(crate) type Listed<'a> = Result<&'a [Value], &'a Unread>;

impl Live {
    /// The reads that have been asked for since the last call, and have no answer.
    pub fn take_open_reads(&mut self) -> Vec<Read> {
        std::mem::take(self.open.get_mut()).in_order
    }

    /// Keeps an answer for every later `ask`.
    pub fn answer(&mut self, query: Query, answer: Answer) {
        if let Query::Resource(id) = &query {
            self.stand_ins.remove(id);
        }
        match (&query, &answer) {
            (Query::List { .. }, Answer::Found(Value::Array(items))) => {
                for (id, item) in identified(items) {
                    if let Some(time) = instant(&item["createdTime"]) {
                        self.created.insert(id, time);
                    }
                }
            }
            // ARM's own list outranks what a provider reports.
            (Query::Resource(id), Answer::Found(body)) => {
                if let Some(time) = creation_time(body) {
                    self.created.entry(id.clone()).or_insert(time);
                }
            }
            _ => {}
        }
        self.answers.insert(query, answer);
    }

    /// Takes an earlier look's answers where it has none of its own. What failed is asked again.
    pub fn absorb(&mut self, earlier: Self) {
        for (query, answer) in earlier.answers {
            if !matches!(answer, Answer::Failed(_)) {
                self.answers.entry(query).or_insert(answer);
            }
        }
        for (id, time) in earlier.created {
            self.created.entry(id).or_insert(time);
        }
        self.add_stand_ins(earlier.stand_ins);
    }

    /// Has [`Self::resource`] give these bodies, each until its resource is read by id.
    pub fn add_stand_ins(&mut self, stand_ins: impl IntoIterator<Item = (ResourceId, StandIn)>) {
        for (id, stand_in) in stand_ins {
            if !self.answers.contains_key(&Query::Resource(id.clone())) {
                self.stand_ins.insert(id, stand_in);
            }
        }
    }

    pub(crate) fn stand_in(&self, id: &ResourceId) -> Option<&StandIn> {
        self.stand_ins.get(id)
    }

    /// The answer if there is one. Otherwise the query is noted as an open read.
    pub fn ask(&self, query: Query, api_version: Option<&str>) -> Option<&Answer> {
        let answer = self.answers.get(&query);
        let mut open = self.open.borrow_mut();
        if answer.is_none() && open.queries.insert(query.clone()) {
            // Whoever asks, the answer is what the template is compared with from then on.
            let api_version = match &query {
                Query::Resource(id) => self.stand_in(id).map(|it| &*it.api_version).or(api_version),
                _ => api_version,
            };
            open.in_order.push(Read { query, api_version: api_version.map(str::to_owned) });
        }
        answer
    }

    /// Reads a resource in whichever way its type allows.
    pub fn resource(&self, id: &ResourceId, api_version: Option<&str>) -> Seen<'_> {
        if id.is_sealed() {
            return Seen::Failed(&Unread::NameSealed);
        }
        if let Some(stand_in) = self.stand_in(id) {
            return Seen::Present(&stand_in.body);
        }
        let knowledge = types::of(id);
        let query = match &knowledge.rules.read_by {
            Some(action) => Query::Action { id: id.clone(), action: action.clone(), body: None },
            None if knowledge.can_read == Some(false) => return self.through_parent(id),
            None => Query::Resource(id.clone()),
        };
        match self.ask(query, api_version) {
            Some(Answer::Found(body)) => Seen::Present(body),
            Some(Answer::Absent) => Seen::Absent,
            // A reader may not run list actions.
            Some(Answer::Failed(_)) if knowledge.rules.read_by.is_some() => self.through_parent(id),
            Some(Answer::Failed(cause)) => Seen::Failed(cause),
            Some(Answer::Unsupported(_)) => self.through_parent(id),
            Some(Answer::History(_)) | None => Seen::Failed(&Unread::NotAsked),
        }
    }

    /// Whether a read has shown that it is not there.
    pub(crate) fn is_absent(&self, id: &ResourceId) -> bool {
        matches!(self.resource(id, None), Seen::Absent)
    }

    /// Whether a scope is a group, and a read has found it missing.
    pub(crate) fn lacks_group(&self, scope: &ResourceId) -> bool {
        scope.resource_group().is_some() && self.is_absent(scope)
    }

    /// Its body, if a read has found it.
    pub fn body(&self, id: &ResourceId) -> Option<&Value> {
        match self.resource(id, None) {
            Seen::Present(body) => Some(body),
            _ => None,
        }
    }

    fn through_parent(&self, id: &ResourceId) -> Seen<'_> {
        match id.parent() {
            Some(parent) if !parent.is_tenant() && self.is_absent(&parent) => Seen::Absent,
            _ => Seen::NoRead,
        }
    }

    pub(crate) fn list(&self, read: &Read) -> Listed<'_> {
        let answer = self.ask(read.query.clone(), read.api_version.as_deref());
        answer.ok_or(&Unread::NotAsked)?.items()
    }

    pub(crate) fn authorization(&self, scope: &ResourceId, list: Authorization) -> Listed<'_> {
        let needs_subscription = matches!(list, Authorization::Locks | Authorization::Permissions);
        if needs_subscription && scope.subscription().is_none() {
            return Ok(&[]);
        }
        let (name, api_version) = match list {
            Authorization::Locks => ("locks", "2016-09-01"),
            Authorization::Permissions => ("permissions", "2022-04-01"),
            Authorization::DenyAssignments => ("denyAssignments", "2022-04-01"),
            Authorization::RoleAssignments => ("roleAssignments", "2022-04-01"),
            Authorization::PolicyAssignments => ("policyAssignments", "2023-04-01"),
        };
        let suffix = format!("/providers/Microsoft.Authorization/{name}");
        let read = Read::list(scope, &suffix, api_version);
        if list == Authorization::PolicyAssignments
            && scope.scope_kind() == Some(ScopeKind::ManagementGroup)
        {
            // Azure refuses this list without a filter, and no filter reaches below the group.
            return self.list(&read.with_parameter("$filter", "atExactScope()"));
        }
        self.list(&read)
    }

    /// The records of the other workloads in a scope, as far as they have been read.
    pub fn records_beside(&self, own: &Record, scope: &ResourceId) -> Vec<&Record> {
        let records = self.history(scope).into_iter().flat_map(|it| &it.records);
        records.filter(|other| !other.is_of_same_workload(own)).collect()
    }

    pub(crate) fn history(&self, scope: &ResourceId) -> Option<&History> {
        match self.ask(Query::History(scope.clone()), None)? {
            Answer::History(history) => Some(history),
            _ => None,
        }
    }

    /// When Azure says that it was made, if it says so.
    pub(crate) fn created_at(&self, id: &ResourceId) -> Option<i64> {
        let scope = id.scope();
        if scope.resource_group().is_some() && scope != *id {
            // The group's list has the times. Where it is refused, a time is simply not known.
            let _ = self.list(&Read::members(&scope));
        }
        self.created.get(id).copied().or_else(|| creation_time(&self.stand_in(id)?.body))
    }

    /// The latest creation time of it and of the resources that hold it.
    pub(crate) fn no_older_than(&self, id: &ResourceId) -> Option<i64> {
        let holders = id.ancestors().take_while(|ancestor| ancestor.scope_kind().is_none());
        holders.filter_map(|holder| self.created_at(&holder)).chain(self.created_at(id)).max()
    }
}

impl Answer {
    /// The items of a list. One that does not exist for its resource is empty.
    pub fn items(&self) -> Result<&[Value], &Unread> {
        match self {
            Self::Found(Value::Array(items)) => Ok(items),
            Self::Absent | Self::Unsupported(_) => Ok(&[]),
            Self::Failed(cause) => Err(cause),
            Self::Found(_) | Self::History(_) => Err(&Unread::NotAsked),
        }
    }
}

impl Read {
    pub(crate) fn list(id: &ResourceId, suffix: &str, api_version: &str) -> Self {
        let query = Query::List { id: id.clone(), suffix: suffix.into(), parameter: None };
        Self { query, api_version: Some(api_version.into()) }
    }

    pub(crate) fn with_parameter(mut self, name: &'static str, value: &'static str) -> Self {
        if let Query::List { parameter, .. } = &mut self.query {
            *parameter = Some((name, value));
        }
        self
    }

    /// The top-level resources of a group, with the times at which they were made.
    pub(crate) fn members(group: &ResourceId) -> Self {
        Self::list(group, "/resources", RESOURCES_VERSION).with_parameter("$expand", "createdTime")
    }

    pub(crate) fn groups(subscription: &ResourceId) -> Self {
        Self::list(subscription, "/resourcegroups", RESOURCES_VERSION)
    }
}

/// When a provider says that the resource with this body was made.
pub(crate) fn creation_time(body: &Value) -> Option<i64> {
    CREATION_TIMES.iter().find_map(|path| instant(at(body, path)))
}

/// The items of a list that have a usable id.
pub(crate) fn identified(items: &[Value]) -> impl Iterator<Item = (ResourceId, &Value)> {
    items.iter().filter_map(|item| Some((ResourceId::from_json(&item["id"])?, item)))
}
