use armplan_sim::{Effect, Fault, Options, SUBSCRIPTION, Simulator};
use armplan_transport::Method;
use serde_json::{Value, json};

use crate::{Azure, Reply, id, with};

const SCHEMA: &str =
    "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";

fn template(resources: Value, mut more: Value) -> Value {
    more["$schema"] = SCHEMA.into();
    more["contentVersion"] = "1.0.0.0".into();
    more["resources"] = resources;
    more
}

fn resource(kind: &str, name: &str, properties: Value, depends_on: &[&str]) -> Value {
    json!({
        "type": format!("Microsoft.{kind}"),
        "apiVersion": "2024-01-01",
        "name": name,
        "location": "[resourceGroup().location]",
        "dependsOn": depends_on,
        "properties": properties,
    })
}

fn thing(name: &str, properties: Value, depends_on: &[&str]) -> Value {
    resource("Example/things", name, properties, depends_on)
}

fn module(name: &str, template: Value) -> Value {
    json!({
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "name": name,
        "properties": {
            "mode": "Incremental",
            "expressionEvaluationOptions": { "scope": "inner" },
            "template": template,
        },
    })
}

fn request(template: Value, parameters: Value) -> Value {
    json!({
        "properties": { "mode": "Incremental", "template": template, "parameters": parameters },
    })
}

impl Azure {
    fn deploy(&self, template: Value, parameters: Value) -> Value {
        let accepted = self.put(&id("Resources/deployments/d"), request(template, parameters));
        assert!(accepted.status < 300, "{}", accepted.body);
        self.get(&id("Resources/deployments/d")).body["properties"].clone()
    }

    /// Each as "kind name state", sorted.
    fn operations(&self, name: &str) -> Vec<String> {
        let line = |operation: &Value| {
            let places =
                ["/provisioningOperation", "/targetResource/resourceName", "/provisioningState"];
            places
                .map(|place| {
                    operation["properties"].pointer(place).and_then(Value::as_str).unwrap_or("-")
                })
                .join(" ")
        };
        let operations = self.list(&format!("{}/deployments/{name}/operations", crate::group()));
        let mut lines: Vec<String> = operations.iter().map(line).collect();
        lines.sort();
        lines
    }
}

#[test]
fn run_time_values_flow_through_modules() {
    let azure = Azure::new();
    azure.sim.put(&id("Storage/storageAccounts/old"), json!({}));
    let identity = resource("ManagedIdentity/userAssignedIdentities", "i", json!({}), &[]);
    let outputs = json!({
        "outputs": { "principal": { "type": "string", "value": "[reference('i').principalId]" } },
    });
    let reads = json!({
        "principal": "[reference('m').outputs.principal.value]",
        "key": "[listKeys(resourceId('Microsoft.Storage/storageAccounts', 'old'), \
                '2024-01-01').keys[0].value]",
    });
    let resources =
        json!([module("m", template(json!([identity]), outputs)), thing("t", reads, &["m"])]);
    let result = azure.deploy(template(resources, json!({})), json!({}));
    assert_eq!(result["outputResources"].as_array().unwrap().len(), 2, "{result}");
    let identity = azure.sim.get(&id("ManagedIdentity/userAssignedIdentities/i")).unwrap();
    let written = azure.sim.get(&id("Example/things/t")).unwrap();
    assert_eq!(written["properties"]["principal"], identity["properties"]["principalId"]);
    let expected = [
        "Action old Succeeded",
        "Create m Succeeded",
        "Create t Succeeded",
        "EvaluateDeploymentOutput - Succeeded",
    ];
    assert_eq!(azure.operations("d"), expected);
    assert!(azure.operations("m").contains(&"Create i Succeeded".into()));
}

#[test]
fn a_property_that_is_not_modelled_gets_a_lasting_stand_in() {
    let azure = Azure::new();
    let reads = json!({
        "url": "[concat(reference('a').nested.items[1].serviceUrl, 'x')]",
        "earlier": "[reference('a').nested.items[0].name]",
    });
    let template =
        template(json!([thing("a", json!({}), &[]), thing("b", reads, &["a"])]), json!({}));
    for _ in 0..2 {
        let result = azure.deploy(template.clone(), json!({}));
        assert_eq!(result["provisioningState"], "Succeeded", "{result}");
        let [a, b] = ["a", "b"].map(|name| {
            azure.get(&id(&format!("Example/things/{name}"))).body["properties"].clone()
        });
        assert_eq!(
            b["url"],
            format!("{}x", a["nested"]["items"][1]["serviceUrl"].as_str().unwrap())
        );
    }
}

#[test]
fn a_failure_stops_its_dependents_and_is_buried_in_escaped_json() {
    let azure = Azure::new();
    azure.sim.inject(Fault::once(
        Method::Put,
        "things/b",
        Effect::async_error(400, "Quota", "Too many."),
    ));
    let inner = json!([
        thing("a", json!({}), &[]),
        thing("b", json!({}), &["a"]),
        thing("c", json!({}), &["b"])
    ]);
    let result = azure
        .deploy(template(json!([module("m", template(inner, json!({})))]), json!({})), json!({}));
    assert_eq!(
        (&result["provisioningState"], &result["outputResources"]),
        (&json!("Failed"), &Value::Null)
    );
    let outer: Value =
        serde_json::from_str(result["error"]["details"][0]["message"].as_str().unwrap()).unwrap();
    assert!(
        outer["error"]["details"][0]["details"][0]["message"]
            .as_str()
            .unwrap()
            .contains("Too many.")
    );
    assert_eq!(azure.operations("m"), ["Create a Succeeded", "Create b Failed"]);
    assert_eq!(
        azure.sim.get(&id("Example/things/b")).unwrap()["properties"]["provisioningState"],
        "Failed"
    );
}

#[test]
fn reading_a_missing_resource_fails_unless_lenient() {
    for (lenient, state) in [(false, "Failed"), (true, "Succeeded")] {
        let azure = Azure::with(Options { lenient, ..Options::default() });
        let vault = "reference(resourceId('Microsoft.KeyVault/vaults', 'v'), '2024-01-01')";
        let reads = json!({ "uri": format!("[{vault}.vaultUri]") });
        let result = azure.deploy(template(json!([thing("t", reads, &[])]), json!({})), json!({}));
        assert_eq!(result["provisioningState"], state);
        assert_eq!(result.to_string().contains("ResourceNotFound"), !lenient);
    }
}

#[test]
fn secrets_stay_out_of_replies_and_snapshots() {
    let azure = Azure::new();
    let parameters = json!({
        "SITE_NAME": { "type": "string", "defaultValue": "[concat('a', 'b')]" },
        "password": { "type": "securestring" },
    });
    let resources =
        json!([thing("t", json!({ "token": "[base64(parameters('password'))]" }), &[])]);
    let body = request(
        template(resources, json!({ "parameters": parameters })),
        json!({ "password": { "value": "hunter" } }),
    );
    let accepted = azure.send(Method::Put, &id("Resources/deployments/d"), body);
    let shown = json!({
        "sitE_NAME": { "type": "String", "value": "ab" },
        "password": { "type": "SecureString" },
    });
    assert_eq!(accepted.body["properties"]["parameters"], shown);
    let snapshot = azure.sim.snapshot();
    assert!(!snapshot.contains("hunter") && !snapshot.contains("aHVudGVy"));
    let restored = Simulator::default();
    restored.restore(&snapshot).unwrap();
    assert!(restored.get(&id("Example/things/t")).is_some());
}

#[test]
fn the_first_snapshot_format_still_opens() {
    let azure = Azure::new();
    azure.sim.restore(include_str!("../fixtures/snapshot-1.json")).unwrap();
    assert_eq!(
        azure.operations("d"),
        ["Create t Succeeded", "EvaluateDeploymentOutput - Succeeded"]
    );
    assert_eq!(azure.get(&id("Example/things/t")).status, 200);
    assert!(azure.sim.restore(r#"{"version": 2}"#).unwrap_err().to_string().contains("version 2"));
}

#[test]
fn a_running_deployment_holds_its_name_and_can_be_canceled() {
    let azure = Azure::new();
    let (path, body) = (
        id("Resources/deployments/d"),
        request(template(json!([thing("t", json!({}), &[])]), json!({})), json!({})),
    );
    let accepted = azure.send(Method::Put, &path, body.clone());
    assert_eq!(azure.send(Method::Put, &path, body.clone()).outcome(), (409, "DeploymentActive"));
    assert_eq!(azure.post(&format!("{path}/cancel")).status, 204);
    assert_eq!(
        azure.get(accepted.headers.get("azure-asyncoperation").unwrap()).body["status"],
        "Canceled"
    );
    assert_eq!(
        azure.post(&format!("{path}/exportTemplate")).body["template"],
        body["properties"]["template"]
    );
    assert_eq!(azure.put(&format!("{path}{}", "x".repeat(64)), body).code(), "InvalidDeployment");
}

#[test]
fn a_subscription_deployment_is_bound_to_its_location() {
    let azure = Azure::new();
    let path = format!("/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Resources/deployments/d");
    let put = |location: &str| -> Reply {
        let group = json!({
            "type": "Microsoft.Resources/resourceGroups",
            "apiVersion": "2022-09-01",
            "name": "g",
            "location": "eastus",
        });
        let mut body = request(template(json!([group]), json!({})), json!({}));
        body["location"] = location.into();
        azure.put(&path, body)
    };
    assert_eq!(put("").code(), "InvalidDeployment");
    assert_eq!(put("West Europe").status, 201);
    assert_eq!(put("eastus").code(), "InvalidDeploymentLocation");
    assert_eq!(
        azure.names(&format!("/subscriptions/{SUBSCRIPTION}/resourcegroups")),
        ["g", "rg-demo", "rg-test"]
    );
}

#[test]
fn history_is_pruned_past_700() {
    let azure = Azure::new();
    for index in 0..700 {
        azure.sim.put(&id(&format!("Resources/deployments/old{index}")), json!({}));
    }
    azure.deploy(template(json!([]), json!({})), json!({}));
    let names = azure.names(&id("Resources/deployments"));
    assert_eq!((names.len(), names[0].as_str(), names[599].as_str()), (600, "d", "old101"));
}

#[test]
fn a_template_spec_can_be_a_module() {
    let azure = Azure::new();
    let spec = id("Resources/templateSpecs/s/versions/1");
    azure.sim.put(
        &spec,
        with(json!({ "mainTemplate": template(json!([thing("t", json!({}), &[])]), json!({})) })),
    );
    let mut linked = module("m", Value::Null);
    linked["properties"] = json!({ "mode": "Incremental", "templateLink": { "id": spec } });
    let result = azure.deploy(template(json!([linked]), json!({})), json!({}));
    assert_eq!(result["outputResources"], json!([{ "id": id("Example/things/t") }]), "{result}");
}

#[test]
fn a_stack_denies_deletes_until_it_detaches() {
    let azure = Azure::new();
    let stack = id("Resources/deploymentStacks/s");
    let put = |names: &[&str]| {
        let mut body = request(
            template(names.iter().map(|name| thing(name, json!({}), &[])).collect(), json!({})),
            json!({}),
        );
        body["properties"]["actionOnUnmanage"] = json!({ "resources": "detach" });
        body["properties"]["denySettings"] = json!({ "mode": "denyDelete" });
        azure.put(&stack, body);
        azure.get(&stack).body["properties"].clone()
    };
    assert_eq!(put(&["a", "b"])["provisioningState"], "succeeded");
    assert_eq!(
        azure.delete(&id("Example/things/b")).outcome(),
        (403, "DenyAssignmentAuthorizationFailed")
    );
    assert_eq!(put(&["a"])["detachedResources"], json!([{ "id": id("Example/things/b") }]));
    assert_eq!(azure.delete(&id("Example/things/b")).status, 200);
    assert_eq!(
        azure.delete(&format!("{stack}?unmanageAction.Resources=delete")).body["status"],
        "succeeded"
    );
    assert!(azure.names(&id("Example/things")).is_empty() && azure.sim.get(&stack).is_none());
}

#[test]
fn a_deployment_can_write_other_ids_than_its_template_gives() {
    let write_instead = [("Things/A".into(), "things/b".into())].into();
    let azure = Azure::with(Options { write_instead, ..Options::default() });
    let child = resource("Example/things/parts", "a/p", json!({}), &["a"]);
    let resources = json!([thing("a", json!({}), &[]), child, thing("ab", json!({}), &[])]);
    let deployment = azure.deploy(template(resources, json!({})), json!({}));

    assert_eq!(azure.names(&id("Example/things")), ["ab", "b"]);
    let written = ["ab", "b", "b/parts/p"].map(|it| id(&format!("Example/things/{it}")));
    assert_eq!(deployment["outputResources"], json!(written.map(|id| json!({ "id": id }))));
    let operations = azure.operations("d");
    assert!(operations.contains(&"Create b Succeeded".into()), "{operations:?}");
    assert!(!operations.contains(&"Create a Succeeded".into()), "{operations:?}");
}

#[test]
fn what_belongs_in_a_group_cannot_be_deployed_to_a_subscription() {
    let azure = Azure::new();
    let mut identity = resource("ManagedIdentity/userAssignedIdentities", "i", json!({}), &[]);
    identity["location"] = "westeurope".into();
    let mut moved = module("m", template(json!([identity]), json!({})));
    moved["subscriptionId"] = SUBSCRIPTION.into();
    moved["location"] = "westeurope".into();
    let deployment = azure.deploy(template(json!([moved]), json!({})), json!({}));
    assert_eq!(deployment["provisioningState"], "Failed");
    assert!(deployment["error"].to_string().contains("<null>"), "{deployment}");
}

#[test]
fn the_answer_to_an_action_depends_on_its_body() {
    let azure = Azure::new();
    let account = id("Storage/storageAccounts/old");
    azure.sim.put(&account, json!({}));
    for (action, key) in [("listAccountSas", "accountSasToken"), ("listUnmodelled", "token")] {
        let call = |may: &str| {
            format!("[{action}('{account}', '2024-01-01', createObject('may', '{may}')).{key}]")
        };
        let reads = json!({ "read": call("r"), "write": call("w") });
        azure.deploy(template(json!([thing("t", reads, &[])]), json!({})), json!({}));
        let written = azure.get(&id("Example/things/t")).body["properties"].take();
        assert_ne!(written["read"], written["write"]);
        let asked = azure.send(Method::Post, &format!("{account}/{action}"), json!({ "may": "w" }));
        assert_eq!(asked.body[key], written["write"]);
    }
}

#[test]
fn retry_on_writes_again_for_its_codes_and_as_often_as_it_says() {
    for (code, failures, state) in
        [("Busy", 2, "Succeeded"), ("Busy", 3, "Failed"), ("Other", 1, "Failed")]
    {
        let azure = Azure::new();
        let fault = Fault::always(Method::Put, "/things/a$", Effect::error(409, code, "Not now."));
        azure.sim.inject(Fault { times: Some(failures), ..fault });
        let mut retried = thing("a", json!({}), &[]);
        retried["@options"] = json!({"retryOn": [["Busy"], 2]});
        let template = template(json!({"a": retried}), json!({"languageVersion": "2.0"}));
        assert_eq!(azure.deploy(template, json!({}))["provisioningState"], state);
        let mut writes = azure.operations("d");
        writes.retain(|line| line.starts_with("Create"));
        assert_eq!(writes, [format!("Create a {state}")]);
    }
}

#[test]
fn a_vault_and_arm_each_take_only_their_own_token() {
    let mut azure = Azure::new();
    let secret = id("KeyVault/vaults/kv/secrets/pw");
    azure.sim.put(&id("KeyVault/vaults/kv"), with(json!({})));
    azure.put(&secret, json!({"properties": {"value": "kept"}}));
    assert_eq!(azure.get("/_vault/kv/secrets/pw").status, 401);
    azure.token = "vault";
    assert_eq!(azure.get("/_vault/kv/secrets/pw").body["value"], "kept");
    assert_eq!(azure.get("/_vault/kv/secrets/other").outcome(), (404, "SecretNotFound"));
    assert_eq!(azure.get(&secret).status, 401);
}
