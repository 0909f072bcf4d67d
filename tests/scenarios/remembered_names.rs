//! A name that only a deployment tells is known to the next plan, while nothing could change it.

use armplan_format::{Action, BlockerKind, Plan, Request};
use armplan_tests::*;

const ROLE: &str = "param principal string
resource role 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(resourceGroup().id, principal)
  properties: {
    principalId: principal
    roleDefinitionId: subscriptionResourceId(
      'Microsoft.Authorization/roleDefinitions', 'acdd72a7-3385-48ef-bd42-f606fba81ae7')
  }
}";
const IDENTITY: &str = "identity: { type: 'SystemAssigned' }";

/// The store's principal, or else `fallback`, gets a role. `more` is a line of the store's body.
fn granting(world: &World, fallback: &str, more: &str, rest: &str) -> Request {
    let main = format!(
        "param fresh string = newGuid()
resource store 'Microsoft.Storage/storageAccounts@2023-05-01' = {{
  name: 'store'
  location: 'westeurope'
  kind: 'StorageV2'
  sku: {{ name: 'Standard_LRS' }}
  {more}
}}
module role 'role.bicep' = {{
  name: 'role'
  params: {{ principal: store.?identity.?principalId ?? {fallback} }}
}}
{rest}"
    );
    world.files.borrow_mut().insert("main.bicep", main);
    world.files.borrow_mut().insert("role.bicep", ROLE);
    request("main.bicep")
}

fn user(number: u32) -> String {
    format!("'{}'", guid(number))
}

/// A world in which the first user has the role, and the assignment's name.
fn applied() -> (World, String) {
    let world = World::default();
    world.apply(&granting(&world, &user(1), "", ""));
    let name = world.names().into_iter().find(|name| name != "store").unwrap();
    (world, name)
}

#[track_caller]
fn assert_forgotten(plan: &Plan, name: &str) {
    assert_eq!(with_action(plan, Action::Create), ["?"]);
    assert_eq!(blockers(plan, name), [BlockerKind::Unsettled]);
}

#[test]
fn an_unchanged_template_replans_quietly() {
    let (world, name) = applied();
    let plan = world.plan(&granting(&world, &user(1), "", ""));
    assert_quiet(&plan);
    assert_eq!(with_action(&plan, Action::Unchanged), ["store", &name]);
    assert!(!plan.workloads[0].deploys && plan.warnings.is_empty() && plan.risks.is_empty());
}

#[test]
fn a_change_elsewhere_does_not_show_the_assignment_as_new() {
    let (world, name) = applied();
    let ip = "resource ip 'Microsoft.Network/publicIPAddresses@2023-05-01' = { name: 'ip', \
              location: 'westeurope' }";
    let request = granting(&world, &user(1), "", ip);
    assert_eq!(with_action(&world.plan(&request), Action::Create), ["ip"]);
    world.apply(&request);
    assert_quiet(&world.plan(&request));
    assert!(world.names().contains(&name) && world.deletes_sent().is_empty());
}

#[test]
fn an_update_of_its_source_that_gives_no_identity_keeps_it() {
    for more in ["tags: { team: 'red' }", "properties: { accessTier: 'Cool' }"] {
        let (world, name) = applied();
        let request = granting(&world, &user(1), more, "");
        let plan = world.plan(&request);
        assert_eq!(with_action(&plan, Action::Update), ["store"]);
        assert_eq!(with_action(&plan, Action::Unchanged), [&name]);
        world.apply(&request);
        assert!(world.names().contains(&name) && world.deletes_sent().is_empty());
    }
}

#[test]
fn it_is_dropped_when_a_value_or_a_resource_that_it_was_made_from_changes() {
    for (fallback, more) in [(user(2), ""), (user(1), IDENTITY)] {
        let (world, name) = applied();
        let request = granting(&world, &fallback, more, "");
        assert_forgotten(&world.plan(&request), &name);
        world.apply(&request);
        assert_eq!(world.deletes_sent(), [name]);
        assert_quiet(&world.plan(&request));
    }
}

#[test]
fn a_name_that_differs_on_every_deployment_is_never_remembered() {
    let world = World::default();
    let request = granting(&world, "fresh", "", "");
    world.apply(&request);
    let name = world.names().into_iter().find(|name| name != "store").unwrap();
    assert_forgotten(&world.plan(&request), &name);
}

#[test]
fn a_resource_that_is_gone_or_someone_elses_is_not_taken_for_it() {
    let (world, name) = applied();
    world.sim.remove(id(&format!("Authorization/roleAssignments/{name}")).as_str());
    world.pass(5);
    let request = granting(&world, &user(1), "", "");
    assert_eq!(with_action(&world.plan(&request), Action::Create), ["?"]);

    world.apply(&request);
    let plan = world.plan(&request.named("other"));
    assert_eq!(with_action(&plan, Action::Create), ["?"]);
}

#[test]
fn a_delete_that_it_could_be_still_waits_for_the_deployment() {
    let world = World::default();
    let second =
        format!("module b 'role.bicep' = {{ name: 'b', params: {{ principal: {} }} }}", user(2));
    world.apply(&granting(&world, &user(1), "", &second));
    let plan = world.plan(&granting(&world, &user(1), "", ""));
    let deleted = with_action(&plan, Action::Delete);
    assert_eq!((deleted.len(), plan.counts().unchanged), (1, 2));
    assert_eq!(blockers(&plan, deleted[0]), [BlockerKind::Unsettled]);
}
