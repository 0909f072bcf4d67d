//! Reads the few things, beyond the lists, that tell what was left behind.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use armplan_azure::{ArmError, Call, ErrorKind};
use armplan_reason::Lacking;
use armplan_resource::{RESOURCES_VERSION, ResourceId, ScopeKind, at, instant, types};
use futures::future::try_join_all;

use super::Scan;
use crate::Catalogue;
use crate::histories::{Known, Mention};

/// Of a scope's failed deployments, this many are read although they made nothing that is still
/// there. What they only updated has no other owner, since a failure overwrites its name's success.
const LATEST_FAILURES: usize = 3;
/// What a deployment wrote within this many milliseconds may be missing from Resource Graph.
const LATELY: i64 = 15 * 60 * 1000;
const DNS_VERSION: &str = "2018-05-01";

impl Scan<'_> {
    pub(super) async fn read_evidence(
        &self,
        root: &ResourceId,
        deleted: &[ResourceId],
    ) -> Result<(), ArmError> {
        let groups = self.catalogue.borrow().groups_to_date();
        try_join_all(groups.iter().map(|group| self.read_times(group))).await?;
        let failures = self.catalogue.borrow().failures_to_read();
        try_join_all(failures.iter().map(|(index, id)| self.read_writes(*index, id))).await?;
        {
            let Catalogue { histories, listing, .. } = &mut *self.catalogue.borrow_mut();
            let ids: Vec<&ResourceId> = listing.iter().map(|(id, _)| id).collect();
            histories.recognise(ids.into_iter());
        }
        let doubtful = self.catalogue.borrow().in_doubt(root, deleted);
        try_join_all(doubtful.iter().map(|id| self.read_by_id(id))).await?;
        let neighbours = self.catalogue.borrow().unread_neighbours();
        try_join_all(neighbours.iter().map(|id| self.read_by_id(id))).await?;
        let zones = self.catalogue.borrow().zones_to_read();
        try_join_all(zones.iter().map(|zone| self.read_aliases(zone))).await?;
        Ok(())
    }

    /// An alias record uses an address, which does not show that. Resource Graph has no records.
    async fn read_aliases(&self, zone: &ResourceId) -> Result<(), ArmError> {
        let listed = self.client.list(&Call::get(zone, "/recordsets", DNS_VERSION)).await;
        for record in self.or_gap(listed, Lacking::Resources, zone)?.iter().flatten() {
            if at(record, "properties.targetResource.id").is_string() {
                self.catalogue.borrow_mut().listing.add(record);
            }
        }
        Ok(())
    }

    async fn read_times(&self, group: &ResourceId) -> Result<(), ArmError> {
        let call = Call::get(group, "/resources", RESOURCES_VERSION)
            .query("$expand", "createdTime,changedTime");
        let items = self.or_gap(self.client.list(&call).await, Lacking::Resources, group)?;
        let listing = &mut self.catalogue.borrow_mut().listing;
        for item in items.iter().flatten() {
            let dated = |time| ResourceId::from_json(&item["id"]).zip(instant(&item[time]));
            listing.created.extend(dated("createdTime"));
            listing.changed.extend(dated("changedTime"));
        }
        Ok(())
    }

    /// A failed deployment lists no resources, so its operations must tell.
    async fn read_writes(&self, index: usize, id: &ResourceId) -> Result<(), ArmError> {
        let operations =
            self.or_gap(self.client.own_operations(id).await, Lacking::Operations, id)?;
        let writes = operations.into_iter().flatten().filter(|it| it.writes && !it.is_module());
        let histories = &mut self.catalogue.borrow_mut().histories;
        histories.mention(writes.map(|write| write.target), Mention::Deployment(index));
        Ok(())
    }

    async fn read_by_id(&self, id: &ResourceId) -> Result<(), ArmError> {
        let version =
            types::soft_delete_of_remains(id).and_then(|rule| rule.api_version.as_deref());
        let read = match self.client.read(id, version).await {
            Err(error) if error.kind == ErrorKind::Unsupported => return Ok(()),
            read => self.or_gap(read, Lacking::Body, id)?,
        };
        match read {
            Some(Some(body)) => self.catalogue.borrow_mut().listing.add(&body),
            Some(None) => self.catalogue.borrow_mut().listing.remove(id),
            None => {}
        }
        Ok(())
    }
}

impl Catalogue {
    /// The deployments of other tools that have failed, or that ran inside one that has.
    fn failures(&self) -> impl Iterator<Item = (usize, &Known)> {
        let histories = &self.histories;
        histories.deployments.iter().enumerate().filter(|(_, known)| {
            histories.root_of(known).has_failed && histories.author_of(known).is_none()
        })
    }

    /// The groups in which it matters when each resource was made.
    fn groups_to_date(&self) -> BTreeSet<ResourceId> {
        let detached = self.histories.stacks.iter().flat_map(|stack| stack.detached());
        let ids = self.failures().map(|(_, known)| known.id.clone()).chain(detached);
        let scopes = ids.map(|id| id.scope());
        scopes.filter(|it| it.resource_group().is_some() && self.places.has(it)).collect()
    }

    /// The latest failures of each scope, and those during which something was made in theirs.
    fn failures_to_read(&self) -> Vec<(usize, ResourceId)> {
        let mut made_in: BTreeMap<ResourceId, Vec<i64>> = BTreeMap::new();
        for (id, time) in &self.listing.created {
            made_in.entry(id.scope()).or_default().push(*time);
        }
        let mut failed: Vec<_> = self.failures().filter(|(_, known)| known.has_failed).collect();
        failed.sort_by_cached_key(|(_, known)| (known.id.scope(), Reverse(known.ended_at)));
        let mut wanted = Vec::new();
        for of_scope in failed.chunk_by(|(_, a), (_, b)| a.id.scope() == b.id.scope()) {
            let times = made_in.get(&of_scope[0].1.id.scope()).map_or(&[][..], Vec::as_slice);
            for (rank, (index, known)) in of_scope.iter().enumerate() {
                let is_meanwhile =
                    |time: &i64| (known.started_at..=known.ended_at).contains(&Some(*time));
                if rank < LATEST_FAILURES || times.iter().any(is_meanwhile) {
                    wanted.push((*index, known.id.clone()));
                }
            }
        }
        wanted
    }

    /// The resources about which the lists may be wrong: what was deleted and is still listed, and
    /// what should be there and is not listed.
    fn in_doubt(&self, root: &ResourceId, deleted: &[ResourceId]) -> BTreeSet<ResourceId> {
        let lately = Some(self.made_at.cast_signed() * 1000 - LATELY);
        let is_expected = |id: &&ResourceId| {
            self.histories.mentions_of(id).iter().any(|mention| match mention {
                Mention::Record(_) | Mention::Stack(_) => true,
                Mention::Deployment(index) => self.histories.deployments[*index].ended_at > lately,
            })
        };
        let expected = self.histories.mentioned().filter(is_expected).filter(|id| is_listable(id));
        // No list has most children, but one that was let go of is worth a read.
        let let_go = self.let_go().filter(|id| types::of(id).can_read != Some(false));

        let reach = self.places.reach(root);
        let mut doubtful: BTreeSet<ResourceId> = expected.cloned().chain(let_go).collect();
        doubtful.retain(|id| reach.covers(id) && !id.is_sealed() && !self.listing.has(id));
        doubtful.extend(deleted.iter().filter(|id| self.listing.has(id)).cloned());
        doubtful
    }

    /// All public DNS zones, if there is an address that seems to serve nothing.
    fn zones_to_read(&self) -> Vec<ResourceId> {
        let of_type = |wanted| self.listing.iter().filter(move |(id, _)| id.is_type(wanted));
        let mut addresses = of_type("Microsoft.Network/publicIPAddresses");
        if !addresses.any(|(_, listed)| listed.usage.is_idle == Some(true)) {
            return Vec::new();
        }
        of_type("Microsoft.Network/dnsZones").map(|(id, _)| id.clone()).collect()
    }

    /// Without Resource Graph, a resource's neighbours must be read to see whether they use it.
    fn unread_neighbours(&self) -> BTreeSet<ResourceId> {
        let is_bare = |id: &&ResourceId| self.listing.get(id).is_some_and(|it| !it.has_properties);
        let suspects = self.listing.iter().filter(|(id, _)| self.by_evidence(id).is_some());
        let mut groups: BTreeSet<ResourceId> = suspects.map(|(id, _)| id.scope()).collect();
        groups.retain(|scope| scope.resource_group().is_some());
        groups
            .iter()
            .flat_map(|group| self.listing.inside(group))
            .filter(is_bare)
            .cloned()
            .collect()
    }
}

/// Whether the lists of all types have such a resource.
fn is_listable(id: &ResourceId) -> bool {
    let is_in_group = id.parent().and_then(|it| it.scope_kind()) == Some(ScopeKind::ResourceGroup);
    let is_arms_own = ["/microsoft.authorization/", "/microsoft.resources/"];
    is_in_group && !is_arms_own.iter().any(|namespace| id.key().contains(namespace))
}
