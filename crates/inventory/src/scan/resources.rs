//! Lists resources: from Resource Graph or, where that refuses, from ARM's own lists.

use armplan_azure::{ArmError, Call, ErrorKind, GraphQuery};
use armplan_format::Event;
use armplan_reason::Lacking;
use armplan_resource::{RESOURCES_VERSION, ResourceId, types};
use futures::future::try_join_all;
use serde_json::Value;

use super::Scan;

/// The properties come too, since only they show what a resource uses.
const QUERY: &str =
    "resources | project id, location, managedBy, tags, identity, properties | order by id asc";

impl Scan<'_> {
    /// Returns whether Resource Graph has given every page.
    pub(super) async fn list_by_graph(&self, root: &ResourceId) -> Result<bool, ArmError> {
        let mut query = GraphQuery::new(root, QUERY);
        loop {
            let page = self.client.next_page(&mut query).await;
            match self.or_gap(page, Lacking::Graph, root)? {
                Some(Some(rows)) => self.add_rows(&rows, query.total),
                Some(None) => return Ok(true),
                None => return Ok(false),
            }
        }
    }

    pub(super) async fn list_by_arm(&self, root: &ResourceId) -> Result<(), ArmError> {
        let subscriptions = self.catalogue.borrow().places.subscriptions(root);
        try_join_all(subscriptions.iter().map(|id| self.list_subscription(id))).await?;
        Ok(())
    }

    /// The list of all types has no properties, so the types that can be idle are listed again.
    async fn list_subscription(&self, subscription: &ResourceId) -> Result<(), ArmError> {
        let all = Call::get(subscription, "/resources", RESOURCES_VERSION);
        self.add_list(&all, Lacking::Resources, subscription).await?;
        for (resource_type, version) in types::types_that_idle() {
            let call = Call::get(subscription, &format!("/providers/{resource_type}"), version);
            self.add_list(&call, Lacking::Resources, subscription).await?;
        }
        Ok(())
    }

    pub(super) async fn list_remains(&self, root: &ResourceId) -> Result<(), ArmError> {
        let mut lists = Vec::new();
        for subscription in self.catalogue.borrow().places.subscriptions(root) {
            for (suffix, version) in types::lists_of_remains() {
                lists.push((Call::get(&subscription, &suffix, version), subscription.clone()));
            }
        }
        try_join_all(lists.iter().map(|(call, id)| self.add_list(call, Lacking::Remains, id)))
            .await?;
        Ok(())
    }

    async fn add_list(
        &self,
        call: &Call,
        lacking: Lacking,
        id: &ResourceId,
    ) -> Result<(), ArmError> {
        let listed = match self.client.list(call).await {
            // Its provider is not registered, or is not in this cloud.
            Err(error) if error.kind == ErrorKind::Unsupported => return Ok(()),
            listed => self.or_gap(listed, lacking, id)?,
        };
        self.add_rows(&listed.unwrap_or_default(), None);
        Ok(())
    }

    fn add_rows(&self, rows: &[Value], total: Option<usize>) {
        rows.iter().for_each(|row| self.catalogue.borrow_mut().listing.add(row));
        let done = self.rows.get().0 + rows.len();
        self.rows.set((done, total.unwrap_or(done)));
        self.tell_of_rows();
    }

    pub(super) fn tell_of_rows(&self) {
        if !self.is_listed.get() {
            let (done, total) = self.rows.get();
            (self.tell)(Event::Reading { done, total });
        }
    }
}
