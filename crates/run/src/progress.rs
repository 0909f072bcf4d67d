//! The receipt as it grows, and the host that watches it.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use armplan_format::{
    Action, Event, JOURNAL_VERSION, Journal, Plan, RECEIPT_VERSION, Receipt, Row, State,
};
use armplan_transport::Clock;

/// Between milestones the journal is stored no more often than this. The record in Azure is what
/// safety rests on.
const JOURNAL_INTERVAL: Duration = Duration::from_secs(2);

pub trait Observer {
    fn event(&self, event: Event);

    /// Store this, and drop it when a receipt comes whose `stopped` is `None`.
    fn journal(&self, _journal: &Journal) {}

    fn cancelled(&self) -> bool {
        false
    }
}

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
    /// What an `earlier` attempt has finished stays finished.
    pub fn new(
        observer: &'a dyn Observer,
        clock: &'a dyn Clock,
        endpoint: &str,
        plan: &Plan,
        run: &str,
        earlier: Option<&Receipt>,
    ) -> Self {
        let row = |(index, change): (usize, &armplan_format::Change)| {
            let done = earlier
                .and_then(|receipt| receipt.results.get(index))
                .filter(|row| row.state.is_done());
            done.cloned().unwrap_or_else(|| Row {
                id: change.id.clone(),
                action: change.action,
                state: if matches!(change.action, Action::Read | Action::Unchanged) {
                    State::Skipped
                } else {
                    State::Pending
                },
                message: None,
                message_code: None,
                error: None,
                waiting_on: None,
                started_at: None,
                finished_at: None,
            })
        };
        let succeeded = earlier
            .iter()
            .flat_map(|receipt| &receipt.deployments)
            .filter(|found| found.state == State::Succeeded);
        let receipt = Receipt {
            version: RECEIPT_VERSION,
            run: run.into(),
            started_at: earlier.map_or(clock.now().as_secs(), |receipt| receipt.started_at),
            finished_at: None,
            succeeded: false,
            stopped: None,
            stopped_code: None,
            deployments: succeeded.cloned().collect(),
            outputs: plan.workloads.iter().flat_map(|workload| workload.outputs.clone()).collect(),
            results: plan.changes.iter().enumerate().map(row).collect(),
        };
        let journal = Journal {
            version: JOURNAL_VERSION,
            endpoint: endpoint.into(),
            plan: plan.clone(),
            receipt,
        };
        Self { observer, clock, journal: RefCell::new(journal), stored_at: Cell::default() }
    }

    pub fn phase(&self, label: impl Into<String>) {
        self.observer.event(Event::Phase { label: label.into() });
        self.store();
    }

    fn store(&self) {
        self.stored_at.set(self.clock.now());
        self.observer.journal(&self.journal.borrow());
    }

    pub fn receipt<T>(&self, edit: impl FnOnce(&mut Receipt) -> T) -> T {
        edit(&mut self.journal.borrow_mut().receipt)
    }

    pub fn state(&self, index: usize) -> State {
        self.journal.borrow().receipt.results[index].state
    }

    pub fn set(&self, index: usize, state: State, message: Option<String>) {
        self.update(index, state, |row| row.message = message);
    }

    pub fn update(&self, index: usize, state: State, edit: impl FnOnce(&mut Row)) {
        let now = self.clock.now();
        let changed = self.receipt(|receipt| {
            let row = &mut receipt.results[index];
            let before = row.clone();
            (row.state, row.message) = (state, None);
            edit(row);
            row.started_at = row.started_at.or((!state.is_final()).then_some(now.as_secs()));
            row.finished_at = row
                .started_at
                .filter(|_| state.is_final())
                .map(|_| row.finished_at.unwrap_or(now.as_secs()));
            (*row != before).then(|| Box::new(row.clone()))
        });
        if let Some(row) = changed {
            self.observer.event(Event::Change { index, row });
            if now >= self.stored_at.get() + JOURNAL_INTERVAL {
                self.store();
            }
        }
    }

    /// Gives every change that has no final state one, and closes the receipt.
    pub fn close(&self, stopped: Option<String>) -> Receipt {
        for index in 0..self.receipt(|receipt| receipt.results.len()) {
            match self.state(index) {
                State::Pending => self.set(index, State::Cancelled, None),
                state if !state.is_final() => self.set(
                    index,
                    State::Cancelled,
                    Some("it was under way, and Azure may yet finish it".into()),
                ),
                _ => {}
            }
        }
        let receipt = self.receipt(|receipt| {
            receipt.outputs.extend(
                receipt.deployments.iter().flat_map(|deployment| deployment.outputs.clone()),
            );
            receipt.finished_at = Some(self.clock.now().as_secs());
            receipt.succeeded = stopped.is_none()
                && receipt.results.iter().all(|row| row.state.is_done())
                && receipt
                    .deployments
                    .iter()
                    .all(|deployment| deployment.state == State::Succeeded);
            receipt.stopped = stopped;
            receipt.clone()
        });
        if receipt.stopped.is_some() {
            self.store();
        }
        receipt
    }
}
