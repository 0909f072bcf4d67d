//! Whose each resource is.

use armplan_format::{Evidence, OwnerKind};

use super::*;

fn owners<'a>(inventory: &'a Inventory, name: &str) -> Vec<(OwnerKind, &'a str)> {
    item(inventory, name).owners.iter().map(|owner| (owner.kind, owner.name.as_str())).collect()
}

#[test]
fn each_kind_of_owner_is_found_by_a_reader_who_writes_nothing() {
    let world = World::default();
    world.apply(&world.declare(json!([identity("ours")])));
    put_stack(&world, "base", json!([identity("stacked")]));
    world.deploy_by_other_tool("pipeline", template(json!([identity("theirs")])));
    let disk = json!({"osDisk": {"name": "system", "createOption": "FromImage"}});
    world.make("Compute/virtualMachines/server", json!({"storageProfile": disk}));
    world.sim.clear_log();

    let found = inventory(&world);
    assert_eq!(owners(&found, "ours"), [(OwnerKind::Workload, "main")]);
    assert_eq!(owners(&found, "stacked"), [(OwnerKind::Stack, "base")]);
    assert_eq!(owners(&found, "theirs"), [(OwnerKind::Deployment, "pipeline")]);
    assert_eq!(owners(&found, "system"), [(OwnerKind::Azure, "server")]);
    assert_eq!(owners(&found, "server"), []);
    assert!(item(&found, "ours").owners[0].evidence.contains("created by it"));
    assert_eq!(found.unread, []);
    let mut others = world.sim.log().into_iter().filter(|call| call.method != Method::Get);
    assert!(others.all(|call| call.path.contains("Microsoft.ResourceGraph")));
}

#[test]
fn a_second_owner_is_one_who_has_written_since_the_workload_created_it() {
    let world = World::default();
    world.apply(&world.declare(json!([identity("shared"), identity("alone")])));
    world.deploy_by_other_tool("hotfix", template(json!([identity("shared")])));
    let found = inventory(&world);
    let both = [(OwnerKind::Workload, "main"), (OwnerKind::Deployment, "hotfix")];
    assert_eq!(owners(&found, "shared"), both);
    assert!(item(&found, "shared").has_two_owners() && !item(&found, "alone").has_two_owners());
}

#[test]
fn a_pipelines_runs_and_their_modules_are_one_owner() {
    let world = World::default();
    let nested =
        || template(json!([module("part", json!({}), template(json!([identity("app")])))]));
    world.deploy_by_other_tool("build-101", nested());
    world.deploy_by_other_tool("build-102", nested());
    assert_eq!(owners(&inventory(&world), "app"), [(OwnerKind::Deployment, "build-102")]);
}

#[test]
fn a_history_that_cannot_be_read_is_named_and_nothing_there_counts_as_left_behind() {
    let world = World::default();
    world.make("Network/publicIPAddresses/idle", json!({}));
    refuse(&world, Method::Get, "/rg-test/providers/Microsoft.Resources/deployments");
    let found = inventory(&world);
    assert!(item(&found, "idle").owners_unread);
    assert!(left_behind(&found).is_empty());
    assert!(found.unread.iter().any(|gap| gap.scope == group() && gap.code == "history"));
}

#[test]
fn a_series_that_a_workload_has_taken_over_is_no_second_owner() {
    let world = World::default();
    for name in ["build-101", "build-102"] {
        world.deploy_by_other_tool(name, template(json!([identity("app")])));
    }
    let request = world.declare(json!([identity("app"), identity("new")])).named("build-102");
    world.apply(&request.job(|job| job.evidence = vec![Evidence::Deployment("build-102".into())]));
    assert!(!item(&inventory(&world), "app").has_two_owners());

    world.deploy_by_other_tool("build-103", template(json!([identity("app")])));
    assert!(item(&inventory(&world), "app").has_two_owners());
}
