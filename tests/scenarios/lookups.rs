//! A template that begins to look for a value which a stage does not have yet, or moves a
//! declaration behind a switch.

use armplan_format::{Request, State};
use armplan_tests::*;

const STORE: &str = "'Microsoft.Storage/storageAccounts@2023-01-01'";

fn write(world: &World, path: &str, text: &str) {
    world.files.borrow_mut().insert(path, text);
}

/// A stage whose file gives `config`, and a template with these declarations.
fn stage(world: &World, config: &str, declarations: &str) -> Request {
    write(world, "main.bicep", &format!("param config object\n{declarations}"));
    write(world, "main.bicepparam", &format!("using 'main.bicep'\nparam config = {config}"));
    request("main.bicepparam")
}

fn each_of(list: &str) -> String {
    format!("resource all {STORE} = [for name in {list}: {{ name: name }}]")
}

fn store_if(condition: &str) -> String {
    format!("resource one {STORE} = if ({condition}) {{ name: 'orders' }}")
}

#[test]
fn a_renamed_or_new_member_that_the_stage_lacks_takes_no_data_away() {
    let config = "{ stores: ['orders'], on: true }";
    for (then, now) in [
        (each_of("config.?stores ?? []"), each_of("config.?accounts ?? []")),
        (each_of("config.stores"), each_of("contains(config, 'accounts') ? config.accounts : []")),
        (each_of("config.stores"), each_of("config.?data.?accounts ?? []")),
        (store_if("true"), store_if("config.?accounts ?? false")),
        (store_if("config.on"), store_if("config.on && contains(config, 'accounts')")),
    ] {
        let world = World::default();
        world.apply(&stage(&world, config, &then));
        let main = stage(&world, config, &now);
        let plan = world.plan(&main);
        assert!(change(&plan, "orders").blockers[0].message.contains("`accounts` (it is new"));
        for _ in 0..2 {
            assert_eq!(row(&world.run(&main), "orders").state, State::Held, "{now}");
        }
        world.apply(&main.consenting(|it| it.accept_other_file = true));
        assert!(world.names().is_empty());
    }
}

#[test]
fn nor_does_a_new_switch_of_a_module() {
    let module = "module data 'data.bicep' = { name: 'data' }";
    for (parameter, condition) in
        [("wanted bool = false", "wanted"), ("wanted bool?", "wanted ?? false")]
    {
        let world = World::default();
        write(&world, "data.bicep", &store_if("true"));
        world.apply(&stage(&world, "{}", module));
        write(&world, "data.bicep", &format!("param {parameter}\n{}", store_if(condition)));
        assert_eq!(row(&world.run(&request("main.bicepparam")), "orders").state, State::Held);
    }
}

#[test]
fn a_member_that_is_taken_out_or_given_anew_is_an_ordinary_removal() {
    let then = each_of("config.?stores ?? []");
    for (config, now) in
        [("{}", then.clone()), ("{ accounts: [] }", each_of("config.?accounts ?? []"))]
    {
        let world = World::default();
        world.apply(&stage(&world, "{ stores: ['orders'] }", &then));
        world.apply(&stage(&world, config, &now));
        assert!(world.names().is_empty());
    }
}

#[test]
fn a_removal_beside_a_new_optional_member_runs() {
    let added = each_of("config.?accounts ?? []");
    let named = |list| {
        let body = "{ name: name, kind: config.?kind }";
        format!("var names = {list}\nresource some {STORE} = [for name in names: {body}]")
    };
    for (then, now) in [
        (store_if("true"), added.replace("Storage/storageAccounts", "Network/publicIPAddresses")),
        (store_if("true"), format!("{}\n{added}", store_if("false"))),
        (named("['orders', 'stock']"), format!("{}\n{added}", named("['stock']"))),
    ] {
        let world = World::default();
        world.apply(&stage(&world, "{}", &then));
        world.apply(&stage(&world, "{}", &now));
        assert!(!world.names().contains(&"orders".into()), "{now}");
    }
}

#[test]
fn a_store_that_moves_behind_a_false_condition_is_held_and_one_switched_off_in_place_is_not() {
    let module = |name: &str, condition: &str| {
        format!("module {name} 'data.bicep' = if ({condition}) {{ name: '{name}' }}")
    };
    for (then, now, is_held) in [
        (store_if("true"), module("data", "config.on"), true),
        (module("data", "true"), module("backup", "config.on"), true),
        (module("data", "true"), module("data", "config.on"), false),
        (store_if("true"), store_if("config.on"), false),
    ] {
        let world = World::default();
        write(&world, "data.bicep", &store_if("true"));
        world.apply(&stage(&world, "{ on: false }", &then));
        let main = stage(&world, "{ on: false }", &now);
        for _ in 0..2 {
            world.run(&main);
            assert_eq!(world.names() == ["orders"], is_held, "{then} {now}");
        }
    }
}

#[test]
fn a_new_word_for_the_same_value_takes_no_data_away() {
    for (condition, is_held) in [
        ("config.tier == 'production'", true),
        ("config.tier == 'Prod'", true),
        ("config.tier == 'prdo'", true),
        ("config.tier == 'live'", true),
        ("config.tier == 'prod' && config.tier == 'dev'", false),
        ("config.tier == 'prod' && config.tier == 'prod2'", false),
        ("config.tier == 'prod' && config.tier == 'Prod'", true),
        ("config.tier != 'prod'", false),
    ] {
        let world = World::default();
        world.apply(&stage(&world, "{ tier: 'prod' }", &store_if("config.tier == 'prod'")));
        world.run(&stage(&world, "{ tier: 'prod' }", &store_if(condition)));
        assert_eq!(world.names() == ["orders"], is_held, "{condition}");
    }
}

#[test]
fn a_value_that_is_edited_to_be_like_an_earlier_word_is_an_ordinary_change() {
    let (world, main) = (World::default(), store_if("config.tier == 'gold'"));
    world.apply(&stage(&world, "{ tier: 'gold' }", &main));
    world.apply(&stage(&world, "{ tier: 'goldless' }", &main));
    assert!(world.names().is_empty());
}

#[test]
fn a_member_that_is_renamed_only_where_it_is_given_takes_no_data_away() {
    let (world, main) = (World::default(), each_of("config.?stores ?? []"));
    world.apply(&stage(&world, "{ stores: ['orders'], on: true }", &main));
    let renamed = stage(&world, "{ accounts: ['orders'], on: true }", &main);
    assert!(change(&world.plan(&renamed), "orders").blockers[0].message.contains("`stores`"));
    world.run(&renamed);
    assert_eq!(world.names(), ["orders"]);
}

#[test]
fn a_member_that_is_taken_out_of_one_item_is_no_rename_whatever_the_others_have() {
    let each = format!(
        "resource all {STORE} = [for it in config.all: if (it.?on ?? false) {{ name: it.name }}]"
    );
    let others = "{ name: 'one', on: true }, { name: 'two', size: 1 }";
    let world = World::default();
    for last in ["{ name: 'three', size: 1, on: true }", "{ name: 'three', size: 1 }"] {
        world.apply(&stage(&world, &format!("{{ all: [{others}, {last}] }}"), &each));
    }
    assert_eq!(world.names(), ["one"]);
}

#[test]
fn a_table_whose_key_is_renamed_takes_no_data_away_and_another_value_does() {
    let main = store_if("config.table[?config.tier] ?? false");
    for (config, is_held) in [
        ("{ tier: 'gold', table: { premium: true } }", true),
        ("{ tier: 'basic', table: { gold: true } }", false),
    ] {
        let world = World::default();
        world.apply(&stage(&world, "{ tier: 'gold', table: { gold: true } }", &main));
        world.run(&stage(&world, config, &main));
        assert_eq!(world.names() == ["orders"], is_held, "{config}");
    }
}

#[test]
fn a_member_that_is_looked_for_in_another_object_takes_no_data_away() {
    let beside = "output logs bool = config.logs.?enabled ?? false";
    let config = "{ stores: ['orders'], sql: {}, logs: { enabled: true }, data: { on: true } }";
    for (then, now) in [
        (each_of("config.?stores ?? []"), each_of("config.sql.?stores ?? []")),
        (store_if("config.data.?on ?? false"), store_if("config.data.?enabled ?? false")),
        (store_if("contains(config.stores, 'orders')"), store_if("contains(config.stores, 'all')")),
    ] {
        let world = World::default();
        world.apply(&stage(&world, config, &format!("{then}\n{beside}")));
        world.run(&stage(&world, config, &format!("{now}\n{beside}")));
        assert_eq!(world.names(), ["orders"], "{now}");
    }
}

#[test]
fn a_member_that_leaves_as_its_object_gets_a_new_key_takes_no_data_away() {
    let main = format!(
        "resource all {STORE} = [for it in filter(config.all, it => it.?on ?? false): \
         {{ name: it.name }}]"
    );
    for (last, is_held) in [
        ("{ name: 'orders', wanted: true, size: 1 }", true),
        ("{ name: 'orders', wanted: true }", true),
        ("{ name: 'orders', features: { on: true, size: 1 } }", true),
        ("{ name: 'orders', size: 1 }", false),
        ("{ name: 'orders' }", false),
        ("", false),
    ] {
        let world = World::default();
        let others = "{ name: 'kept', on: true }\n{ name: 'never', colour: 'red' }";
        let with = |last| stage(&world, &format!("{{ all: [\n{others}\n{last}\n] }}"), &main);
        world.apply(&with("{ name: 'orders', on: true, size: 1 }"));
        world.run(&with(last));
        assert_eq!(world.names().contains(&"orders".into()), is_held, "{last}");
    }
}

#[test]
fn a_word_that_is_taken_out_of_its_list_is_an_ordinary_removal() {
    let (world, main) = (World::default(), store_if("contains(config.features, 'backup')"));
    world.apply(&stage(&world, "{ features: ['backup'] }", &main));
    world.apply(&stage(&world, "{ features: ['search'] }", &main));
    assert!(world.names().is_empty());
}
