//! Bodies that spare a resource its own read: an item of its siblings' list or, after a deployment,
//! what was read before it.
//!
//! Either may be out of date, so a stand-in only ever shows that all is as expected. Absence, a
//! difference, a value that a template reads and the age of what is deleted come from a read by id.

use std::collections::{HashMap, HashSet};

use armplan_format::Action;
use armplan_resource::{ResourceId, types};
use serde_json::Value;

use crate::live::{creation_time, identified};
use crate::{Answer, Change, Draft, Live, Query, Settled, ids_in, settle};

/// Fewer are read by id, since their list may have many pages of other people's resources.
const LISTED_FROM: usize = 20;

/// A resource's body, as it was a short while ago.
pub struct StandIn {
    pub(crate) body: Value,
    /// The one that the body is in, and that a read in its place uses.
    pub(crate) api_version: String,
}

impl Live {
    /// Asks for the lists that show many of these resources whole, and takes stand-ins from those
    /// that are answered. Each resource comes with its api-version; the first for an id counts.
    pub fn list_siblings(&mut self, wanted: &[(&ResourceId, Option<&str>)]) {
        let mut lists: Vec<(Query, &str, Vec<&ResourceId>)> = Vec::new();
        let mut places: HashMap<Query, usize> = HashMap::new();
        let mut seen = HashSet::new();
        for &(id, api_version) in wanted.iter().filter(|(id, _)| seen.insert(*id)) {
            let Some(api_version) = api_version else { continue };
            let Some(query) = list_of_siblings(id, api_version) else { continue };
            let place = *places.entry(query.clone()).or_insert(lists.len());
            if place == lists.len() {
                lists.push((query, api_version, Vec::new()));
            }
            lists[place].2.push(id);
        }
        lists.retain(|(_, _, ids)| ids.len() >= LISTED_FROM);
        for (query, api_version, ids) in lists {
            let Some(Answer::Found(Value::Array(items))) = self.ask(query, Some(api_version))
            else {
                continue;
            };
            let whole = identified(items).filter(|(_, item)| item["properties"].is_object());
            let items: HashMap<ResourceId, &Value> = whole.collect();
            let stand_in = |id: &ResourceId| {
                let body = (*items.get(id)?).clone();
                Some((id.clone(), StandIn { body, api_version: api_version.into() }))
            };
            let found: Vec<_> = ids.into_iter().filter_map(stand_in).collect();
            self.add_stand_ins(found);
        }
    }

    /// Asks for a read by id of each resource whose change needs more than its stand-in.
    pub(crate) fn verify_stand_ins(&self, draft: &Draft) {
        for change in &draft.changes {
            let Some(id) = change.id.known() else { continue };
            let Some(stand_in) = self.stand_in(id) else { continue };
            let entry = draft.workloads[change.workload].given.record.entries.get(id);
            let last = entry.and_then(|entry| entry.body.as_ref());
            let is_enough = match change.action {
                // An edit that seems to need no write may undo one that the list does not show yet.
                Action::Unchanged => {
                    !change.is_left() && (last.is_none() || last == change.body.as_ref())
                }
                // Only its creation time could show that someone else has made it again.
                Action::Delete => creation_time(&stand_in.body).is_none(),
                Action::Create | Action::Update | Action::Detach | Action::Read => false,
            };
            if !is_enough {
                self.verify(id);
            }
        }
    }

    /// Asks for a read by id in place of a resource's stand-in, if it has one.
    pub fn verify(&self, id: &ResourceId) {
        if self.stand_in(id).is_some() {
            self.ask(Query::Resource(id.clone()), None);
        }
    }
}

/// The list that a resource is in, if that is known to have whole bodies.
fn list_of_siblings(id: &ResourceId, api_version: &str) -> Option<Query> {
    let rule = types::of(id).rules.listed_whole.as_ref()?;
    let parent = id.parent().filter(|parent| !parent.is_tenant() && !id.is_sealed())?;
    let (suffix, _name) = id.as_str().get(parent.as_str().len()..)?.rsplit_once('/')?;
    let (suffix, api_version) = (suffix.into(), api_version.into());
    Some(Query::Siblings { parent, suffix, rule, api_version })
}

/// The resources that need no second read after this draft's deployments. Each is sent the very
/// body that it was sent last time, is still as Azure stored that, and lies apart from all that
/// changes. So the record has its read-back already.
pub fn steady_resources(draft: &Draft, live: &Live) -> Vec<(ResourceId, StandIn)> {
    let stirred = Stirred::by(&draft.changes);
    let versions: HashMap<&ResourceId, &String> =
        draft.changes.iter().filter_map(|it| it.id.known().zip(it.api_version.as_ref())).collect();
    let steady = |Settled { workload, id, body, read_back, .. }: Settled| {
        let entry = draft.workloads[workload].given.record.entries.get(&id)?;
        let api_version = (*versions.get(&id)?).clone();
        let is_as_noted = entry.body.as_ref() == Some(&body)
            && entry.api_version.as_ref() == Some(&api_version)
            && entry.read_back == read_back;
        if !is_as_noted || stirred.reaches(&id) || types::of(&id).rules.read_by.is_some() {
            return None;
        }
        let body = live.body(&id)?.clone();
        Some((id, StandIn { body, api_version }))
    };
    settle(draft, live).into_iter().filter_map(steady).collect()
}

/// What a plan's changes may have an effect on.
#[derive(Default)]
struct Stirred {
    /// What changes, and so all that it holds.
    changed: HashSet<ResourceId>,
    /// What changes or is named by that, and all that holds those.
    touched: HashSet<ResourceId>,
}

impl Stirred {
    fn by(changes: &[Change]) -> Self {
        let mut stirred = Self::default();
        for change in changes.iter().filter(|it| it.is_write() || it.removal.is_some()) {
            let own = change.id.known().cloned();
            let named = change.body.as_deref().map(ids_in).unwrap_or_default();
            for id in named.into_iter().chain(own.clone()) {
                stirred.touched.extend(id.ancestors());
                stirred.touched.insert(id);
            }
            stirred.changed.extend(own);
        }
        stirred
    }

    fn reaches(&self, id: &ResourceId) -> bool {
        self.touched.contains(id) || id.ancestors().any(|above| self.changed.contains(&above))
    }
}
