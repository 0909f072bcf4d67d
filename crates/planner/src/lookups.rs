//! What a template looks for and does not find, where an edit seems to be only half made.
//!
//! Rename `dbs` to `databases` in the template or in a stage's file, but not in both, and
//! `cfg.?dbs ?? []` takes the databases away with no error. So does a module's new switch, and a
//! condition that begins to ask for `production` where the stage is still `prd`. The record notes
//! what the template has looked for. Where data leaves, it is evaluated once more with the
//! doubtful answers unknown.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use armplan_plan::IfUnchanged;
use armplan_reason::Surrounding;
use armplan_resource::ResourceId;
use armplan_template::{Answer, Lookup, Observed};

use crate::evaluated::Evaluated;
use crate::mistyped_words::digest;
use crate::planned::PlannedWorkload;

/// With more, a record notes none, and keeps its room for bodies.
const MAX_NOTED: usize = 5000;
/// Shorter words differ by a letter on purpose, and longer texts are no words.
const WORD_LENGTHS: RangeInclusive<usize> = 3..=24;

type Digests = BTreeSet<String>;

/// What a record notes of a template's lookups.
pub(crate) fn lookups(template: &Evaluated) -> Option<Digests> {
    let mut digests = Digests::new();
    for lookup in &template.expansion.as_ref()?.lookups {
        digests.insert(of_name(lookup, &lookup.name));
        if let Answer::Member { is_there, keys, .. } = &lookup.answer {
            digests.extend(is_there.then(|| of_finding(lookup)));
            digests.extend(keys.iter().map(|key| of_key(lookup, key)));
        }
    }
    (digests.len() <= MAX_NOTED).then_some(digests)
}

/// Stands for a name that is looked for in the lookup's place.
fn of_name(lookup: &Lookup, name: &str) -> String {
    digest(&format!("{} {} {name}", lookup.module, lookup.place))
}

/// Stands for the lookup having found its member.
fn of_finding(lookup: &Lookup) -> String {
    of_name(lookup, &format!("found {}", lookup.name))
}

/// Stands for a key of an object in the lookup's place.
fn of_key(lookup: &Lookup, key: &str) -> String {
    of_name(lookup, &format!("key {key}"))
}

/// Why a lookup's answer may not be meant, if it may not.
fn doubt(lookup: &Lookup, then: &Digests, now: &Digests) -> Option<Surrounding> {
    let is_new = |digest: String| !then.contains(&digest);
    let is_gone = |digest: String| then.contains(&digest) && !now.contains(&digest);
    let is_new_name = is_new(of_name(lookup, &lookup.name));
    let name = lookup.name.to_string();
    match &lookup.answer {
        Answer::NotGiven | Answer::Member { is_there: false, is_spelt_out: true, .. }
            if is_new_name =>
        {
            Some(Surrounding::NewOptional { name })
        }
        // An object that only loses a member gets no new key.
        Answer::Member { is_there: false, keys, .. } => {
            let is_renamed =
                !is_new(of_finding(lookup)) && keys.iter().any(|key| is_new(of_key(lookup, key)));
            is_renamed.then_some(Surrounding::RenamedMember { name })
        }
        Answer::OtherWord(value) if is_new_name => {
            let is_meant = is_gone(of_name(lookup, value)) || is_nearly(&name, value);
            is_meant.then_some(Surrounding::NewWord { word: name })
        }
        _ => None,
    }
}

/// Such as `production` or `Prod` for `prod`, and `premuim` for `premium`. But `prod1` and `prod2`
/// differ on purpose.
fn is_nearly(word: &str, other: &str) -> bool {
    let is_word =
        |it: &str| WORD_LENGTHS.contains(&it.len()) && !it.contains(|c: char| c.is_ascii_digit());
    let (a, b) = (word.to_lowercase(), other.to_lowercase());
    is_word(&a)
        && is_word(&b)
        && (a.starts_with(&b) || b.starts_with(&a) || strsim::osa_distance(&a, &b) == 1)
}

impl PlannedWorkload<'_> {
    /// Its template with the doubtful answers unknown, if it might then keep something `at_risk`.
    pub fn with_doubted_lookups(
        &self,
        observed: &Observed,
        at_risk: &HashSet<ResourceId>,
    ) -> Option<IfUnchanged> {
        let template = self.template.as_ref()?;
        let (earlier, now) = (self.earlier_inputs(), lookups(template)?);
        let mut all: Vec<&Lookup> = template.expansion.as_ref()?.lookups.iter().collect();
        all.sort_by_key(|lookup| lookup.name.as_str());
        let (mut parameters, mut changed) = (template.loaded.parameters.clone(), Vec::new());
        for lookup in all {
            let mut noted = earlier.iter().flat_map(|input| &input.lookups);
            if let Some(why) = noted.find_map(|then| doubt(lookup, then, &now)) {
                parameters.doubted.push(lookup.clone());
                changed.push(why);
            }
        }
        changed.dedup();
        if changed.is_empty() {
            return None;
        }
        let mut outline = template.outline_given(&parameters, observed)?;
        // A new loop of unknown length says nothing of what other declarations gave.
        outline.gaps.clear();
        let keeps_something = at_risk.iter().any(self.might_keep(&outline));
        keeps_something.then_some(IfUnchanged { changed, outline })
    }
}
