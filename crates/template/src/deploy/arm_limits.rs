//! Warns of what we can evaluate but ARM would refuse.

use armplan_syntax::{Diagnostic, Json, Span};
use rustc_hash::FxHashSet;

use crate::Value;
use crate::caseless::Caseless;
use crate::eval::{Evaluator, Frame, Instance};
use crate::functions::ids::Scope;
use crate::limits::arm;
use crate::template::Template;

fn over(span: Span, what: &str, count: usize, limit: usize) -> Option<Diagnostic> {
    (count > limit).then(|| {
        Diagnostic::warning(
            "arm-limit",
            span,
            format!("ARM allows {limit} {what}, but here there are {count}"),
        )
    })
}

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
    over(longest.1, "characters in a string", longest.0, arm::LITERAL_CHARACTERS).or_else(|| {
        over(
            root.span(),
            what,
            if root.span().range().len() > arm::TEMPLATE_BYTES { size() } else { 0 },
            arm::TEMPLATE_BYTES,
        )
    })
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

    pub fn check_arm_limits(&mut self, frame: &'a Frame<'a>, instances: &[&'a Instance<'a>]) {
        let (mut groups, mut locations, mut ids) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for (instance, head) in instances
            .iter()
            .filter(|instance| instance.is_written())
            .filter_map(|instance| Some((instance, instance.head.get()?)))
        {
            let span = instance.declaration.fields.name.unwrap_or(instance.declaration.node).span();
            if let Some(id) =
                head.id.as_str().filter(|id| instances.len() > 1 && !ids.insert(Caseless(*id)))
            {
                self.warn(
                    "duplicate-resource",
                    span,
                    format!("ARM refuses a template that declares {id} twice"),
                    &instance.env(),
                );
            }
            match &head.module_scope {
                None => continue,
                Some(Scope::Group { name, .. }) => drop(groups.insert(Caseless(name.lookup_key()))),
                Some(_) => locations.extend(
                    instance
                        .entered()
                        .and_then(|module| Some(Caseless(module.location.as_ref()?.as_str()?))),
                ),
            }
            let length = head.name.as_str().map_or(0, |name| name.chars().count());
            if let Some(warning) = over(
                span,
                "characters in a deployment's name",
                length,
                arm::DEPLOYMENT_NAME_CHARACTERS,
            ) {
                self.report(warning, &instance.env());
            }
        }
        let bodies = || instances.iter().filter_map(|instance| instance.body.get());
        let is_heavy = !self.budget.is_stopped()
            && bodies().map(Value::weight).sum::<usize>() > arm::TEMPLATE_BYTES;
        let counts = [
            (
                "resources in a template",
                instances.iter().filter(|instance| !instance.declaration.is_existing()).count(),
                arm::RESOURCES,
            ),
            ("resource groups in a deployment", groups.len(), arm::GROUPS),
            ("locations of deployments", locations.len(), arm::LOCATIONS),
            (
                "bytes in an expanded template",
                if is_heavy { bodies().map(|body| body.serialize().len()).sum() } else { 0 },
                arm::TEMPLATE_BYTES,
            ),
        ];
        if let Some((what, count, limit)) =
            counts.into_iter().find(|(_, count, limit)| count > limit)
        {
            let span = frame.template.node.get("resources").unwrap_or(frame.template.node).span();
            over(span, what, count, limit)
                .into_iter()
                .for_each(|warning| self.report(warning, &frame.env()));
        }
    }
}
