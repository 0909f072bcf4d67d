//! The bundled examples and scenarios, as the build packs them from `web/examples`.

use std::collections::BTreeMap;

use armplan_format::Job;
use serde::Deserialize;

use crate::project::{FileSet, Guide, Project};
use crate::protocol::DemoControl;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Example {
    pub id: String,
    pub title: String,
    pub summary: String,
    /// The language or, for a scenario, its letter.
    pub badge: String,
    /// A scenario starts from a fresh demo subscription.
    #[serde(default)]
    pub scenario: bool,
    job: Job,
    files: FileSet,
    old: FileSet,
    pub steps: Vec<Step>,
}

/// What the user is told, and what is prepared for them. Applying is always theirs to do.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Step {
    pub title: String,
    pub text: String,
    values: BTreeMap<String, String>,
    pub demo: Vec<DemoControl>,
    pub destroy: bool,
}

impl Example {
    pub fn project(&self) -> Project {
        let mut project = Project {
            files: self.files.clone(),
            old: self.old.clone(),
            ..Project::named(&self.title)
        };
        *project.job_mut() = self.job.clone();
        self.prepare(&mut project, 0);
        project
    }

    pub fn has_files_of(&self, project: &Project) -> bool {
        self.files == project.files && self.old == project.old
    }

    pub fn prepare(&self, project: &mut Project, step: usize) {
        project.guide = self.steps.get(step).map(|_| Guide { example: self.id.clone(), step });
        for (name, text) in self.steps.get(step).into_iter().flat_map(|step| &step.values) {
            project.set_value(name, Some(text.clone()));
        }
    }
}
