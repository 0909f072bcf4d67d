//! Values that have changed with no edit of their own, where the record lacks the earlier value.
//!
//! A record has only a digest of an object, a list or a long text, and nothing of a secret or of a
//! new parameter. So the template cannot be evaluated as it was. It is evaluated with those values
//! unknown instead: if data that leaves might then stay, no edit is shown to have removed it.

use std::collections::{BTreeSet, HashSet};

use armplan_format::Request;
use armplan_format::marks::is_secret;
use armplan_format::record::MadeFrom;
use armplan_plan::{Entry, IfUnchanged, Outline};
use armplan_reason::Surrounding;
use armplan_resource::ResourceId;
use armplan_template::{Observed, ParameterDeclaration};
use serde_json::{Value, json};

use crate::load::Loaded;
use crate::made_from::{is_new_parameter, value_of};
use crate::mistyped_words::has_lost_a_word;
use crate::planned::PlannedWorkload;
use crate::unedited_values::is_switch;

impl PlannedWorkload<'_> {
    /// Its template with these parameters unknown, if it might then keep something `at_risk`.
    pub fn if_unknown(
        &self,
        names: &BTreeSet<String>,
        request: &Request,
        observed: &Observed,
        at_risk: &HashSet<ResourceId>,
    ) -> Option<IfUnchanged> {
        let template = self.template.as_ref().filter(|_| !names.is_empty())?;
        let outline = template.outline_without(names, observed)?;
        // A loop over nothing leaves no trace of its declaration.
        let has_empty_loop = (template.loaded.declared_parameters().iter())
            .filter(|it| names.contains(&it.name))
            .any(|it| {
                is_nullable(it) || is_empty_collection(&value_of(&template.loaded, request, it))
            });
        let may_be_looped = |id: &ResourceId| {
            let is_declared = |entry: &Entry| template.outline.has_declaration(&entry.declaration);
            self.record.entries.get(id).is_some_and(|entry| has_empty_loop || is_declared(entry))
        };
        let might_stay = at_risk.iter().any(self.might_keep(&outline))
            || (!outline.is_complete() && at_risk.iter().any(may_be_looped));
        if !might_stay {
            return None;
        }
        let earlier = self.earlier_inputs();
        let changed = names.iter().cloned().map(|name| {
            if earlier.iter().any(|then| is_new_parameter(then, &name)) {
                Surrounding::NewParameter { name }
            } else {
                Surrounding::Unnoted { name }
            }
        });
        Some(IfUnchanged { changed: changed.collect(), outline })
    }

    /// Tells whether one of the record's resources is in an outline, or may be by its declaration.
    pub fn might_keep(&self, outline: &Outline) -> impl Fn(&ResourceId) -> bool {
        let entries = &self.record.entries;
        let recorded: HashSet<&str> = entries.values().map(|entry| &*entry.declaration).collect();
        move |id| {
            let Some(entry) = entries.get(id) else { return false };
            // A name that moves into a parameter makes another declaration of it.
            let could_be_its = |declaration: &str| {
                declaration == entry.declaration
                    || !(recorded.contains(declaration)
                        || outline.has_declaration(&entry.declaration))
            };
            outline.named().any(|(other, _)| other == id)
                || outline
                    .unnamed()
                    .any(|it| it.pattern.could_be(id) && could_be_its(&it.declaration))
        }
    }
}

/// The parameters `from_outside` that may have changed by more than a switch or a count from a
/// value that `then` lacks; and the new ones that are left at null or at a literal default.
pub(crate) fn unnoted_changes(
    then: &MadeFrom,
    now: &MadeFrom,
    (loaded, request): (&Loaded, &Request),
    from_outside: &HashSet<String>,
) -> Vec<String> {
    let (Some(earlier), Some(present)) = (&then.values, &now.values) else { return Vec::new() };
    let has_changed = |declared: &ParameterDeclaration| {
        let name = declared.name.to_lowercase();
        let before = earlier.get(&name).unwrap_or(&Value::Null);
        let is_noted = !before.is_null() && !before.is_object();
        if is_noted || present.get(&name).is_none_or(|noted| noted == before) {
            return false;
        }
        match value_of(loaded, request, declared) {
            Value::String(text) => !is_switch(&text),
            Value::Array(items) if items.iter().all(|it| it.is_string() || it.is_number()) => true,
            Value::Array(_) | Value::Object(_) => {
                before.is_null() || has_lost_a_word(then, now, &name)
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    };
    // A value that has moved out of the template may not have reached this stage's file yet.
    let is_new_and_unfilled = |declared: &ParameterDeclaration| {
        is_new_parameter(then, &declared.name)
            && loaded.given_value(declared).is_none()
            && (is_nullable(declared) || !value_of(loaded, request, declared).is_null())
    };
    // Nothing shows whether a secret has changed, and one with members may say what to deploy.
    let may_have_changed = |declared: &ParameterDeclaration| {
        if earlier.get(&declared.name.to_lowercase()).is_some_and(is_secret) {
            let value = value_of(loaded, request, declared);
            value.is_array() || value.is_object()
        } else {
            !declared.secure && has_changed(declared)
        }
    };
    let mut declared = loaded.declared_parameters();
    declared.retain(|it| {
        (!it.secure && is_new_and_unfilled(it))
            || (from_outside.contains(&it.name.to_lowercase()) && may_have_changed(it))
    });
    declared.into_iter().map(|it| it.name).collect()
}

fn is_nullable(declared: &ParameterDeclaration) -> bool {
    !declared.required && declared.default.is_none()
}

fn is_empty_collection(value: &Value) -> bool {
    *value == json!([]) || *value == json!({})
}
