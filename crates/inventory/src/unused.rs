//! What seems to be left behind. This only suggests: a clean-up reads each resource again.

use std::collections::{BTreeMap, HashSet};

use armplan_format::record::{Dependency, Release};
use armplan_plan::{Record, ids_in};
use armplan_reason::Unused;
use armplan_resource::{ResourceId, ScopeKind};

use crate::Catalogue;
use crate::listing::{Listed, Remains};

/// What has changed more milliseconds than this after a failed deployment is in someone's hands.
/// The margin is for providers, which go on writing to a new resource for a while.
const SETTLES_WITHIN: i64 = 15 * 60 * 1000;

impl Catalogue {
    /// Comes once every history has been read, since any record may protect a resource.
    pub(crate) fn find_unused(&mut self) {
        let wanted = Wanted::of(self);
        let mut found = BTreeMap::new();
        for (id, listed) in self.listing.iter() {
            if let Some(why) = self.by_evidence(id).or_else(|| self.by_state(id, listed))
                && !wanted.has(listed.place(id))
                && !listed.usage.is_parked
                && self.azures_claim(id).is_none()
                && self.has_read_owners_of(id)
            {
                found.insert(id.clone(), why);
            }
        }
        // What is left behind may use its like, but nothing else may. Each round follows one link.
        loop {
            let is_used = |id: &&ResourceId| {
                let mut users = self.listing.users_of(id).into_iter();
                users.any(|user| !found.contains_key(&user.top_level()))
            };
            let used: Vec<ResourceId> = found.keys().filter(is_used).cloned().collect();
            if used.is_empty() {
                break;
            }
            for id in used {
                found.remove(&id);
            }
        }
        // A child is not worth a line of its own where its holder has one.
        let ids: HashSet<ResourceId> = found.keys().cloned().collect();
        found.retain(|id, _| !id.ancestors().any(|holder| ids.contains(&holder)));
        self.unused = Some(found);
    }

    /// The children of a leftover that were left behind in the same way. No list shows most of
    /// them, and a clean-up would take them for someone else's.
    pub fn left_with(&self, id: &ResourceId) -> Vec<ResourceId> {
        let Some(why) = self.unused.as_ref().and_then(|unused| unused.get(id)) else {
            return Vec::new();
        };
        let mut children: Vec<ResourceId> = match why {
            Unused::FailedDeployment(_) => {
                let inside = self.histories.mentioned_in(id);
                inside.filter(|child| self.only_failed_writer(child).is_some()).cloned().collect()
            }
            Unused::LetGoByWorkload(_) | Unused::LetGoByStack(_) => {
                self.let_go().filter(|child| id.contains(child)).collect()
            }
            _ => Vec::new(),
        };
        children.sort();
        children
    }

    /// All that a workload has created and detached, and all that a stack has detached.
    pub(crate) fn let_go(&self) -> impl Iterator<Item = ResourceId> {
        let by_workloads = self
            .histories
            .records()
            .flat_map(|record| record.released.keys().filter(|id| record.has_let_go(id)).cloned());
        by_workloads.chain(self.histories.stacks.iter().flat_map(|stack| stack.detached()))
    }

    pub(crate) fn by_evidence(&self, id: &ResourceId) -> Option<Unused> {
        // A group is left behind only once it is empty.
        if id.scope_kind().is_some() {
            return None;
        }
        self.left_by(id).filter(|_| !self.has_been_built_on(id))
    }

    /// Whether another tool has deployed something into it, and not failed: a site's settings, say.
    fn has_been_built_on(&self, id: &ResourceId) -> bool {
        let histories = &self.histories;
        let mut writers = histories.mentioned_in(id).flat_map(|it| histories.writers_of(it));
        writers.any(|it| histories.author_of(it).is_none() && !histories.root_of(it).has_failed)
    }

    fn left_by(&self, id: &ResourceId) -> Option<Unused> {
        let histories = &self.histories;
        // What wrote it last has it.
        let latest = histories.writers_of(id).max_by_key(|writer| writer.ended_at);
        let created_at = self.listing.created.get(id).copied();
        let is_made_since = |time: Option<i64>| created_at.is_some() && created_at >= time;
        if let Some(latest) = latest.filter(|writer| histories.author_of(writer).is_none()) {
            let settled_at = latest.ended_at.map(|ended| ended + SETTLES_WITHIN);
            if self.listing.changed.get(id).copied() > settled_at {
                return None;
            }
            let (failed, began) = self.only_failed_writer(id)?;
            // A write also stands for an update, and a failure overwrites the success of its name.
            return is_made_since(began).then(|| Unused::FailedDeployment(failed.clone()));
        }
        if let Some(record) = histories.records().find(|record| record.has_let_go(id)) {
            return Some(Unused::LetGoByWorkload(record.workload.clone()));
        }
        created_at?;
        let mut stacks = histories.stacks.iter().filter(|stack| is_made_since(stack.created_at()));
        let stack = stacks.find(|stack| stack.detached().any(|detached| detached == *id))?;
        Some(Unused::LetGoByStack(stack.id.clone()))
    }

    /// If only other tools' failed deployments wrote it: the first, and when that began.
    fn only_failed_writer(&self, id: &ResourceId) -> Option<(&ResourceId, Option<i64>)> {
        let histories = &self.histories;
        let roots: Vec<_> = histories.writers_of(id).map(|it| histories.root_of(it)).collect();
        let first = roots.iter().min_by_key(|root| root.started_at)?;
        let all_failed = roots.iter().all(|it| it.has_failed && histories.author_of(it).is_none());
        (all_failed && first.started_at.is_some()).then_some((&first.id, first.started_at))
    }

    fn by_state(&self, id: &ResourceId, listed: &Listed) -> Option<Unused> {
        if let Some(Remains { until, has_purge_protection, .. }) = listed.remains {
            return Some(Unused::SoftDeleted { until, has_purge_protection });
        }
        if id.scope_kind() == Some(ScopeKind::ResourceGroup) {
            let is_empty = self.has_listed_all_in(id) && self.listing.inside(id).next().is_none();
            return is_empty.then_some(Unused::EmptyGroup);
        }
        let is_plan = id.is_type("Microsoft.Web/serverfarms");
        let why = if is_plan { Unused::EmptyPlan } else { Unused::Unattached };
        listed.usage.is_idle?.then_some(why)
    }
}

/// What someone still wants, whatever state it is in.
#[derive(Default)]
struct Wanted<'a> {
    /// With all that holds them.
    ids: HashSet<ResourceId>,
    /// These stand for all that lies in them too.
    protected: HashSet<&'a ResourceId>,
    records: Vec<&'a Record>,
}

impl<'a> Wanted<'a> {
    fn of(catalogue: &'a Catalogue) -> Self {
        let mut wanted = Self::default();
        for record in catalogue.histories.records() {
            wanted.add_record(record);
        }
        for stack in &catalogue.histories.stacks {
            stack.resources().chain([stack.id.clone()]).for_each(|id| wanted.add(&id));
        }
        for running in catalogue.histories.deployments.iter().filter(|it| !it.is_finished) {
            wanted.add(&running.id);
        }
        wanted
    }

    fn add_record(&mut self, record: &'a Record) {
        // What it has left in Azure, and is not known to have created, was adopted.
        let adopted = record
            .released
            .iter()
            .filter(|(id, release)| **release == Release::Kept && !record.has_let_go(id));
        let named = record.entries.keys().chain(&record.protected).chain(&record.relied_on);
        for id in named.chain(adopted.map(|(id, _)| id)).chain([&record.scope]) {
            self.add(id);
        }
        for entry in record.entries.values() {
            entry.body_or_skeleton().into_iter().flat_map(ids_in).for_each(|id| self.add(&id));
            for dependency in &entry.depends_on {
                if let Dependency::Resource(id) = dependency {
                    self.add(id);
                }
            }
        }
        self.protected.extend(&record.protected);
        self.records.push(record);
    }

    fn add(&mut self, id: &ResourceId) {
        for holder in std::iter::once(id.clone()).chain(id.ancestors()) {
            if !self.ids.insert(holder) {
                break;
            }
        }
    }

    fn has(&self, id: &ResourceId) -> bool {
        self.ids.contains(id)
            || id.ancestors().any(|holder| self.protected.contains(&holder))
            || self.records.iter().any(|record| record.references(&id.top_level()))
    }
}
