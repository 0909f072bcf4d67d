//! What Azure has answered so far. Asking for more notes a query; the host runs those and plans
//! again.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use armplan_resource::{RESOURCES_VERSION, ResourceId, at, instant, types};
use serde_json::Value;

use crate::Record;

const AUTHORIZATION_VERSION: &str = "2022-04-01";
const CREATION_TIMES: [&str; 6] = [
    "systemData.createdAt",
    "properties.creationTime",
    "properties.timeCreated",
    "properties.creationDate",
    "properties.createdOn",
    "properties.createdAt",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Resource(ResourceId),
    /// A `list…` action, with its body as JSON text.
    Action(ResourceId, String, Option<String>),
    /// What follows the id, and perhaps a parameter such as `$expand` with its value.
    List(ResourceId, String, Option<(&'static str, &'static str)>),
    Provider(ResourceId, String),
    History(ResourceId),
}

pub enum Answer {
    /// A list's items come as an array.
    Found(Value),
    Absent,
    /// There is no such read for this resource.
    Unsupported(String),
    Failed(String),
    History(History),
}

/// Who else has deployed to a scope.
#[derive(Default)]
pub struct History {
    pub records: Vec<Record>,
    pub stacks: Vec<(ResourceId, Vec<ResourceId>)>,
    /// Those that armplan did not start.
    pub deployments: Vec<PastDeployment>,
    /// Those that it did.
    pub own_deployments: Vec<ResourceId>,
    /// All entries, ours included.
    pub length: usize,
}

pub struct PastDeployment {
    pub id: ResourceId,
    pub correlation_id: Option<String>,
    pub ended_at: Option<i64>,
    pub wrote: Vec<ResourceId>,
}

#[derive(Default)]
pub struct Live {
    /// The object id of the token's holder.
    pub caller: Option<String>,
    answers: HashMap<Query, Answer>,
    created: HashMap<ResourceId, i64>,
    wanted: RefCell<(HashSet<Query>, Vec<Wanted>)>,
}

/// A query, and the api-version to try first.
pub type Wanted = (Query, Option<String>);

/// How a read went. Not knowing is never taken for absence.
#[derive(Clone, Copy)]
pub enum Seen<'a> {
    Present(&'a Value),
    Absent,
    /// It has no read of its own, and what holds it is there.
    NoRead,
    Failed(&'a str),
}

impl Live {
    pub fn take_wanted(&mut self) -> Vec<Wanted> {
        std::mem::take(self.wanted.get_mut()).1
    }

    pub fn answer(&mut self, query: Query, answer: Answer) {
        match (&query, &answer) {
            (Query::List(..), Answer::Found(Value::Array(items))) => {
                let dated = |item: &Value| {
                    Some((ResourceId::from_json(&item["id"])?, instant(&item["createdTime"])?))
                };
                self.created.extend(items.iter().filter_map(dated));
            }
            // ARM's own list outranks what a provider reports.
            (Query::Resource(id), Answer::Found(body)) => {
                if let Some(time) = CREATION_TIMES.iter().find_map(|path| instant(at(body, path))) {
                    self.created.entry(id.clone()).or_insert(time);
                }
            }
            _ => {}
        }
        self.answers.insert(query, answer);
    }

    pub fn ask(&self, query: Query, api_version: Option<&str>) -> Option<&Answer> {
        let answer = self.answers.get(&query);
        let (seen, wanted) = &mut *self.wanted.borrow_mut();
        if answer.is_none() && seen.insert(query.clone()) {
            wanted.push((query, api_version.map(str::to_owned)));
        }
        answer
    }

    pub fn resource(&self, id: &ResourceId, api_version: Option<&str>) -> Seen<'_> {
        let knowledge = types::of(id);
        let answer = match &knowledge.rules.read_by {
            Some(action) => self.ask(Query::Action(id.clone(), action.clone(), None), api_version),
            None if knowledge.can_read == Some(false) => return self.through_parent(id),
            None => self.ask(Query::Resource(id.clone()), api_version),
        };
        match answer {
            Some(Answer::Found(body)) => Seen::Present(body),
            Some(Answer::Absent) => Seen::Absent,
            // A reader may not run list actions.
            Some(Answer::Failed(_)) if knowledge.rules.read_by.is_some() => self.through_parent(id),
            Some(Answer::Failed(cause)) => Seen::Failed(cause),
            Some(Answer::Unsupported(_)) => self.through_parent(id),
            _ => Seen::Failed("not read"),
        }
    }

    fn through_parent(&self, id: &ResourceId) -> Seen<'_> {
        match id
            .parent()
            .filter(|parent| !parent.is_tenant())
            .map(|parent| self.resource(&parent, None))
        {
            Some(Seen::Absent) => Seen::Absent,
            _ => Seen::NoRead,
        }
    }

    /// A list that does not exist for this resource is empty.
    pub(crate) fn items(&self, (query, api_version): &Wanted) -> Result<&[Value], &str> {
        self.ask(query.clone(), api_version.as_deref()).map_or(Err("not read"), Answer::items)
    }

    pub(crate) fn list(
        &self,
        id: &ResourceId,
        suffix: &str,
        api_version: &str,
    ) -> Result<&[Value], &str> {
        self.items(&list_of(id, suffix, api_version))
    }

    pub(crate) fn groups(&self, subscription: &ResourceId) -> Result<&[Value], &str> {
        self.list(subscription, "/resourcegroups", RESOURCES_VERSION)
    }

    /// A list of `Microsoft.Authorization` at a scope, which holds what lies above and below it
    /// too.
    pub(crate) fn authorization(&self, scope: &ResourceId, kind: &str) -> Result<&[Value], &str> {
        let version = match kind {
            "locks" | "permissions" if scope.subscription().is_none() => return Ok(&[]),
            "locks" => "2016-09-01",
            "policyAssignments" => "2023-04-01",
            _ => AUTHORIZATION_VERSION,
        };
        self.list(scope, &format!("/providers/Microsoft.Authorization/{kind}"), version)
    }

    pub(crate) fn history(&self, scope: &ResourceId) -> Result<&History, &str> {
        match self.ask(Query::History(scope.clone()), None) {
            Some(Answer::History(history)) => Ok(history),
            Some(Answer::Failed(cause) | Answer::Unsupported(cause)) => Err(cause),
            _ => Err("not read"),
        }
    }

    /// When Azure says that it was made, if it says so.
    pub(crate) fn created_at(&self, id: &ResourceId) -> Option<i64> {
        let scope = id.scope();
        if scope.resource_group().is_some() && scope != *id {
            let _ = self.items(&members_of(&scope));
        }
        self.created.get(id).copied()
    }

    /// The latest creation time of it and of the resources that hold it.
    pub(crate) fn no_older_than(&self, id: &ResourceId) -> Option<i64> {
        let holders = id.ancestors().take_while(|ancestor| ancestor.scope_kind().is_none());
        holders.filter_map(|holder| self.created_at(&holder)).chain(self.created_at(id)).max()
    }
}

impl Answer {
    pub fn items(&self) -> Result<&[Value], &str> {
        match self {
            Self::Found(Value::Array(items)) => Ok(items),
            Self::Absent | Self::Unsupported(_) => Ok(&[]),
            Self::Failed(cause) => Err(cause),
            _ => Err("not read"),
        }
    }
}

pub(crate) fn list_of(id: &ResourceId, suffix: &str, api_version: &str) -> Wanted {
    (Query::List(id.clone(), suffix.into(), None), Some(api_version.into()))
}

/// The top-level resources of a group.
pub(crate) fn members_of(group: &ResourceId) -> Wanted {
    (
        Query::List(group.clone(), "/resources".into(), Some(("$expand", "createdTime"))),
        Some(RESOURCES_VERSION.into()),
    )
}

/// The items of a list that have a usable id.
pub(crate) fn identified(items: &[Value]) -> impl Iterator<Item = (ResourceId, &Value)> {
    items.iter().filter_map(|item| Some((ResourceId::from_json(&item["id"])?, item)))
}
