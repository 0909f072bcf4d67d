//! The tree of management groups, subscriptions and resource groups.

use std::collections::{BTreeMap, HashMap};

use armplan_resource::{ResourceId, ScopeKind};
use serde::{Deserialize, Serialize};

/// Azure allows six levels below its root group. The limit only ends a tree that has a cycle.
const MOST_LEVELS: usize = 12;

/// A scope, and what people know it by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: ResourceId,
    pub label: String,
}

#[derive(Default)]
pub(crate) struct Places {
    labels: BTreeMap<ResourceId, String>,
    /// The management group above each subscription and management group, where that is known.
    parents: HashMap<ResourceId, ResourceId>,
}

/// All that lies in a scope. An id does not show which management groups it lies in.
pub(crate) struct Reach(Vec<ResourceId>);

impl Reach {
    pub fn covers(&self, id: &ResourceId) -> bool {
        self.0.iter().any(|scope| scope.covers(id))
    }
}

impl Places {
    pub fn add(&mut self, id: ResourceId, label: Option<&str>, parent: Option<ResourceId>) {
        if let Some(parent) = parent {
            self.parents.insert(id.clone(), parent);
        }
        let label = label.unwrap_or(id.name()).to_owned();
        self.labels.insert(id, label);
    }

    pub fn has(&self, id: &ResourceId) -> bool {
        self.labels.contains_key(id)
    }

    pub fn has_parent(&self, id: &ResourceId) -> bool {
        self.parents.contains_key(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &ResourceId> {
        self.labels.keys()
    }

    pub fn place(&self, id: &ResourceId) -> Place {
        let label = self.labels.get(id).map_or(id.name(), String::as_str);
        Place { id: id.clone(), label: label.into() }
    }

    /// The scope itself, and then each that holds it, up to the tenant.
    pub fn upwards(&self, scope: &ResourceId) -> impl Iterator<Item = ResourceId> {
        let parent = |id: &ResourceId| self.parents.get(id).cloned().or_else(|| id.parent());
        std::iter::successors(Some(scope.clone()), parent).take(MOST_LEVELS)
    }

    /// Those that lie directly in a scope, by their labels.
    pub fn children(&self, scope: &ResourceId) -> Vec<Place> {
        let inside = self.ids().filter(|id| self.upwards(id).nth(1).as_ref() == Some(scope));
        let mut children: Vec<Place> = inside.map(|id| self.place(id)).collect();
        children.sort_by_cached_key(|child| child.label.to_lowercase());
        children
    }

    pub fn reach(&self, scope: &ResourceId) -> Reach {
        let mut scopes = vec![scope.clone()];
        if scope.scope_kind() == Some(ScopeKind::ManagementGroup) {
            let below = self.parents.keys().filter(|id| self.upwards(id).any(|it| it == *scope));
            scopes.extend(below.cloned());
        }
        Reach(scopes)
    }

    /// The subscriptions that lie in a scope, or that it lies in.
    pub fn subscriptions(&self, scope: &ResourceId) -> Vec<ResourceId> {
        if let Some(own) = scope.subscription_id() {
            return vec![own];
        }
        let reach = self.reach(scope);
        let all = self.ids().filter(|id| id.scope_kind() == Some(ScopeKind::Subscription));
        all.filter(|id| reach.covers(id)).cloned().collect()
    }
}
