//! The browser's clock and its errors, for all three binaries.

use std::time::Duration;

use armplan_transport::{Clock, LocalBoxFuture};
use wasm_bindgen::{JsCast, JsValue};

pub struct BrowserClock;

impl Clock for BrowserClock {
    fn now(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        // A longer timeout would overflow and fire at once.
        Box::pin(gloo_timers::future::TimeoutFuture::new(duration.as_millis().min(i32::MAX as u128) as u32))
    }
}

/// Seconds since the Unix epoch.
pub fn now() -> u64 {
    BrowserClock.now().as_secs()
}

/// What JavaScript threw, as a sentence.
pub fn thrown(error: JsValue) -> String {
    match error.dyn_into::<js_sys::Error>() {
        Ok(error) => error.message().into(),
        Err(other) => other.as_string().unwrap_or_else(|| "the browser refused".into()),
    }
}
