//! The lists that a user picks a target or evidence from.

use armplan_azure::{ArmError, Call, Client};
use armplan_resource::{RESOURCES_VERSION, ResourceId, at};
use armplan_run::{history, is_record};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Listing {
    Tenants,
    Subscriptions,
    ManagementGroups,
    Groups { subscription: String },
    Deployments { scope: ResourceId },
    Stacks { scope: ResourceId },
    Workloads { scope: ResourceId },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// What goes into a target or into evidence.
    pub name: String,
    pub label: String,
    pub detail: String,
    pub location: Option<String>,
}

impl Item {
    fn new(name: &str, detail: String, location: Option<&str>) -> Self {
        Self {
            name: name.into(),
            label: name.into(),
            detail,
            location: location.map(str::to_owned),
        }
    }
}

pub async fn browse(client: &Client, listing: &Listing) -> Result<Vec<Item>, String> {
    list(client, listing).await.map_err(|error| error.to_string())
}

async fn list(client: &Client, listing: &Listing) -> Result<Vec<Item>, ArmError> {
    let plain = async |path: &str, version: &str, [name, label, detail]: [&str; 3]| {
        let item = |body: &Value| {
            let text = |path| at(body, path).as_str();
            let item = Item::new(text(name)?, text(detail).unwrap_or("").into(), text("location"));
            Some(Item { label: text(label).unwrap_or(&item.name).into(), ..item })
        };
        let mut items: Vec<Item> = client
            .list(&Call::get(&ResourceId::tenant(), path, version))
            .await?
            .iter()
            .filter_map(item)
            .collect();
        items.sort_by_key(|item| item.label.to_lowercase());
        Ok(items)
    };
    match listing {
        Listing::Tenants => {
            plain("/tenants", "2022-12-01", ["tenantId", "displayName", "defaultDomain"]).await
        }
        Listing::Subscriptions => {
            plain(
                "/subscriptions",
                "2022-12-01",
                ["subscriptionId", "displayName", "subscriptionId"],
            )
            .await
        }
        Listing::ManagementGroups => {
            plain(
                "/providers/Microsoft.Management/managementGroups",
                "2023-04-01",
                ["name", "properties.displayName", "name"],
            )
            .await
        }
        Listing::Groups { subscription } => {
            match ResourceId::parse(&format!("/subscriptions/{subscription}")) {
                Ok(id) => {
                    plain(
                        &format!("{id}/resourcegroups"),
                        RESOURCES_VERSION,
                        ["name", "name", "location"],
                    )
                    .await
                }
                Err(_) => Ok(Vec::new()),
            }
        }
        Listing::Deployments { scope } => {
            let mut deployments = client.deployments(scope).await?;
            deployments.retain(|deployment| !is_record(deployment));
            deployments.sort_by_key(|deployment| std::cmp::Reverse(deployment.changed_at()));
            Ok(deployments
                .iter()
                .map(|found| Item::new(found.id.name(), found.state().into(), found.location()))
                .collect())
        }
        Listing::Stacks { scope } => {
            let item = |stack: &armplan_azure::Stack| {
                Item::new(
                    stack.id.name(),
                    format!("{}, {} resources", stack.state(), stack.resources().count()),
                    stack.location(),
                )
            };
            Ok(client.stacks(scope).await?.iter().map(item).collect())
        }
        Listing::Workloads { scope } => {
            let records = history(&client.deployments(scope).await?, &[]).records;
            Ok(records
                .iter()
                .map(|record| {
                    Item::new(&record.workload, format!("{} resources", record.entries.len()), None)
                })
                .collect())
        }
    }
}
