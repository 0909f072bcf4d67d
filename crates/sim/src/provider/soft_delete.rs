//! Deleted resources that keep their names until they are purged.

use armplan_resource::ResourceId;
use armplan_transport::Method::{Delete, Get, Post};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::kinds::error_about;
use super::{Kind, location_code};
use crate::api::{Call, Reply};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::world::{Job, Resource, Stamp, World};

const MICROSECONDS_A_DAY: u64 = 86_400_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Deleted {
    pub id: ResourceId,
    /// As the provider's list of deleted resources shows them.
    pub properties: Value,
    list: String,
    expires: Stamp,
}

impl Deleted {
    /// These names are global, so the group does not matter.
    pub(super) fn holds_name_of(&self, id: &ResourceId) -> bool {
        self.id.name().eq_ignore_ascii_case(id.name()) && self.id.is_type(&id.resource_type())
    }

    fn view(&self) -> Value {
        let resource_type = self.id.resource_type();
        let namespace = resource_type.split('/').next().unwrap_or_default();
        let (location, list, name) = (self.properties.text("location"), &self.list, self.id.name());
        let subscription = self.id.subscription().unwrap_or_default();
        let provider = format!("/subscriptions/{subscription}/providers/{namespace}");
        json!({
            "id": format!("{provider}/locations/{location}/{list}/{name}"),
            "name": name,
            "type": format!("{namespace}/{list}"),
            "location": location,
            "properties": self.properties,
        })
    }
}

impl World {
    pub(super) fn keep_soft_deleted(&mut self, resource: &Resource) {
        let kind = Kind::of(&resource.id);
        let Resource { id, body, .. } = resource;
        let opted_out = body.at("properties.enableSoftDelete") == false
            || body.text("sku.name").eq_ignore_ascii_case("free");
        let Some(rule) = &kind.soft_delete else { return };
        if opted_out {
            return;
        }
        let days =
            body.at("properties.softDeleteRetentionInDays").as_u64().unwrap_or(rule.days).min(90);
        let now = self.stamp();
        let expires = Stamp(now.0 + days * MICROSECONDS_A_DAY);
        let properties = json!({
            "vaultId": id,
            "location": location_code(body.text("location")),
            "deletionDate": now.text(),
            "scheduledPurgeDate": expires.text(),
            "purgeProtectionEnabled": body.at("properties.enablePurgeProtection") == true,
        });
        self.state.soft_deleted.push(Deleted {
            id: id.clone(),
            properties,
            list: rule.list.clone(),
            expires,
        });
    }

    fn still_kept(&self) -> impl Iterator<Item = &Deleted> {
        self.state
            .soft_deleted
            .iter()
            .filter(|deleted| u128::from(deleted.expires.0) > self.now.as_micros())
    }

    pub(super) fn check_soft_deleted(&self, id: &ResourceId, body: &Value) -> Result<()> {
        let restores = body.text("properties.createMode").eq_ignore_ascii_case("recover")
            || body.at("properties.restore") == true;
        match Kind::of(id).soft_delete.as_ref().and_then(|rule| rule.conflict.as_ref()) {
            Some(conflict)
                if !restores && self.still_kept().any(|deleted| deleted.holds_name_of(id)) =>
            {
                Err(error_about(conflict, id))
            }
            _ => Ok(()),
        }
    }

    /// `segments` follow the namespace, in lower case.
    pub fn soft_deleted_call(
        &mut self,
        call: &Call,
        subscription: &str,
        segments: &[&str],
    ) -> Result<Reply> {
        let start = (0..segments.len())
            .step_by(2)
            .find(|&index| segments[index].starts_with("deleted"))
            .unwrap_or(0);
        let location = if let ["locations", location, ..] = segments {
            Some(location_code(location))
        } else {
            None
        };
        let mut kept = self.still_kept().filter(|deleted| {
            deleted.list.eq_ignore_ascii_case(segments[start])
                && deleted
                    .id
                    .subscription()
                    .is_some_and(|own| own.eq_ignore_ascii_case(subscription))
                && location
                    .as_ref()
                    .is_none_or(|location| location == deleted.properties.text("location"))
        });
        let Some((name, action)) = segments[start + 1..].split_first() else {
            return Ok(self.page_of(call, kept.map(Deleted::view)));
        };
        let missing =
            || Error::new(404, "ResourceNotFound", "The specified resource does not exist.");
        let deleted = kept
            .find(|deleted| deleted.id.name().eq_ignore_ascii_case(name))
            .ok_or_else(missing)?
            .clone();
        drop(kept);
        match (call.method, action) {
            (Get, []) => Ok(Reply::ok(deleted.view())),
            (Post, ["purge"]) | (Delete, []) => self.purge(call, &deleted),
            _ => Err(call.not_allowed()),
        }
    }

    fn purge(&mut self, call: &Call, deleted: &Deleted) -> Result<Reply> {
        let subscription = deleted.id.ancestors().find(|above| above.resource_group().is_none());
        let subscription = subscription.unwrap_or_else(ResourceId::tenant);
        self.authorize(call.role, &subscription, "purge/action")?;
        if deleted.properties["purgeProtectionEnabled"] == true {
            return Err(Error::new(
                400,
                "MethodNotAllowed",
                "Purge is not allowed: purge protection is enabled.",
            ));
        }
        self.state.soft_deleted.retain(|other| other.id != deleted.id);
        let operation = self.begin_operation();
        self.schedule(self.options.delete_ms, Job::Finish { operation });
        Ok(self.with_result_url(Reply::empty(202), call, subscription.prefix(), operation))
    }
}
