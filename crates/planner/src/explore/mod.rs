//! Looking at what is in Azure already. All of it only reads.

mod details;
mod take_over;

use std::cell::RefCell;

use armplan_azure::{ArmError, Client};
use armplan_format::{Drift, Event, Ignore, Inventory};
use armplan_inventory::Scan;
use armplan_reason::Refusal;
use armplan_report::words;
use armplan_resource::{ResourceId, Target};
use armplan_run::{Observer, unless_cancelled};

pub use armplan_inventory::{Catalogue, Links, Past, PastKind, Place, Workload};
pub use details::{Inspected, Lock, Outcome, Written, inspect, outcome};
pub use take_over::{TakenOver, take_over};

/// What a target holds, whose each resource is, and what seems left behind.
pub async fn inventory(
    client: &Client,
    target: &Target,
    observer: &dyn Observer,
) -> Result<Inventory, String> {
    let catalogue = empty_catalogue(client, target)?;
    fill(client, &catalogue, &[], observer).await?;
    Ok(catalogue.into_inner().inventory())
}

/// The drift of the workloads in a target, or of those that are called `workload`. `ignored` counts
/// beside the paths that each record has.
pub async fn drift(
    client: &Client,
    (target, workload): (&Target, Option<&str>),
    ignored: &[Ignore],
    observer: &dyn Observer,
) -> Result<Drift, String> {
    let catalogue = empty_catalogue(client, target)?;
    let work = async |scan: Scan| {
        scan.workloads().await?;
        scan.drift(workload, ignored).await
    };
    scan(client, &catalogue, observer, work).await?;
    let drift = catalogue.into_inner().drift();
    match workload.zip(target.named_scope()) {
        // A slip in the name must not pass for a workload with no drift.
        Some((name, scope)) if drift.workloads.is_empty() && drift.unread.is_empty() => {
            Err(words::no_such_workload(name, &scope))
        }
        _ => Ok(drift),
    }
}

/// Fills a catalogue that the host can look at meanwhile. `deleted` are the resources that the host
/// knows to have been deleted lately.
pub async fn fill(
    client: &Client,
    catalogue: &RefCell<Catalogue>,
    deleted: &[ResourceId],
    observer: &dyn Observer,
) -> Result<(), String> {
    scan(client, catalogue, observer, async |scan| scan.everything(deleted).await).await
}

/// Adds the drift of its workloads to a catalogue that has been filled.
pub async fn add_drift(
    client: &Client,
    catalogue: &RefCell<Catalogue>,
    observer: &dyn Observer,
) -> Result<(), String> {
    scan(client, catalogue, observer, async |scan| scan.drift(None, &[]).await).await
}

fn empty_catalogue(client: &Client, target: &Target) -> Result<RefCell<Catalogue>, String> {
    let scope = target.named_scope().ok_or(words::NO_SCOPE_NAMED)?;
    Ok(RefCell::new(Catalogue::new(&scope, client.clock().now().as_secs())))
}

async fn scan(
    client: &Client,
    catalogue: &RefCell<Catalogue>,
    observer: &dyn Observer,
    work: impl AsyncFnOnce(Scan) -> Result<(), ArmError>,
) -> Result<(), String> {
    let tell = |event: Event| observer.event(event);
    let work = work(Scan::new(client, catalogue, &tell));
    match unless_cancelled(observer, client.clock(), work).await {
        Some(result) => result.map_err(|error| error.to_string()),
        None => Err(words::refusal(&Refusal::Cancelled).message),
    }
}
