//! Finds the causes of a failed deployment, and the lines of the template that they are about.

use armplan_azure::{ArmError, Operation};
use armplan_estate::Error;
use armplan_format::Failure;
use armplan_plan::{Module, Outline};
use armplan_resource::ResourceId;
use armplan_syntax::Location;

use crate::failures;

pub(super) struct Blame<'a> {
    /// The template that was deployed.
    pub outline: Option<&'a Outline>,
    /// Texts to take out of Azure's messages.
    pub secrets: &'a [String],
}

/// The innermost causes of anyone's failed deployment, with no template at hand. A remedy would be
/// about a plan, so they have none.
pub fn causes_of_failure(
    operations: &[Operation],
    outer: Option<ArmError>,
    correlation_id: Option<&str>,
) -> Vec<Failure> {
    let causes = Blame { outline: None, secrets: &[] }.causes(operations, outer, correlation_id);
    causes.into_iter().map(|cause| Failure { hint: None, remedies: Vec::new(), ..cause }).collect()
}

impl Blame<'_> {
    /// The resources' own errors; failing that the innermost module's; failing that `outer`, which
    /// is the deployment's.
    pub fn causes(
        &self,
        operations: &[Operation],
        outer: Option<ArmError>,
        correlation_id: Option<&str>,
    ) -> Vec<Failure> {
        let failed = operations.iter().filter(|operation| operation.error.is_some());
        let (modules, mut blamed): (Vec<_>, Vec<_>) = failed.partition(|it| it.is_module());
        if blamed.is_empty() {
            blamed.extend(modules.last());
        }
        let mut found = Vec::new();
        for operation in &blamed {
            if let Some(error) = &operation.error {
                found.extend(self.correlated(error, correlation_id, Some(&operation.target)));
            }
        }
        if let (true, Some(error)) = (blamed.is_empty(), outer) {
            found = self.correlated(&error, correlation_id, None);
        }
        found
    }

    /// The failures of an error inside the deployment with this correlation id.
    pub fn correlated(
        &self,
        error: &ArmError,
        correlation_id: Option<&str>,
        target: Option<&ResourceId>,
    ) -> Vec<Failure> {
        let error = ArmError { correlation_id: correlation_id.map(str::to_owned), ..error.clone() };
        self.failures(&error.into(), target)
    }

    /// `target` is the resource that the error is about, where that is known beforehand.
    pub fn failures(&self, error: &Error, target: Option<&ResourceId>) -> Vec<Failure> {
        let mut found = failures(error, self.secrets);
        for failure in &mut found {
            if target.is_some() {
                failure.resource = target.cloned();
            }
            if let Some((source, module)) = self.outline.and_then(|it| origin(it, failure)) {
                failure.source = Some(source.clone());
                failure.module = module.path.clone();
            }
        }
        found
    }
}

/// The line that a failure is about, and the module that has it or is it.
fn origin<'a>(outline: &'a Outline, failure: &Failure) -> Option<(&'a Location, &'a Module)> {
    let Some(id) = &failure.resource else {
        // Azure's message may name the resource although its error has no target.
        let is_quoted =
            |id: &ResourceId| failure.message.contains(&format!("'{}'", id.full_name()));
        let (_, declared) = outline.named().find(|(id, _)| is_quoted(id))?;
        return Some((&declared.source, &outline.modules[declared.module]));
    };
    let last_named = outline.resources.iter().rfind(|declared| declared.id.known() == Some(id));
    let could_be = || outline.unnamed().find(|declared| declared.pattern.could_be(id));
    if let Some(declared) = last_named.or_else(could_be) {
        return Some((&declared.source, &outline.modules[declared.module]));
    }
    let is_module = |name: &String| name.eq_ignore_ascii_case(id.name());
    let module = outline.modules.iter().find(|module| module.path.last().is_some_and(is_module))?;
    Some((module.source.as_ref()?, module))
}
