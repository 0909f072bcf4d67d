//! Values that have changed with no edit of the files that gave them.
//!
//! No list of words knows every name of a stage: `profile=local` after `live` is one too. So where
//! such a value has changed and data leaves the template, that is evaluated once more with the
//! earlier values. What it would then keep has not been removed by an edit, and is not what a
//! destroy with today's values is aimed at.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use armplan_format::Request;
use armplan_format::record::MadeFrom;
use armplan_plan::{IfUnchanged, Outline, values_but_builds};
use armplan_reason::Surrounding;
use armplan_resource::{ResourceId, types};
use armplan_template::Observed;
use serde_json::Value;

use crate::Checkout;
use crate::evaluated::Evaluated;
use crate::load::Loaded;
use crate::mistyped_words::had_word;
use crate::outside_values::from_outside;
use crate::planned::PlannedWorkload;
use crate::unnoted_values::unnoted_changes;

/// A text that is one of these is a switch, and names no stage.
pub(crate) const SWITCHES: [&str; 9] =
    ["true", "false", "yes", "no", "on", "off", "enabled", "disabled", "none"];

/// Those of them that turn something on.
const ON: [&str; 4] = ["true", "yes", "on", "enabled"];

impl PlannedWorkload<'_> {
    /// Its template with the values of each earlier input, where those would keep some data.
    pub fn with_earlier_values(
        &self,
        leaving: &HashSet<ResourceId>,
        request: &Request,
        checkout: Option<&dyn Checkout>,
        observed: &Observed,
    ) -> Vec<Rc<IfUnchanged>> {
        let (Some(template), Some(now)) = (&self.template, &self.made_from) else {
            return Vec::new();
        };
        let mut at_risk = leaving.clone();
        at_risk.retain(|id| types::of(id).keeps_something());
        if at_risk.is_empty() {
            return Vec::new();
        }
        let input = (&template.loaded, request);
        let from_outside =
            self.from_outside.get_or_init(|| from_outside(&template.loaded, request, checkout));
        let (mut earlier, mut overridden) = (Vec::new(), BTreeSet::new());
        let mut unnoted = BTreeSet::new();
        for then in self.earlier_inputs() {
            overridden.extend(newly_typed(then, now));
            unnoted.extend(unnoted_changes(then, now, input, from_outside));
            let values = unedited_values(then, now, input, from_outside);
            if !values.is_empty() && !earlier.contains(&values) {
                earlier.push(values);
            }
        }
        let evaluate = |values| if_unchanged(template, values, observed, &at_risk);
        let from_files = if_not_typed(template, &overridden, observed, &at_risk);
        let known = earlier.into_iter().filter_map(evaluate).chain(from_files);
        let with_stage_file = |(path, other): &(String, Evaluated)| {
            let outline = other.outline_for(&template.target, observed)?;
            let changed = vec![Surrounding::StageFile { path: path.clone() }];
            let keeps_data = outline.named().any(|(id, _)| at_risk.contains(id));
            keeps_data.then_some(IfUnchanged { changed, outline })
        };
        let known = known.chain(self.with_stage_files.iter().filter_map(with_stage_file));
        let unknown = self.if_unknown(&unnoted, request, observed, &at_risk);
        known
            .chain(unknown)
            .chain(self.with_doubted_lookups(observed, &at_risk))
            .map(Rc::new)
            .collect()
    }
}

/// The parameters that a file gave then, and that are typed now.
fn newly_typed<'a>(then: &MadeFrom, now: &'a MadeFrom) -> Vec<&'a String> {
    now.typed.iter().filter(|it| then.given.contains(*it) && !then.typed.contains(*it)).collect()
}

/// With the files' lists and objects in the place of the typed ones. Whoever types one item of a
/// list may only mean to deploy that one, as they could with `az`.
fn if_not_typed(
    template: &Evaluated,
    names: &BTreeSet<&String>,
    observed: &Observed,
    at_risk: &HashSet<ResourceId>,
) -> Option<IfUnchanged> {
    let mut declared = template.loaded.declared_parameters();
    declared.retain(|it| !it.secure && names.contains(&it.name.to_lowercase()));
    let of_file = |name: String| {
        let value = template.loaded.supplied(&name)?;
        (value.is_array() || value.is_object()).then_some((name, value))
    };
    let values: Vec<_> = declared.into_iter().filter_map(|it| of_file(it.name)).collect();
    let outline = keeping_data(template, &values, observed, at_risk)?;
    let changed = values.into_iter().map(|(name, _)| Surrounding::TypedOver { name });
    Some(IfUnchanged { changed: changed.collect(), outline })
}

/// The earlier value of each parameter that has changed by a word `from_outside`, or by a further,
/// a piped or a lost parameter file; that its file still has where it is not read; or that is now
/// given as null or says that something exists.
fn unedited_values(
    then: &MadeFrom,
    now: &MadeFrom,
    (loaded, request): (&Loaded, &Request),
    from_outside: &HashSet<String>,
) -> BTreeMap<String, Value> {
    // Nothing shows which parameters a file or a variable has reached, so all count then.
    let counts_all = now.parameter_files.len() > then.parameter_files.len()
        || loaded.given.paths().any(is_piped)
        || has_other_word_in_a_variable(then, now, request);
    let is_word = |value: &Value| value.as_str().is_some_and(|text| !is_switch(text));
    let is_still_on = |name: &str, then: &Value| {
        let present = now.values.as_ref().and_then(|values| values.get(name)?.as_str());
        then.as_str().is_some_and(means_on) && present.is_some_and(means_on)
    };
    // That is what `jq` writes for a key that it lacks.
    let mut nulls = loaded.declared_parameters();
    nulls.retain(|declared| loaded.given_value(declared) == Some(Value::Null));
    let mut values = values_but_builds(then, now);
    values.retain(|name, value| {
        counts_all
            || (from_outside.contains(name) && (is_word(value) || is_still_on(name, value)))
            || says_it_exists(name, now)
            || loaded.has_misplaced(name)
            || nulls.iter().any(|it| it.name.eq_ignore_ascii_case(name))
            || went_with_its_file(name, then, now)
    });
    values
}

/// Whether a parameter has lost its value along with all that a file gave: the file has been
/// emptied, or another no longer extends it. One line that is taken out is an ordinary edit.
fn went_with_its_file(name: &str, then: &MadeFrom, now: &MadeFrom) -> bool {
    let from_files = |input: &MadeFrom| {
        input.given.difference(&input.typed).filter(|it| !it.starts_with('$')).count()
    };
    let is_emptied = from_files(then) > 1 && from_files(now) == 0;
    let is_omitted = then.given.contains(name) && !now.given.contains(name);
    is_omitted && (is_emptied || now.extended_files < then.extended_files)
}

/// Whoever sets `storageExists`, unsets `firstRun` or gives `existing` means to leave it alone.
fn says_it_exists(name: &str, now: &MadeFrom) -> bool {
    let Some(value) = now.values.as_ref().and_then(|values| values.get(name)) else { return false };
    let has_one_of = |words: &[&str]| words.iter().any(|word| name.contains(word));
    (*value == true && has_one_of(&["exist", "reuse", "already", "skip"]))
        || (*value == false && has_one_of(&["first", "initial", "isnew"]))
        || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("existing"))
}

fn has_other_word_in_a_variable(then: &MadeFrom, now: &MadeFrom, request: &Request) -> bool {
    request.secrets.variables.iter().any(|(name, text)| {
        let place = format!("${name}");
        let has_other_words = then.words.get(&place) != now.words.get(&place);
        // A template compares exactly, so it takes `yes` or a stray space after `true` for off.
        let is_respelt = means_on(text)
            && ON.iter().any(|word| had_word(then, &place, word))
            && (has_other_words || !is_switch(text));
        is_respelt || (has_other_words && !is_switch(text))
    })
}

/// Whether a text says so to a person, whatever spaces or quotes a shell has left around it.
fn means_on(text: &str) -> bool {
    let bare = text.trim().trim_matches(['"', '\'']);
    bare == "1" || ON.iter().any(|word| word.eq_ignore_ascii_case(bare))
}

/// Such as `<(envsubst < dev.json)`, which has the same path for every stage.
fn is_piped(path: &str) -> bool {
    ["/dev/fd/", "/dev/stdin", "/proc/self/fd/"].iter().any(|start| path.starts_with(start))
}

pub(crate) fn is_switch(text: &str) -> bool {
    SWITCHES.iter().any(|switch| switch.eq_ignore_ascii_case(text))
}

/// There is none if these values would keep nothing that is `at_risk`.
fn if_unchanged(
    template: &Evaluated,
    mut values: BTreeMap<String, Value>,
    observed: &Observed,
    at_risk: &HashSet<ResourceId>,
) -> Option<IfUnchanged> {
    // A record has names in lower case, and notes tags and members of objects among them.
    let declared = template.loaded.declared_parameters().into_iter();
    let values: Vec<(String, Value)> = declared
        .filter_map(|it| Some((it.name.clone(), values.remove(&it.name.to_lowercase())?)))
        .collect();
    let outline = keeping_data(template, &values, observed, at_risk)?;
    let changed = values.into_iter().map(|(name, then)| Surrounding::Value { name, then });
    Some(IfUnchanged { changed: changed.collect(), outline })
}

/// The template with these values, if it then has something that is `at_risk`.
fn keeping_data(
    template: &Evaluated,
    values: &[(String, Value)],
    observed: &Observed,
    at_risk: &HashSet<ResourceId>,
) -> Option<Outline> {
    if values.is_empty() {
        return None;
    }
    let outline = template.outline_with(values, observed)?;
    let keeps_data = outline.named().any(|(id, _)| at_risk.contains(id));
    keeps_data.then_some(outline)
}
