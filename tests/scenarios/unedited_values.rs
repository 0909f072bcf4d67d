//! A value that changes with no edit may be a stage that no list of words knows.

use armplan_format::{Decision, Request, State};
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::{only_if, staged, with_values};

fn for_brand(brand: &str, declaration: Value) -> Value {
    only_if("parameters('brand')", brand, declaration)
}

#[test]
fn a_typed_word_that_takes_data_away_holds_all_that_it_switches_off() {
    let world = World::default();
    let (backup, probe) = (for_brand("live", storage("backup")), for_brand("live", address("ip")));
    let main = staged(&world, "main.json", json!([backup, probe, address("a"), address("b")]));
    world.apply(&main.with("brand", "live"));

    let edited = staged(&world, "main.json", json!([backup, probe, address("a")]));
    let local = edited.with("brand", "local");
    let plan = world.plan(&local);
    assert!(change(&plan, "backup").blockers[0].message.contains("`brand` (it was \"live\")"));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&local), "backup").state, State::Held);
    }
    assert_eq!(world.names(), ["a", "backup", "ip"]);
    world.run(&local.clone().deciding(Decision::Delete, id("Storage/storageAccounts/backup")));
    assert_eq!(world.names(), ["a", "ip"]);
    world.apply(&local.consenting(|it| it.accept_other_file = true));
    assert_eq!(world.names(), ["a"]);
}

#[test]
fn a_destroy_with_such_a_word_takes_nothing() {
    let world = World::default();
    let resources = json!([for_brand("live", storage("backup")), address("a")]);
    let main = staged(&world, "main.json", resources);
    world.apply(&main.clone().with("brand", "live"));
    let local = main.clone().with("brand", "local").destroying();
    assert!(change(&world.plan(&local), "a").blockers[0].message.contains("another stage"));
    world.run(&local);
    assert_eq!(world.names(), ["a", "backup"]);
    world.apply(&main.with("brand", "live").destroying());
    assert!(world.names().is_empty());
}

#[test]
fn a_typed_switch_count_or_build_and_a_word_that_takes_no_data_hold_nothing() {
    let cases = [
        ("brand", "yes", "no", storage("gone")),
        ("count", "3", "2", storage("gone")),
        ("build", "41", "42", storage("gone")),
        ("brand", "live", "local", address("gone")),
    ];
    for (name, then, now, declaration) in cases {
        let world = World::default();
        let declared = only_if(&format!("string(parameters('{name}'))"), then, declaration);
        let main = staged(&world, "main.json", json!([declared, address("a")]));
        world.apply(&main.clone().with(name, then));
        assert_eq!(world.names(), ["a", "gone"]);
        world.apply(&main.with(name, now));
        assert_eq!(world.names(), ["a"], "{name}={now}");
    }
}

#[test]
fn a_word_that_is_edited_in_its_file_is_an_ordinary_removal() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([for_brand("gold", storage("backup"))]));
    for brand in ["gold", "basic"] {
        world.apply(&with_values(
            &world,
            main.clone(),
            "p.json",
            json!({"brand": {"value": brand}}),
        ));
    }
    assert!(world.names().is_empty());
}

#[test]
fn a_further_parameter_file_takes_no_data_away_unasked() {
    let world = World::default();
    let backup = only_if("string(parameters('count'))", "3", storage("backup"));
    let main = staged(&world, "main.json", json!([backup, address("a")]));
    world.apply(&main);
    let local = with_values(&world, main.clone(), "local.json", json!({"count": {"value": 1}}));
    assert_eq!(row(&world.run(&local), "backup").state, State::Held);
    world.apply(&main);
    assert_eq!(world.names(), ["a", "backup"]);
}

#[test]
fn nor_does_one_that_comes_through_a_pipe() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([for_brand("gold", storage("backup"))]));
    for brand in ["gold", "basic"] {
        let values = json!({"brand": {"value": brand}});
        world.run(&with_values(&world, main.clone(), "/dev/fd/63", values));
    }
    assert_eq!(world.names(), ["backup"]);
}

#[test]
fn a_word_in_a_variable_takes_no_data_away_unasked_and_a_switch_there_does() {
    for (then, now, left) in
        [("live", "local", 2), ("refs/heads/main", "refs/tags/v1", 2), ("true", "false", 1)]
    {
        let world = World::default();
        let main =
            staged(&world, "main.json", json!([for_brand(then, storage("backup")), address("a")]));
        let main = with_values(&world, main, "p.json", json!({"brand": {"value": "${PROFILE}"}}));
        for word in [then, now] {
            let mut request = main.clone();
            request.inputs.fill_placeholders = true;
            request.secrets.variables.insert("PROFILE".into(), word.into());
            world.run(&request);
        }
        assert_eq!(world.names().len(), left, "{now}");
    }
}

#[test]
fn a_value_that_has_slipped_out_of_its_files_parameters_takes_no_data_away_unasked() {
    let world = World::default();
    let backup = only_if("string(parameters('count'))", "5", storage("backup"));
    let main = staged(&world, "main.json", json!([backup, address("a")]));
    let main = with_values(&world, main, "p.json", json!({"count": {"value": 5}}));
    world.apply(&main);
    world.write("p.json", &json!({"parameters": {}, "count": {"value": 5}}));
    assert_eq!(world.outcome(&main).diagnostics[0].code, "misplaced-value");
    assert_eq!(row(&world.run(&main), "backup").state, State::Held);
}

#[test]
fn a_count_that_has_become_null_takes_no_data() {
    let world = World::default();
    let declared = only_if("string(parameters('count'))", "5", storage("backup"));
    let main = staged(&world, "main.json", json!([declared, address("a")]));
    let with =
        |count| with_values(&world, main.clone(), "p.json", json!({"count": {"value": count}}));
    world.apply(&with(json!(5)));
    assert_eq!(row(&world.run(&with(Value::Null)), "backup").state, State::Held);
}

#[test]
fn a_list_that_is_typed_over_its_files_takes_no_data() {
    let world = World::default();
    let copy = json!({"name": "all", "count": "[length(parameters('names'))]"});
    let declared = storage("[parameters('names')[copyIndex()]]").and("copy", copy);
    let parameters = json!({"names": {"type": "array"}});
    world.write("main.json", &template(json!([declared])).and("parameters", parameters));
    let listed = json!({"names": {"value": ["orders", "report"]}});
    let main = with_values(&world, request("main.json"), "p.json", listed);
    world.apply(&main);
    let typed = main.with("names", r#"["report"]"#);
    assert!(change(&world.plan(&typed), "orders").blockers[0].message.contains("typed over"));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&typed), "orders").state, State::Held);
    }
}

#[test]
fn an_apply_that_was_held_does_not_clear_the_way_for_a_destroy() {
    let world = World::default();
    let resources = json!([for_brand("live", storage("backup")), storage("main"), address("a")]);
    let main = staged(&world, "main.json", resources);
    world.apply(&main.clone().with("brand", "live"));
    let local = main.clone().with("brand", "local");
    world.run(&local);
    for teardown in [local.destroying(), destroy()] {
        assert_eq!(row(&world.run(&teardown), "main").state, State::Held);
        assert_eq!(world.names(), ["a", "backup", "main"]);
    }
    let live = main.with("brand", "live");
    world.apply(&live);
    world.apply(&live.destroying());
    assert!(world.names().is_empty());
}

/// Writes a template that has one parameter, `choice`.
fn with_choice(world: &World, declared: Value, resources: Value) -> Request {
    world.write("main.json", &template(resources).and("parameters", json!({"choice": declared})));
    request("main.json")
}

#[test]
fn the_first_use_of_a_parameter_takes_no_data_away_unasked() {
    // The default, the word that keeps the data, and the word that is typed.
    for (default, kept, typed) in
        [("live", "live", Some("local")), ("prod", "prod", Some("dev")), ("dev", "prod", None)]
    {
        let world = World::default();
        world.write("main.json", &template(json!([storage("backup"), address("a")])));
        world.apply(&request("main.json"));
        let backup = only_if("parameters('choice')", kept, storage("backup"));
        let declared = json!({"type": "string", "defaultValue": default});
        let main = with_choice(&world, declared, json!([backup, address("a")]));
        let other = typed.into_iter().fold(main, |main, word| main.with("choice", word));
        for run in [other.clone().destroying(), other.clone(), other.destroying()] {
            world.run(&run);
            assert_eq!(world.names(), ["a", "backup"], "{default} {typed:?}");
        }
    }
}

#[test]
fn a_removal_beside_a_new_parameter_runs() {
    let world = World::default();
    world.write("main.json", &template(json!([storage("gone"), storage("kept")])));
    world.apply(&request("main.json"));
    let added = storage("[concat('st', parameters('choice'))]").and("condition", false);
    let main = with_choice(&world, json!({"type": "string"}), json!([storage("kept"), added]));
    world.apply(&main.with("choice", "blue"));
    assert_eq!(world.names(), ["kept"]);
}

#[test]
fn a_word_in_a_typed_object_takes_no_data_away_unasked_and_a_switch_there_does() {
    let is_wanted = "[and(equals(parameters('choice').profile, 'live'), parameters('choice').on)]";
    for (now, left) in [
        (json!({"profile": "local", "on": true}), &["a", "backup"][..]),
        (json!({"profile": "live", "on": false}), &["a"]),
    ] {
        let world = World::default();
        let resources = json!([storage("backup").and("condition", is_wanted), address("a")]);
        let main = with_choice(&world, json!({"type": "object"}), resources);
        world.apply(&main.clone().with("choice", r#"{"profile": "live", "on": true}"#));
        world.run(&main.with("choice", &now.to_string()));
        assert_eq!(world.names(), left);
    }
}

#[test]
fn a_list_that_is_typed_or_in_a_variable_takes_no_data_away_unasked() {
    let looped = |names: &str| {
        let copy = json!({"name": "all", "count": format!("[length({names})]")});
        json!([storage(&format!("[{names}[copyIndex()]]")).and("copy", copy)])
    };
    let cases = [
        ("string", "split(parameters('choice'), ',')", ["st01,st02", "st01"]),
        (
            "array",
            "map(parameters('choice'), lambda('n', concat('st0', lambdaVariables('n'))))",
            ["[1,2]", "[1]"],
        ),
        ("array", "parameters('choice')", [r#"["st01","st02"]"#, r#"["st01"]"#]),
    ];
    for (kind, names, texts) in cases {
        for is_typed in [true, false] {
            let world = World::default();
            let main = with_choice(&world, json!({"type": kind}), looped(names));
            let values = json!({"choice": {"value": "${NAMES}"}});
            let mut filled = with_values(&world, main.clone(), "p.json", values);
            filled.inputs.fill_placeholders = true;
            for text in texts {
                filled.secrets.variables.insert("NAMES".into(), text.into());
                world.run(&if is_typed {
                    main.clone().with("choice", text)
                } else {
                    filled.clone()
                });
            }
            assert_eq!(world.names(), ["st01", "st02"], "{kind}, typed: {is_typed}");
        }
    }
}

#[test]
fn a_value_that_says_that_a_store_exists_does_not_delete_it() {
    for (name, kind, then, now) in [
        ("storageExists", "bool", json!(false), json!(true)),
        ("skipData", "bool", json!(false), json!(true)),
        ("firstRun", "bool", json!(true), json!(false)),
        ("mode", "string", json!("new"), json!("existing")),
    ] {
        let world = World::default();
        let is_new = then.as_str().unwrap_or(if then == true { "True" } else { "False" });
        let store = only_if(&format!("string(parameters('{name}'))"), is_new, storage("data"));
        let declared = json!({name: {"type": kind}});
        let main = template(json!([store, address("a")])).and("parameters", declared);
        world.write("main.json", &main);
        for value in [then, now] {
            let values = json!({name: {"value": value}});
            world.run(&with_values(&world, request("main.json"), "p.json", values));
            assert_eq!(world.names(), ["a", "data"], "{name}");
        }
    }
}

#[test]
fn a_new_list_that_is_left_empty_takes_no_data_away_unasked() {
    let world = World::default();
    world.write("main.json", &template(json!([storage("orders"), address("a")])));
    world.apply(&request("main.json"));
    let copy = json!({"name": "all", "count": "[length(parameters('choice'))]"});
    let looped = storage("[parameters('choice')[copyIndex()]]").and("copy", copy);
    let declared = json!({"type": "array", "defaultValue": []});
    let main = with_choice(&world, declared, json!([looped, address("a")]));
    for _ in 0..2 {
        assert_eq!(row(&world.run(&main), "orders").state, State::Held);
    }
    world.apply(&main.with("choice", r#"["orders"]"#));
    assert_eq!(world.names(), ["a", "orders"]);
}

#[test]
fn nor_does_a_new_switch_that_is_left_at_its_default() {
    let world = World::default();
    world.write("main.json", &template(json!([storage("orders"), address("a")])));
    world.apply(&request("main.json"));
    let optional = storage("orders").and("condition", "[parameters('choice')]");
    let declared = json!({"type": "bool", "defaultValue": false});
    let main = with_choice(&world, declared, json!([optional, address("a")]));
    assert!(change(&world.plan(&main.clone().with("choice", "false")), "orders").runs());
    for _ in 0..2 {
        assert_eq!(row(&world.run(&main), "orders").state, State::Held);
    }
}

#[test]
fn nor_does_a_list_of_numbers_that_a_bicepparam_file_reads_from_a_variable() {
    let world = World::default();
    let write = |path: &str, text: &str| world.files.borrow_mut().insert(path, text);
    write(
        "main.bicep",
        "param ids array\n\
         resource all 'Microsoft.Storage/storageAccounts@2023-01-01' = \
         [for id in ids: { name: 'st${id}' }]",
    );
    write(
        "main.bicepparam",
        "using 'main.bicep'\nparam ids = json(readEnvironmentVariable('IDS'))",
    );
    for ids in ["[11,12]", "[12]"] {
        let mut main = request("main.bicepparam");
        main.secrets.variables.insert("IDS".into(), ids.into());
        world.run(&main);
        assert_eq!(world.names(), ["st11", "st12"]);
    }
}

#[test]
fn nor_does_a_typed_object_that_the_record_takes_for_a_secret() {
    for (name, kind) in [("config", "secureObject"), ("tenantKeys", "object")] {
        let world = World::default();
        let backup = only_if(&format!("parameters('{name}').profile"), "live", storage("backup"));
        let typed = |resources: Value, profile: &str| {
            let declared = json!({name: {"type": kind}});
            world.write("main.json", &template(resources).and("parameters", declared));
            request("main.json").with(name, &json!({"profile": profile}).to_string())
        };
        world.apply(&typed(json!([backup, storage("old"), address("a")]), "live"));
        world.run(&typed(json!([backup, address("a")]), "local"));
        assert_eq!(world.names(), ["a", "backup"], "{name}");
    }
}

#[test]
fn nor_does_a_parameter_file_that_is_emptied_or_no_longer_extended() {
    let main = "param backup bool = false\nparam days int = 1\noutput days int = days\n\
        resource store 'Microsoft.Storage/storageAccounts@2023-01-01' = if (backup) {\n\
        name: 'backup', location: 'westeurope'\n}";
    let (days, backup) = ("param days = 7\n", "param backup = true\n");
    for (then, now, is_held) in [
        (format!("extends 'base.bicepparam'\n{days}"), days, true),
        (format!("{backup}{days}"), "", true),
        (format!("{backup}{days}"), days, false),
    ] {
        let world = World::default();
        let write = |path: &str, text: &str| world.files.borrow_mut().insert(path, text);
        write("main.bicep", main);
        write("base.bicepparam", &format!("using none\n{backup}"));
        write("main.bicepparam", &format!("using 'main.bicep'\n{then}"));
        world.apply(&request("main.bicepparam"));
        write("main.bicepparam", &format!("using 'main.bicep'\n{now}"));
        assert_eq!(change(&world.plan(&request("main.bicepparam")), "backup").runs(), !is_held);
    }
}

#[test]
fn nor_does_any_other_new_parameter_that_is_not_given() {
    let store = "'Microsoft.Storage/storageAccounts@2023-01-01'";
    for (parameter, declaration) in [
        ("names string[]?", "[for name in names ?? []: { name: name }]"),
        ("wanted bool?", "if (wanted ?? false) { name: 'data' }"),
        ("name string?", "if (name != null) { name: name! }"),
        ("tier string = 'basic'", "if (tier == 'premium') { name: 'data' }"),
        ("config object = { on: false }", "if (config.on) { name: 'data' }"),
        ("config object?", "if (config != null) { name: 'data' }"),
    ] {
        let world = World::default();
        let write = |text: String| world.files.borrow_mut().insert("main.bicep", &text);
        write(format!("resource all {store} = {{ name: 'data' }}"));
        world.apply(&request("main.bicep"));
        write(format!("param {parameter}\nresource all {store} = {declaration}"));
        assert_eq!(row(&world.run(&request("main.bicep")), "data").state, State::Held);
    }
}

#[test]
fn nor_does_a_new_list_whose_default_is_shorter() {
    let world = World::default();
    let each = "resource all 'Microsoft.Storage/storageAccounts@2023-01-01' = \
        [for name in names: { name: name }]";
    for names in ["var names = ['orders', 'stock']", "param names array = ['orders']"] {
        world.files.borrow_mut().insert("main.bicep", format!("{names}\n{each}"));
        world.run(&request("main.bicep"));
        assert_eq!(world.names(), ["orders", "stock"]);
    }
}

#[test]
fn a_switch_that_still_says_on_in_another_spelling_takes_no_data_away() {
    for (now, is_held) in
        [("true\r", true), ("true ", true), ("\"true\"", true), ("yes", true), ("no", false)]
    {
        let world = World::default();
        let write = |path: &str, text: &str| world.files.borrow_mut().insert(path, text);
        write(
            "main.bicep",
            "param backup bool\n\
             resource it 'Microsoft.Storage/storageAccounts@2023-01-01' = if (backup) {\n\
             name: 'backup' }",
        );
        write(
            "main.bicepparam",
            "using 'main.bicep'\nparam backup = readEnvironmentVariable('BACKUP') == 'true'",
        );
        for text in ["true", now] {
            let mut main = request("main.bicepparam");
            main.secrets.variables.insert("BACKUP".into(), text.into());
            world.run(&main);
        }
        assert_eq!(world.has("Storage/storageAccounts/backup"), is_held, "{now:?}");
    }
}

#[test]
fn nor_does_one_that_is_typed() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([for_brand("true", storage("backup"))]));
    world.apply(&main.clone().with("brand", "true"));
    assert_eq!(row(&world.run(&main.with("brand", "yes")), "backup").state, State::Held);
}
