//! An older template, a deployment or a series that is another stage's or another project's.

use armplan_format::{BlockerKind, Decision, Evidence, Parameter, Request, Template};
use armplan_tests::*;
use serde_json::{Value, json};

/// Another tool has deployed `earlier` as `theirs`. Gives each way to name that as the evidence.
fn with_evidence(world: &World, earlier: Value, present: Value) -> [Request; 3] {
    assert!(world.deploy_by_other_tool("theirs", template(earlier.clone())));
    world.write("old.json", &template(earlier));
    let request = world.declare(present);
    let naming = |evidence| request.clone().job(|job| job.evidence = vec![evidence]);
    [
        request.clone().job(|job| job.from = Some(input("old.json"))),
        naming(Evidence::Deployment("theirs".into())),
        naming(Evidence::Series("the".into())),
    ]
}

#[test]
fn evidence_of_another_stage_deletes_nothing_unasked() {
    for (way, destroys) in [0, 1, 2].into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let world = World::default();
        let prod = json!([identity("shared"), address("ip-prod"), identity("backup")]);
        let dev = json!([identity("shared"), address("ip-dev")]);
        let request = with_evidence(&world, prod, dev)[way].clone();
        let request = if destroys { request.destroying() } else { request };
        for _ in 0..2 {
            assert!(!world.run(&request).succeeded);
            let names = world.names();
            assert!(
                ["backup", "ip-prod", "shared"].iter().all(|it| names.contains(&it.to_string()))
            );
        }
    }
}

#[test]
fn an_older_templates_values_tell_its_stage_where_no_name_does() {
    for (earlier, is_held) in [("prod", true), ("dev", false)] {
        let world = World::default();
        assert!(world.deploy_by_other_tool("main", template(json!([address("a"), address("b")]))));
        let with_env =
            |resources| template(resources).and("parameters", json!({"env": {"type": "string"}}));
        world.write("old.json", &with_env(json!([address("a"), address("b")])));
        world.write("main.json", &with_env(json!([address("a")])));
        let parameters = vec![Parameter::Value { name: "env".into(), text: earlier.into() }];
        let older = Template { parameters, ..input("old.json") };
        let request = request("main.json").with("env", "dev").job(|job| job.from = Some(older));
        assert_eq!(change(&world.plan(&request), "b").runs(), !is_held);
    }
}

#[test]
fn a_template_that_had_both_stages_may_drop_one() {
    let world = World::default();
    let both = json!([address("ip-prod"), address("ip-dev")]);
    for request in with_evidence(&world, both, json!([address("ip-prod")])) {
        assert!(change(&world.plan(&request), "ip-dev").runs());
    }
}

#[test]
fn evidence_with_nothing_in_common_needs_consent() {
    for way in 0..3 {
        let world = World::default();
        let net = json!([address("ip-net"), identity("id-net")]);
        let request = with_evidence(&world, net, json!([address("ip-app")]))[way].clone();
        assert!(!world.run(&request).succeeded);
        assert_eq!(world.names(), ["id-net", "ip-app", "ip-net"]);
        world.run(&request.deciding(Decision::Delete, id("Network/publicIPAddresses/ip-net")));
        assert_eq!(world.names(), ["id-net", "ip-app"]);
    }
}

#[test]
fn but_not_the_same_kinds_under_new_names() {
    let world = World::default();
    let (old, new) = (json!([address("a"), identity("b")]), json!([address("c"), identity("d")]));
    for request in with_evidence(&world, old, new) {
        assert!(change(&world.plan(&request), "a").runs());
    }
}

#[test]
fn an_older_template_does_not_take_what_another_templates_deployment_wrote() {
    for (deployed, expected) in [
        (json!([address("moved"), address("blog")]), &[BlockerKind::OtherOwner][..]),
        (json!([address("moved"), address("stays"), address("left-earlier")]), &[]),
        (json!([address("moved")]), &[]),
    ] {
        let world = World::default();
        let (old, new) = (json!([address("stays"), address("moved")]), json!([address("stays")]));
        let [from, ..] = with_evidence(&world, old, new);
        assert!(world.deploy_by_other_tool("other", template(deployed)));
        assert_eq!(blockers(&world.plan(&from), "moved"), expected);
    }
}

#[test]
fn a_destroy_with_no_record_goes_by_the_stage_that_was_deployed() {
    let staged = |stage: &str| {
        let declared = json!({"env": {"type": "string", "defaultValue": stage}});
        template(json!([address("a"), address("b")])).and("parameters", declared)
    };
    for name in ["main", "release"] {
        for (deployed, left) in [("prod", &["a", "b"][..]), ("dev", &[])] {
            let world = World::default();
            assert!(world.deploy_by_other_tool(name, staged(deployed)));
            world.write("main.json", &staged("dev"));
            world.run(&request("main.json").destroying());
            assert_eq!(world.names(), left, "{name} {deployed}");
        }
    }
}

#[test]
fn what_was_handed_over_before_the_first_apply_stays_although_its_deployment_is_named_again() {
    let with_series =
        |request: Request| request.job(|job| job.evidence = vec![Evidence::Series("run-".into())]);
    for is_destroyed in [false, true] {
        let world = World::default();
        let deployed = template(json!([address("ours"), address("theirs")]));
        assert!(world.deploy_by_other_tool("run-1", deployed));
        let read =
            format!("[reference('{}', '2023-05-01')]", id("Network/publicIPAddresses/theirs"));
        let outputs = json!({"theirs": {"type": "object", "value": read}});
        world.write("main.json", &template(json!([address("ours")])).and("outputs", outputs));
        world.apply(&with_series(request("main.json")));

        let next = if is_destroyed { destroy() } else { world.declare(json!([address("ours")])) };
        for _ in 0..2 {
            world.run(&with_series(next.clone()));
            assert!(world.has("Network/publicIPAddresses/theirs"));
            assert_eq!(world.has("Network/publicIPAddresses/ours"), !is_destroyed);
        }
    }
}
