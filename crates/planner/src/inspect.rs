//! Questions about a template that need no plan.

use std::collections::BTreeMap;

use armplan_plan::{Change, Parameter, Request, secret};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::{Location, Report};
use armplan_template::{Observed, ParameterDeclaration, Resource, Secrets};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::load::Loaded;
use crate::{Missing, Workspace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub scope: ScopeKind,
    pub parameters: Vec<ParameterDeclaration>,
    /// What the parameter files give, with secrets hidden.
    pub supplied: BTreeMap<String, Value>,
    /// The placeholders and environment variables that the files ask for.
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Expanded {
    /// `{"resources", "outputs", "complete"}`, or `None` when there are errors.
    pub expansion: Option<Value>,
    pub diagnostics: Vec<Report>,
    pub missing: Vec<Missing>,
}

/// The template of one of the request's jobs, counted as a plan counts its workloads.
fn load<'a>(
    workspace: &Workspace,
    request: &'a Request,
    workload: usize,
) -> Option<(Loaded, &'a Target)> {
    let job = request.jobs.iter().filter(|job| !job.bystander).nth(workload)?;
    Some((Loaded::new(&workspace.new, request, job.template.as_ref()?), &job.target))
}

/// Expands the first job's template, offline.
pub fn expand(workspace: &Workspace, request: &Request, show_secrets: bool) -> Expanded {
    let Some((loaded, target)) = load(workspace, request, 0) else { return Expanded::default() };
    let secrets = if show_secrets { Secrets::Show } else { Secrets::Hide };
    let resource = |resource: &Resource| {
        let mut fields = json!({"id": resource.id_value.to_json(secrets), "type": resource.resource_type, "apiVersion": resource.api_version});
        if resource.api_version.is_empty() && resource.managed {
            fields["apiVersion"] = json!({"$unknown": "Azure chooses it"});
        }
        fields["body"] = resource.body.to_json(secrets);
        for (flag, value, unusual) in
            [("maybe", resource.maybe, true), ("managed", resource.managed, false)]
        {
            (value == unusual).then(|| fields[flag] = value.into());
        }
        fields
    };
    let expansion = loaded.expand(target, &Observed::default());
    Expanded {
        diagnostics: loaded.reports(expansion.as_ref()),
        missing: loaded.missing(expansion.as_ref()),
        expansion: expansion.filter(|expansion| !expansion.has_errors()).map(|expansion| {
            let outputs = expansion
                .outputs
                .iter()
                .map(|(name, value)| (name.clone(), value.to_json(secrets)));
            let parts = [
                ("resources", expansion.resources.iter().map(resource).collect()),
                ("outputs", outputs.collect::<Map<_, _>>().into()),
                ("complete", Value::from(expansion.gaps.is_empty())),
            ];
            parts.into_iter().collect()
        }),
    }
}

/// What a form for the first job's parameters needs.
pub fn describe(workspace: &Workspace, request: &Request) -> Description {
    let mut request = request.clone();
    let inputs = request.jobs.iter_mut().flat_map(|job| &mut job.template);
    inputs.for_each(|input| {
        input.parameters.retain(|parameter| matches!(parameter, Parameter::File(_)))
    });
    let Some((loaded, _)) = load(workspace, &request, 0) else { return Description::default() };
    let Some(template) = loaded.template else {
        return Description { variables: loaded.variables, ..Description::default() };
    };
    let described = armplan_template::describe(&loaded.sources, template);
    let supplied = |declared: &ParameterDeclaration| {
        let value = loaded.supplied(&declared.name)?;
        Some((declared.name.clone(), if declared.secure { secret() } else { value }))
    };
    Description {
        scope: described.scope_kind,
        supplied: described.parameters.iter().filter_map(supplied).collect(),
        parameters: described.parameters,
        variables: loaded.variables,
    }
}

/// The first job's template as ARM JSON.
pub fn build(workspace: &Workspace, request: &Request) -> Result<String, Vec<Report>> {
    let (loaded, _) = load(workspace, request, 0).ok_or_else(Vec::new)?;
    let reports = loaded.reports(None);
    let template =
        loaded.template.filter(|_| !reports.iter().any(Report::is_error)).ok_or(reports)?;
    Ok(loaded.sources.get(template).text.to_string())
}

/// Where the value at `path` in a change's body came from; with an empty path, its name.
pub fn provenance(
    workspace: &Workspace,
    request: &Request,
    change: &Change,
    path: &[String],
) -> Vec<(String, Location)> {
    let steps = || {
        let ((loaded, target), observed) =
            (load(workspace, request, change.workload)?, Observed::default());
        let steps = armplan_template::provenance(
            &loaded.sources,
            &loaded.request(target, &observed)?,
            change.address.as_ref()?,
            path,
        );
        Some(steps.into_iter().map(|(label, span)| (label, loaded.sources.locate(span))).collect())
    };
    steps().unwrap_or_default()
}

/// A change's body with the secrets that the user gave in clear. Those that Azure holds stay
/// unknown.
pub fn reveal(workspace: &Workspace, request: &Request, change: &Change) -> Option<Value> {
    let (loaded, target) = load(workspace, request, change.workload)?;
    let expansion = loaded.expand(target, &Observed::default())?;
    let resource = expansion
        .resources
        .iter()
        .find(|resource| Some(&resource.address) == change.address.as_ref())?;
    Some(resource.body.to_json(Secrets::Show))
}
