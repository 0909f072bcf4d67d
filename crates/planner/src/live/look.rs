//! What a plan has read, kept for an apply that follows it at once.

use std::collections::BTreeSet;
use std::time::Duration;

use armplan_plan::Live;
use armplan_resource::ResourceId;

use super::Reading;
use crate::session::Session;

/// Long enough to print a plan and to list a slow history, and too short for a review.
const LASTS: Duration = Duration::from_secs(15);

/// Azure's answers to one plan. An apply that is given them need not ask again.
pub struct Look {
    pub(crate) live: Live,
    ended_at: Duration,
    /// The records that were read just before.
    records: Option<BTreeSet<ResourceId>>,
}

impl Look {
    pub(super) fn ended(session: &Session, reading: Reading) -> Self {
        let ended_at = reading.client.clock().now();
        Self { live: reading.live, ended_at, records: records_at_rest(session) }
    }

    /// Gives its answers to a reading that has just read the records, unless they are old or some
    /// run may have changed Azure since they began.
    pub(super) fn hand_to(self, session: &Session, reading: &mut Reading) {
        let age = reading.client.clock().now().checked_sub(self.ended_at);
        let is_recent = age.is_some_and(|age| age <= LASTS);
        if is_recent && self.records.is_some() && self.records == records_at_rest(session) {
            reading.live.absorb(self.live);
        }
    }
}

/// The deployments that hold the workloads' records, one for each run. `None` while a run or its
/// deployment may still be going on.
fn records_at_rest(session: &Session) -> Option<BTreeSet<ResourceId>> {
    let mut records = BTreeSet::new();
    for workload in &session.workloads {
        let stored = &workload.in_azure.as_ref()?.stored;
        for head in &stored.heads {
            if !head.run.finished || head.pending.is_some() {
                return None;
            }
            records.insert(stored.names.of_run(&head.run.id).ok()?);
        }
    }
    Some(records)
}
