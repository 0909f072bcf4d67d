//! Which changed values make the input another stage's, and which do not.

use armplan_format::{Action, BlockerKind, Parameter, Remedy, State};
use armplan_tests::*;
use serde_json::{Value, json};

use crate::identity::{by, only_if, staged};

#[test]
fn a_typed_name_that_only_grows_is_no_other_stage() {
    let world = World::default();
    let named = address("ip").and("name", "[concat('ip-', parameters('brand'))]");
    let main = staged(&world, "main.json", json!([named]));
    world.apply(&main.clone().with("brand", "errors"));
    world.apply(&main.with("brand", "errors-2"));
    assert_eq!(world.names(), ["ip-errors-2"]);
}

#[test]
fn a_forgotten_file_an_unset_variable_or_another_region_holds_the_deletes() {
    // The parameter, its value in production's file, and what is given instead of that file.
    let slips = [
        ("extra", "yes", None),
        ("extra", "yes", Some("")),
        ("tier", "prod", Some("porduction")),
        ("location", "westus2", Some("westus3")),
    ];
    for (name, value, instead) in slips {
        let world = World::default();
        let condition = format!("[equals(parameters('{name}'), '{value}')]");
        let resources = json!([address("always"), storage("data").and("condition", condition)]);
        let declared = json!({name: {"type": "string", "defaultValue": "no"}});
        world.write("main.json", &template(resources).and("parameters", declared));
        let giving = |value: &str| {
            world.write("p.json", &json!({"parameters": {name: {"value": value}}}));
            let file = Parameter::File("p.json".into());
            request("main.json").job(|job| job.template.as_mut().unwrap().parameters.push(file))
        };
        world.apply(&giving(value));
        world.run(&instead.map_or_else(|| request("main.json"), giving));
        assert_eq!(world.names(), ["always", "data"], "{name} = {instead:?}");
    }
}

#[test]
fn a_value_that_is_no_longer_typed_over_a_files_holds_the_deletes() {
    let world = World::default();
    let data = storage("data").and("condition", "[equals(parameters('tier'), 'premium')]");
    let declared = json!({"tier": {"type": "string"}});
    let declare = |resources| {
        world.write("main.json", &template(resources).and("parameters", declared.clone()))
    };
    let filed = |tier: &str| {
        world.write("p.json", &json!({"parameters": {"tier": {"value": tier}}}));
        let file = Parameter::File("p.json".into());
        request("main.json").job(|job| job.template.as_mut().unwrap().parameters.push(file))
    };
    let typed = Parameter::Value { name: "tier".into(), text: "premium".into() };
    declare(json!([address("always"), address("spare"), data]));
    world.apply(&filed("basic").job(|job| job.template.as_mut().unwrap().parameters.push(typed)));
    assert!(!change(&world.plan(&filed("basic")), "data").runs());

    // The value has only moved into the file.
    declare(json!([address("always"), data]));
    world.apply(&filed("premium"));
    assert_eq!(world.names(), ["always", "data"]);
}

#[test]
fn another_sku_is_no_slip() {
    let world = World::default();
    let kept = storage("orders").and("sku", json!({"name": "[parameters('brand')]"}));
    let with_sku = |resources, sku| staged(&world, "main.json", resources).with("brand", sku);
    world.apply(&with_sku(json!([kept, address("ip")]), "Standard_GRS"));
    world.apply(&with_sku(json!([kept]), "Standard_LRS"));
    assert_eq!(world.names(), ["orders"]);
}

#[test]
fn a_secret_that_has_become_empty_holds_the_deletes_and_a_new_one_does_not() {
    let world = World::default();
    let with = |password: &str, more: Value| {
        let data = storage("data").and("condition", "[not(empty(parameters('password')))]");
        let declared = json!({"password": {"type": "securestring"}});
        let resources = json!([identity("always"), data, more]);
        world.write("main.json", &template(resources).and("parameters", declared));
        request("main.json").with("password", password)
    };
    world.apply(&with("first-password", address("old")));
    world.apply(&with("second-password", address("new")));
    world.run(&with("", address("new")));
    assert_eq!(world.names(), ["always", "data", "new"]);
}

#[test]
fn a_forgotten_secret_list_or_variable_holds_the_deletes() {
    let declared = [
        ("@secure()\nparam it string = ''", "!empty(it)", "'a-password'"),
        ("param it array = []", "!empty(it)", "['acme']"),
        ("param it string", "it != 'demo'", "readEnvironmentVariable('TENANT', 'demo')"),
    ];
    for (parameter, condition, value) in declared {
        let world = World::default();
        let write = |path: &str, text: String| world.files.borrow_mut().insert(path, text);
        let address = "'Microsoft.Network/publicIPAddresses@2023-05-01'";
        write(
            "main.bicep",
            format!("{parameter}\nresource a {address} = if ({condition}) {{ name: 'a' }}"),
        );
        write("main.bicepparam", format!("using 'main.bicep'\nparam it = {value}"));
        let mut whole = request("main.bicepparam");
        whole.secrets.variables.insert("TENANT".into(), "acme".into());
        world.apply(&whole);

        if !value.contains("TENANT") {
            write("main.bicepparam", "using 'main.bicep'".into());
        }
        assert_eq!(row(&world.run(&request("main.bicepparam")), "a").state, State::Held, "{value}");
    }
}

#[test]
fn a_hold_names_a_number_where_nothing_else_differs() {
    let world = World::default();
    let main = staged(&world, "main.json", json!([by("brand", address("ip"))]));
    world.apply(&main.clone().with("brand", "1"));
    let plan = world.plan(&main.with("brand", "2").destroying());
    let message = &change(&plan, "ip1").blockers[0].message;
    assert!(message.contains(r#"brand = "1""#), "{message}");
}

#[test]
fn every_kind_of_placeholder_counts_as_a_lost_value() {
    let sure = ["#{TIER}#", "eu-$(TIER)", "eu-${TIER}"];
    let likely = ["$TIER", "%TIER%", "${{ vars.TIER }}", "__TIER__", "null"];
    for text in sure.into_iter().chain(likely) {
        let world = World::default();
        let backup = only_if("parameters('brand')", "gold", address("backup"));
        let main = staged(&world, "main.json", json!([backup]));
        world.apply(&main.clone().with("brand", "gold"));
        let lost = main.with("brand", text).consenting(|it| it.accept_placeholders = true);
        assert_eq!(blockers(&world.plan(&lost), "backup"), [BlockerKind::OtherEntryFile], "{text}");
    }
}

#[test]
fn another_customer_is_another_stage_although_no_name_shows_it() {
    let world = World::default();
    let own = only_if("parameters('customer')", "acme", address("own"));
    let parameters = json!({"customer": {"type": "string"}});
    world
        .write("main.json", &template(json!([address("base"), own])).and("parameters", parameters));
    world.apply(&request("main.json").with("customer", "acme"));
    let other = request("main.json").with("customer", "globex");
    assert_eq!(blockers(&world.plan(&other), "own"), [BlockerKind::OtherEntryFile]);
    assert_eq!(blockers(&world.plan(&other.destroying()), "base"), [BlockerKind::OtherEntryFile]);
}

#[test]
fn a_placeholder_counts_by_what_fills_it() {
    let filled = |world: &World, variables: &[(&str, &str)]| {
        let backup = only_if("parameters('brand')", "gold", address("backup"));
        let mut request = staged(world, "main.json", json!([address("base"), backup]))
            .with("brand", "${TIER=free}")
            .with("env", "${STAGE}");
        request.inputs.fill_placeholders = true;
        request.secrets.variables.insert("STAGE".into(), "prod".into());
        request.secrets.variables.extend(variables.iter().map(|it| (it.0.into(), it.1.into())));
        request
    };
    let unset = &[][..];
    for (variables, runs) in
        [(unset, false), (&[("TIER", "glod")], false), (&[("TIER", "free")], true)]
    {
        let world = World::default();
        world.apply(&filled(&world, &[("TIER", "gold")]));
        assert_eq!(change(&world.plan(&filled(&world, variables)), "backup").runs(), runs);
    }
}

#[test]
fn a_switch_or_a_deployments_name_may_say_which_stage_it_is() {
    for (switch, name, runs) in [
        ("isProd", "shop-prod", false),
        ("production", "shop-prod", false),
        ("prodMode", "shop-prod", false),
        ("staging", "shop-prod", true),
        ("backup", "shop-dev", false),
        ("backup", "shop", false),
        ("backup", "prod-2", true),
    ] {
        let world = World::default();
        let backup = address("backup").and("condition", format!("[parameters('{switch}')]"));
        let declared = template(json!([address("base"), backup]));
        world.write("main.json", &declared.and("parameters", json!({switch: {"type": "bool"}})));
        let shop = request("main.json").job(|job| job.workload = Some("shop".into()));
        world.apply(&shop.clone().named("shop-prod").with(switch, "true"));
        let plan = world.plan(&shop.named(name).with(switch, "false"));
        assert_eq!(change(&plan, "backup").runs(), runs, "{switch} {name}");
    }
}

#[test]
fn a_stage_that_is_named_for_the_first_time_takes_nothing_away_unasked() {
    let world = World::default();
    world.apply(&world.declare(json!([address("base"), address("live"), address("old")])));
    let live = only_if("parameters('env')", "prod", address("live"));
    let prod = staged(&world, "main.json", json!([address("base"), live]));
    let dev = prod.clone().with("env", "dev");
    assert_eq!(blockers(&world.plan(&dev), "live"), [BlockerKind::OtherEntryFile]);
    assert_eq!(blockers(&world.plan(&dev.destroying()), "base"), [BlockerKind::OtherEntryFile]);
    world.apply(&prod);
    assert_eq!(world.names(), ["base", "live"]);
}

#[test]
fn a_plain_parameter_that_is_named_like_a_key_may_say_which_stage_it_is() {
    let world = World::default();
    let backup = storage("backup").and("condition", "[equals(parameters('envKey'), 'prod')]");
    let declared = json!({"envKey": {"type": "string"}});
    world.write("main.json", &template(json!([address("a"), backup])).and("parameters", declared));
    world.apply(&request("main.json").with("envKey", "prod"));
    assert!(!change(&world.plan(&request("main.json").with("envKey", "dev")), "backup").runs());
}

#[test]
fn a_number_is_a_stage_where_its_parameter_is_called_just_that() {
    for (name, is_held) in [("ring", true), ("nodesPerRegion", false)] {
        let world = World::default();
        let main = format!(
            "param {name} int\nresource one 'Microsoft.Storage/storageAccounts@2023-01-01' = \
             if ({name} > 0) {{ name: 'backup' }}"
        );
        world.files.borrow_mut().insert("main.bicep", main);
        world.apply(&request("main.bicep").with(name, "3"));
        world.run(&request("main.bicep").with(name, "0"));
        assert_eq!(world.names() == ["backup"], is_held, "{name}");
    }
}

#[test]
fn a_customers_id_or_a_code_names_a_stage_and_a_clients_id_does_not() {
    for (name, is_held) in [("customerId", true), ("tenantCode", true), ("clientId", false)] {
        let world = World::default();
        let main = format!(
            "param {name} string\nparam archive bool\n\
             resource one 'Microsoft.Storage/storageAccounts@2023-01-01' = \
             if (archive) {{ name: 'archive' }}"
        );
        world.files.borrow_mut().insert("main.bicep", main);
        world.apply(&request("main.bicep").with(name, "contoso").with("archive", "true"));
        world.run(&request("main.bicep").with(name, "fabrikam").with("archive", "false"));
        assert_eq!(world.names() == ["archive"], is_held, "{name}");
    }
}

#[test]
fn a_text_that_was_cleared_in_its_file_does_not_hold_a_later_removal() {
    let kind = "'Microsoft.Network/publicIPAddresses@2023-05-01'";
    let address = |name: &str| format!("resource {name} {kind} = {{ name: '{name}' }}\n");
    for cleared in ["", "param note = ''"] {
        let world = World::default();
        let write = |path: &str, text: String| world.files.borrow_mut().insert(path, text);
        let both = address("a") + &address("b");
        for (note, resources) in
            [("param note = 'hello'", &both), (cleared, &both), (cleared, &address("a"))]
        {
            write("main.bicep", format!("param note string = 'none'\n{resources}"));
            write("main.bicepparam", format!("using 'main.bicep'\n{note}"));
            world.apply(&request("main.bicepparam"));
        }
        assert_eq!(world.names(), ["a"]);
    }
}

#[test]
fn a_list_of_subnets_that_is_dropped_from_its_file_still_holds_them() {
    let world = World::default();
    let write = |path: &str, text: &str| world.files.borrow_mut().insert(path, text);
    let main = "param names array = ['web']\n\
        resource net 'Microsoft.Network/virtualNetworks@2023-05-01' = \
        { name: 'net', properties: { subnets: [for name in names: { name: name }] } }";
    write("main.bicep", main);
    write("main.bicepparam", "using 'main.bicep'\nparam names = ['web', 'data']");
    world.apply(&request("main.bicepparam"));
    write("main.bicepparam", "using 'main.bicep'");
    let plan = world.plan(&request("main.bicepparam"));
    assert!(change(&plan, "data").blockers[0].message.contains("names, which is no longer given"));
}

#[test]
fn free_text_is_not_offered_as_a_part_of_a_workloads_name() {
    for (env, suggestion) in [("dev", Some("main-dev")), ("try out in dev", None)] {
        let world = World::default();
        let main = staged(
            &world,
            "main.json",
            json!([only_if("parameters('env')", "prod", storage("data"))]),
        );
        world.apply(&main);
        let plan = world.plan(&main.with("env", env));
        let offered = Remedy::NameWorkload { suggestion: suggestion.map(str::to_owned) };
        assert_eq!(change(&plan, "data").blockers[0].remedies[0], offered);
    }
}

#[test]
fn another_name_for_an_existing_parent_is_another_stage() {
    for other in ["blog.com", "dev.shop.com"] {
        let world = World::default();
        let main = "param zone string\n\
            resource www 'Microsoft.Network/dnsZones/CNAME@2018-05-01' = { name: '${zone}/www' }";
        world.files.borrow_mut().insert("main.bicep", main);
        for zone in ["shop.com", other] {
            world.make(&format!("Network/dnsZones/{zone}"), json!({}));
            world.run(&request("main.bicep").with("zone", zone));
        }
        for zone in ["shop.com", other] {
            assert!(world.has(&format!("Network/dnsZones/{zone}/CNAME/www")), "{zone}, {other}");
        }
    }
}

#[test]
fn another_subscription_is_another_stage() {
    let world = World::default();
    let inner = module("inner", json!({}), template(json!([address("web")])))
        .and("subscriptionId", "[parameters('brand')]")
        .and("resourceGroup", "rg-app");
    let main = staged(&world, "main.json", json!([inner]));
    for subscription in [guid(1), guid(2)] {
        let group = format!("/subscriptions/{subscription}/resourceGroups/rg-app");
        world.sim.put(&group, json!({"location": LOCATION}));
    }
    world.apply(&main.clone().with("brand", &guid(1)));
    let plan = world.plan(&main.with("brand", &guid(2)));
    let delete = plan.changes.iter().find(|it| it.action == Action::Delete).unwrap();
    assert_eq!(delete.blockers[0].kind, BlockerKind::OtherEntryFile);
}
