//! Requests and sources without their secrets, for plan files, browser storage and links.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use armplan_format::marks::secret;
use armplan_format::{Parameter, Plan, Request, Template, link::Link};
use armplan_plan::secret_texts;
use armplan_resource::Target;
use armplan_syntax::{Diagnostic, MemoryFiles, without_query};
use armplan_template::{Observed, describe, secret_spans};
use serde::{Deserialize, Serialize};

use crate::entries::{has_ending, is_bicep};
use crate::load::Loaded;
use crate::session::Session;
use crate::{Workspace, entries, read_text};

/// Stands where a secret was. An apply refuses to submit it.
pub(crate) const SECRET_REMOVED: &str = "(secret removed)";
/// A shorter secret is taken out only where it is known to stand, since it would match ordinary
/// text.
const MIN_SEARCHED_CHARS: usize = 6;
/// A file that cannot be analysed is kept only if it has none of these.
const TELLTALES: [&str; 6] = ["secure", "secret", "password", "key", "token", "connectionstring"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShareOptions {
    /// Include the files, so that the recipient can edit and plan again.
    pub sources: bool,
    /// Replace subscription and tenant ids by stand-ins.
    pub mask_ids: bool,
}

pub fn share(workspace: &Workspace, request: &Request, plan: &Plan, options: ShareOptions) -> Link {
    let mut sources = BTreeMap::new();
    if options.sources {
        let mut session = Session::open(workspace, request);
        session.evaluate(&Observed::default(), &Observed::default());
        let paths: Vec<String> = session
            .templates()
            .flat_map(|template| template.loaded.sources.loaded_paths())
            .collect();
        sources = without_secrets(workspace, request, &paths).0;
    }
    let ids: Vec<String> = request
        .inputs
        .jobs
        .iter()
        .flat_map(|job| job.target.tenant.iter().chain(&job.target.subscription))
        .cloned()
        .collect();
    armplan_plan::sharing::encode(plan, sources, options.mask_ids.then_some(&ids))
}

/// Every secret text that the session knows, longest first.
pub(crate) fn secrets(session: &Session) -> Vec<String> {
    let mut found = Vec::new();
    for template in session.templates() {
        for declared in &template.outline.resources {
            declared
                .revealed
                .iter()
                .for_each(|revealed| secret_texts(&declared.body, revealed, &mut found));
        }
        for name in secure_names(&template.loaded) {
            template
                .loaded
                .supplied(&name)
                .iter()
                .for_each(|value| secret_texts(&secret(), value, &mut found));
            let typed = |parameter: &Parameter| match parameter {
                Parameter::Value { name: given, text } if given.eq_ignore_ascii_case(&name) => {
                    Some(text.clone())
                }
                _ => None,
            };
            found.extend(template.loaded.input.parameters.iter().filter_map(typed));
        }
    }
    found.retain(|text| !text.is_empty());
    found.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
    found.dedup();
    found
}

fn secure_names(loaded: &Loaded) -> Vec<String> {
    let declared = loaded
        .template
        .into_iter()
        .flat_map(|template| describe(&loaded.sources, template).parameters);
    declared.filter(|parameter| parameter.secure).map(|parameter| parameter.name).collect()
}

/// The request as it may be stored. A typed value stays only if it is known to be no secret.
pub(crate) fn stored_request(session: &Session) -> Request {
    let mut request = Request { secrets: Default::default(), ..session.request.clone() };
    request.consents.take_over = false;
    request.consents.abandoned_runs.clear();
    let is_typed = |parameter: &Parameter| matches!(parameter, Parameter::Value { .. });
    let any_typed =
        session.templates().any(|template| template.loaded.input.parameters.iter().any(is_typed));
    let secrets = if any_typed { secrets(session) } else { Vec::new() };
    let jobs =
        request.inputs.jobs.iter_mut().flat_map(|job| job.template.iter_mut().chain(&mut job.from));
    for input in jobs.chain(&mut request.consents.decisions.absent_templates) {
        let understood = session
            .templates()
            .any(|template| template.loaded.input == *input && template.expansion.is_some());
        let is_secret = |text: &str| {
            secrets.iter().any(|secret| {
                secret == text
                    || (text.len() >= MIN_SEARCHED_CHARS
                        && (secret.contains(text)
                            || (secret.len() >= MIN_SEARCHED_CHARS && text.contains(secret))))
            })
        };
        input.parameters.retain(|parameter| match parameter {
            Parameter::Value { text, .. } => understood && !is_secret(text),
            Parameter::File(_) => true,
        });
        for url in input
            .template_uri
            .iter_mut()
            .chain([&mut input.entry])
            .filter(|url| url.contains("://"))
        {
            url.truncate(without_query(url).len());
        }
    }
    request
}

/// The texts of `paths` with secret literals replaced, and the request without secrets. A file that
/// could hold a secret and cannot be analysed, such as a parameter file with no template, is left
/// out.
pub fn without_secrets(
    workspace: &Workspace,
    request: &Request,
    paths: &[String],
) -> (BTreeMap<String, String>, Request) {
    let mut session = Session::open(workspace, request);
    session.evaluate(&Observed::default(), &Observed::default());
    let files: MemoryFiles = paths
        .iter()
        .filter_map(|path| {
            Some((path, workspace.new.read(path).or_else(|_| workspace.old.read(path)).ok()?))
        })
        .collect();

    let mut findings = Findings::default();
    session.templates().for_each(|template| findings.add(&template.loaded));
    let found = entries(&files);
    let alone = files
        .paths()
        .filter(|path| crate::entries::is_template(&files, path))
        .map(|path| Template { entry: path.into(), ..Template::default() });
    let shared: std::rc::Rc<dyn armplan_syntax::Files> = std::rc::Rc::new(files.clone());
    for input in found.templates.into_iter().chain(alone) {
        let mut named = input
            .parameters
            .iter()
            .filter_map(|parameter| parameter.path())
            .chain([input.entry.as_str()]);
        if named.any(|path| !findings.analysed.contains(path)) {
            findings.add(&Loaded::new(&shared, request, &input));
        }
    }

    let known = secrets(&session);
    let cleaned = |path: &str| {
        let mut text = read_text(&armplan_syntax::Files::read(&files, path).ok()?).ok()?;
        let lower = text.to_lowercase();
        let is_harmless = !TELLTALES.iter().any(|word| lower.contains(word))
            && !found.parameter_files.iter().any(|other| other == path);
        if found.env_file.as_deref() == Some(path)
            || findings.withheld.contains(path)
            || !(findings.analysed.contains(path) || is_harmless)
        {
            return None;
        }
        let mut untouched_to = text.len();
        for (range, filler) in findings
            .literals
            .get(path)
            .into_iter()
            .flatten()
            .rev()
            .map(|((start, end), filler)| (Range { start: *start, end: *end }, filler))
        {
            text.replace_range(range.start..range.end.min(untouched_to), filler);
            untouched_to = range.start;
        }
        let searched = known.iter().filter(|secret| secret.chars().count() >= MIN_SEARCHED_CHARS);
        let text = searched.fold(text, |text, secret| text.replace(secret, SECRET_REMOVED));
        Some((without_query(path).to_owned(), text))
    };
    (files.paths().filter_map(cleaned).collect(), stored_request(&session))
}

#[derive(Default)]
struct Findings {
    /// Files in which every secret literal has been found.
    analysed: BTreeSet<String>,
    /// Files that a secret is computed or loaded from, in a way that cannot be blanked.
    withheld: BTreeSet<String>,
    /// For each path, the ranges of secret literals and what replaces each.
    literals: HashMap<String, BTreeMap<(usize, usize), String>>,
}

impl Findings {
    fn add(&mut self, loaded: &Loaded) {
        let (target, observed, sources) = (Target::default(), Observed::default(), &loaded.sources);
        let Some(request) = loaded.request(&target, &observed) else { return };
        let paths = sources.loaded_paths();
        for span in secret_spans(sources, &request) {
            let original = sources.original(span);
            let source = sources.get(original.file);
            let mut range = original.range();
            if has_ending(&source.path, "bicepparam") {
                let Some(literal) = assigned_literal(&source.text, range.end) else {
                    self.withheld
                        .extend(paths.iter().filter(|path| !has_ending(path, "bicep")).cloned());
                    continue;
                };
                range = literal;
            } else if original != span && source.text[range.clone()].contains("load") {
                self.withheld.extend(paths.iter().filter(|path| !is_bicep(path)).cloned());
            }
            // In JSON the span is the inside of a string, or a number; in Bicep it is a whole
            // expression.
            let in_quotes = original == span && source.text[..range.start].ends_with(['"', '\'']);
            let filler =
                if in_quotes { SECRET_REMOVED.to_owned() } else { format!("'{SECRET_REMOVED}'") };
            if !range.is_empty() {
                self.literals
                    .entry(source.path.clone())
                    .or_default()
                    .insert((range.start, range.end), filler);
            }
        }
        let parsed = !loaded
            .diagnostics
            .iter()
            .chain(&describe(sources, request.template).diagnostics)
            .any(Diagnostic::is_error);
        self.analysed.extend(paths.into_iter().filter(|_| parsed));
    }
}

/// A `.bicepparam` file is evaluated when it is compiled, so only the name of a secret's parameter
/// can be located. Finds the plain string assigned after that name: empty if the value comes from
/// outside the files, and `None` if it is computed, perhaps from anywhere in them.
fn assigned_literal(text: &str, name_end: usize) -> Option<Range<usize>> {
    let line = text[name_end..].lines().next()?.trim_end();
    let value = line.trim_start().strip_prefix('=')?.trim_start();
    let end = name_end + line.len();
    let variable =
        value.strip_prefix("readEnvironmentVariable('").and_then(|rest| rest.strip_suffix("')"));
    if variable.is_some_and(|name| !name.contains('\''))
        || value.trim_start_matches("az.").starts_with("getSecret(")
    {
        return Some(end..end);
    }
    let inside = value.strip_prefix('\'')?.strip_suffix('\'')?;
    (!inside.contains("${") && !inside.starts_with('\'')).then_some(end - value.len()..end)
}
