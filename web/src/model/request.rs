//! What the planner is asked, put together from the project and its chosen environment.

use std::collections::BTreeMap;

use armplan_format::{Inputs, Job, Parameter, Request, Secrets, Template, marks};
use armplan_planner::{Description, ParameterDeclaration, parse_env};
use serde_json::Value;

use super::comparison::{Basis, OlderSide};
use super::environment::{Companions, Secrecy, Typed};
use super::review::Intent;
use super::{State, decision_files};

impl State {
    /// What to ask the planner, for the project as it is now. It also rests on what the planner
    /// last said of the files.
    pub fn request(&self, intent: &Intent) -> Request {
        let project = &self.project;
        let mut consents = project.consents.clone();
        consents.decisions.merge(decision_files::of_whole_folder(project));
        let mut jobs = Vec::new();
        if let Intent::DestroyPicked(job) = intent {
            // What must be absent belongs to the open project, not to what was picked.
            consents.decisions.withdraw_absent();
            jobs.push(Job::clone(job));
        } else {
            jobs.push(self.job());
            // The user has chosen no target for these, so they only keep what they declare.
            let others =
                project.environment.companions.jobs.iter().filter(|it| it.template.is_some());
            jobs.extend(others.map(|job| Job { bystander: true, from: None, ..job.clone() }));
        }
        let inputs = Inputs {
            jobs,
            destroy: *intent != Intent::Deploy,
            fill_placeholders: project.environment.fill_placeholders,
            bicep_cache: project.bicep_cache.clone(),
            ..Inputs::default()
        };
        let mut variables = self.variables_in_file().unwrap_or_default();
        variables.extend(project.environment.variables.clone());
        Request { inputs, consents, secrets: Secrets { variables } }
    }

    /// The same for the offline plan, which shows all the workloads of a link.
    pub fn offline_request(&self) -> Request {
        let Companions { jobs, git, notes } = self.project.environment.companions.clone();
        let mut request = self.request(&Intent::Deploy);
        request.inputs.jobs.splice(1.., jobs);
        request.inputs.git = git;
        request.inputs.notes = notes;
        request
    }

    /// What the environment's `.env` file gives, or why it cannot be read.
    pub fn variables_in_file(&self) -> Result<BTreeMap<String, String>, String> {
        let Some(path) = &self.project.environment.env_file else { return Ok(BTreeMap::new()) };
        match self.project.files.get(path).map(|content| &content.text) {
            Some(Some(text)) => parse_env(path, text),
            Some(None) => Err(format!("`{path}` is not text")),
            None => Err(format!("the variables are in `{path}`, which was not kept")),
        }
    }

    /// Why nothing can be planned for want of that file: a default would take a variable's place.
    pub(super) fn variables_fault(&self) -> Option<String> {
        self.variables_in_file().err().filter(|_| !self.offline.variables.is_empty())
    }

    fn job(&self) -> Job {
        let environment = &self.project.environment;
        let description = self.offline.description.as_deref();
        let own = environment.values.iter().filter(|typed| !self.is_only_for_older(&typed.name));
        let template = environment.template.clone().map(|it| with_values(it, own, description));
        Job {
            template,
            from: OlderSide::of(self).map(|side| self.older_template(side)),
            from_name: environment.older.deployment.clone(),
            target: self.target(),
            workload: environment.workload.clone(),
            scope: environment.scope,
            evidence: environment.evidence.clone(),
            bystander: false,
            ending: None,
            leftovers: None,
        }
    }

    fn older_template(&self, OlderSide { mut template, basis }: OlderSide) -> Template {
        let environment = &self.project.environment;
        if let (Basis::Borrowed, Some(description)) = (basis, &self.offline.description) {
            let is_plain = |value: &Value| !value.is_null() && !marks::holds_secret(value);
            for (name, value) in description.supplied.iter().filter(|(_, value)| is_plain(value)) {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                template.parameters.push(Parameter::Value { name: name.clone(), text });
            }
        }
        let values = environment.older.values.as_ref().unwrap_or(&environment.values);
        with_values(template, values.iter(), self.offline.older_description.as_deref())
    }

    /// Whether the older version has this parameter, and the current one does not.
    pub fn is_only_for_older(&self, name: &str) -> bool {
        let has = |description: &Description| declaration(description, name).is_some();
        self.offline.older_description.as_deref().is_some_and(has)
            && !self.offline.description.as_deref().is_some_and(has)
    }
}

/// The parameter of this name. Names ignore case, as in ARM.
pub fn declaration<'a>(described: &'a Description, name: &str) -> Option<&'a ParameterDeclaration> {
    described.parameters.iter().find(|declared| declared.name.eq_ignore_ascii_case(name))
}

/// Whether a value was typed as a secret, and this parameter would show it in a plan.
pub fn would_expose(declared: &ParameterDeclaration, typed: &Typed) -> bool {
    typed.secrecy == Secrecy::Secure && !declared.secure
}

fn with_values<'a>(
    mut template: Template,
    values: impl Iterator<Item = &'a Typed>,
    description: Option<&Description>,
) -> Template {
    for typed in values {
        let declared = description.and_then(|description| declaration(description, &typed.name));
        if !declared.is_some_and(|declared| would_expose(declared, typed)) {
            template.parameters.push(typed.parameter());
        }
    }
    template
}
