//! Calls to the workers. Each has the project's files as they are now before it hears any call.

use std::cell::RefCell;

use armplan_web::browser::thrown;
use armplan_web::project::{FileSet, Side, differences};
use armplan_web::protocol::{Call, FileChanges, Quick};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen_futures::JsFuture;

use crate::{host, state};

pub const NAMES: [&str; 2] = ["planner", "runner"];

thread_local! {
    /// For each worker, both versions of the files.
    static SENT: RefCell<[[FileSet; 2]; 2]> = RefCell::default();
}

pub trait Message: Serialize + 'static {
    /// An index into `NAMES`.
    const WORKER: usize;
    fn sync(side: Side, changes: FileChanges) -> Self;
}

impl Message for Quick {
    const WORKER: usize = 0;

    fn sync(side: Side, changes: FileChanges) -> Self {
        Self::Sync(side, changes)
    }
}

impl Message for Call {
    const WORKER: usize = 1;

    fn sync(side: Side, changes: FileChanges) -> Self {
        Self::Sync(side, changes)
    }
}

/// Sends at once, so that calls arrive in the order in which they were made.
pub fn call<T: DeserializeOwned>(call: Call) -> impl Future<Output = Result<T, String>> {
    let reply = send(&call);
    async move { parse(reply.await) }
}

pub fn quick<T: DeserializeOwned>(call: Quick) -> impl Future<Output = Result<T, String>> {
    let reply = send(&call);
    async move { parse(reply.await) }
}

/// For a call whose failure leaves nothing to do.
pub fn tell(call: Call) {
    drop(send(&call));
}

/// Leaves the reply to `parse`, so that a stale one can be dropped unread.
pub fn send<M: Message>(message: &M) -> JsFuture {
    let post = |message: &M| {
        host::call_worker(NAMES[M::WORKER], &serde_json::to_string(message).unwrap_or_default())
            .into()
    };
    let project = state::get().project.clone();
    for side in [Side::New, Side::Old] {
        let changes = SENT
            .with_borrow(|sent| differences(&sent[M::WORKER][side as usize], project.files(side)));
        if !changes.is_empty() {
            SENT.with_borrow_mut(|sent| {
                sent[M::WORKER][side as usize] = project.files(side).clone()
            });
            drop::<JsFuture>(post(&M::sync(side, changes)));
        }
    }
    post(message)
}

pub fn parse<T: DeserializeOwned>(
    reply: Result<wasm_bindgen::JsValue, wasm_bindgen::JsValue>,
) -> Result<T, String> {
    let reply = reply.map_err(thrown)?.as_string().unwrap_or_default();
    serde_json::from_str(&reply)
        .map_err(|error| format!("The planner's answer cannot be shown: {error}"))?
}

/// A new worker has no files.
pub fn forget(worker: usize) {
    SENT.with_borrow_mut(|sent| sent[worker] = Default::default());
}
