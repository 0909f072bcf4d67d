//! Collections, a page at a time.

use std::collections::BTreeSet;

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

use super::access::LOCKS;
use super::call::escape;
use super::policy::{ASSIGNMENTS, EXEMPTIONS, MANAGEMENT_GROUPS};
use super::{Call, Reply};
use crate::SUBSCRIPTION;
use crate::deployment::{DEPLOYMENTS, STACKS};
use crate::error::Result;
use crate::json::Json;
use crate::provider::{Kind, is_top_level};
use crate::world::{Resource, World};

/// These list what holds above a scope as well as below it.
const INHERITED: [&str; 5] =
    ["locks", "roleAssignments", "denyAssignments", "policyAssignments", "policyExemptions"];

impl World {
    /// Items come with their sort keys, and a token names the last key served, so that a list which
    /// changes between pages skips nothing that stayed. An empty page stands between any two
    /// full ones.
    pub fn page<T>(
        &self,
        call: &Call,
        mut items: Vec<(String, T)>,
        show: impl Fn(&T) -> Value,
    ) -> Reply {
        let token = call.parameter("$skiptoken").unwrap_or_default();
        let (turn, after) = token.split_once(':').unwrap_or(("full", ""));
        let link = |token: String| {
            let kept =
                call.query.split('&').filter(|pair| !pair.to_lowercase().contains("skiptoken="));
            let query: Vec<&str> = kept.collect();
            format!(
                "{}{}?{}&%24skiptoken={}",
                call.origin,
                escape(&call.path),
                query.join("&"),
                escape(&token)
            )
        };
        if turn == "empty" {
            return Reply::ok(json!({ "value": [], "nextLink": link(format!("full:{after}")) }));
        }
        items.retain(|(key, _)| key.as_str() > after);
        items.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        let top = call.parameter("$top").and_then(|top| top.parse().ok()).unwrap_or(usize::MAX);
        let size = self.options.page_size.min(top).max(1);
        let mut page = json!({});
        page["value"] = items.iter().take(size).map(|(_, item)| show(item)).collect();
        if items.len() > size {
            page["nextLink"] = link(format!("empty:{}", items[size - 1].0)).into();
        }
        Reply::ok(page)
    }

    /// Pages values in the order given.
    pub fn page_of(&self, call: &Call, values: impl IntoIterator<Item = Value>) -> Reply {
        let numbered =
            values.into_iter().enumerate().map(|(index, value)| (format!("{index:08}"), value));
        self.page(call, numbered.collect(), Value::clone)
    }

    fn page_ids(&self, call: &Call, ids: impl IntoIterator<Item = ResourceId>) -> Reply {
        let is_member = |id: &&ResourceId| {
            id.key().rsplit_once('/').is_some_and(|(list, _)| list.eq_ignore_ascii_case(&call.path))
        };
        let late = self.session.listed_late.keys().filter(is_member);
        let late = late.filter(|id| self.listed_late(id).is_some()).cloned();
        let mut ids: BTreeSet<ResourceId> = ids.into_iter().chain(late).collect();
        ids.retain(|id| self.listed_late(id).is_none_or(|stale| stale.body.is_some()));
        let items = ids.into_iter().map(|id| (id.key().to_owned(), id)).collect();
        self.page(call, items, |id| self.list_item(id))
    }

    /// What a list shows of a resource, which may be older and less than what a GET does.
    fn list_item(&self, id: &ResourceId) -> Value {
        let body = self.listed_late(id).map_or_else(|| self.view(id), |stale| stale.body.clone());
        let mut body = body.unwrap_or_default();
        for path in &Kind::of(id).not_in_lists {
            body.remove(path);
        }
        body
    }

    pub(super) fn list_subscriptions(&self, call: &Call) -> Reply {
        self.page_ids(call, self.subscriptions())
    }

    /// Those that have anything in them, and the one that is always there.
    pub(super) fn subscriptions(&self) -> Vec<ResourceId> {
        let used = self.state.resources.values().filter_map(|resource| resource.id.subscription());
        let names: BTreeSet<&str> = used.chain([SUBSCRIPTION]).collect();
        names.into_iter().filter_map(|name| format!("/subscriptions/{name}").parse().ok()).collect()
    }

    /// The management groups and subscriptions at any depth below a management group.
    pub(super) fn list_descendants(&self, call: &Call, group: &ResourceId) -> Result<Reply> {
        self.require(group)?;
        let groups = self.members(MANAGEMENT_GROUPS).map(|other| other.id.clone());
        let describe = |id: ResourceId| {
            let above = self.management_groups_above(&id);
            let body = self.view(&id).filter(|_| above.contains(group))?;
            let label = body.get("displayName").unwrap_or(body.at("properties.displayName"));
            let properties = json!({ "displayName": label, "parent": { "id": above[0] } });
            Some(json!({ "id": id, "name": id.name(), "properties": properties }))
        };
        Ok(self.page_of(call, groups.chain(self.subscriptions()).filter_map(describe)))
    }

    pub(super) fn list_children(
        &self,
        call: &Call,
        parent: &ResourceId,
        child_type: &str,
    ) -> Result<Reply> {
        let full_type = format!("{}/{child_type}", parent.resource_type());
        self.check_version(&full_type, &call.api_version())?;
        self.require_as_parent(parent)?;
        self.check_service(parent)?;
        if parent.key().contains("dnszones/")
            && ["all", "recordsets"].contains(&child_type.to_lowercase().as_str())
        {
            let is_record = |other: &&Resource| other.body.at("properties.fqdn").is_string();
            return Ok(self.page_ids(
                call,
                self.below(parent).filter(is_record).map(|record| record.id.clone()),
            ));
        }
        let born_with = Kind::born_names(&full_type).into_iter();
        let born_with = born_with.filter_map(|name| format!("{}/{name}", call.path).parse().ok());
        let ids = self.members(&call.path).map(|child| child.id.clone()).chain(born_with);
        Ok(self.page_ids(call, ids.filter(|id| !Kind::of(id).no_get)))
    }

    /// `{scope}/providers/{namespace}/{name}`.
    pub(super) fn list_in_scope(
        &self,
        call: &Call,
        scope: &ResourceId,
        namespace: &str,
        name: &str,
    ) -> Result<Reply> {
        let resource_type = format!("{namespace}/{name}");
        let is = |other: &str| resource_type.eq_ignore_ascii_case(other);
        self.check_scope(scope)?;
        self.check_version(&resource_type, &call.api_version())?;
        self.require(scope)?;
        self.check_filter(call, scope, name)?;
        if is(DEPLOYMENTS) {
            return Ok(self.list_deployments(call));
        } else if is("Microsoft.Authorization/permissions") {
            return Ok(self.page_of(call, [call.role.permissions()]));
        }
        let inherited = INHERITED.iter().any(|name| is(&format!("Microsoft.Authorization/{name}")));
        let filter = call.parameter("$filter").unwrap_or_default().to_lowercase();
        let own_only = filter.contains("atexactscope()");
        let in_subscription = scope.scope_kind() == Some(ScopeKind::Subscription);
        let mut found: Vec<&Resource> = self.members(&call.path).collect();
        if (is(ASSIGNMENTS) || is(EXEMPTIONS)) && !own_only {
            found.extend(self.inherited_policies(scope, &resource_type));
        } else if inherited && !own_only {
            found.extend(self.at_or_above(scope, &resource_type));
        }
        if inherited && !own_only && !filter.contains("atscope()")
            || !inherited && in_subscription && !is(STACKS)
        {
            let wanted = |other: &&Resource| {
                other.id.is_type(&resource_type) && (inherited || is_top_level(&other.id))
            };
            found.extend(self.below(scope).filter(wanted));
        }
        if let Some(principal) = call.filter_on("principalid") {
            found.retain(|other| {
                other.body.text("properties.principalId").eq_ignore_ascii_case(&principal)
            });
        }
        Ok(self.page_ids(call, found.into_iter().map(|resource| resource.id.clone())))
    }

    /// The index of a group or a subscription, which knows top-level resources only and none of
    /// their properties.
    pub(super) fn list_resources(&self, call: &Call, scope: &ResourceId) -> Result<Reply> {
        self.require(scope)?;
        let wanted_type = call.filter_on("resourcetype");
        let expand = call.parameter("$expand").unwrap_or_default().to_lowercase();
        let indexed = self.below(scope).filter(|Resource { id, .. }| {
            is_indexed(id) && wanted_type.as_ref().is_none_or(|wanted| id.is_type(wanted))
        });
        Ok(self.page(
            call,
            indexed.map(|resource| (resource.id.key().to_owned(), resource)).collect(),
            |resource| {
                let mut entry = resource.body.clone();
                let state =
                    entry.remove("properties").unwrap_or_default().at("provisioningState").clone();
                entry.remove("etag");
                let extras = [
                    ("createdTime", resource.created.text().into()),
                    ("changedTime", resource.changed.text().into()),
                    ("provisioningState", state),
                ];
                for (name, value) in
                    extras.into_iter().filter(|(name, _)| expand.contains(&name.to_lowercase()))
                {
                    entry[name] = value;
                }
                entry
            },
        ))
    }
}

/// Whether the lists of all types have it.
pub(super) fn is_indexed(id: &ResourceId) -> bool {
    is_top_level(id) && !id.is_type(LOCKS) && !Kind::of(id).unindexed
}
