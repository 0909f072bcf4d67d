//! Entries that are no longer guessed although their files are all there, because another file has
//! begun to use them. That does not show that they are no longer deployed.

use std::collections::{BTreeSet, HashSet};

use armplan_format::{Parameter, Template};
use armplan_resource::Target;

use super::tree::{Deployable, Tree, is_bare, lies_among_modules};
use crate::paths::{has_ending, stem, without_ending};

/// What becomes of such an entry of the base.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demotion {
    /// It is still a workload of its own.
    StaysAnEntry,
    /// Its workload goes on in another, or ends, but nothing that it declares is deleted.
    StandsBy,
}

/// `None` if `old` has not been demoted, or has only gained its own parameter file.
pub(super) fn demotion(old: &Deployable, head: &Tree) -> Option<Demotion> {
    if head.is_listed || !head.has_files(old) || head.deploys(&old.template) {
        return None;
    }
    let users: Vec<&Deployable> = head.users_of(&old.template.entry).collect();
    if users.is_empty() {
        return None;
    }
    if is_bare(&old.template) {
        if users.iter().any(|user| has_own_parameters(user, &old.template.entry)) {
            return None;
        }
        // With its first parameter file it keeps its workload's name, which two cannot share.
        if users.iter().any(|user| user.template.entry == old.template.entry) {
            return Some(Demotion::StandsBy);
        }
    }
    let heirs = users.iter().filter(|user| !is_test(&user.template.entry));
    let inherited: HashSet<_> = heirs.flat_map(|heir| head.ids_of(heir)).collect();
    if head.stands_alone(old) && !head.ids_of(old).is_subset(&inherited) {
        Some(Demotion::StaysAnEntry)
    } else {
        Some(Demotion::StandsBy)
    }
}

/// The templates that would be entries, if tests did not use them. They were demoted by an earlier
/// change, for all that is known.
pub(super) fn used_only_by_tests(head: &Tree, default_target: &Target) -> Vec<Deployable> {
    if head.is_listed {
        return Vec::new();
    }
    let (mut tested, mut deployed) = (BTreeSet::new(), BTreeSet::new());
    for deployable in head.deployables() {
        if is_test(&deployable.template.entry) {
            // A parameter file for a stage called `test` says how its template is deployed.
            if is_bare(&deployable.template) {
                tested.extend(head.index.named_by(&deployable.template.entry));
            }
        } else {
            deployed.extend(head.paths_of(deployable));
        }
    }
    let mut found = Vec::new();
    for &path in tested.difference(&deployed) {
        let is_module = lies_among_modules(&Template::at(path));
        if head.index.templates.contains(path) && !is_test(path) && !is_module {
            found.push(head.as_entry(path, default_target));
        }
    }
    found.retain(|deployable| head.stands_alone(deployable));
    found
}

/// Whether `user` is the template at `entry` with a parameter file whose name tells of no stage.
pub(super) fn has_own_parameters(user: &Deployable, entry: &str) -> bool {
    let template = &user.template;
    if has_ending(&template.entry, "bicepparam") {
        return without_ending(&template.entry) == without_ending(entry);
    }
    let names_no_stage = |path: &str| {
        let rest = stem(path).strip_prefix(stem(entry)).unwrap_or(stem(path)).to_lowercase();
        rest.split(['.', '-', '_']).all(|word| word.is_empty() || word.starts_with("param"))
    };
    let mut files = template.parameters.iter().filter_map(Parameter::path);
    template.entry == entry && files.all(names_no_stage)
}

/// Whether its name or one of its folders says that it is a test.
pub(super) fn is_test(path: &str) -> bool {
    let path = path.to_lowercase();
    path.split(['/', '.', '-', '_']).any(|word| matches!(word, "test" | "tests" | "e2e"))
}
