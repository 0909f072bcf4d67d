//! All that has been read of a part of Azure so far, and the questions that it can answer.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use armplan_format::{Drift, Gap, Inventory, InventoryItem};
use armplan_reason::{Lacking, Unused};
use armplan_report::words;
use armplan_resource::{ResourceId, ScopeKind};
use serde::{Deserialize, Serialize};

use crate::histories::Histories;
use crate::listing::{Listed, Listing};
use crate::places::Places;
use crate::{Past, Place, Workload};

/// It begins empty, and a [`Scan`](crate::Scan) fills it.
pub struct Catalogue {
    /// The scope that it was made for.
    pub(crate) scope: ResourceId,
    /// Seconds since the Unix epoch.
    pub made_at: u64,
    pub(crate) places: Places,
    pub(crate) listing: Listing,
    pub(crate) histories: Histories,
    /// The scopes whose histories have been read.
    pub(crate) read: HashSet<ResourceId>,
    /// The scopes that the user is looking at. Their histories are read first.
    pub(crate) in_sight: Vec<ResourceId>,
    pub(crate) gaps: Vec<(Lacking, Gap)>,
    /// There is none until all else has been read.
    pub(crate) unused: Option<BTreeMap<ResourceId, Unused>>,
}

/// The resources and the deployments that one resource has to do with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub uses: Vec<ResourceId>,
    pub used_by: Vec<ResourceId>,
    /// Newest first.
    pub written_by: Vec<Past>,
}

impl Catalogue {
    /// `now` is in seconds since the Unix epoch.
    pub fn new(scope: &ResourceId, now: u64) -> Self {
        Self {
            scope: scope.clone(),
            made_at: now,
            places: Places::default(),
            listing: Listing::default(),
            histories: Histories::default(),
            read: HashSet::new(),
            in_sight: Vec::new(),
            gaps: Vec::new(),
            unused: None,
        }
    }

    /// What an inventory of `scope` reads. Whatever uses or owns a group's resources may lie in
    /// another group, so that is the group's whole subscription.
    pub fn root_for(scope: &ResourceId) -> ResourceId {
        scope.subscription_id().unwrap_or_else(|| scope.clone())
    }

    /// Has the owners of what lies in these scopes read before all others.
    pub fn look_at(&mut self, scopes: Vec<ResourceId>) {
        self.in_sight = scopes;
    }

    pub fn place(&self, scope: &ResourceId) -> Place {
        self.places.place(scope)
    }

    /// The scopes from below the tenant down to this one.
    pub fn path_to(&self, scope: &ResourceId) -> Vec<Place> {
        let above = self.places.upwards(scope).filter(|id| !id.is_tenant());
        let mut path: Vec<Place> = above.map(|id| self.place(&id)).collect();
        path.reverse();
        path
    }

    /// The scopes that lie directly in this one.
    pub fn places_in(&self, scope: &ResourceId) -> Vec<Place> {
        self.places.children(scope)
    }

    /// Whether the scan has ended, and has not come across this scope.
    pub fn lacks(&self, scope: &ResourceId) -> bool {
        self.has_sought_unused() && !scope.is_tenant() && !self.places.has(scope)
    }

    /// Whether what is left behind has been worked out.
    pub fn has_sought_unused(&self) -> bool {
        self.unused.is_some()
    }

    /// The resources in a scope, by their ids.
    pub fn items(&self, scope: &ResourceId) -> impl Iterator<Item = InventoryItem> {
        let reach = self.places.reach(scope);
        let inside = self.listing.iter().filter(move |(id, listed)| reach.covers(listed.place(id)));
        inside.map(|(id, listed)| self.describe(id, Some(listed)))
    }

    /// Those of them that seem left behind.
    pub fn unused_items(&self, scope: &ResourceId) -> impl Iterator<Item = InventoryItem> {
        let reach = self.places.reach(scope);
        let ids = self.unused.iter().flat_map(BTreeMap::keys);
        let listed = ids.filter_map(|id| Some((id, self.listing.get(id)?)));
        let inside = listed.filter(move |(id, listed)| reach.covers(listed.place(id)));
        inside.map(|(id, listed)| self.describe(id, Some(listed)))
    }

    /// What is known of a resource, be it listed or not.
    pub fn item(&self, id: &ResourceId) -> InventoryItem {
        self.describe(id, self.listing.get(id))
    }

    fn describe(&self, id: &ResourceId, listed: Option<&Listed>) -> InventoryItem {
        let unused = self.unused.as_ref().and_then(|unused| unused.get(id));
        InventoryItem {
            id: id.clone(),
            resource_type: id.resource_type(),
            location: listed.and_then(|listed| listed.location.clone()),
            tags: listed.map(|listed| listed.tags.clone()).unwrap_or_default(),
            owners: self.claims(id).iter().map(words::owner).collect(),
            owners_unread: !self.has_read_owners_of(id),
            unused: unused.map(words::unused),
            unused_code: unused.map(|why| <&str>::from(why).into()),
        }
    }

    pub fn links(&self, id: &ResourceId) -> Links {
        let uses = self.listing.get(id).into_iter().flat_map(|listed| &listed.usage.uses);
        let mut written_by: Vec<Past> =
            self.histories.writers_of(id).map(|writer| self.histories.past(writer)).collect();
        written_by.sort_by_key(|past| Reverse(past.started_at));
        Links {
            uses: uses.cloned().collect(),
            used_by: self.listing.users_of(id).into_iter().cloned().collect(),
            written_by,
        }
    }

    /// The workloads whose records lie in a scope.
    pub fn workloads(&self, scope: &ResourceId) -> impl Iterator<Item = &Workload> {
        let reach = self.places.reach(scope);
        self.histories.workloads.iter().filter(move |it| reach.covers(&it.record.scope))
    }

    /// The stacks and the deployments in a scope, in no order.
    pub fn history(&self, scope: &ResourceId) -> Vec<Past> {
        let (reach, histories) = (self.places.reach(scope), &self.histories);
        let stacks = histories.stacks.iter().filter(|stack| reach.covers(&stack.id));
        let deployments = histories.deployments.iter().filter(|known| reach.covers(&known.id));
        stacks.map(Past::of_stack).chain(deployments.map(|it| histories.past(it))).collect()
    }

    /// All that could not be read. An owner can lie in any scope, so none is left out.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().map(|(_, gap)| gap)
    }

    /// Of the scope that it was made for.
    pub fn inventory(&self) -> Inventory {
        Inventory {
            made_at: self.made_at,
            resources: self.items(&self.scope).collect(),
            unread: self.gaps().cloned().collect(),
        }
    }

    /// Of the workloads that have been compared.
    pub fn drift(&self) -> Drift {
        let compared = self.workloads(&self.scope).filter(|workload| workload.is_compared);
        let mut workloads: Vec<_> = compared.map(|workload| workload.report.clone()).collect();
        workloads.sort_by_key(|it| (it.scope.clone(), it.name.to_lowercase()));
        // No workload lies in a stack, and none is missed for not knowing what lies above.
        let is_relevant = |lacking| {
            !matches!(
                lacking,
                Lacking::Stacks | Lacking::ManagementGroups | Lacking::OtherSubscriptions(_)
            )
        };
        let gaps = self.gaps.iter().filter(|(lacking, _)| is_relevant(*lacking));
        Drift { workloads, unread: gaps.map(|(_, gap)| gap.clone()).collect() }
    }

    pub(crate) fn add_gap(&mut self, lacking: Lacking, id: &ResourceId, cause: &str) {
        if !self.has_gap(lacking, id) {
            self.gaps.push((lacking, words::gap(lacking, id, cause)));
        }
    }

    /// Whatever uses or owns a resource may lie in another subscription.
    pub(crate) fn note_other_subscriptions(&mut self, root: &ResourceId) {
        let count = |scope: &ResourceId| self.places.subscriptions(scope).len();
        let others = count(&ResourceId::tenant()).saturating_sub(count(root));
        if others > 0 {
            self.add_gap(Lacking::OtherSubscriptions(others), root, "");
        }
    }

    pub(crate) fn has_gap(&self, lacking: Lacking, id: &ResourceId) -> bool {
        self.gaps.iter().any(|(own, gap)| *own == lacking && gap.scope == *id)
    }

    /// Whether the history of its own scope has been read, with every record in it.
    pub(crate) fn has_read_owners_of(&self, id: &ResourceId) -> bool {
        self.read.contains(&id.scope())
    }

    pub(crate) fn has_listed_all_in(&self, group: &ResourceId) -> bool {
        let subscription = group.subscription_id();
        group.scope_kind() == Some(ScopeKind::ResourceGroup)
            && subscription.is_some_and(|id| !self.has_gap(Lacking::Resources, &id))
    }
}
