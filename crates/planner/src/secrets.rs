//! The secrets that a request is known to hold, and the request without them.

use std::cmp::Reverse;

use armplan_format::marks::secret;
use armplan_format::{Parameter, Request, Secrets, Template};
use armplan_plan::secret_texts;
use armplan_syntax::without_query;

use crate::load::Loaded;
use crate::paths::is_url;
use crate::session::Session;

/// A shorter secret is taken out only where it is known to stand, since it would match ordinary
/// text.
pub(crate) const MIN_SEARCHED_CHARS: usize = 6;

/// Every secret text that the session knows, longest first.
pub(crate) fn secrets(session: &Session) -> Vec<String> {
    let mut found = Vec::new();
    for template in session.templates() {
        for declared in &template.outline.resources {
            if let Some(revealed) = &declared.revealed {
                secret_texts(&declared.body, revealed, &mut found);
            }
        }
        add_secure_values(&template.loaded, &mut found);
    }
    found.retain(|text| !text.is_empty());
    found.sort_by_key(|text| (Reverse(text.len()), text.clone()));
    found.dedup();
    found
}

/// Adds what files and typed values give for the template's secure parameters.
fn add_secure_values(loaded: &Loaded, found: &mut Vec<String>) {
    for declared in loaded.declared_parameters().iter().filter(|declared| declared.secure) {
        if let Some(value) = loaded.supplied(&declared.name) {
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

/// The request as it may be stored. A typed value stays only if it is known to be no secret.
pub(crate) fn stored_request(session: &Session) -> Request {
    let mut request = Request { secrets: Secrets::default(), ..session.request.clone() };
    request.consents.take_over = false;
    request.consents.abandoned_runs.clear();

    let has_typed = |given: &Template| given.parameters.iter().any(|it| it.path().is_none());
    let any_typed = session.templates().any(|template| has_typed(&template.loaded.given));
    let secrets = if any_typed { secrets(session) } else { Vec::new() };
    let of_jobs =
        request.inputs.jobs.iter_mut().flat_map(|job| job.template.iter_mut().chain(&mut job.from));
    for given in of_jobs.chain(&mut request.consents.decisions.absent_templates) {
        let is_understood =
            session.templates().any(|it| it.loaded.given == *given && it.expansion.is_some());
        given.parameters.retain(|parameter| match parameter {
            Parameter::Value { text, .. } => is_understood && !overlaps_any(text, &secrets),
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
fn overlaps_any(text: &str, secrets: &[String]) -> bool {
    let has = |whole: &str, part: &str| part.len() >= MIN_SEARCHED_CHARS && whole.contains(part);
    secrets.iter().any(|secret| secret == text || has(secret, text) || has(text, secret))
}
