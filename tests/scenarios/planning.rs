//! A plan against Azure shows real changes only, and predicts what will fail.

use armplan_format::{Action, BlockerKind, Decision, DifferenceKind, How, Plan, Request, State};
use armplan_sim::{Effect, Fault, Options, Role};
use armplan_tests::*;
use armplan_transport::{Clock, Method};
use serde_json::{Value, json};

pub fn differences<'a>(plan: &'a Plan, name: &str) -> Vec<(&'a str, DifferenceKind)> {
    let shown =
        change(plan, name).diff.iter().filter(|found| found.kind != DifferenceKind::Suppressed);
    shown.map(|found| (found.path.as_str(), found.kind)).collect()
}

pub fn edit_by_hand(world: &World, path: &str, edit: impl FnOnce(&mut Value)) {
    let mut body = world.sim.get(id(path).as_str()).unwrap();
    edit(&mut body);
    world.sim.put(id(path).as_str(), body);
}

#[test]
fn server_defaults_are_folded_and_a_dropped_property_is_a_change() {
    let world = World::default();
    world.make("ServiceBus/namespaces/bus", json!({}));
    let queue = |properties| {
        world.declare(json!([resource("ServiceBus/namespaces/bus/queues/jobs", properties)]))
    };
    world.apply(&queue(json!({"maxDeliveryCount": 3})));
    let plan = world.plan(&request("main.json"));
    assert_quiet(&plan);
    assert!(change(&plan, "jobs").diff[0].note.as_ref().unwrap().contains("neither template sets"));
    assert_eq!(
        differences(&world.plan(&queue(json!({}))), "jobs"),
        [("properties.maxDeliveryCount", DifferenceKind::Change)]
    );
}

#[test]
fn app_settings_are_listed_or_compared_with_the_last_template() {
    let world = World::default();
    let settings = |mode: &str| {
        world.declare(json!([
            site_plan(),
            site("shop"),
            resource("Web/sites/shop/config/appsettings", json!({"MODE": mode}))
                .after(&["Web/sites/shop"])
        ]))
    };
    world.apply(&settings("live"));
    assert_quiet(&world.plan(&settings("live")));
    assert_eq!(
        differences(&world.plan(&settings("Live")), "appsettings"),
        [("properties.MODE", DifferenceKind::Change)]
    );

    edit_by_hand(&world, "Web/sites/shop/config/appsettings", |body| {
        body["properties"]["ADDED"] = "hunter2-value".into()
    });
    let plan = world.plan(&settings("live"));
    assert!(
        differences(&plan, "appsettings") == [("properties.ADDED", DifferenceKind::Drift)]
            && !plan.to_json().contains("hunter2")
    );

    world.sim.set_options(Options { role: Role::Reader, ..Options::default() });
    assert!(
        change(&world.plan(&settings("live")), "appsettings")
            .reason
            .contains("compared with the last template")
    );
    assert_eq!(change(&world.plan(&settings("test")), "appsettings").action, Action::Update);
}

#[test]
fn a_principal_from_reference_is_read_live() {
    let world = World::default();
    world
        .apply(&world.declare(json!([identity("worker"), assignment(1, &principal_of("worker"))])));
    assert!(differences(&world.plan(&request("main.json")), &guid(1)).is_empty());
    let retagged = world.declare(json!([
        identity("worker").and("tags", json!({"a": "b"})),
        assignment(1, &principal_of("worker"))
    ]));
    assert_eq!(with_action(&world.plan(&retagged), Action::Update), ["worker"]);
}

#[test]
fn a_value_from_a_changing_resource_stays_unknown() {
    let world = World::default();
    let declare = |method: &str| {
        let ip = id("Network/publicIPAddresses/ip");
        let alias = json!({"target": format!("[reference('{}', '2023-05-01').ipAddress]", ip)});
        world.declare(json!([
            address("ip").and("properties", json!({"publicIPAllocationMethod": method})),
            resource("Example/aliases/www", alias)
        ]))
    };
    world.apply(&declare("Static"));
    assert_quiet(&world.plan(&declare("Static")));
    assert_eq!(
        differences(&world.plan(&declare("Dynamic")), "www"),
        [("properties.target", DifferenceKind::Pending)]
    );
}

#[test]
fn peerings_survive_and_unlisted_subnets_are_deletes() {
    let world = World::default();
    world.apply(&world.declare(json!([network("hub", &["kept", "dropped"])])));
    world.make("Network/virtualNetworks/hub/virtualNetworkPeerings/theirs", json!({}));
    assert_quiet(&world.plan(&request("main.json")));

    world.make("Network/virtualNetworks/hub/subnets/foreign", json!({}));
    let request = world.declare(json!([network("hub", &["kept"])]));
    let plan = world.plan(&request);
    assert_eq!(
        (change(&plan, "dropped").how(), blockers(&plan, "foreign")),
        (How::ByPut, vec![BlockerKind::ForeignContents])
    );
    assert!(world.carry_out(&request, &plan).unwrap_err().details[0].contains("would delete"));

    let receipt = world.apply(
        &request.deciding(Decision::Include, id("Network/virtualNetworks/hub/subnets/foreign")),
    );
    assert_eq!(
        (row(&receipt, "dropped").state, world.names()),
        (State::Deleted, ["hub", "kept", "theirs"].map(String::from).to_vec())
    );
}

#[test]
fn hundreds_of_modules_are_all_expanded_and_read_in_parallel() {
    let world = World::new(Options { latency_ms: 100, ..Options::default() });
    let inner = template(json!([address("x").and("name", "[deployment().name]")]));
    let request = world.declare(json!([module("[concat('m', copyIndex())]", json!({}), inner)
        .and("copy", json!({"name": "all", "count": 600}))]));
    let began = world.clock.now();
    assert_eq!(world.plan(&request).counts().create, 600);
    assert!(
        (world.clock.now() - began).as_secs() < 6,
        "600 reads one after another would take a simulated minute"
    );
    assert!(
        world
            .watcher
            .events
            .borrow()
            .contains(&armplan_format::Event::Reading { done: 300, total: 600 })
    );
}

fn named_at_run_time() -> Value {
    let first = template(json!([identity("worker")]))
        .and("outputs", json!({"id": {"type": "string", "value": principal_of("worker")}}));
    let grant = assignment(0, "[parameters('id')]").and("name", "[guid(parameters('id'))]");
    let second = template(json!([grant, address("beside")]))
        .and("parameters", json!({"id": {"type": "string", "minLength": 36}}));
    json!([
        module("first", json!({}), first),
        module("second", json!({"id": {"value": "[reference('first').outputs.id.value]"}}), second)
    ])
}

#[test]
fn an_assignment_named_at_run_time_is_listed_resolved_and_owned() {
    let world = World::default();
    let request = world.declare(named_at_run_time());
    assert_eq!(with_action(&world.plan(&request), Action::Create), ["worker", "?", "beside"]);
    world.apply(&request);
    assert_eq!(world.plan(&request).counts().unchanged, 3);
    world.apply(&destroy());
    assert!(world.names().is_empty());
}

#[test]
fn an_unknown_output_passes_type_checks_offline() {
    let world = World::default();
    let plan = world.plan_offline(&world.declare(named_at_run_time()));
    assert!(plan.complete && plan.counts().create == 3);
}

#[test]
fn a_duplicate_assignment_is_foretold() {
    let world = World::default();
    world.make(
        &format!("Authorization/roleAssignments/{}", guid(1)),
        assignment(1, &guid(9))["properties"].clone(),
    );
    let plan =
        world.plan(&world.declare(json!([assignment(2, &guid(9)), assignment(3, &guid(8))])));
    assert!(
        change(&plan, &guid(2)).warnings[0].message.contains(&guid(1))
            && warnings(&plan, &guid(3)).is_empty()
    );
}

#[test]
fn a_fixed_property_is_warned_of_and_never_recreated() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("store")])));
    let request = world.declare(json!([storage("store").and("location", "eastus")]));
    assert_eq!(warnings(&world.plan(&request), "store"), ["fixed-property"]);
    assert!(!world.run(&request).succeeded && world.deletes_sent().is_empty());
}

#[test]
fn a_false_module_may_read_another_false_one() {
    let world = World::default();
    let resources: Vec<Value> = named_at_run_time()
        .as_array()
        .unwrap()
        .iter()
        .map(|module| module.clone().and("condition", false))
        .collect();
    let outcome = world.outcome(&world.declare(resources.into()));
    assert!(outcome.diagnostics.is_empty() && outcome.plan.unwrap().changes.is_empty());
}

#[test]
fn a_failure_three_modules_deep_is_shown_at_its_line() {
    let world = World::default();
    world.apply(&world.declare(json!([address("old")])));
    let nested = ["c", "b", "a"]
        .iter()
        .fold(identity("deep"), |inner, name| module(name, json!({}), template(json!([inner]))));
    world.sim.inject(Fault::always(
        Method::Put,
        "/deep$",
        Effect::error(400, "QuotaExceeded", "No identities are left."),
    ));
    let receipt = world.run(&world.declare(json!([nested])));
    let [failure] = &receipt.deployments[0].errors[..] else { panic!("{}", receipt.to_json()) };
    assert_eq!(
        (failure.message.as_str(), failure.resource.as_ref().unwrap().name()),
        ("No identities are left.", "deep")
    );
    assert_eq!(
        failure.source.as_ref().unwrap().line + 1,
        world.line_of("main.json", "userAssignedIdentities")
    );
    assert!(
        failure.correlation_id.is_some()
            && row(&receipt, "old").state == State::WaitingOn
            && world.deletes_sent().is_empty()
    );
}

#[test]
fn drift_is_marked_and_case_matters_in_tag_values() {
    let world = World::default();
    let request =
        world.declare(json!([address("ip").and("tags", json!({"team": "web", "tier": "gold"}))]));
    world.apply(&request);
    edit_by_hand(&world, "Network/publicIPAddresses/ip", |body| {
        body["tags"] = json!({"TEAM": "Web", "extra": "1"})
    });
    let drift = ["tags.team", "tags.tier", "tags.extra"].map(|path| (path, DifferenceKind::Drift));
    assert_eq!(differences(&world.plan(&request), "ip"), drift);
    world.apply(&request);
    assert_quiet(&world.plan(&request));
}

#[test]
fn other_spellings_and_orders_are_folded_with_their_reasons() {
    let world = World::default();
    let ours = json!({
        "mode": "standard",
        "port": "80",
        "from": "10.0.0.1",
        "peer": id("Example/peers/A"),
        "rules": [{"name": "a", "n": 1}, {"name": "b", "n": 2}],
    });
    let theirs = json!({
        "Mode": "Standard",
        "port": 80,
        "from": "10.0.0.1/32",
        "peer": id("Example/peers/A").key(),
        "rules": [{"name": "B", "n": 2}, {"name": "a", "n": 1}],
    });
    world.make("Example/things/one", theirs);
    let plan = world.plan(
        &world
            .declare(json!([resource("Example/things/one", ours).and("location", "West Europe")])),
    );
    assert_quiet(&plan);
    assert!(change(&plan, "one").diff.iter().filter(|found| found.note.is_some()).count() >= 6);
}

#[test]
fn secrets_are_compared_where_they_can_be_and_never_shown() {
    let world = World::default();
    let server = resource(
        "Sql/servers/sql",
        json!({
            "administratorLogin": "admin",
            "administratorLoginPassword": "[parameters('password')]",
        }),
    );
    let readable = resource("Example/things/one", json!({"value": "[parameters('key')]"}));
    let secure = json!({"type": "securestring"});
    world.write(
        "main.json",
        &template(json!([server, readable]))
            .and("parameters", json!({"password": secure, "key": secure})),
    );
    assert_eq!(world.outcome(&request("main.json")).stops[0].code.as_ref(), "missing-secret");
    let with = |password: &str, key: &str| {
        request("main.json").with("password", password).with("key", key)
    };
    let receipt = world.apply(&with("hunter2-one", "hunter2-two"));

    let same = world.plan(&with("hunter2-new", "hunter2-two"));
    assert_eq!(
        differences(&same, "sql"),
        [("properties.administratorLoginPassword", DifferenceKind::Incomparable)]
    );
    assert!(same.workloads[0].deploys && !same.has_changes());
    assert!(same.warnings.iter().any(|warning| warning.code.as_ref() == "secrets-deployed"));
    let changed = world.plan(&with("hunter2-one", "hunter2-new"));
    assert_eq!(differences(&changed, "one"), [("properties.value", DifferenceKind::Change)]);

    let record =
        world.clock.run(armplan_planner::export_record(&world.client(), &group(), "main")).unwrap();
    let stored = [
        same.to_json(),
        changed.to_json(),
        receipt.to_json(),
        record,
        world.journal().unwrap().to_json(),
        world.plan(&destroy()).to_json(),
    ];
    assert!(stored.iter().all(|text| !text.contains("hunter2")));
}

#[test]
fn policy_parameters_locks_and_rights_are_warned_of() {
    let world = World::default();
    let policy = |parameters| {
        world.declare(json!([
            resource("Authorization/policyDefinitions/policy", json!({"parameters": parameters})),
            address("ip")
        ]))
    };
    world.apply(&policy(json!({"old": {"type": "String"}})));
    assert!(
        warnings(
            &world.plan(&policy(json!({"old": {"type": "String"}, "new": {"defaultValue": "a"}}))),
            "policy"
        )
        .is_empty()
    );
    world.make(
        "Network/publicIPAddresses/ip/providers/Microsoft.Authorization/locks/frozen",
        json!({"level": "ReadOnly"}),
    );
    world.sim.set_options(Options { role: Role::Contributor, ..Options::default() });
    let plan = world.plan(&policy(json!({"new": {"type": "String"}})));
    assert_eq!(
        (warnings(&plan, "policy"), warnings(&plan, "ip")),
        (vec!["missing-permission", "policy-parameters"], vec!["locked"])
    );
}

#[test]
fn a_reader_can_plan_and_writes_nothing() {
    let world = World::default();
    world.apply(&world.declare(json!([vault("keys"), storage("store")])));
    world.sim.set_options(Options { role: Role::Reader, ..Options::default() });
    world.sim.clear_log();
    assert_eq!(world.plan(&world.declare(json!([vault("keys")]))).counts().delete, 1);
    assert!(world.sim.log().iter().all(|call| call.method == Method::Get));
}

#[test]
fn the_group_providers_and_template_specs_come_from_azure() {
    let world = World::default();
    let spec = "Resources/templateSpecs/shared/versions/1";
    world.make(
        spec,
        json!({
            "mainTemplate": template(json!([
                address("from-spec").and("location", "[resourceGroup().location]"),
            ])),
        }),
    );
    let link = json!({"mode": "Incremental", "templateLink": {"id": id(spec)}});
    let tags = json!({
        "provider": "[toLower(providers('Microsoft.Web').namespace)]",
        "tenant": "[subscription().tenantId]",
    });
    let request = world.declare(json!([
        module("m", json!({}), Value::Null).and("properties", link),
        identity("own").and("tags", tags)
    ]));
    let request = request.job(|job| job.target.location = Some("a-wrong-guess".into()));
    assert!(!world.plan_offline(&request).complete);
    let plan = world.plan(&request);
    assert_eq!(change(&plan, "from-spec").body.as_ref().unwrap()["location"], LOCATION);
    assert_eq!(
        change(&plan, "own").body.as_ref().unwrap()["tags"],
        json!({"provider": "microsoft.web", "tenant": armplan_sim::TENANT})
    );
    world.apply(&request);
}

#[test]
fn validation_reports_what_arm_would_refuse() {
    let world = World::default();
    let validate = |request: &Request| {
        world.clock.run(armplan_planner::validate(&world.workspace(), request, &world.client()))
    };
    assert_eq!(validate(&world.declare(json!([storage("fine")]))), []);
    assert_eq!(validate(&world.declare(json!([storage("Not-Fine")]))).len(), 1);
    assert!(world.names().is_empty());
}

#[test]
fn a_secret_that_differs_from_the_older_templates_is_deployed() {
    let world = World::default();
    let server = |password: &str| {
        json!([resource("Sql/servers/sql", json!({"administratorLoginPassword": password}))])
    };
    world.apply(&world.declare(server("hunter2-old")));
    world.write("old.json", &template(server("hunter2-old")));
    let request =
        world.declare(server("hunter2-new")).job(|job| job.from = Some(input("old.json")));
    let plan = world.plan(&request);
    assert!(change(&plan, "sql").action == Action::Update && !plan.to_json().contains("hunter2"));
    assert_eq!(
        world.carry_out(&request, &world.plan_offline(&request)).unwrap().deployments.len(),
        1
    );
}

#[test]
fn a_run_whose_only_failure_is_its_deployments_says_so() {
    let world = World::default();
    let mut receipt = world.apply(&world.declare(json!([address("a")])));
    (receipt.succeeded, receipt.deployments[0].state) = (false, State::Failed);
    let lines = armplan_report::receipt_lines(&receipt, false, |_| None);
    assert!(lines.last().unwrap().text.starts_with("Not finished: a deployment has not"));
}
