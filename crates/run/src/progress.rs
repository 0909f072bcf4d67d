//! The receipt as it grows, and the host that watches it.
//!
//! A `place` is a change's index in the reviewed plan, and so its row's in the receipt.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::time::Duration;

use armplan_azure::Client;
use armplan_format::{
    Action, Change, DeploymentResult, Event, Failure, JOURNAL_VERSION, Journal, RECEIPT_VERSION,
    Receipt, Row, State,
};
use armplan_reason::{Phase, Remark, Stopped};
use armplan_report::words;
use armplan_resource::ResourceId;
use armplan_transport::Clock;
use futures::future::select;

use crate::{Approved, Checked};

/// Between milestones the journal is stored no more often than this. The record in Azure is what
/// safety rests on.
const JOURNAL_INTERVAL: Duration = Duration::from_secs(2);
const LONG_WAIT_SECONDS: u64 = 10;
const FIRST_WORD: Duration = Duration::from_secs(20);
const BETWEEN_WORDS: Duration = Duration::from_secs(30);

/// The host's side of a live plan or a run.
pub trait Observer {
    /// News to show.
    fn event(&self, event: Event);

    /// Store this, and drop it when a receipt comes whose `stopped` is `None`.
    fn journal(&self, _journal: &Journal) {}

    /// Whether the user wants the run to stop.
    fn cancelled(&self) -> bool {
        false
    }
}

/// An observer that listens to nothing and never cancels.
pub struct Unobserved;

impl Observer for Unobserved {
    fn event(&self, _event: Event) {}
}

pub(crate) struct Progress<'a> {
    observer: &'a dyn Observer,
    clock: &'a dyn Clock,
    journal: RefCell<Journal>,
    stored_at: Cell<Duration>,
}

impl<'a> Progress<'a> {
    pub fn new(
        observer: &'a dyn Observer,
        client: &'a Client,
        approved: &Approved,
        run: String,
    ) -> Self {
        let plan = approved.reviewed;
        let mut receipt = Receipt {
            version: RECEIPT_VERSION,
            run,
            started_at: client.clock().now().as_secs(),
            finished_at: None,
            succeeded: false,
            stopped: None,
            stopped_code: None,
            deployments: Vec::new(),
            outputs: plan.workloads.iter().flat_map(|workload| workload.outputs.clone()).collect(),
            results: plan.changes.iter().map(first_row).collect(),
        };
        match approved.earlier {
            Some(earlier) => keep_what_is_done(&mut receipt, earlier),
            None => correct_creates(&mut receipt, &approved.fresh),
        }
        let endpoint = client.endpoint().into();
        let heads = approved.workloads.iter().flat_map(|workload| workload.store.heads());
        let based_on = Some(heads.cloned().collect());
        let journal =
            Journal { version: JOURNAL_VERSION, endpoint, plan: plan.clone(), based_on, receipt };
        let (clock, journal) = (client.clock(), RefCell::new(journal));
        Self { observer, clock, journal, stored_at: Cell::default() }
    }

    pub fn phase(&self, phase: &Phase) {
        self.observer.event(Event::Phase { label: words::phase(phase) });
        self.store();
    }

    /// Runs `work`, and meanwhile says what Azure is taking long over.
    pub async fn telling_of_waits<T>(&self, work: impl Future<Output = T>) -> T {
        let tell = async {
            self.clock.sleep(FIRST_WORD).await;
            loop {
                self.tell_of_waits();
                self.clock.sleep(BETWEEN_WORDS).await;
            }
        };
        select(pin!(work), pin!(tell)).await.factor_first().0
    }

    fn tell_of_waits(&self) {
        let rows = self.journal.borrow().receipt.results.clone();
        for (place, row) in rows.iter().enumerate().filter(|(_, row)| row.state == State::Running) {
            let now = self.clock.now().as_secs();
            let seconds = now.saturating_sub(row.started_at.unwrap_or(now));
            if seconds >= LONG_WAIT_SECONDS {
                let remark = Remark::StillRunning { action: row.action, seconds };
                self.set(place, State::Running, Some(remark));
            }
        }
    }

    fn store(&self) {
        self.stored_at.set(self.clock.now());
        self.observer.journal(&self.journal.borrow());
    }

    pub fn has_done_all(&self) -> bool {
        let receipt = &self.journal.borrow().receipt;
        receipt.results.iter().all(|row| row.state.is_done())
            && receipt.deployments.iter().all(|deployment| deployment.state == State::Succeeded)
    }

    pub fn action(&self, place: usize) -> Action {
        self.journal.borrow().receipt.results[place].action
    }

    pub fn state(&self, place: usize) -> State {
        self.journal.borrow().receipt.results[place].state
    }

    /// Whether a DELETE of this resource has been started, and has not failed.
    pub fn has_sent_delete(&self, id: &ResourceId) -> bool {
        self.journal.borrow().receipt.results.iter().any(|row| {
            row.id.known() == Some(id)
                && row.action == Action::Delete
                && row.started_at.is_some()
                && row.state != State::Failed
        })
    }

    pub fn set(&self, place: usize, state: State, remark: Option<Remark>) {
        self.update(place, state, remark, |_| {});
    }

    /// Notes the id of a resource that the plan could not name. Its next state tells the host.
    pub fn name(&self, place: usize, id: &ResourceId) {
        self.journal.borrow_mut().receipt.results[place].written_as = Some(id.clone());
    }

    pub fn fail(&self, place: usize, failure: Option<Failure>) {
        self.update(place, State::Failed, None, |row| row.error = failure);
    }

    pub fn wait(&self, place: usize, on: &ResourceId, remark: Option<Remark>) {
        self.update(place, State::WaitingOn, remark, |row| row.waiting_on = Some(on.clone()));
    }

    fn update(
        &self,
        place: usize,
        state: State,
        remark: Option<Remark>,
        edit: impl FnOnce(&mut Row),
    ) {
        let now = self.clock.now();
        let mut row = self.journal.borrow().receipt.results[place].clone();
        row.state = state;
        row.message = remark.as_ref().map(words::remark);
        row.message_code = remark.as_ref().map(|remark| <&str>::from(remark).into());
        edit(&mut row);
        if !state.is_final() {
            row.started_at.get_or_insert(now.as_secs());
            row.finished_at = None;
        } else if row.started_at.is_some() {
            row.finished_at.get_or_insert(now.as_secs());
        }
        if self.journal.borrow().receipt.results[place] == row {
            return;
        }
        self.journal.borrow_mut().receipt.results[place] = row.clone();
        self.observer.event(Event::Change { index: place, row: Box::new(row) });
        if now >= self.stored_at.get() + JOURNAL_INTERVAL {
            self.store();
        }
    }

    /// Notes a deployment as running, in place of an earlier attempt's of the same name.
    pub fn begin_deployment(&self, id: &ResourceId) {
        let deployments = &mut self.journal.borrow_mut().receipt.deployments;
        deployments.retain(|earlier| earlier.id != *id);
        deployments.push(DeploymentResult {
            id: id.clone(),
            state: State::Running,
            correlation_id: None,
            outputs: Default::default(),
            errors: Vec::new(),
        });
    }

    /// Gives the deployment that was begun last its result.
    pub fn end_deployment(&self, result: DeploymentResult) {
        if let Some(last) = self.journal.borrow_mut().receipt.deployments.last_mut() {
            *last = result;
        }
    }

    /// Notes the running deployment as cancelled, and returns its id.
    pub fn cancel_deployment(&self) -> Option<ResourceId> {
        let deployments = &mut self.journal.borrow_mut().receipt.deployments;
        let running = deployments.iter_mut().find(|it| it.state == State::Running)?;
        running.state = State::Cancelled;
        Some(running.id.clone())
    }

    /// Gives every change that has no final state one, and closes the receipt.
    pub fn close(&self, stopped: Option<Stopped>) -> Receipt {
        let rows = self.journal.borrow().receipt.results.len();
        for place in 0..rows {
            match self.state(place) {
                State::Pending => self.set(place, State::Cancelled, None),
                State::Running | State::Retrying => {
                    self.set(place, State::Cancelled, Some(Remark::UnderWay));
                }
                _ => {}
            }
        }
        let mut receipt = self.journal.borrow().receipt.clone();
        for deployment in &mut receipt.deployments {
            if deployment.state == State::Running {
                deployment.state = State::Unconfirmed;
            }
            receipt.outputs.extend(deployment.outputs.clone());
        }
        receipt.finished_at = Some(self.clock.now().as_secs());
        receipt.succeeded = stopped.is_none() && self.has_done_all();
        if let Some(why) = &stopped {
            receipt.stopped = Some(words::stopped(why));
            receipt.stopped_code = Some(<&str>::from(why).into());
            self.journal.borrow_mut().receipt = receipt.clone();
            self.store();
        }
        receipt
    }
}

fn first_row(change: &Change) -> Row {
    let is_idle = matches!(change.action, Action::Read | Action::Unchanged);
    Row {
        id: change.id.clone(),
        resource_type: change.id.known().is_none().then(|| change.resource_type.clone()),
        written_as: None,
        action: change.action,
        state: if is_idle { State::Skipped } else { State::Pending },
        message: None,
        message_code: None,
        error: None,
        waiting_on: None,
        started_at: None,
        finished_at: None,
    }
}

/// An offline plan shows all that it has not seen before as a create, although it may be there.
fn correct_creates(receipt: &mut Receipt, fresh: &Checked) {
    for (change, found) in fresh.plan.changes.iter().zip(&fresh.review.matches) {
        let Some(row) = found.place.map(|place| &mut receipt.results[place]) else { continue };
        if row.action == Action::Create && change.action == Action::Unchanged {
            (row.action, row.state) = (Action::Unchanged, State::Skipped);
        }
    }
}

/// What an earlier attempt has finished stays finished.
fn keep_what_is_done(receipt: &mut Receipt, earlier: &Receipt) {
    receipt.started_at = earlier.started_at;
    for (row, before) in receipt.results.iter_mut().zip(&earlier.results) {
        if before.state.is_done() {
            *row = before.clone();
        }
    }
    let succeeded = earlier.deployments.iter().filter(|it| it.state == State::Succeeded);
    receipt.deployments = succeeded.cloned().collect();
}
