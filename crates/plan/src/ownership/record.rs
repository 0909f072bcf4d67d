//! The ownership record, as plans and runs work on it. `armplan_format::record` is its stored form.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use armplan_format::record::{Dependency, MadeFrom, Release, Run};
use armplan_format::{Ignore, Origin};
use armplan_reason::Hold;
use armplan_resource::{Pattern, ResourceId, SecretNames, short_digest};

use crate::Entry;

/// As many as a scope's history can hold.
const CORRELATIONS_KEPT: usize = 800;

/// What a workload has written, and what was there before.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The workload's name.
    pub workload: String,
    /// Where the workload is deployed, and where this record is stored.
    pub scope: ResourceId,
    /// The run that stored it.
    pub run: Run,
    pub entries: BTreeMap<ResourceId, Entry>,
    /// What each module waited for, by its path, and each `SharedWait` by its name.
    pub modules: BTreeMap<String, Vec<Dependency>>,
    /// Never deleted, nor what holds them, until the user lifts that.
    pub protected: BTreeSet<ResourceId>,
    /// Detached, so that no evidence brings them back.
    pub released: BTreeMap<ResourceId, Release>,
    /// What the template writes only if it is absent, or lists in a parent's body. That keeps other
    /// workloads from deleting it, and gives this one no right to.
    pub relied_on: BTreeSet<ResourceId>,
    /// Which of `released` it had created, by the digests of their ids.
    pub let_go: BTreeSet<String>,
    /// The top-level resources that the template only references. Any of their names could be a
    /// secret, so these are digests too.
    pub referenced: BTreeSet<String>,
    /// The digests of the declared ids whose entries get `detaches_later`. An entry goes if its
    /// resource is not written or is deleted by hand, and the decision must outlast that.
    pub to_detach: BTreeSet<String>,
    /// The paths that others own, so that drift can be told with no decisions file at hand.
    pub ignored: Vec<Ignore>,
    /// For each id that a decisions file consents to delete, by its digest: the `since` of the
    /// resource that the consent was first used for.
    pub consented: BTreeMap<String, i64>,
    /// A deployment whose operations have not been taken in.
    pub pending: Option<Pending>,
    /// The stack that the template is deployed through.
    pub stack: Option<ResourceId>,
    /// Of the workload's own deployments, to tell them and their modules from other people's.
    pub correlation_ids: Vec<String>,
    /// The names that are sealed when it is stored.
    pub secret_names: SecretNames,
}

/// A deployment that a run is about to start, or is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    pub deployment: ResourceId,
    /// The mark that the run gives it. Empty until a run has claimed the record.
    pub mark: String,
    /// The input that it deploys.
    pub made_from: Option<Rc<MadeFrom>>,
    /// Resources whose names only the operations will tell, with the entries that they then get.
    pub unnamed: Vec<(Pattern, Entry)>,
}

impl Record {
    /// The record of a workload that has written nothing.
    pub fn new(workload: &str, scope: &ResourceId) -> Self {
        Self {
            workload: workload.into(),
            scope: scope.clone(),
            run: Run::default(),
            entries: BTreeMap::new(),
            modules: BTreeMap::new(),
            protected: BTreeSet::new(),
            released: BTreeMap::new(),
            relied_on: BTreeSet::new(),
            let_go: BTreeSet::new(),
            referenced: BTreeSet::new(),
            to_detach: BTreeSet::new(),
            ignored: Vec::new(),
            consented: BTreeMap::new(),
            pending: None,
            stack: None,
            correlation_ids: Vec::new(),
            secret_names: SecretNames::default(),
        }
    }

    /// Whether it was read from Azure, rather than begun for this plan.
    pub fn was_stored(&self) -> bool {
        !self.run.id.is_empty()
    }

    /// Whether it is this same workload's record as `other`.
    pub(crate) fn is_of_same_workload(&self, other: &Self) -> bool {
        self.scope == other.scope && self.workload.eq_ignore_ascii_case(&other.workload)
    }

    /// The resources that it has, and has not disowned.
    pub fn owned(&self) -> impl Iterator<Item = &ResourceId> {
        let owned = self.entries.iter().filter(|(_, entry)| entry.ownership.disowned().is_none());
        owned.map(|(id, _)| id)
    }

    /// The resources whose deletes wait for consent because others have replaced them.
    pub fn held_as_replaced(&self) -> Vec<ResourceId> {
        let held = self.entries.iter().filter(|(_, entry)| entry.held == Some(Hold::Replaced));
        held.map(|(id, _)| id.clone()).collect()
    }

    /// Whether there is nothing left to remember. What was kept must be remembered, or old
    /// evidence would name it again.
    pub fn is_spent(&self) -> bool {
        self.entries.values().all(|entry| entry.ownership.is_supposed())
            && self.protected.is_empty()
            && self.relied_on.is_empty()
            && self.pending.is_none()
            && !self.released.values().any(|release| *release == Release::Kept)
    }

    /// Remembers a deployment as the workload's own.
    pub fn note_correlation(&mut self, id: &str) {
        if !self.correlation_ids.iter().any(|known| known == id) {
            self.correlation_ids.push(id.into());
        }
        let surplus = self.correlation_ids.len().saturating_sub(CORRELATIONS_KEPT);
        self.correlation_ids.drain(..surplus);
    }

    /// Drops a resource that is gone, with all that lay in it.
    pub fn forget(&mut self, id: &ResourceId) {
        remove_covered(&mut self.entries, id);
        remove_covered(&mut self.released, id);
        if !self.let_go.is_empty() {
            self.let_go.remove(&short_digest(id.key()));
        }
        if self.stack.as_ref() == Some(id) {
            self.stack = None;
        }
    }

    /// Lets go of a resource that stays in Azure, if the record has it.
    pub fn release(&mut self, id: &ResourceId, release: Release) {
        let Some(entry) = self.entries.remove(id) else { return };
        self.released.insert(id.clone(), release);
        if release == Release::Kept && entry.origin == Origin::Created {
            self.let_go.insert(short_digest(id.key()));
        } else {
            self.let_go.remove(&short_digest(id.key()));
        }
    }

    /// Whether it has detached a resource that it is known to have created.
    pub fn has_let_go(&self, id: &ResourceId) -> bool {
        self.released.get(id) == Some(&Release::Kept)
            && self.let_go.contains(&short_digest(id.key()))
    }

    /// Whether its template references this top-level resource, or something in it.
    pub fn references(&self, id: &ResourceId) -> bool {
        !self.referenced.is_empty() && self.referenced.contains(&short_digest(id.key()))
    }
}

fn remove_covered<V>(map: &mut BTreeMap<ResourceId, V>, id: &ResourceId) {
    // Ids sort as texts, so all that one covers follows it closely.
    let following = map.range(id..).map(|(key, _)| key);
    let same_start = following.take_while(|key| key.key().starts_with(id.key()));
    let covered: Vec<ResourceId> = same_start.filter(|key| id.covers(key)).cloned().collect();
    for key in covered {
        map.remove(&key);
    }
}
