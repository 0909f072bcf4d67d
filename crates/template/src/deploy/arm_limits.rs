//! Warns of what we can evaluate but ARM would refuse.

use armplan_syntax::{Diagnostic, Json, Span};
use rustc_hash::FxHashSet;

use crate::Value;
use crate::caseless::Caseless;
use crate::eval::{Evaluator, Frame, Instance};
use crate::functions::ids::Scope;
use crate::limits::arm;
use crate::template::Template;

/// A warning that there are too many of `what`, if `count` passes `limit`.
fn over(span: Span, what: &str, count: usize, limit: usize) -> Option<Diagnostic> {
    if count <= limit {
        return None;
    }
    let message = format!("ARM allows {limit} {what}, but here there are {count}");
    Some(Diagnostic::warning("arm-limit", span, message))
}

/// Adds the warnings that a template's text gives, however it is deployed.
pub fn of_template(template: &Template, problems: &mut Vec<Diagnostic>) {
    let (node, parameters) = (template.node, template.parameters().len());
    let counts = [
        ("parameters", parameters, arm::PARAMETERS),
        ("variables", template.slots.len() - parameters, arm::VARIABLES),
        ("outputs", template.outputs.len(), arm::OUTPUTS),
    ];
    for (section, count, limit) in counts.into_iter().filter(|(_, count, limit)| count > limit) {
        problems.extend(over(node.get(section).unwrap_or(node).span(), section, count, limit));
    }
    if node.index() == 0 {
        problems.extend(of_file(node, "bytes in a template"));
    }
}

/// For a template or a parameter file. Blanks and comments are not sent, so they do not count.
pub fn of_file(root: Json, what: &str) -> Option<Diagnostic> {
    if root.span().range().len() <= arm::LITERAL_CHARACTERS {
        return None;
    }
    let is_long = |node: &Json| node.span().range().len() > arm::LITERAL_CHARACTERS;
    let longest = root
        .descendants()
        .filter(is_long)
        .map(|node| (node.name().chars().count(), node.span()))
        .max()?;
    let size = || root.descendants().map(|node| node.name().len() + 3).sum();
    let (characters, span) = longest;
    let warning = over(span, "characters in a string", characters, arm::LITERAL_CHARACTERS);
    if warning.is_some() || root.span().range().len() <= arm::TEMPLATE_BYTES {
        return warning;
    }
    over(root.span(), what, size(), arm::TEMPLATE_BYTES)
}

impl<'a> Evaluator<'a> {
    pub fn check_body_size(&mut self, instance: &'a Instance<'a>, body: &Value) {
        if body.weight() > arm::RESOURCE_BYTES
            && let Some(warning) = over(
                instance.declaration.node.span(),
                "bytes in a resource",
                body.serialize().len(),
                arm::RESOURCE_BYTES,
            )
        {
            self.report(warning, &instance.env());
        }
    }

    /// Checks a deployment once all of its resources are evaluated.
    pub fn check_arm_limits(&mut self, frame: &'a Frame<'a>, instances: &[&'a Instance<'a>]) {
        let mut ids = FxHashSet::default();
        let mut groups = FxHashSet::default();
        let mut locations = FxHashSet::default();
        for instance in instances.iter().filter(|instance| instance.is_written()) {
            let Some(head) = instance.head.get() else { continue };
            let span = instance.declaration.fields.name.unwrap_or(instance.declaration.node).span();
            if instances.len() > 1
                && let Some(id) = head.id.as_str()
                && !ids.insert(Caseless(id))
            {
                let message = format!("ARM refuses a template that declares {id} twice");
                self.warn("duplicate-resource", span, message, &instance.env());
            }
            let Some(scope) = &head.module_scope else { continue };
            if let Scope::Group { name, .. } = scope {
                groups.insert(Caseless(name.lookup_key()));
            } else if let Some(module) = instance.entered()
                && let Some(location) = module.location.as_ref().and_then(Value::as_str)
            {
                locations.insert(Caseless(location));
            }
            let length = head.name.as_str().map_or(0, |name| name.chars().count());
            let what = "characters in a deployment's name";
            if let Some(warning) = over(span, what, length, arm::DEPLOYMENT_NAME_CHARACTERS) {
                self.report(warning, &instance.env());
            }
        }
        let declared = instances.iter().filter(|instance| !instance.declaration.is_existing());
        let counts = [
            ("resources in a template", declared.count(), arm::RESOURCES),
            ("resource groups in a deployment", groups.len(), arm::GROUPS),
            ("locations of deployments", locations.len(), arm::LOCATIONS),
            ("bytes in an expanded template", self.expanded_bytes(instances), arm::TEMPLATE_BYTES),
        ];
        let Some((what, count, limit)) = counts.into_iter().find(|(_, count, limit)| count > limit)
        else {
            return;
        };
        let span = frame.template.node.get("resources").unwrap_or(frame.template.node).span();
        if let Some(warning) = over(span, what, count, limit) {
            self.report(warning, &frame.env());
        }
    }

    /// The size of the bodies as JSON, or 0 if their weight already shows that ARM allows it.
    fn expanded_bytes(&self, instances: &[&Instance]) -> usize {
        let bodies = || instances.iter().filter_map(|instance| instance.body.get());
        if self.budget.is_stopped()
            || bodies().map(Value::weight).sum::<usize>() <= arm::TEMPLATE_BYTES
        {
            return 0;
        }
        bodies().map(|body| body.serialize().len()).sum()
    }
}
