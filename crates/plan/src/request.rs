//! What the user asks to have planned. With the files, this is enough to make the plan again.

use std::collections::BTreeMap;

use armplan_resource::{ScopeKind, Target};
use serde::{Deserialize, Serialize};

use crate::stored::is_default;
use crate::{Decisions, Warning};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    /// One for each workload.
    pub jobs: Vec<Job>,
    /// Remove everything that the workloads own. A job's template is then evidence of what that
    /// is.
    #[serde(skip_serializing_if = "is_default")]
    pub destroy: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub decisions: Decisions,
    /// Hold every delete.
    #[serde(skip_serializing_if = "is_default")]
    pub no_delete: bool,
    /// Deploy even if no difference can be seen, as when only a secret has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub deploy_anyway: bool,
    /// Go on although another run of the workload is unfinished.
    #[serde(skip_serializing_if = "is_default")]
    pub take_over: bool,
    /// Unfinished runs that the host knows to be its own, and over. They need no taking over.
    #[serde(skip)]
    pub abandoned_runs: Vec<String>,
    /// Go on although a parameter still holds `${VAR}`, `$(VAR)` or `#{VAR}#`.
    #[serde(skip_serializing_if = "is_default")]
    pub accept_placeholders: bool,
    /// The template is the workload's own, although the record names another file.
    #[serde(skip_serializing_if = "is_default")]
    pub accept_other_file: bool,
    /// Fill `${VAR}` placeholders from `variables`.
    #[serde(skip_serializing_if = "is_default")]
    pub fill_placeholders: bool,
    /// For placeholders and `readEnvironmentVariable`. Any may be secret, so stored requests have
    /// none.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, String>,
    /// The path of Bicep's module cache among the files.
    #[serde(skip_serializing_if = "is_default")]
    pub bicep_cache: String,
    /// The two commits, as `BASE..HEAD`, when the files come from git.
    #[serde(skip_serializing_if = "is_default")]
    pub git: Option<String>,
    /// What was noticed while the jobs were put together. The plan shows these among its warnings,
    /// and one with the code `incomplete` makes it so.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Warning>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Job {
    /// What should exist. Without it, nothing should.
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<Input>,
    /// An older version, as evidence of what was deployed.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<Input>,
    /// The name that `from` was deployed under, if not the target's.
    #[serde(skip_serializing_if = "is_default")]
    pub from_name: Option<String>,
    /// Against Azure, the deployment's name defaults to the template's file name without its
    /// ending.
    pub target: Target,
    /// Defaults to the deployment's name.
    #[serde(skip_serializing_if = "is_default")]
    pub workload: Option<String>,
    /// Without a template to say, defaults to the narrowest scope that the target names.
    #[serde(skip_serializing_if = "is_default")]
    pub scope: Option<ScopeKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
    /// Not planned itself: it only keeps the other jobs from deleting what its template declares.
    #[serde(skip_serializing_if = "is_default")]
    pub bystander: bool,
}

/// A template with its parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Input {
    /// The path of an ARM template, a `.bicep` or a `.bicepparam` file.
    pub entry: String,
    /// Later ones win.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<Parameter>,
    /// Where the template is published, for `deployment().properties.templateLink`.
    #[serde(skip_serializing_if = "is_default")]
    pub template_uri: Option<String>,
    /// What the record calls this file, where `entry` depends on the folder that a command runs
    /// in.
    #[serde(skip_serializing_if = "is_default")]
    pub known_as: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Parameter {
    File(String),
    /// Text as typed, converted to the parameter's declared type.
    Value {
        name: String,
        text: String,
    },
}

/// What shows, in the job's scope, that resources belong to a workload with no record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    /// The `Create` operations of the deployment with this name.
    Deployment(String),
    /// The same for every deployment whose name starts with this.
    Series(String),
    /// The list of the deployment stack with this name.
    Stack(String),
}

impl Evidence {
    pub fn name(&self) -> &str {
        let (Self::Deployment(name) | Self::Series(name) | Self::Stack(name)) = self;
        name
    }
}

impl Parameter {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File(path) => Some(path),
            Self::Value { .. } => None,
        }
    }
}
