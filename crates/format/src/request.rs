//! What the user asks to have planned. With the files, this is enough to make the plan again.

use std::collections::{BTreeMap, BTreeSet};

use armplan_resource::{ResourceId, ScopeKind, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::stored::is_default;
use crate::{Decisions, Warning};

/// All that a plan is made from, apart from the files. In JSON its three parts are one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Request {
    #[serde(flatten)]
    pub inputs: Inputs,
    #[serde(flatten)]
    pub consents: Consents,
    #[serde(flatten)]
    pub secrets: Secrets,
}

/// What should exist, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Inputs {
    /// One for each workload.
    #[serde(default)]
    pub jobs: Vec<Job>,
    /// Remove everything that the workloads own. A job's template is then evidence of what that
    /// is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub destroy: bool,
    /// Fill `${VAR}` placeholders from `variables`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fill_placeholders: bool,
    /// The file that `variables` were read from. Like a parameter file, it tells stages apart.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub env_file: Option<String>,
    /// The files that typed values were read from, as by `NAME=@FILE`. They tell stages apart too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value_files: Vec<String>,
    /// The path of Bicep's module cache among the files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bicep_cache: String,
    /// The two commits, as `BASE..HEAD`, when the files come from git.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub git: Option<String>,
    /// What was noticed while the jobs were put together. The plan shows these among its warnings,
    /// and one with the code `incomplete` makes it so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<Warning>,
}

/// What the user allows or forbids. None of it changes what a template means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Consents {
    /// What the user has decided about single resources.
    #[serde(default, skip_serializing_if = "is_default")]
    pub decisions: Decisions,
    /// Hold every delete.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_delete: bool,
    /// Deploy even if no difference can be seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deploy_anyway: bool,
    /// Go on although another run of the workload is unfinished. Never stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub take_over: bool,
    /// Unfinished runs that the host knows to be its own, and over. They need no taking over.
    #[serde(skip)]
    pub abandoned_runs: Vec<String>,
    /// Go on although a parameter still holds `${VAR}`, `$(VAR)` or `#{VAR}#`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accept_placeholders: bool,
    /// The template is the workload's own, although the record names another file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accept_other_file: bool,
}

/// What may be secret whatever the template says. A stored request has none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Secrets {
    /// For placeholders and `readEnvironmentVariable`. Never stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, String>,
}

/// How a request asks for one workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    /// What should exist. Without it, nothing should.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub template: Option<Template>,
    /// An older version, as evidence of what was deployed.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub from: Option<Template>,
    /// The name that `from` was deployed under, if not the target's.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub from_name: Option<String>,
    /// Against Azure, the deployment's name defaults to the template's file name without its
    /// ending.
    #[serde(default)]
    #[ts(as = "Option<Target>", optional)]
    pub target: Target,
    /// Defaults to the deployment's name.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub workload: Option<String>,
    /// Without a template to say, defaults to the narrowest scope that the target names.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub scope: Option<ScopeKind>,
    /// What shows which resources are the workload's, beside its record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
    /// Not planned itself: it only keeps the other jobs from deleting what its template declares.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bystander: bool,
    /// Why it has no `template`, where the one that `from` deploys has not been removed.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub ending: Option<Ending>,
    /// Makes it a clean-up: a destroy of these resources alone, with no template and no record.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub leftovers: Option<Leftovers>,
}

/// Resources that the user has picked from an inventory. That is no consent by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Leftovers {
    pub ids: BTreeSet<ResourceId>,
    /// The inventory's `madeAt`. What a deployment has written since then is blocked.
    pub listed_at: u64,
}

/// How a change ends a workload, other than by removing its template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    /// It removes this parameter file, which was a stage's.
    StageRemoved(String),
    /// Another workload goes on with this template and the same values, or uses it as a module.
    Continued(String),
    /// This template is still there, and nothing shows that its resources are meant to go.
    TemplateStays(String),
    /// One of its files lives on at this path of the working tree, which is not committed.
    Uncommitted(String),
}

/// A template with its parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    /// The path of an ARM template, a `.bicep` or a `.bicepparam` file.
    #[serde(default)]
    pub entry: String,
    /// Later ones win.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: Vec<Parameter>,
    /// Where the template is published, for `deployment().properties.templateLink`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub template_uri: Option<String>,
    /// What the ownership record calls this file, where `entry` depends on the folder that a
    /// command runs in.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub known_as: Option<String>,
    /// Any text that is the same for all copies of the project and differs between projects, such
    /// as its repository's address. The ownership record keeps a digest of it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub project: Option<String>,
    /// Stands for where this copy of the project lies. It counts where there is no `project`, and
    /// for less, since a copy elsewhere may be the same project.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub folder: Option<String>,
    /// Present if it is an azd project's, so that azd's rules apply to its parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub azd: Option<Box<Azd>>,
}

/// A project of the Azure Developer CLI, in one of its environments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Azd {
    /// The `name` in `azure.yaml`.
    pub project: String,
    pub environment: String,
    /// The path of the environment's folder in `.azure`, which need not exist.
    pub folder: String,
    /// The names of the hooks that azd would run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hooks: Vec<String>,
    /// The target's group, where the environment has given it rather than the user.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional)]
    pub group: Option<String>,
}

impl Azd {
    /// The path of the file that has the environment's variables.
    pub fn env_file(&self) -> String {
        format!("{}/.env", self.folder)
    }
}

/// One source of parameter values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum Parameter {
    /// The path of a parameter file.
    File(String),
    /// Text as typed, converted to the parameter's declared type.
    Value { name: String, text: String },
}

/// What shows, in the job's scope, that resources belong to a workload with no record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    /// The `Create` operations of the deployment with this name.
    Deployment(String),
    /// The same for every deployment whose name starts with this.
    Series(String),
    /// The list of the deployment stack with this name.
    Stack(String),
}

impl Request {
    /// A request to deploy these jobs, with no consent given.
    pub fn of(jobs: Vec<Job>) -> Self {
        Self { inputs: Inputs { jobs, ..Inputs::default() }, ..Self::default() }
    }
}

impl Job {
    /// The clean-up of these, in the narrowest scope that holds them all.
    pub fn clean_up(leftovers: Leftovers) -> Self {
        let holds_all = |scope: &ResourceId| {
            scope.scope_kind().is_some() && leftovers.ids.iter().all(|id| scope.contains(id))
        };
        let mut holders = leftovers.ids.first().into_iter().flat_map(ResourceId::ancestors);
        let scope = holders.find(holds_all).unwrap_or_else(ResourceId::tenant);
        let target = Target { name: Some("clean-up".into()), ..Target::of(&scope) };
        Self { target, scope: scope.scope_kind(), leftovers: Some(leftovers), ..Self::default() }
    }
}

impl Template {
    /// The template at this path, with no parameters.
    pub fn at(entry: impl Into<String>) -> Self {
        Self { entry: entry.into(), ..Self::default() }
    }

    /// The paths of its entry file and of its parameter files.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let parameter_files = self.parameters.iter().filter_map(Parameter::path);
        std::iter::once(self.entry.as_str()).chain(parameter_files)
    }
}

impl Ending {
    /// Whether the end may be an accident, so that its deletes wait for consent.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self, Self::TemplateStays(_) | Self::Uncommitted(_))
    }
}

impl Evidence {
    /// The deployment's or the stack's name, or the series' prefix.
    pub fn name(&self) -> &str {
        let (Self::Deployment(name) | Self::Series(name) | Self::Stack(name)) = self;
        name
    }
}

impl Parameter {
    /// Its path, if it is a file.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File(path) => Some(path),
            Self::Value { .. } => None,
        }
    }
}
