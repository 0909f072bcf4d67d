//! A module as a nested deployment.

use armplan_resource::ScopeKind;
use armplan_syntax::Span;

use super::{Env, Failed, Instance, Lowered, Lowerer, all};
use crate::arm::{Arm, Node, array, call, format, object, string, verbatim};
use crate::compiler::{Loaded, Unit};
use crate::locate::{Located, relative};
use crate::syntax::{Expr, Name, Resource, Term};

pub const DEPLOYMENTS: &str = "Microsoft.Resources/deployments";
pub const API_VERSION: &str = "2025-04-01";
const MEMBERS: [&str; 5] = ["name", "scope", "params", "dependsOn", "identity"];

/// The name of a module that has none. It leaves room, within ARM's 64 characters, for the hash and
/// the index.
pub fn generated_name(symbol: &Name, index: Option<Arm>) -> Arm {
    let (name, span) = (&symbol.text, symbol.span);
    let hash =
        call("uniqueString", [string(name, span), call("deployment", [], span).dot("name")], span);
    match index {
        Some(index) => format(&format!("{name:.46}-{{0}}-{{1}}"), [index, hash], span),
        None => format(&format!("{name:.50}-{{0}}"), [hash], span),
    }
}

/// What stands in for a template that is not at hand. The evaluator reports it as a gap until it
/// resolves.
pub fn template_link(located: &Located, entry: &str, span: Span) -> Arm {
    match &located.spec {
        Some(id) => object([("id", string(id, span))], span),
        None => object([("relativePath", string(relative(entry, &located.path), span))], span),
    }
}

pub fn scope_name(kind: ScopeKind) -> &'static str {
    match kind {
        ScopeKind::Tenant => "tenant",
        ScopeKind::ManagementGroup => "managementGroup",
        ScopeKind::Subscription => "subscription",
        ScopeKind::ResourceGroup => "resourceGroup",
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn module_body(
        &mut self,
        itself: &Instance,
        env: &Env<'a>,
    ) -> Lowered<Vec<(Arm, Arm)>> {
        let (module, span) =
            (self.resource(itself.declaration), self.declarations[itself.declaration].span);
        for key in module.body.iter().filter_map(|member| member.key.as_ref()) {
            if let Some(name) = key.as_str().filter(|name| !MEMBERS.contains(name)) {
                let message =
                    format!("a module has no property `{name}`; its parameters go in `params`");
                return self.unknown(
                    &Name { text: name.into(), span: key.span },
                    message,
                    MEMBERS.into_iter(),
                );
            }
        }
        let (loaded, link) = self.linked.get(&itself.declaration).cloned().ok_or(Failed)?;
        let unit = if let Loaded::Ready(unit) = &loaded { Some(&**unit) } else { None };
        let parameters = self.module_parameters(module, unit, env);
        let mut body = Vec::new();
        if self.module_scope(itself, unit)? != ScopeKind::ResourceGroup {
            let source = if self.target == ScopeKind::ResourceGroup {
                "resourceGroup"
            } else {
                "deployment"
            };
            body.push(("location", call(source, [], span).dot("location")));
        }
        if let Some(identity) = module.property("identity") {
            body.push(("identity", self.value(identity, env)?));
        }
        let mut properties =
            vec![("mode", string("Incremental", span)), ("parameters", parameters?)];
        match unit.and_then(|unit| unit.template.clone()) {
            Some(template) => {
                properties.insert(
                    0,
                    (
                        "expressionEvaluationOptions",
                        object([("scope", string("inner", span))], span),
                    ),
                );
                properties.push(("template", template));
            }
            None => properties.push(("templateLink", link)),
        }
        body.push(("properties", object(properties, span)));
        Ok(body.into_iter().map(|(key, value)| (verbatim(key, span), value)).collect())
    }

    fn module_scope(&mut self, itself: &Instance, unit: Option<&Unit>) -> Lowered<ScopeKind> {
        let written = self.resource(itself.declaration).property("scope");
        let span =
            written.map_or(self.declarations[itself.declaration].name.span, |scope| scope.span);
        match (self.scope(itself)?.kind(self.target), unit.and_then(|unit| unit.scope)) {
            (None, _) => {
                self.fail("bicep-scope", span, "a module cannot be deployed to a resource")
            }
            (Some(given), Some(wanted)) if given != wanted => {
                let (given, wanted) = (scope_name(given), scope_name(wanted));
                self.fail(
                    "bicep-scope",
                    span,
                    format!(
                        "the module's `targetScope` is `{wanted}`, but it is given a `{given}`"
                    ),
                )
            }
            (Some(given), _) => Ok(given),
        }
    }

    fn module_parameters(
        &mut self,
        module: &'a Resource,
        unit: Option<&Unit>,
        env: &Env<'a>,
    ) -> Lowered {
        const PLAIN: &str =
            "`params` must be written out as an object, with plain names and no spread";
        let Some(given) = module.property("params") else {
            return Ok(object([], module.source.span));
        };
        let Term::Object(members) = &*given.kind else {
            return self.fail("bicep-resource", given.span, PLAIN);
        };
        self.check_keys(members);
        let entries = members.iter().map(|member| {
            let span = member.key.as_ref().unwrap_or(&member.value).span;
            let Some(name) = member.name() else { return self.fail("bicep-resource", span, PLAIN) };
            if let Some(unit) = unit
                .filter(|unit| !unit.parameters.iter().any(|own| own.eq_ignore_ascii_case(name)))
            {
                let message = format!("the module has no parameter `{name}`");
                return self.unknown(
                    &Name { text: name.into(), span },
                    message,
                    unit.parameters.iter().map(String::as_str),
                );
            }
            let (value, span) = (&member.value, member.value.span);
            let entry = match &*value.kind {
                Term::For(each, body) => object(
                    [(
                        "copy",
                        array([self.copy(each, body, Some(string("value", span)), env)?], span),
                    )],
                    span,
                ),
                Term::Object(_) | Term::Array(_) => {
                    object([("value", self.body_value(value, env)?)], span)
                }
                _ => self.parameter_entry(value, env)?,
            };
            Ok((verbatim(name, member.key.as_ref().map_or(span, |key| key.span)), entry))
        });
        Ok(Node::Object(all(entries)?).at(given.span))
    }

    /// An object with a `value` or a `reference`. Either branch of a condition may be a secret.
    pub(super) fn parameter_entry(&mut self, value: &'a Expr, env: &Env<'a>) -> Lowered {
        let span = value.span;
        if let Term::Ternary(condition, yes, no) = &*value.ungrouped().kind {
            let parts = [
                self.value(condition, env),
                self.parameter_entry(yes, env),
                self.parameter_entry(no, env),
            ];
            return Ok(call("if", all(parts.into_iter())?, span));
        }
        Ok(match self.secret_reference(value.ungrouped(), env)? {
            Some(reference) => object([("reference", reference)], span),
            None => object([("value", self.value(value, env)?)], span),
        })
    }
}
