//! Reads the tree of scopes.

use armplan_azure::{ArmError, Call, ErrorKind};
use armplan_reason::Lacking;
use armplan_report::words;
use armplan_resource::{RESOURCES_VERSION, ResourceId, ScopeKind, at};
use futures::future::{try_join, try_join_all};

use super::Scan;

const SUBSCRIPTIONS_VERSION: &str = "2022-12-01";
const MANAGEMENT_GROUPS: &str = "/providers/Microsoft.Management/managementGroups";
const MANAGEMENT_VERSION: &str = "2023-04-01";

impl Scan<'_> {
    /// Reads all management groups and subscriptions, and the groups that lie in `root`. It fails
    /// if the catalogue's own scope is not there, since a slip of the pen must not look empty.
    pub(super) async fn read_places(&self, root: &ResourceId) -> Result<(), ArmError> {
        try_join(self.read_subscriptions(), self.read_management_groups(root)).await?;
        let subscriptions = self.catalogue.borrow().places.subscriptions(root);
        try_join_all(subscriptions.iter().map(|id| self.read_groups(id, root))).await?;

        let scope = self.scope();
        let is_listed = scope.is_tenant() || self.catalogue.borrow().places.has(&scope);
        // A list may lag, so absence is settled by a read.
        if !is_listed {
            let absent =
                || ArmError::new(ErrorKind::Absent, "NotFound", words::no_such_scope(&scope));
            let body = self.client.read(&scope, None).await?.ok_or_else(absent)?;
            let mut catalogue = self.catalogue.borrow_mut();
            catalogue.places.add(scope.clone(), body["displayName"].as_str(), None);
            if scope.resource_group().is_some() {
                catalogue.listing.add(&body);
            }
        }
        Ok(())
    }

    async fn read_subscriptions(&self) -> Result<(), ArmError> {
        let call = Call::get(&ResourceId::tenant(), "/subscriptions", SUBSCRIPTIONS_VERSION);
        for item in self.client.list(&call).await? {
            if let Some(id) = ResourceId::from_json(&item["id"]) {
                self.catalogue.borrow_mut().places.add(id, item["displayName"].as_str(), None);
            }
        }
        Ok(())
    }

    /// Their list does not say what lies in which. One list of descendants does, for a whole tree.
    async fn read_management_groups(&self, root: &ResourceId) -> Result<(), ArmError> {
        let tenant = ResourceId::tenant();
        let listed =
            self.client.list(&Call::get(&tenant, MANAGEMENT_GROUPS, MANAGEMENT_VERSION)).await;
        let mut items =
            self.or_gap(listed, Lacking::ManagementGroups, &tenant)?.unwrap_or_default();
        // The tenant's root group, which is named after it, has all the others below it.
        items.sort_by_key(|item| item["name"] != item["properties"]["tenantId"]);
        for item in items {
            let Some(id) = ResourceId::from_json(&item["id"]) else { continue };
            if !self.catalogue.borrow().places.has_parent(&id) {
                let label = at(&item, "properties.displayName").as_str();
                self.catalogue.borrow_mut().places.add(id.clone(), label, None);
                let read = self.read_descendants(&id).await;
                self.or_gap(read, Lacking::Groups, &id)?;
            }
        }
        let is_missing = !self.catalogue.borrow().places.has(root);
        if is_missing && root.scope_kind() == Some(ScopeKind::ManagementGroup) {
            self.read_descendants(root).await?;
        }
        Ok(())
    }

    async fn read_descendants(&self, group: &ResourceId) -> Result<(), ArmError> {
        for item in self.client.list(&Call::get(group, "/descendants", MANAGEMENT_VERSION)).await? {
            if let Some(id) = ResourceId::from_json(&item["id"]) {
                let label = at(&item, "properties.displayName").as_str();
                let parent = ResourceId::from_json(at(&item, "properties.parent.id"));
                self.catalogue.borrow_mut().places.add(id, label, parent);
            }
        }
        Ok(())
    }

    /// Resource Graph has groups too, but ARM's list also has those of the last minute.
    async fn read_groups(
        &self,
        subscription: &ResourceId,
        root: &ResourceId,
    ) -> Result<(), ArmError> {
        let call = Call::get(subscription, "/resourcegroups", RESOURCES_VERSION);
        let items = match self.client.list(&call).await {
            Err(error) if subscription == root => return Err(error),
            listed => self.or_gap(listed, Lacking::Groups, subscription)?.unwrap_or_default(),
        };
        for item in &items {
            let mut catalogue = self.catalogue.borrow_mut();
            if let Some(id) = ResourceId::from_json(&item["id"]) {
                catalogue.places.add(id, None, None);
                catalogue.listing.add(item);
            }
        }
        self.tell_of_rows();
        Ok(())
    }
}
