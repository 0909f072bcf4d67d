//! An azd project, as it is shipped.

use serde_json::json;

use super::*;

const GROUP: &str =
    "/subscriptions/22222222-2222-2222-2222-222222222222/resourceGroups/rg-shop-dev";
const SECRET: &str = "providers/Microsoft.KeyVault/vaults/kv-shop-dev/secrets/sqlPassword";

/// Its one claim is the simulator's principal.
pub const TOKEN: &str = "e30.eyJvaWQiOiIzMzMzMzMzMy0zMzMzLTMzMzMtMzMzMy0zMzMzMzMzMzMzMzMifQ.";

macro_rules! fixture {
    ($($path:literal),*) => {
        [$(($path, include_str!(concat!("../../../../tests/fixtures/azd-shop/", $path)))),*]
    };
}

/// With its one module beside it, instead of in a registry.
pub fn shop() -> Folder {
    let folder = Folder::new();
    let files = fixture![
        "azure.yaml",
        ".azure/config.json",
        ".azure/dev/.env",
        "infra/main.bicep",
        "infra/main.parameters.json",
        "infra/data.bicep",
        "infra/address.bicep"
    ];
    for (path, text) in files {
        folder.write(path, text.replace("br/shop:address:1.0.0", "address.bicep"));
    }
    folder
}

impl Folder {
    /// With no target's flags.
    pub fn azd(&self, line: &str) -> Ran {
        self.azd_with(TOKEN, line)
    }

    fn azd_with(&self, token: &str, line: &str) -> Ran {
        Ran::of(self.azd_command(line).env("ARMPLAN_TOKEN", token))
    }

    /// With no token either.
    pub fn azd_command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_armplan"));
        command.args(line.split(' ')).current_dir(&self.0).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.0.path());
        command
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = std::fs::read_to_string(self.0.path().join(path)).unwrap();
        assert!(text.contains(from), "{path} has no {from}");
        self.write(path, text.replace(from, to));
    }
}

impl Simulator {
    pub fn quick() -> Self {
        let azure = Self::start();
        azure.call("/_sim/reset", json!({"deployMs": 0, "deleteMs": 0, "retryAfter": 0}));
        azure
    }

    /// A POST to a control, or else a PUT.
    pub fn call(&self, path: &str, body: Value) {
        let url = format!("{}{path}", self.url);
        let request = match path.starts_with("/_sim/") {
            true => Self::agent().post(url),
            false => Self::agent().put(url + "?api-version=2023-07-01"),
        };
        request.header("authorization", "Bearer any").send(body.to_string()).unwrap();
    }

    fn read(&self, path: &str) -> Option<Value> {
        let request = Self::agent().get(format!("{}{path}?api-version=2023-07-01", self.url));
        let mut reply = request.header("authorization", "Bearer any").call().ok()?;
        reply.body_mut().read_to_string().unwrap().parse().ok()
    }

    /// How the latest deployment was given its password.
    fn password_given(&self) -> Value {
        let subscription = armplan_sim::SUBSCRIPTION;
        let path = format!(
            "/subscriptions/{subscription}/providers/Microsoft.Resources/deployments/shop-dev"
        );
        self.read(&path).unwrap()["properties"]["parameters"]["sqlPassword"].clone()
    }
}

fn group_tags(plan: &Value) -> &Value {
    &plan["changes"][0]["body"]["tags"]
}

#[test]
fn the_environment_gives_the_target_the_workload_and_the_values() {
    let plan = shop().azd("plan azure.yaml --output json").json();
    assert_eq!(plan["workloads"][0]["name"], "shop-dev");
    assert_eq!(plan["changes"][0]["id"], GROUP);
    let tags = json!({"azd-env-name": "dev", "tier": "small", "greeting": "Hi! It costs $5"});
    assert_eq!(*group_tags(&plan), tags);
    assert!(plan.to_string().contains("ip-dev") && plan["warnings"][0]["code"] == "azd-hooks");
}

#[test]
fn a_second_environment_is_chosen_by_name_and_a_slip_is_refused() {
    let folder = shop();
    folder.write(".azure/prod/.env", "AZURE_LOCATION=\"eastus\"\nAPP_TIER=\"large\"\n");
    let plan = folder.azd("plan . -e prod --output json").json();
    assert_eq!(
        (&plan["workloads"][0]["name"], &group_tags(&plan)["tier"]),
        (&json!("shop-prod"), &json!("large"))
    );
    assert!(!plan.to_string().contains("ip-prod"));
    assert!(folder.azd("plan . -e prd").exits(1).err.contains(".azure/prd/.env"));
    assert!(folder.azd("plan . -p teir=large").exits(1).err.contains("teir"));
    folder.azd("plan infra/main.bicep -e prod").exits(2);
}

#[test]
fn azds_leniency_is_for_azd_projects_alone() {
    let ran = shop()
        .azd("plan infra/main.bicep -p infra/main.parameters.json --env-file .azure/dev/.env");
    assert!(ran.exits(1).err.contains("leftover"));
}

#[test]
fn a_saved_answer_fills_a_required_parameter() {
    let folder = shop();
    folder.edit("infra/main.bicep", "param tier string = 'small'", "param tier string");
    assert!(folder.azd("plan azure.yaml").exits(1).err.contains("tier"));
    folder.write(".azure/dev/config.json", r#"{"infra": {"parameters": {"tier": "saved"}}}"#);
    assert_eq!(group_tags(&folder.azd("plan azure.yaml --output json").json())["tier"], "saved");
}

#[test]
fn a_value_that_does_not_fit_names_its_variable() {
    let folder = shop();
    folder.edit(".azure/dev/.env", "USE_ADDRESS=1", "USE_ADDRESS=\"ture\"");
    let error = folder.azd("plan .").exits(1).err;
    assert!(error.contains("its value comes from the variable `USE_ADDRESS`"), "{error}");
}

#[test]
fn a_fresh_clone_says_what_to_set() {
    let folder = shop();
    std::fs::remove_dir_all(folder.0.path().join(".azure")).unwrap();
    assert!(folder.azd("plan .").exits(1).err.contains("azd env refresh"));
    let error = folder.azd("plan . -e dev").exits(1).err;
    assert!(error.contains("set the variable `AZURE_LOCATION`"), "{error}");
    folder.azd("plan . -e dev --location westeurope").exits(0);
}

#[test]
fn a_git_plan_finds_the_project_beside_other_templates() {
    let folder = shop();
    folder.git("init -q");
    folder.write(".gitignore", ".azure\n");
    folder.write("tools/tools.bicep", address("a", "one"));
    folder.commit();
    folder.write("tools/tools.bicep", address("a", "two"));
    folder.edit("infra/main.bicep", "'ip-${", "'pip-${");
    folder.commit();
    let git = "plan --git HEAD~1..HEAD --output json";
    let names = |plan: &Value| {
        let workloads = plan["workloads"].as_array().unwrap();
        Value::from_iter(workloads.iter().map(|it| it["name"].clone()))
    };
    let from_below = |line: String| {
        let mut command = folder.azd_command(&line);
        command.env("PATH", std::env::var_os("PATH").unwrap());
        Ran::of(command.current_dir(folder.0.path().join("tools")))
    };
    let mut plan = from_below(git.to_owned()).json();
    assert_eq!(names(&plan), json!(["shop-dev", "tools"]));
    plan["changes"].as_array_mut().unwrap().retain(|it| it["action"] != "unchanged");
    assert_eq!(changes(&plan), ["create pip-dev", "create two", "delete ip-dev", "delete one"]);

    folder.write(".azure/prod/.env", "AZURE_LOCATION=eastus\n");
    assert_eq!(names(&from_below(format!("{git} -e prod")).json())[0], "shop-prod");
    // Whoever has filled the variables in by a flag has a record under the template's name.
    assert!(!from_below(format!("{git} --env")).out.contains("shop-dev"));
    std::fs::remove_dir_all(folder.0.path().join(".azure")).unwrap();
    assert!(from_below(git.to_owned()).err.contains("planned as plain Bicep"));
}

#[test]
fn what_armplan_cannot_plan_is_named() {
    for (addition, cause) in [
        ("infra:\n  provider: terraform\n", "terraform"),
        ("infra:\n  path: elsewhere\n", "elsewhere/main.bicep"),
        ("infra:\n  layers:\n    - name: one\n", "layers"),
        ("infra: elsewhere\n", "must be a text"),
        ("name: again\n", "line"),
    ] {
        let folder = shop();
        folder.edit("azure.yaml", "services:", &format!("{addition}services:"));
        let error = folder.azd("plan azure.yaml").exits(1).err;
        assert!(error.contains("azure.yaml: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_password_is_generated_once_and_then_comes_from_the_vault() {
    let (folder, azure) = (shop(), Simulator::quick());
    let apply = format!("apply azure.yaml --yes --endpoint {}", azure.url);
    folder.azd(&apply).exits(0);
    assert!(azure.password_given().get("reference").is_none());
    folder.azd(&format!("{apply} --deploy-anyway")).exits(0);
    assert_eq!(azure.password_given()["reference"]["secretName"], "sqlPassword");

    let error = json!({"error": {"status": 403, "code": "AuthorizationFailed", "message": "No."}});
    azure.call("/_sim/fault", json!({"method": "GET", "pathContains": SECRET, "effect": error}));
    let refused = folder.azd(&format!("{apply} --deploy-anyway")).exits(1).err;
    assert!(refused.contains("has not said whether"), "{refused}");
    folder.azd(&format!("{apply} -p sqlPassword=typed-by-hand")).exits(0);
}

#[test]
fn a_token_that_names_nobody_deploys_nothing_until_the_caller_is_set() {
    let (folder, azure) = (shop(), Simulator::quick());
    let apply = format!("apply azure.yaml --yes --endpoint {}", azure.url);
    let refused = folder.azd_with("opaque", &apply).exits(1);
    assert!((refused.out + &refused.err).contains("set AZURE_PRINCIPAL_ID"));
    assert!(azure.read(GROUP).is_none());
    folder.edit(".azure/dev/.env", "AZURE_LOCATION", "AZURE_PRINCIPAL_ID=me\nAZURE_LOCATION");
    folder.azd_with("opaque", &apply).exits(0);
}

#[test]
fn another_environments_vault_gives_no_password() {
    let (folder, azure) = (shop(), Simulator::quick());
    let apply = format!("apply . --yes --endpoint {}", azure.url);
    assert!(folder.azd(&apply).exits(0).err.contains("gets a new password"));
    let copied = include_str!("../../../../tests/fixtures/azd-shop/.azure/dev/.env");
    folder.write(".azure/qa/.env", format!("{copied}AZURE_KEY_VAULT_NAME=kv-shop-dev\n"));
    let refused = folder.azd(&format!("{apply} -e qa")).exits(1).err;
    assert!(refused.contains("keeps it in `kv-shop-qa`"), "{refused}");
}

#[test]
fn a_parameter_that_is_renamed_in_the_template_alone_deletes_nothing() {
    let (folder, azure) = (shop(), Simulator::quick());
    let apply = format!("apply . --yes --endpoint {}", azure.url);
    folder.azd(&apply).exits(0);
    folder.edit("infra/main.bicep", "useAddress bool", "useAddress bool = false");
    folder.edit("infra/main.bicep", "useAddress", "withAddress");
    assert!(folder.azd(&apply).exits(1).out.contains("useaddress"));
    let address = format!("{GROUP}/providers/Microsoft.Network/publicIPAddresses/ip-dev");
    assert!(azure.read(&address).is_some());
}

#[test]
fn a_colleagues_apply_spares_what_was_made_for_the_first_to_deploy() {
    const COLLEAGUE: &str = "e30.eyJvaWQiOiI0NDQ0In0.";
    for who in ["principalId", "deployer().objectId"] {
        let (folder, azure) = (shop(), Simulator::quick());
        folder.edit("infra/main.bicep", "principalId: principalId", &format!("principalId: {who}"));
        let plan = format!("plan . --live --output json --endpoint {}", azure.url);
        folder.azd(&format!("apply . --yes --endpoint {}", azure.url)).exits(0);
        let plan = folder.azd_with(COLLEAGUE, &plan).json();
        let delete = plan["changes"].as_array().unwrap().iter().find(|it| it["action"] == "delete");
        assert!(delete.unwrap()["blockers"].to_string().contains("who deploys it"), "{who}");
    }
}

#[test]
fn a_destroy_takes_what_azd_deployed_and_spares_what_it_did_not() {
    let (folder, azure) = (shop(), Simulator::quick());
    let former = "module former 'address.bicep' = { scope: group, params: { name: 'ip-former' } }";
    folder.edit("infra/main.bicep", "module address", &format!("{former}\nmodule address"));
    let template: Value = folder.azd("build infra/main.bicep").json();
    folder.edit(
        "infra/main.bicep",
        "module former 'address.bicep' = {",
        "module former 'address.bicep' = if (false) {",
    );
    let values = json!({
        "environmentName": "dev", "location": "westeurope", "useAddress": true, "sqlPassword": "x",
    });
    let parameters: Value = (values.as_object().unwrap().iter())
        .map(|(name, value)| (name.clone(), json!({"value": value})))
        .collect();
    let subscription = armplan_sim::SUBSCRIPTION;
    azure.call(
        &format!(
            "/subscriptions/{subscription}/providers/Microsoft.Resources/deployments/dev-1798761600"
        ),
        json!({
            "location": "westeurope",
            "tags": {"azd-env-name": "dev"},
            "properties": {"mode": "Incremental", "template": template, "parameters": parameters},
        }),
    );
    azure.call("/_sim/settle", json!({}));
    let address =
        |name: &str| format!("{GROUP}/providers/Microsoft.Network/publicIPAddresses/{name}");
    azure.call(&address("ip-foreign"), json!({"location": "westeurope"}));

    // An apply takes over what azd made, rather than adopting it, and holds what it has dropped.
    let endpoint = format!("--yes --endpoint {}", azure.url);
    assert!(
        folder
            .azd(&format!("apply azure.yaml {endpoint}"))
            .exits(1)
            .out
            .contains("another azd project")
    );
    folder.azd(&format!("destroy azure.yaml {endpoint}")).exits(1);
    let is_there = |name| azure.read(&address(name)).is_some();
    assert_eq!(["ip-dev", "ip-former", "ip-foreign"].map(is_there), [false, true, true]);
}

#[test]
fn parameters_are_taken_as_the_azure_cli_takes_them() {
    let folder = Folder::new();
    folder.write(
        "main.bicep",
        "param a string\nparam b int\nparam c array\noutput all array = [a, b, c]\n",
    );
    folder.write("c.json", r#"{"parameters": {"c": {"value": [3]}}}"#);
    folder.write("a.txt", "one\r\n");
    for line in [
        "expand main.bicep --parameters a=one b=2 c=[3]",
        "expand --parameters @c.json a=@a.txt b=2 main.bicep",
        r#"expand main.bicep -p {"a":{"value":"one"},"b":{"value":2}} -p c.json"#,
        r#"expand main.bicep -p b=1 {"parameters":{"a":{"value":"one"},"b":{"value":2}}} @c.json"#,
    ] {
        let expanded = folder.run(&format!("{line} --output json")).json();
        assert_eq!(expanded["outputs"]["all"], json!(["one", 2, [3]]), "{line}");
    }
    assert!(folder.run("expand main.bicep -p a=@b.txt").exits(1).err.contains("is not there"));
    folder.run("expand main.bicep -p a=@home b=2 @c.json").exits(0);
    let error = folder.run("expand main.bicep -p {a:{value:hunter2}}").exits(1).err;
    assert!(error.contains("is no JSON") && !error.contains("hunter2"), "{error}");
}

#[test]
fn an_empty_text_for_a_number_takes_the_default_with_a_warning() {
    let folder = Folder::new();
    folder.write("main.bicep", "param count int = 2\noutput it int = count\n");
    let ran = folder.run("expand main.bicep -p count=").exits(0);
    assert!(ran.err.contains("`count` (int) is given an empty text"), "{}", ran.err);
    assert_eq!(folder.run("expand main.bicep -p count= --output json").json()["outputs"]["it"], 2);
}
