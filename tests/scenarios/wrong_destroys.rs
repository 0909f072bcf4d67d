//! A destroy that is aimed at the wrong name or the wrong group.

use armplan_format::{BlockerKind, Decision, Evidence, Request, State};
use armplan_planner::heed_protections;
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::{only_if, staged};

#[test]
fn a_blocked_destroy_under_another_name_claims_nothing() {
    let world = World::default();
    let request = world.declare(json!([storage("data")]));
    world.apply(&request);
    let mistaken = world.run(&request.clone().named("other").destroying());
    assert_eq!(row(&mistaken, "data").state, State::Blocked);
    assert_eq!(world.records(&group()).len(), 1);
    world.apply(&request.destroying());
    assert!(world.names().is_empty());
}

#[test]
fn nor_does_one_under_the_name_of_a_modules_deployment() {
    let world = World::default();
    let inner = module("store", json!({}), template(json!([storage("data")])));
    world.apply(&world.declare(json!([address("ip"), inner])));
    assert_eq!(row(&world.run(&destroy().named("store")), "data").state, State::Blocked);
    world.apply(&world.declare(json!([address("ip")])));
    assert_eq!(world.names(), ["ip"]);
}

#[test]
fn a_destroy_does_not_take_a_namesake_that_another_template_made() {
    let theirs = json!([address("ip"), address("blog"), identity("blog")]);
    for (deployed, expected) in
        [(theirs, &[BlockerKind::OtherOwner][..]), (json!([address("ip"), address("shop")]), &[])]
    {
        let world = World::default();
        assert!(world.deploy_by_other_tool("earlier", template(deployed)));
        let request = world.declare(json!([address("ip"), address("shop")])).destroying();
        assert_eq!(blockers(&world.plan(&request), "ip"), expected);
    }
}

#[test]
fn nor_one_that_a_deployment_of_another_stage_or_preview_made() {
    let cases = [
        ("prod", "dev.json", "7", true),
        ("run", "main.json", "12", true),
        ("dev", "dev.json", "7", false),
    ];
    for (deployment, file, pr, is_blocked) in cases {
        let world = World::default();
        let parameters = json!({"pr": {"type": "string", "defaultValue": "7"}});
        let declared = template(json!([address("ip")])).and("parameters", parameters);
        assert!(world.deploy_by_other_tool(deployment, declared.clone()));
        world.write(file, &declared);
        let plan = world.plan(&request(file).named("other").with("pr", pr).destroying());
        assert_eq!(blockers(&plan, "ip") == [BlockerKind::OtherOwner], is_blocked, "{deployment}");
    }
}

#[test]
fn a_group_does_not_narrow_the_destroy_of_a_subscriptions_template() {
    let world = World::default();
    let declared = resource_group("rg-one");
    world.write("main.json", &subscription_template(json!([declared])));
    let in_group = |group: Option<&str>| {
        request("main.json").job(|job| {
            job.target.resource_group = group.map(str::to_owned);
            job.target.location = Some(LOCATION.into());
        })
    };
    world.apply(&in_group(None));
    let plan = world.plan(&in_group(Some("rg-demo")).destroying());
    assert_eq!(blockers(&plan, "rg-one"), [BlockerKind::NeedsConsent]);
    assert!(plan.warnings.iter().any(|it| it.message.contains("`rg-demo` narrows nothing")));
    for group in [None, Some("rg-one")] {
        assert_eq!(blockers(&world.plan(&in_group(group).destroying()), "rg-one"), []);
    }
}

#[test]
fn a_forgotten_group_does_not_destroy_the_subscriptions_workload_of_that_name() {
    let world = World::default();
    world.write("all/main.json", &subscription_template(json!([resource_group("rg-prod")])));
    let above = |request: Request| request.job(|job| job.target.resource_group = None);
    world.apply(&above(request("all/main.json")));
    assert_eq!(blockers(&world.plan(&above(destroy())), "rg-prod"), []);

    world.apply(&world.declare(json!([address("demo")])));
    let plan = world.plan(&above(destroy()));
    assert!(change(&plan, "rg-prod").blockers[0].message.contains("same name lies in rg-test"));
    let with_template = above(request("all/main.json")).destroying();
    for meant in [with_template, above(destroy()).consenting(|it| it.accept_other_file = true)] {
        assert_eq!(blockers(&world.plan(&meant), "rg-prod"), []);
    }
}

#[test]
fn a_destroy_says_that_a_consent_narrows_nothing() {
    let world = World::default();
    world.apply(&world.declare(json!([address("a"), address("b")])));
    let with = |request: Request, name: &str| {
        request.deciding(Decision::Delete, id(&format!("Network/publicIPAddresses/{name}")))
    };
    let warns = |request: &Request| {
        world.plan(request).warnings.iter().any(|it| it.message.contains("narrows nothing"))
    };
    assert!(warns(&with(destroy(), "a")));
    assert!(!warns(&with(with(destroy(), "a"), "b")));
    assert!(!warns(&destroy()));
    for decision in [Decision::Purge, Decision::Absent] {
        assert!(warns(&destroy().deciding(decision, id("KeyVault/vaults/old"))));
    }
}

#[test]
fn a_stored_plan_shows_a_delete_as_blocked_by_what_has_been_protected_in_it_since() {
    let world = World::default();
    world.apply(&world.declare(json!([network("net", &["apps"])])));
    let mut plan = world.plan(&destroy());
    let now = destroy().deciding(Decision::Protect, id("Network/virtualNetworks/net/subnets/apps"));
    let (workspace, client) = (world.workspace(), world.client());
    world
        .clock
        .run(heed_protections(&workspace, &now, &mut plan, &client, &world.watcher))
        .unwrap();
    assert_eq!(blockers(&plan, "net"), [BlockerKind::Protected]);
    assert_eq!(row(&world.carry_out(&now, &plan).unwrap(), "net").state, State::Blocked);
}

#[test]
fn a_destroy_does_not_take_another_template_that_was_deployed_under_its_name() {
    let other_project = json!([identity("blog")]);
    let other_stage = json!([address("shared"), address("ip-prod")]);
    for theirs in [other_project, other_stage] {
        let world = World::default();
        assert!(world.deploy_by_other_tool("main", template(theirs)));
        let before = world.names();
        let request = world.declare(json!([address("shared"), address("ip-dev")])).destroying();
        for _ in 0..2 {
            assert!(!world.run(&request).succeeded);
            assert_eq!(world.names(), before);
        }
    }
}

#[test]
fn but_it_takes_what_has_left_the_template_since() {
    let world = World::default();
    let earlier = json!([address("kept"), address("left"), identity("too")]);
    assert!(world.deploy_by_other_tool("main", template(earlier)));
    world.apply(&world.declare(json!([address("kept")])).destroying());
    assert!(world.names().is_empty());
}

#[test]
fn a_repeated_destroy_holds_what_the_first_has_held() {
    let world = World::default();
    let request = world.declare(json!([address("shop")]));
    world.apply(&request);
    assert!(world.deploy_by_other_tool("main", template(json!([address("blog")]))));
    for _ in 0..2 {
        world.run(&request.clone().destroying());
        assert_eq!(world.names(), ["blog"]);
    }
}

#[test]
fn a_series_does_not_take_a_longer_number_unless_that_is_a_date() {
    let all = ["ci-20260131", "pr-1-a", "pr-12-a", "pr-34-a"];
    for (prefix, taken) in [("pr-1", "pr-1-a"), ("pr-3", ""), ("ci-2026", "ci-20260131")] {
        let (world, left) = (World::default(), all.into_iter().filter(|it| *it != taken));
        for name in all {
            assert!(world.deploy_by_other_tool(name, template(json!([address(name)]))));
        }
        world.run(&destroy().job(|job| job.evidence = vec![Evidence::Series(prefix.into())]));
        assert_eq!(world.names(), Vec::from_iter(left));
    }
}

#[test]
fn a_deployment_that_is_named_does_not_take_the_default_workload_along() {
    let world = World::default();
    assert!(world.deploy_by_other_tool("pr7", template(json!([identity("preview")]))));
    let request = world.declare(json!([address("prod")]));
    world.apply(&request);
    let evidence = vec![Evidence::Deployment("pr7".into())];
    let aimed = request.clone().destroying().job(|job| job.evidence = evidence);
    for _ in 0..2 {
        assert_eq!(row(&world.run(&aimed), "prod").state, State::Held);
    }
    world.apply(&request.destroying());
    assert!(!world.names().contains(&"prod".to_owned()));
}

#[test]
fn nor_does_that_of_a_module_which_has_most_of_the_workload() {
    let world = World::default();
    let inner = module("most", json!({}), template(json!([address("a"), address("b")])));
    world.apply(&world.declare(json!([address("rest"), inner])));
    let aimed = destroy().job(|job| job.evidence = vec![Evidence::Deployment("most".into())]);
    assert_eq!(row(&world.run(&aimed), "rest").state, State::Held);
}

#[test]
fn nor_does_an_older_template_of_something_else() {
    let world = World::default();
    let request = world.declare(json!([address("prod")]));
    world.apply(&request);
    world.write("preview.json", &template(json!([identity("preview")])));
    world.write("old.json", &template(json!([address("prod"), identity("left")])));
    let from = |path| request.clone().destroying().job(|job| job.from = Some(input(path)));
    assert_eq!(blockers(&world.plan(&from("preview.json")), "prod"), [BlockerKind::NeedsConsent]);
    assert_eq!(blockers(&world.plan(&from("old.json")), "prod"), []);
}

#[test]
fn another_stages_or_workloads_name_does_not_narrow_the_destroy_of_a_workload() {
    let world = World::default();
    let called = |request: Request, name: &str| {
        request.job(|job| {
            job.workload = Some("shop".into());
            job.target.name = Some(name.into());
        })
    };
    world.apply(&called(world.declare(json!([address("live")])), "prod-41"));
    world.apply(&world.declare(json!([address("posts")])).named("blog"));
    for (name, runs) in [("dev", false), ("blog", false), ("prod-42", true), ("teardown", true)] {
        assert_eq!(change(&world.plan(&called(destroy(), name)), "live").runs(), runs, "{name}");
    }
}

#[test]
fn another_template_under_the_same_deployment_name_keeps_its_claim_to_what_is_shared() {
    for is_overwritten in [false, true] {
        let world = World::default();
        let request = world.declare(json!([address("shop"), address("shared")]));
        world.apply(&request);
        let theirs = template(json!([address("shared"), address("blog")]));
        assert!(world.deploy_by_other_tool("main", theirs));
        if is_overwritten {
            let more = json!([address("shop"), address("shared"), address("new")]);
            world.apply(&world.declare(more));
        }
        for _ in 0..2 {
            assert!(!world.run(&request.clone().destroying()).succeeded);
            assert_eq!(world.names(), ["blog", "shared"]);
        }
    }
}

#[test]
fn a_stored_plans_risk_says_so_once_deletes_are_switched_off() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("data")])));
    let mut plan = world.plan(&destroy());
    armplan_planner::switch_deletes_off(&mut plan);
    assert!(plan.risks[0].message.ends_with("held or blocked for now"), "{:?}", plan.risks);
}

#[test]
fn a_destroy_with_the_same_file_and_values_says_that_only_the_names_differ() {
    let world = World::default();
    world.apply(&world.declare(json!([address("ada"), storage("stada")])));
    let plan = world.plan(&world.declare(json!([address("bob"), storage("stbob")])).destroying());
    let message = &change(&plan, "ada").blockers[0].message;
    assert!(message.starts_with("main.json no longer gives all the names"), "{message}");
}

#[test]
fn a_destroy_of_a_second_name_spares_what_came_with_it() {
    let world = World::default();
    world.write("main.json", &template(json!([storage("one")])));
    world.apply(&request("main.json").named("shop"));
    world.write("main.json", &template(json!([storage("one"), storage("two")])));
    world.apply(&request("main.json"));
    let plan = world.plan(&destroy());
    assert!(change(&plan, "two").blockers[0].message.contains("second name for `shop`"));
    // The first of these lets go of `one`, which was the sign.
    for again in [destroy(), destroy(), request("main.json").destroying()] {
        assert_eq!(row(&world.run(&again), "two").state, State::Held);
    }
    world.apply(&destroy().deciding(Decision::Detach, id("Storage/storageAccounts/two")));
    assert_eq!(world.names(), ["one", "two"]);
}

#[test]
fn so_it_does_where_the_same_edit_removed_another_and_a_typed_value_changed() {
    let world = World::default();
    let with = |resources: Value, size: &str| {
        let declared = json!({"size": {"type": "string"}});
        world.write("main.json", &template(resources).and("parameters", declared));
        request("main.json").with("size", size)
    };
    world.apply(&with(json!([address("a"), address("b"), address("old")]), "small").named("shop"));
    world.apply(&with(json!([address("a"), address("b"), storage("new")]), "large"));
    world.run(&destroy());
    assert_eq!(world.names(), ["a", "b", "new", "old"]);
}

#[test]
fn a_preview_beside_what_it_shares_is_no_second_name() {
    let world = World::default();
    let own = storage("preview").and("condition", "[not(equals(parameters('pr'), 0))]");
    let declared = json!({"pr": {"type": "int", "defaultValue": 0}});
    world.write("main.json", &template(json!([storage("one"), own])).and("parameters", declared));
    world.apply(&request("main.json").named("shop"));
    world.apply(&request("main.json").with("pr", "12"));
    world.apply(&destroy());
    assert_eq!(world.names(), ["one"]);
}

#[test]
fn a_destroy_from_an_older_template_alone_is_held_as_one_of_that_template_is() {
    let world = World::default();
    let backup = only_if("parameters('env')", "prod", storage("backup"));
    let main = staged(&world, "main.json", json!([backup, address("a"), address("b")]));
    world.apply(&main.clone().with("env", "prod"));
    let from = |request: Request| {
        request.named("main").destroying().job(|job| job.from = job.template.take())
    };
    let module = staged(&world, "net.json", json!([address("a")]));
    for mistaken in [main.clone().with("env", "dev"), module] {
        world.run(&from(mistaken));
        assert_eq!(world.names(), ["a", "b", "backup"]);
    }
    world.apply(&from(main.with("env", "prod")));
    assert!(world.names().is_empty());
}

#[test]
fn a_stored_plans_risk_no_longer_says_deleted_of_what_is_now_held() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("data")])));
    let mut plan = world.plan(&destroy());
    let now = destroy()
        .deciding(Decision::Protect, id("Storage/storageAccounts/data/blobServices/default"));
    let (workspace, client) = (world.workspace(), world.client());
    assert!(plan.risks[0].message.ends_with("it is deleted"));
    let heeded = heed_protections(&workspace, &now, &mut plan, &client, &world.watcher);
    world.clock.run(heeded).unwrap();
    assert!(plan.risks[0].message.contains("held or blocked"), "{:?}", plan.risks);
}
