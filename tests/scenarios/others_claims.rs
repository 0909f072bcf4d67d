//! A delete takes only what is ours, and is blocked by what others have made or written.

use armplan_format::{Action, BlockerKind, Decision, Evidence, Maker, State};
use armplan_tests::*;
use serde_json::json;

use crate::deleting::{destroy_in_subscription, in_new_group};

#[test]
fn a_group_that_was_there_before_loses_only_our_subnet() {
    let world = World::default();
    world.make("Network/virtualNetworks/hub", network("hub", &["theirs"])["properties"].clone());
    world.apply(&in_new_group(
        &world,
        "rg-test",
        json!([resource("Network/virtualNetworks/hub/subnets/ours", json!({}))]),
    ));
    assert_eq!(with_action(&world.plan(&destroy_in_subscription()), Action::Detach), ["rg-test"]);
    world.apply(&destroy_in_subscription());
    assert_eq!(
        (world.deletes_sent(), world.names()),
        (vec!["ours".into()], vec!["hub".to_owned(), "theirs".into()])
    );
}

#[test]
fn our_group_is_blocked_by_foreign_contents_until_they_are_included() {
    let world = World::default();
    world.apply(&in_new_group(&world, "rg-ours", json!([address("ours")])));
    let foreign = format!(
        "{}/resourceGroups/rg-ours/providers/Microsoft.Storage/storageAccounts/theirs",
        subscription()
    );
    world.sim.put(&format!("{foreign}/blobServices/default/containers/photos"), json!({}));
    assert_eq!(
        blockers(&world.plan(&destroy_in_subscription()), "rg-ours"),
        [BlockerKind::ForeignContents]
    );
    assert!(!world.run(&destroy_in_subscription()).succeeded);
    assert_eq!(world.deletes_sent(), ["ours"]);

    let request = destroy_in_subscription().deciding(Decision::Include, foreign.parse().unwrap());
    let removal = change(&world.plan(&request), "rg-ours").removal.clone().unwrap();
    assert_eq!(
        removal.takes_along.iter().map(|content| content.id.name()).collect::<Vec<_>>(),
        ["theirs", "photos"]
    );
    world.apply(&request);
    assert!(world.sim.get(&foreign).is_none() && world.records(&subscription()).is_empty());
}

#[test]
fn a_group_that_holds_anothers_record_or_stack_is_blocked() {
    let world = World::default();
    world.apply(&in_new_group(&world, "rg-ours", json!([])));
    let far =
        module("far", json!({}), template(json!([address("far")]))).and("resourceGroup", "rg-test");
    world.write("other.json", &template(json!([far])));
    world.apply(
        &request("other.json")
            .named("other")
            .job(|job| job.target.resource_group = Some("rg-ours".into())),
    );
    assert_eq!(
        blockers(&world.plan(&destroy_in_subscription()), "rg-ours"),
        [BlockerKind::OtherOwner]
    );

    let stack = format!(
        "{}/resourceGroups/rg-ours/providers/Microsoft.Resources/deploymentStacks/theirs",
        subscription()
    );
    world.sim.put(&stack, json!({}));
    let plan = world.plan(&destroy_in_subscription());
    assert_eq!(change(&plan, "rg-ours").blockers[0].ids, [stack.parse().unwrap()]);
}

#[test]
fn a_management_group_is_blocked_by_definitions_that_others_put_in_it() {
    let world = World::default();
    let declared = json!({
        "type": "Microsoft.Management/managementGroups",
        "apiVersion": "2023-04-01",
        "name": "ours",
        "properties": {},
    });
    let schema =
        "https://schema.management.azure.com/schemas/2019-08-01/tenantDeploymentTemplate.json#";
    world.write("main.json", &template(json!([declared])).and("$schema", schema));
    world.apply(&request("main.json"));
    let policy = "/providers/Microsoft.Management/managementGroups/ours/providers/Microsoft.\
                  Authorization/policyDefinitions/theirs";
    world.sim.put(policy, json!({"properties": {}}));
    let plan = world.plan(&request("main.json").destroying());
    assert_eq!(change(&plan, "ours").blockers[0].ids, [policy.parse().unwrap()]);
}

#[test]
fn an_undated_child_that_an_earlier_deployment_wrote_too_is_blocked() {
    let world = World::default();
    let zone = "Network/privateDnsZones/shop.internal";
    let record = |name: &str| resource(&format!("{zone}/A/{name}"), json!({}));
    let platform = template(json!([resource(zone, json!({})), record("shared").after(&[zone])]));
    assert!(world.deploy_by_other_tool("platform", platform));
    assert!(world.deploy_by_other_tool("app", template(json!([record("shared"), record("own")]))));
    let plan =
        world.plan(&destroy().job(|job| job.evidence = vec![Evidence::Deployment("app".into())]));
    assert_eq!(
        (blockers(&plan, "shared"), blockers(&plan, "own")),
        (vec![BlockerKind::OtherOwner], vec![])
    );
}

#[test]
fn existing_parents_lose_only_our_children() {
    let world = World::default();
    world.make("Storage/storageAccounts/shared", json!({}));
    world.make("Cdn/profiles/door", json!({}));
    let existing = |kind: &str, name: &str| {
        json!({
            "existing": true,
            "type": kind,
            "apiVersion": "2023-05-01",
            "name": name,
        })
    };
    let resources = json!({
        "account": existing("Microsoft.Storage/storageAccounts", "shared"),
        "door": existing("Microsoft.Cdn/profiles", "door"),
        "container": resource(
            "Storage/storageAccounts/shared/blobServices/default/containers/uploads",
            json!({}),
        ),
        "endpoint": resource("Cdn/profiles/door/afdEndpoints/edge", json!({})),
    });
    world.write("main.json", &template(resources).and("languageVersion", "2.0"));
    world.apply(&request("main.json"));
    world.apply(&destroy().job(|job| job.template = Some(input("main.json"))));
    assert_eq!(world.names(), ["door", "shared"]);
}

#[test]
fn a_resource_that_two_workloads_write_is_blocked_and_names_the_other() {
    let world = World::default();
    let request = world.declare(json!([address("both")]));
    world.apply(&request);
    world.apply(&request.named("second"));
    let plan = world.plan(&destroy());
    assert_eq!(blockers(&plan, "both"), [BlockerKind::OtherOwner]);
    assert!(change(&plan, "both").blockers[0].message.contains("`second`"));
    world.apply(&destroy().named("second"));
    assert!(world.has("Network/publicIPAddresses/both"));
    world.apply(&destroy());
    assert!(world.names().is_empty());
}

#[test]
fn a_resource_that_another_tool_wrote_later_is_blocked_too() {
    let world = World::default();
    world.apply(&world.declare(json!([module(
        "inner",
        json!({}),
        template(json!([address("both"), address("ours")]))
    )])));
    assert!(world.deploy_by_other_tool("theirs", template(json!([address("both")]))));
    let plan = world.plan(&destroy());
    assert!(
        change(&plan, "both").blockers[0].message.contains("deployments/theirs")
            && blockers(&plan, "ours").is_empty()
    );
}

#[test]
fn what_azure_made_does_not_block_and_what_others_made_does() {
    let world = World::default();
    world.apply(
        &world
            .declare(json!([resource("Sql/servers/sql", json!({"administratorLogin": "admin"}))])),
    );
    let plan = world.plan(&destroy());
    let along = &change(&plan, "sql").removal.as_ref().unwrap().takes_along;
    assert_eq!(
        (along[0].id.name(), along[0].maker, blockers(&plan, "sql")),
        ("master", Maker::Azure, vec![])
    );

    world.make("Sql/servers/sql/databases/theirs", json!({}));
    world.make(
        &format!("Sql/servers/sql/providers/Microsoft.Authorization/roleAssignments/{}", guid(1)),
        json!({}),
    );
    assert!(
        world
            .carry_out(&destroy(), &plan)
            .is_ok_and(|receipt| row(&receipt, "sql").state == State::Blocked)
    );
    assert_eq!(change(&world.plan(&destroy()), "sql").blockers[0].ids.len(), 2);
}
