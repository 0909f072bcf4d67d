//! Watches a live plan, a scan or a run: passes its events on in batches, stores its journal,
//! and carries the wish to cancel.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use armplan_format::{Event, Journal};
use armplan_planner::Observer;
use futures::lock::Mutex;
use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;

use super::demo;
use crate::browser::thrown;
use crate::protocol::key;
use crate::protocol::runner::{News, Notice, Ticket};
use crate::workers::host;

/// The page draws at most this often, however many resources finish.
const BATCH_MS: u32 = 80;

thread_local! {
    static ALL: RefCell<Vec<Weak<Progress>>> = const { RefCell::new(Vec::new()) };
}

/// The observer of one live plan or run.
pub struct Progress {
    this: Weak<Self>,
    ticket: Ticket,
    cancelled: Cell<bool>,
    news: RefCell<News>,
    /// The newest journal that is not stored yet.
    journal: RefCell<Option<String>>,
    key: RefCell<Option<String>>,
    writing: Mutex<()>,
}

impl Progress {
    /// Begins to watch the work with this ticket. It can be cancelled for as long as this lives.
    pub fn start(ticket: Ticket) -> Rc<Self> {
        let progress = Rc::new_cyclic(|this| Self {
            this: this.clone(),
            ticket,
            cancelled: Cell::new(false),
            news: RefCell::default(),
            journal: RefCell::default(),
            key: RefCell::default(),
            writing: Mutex::new(()),
        });
        ALL.with_borrow_mut(|all| {
            all.retain(|other| other.strong_count() > 0);
            all.push(Rc::downgrade(&progress));
        });
        progress
    }

    /// Asks the work with this ticket to stop, if it still goes on.
    pub fn cancel(ticket: Ticket) {
        let found = ALL.with_borrow(|all| {
            all.iter().filter_map(Weak::upgrade).find(|one| one.ticket == ticket)
        });
        if let Some(progress) = found {
            progress.cancelled.set(true);
        }
    }

    /// Whether a run of this tab has begun to write, and has not ended.
    pub fn is_any_running() -> bool {
        ALL.with_borrow(|all| {
            all.iter().filter_map(Weak::upgrade).any(|one| one.key.borrow().is_some())
        })
    }

    /// Stores the last journal or, if the run has left nothing to resume, removes it.
    pub async fn finish(&self, is_resumable: bool) {
        self.write().await;
        if !is_resumable && let Some(key) = self.key.take() {
            // One that stays behind only offers to resume a run that has nothing left to do.
            let _ = host::remove(&key).await;
        }
    }

    async fn write(&self) {
        let _one_at_a_time = self.writing.lock().await;
        // After a reload the journal must not be ahead of the demo subscription.
        demo::keep().await;
        let key = self.key.borrow().clone();
        if let Some((key, journal)) = key.zip(self.journal.take())
            && let Err(error) = host::store(&key, &journal).await
        {
            host::notify(&Notice::NoJournal(thrown(error)));
        }
    }
}

impl Observer for Progress {
    fn event(&self, event: Event) {
        let mut news = self.news.borrow_mut();
        if *news == News::default() {
            let this = self.this.clone();
            let send = move || {
                if let Some(progress) = this.upgrade() {
                    host::notify(&Notice::Progress(progress.ticket, progress.news.take()));
                }
            };
            Timeout::new(BATCH_MS, send).forget();
        }
        news.add(event);
    }

    fn journal(&self, journal: &Journal) {
        self.key.replace(Some(key::journal(&journal.receipt.run)));
        if self.journal.replace(Some(journal.to_json())).is_none()
            && let Some(this) = self.this.upgrade()
        {
            spawn_local(async move { this.write().await });
        }
    }

    fn cancelled(&self) -> bool {
        self.cancelled.get()
    }
}
