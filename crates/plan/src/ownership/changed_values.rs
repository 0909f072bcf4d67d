//! What a parameter's change of value looks like: a stage, a slip, a lost value or a build number.

use std::collections::BTreeMap;

use armplan_format::record::MadeFrom;
use armplan_syntax::placeholders::{self, looks_unexpanded};
use serde_json::Value;

use super::stages::{
    BUILD_PARAMETERS, PLACE_PARAMETERS, STAGE_PARAMETERS, STAGES, Values, could_name_a_stage,
    is_called, is_of_preview, same_but_digits, stage_in,
};

/// A parameter whose name has one of these in it, such as `runId`, changes with every run.
const RUN_WORDS: [&str; 5] = ["run", "release", "date", "time", "stamp"];
/// Shorter values, such as `on` and `no`, differ by one letter on purpose.
const SHORTEST_WORD: usize = 4;

/// A parameter whose value differs. One that is not given is null.
pub(super) struct Changed<'a> {
    pub name: &'a str,
    pub then: &'a Value,
    pub now: &'a Value,
    /// It was given then, and is not now; or it was typed then, and now only a file gives it.
    pub is_omitted: bool,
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
            // Such as `isProd` or `production`. `deployStaging` is an ordinary switch, and so may
            // `staging` be.
            let name = self.name.trim_end_matches("mode").trim_end_matches('_');
            let asked = name.strip_prefix("is").map(|rest| rest.trim_start_matches('_'));
            return asked.is_some_and(|word| STAGES.contains(&word))
                || ["prd", "prod", "production"].contains(&name);
        }
        if self.then.is_number() && self.now.is_number() {
            // Only by its whole name, since `nodesPerRegion` is a count.
            return STAGE_PARAMETERS.contains(&self.name);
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
            (Value::Number(_), Value::Number(_)) => !self.names_a_stage(),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names_other_stage;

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
