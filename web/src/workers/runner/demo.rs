//! The demo subscription: the simulator, kept in IndexedDB between visits and shared by all tabs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use armplan_resource::ResourceId;
use armplan_sim::{Fault, Options, SUBSCRIPTION, Simulator};
use armplan_transport::fetch::BrowserClock;
use armplan_transport::{Clock, LocalBoxFuture, Method, NoReply, Request, Response, Transport};
use futures::FutureExt;
use futures::future::{Shared, ready};
use futures::lock::Mutex;
use gloo_timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;

use crate::explore::sample;
use crate::protocol::key;
use crate::protocol::runner::DemoControl;
use crate::workers::host;

const KEEP_AFTER_MS: u32 = 200;
const GRAPH: &str = "/providers/Microsoft.ResourceGraph/";

type Ready = Shared<LocalBoxFuture<'static, Simulator>>;

thread_local! {
    static AZURE: RefCell<Ready> = RefCell::new(ready(start()).boxed_local().shared());
    /// It has changes that are not stored.
    static CHANGED: Cell<bool> = const { Cell::new(false) };
    /// Storage is to be looked at before its next use.
    static IN_DOUBT: Cell<bool> = const { Cell::new(true) };
    /// What storage held when this tab last read or wrote it.
    static KNOWN: RefCell<Option<String>> = const { RefCell::new(None) };
    /// Held while storage is read or written, so that a read never finds an older state of ours.
    static STORAGE: Rc<Mutex<()>> = Rc::default();
    /// Those that are in force. Taking in another tab's state would clear them.
    static FAULTS: RefCell<Vec<Fault>> = const { RefCell::new(Vec::new()) };
}

/// The transport that answers from the demo subscription.
pub struct Demo;

impl Transport for Demo {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        Box::pin(async move {
            // A query of Resource Graph is a POST too.
            let writes = request.method != Method::Get && !request.url.contains(GRAPH);
            let reply = azure().await.transport(Rc::new(BrowserClock)).send(request).await;
            if writes && !CHANGED.replace(true) {
                spawn_local(TimeoutFuture::new(KEEP_AFTER_MS).then(|()| keep()));
            }
            reply
        })
    }
}

/// Has its next use begin with what another tab may have stored since.
pub fn doubt() {
    IN_DOUBT.set(true);
}

/// Each use waits for all earlier ones to have it, so calls take effect in their order.
async fn azure() -> Simulator {
    if IN_DOUBT.take() {
        AZURE.with_borrow_mut(|azure| *azure = azure.clone().then(catch_up).boxed_local().shared());
    }
    AZURE.with_borrow(Shared::clone).await
}

/// Slow enough to watch, and quick enough not to bore. Lenient, so that a visitor's own template
/// deploys.
fn start() -> Simulator {
    Simulator::new(Options {
        latency_ms: 30,
        deploy_ms: 600,
        delete_ms: 500,
        graph_lag_ms: 0,
        lenient: true,
        ..Options::default()
    })
}

/// Takes in what an earlier visit or another tab has stored. Without storage, the demo merely
/// starts afresh on each visit.
async fn catch_up(azure: Simulator) -> Simulator {
    let storage = STORAGE.with(Rc::clone);
    let _alone = storage.lock().await;
    let stored = host::load(key::DEMO).await.ok().and_then(|stored| stored.as_string());
    if let Some(snapshot) = stored
        && !CHANGED.get()
        && KNOWN.with_borrow(|known| known.as_ref() != Some(&snapshot))
        && azure.restore(&snapshot).is_ok()
    {
        KNOWN.set(Some(snapshot));
        for fault in FAULTS.with_borrow(Clone::clone) {
            azure.inject(fault);
        }
    }
    azure
}

/// Stores it, if it has changed.
pub async fn keep() {
    if !CHANGED.get() {
        return;
    }
    let azure = azure().await;
    let storage = STORAGE.with(Rc::clone);
    let _alone = storage.lock().await;
    if CHANGED.replace(false) {
        let snapshot = azure.snapshot();
        if host::store(key::DEMO, &snapshot).await.is_ok() {
            KNOWN.set(Some(snapshot));
        }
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
        // Faults are not stored.
        if !matches!(control, DemoControl::Fault(_) | DemoControl::Heal) {
            CHANGED.set(true);
        }
        match control {
            DemoControl::Reset => {
                let empty = Simulator::default().snapshot();
                azure.restore(&empty).map_err(|error| error.to_string())?;
                FAULTS.take();
            }
            DemoControl::Furnish => sample::furnish(&azure, BrowserClock.now())?,
            DemoControl::Put { id, body } => azure.put(full_id(&id)?.as_str(), body),
            DemoControl::Remove { id } => azure.remove(full_id(&id)?.as_str()),
            DemoControl::Fault(fault) => {
                let fault: Fault = serde_json::from_value(fault).map_err(|it| it.to_string())?;
                FAULTS.with_borrow_mut(|faults| faults.push(fault.clone()));
                azure.inject(fault);
            }
            DemoControl::Heal => {
                azure.clear_faults();
                FAULTS.take();
            }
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
