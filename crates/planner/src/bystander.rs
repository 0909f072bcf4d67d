//! Learns what it can of a template that is not planned.

use armplan_plan::Bystander;
use armplan_template::Observed;

use crate::evaluated::Evaluated;

pub(crate) fn bystander(mut template: Evaluated) -> Bystander {
    template.evaluate(&Observed::default());
    let is_whole = !template.has_errors() && template.outline.is_complete();
    Bystander { path: template.entry().to_owned(), outline: template.outline, is_whole }
}
