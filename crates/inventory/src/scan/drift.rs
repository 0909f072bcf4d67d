//! Holds each workload's resources against its record.

use std::cell::Cell;

use armplan_azure::ArmError;
use armplan_estate::observe;
use armplan_format::{Drifted, Event, Ignore, WorkloadDrift};
use armplan_plan::{Deviation, Entry, Live, Record, deviation};
use armplan_reason::{Lacking, Phase};
use armplan_report::words;
use armplan_resource::ResourceId;
use futures::{StreamExt, TryStreamExt, stream};

use super::Scan;

/// How many workloads are read at once. Few, so that the first results come early.
const AT_ONCE: usize = 4;

impl Scan<'_> {
    /// Compares the catalogue's workloads, or only those called `name`. `ignored` counts beside the
    /// paths that each record has.
    pub async fn drift(&self, name: Option<&str>, ignored: &[Ignore]) -> Result<(), ArmError> {
        self.begin(&Phase::SeekingDrift);
        let mut due = Vec::new();
        {
            let catalogue = self.catalogue.borrow();
            let reach = catalogue.places.reach(&catalogue.scope);
            for (index, record) in catalogue.histories.records().enumerate() {
                let is_named = name.is_none_or(|name| name.eq_ignore_ascii_case(&record.workload));
                if is_named && reach.covers(&record.scope) {
                    due.push((index, record.clone()));
                }
            }
            due.sort_by_key(|(_, record)| !catalogue.in_sight.contains(&record.scope));
        }
        let (total, done) = (due.len(), Cell::new(0));
        let compare = async |(index, record)| {
            self.compare(index, record, ignored).await?;
            done.set(done.get() + 1);
            (self.tell)(Event::Reading { done: done.get(), total });
            Ok(())
        };
        stream::iter(due).map(compare).buffer_unordered(AT_ONCE).try_collect().await
    }

    async fn compare(
        &self,
        index: usize,
        mut record: Record,
        ignored: &[Ignore],
    ) -> Result<(), ArmError> {
        let mut live = Live::default();
        let sealed_before: Vec<ResourceId> =
            applied(&record).map(|(id, _)| id.clone()).filter(ResourceId::is_sealed).collect();
        // A secret name must first be found among its siblings.
        while record.recognise_listed(&live) | observe(self.client, &mut live, |_, _| {}).await? {}
        let deviations = loop {
            let of_entry = |(id, entry): (&ResourceId, &Entry)| {
                (record.secret_names.seal(id), deviation(&live, &record, (id, entry), ignored))
            };
            let deviations: Vec<_> = applied(&record).map(of_entry).collect();
            if !observe(self.client, &mut live, |_, _| {}).await? {
                break deviations;
            }
        };
        // One that its siblings lack has left the record meanwhile.
        let is_gone = |id: &ResourceId| deviations.iter().all(|(known, _)| known != id);
        let gone: Vec<_> =
            sealed_before.into_iter().filter(is_gone).map(|id| (id, Deviation::Deleted)).collect();

        let mut catalogue = self.catalogue.borrow_mut();
        let known = catalogue.histories.workloads[index].report.clone();
        let mut report = WorkloadDrift {
            drifted: Vec::new(),
            uncompared: Vec::new(),
            ignored: 0,
            unseen: 0,
            ..known
        };
        for (id, deviation) in deviations.into_iter().chain(gone) {
            match deviation {
                Deviation::Deleted => {
                    report.drifted.push(Drifted { id, deleted: true, diff: Vec::new() })
                }
                Deviation::Compared { diff, ignored, unseen } => {
                    report.unseen += unseen;
                    report.ignored += ignored;
                    if !diff.is_empty() {
                        let diff = diff.into_iter().map(|it| it.worded(words::difference_note));
                        report.drifted.push(Drifted { id, deleted: false, diff: diff.collect() });
                    }
                }
                Deviation::Incomparable => report.uncompared.push(id),
                Deviation::Unreadable(cause) => {
                    catalogue.add_gap(Lacking::Body, &id, words::unread(&cause));
                    report.uncompared.push(id);
                }
            }
        }
        let workload = &mut catalogue.histories.workloads[index];
        (workload.report, workload.is_compared) = (report, true);
        Ok(())
    }
}

/// The entries that say how Azure should be. One that is held has left the template, and one that a
/// run is writing is between two bodies.
fn applied(record: &Record) -> impl Iterator<Item = (&ResourceId, &Entry)> {
    record.entries.iter().filter(|(_, entry)| {
        let is_settled = !entry.ownership.is_intended() && entry.next_body.is_none();
        is_settled && entry.ownership.disowned().is_none() && entry.held.is_none()
    })
}
