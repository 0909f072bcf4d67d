//! What the page and its workers share, and the state of the page as plain data.

pub mod browser;
pub mod example;
pub mod keeping;
pub mod layout;
pub mod outline;
pub mod project;
pub mod protocol;
pub mod route;
pub mod rows;
pub mod settings;
pub mod worker;

#[cfg(test)]
mod sample {
    use armplan_format::{Action, Change, ChangeId, PLAN_VERSION, Plan};
    use armplan_resource::{Cloud, ResourceId};

    pub fn change(name: &str, action: Action, module: &[&str], after: &[usize]) -> Change {
        let id = ResourceId::parse(&format!(
            "/subscriptions/s/resourceGroups/g/providers/A.B/things/{name}"
        ))
        .unwrap();
        Change {
            module: module.iter().map(|name| name.to_string()).collect(),
            after: after.to_vec(),
            ..Change::new(ChangeId::Known(id), "A.B/things", action, "a reason")
        }
    }

    pub fn plan(changes: Vec<Change>) -> Plan {
        let plan = serde_json::json!({
            "version": PLAN_VERSION, "complete": true, "live": false, "destroy": false, "madeAt": 0,
            "cloud": Cloud::Public, "workloads": [], "changes": changes,
        });
        serde_json::from_value(plan).unwrap()
    }
}
