//! Learns what it can of a template that is not planned.

use std::collections::HashSet;

use armplan_plan::{Bystander, Unevaluated};
use armplan_template::{Observed, Secrets};

use crate::commits::lies_among_modules;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::named_types::named_types;

const NOT_GIVEN: &str = "a parameter whose value is not in the repository";

/// Whatever is wrong with the template, what comes of it covers all that it could declare.
pub(crate) fn bystander(template: &mut Evaluated) -> Bystander {
    template.loaded.parameters.ignore_undeclared();
    leave_parameters_open(&mut template.loaded);
    template.evaluate(&Observed::default(), Secrets::Hide);
    let placeholders = template.expansion.as_ref().map(|it| it.placeholders.clone());
    if let Some(placeholders) = placeholders.filter(|names| !names.is_empty()) {
        for name in placeholders {
            template.loaded.parameters.add_unknown(name, NOT_GIVEN);
        }
        template.evaluate(&Observed::default(), Secrets::Hide);
    }
    let unevaluated = match &template.expansion {
        Some(expansion) if expansion.gaps.iter().all(|gap| gap.is_count) => Unevaluated::Nothing,
        _ => named_types(&template.loaded).map_or(Unevaluated::Anything, Unevaluated::Types),
    };
    let (path, outline) = (template.entry().to_owned(), template.outline.clone());
    let is_module = lies_among_modules(&template.loaded.given);
    Bystander { path, is_module, outline, unevaluated, added: Vec::new() }
}

/// The same with what it has gained since its `older` version, which is everything if that is
/// missing or broken.
pub(crate) fn changed_bystander(template: &mut Evaluated, older: Option<Loaded>) -> Bystander {
    let mut now = bystander(template);
    if let Some(older) = older {
        let before = bystander(&mut Evaluated::new(older, template.target.clone())).outline;
        let had: HashSet<_> = before.named().map(|(id, _)| id).collect();
        let declared = now.outline.named().map(|(id, _)| id);
        now.added = declared.filter(|id| !had.contains(id)).cloned().collect();
    }
    now
}

/// The same for a template that may be given any values, whatever its defaults.
pub(crate) fn with_any_values(mut template: Evaluated) -> Bystander {
    for declared in template.loaded.declared_parameters().into_iter().filter(|it| !it.secure) {
        template.loaded.parameters.add_unknown(declared.name, NOT_GIVEN);
    }
    bystander(&mut template)
}

/// Whoever supplies a parameter that it lacks may override its defaults too, so these are then all
/// unknown.
fn leave_parameters_open(loaded: &mut Loaded) {
    let mut open = loaded.declared_parameters();
    open.retain(|declared| !declared.secure && !loaded.parameters.gives(&declared.name));
    if open.iter().any(|declared| declared.required) {
        for declared in open {
            loaded.parameters.add_unknown(declared.name, NOT_GIVEN);
        }
    }
}
