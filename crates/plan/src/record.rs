//! The ownership record: what a workload has written, and what was there before.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::rc::Rc;

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::stored::{self, FormatError, is_default};
use crate::{Declared, Link, Origin, Outline, Pattern};

pub const RECORD_VERSION: u32 = 1;
const WHAT: &str = "ownership record";
/// ARM stores a deployment's whole job in about a megabyte.
const MAX_PACKED_BYTES: usize = 800_000;
const MAX_UNPACKED_BYTES: usize = 256 << 20;
const CORRELATIONS_KEPT: usize = 800;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub version: u32,
    pub workload: String,
    pub scope: ResourceId,
    pub run: Run,
    pub entries: BTreeMap<ResourceId, Entry>,
    /// What each module waited for, by its path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub modules: BTreeMap<String, Vec<Dependency>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub protected: BTreeSet<ResourceId>,
    /// Detached, so that no evidence brings them back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: BTreeMap<ResourceId, Release>,
    /// A deployment whose operations have not been reconciled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: Option<Pending>,
    /// The stack that the template is deployed through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Option<ResourceId>,
    /// Of the workload's own deployments, to tell them and their modules from other people's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub correlation_ids: Vec<String>,
}

/// The run that wrote a record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub id: String,
    pub by: Option<String>,
    /// Seconds since the Unix epoch.
    pub started_at: u64,
    pub finished: bool,
    /// The runs whose records this one replaces.
    pub supersedes: BTreeSet<String>,
}

/// Times are Azure's, in milliseconds since the Unix epoch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub origin: Origin,
    /// No `Create` operation has confirmed a write yet.
    #[serde(skip_serializing_if = "is_default")]
    pub intended: bool,
    /// A `Create` operation of one of armplan's deployments has named it.
    #[serde(skip_serializing_if = "is_default")]
    pub confirmed: bool,
    /// What it rests on, where the workload did not first write it through armplan.
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Option<String>,
    /// Why deleting it needs consent whatever its type.
    #[serde(skip_serializing_if = "is_default")]
    pub doubt: Option<String>,
    /// Why it is no longer ours to delete.
    #[serde(skip_serializing_if = "is_default")]
    pub disowned: Option<String>,
    /// The entry file that declared it.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub api_version: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub declaration: String,
    #[serde(skip_serializing_if = "is_default")]
    pub module: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub depends_on: Vec<Dependency>,
    /// The last applied body, without secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Rc<Value>>,
    /// The body of the pending deployment, where it differs.
    #[serde(skip_serializing_if = "is_default")]
    pub next_body: Option<Rc<Value>>,
    /// Where a read right after the write differed from `body`, and how.
    #[serde(skip_serializing_if = "is_default")]
    pub echo: Option<Echo>,
    /// When the first deployment that wrote it began.
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub written_at: Option<i64>,
    /// Stands for this plan only, and is not stored.
    #[serde(skip)]
    pub transient: bool,
}

pub type Echo = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Dependency {
    Resource(ResourceId),
    Module(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Release {
    /// ARM cannot delete it. It may still go with its parent.
    Undeletable,
    Kept,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub deployment: ResourceId,
    /// The run that tagged it.
    pub run: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<String>,
    /// Resources whose names only the operations will tell.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unnamed: Vec<(Pattern, Entry)>,
}

/// What a deployment's `Create` operations say.
#[derive(Default)]
pub struct Writes {
    pub writes: Vec<Write>,
    /// Whether every operation could be read, so that what they do not name was not written.
    pub whole: bool,
    pub started_at: Option<i64>,
    pub correlation_id: Option<String>,
}

pub struct Write {
    pub id: ResourceId,
    pub api_version: Option<String>,
    pub at: Option<i64>,
    pub succeeded: bool,
    /// It did not succeed, and no read tells whether it left the resource.
    pub unverified: bool,
}

impl Write {
    fn doubt(&self) -> Option<String> {
        self.unverified.then(|| "its write failed, and it could not be read afterwards".into())
    }
}

impl Entry {
    pub(crate) fn describe(&mut self, outline: &Outline, declared: &Declared, file: Option<&str>) {
        self.file = file.map(str::to_owned);
        self.api_version = Some(declared.api_version.clone());
        self.declaration = declared.declaration.clone();
        self.module = outline.modules[declared.module].path.clone();
        self.depends_on = dependencies(outline, &declared.depends_on);
    }
}

fn dependencies(outline: &Outline, links: &[Link]) -> Vec<Dependency> {
    let named = |link: &Link| match *link {
        Link::Resource(index) => {
            outline.resources[index].id.known().cloned().map(Dependency::Resource)
        }
        Link::Module(index) => Some(Dependency::Module(outline.modules[index].path.join("/"))),
    };
    links.iter().filter_map(named).collect()
}

impl Record {
    pub fn new(workload: &str, scope: &ResourceId) -> Self {
        Self {
            version: RECORD_VERSION,
            workload: workload.into(),
            scope: scope.clone(),
            run: Run::default(),
            entries: BTreeMap::new(),
            modules: BTreeMap::new(),
            protected: BTreeSet::new(),
            released: BTreeMap::new(),
            pending: None,
            stack: None,
            correlation_ids: Vec::new(),
        }
    }

    /// Whether there is nothing left to remember. What was kept must be: old evidence would name it
    /// again.
    pub fn is_spent(&self) -> bool {
        self.entries.values().all(|entry| entry.transient)
            && self.protected.is_empty()
            && self.pending.is_none()
            && !self.released.values().any(|release| *release == Release::Kept)
    }

    /// Joins a record that another run wrote from the same past. Every disagreement ends on the
    /// side of not deleting.
    pub fn merge(&mut self, fork: Self) {
        const DOUBT: &str =
            "two runs wrote the record at once, and only one of them knew this resource";
        for (_, entry) in self.entries.iter_mut().filter(|(id, _)| !fork.entries.contains_key(id)) {
            entry.doubt = Some(DOUBT.into());
        }
        self.absorb(fork, DOUBT);
    }

    /// Adds another version of the record. Deleting what only that one knows needs consent, for the
    /// reason given.
    pub fn absorb(&mut self, fork: Self, doubt: &str) {
        for (id, other) in
            fork.entries.into_iter().filter(|(id, _)| !self.released.contains_key(id))
        {
            let Some(entry) = self.entries.get_mut(&id) else {
                self.entries.insert(id, Entry { doubt: Some(doubt.into()), ..other });
                continue;
            };
            entry.origin = entry.origin.max(other.origin);
            entry.intended |= other.intended;
            entry.doubt = entry.doubt.take().or(other.doubt);
            entry.disowned = entry.disowned.take().or(other.disowned);
            if entry.file != other.file {
                entry.doubt =
                    Some("two versions of the record have it from different files".into());
            }
        }
        self.modules.extend(fork.modules);
        self.protected.extend(fork.protected);
        for (id, release) in fork.released {
            match self.entries.get_mut(&id) {
                Some(entry) => {
                    entry.doubt = Some("another version of the record has it as detached".into())
                }
                None => drop(self.released.insert(id, release)),
            }
        }
        self.stack = self.stack.take().or(fork.stack);
        fork.correlation_ids.into_iter().for_each(|id| self.note_correlation(Some(id)));
    }

    /// Takes in a resource that some evidence names. What the record already knows outranks that.
    pub fn admit(&mut self, id: ResourceId, entry: Entry) {
        if self.released.contains_key(&id) {
            return;
        }
        match self.entries.entry(id) {
            btree_map::Entry::Vacant(slot) => drop(slot.insert(entry)),
            btree_map::Entry::Occupied(slot)
                if slot.get().evidence.is_some() && !slot.get().confirmed =>
            {
                slot.into_mut().corroborate(entry)
            }
            btree_map::Entry::Occupied(_) => {}
        }
    }

    /// Takes an older template as evidence. `doubt` makes every such delete need consent.
    pub fn admit_template(&mut self, outline: &Outline, evidence: &str, doubt: Option<&str>) {
        for declared in outline.resources.iter().filter(|declared| declared.managed) {
            let Some(id) = declared.id.known() else { continue };
            let maybe = declared.maybe.then_some("its condition in that template is not known");
            let mut entry = Entry {
                evidence: Some(evidence.into()),
                doubt: doubt.or(maybe).map(str::to_owned),
                transient: doubt.is_some(),
                body: Some(declared.body.clone()),
                ..Entry::default()
            };
            entry.describe(outline, declared, None);
            self.admit(id.clone(), entry);
        }
        for module in &outline.modules {
            self.modules
                .entry(module.path.join("/"))
                .or_insert_with(|| dependencies(outline, &module.depends_on));
        }
    }

    /// Takes a deployment that armplan has no record of as evidence.
    pub fn admit_writes(&mut self, writes: Writes, evidence: &str, doubt: Option<&str>) {
        for write in writes.writes {
            let entry = Entry {
                evidence: Some(evidence.into()),
                doubt: doubt.map(str::to_owned).or(write.doubt()),
                transient: doubt.is_some(),
                api_version: write.api_version,
                since: writes.started_at,
                written_at: write.at,
                ..Entry::default()
            };
            self.admit(write.id, entry);
        }
        self.note_correlation(writes.correlation_id);
    }

    pub(crate) fn note_modules(&mut self, outline: &Outline) {
        let described = |module: &crate::Module| {
            (module.path.join("/"), dependencies(outline, &module.depends_on))
        };
        self.modules.extend(outline.modules.iter().map(described));
    }

    /// Confirms the intended entries that the pending deployment wrote, and drops those that it did
    /// not.
    pub fn reconcile(&mut self, writes: Writes) {
        let Some(pending) = self.pending.take() else { return };
        for write in writes.writes {
            self.released.remove(&write.id);
            let entry = self.entries.entry(write.id.clone()).or_insert_with(|| {
                let unnamed =
                    pending.unnamed.iter().find(|(pattern, _)| pattern.could_be(&write.id));
                unnamed.map_or_else(Entry::default, |(_, entry)| entry.clone())
            });
            entry.file = pending.file.clone();
            entry.doubt = entry.doubt.take().or(write.doubt().filter(|_| !entry.confirmed));
            entry.intended = false;
            entry.confirmed = true;
            entry.since = entry.since.or(writes.started_at);
            entry.written_at = write.at.max(entry.written_at);
            entry.api_version = entry.api_version.take().or(write.api_version);
            if let Some(body) = entry.next_body.take_if(|_| write.succeeded) {
                entry.body = Some(body);
            }
        }
        self.entries.retain(|_, entry| {
            entry.next_body = None;
            !(entry.intended && writes.whole && entry.doubt.is_none())
        });
        for entry in self.entries.values_mut().filter(|entry| entry.intended) {
            entry.doubt = Some("an interrupted run may or may not have made it".into());
            // Otherwise the next deployment would find it older than itself, and take it for
            // adopted.
            entry.since = entry
                .since
                .or(i64::try_from(self.run.started_at).ok().map(|seconds| seconds * 1000));
        }
        self.note_correlation(writes.correlation_id);
    }

    pub fn note_correlation(&mut self, id: Option<String>) {
        self.correlation_ids.extend(id.filter(|id| !self.correlation_ids.contains(id)));
        self.correlation_ids.drain(..self.correlation_ids.len().saturating_sub(CORRELATIONS_KEPT));
    }

    /// Drops a resource that is gone, with all that lay in it.
    pub fn forget(&mut self, id: &ResourceId) {
        fn drop_below<V>(map: &mut BTreeMap<ResourceId, V>, id: &ResourceId) {
            let same_start = map
                .range(id..)
                .map(|(key, _)| key)
                .take_while(|key| key.key().starts_with(id.key()));
            for key in same_start.filter(|key| id.covers(key)).cloned().collect::<Vec<_>>() {
                map.remove(&key);
            }
        }
        drop_below(&mut self.entries, id);
        drop_below(&mut self.released, id);
        self.stack.take_if(|stack| stack == id);
    }

    pub fn release(&mut self, id: &ResourceId, release: Release) {
        if self.entries.remove(id).is_some() {
            self.released.insert(id.clone(), release);
        }
    }

    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        stored::read(WHAT, RECORD_VERSION, text)
    }

    pub fn to_json(&self) -> String {
        stored::pretty(&self.storable())
    }

    /// Compressed, as text. A record too large for ARM loses its bodies, which only makes later
    /// diffs coarser.
    pub fn pack(&self) -> String {
        let mut record = self.storable();
        let packed = stored::pack(&record);
        if packed.len() <= MAX_PACKED_BYTES {
            return packed;
        }
        record
            .entries
            .values_mut()
            .for_each(|entry| (entry.body, entry.next_body, entry.echo) = (None, None, None));
        stored::pack(&record)
    }

    pub fn unpack(packed: &str) -> Result<Self, FormatError> {
        let invalid = |cause: stored::Unpacking| FormatError::Invalid {
            what: WHAT,
            cause: format!("{cause:?}").to_lowercase(),
        };
        Self::from_json(&stored::unpack(packed, MAX_UNPACKED_BYTES).map_err(invalid)?)
    }

    fn storable(&self) -> Self {
        let mut record = self.clone();
        record.entries.retain(|_, entry| !entry.transient);
        let unnamed =
            record.pending.iter().flat_map(|pending| &pending.unnamed).map(|(_, entry)| entry);
        let paths = record.entries.values().chain(unnamed).map(|entry| &entry.module);
        let in_use: BTreeSet<String> =
            paths.flat_map(|path| (1..=path.len()).map(|depth| path[..depth].join("/"))).collect();
        record
            .modules
            .retain(|path, dependencies| !dependencies.is_empty() && in_use.contains(path));
        record
    }
}

impl Entry {
    /// Adds what a second piece of evidence knows.
    fn corroborate(&mut self, other: Self) {
        self.since = self.since.into_iter().chain(other.since).min();
        self.written_at = self.written_at.max(other.written_at);
        if self.transient && !other.transient {
            (self.doubt, self.transient, self.evidence) = (other.doubt, false, other.evidence);
        }
        if other.body.is_some()
            && (self.body.is_none() || self.declaration == other.declaration || self.file.is_none())
        {
            (self.body, self.api_version) = (other.body, other.api_version);
            (self.declaration, self.module) = (other.declaration, other.module);
            self.depends_on.extend(
                other
                    .depends_on
                    .into_iter()
                    .filter(|new| !self.depends_on.contains(new))
                    .collect::<Vec<_>>(),
            );
        }
    }
}
