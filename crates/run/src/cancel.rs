//! Stops work as soon as the user cancels.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use armplan_transport::Clock;

use crate::Observer;

/// How often a run that only waits looks whether it has been cancelled.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// What `work` gives, or `None` after a cancel. The wish is looked at before every step of the
/// work, so it sends nothing once the user has cancelled.
pub async fn unless_cancelled<T>(
    observer: &dyn Observer,
    clock: &dyn Clock,
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut work = pin!(work);
    let mut next_check = clock.sleep(CHECK_INTERVAL);
    poll_fn(|context| {
        if observer.cancelled() {
            return Poll::Ready(None);
        }
        while next_check.as_mut().poll(context).is_ready() {
            next_check = clock.sleep(CHECK_INTERVAL);
        }
        work.as_mut().poll(context).map(Some)
    })
    .await
}
