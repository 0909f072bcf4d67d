//! Enters a deployment resource: finds its template, and gives it its parameters.

use armplan_syntax::{Document, Json};

use super::Launch;
use crate::caseless;
use crate::eval::{Env, Evaluator, Frame, Instance, Lazy, Link, Presence};
use crate::failure::{Failure, Outcome};
use crate::functions::ids::Scope;
use crate::template::File;
use crate::{Value, limits};

/// A template, and how its deployment resource came by it.
pub struct Found<'a> {
    pub file: &'a File<'a>,
    pub node: Json<'a>,
    pub link: Link,
    pub layer: Option<&'a Instance<'a>>,
}

/// A deployment resource's `properties`. Where they are written out, the template in them stays
/// unevaluated.
enum Properties<'a> {
    Written(Json<'a>),
    Computed(Json<'a>, Value),
}

impl<'a> Evaluator<'a> {
    /// Expands a module, once. Gives no frame if its template cannot be had.
    pub fn enter(&mut self, module: &'a Instance<'a>) -> Outcome<Option<&'a Frame<'a>>> {
        match Lazy::begin(&module.module) {
            Lazy::Done(frame) => return Ok(frame),
            Lazy::Running => {
                return Err(Failure::new(
                    "cycle",
                    format!("module `{}` needs its own outputs", module.label()),
                ));
            }
            Lazy::Pending => {}
        }
        self.budget.move_to(module.declaration.node.span());
        if module.frame.level == limits::MODULE_DEPTH {
            self.budget.halt(format!(
                "modules nest deeper than the limit of {} levels; does a template link to itself?",
                limits::MODULE_DEPTH
            ));
        }
        let frame = self.deeper(8, |this| {
            let frame = this.prepare(module)?;
            this.deploy(frame);
            Some(frame)
        });
        module.module.replace(Lazy::Done(frame.flatten()));
        if module.is_written()
            && let Some(head) = module.head.get()
        {
            self.cache.add_module(&head.id, module);
        }
        Ok(frame.flatten())
    }

    /// Makes a module's frame from its deployment resource.
    #[inline(never)]
    fn prepare(&mut self, module: &'a Instance<'a>) -> Option<&'a Frame<'a>> {
        let (env, head, fields) = (module.env(), module.head.get()?, &module.declaration.fields);
        let properties = match fields.properties.unwrap_or(module.declaration.node) {
            node if node.is_object() => Properties::Written(node),
            node => Properties::Computed(node, self.value(node, &env)),
        };
        // These come first, so that what they read counts even if the template is missing.
        let (node, given) = self.property(&properties, "parameters", &env);
        let linked = match self.property(&properties, "parametersLink", &env) {
            (node, link) if link.member("uri").is_some() => {
                Some(self.linked_parameters(&link, node, module))
            }
            _ => None,
        };
        let found = self.find_template(module, &properties)?;
        let mut problems = Vec::new();
        let is_recursive = |frame: &Frame<'a>| {
            std::ptr::eq(frame.template.file, found.file)
                && frame.template.node.index() == found.node.index()
        };
        if env.presence == Presence::Skipped && module.frame.ancestors().any(is_recursive) {
            return None;
        }
        let template = self.template(found.file, found.node, &mut problems);
        if env.presence != Presence::Certain && problems.iter().any(|problem| problem.is_error()) {
            self.gap(
                format!("the template of module `{}` has errors", module.label()),
                found.node.span(),
                &env,
            );
        }
        for problem in problems {
            self.report(problem, &env);
        }
        let scope = head.module_scope.clone()?;
        let location = if matches!(scope, Scope::Group { .. }) { None } else { fields.location };
        let launch = Launch {
            owner: Some(module),
            layer: found.layer,
            scope,
            name: head.name.clone(),
            location: location.map(|location| self.value(location, &env)),
            complete_mode: is_word(&self.property(&properties, "mode", &env).1, "Complete"),
            supplied: self.module_inputs(template, linked.as_ref().unwrap_or(&given), node, &env),
            link: Link { parameters: linked, ..found.link },
        };
        Some(self.launch(template, launch))
    }

    /// The value, null if absent, and the nearest node to blame for it.
    fn property(
        &mut self,
        properties: &Properties<'a>,
        name: &str,
        env: &Env<'a, '_>,
    ) -> (Json<'a>, Value) {
        match properties {
            Properties::Written(node) => node
                .get(name)
                .map_or((*node, Value::Null), |own| (own, self.value_with_loops(own, env))),
            Properties::Computed(node, value) if value.first_unknown(0).is_some() => {
                (*node, value.member(name).unwrap_or(value.clone()))
            }
            Properties::Computed(node, value) => (*node, value.member(name).unwrap_or(Value::Null)),
        }
    }

    fn find_template(
        &mut self,
        module: &'a Instance<'a>,
        properties: &Properties<'a>,
    ) -> Option<Found<'a>> {
        let (env, frame) = (module.env(), module.frame);
        let link = Link { is_inline: true, ..frame.link.clone() };
        if let Properties::Written(written) = properties
            && let Some(node) = written.get("template").filter(|template| template.is_object())
        {
            let scope =
                self.property(properties, "expressionEvaluationOptions", &env).1.member("scope");
            let inner = scope.map_or(frame.template.is_modern, |scope| is_word(&scope, "inner"));
            return Some(Found {
                file: frame.template.file,
                node,
                link,
                layer: if inner { frame.layer } else { Some(module) },
            });
        }
        let (template_node, template) = self.property(properties, "template", &env);
        let (link_node, template_link) = self.property(properties, "templateLink", &env);
        if !template.is_null() {
            let file = self.computed_template(&template, template_node, module)?;
            return Some(Found { file, node: file.root(), link, layer: None });
        }
        if !template_link.is_null() {
            return self.follow_link(&template_link, link_node, module);
        }
        let message = "a deployment needs a `template` or a `templateLink`";
        self.fail_at("invalid-template", template_node, message.into(), &env);
        None
    }

    /// A template that an expression gives, as Bicep writes for `loadJsonContent`.
    fn computed_template(
        &mut self,
        template: &Value,
        node: Json<'a>,
        module: &'a Instance<'a>,
    ) -> Option<&'a File<'a>> {
        let env = module.env();
        let subject = format!("the template of module `{}`", module.label());
        if let Some(unknown) = template.first_unknown(u8::MAX) {
            self.gap_from_unknown(&subject, &unknown.cause, node.span(), &env);
            return None;
        }
        if template.has_secret() {
            self.gap(format!("{subject} is built from a secret"), node.span(), &env);
            return None;
        }
        if !self.budget.spend(template.weight() / 16) {
            return None;
        }
        let (document, error) = Document::parse_computed(node.span(), &template.serialize());
        if let Some(error) = error {
            self.gap(format!("{subject} {}", error.message), node.span(), &env);
            return None;
        }
        self.budget.allocate(template.weight());
        Some(File::of(&self.arenas.store, document))
    }
}

fn is_word(value: &Value, word: &str) -> bool {
    value.bare().as_str().is_some_and(|text| caseless::same(text, word))
}
