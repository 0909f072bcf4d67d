//! The job for a workload of a repository, and its name where nobody gives one.

use std::collections::HashMap;

use armplan_format::{Job, Parameter, Template};
use armplan_resource::Target;

use super::pairing::Pair;
use super::tree::Deployable;
use crate::paths::{default_name, without_ending};

/// As long as a deployment's name can be.
const MAX_NAME_CHARS: usize = 64;

pub(super) struct Jobs<'a> {
    /// What the user gave for all of them.
    pub defaults: &'a Job,
    /// Among the deployables of both commits.
    pub names: Names,
}

impl Jobs<'_> {
    /// `is_only` says that no other workload is planned, so that the user's name is this one's.
    pub fn planned(&self, pair: &Pair, extra: &[Parameter], is_only: bool) -> Option<Job> {
        let with_extra = |version: &Deployable| Template {
            parameters: [&version.template.parameters, extra].concat(),
            ..version.template.clone()
        };
        let job = self.named(pair.new.as_ref().or(pair.old.as_ref())?, is_only);
        let old_name = pair.old.as_ref().and_then(|old| old.target.name.clone());
        Some(Job {
            template: pair.new.as_ref().map(with_extra),
            from: pair.old.as_ref().map(with_extra),
            from_name: old_name.filter(|old| Some(old) != job.target.name.as_ref()),
            ..job
        })
    }

    /// A job for each, and another with `extra`: it may have been deployed with or without these.
    pub fn bystanders(&self, deployables: &[Deployable], extra: &[Parameter]) -> Vec<Job> {
        let mut jobs = Vec::new();
        let mut by_entry: HashMap<&str, Vec<Job>> = HashMap::new();
        for deployable in deployables {
            let alike = by_entry.entry(&deployable.template.entry).or_default();
            let named = Job { bystander: true, ..self.named(deployable, false) };
            for more in [&[], extra] {
                let parameters = [&deployable.template.parameters, more].concat();
                let template = Some(Template { parameters, ..deployable.template.clone() });
                let job = Job { template, ..named.clone() };
                if !alike.contains(&job) {
                    alike.push(job.clone());
                    jobs.push(job);
                }
            }
        }
        jobs
    }

    /// A job with only its target and its names.
    fn named(&self, deployable: &Deployable, is_only: bool) -> Job {
        let Job { workload: users_workload, target: users_target, .. } = self.defaults;
        let mut given = deployable.workload.clone();
        if given.is_none() && deployable.target.name != users_target.name {
            given = deployable.target.name.clone();
        }
        if given.is_none() && is_only {
            given = users_workload.clone().or(users_target.name.clone());
        }
        let workload = given.unwrap_or_else(|| self.names.of(&deployable.template));
        let name = deployable.target.name.clone().unwrap_or_else(|| workload.clone());
        let target = Target { name: Some(name), ..deployable.target.clone() };
        Job { target, workload: Some(workload), ..Job::default() }
    }
}

/// Derives names that are unique among some templates.
pub(super) struct Names {
    /// By the name that each would have if it were alone.
    namesakes: HashMap<String, Vec<Template>>,
}

impl Names {
    pub fn among<'a>(all: impl IntoIterator<Item = &'a Deployable>) -> Self {
        let mut namesakes: HashMap<String, Vec<Template>> = HashMap::new();
        for Deployable { template, .. } in all {
            let own = default_name(&template.entry).to_owned();
            namesakes.entry(own).or_default().push(template.clone());
        }
        Self { namesakes }
    }

    /// The template's file name where that is unique, and else its path with its parameter files'
    /// names.
    pub fn of(&self, template: &Template) -> String {
        let own = default_name(&template.entry);
        let is_rival = |other: &Template| {
            let is_bare_self = other.entry == template.entry && other.parameters.is_empty();
            other != template && !is_bare_self
        };
        if !self.namesakes.get(own).into_iter().flatten().any(is_rival) {
            return allowed_name(own);
        }
        name_by_paths(&template.entry, &stages(template))
    }
}

/// Such as `shop/main.bicep (prod)`, if the job's workload is named after its paths.
pub(crate) fn label(job: &Job) -> Option<String> {
    let (template, name) = (job.template.as_ref().or(job.from.as_ref())?, job.workload.as_ref()?);
    let (entry, stages) = (&template.entry, stages(template));
    // The user's own parameter files come after the repository's, and are no part of the name.
    let mut own = (0..=stages.len()).map(|count| &stages[..count]);
    let own = own.find(|own| name_by_paths(entry, own) == *name && name != default_name(entry))?;
    let words = own.iter().map(|stage| stage.trim_matches(['.', '-', '_']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    Some(if words.is_empty() { entry.clone() } else { format!("{entry} ({})", words.join(", ")) })
}

/// What the name of each parameter file adds to the template's, such as `.prod`.
fn stages(template: &Template) -> Vec<String> {
    let own = default_name(&template.entry);
    let files = template.parameters.iter().filter_map(Parameter::path);
    files.map(|path| default_name(path).replace(".parameters", "").replacen(own, "", 1)).collect()
}

fn name_by_paths(entry: &str, stages: &[String]) -> String {
    allowed_name(&(without_ending(entry).to_owned() + &stages.concat()))
}

fn allowed_name(name: &str) -> String {
    let allowed = |c: char| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '-' };
    let surplus = name.chars().count().saturating_sub(MAX_NAME_CHARS);
    name.chars().skip(surplus).map(allowed).collect()
}
