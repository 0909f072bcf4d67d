//! The demo's sample estate: four months of a small company's deployments, played through in a
//! simulator of their own. So its records, histories and dates are what the real steps leave.

use std::rc::Rc;
use std::time::Duration;

use armplan_format::{Decision, Job, Parameter, Request, Template};
use armplan_planner::{self as planner, Client, FixedToken, Unobserved, Workspace};
use armplan_resource::{ResourceId, Target};
use armplan_sim::{Effect, Fault, Options, SUBSCRIPTION, Simulator, VirtualClock};
use armplan_syntax::MemoryFiles;
use armplan_transport::{self as transport, Clock, Headers, Method};
use serde_json::{Value, json};

use crate::protocol::runner::{DEMO_ENDPOINT, DEMO_TOKEN};

const FILES: [(&str, &str); 6] = [
    ("platform.bicep", include_str!("../../estate/platform.bicep")),
    ("shop.bicep", include_str!("../../estate/shop.bicep")),
    ("hotfix.bicep", include_str!("../../estate/hotfix.bicep")),
    ("reports.bicep", include_str!("../../estate/reports.bicep")),
    ("ingest.bicep", include_str!("../../estate/ingest.bicep")),
    ("trial.bicep", include_str!("../../estate/trial.bicep")),
];
const GROUPS: [&str; 6] =
    ["rg-platform", "rg-shop", "rg-analytics", "rg-sandbox", "rg-workshop", "NetworkWatcherRG"];
const MANAGEMENT_GROUPS: &str = "/providers/Microsoft.Management/managementGroups";
/// A day and a bit, so that not everything happens at one time of day.
const DAY: Duration = Duration::from_secs(24 * 3600 + 37 * 60);

type Step = Result<(), String>;

/// Puts the estate into `azure`, with a history that ends shortly before `now`.
pub fn furnish(azure: &Simulator, now: Duration) -> Step {
    let options = Options { seed: 1, deploy_ms: 25_000, lenient: true, ..Options::default() };
    let story = Story { sim: Simulator::new(options), clock: VirtualClock::new(), now };
    // From here on, what is made by hand bears the story's date too.
    story.sim.transport(story.clock.clone());
    story.play()?;
    for group in GROUPS {
        azure.remove(&group_id(group));
    }
    azure.absorb(&story.sim);
    Ok(())
}

struct Story {
    sim: Simulator,
    clock: Rc<VirtualClock>,
    now: Duration,
}

impl Story {
    fn play(&self) -> Step {
        self.days_ago(120);
        self.found_the_company();
        self.deploy("rg-platform", "platform")?;
        self.days_ago(88);
        self.apply("rg-shop", "shop", None)?;
        self.days_ago(75);
        self.update_stack("rg-analytics", "ingest", &[])?;
        self.days_ago(52);
        self.apply("rg-analytics", "reports", None)?;
        self.days_ago(41);
        self.try_things_out()?;
        self.days_ago(30);
        self.update_stack("rg-analytics", "ingest", &[("withGateway", json!(false))])?;
        self.days_ago(19);
        let exports = id("rg-shop", "Storage/storageAccounts/stshopexports");
        self.apply("rg-shop", "shop", Some(&exports))?;
        self.days_ago(9);
        self.deploy("rg-shop", "hotfix")?;
        self.days_ago(6);
        self.send(
            Method::Delete,
            &id("rg-sandbox", "KeyVault/vaults/kv-trial"),
            "2023-07-01",
            None,
        )?;
        self.days_ago(2);
        self.change_by_hand(&id("rg-shop", "Web/sites/app-shop"), "/properties/httpsOnly", false)?;
        self.change_by_hand(&id("rg-shop", "Web/serverfarms/plan-shop"), "/sku/name", "P2v3")
    }

    fn found_the_company(&self) {
        let (top, online) =
            (format!("{MANAGEMENT_GROUPS}/contoso"), format!("{MANAGEMENT_GROUPS}/online"));
        self.sim.put(&top, json!({"properties": {"displayName": "Contoso"}}));
        let below_top = json!({"displayName": "Online", "details": {"parent": {"id": top}}});
        self.sim.put(&online, json!({"properties": below_top}));
        self.sim.put(&format!("{online}/subscriptions/{SUBSCRIPTION}"), json!({}));
        for group in GROUPS {
            self.sim.put(&group_id(group), json!({}));
        }
        // The examples deploy to this group, so it must not seem left behind.
        self.sim.put(&id("rg-demo", "Insights/actionGroups/ag-on-call"), json!({}));
        let watcher = "Network/networkWatchers/NetworkWatcher_westeurope";
        self.sim.put(&id("NetworkWatcherRG", watcher), json!({}));
    }

    /// What people make in the portal, and a deployment whose machine never starts.
    fn try_things_out(&self) -> Step {
        let make = |path, body| self.sim.put(&id("rg-sandbox", path), body);
        let disk = json!({"diskSizeGB": 512, "creationData": {"createOption": "Empty"}});
        make("Compute/disks/disk-old-data", json!({"properties": disk}));
        make("Web/serverfarms/plan-trial", json!({"sku": {"name": "S1"}}));
        make("KeyVault/vaults/kv-trial", json!({"properties": {"enableSoftDelete": true}}));
        make("Storage/storageAccounts/stscratch", json!({"tags": {"purpose": "scratch"}}));
        let message = "The size Standard_NC24ads_A100_v4 is not available in westeurope.";
        let refusal = Effect::error(409, "SkuNotAvailable", message);
        self.sim.inject(Fault::always(Method::Put, "/virtualMachines/vm-trial$", refusal));
        self.days_ago(40);
        self.deploy("rg-sandbox", "trial")
    }

    fn days_ago(&self, days: u32) {
        self.clock.advance(self.now.saturating_sub(DAY * days).saturating_sub(self.clock.now()));
    }

    /// As any other tool would.
    fn deploy(&self, group: &str, name: &str) -> Step {
        let mut properties = submission(group, name, &[])?;
        properties["mode"] = "Incremental".into();
        let deployment = id(group, &format!("Resources/deployments/{name}"));
        self.send(Method::Put, &deployment, "2022-09-01", Some(properties))
    }

    fn update_stack(&self, group: &str, name: &str, values: &[(&str, Value)]) -> Step {
        let mut properties = submission(group, name, values)?;
        properties["actionOnUnmanage"] = json!({"resources": "detach"});
        properties["denySettings"] = json!({"mode": "none"});
        let stack = id(group, &format!("Resources/deploymentStacks/{name}"));
        self.send(Method::Put, &stack, "2024-03-01", Some(properties))
    }

    /// As armplan does. With `detached`, the template goes without its exports.
    fn apply(&self, group: &str, name: &str, detached: Option<&str>) -> Step {
        let mut request = request(group, name);
        if let Some(id) = detached {
            let id = ResourceId::parse(id).map_err(|error| error.to_string())?;
            request.consents.decisions.add(Decision::Detach, id);
            let value = Parameter::Value { name: "withExports".into(), text: "false".into() };
            request.inputs.jobs[0].template.get_or_insert_default().parameters.push(value);
        }
        let (wire, token) = (self.sim.transport(self.clock.clone()), FixedToken(DEMO_TOKEN.into()));
        let client = Client::new(DEMO_ENDPOINT, wire, self.clock.clone(), Rc::new(token))?;
        let files = workspace();
        self.clock.run(async {
            let outcome = planner::plan_live(&files, &request, &client, &Unobserved).await;
            let plan = outcome.plan.ok_or_else(|| format!("The sample {name} has no plan."))?;
            let receipt = planner::apply(&files, &request, &plan, &client, &Unobserved).await;
            receipt.map(drop).map_err(|refusal| refusal.message)
        })
    }

    fn change_by_hand(&self, id: &str, pointer: &str, value: impl Into<Value>) -> Step {
        let mut body = self.sim.get(id).unwrap_or_default();
        *body.pointer_mut(pointer).ok_or_else(|| format!("The sample lacks {id}."))? = value.into();
        self.sim.put(id, body);
        Ok(())
    }

    fn send(&self, method: Method, id: &str, version: &str, properties: Option<Value>) -> Step {
        let mut headers = Headers::default();
        headers.push("authorization", format!("Bearer {DEMO_TOKEN}"));
        headers.push("content-type", "application/json");
        let url = format!("{DEMO_ENDPOINT}{id}?api-version={version}");
        let body = properties.map(|properties| json!({"properties": properties}).to_string());
        let request = transport::Request { method, url, headers, body };
        let reply = self.sim.handle(self.clock.now(), &request).ok();
        self.sim.settle();
        match reply {
            Some(reply) if reply.status < 300 => Ok(()),
            _ => Err(format!("The sample's {id} was refused.")),
        }
    }
}

fn workspace() -> Workspace {
    Workspace::new(Rc::new(MemoryFiles::from_iter(FILES)))
}

fn request(group: &str, name: &str) -> Request {
    let target = Target {
        subscription: Some(SUBSCRIPTION.into()),
        resource_group: Some(group.into()),
        name: Some(name.into()),
        ..Target::default()
    };
    let template = Some(Template::at(format!("{name}.bicep")));
    Request::of(vec![Job { template, target, ..Job::default() }])
}

/// The template of this name as JSON, with its parameters.
fn submission(group: &str, name: &str, values: &[(&str, Value)]) -> Result<Value, String> {
    let built = planner::build(&workspace(), &request(group, name)).ok();
    let template: Value = built
        .and_then(|text| serde_json::from_str(&text).ok())
        .ok_or_else(|| format!("The sample {name} does not compile."))?;
    let parameters = values.iter().map(|(name, value)| (*name, json!({"value": value})));
    Ok(json!({"template": template, "parameters": Value::from_iter(parameters)}))
}

fn group_id(group: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/{group}")
}

/// `path` is what follows `Microsoft.` in the id.
fn id(group: &str, path: &str) -> String {
    format!("{}/providers/Microsoft.{path}", group_id(group))
}
