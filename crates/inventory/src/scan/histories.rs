//! Reads who has deployed to each scope, beginning with the scopes in sight.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use armplan_azure::{ArmError, Deployment, ErrorKind};
use armplan_estate::{Error, is_record, unpack};
use armplan_format::Event;
use armplan_reason::Lacking;
use armplan_resource::ResourceId;
use futures::future::{join, try_join_all};

use super::Scan;

/// How many scopes are read at once. The client has room beside them for what the user opens.
const LANES: usize = 8;
/// How often a lane with nothing to do looks whether other scopes have come into sight.
const IDLE: Duration = Duration::from_millis(50);

impl Scan<'_> {
    /// The scopes that `root` has in it.
    pub(super) fn scopes_in(&self, root: &ResourceId) -> Vec<ResourceId> {
        let places = &self.catalogue.borrow().places;
        let reach = places.reach(root);
        let tenant = root.is_tenant().then(ResourceId::tenant);
        places.ids().filter(|id| reach.covers(id)).cloned().chain(tenant).collect()
    }

    /// The same with those above it, since a deployment there can write into it.
    pub(super) fn scopes_around(&self, root: &ResourceId) -> Vec<ResourceId> {
        let mut scopes = self.scopes_in(root);
        scopes.extend(self.catalogue.borrow().places.upwards(root).skip(1));
        scopes
    }

    /// `all` is asked once the listing has ended.
    pub(super) async fn read_histories(
        &self,
        all: &dyn Fn() -> Vec<ResourceId>,
    ) -> Result<(), ArmError> {
        let (scopes, done) = (OnceCell::new(), Cell::new(0));
        let lane = async |_| loop {
            let scopes = self.is_listed.get().then(|| scopes.get_or_init(all));
            match (self.take_scope(scopes.map_or(&[], Vec::as_slice)), scopes) {
                (Some(scope), _) => self.read_history(&scope).await?,
                (None, Some(_)) => return Ok::<(), ArmError>(()),
                (None, None) => {
                    self.client.clock().sleep(IDLE).await;
                    continue;
                }
            }
            done.set(done.get() + 1);
            match scopes {
                Some(scopes) => {
                    (self.tell)(Event::Reading { done: done.get(), total: scopes.len() })
                }
                None => self.tell_of_rows(),
            }
        };
        try_join_all((0..LANES).map(lane)).await?;
        Ok(())
    }

    /// The next scope to read: one that is in sight or above one, or else one of `others`.
    fn take_scope(&self, others: &[ResourceId]) -> Option<ResourceId> {
        let (catalogue, mut taken) = (self.catalogue.borrow(), self.taken.borrow_mut());
        let in_sight = catalogue.in_sight.iter().flat_map(|id| catalogue.places.upwards(id));
        let next = in_sight.chain(others.iter().cloned()).find(|id| !taken.contains(id))?;
        taken.insert(next.clone());
        Some(next)
    }

    async fn read_history(&self, scope: &ResourceId) -> Result<(), ArmError> {
        let (deployments, stacks) =
            join(self.client.deployments(scope), self.client.stacks(scope)).await;
        let stacks = match stacks {
            // This cloud has none.
            Err(error) if error.kind == ErrorKind::Unsupported => Some(Vec::new()),
            stacks => self.or_gap(stacks, Lacking::Stacks, scope)?,
        };
        let deployments = self.or_gap(deployments, Lacking::History, scope)?;
        let mut is_whole = deployments.is_some() && stacks.is_some();

        let present = deployments.into_iter().flatten().filter(|it| !it.is_being_forgotten());
        let (holders, deployments): (Vec<Deployment>, Vec<Deployment>) =
            present.partition(is_record);
        let mut catalogue = self.catalogue.borrow_mut();
        let mut records = Vec::new();
        for holder in &holders {
            match unpack(holder) {
                Ok(record) => records.push(record),
                Err(error) => {
                    is_whole = false;
                    catalogue.add_gap(Lacking::Record, scope, &Error::from(error).to_string());
                }
            }
        }
        catalogue.histories.add(records, &deployments, stacks.unwrap_or_default());
        if is_whole {
            catalogue.read.insert(scope.clone());
        }
        Ok(())
    }
}
