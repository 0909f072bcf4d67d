//! A PUT: the body replaces what was there, and the provider makes its own changes to it.

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

use super::kinds::expand;
use super::{Kind, LOCATIONS, PutStyle, is_top_level, location_code};
use crate::TENANT;
use crate::error::{Error, Result};
use crate::json::{Json, drop_nulls, members};
use crate::world::{Resource, Stamp, World, guid};

const STATE: &str = "properties.provisioningState";
const NEWEST: &str = "2029-12-31";

impl World {
    /// Writes unless the provider refuses. Roles and locks are the caller's business.
    pub fn write(&mut self, id: &ResourceId, mut body: Value, api_version: &str) -> Result<()> {
        drop_nulls(&mut body);
        self.check_parent(id)?;
        for busy in std::iter::once(id.clone()).chain(id.ancestors()) {
            if self.resource(&busy).is_some_and(|resource| resource.body.text(STATE) == "Deleting")
            {
                let code = if busy.scope_kind().is_some() {
                    "ResourceGroupBeingDeleted"
                } else {
                    "Conflict"
                };
                return Err(Error::new(409, code, format!("'{}' is being deleted.", busy.name())));
            }
        }
        self.check_write(id, &body)?;
        let dropped = self.dropped_children(id, &body, api_version);
        for child in &dropped {
            self.check_delete(child)?;
        }
        for child in &dropped {
            self.destroy(child);
        }
        self.store(id, body);
        Ok(())
    }

    pub fn put_by_hand(&mut self, id: &ResourceId, mut body: Value) {
        if let Some(parent) = id.parent().filter(|parent| !self.exists(parent)) {
            self.put_by_hand(&parent, json!({}));
        }
        if id.is_type(crate::deployment::DEPLOYMENTS) {
            return self.put_deployment_by_hand(id, &body);
        }
        drop_nulls(&mut body);
        if id.scope_kind() == Some(ScopeKind::ResourceGroup)
            || is_top_level(id) && !Kind::of(id).unindexed
        {
            body.fill(&json!({ "location": "westeurope" }));
        }
        for child in self.dropped_children(id, &body, NEWEST) {
            self.remove_by_hand(&child);
        }
        self.let_a_moment_pass();
        self.store(id, body);
    }

    /// The inline children that this body would remove.
    fn dropped_children(
        &self,
        id: &ResourceId,
        body: &Value,
        api_version: &str,
    ) -> Vec<ResourceId> {
        let mut dropped = Vec::new();
        for (name, inline) in &Kind::of(id).inline {
            let listed = body.at("properties").at(name);
            let kept = listed.is_null()
                && inline.kept_since.as_deref().is_some_and(|since| api_version >= since);
            if !inline.survive && !kept {
                let names =
                    || listed.as_array().into_iter().flatten().map(|item| item.text("name"));
                let children = self.members(&format!("{id}/{name}")).map(|child| child.id.clone());
                dropped.extend(
                    children.filter(|child| {
                        !names().any(|name| name.eq_ignore_ascii_case(child.name()))
                    }),
                );
            }
        }
        dropped
    }

    pub(super) fn store(&mut self, id: &ResourceId, mut body: Value) {
        self.before_change(id, &body);
        let kind = Kind::of(id);
        let changed = self.stamp();
        let mut resource = self.state.resources.remove(id.key()).unwrap_or_else(|| Resource {
            id: self.spelling(id, &kind),
            body: json!({}),
            hidden: json!({}),
            invented: Vec::new(),
            created: changed,
            changed,
            unlisted: false,
        });
        resource.changed = changed;
        resource.unlisted = id.scope_kind() == Some(ScopeKind::Subscription);
        if kind.merges {
            body.fill(&json!({ "properties": resource.body["properties"] }));
        }
        let inline = kind
            .inline
            .keys()
            .filter_map(|name| Some((name, body.remove(&format!("properties.{name}"))?)));
        let inline: Vec<(&String, Value)> = inline.collect();
        let sent = body.clone();
        resource.hidden["writeOnly"] = withhold(&mut body, &kind);
        resource.body = complete(body, &resource, &kind);
        let (id, is_new) = (resource.id.clone(), resource.created == changed);
        self.state.resources.insert(id.key().into(), resource);
        for (name, items) in inline {
            for item in items.as_array().into_iter().flatten() {
                self.store_child(&id, &format!("{name}/{}", item.text("name")), item.clone());
            }
        }
        if is_new {
            self.state.soft_deleted.retain(|deleted| !deleted.holds_name_of(&id));
            for (path, child) in &kind.children {
                self.store_child(&id, path, expand(child, &id, sent.text("location"), changed));
            }
        }
        self.after_write(&id, &sent);
    }

    fn store_child(&mut self, parent: &ResourceId, path: &str, body: Value) {
        if let Ok(id) = format!("{parent}/{path}").parse() {
            self.store(&id, body);
        }
    }

    /// A new resource takes its ancestors' spelling, and then the provider's.
    fn spelling(&self, id: &ResourceId, kind: &Kind) -> ResourceId {
        let mut segments: Vec<String> = id.as_str().split('/').map(String::from).collect();
        if let Some(above) = id.ancestors().find_map(|above| self.resource(&above)) {
            for (own, known) in segments.iter_mut().zip(above.id.as_str().split('/')) {
                *own = known.into();
            }
        }
        if id.resource_group().is_some() {
            segments[3] = "resourceGroups".into();
            if kind.upper_case_group {
                segments[4].make_ascii_uppercase();
            }
        }
        if kind.lower_case_name
            && let Some(name) = segments.last_mut()
        {
            name.make_ascii_lowercase();
        }
        segments.join("/").parse().unwrap_or_else(|_| id.clone())
    }

    pub fn set_state(&mut self, id: &ResourceId, state: &str) {
        if let Some(resource) = self.resource_mut(id) {
            resource.body.set(STATE, state);
        }
    }

    /// Marks a write as under way, on the types that have a state.
    pub fn begin_write(&mut self, id: &ResourceId) {
        if let Some(state) = self.resource_mut(id).and_then(|resource| resource.body.at_mut(STATE))
        {
            *state = "Updating".into();
        }
    }

    /// Ends a write that took time, unless a delete has overtaken it.
    pub fn end_write(&mut self, id: &ResourceId, succeeded: bool) {
        let Some(resource) = self.resource_mut(id) else { return };
        resource.hidden["failed"] = (!succeeded).into();
        let state = resource.body.text(STATE);
        if !succeeded && state != "Deleting" {
            self.set_state(id, "Failed");
        } else if !["", "Deleting"].contains(&state) {
            self.set_state(id, "Succeeded");
        }
    }
}

/// Takes the write-only values out of `body`, and returns them by path.
fn withhold(body: &mut Value, kind: &Kind) -> Value {
    let mut withheld = json!({});
    for path in &kind.write_only {
        let (holders, key) = path.rsplit_once('.').unwrap_or(("", path));
        body.each(holders, &mut |holder| {
            if let Some(value) = holder.remove(key) {
                withheld[path] = value;
            }
        });
    }
    withheld
}

/// The body as the provider will show it.
fn complete(sent: Value, resource: &Resource, kind: &Kind) -> Value {
    let Resource { id, created, changed, .. } = resource;
    let mut body = json!({ "id": id, "name": id.name(), "type": id.resource_type() });
    for (key, value) in members(&sent) {
        if !["id", "name", "type", "apiversion", "etag", "systemdata"]
            .contains(&key.to_lowercase().as_str())
        {
            body.set(key, value.clone());
        }
    }
    let location = location_code(sent.text("location"));
    if !location.is_empty() {
        let display =
            LOCATIONS.iter().find(|name| kind.display_location && location_code(name) == location);
        body.set("location", display.copied().unwrap_or(&location));
    }
    body.fill(&expand(&kind.defaults, id, &location, *created));
    if kind.computed.is_object() {
        body.overlay(&expand(&kind.computed, id, &location, *created));
    }
    if !kind.no_get && !location.is_empty() || kind.put == PutStyle::Status {
        body.set(STATE, "Succeeded");
    }
    for (path, defaults) in &kind.items {
        let defaults = expand(defaults, id, &location, *created);
        body.each(&format!("properties.{path}.*"), &mut |item| {
            item.fill(&defaults);
            item.set("id", format!("{id}/{path}/{}", item.text("name")));
        });
    }
    for path in &kind.reordered {
        body.each(path, &mut |items| {
            if let Value::Array(items) = items {
                items.reverse();
            }
        });
    }
    body.each("identity", &mut |identity| complete_identity(identity, id, *created));
    if kind.etag {
        body["etag"] = format!("W/\"{}\"", guid(&changed.0.to_string())).into();
    }
    if kind.system_data {
        body["systemData"] = json!({
            "createdBy": "user@example.com",
            "createdByType": "User",
            "createdAt": created.text(),
            "lastModifiedBy": "user@example.com",
            "lastModifiedByType": "User",
            "lastModifiedAt": changed.text(),
        });
    }
    body
}

fn complete_identity(identity: &mut Value, id: &ResourceId, life: Stamp) {
    if identity.text("type").to_lowercase().contains("systemassigned") {
        identity.set("principalId", guid(&format!("{} {}", id.key(), life.0)));
        identity.set("tenantId", TENANT);
    }
}
