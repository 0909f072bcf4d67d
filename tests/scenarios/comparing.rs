//! A first plan is quiet about Azure's ways of storing things, and hides no true difference.

use armplan_format::DifferenceKind::{Change, Drift, Incomparable};
use armplan_format::{Action, Plan, Request};
use armplan_sim::TENANT;
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

use crate::planning::{differences, edit_by_hand};

const THING: &str = "Example/things/one";

/// With no record, of a resource at `path` that someone else has made.
fn first_plan(path: &str, ours: Value, theirs: Value) -> Plan {
    let world = World::default();
    world.make(path, theirs);
    world.plan(&world.declare(json!([resource(path, ours)])))
}

fn differs(key: &str, ours: &str, theirs: &str) -> bool {
    first_plan(THING, json!({key: ours}), json!({key: theirs})).has_changes()
}

fn thing(world: &World, properties: Value) -> Request {
    world.declare(json!([resource(THING, properties)]))
}

#[test]
fn azures_spelling_of_a_value_is_no_change() {
    let owner = id("Example/things/one/users/1");
    let same = [
        ("value", "<a>\n  <b c='1'></b>\n</a>\n", "<a>\r\n\t<b c=\"1\" />\r\n</a>"),
        ("value", "<a><b>one\ntwo</b></a>", "<a>\r\n\t<b>one\r\ntwo</b>\r\n</a>"),
        ("value", r#"{"a": 1, "b": [true]}"#, r#"{"b":[true],"a":1}"#),
        ("lockDuration", "PT90S", "PT1M30S"),
        ("retention", "P1W", "PT168H"),
        ("startDate", "2027-03-01", "2027-03-01T00:00:00Z"),
        ("expires", "2027-03-01T02:00:00+02:00", "2027-03-01T00:00:00.0000000Z"),
        ("memory", "1.0Gi", "1Gi"),
        ("collation", "utf8_general_ci", "utf8mb3_general_ci"),
        ("bypass", "AzureServices,Logging", "Logging, AzureServices"),
        ("containerPath", "https://shop.example/scans", "https://shop.example/scans/"),
        ("path", "/orders", "orders"),
        ("engineVersion", "6", "6.0.14"),
        ("ownerId", "/users/1", owner.as_str()),
    ];
    for (key, ours, theirs) in same {
        assert!(!differs(key, ours, theirs), "{ours:?} and {theirs:?}");
    }
}

#[test]
fn a_value_that_only_looks_alike_is_a_change() {
    let owner = id("Example/things/one/users/11");
    let different = [
        ("value", "<a><b c='1'/></a>", "<a><b c='2'/></a>"),
        ("value", "<a><b/><c/></a>", "<a><c/><b/></a>"),
        ("value", "<a><b/><c/></a>", "<a><b><c/></b></a>"),
        ("value", "<a> </a>", "<a></a>"),
        ("value", "<a>one two</a>", "<a>one  two</a>"),
        ("value", "<a><![CDATA[<b> <c>]]></a>", "<a><![CDATA[<b><c>]]></a>"),
        ("value", "<a b=1/>", "<a  b=1/>"),
        ("value", r#"{"a": [1, 2]}"#, r#"{"a":[2,1]}"#),
        ("retention", "P1M", "P30D"),
        ("retention", "P1M", "PT1M"),
        ("expires", "2027-03-01T00:00:00+02:00", "2027-03-01T00:00:00Z"),
        ("memory", "1Gi", "1Mi"),
        ("charset", "utf8", "utf8mb4"),
        ("bypass", "Logging", "Logging, Metrics"),
        ("order", "a,b", "b,a"),
        ("issuer", "https://login.example", "https://login.example/"),
        ("url", "https://shop.example/a/", "https://shop.example/a"),
        ("engineVersion", "1.2", "1.29"),
        ("engineVersion", "6.2", "6"),
        ("minimumTlsVersion", "1", "1.2"),
        ("ownerId", "/users/1", owner.as_str()),
    ];
    for (key, ours, theirs) in different {
        assert!(differs(key, ours, theirs), "{ours:?} and {theirs:?}");
    }
}

#[test]
fn a_new_spelling_is_meant_where_azure_kept_the_old_one() {
    let world = World::default();
    world.apply(&thing(&world, json!({"url": "https://shop.example/", "version": "6.2"})));
    let plan = world.plan(&thing(&world, json!({"url": "https://shop.example", "version": "6"})));
    let expected = [("properties.url", Change), ("properties.version", Change)];
    assert_eq!(differences(&plan, "one"), expected);
}

#[test]
fn items_pair_by_their_location_in_any_spelling() {
    let at = |name: &str, priority: u32| json!({"locationName": name, "priority": priority});
    let theirs = json!({"locations": [at("West Europe", 0), at("East US", 1)]});
    let plan =
        first_plan(THING, json!({"locations": [at("westeurope", 0), at("eastus", 2)]}), theirs);
    assert_eq!(differences(&plan, "one"), [("properties.locations[eastus].priority", Change)]);
}

#[test]
fn what_azure_keeps_to_itself_is_incomparable() {
    let ours = json!({
        "admin": {"userName": "root", "password": "made-up"},
        "agentProtectedSettings": {"user": "reader"},
        "roleType": "Custom",
    });
    let world = World::default();
    world.make(THING, json!({"agentProtectedSettings": {"user": ""}, "roleType": 1}));
    let declared = resource(THING, ours).and("sku", json!({"name": "Free"}));
    let plan = world.plan(&world.declare(json!([declared])));
    let kinds: Vec<_> = differences(&plan, "one").into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [Incomparable; 4]);
}

#[test]
fn anything_else_that_azure_lacks_is_a_change() {
    let ours = json!({
        "allowSharedKeyAccess": false,
        "proxy": {"host": "proxy.example", "password": "made-up"},
        "description": "shop",
        "port": "any",
    });
    let plan = first_plan(THING, ours, json!({"description": "", "port": 80}));
    let kinds: Vec<_> = differences(&plan, "one").into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [Change; 4]);
}

#[test]
fn only_the_default_that_azure_leaves_out_is_no_change() {
    let plan = |kind| {
        let path = "ApiManagement/service/shop/apis/orders";
        first_plan(path, json!({"path": "orders", "type": kind}), json!({"path": "orders"}))
    };
    assert!(!plan("http").has_changes() && plan("soap").has_changes());
}

#[test]
fn the_case_of_a_key_counts_in_a_free_form_object() {
    let extension = "Compute/virtualMachines/vm/extensions/one";
    let settings = |key: &str| json!({"settings": {"nested": {key: 1}}});
    let plan = first_plan(extension, settings("logLevel"), settings("LogLevel"));
    assert_eq!(differences(&plan, "one"), [("properties.settings.nested.logLevel", Change)]);

    let pool = |outer: &str, label: &str| json!({outer: {"nodeLabels": {label: "a"}}});
    let plan = first_plan(THING, pool("pool", "team"), pool("Pool", "Team"));
    assert_eq!(differences(&plan, "one"), [("properties.pool.nodeLabels.team", Change)]);
    assert!(plan.to_json().contains("the key is spelt `Team` now"));
}

#[test]
fn a_key_that_is_recased_in_the_template_or_by_hand_is_deployed() {
    let world = World::default();
    world.apply(&thing(&world, json!({"labels": {"team": "a"}, "own": {"level": 1}})));
    let request = thing(&world, json!({"labels": {"team": "a"}, "own": {"LEVEL": 1}}));
    edit_by_hand(&world, THING, |body| body["properties"]["labels"] = json!({"Team": "a"}));
    let expected = [("properties.labels.team", Drift), ("properties.own.LEVEL", Change)];
    assert_eq!(differences(&world.plan(&request), "one"), expected);
    world.apply(&request);
    assert_quiet(&world.plan(&request));
}

#[test]
fn a_change_of_how_a_machine_signs_in_is_warned_of() {
    let world = World::default();
    let machine = |off: bool| {
        let profile = json!({"linuxConfiguration": {"disablePasswordAuthentication": off}});
        world
            .declare(json!([resource("Compute/virtualMachines/vm", json!({"osProfile": profile}))]))
    };
    world.apply(&machine(false));
    let request = machine(true);
    assert_eq!(warnings(&world.plan(&request), "vm"), ["fixed-property"]);
    assert!(!world.run(&request).succeeded);
}

fn policy(principal: u32, secrets: &[&str]) -> Value {
    json!({"tenantId": TENANT, "objectId": guid(principal), "permissions": {"secrets": secrets}})
}

fn policy_edit(verb: &str, policy: Value) -> Value {
    let path = format!("KeyVault/vaults/safe/accessPolicies/{verb}");
    resource(&path, json!({"accessPolicies": [policy]}))
}

fn with_vault() -> World {
    let world = World::default();
    let policies = [policy(1, &["Get", "List"]), policy(2, &["Set"])];
    world.make("KeyVault/vaults/safe", json!({"accessPolicies": policies}));
    world
}

#[test]
fn an_edit_of_access_policies_is_compared_with_the_vault() {
    let world = with_vault();
    let changes = |verb, principal, rights: &[&str]| {
        let request = world.declare(json!([policy_edit(verb, policy(principal, rights))]));
        change(&world.plan(&request), verb).action == Action::Update
    };
    assert!(!changes("add", 1, &["get"]) && changes("add", 1, &["set"]));
    assert!(changes("add", 3, &["get"]));
    assert!(!changes("replace", 1, &["list", "get"]) && changes("replace", 1, &["get"]));
    assert!(!changes("remove", 2, &["get"]) && changes("remove", 2, &["set"]));
}

#[test]
fn a_policy_that_is_taken_away_by_hand_is_added_again() {
    let world = with_vault();
    let grant = |name, principal| {
        module(name, json!({}), template(json!([policy_edit("add", policy(principal, &["get"]))])))
    };
    let second = grant("second", 4).and("dependsOn", json!(["first"]));
    let request = world.declare(json!([grant("first", 3), second]));
    world.apply(&request);
    assert_quiet(&world.plan(&request));

    edit_by_hand(&world, "KeyVault/vaults/safe", |body| {
        body["properties"]["accessPolicies"] = json!([policy(4, &["get"])]);
    });
    let path = format!("properties.accessPolicies[{}].permissions", guid(3));
    assert_eq!(differences(&world.plan(&request), "add"), [(path.as_str(), Change)]);
    world.apply(&request);
    assert_quiet(&world.plan(&request));
}

#[test]
fn what_azure_drops_or_changes_is_said_once() {
    let world = World::default();
    let deploy = |size: u32| {
        let request = thing(&world, json!({"size": size, "tier": "old", "extra": "x"}));
        let receipt =
            world.run_meanwhile(&request, (Method::Put, "/deployments/main"), async || {
                world.sim.settle();
                edit_by_hand(&world, THING, |body| {
                    body["properties"] = json!({"size": size, "tier": "new", "added": 1});
                    body["tags"] = json!({"by-policy": "yes"});
                });
            });
        assert!(receipt.succeeded);
        assert_quiet(&world.plan(&request));
        row(&receipt, "one").message.clone()
    };
    assert_eq!(
        deploy(1).unwrap(),
        "of what it was sent, Azure did not return properties.extra, and changed properties.tier; \
         later plans fold this away"
    );
    assert_eq!(deploy(2), None);
}

#[test]
fn a_policy_that_the_templates_own_edit_adds_is_not_removed_from_its_vault() {
    let policy = |number, rights: &[&str]| {
        let tenant = armplan_sim::TENANT;
        json!({"tenantId": tenant, "objectId": guid(number), "permissions": {"secrets": rights}})
    };
    let resources = |added: Value| {
        let mut own = vault("kv");
        own["properties"]["accessPolicies"] = json!([policy(1, &["get"])]);
        let edit =
            resource("KeyVault/vaults/kv/accessPolicies/add", json!({"accessPolicies": [added]}));
        json!([own, edit.and("dependsOn", json!(["kv"]))])
    };
    let world = World::default();
    assert!(world.deploy_by_other_tool("azd", template(resources(policy(2, &["get", "list"])))));
    let action = |added| change(&world.plan(&world.declare(resources(added))), "kv").action;
    assert_eq!(action(policy(2, &["get", "list"])), Action::Unchanged);
    assert_eq!(action(policy(2, &["get"])), Action::Update);
    assert_eq!(action(policy(3, &["get", "list"])), Action::Update);
}
