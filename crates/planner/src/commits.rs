//! Works out which workloads a change between two commits affects.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use armplan_format::{Job, Parameter, Request, Template, Warning};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::{Files, ReadError, join_path};
use serde::Deserialize;

use crate::entries::Index;
use crate::load::Loaded;
use crate::{Workspace, read_text};

const CONFIG_FILE: &str = "armplan.json";
const CONFIG_VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 64;

/// Two trees, with paths from the repository's root. The workspace's `old` is the base.
pub struct Commits {
    pub base_paths: Vec<String>,
    pub head_paths: Vec<String>,
    /// Added, changed or deleted.
    pub changed: BTreeSet<String>,
    /// The new path of each file that was renamed.
    pub renamed: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    version: u32,
    workloads: Vec<Mapping>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mapping {
    template: String,
    #[serde(default)]
    parameters: Vec<String>,
    #[serde(default)]
    target: Target,
    workload: Option<String>,
}

/// An entry template with its parameters and its place, in one commit.
#[derive(Clone, PartialEq)]
struct Unit {
    input: Template,
    target: Target,
    workload: Option<String>,
}

/// Whether a unit of the base and one of the head are the same workload.
type Likeness<'a> = &'a dyn Fn(&Unit, &Unit) -> bool;

struct Tree<'a> {
    files: &'a Rc<dyn Files>,
    paths: &'a [String],
    index: Index,
    units: Vec<Unit>,
    configured: bool,
}

/// Fills `request` with a job for each workload that the commits affect. `flags` gives what the
/// repository does not say: the target, more parameters and, with a template, the only entry to
/// look at.
pub fn plan_commits(
    workspace: &Workspace,
    commits: &Commits,
    flags: &Job,
    extra: &[Parameter],
    request: &mut Request,
) -> Result<(), String> {
    let mut base = Tree::read(&workspace.old, &commits.base_paths, flags, request)
        .map_err(|why| format!("in the base commit, {why}"))?;
    let mut head = Tree::read(&workspace.new, &commits.head_paths, flags, request)?;
    match (base.configured, head.configured) {
        // Starting to list the workloads says nothing about what should exist.
        (false, true) => {
            base.units = head.units.iter().filter(|unit| base.has_files(unit)).cloned().collect()
        }
        (true, false) => {
            return Err(format!(
                "{CONFIG_FILE} was removed, so where its workloads belong is no longer known"
            ));
        }
        _ => {}
    }
    head.units.retain(|unit| head.configured || !is_left_over(unit, &base));

    let (mut affected, mut bystanders, mut reached) = (Vec::new(), Vec::new(), BTreeSet::new());
    for (old, new) in pair(&base, &head, commits, flags) {
        let paths: BTreeSet<&str> = old
            .iter()
            .flat_map(|unit| base.paths_of(unit))
            .chain(new.iter().flat_map(|unit| head.paths_of(unit)))
            .collect();
        let touched = old != new || paths.iter().any(|path| commits.changed.contains(*path));
        reached.extend(paths.into_iter().map(str::to_owned));
        if touched { &mut affected } else { &mut bystanders }.push((old, new));
    }
    let only = affected.len() == 1;
    if affected.len() > 1 && flags.workload.is_some() {
        return Err(format!(
            "the change affects {} workloads, so --workload cannot name them; name each in \
             {CONFIG_FILE}",
            affected.len()
        ));
    }
    let all: Vec<&Unit> = base.units.iter().chain(&head.units).collect();
    let with_bystanders = affected.iter().any(|(old, _)| old.is_some());
    for (old, new) in &affected {
        request.inputs.jobs.extend(job(old.as_ref(), new.as_ref(), flags, extra, only, &all));
    }
    for (_, new) in bystanders.iter().filter(|_| with_bystanders) {
        request.inputs.jobs.extend(
            job(None, new.as_ref(), flags, &[], false, &all)
                .map(|job| Job { bystander: true, ..job }),
        );
    }

    let is_source = |path: &str| [&base, &head].iter().any(|tree| tree.index.is_source(path));
    for path in commits
        .changed
        .iter()
        .filter(|path| is_source(path) && !reached.contains(*path) && flags.template.is_none())
    {
        let message = format!(
            "{path} has changed, but no entry template uses it, so its effect is not in this \
             plan. If it is deployed, give it a parameter file or list it in {CONFIG_FILE}."
        );
        // What seems to have been removed elsewhere may only have moved into a new file.
        let may_hold_moved = with_bystanders && !commits.base_paths.contains(path);
        request.inputs.notes.push(Warning::severe(
            if may_hold_moved { "incomplete" } else { "unreached-file" },
            message,
        ));
    }
    Ok(())
}

/// A template that has only lost its last user or its last parameter file is not thereby an entry
/// of its own.
fn is_left_over(unit: &Unit, base: &Tree) -> bool {
    let entry = &unit.input.entry;
    unit.input.parameters.is_empty()
        && base.index.templates.contains(entry)
        && !base.units.iter().any(|old| old.input == unit.input)
        && base.units.iter().any(|old| base.paths_of(old).contains(entry.as_str()))
}

/// Each workload as it was and as it is.
fn pair(
    base: &Tree,
    head: &Tree,
    commits: &Commits,
    flags: &Job,
) -> Vec<(Option<Unit>, Option<Unit>)> {
    let renamed = |path: &str| commits.renamed.get(path).map_or(path, String::as_str).to_owned();
    let named_by_flags = flags.target.name.is_some() || flags.workload.is_some();
    let same_place = |old: &Unit, new: &Unit| {
        ScopeKind::ALL.iter().all(|&kind| old.target.scope(kind) == new.target.scope(kind))
    };
    let tests: [Likeness; 3] = [
        &|old, new| {
            old.workload == new.workload && (old.workload.is_some() || old.input == new.input)
        },
        &|old, new| {
            old.input.entry == new.input.entry
                && old.input.parameters.is_empty()
                && old.workload == new.workload
        },
        // Otherwise a workload's name follows its file, and its resources are handed from the old
        // name to the new.
        &|old, new| {
            named_by_flags
                && files_of(&old.input).map(renamed).eq(files_of(&new.input).map(str::to_owned))
        },
    ];
    let mut pairs: Vec<(Option<Unit>, Option<Unit>)> =
        head.units.iter().map(|new| (None, Some(new.clone()))).collect();
    let mut unpaired = base.units.clone();
    for test in tests {
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            let found = new.as_ref().and_then(|new| {
                unpaired.iter().position(|old| same_place(old, new) && test(old, new))
            });
            *old = found.map(|index| unpaired.remove(index));
        }
    }
    // A file that is there but cannot be recognised is broken, not absent. Evaluating it says why.
    for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
        *old = new.clone().filter(|unit| !base.configured && base.has_unusable(unit));
    }
    let gone_or_broken = |old: Unit| {
        (Some(old.clone()), (!head.configured && head.has_unusable(&old)).then_some(old))
    };
    pairs.extend(unpaired.into_iter().map(gone_or_broken));
    pairs
}

fn files_of(input: &Template) -> impl Iterator<Item = &str> {
    std::iter::once(input.entry.as_str()).chain(input.parameters.iter().filter_map(Parameter::path))
}

fn job(
    old: Option<&Unit>,
    new: Option<&Unit>,
    flags: &Job,
    extra: &[Parameter],
    only: bool,
    all: &[&Unit],
) -> Option<Job> {
    let unit = new.or(old)?;
    let input = |unit: &Unit| Template {
        parameters: [&unit.input.parameters, extra].concat(),
        ..unit.input.clone()
    };
    let by_flags = flags.workload.clone().or(flags.target.name.clone()).filter(|_| only);
    let own_name = unit.target.name.clone().filter(|name| Some(name) != flags.target.name.as_ref());
    let workload =
        unit.workload.clone().or(own_name).or(by_flags).unwrap_or_else(|| derived_name(unit, all));
    let name = unit.target.name.clone().unwrap_or_else(|| workload.clone());
    Some(Job {
        template: new.map(input),
        from: old.map(input),
        from_name: old.and_then(|old| old.target.name.clone()).filter(|old| *old != name),
        target: Target { name: Some(name), ..unit.target.clone() },
        workload: Some(workload),
        ..Job::default()
    })
}

/// The template's file name where that is unique in the repository, and else its path with its
/// parameter file's name.
fn derived_name(unit: &Unit, all: &[&Unit]) -> String {
    let without_ending =
        |path: &str| path.rsplit_once('.').map_or(path, |(stem, _)| stem).to_owned();
    let stem = |path: &str| without_ending(path.rsplit('/').next().unwrap_or(path));
    let own = stem(&unit.input.entry);
    let rivals = all.iter().any(|other| {
        other.input != unit.input
            && stem(&other.input.entry) == own
            && !(other.input.entry == unit.input.entry && other.input.parameters.is_empty())
    });
    let parameters = unit
        .input
        .parameters
        .iter()
        .filter_map(Parameter::path)
        .map(|path| stem(path).replace(".parameters", "").replacen(&own, "", 1));
    let name = if rivals {
        parameters.fold(without_ending(&unit.input.entry), |name, part| name + &part)
    } else {
        own.clone()
    };
    let allowed: Vec<char> = name
        .chars()
        .map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '-' })
        .collect();
    allowed[allowed.len().saturating_sub(MAX_NAME_CHARS)..].iter().collect()
}

impl<'a> Tree<'a> {
    fn read(
        files: &'a Rc<dyn Files>,
        paths: &'a [String],
        flags: &Job,
        request: &Request,
    ) -> Result<Self, String> {
        let index = Index::new(files, paths.iter().map(String::as_str));
        let mut tree = Self { files, paths, index, units: Vec::new(), configured: true };
        let unit = |input: Template, target: Target, workload| Unit {
            input,
            target: target.or(&flags.target),
            workload,
        };
        if let Some(input) = &flags.template {
            tree.units.extend(
                paths.contains(&input.entry).then(|| unit(input.clone(), Target::default(), None)),
            );
        } else if let Some(config) = tree.config()? {
            for mapping in config.workloads {
                let parameters = mapping
                    .parameters
                    .iter()
                    .map(|path| Parameter::File(join_path("", path)))
                    .collect();
                let input = Template {
                    entry: join_path("", &mapping.template),
                    parameters,
                    ..Template::default()
                };
                tree.units.push(unit(input, mapping.target, mapping.workload));
            }
        } else {
            tree.configured = false;
            for input in tree.index.entries() {
                let loaded = Loaded::new(files, request, &input);
                if !is_module(&loaded) {
                    let place = azops_target(&input.entry, loaded.scope_kind().unwrap_or_default())
                        .unwrap_or_default();
                    tree.units.push(unit(input, place, None));
                }
            }
        }
        Ok(tree)
    }

    fn config(&self) -> Result<Option<Config>, String> {
        let text = match self.files.read(CONFIG_FILE) {
            Ok(bytes) => read_text(&bytes)?,
            Err(ReadError::Missing) => return Ok(None),
            Err(ReadError::Unreadable(why)) => return Err(format!("{CONFIG_FILE}: {why}")),
        };
        match serde_json::from_str::<Config>(&text)
            .map_err(|error| format!("{CONFIG_FILE}: {error}"))?
        {
            Config { version, .. } if version > CONFIG_VERSION => {
                Err(format!("{CONFIG_FILE} has version {version}, from a newer armplan"))
            }
            config => Ok(Some(config)),
        }
    }

    fn paths_of<'u>(&'u self, unit: &'u Unit) -> BTreeSet<&'u str> {
        files_of(&unit.input).flat_map(|path| self.index.closure(path)).collect()
    }

    fn has_files(&self, unit: &Unit) -> bool {
        files_of(&unit.input).all(|path| self.paths.iter().any(|own| own == path))
    }

    /// Whether a unit's files are all here, and yet nothing is made of them.
    fn has_unusable(&self, unit: &Unit) -> bool {
        let is_used =
            |path: &str| self.units.iter().any(|other| self.paths_of(other).contains(path));
        let is_broken = |path: &str| !self.index.is_source(path);
        self.has_files(unit)
            && (files_of(&unit.input).any(is_broken) || !is_used(&unit.input.entry))
    }
}

/// A template that nothing uses is still no entry if it lies among modules, or cannot be deployed
/// as it is.
fn is_module(loaded: &Loaded) -> bool {
    let Template { entry, parameters, .. } = &loaded.input;
    let among_modules =
        entry.split('/').rev().skip(1).any(|folder| folder.eq_ignore_ascii_case("modules"));
    let declared = loaded
        .template
        .into_iter()
        .flat_map(|template| armplan_template::describe(&loaded.sources, template).parameters);
    let lacks_values =
        declared.into_iter().any(|parameter| parameter.required && !parameter.secure);
    parameters.is_empty()
        && !crate::entries::has_ending(entry, "bicepparam")
        && (among_modules || lacks_values)
}

/// AzOps names a management group's or a subscription's folder `NAME (ID)`, and puts groups'
/// folders in the latter.
fn azops_target(path: &str, kind: ScopeKind) -> Option<Target> {
    let mut folders = path.split('/').rev().skip(1);
    let id_of = |folder: &str| Some(folder.strip_suffix(')')?.rsplit_once('(')?.1.to_owned());
    let subscription = |folder| id_of(folder).filter(|id| id.len() == 36);
    Some(match kind {
        ScopeKind::ResourceGroup => {
            let resource_group = Some(folders.next()?.to_owned());
            Target {
                subscription: Some(subscription(folders.next()?)?),
                resource_group,
                ..Target::default()
            }
        }
        ScopeKind::Subscription => {
            Target { subscription: Some(subscription(folders.next()?)?), ..Target::default() }
        }
        ScopeKind::ManagementGroup => {
            Target { management_group: Some(id_of(folders.next()?)?), ..Target::default() }
        }
        ScopeKind::Tenant => return None,
    })
}
