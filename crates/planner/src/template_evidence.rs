//! Takes a workload's templates into its record as evidence, and weighs all its evidence against
//! the template that is planned.

use armplan_format::Evidence;
use armplan_plan::{Entry, Record, has_a_stages_name, names_other_stage, stages_in};
use armplan_reason::{Doubt, Grounds};

use crate::evaluated::Evaluated;
use crate::planned::{InAzure, PlannedWorkload};

impl PlannedWorkload<'_> {
    /// Its record, with the older template and the one being destroyed taken in as evidence.
    pub fn record_with_templates(&self) -> Record {
        let mut record = self.record.clone();
        if let Some(template) = self.template.as_ref().filter(|_| self.has_evidence_of_azd) {
            record.doubt_undeclared(&template.outline, &Doubt::OnlyByAzd);
        }
        if let Some(older) = &self.older {
            self.admit_older(older, &mut record);
        }
        let Some(template) = &self.template else { return record };
        if self.is_destroyed {
            self.admit_destroyed(template, &mut record);
        }
        if let Some(doubt) = self.doubt_of_evidence(template, &record) {
            record.suppose_evidence(self.wanted().map(|it| &*it.outline), &doubt);
        }
        record
    }

    /// The name of a destroy's deployment, series or older template, if that has little of what the
    /// record has, or only a part of it.
    pub fn unrelated_evidence(&self) -> Option<String> {
        let found = self.in_azure.as_ref().filter(|_| self.is_destroyed)?;
        if self.is_named_after_another(found) {
            return Some(self.deployment.clone());
        }
        let mut shown = found.in_evidence.clone();
        let evidence = self.job.evidence.iter().filter(|it| !matches!(it, Evidence::Stack(_)));
        let mut names: Vec<&str> = evidence.map(Evidence::name).collect();
        if let (Some(older), Some(_), false) = (&self.older, &self.template, self.is_from_git) {
            names.push(older.entry());
            shown.extend(older.outline.named().map(|(id, _)| id.clone()));
        }
        let is_own = names.iter().any(|name| name.eq_ignore_ascii_case(&self.deployment));
        let is_a_part = self.job.evidence.iter().any(|it| matches!(it, Evidence::Deployment(_)))
            && self.record.has_more_than(&shown);
        let is_less = is_a_part || self.record.is_mostly_beside(&shown);
        let name = names.first().filter(|_| !is_own && is_less)?;
        Some(name.to_string())
    }

    /// Whether the user gives a deployment's name beside the workload's, and that is another
    /// workload's name or another stage's. It narrows nothing, whatever they may think.
    fn is_named_after_another(&self, found: &InAzure) -> bool {
        let (Some(name), Some(_)) = (&self.job.target.name, &self.job.workload) else {
            return false;
        };
        let surroundings = self.earlier_inputs().into_iter().flat_map(|it| &it.surroundings);
        let deployed_as: Vec<&str> = surroundings.map(|it| it.deployment.as_str()).collect();
        let mut own_names = deployed_as.iter().copied().chain([&*self.name]);
        // An early record does not say what it was deployed as.
        if deployed_as.is_empty() {
            false
        } else if has_a_stages_name(name) {
            !own_names.any(|own| stages_in(own).eq(stages_in(name)))
        } else {
            found.has_workload_of_deployments_name
                && !own_names.any(|own| own.eq_ignore_ascii_case(name))
        }
    }

    fn doubt_of_templates(&self) -> Option<&Doubt> {
        self.in_azure.as_ref()?.doubt_of_templates.as_ref()
    }

    fn admit_older(&self, older: &Evaluated, record: &mut Record) {
        let (grounds, doubt) =
            (Grounds::OlderTemplate(older.entry().into()), self.doubt_of_templates());
        record.admit_template(&older.outline, &grounds, doubt);
        // Nobody has picked a removed file as evidence, and it may have been a draft.
        if let (Some(_), None, Some(found)) = (self.removed(), doubt, &self.in_azure) {
            record.suppose_undeployed(&grounds, &found.deployed_by_others);
        }
        if older.loaded.has_blank_file() {
            let admitted = |entry: &&mut Entry| entry.grounds.as_ref() == Some(&grounds);
            for entry in record.entries.values_mut().filter(admitted) {
                entry.beside_blank_file = true;
            }
        }
    }

    fn admit_destroyed(&self, template: &Evaluated, record: &mut Record) {
        let grounds = Grounds::Template(template.entry().into());
        record.admit_template(&template.outline, &grounds, self.doubt_of_templates());
        // Nobody has picked the deployment of this name, and many are called `main`.
        let has_only_a_name =
            !self.record.was_stored() && self.job.evidence.is_empty() && !self.has_evidence_of_azd;
        if has_only_a_name && self.record.is_of_other_template(&template.outline) {
            record.suppose_all_of(&self.record, &Doubt::OfOtherTemplate);
        }
    }

    /// Why the evidence may not be this template's. An offline plan shows two versions as they are.
    fn doubt_of_evidence(&self, template: &Evaluated, record: &Record) -> Option<Doubt> {
        let now = self.in_azure.as_ref().and(self.made_from.as_deref())?;
        if self.inputs_of_evidence.iter().any(|then| names_other_stage(then, now)) {
            return Some(Doubt::OfOtherStage);
        }
        if self.older.is_none() && self.job.evidence.is_empty() {
            return None;
        }
        if record.has_evidence_of_other_stage(&template.outline) {
            return Some(Doubt::OfOtherStage);
        }
        // Git knows which file follows which, and a destroy takes all that it is given.
        let should_be_alike = !self.is_from_git && !self.is_destroyed;
        (should_be_alike && record.has_unrelated_evidence(&template.outline))
            .then_some(Doubt::Unrelated)
    }
}
