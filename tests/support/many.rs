//! Workloads of many resources, and the ways to count what they cost in requests.

use armplan_format::{Receipt, Request};
use armplan_planner::{apply_after, plan_to_apply};
use armplan_resource::ResourceId;
use serde_json::{Value, json};

use crate::*;

/// Fewer than ARM allows in one template.
const IN_A_MODULE: usize = 500;
const ZONE: &str = "Network/dnsZones/example.com";
const SECURITY_GROUP: &str = "Network/networkSecurityGroups/nsg";

/// Resources of one type under one parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Siblings {
    DnsRecords,
    SecurityRules,
    PolicyDefinitions,
    RoleAssignments,
}

impl Siblings {
    pub const ALL: [Self; 4] =
        [Self::DnsRecords, Self::SecurityRules, Self::PolicyDefinitions, Self::RoleAssignments];

    fn path(self, number: usize) -> String {
        match self {
            Self::DnsRecords => format!("{ZONE}/TXT/r{number}"),
            Self::SecurityRules => format!("{SECURITY_GROUP}/securityRules/r{number}"),
            Self::PolicyDefinitions => format!("Authorization/policyDefinitions/r{number}"),
            Self::RoleAssignments => {
                format!("Authorization/roleAssignments/{}", guid(number as u32))
            }
        }
    }

    pub fn id(self, number: usize) -> ResourceId {
        let path = self.path(number);
        match self {
            Self::PolicyDefinitions => {
                format!("{}/providers/Microsoft.{path}", subscription()).parse().unwrap()
            }
            _ => id(&path),
        }
    }

    /// One of them, with `text` in a property that may change.
    pub fn one(self, number: usize, text: &str) -> Value {
        let properties = match self {
            Self::DnsRecords => json!({"TTL": 300, "TXTRecords": [{"value": [text]}]}),
            Self::SecurityRules => json!({
                "description": text,
                "priority": 100 + number,
                "access": "Allow",
                "direction": "Inbound",
                "protocol": "Tcp",
            }),
            Self::PolicyDefinitions => json!({
                "description": text,
                "policyRule": {"if": {"field": "name", "equals": "x"}, "then": {"effect": "audit"}},
            }),
            Self::RoleAssignments => json!({
                "description": text,
                "roleDefinitionId": READER,
                "principalId": guid(number as u32),
            }),
        };
        resource(&self.path(number), properties)
    }

    /// `count` of them, of which the first has `text`.
    pub fn many(self, count: usize, text: &str) -> Vec<Value> {
        (0..count).map(|number| self.one(number, if number == 0 { text } else { "old" })).collect()
    }

    /// Writes their template, and has someone else make their parent if it is missing.
    pub fn declare(self, world: &World, resources: &[Value]) -> Request {
        let parent = match self {
            Self::DnsRecords => Some(ZONE),
            Self::SecurityRules => Some(SECURITY_GROUP),
            Self::PolicyDefinitions | Self::RoleAssignments => None,
        };
        if let Some(parent) = parent.filter(|parent| !world.has(parent)) {
            world.make(parent, json!({}));
        }
        let is_above_group = self == Self::PolicyDefinitions;
        let template = if is_above_group { subscription_template } else { template };
        let part = |(index, resources): (usize, &[Value])| {
            let part = module(&format!("part{index}"), json!({}), template(resources.into()));
            if is_above_group { part.and("location", LOCATION) } else { part }
        };
        let parts = resources.chunks(IN_A_MODULE).enumerate().map(part).collect();
        world.write("main.json", &template(parts));
        request("main.json").job(|job| {
            job.target.resource_group.take_if(|_| is_above_group);
        })
    }
}

/// `count` resources of eight types in equal shares. The first has `text` in a tag.
pub fn mixed(count: usize, text: &str) -> Value {
    let one = |number: usize| {
        let name = format!("mixed{number}");
        match number % 8 {
            0 => address(&name),
            1 => identity(&name),
            2 => storage(&name),
            3 => vault(&name),
            4 => network(&name, &["apps"]),
            5 => resource(&format!("Network/networkSecurityGroups/{name}"), json!({})),
            6 => resource(&format!("Network/routeTables/{name}"), json!({})),
            _ => assignment(number as u32, &guid(number as u32)),
        }
    };
    let mut resources: Vec<Value> = (0..count).map(one).collect();
    resources[0]["tags"] = json!({"note": text});
    resources.into()
}

impl World {
    /// Plans and applies with no review in between, as `--yes` does. Only `between` comes there.
    pub fn run_at_once(&self, request: &Request, between: impl FnOnce()) -> Option<Receipt> {
        let (workspace, client, watcher) = (self.workspace(), self.client(), &self.watcher);
        let (outcome, look) = self.clock.run(plan_to_apply(&workspace, request, &client, watcher));
        let plan = outcome.plan.unwrap_or_else(|| panic!("{:#?}", outcome.diagnostics));
        between();
        let ended = self.clock.run(apply_after(look, &workspace, request, &plan, &client, watcher));
        self.pass(5);
        ended.ok()
    }

    pub fn apply_at_once(&self, request: &Request) {
        let receipt = self.run_at_once(request, || {}).expect("the apply is not refused");
        assert!(receipt.succeeded, "{}", receipt.to_json());
    }

    /// The requests that `work` sends.
    pub fn requests_of<T>(&self, work: impl FnOnce() -> T) -> Vec<armplan_sim::Logged> {
        self.sim.clear_log();
        work();
        self.sim.log()
    }

    /// Someone else makes so many empty groups.
    pub fn make_groups(&self, count: usize) {
        for number in 0..count {
            let group = format!("{}/resourceGroups/rg-other{number}", subscription());
            self.sim.put(&group, json!({"location": LOCATION}));
        }
    }
}
