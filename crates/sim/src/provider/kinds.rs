//! How each type behaves, read from the files in `kinds/`.
//!
//! Every entry there whose `types` (with `*` for any text) and `names` (if it has any) match a
//! resource counts, later ones over earlier ones. Strings in bodies and messages may hold the
//! placeholders of [`expand`].

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use armplan_resource::ResourceId;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result, Shape};
use crate::json::{Json, each_string, glob};
use crate::world::{Stamp, guid};
use crate::{SUBSCRIPTION, TENANT};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Kind {
    /// What the provider lists, newest first.
    pub versions: Vec<String>,
    /// The oldest api-version that it accepts.
    pub since: String,
    pub put: PutStyle,
    pub delete: DeleteStyle,
    /// The answer to every DELETE.
    pub refusal: Option<Error>,
    /// Under `Habit::BusyParents`, the answer to a DELETE while a sibling's runs.
    pub busy: Option<Error>,
    /// Under `Habit::SettingsStay`, a DELETE only empties it.
    pub stays: bool,
    pub no_get: bool,
    /// Exists only in a resource group.
    pub needs_group: bool,
    /// Exists as soon as its parent does.
    pub born: bool,
    /// Missing from a group's list of resources.
    pub unindexed: bool,
    /// Paths that a GET has and a list's item lacks (Azure/azure-sdk-for-python#2662).
    pub not_in_lists: Vec<String>,
    pub errors: Shape,
    pub system_data: bool,
    pub etag: bool,
    pub checks_etag: bool,
    pub needs_if_match: bool,
    pub lower_case_name: bool,
    pub upper_case_group: bool,
    pub display_location: bool,
    /// A PUT leaves alone what it does not mention.
    pub merges: bool,
    /// Filled in where the body is silent.
    pub defaults: Value,
    /// Laid over the body.
    pub computed: Value,
    /// Defaults for the items of an array, by its path. Each item also gets an id.
    pub items: BTreeMap<String, Value>,
    pub write_only: Vec<String>,
    /// Paths that cannot change, and the error if they do.
    pub fixed: BTreeMap<String, Error>,
    /// Arrays that come back in another order.
    pub reordered: Vec<String>,
    /// Children that the body holds, by the name of their array and type.
    pub inline: BTreeMap<String, Inline>,
    /// Children that Azure makes along with it, by relative path.
    pub children: BTreeMap<String, Value>,
    pub in_use: Vec<InUse>,
    pub soft_delete: Option<SoftDelete>,
    /// Results by action, in lower case.
    pub actions: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PutStyle {
    /// 201 for a new resource, and done.
    #[default]
    Created,
    /// 200 even for a new one.
    Ok,
    /// With `Azure-AsyncOperation`.
    Status,
    /// An empty 202 with `Location`.
    Location,
    /// With no header: only `provisioningState` tells.
    State,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DeleteStyle {
    #[default]
    Ok,
    /// A 202 with `Azure-AsyncOperation` and `Location`.
    Status,
    /// A 202 with `Location` alone.
    Location,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Inline {
    /// A PUT of the parent never removes them.
    pub survive: bool,
    /// From this api-version on, a PUT with no array at all keeps them.
    pub kept_since: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct InUse {
    /// The types that block a delete by holding the id, or by being children.
    pub by: Vec<String>,
    pub error: Error,
    /// It goes on blocking for a while after it is deleted: always, or only if it had failed.
    #[serde(default)]
    pub lingers: bool,
    #[serde(default)]
    pub lingers_if_failed: bool,
    /// Where its body shows the id of such a user, with `shown_part` after that id.
    pub shown_at: Option<String>,
    #[serde(default)]
    pub shown_part: String,
    /// Where its body shows how many such users it has.
    pub counted_at: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SoftDelete {
    /// The type under which the provider lists what is deleted.
    pub list: String,
    pub days: u64,
    /// The answer to a PUT of the same name. Without one, the PUT brings the old resource back.
    pub conflict: Option<Error>,
}

struct Table {
    entries: Vec<Value>,
    /// By type in lower case: the kind for any name, and the kinds for particular names.
    resolved: RefCell<HashMap<String, Rc<Resolved>>>,
}

struct Resolved {
    any: Rc<Kind>,
    named: Vec<(String, Rc<Kind>)>,
}

const FILES: [&str; 7] = [
    include_str!("kinds/general.json"),
    include_str!("kinds/network.json"),
    include_str!("kinds/compute.json"),
    include_str!("kinds/storage.json"),
    include_str!("kinds/web.json"),
    include_str!("kinds/data.json"),
    include_str!("kinds/services.json"),
];

thread_local! {
    static TABLE: Table = Table {
        entries: FILES.into_iter().flat_map(entries_of).collect(),
        resolved: RefCell::default(),
    };
}

fn entries_of(file: &str) -> Vec<Value> {
    serde_json::from_str(file).expect("kinds are JSON")
}

fn strings<'a>(entry: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    entry.items(key).iter().filter_map(Value::as_str)
}

fn merge<'a>(entries: impl Iterator<Item = &'a Value>) -> Rc<Kind> {
    let mut merged = json!({});
    for entry in entries {
        merged.overlay(entry);
    }
    merged.remove("types");
    merged.remove("names");
    Rc::new(serde_json::from_value(merged).expect("every entry is a kind"))
}

fn resolve(resource_type: &str) -> Rc<Resolved> {
    // A slot behaves as a site does.
    let key =
        resource_type.to_lowercase().replace("microsoft.web/sites/slots", "microsoft.web/sites");
    TABLE.with(|table| {
        let mut resolved = table.resolved.borrow_mut();
        let found = resolved.entry(key).or_insert_with_key(|key| {
            let matches =
                |entry: &&Value| strings(entry, "types").any(|pattern| glob(pattern, key));
            let entries: Vec<&Value> = table.entries.iter().filter(matches).collect();
            let for_name = |name: &str| {
                let counts = |entry: &&Value| {
                    entry["names"].is_null() || strings(entry, "names").any(|it| it == name)
                };
                merge(entries.iter().copied().filter(counts))
            };
            let names = entries.iter().flat_map(|entry| strings(entry, "names"));
            Rc::new(Resolved {
                any: for_name(""),
                named: names.map(|name| (name.into(), for_name(name))).collect(),
            })
        });
        found.clone()
    })
}

/// The types that the table spells out in full.
pub fn known_types() -> Vec<String> {
    TABLE.with(|table| {
        let types = table.entries.iter().flat_map(|entry| strings(entry, "types"));
        types.filter(|pattern| !pattern.contains('*')).map(String::from).collect()
    })
}

impl Kind {
    pub fn of(id: &ResourceId) -> Rc<Self> {
        let resolved = resolve(&id.resource_type());
        let named = resolved.named.iter().find(|(name, _)| name.eq_ignore_ascii_case(id.name()));
        named.map_or(&resolved.any, |(_, kind)| kind).clone()
    }

    pub fn of_type(resource_type: &str) -> Rc<Self> {
        resolve(resource_type).any.clone()
    }

    /// The children of this type that every parent has.
    pub fn born_names(resource_type: &str) -> Vec<String> {
        resolve(resource_type)
            .named
            .iter()
            .filter(|(_, kind)| kind.born)
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub fn check_deletable(&self, id: &ResourceId) -> Result<()> {
        self.refusal.as_ref().map_or(Ok(()), |refusal| Err(error_about(refusal, id)))
    }
}

pub fn error_about(error: &Error, id: &ResourceId) -> Error {
    let message = error.message.replace("{name}", id.name()).replace("{type}", &id.resource_type());
    Error { message: message.replace("{id}", id.as_str()), ..error.clone() }
}

/// Fills the placeholders in `template` for one life of a resource. `{guid}`, `{key}` and `{hex}`
/// differ from one another, from `{guid2}` and `{key2}`, and from those of the id's next life.
pub fn expand(template: &Value, id: &ResourceId, location: &str, life: Stamp) -> Value {
    let unique = |salt: &str| guid(&format!("{} {} {salt}", id.key(), life.0));
    let value_of = |name: &str| match name {
        "id" => id.to_string(),
        "name" => id.name().into(),
        "host" => id.full_name().replace('/', "-").to_lowercase(),
        "parent" => id.parent().map(|parent| parent.name().into()).unwrap_or_default(),
        "scope" => id.parent().map(String::from).unwrap_or_default(),
        "group" => id.resource_group().unwrap_or_default().into(),
        "subscription" => id.subscription().unwrap_or(SUBSCRIPTION).into(),
        "tenant" => TENANT.into(),
        "location" => location.into(),
        "created" => life.text(),
        "octet" => (life.0 % 250 + 4).to_string(),
        "hex" => unique(name)[..8].into(),
        "key" | "key2" => unique(name).replace('-', "") + "SIMULATED0A=",
        _ => unique(name),
    };
    let mut value = template.clone();
    each_string(&mut value, &mut |text| {
        if text.contains('{') {
            let parts = text.split(['{', '}']).enumerate();
            *text = parts
                .map(|(index, part)| if index % 2 == 0 { part.into() } else { value_of(part) })
                .collect();
        }
    });
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_a_kind() {
        TABLE.with(|table| {
            for entry in &table.entries {
                assert!(strings(entry, "types").next().is_some(), "{entry}");
                merge(std::iter::once(entry));
            }
        });
    }
}
