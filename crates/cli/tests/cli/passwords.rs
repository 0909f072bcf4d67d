//! Passwords that a vault or a variable keeps.

use serde_json::json;

use super::azd::{TOKEN, shop};
use super::*;

/// Its one claim is that it is for ARM.
const OTHER_ARM_TOKEN: &str = "e30.eyJhdWQiOiJodHRwczovL21hbmFnZW1lbnQuYXp1cmUuY29tIn0.";

/// The shop, applied once, with a vault that gives no secret to deployments; and the endpoint flag.
fn closed_shop() -> (Folder, Simulator, String) {
    let (folder, azure) = (shop(), Simulator::quick());
    folder.edit("infra/data.bicep", "enabledForTemplateDeployment: true", "");
    let endpoint = format!("--endpoint {}", azure.url);
    let first = folder.azd(&format!("apply . --yes {endpoint}")).exits(0);
    assert!(first.err.contains("later applies need a token for Key Vault"), "{}", first.err);
    (folder, azure, endpoint)
}

impl Folder {
    fn with_vault_token(&self, token: &str, line: &str) -> Ran {
        let tokens = [("ARMPLAN_TOKEN", TOKEN), ("ARMPLAN_VAULT_TOKEN", token)];
        Ran::of(self.azd_command(line).envs(tokens))
    }
}

impl Simulator {
    fn text_at(&self, path: &str) -> String {
        let request = Self::agent().get(format!("{}{path}", self.url));
        let mut reply = request.header("authorization", "Bearer vault").call().unwrap();
        reply.body_mut().read_to_string().unwrap()
    }

    fn stored_password(&self) -> String {
        let secret: Value =
            self.text_at("/_vault/kv-shop-dev/secrets/sqlPassword").parse().unwrap();
        secret["value"].as_str().unwrap().into()
    }
}

/// The texts of all files below a folder.
fn texts_in(folder: &std::path::Path) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let text = |path: std::path::PathBuf| match path.is_dir() {
        true => texts_in(&path),
        false => std::fs::read_to_string(path).unwrap(),
    };
    paths.map(text).collect()
}

#[test]
fn a_second_apply_reads_the_password_from_its_vault_and_shows_it_nowhere() {
    let (folder, azure, endpoint) = closed_shop();
    let password = azure.stored_password();
    assert_eq!(password.len(), 24);
    let run = |line: &str| folder.with_vault_token("vault", &format!("{line} {endpoint}"));
    let quiet = run("plan . --live --output json --detailed-exit-code").exits(0);
    assert!(!quiet.err.contains("azd-"), "{}", quiet.err);

    let login = "administratorLogin: 'shop',";
    folder.edit("infra/data.bicep", login, &format!("{login} note: 'pw=${{sqlPassword}}',"));
    let plan = run("plan . --live --output json").exits(0);
    let applied = run("apply . --yes --output json").exits(0);
    assert_eq!(azure.stored_password(), password);
    let again = run("plan . --live --output json --detailed-exit-code").exits(0);

    let error = json!({"status": 400, "code": "Weak", "message": format!("{password} is weak")});
    let fault =
        json!({"method": "PUT", "pathContains": "sql-shop-dev$", "effect": {"error": error}});
    azure.call("/_sim/fault", fault);
    let failed = run("apply . --yes --deploy-anyway").exits(1);
    assert!(failed.out.contains("is weak"), "{}", failed.out);

    let subscription = armplan_sim::SUBSCRIPTION;
    let record = run(&format!("record export --workload shop-dev --subscription {subscription}"));
    let shown = [quiet, plan, applied, again, failed, record.exits(0)].map(|it| it.out + &it.err);
    assert!(!(shown.concat() + &texts_in(folder.0.path())).contains(&password));
}

#[test]
fn without_a_token_for_the_vault_nothing_is_deployed_and_arms_is_not_tried() {
    let (folder, azure, endpoint) = closed_shop();
    let apply = format!("apply . --yes --deploy-anyway {endpoint}");
    Simulator::agent().delete(format!("{}/_sim/log", azure.url)).call().unwrap();
    for token in ["", TOKEN, OTHER_ARM_TOKEN] {
        let refused = folder.with_vault_token(token, &apply).exits(1).err;
        assert!(refused.contains("there is no token for Key Vault"), "{refused}");
    }
    let log = azure.text_at("/_sim/log");
    assert!(!log.contains("/_vault/") && !log.contains("PUT"), "{log}");
}

#[test]
fn a_vault_that_refuses_stops_the_apply_and_one_that_stumbles_is_asked_again() {
    let (folder, azure, endpoint) = closed_shop();
    let (password, apply) = (azure.stored_password(), format!("apply . --yes {endpoint}"));
    let answer = |status: u16, times: Option<u32>| {
        let effect = json!({"error": {"status": status, "code": "Forbidden", "message": "No."}});
        let fault = json!({"pathContains": "/_vault/", "times": times, "effect": effect});
        azure.call("/_sim/fault", fault);
        folder.with_vault_token("vault", &format!("{apply} --deploy-anyway"))
    };
    answer(503, Some(1)).exits(0);
    assert_eq!(azure.stored_password(), password);
    let refused = answer(403, None).exits(1).err;
    assert!(refused.contains("`kv-shop-dev` answers 403 Forbidden"), "{refused}");
}

#[cfg(unix)]
#[test]
fn the_azure_cli_is_asked_for_a_token_for_key_vault() {
    use std::os::unix::fs::PermissionsExt;

    let (folder, azure, endpoint) = closed_shop();
    let script = format!(
        "#!/bin/sh\ntoken={TOKEN}\n[ \"$4\" = https://vault.azure.net ] && token=vault\n\
         printf '{{\"accessToken\": \"%s\"}}' $token"
    );
    folder.write("az", script);
    let runnable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(folder.0.path().join("az"), runnable).unwrap();
    let password = azure.stored_password();
    let mut apply = folder.azd_command(&format!("apply . --yes --deploy-anyway {endpoint}"));
    Ran::of(apply.env("PATH", folder.0.path())).exits(0);
    assert_eq!(azure.stored_password(), password);
}

#[test]
fn with_no_argument_each_deployment_gets_a_new_one_but_not_for_unset_variables() {
    let (folder, azure) = (shop(), Simulator::quick());
    let apply = format!("apply . --yes --endpoint {}", azure.url);
    let file = "infra/main.parameters.json";
    folder.edit(file, " ${AZURE_KEY_VAULT_NAME} sqlPassword)", ")");
    assert!(folder.azd(&apply).exits(0).err.contains("a new password with each deployment"));
    let first = azure.stored_password();
    folder.azd(&apply).exits(0);
    assert_eq!(azure.stored_password(), first);
    folder.azd(&format!("{apply} --deploy-anyway")).exits(0);
    assert_ne!(azure.stored_password(), first);

    folder.edit(file, "Password)", "Password ${VAULT} ${NAME})");
    let refused = folder.azd(&format!("{apply} --deploy-anyway")).exits(1).err;
    assert!(refused.contains("no vault is known"), "{refused}");
}

#[test]
fn a_vault_is_read_in_the_api_version_that_the_template_has() {
    let (folder, azure) = (shop(), Simulator::quick());
    folder.edit("infra/data.bicep", "vaults@2023-07-01", "vaults@2022-07-01");
    let plan = folder.azd(&format!("plan . --live --endpoint {}", azure.url)).exits(0).out;
    assert!(!plan.contains("will-fail"), "{plan}");
    let read = r#"vaults/kv-shop-dev","query":"api-version=2022-07-01""#;
    assert!(azure.text_at("/_sim/log").contains(read));
}

#[test]
fn a_variable_that_has_gone_blanks_no_password() {
    let (folder, azure) = (Folder::new(), Simulator::quick());
    let server = "resource sql 'Microsoft.Sql/servers@2021-11-01' = {
      name: 'sql-shop'
      location: 'westeurope'
      properties: { administratorLogin: 'shop', administratorLoginPassword: pw }
    }";
    folder.write("main.bicep", format!("@secure()\nparam pw string\n{server}"));
    let values = "using 'main.bicep'\nparam pw = readEnvironmentVariable('SQL_PW', '')";
    folder.write("main.bicepparam", values);
    let apply = format!("apply main.bicepparam --yes --deploy-anyway --endpoint {}", azure.url);
    let with = |value: &str| Ran::of(folder.command(&apply).env("SQL_PW", value));
    with("first-Passw0rd").exits(0);
    for refused in [folder.run(&apply), with("")] {
        let refused = refused.exits(1);
        let said = refused.out + &refused.err;
        assert!(said.contains("the secret in `pw`: the last apply had `SQL_PW`"), "{said}");
    }
    with("second-Passw0rd").exits(0);
    folder.run(&format!("{apply} -p pw=")).exits(0);
    folder.run(&format!("{apply} -p pw= --accept-other-file")).exits(0);
    folder.run(&apply).exits(0);
}
