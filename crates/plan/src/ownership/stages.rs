//! The signs, in parameters and paths, that two inputs are for different stages.

use std::collections::{BTreeMap, BTreeSet};

use armplan_format::record::MadeFrom;
use serde_json::Value;

use super::changed_values::{Changed, changed_values};

/// A parameter whose name ends in one of these words says which stage is deployed, for whom, or
/// where.
pub(super) const STAGE_PARAMETERS: [&str; 9] =
    ["env", "environment", "stage", "ring", "client", "customer", "tenant", "location", "region"];
/// Those of them that say where.
pub(super) const PLACE_PARAMETERS: [&str; 2] = ["location", "region"];
/// One whose name ends in one of these changes with every build.
pub(super) const BUILD_PARAMETERS: [&str; 7] =
    ["build", "commit", "image", "revision", "sha", "tag", "version"];
/// What the parameter is called that has the number of a pull request's preview.
const PREVIEW_PARAMETERS: [&str; 6] =
    ["pr", "prid", "prnumber", "preview", "pullrequest", "pullrequestid"];
/// What stages are called, in a value or a path.
pub(super) const STAGES: [&str; 15] = [
    "dev",
    "development",
    "test",
    "tst",
    "qa",
    "uat",
    "stage",
    "staging",
    "stg",
    "preprod",
    "nonprod",
    "prd",
    "prod",
    "production",
    "sandbox",
];
/// What a path is called that is only kept for reference. `legacy`, `backup` and `archive` may name
/// something that is in use.
const OLD_COPIES: [&str; 4] = ["old", "bak", "previous", "obsolete"];

pub(super) type Values = BTreeMap<String, Value>;

pub(super) fn is_of_preview(parameter: &str) -> bool {
    PREVIEW_PARAMETERS.contains(&parameter.replace(['_', '-'], "").as_str())
}

/// Whether a member of an object, or a tag, looks as if it says which stage is deployed. `key` is
/// in lower case.
pub fn could_name_a_stage(key: &str, text: &str) -> bool {
    is_called(key, &STAGE_PARAMETERS) || STAGES.contains(&text)
}

/// A record has names in lower case, so `envName` and `appEnv` show no words. Of a path such as
/// `config.ring`, the last key counts.
pub(super) fn is_called(path: &str, endings: &[&str]) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    let name = name.trim_end_matches("name").trim_end_matches("type").trim_end_matches("code");
    // A `clientId` or a `tenantId` is Entra's, and changes within a stage.
    let of_customer = name.strip_suffix("id").filter(|rest| rest.contains("customer"));
    let name = of_customer.unwrap_or(name);
    let name = name.trim_end_matches(['_', '-']);
    // Too many words end in "ring", such as "monitoring" and "string".
    endings.iter().any(|&word| name == word || (word != "ring" && name.ends_with(word)))
}

/// The words of a name or a path that are what stages are called.
pub fn stages_in(text: &str) -> impl Iterator<Item = String> {
    words(text).into_iter().filter(|word| STAGES.contains(&word.as_str()))
}

pub(super) fn stage_in(text: &str) -> Option<String> {
    stages_in(text).next()
}

/// Whether one of a path's words is what stages are called.
pub fn has_a_stages_name(path: &str) -> bool {
    stage_in(path).is_some()
}

/// Whether a file looks like one that each build makes anew, such as `values-41.json`.
pub fn has_a_builds_name(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
        || words(name).iter().any(|word| BUILD_PARAMETERS.contains(&word.as_str()))
}

/// The words of `shopProd`, `SHOP_PROD` or `env/prod`, in lower case.
fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in text.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub(crate) fn same_but_digits(a: &str, b: &str) -> bool {
    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    without_digits(a) == without_digits(b)
}

/// Whether two names are the same but for their counters, dates, hashes and GUIDs.
pub fn differs_only_by_build(a: &str, b: &str) -> bool {
    let is_hash = |part: &str| part.len() >= 4 && part.chars().all(|c| c.is_ascii_hexdigit());
    let without_hashes = |name: &str| -> String {
        name.split(['-', '_', '.']).filter(|part| !is_hash(part)).collect()
    };
    same_but_digits(&without_hashes(a), &without_hashes(b))
}

/// Such as `stprod` and `stdev`.
pub(crate) fn same_but_stage(a: &str, b: &str) -> bool {
    in_other_stages(a).contains(&b.to_lowercase())
}

/// What a resource with a stage in its name would be called in each other one, in lower case.
pub(super) fn in_other_stages(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let mut names = Vec::new();
    for own in STAGES.iter().filter(|stage| name.contains(*stage)) {
        let others = STAGES.iter().filter(|other| *other != own);
        names.extend(others.map(|other| name.replacen(own, other, 1)));
    }
    names
}

/// What another tool's deployment was made from, as far as its parameters tell the stage. A region
/// is left out, since one template's modules go to several.
pub fn stage_of<'a>(parameters: impl Iterator<Item = (&'a str, &'a str)>) -> MadeFrom {
    let mut values = Values::new();
    for (name, text) in parameters {
        let name = name.to_lowercase();
        let is_stage = could_name_a_stage(&name, text) && !is_called(&name, &PLACE_PARAMETERS);
        if is_stage || is_of_preview(&name) {
            values.insert(name, text.into());
        }
    }
    MadeFrom { values: Some(values), ..MadeFrom::default() }
}

/// Whether a value or a parameter file says outright that two inputs are for different stages.
pub fn names_other_stage(then: &MadeFrom, now: &MadeFrom) -> bool {
    let is_telling =
        |it: &Changed| it.now.is_string() && it.names_a_stage() && !it.is_respelt_region();
    has_other_stages_file(then, now) || changed_values(then, now).iter().any(is_telling)
}

/// Whether the deployment with this name, which was made from `then`, is of another stage or
/// preview than an input that has no record.
pub(crate) fn deploys_other_stage(name: &str, then: &MadeFrom, now: &MadeFrom) -> bool {
    let own = last_stage(&now.parameter_files).or_else(|| stages_in(&now.file).last());
    names_other_stage(then, now)
        || stage_in(name).zip(own).is_some_and(|(then, now)| then != now)
        || changed_values(then, now).iter().any(Changed::names_a_preview)
}

/// Whether the paths name different stages, or only one of them names one.
pub(super) fn lies_in_other_stage(then: &str, now: &str) -> bool {
    stages_in(then).ne(stages_in(now))
}

/// Whether the path calls itself an old copy.
pub fn is_old_copy(path: &str) -> bool {
    words(path).iter().any(|word| OLD_COPIES.contains(&word.as_str()))
}

/// Whether it does, and the other does not.
pub(super) fn is_older_copy(path: &str, other: &str) -> bool {
    is_old_copy(path) && !is_old_copy(other)
}

/// Such as `v9/main.bicep` beside `v10/main.bicep`.
pub(super) fn has_lower_number(path: &str, other: &str) -> bool {
    let numbers = |path: &str| -> Vec<u64> {
        path.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
    };
    same_but_digits(path, other) && numbers(path) < numbers(other)
}

/// Whether one of the earlier files has been left out or has changed places, or a stage's file has
/// been added.
pub(super) fn has_other_parameter_files(then: &MadeFrom, now: &MadeFrom) -> bool {
    // A path may have more of its folders on one machine than on another.
    let is_same = |a: &String, b: &String| {
        a.rsplit('/').zip(b.rsplit('/')).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let is_among = |path: &String, paths: &[String]| paths.iter().any(|it| is_same(path, it));
    let (then, now) = (&then.parameter_files, &now.parameter_files);
    let mut remaining = now.iter();
    let are_in_order = then.iter().all(|path| remaining.any(|it| is_same(path, it)));
    !are_in_order || now.iter().any(|path| !is_among(path, then) && has_a_stages_name(path))
}

/// Whether a parameter has come to name the stage, where none did. Nothing says which stage the
/// earlier input was.
pub(super) fn has_first_stage(then: &MadeFrom, now: &MadeFrom) -> bool {
    let (Some(earlier), Some(present)) = (&then.values, &now.values) else { return false };
    let is_stage = |(name, value): (&String, &Value)| {
        is_called(name, &STAGE_PARAMETERS) && value.as_str().is_some_and(has_a_stages_name)
    };
    // A parameter of any name, such as `target`, may be the stage's.
    let is_bare_stage = |(name, value): (&String, &Value)| {
        !name.contains('.') && value.as_str().is_some_and(|text| STAGES.contains(&text))
    };
    let is_new = |(name, _): &(&String, &Value)| !earlier.contains_key(*name);
    let mut new = present.iter().filter(is_new);
    let had_bare_stage = earlier.iter().any(is_bare_stage);
    !earlier.iter().any(is_stage)
        && new.any(|it| is_stage(it) || (is_bare_stage(it) && !had_bare_stage))
}

/// Whether the deployments' names both have a stage in them, and not the same.
pub(super) fn has_other_stages_deployment(then: &MadeFrom, now: &MadeFrom) -> bool {
    let stage = |made_from: &MadeFrom| stage_in(&made_from.surroundings.as_ref()?.deployment);
    stage(then).zip(stage(now)).is_some_and(|(then, now)| then != now)
}

/// Whether only one of the deployments' names has a stage in it. The first stage often has none.
pub(super) fn has_one_stages_deployment(then: &MadeFrom, now: &MadeFrom) -> bool {
    let names_one = |it: &MadeFrom| Some(has_a_stages_name(&it.surroundings.as_ref()?.deployment));
    names_one(then).zip(names_one(now)).is_some_and(|(then, now)| then != now)
}

/// The stage that the last of these paths to name one has last.
fn last_stage(paths: &[String]) -> Option<String> {
    paths.iter().rev().find_map(|path| stages_in(path).last())
}

/// Whether the parameter files of both name a stage, and not the same.
pub(super) fn has_other_stages_file(then: &MadeFrom, now: &MadeFrom) -> bool {
    let differ =
        |then, now| last_stage(then).zip(last_stage(now)).is_some_and(|(then, now)| then != now);
    differ(&then.parameter_files, &now.parameter_files)
        || differ(&then.parameter_paths, &now.parameter_paths)
}

/// Whether both load data files that are named after stages, and have none of those stages in
/// common. A record notes such files by their words.
pub(super) fn loads_other_stages_data(then: &MadeFrom, now: &MadeFrom) -> bool {
    let stages = |input: &MadeFrom| -> BTreeSet<String> {
        let files = input.words.keys().filter(|place| place.contains('.'));
        files.flat_map(|name| stages_in(name)).collect()
    };
    let (then, now) = (stages(then), stages(now));
    !then.is_empty() && !now.is_empty() && then.is_disjoint(&now)
}
