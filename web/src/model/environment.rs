//! One way to deploy a project: a template with a parameter file, and all that the user has entered
//! for it.

use std::collections::BTreeMap;

use armplan_format::{Decisions, Evidence, Job, Parameter, Template, Warning};
use armplan_planner::{
    ParameterDeclaration, adopt_azd_environment, default_name, is_named_as_secret, parse_env,
};
use armplan_resource::{ScopeKind, Target};
use serde::{Deserialize, Serialize};

use super::files::{FileSet, file_name};

/// The browser stores it with its project, so its JSON is a stable format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Environment {
    /// Its parameters are only files.
    pub template: Option<Template>,
    /// They win over the parameter file.
    pub values: Vec<Typed>,
    /// The path of the file that gives variables.
    pub env_file: Option<String>,
    /// Typed ones, which win over that file's. Any could be secret.
    #[serde(skip)]
    pub variables: BTreeMap<String, String>,
    /// Whether `${NAME}` in parameter files is replaced.
    pub fill_placeholders: bool,
    pub target: Target,
    /// The demo has a target of its own, so that trying it leaves the real one alone.
    pub demo_group: Option<String>,
    /// The kind of scope, while there is no template to say.
    pub scope: Option<ScopeKind>,
    pub workload: Option<String>,
    /// The user has settled on the workload's default name, so no other is offered.
    pub keeps_workload: bool,
    pub evidence: Vec<Evidence>,
    /// Whether that was picked in the demo subscription.
    pub evidence_is_of_demo: bool,
    pub older: Older,
    /// What must be absent here, while another environment is chosen.
    pub absent: Decisions,
    pub companions: Companions,
}

/// The rest of a link that was made from two commits. The page edits only its first job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Companions {
    pub jobs: Vec<Job>,
    /// As in a request.
    pub git: Option<String>,
    pub notes: Vec<Warning>,
}

/// What the user has said about the older version. Whatever they have not follows the environment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Older {
    /// Its parameters are only files.
    pub template: Option<Template>,
    /// In place of the form's.
    pub values: Option<Vec<Typed>>,
    /// The name that it was deployed under, if not the target's.
    pub deployment: Option<String>,
}

/// A value in the form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    pub name: String,
    pub text: String,
    /// The most that its field has ever had. Only a plain value is stored.
    #[serde(skip)]
    pub secrecy: Secrecy,
}

/// How secret a field is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    #[default]
    Plain,
    /// The template does not declare it secure, but calls it a password or the like.
    ByName,
    Secure,
}

impl Secrecy {
    /// That of this parameter's field.
    pub fn of(declared: &ParameterDeclaration) -> Self {
        if declared.secure {
            return Self::Secure;
        }
        // A type that is half typed may be meant as a text.
        let is_free_text = !matches!(&*declared.type_name, "bool" | "int" | "array" | "object")
            && declared.allowed_values.is_empty();
        if is_free_text && is_named_as_secret(&declared.name) { Self::ByName } else { Self::Plain }
    }
}

impl Environment {
    /// The environment that plans what this job does. Its older template stays as it is given,
    /// unless it only repeats the current one.
    pub fn of_job(job: Job) -> Self {
        let (template, values) = job.template.map(split_values).unzip();
        let (older, older_values) = job.from.map(split_values).unzip();
        let older = Older {
            template: older.filter(|it| Some(it) != template.as_ref() || !it.parameters.is_empty()),
            values: older_values.filter(|older| Some(older) != values.as_ref()),
            deployment: job.from_name,
        };
        Self {
            template,
            values: values.unwrap_or_default(),
            target: job.target,
            scope: job.scope,
            workload: job.workload,
            evidence: job.evidence,
            older,
            ..Self::default()
        }
    }

    /// A new one beside this one. It takes over nothing that could be meant for one stage only.
    pub fn sibling(&self, template: Option<Template>) -> Self {
        let is_azds = self.template.as_ref().is_some_and(|it| it.azd.is_some());
        let env_file = self.env_file.clone().filter(|path| file_name(path) == ".env" && !is_azds);
        Self { template, env_file, fill_placeholders: self.fill_placeholders, ..Self::default() }
    }

    /// Takes the variables, the workload and the target from azd's environment, if it is one.
    pub fn follow_azd(&mut self, files: &FileSet) {
        let Some(azd) = self.template.as_ref().and_then(|it| it.azd.as_ref()) else { return };
        let path = azd.env_file();
        let text = files.get(&path).and_then(|content| content.text.as_deref());
        // What is wrong with the file is told when the project is planned.
        let variables = text.and_then(|text| parse_env(&path, text).ok()).unwrap_or_default();
        self.env_file = text.map(|_| path);
        let (template, workload) = (self.template.clone(), self.workload.take());
        let mut job = Job { template, workload, target: self.target.clone(), ..Job::default() };
        adopt_azd_environment(&mut job, &variables);
        (self.workload, self.target) = (job.workload, job.target);
    }

    /// Whether it plans these files. A `.bicepparam` file may be the entry or be given to it.
    pub fn is_for(&self, template: Option<&Template>) -> bool {
        let (Some(own), Some(other)) = (&self.template, template) else {
            return self.template.is_none() && template.is_none();
        };
        let file = parameter_file(own);
        file == parameter_file(other)
            && azd_environment(own) == azd_environment(other)
            && (own.entry == other.entry || file.is_some_and(is_bicepparam))
    }

    /// The path of its parameter file.
    pub fn parameter_file(&self) -> Option<&str> {
        parameter_file(self.template.as_ref()?)
    }

    /// The name of its workload, as the planner would have it.
    pub fn workload_name(&self) -> Option<&str> {
        let of_file = self.template.as_ref().map(|template| default_name(&template.entry));
        self.workload.as_deref().or(self.target.name.as_deref()).or(of_file)
    }

    /// What was typed for this parameter. Names ignore case, as in ARM.
    pub fn value(&self, name: &str) -> Option<&Typed> {
        self.values.iter().find(|typed| typed.name.eq_ignore_ascii_case(name))
    }

    /// Sets or, with `None`, takes away what was typed for a parameter.
    pub fn set_value(&mut self, name: &str, text: Option<String>, secrecy: Secrecy) {
        let at = self.values.iter().position(|typed| typed.name.eq_ignore_ascii_case(name));
        match (at, text) {
            (Some(at), Some(text)) => {
                let typed = &mut self.values[at];
                *typed = Typed { name: name.into(), text, secrecy: secrecy.max(typed.secrecy) };
            }
            (Some(at), None) => drop(self.values.remove(at)),
            (None, Some(text)) => self.values.push(Typed { name: name.into(), text, secrecy }),
            (None, None) => {}
        }
    }

    /// The form's values, and those that are fixed for the older version.
    pub fn all_values_mut(&mut self) -> impl Iterator<Item = &mut Typed> {
        self.values.iter_mut().chain(self.older.values.iter_mut().flatten())
    }
}

impl Typed {
    pub fn is_plain(&self) -> bool {
        self.secrecy == Secrecy::Plain
    }

    /// As a request gives it.
    pub fn parameter(&self) -> Parameter {
        Parameter::Value { name: self.name.clone(), text: self.text.clone() }
    }
}

/// The path of a template's parameter file, which may be its entry.
pub fn parameter_file(template: &Template) -> Option<&str> {
    let given = template.parameters.iter().find_map(Parameter::path);
    given.or(Some(template.entry.as_str()).filter(|entry| is_bicepparam(entry)))
}

/// The name of the azd environment that a template is planned in.
pub fn azd_environment(template: &Template) -> Option<&str> {
    template.azd.as_ref().map(|azd| azd.environment.as_str())
}

/// Whether it is a parameter file that names its own template.
pub fn is_bicepparam(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".bicepparam")
}

fn split_values(mut template: Template) -> (Template, Vec<Typed>) {
    let mut values = Vec::new();
    for parameter in template.parameters.extract_if(.., |it| it.path().is_none()) {
        if let Parameter::Value { name, text } = parameter {
            values.push(Typed { name, text, secrecy: Secrecy::Plain });
        }
    }
    (template, values)
}
