//! What is in a part of Azure, and whose it is. This is sent, but never stored.

use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::record::Tags;
use crate::stored::{self, is_default};

/// The resources of a scope, and of all scopes below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// When the reading began, in seconds since the Unix epoch.
    pub made_at: u64,
    /// Groups, what stands directly in them, some children, and soft-deleted remains.
    pub resources: Vec<InventoryItem>,
    /// What could not be read. Resources and owners may be missing for it.
    pub unread: Vec<Gap>,
}

/// One resource of an inventory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InventoryItem {
    pub id: ResourceId,
    #[serde(rename = "type")]
    pub resource_type: String,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub location: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Tags,
    /// The surest first. That there is none does not show that nobody needs it.
    pub owners: Vec<Owner>,
    /// The history of its own group or subscription was not read, so an owner may well be missing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub owners_unread: bool,
    /// Why it seems to be left behind, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub unused: Option<String>,
    /// The same as a stable code in kebab case.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub unused_code: Option<String>,
}

/// Someone with a claim to a resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Owner {
    pub kind: OwnerKind,
    /// For Azure, the name of what it made the resource for, or else `Azure`.
    pub name: String,
    /// A workload's scope, the id of a stack or a deployment, or what Azure made the resource for.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub id: Option<ResourceId>,
    /// What shows it, for people.
    pub evidence: String,
}

/// From the surest claim to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OwnerKind {
    Workload,
    Stack,
    Deployment,
    Azure,
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Gap {
    /// The scope or the resource.
    pub scope: ResourceId,
    /// What of it is missing: stable and in kebab case.
    pub code: String,
    /// For people, with Azure's own words.
    pub message: String,
}

impl Inventory {
    /// The text that `inventory --output json` prints.
    pub fn to_json(&self) -> String {
        stored::pretty(self)
    }
}

impl InventoryItem {
    /// Whether more than one party could change or delete it. Azure makes a thing only for another.
    pub fn has_two_owners(&self) -> bool {
        self.owners.iter().filter(|owner| owner.kind != OwnerKind::Azure).count() > 1
    }
}

impl OwnerKind {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Workload => "workload",
            Self::Stack => "stack",
            Self::Deployment => "deployment",
            Self::Azure => "azure",
        }
    }
}
