//! What a record notes of the input that a workload is deployed from.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use armplan_format::marks::secret;
use armplan_format::record::MadeFrom;
use armplan_format::{Inputs, Parameter, Request};
use armplan_plan::{Outline, could_name_a_stage, has_a_builds_name, has_a_stages_name, stages_in};
use armplan_resource::{ResourceId, ScopeKind, short_digest};
use armplan_syntax::{join_path, without_query};
use armplan_template::{ParameterDeclaration, fill_placeholders};
use serde_json::Value;

use crate::Checkout;
use crate::blanking::may_hold_secret;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::mistyped_words::Words;
use crate::paths::{file_name, has_ending, is_url, path_from};
use crate::secrets::overlaps_any;

/// Of a longer text, and of an array or an object, only a digest is noted.
const MAX_VALUE_CHARS: usize = 80;
/// Of each parameter, so many members are noted, the outermost first.
const MAX_MEMBERS: usize = 200;

/// `secrets` are left out, wherever they stand. What only Azure tells is added later.
pub(crate) fn made_from(
    template: &Evaluated,
    request: &Request,
    checkout: Option<&dyn Checkout>,
    secrets: &[String],
) -> MadeFrom {
    let given = &template.loaded.given;
    let mut values = BTreeMap::new();
    // Where else than in a parameter of its own the stage may be named, by path.
    let mut signs = BTreeMap::new();
    let mut members = BTreeSet::new();
    // A pipeline gives an empty text for a variable that it lacks, and a default then counts too.
    let has_value =
        |name: &&String| request.secrets.variables.get(*name).is_some_and(|it| !it.is_empty());
    let set = template.loaded.variables.iter().filter(has_value);
    let mut given_names: BTreeSet<String> = set.map(|name| format!("${name}")).collect();
    for declared in template.loaded.declared_parameters() {
        let (name, value) =
            (declared.name.to_lowercase(), value_of(&template.loaded, request, &declared));
        if template.loaded.given_value(&declared).is_some_and(|value| !value.is_null()) {
            given_names.insert(name.clone());
        }
        if declared.secure || (may_hold_secret(&name) && !is_only_a_stage(&name, &value)) {
            // A required one that is not given is asked for later, so nothing is known of it.
            if !value.is_null() || !declared.required {
                let is_empty = value.is_null() || value == "";
                values.insert(name, if is_empty { "".into() } else { secret() });
            }
            continue;
        }
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if !overlaps_any(&text, secrets) {
            values.insert(name.clone(), noted(value.clone(), &text));
        }
        stage_members(&name, &value, &mut signs);
        members.extend(member_paths(&name, &value, secrets));
    }
    // azd passes over such a value. It may be meant for a renamed parameter, which has fallen back
    // to its default, so it counts as one that has become empty.
    let is_defaulted = |it: &ParameterDeclaration| template.loaded.given_value(it).is_none();
    if template.loaded.declared_parameters().iter().any(is_defaulted) {
        let undeclared = template.loaded.azd.undeclared.iter();
        values.extend(undeclared.map(|name| (name.to_lowercase(), "".into())));
    }
    signs.extend(stage_tags(&template.outline));
    signs.extend(stage_variables(&template.loaded, request, &values));
    for (path, text) in signs {
        if !may_hold_secret(&path) && !overlaps_any(&text, secrets) {
            values.insert(path, noted(text.as_str().into(), &text));
        }
    }
    let is_above_groups =
        template.loaded.scope_kind().is_some_and(|kind| kind != ScopeKind::ResourceGroup);
    // azd stores a template's outputs as variables, so a group from there is none that was named.
    let of_azd = given.azd.as_ref().and_then(|azd| azd.group.as_ref());
    let group = template.target.resource_group.clone().filter(|group| Some(group) != of_azd);
    MadeFrom {
        file: template.recorded_file(),
        template: used_template(template, request),
        of_azd: given.azd.is_some(),
        words: Words::of(&template.loaded, request, secrets).digests(&template.loaded),
        project: given.project.as_deref().map(short_digest),
        folder: given.folder.as_deref().map(short_digest),
        parameter_files: parameter_files(&template.loaded, &request.inputs),
        parameter_paths: parameter_paths(template, &request.inputs, checkout),
        extended_files: extended_files(&template.loaded).len(),
        values: Some(values),
        given: given_names,
        typed: given.parameters.iter().filter_map(typed_name).collect(),
        members,
        lookups: None,
        ignored_group: is_above_groups.then(|| group.unwrap_or_default()),
        repeated_keys: template.repeats_by_file(),
        left_decisions: BTreeSet::new(),
        surroundings: None,
        set_aside: false,
    }
}

/// Whether a plain parameter that is named like a key, as `envKey` is, has just a word such as
/// `prod`. A password is never noted, however poor.
fn is_only_a_stage(name: &str, value: &Value) -> bool {
    let Some(text) = value.as_str() else { return false };
    !["password", "secret"].iter().any(|word| name.contains(word))
        && stages_in(text).any(|stage| stage.eq_ignore_ascii_case(text))
}

/// Each text that a parameter has `now` and none had `earlier`, in lower case, with that parameter.
/// There are none if the record is from a release that did not note values.
pub(crate) fn new_texts(now: &MadeFrom, earlier: &[&MadeFrom]) -> HashMap<String, String> {
    let texts = |input: &MadeFrom| -> HashMap<String, String> {
        let values = input.values.iter().flatten();
        values.filter_map(|(name, it)| Some((it.as_str()?.to_lowercase(), name.clone()))).collect()
    };
    let known: Vec<_> =
        earlier.iter().filter(|it| it.values.is_some()).map(|it| texts(it)).collect();
    let mut new = texts(now);
    new.retain(|text, _| !known.is_empty() && !known.iter().any(|then| then.contains_key(text)));
    new
}

/// The same for resource ids, of which a record has only digests.
pub(crate) fn new_ids(
    (loaded, request): (&Loaded, &Request),
    now: &MadeFrom,
    earlier: &[&MadeFrom],
) -> HashMap<String, String> {
    let new_id = |declared: ParameterDeclaration| {
        let id: ResourceId = value_of(loaded, request, &declared).as_str()?.parse().ok()?;
        let name = declared.name.to_lowercase();
        let noted = now.values.as_ref()?.get(&name)?;
        let mut known = earlier.iter().flat_map(|it| &it.values).peekable();
        let is_new = known.peek().is_some() && !known.any(|then| then.get(&name) == Some(noted));
        is_new.then(|| (id.key().to_owned(), name))
    };
    loaded.declared_parameters().into_iter().filter_map(new_id).collect()
}

/// Whether the template had no such parameter then. A record of an early release does not say.
pub(crate) fn is_new_parameter(then: &MadeFrom, name: &str) -> bool {
    then.values.as_ref().is_some_and(|values| !values.contains_key(&name.to_lowercase()))
}

/// The parameter files and the file of variables that the user has named.
fn named_files<'a>(loaded: &'a Loaded, inputs: &'a Inputs) -> impl Iterator<Item = &'a str> {
    let env_file = inputs.env_file.as_deref().filter(|_| !loaded.variables.is_empty());
    loaded.given.parameters.iter().filter_map(Parameter::path).chain(env_file)
}

/// Where those and the files of single values lie in the project. Each stage's folder may have a
/// `parameters.json`, and a command that runs in that folder names no more of it.
fn parameter_paths(
    template: &Evaluated,
    inputs: &Inputs,
    checkout: Option<&dyn Checkout>,
) -> Vec<String> {
    let whole = |path: &str| checkout.and_then(|it| it.whole_path(path));
    let in_project = |path: &str| {
        let way = match whole(template.entry()).zip(whole(path)) {
            Some((entry, path)) => path_from(&entry, &path),
            None => path_from(&join_path("", template.entry()), &join_path("", path)),
        };
        let path = join_path(&template.recorded_file(), &way);
        (!path.starts_with("../")).then_some(path)
    };
    let of_values = inputs.value_files.iter().filter(|path| !has_a_builds_name(file_name(path)));
    let named = named_files(&template.loaded, inputs).chain(of_values.map(String::as_str));
    named.filter(|path| !is_url(path) && !is_url(template.entry())).filter_map(in_project).collect()
}

/// The files that the values come from, each from the entry's folder.
fn parameter_files(loaded: &Loaded, inputs: &Inputs) -> Vec<String> {
    let given = &loaded.given;
    let from_entry = |path: &str| from_entry(&given.entry, path);
    let mut files: Vec<String> = named_files(loaded, inputs).map(from_entry).collect();

    // These count only by a stage's name. A value's file may have another name in each build.
    let extended = extended_files(loaded);
    let indirect = extended.iter().chain(&inputs.value_files).map(|path| from_entry(path));
    files.extend(indirect.filter(|path| has_a_stages_name(path)));
    files
}

/// The `.bicepparam` files that are read only because another extends them.
fn extended_files(loaded: &Loaded) -> Vec<String> {
    let is_given = |path: &str| loaded.given.paths().any(|it| join_path("", it) == path);
    let mut paths = loaded.read_paths();
    paths.retain(|path| has_ending(path, "bicepparam") && !is_given(path));
    paths
}

/// The environment variables that could name a stage, and have reached no parameter as they are. A
/// `.bicepparam` file may pick its values by one. Those of placeholders always count, since a
/// record of an earlier release has no other trace of their values.
fn stage_variables(
    loaded: &Loaded,
    request: &Request,
    values: &BTreeMap<String, Value>,
) -> BTreeMap<String, String> {
    let mut signs = BTreeMap::new();
    for name in &loaded.variables {
        let Some(text) = request.secrets.variables.get(name) else { continue };
        let path = format!("${}", name.to_lowercase());
        let is_noted = !fills_placeholders(loaded, request) && values.values().any(|it| it == text);
        if could_name_a_stage(&path, text) && !is_noted {
            signs.insert(path, text.clone());
        }
    }
    signs
}

fn typed_name(parameter: &Parameter) -> Option<String> {
    match parameter {
        Parameter::Value { name, .. } => Some(name.to_lowercase()),
        Parameter::File(_) => None,
    }
}

/// What the record calls the template that a `.bicepparam` entry names. One from a registry has
/// another path with each version, and on each machine.
fn used_template(template: &Evaluated, request: &Request) -> Option<String> {
    let (entry, cache) = (template.entry(), &request.inputs.bicep_cache);
    let path = template.loaded.template_path.as_deref()?;
    let is_cached = !cache.is_empty() && path.starts_with(cache);
    let is_noted = has_ending(entry, "bicepparam") && !is_cached && !is_url(entry);
    is_noted.then(|| join_path(&template.recorded_file(), &path_from(entry, path)))
}

/// The paths of the members of a parameter's objects, but for those whose key could be a secret.
fn member_paths(name: &str, value: &Value, secrets: &[String]) -> Vec<String> {
    let (mut paths, mut open) = (Vec::new(), VecDeque::from([(name.to_owned(), value)]));
    while let Some((path, value)) = open.pop_front() {
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            open.push_back((format!("{path}.{index}"), item));
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            if paths.len() < MAX_MEMBERS && is_plain(key) && !overlaps_any(key, secrets) {
                let path = format!("{path}.{}", key.to_lowercase());
                paths.push(path.clone());
                open.push_back((path, member));
            }
        }
    }
    paths
}

/// Adds the members of an object, at any depth, that could name a stage.
fn stage_members(path: &str, object: &Value, signs: &mut BTreeMap<String, String>) {
    for (key, member) in object.as_object().into_iter().flatten() {
        let path = format!("{path}.{}", key.to_lowercase());
        match member.as_str() {
            Some(text) if could_name_a_stage(&path, text) => {
                signs.insert(path, text.to_owned());
            }
            _ => stage_members(&path, member, signs),
        }
    }
}

/// The tags that could name a stage, and have one value on all resources that bear them. They show
/// it however it came in, be it through a loaded file.
fn stage_tags(outline: &Outline) -> BTreeMap<String, String> {
    let (mut agreed, mut disputed) = (BTreeMap::new(), BTreeSet::new());
    for declared in &outline.resources {
        let mut own = BTreeMap::new();
        stage_members("tags", &declared.body["tags"], &mut own);
        for (path, text) in own {
            if *agreed.entry(path.clone()).or_insert_with(|| text.clone()) != text {
                disputed.insert(path);
            }
        }
    }
    agreed.retain(|path, _| !disputed.contains(path));
    agreed
}

/// What the user gives, with its placeholders filled; else a literal default; else null.
pub(crate) fn value_of(
    loaded: &Loaded,
    request: &Request,
    declared: &ParameterDeclaration,
) -> Value {
    let mut given = loaded.given_value(declared);
    if let (Some(value), true) = (&mut given, fills_placeholders(loaded, request)) {
        fill(value, &request.secrets.variables);
    }
    let value = given.or_else(|| {
        let default: Value = serde_json::from_str(declared.default.as_ref()?).ok()?;
        let is_expression = default.as_str().is_some_and(|text| text.starts_with('['));
        if is_expression { None } else { Some(default) }
    });
    value.unwrap_or_default()
}

/// An azd project's values come resolved already.
fn fills_placeholders(loaded: &Loaded, request: &Request) -> bool {
    request.inputs.fill_placeholders && loaded.given.azd.is_none()
}

fn fill(value: &mut Value, variables: &BTreeMap<String, String>) {
    match value {
        Value::String(text) => *text = fill_placeholders(text, variables),
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, variables)),
        Value::Object(members) => members.values_mut().for_each(|member| fill(member, variables)),
        _ => {}
    }
}

pub(crate) fn is_plain(text: &str) -> bool {
    // A URL's query may hold a signature.
    text.chars().count() <= MAX_VALUE_CHARS && !text.contains(['?', '=', '@'])
}

fn noted(value: Value, text: &str) -> Value {
    if is_plain(text) && !value.is_array() && !value.is_object() {
        return value;
    }
    serde_json::json!({"digest": short_digest(text)})
}

/// A parameter file's path from the entry's folder or, outside that, its last folder and its name.
/// That is the same wherever the command runs.
pub(crate) fn from_entry(entry: &str, path: &str) -> String {
    let path = join_path("", without_query(path));
    let folder = &entry[..entry.rfind('/').map_or(0, |slash| slash + 1)];
    let inside = path.strip_prefix(folder).unwrap_or(&path);
    let mut last: Vec<&str> = inside.rsplit('/').filter(|part| *part != "..").take(2).collect();
    last.reverse();
    last.join("/")
}
