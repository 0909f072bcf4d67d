//! The job for a workload of a repository, and its name where nobody gives one.

use armplan_format::{Job, Parameter, Template};
use armplan_resource::Target;

use super::pairing::Pair;
use super::tree::Deployable;
use crate::paths::{stem, without_ending};

/// As long as a deployment's name can be.
const MAX_NAME_CHARS: usize = 64;

pub(super) struct Jobs<'a> {
    /// What the user gave for all of them.
    pub defaults: &'a Job,
    /// The deployables of both commits, among which a derived name must be unique.
    pub all: Vec<&'a Deployable>,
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
        for deployable in deployables {
            let named = Job { bystander: true, ..self.named(deployable, false) };
            for more in [&[], extra] {
                let parameters = [&deployable.template.parameters, more].concat();
                let template = Some(Template { parameters, ..deployable.template.clone() });
                let job = Job { template, ..named.clone() };
                if !jobs.contains(&job) {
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
        let workload = given.unwrap_or_else(|| self.derived_name(&deployable.template));
        let name = deployable.target.name.clone().unwrap_or_else(|| workload.clone());
        let target = Target { name: Some(name), ..deployable.target.clone() };
        Job { target, workload: Some(workload), ..Job::default() }
    }

    /// The template's file name where that is unique in the repository, and else its path with its
    /// parameter files' names.
    fn derived_name(&self, template: &Template) -> String {
        let own = stem(&template.entry);
        let is_rival = |other: &Template| {
            let is_bare_self = other.entry == template.entry && other.parameters.is_empty();
            other != template && stem(&other.entry) == own && !is_bare_self
        };
        let mut name = own.to_owned();
        if self.all.iter().any(|other| is_rival(&other.template)) {
            name = without_ending(&template.entry).to_owned();
            for path in template.parameters.iter().filter_map(Parameter::path) {
                name += &stem(path).replace(".parameters", "").replacen(own, "", 1);
            }
        }
        let allowed = |c: char| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '-' };
        let surplus = name.chars().count().saturating_sub(MAX_NAME_CHARS);
        name.chars().skip(surplus).map(allowed).collect()
    }
}
