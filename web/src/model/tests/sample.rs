//! Small plans and templates.

use armplan_format::{Action, Change, ChangeId, Journal, PLAN_VERSION, Plan, Receipt, Row};
use armplan_resource::ResourceId;
use serde_json::json;

/// One identity, named by the parameter `name`.
pub const TEMPLATE: &str = r#"{
  "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
  "contentVersion": "1.0.0.0",
  "parameters": {
    "name": {"type": "string", "defaultValue": "id-first"},
    "password": {"type": "secureString", "defaultValue": ""}
  },
  "resources": [{
    "type": "Microsoft.ManagedIdentity/userAssignedIdentities",
    "apiVersion": "2023-01-31",
    "name": "[parameters('name')]",
    "location": "westeurope"
  }]
}"#;

const GROUP: &str = "/subscriptions/s/resourceGroups/g";

pub fn id(name: &str) -> ResourceId {
    ResourceId::parse(&format!("{GROUP}/providers/A.B/things/{name}")).unwrap()
}

pub fn change(name: &str, action: Action, module: &[&str], after: &[usize]) -> Change {
    Change {
        module: module.iter().map(|name| name.to_string()).collect(),
        after: after.to_vec(),
        ..Change::new(ChangeId::Known(id(name)), "A.B/things", action, "a reason")
    }
}

/// A live plan of the workload `shop`.
pub fn plan(changes: Vec<Change>) -> Plan {
    let plan = json!({
        "version": PLAN_VERSION, "complete": true, "live": true, "destroy": false, "madeAt": 0,
        "cloud": "public", "changes": changes,
        "workloads": [{"name": "shop", "scope": GROUP, "deployment": "shop", "deploys": false}],
    });
    serde_json::from_value(plan).unwrap()
}

/// A live plan that does this to the resource `thing`.
pub fn plan_to(action: Action) -> Plan {
    plan(vec![change("thing", action, &[], &[])])
}

/// The delete of `thing` in this state, as JSON names it.
pub fn row(state: &str) -> Row {
    serde_json::from_value(json!({"id": id("thing"), "action": "delete", "state": state})).unwrap()
}

/// A run of [`plan_to`] delete.
pub fn receipt(state: &str) -> Receipt {
    let receipt = json!({
        "version": 1, "run": "run-1", "startedAt": 0, "succeeded": state == "deleted",
        "deployments": [], "outputs": {}, "results": [row(state)],
    });
    serde_json::from_value(receipt).unwrap()
}

/// That run, stopped before its delete.
pub fn journal(endpoint: &str) -> Journal {
    let plan = plan_to(Action::Delete);
    Journal {
        version: 1,
        endpoint: endpoint.into(),
        plan,
        receipt: receipt("pending"),
        based_on: None,
    }
}
