//! The secrets that a request is known to hold, and the request without them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use armplan_format::marks::{is_secret, secret};
use armplan_format::{Consents, Parameter, PropertyPath, Request, Secrets, Template};
use armplan_plan::{GivenSecrets, secret_texts};
use armplan_syntax::without_query;
use serde_json::Value;

use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::paths::is_url;
use crate::session::Session;

/// A shorter secret is taken out only where it is known to stand, since it would match ordinary
/// text.
pub(crate) const MIN_SEARCHED_CHARS: usize = 6;

/// Every secret text that the session knows, longest first.
pub(crate) fn secrets(session: &Session) -> Vec<String> {
    let mut found = secrets_in_bodies(session);
    for template in session.templates() {
        add_secure_values(&template.loaded, &mut found);
    }
    found.retain(|text| !text.is_empty());
    found.sort_by_key(|text| (Reverse(text.len()), text.clone()));
    found.dedup();
    found
}

/// The texts that are hidden in the bodies of the session's resources.
pub(crate) fn secrets_in_bodies(session: &Session) -> Vec<String> {
    let mut found = Vec::new();
    for declared in session.templates().flat_map(|template| &template.outline.resources) {
        if let Some(revealed) = &declared.revealed {
            secret_texts(&declared.body, revealed, &mut found);
        }
    }
    found
}

/// Adds what files, typed values and vaults give for the template's secure parameters.
fn add_secure_values(loaded: &Loaded, found: &mut Vec<String>) {
    found.extend(loaded.azd.secrets.iter().cloned());
    for declared in loaded.declared_parameters().iter().filter(|declared| declared.secure) {
        for value in loaded.written_values(&declared.name) {
            secret_texts(&secret(), &value, found);
        }
        for parameter in &loaded.given.parameters {
            if let Parameter::Value { name, text } = parameter
                && name.eq_ignore_ascii_case(&declared.name)
            {
                found.push(text.clone());
            }
        }
    }
}

/// The texts that the user gives for a template's parameters, to tell them from generated secrets.
pub(crate) fn given_secrets(loaded: &Loaded, request: &Request) -> GivenSecrets {
    let mut given = GivenSecrets::default();
    for declared in loaded.declared_parameters() {
        let Some(value) = loaded.given_value(&declared).filter(|it| !is_secret(it)) else {
            continue;
        };
        let mut texts = Vec::new();
        secret_texts(&secret(), &value, &mut texts);
        // A placeholder stands for its variable.
        for name in &loaded.variables {
            if texts.iter().any(|text| text.contains(name)) {
                texts.extend(request.secrets.variables.get(name).cloned());
            }
        }
        texts.retain(|text| !text.is_empty());
        if declared.secure { &mut given.secure } else { &mut given.plain }.append(&mut texts);
    }
    given
}

impl Session<'_> {
    /// What secure parameters are given, if it is long enough to be searched for.
    pub fn secure_values(&self) -> Vec<&str> {
        let given = self.workloads.iter().flat_map(|workload| &workload.given_secrets.secure);
        let given = given.chain(self.templates().flat_map(|it| &it.loaded.azd.secrets));
        given.filter(|text| text.len() >= MIN_SEARCHED_CHARS).map(String::as_str).collect()
    }
}

/// A secret may have been a key, or the name of an array's item.
pub(crate) fn hide_in_path(path: &mut PropertyPath, secrets: &[&str]) {
    for text in path.texts_mut().filter(|text| secrets.iter().any(|it| text.contains(it))) {
        *text = "(secret)".into();
    }
}

/// Hides every text in a value from Azure that has one of the secrets in it, and every object with
/// one in a key.
pub(crate) fn hide_secrets(value: &mut Value, secrets: &[String]) {
    replace_secrets(value, secrets, &secret());
}

/// The same, with `mark` in their places.
pub(crate) fn replace_secrets(value: &mut Value, secrets: &[String], mark: &Value) {
    let is_in = |text: &str, known: &str| known.len() >= MIN_SEARCHED_CHARS && text.contains(known);
    match value {
        Value::String(text) if secrets.iter().any(|it| text == it || is_in(text, it)) => {
            *value = mark.clone();
        }
        Value::Object(fields)
            if fields.keys().any(|key| secrets.iter().any(|it| is_in(key, it))) =>
        {
            *value = mark.clone();
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| replace_secrets(item, secrets, mark))
        }
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| replace_secrets(field, secrets, mark));
        }
        _ => {}
    }
}

/// The request as a plan carries it. A typed value stays only if it is known to be no secret, nor
/// a part of one.
pub(crate) fn stored_request(session: &Session, consents: &Consents) -> Request {
    let any_typed = session.templates().any(|template| has_typed(&template.loaded.given));
    let secrets = if any_typed { secrets(session) } else { Vec::new() };
    request_keeping(session, consents, &|_, _, text| !overlaps_any(text, &secrets))
}

fn has_typed(given: &Template) -> bool {
    given.parameters.iter().any(|it| it.path().is_none())
}

/// The parameters of the new templates that have a typed value.
pub(crate) fn typed_names(request: &Request) -> BTreeSet<String> {
    let templates = request.inputs.jobs.iter().flat_map(|job| &job.template);
    let name = |parameter: &Parameter| match parameter {
        Parameter::Value { name, .. } => Some(name.clone()),
        Parameter::File(_) => None,
    };
    templates.flat_map(|template| &template.parameters).filter_map(name).collect()
}

/// `keeps` is asked about the name and the text of each value typed for a template that evaluates.
pub(crate) fn request_keeping(
    session: &Session,
    consents: &Consents,
    keeps: &dyn Fn(&Loaded, &str, &str) -> bool,
) -> Request {
    let inputs = session.request.inputs.clone();
    let mut request = Request { inputs, consents: consents.clone(), secrets: Secrets::default() };
    request.consents.take_over = false;
    request.consents.abandoned_runs.clear();

    let of_jobs =
        request.inputs.jobs.iter_mut().flat_map(|job| job.template.iter_mut().chain(&mut job.from));
    for given in of_jobs.chain(&mut request.consents.decisions.absent_templates) {
        let is_it = |it: &&Evaluated| it.loaded.given == *given && it.expansion.is_some();
        let understood = if has_typed(given) { session.templates().find(is_it) } else { None };
        given.parameters.retain(|parameter| match parameter {
            Parameter::Value { name, text } => {
                understood.is_some_and(|template| keeps(&template.loaded, name, text))
            }
            Parameter::File(_) => true,
        });
        // A URL's query may hold a signature.
        for url in given.template_uri.iter_mut().chain([&mut given.entry]) {
            if is_url(url) {
                url.truncate(without_query(url).len());
            }
        }
    }
    request
}

/// Whether a text is a secret, a telling part of one, or has one in it.
pub(crate) fn overlaps_any(text: &str, secrets: &[String]) -> bool {
    let has = |whole: &str, part: &str| part.len() >= MIN_SEARCHED_CHARS && whole.contains(part);
    secrets.iter().any(|secret| secret == text || has(secret, text) || has(text, secret))
}
