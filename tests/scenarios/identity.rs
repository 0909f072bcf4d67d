//! A workload's name is no identity: another project or stage may arrive under it.

use armplan_format::{Action, BlockerKind, Decision, Parameter, Remedy, Request, State};
use armplan_tests::*;
use serde_json::{Value, json};

/// Writes a template whose resources can use the parameters `env`, `brand`, `build` and `count`.
pub(crate) fn staged(world: &World, path: &str, resources: Value) -> Request {
    let parameters = json!({
        "env": {"type": "string", "defaultValue": "prod"},
        "brand": {"type": "string", "defaultValue": "acme"},
        "build": {"type": "string", "defaultValue": "1"},
        "count": {"type": "int", "defaultValue": 3},
    });
    world.write(path, &template(resources).and("parameters", parameters));
    request(path)
}

/// The declaration, with the value of a parameter at the end of its name.
pub(crate) fn by(parameter: &str, declaration: Value) -> Value {
    let name = declaration["name"].as_str().unwrap();
    let name = format!("[concat('{name}', parameters('{parameter}'))]");
    declaration.and("name", name)
}

/// The declaration, for as long as an expression gives this text.
pub(crate) fn only_if(expression: &str, text: &str, declaration: Value) -> Value {
    declaration.and("condition", format!("[equals({expression}, '{text}')]"))
}

pub(crate) fn with_file(world: &World, request: Request, path: &str, env: &str) -> Request {
    with_values(world, request, path, json!({"env": {"value": env}}))
}

/// Writes a parameter file with these entries, and gives it last.
pub(crate) fn with_values(world: &World, request: Request, path: &str, values: Value) -> Request {
    world.write(path, &json!({"parameters": values}));
    let file = Parameter::File(path.into());
    request.job(|job| job.template.as_mut().unwrap().parameters.push(file))
}

fn in_project(request: Request, project: Option<&str>) -> Request {
    request.job(|job| job.template.as_mut().unwrap().project = project.map(str::to_owned))
}

#[test]
fn another_stages_parameter_file_holds_the_deletes_and_offers_a_name() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("env", address("ip")), identity("shared")]));
    world.apply(&with_file(&world, main.clone(), "prod.json", "prod"));
    let dev = with_file(&world, main, "dev.json", "dev");

    let plan = world.plan(&dev);
    let hold = &change(&plan, "ipprod").blockers[0];
    assert_eq!(hold.kind, BlockerKind::OtherEntryFile);
    assert!(hold.message.contains("prod.json"), "{}", hold.message);
    assert_eq!(hold.remedies[0], Remedy::NameWorkload { suggestion: Some("main-dev".into()) });

    // The hold outlasts the run that met it, and a destroy from the record alone.
    for request in [&dev, &dev, &destroy()] {
        assert_eq!(row(&world.run(request), "ipprod").state, State::Held);
    }
    assert_eq!(world.names(), ["ipdev", "ipprod", "shared"]);
}

#[test]
fn instances_that_take_turns_under_one_name_delete_nothing_of_each_other() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("brand", storage("st"))]));
    for brand in ["acme", "bolt", "core", "acme", "bolt", "bolt", "acme"] {
        world.run(&main.clone().with("brand", brand));
    }
    assert_eq!(world.names(), ["stacme", "stbolt", "stcore"]);
}

#[test]
fn projects_that_were_told_apart_stay_apart_when_the_first_returns() {
    let shop = json!([storage("stshop"), address("ipshop")]);
    for blog in [storage("stblog"), identity("blog")] {
        // The page knows no folder, and a pipeline may use one for all its artifacts.
        for folder in [None, Some("build".to_owned())] {
            let world = World::default();
            let run = |resources: Value| {
                let request = in_project(world.declare(resources), None);
                world.run(&request.job(|it| it.template.as_mut().unwrap().folder = folder.clone()))
            };
            run(shop.clone());
            run(json!([blog]));
            for _ in 0..2 {
                let receipt = run(shop.clone());
                assert_eq!(row(&receipt, blog["name"].as_str().unwrap()).state, State::Held);
            }
            assert_eq!(world.names().len(), 3);
        }
    }
}

#[test]
fn parameter_files_in_another_order_hold_what_that_switches_off() {
    let world = World::default();
    let backup = storage("backup").and("condition", "[equals(parameters('count'), 2)]");
    let main = staged(&world, "main.json", json!([backup, address("ip")]));
    world.write("common.json", &json!({"parameters": {"count": {"value": 1}}}));
    world.write("large.json", &json!({"parameters": {"count": {"value": 2}}}));
    let with = |paths: [&str; 2]| {
        let files = paths.map(|path| Parameter::File(path.into()));
        main.clone().job(|job| job.template.as_mut().unwrap().parameters.extend(files))
    };
    world.apply(&with(["common.json", "large.json"]));
    let swapped = world.plan(&with(["large.json", "common.json"]));
    assert_eq!(blockers(&swapped, "backup"), [BlockerKind::OtherEntryFile]);
}

#[test]
fn another_project_with_the_same_path_deletes_nothing_of_the_first() {
    for (first, second) in [(Some("shop"), Some("blog")), (None, None)] {
        let world = World::default();
        world.apply(&in_project(world.declare(json!([site_plan(), site("shop")])), first));
        let blog = in_project(world.declare(json!([address("blog")])), second);
        assert_eq!(blockers(&world.plan(&blog), "shop"), [BlockerKind::OtherEntryFile]);
        world.run(&blog);
        assert_eq!(world.names(), ["blog", "plan", "shop"]);

        world.apply(&blog.consenting(|it| it.accept_other_file = true));
        assert_eq!(world.names(), ["blog"]);
    }
}

#[test]
fn nor_does_another_template_that_one_project_builds_to_that_path() {
    let world = World::default();
    let built = |resources| in_project(world.declare(resources), Some("shop"));
    world.apply(&built(json!([storage("orders"), storage("stock")])));
    assert_eq!(row(&world.run(&built(json!([address("ip")]))), "orders").state, State::Held);
    assert_eq!(world.names(), ["ip", "orders", "stock"]);
}

#[test]
fn of_three_templates_at_one_path_the_one_that_comes_back_takes_only_its_own() {
    let world = World::default();
    let built = |names: [&str; 2]| in_project(world.declare(json!(names.map(storage))), Some("x"));
    for names in [["orders", "stock"], ["posts", "images"], ["logs", "traces"]] {
        world.run(&built(names));
    }
    let shop = built(["orders", "stock"]);
    world.run(&shop);
    world.run(&shop);
    world.run(&shop.destroying());
    assert_eq!(world.names(), ["images", "logs", "posts", "traces"]);
}

#[test]
fn another_project_that_adds_nothing_deletes_nothing_either() {
    for resources in [json!([]), json!([address("a"), address("b")])] {
        let world = World::default();
        world.apply(&world.declare(json!([address("a"), address("b"), address("c")])));
        world.run(&in_project(world.declare(resources), Some("blog")));
        assert_eq!(world.names(), ["a", "b", "c"]);
    }
}

#[test]
fn a_file_in_another_stages_folder_has_not_moved() {
    let world = World::default();
    let shared = json!([address("a"), address("b")]);
    world.apply(&staged(&world, "prod/main.json", json!([shared[0], shared[1], storage("data")])));
    world.run(&staged(&world, "dev/main.json", shared));
    assert_eq!(world.names(), ["a", "b", "data"]);
}

#[test]
fn a_sibling_project_that_shares_a_resource_has_not_moved() {
    for destroys in [false, true] {
        let world = World::default();
        world.apply(&staged(&world, "shop/main.json", json!([storage("data"), identity("both")])));
        let blog = staged(&world, "blog/main.json", json!([address("blog"), identity("both")]));
        world.run(&if destroys { blog.destroying() } else { blog });
        assert!(world.has("Storage/storageAccounts/data"));
    }
}

#[test]
fn a_stage_that_shows_only_in_a_name_is_another_stage() {
    let world = World::default();
    let with = |name: &str| world.declare(json!([address(name), identity("a"), identity("b")]));
    world.apply(&with("ipprod"));
    world.run(&with("ipacme").destroying());
    assert_eq!(world.names(), ["a", "b", "ipprod"]);
    world.run(&with("ipdev"));
    assert_eq!(world.names(), ["a", "b", "ipdev", "ipprod"]);
}

#[test]
fn a_name_from_a_secure_parameter_is_replaced_only_with_consent() {
    let world = World::default();
    let parameters = json!({"brand": {"type": "securestring"}});
    let resources = json!([by("brand", storage("st"))]);
    world.write("main.json", &template(resources).and("parameters", parameters));
    world.apply(&request("main.json").with("brand", "acme"));
    for _ in 0..2 {
        world.run(&request("main.json").with("brand", "bolt"));
        assert_eq!(world.names(), ["stacme", "stbolt"]);
    }
}

#[test]
fn a_stages_file_that_starts_as_a_copy_is_another_stage() {
    let world = World::default();
    let resources =
        json!([address("always"), storage("data").and("condition", "[parameters('on')]")]);
    world.write(
        "main.json",
        &template(resources).and("parameters", json!({"on": {"type": "bool"}})),
    );
    let stage = |name: &str, on: bool| {
        let path = format!("main.{name}.parameters.json");
        world.write(&path, &json!({"parameters": {"on": {"value": on}}}));
        let file = Parameter::File(path);
        request("main.json").job(|job| job.template.as_mut().unwrap().parameters.push(file))
    };
    world.apply(&stage("prod", true));
    world.run(&stage("dev", true).destroying());
    world.run(&stage("dev", true));
    world.run(&stage("dev", false));
    assert_eq!(world.names(), ["always", "data"]);
}

#[test]
fn a_new_name_for_what_holds_data_is_a_replacement_and_needs_consent_by_name() {
    let world = World::default();
    world.apply(&world.declare(json!([storage("stfirst"), address("kept")])));
    let renamed = world.declare(json!([storage("stsecond"), address("kept")]));

    let plan = world.plan(&renamed);
    assert_eq!(blockers(&plan, "stfirst"), [BlockerKind::NeedsConsent]);
    assert!(change(&plan, "stfirst").blockers[0].message.contains("stsecond replaces it"));
    for _ in 0..2 {
        world.run(&renamed.clone().consenting(|it| it.accept_other_file = true));
        assert_eq!(world.names(), ["kept", "stfirst", "stsecond"]);
    }
    world.apply(&renamed.deciding(Decision::Delete, id("Storage/storageAccounts/stfirst")));
    assert_eq!(world.names(), ["kept", "stsecond"]);
}

#[test]
fn a_build_number_a_count_or_a_move_is_no_other_stage() {
    let world = World::default();
    let copies = address("x")
        .and("name", "[concat('ip', copyIndex())]")
        .and("copy", json!({"name": "all", "count": "[parameters('count')]"}));
    let resources = json!([by("build", identity("job")), copies, storage("data")]);
    let main = staged(&world, "main.json", resources.clone());
    world.apply(&main);
    world.apply(&main.clone().with("build", "main-a3f9c21"));
    world.apply(&main.clone().with("build", "2"));
    assert_eq!(world.names(), ["data", "ip0", "ip1", "ip2", "job2"]);
    world.apply(&main.with("build", "2").with("count", "2"));
    assert_eq!(world.names(), ["data", "ip0", "ip1", "job2"]);

    // A file that has moved is gone from where it was.
    world.files.take();
    let moved = staged(&world, "infra/main.json", json!([resources[0], resources[1]]));
    world.apply(&moved.with("build", "2").with("count", "2"));
    assert_eq!(world.names(), ["ip0", "ip1", "job2"]);
}

#[test]
fn writing_to_what_another_workload_owns_gets_a_warning() {
    let world = World::default();
    let tagged = |team: &str| json!([address("both").and("tags", json!({"team": team}))]);
    world.apply(&world.declare(tagged("red")).named("red"));
    let plan = world.plan(&world.declare(tagged("blue")).named("blue"));
    assert_eq!(change(&plan, "both").action, Action::Update);
    assert_eq!(warnings(&plan, "both"), ["other-owner"]);
    assert!(change(&plan, "both").warnings[0].message.contains("`red`"));
}

#[test]
fn what_two_stages_declare_is_neithers_to_delete_alone() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("env", address("ip")), storage("shared")]));
    world.apply(&main.clone().with("env", "dev"));
    world.run(&main.clone().with("env", "prod"));
    world.run(&main.with("env", "dev").destroying());
    assert_eq!(world.names(), ["ipprod", "shared"]);
}

#[test]
fn a_slip_that_has_been_cleared_up_leaves_nothing_shared() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("env", address("ip")), identity("old")]));
    world.apply(&main);
    world.run(&main.clone().with("env", "dev"));
    world.apply(&main.deciding(Decision::Delete, id("Network/publicIPAddresses/ipdev")));
    world.apply(&staged(&world, "main.json", json!([by("env", address("ip"))])));
    assert_eq!(world.names(), ["ipprod"]);
}

#[test]
fn a_run_against_the_wrong_workload_does_not_let_go_of_its_resources() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("env", address("ip")), storage("shared")]));
    let dev = main.clone().with("env", "dev");
    world.apply(&dev.clone().named("dev"));
    world.apply(&main.named("prod"));
    world.run(&dev.clone().named("prod").destroying());
    world.run(&dev.named("dev").destroying());
    assert_eq!(world.names(), ["ipprod", "shared"]);
}

#[test]
fn a_stage_with_no_resource_of_its_own_is_remembered_by_what_it_shares() {
    for tags in [json!({"of": "[parameters('env')]"}), json!({})] {
        let world = World::default();
        let base = address("base").and("tags", tags);
        let both = staged(&world, "main.json", json!([base, address("backup")]));
        for env in ["dev", "prod", "dev"] {
            world.apply(&both.clone().with("env", env));
        }
        let dev = staged(&world, "main.json", json!([base])).with("env", "dev");
        for request in [dev.clone(), dev.clone().destroying()] {
            assert_eq!(row(&world.run(&request), "backup").state, State::Held);
        }
        world.apply(&dev.consenting(|it| it.accept_other_file = true));
        assert_eq!(world.names(), ["base"]);
    }
}

#[test]
fn a_slip_in_the_stages_name_is_not_remembered_once_it_is_mended() {
    let world = World::default();
    let base = address("base").and("tags", json!({"of": "[parameters('env')]"}));
    let both = staged(&world, "main.json", json!([base, address("old")]));
    for env in ["prod", "Prod", "prod"] {
        world.apply(&both.clone().with("env", env));
    }
    world.apply(&staged(&world, "main.json", json!([base])).with("env", "prod"));
    assert_eq!(world.names(), ["base"]);
}

#[test]
fn a_stages_group_does_not_wait_for_what_its_module_has_made_for_another() {
    let world = World::default();
    let declare = |group: &str| {
        let inside = module("app", json!({}), template(json!([address("ip")])))
            .and("resourceGroup", group)
            .and("dependsOn", json!([group]));
        let parameters = json!({"env": {"type": "string", "defaultValue": group}});
        let declared = subscription_template(json!([resource_group(group), inside]));
        world.write("main.json", &declared.and("parameters", parameters));
        request("main.json").job(|job| job.target.location = Some(LOCATION.into()))
    };
    world.apply(&declare("rg-prod"));
    world.run(&declare("rg-dev"));
    let plan = world.plan(&declare("rg-dev").destroying());
    assert_eq!(blockers(&plan, "rg-dev"), []);
    assert!(!change(&plan, "rg-prod").runs());
}

#[test]
fn a_data_file_of_another_stage_takes_nothing_away() {
    let world = World::default();
    let write = |path: &str, text: String| world.files.borrow_mut().insert(path, text);
    write("prod.json", r#"["web", "api"]"#.into());
    write("dev.json", r#"["web"]"#.into());
    for stage in ["prod", "dev"] {
        let copies = format!("[for name in loadJsonContent('{stage}.json'): {{ name: name }}]");
        let address = "'Microsoft.Network/publicIPAddresses@2023-05-01'";
        write("main.bicep", format!("resource a {address} = {copies}"));
        world.run(&request("main.bicep"));
        assert_eq!(world.names(), ["api", "web"]);
    }
}
