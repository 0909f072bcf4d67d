//! The calls to the runner about what is in Azure already. All of them only read.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};

use super::runner::Ticket;
use crate::explore::{Screen, Sight};

/// Fills a new catalogue, which takes the place of the runner's last one at once.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub ticket: Ticket,
    pub scope: ResourceId,
    /// What this tab has deleted. Resource Graph may still list it.
    pub deleted: Vec<ResourceId>,
}

/// Adds the drift of its workloads to the catalogue.
#[derive(Serialize, Deserialize)]
pub struct FindDrift(pub Ticket);

/// Gives what the catalogue has so far. It asks Azure nothing.
#[derive(Serialize, Deserialize)]
pub struct ShowTable(pub Screen, pub Rc<Sight>);

/// Gives the `blob:` address of all pages of the same resources, as CSV. The text itself can have
/// megabytes, which would stall the page's thread.
#[derive(Serialize, Deserialize)]
pub struct ExportTable(pub Screen, pub Rc<Sight>);

/// Reads a resource and its locks.
#[derive(Serialize, Deserialize)]
pub struct Inspect(pub ResourceId);

/// Reads what came of a deployment or a stack.
#[derive(Serialize, Deserialize)]
pub struct ReadOutcome(pub ResourceId);

/// Adds to the resources that the user has picked the children that were left behind with them.
#[derive(Serialize, Deserialize)]
pub struct GatherLeftovers(pub Rc<BTreeSet<ResourceId>>);

/// Exports a deployment or a stack.
#[derive(Clone, Serialize, Deserialize)]
pub struct TakeOver {
    pub id: ResourceId,
    /// The workload that it is a run of.
    pub workload: Option<String>,
}
