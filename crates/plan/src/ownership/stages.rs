//! The signs, in parameters and paths, that two inputs are for different stages.

use std::collections::BTreeMap;

use armplan_format::record::MadeFrom;
use armplan_syntax::placeholders::{self, looks_unexpanded};
use serde_json::Value;

/// A parameter whose name ends in one of these words says which stage is deployed, for whom, or
/// where.
const STAGE_PARAMETERS: [&str; 8] =
    ["env", "environment", "stage", "ring", "customer", "tenant", "location", "region"];
/// Those of them that say where.
const PLACE_PARAMETERS: [&str; 2] = ["location", "region"];
/// One whose name ends in one of these changes with every build.
const BUILD_PARAMETERS: [&str; 7] =
    ["build", "commit", "image", "revision", "sha", "tag", "version"];
/// So does one whose name has one of these in it, such as `runId`.
const RUN_WORDS: [&str; 5] = ["run", "release", "date", "time", "stamp"];
/// What the parameter is called that has the number of a pull request's preview.
const PREVIEW_PARAMETERS: [&str; 6] =
    ["pr", "prid", "prnumber", "preview", "pullrequest", "pullrequestid"];
/// Shorter values, such as `on` and `no`, differ by one letter on purpose.
const SHORTEST_WORD: usize = 4;
/// What stages are called, in a value or a path.
const STAGES: [&str; 15] = [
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

type Values = BTreeMap<String, Value>;

/// A parameter whose value differs. One that is not given is null.
pub(super) struct Changed<'a> {
    pub name: &'a str,
    pub then: &'a Value,
    pub now: &'a Value,
    /// It was given then, and is not now; or it was typed then, and now only a file gives it.
    is_omitted: bool,
    /// An environment variable was set then, and is not now.
    lacks_variable: bool,
    /// One of its members has given way to one that is spelt nearly alike.
    has_mistyped_member: bool,
}

/// There are none if the record is from a release that did not note values.
pub(super) fn changed_values<'a>(then: &'a MadeFrom, now: &'a MadeFrom) -> Vec<Changed<'a>> {
    let mut omitted: Vec<&String> = then.given.difference(&now.given).collect();
    omitted.extend(then.typed.difference(&now.typed));
    let lacks_variable = !unset_variables(then, now).is_empty();
    let mistyped = mistyped_members(then, now);
    let (Some(earlier), Some(present)) = (&then.values, &now.values) else { return Vec::new() };
    let compare = |(name, then): (&'a String, &'a Value)| {
        let is_omitted = omitted.contains(&name);
        let now = match present.get(name) {
            Some(now) => now,
            None => renamed_stage(name, is_omitted, earlier, present)?,
        };
        let has_mistyped_member = mistyped.iter().any(|path| path.split('.').next() == Some(name));
        let change = Changed { name, then, now, is_omitted, lacks_variable, has_mistyped_member };
        (then != now).then_some(change)
    };
    // An earlier release noted a placeholder itself, where it now notes what fills it.
    let was_filled = |value: &Value| {
        let found = placeholders::find(value.as_str().unwrap_or_default());
        found.iter().any(|it| then.given.contains(&format!("${}", it.name)))
    };
    earlier.iter().filter(|(_, value)| !was_filled(value)).filter_map(compare).collect()
}

/// The earlier values that have changed and that the record has whole, but for build numbers.
pub fn values_but_builds(then: &MadeFrom, now: &MadeFrom) -> BTreeMap<String, Value> {
    // Any two numbers look like two builds, but only its name tells a build's from a count.
    let is_count = |it: &Changed| it.then.is_number() && !it.is_called(&BUILD_PARAMETERS);
    let is_whole = |it: &Changed| !it.then.is_null() && !it.then.is_object();
    let changes = changed_values(then, now).into_iter().filter(is_whole);
    let changes = changes.filter(|it| is_count(it) || !it.is_build_number());
    changes.map(|it| (it.name.to_owned(), it.then.clone())).collect()
}

/// The value that now says what `gone` said of the stage or the region, under another name. Any
/// other parameter that only one of the templates has tells nothing.
fn renamed_stage<'a>(
    gone: &str,
    was_given: bool,
    earlier: &Values,
    present: &'a Values,
) -> Option<&'a Value> {
    let value = earlier.get(gone)?;
    value.as_str().filter(|text| could_name_a_stage(gone, text))?;
    let says_the_same_thing = |(name, now): &(&String, &Value)| {
        let is_sign = could_name_a_stage(name, now.as_str().unwrap_or_default());
        *now == value
            || (is_sign
                && (now.is_string() || now.is_null())
                && is_called(name, &PLACE_PARAMETERS) == is_called(gone, &PLACE_PARAMETERS))
    };
    let (mut heirs, older): (Vec<_>, Vec<_>) =
        present.iter().filter(says_the_same_thing).partition(|(it, _)| !earlier.contains_key(*it));
    // The new parameter may have come a step before the old one went.
    if heirs.is_empty() && was_given {
        heirs = older;
    }
    heirs.into_iter().map(|(_, now)| now).min_by_key(|now| *now != value)
}

/// The members that are gone, while their object has a new one that is a slip away. A member that
/// is only gone is how an item is removed from a map.
fn mistyped_members<'a>(then: &'a MadeFrom, now: &'a MadeFrom) -> Vec<&'a String> {
    let is_slip = |old: &str, new: &str| {
        let split = old.rsplit_once('.').zip(new.rsplit_once('.'));
        split.is_some_and(|((old_object, old), (new_object, new))| {
            let allowed = if old.len() > SHORTEST_WORD { 2 } else { 1 };
            old_object == new_object
                && !same_but_digits(old, new)
                && strsim::osa_distance(old, new) <= allowed
        })
    };
    let added: Vec<&String> = now.members.difference(&then.members).collect();
    let gone = then.members.difference(&now.members);
    gone.filter(|old| added.iter().any(|new| is_slip(old, new))).collect()
}

/// The environment variables that were set then, and are not now.
pub(super) fn unset_variables(then: &MadeFrom, now: &MadeFrom) -> Vec<String> {
    let omitted = then.given.difference(&now.given);
    omitted.filter_map(|name| name.strip_prefix('$')).map(str::to_owned).collect()
}

impl Changed<'_> {
    pub fn names_a_stage(&self) -> bool {
        if self.then.is_boolean() && self.now.is_boolean() {
            // Such as `isProd`. `deployStaging` is an ordinary switch.
            let asked = self.name.strip_prefix("is").map(|rest| rest.trim_start_matches('_'));
            return asked.is_some_and(|word| STAGES.contains(&word));
        }
        let (Some(then), Some(now)) = (self.then.as_str(), self.now.as_str()) else {
            return self.then.is_string()
                && self.now.is_null()
                && self.is_called(&STAGE_PARAMETERS);
        };
        let is_other_word = stage_in(then).zip(stage_in(now)).is_some_and(|(a, b)| a != b);
        self.is_called(&STAGE_PARAMETERS) || STAGES.contains(&then) || is_other_word
    }

    /// A text that has become empty or a variable's name, or a value that has fallen back to a
    /// default. A switch or a count is left out on purpose too often for that to tell, unless a
    /// variable is missing.
    pub fn is_lost(&self) -> bool {
        let is_switch_or_count = self.then.is_boolean() || self.then.is_number();
        let is_left_out = self.is_omitted && !is_switch_or_count && !self.is_build_number();
        // Any two numbers look like two builds, but a variable may have given a count.
        let lacks_variable = self.lacks_variable && !self.is_called(&BUILD_PARAMETERS);
        let is_unexpanded = |value: &Value| value.as_str().is_some_and(looks_unexpanded);
        // That is what `jq -r` and JavaScript print for a key that they lack.
        let is_empty = ["", "null", "undefined"].iter().any(|text| self.now == text);
        let is_blank = is_empty || (is_unexpanded(self.now) && !is_unexpanded(self.then));
        !self.then.is_null() && (is_blank || is_left_out || lacks_variable)
    }

    /// The same word in another case, in quotes, or with one slip. Comparisons in a template are
    /// exact, so that turns conditions off. So does a slip in the key of an optional member.
    pub fn is_mistyped(&self) -> bool {
        let (Some(then), Some(now)) = (self.then.as_str(), self.now.as_str()) else {
            return self.has_mistyped_member;
        };
        let bare = |text: &str| text.trim().trim_matches(['"', '\'']).to_lowercase();
        let slips = strsim::osa_distance(&bare(then), &bare(now));
        // `Standard_LRS` and `Standard_GRS` are a letter apart, and Azure refuses one that is none.
        let is_sku = ["Standard_", "Premium_"].iter().any(|start| now.starts_with(start));
        let is_slip = slips == 1 && then.len() >= SHORTEST_WORD && !is_sku;
        !self.is_build_number() && (slips == 0 || is_slip)
    }

    /// Such as `West Europe` after `westeurope`.
    pub fn is_respelt_region(&self) -> bool {
        let bare = |value: &Value| value.as_str().map(|it| it.replace(' ', "").to_lowercase());
        self.is_called(&PLACE_PARAMETERS)
            && self.then.is_string()
            && bare(self.then) == bare(self.now)
    }

    /// A counter, a version, a date or a commit's hash.
    pub fn is_build_number(&self) -> bool {
        let is_hash =
            |text: &str| text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        match (self.then, self.now) {
            (Value::Number(_), Value::Number(_)) => true,
            (Value::String(then), Value::String(now)) if !self.names_a_stage() => {
                self.is_called(&BUILD_PARAMETERS)
                    || same_but_digits(then, now)
                    || (is_hash(then) && is_hash(now))
            }
            _ => false,
        }
    }

    /// Whether it looks like a build number by its value alone, as the number of an instance does.
    pub fn is_other_number(&self) -> bool {
        let mut of_builds = BUILD_PARAMETERS.iter().chain(&RUN_WORDS);
        self.is_build_number() && !of_builds.any(|word| self.name.contains(word))
    }

    /// Whether it had what stands for no number and no name.
    pub fn was_unset(&self) -> bool {
        self.then.is_null() || self.then == 0 || self.then == "" || self.then == false
    }

    pub fn names_a_preview(&self) -> bool {
        is_of_preview(self.name)
    }

    fn is_called(&self, endings: &[&str]) -> bool {
        is_called(self.name, endings)
    }
}

fn is_of_preview(parameter: &str) -> bool {
    PREVIEW_PARAMETERS.contains(&parameter.replace(['_', '-'], "").as_str())
}

/// Whether a member of an object, or a tag, looks as if it says which stage is deployed. `key` is
/// in lower case.
pub fn could_name_a_stage(key: &str, text: &str) -> bool {
    is_called(key, &STAGE_PARAMETERS) || STAGES.contains(&text)
}

/// A record has names in lower case, so `envName` and `appEnv` show no words. Of a path such as
/// `config.ring`, the last key counts.
fn is_called(path: &str, endings: &[&str]) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path);
    let name = name.trim_end_matches("name").trim_end_matches("type");
    let name = name.trim_end_matches(['_', '-']);
    // Too many words end in "ring", such as "monitoring" and "string".
    endings.iter().any(|&word| name == word || (word != "ring" && name.ends_with(word)))
}

/// The words of a name or a path that are what stages are called.
pub fn stages_in(text: &str) -> impl Iterator<Item = String> {
    words(text).into_iter().filter(|word| STAGES.contains(&word.as_str()))
}

fn stage_in(text: &str) -> Option<String> {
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

pub(super) fn same_but_digits(a: &str, b: &str) -> bool {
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
    let own =
        now.parameter_files.iter().rev().chain([&now.file]).find_map(|it| stages_in(it).last());
    names_other_stage(then, now)
        || stage_in(name).zip(own).is_some_and(|(then, now)| then != now)
        || changed_values(then, now).iter().any(Changed::names_a_preview)
}

/// Whether the paths name different stages, or only one of them names one.
pub(super) fn lies_in_other_stage(then: &str, now: &str) -> bool {
    stages_in(then).ne(stages_in(now))
}

/// Whether the path calls itself an old copy, and the other does not.
pub(super) fn is_old_copy(path: &str, other: &str) -> bool {
    let says_so = |path: &str| words(path).iter().any(|word| OLD_COPIES.contains(&word.as_str()));
    says_so(path) && !says_so(other)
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
    let is_new = |(name, _): &(&String, &Value)| !earlier.contains_key(*name);
    !earlier.iter().any(is_stage) && present.iter().filter(is_new).any(is_stage)
}

/// Whether the deployments' names both have a stage in them, and not the same.
pub(super) fn has_other_stages_deployment(then: &MadeFrom, now: &MadeFrom) -> bool {
    let stage = |made_from: &MadeFrom| stage_in(&made_from.surroundings.as_ref()?.deployment);
    stage(then).zip(stage(now)).is_some_and(|(then, now)| then != now)
}

/// Whether the parameter files of both name a stage, and not the same.
pub(super) fn has_other_stages_file(then: &MadeFrom, now: &MadeFrom) -> bool {
    let stage = |paths: &[String]| paths.iter().rev().find_map(|path| stages_in(path).last());
    let differ = |then, now| stage(then).zip(stage(now)).is_some_and(|(then, now)| then != now);
    differ(&then.parameter_files, &now.parameter_files)
        || differ(&then.parameter_paths, &now.parameter_paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_that_an_earlier_release_noted_is_no_other_value() {
        let with = |env: &str, variable: &str| MadeFrom {
            values: Some([("env".into(), env.into()), ("$env".into(), variable.into())].into()),
            given: ["env".into(), "$ENV".into()].into(),
            ..MadeFrom::default()
        };
        let earlier = with("${ENV}", "prod");
        assert!(changed_values(&earlier, &with("prod", "prod")).is_empty());
        assert!(names_other_stage(&earlier, &with("dev", "dev")));
    }
}
