//! What the user has decided about single resources. Also a small file that can be committed.

use std::collections::BTreeSet;

use armplan_resource::ResourceId;
use armplan_syntax::join_path;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::stored::{self, FormatError, is_default};
use crate::{Input, Parameter};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    /// Consent by name, where a delete is held or would be a detach.
    Delete,
    /// Leave it in Azure and forget it.
    Detach,
    /// Never delete it. The record keeps this until `Unprotect`.
    Protect,
    Unprotect,
    /// Let this resource, which someone else made, go along with what holds it.
    Include,
    /// Delete it before the deployment, because its successor would collide with it.
    DeleteFirst,
    /// After the delete, purge the soft-deleted remains.
    Purge,
    /// Delete it if it is there, whoever made it.
    Absent,
}

/// Unknown keys are refused: a misspelt `protect` must not pass in silence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Decisions {
    /// The file has one, which is checked before the rest is read.
    #[serde(skip_serializing)]
    version: IgnoredAny,
    #[serde(skip_serializing_if = "is_default")]
    delete: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    detach: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    protect: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    unprotect: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    include: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    delete_first: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    purge: BTreeSet<ResourceId>,
    #[serde(skip_serializing_if = "is_default")]
    absent: BTreeSet<ResourceId>,
    /// Everything that these templates declare must be absent.
    #[serde(skip_serializing_if = "is_default")]
    pub absent_templates: Vec<Input>,
}

impl Decision {
    pub const ALL: [Self; 8] = [
        Self::Delete,
        Self::Detach,
        Self::Protect,
        Self::Unprotect,
        Self::Include,
        Self::DeleteFirst,
        Self::Purge,
        Self::Absent,
    ];

    fn keeps(self) -> bool {
        matches!(self, Self::Detach | Self::Protect)
    }

    /// The command-line flag that makes this decision.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Delete => "--delete",
            Self::Detach => "--detach",
            Self::Protect => "--protect",
            Self::Unprotect => "--unprotect",
            Self::Include => "--include",
            Self::DeleteFirst => "--delete-first",
            Self::Purge => "--purge",
            Self::Absent => "--absent",
        }
    }
}

impl Decisions {
    pub fn ids(&self, decision: Decision) -> &BTreeSet<ResourceId> {
        match decision {
            Decision::Delete => &self.delete,
            Decision::Detach => &self.detach,
            Decision::Protect => &self.protect,
            Decision::Unprotect => &self.unprotect,
            Decision::Include => &self.include,
            Decision::DeleteFirst => &self.delete_first,
            Decision::Purge => &self.purge,
            Decision::Absent => &self.absent,
        }
    }

    fn ids_mut(&mut self, decision: Decision) -> &mut BTreeSet<ResourceId> {
        match decision {
            Decision::Delete => &mut self.delete,
            Decision::Detach => &mut self.detach,
            Decision::Protect => &mut self.protect,
            Decision::Unprotect => &mut self.unprotect,
            Decision::Include => &mut self.include,
            Decision::DeleteFirst => &mut self.delete_first,
            Decision::Purge => &mut self.purge,
            Decision::Absent => &mut self.absent,
        }
    }

    pub fn has(&self, decision: Decision, id: &ResourceId) -> bool {
        self.ids(decision).contains(id)
    }

    /// Adds a decision beside any others. Where they contradict each other, the one that keeps the
    /// resource wins.
    pub fn add(&mut self, decision: Decision, id: ResourceId) {
        self.ids_mut(decision).insert(id);
    }

    /// Adds a decision and withdraws those that contradict it.
    pub fn choose(&mut self, decision: Decision, id: ResourceId) {
        for other in Decision::ALL.into_iter().filter(|other| other.keeps() || decision.keeps()) {
            self.withdraw(other, &id);
        }
        self.add(decision, id);
    }

    pub fn merge(&mut self, mut other: Self) {
        Decision::ALL
            .into_iter()
            .for_each(|decision| self.ids_mut(decision).append(other.ids_mut(decision)));
        other.absent_templates.retain(|input| !self.absent_templates.contains(input));
        self.absent_templates.append(&mut other.absent_templates);
    }

    pub fn withdraw(&mut self, decision: Decision, id: &ResourceId) {
        self.ids_mut(decision).remove(id);
    }

    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        stored::read("decisions file", VERSION, text)
    }

    /// With the paths that the file at `path` gives taken from its own folder.
    pub fn read_from(mut self, path: &str) -> Self {
        for input in &mut self.absent_templates {
            input.entry = join_path(path, &input.entry);
            for parameter in &mut input.parameters {
                if let Parameter::File(file) = parameter {
                    *file = join_path(path, file);
                }
            }
        }
        self
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            version: u32,
            #[serde(flatten)]
            decisions: &'a Decisions,
        }
        stored::pretty(&File { version: VERSION, decisions: self })
    }
}
