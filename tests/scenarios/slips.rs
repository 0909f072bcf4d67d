//! Edits and commands that look like a removal, and are none.

use armplan_format::{Action, BlockerKind, Decision, Parameter, Request, State};
use armplan_planner::export_record;
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::json;

const ADDRESS: &str = "'Microsoft.Network/publicIPAddresses@2023-05-01'";

fn bicep(world: &World, path: &str, text: &str) -> Request {
    world.files.borrow_mut().insert(path, text);
    request(path)
}

#[test]
fn a_resource_that_becomes_existing_in_bicep_stays_however_it_is_used() {
    let declared = format!("resource it {ADDRESS} = {{ name: 'it' }}\n");
    let existing = format!("resource it {ADDRESS} existing = {{ name: 'it' }}\n");
    let in_module = "module inner 'inner.bicep' = { name: 'inner' }".to_owned();
    let uses = ["", "output name string = it.name", "output id string = it.id"];
    let unread = format!("resource it {ADDRESS} existing = if (false) {{ name: 'it' }}");
    for text in uses.map(|it| existing.clone() + it).into_iter().chain([in_module, unread]) {
        let world = World::default();
        bicep(&world, "inner.bicep", &existing);
        bicep(&world, "old.bicep", &declared);
        world.apply(&bicep(&world, "main.bicep", &declared));

        let now = bicep(&world, "main.bicep", &text);
        let offline =
            world.plan_offline(&now.clone().job(|job| job.from = Some(input("old.bicep"))));
        assert_eq!(change(&offline, "it").action, Action::Read, "{text}");
        world.apply(&now);
        world.apply(&destroy());
        assert_eq!(world.names(), ["it"], "{text}");
    }
}

#[test]
fn a_resource_that_becomes_existing_under_a_false_condition_in_json_stays() {
    let world = World::default();
    world.apply(&world.declare(json!([address("it")])));
    let existing = json!({
        "type": "Microsoft.Network/publicIPAddresses",
        "apiVersion": "2023-05-01",
        "name": "it",
        "existing": true,
        "condition": false,
    });
    world.write("main.json", &template(json!({"it": existing})).and("languageVersion", "2.0"));
    world.apply(&request("main.json"));
    assert_eq!(world.names(), ["it"]);
}

#[test]
fn a_resource_that_is_switched_off_along_with_its_reference_is_deleted() {
    let world = World::default();
    let text = format!(
        "param on bool\nresource it {ADDRESS} = if (on) {{ name: 'it' }}\n\
         resource read {ADDRESS} existing = if (on) {{ name: 'it' }}"
    );
    let request = bicep(&world, "main.bicep", &text);
    world.apply(&request.clone().with("on", "true"));
    world.apply(&request.with("on", "false"));
    assert!(world.names().is_empty());
}

#[test]
fn a_name_that_is_pasted_over_another_holds_that_ones_delete() {
    let world = World::default();
    world.apply(&world.declare(json!([address("one"), address("two")])));
    let plan = world.plan(&world.declare(json!([address("one"), address("one")])));
    assert_eq!(blockers(&plan, "two"), [BlockerKind::NeedsConsent]);
}

#[test]
fn a_module_that_is_pasted_over_another_holds_what_that_one_declared() {
    let world = World::default();
    world.write("data.json", &template(json!([storage("data")])));
    world.write("net.json", &template(json!([address("ip")])));
    let with = |path: &str| {
        let modules =
            format!("module d '{path}' = {{ name: 'd' }}\nmodule n 'net.json' = {{ name: 'n' }}");
        bicep(&world, "main.bicep", &modules)
    };
    world.apply(&with("data.json"));
    assert_eq!(blockers(&world.plan(&with("net.json")), "data"), [BlockerKind::NeedsConsent]);

    world.write("data.json", &template(json!([address("ip"), identity("own")])));
    assert!(change(&world.plan(&with("data.json")), "data").runs());
}

#[test]
fn modules_that_all_give_one_name_hold_what_they_were_meant_to_declare() {
    let inside = |name: &str, resources| module(name, json!({}), template(resources));
    let world = World::default();
    world.apply(&world.declare(json!([storage("orders"), storage("logs"), address("gone")])));
    let extracted = ["orders", "logs"].map(|name| inside(name, json!([storage("orders")])));
    let plan = world.plan(&world.declare(json!(extracted)));
    assert_eq!(blockers(&plan, "logs"), [BlockerKind::NeedsConsent]);
    assert!(change(&plan, "gone").runs());
}

#[test]
fn a_destroy_does_not_take_what_its_template_has_replaced() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("stpr12")])));
    let next = world.declare(json!([storage("stpr13")]));
    world.run(&next);
    assert_eq!(row(&world.run(&next.destroying()), "stpr12").state, State::Held);
    assert_eq!(world.names(), ["stpr12"]);
}

#[test]
fn a_destroy_by_name_reads_the_decisions_beside_the_recorded_template() {
    let world = World::default();
    world.write("infra/main.json", &template(json!([storage("data"), address("ip")])));
    world.apply(&request("infra/main.json"));
    let protect = json!({"version": 1, "protect": [id("Storage/storageAccounts/data")]});
    world.write("infra/armplan.decisions.json", &protect);
    world.apply(&destroy());
    assert_eq!(world.names(), ["data"]);
}

#[test]
fn another_stages_env_file_or_an_unset_variable_holds_a_switch() {
    for (file, value) in [(Some("dev.env"), Some("false")), (Some("prod.env"), None)] {
        let world = World::default();
        let resource = format!("param on bool\nresource it {ADDRESS} = if (on) {{ name: 'it' }}");
        bicep(&world, "main.bicep", &resource);
        let parameters =
            "using 'main.bicep'\nparam on = bool(readEnvironmentVariable('ON', 'false'))";
        let with = |file: Option<&str>, value: Option<&str>| {
            let mut request = bicep(&world, "main.bicepparam", parameters);
            request.inputs.env_file = file.map(str::to_owned);
            request.secrets.variables.extend(value.map(|it| ("ON".into(), it.into())));
            request
        };
        world.apply(&with(Some("prod.env"), Some("true")));
        assert!(change(&world.plan(&with(Some("prod.env"), Some("false"))), "it").runs());
        let said = world.plan(&with(file, value)).to_json();
        assert_eq!(said.contains("ON, now empty, unset or no longer used"), value.is_none());
        assert_eq!(row(&world.run(&with(file, value)), "it").state, State::Held);
    }
}

#[test]
fn a_value_that_becomes_secure_leaves_the_record_with_no_deployment() {
    let world = World::default();
    let text =
        format!("param word string\nresource it {ADDRESS} = {{ name: 'it', tags: {{ a: word }} }}");
    world.apply(&bicep(&world, "main.bicep", &text).with("word", "Zq7hunter2Xy"));
    let secure = bicep(&world, "main.bicep", &format!("@secure()\n{text}"));
    world.apply(&secure.with("word", "Zq7hunter2Xy"));
    let record = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    assert!(!record.contains("Zq7hunter2Xy"), "{record}");
}

#[test]
fn a_mistyped_word_holds_what_it_switches_off_and_another_word_does_not() {
    let slips = ["Premium", "premuim", "\"premium\"", "$TIER", "%TIER%", "${{ vars.TIER }}"];
    for (word, runs) in slips.map(|word| (word, false)).into_iter().chain([("basic", true)]) {
        let world = World::default();
        let text = format!(
            "param tier string\nresource it {ADDRESS} = if (tier == 'premium') {{ name: 'it' }}"
        );
        let request = bicep(&world, "main.bicep", &text);
        world.apply(&request.clone().with("tier", "premium"));
        assert_eq!(change(&world.plan(&request.with("tier", word)), "it").runs(), runs, "{word}");
    }
}

#[test]
fn an_emptied_data_file_holds_what_came_from_it() {
    let world = World::default();
    let names = "filter(split(loadTextContent('names.txt'), ','), it => !empty(it))";
    let text = format!("resource all {ADDRESS} = [for name in {names}: {{ name: name }}]");
    let with = |names: &str| {
        bicep(&world, "names.txt", names);
        bicep(&world, "main.bicep", &text)
    };
    world.apply(&with("acme,bolt,core"));
    world.apply(&with("acme,bolt"));
    world.run(&with(""));
    assert_eq!(world.names(), ["acme", "bolt"]);

    // A file that has always been empty holds nothing.
    let world = World::default();
    bicep(&world, "names.txt", "");
    world.apply(&bicep(
        &world,
        "main.bicep",
        &format!(
            "{text}\nresource a {ADDRESS} = {{ name: 'a' }}\nresource b {ADDRESS} = {{ name: 'b' }}"
        ),
    ));
    world.apply(&bicep(&world, "main.bicep", &text));
    assert!(world.names().is_empty());
}

#[test]
fn a_second_new_name_is_still_a_replacement() {
    let world = World::default();
    let with = |name: &str| world.declare(json!([storage("base"), storage(name)]));
    world.apply(&with("orders"));
    world.run(&with("ordrs"));
    assert_eq!(blockers(&world.plan(&with("order")), "orders"), [BlockerKind::NeedsConsent]);
}

#[test]
fn a_setting_that_is_named_like_a_token_is_hidden_without_being_marked() {
    let world = World::default();
    let settings = json!([{"name": "API_TOKEN", "value": "Zq7hunter2Xy"}]);
    let site = resource("Web/sites/shop", json!({"siteConfig": {"appSettings": settings}}));
    assert!(!world.plan_offline(&world.declare(json!([site]))).to_json().contains("Zq7"));
}

#[test]
fn a_stage_inside_an_object_or_a_tag_holds_what_it_switches_off() {
    let from_parameter = ("param config object", "{}");
    let from_file = ("var config = loadJsonContent('config.json')", "{ env: config.app.env }");
    for (config, tags) in [from_parameter, from_file] {
        let world = World::default();
        let text = format!(
            "{config}\nresource both {ADDRESS} = {{ name: 'both', tags: {tags} }}\n\
             resource it {ADDRESS} = if (config.app.env == 'prod' && config.on) {{ name: 'it' }}"
        );
        let with = |env: &str, on: bool| {
            let value = json!({"app": {"env": env}, "on": on});
            world.write("config.json", &value);
            let request = bicep(&world, "main.bicep", &text);
            let is_parameter = config.starts_with("param");
            if is_parameter { request.with("config", &value.to_string()) } else { request }
        };
        world.apply(&with("prod", true));
        assert!(change(&world.plan(&with("prod", false)), "it").runs(), "{config}");
        for _ in 0..2 {
            assert_eq!(row(&world.run(&with("dev", true)), "it").state, State::Held, "{config}");
        }
    }
}

#[test]
fn a_detach_outlasts_a_deployment_that_fails() {
    let world = World::default();
    world.apply(&world.declare(json!([address("keep")])));
    let next = world.declare(json!([address("new")]));
    let refusal =
        Effect::Error { status: 400, code: "QuotaExceeded".into(), message: "No.".into() };
    world.sim.inject(Fault::once(Method::Put, "/new$", refusal));
    let detaching = next.clone().deciding(Decision::Detach, id("Network/publicIPAddresses/keep"));
    assert_eq!(row(&world.run(&detaching), "new").state, State::Failed);

    assert_eq!(row(&world.apply(&next), "keep").state, State::Detached);
    assert_eq!(world.names(), ["keep", "new"]);
}

#[test]
fn a_mistyped_existing_holds_the_resource_that_it_was_to_hand_over() {
    let existing = [
        ("name: 'ordres'", false),
        ("name: 'orders', scope: resourceGroup('rg-test')", false),
        ("name: 'unrelated'", true),
        ("name: 'orders2'", true),
    ];
    for (members, runs) in existing {
        let world = World::default();
        world.make("Network/publicIPAddresses/orders2", json!({}));
        let declared = format!("resource it {ADDRESS} = {{ name: 'orders' }}");
        world.apply(&bicep(&world, "main.bicep", &declared));
        let text = format!("resource it {ADDRESS} existing = {{ {members} }}");
        let plan = world.plan(&bicep(&world, "main.bicep", &text));
        assert_eq!(plan.changes.iter().any(|change| change.runs()), runs, "{members}");
    }
}

#[test]
fn a_consent_in_a_file_is_not_for_a_later_resource_of_that_name() {
    let world = World::default();
    let with = |name: &str| world.declare(json!([storage("base"), storage(name)]));
    let orders = id("Storage/storageAccounts/orders");
    world.apply(&with("orders"));
    world.write("armplan.decisions.json", &json!({"version": 1, "delete": [orders]}));
    world.apply(&with("sales"));
    world.apply(&with("orders").deciding(Decision::Delete, id("Storage/storageAccounts/sales")));

    assert_eq!(row(&world.run(&with("ordrs")), "orders").state, State::Held);
    world.apply(&with("ordrs").deciding(Decision::Delete, orders));
    assert_eq!(world.names(), ["base", "ordrs"]);
}

#[test]
fn a_mistyped_member_holds_what_it_switches_off_and_a_shorter_list_does_not() {
    let text = format!(
        "param config object\n\
         resource all {ADDRESS} = [for name in config.app.?ips ?? []: {{ name: name }}]"
    );
    for (app, runs) in [(json!({"ip": ["a", "b"]}), false), (json!({"ips": ["a"]}), true)] {
        let world = World::default();
        let with = |app: &serde_json::Value| {
            bicep(&world, "main.bicep", &text).with("config", &json!({"app": app}).to_string())
        };
        world.apply(&with(&json!({"ips": ["a", "b"]})));
        assert_eq!(change(&world.plan(&with(&app)), "b").runs(), runs, "{app}");
    }
}

#[test]
fn a_suggested_workload_name_has_no_spaces_around_it() {
    let world = World::default();
    let text =
        format!("param env string\nresource it {ADDRESS} = if (env == 'prod') {{ name: 'it' }}");
    let request = bicep(&world, "main.bicep", &text);
    world.apply(&request.clone().with("env", "prod"));
    assert!(world.plan(&request.with("env", "dev ")).to_json().contains("\"main-dev\""));
}

#[test]
fn a_key_that_is_repeated_holds_the_deletes_and_names_its_place() {
    let all = format!("resource all {ADDRESS} = [for name in names: {{ name: name }}]");
    let looping = |data: &str| format!("var data = {data}\nvar names = data.names\n{all}");
    let from_parameter = format!("param names array\n{all}");
    let (a, b) = (address("a"), address("b"));
    let json = (r#"{"names": ["a", "b"]}"#, "{\"names\": [\"a\"],\n\"names\": [\"b\"]}");
    for (template, file, (sound, repeating)) in [
        (looping("loadJsonContent('list.json')"), "list.json", json),
        (looping("json(loadTextContent('list.json'))"), "list.json", json),
        (format!("var names = loadJsonContent('list.json').names\n{all}"), "list.json", json),
        (
            looping("loadYamlContent('list.yaml')"),
            "list.yaml",
            ("names: [a, b]", "names: [a]\nnames: [b]"),
        ),
        (
            all.replace("in names", "in loadYamlContent('list.yaml').names"),
            "list.yaml",
            ("names: [a, b]", "names: [a]\nnames: [b]"),
        ),
        (
            from_parameter,
            "values.json",
            (
                r#"{"names": {"value": ["a", "b"]}}"#,
                "{\"names\": {\"value\": [\"a\"]},\n\"names\": {\"value\": [\"b\"]}}",
            ),
        ),
        (
            "module inner 'inner.json' = { name: 'inner' }".into(),
            "inner.json",
            (
                &format!("{{\"resources\": [{a}, {b}]}}"),
                &format!("{{\"resources\": [{a}],\n\"resources\": [{b}]}}"),
            ),
        ),
    ] {
        let world = World::default();
        let main = bicep(&world, "main.bicep", &template).job(|job| {
            let values = (file == "values.json").then(|| Parameter::File(file.into()));
            job.template.as_mut().unwrap().parameters.extend(values);
        });
        world.files.borrow_mut().insert(file, sound);
        world.apply(&main);

        world.files.borrow_mut().insert(file, repeating);
        let plan = world.plan(&main);
        assert_eq!(blockers(&plan, "a"), [BlockerKind::NeedsConsent], "{template}");
        let message = &change(&plan, "a").blockers[0].message;
        assert!(message.contains(&format!("{file}:2:1")), "{message}");
        for _ in 0..2 {
            assert_eq!(row(&world.run(&main), "a").state, State::Held);
        }
        world.apply(&main.deciding(Decision::Delete, id("Network/publicIPAddresses/a")));
        assert_eq!(world.names(), ["b"]);
    }
}

#[test]
fn a_key_that_was_repeated_before_holds_nothing() {
    let world = World::default();
    let write = |path: &str, resources: serde_json::Value| {
        let text = format!(r#"{{"variables": {{"x": 1, "x": 2}}, "resources": {resources}}}"#);
        world.files.borrow_mut().insert(path, text);
        request(path)
    };
    write("old.json", json!([address("a"), address("b")]));
    world.apply(&write("main.json", json!([address("a"), address("b")])));
    let main = write("main.json", json!([address("b")]));
    let offline = world.plan_offline(&main.clone().job(|job| job.from = Some(input("old.json"))));
    assert_eq!(blockers(&offline, "a"), []);
    world.apply(&main);
    assert_eq!(world.names(), ["b"]);
}

#[test]
fn an_existing_of_a_mistyped_type_holds_the_resource_of_that_name() {
    for mistyped in ["Microsoft.Network/publicIPAddress", "Microsoft.Network/publicIPPrefixes"] {
        let world = World::default();
        world.apply(&bicep(
            &world,
            "main.bicep",
            &format!("resource it {ADDRESS} = {{ name: 'it' }}"),
        ));
        let text = format!("resource it '{mistyped}@2023-05-01' existing = {{ name: 'it' }}");
        let plan = world.plan(&bicep(&world, "main.bicep", &text));
        let delete = plan.changes.iter().find(|change| change.action == Action::Delete).unwrap();
        assert_eq!(delete.blockers[0].kind, BlockerKind::NeedsConsent, "{mistyped}");
    }
}

#[test]
fn a_decision_to_keep_a_namesake_under_another_parent_or_type_stops_the_apply() {
    let world = World::default();
    world.apply(&world.declare(json!([address("kept"), address("orders")])));
    for path in
        ["Microsoft.Sql/servers/orders", "Microsoft.Network/other/x/publicIPAddresses/orders"]
    {
        let mut request = world.declare(json!([address("kept")]));
        let id = format!("{}/providers/{path}", group()).parse().unwrap();
        request.consents.decisions.add(Decision::Detach, id);
        assert!(world.carry_out(&request, &world.plan(&request)).is_err(), "{path}");
    }
    assert_eq!(world.names(), ["kept", "orders"]);
}

#[test]
fn a_plan_that_has_been_carried_out_does_not_delete_what_was_made_again() {
    let world = World::default();
    let deploy = world.declare(json!([address("it")]));
    world.apply(&deploy);
    let plan = world.plan(&destroy());
    assert!(world.carry_out(&destroy(), &plan).unwrap().succeeded);
    world.apply(&deploy);
    let refusal = world.carry_out(&destroy(), &plan).unwrap_err().to_string();
    assert!(refusal.contains("made again"), "{refusal}");
    assert_eq!(world.names(), ["it"]);
}

#[test]
fn a_store_that_becomes_existing_under_quite_another_name_is_held() {
    let store = "resource it 'Microsoft.Storage/storageAccounts@2023-01-01'";
    let user = |name: &str| {
        format!("resource ip {ADDRESS} = {{ name: 'ip', tags: {{ store: {name} }} }}\n")
    };
    for (named_before, runs) in [("it.name", false), ("'central'", true)] {
        let world = World::default();
        let declared = format!("{}{store} = {{ name: 'stshop' }}", user(named_before));
        world.apply(&bicep(&world, "main.bicep", &declared));
        let existing = format!("{}{store} existing = {{ name: 'central' }}", user("it.name"));
        let plan = world.plan(&bicep(&world, "main.bicep", &existing));
        assert_eq!(change(&plan, "stshop").runs(), runs, "{named_before}");
    }
}

#[test]
fn a_store_that_becomes_existing_under_a_name_that_is_not_given_is_held() {
    let store = "resource it 'Microsoft.Storage/storageAccounts@2023-01-01'";
    let other = format!("resource ip {ADDRESS} = {{ name: 'ip' }}\n");
    for condition in ["", "if (!empty(account))"] {
        let world = World::default();
        world.apply(&bicep(
            &world,
            "main.bicep",
            &format!("{other}{store} = {{ name: 'stshop' }}"),
        ));
        let existing = format!("{store} existing = {condition} {{ name: account }}");
        let now =
            bicep(&world, "main.bicep", &format!("param account string = ''\n{other}{existing}"));
        for _ in 0..2 {
            assert_eq!(row(&world.run(&now), "stshop").state, State::Held, "{condition}");
        }
        world.apply(&now.with("account", "stshop"));
        assert_eq!(world.names(), ["ip", "stshop"]);
    }
}
