//! The five failures that the product exists for.

use armplan_format::{Action, BlockerKind, Decision, Evidence, How, Job, Request, State};
use armplan_sim::{Effect, Fault, Options};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

fn preview_stage(world: &World) -> Request {
    let optional = |declared: Value| declared.and("condition", "[parameters('preview')]");
    let mut resources = vec![
        site_plan(),
        vault("keys"),
        resource("Network/dnsZones/shop.example", json!({})),
        resource("Cdn/profiles/door", json!({})),
    ];
    for name in ["north", "south"] {
        let (site_path, origins) =
            (format!("Web/sites/{name}"), format!("Cdn/profiles/door/originGroups/{name}-origins"));
        resources.extend(
            [
                site(name),
                resource(
                    &format!("KeyVault/vaults/keys/secrets/{name}-key"),
                    json!({"value": "s3cret-value"}),
                )
                .after(&["KeyVault/vaults/keys"]),
                resource(
                    &format!("Network/dnsZones/shop.example/CNAME/{name}-alias"),
                    json!({"TTL": 60}),
                )
                .after(&["Network/dnsZones/shop.example", &site_path]),
                resource(&origins, json!({})).after(&["Cdn/profiles/door"]),
                identity(&format!("{name}-identity")),
            ]
            .map(optional),
        );
        let site = resources.iter_mut().find(|declared| declared["name"] == name).unwrap();
        site["identity"] = json!({
            "type": "UserAssigned",
            "userAssignedIdentities": {
                id(&format!("ManagedIdentity/userAssignedIdentities/{name}-identity")).as_str(): {},
            },
        });
    }
    world.write(
        "main.json",
        &template(resources.into()).and("parameters", json!({"preview": {"type": "bool"}})),
    );
    request("main.json")
}

#[test]
fn a_flag_turned_off_deletes_all_it_can_and_explains_the_rest() {
    let world = World::default();
    let request = preview_stage(&world);
    world.apply(&request.clone().with("preview", "true"));
    world.sim.remove(id("Network/dnsZones/shop.example/CNAME/south-alias").as_str());
    world.sim.inject(Fault::always(
        Method::Delete,
        "/sites/north$",
        Effect::error(409, "Conflict", "A backup holds this site."),
    ));

    let off = request.with("preview", "false");
    let plan = world.plan(&off);
    assert_eq!(change(&plan, "north").reason, "condition is now false");
    assert_eq!(
        change(&plan, "north").source.as_ref().unwrap().line,
        world.line_of("main.json", "\"condition\"")
    );
    assert_eq!(with_action(&plan, Action::Detach), ["north-key", "south-key"]);
    assert!(
        change(&plan, "north-key")
            .reason
            .contains("az keyvault secret delete --vault-name keys --name north-key")
    );

    let receipt = world.carry_out(&off, &plan).unwrap();
    let failure = row(&receipt, "north").error.as_ref().unwrap();
    assert_eq!(failure.message, "A backup holds this site.");
    assert!(failure.correlation_id.is_some() && failure.hint.is_some() && !receipt.succeeded);
    assert_eq!(row(&receipt, "north-identity").waiting_on, Some(id("Web/sites/north")));
    assert_eq!(row(&receipt, "south-alias").state, State::AlreadyGone);
    assert!(row(&receipt, "north-key").message.as_ref().unwrap().contains("stays live"));
    assert_eq!(
        world.names(),
        [
            "@",
            "@",
            "door",
            "keys",
            "north",
            "north-identity",
            "north-key",
            "plan",
            "shop.example",
            "south-key"
        ]
    );

    world.sim.clear_faults();
    world.sim.clear_log();
    world.apply(&off);
    assert_eq!(world.deletes_sent(), ["north", "north-identity"]);
    assert_quiet(&world.plan(&off));
}

fn alert(name: &str, workspace: &str) -> Value {
    let workspace_type = "Microsoft.OperationalInsights/workspaces";
    let rule = json!({
        "scopes": [id(&format!("OperationalInsights/workspaces/{workspace}"))],
        "description": "[reference('logs').customerId]",
    });
    let logs = json!({
        "existing": true,
        "type": workspace_type,
        "apiVersion": "2022-10-01",
        "name": workspace,
    });
    template(json!({
        "logs": logs,
        "rule": resource(&format!("Insights/scheduledQueryRules/{name}"), rule),
    }))
    .and("languageVersion", "2.0")
}

#[test]
fn a_referenced_workspace_is_never_deleted() {
    let world = World::default();
    for name in ["first", "second"] {
        world.make(&format!("OperationalInsights/workspaces/{name}"), json!({}));
    }
    let request = request("main.json");
    world.write("main.json", &alert("errors", "first"));
    assert_eq!(with_action(&world.plan(&request), Action::Read), ["first"]);
    world.apply(&request);

    world.write("main.json", &alert("errors", "second"));
    let plan = world.plan(&request);
    assert_eq!(
        (with_action(&plan, Action::Read), warnings(&plan, "errors")),
        (vec!["second"], vec!["fixed-property"])
    );
    assert!(!world.run(&request).succeeded);

    world.write("main.json", &alert("errors-2", "second"));
    assert_eq!(with_action(&world.plan(&request), Action::Read), ["second"]);
    world.apply(&request);
    world.apply(&destroy());
    assert_eq!(world.deletes_sent(), ["errors", "errors-2"]);
    assert_eq!(world.names(), ["first", "second"]);
}

#[test]
fn a_workspace_that_a_failed_stack_lists_is_never_deleted() {
    let world = World::default();
    for name in ["first", "second"] {
        world.make(&format!("OperationalInsights/workspaces/{name}"), json!({}));
    }
    crate::stacks::put_stack(&world, "alerts", alert("errors", "first"), "none");
    let listed = crate::stacks::put_stack(&world, "alerts", alert("errors", "second"), "none");
    assert!(
        listed.contains(&id("OperationalInsights/workspaces/second")),
        "the simulator should show the stack's fault"
    );

    world.apply(&destroy().job(|job| job.evidence = vec![Evidence::Stack("alerts".into())]));
    assert_eq!(world.names(), ["first", "second"]);
}

#[test]
fn a_lock_on_our_resource_is_a_named_blocker() {
    let world = World::default();
    world.apply(&world.declare(json!([address("front"), address("back")])));
    world.make(
        "Network/publicIPAddresses/front/providers/Microsoft.Authorization/locks/hands-off",
        json!({"level": "CanNotDelete"}),
    );
    let plan = world.plan(&destroy());
    assert_eq!(blockers(&plan, "front"), [BlockerKind::Lock]);
    assert!(change(&plan, "front").blockers[0].message.contains("hands-off"));
    assert_eq!(row(&world.run(&destroy()), "front").state, State::Blocked);
    assert_eq!(world.deletes_sent(), ["back"]);
}

/// The second module's names depend on the first one's outputs, one of which is known only at run
/// time.
fn chained_modules() -> Value {
    let outputs = json!({
        "name": {"type": "string", "value": "worker"},
        "principal": {"type": "string", "value": principal_of("worker")},
    });
    let inner = json!([
        resource("ServiceBus/namespaces/bus", json!({}))
            .and("name", "[concat(parameters('name'), '-bus')]")
            .and("tags", json!({"for": "[parameters('principal')]"})),
        resource("ServiceBus/namespaces/worker-bus/queues/jobs", json!({}))
            .after(&["ServiceBus/namespaces/worker-bus"]),
    ]);
    let from_first =
        |output: &str| json!({"value": format!("[reference('first').outputs.{output}.value]")});
    let declared = json!({"name": {"type": "string"}, "principal": {"type": "string"}});
    template(json!([
        module(
            "first",
            json!({}),
            template(json!([identity("worker"), address("moved")])).and("outputs", outputs)
        ),
        module(
            "second",
            json!({"name": from_first("name"), "principal": from_first("principal")}),
            template(inner).and("parameters", declared)
        ),
    ]))
}

#[test]
fn a_deleted_file_deletes_its_resources_but_not_one_that_moved() {
    let world = World::default();
    world.write("main.json", &chained_modules());
    world.apply(&request("main.json"));
    world.write("other.json", &template(json!([address("moved")])));
    let mut both = request("other.json").named("other");
    both.inputs.jobs.push(Job {
        from: Some(input("main.json")),
        target: target(),
        ..Job::default()
    });

    let offline = world.plan_offline(&both);
    assert_eq!(with_action(&offline, Action::Delete), ["jobs", "worker-bus", "worker"]);
    assert_eq!(with_action(&offline, Action::Unchanged), ["moved"]);
    world.apply(&both);
    assert_eq!(world.names(), ["moved"]);
    world.apply(&destroy().named("other"));
    assert!(
        world.names().is_empty(),
        "the other workload should have taken the address over as its own"
    );
}

#[test]
fn what_must_be_absent_is_deleted_if_there_and_nothing_if_not() {
    let world = World::default();
    world.make("Network/publicIPAddresses/by-id", json!({}));
    world.make("Network/publicIPAddresses/by-template", json!({}));
    world.write("gone.json", &template(json!([address("by-template"), address("never-there")])));
    let mut request = world
        .declare(json!([identity("kept")]))
        .deciding(Decision::Absent, id("Network/publicIPAddresses/by-id"));
    request.consents.decisions.absent_templates.push(input("gone.json"));
    assert_eq!(with_action(&world.plan(&request), Action::Delete), ["by-template", "by-id"]);
    world.apply(&request);
    assert_eq!(world.names(), ["kept"]);
    assert_quiet(&world.plan(&request));

    let mut alone = destroy().named("retired");
    alone.consents.decisions.absent_templates.push(input("gone.json"));
    world.apply(&alone);
}

#[test]
fn a_retired_template_in_a_file_that_is_found_does_not_mean_a_namesake() {
    let world = World::default();
    world.make("Network/publicIPAddresses/theirs", json!({}));
    world.deploy_by_other_tool("old", template(json!([address("ours")])));
    world.write("gone.json", &template(json!([address("ours"), address("theirs")])));
    let decisions = json!({"version": 1, "absentTemplates": [{"entry": "gone.json"}]});
    world.write("armplan.decisions.json", &decisions);
    let request = world.declare(json!([identity("kept")]));
    assert_eq!(row(&world.run(&request), "theirs").state, State::Held);
    assert_eq!(world.names(), ["kept", "theirs"]);
    world.apply(&request.deciding(Decision::Delete, id("Network/publicIPAddresses/theirs")));
    assert_eq!(world.names(), ["kept"]);
}

/// The machine's `dependsOn` omits the second card.
fn appliance(world: &World) -> Value {
    let subnet = format!(
        "{}/resourceGroups/rg-demo/providers/Microsoft.Network/virtualNetworks/shared/subnets/\
         inside",
        subscription()
    );
    world.sim.put(&subnet, json!({"properties": {"addressPrefix": "10.0.0.0/24"}}));
    world.pass(5);
    let card = |name: &str, address: Value| {
        let configuration = json!({
            "name": "main",
            "properties": {"subnet": {"id": subnet}, "publicIPAddress": address},
        });
        resource(
            &format!("Network/networkInterfaces/{name}"),
            json!({"ipConfigurations": [configuration]}),
        )
    };
    let cards = ["outer", "inner"]
        .map(|name| json!({"id": id(&format!("Network/networkInterfaces/{name}"))}));
    template(json!([
        address("ip"),
        card("outer", json!({"id": id("Network/publicIPAddresses/ip")}))
            .after(&["Network/publicIPAddresses/ip"]),
        card("inner", Value::Null),
        resource(
            "Compute/virtualMachines/firewall",
            json!({"networkProfile": {"networkInterfaces": cards}})
        )
        .after(&["Network/networkInterfaces/outer"]),
    ]))
}

/// Azure made that on the side, and it is deleted only on request.
fn only_the_disk_is_left(world: &World) -> bool {
    world.names().iter().all(|name| name.starts_with("firewall_OsDisk"))
}

fn out_of_cores() -> Fault {
    Fault::once(
        Method::Put,
        "/virtualMachines/firewall$",
        Effect::async_error(409, "QuotaExceeded", "No cores are left."),
    )
}

#[test]
fn a_failed_deployment_is_destroyed_from_its_operations_or_its_template() {
    for (by_operations, by_template) in [(true, false), (false, true), (true, true)] {
        let world = World::default();
        world.write("main.json", &appliance(&world));
        world.sim.inject(out_of_cores());
        assert!(!world.deploy_by_other_tool(
            if by_operations { "main" } else { "elsewhere" },
            appliance(&world)
        ));

        let request = destroy().job(|job| job.template = by_template.then(|| input("main.json")));
        let plan = world.plan(&request);
        assert_order(&with_action(&plan, Action::Delete), &["firewall", "outer", "ip"]);
        assert_order(&with_action(&plan, Action::Delete), &["firewall", "inner"]);
        world.apply(&request);
        assert!(
            only_the_disk_is_left(&world) && world.sim.ids().iter().any(|id| id.name() == "inside")
        );
    }
}

#[test]
fn deploying_again_after_a_failure_just_works() {
    let world = World::default();
    world.write("main.json", &appliance(&world));
    world.sim.inject(out_of_cores());
    assert_eq!(row(&world.run(&request("main.json")), "firewall").state, State::Failed);
    world.apply(&request("main.json"));
    world.apply(&destroy());
    assert!(only_the_disk_is_left(&world));
}

fn with_children() -> Value {
    json!([
        site_plan(),
        site("shop"),
        resource("DBforPostgreSQL/flexibleServers/db", json!({})),
        resource("Web/sites/shop/config/web", json!({"alwaysOn": true})).after(&["Web/sites/shop"]),
        resource("DBforPostgreSQL/flexibleServers/db/firewallRules/office", json!({}))
            .after(&["DBforPostgreSQL/flexibleServers/db"]),
    ])
}

#[test]
fn a_setting_is_detached_and_a_child_is_deleted() {
    let world = World::default();
    world.apply(&world.declare(with_children()));
    let request = world.declare(with_children().as_array().unwrap()[..3].into());
    assert!(
        change(&world.plan(&request), "web")
            .reason
            .ends_with("a setting of the site; its values stay")
    );
    world.apply(&request);
    assert_eq!(world.deletes_sent(), ["office"]);
}

#[test]
fn children_are_destroyed_with_whichever_api_version_works() {
    let pinned = [(
        "Microsoft.DBforPostgreSQL/flexibleServers/firewallRules".to_owned(),
        vec!["2017-12-01".to_owned()],
    )];
    let world = World::default();
    assert!(world.deploy_by_other_tool("main", template(with_children())));
    world.sim.set_options(Options { api_versions: pinned.into(), ..Options::default() });

    let request = destroy().deciding(Decision::Delete, id("DBforPostgreSQL/flexibleServers/db"));
    assert_eq!(change(&world.plan(&request), "web").how(), How::WithParent);
    let receipt = world.apply(&request);
    assert_eq!(
        (row(&receipt, "web").state, row(&receipt, "office").state),
        (State::Deleted, State::Deleted)
    );
    assert!(world.names().is_empty() && !world.deletes_sent().contains(&"web".into()));
}

#[test]
fn a_reply_in_markup_is_an_error_with_its_status_and_an_excerpt() {
    let world = World::default();
    world.apply(&world.declare(json!([resource("Example/things/odd", json!({}))])));
    world.sim.inject(Fault::always(Method::Delete, "/odd$", Effect::Markup { status: 400 }));
    let message = row(&world.run(&destroy()), "odd").error.clone().unwrap().message;
    assert!(message.starts_with("HTTP 400 with a reply that is not JSON: <"), "{message}");
}
