//! The demo subscription: the simulator, kept in IndexedDB between visits.

use std::cell::Cell;
use std::rc::Rc;

use armplan_resource::ResourceId;
use armplan_sim::{Options, SUBSCRIPTION, Simulator};
use armplan_transport::fetch::BrowserClock;
use armplan_transport::{LocalBoxFuture, Method, NoReply, Request, Response, Transport};
use futures::FutureExt;
use futures::future::Shared;
use gloo_timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use crate::protocol::key;
use crate::protocol::runner::DemoControl;
use crate::workers::host;

const KEEP_AFTER_MS: u32 = 200;

thread_local! {
    static AZURE: Shared<LocalBoxFuture<'static, Simulator>> = restore().boxed_local().shared();
    static CHANGED: Cell<bool> = const { Cell::new(false) };
}

/// The transport that answers from the demo subscription.
pub struct Demo;

impl Transport for Demo {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        Box::pin(async move {
            let writes = request.method != Method::Get;
            let reply = azure().await.transport(Rc::new(BrowserClock)).send(request).await;
            if writes && !CHANGED.replace(true) {
                spawn_local(TimeoutFuture::new(KEEP_AFTER_MS).then(|()| keep()));
            }
            reply
        })
    }
}

async fn azure() -> Simulator {
    AZURE.with(Shared::clone).await
}

/// Without storage, the demo merely starts afresh on each visit.
async fn restore() -> Simulator {
    // Slow enough to watch, and quick enough not to bore. Lenient, so that a visitor's own template
    // deploys.
    let azure = Simulator::new(Options {
        latency_ms: 30,
        deploy_ms: 600,
        delete_ms: 500,
        lenient: true,
        ..Options::default()
    });
    if let Some(snapshot) = host::load(key::DEMO).await.ok().and_then(|stored| stored.as_string()) {
        let _ = azure.restore(&snapshot);
    }
    azure
}

/// Stores it, if it has changed.
pub async fn keep() {
    if CHANGED.replace(false) {
        let _ = host::store(key::DEMO, &azure().await.snapshot()).await;
    }
}

/// The ids of all that it holds.
pub async fn list() -> Vec<ResourceId> {
    azure().await.ids()
}

/// Changes it, and stores it.
pub async fn control(controls: &[DemoControl]) -> Result<(), String> {
    let azure = azure().await;
    for control in controls.iter().cloned() {
        CHANGED.set(true);
        match control {
            DemoControl::Reset => azure
                .restore(&Simulator::default().snapshot())
                .map_err(|error| error.to_string())?,
            DemoControl::Put { id, body } => azure.put(full_id(&id)?.as_str(), body),
            DemoControl::Remove { id } => azure.remove(full_id(&id)?.as_str()),
            DemoControl::Fault(fault) => {
                azure.inject(serde_json::from_value(fault).map_err(|error| error.to_string())?)
            }
            DemoControl::Heal => azure.clear_faults(),
        }
    }
    keep().await;
    Ok(())
}

fn full_id(id: &str) -> Result<ResourceId, String> {
    let full = if id.starts_with('/') {
        id.into()
    } else {
        format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/{id}")
    };
    ResourceId::parse(&full).map_err(|error| error.to_string())
}
