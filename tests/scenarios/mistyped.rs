//! One slip inside an object, a list, a data file or a declaration.

use armplan_format::{Parameter, Request, State};
use armplan_planner::export_record;
use armplan_tests::*;
use serde_json::json;

const ADDRESS: &str = "'Microsoft.Network/publicIPAddresses@2023-05-01'";

/// It has the address `it` while `cfg`, which `source` declares, meets the condition.
fn switched(world: &World, source: &str, condition: &str) -> Request {
    let text = format!(
        "{source}\nresource it {ADDRESS} = if ({condition}) {{ name: 'it' }}\n\
         resource base {ADDRESS} = {{ name: 'base' }}"
    );
    world.files.borrow_mut().insert("main.bicep", text);
    request("main.bicep")
}

#[test]
fn a_slip_in_an_object_or_a_list_holds_what_it_switches_off_and_another_word_does_not() {
    let first = json!({"tier": "premium", "features": ["web", "backup"], "build": "v1"});
    for (key, value, is_held) in [
        ("tier", json!("premuim"), true),
        ("tier", json!("Premium"), true),
        ("tier", json!("premium "), true),
        ("features", json!(["web", "backup,"]), true),
        ("features", json!(["web", "bakcup"]), true),
        ("tier", json!("$TIER"), true),
        ("tier", json!("{{ tier }}"), true),
        ("tier", json!("basic"), false),
        ("features", json!(["web"]), false),
    ] {
        let world = World::default();
        let condition = "cfg.tier == 'premium' && contains(cfg.features, 'backup')";
        let request = switched(&world, "param cfg object", condition);
        world.apply(&request.clone().with("cfg", &first.to_string()));
        let next = first.clone().and(key, value).and("build", "v2").to_string();
        let request = request.with("cfg", &next);
        // The second run no longer sees the slip.
        for _ in 0..2 {
            world.run(&request);
            assert_eq!(world.names().len() == 2, is_held, "{next}");
        }
    }
}

#[test]
fn a_slip_in_a_loaded_file_holds_what_it_switches_off() {
    let world = World::default();
    let request = switched(&world, "var cfg = loadYamlContent('c.yaml')", "cfg.eu.?backup == true");
    let write = |key: &str| {
        let text = format!("us:\n  backup: true\neu:\n  {key}: true\n");
        world.files.borrow_mut().insert("c.yaml", text);
    };
    write("backup");
    world.apply(&request);
    write("bakcup");
    assert!(change(&world.plan(&request), "it").blockers[0].message.contains("`c.yaml`"));
    write("monitoring");
    assert!(change(&world.plan(&request), "it").runs());
}

#[test]
fn so_does_a_second_yaml_document_but_not_a_separator_alone() {
    let world = World::default();
    let request = switched(&world, "var on = loadYamlContent('c.yaml')", "contains(on, 'backup')");
    let write = |text| world.files.borrow_mut().insert("c.yaml", text);
    write("---\n- web\n- backup\n");
    world.apply(&request);
    write("---\n- web\n---\n- backup\n");
    assert!(change(&world.plan(&request), "it").blockers[0].message.contains("c.yaml:4"));
    write("---\n- web\n---\n");
    assert!(change(&world.plan(&request), "it").runs());
}

#[test]
fn so_does_a_slip_in_a_variable_that_a_switch_is_computed_from() {
    for (word, is_held) in [("True", true), ("ture", true), ("false", false)] {
        let world = World::default();
        switched(&world, "param backup bool", "backup");
        let values =
            "using 'main.bicep'\nparam backup = readEnvironmentVariable('BACKUP') == 'true'";
        world.files.borrow_mut().insert("main.bicepparam", values);
        let mut request = request("main.bicepparam");
        request.secrets.variables.insert("BACKUP".into(), "true".into());
        world.apply(&request);
        request.secrets.variables.insert("BACKUP".into(), word.into());
        assert_eq!(change(&world.plan(&request), "it").runs(), !is_held, "{word}");
    }
}

#[test]
fn a_value_that_comes_to_name_what_it_switches_off_holds_that_for_good() {
    let own_id = id("Network/publicIPAddresses/it");
    for (existing, is_held) in [("IT", true), (own_id.as_str(), true), ("another", false)] {
        let world = World::default();
        let request = switched(&world, "param existing string = ''", "empty(existing)");
        world.apply(&request);
        let request = request.with("existing", existing);
        for _ in 0..2 {
            assert_eq!(world.run(&request).succeeded, !is_held);
            assert_eq!(world.has("Network/publicIPAddresses/it"), is_held);
        }
    }
}

#[test]
fn the_record_notes_no_word_of_a_variable_that_the_files_do_not_have() {
    let world = World::default();
    switched(&world, "@secure()\nparam login string\nparam backup bool", "backup");
    let values = "using 'main.bicep'\nparam login = toUpper(readEnvironmentVariable('WORD'))\n\
                  param backup = readEnvironmentVariable('BACKUP') == 'true'";
    world.files.borrow_mut().insert("main.bicepparam", values);
    let mut request = request("main.bicepparam");
    request.secrets.variables.insert("WORD".into(), "swordfish".into());
    request.secrets.variables.insert("BACKUP".into(), "true".into());
    world.apply(&request);
    let record = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
    let record: serde_json::Value = record.parse().unwrap();
    let places = record["inputs"][0]["words"].as_object().unwrap();
    assert_eq!(Vec::from_iter(places.keys()), ["$BACKUP"]);
}

#[test]
fn the_record_notes_no_word_that_follows_the_name_of_a_secret() {
    let words = |value: &str| {
        let world = World::default();
        let cfg = json!({"tier": "premium", "list": [{"name": "password", "value": value}]});
        world.apply(&switched(&world, "param cfg object", "true").with("cfg", &cfg.to_string()));
        let record = world.clock.run(export_record(&world.client(), &group(), "main")).unwrap();
        assert!(!record.contains("premium"), "{record}");
        serde_json::from_str::<serde_json::Value>(&record).unwrap()["inputs"][0]["words"].clone()
    };
    assert!(words("horse")["cfg"].is_object());
    assert_eq!(words("horse"), words("staple"));
}

#[test]
fn a_child_that_stands_under_a_stray_key_is_held() {
    let world = World::default();
    let server = |key: &str| {
        let child = json!({"type": "databases", "apiVersion": "2021-11-01", "name": "orders"});
        let server =
            json!({"type": "Microsoft.Sql/servers", "apiVersion": "2021-11-01", "name": "sql"});
        let child = child.and("dependsOn", json!(["sql"]));
        world.declare(json!([server.and("location", "westeurope").and(key, json!([child]))]))
    };
    world.apply(&server("resources"));
    let plan = world.plan(&server("resource"));
    assert!(change(&plan, "orders").blockers[0].message.contains("under `resource`"));
    assert_eq!(row(&world.run(&server("resource")), "orders").state, State::Held);
}

#[test]
fn a_mistyped_wrapper_of_a_parameter_file_gets_its_spelling() {
    let world = World::default();
    world.write("p.json", &json!({"paramters": {"cfg": {"value": {}}}}));
    let mut request = switched(&world, "param cfg object", "true");
    request.inputs.jobs[0].template.as_mut().unwrap().parameters =
        vec![armplan_format::Parameter::File("p.json".into())];
    let outcome = armplan_planner::plan_offline(&world.workspace(), &request, 0);
    assert_eq!(outcome.diagnostics[0].hint.as_deref(), Some("did you mean `parameters`?"));
}

#[test]
fn a_list_that_slips_out_of_its_parameter_file_or_becomes_null_is_no_longer_given() {
    let names = json!({"value": ["web", "backup"]});
    let beside = json!({"contentVersion": "1.0.0.0", "parameters": {}, "names": names});
    for slipped in [beside, json!({"parameters": {"names": {"value": null}}})] {
        let world = World::default();
        switched(&world, "param names array = ['web']", "contains(names, 'backup')");
        let request = request("main.bicep").job(|job| {
            job.template.as_mut().unwrap().parameters = vec![Parameter::File("p.json".into())];
        });
        world.write("p.json", &json!({"parameters": {"names": names}}));
        world.apply(&request);
        world.write("p.json", &slipped);
        assert!(!change(&world.plan(&request), "it").runs(), "{slipped}");
    }
}
