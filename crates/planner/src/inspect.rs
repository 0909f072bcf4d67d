//! Questions about a template that need no plan.

use std::collections::BTreeMap;

use armplan_format::marks::secret;
use armplan_format::{
    Change, Diagnostic, Expanded, ExpandedResource, Expansion, Parameter, Request,
};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::Location;
use armplan_template::{Observed, ParameterDeclaration, Resource, Secrets};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Workspace;
use crate::load::Loaded;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub scope: ScopeKind,
    pub parameters: Vec<ParameterDeclaration>,
    /// What the parameter files give, with secrets hidden.
    pub supplied: BTreeMap<String, Value>,
    /// The placeholders and environment variables that the files ask for.
    pub variables: Vec<String>,
}

/// The template of one of the request's jobs, counted as a plan counts its workloads.
fn load<'a>(
    workspace: &Workspace,
    request: &'a Request,
    workload: usize,
) -> Option<(Loaded, &'a Target)> {
    let job = request.inputs.jobs.iter().filter(|job| !job.bystander).nth(workload)?;
    Some((Loaded::new(&workspace.new, request, job.template.as_ref()?), &job.target))
}

/// Expands the first job's template, offline.
pub fn expand(workspace: &Workspace, request: &Request, show_secrets: bool) -> Expanded {
    let Some((loaded, target)) = load(workspace, request, 0) else { return Expanded::default() };
    let secrets = if show_secrets { Secrets::Show } else { Secrets::Hide };
    let resource = |resource: &Resource| ExpandedResource {
        id: resource.id_value.to_json(secrets),
        resource_type: resource.resource_type.clone(),
        api_version: if resource.api_version.is_empty() && resource.managed {
            armplan_format::marks::unknown("Azure chooses it")
        } else {
            resource.api_version.clone().into()
        },
        body: resource.body.to_json(secrets),
        maybe: resource.maybe,
        managed: resource.managed,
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
            Expansion {
                resources: expansion.resources.iter().map(resource).collect(),
                outputs: outputs.collect(),
                complete: expansion.gaps.is_empty(),
            }
        }),
    }
}

/// What a form for the first job's parameters needs.
pub fn describe(workspace: &Workspace, request: &Request) -> Description {
    let mut request = request.clone();
    let inputs = request.inputs.jobs.iter_mut().flat_map(|job| &mut job.template);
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
pub fn build(workspace: &Workspace, request: &Request) -> Result<String, Vec<Diagnostic>> {
    let (loaded, _) = load(workspace, request, 0).ok_or_else(Vec::new)?;
    let reports = loaded.reports(None);
    let template =
        loaded.template.filter(|_| !reports.iter().any(Diagnostic::is_error)).ok_or(reports)?;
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
