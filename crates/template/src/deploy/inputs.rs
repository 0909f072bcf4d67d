//! Gives a template's parameters their values: the user's at the root, and a deployment resource's
//! below it.

use armplan_syntax::{Diagnostic, Json, Span, closest};

use crate::caseless::Caseless;
use crate::eval::{Env, Evaluator, Supplied, known_id};
use crate::parameters::{Entry, Given, convert};
use crate::template::{Slot, Template};
use crate::types::{Base, Type};
use crate::value::Cause;
use crate::{Value, placeholders};

impl<'a> Evaluator<'a> {
    /// What the user gave for each of the root template's parameters, in the template's order.
    pub fn root_inputs(&mut self, template: &'a Template<'a>) -> Vec<Option<Supplied>> {
        let mut supplied = vec![None; template.parameters().len()];
        for entry in &self.request.parameters.entries {
            let Some(&at) = template.parameter_names.get(&Caseless(&entry.name)) else {
                if !self.request.parameters.ignores_undeclared
                    && !self.findings.diagnostics.is_full()
                {
                    self.findings.diagnostics.push(undeclared(template, &entry.name, entry.span));
                }
                continue;
            };
            let slot = &template.slots[at];
            let declared = template.type_of(&self.arenas.store, slot.node);
            let secure = template.holds_secret(&self.arenas.store, slot.node);
            let has_placeholder = self.note_placeholders(entry, slot.name, secure);
            let takes_text = matches!(declared.base, Base::String | Base::Any);
            let value = match &entry.given {
                Given::Reference(reference) => self.vault_secret(reference, declared),
                Given::Text(_) | Given::Value(Value::String(_))
                    if has_placeholder && !takes_text =>
                {
                    Cause::new(format!("the placeholder in parameter `{}`", slot.name)).any()
                }
                Given::Text(text) => convert(text, declared.base),
                Given::Value(value) => value.clone(),
            };
            // One that is typed has no place in a file.
            if value.is_null() && entry.span.is_none() && matches!(entry.given, Given::Text(_)) {
                self.findings.diagnostics.push(empty_text(slot, declared));
            }
            supplied[at] = (!value.is_null()).then_some(Supplied { value, span: entry.span });
        }
        supplied
    }

    /// Warns of the placeholders that are left in a value, and says whether there are any.
    fn note_placeholders(&mut self, entry: &Entry, name: &str, secure: bool) -> bool {
        let found = placeholders::within(&entry.given.as_written());
        let Some(first) = found.first() else { return false };
        let which = if secure {
            "a placeholder".into()
        } else {
            format!("the placeholder `{}`", first.name)
        };
        let hint = if first.fillable {
            "fill it from the environment or an `.env` file, or give the parameter a value"
        } else {
            "a pipeline fills this kind; give the parameter a value"
        };
        let message =
            format!("parameter `{name}` still holds {which}, which is taken as it stands");
        self.findings.diagnostics.push(
            Diagnostic::warning("placeholder", entry.span, message).with_hint(hint.to_owned()),
        );
        self.findings.placeholders.push(name.into());
        true
    }

    fn vault_secret(&mut self, reference: &Value, declared: &Type) -> Value {
        let name = reference.member("secretName").unwrap_or(Value::Null);
        let vault = reference.member("keyVault").and_then(|vault| known_id(&vault.member("id")?));
        self.findings.vaults.extend(vault.clone());
        let secret = vault
            .zip(name.as_str().map(String::from))
            .and_then(|key| self.request.observed.key_vault_secrets.get(&key));
        let unknown = || {
            Cause::new(format!("the Key Vault secret {}, which only ARM reads", name.label()))
                .derive(reference.fingerprint())
                .any()
        };
        secret.map_or_else(unknown, |text| convert(text, declared.base)).into_secret()
    }

    /// What a deployment resource gives for each of its template's parameters. `given` is the value
    /// of its `parameters`, and `node` their source, or the nearest thing that is written out.
    pub fn module_inputs(
        &mut self,
        template: &'a Template<'a>,
        given: &Value,
        node: Json<'a>,
        env: &Env<'a, '_>,
    ) -> Vec<Option<Supplied>> {
        let mut supplied = vec![None; template.parameters().len()];
        let mut written = node.members();
        let entries = match given.bare() {
            Value::Null => return supplied,
            Value::Object(entries) => entries,
            Value::Unknown(_) => {
                let failed = self.failed();
                let entry = |name: &str| {
                    crate::functions::objects::access(given, &name.into()).unwrap_or(failed.clone())
                };
                let input =
                    |slot: &Slot<'a>| self.module_input(&entry(slot.name), template, slot.node);
                let values = template.parameters().iter().map(input);
                return values
                    .map(|value| value.map(|value| Supplied { value, span: Some(node.span()) }))
                    .collect();
            }
            _ => {
                let failed = self.fail_at(
                    "invalid-template",
                    node,
                    "a module's `parameters` must be an object".into(),
                    env,
                );
                return self.module_inputs(template, &failed, node, env);
            }
        };
        for (name, entry) in entries.iter() {
            let span = written
                .next()
                .filter(|(key, _)| key.name() == &**name)
                .map_or(node, |(_, entry)| entry)
                .span();
            let entry = entry.clone().secret_if(given.is_secret());
            let Some(&at) = template.parameter_names.get(&Caseless(name)) else {
                if entry.member("value").is_none_or(|value| !value.is_null()) {
                    let name = Value::String(name.clone()).secret_if(given.is_secret()).label();
                    self.report(undeclared(template, &name, Some(span)), env);
                }
                continue;
            };
            let value = match entry.bare() {
                Value::Object(_) | Value::Unknown(_) | Value::Null => {
                    self.module_input(&entry, template, template.slots[at].node)
                }
                _ => {
                    let message = format!(
                        "parameter `{}` must be given as `{{ \"value\": … }}`",
                        template.slots[at].name
                    );
                    Some(self.fail(
                        crate::failure::Failure::new("invalid-template", message),
                        span,
                        env,
                    ))
                }
            };
            supplied[at] = value.map(|value| Supplied { value, span: Some(span) });
        }
        supplied
    }

    /// The value of one `{"value": …}` or `{"reference": …}`, or `None` if it gives none.
    fn module_input(
        &mut self,
        entry: &Value,
        template: &'a Template<'a>,
        declaration: Json<'a>,
    ) -> Option<Value> {
        let reference = entry.member("reference").filter(|reference| !reference.is_null());
        let value = if let Some(reference) = reference {
            self.vault_secret(&reference, template.type_of(&self.arenas.store, declaration))
        } else if let Some(value) = entry.member("value") {
            value
        } else {
            entry.first_unknown(0)?.cause.derive("value").any().secret_if(entry.has_secret())
        };
        if value.is_null() { None } else { Some(value) }
    }
}

fn empty_text(slot: &Slot, declared: &Type) -> Diagnostic {
    let message = format!(
        "parameter `{}` ({}) is given an empty text, which counts as no value",
        slot.name,
        declared.base.name()
    );
    Diagnostic::warning("empty-value", slot.key.span(), message)
        .with_hint("give it a value, or leave it out to take its default".to_owned())
}

fn undeclared(template: &Template, name: &str, span: Option<Span>) -> Diagnostic {
    let names = || template.parameters().iter().map(|slot| slot.name);
    let hint = closest(name, names())
        .unwrap_or_else(|| format!("it has {}", crate::functions::objects::enumerate(names())));
    Diagnostic::error("unknown-parameter", span, format!("the template has no parameter `{name}`"))
        .with_hint(hint)
}
