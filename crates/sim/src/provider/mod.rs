//! What resource providers do with a read, a write and a delete.

mod actions;
mod delete;
mod kinds;
mod own_initiative;
mod read;
mod rules;
mod side_effects;
mod soft_delete;
mod users;
mod write;

use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

pub use actions::StandIn;
pub use kinds::{DeleteStyle, Kind, PutStyle, known_types};
pub use soft_delete::Deleted;

#[rustfmt::skip]
pub const LOCATIONS: &[&str] = &[
    "West Europe", "North Europe", "East US", "East US 2", "West US", "West US 2", "West US 3",
    "Central US", "South Central US", "Canada Central", "Brazil South", "UK South",
    "France Central", "Germany West Central", "Sweden Central", "Switzerland North",
    "Central India", "Southeast Asia", "East Asia", "Japan East", "Australia East",
    "North Central US", "West Central US", "Canada East", "Mexico Central", "Chile Central",
    "UK West", "Norway East", "Poland Central", "Italy North", "Spain Central", "Austria East",
    "Israel Central", "Qatar Central", "UAE North", "South Africa North", "South India",
    "West India", "Japan West", "Korea Central", "Korea South", "Indonesia Central",
    "Malaysia West", "Australia Southeast", "Australia Central", "New Zealand North",
];

/// As a subscription lists them. Its zone 1 is seldom a region's first.
pub fn locations() -> Vec<Value> {
    let describe = |name: &&str| {
        let code = location_code(name);
        let zones = [(1, 3), (2, 1), (3, 2)].map(|(logical, physical)| {
            let physical = format!("{code}-az{physical}");
            json!({"logicalZone": logical.to_string(), "physicalZone": physical})
        });
        json!({"name": code, "displayName": name, "availabilityZoneMappings": zones})
    };
    LOCATIONS.iter().map(describe).collect()
}

/// `westeurope`, from any spelling.
pub fn location_code(location: &str) -> String {
    location.replace(' ', "").to_lowercase()
}

/// Whether a resource stands directly in a group.
pub fn is_top_level(id: &ResourceId) -> bool {
    id.parent().and_then(|parent| parent.scope_kind()) == Some(ScopeKind::ResourceGroup)
}
