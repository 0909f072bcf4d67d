//! Tells whether the input that is being planned is the one that a record's entries were made
//! from, or another project or stage under the same workload name.
//!
//! No input carries an identity, so this weighs what can be seen: the project, the files, the
//! values and the resources. A wrong "another" costs the user a consent; a wrong "the same" deletes
//! their production.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use armplan_format::record::MadeFrom;
use armplan_reason::OtherInput;
use armplan_resource::ResourceId;
use serde_json::Value;

use super::successors::Successors;
use crate::{Entry, Outline, Record, Workload};

/// A parameter with one of these words in its name, or a text value with one of `STAGES` as a
/// word, says which stage is deployed.
const STAGE_PARAMETERS: [&str; 4] = ["env", "environment", "stage", "ring"];
const STAGES: [&str; 12] = [
    "dev",
    "development",
    "test",
    "qa",
    "uat",
    "stage",
    "staging",
    "preprod",
    "nonprod",
    "prod",
    "production",
    "sandbox",
];

/// The record's entries that were made from one input, beside the input that is being planned.
struct Comparison<'a> {
    then: &'a MadeFrom,
    now: &'a MadeFrom,
    /// How many entries there are, not counting a group that both inputs declare.
    all: usize,
    /// How many of them the present template declares, or leaves out by a condition.
    known: usize,
    /// The others in whose place it has a resource of another name, each with that resource.
    renamed: Vec<(&'a ResourceId, &'a ResourceId)>,
    /// Whether it declares anything that is not among the entries.
    adds_resources: bool,
}

/// Each input in the record that is not the one being planned, and how it differs.
pub(super) fn other_inputs(
    workload: &Workload,
    record: &Record,
) -> Vec<(Rc<MadeFrom>, OtherInput)> {
    let groups = by_input(record);
    let template = workload.wanted.as_deref().or(workload.older.as_deref());
    let (Some(now), Some(template)) = (&workload.made_from, template) else {
        // With no input to go by, what was found to be another's stays so.
        let set_aside = groups.into_iter().map(|(then, _)| then).filter(|then| then.set_aside);
        return set_aside.map(|then| (then.clone(), describe(&then, None))).collect();
    };
    let successors = Successors::new(template, record);
    let mut others = Vec::new();
    for (then, entries) in groups {
        // The user has said that the older template is this workload's.
        let is_older_file = workload.older_file.as_ref() == Some(&then.file);
        let comparison = Comparison::new(&then, now, &entries, template, &successors);
        // A destroy that is given one stage's template must not take another stage's resources.
        let destroys_other =
            workload.wanted.is_none() && template.named().next().is_some() && comparison.known == 0;
        if destroys_other || comparison.is_other(is_older_file) {
            others.push((then.clone(), describe(&then, Some(now))));
        }
    }
    others
}

type Entries<'a> = BTreeMap<&'a ResourceId, &'a Entry>;

fn by_input(record: &Record) -> Vec<(Rc<MadeFrom>, Entries<'_>)> {
    let mut groups: Vec<(Rc<MadeFrom>, Entries)> = Vec::new();
    for (id, entry) in &record.entries {
        let Some(made_from) = &entry.made_from else { continue };
        match groups.iter_mut().find(|(known, _)| known == made_from) {
            Some((_, entries)) => {
                entries.insert(id, entry);
            }
            None => groups.push((made_from.clone(), Entries::from([(id, entry)]))),
        }
    }
    groups
}

impl<'a> Comparison<'a> {
    fn new(
        then: &'a MadeFrom,
        now: &'a MadeFrom,
        entries: &Entries<'a>,
        template: &'a Outline,
        successors: &Successors<'a>,
    ) -> Self {
        let mut named: HashSet<&ResourceId> = template.named().map(|(id, _)| id).collect();
        let adds_resources = named.iter().any(|id| !entries.contains_key(id));
        named.extend(template.skipped.iter().flat_map(|skipped| &skipped.id));
        let mut comparison =
            Self { then, now, all: 0, known: 0, renamed: Vec::new(), adds_resources };
        let has_only_groups = entries.keys().all(|id| id.scope_kind().is_some());
        for (&id, entry) in entries {
            // Strangers share a group, so having it in common says nothing.
            if id.scope_kind().is_some() && named.contains(id) && !has_only_groups {
                continue;
            }
            comparison.all += 1;
            if named.contains(id) || template.unnamed().any(|it| it.pattern.could_be(id)) {
                comparison.known += 1;
            } else if let Some(successor) = successors.of(id, entry) {
                comparison.renamed.push((id, successor));
            }
        }
        comparison
    }

    fn is_other(&self, is_older_file: bool) -> bool {
        let is_same_file = is_older_file || self.then.file == self.now.file;
        (self.then.set_aside && self.known == 0)
            || (!is_same_file && !self.has_only_moved())
            || self.is_other_project()
            || self.is_other_stage()
    }

    /// Folders move and differ between machines. But `dev/main.bicep` is not `prod/main.bicep`, so
    /// a file that has moved is mostly the same, and gives nothing another name.
    fn has_only_moved(&self) -> bool {
        let name = |made_from: &'a MadeFrom| made_from.file.rsplit('/').next();
        name(self.then) == name(self.now) && self.known * 2 >= self.all && self.renamed.is_empty()
    }

    /// Many projects call their file `infra/main.bicep`.
    fn is_other_project(&self) -> bool {
        if !self.adds_resources {
            return false;
        }
        match (&self.then.project, &self.now.project) {
            (Some(then), Some(now)) if then == now => false,
            // A clone with no remote looks like another project, but has the same resources.
            (Some(_), Some(_)) => self.known * 2 <= self.all,
            // With nothing in common, it is the same project only if it renames what it had.
            _ => self.known == 0 && self.renamed.len() < self.all,
        }
    }

    fn is_other_stage(&self) -> bool {
        let changes = changed_values(self.then, self.now);
        if !changes.is_empty() && has_other_parameter_files(self.then, self.now) {
            return true;
        }
        if changes.iter().any(|change| change.names_a_stage() || self.renames_by(change)) {
            return true;
        }
        // A stage can also come in through a variable, or a record may not have the values.
        let only_builds = !changes.is_empty() && changes.iter().all(Changed::is_build_number);
        let renamed =
            self.renamed.iter().filter(|(old, new)| !same_but_digits(old.key(), new.key()));
        let renamed = renamed.count();
        !only_builds && renamed >= 2 && renamed * 2 > self.all
    }

    /// Whether a resource had the old value in its name, and now has another name.
    fn renames_by(&self, change: &Changed) -> bool {
        let Some(then) = change.then.as_str().map(str::to_lowercase) else { return false };
        let had_it = |(old, new): &(&ResourceId, &ResourceId)| {
            old.key().matches(&then).count() > new.key().matches(&then).count()
        };
        !then.is_empty() && !change.is_build_number() && self.renamed.iter().any(had_it)
    }
}

/// A parameter whose value differs. One that is not given is null.
struct Changed<'a> {
    name: &'a str,
    then: &'a Value,
    now: &'a Value,
}

/// There are none if the record is from a release that did not note values.
fn changed_values<'a>(then: &'a MadeFrom, now: &'a MadeFrom) -> Vec<Changed<'a>> {
    let (Some(then), Some(now)) = (&then.values, &now.values) else { return Vec::new() };
    // A parameter that only the present template has tells nothing of the earlier input.
    let compare = |(name, then): (&'a String, &'a Value)| {
        let now = now.get(name)?;
        (then != now).then_some(Changed { name, then, now })
    };
    then.iter().filter_map(compare).collect()
}

impl Changed<'_> {
    fn names_a_stage(&self) -> bool {
        let (Some(then), false) = (self.then.as_str(), self.now.is_boolean()) else { return false };
        let name = words(self.name);
        let last_word = name.iter().rfind(|word| !matches!(word.as_str(), "name" | "type"));
        if last_word.is_some_and(|word| STAGE_PARAMETERS.contains(&word.as_str())) {
            return true;
        }
        let stage = |text: &str| words(text).into_iter().find(|it| STAGES.contains(&it.as_str()));
        let (then, now) = (stage(then), self.now.as_str().and_then(stage));
        then.is_some() && now.is_some() && then != now
    }

    /// A counter, a version, a date or a commit's hash.
    fn is_build_number(&self) -> bool {
        let is_hash =
            |text: &str| text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        match (self.then, self.now) {
            (Value::Number(_), Value::Number(_)) => true,
            (Value::String(then), Value::String(now)) => {
                same_but_digits(then, now) || (is_hash(then) && is_hash(now))
            }
            _ => false,
        }
    }
}

/// The words of `envName`, `ENV_NAME` or `shop-prod`, in lower case.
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

fn same_but_digits(a: &str, b: &str) -> bool {
    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    without_digits(a) == without_digits(b)
}

/// Whether one of the earlier files has given way to another. Gaining or losing one is no sign.
fn has_other_parameter_files(then: &MadeFrom, now: &MadeFrom) -> bool {
    // A path may have more of its folders on one machine than on another.
    let is_same = |a: &String, b: &String| {
        a.rsplit('/').zip(b.rsplit('/')).all(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let has_own = |ours: &[String], theirs: &[String]| {
        ours.iter().any(|path| !theirs.iter().any(|other| is_same(path, other)))
    };
    has_own(&then.parameter_files, &now.parameter_files)
        && has_own(&now.parameter_files, &then.parameter_files)
}

fn describe(then: &MadeFrom, now: Option<&MadeFrom>) -> OtherInput {
    let changes = now.map(|now| changed_values(then, now)).unwrap_or_default();
    let values = changes.iter().filter(|it| !it.then.is_null() && !it.is_build_number());
    OtherInput {
        file: then.file.clone(),
        parameter_files: then.parameter_files.clone(),
        values: values.map(|change| (change.name.to_owned(), change.then.clone())).collect(),
        suggestion: now.and_then(|now| own_name(then, now, &changes)),
    }
}

/// What tells the present input from the earlier one, as part of a workload name for it.
fn own_name(then: &MadeFrom, now: &MadeFrom, changes: &[Changed]) -> Option<String> {
    if let Some(stage) = changes.iter().find(|change| change.names_a_stage()) {
        return stage.now.as_str().map(str::to_owned);
    }
    let parts = |made_from: &MadeFrom| -> Vec<String> {
        let paths = made_from.parameter_files.iter().chain([&made_from.file]);
        paths.flat_map(|path| path.split(['/', '.'])).map(str::to_owned).collect()
    };
    let earlier = parts(then);
    parts(now).into_iter().find(|part| !part.is_empty() && !earlier.contains(part))
}
