//! Makes a project of a past deployment or a stack, from what Azure has kept of it.

use armplan_azure::{ArmError, Client, ErrorKind, deployment_name_like};
use armplan_estate::RUN_PARAMETER;
use armplan_format::{Evidence, Job, Parameter, Template};
use armplan_report::words;
use armplan_resource::{ResourceId, Target, field};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::details::is_stack;

const PARAMETERS_SCHEMA: &str =
    "https://schema.management.azure.com/schemas/2019-04-01/deploymentParameters.json#";

/// The files of a deployment, and the job that plans them where it was deployed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenOver {
    /// The template and its parameter file, each as a path and a text.
    pub files: Vec<(String, String)>,
    pub job: Job,
    /// The secure parameters whose values Azure does not give back.
    pub withheld: Vec<String>,
}

/// `id` is a deployment's or a stack's. It becomes the job's evidence, unless it is a run of
/// `workload`, whose record knows more.
pub async fn take_over(
    client: &Client,
    id: &ResourceId,
    workload: Option<&str>,
) -> Result<TakenOver, String> {
    let Exported { mut template, shown, location } = match export(client, id).await {
        Ok(Some(exported)) if exported.template.is_object() => exported,
        Ok(_) => return Err(words::nothing_to_export(id)),
        Err(error) if error.kind == ErrorKind::Forbidden => {
            return Err(words::export_refused(id, &error.to_string()));
        }
        Err(error) => return Err(error.to_string()),
    };
    if let Some(declared) = template.get_mut("parameters").and_then(Value::as_object_mut) {
        declared.shift_remove(RUN_PARAMETER);
    }
    let (values, withheld) = values(&template, &shown);
    let parameters =
        json!({"$schema": PARAMETERS_SCHEMA, "contentVersion": "1.0.0.0", "parameters": values});

    let (name, scope) = (id.name(), id.scope());
    let (entry, parameter_file) = (format!("{name}.json"), format!("{name}.parameters.json"));
    let evidence =
        if is_stack(id) { Evidence::Stack(name.into()) } else { Evidence::Deployment(name.into()) };
    let given = vec![Parameter::File(parameter_file.clone())];
    let job = Job {
        template: Some(Template { parameters: given, ..Template::at(&entry) }),
        target: Target { name: Some(deployment_name_like(name)), location, ..Target::of(&scope) },
        workload: workload.map(str::to_owned),
        evidence: workload.is_none().then_some(evidence).into_iter().collect(),
        ..Job::default()
    };
    let files =
        vec![(entry, format!("{template:#}\n")), (parameter_file, format!("{parameters:#}\n"))];
    Ok(TakenOver { files, job, withheld })
}

struct Exported {
    template: Value,
    /// The parameters, as a GET shows them.
    shown: Value,
    location: Option<String>,
}

async fn export(client: &Client, id: &ResourceId) -> Result<Option<Exported>, ArmError> {
    let exported = |template, shown: &Value, location: Option<&str>| {
        Some(Exported { template, shown: shown.clone(), location: location.map(str::to_owned) })
    };
    if is_stack(id) {
        let Some(stack) = client.stack(id).await? else { return Ok(None) };
        return Ok(exported(client.export_stack(id).await?, stack.parameters(), stack.location()));
    }
    let Some(found) = client.deployment(id).await? else { return Ok(None) };
    Ok(exported(client.export_deployment(id).await?, found.parameters(), found.location()))
}

/// The entries of a parameter file, and the secure parameters that get none. They go by the
/// template's own names, since ARM changes their case.
fn values(template: &Value, shown: &Value) -> (Map<String, Value>, Vec<String>) {
    let (mut values, mut withheld) = (Map::new(), Vec::new());
    for name in field(template, "parameters").as_object().into_iter().flat_map(Map::keys) {
        let given = field(shown, name);
        let is_secure =
            given["type"].as_str().is_some_and(|it| it.to_lowercase().starts_with("secure"));
        match ["reference", "value"].into_iter().find(|key| !given[key].is_null()) {
            Some(key) => drop(values.insert(name.clone(), json!({key: given[key]}))),
            None if is_secure => withheld.push(name.clone()),
            None => {}
        }
    }
    (values, withheld)
}
