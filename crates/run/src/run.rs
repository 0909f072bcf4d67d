//! What a run is given, and what it keeps while it goes on.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::time::Duration;

use armplan_azure::{Client, Deployment, Submission};
use armplan_format::{Plan, Receipt};
use armplan_plan::{ContentLists, Outline, Record, Reliance, Review, Settled};
use armplan_reason::Remark;
use armplan_resource::ResourceId;
use futures::lock::Mutex;

use crate::Store;
use crate::progress::Progress;

/// A plan that the user has reviewed, and that planning again has borne out.
pub struct Approved<'a> {
    pub reviewed: &'a Plan,
    /// Made just now, with no surprise against `reviewed`.
    pub fresh: Checked,
    /// One for each of the plans' workloads, in their order.
    pub workloads: Vec<WorkloadRun>,
    /// The resources to whose deletes the user has consented by name.
    pub named: BTreeSet<ResourceId>,
    /// Texts to take out of Azure's messages.
    pub secrets: Vec<String>,
    /// The receipt of the attempt that this one resumes.
    pub earlier: Option<&'a Receipt>,
}

/// A plan that was made for a run, and held against the reviewed one.
pub struct Checked {
    pub plan: Plan,
    pub review: Review,
    pub content_lists: ContentLists,
}

/// One workload's share of a run.
pub struct WorkloadRun {
    pub store: Store,
    /// As the run has changed it so far.
    pub record: RefCell<Record>,
    /// A clean-up owns nothing, so it stores no record. Nor does a workload whose group is missing.
    pub keeps_record: bool,
    /// Its record has no place yet: an earlier workload of the run must create its group.
    pub awaits_group: Cell<bool>,
    /// Entries that leave the record once another workload's record has been stored with them.
    pub handed_over: Vec<ResourceId>,
    /// What the record forgets if the run succeeds.
    pub outgrown: Reliance,
    /// Its template, to tell where a failed resource is declared.
    pub outline: Option<Rc<Outline>>,
    pub deploy: Deploy,
}

/// What a run does about one workload's template.
pub enum Deploy {
    Nothing,
    Submit(Submission),
    /// An earlier attempt's deployment has succeeded, so only its result is taken in.
    Done(Deployment),
}

impl WorkloadRun {
    /// Whether its record can be stored by now.
    pub(crate) fn has_place_for_record(&self) -> bool {
        self.keeps_record && !self.awaits_group.get()
    }

    pub(crate) fn submits(&self) -> bool {
        matches!(self.deploy, Deploy::Submit(_))
    }
}

/// The plan once more, made after the deployments.
pub struct Survey {
    pub plan: Plan,
    pub settled: Vec<Settled>,
    /// For each workload, what it holds as replaced. Only a deployment tells some successors.
    pub replaced: Vec<Vec<ResourceId>>,
    pub content_lists: ContentLists,
}

/// One attempt at carrying a plan out.
pub(crate) struct Run<'a> {
    pub client: &'a Client,
    pub approved: &'a Approved<'a>,
    pub progress: Progress<'a>,
    /// The receipt's run id and, when that is resumed, this attempt's own after it.
    pub attempt: String,
    /// Whether the workloads' records have been stored as this attempt's.
    pub has_claimed: Cell<bool>,
    /// When the records were last found to be this attempt's. Parallel deletes wait for one look.
    pub claim_checked_at: Mutex<Duration>,
    /// What this attempt's deployments wrote or consulted, with all ancestors.
    pub touched: RefCell<HashSet<ResourceId>>,
    /// Whether every deployment that the plan calls for has run, and its operations are known in
    /// full. Only then is it known that no unnamed resource is one of the deletes.
    pub knows_all_writes: Cell<bool>,
    /// The indexes of the workloads whose templates this attempt may have sent.
    pub submitted: RefCell<HashSet<usize>>,
    /// How a deployment's writes differed from the plan, if they did.
    pub disagreement: RefCell<Option<Remark>>,
}

impl Run<'_> {
    /// What marks a workload's deployment as this attempt's. Workloads may share a deployment name.
    pub fn mark(&self, workload: usize) -> String {
        format!("{}/{workload}", self.attempt)
    }

    /// Drops a resource that is gone from every record.
    pub fn forget(&self, id: &ResourceId) {
        for workload in &self.approved.workloads {
            workload.record.borrow_mut().forget(id);
        }
    }
}
