//! What is sent to ARM to deploy one workload.

use armplan_azure::Submission;
use armplan_reason::Unsubmittable;
use armplan_template::{Observed, bundle};
use serde_json::{Value, json};

use crate::blanking::SECRET_REMOVED;
use crate::planned::PlannedWorkload;

/// The template with all linked content inlined. With no template to deploy, it is the empty one
/// that makes a stack let go.
pub(crate) fn submission(workload: &PlannedWorkload) -> Result<Submission, Unsubmittable> {
    let (template, parameters) = match workload.wanted() {
        None => (Submission::empty_template(&workload.scope, json!({})), json!({})),
        Some(wanted) => {
            let (loaded, observed) = (&wanted.loaded, Observed::default());
            let request = loaded.request(&wanted.target, &observed);
            let (Some(request), Some(expansion)) = (request, &wanted.expansion) else {
                return Err(Unsubmittable::HasErrors);
            };
            let bundled = bundle(&loaded.sources, &request, expansion).map_err(|error| {
                Unsubmittable::CannotBundle(Box::new(error.report(&loaded.sources).into()))
            })?;
            (bundled.template, bundled.parameters)
        }
    };
    if uses_removed_secret(&template, &parameters) {
        return Err(Unsubmittable::SecretRemoved { mark: SECRET_REMOVED });
    }
    let location = workload.target.location.clone();
    Ok(Submission { location, tags: Default::default(), template, parameters })
}

/// The mark does no harm in the default of a parameter that is given a value.
fn uses_removed_secret(template: &Value, parameters: &Value) -> bool {
    let has_mark = |part: &Value| part.to_string().contains(SECRET_REMOVED);
    let mut declarations = template["parameters"].as_object().into_iter().flatten();
    let mut sections = template.as_object().into_iter().flatten();
    has_mark(parameters)
        || declarations.any(|(name, declared)| parameters[name].is_null() && has_mark(declared))
        || sections.any(|(key, section)| key != "parameters" && has_mark(section))
}
