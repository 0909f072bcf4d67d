//! Inputs that a template has begun to look for, and does not find.
//!
//! Rename `cfg.?dbs` to `cfg.?databases`, or give a module a switch that is off by default, and
//! each stage that does not have the new name yet loses its databases with no error. So does `prod`
//! once a condition asks for `production`. The record notes what the template looks for. Where data
//! leaves, the template is evaluated once more with the new and missing ones unknown.

use std::collections::{BTreeSet, HashSet};

use armplan_plan::IfUnchanged;
use armplan_reason::Surrounding;
use armplan_resource::ResourceId;
use armplan_template::{Miss, Observed, OptionalInput};

use crate::evaluated::Evaluated;
use crate::mistyped_words::digest;
use crate::planned::PlannedWorkload;

/// With more, a record notes none, and keeps its room for bodies.
const MAX_NOTED: usize = 5000;

/// What a record notes of them.
pub(crate) fn optional_inputs(template: &Evaluated) -> Option<BTreeSet<String>> {
    let inputs = &template.expansion.as_ref()?.optional_inputs;
    (inputs.len() <= MAX_NOTED).then(|| inputs.iter().map(noted).collect())
}

fn noted(input: &OptionalInput) -> String {
    digest(&format!("{} {}", input.module, input.name))
}

fn as_change(input: &OptionalInput) -> Surrounding {
    let name = input.name.clone();
    match input.miss {
        Some(Miss::OtherSpelling) => Surrounding::NewWord { word: name },
        Some(Miss::NotGiven) | None => Surrounding::NewOptional { name },
    }
}

impl PlannedWorkload<'_> {
    /// Its template with those inputs unknown, if it might then keep something `at_risk`.
    pub fn if_given(
        &self,
        observed: &Observed,
        at_risk: &HashSet<ResourceId>,
    ) -> Option<IfUnchanged> {
        let template = self.template.as_ref()?;
        let earlier: Vec<&BTreeSet<String>> =
            self.earlier_inputs().into_iter().flat_map(|it| &it.optional_inputs).collect();
        let mut inputs = template.expansion.as_ref()?.optional_inputs.clone();
        inputs.retain(|input| {
            let digest = noted(input);
            input.miss.is_some() && earlier.iter().any(|then| !then.contains(&digest))
        });
        if inputs.is_empty() {
            return None;
        }
        inputs.sort_by(|a, b| a.name.cmp(&b.name));
        let mut changed: Vec<Surrounding> = inputs.iter().map(as_change).collect();
        changed.dedup();
        let mut parameters = template.loaded.parameters.clone();
        parameters.unknown_if_missing = inputs;
        let mut outline = template.outline_given(&parameters, observed)?;

        // A new loop of unknown length says nothing of what other declarations gave.
        outline.gaps.clear();
        let might_stay = self.might_keep(&outline);
        let keeps_something = at_risk.iter().any(might_stay);
        keeps_something.then_some(IfUnchanged { changed, outline })
    }
}
