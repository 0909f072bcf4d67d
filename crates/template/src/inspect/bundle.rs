//! The template and parameters to submit, as strict JSON, with the linked content that was planned
//! put inline.

use armplan_syntax::{Diagnostic, Json, Quoted, Remedy, Sources};
use serde_json::{Value as Strict, json};

use crate::eval::{Arenas, Evaluator, Frame, Instance};
use crate::parameters::Given;
use crate::template::Declaration;
use crate::{Expansion, Request, Secrets, Value, caseless};

/// What goes into a deployment's `properties`. Secrets are in clear here, and nowhere else.
#[derive(Clone)]
pub struct Submission {
    /// For `properties.template`.
    pub template: Strict,
    /// For `properties.parameters`: a `value` or a Key Vault `reference` for each name.
    pub parameters: Strict,
}

type Bundled<T> = Result<T, Box<Diagnostic>>;

/// Makes what to submit for `expansion`, which must come from the same `sources` and `request`. It
/// fails if the expansion has errors, or if one template cannot stand for all its copies.
///
/// A link that was not followed stays a link, for ARM to fetch; the expansion is then incomplete.
pub fn bundle(
    sources: &Sources,
    request: &Request,
    expansion: &Expansion,
) -> Result<Submission, Diagnostic> {
    if let Some(error) = expansion.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        return Err(error.clone());
    }
    let arenas = Arenas::default();
    let mut evaluator = Evaluator::new(sources, request, &arenas);
    let root = evaluator
        .run()
        .frame
        .ok_or_else(|| Diagnostic::error("cannot-bundle", None, "the template cannot be read"))?;
    let template = template(&[root]).map_err(|error| *error)?;
    Ok(Submission { template, parameters: parameters(request, root).map_err(|error| *error)? })
}

fn parameters(request: &Request, root: &Frame) -> Bundled<Strict> {
    let mut parameters = serde_json::Map::new();
    for (slot, supplied) in root.template.parameters().iter().zip(&root.supplied) {
        let entry =
            request.parameters.entries.iter().find(|entry| caseless::same(&entry.name, slot.name));
        let entry = match (entry.map(|entry| &entry.given), supplied) {
            (Some(Given::Reference(reference)), _) => {
                json!({ "reference": reference.to_json(Secrets::Show) })
            }
            (_, Some(supplied)) if supplied.value.has_unknown() => {
                let message =
                    format!("parameter `{}` has no known value to deploy with", slot.name);
                return Err(Diagnostic::error("cannot-bundle", supplied.span, message).into());
            }
            (_, Some(supplied)) => json!({ "value": supplied.value.to_json(Secrets::Show) }),
            (_, None) => continue,
        };
        parameters.insert(slot.name.into(), entry);
    }
    Ok(parameters.into())
}

/// The one text that all of `frames` were deployed from: a module in a loop has several.
fn template<'a>(frames: &[&'a Frame<'a>]) -> Bundled<Strict> {
    let (frame, template) = (frames[0], frames[0].template);
    let mut strict = Value::literal(template.node).to_json(Secrets::Show);
    for declaration in &template.declarations {
        let is_own = |instance: &&Instance| {
            std::ptr::eq(instance.declaration, declaration) && instance.is_module()
        };
        let modules: Vec<_> =
            frames.iter().flat_map(|frame| frame.instances().filter(is_own)).collect();
        if let Some(properties) = locate(&mut strict, frame, declaration)
            .and_then(|resource| member(resource, "properties"))
        {
            inline(properties, declaration, &modules)?;
        }
    }
    if !frame.link.is_inline {
        replace_own_link(&mut strict, frames)?;
    }
    Ok(strict)
}

fn locate<'s>(
    template: &'s mut Strict,
    frame: &Frame,
    declaration: &Declaration,
) -> Option<&'s mut Strict> {
    let parent = declaration.parent.map(|parent| &frame.template.declarations[parent]);
    let siblings = parent.map_or(frame.template.node, |parent| parent.node).get("resources")?;
    let holder =
        if let Some(parent) = parent { locate(template, frame, parent)? } else { template };
    match declaration.symbol {
        Some(symbol) => member(holder, "resources")?.get_mut(symbol),
        None => member(holder, "resources")?
            .get_mut(siblings.items().position(|item| item.index() == declaration.node.index())?),
    }
}

fn member<'s>(object: &'s mut Strict, name: &str) -> Option<&'s mut Strict> {
    object
        .as_object_mut()?
        .iter_mut()
        .rev()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}

/// Replaces the links in a deployment resource's `properties` by what they led to. `modules` are
/// the resource's copies.
fn inline<'a>(
    properties: &mut Strict,
    declaration: &Declaration,
    modules: &[&'a Instance<'a>],
) -> Bundled<()> {
    let refuse = |reason: &str| {
        Diagnostic::error(
            "cannot-bundle",
            declaration.node.span(),
            format!("this module cannot be submitted: {reason}"),
        )
    };
    let written = |name| declaration.fields.properties.and_then(|properties| properties.get(name));
    let live: Vec<_> = modules.iter().filter(|module| module.is_written()).collect();
    let frames: Vec<_> = live.iter().filter_map(|module| module.entered()).collect();
    let is_local = written("templateLink")
        .is_some_and(|link| link.get("relativePath").is_some() && link.get("id").is_none());
    let Some(properties) = properties.as_object_mut() else {
        if frames.iter().any(|frame| !frame.link.is_inline) {
            return Err(refuse("its link is inside an expression").into());
        }
        return Ok(());
    };
    let Some(first) = frames.first() else {
        if is_local && !live.is_empty() {
            return Err(refuse("its file is missing").into());
        }
        if is_local {
            // ARM refuses a relative path in a template that has no link itself, even one that it
            // would not follow.
            remove_members(properties, &["templateLink", "parameters"]);
            properties.insert("template".into(), empty_template());
        }
        return Ok(());
    };
    // Each template outside that evaluates this one's text takes one bracket off.
    let layers = std::iter::successors(live[0].frame.layer, |layer| layer.frame.layer).count();
    if let Some(linked) = first.link.parameters.as_ref().filter(|linked| !linked.has_unknown()) {
        let is_alike = |frame: &&Frame| {
            frame.link.parameters.as_ref().and_then(|other| other.equals(linked)) == Some(true)
        };
        if !frames.iter().all(is_alike) {
            return Err(refuse("its copies link to different parameter files").into());
        }
        let mut content = linked.to_json(Secrets::Show);
        for _ in 0..=layers {
            escape(&mut content);
        }
        remove_members(properties, &["parametersLink"]);
        properties.insert("parameters".into(), content);
    }
    if first.link.is_inline && !written("template").is_some_and(Json::is_object) {
        return Ok(());
    }
    if frames.len() < live.len()
        || frames.iter().any(|frame| !std::ptr::eq(frame.template, first.template))
    {
        let hint = "declare a module for each linked template".to_owned();
        return Err(refuse("its copies link to different templates").with_hint(hint).into());
    }
    let mut content = template(&frames)?;
    if first.link.is_inline {
        remove_members(properties, &["template"]);
    } else {
        remove_members(properties, &["templateLink", "expressionEvaluationOptions"]);
        properties.insert("expressionEvaluationOptions".into(), json!({ "scope": "inner" }));
        for _ in 0..layers {
            escape(&mut content);
        }
    }
    properties.insert("template".into(), content);
    Ok(())
}

fn remove_members(object: &mut serde_json::Map<String, Strict>, names: &[&str]) {
    object.retain(|key, _| !names.iter().any(|name| key.eq_ignore_ascii_case(name)));
}

fn empty_template() -> Strict {
    let schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
    json!({ "$schema": schema, "contentVersion": "1.0.0.0", "resources": [] })
}

/// Doubles the opening bracket of each string and key that ARM would otherwise evaluate.
fn escape(value: &mut Strict) {
    let escaped = |text: &str| {
        if Quoted::of(text) == Quoted::Literal { text.to_owned() } else { format!("[{text}") }
    };
    match value {
        Strict::String(text) => *text = escaped(text),
        Strict::Array(items) => {
            for item in items {
                escape(item);
            }
        }
        Strict::Object(members) => {
            for (key, mut member) in std::mem::take(members) {
                escape(&mut member);
                members.insert(escaped(&key), member);
            }
        }
        _ => {}
    }
}

/// In lower case.
const OWN_URI: &str = "deployment().properties.templatelink.uri";

/// Submitted inline, a template has no `deployment().properties.templateLink`, so its URI is
/// written in. Without one URI for all of `frames`, the template must not need it.
fn replace_own_link<'a>(template: &mut Strict, frames: &[&'a Frame<'a>]) -> Bundled<()> {
    let uri_of = |frame: &'a Frame| frame.link.uri.as_ref().and_then(Value::as_str);
    match uri_of(frames[0]) {
        Some(uri) if frames.iter().all(|frame| uri_of(frame) == Some(uri)) => {
            write_own_uri(template, &format!("'{}'", uri.replace('\'', "''")));
            Ok(())
        }
        _ => check_own_uri_is_unused(frames),
    }
}

fn write_own_uri(template: &mut Strict, literal: &str) {
    let mut waiting = vec![template];
    while let Some(value) = waiting.pop() {
        match value {
            Strict::String(text) if Quoted::of(text) == Quoted::Expression => {
                for (at, _) in text.to_ascii_lowercase().rmatch_indices(OWN_URI) {
                    text.replace_range(at..at + OWN_URI.len(), literal);
                }
            }
            Strict::Array(items) => waiting.extend(items),
            Strict::Object(members) => waiting.extend(members.values_mut()),
            _ => {}
        }
    }
}

fn check_own_uri_is_unused(frames: &[&Frame]) -> Bundled<()> {
    // An expression that guards itself is left to ARM.
    let needs_uri = |node: &Json| {
        let text = node.name().to_ascii_lowercase();
        Quoted::of(&text) == Quoted::Expression && text.contains(OWN_URI) && !text.contains("if(")
    };
    for (at, slot) in frames[0].template.slots.iter().enumerate() {
        // A default is evaluated only when no value is given.
        let is_used = frames.iter().any(|frame| frame.supplied.get(at).is_none_or(Option::is_none));
        if is_used && let Some(node) = slot.node.descendants().find(needs_uri) {
            let message = format!(
                "`{}` needs the template's own URL, which a local file does not have",
                slot.name
            );
            let hint = "say where the template is published, or give the parameter a value";
            let error = Diagnostic::error("cannot-bundle", node.span(), message);
            return Err(error
                .with_hint(hint.to_owned())
                .with_remedy(Remedy::GiveTemplateUri)
                .into());
        }
    }
    Ok(())
}
