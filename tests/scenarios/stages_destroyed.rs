//! A destroy, or a preview, that comes under the workload name of another stage.

use armplan_tests::*;
use serde_json::json;

use crate::identity::{by, only_if, staged};

#[test]
fn destroying_one_stage_spares_another_that_shares_a_resource() {
    let resources = json!([by("env", address("a")), by("env", address("b")), identity("shared")]);
    let world = World::default();
    let main = staged(&world, "main.json", resources);
    world.apply(&main.clone().with("env", "prod"));
    world.run(&main.with("env", "dev").destroying());
    assert_eq!(world.names(), ["aprod", "bprod", "shared"]);

    let world = World::default();
    world.apply(&staged(&world, "prod/main.json", json!([address("prod"), identity("shared")])));
    let dev = staged(&world, "dev/main.json", json!([address("dev"), identity("shared")]));
    world.run(&dev.destroying());
    assert!(world.has("Network/publicIPAddresses/prod"));
}

#[test]
fn a_destroy_with_no_template_does_not_choose_between_two_stages() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("env", address("a"))]));
    world.apply(&main.clone().with("env", "dev"));
    world.run(&main.clone().with("env", "prod"));

    let by_name = main.named("main").job(|job| job.template = None).destroying();
    let plan = world.plan(&by_name);
    assert!(change(&plan, "aprod").blockers[0].message.contains("several projects or stages"));
    world.run(&by_name);
    assert_eq!(world.names(), ["adev", "aprod"]);
    world.apply(&by_name.consenting(|it| it.accept_other_file = true));
    assert!(world.names().is_empty());
}

#[test]
fn nor_does_it_take_what_a_stage_shares_that_had_nothing_to_write() {
    let world = World::default();
    let backup = only_if("parameters('env')", "prod", storage("backup"));
    let main = staged(&world, "main.json", json!([backup, address("a")]));
    world.apply(&main);
    world.run(&main.with("env", "dev"));
    world.run(&destroy());
    assert_eq!(world.names(), ["a", "backup"]);
}

#[test]
fn a_number_that_gives_other_names_is_a_build_only_if_it_is_called_so() {
    let cases =
        [("pr", true, true), ("pr", false, true), ("n", true, true), ("runId", true, false)];
    for (name, destroys, is_held) in cases {
        let world = World::default();
        let declared = template(json!([by(name, address("ip")), storage("shop")]));
        world.write("main.json", &declared.and("parameters", json!({name: {"type": "int"}})));
        world.apply(&request("main.json").with(name, "0"));
        let next = request("main.json").with(name, "12");
        world.run(&if destroys { next.destroying() } else { next });
        assert_eq!(world.has("Network/publicIPAddresses/ip0"), is_held, "{name}");
        assert_eq!(world.has("Storage/storageAccounts/shop"), is_held, "{name}");
    }
}

#[test]
fn the_clean_up_of_a_preview_does_not_take_what_it_only_adds_to() {
    for was_applied in [false, true] {
        let world = World::default();
        let preview = only_if("string(parameters('pr'))", "12", address("preview"));
        let parameters = json!({"pr": {"type": "int", "defaultValue": 0}});
        let declared = template(json!([preview, storage("shop")])).and("parameters", parameters);
        world.write("main.json", &declared);
        world.apply(&request("main.json"));
        if was_applied {
            world.apply(&request("main.json").with("pr", "12"));
        }
        world.run(&request("main.json").with("pr", "12").destroying());
        assert_eq!(world.names(), ["shop"], "{was_applied}");
    }
}

#[test]
fn a_typed_word_is_another_stage_where_it_renames_through_a_hash_or_aims_a_destroy_elsewhere() {
    let hashed = address("ip").and("name", "[concat('ip', uniqueString(parameters('brand')))]");
    let added = only_if("parameters('brand')", "login", address("preview"));
    for (declared, destroys) in [(hashed, false), (added, true)] {
        let world = World::default();
        let main = staged(&world, "main.json", json!([declared, address("a"), address("b")]));
        world.apply(&main.clone().with("brand", "main"));
        let next = main.with("brand", "login");
        assert!(!world.run(&if destroys { next.destroying() } else { next }).succeeded);
        assert_eq!(world.deletes_sent(), [""; 0]);
    }
}
