//! What the defaults of a template's parameters come to.

use std::collections::BTreeMap;

use armplan_format::Request;
use armplan_resource::Target;
use armplan_syntax::{Document, FileId};
use armplan_template::{Observed, Secrets};
use serde_json::{Value, json};

use crate::Workspace;
use crate::load::Loaded;

/// The members of a template that a default can refer to.
const CONTEXT: [&str; 6] =
    ["$schema", "languageVersion", "definitions", "functions", "parameters", "variables"];

/// The values of these parameters of the first job's template, offline. Secrets and what is not
/// known yet are marked as in a plan. A value is left out if it rests on a part of the target that
/// has not been chosen.
pub fn parameter_values(
    workspace: &Workspace,
    request: &Request,
    names: &[&str],
) -> BTreeMap<String, Value> {
    steady_values(workspace, request, names).unwrap_or_default()
}

/// Those that come out the same, whatever stands in for the parts that the target lacks.
fn steady_values(
    workspace: &Workspace,
    request: &Request,
    names: &[&str],
) -> Option<BTreeMap<String, Value>> {
    let job = request.inputs.jobs.first().filter(|_| !names.is_empty())?;
    let loaded = Loaded::new(&workspace.new, request, job.template.as_ref()?);
    let template = add_template_of_outputs(&loaded, names)?;
    let outputs_for = |stand_in| -> Option<BTreeMap<String, Value>> {
        let (target, observed) = (completed(job.target.clone(), stand_in), Observed::default());
        let asked = armplan_template::Request { template, ..loaded.request(&target, &observed)? };
        let outputs = armplan_template::expand(&loaded.sources, &asked).outputs;
        Some(outputs.iter().map(|(name, it)| (name.clone(), it.to_json(Secrets::Hide))).collect())
    };
    let (mut values, others) = (outputs_for("one")?, outputs_for("other")?);
    values.retain(|name, value| others.get(name) == Some(value));
    Some(values)
}

/// The target with this in the place of each part that it lacks.
fn completed(mut target: Target, stand_in: &str) -> Target {
    let Target { tenant, subscription, resource_group, management_group, location, name, .. } =
        &mut target;
    for part in [tenant, subscription, resource_group, management_group, location, name] {
        part.get_or_insert_with(|| stand_in.into());
    }
    target
}

/// Adds a template that has the same parameters, no resources, and an output for each name.
fn add_template_of_outputs(loaded: &Loaded, names: &[&str]) -> Option<FileId> {
    let source = loaded.sources.get(loaded.template?);
    let (document, _) = Document::parse(source.id, source.text.clone());

    let mut outputs = serde_json::Map::new();
    for declared in loaded.declared_parameters() {
        if names.contains(&declared.name.as_str()) {
            let value = format!("[parameters('{}')]", declared.name.replace('\'', "''"));
            outputs.insert(declared.name, json!({"type": declared.type_name, "value": value}));
        }
    }
    let mut text = format!("{{\"resources\": [], \"outputs\": {}", Value::from(outputs));
    for key in CONTEXT {
        if let Some(member) = document.root().get(key) {
            text += &format!(", \"{key}\": {}", source.text.get(member.span().range())?);
        }
    }
    text.push('}');
    Some(loaded.sources.add(&source.path, &text, Vec::new()))
}
