//! Empty and null subscriptions, groups and scopes.

use serde_json::{Value, json};

use crate::support::{Outcome, giving, module, resource, run, with};

const SUBSCRIPTION: &str = "/subscriptionDeploymentTemplate.json#";
const MANAGEMENT_GROUP: &str = "/managementGroupDeploymentTemplate.json#";
const GROUP: &str = "/deploymentTemplate.json#";

/// A template of this schema, with one module that has these members and one resource.
fn placed(schema: &str, members: &Value) -> Outcome {
    let inner = json!({ "resources": [resource("r", json!({}))] });
    let module = with(module("m", json!({}), inner), members.clone());
    run(json!({ "$schema": schema, "resources": [module] }))
}

#[test]
fn an_empty_or_null_part_is_the_current_one() {
    for members in [
        json!({ "resourceGroup": "" }),
        json!({ "resourceGroup": null, "subscriptionId": null, "scope": null }),
        json!({ "resourceGroup": "", "subscriptionId": "" }),
        json!({ "resourceGroup": "", "subscriptionId": "[subscription().subscriptionId]" }),
        json!({ "subscriptionId": "" }),
        json!({ "scope": "" }),
    ] {
        assert_eq!(placed(GROUP, &members).clean().ids(), ["A.b/c/r"], "{members}");
    }
    let other_group = json!({ "resourceGroup": "x", "subscriptionId": "" });
    for schema in [GROUP, SUBSCRIPTION] {
        let ids = placed(schema, &other_group).clean().ids();
        assert_eq!(ids, ["/subscriptions/s/resourceGroups/x/providers/A.b/c/r"]);
    }
    let located = json!({ "resourceGroup": "", "subscriptionId": "t", "location": "here" });
    assert_eq!(placed(GROUP, &located).clean().ids(), ["/subscriptions/t/providers/A.b/c/r"]);
}

#[test]
fn an_empty_part_with_no_sure_meaning_leaves_a_gap() {
    for (schema, members) in [
        (GROUP, json!({ "resourceGroup": "", "subscriptionId": "t" })),
        (GROUP, json!({ "subscriptionId": "", "location": "here" })),
        (GROUP, json!({ "resourceGroup": " " })),
        (SUBSCRIPTION, json!({ "resourceGroup": "" })),
        (MANAGEMENT_GROUP, json!({ "resourceGroup": "x", "subscriptionId": "" })),
        (MANAGEMENT_GROUP, json!({ "subscriptionId": "", "location": "here" })),
    ] {
        let outcome = placed(schema, &members);
        assert_eq!(outcome.codes(), ["incomplete"], "{members}");
        assert_eq!(outcome.expansion.resources[0].id, None, "{members}");
        placed(schema, &with(members, json!({ "condition": false }))).clean();
    }
}

#[test]
fn a_scope_with_an_empty_name_is_an_error() {
    for scope in [
        "Microsoft.Management/managementGroups/",
        "/subscriptions/",
        "/subscriptions/s/resourceGroups/",
        "/subscriptions//resourceGroups/g",
    ] {
        assert_eq!(placed(GROUP, &json!({ "scope": scope })).codes(), ["invalid-id"], "{scope}");
    }
}

#[test]
fn an_existing_resource_with_an_empty_group_is_in_the_current_one() {
    let existing = resource("x", json!({ "existing": true, "resourceGroup": "" }));
    let outcome = run(json!({ "languageVersion": "2.0", "resources": { "x": existing } })).clean();
    let id = outcome.expansion.references[0].id.as_ref().unwrap();
    assert_eq!(id.as_str(), "/subscriptions/s/resourceGroups/g/providers/A.b/c/x");
}

#[test]
fn a_read_of_an_id_with_an_empty_group_may_be_of_any_group() {
    for id in [
        "resourceId('', 'A.b/c', 'x')",
        "extensionResourceId('/subscriptions/s/resourceGroups/', 'A.b/c', 'x')",
    ] {
        let outcome = run(giving(&format!("reference({id}, '1').value"))).clean();
        let read = &outcome.expansion.references[0];
        assert_eq!(read.pattern, ["/subscriptions/s/resourceGroups/", "/providers/A.b/c/x"]);
        assert_eq!(read.resource_type, "A.b/c");
    }
}
