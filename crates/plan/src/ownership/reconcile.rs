//! Brings a record in line with what its own deployment did.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_format::Origin;
use armplan_format::record::ReadBack;
use armplan_reason::Doubt;
use armplan_resource::ResourceId;
use serde_json::Value;

use crate::diff::{after_write, read_back};
use crate::{Declared, Difference, Draft, Entry, Live, Ownership, Pending, Record, skeleton};

/// What a deployment's `Create` operations say.
#[derive(Default)]
pub struct Writes {
    pub writes: Vec<Write>,
    /// Whether every operation could be read, so that what they do not name was not written.
    pub whole: bool,
    /// Milliseconds since the Unix epoch.
    pub started_at: Option<i64>,
    pub correlation_id: Option<String>,
}

/// A write that has left its resource in Azure, or may have.
pub struct Write {
    pub id: ResourceId,
    pub api_version: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub at: Option<i64>,
    pub succeeded: bool,
    /// It did not succeed, and no read tells whether it left the resource.
    pub unverified: bool,
}

impl Writes {
    /// Those of a deployment that was never started.
    pub fn none() -> Self {
        Self { whole: true, ..Self::default() }
    }
}

impl Write {
    pub(super) fn doubt(&self) -> Option<Doubt> {
        self.unverified.then_some(Doubt::FailedWriteUnread)
    }
}

impl Record {
    /// Confirms the intended entries that the pending deployment wrote, and drops those that it is
    /// known not to have written.
    pub fn reconcile(&mut self, writes: Writes) {
        let Some(pending) = self.pending.take() else { return };
        for write in writes.writes {
            self.confirm(&pending, write, writes.started_at);
        }
        if writes.whole {
            let unwritten = self.entries.extract_if(.., |_, entry| {
                entry.ownership.is_intended() && entry.ownership.doubt().is_none()
            });
            // The template still declares what was there already, and may be taking it over from
            // another workload that is about to let go.
            let present = unwritten.filter(|(_, entry)| entry.origin == Origin::Adopted);
            self.relied_on.extend(present.map(|(id, _)| id));
        }
        let run_began = i64::try_from(self.run.started_at).ok().map(|seconds| seconds * 1000);
        for entry in self.entries.values_mut() {
            entry.next_body = None;
            if entry.ownership.is_intended() {
                entry.ownership.set_doubt(Doubt::InterruptedRun);
                // Otherwise the next deployment would find it older than itself, and take it for
                // adopted.
                entry.since = entry.since.or(run_began);
            }
        }
        if let Some(id) = &writes.correlation_id {
            self.note_correlation(id);
        }
    }

    fn confirm(&mut self, pending: &Pending, write: Write, started_at: Option<i64>) {
        self.recognise(&write.id);
        self.released.remove(&write.id);
        let entry = self.entries.entry(write.id.clone()).or_insert_with(|| {
            let unnamed = pending.unnamed.iter().find(|(pattern, _)| pattern.could_be(&write.id));
            unnamed.map_or_else(Entry::default, |(_, entry)| entry.clone())
        });
        // No plan could tell that the template declares it again.
        if pending.unnamed.iter().any(|(pattern, _)| pattern.could_be(&write.id)) {
            entry.held = None;
        }
        let mut doubt = entry.ownership.doubt().cloned();
        if !entry.ownership.is_written() {
            doubt = doubt.or(write.doubt());
        }
        entry.ownership.move_to(Ownership::Written(doubt));
        if entry.made_from.is_none() {
            entry.made_from = pending.made_from.clone();
        }
        entry.since = entry.since.or(started_at);
        entry.written_at = write.at.max(entry.written_at);
        entry.api_version = entry.api_version.take().or(write.api_version);
        if write.succeeded && entry.next_body.is_some() {
            entry.body = entry.next_body.take();
            entry.skeleton = None;
        } else if let (None, Some(sent)) = (entry.body_or_skeleton(), &entry.next_body) {
            // A write that failed may have made the children that it lists all the same.
            entry.skeleton = Some(Rc::new(skeleton(sent)));
        }
    }
}

/// What a resource came to, read right after its deployment.
pub struct Settled {
    /// An index into the plan's workloads.
    pub workload: usize,
    pub id: ResourceId,
    /// With the values that were unknown before the deployment.
    pub body: Rc<Value>,
    /// There is none if it could not be read.
    pub read_back: Option<ReadBack>,
    /// Where Azure has dropped or changed what it was sent.
    pub altered: Vec<Difference>,
}

/// What each declared resource came to. Takes a draft that was made after the deployments.
pub fn settle(draft: &Draft, live: &Live) -> Vec<Settled> {
    let mut by_address: HashMap<(usize, &str), &Declared> = HashMap::new();
    for (index, workload) in draft.workloads.iter().enumerate() {
        let Some(outline) = &workload.given.wanted else { continue };
        for declared in &outline.resources {
            by_address.insert((index, &declared.address), outline.recalled(declared));
        }
    }
    let mut settled = Vec::new();
    for change in draft.changes.iter().filter(|change| change.is_sent()) {
        if let (Some(id), Some(address)) = (change.id.known(), &change.address)
            && let Some(declared) = by_address.get(&(change.workload, address))
        {
            let found = live.body(id).map(|read| after_write(id, declared, read));
            settled.push(Settled {
                workload: change.workload,
                id: id.clone(),
                body: declared.body.clone(),
                read_back: found.as_deref().map(read_back),
                altered: found.into_iter().flatten().filter(|it| it.after.is_some()).collect(),
            });
        }
    }
    settled
}
