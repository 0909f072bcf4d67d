//! The resources that lists have shown, and which of them use which. Bodies are not kept: twenty
//! thousand of them would fill a browser's tab.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use armplan_format::record::Tags;
use armplan_plan::{Usage, has_purge_protection, ids_in};
use armplan_resource::{ResourceId, at, field, instant, types};
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Listing {
    resources: BTreeMap<ResourceId, Listed>,
    /// For each top-level resource, those whose bodies name it or something in it.
    users: HashMap<ResourceId, BTreeSet<ResourceId>>,
    /// The machine that Azure has made each disk for.
    machines: HashMap<ResourceId, ResourceId>,
    /// When ARM's own list says that each was made, for the few groups where that matters.
    pub created: HashMap<ResourceId, i64>,
    /// When it says that each was last changed.
    pub changed: HashMap<ResourceId, i64>,
}

pub(crate) struct Listed {
    pub location: Option<String>,
    pub tags: Tags,
    pub usage: Usage,
    /// Its name or its body shows that Azure made it.
    pub is_azure_made: bool,
    /// Without them, what it uses is not known.
    pub has_properties: bool,
    /// Present if it is what a soft delete has left.
    pub remains: Option<Remains>,
}

pub(crate) struct Remains {
    /// The resource that was deleted, where the list says.
    pub of: Option<ResourceId>,
    /// Milliseconds since the Unix epoch.
    pub until: Option<i64>,
    pub has_purge_protection: bool,
}

impl Listing {
    /// Takes in an item of a list, or a GET's body, in place of what was known of it.
    pub fn add(&mut self, body: &Value) {
        let Some(id) = ResourceId::from_json(&body["id"]) else { return };
        let remains = types::soft_delete_of_remains(&id).map(|_| Remains {
            of: ids_in(&body["properties"]).into_iter().find(|it| it.name() == id.name()),
            until: instant(at(body, "properties.scheduledPurgeDate")),
            has_purge_protection: has_purge_protection(body),
        });
        let usage = if remains.is_some() { Usage::default() } else { Usage::of(&id, body) };
        for used in &usage.uses {
            self.users.entry(used.clone()).or_default().insert(id.clone());
        }
        for disk in &usage.own_disks {
            self.machines.insert(disk.clone(), id.clone());
        }
        let location =
            field(body, "location").as_str().or(at(body, "properties.location").as_str());
        let listed = Listed {
            location: location.map(|it| it.replace(' ', "").to_lowercase()),
            tags: tags(body),
            usage,
            is_azure_made: types::of(&id).rules.is_plainly_azure_made(id.name(), body),
            has_properties: body.get("properties").is_some(),
            remains,
        };
        self.resources.insert(id, listed);
    }

    /// Takes out a resource that a read has found gone, with all that lay in it.
    pub fn remove(&mut self, id: &ResourceId) {
        let gone: Vec<ResourceId> = self.inside(id).cloned().collect();
        for id in gone.iter().chain([id]) {
            self.resources.remove(id);
        }
    }

    pub fn get(&self, id: &ResourceId) -> Option<&Listed> {
        self.resources.get(id)
    }

    pub fn has(&self, id: &ResourceId) -> bool {
        self.resources.contains_key(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ResourceId, &Listed)> {
        self.resources.iter()
    }

    /// All that is listed strictly below `id`.
    pub fn inside<'a>(&'a self, id: &'a ResourceId) -> impl Iterator<Item = &'a ResourceId> {
        inside(&self.resources, id)
    }

    /// What Azure has made it for, if the bodies say so.
    pub fn made_for(&self, id: &ResourceId) -> Option<&ResourceId> {
        let machine = self.machines.get(id).filter(|machine| self.has(machine));
        machine.or(self.get(id)?.usage.made_for.as_ref())
    }

    /// What uses it or its holder, by either side's body, apart from what Azure has made for it.
    pub fn users_of(&self, id: &ResourceId) -> BTreeSet<&ResourceId> {
        let holder = id.top_level();
        let naming = self.users.get(&holder).into_iter().flatten().filter(|user| self.has(user));
        let named = self.get(id).into_iter().flat_map(|listed| &listed.usage.used_by);
        naming.chain(named).filter(|user| self.made_for(user) != Some(&holder)).collect()
    }
}

impl Listed {
    /// Where people would look for it: remains lie where their resource did.
    pub fn place<'a>(&'a self, id: &'a ResourceId) -> &'a ResourceId {
        self.remains.as_ref().and_then(|remains| remains.of.as_ref()).unwrap_or(id)
    }
}

/// The keys that lie strictly below `id`. Ids sort as texts, so all of those follow it closely.
pub(crate) fn inside<'a, T>(
    map: &'a BTreeMap<ResourceId, T>,
    id: &'a ResourceId,
) -> impl Iterator<Item = &'a ResourceId> {
    let following = map.range(id..).map(|(other, _)| other);
    following.take_while(|other| other.key().starts_with(id.key())).filter(|it| id.contains(it))
}

/// Azure's own hidden tags may hold keys, and are no use to people.
fn tags(body: &Value) -> Tags {
    let all = field(body, "tags").as_object().into_iter().flatten();
    let shown = all.filter(|(key, _)| !key.starts_with("hidden-"));
    shown.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}
