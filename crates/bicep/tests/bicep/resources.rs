use serde_json::{Value, json};

use crate::{build, main_file};

const MODULE: (&str, &str) = (
    "m.bicep",
    "@secure()\nparam secret string = ''\nparam items array = []\noutput plain array = \
     items\n@secure()\noutput hidden string = secret",
);

fn ids(text: &str) -> Vec<String> {
    let expansion = main_file(text).expansion();
    assert!(!expansion.has_errors(), "{:?}", expansion.diagnostics);
    let ids = expansion.resources.iter().map(|resource| resource.id.as_ref().unwrap().to_string());
    ids.map(|id| id.replace("/subscriptions/s/resourceGroups/g/providers/", "")).collect()
}

#[test]
fn children_and_extensions_find_their_parents() {
    let text = "resource all 'A.B/c@2020-01-01' = [for (name, i) in ['x', 'y', 'z']: if (i != 1) \
                { name: name }]
        resource child 'A.B/c/d@2020-01-01' = { parent: all[^1], name: 'child' }
        resource old 'A.B/c/d@2020-01-01' existing = {
          name: 'p/q'
          resource inner 'e' = { name: 'inner' }
        }
        resource off 'A.B/c@2020-01-01' = if (false) {
          name: 'off'
          resource inner 'd' = { name: 'inner' }
        }
        resource lock 'Microsoft.Authorization/locks@2020-05-01' = { scope: old::inner, name: \
                child.name }";
    let lock = "A.B/c/p/d/q/e/inner/providers/Microsoft.Authorization/locks/child";
    assert_eq!(ids(text), ["A.B/c/x", "A.B/c/z", "A.B/c/z/d/child", "A.B/c/p/d/q/e/inner", lock]);
}

#[test]
fn a_known_type_is_spelled_as_its_schema_does() {
    assert_eq!(
        ids("resource p 'microsoft.web/serverFarms@2022-09-01' = { name: 'p' }"),
        ["Microsoft.Web/serverfarms/p"]
    );
}

#[test]
fn dependencies_are_inferred_through_variables_and_existing_resources() {
    let template = main_file(
        "type symbolic = string
        resource one 'A.B/c@2020-01-01' = { name: 'one' }
        resource many 'A.B/c@2020-01-01' = [for i in range(0, 2): { name: 'm${i}' }]
        resource old 'A.B/c@2020-01-01' existing = { name: one.name }
        var oldId = old.id
        resource byId 'A.B/c@2020-01-01' = { name: 'a', properties: { id: oldId } }
        resource byState 'A.B/c@2020-01-01' = { name: 'b', properties: old.properties }
        resource byCopy 'A.B/c@2020-01-01' = [for i in range(0, 2): { name: 'c${i}', properties: { \
         id: many[i].id } }]
        resource byLoop 'A.B/c@2020-01-01' = { name: 'd', properties: { ids: [for i in range(0, \
         2): many[i].id], first: many[0].id } }",
    )
    .json();
    let waits = ["byId", "byState", "byCopy", "byLoop"]
        .map(|name| template["resources"][name]["dependsOn"].clone());
    assert_eq!(
        json!(waits),
        json!([["one"], ["old"], ["[format('many[{0}]', range(0, 2)[copyIndex()])]"], ["many"]])
    );
}

#[test]
fn a_run_time_variable_is_put_where_it_is_used() {
    let template = main_file(
        "resource a 'A.B/c@2020-01-01' = { name: 'a' }
        var key = a.listKeys().keys[0]
        var alias = a
        output it array = [key, alias.properties.uri, alias.identity]",
    )
    .json();
    let expected = json!([
        "[listKeys(resourceId('A.B/c', 'a'), '2020-01-01').keys[0]]",
        "[reference(resourceId('A.B/c', 'a'), '2020-01-01').uri]",
        "[reference(resourceId('A.B/c', 'a'), '2020-01-01', 'full').identity]",
    ]);
    assert_eq!(
        (&template["outputs"]["it"]["value"], &template["variables"]),
        (&expected, &json!({}))
    );
}

#[test]
fn modules_pass_outputs_on_and_may_have_no_name() {
    let main = "module on 'm.bicep' = [for i in range(0, 2): { params: { items: [for j in \
                range(0, 2): i + j], secret: 's' } }]
        module off 'm.bicep' = if (false) { name: 'off' }
        output it array = [on[1].outputs.plain, on[0].outputs.hidden, off.?outputs.plain, \
                off.?name, map(on, m => m.outputs.plain[0])]";
    let built = build(&[("main.bicep", main), MODULE]);
    assert_eq!(built.output(), json!([[1, 2], "s", null, null, [0, 1]]));
    assert_eq!(
        built.json()["resources"]["on"]["name"],
        "[format('on-{0}-{1}', copyIndex(), uniqueString('on', deployment().name))]"
    );
}

#[test]
fn a_module_goes_to_its_scope_with_a_vault_reference() {
    let main = "targetScope = 'subscription'
        resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = { name: 'made', location: \
                'westeurope' }
        resource vault 'Microsoft.KeyVault/vaults@2023-07-01' existing = { name: 'kv', scope: \
                resourceGroup('t', 'other') }
        var place = group
        module m 'm.bicep' = { name: 'm', scope: place, params: { secret: vault.getSecret('name') \
                } }";
    let template = build(&[("main.bicep", main), MODULE]).json();
    let module = &template["resources"]["m"];
    assert_eq!((&module["resourceGroup"], &module["location"]), (&json!("made"), &Value::Null));
    assert_eq!(module["dependsOn"], json!(["group"]));
    assert_eq!(module["properties"]["parameters"]["secret"]["reference"]["secretName"], "name");
}

#[test]
fn a_graph_resource_is_listed_but_has_no_id() {
    let built = main_file(
        "extension 'br:mcr.microsoft.com/bicep/extensions/microsoftgraph/v1.0:1.0.0'
        resource app 'Microsoft.Graph/applications@v1.0' = { uniqueName: 'app' }
        output id string = app.appId",
    );
    assert_eq!(built.json()["outputs"]["id"]["value"], "[reference('app').appId]");
    assert!(!built.expansion().resources[0].managed);
}

#[test]
fn decorators_and_this_are_passed_on_to_arm_under_symbolic_names() {
    let retried = main_file(
        "@retryOn(['Conflict'], 3)\n@onlyIfNotExists()\n\
         resource a 'A.B/c@2020-01-01' = { name: 'a' }",
    );
    assert_eq!(
        retried.json()["resources"]["a"]["@options"],
        json!({"retryOn": [["Conflict"], 3], "onlyIfNotExists": []})
    );
    let asking = main_file(
        "resource a 'A.B/c@2020-01-01' = { name: 'a', properties: { x: this.exists() } }",
    );
    assert_eq!(asking.json()["resources"]["a"]["properties"]["x"], "[not(empty(target('full')))]");
}

/// A module with this scope, after these declarations.
fn scoped(declarations: &str, scope: &str) -> crate::Built {
    let main =
        format!("{declarations}\nmodule m 'm.bicep' = {{\n  name: 'm'\n  scope: {scope}\n}}");
    build(&[("main.bicep", &main), ("m.bicep", "resource a 'A.B/c@2020-01-01' = { name: 'a' }")])
}

fn group_of(built: &crate::Built) -> String {
    built.expansion().resources[0].id.as_ref().unwrap().resource_group().unwrap().into()
}

#[test]
fn a_conditional_scope_is_ignored_or_refused_as_by_microsoft() {
    let choice = "true ? resourceGroup('other') : resourceGroup()";
    let held = scoped(&format!("var home = {choice}"), "home");
    assert_eq!(held.problems(), ["main.bicep:4:10 bicep-scope"]);
    assert_eq!(group_of(&held), "g");

    let assignment = "resource a 'A.B/c@2020-01-01' = { name: 'a' }\nvar on = true ? a : a\n\
                      resource b 'A.B/d@2020-01-01' = { name: 'b', scope: on }";
    for refused in [scoped("", choice), main_file(assignment)] {
        assert_eq!(refused.compiled.template, None);
        assert!(refused.compiled.diagnostics[0].message.contains("condition"));
    }
}

#[test]
fn a_scope_may_be_a_part_of_a_variable() {
    let groups = "var groups = { data: [resourceGroup(), resourceGroup('other')] }";
    assert_eq!(group_of(&scoped(groups, "groups.data[1]")), "other");
}

#[test]
fn a_scope_that_a_loop_or_a_key_picks_is_where_microsofts_compiler_puts_it() {
    let variables = "param names array = ['a', 'b']
        param at int = 0
        var made = [for name in names: resourceGroup(name)]
        var one = [resourceGroup('a')]
        var two = [resourceGroup('a'), resourceGroup('b')]
        var byKey = { x: resourceGroup('a'), y: resourceGroup('b') }
        var key = 'y'
        var last = 1";
    let looped = |source: &str, scope: &str| {
        let main = format!(
            "{variables}\nmodule m 'm.bicep' = [for (it, i) in {source}: {{\n  \
             name: 'm${{i}}'\n  scope: {scope}\n}}]"
        );
        let module = "resource a 'A.B/c@2020-01-01' = { name: deployment().name }";
        build(&[("main.bicep", &main), ("m.bicep", module)])
    };
    for (source, scope, groups, warnings) in [
        ("names", "made[i]", "a b", 0),
        ("names", "made[1]", "b b", 0),
        ("names", "one[at]", "a a", 0),
        ("one", "it", "a", 0),
        ("names", "byKey[key]", "b b", 0),
        ("names", "two[last]", "b b", 0),
        ("names", "two[i]", "g g", 1),
        ("two", "it", "g g", 1),
    ] {
        let built = looped(source, scope);
        let expansion = built.expansion();
        let ids = expansion.resources.iter().flat_map(|it| &it.id);
        let found: Vec<&str> = ids.filter_map(|id| id.resource_group()).collect();
        assert_eq!((&*found.join(" "), built.problems().len()), (groups, warnings), "{scope}");
    }
    for (source, scope) in [("['x', 'y']", "byKey[it]"), ("made", "it")] {
        assert_eq!(looped(source, scope).problems(), ["main.bicep:11:10 bicep-scope"]);
    }
    // Here the file's own scope would be wider than any that was meant.
    let wider = scoped(&format!("targetScope = 'subscription'\n{variables}"), "two[at]");
    assert_eq!(wider.compiled.template, None);
}

#[test]
fn many_copies_of_a_long_loop_stay_within_the_limits() {
    let main = "module m 'm.bicep' = [for i in range(0, 20): { name: 'm${i}' }]";
    let module = "resource a 'A.B/c@2020-01-01' = [for i in range(0, 500): {
        name: '${deployment().name}-${i}'
    }]";
    let expansion = build(&[("main.bicep", main), ("m.bicep", module)]).expansion();
    assert_eq!((expansion.has_errors(), expansion.resources.len()), (false, 10_000));
    assert_eq!(expansion.resources[9999].id.as_ref().unwrap().name(), "m19-499");
}

#[test]
fn a_whole_loop_is_a_value() {
    let with = |rest: &str| {
        let each = "module all 'm.bicep' = [for i in range(0, 2): { name: 'm${i}' }]";
        let inner = "output name string = deployment().name";
        build(&[("main.bicep", &format!("{each}\n{rest}")), ("m.bicep", inner)])
    };
    assert_eq!(
        with("output it array = map(all, m => m.outputs.name)").output(),
        json!(["m0", "m1"])
    );
    // Only waiting for it needs no symbolic names.
    let waiting = with("module last 'm.bicep' = { name: 'last', dependsOn: [all] }");
    assert!(waiting.json()["resources"].is_array());
}
