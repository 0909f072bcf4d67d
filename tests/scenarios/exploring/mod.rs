//! Looking at what is in Azure already, and cleaning up after it.

mod cleaning;
mod drift;
mod history;
mod leftovers;
mod owners;
mod reach;

use armplan_azure::{Call, stack_id};
use armplan_format::{Inventory, InventoryItem};
use armplan_planner::explore;
use armplan_resource::{ResourceId, Target};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

/// As a reader finds it, once Resource Graph has caught up.
fn inventory(world: &World) -> Inventory {
    world.sim.settle();
    inventory_of(world, &group()).unwrap()
}

fn inventory_of(world: &World, scope: &ResourceId) -> Result<Inventory, String> {
    let target = Target { tenant: Some(armplan_sim::TENANT.into()), ..Target::of(scope) };
    world.clock.run(explore::inventory(&reader(world), &target, &world.watcher))
}

fn reader(world: &World) -> armplan_planner::Client {
    world.client_on(world.sim.transport(world.clock.clone()), "reader")
}

#[track_caller]
fn item<'a>(inventory: &'a Inventory, name: &str) -> &'a InventoryItem {
    let found = inventory.resources.iter().find(|item| item.id.name() == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {}", inventory.to_json()))
}

/// Each as "name: code".
fn left_behind(inventory: &Inventory) -> Vec<String> {
    let line = |it: &InventoryItem| Some(format!("{}: {}", it.id.name(), it.unused_code.as_ref()?));
    let mut lines: Vec<String> = inventory.resources.iter().filter_map(line).collect();
    lines.sort();
    lines
}

fn refuse(world: &World, method: Method, path: &str) {
    let refusal = Effect::error(403, "AuthorizationFailed", "The client has no right to it.");
    world.sim.inject(Fault::always(method, path, refusal));
}

/// Another tool's deployment writes these, and then fails at one more.
fn fail_after(world: &World, name: &str, mut resources: Vec<Value>) {
    let refusal = Effect::error(409, "SkuNotAvailable", "That size is sold out.");
    world.sim.inject(Fault::always(Method::Put, "/doomed$", refusal));
    let names: Value = resources.iter().map(|resource| resource["name"].clone()).collect();
    resources.push(identity("doomed").and("dependsOn", names));
    assert!(!world.deploy_by_other_tool(name, template(resources.into())));
}

/// Creates or updates a stack that detaches what leaves its template.
fn put_stack(world: &World, name: &str, resources: Value) {
    let properties = json!({
        "template": template(resources),
        "actionOnUnmanage": {"resources": "detach"},
        "denySettings": {"mode": "none"},
    });
    let call = Call::new(Method::Put, &stack_id(&group(), name).unwrap(), "", "2024-03-01");
    world.clock.run(world.client().json(&call.body(&json!({"properties": properties})))).unwrap();
    world.sim.settle();
    world.pass(60);
}

/// Someone makes a network interface with this address.
fn attach(world: &World, card: &str, address: &str) {
    let address = json!({"id": id(&format!("Network/publicIPAddresses/{address}"))});
    let configuration = json!({"name": "own", "properties": {"publicIPAddress": address}});
    let path = format!("Network/networkInterfaces/{card}");
    world.make(&path, json!({"ipConfigurations": [configuration]}));
}

/// An identity whose template only reads the resource at `path`.
fn reading(path: &str) -> Value {
    let tag = format!("[reference('{}', '2023-05-01').provisioningState]", id(path));
    identity("reader").and("tags", json!({"state": tag}))
}

fn reference_from_another_subscription(world: &World, path: &str) {
    world.sim.put(&format!("/subscriptions/{}/resourceGroups/rg-test", guid(1)), json!({}));
    let request = world.declare(json!([reading(path)]));
    world.apply(&request.job(|job| job.target.subscription = Some(guid(1))));
}
