//! What the user declares must be absent, by its id or by a retired template.

use armplan_format::{Decision, How};
use armplan_reason::{Basis, Departure, Doubt, Warning};
use armplan_resource::ResourceId;

use super::{Candidate, Removals};
use crate::{Absent, Entry, Outline, Ownership};

impl Removals<'_> {
    /// These deletes count as the first workload's. A range of commits may reach none.
    pub(super) fn add_absent(&mut self) {
        if self.question.workloads.is_empty() {
            return;
        }
        for (id, declared) in self.question.absent.iter().flat_map(|it| it.outline.named()) {
            if !declared.maybe {
                self.add_absent_one(id, Some(declared.api_version.clone()));
            }
        }
        for id in self.question.consents.decisions.ids(Decision::Absent) {
            self.add_absent_one(id, None);
        }
    }

    fn add_absent_one(&mut self, id: &ResourceId, api_version: Option<String>) {
        let is_no_resource = id.is_tenant() || id.subscription_id().as_ref() == Some(id);
        if self.kept.must_stay(id) || is_no_resource {
            self.draft.warnings.push(Warning::AbsentButNeeded(id.clone()));
            return;
        }
        if self.by_id.contains_key(id) {
            return;
        }
        let mut entry = Entry { api_version, ..Entry::default() };
        if !self.is_named(id) {
            entry.ownership = Ownership::Supposed(Doubt::OnlyRetired);
        }
        let (departure, basis) = (Departure::DeclaredAbsent, Basis::NamedOutright);
        let mut candidate = Candidate::new(self.question.live, id, 0, entry, departure, basis);
        self.judge(&mut candidate);
        if candidate.how != How::AlreadyGone {
            self.put(candidate);
        }
    }

    /// A template names no scope, and a decisions file is found for every target. So one that only
    /// such a file retires means what a deployment of it wrote, and no namesake elsewhere.
    pub(super) fn is_meant_by_absent_template(&self, id: &ResourceId) -> bool {
        self.question.absent.iter().any(|Absent { outline, is_asked }| {
            declares(outline, id) && (*is_asked || self.has_deployed(outline, id))
        })
    }

    /// Whether a deployment wrote `id`, and mostly what `template` declares.
    /// Offline, one may have.
    fn has_deployed(&self, template: &Outline, id: &ResourceId) -> bool {
        let Some(live) = self.question.live else { return true };
        let histories = self.question.workloads.iter().filter_map(|it| live.history(&it.scope));
        histories.flat_map(|history| &history.deployments).any(|deployment| {
            let declared = deployment.wrote.iter().filter(|it| declares(template, it));
            deployment.wrote.contains(id) && declared.count() * 2 >= deployment.wrote.len()
        })
    }
}

fn declares(template: &Outline, id: &ResourceId) -> bool {
    template.named().any(|(declared, _)| declared == id)
}
