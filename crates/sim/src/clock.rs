//! Time that passes only when everyone is waiting for it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use armplan_transport::{Clock, LocalBoxFuture};

/// 2026-01-01T00:00:00Z.
pub(crate) const START: Duration = Duration::from_secs(1_767_225_600);

/// When a sleep ends, and its place among those that end then.
type Alarm = (Duration, u64);

/// A clock for tests and demos. It starts at 2026-01-01T00:00:00Z, and moves only by `advance` and
/// `run`.
pub struct VirtualClock {
    now: Cell<Duration>,
    sleeps: Cell<u64>,
    alarms: RefCell<BTreeMap<Alarm, Waker>>,
}

impl VirtualClock {
    pub fn new() -> Rc<Self> {
        Rc::new(Self { now: Cell::new(START), sleeps: Cell::new(0), alarms: RefCell::default() })
    }

    /// Moves the time forward, as between two runs.
    pub fn advance(&self, duration: Duration) {
        self.now.set(self.now.get().saturating_add(duration));
    }

    /// Runs a future to its end, jumping to the next alarm whenever all of it sleeps.
    ///
    /// # Panics
    /// If the future waits for something other than this clock, which nothing here could bring
    /// about.
    pub fn run<T>(&self, future: impl Future<Output = T>) -> T {
        let woken = Arc::new(Woken(AtomicBool::new(false)));
        let waker = Waker::from(woken.clone());
        let mut future = pin!(future);
        loop {
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return value;
            }
            while !woken.0.swap(false, Ordering::Relaxed) {
                let next = self.alarms.borrow_mut().pop_first();
                let ((due, _), sleeper) =
                    next.expect("deadlock: the future waits, but not for the virtual clock");
                self.now.set(self.now.get().max(due));
                sleeper.wake();
            }
        }
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Duration {
        self.now.get()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.sleeps.set(self.sleeps.get() + 1);
        Box::pin(Sleep {
            clock: self,
            alarm: (self.now().saturating_add(duration), self.sleeps.get()),
        })
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Sleep<'a> {
    clock: &'a VirtualClock,
    alarm: Alarm,
}

impl Future for Sleep<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.clock.now() >= self.alarm.0 {
            return Poll::Ready(());
        }
        self.clock.alarms.borrow_mut().insert(self.alarm, context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Sleep<'_> {
    fn drop(&mut self) {
        self.clock.alarms.borrow_mut().remove(&self.alarm);
    }
}
