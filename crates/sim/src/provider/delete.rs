//! Why a provider refuses a DELETE, and what goes along when it agrees.

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

use super::Kind;
use super::kinds::{InUse, error_about};
use crate::Role;
use crate::error::{Error, Result, Shape};
use crate::json::{Json, any_string, glob, members};
use crate::world::{Resource, World};

impl InUse {
    pub(super) fn holds(&self, user: &Resource, id: &ResourceId) -> bool {
        let user_type = user.id.resource_type();
        let names_it = |text: &str| {
            let (start, rest) = text.split_at_checked(id.key().len()).unwrap_or_default();
            start.eq_ignore_ascii_case(id.as_str()) && (rest.is_empty() || rest.starts_with('/'))
        };
        self.by.iter().any(|pattern| glob(pattern, &user_type))
            && (id.contains(&user.id) || any_string(user.body.at("properties"), &names_it))
    }

    fn refusal(&self, user: &Resource, id: &ResourceId) -> Error {
        let error = error_about(&self.error, id);
        Error { message: error.message.replace("{user}", user.id.as_str()), ..error }
    }
}

impl World {
    /// The refusals that come at once. A group has none: it tries its members later.
    pub fn check_delete(&self, id: &ResourceId) -> Result<()> {
        let mut lingering = self.session.lingering.iter().filter(|(_, until, _)| *until > self.now);
        let is_group = id.scope_kind().is_some();
        if let Some((.., error)) = lingering
            .find(|(held, ..)| held == id || held.contains(id) || !is_group && id.contains(held))
        {
            return Err(error.clone());
        }
        if is_group { Ok(()) } else { self.check_unused(id) }
    }

    fn check_unused(&self, id: &ResourceId) -> Result<()> {
        for doomed in self.resource(id).into_iter().chain(self.below(id)) {
            for rule in &Kind::of(&doomed.id).in_use {
                // What goes along cannot hold back something else that goes along.
                let counts = |user: &&Resource| {
                    user.id != *id && (doomed.id == *id || !id.contains(&user.id))
                };
                if let Some(user) = self
                    .state
                    .resources
                    .values()
                    .filter(counts)
                    .find(|it| rule.holds(it, &doomed.id))
                {
                    return Err(rule.refusal(user, &doomed.id));
                }
            }
        }
        self.check_last_origin(id)
    }

    pub fn is_deleting_a_sibling(&self, id: &ResourceId) -> bool {
        let collection = id.key().rsplit_once('/').unwrap_or_default().0;
        let is_deleting =
            |it: &Resource| it.body.text("properties.provisioningState") == "Deleting";
        self.members(collection).any(|other| other.id != *id && is_deleting(other))
    }

    pub fn empty_setting(&mut self, id: &ResourceId) {
        if let Some(setting) = self.resource_mut(id) {
            setting.body["properties"] = json!({});
        }
    }

    fn check_last_origin(&self, id: &ResourceId) -> Result<()> {
        if id.is_type("Microsoft.Cdn/profiles/originGroups/origins")
            && let Some(group) = id.parent()
            && self.members(&format!("{group}/origins")).count() == 1
            && self.check_unused(&group).is_err()
        {
            let message = "Cannot disable or delete the last origin when the origin group is still \
                           associated with a route or a rule. Please disassociate the origin group \
                           and try again.";
            return Err(Error::new(400, "BadRequest", message));
        }
        Ok(())
    }

    /// The end of an asynchronous delete, with the refusals that come only then.
    pub fn complete_delete(&mut self, id: &ResourceId) -> Result<()> {
        if id.scope_kind() == Some(ScopeKind::ResourceGroup) {
            self.empty_group(id)?;
        }
        let body = self.resource(id).map_or(&Value::Null, |resource| &resource.body);
        if id.is_type("Microsoft.Network/privateEndpoints") {
            let connections = body.items("properties.privateLinkServiceConnections").iter();
            for target in
                connections.filter_map(|it| it.text("properties.privateLinkServiceId").parse().ok())
            {
                self.check_locks(&target, "delete")?;
            }
        }
        let is_gone =
            |identity: &str| identity.parse().is_ok_and(|identity| !self.exists(&identity));
        if id.is_type("Microsoft.VirtualMachineImages/imageTemplates")
            && let Some((identity, _)) =
                members(body.at("identity.userAssignedIdentities")).find(|(it, _)| is_gone(it))
        {
            let message = format!(
                "The managed identity '{identity}' was not found, so the template cannot be \
                 deleted."
            );
            return Err(Error::new(409, "IdentityNotFound", message));
        }
        self.destroy(id);
        Ok(())
    }

    /// Deletes without waiting, as ARM does on a stack's or a group's behalf.
    pub fn delete_now(&mut self, id: &ResourceId) -> Result<()> {
        self.authorize(Role::Owner, id, "delete")?;
        Kind::of(id).check_deletable(id)?;
        if id.scope_kind().is_none() {
            self.check_unused(id)?;
        }
        self.complete_delete(id)
    }

    /// Tries them all, round after round, until a round deletes nothing. Returns those that
    /// refused.
    pub fn delete_all(&mut self, mut ids: Vec<ResourceId>) -> Vec<(ResourceId, Error)> {
        loop {
            let mut refused = Vec::new();
            for id in &ids {
                if self.exists(id)
                    && let Err(error) = self.delete_now(id)
                {
                    refused.push((id.clone(), error));
                }
            }
            if refused.len() == ids.len() {
                return refused;
            }
            ids = refused.into_iter().map(|(id, _)| id).collect();
        }
    }

    fn empty_group(&mut self, group: &ResourceId) -> Result<()> {
        let members: Vec<ResourceId> = self.below(group).map(|member| member.id.clone()).collect();
        let mut refused =
            self.delete_all(members.into_iter().filter(|id| !Kind::of(id).born).rev().collect());
        refused.retain(|(id, _)| super::is_top_level(id) && !Kind::of(id).unindexed);
        if refused.is_empty() {
            return Ok(());
        }
        let names: Vec<String> =
            refused.iter().map(|(id, _)| format!("{}/{}", id.resource_type(), id.name())).collect();
        let message = format!(
            "Deletion of resource group '{}' failed as resources with identifiers '{}' could not \
             be deleted. The provisioning state of the resource group will be rolled back. Please \
             check audit logs for more details.",
            group.name(),
            names.join(","),
        );
        let detail = |(id, error): &(_, Error)| {
            let message = error.body().to_string();
            json!({ "Code": null, "Target": id, "Message": message })
        };
        let error =
            Error::new(409, "ResourceGroupDeletionBlocked", message).shaped(Shape::WrappedPascal);
        Err(error.with_details(refused.iter().map(detail).collect()))
    }

    /// The App Service plan whose last site this is.
    pub fn plan_emptied_by(&self, site: &ResourceId) -> Option<ResourceId> {
        let plan_of = |resource: &Resource| {
            if !resource.id.is_type("Microsoft.Web/sites") {
                return None;
            }
            resource.body.text("properties.serverFarmId").parse::<ResourceId>().ok()
        };
        let plan = plan_of(self.resource(site)?)?;
        let sites =
            self.state.resources.values().filter(|other| plan_of(other).as_ref() == Some(&plan));
        (sites.count() == 1 && self.check_locks(&plan, "delete").is_ok()).then_some(plan)
    }

    /// Removes a resource on behalf of an API call, with all that goes along.
    pub fn destroy(&mut self, id: &ResourceId) {
        self.set_tags(id, Value::Null);
        self.release_lock(id);
        for resource in self.take_out(id) {
            if !resource.unlisted {
                self.session.removed.push(resource.id.clone());
            }
            self.keep_soft_deleted(&resource);
            self.linger(&resource);
            if resource.id.is_type("Microsoft.Network/privateEndpoints") {
                self.remove_records_of(&resource);
            }
            if resource.id.is_type("Microsoft.Compute/virtualMachines") {
                for attached in attachments_to_delete(&resource.body) {
                    let addresses =
                        self.resource(&attached).map(|nic| addresses_to_delete(&nic.body));
                    self.destroy(&attached);
                    for address in addresses.iter().flatten() {
                        self.destroy(address);
                    }
                }
            }
        }
    }

    pub fn remove_by_hand(&mut self, id: &ResourceId) {
        self.state.deployments.remove(id.key());
        self.take_out(id);
    }

    /// Children come before their parents.
    fn take_out(&mut self, id: &ResourceId) -> Vec<Resource> {
        let ids: Vec<ResourceId> =
            self.resource(id).into_iter().chain(self.below(id)).map(|it| it.id.clone()).collect();
        for id in &ids {
            self.before_change(id, &Value::Null);
        }
        let taken: Vec<Resource> =
            ids.iter().rev().filter_map(|id| self.state.resources.remove(id.key())).collect();
        if id.scope_kind().is_some() {
            self.state.deployments.retain(|_, deployment| !id.contains(&deployment.id));
        }
        for managed in self.state.resources.values_mut() {
            let manager = managed.body.text("managedBy");
            if !manager.is_empty() && ids.iter().any(|id| id.as_str().eq_ignore_ascii_case(manager))
            {
                managed.body.remove("managedBy");
                managed
                    .body
                    .each("properties.diskState", &mut |state| *state = "Unattached".into());
            }
        }
        taken
    }

    /// Lets a deleted resource go on blocking, for a while, the deletes that it blocked.
    fn linger(&mut self, user: &Resource) {
        let (now, until) = (self.now, self.after(self.options.linger_ms));
        self.session.lingering.retain(|(_, until, _)| *until > now);
        let failed = user.hidden["failed"] == true;
        for held in self.state.resources.values() {
            for rule in &Kind::of(&held.id).in_use {
                if (rule.lingers || rule.lingers_if_failed && failed) && rule.holds(user, &held.id)
                {
                    self.session.lingering.push((
                        held.id.clone(),
                        until,
                        rule.refusal(user, &held.id),
                    ));
                }
            }
        }
    }
}

/// The disks and NICs whose `deleteOption` is `Delete`.
fn attachments_to_delete(vm: &Value) -> Vec<ResourceId> {
    let storage = vm.at("properties.storageProfile");
    let disks = std::iter::once(storage.at("osDisk")).chain(storage.items("dataDisks"));
    let disks = disks.map(|disk| (disk.text("deleteOption"), disk.text("managedDisk.id")));
    let nics = vm.items("properties.networkProfile.networkInterfaces").iter();
    let all = disks.chain(nics.map(|nic| (nic.text("properties.deleteOption"), nic.text("id"))));
    all.filter(|(option, _)| option.eq_ignore_ascii_case("Delete"))
        .filter_map(|(_, id)| id.parse().ok())
        .collect()
}

fn addresses_to_delete(nic: &Value) -> Vec<ResourceId> {
    let addresses = nic
        .items("properties.ipConfigurations")
        .iter()
        .map(|it| it.at("properties.publicIPAddress"));
    let doomed = addresses
        .filter(|address| address.text("properties.deleteOption").eq_ignore_ascii_case("Delete"));
    doomed.filter_map(|address| address.text("id").parse().ok()).collect()
}
