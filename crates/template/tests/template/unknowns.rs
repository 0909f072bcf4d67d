use armplan_template::{Key, Need, Secrets, UnknownSource};
use serde_json::json;

use crate::support::*;

const LATER: &str = "reference(resourceId('A.b/c', 'kv-1'), '1').vaultUri";

fn value(expression: &str) -> serde_json::Value {
    run(giving(&expression.replace('?', LATER))).clean().output(Secrets::Hide)
}

#[test]
fn an_unknown_has_a_cause_and_stays_small() {
    let cause = "`vaultUri` of kv-1, known after deployment";
    assert_eq!(value("createArray(1, ?)"), json!([1, { "$unknown": cause }]));
    assert_eq!(
        value("toUpper(format('a-{0}-z', ?))"),
        json!({ "$unknown": cause, "known": "A-…-Z" })
    );
    assert_eq!(value("last(split(concat(?, '/x'), '/'))"), "x");
    assert_eq!(value("empty(resourceId('A.b/c', ?))"), false);
    assert_eq!(value("if(empty(?), createArray(1, 2), createArray(1, 3))[0]"), 1);
    assert_eq!(value("and(empty(?), false())"), false);
    assert_eq!(value("union(?, createObject('a', 1)).a"), 1);
    assert_eq!(
        value("split(concat(?, '/x'), '/')[1]"),
        json!({ "$unknown": "`vaultUri[1]` of kv-1, known after deployment" })
    );
}

#[test]
fn an_unknown_never_hides_a_resource() {
    let inside = json!({ "parameters": { "p": { "type": "string" } }, "resources": [
        resource("[concat('a-', parameters('p'))]", json!({})),
        resource("b", json!({ "condition": "[empty(parameters('p'))]" })),
        resource("[concat('c', copyIndex())]", json!({
            "copy": { "name": "loop", "count": "[length(parameters('p'))]" },
        })),
        resource("[concat(parameters('p'), '/z')]", json!({ "type": "A.b/c/d/e" })),
    ]});
    let outcome = run(json!({
        "resources": [module("m", json!({ "p": { "value": format!("[{LATER}]") } }), inside)],
    }));
    assert_eq!(outcome.ids(), ["A.b/c/a-…", "A.b/c/b", "A.b/c/c…", "A.b/c/…/d/…/e/z"]);
    assert_eq!(
        outcome.expansion.resources.iter().map(|it| it.maybe).collect::<Vec<_>>(),
        [false, true, true, false]
    );
    assert_eq!((outcome.codes(), outcome.expansion.gaps.len()), (vec!["incomplete"], 1));
}

#[test]
fn a_module_is_found_by_a_name_that_is_unknown() {
    let name = |salt| format!("concat('m-', uniqueString(parameters('now'), '{salt}'))");
    let named =
        |salt| module(&format!("[{}]", name(salt)), json!({}), giving(&format!("'{salt}'")));
    let read = format!(
        "reference(resourceId('Microsoft.Resources/deployments', {}), '1').outputs.result.value",
        name("b")
    );
    let template = json!({
        "parameters": { "now": { "type": "string", "defaultValue": "[utcNow()]" } },
        "resources": [named("a"), named("b"), named("c")],
    });
    assert_eq!(run(with(giving(&read), template)).clean().output(Secrets::Hide), "b");
}

#[test]
fn what_is_needed_becomes_known_once_observed() {
    let id = format!("{GROUP}/providers/A.b/c/kv-1").parse().unwrap();
    let zones = "pickZones('A.b', 'c', 'West Europe', 2, 1)";
    let mut case = Case::new(giving(&format!(
        "createArray({LATER}, {zones}, resourceGroup().location, tenant().tenantId)"
    )));
    let needs = [
        Need::Resource { id, api_version: Some("1".into()) },
        Need::Provider { namespace: "a.b".into() },
    ];
    assert_eq!(case.run().expansion.needs, needs);

    let Need::Resource { id, .. } = &needs[0] else { unreachable!() };
    let mappings = json!([{ "location": "westeurope", "zones": ["3", "1", "2"] }]);
    case.observed.providers.insert(
        "a.b".into(),
        json!({ "resourceTypes": [{ "resourceType": "c", "zoneMappings": mappings }] }),
    );
    case.observed.resources.insert(id.clone(), json!({ "properties": { "vaultUri": "u" } }));
    assert_eq!(case.run().output(Secrets::Hide), json!(["u", ["2", "3"], "here", "{tenant}"]));

    case.observed.resources.insert(id.clone(), json!({ "properties": {} }));
    assert!(case.run().clean().expansion.outputs[0].1.has_unknown());
    case.observed.strict = true;
    assert_eq!(case.run().codes(), ["missing-property"]);
}

#[test]
fn the_simulator_can_fix_the_clock_and_the_guids() {
    let default = |call| json!({ "type": "string", "defaultValue": call });
    let parameters = json!({
        "a": default("[newGuid()]"),
        "b": default("[newGuid()]"),
        "t": default("[utcNow()]"),
    });
    let read = "createArray(parameters('t'), equals(parameters('a'), parameters('b')))";
    let mut case = Case::new(with(giving(read), json!({ "parameters": parameters })));
    case.observed.now = Some(86_400);
    case.observed.guid_seed = Some("seed".into());
    assert_eq!(case.run().output(Secrets::Hide), json!(["19700102T000000Z", false]));
}

#[test]
fn secrets_are_hidden_in_their_smallest_part() {
    let outcome = run(json!({
        "parameters": {
            "key": { "type": "securestring", "defaultValue": "k" },
            "none": { "type": "securestring" },
        },
        "resources": [resource("[concat('n', parameters('key'))]", json!({ "properties": {
            "list": "[concat(createArray('open'), createArray(parameters('key')))]",
            "adminPassword": "literal",
            "disablePassword": true,
            "settings": [
                { "name": "DB_PASSWORD", "value": "x" },
                { "name": "Storage", "value": "AccountKey=x" },
            ],
            "missing": "[parameters('none')]",
        }}))],
    }))
    .clean();
    let secret = json!({ "$secret": true });
    let wanted = json!({
        "list": ["open", secret],
        "adminPassword": secret,
        "disablePassword": true,
        "settings": [
            { "name": "DB_PASSWORD", "value": secret },
            { "name": "Storage", "value": secret },
        ],
        "missing": {
            "$unknown": "the secure parameter `none`, which has no value yet",
            "secret": true,
        },
    });
    assert_eq!((outcome.properties(0), outcome.ids()), (wanted, vec!["A.b/c/…".to_owned()]));
    assert_eq!(outcome.expansion.missing_secrets, ["none"]);
}

#[test]
fn a_failed_read_tells_its_key_unless_that_is_secret() {
    let keys = |expression: &str| {
        let parameters = json!({
            "key": { "type": "securestring", "defaultValue": "hush" },
            "other": { "type": "securestring", "defaultValue": "[createObject().hush]" },
        });
        run(with(giving(expression), json!({ "parameters": parameters }))).expansion.missing_keys
    };
    assert_eq!(keys("createObject()['a`b']"), [Key::Name("a`b".into())]);
    assert_eq!(keys("range(0, 2)[5]"), [Key::Index(5)]);
    assert_eq!(keys("createObject()[parameters('key')]"), []);
}

#[test]
fn an_unknown_of_the_host_comes_back_with_the_path_that_was_read() {
    let read = format!("{LATER}['a.b'][2]");
    let copy = json!({ "copy": { "name": "loop", "count": format!("[{read}]") } });
    let mut case = Case::new(with(giving(&read), json!({ "resources": [resource("r", copy)] })));
    let id = format!("{GROUP}/providers/A.b/c/kv-1").parse().unwrap();
    let body = json!({ "properties": { "vaultUri": { "$unknown": "label" } } });
    case.observed.resources.insert(id, body);

    let expansion = case.run().expansion;
    let path = vec![Key::Name("a.b".into()), Key::Index(2)];
    let source = UnknownSource { reason: "label".into(), path };
    assert_eq!(expansion.gaps[0].waits_for.as_ref(), Some(&source));
    assert_eq!(expansion.outputs[0].1.unknown_sources(), [source]);
}

#[test]
fn a_gap_that_follows_from_an_error_has_no_warning_of_its_own() {
    let copy = json!({ "copy": { "name": "loop", "count": "[add(variables('bad'), 1)]" } });
    let outcome =
        run(json!({ "variables": { "bad": "[div(1, 0)]" }, "resources": [resource("r", copy)] }));
    assert_eq!(outcome.codes(), ["invalid-argument"]);
    assert_eq!(outcome.expansion.gaps.len(), 2);
}
