//! Reads Azure into a catalogue. A refusal becomes a gap, and the scan goes on; only a lost
//! connection or token ends it.
//!
//! | File | Reads | In how many requests |
//! | --- | --- | --- |
//! | `places.rs` | The tree of scopes | One list a subscription |
//! | `resources.rs` | Resources, and soft-deleted ones | One a thousand, and four a subscription |
//! | `histories.rs` | Records, deployments and stacks | Two lists a scope |
//! | `evidence.rs` | Signs of being left behind | Some, after a failure or a detach |
//! | `drift.rs` | The resources of workloads | One a resource |

mod drift;
mod evidence;
mod histories;
mod places;
mod resources;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use armplan_azure::{ArmError, Client};
use armplan_format::Event;
use armplan_reason::{Lacking, Phase};
use armplan_report::words;
use armplan_resource::ResourceId;
use futures::future::try_join;

use crate::Catalogue;

/// One reading. It stops wherever its future is dropped, and the catalogue keeps what it has.
pub struct Scan<'a> {
    client: &'a Client,
    catalogue: &'a RefCell<Catalogue>,
    /// Hears whenever the catalogue has gained something.
    tell: &'a dyn Fn(Event),
    /// Until then only the histories in sight are read, so that they do not hold the list up.
    is_listed: Cell<bool>,
    /// How many rows have come, and how many there are.
    rows: Cell<(usize, usize)>,
    /// The scopes whose histories are read or being read.
    taken: RefCell<HashSet<ResourceId>>,
}

impl<'a> Scan<'a> {
    pub fn new(
        client: &'a Client,
        catalogue: &'a RefCell<Catalogue>,
        tell: &'a dyn Fn(Event),
    ) -> Self {
        let (is_listed, rows, taken) = Default::default();
        Self { client, catalogue, tell, is_listed, rows, taken }
    }

    /// Reads the resources, their owners, and what is left behind. The caller knows that `deleted`
    /// were deleted lately, which Resource Graph may not.
    pub async fn everything(&self, deleted: &[ResourceId]) -> Result<(), ArmError> {
        let root = Catalogue::root_for(&self.scope());
        self.begin(&Phase::ListingResources);
        let list = async {
            let (by_graph, ()) =
                try_join(self.list_by_graph(&root), self.read_places(&root)).await?;
            if !by_graph {
                self.list_by_arm(&root).await?;
            }
            self.is_listed.set(true);
            self.begin(&Phase::ReadingOwners);
            self.list_remains(&root).await
        };
        let scopes = || self.scopes_around(&root);
        try_join(list, self.read_histories(&scopes)).await?;

        self.begin(&Phase::SeekingLeftovers);
        self.read_evidence(&root, deleted).await?;
        let mut catalogue = self.catalogue.borrow_mut();
        catalogue.note_other_subscriptions(&root);
        catalogue.find_unused();
        Ok(())
    }

    /// Reads only the workloads whose records lie in the catalogue's scope.
    pub async fn workloads(&self) -> Result<(), ArmError> {
        let scope = self.scope();
        self.begin(&Phase::ReadingOwners);
        self.read_places(&Catalogue::root_for(&scope)).await?;
        self.is_listed.set(true);
        self.read_histories(&|| self.scopes_in(&scope)).await
    }

    fn scope(&self) -> ResourceId {
        self.catalogue.borrow().scope.clone()
    }

    fn begin(&self, phase: &Phase) {
        (self.tell)(Event::Phase { label: words::phase(phase) });
    }

    /// The value, or else `None` and a gap in the catalogue.
    fn or_gap<T>(
        &self,
        result: Result<T, ArmError>,
        lacking: Lacking,
        id: &ResourceId,
    ) -> Result<Option<T>, ArmError> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.ends_session() => Err(error),
            Err(error) => {
                self.catalogue.borrow_mut().add_gap(lacking, id, &error.to_string());
                Ok(None)
            }
        }
    }
}
