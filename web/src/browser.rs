//! The time and JavaScript's errors, for the page and its workers.

use armplan_transport::Clock;
use armplan_transport::fetch::BrowserClock;
use wasm_bindgen::{JsCast, JsValue};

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
