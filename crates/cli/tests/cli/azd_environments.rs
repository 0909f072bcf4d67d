//! What azd's variables may and may not decide about a delete.

use crate::{Folder, Ran, Simulator};

const MAIN: &str = "\
targetScope = 'subscription'
param keep bool
resource app 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg-app'
  location: 'westeurope'
}
resource data 'Microsoft.Resources/resourceGroups@2022-09-01' = if (keep) {
  name: 'rg-data'
  location: 'westeurope'
}
";

struct Project(Folder, Simulator);

impl Project {
    /// With both groups applied.
    fn new() -> Self {
        let project = Self(Folder::new(), Simulator::quick());
        project.0.write("azure.yaml", "name: mini");
        project.0.write("infra/main.bicep", MAIN);
        let parameters = r#"{"parameters": {"keep": {"value": "${KEEP=false}"}}}"#;
        project.0.write("infra/main.parameters.json", parameters);
        project.run("KEEP=true", "apply").exits(0);
        project
    }

    fn run(&self, variables: &str, command: &str) -> Ran {
        let (subscription, url) = (armplan_sim::SUBSCRIPTION, &self.1.url);
        let target = format!("AZURE_SUBSCRIPTION_ID={subscription}\nAZURE_LOCATION=westeurope");
        self.0.write(".azure/one/.env", format!("{target}\n{variables}\n"));
        self.0.azd(&format!("{command} . -e one --yes --endpoint {url}"))
    }
}

#[test]
fn an_empty_variable_behind_a_default_is_held_like_an_unset_one() {
    let out = Project::new().run("KEEP=", "apply").exits(1).out;
    assert!(out.contains("held  rg-data") && out.contains("KEEP, now empty"), "{out}");
    let out = Project::new().run("KEEP=false", "apply").exits(0).out;
    assert!(out.contains("deleted  rg-data"), "{out}");
}

#[test]
fn the_environments_group_is_none_that_the_user_has_named() {
    let variables = "KEEP=true\nAZURE_RESOURCE_GROUP=rg-app";
    let out = Project::new().run(variables, "destroy").exits(0).out;
    assert!(out.contains("deleted  rg-data") && !out.contains("narrows nothing"), "{out}");
    let out = Project::new().run(variables, "destroy -g rg-app").exits(1).out;
    assert!(out.contains("held  rg-data"), "{out}");
}

#[test]
fn an_unknown_environment_is_told_with_those_that_exist() {
    let error = crate::azd::shop().azd("plan . -e prd").exits(1).err;
    assert!(error.contains("it has `dev`") && error.contains("`azd env new prd`"), "{error}");
}

#[test]
fn a_folder_with_no_project_is_called_so() {
    let error = crate::azd::shop().azd("plan infra").exits(1).err;
    assert!(error.contains("`infra` is a folder with no azure.yaml"), "{error}");
}

#[test]
fn an_empty_name_does_not_destroy_the_default_environment() {
    let Project(folder, azure) = &Project::new();
    folder.write(".azure/config.json", r#"{"version": 1, "defaultEnvironment": "one"}"#);
    let line = format!("destroy . --yes --endpoint {}", azure.url);
    let mut command = folder.azd_command(&line);
    let ran = Ran::of(command.env("ARMPLAN_TOKEN", "any").env("AZURE_ENV_NAME", ""));
    assert!(ran.exits(1).err.contains("set but empty"));
    assert!(folder.azd(&line).exits(0).out.contains("deleted  rg-data"));
}
