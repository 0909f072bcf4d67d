//! All that the planner knows about one workload.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use armplan_azure::deployment_name_like;
use armplan_estate::StoredRecords;
use armplan_format::record::MadeFrom;
use armplan_format::{Consents, Job, TargetPart};
use armplan_plan::{
    GivenSecrets, IfFound, IfUnchanged, Record, RestingOnAzure, Revision, Workload,
};
use armplan_reason::{Doubt, InputError, Stop};
use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_syntax::join_path;

use crate::evaluated::Evaluated;
use crate::paths::default_name;

pub(crate) struct PlannedWorkload<'a> {
    /// How the request asks for it.
    pub job: &'a Job,
    pub name: String,
    pub scope: ResourceId,
    pub scope_kind: ScopeKind,
    /// The name of its deployment.
    pub deployment: String,
    /// The job's, with the deployment's name and all that Azure has added.
    pub target: Target,
    /// The job's `template`, or its `from` where a destroy is given no other.
    pub template: Option<Evaluated>,
    /// As in `Workload`.
    pub if_found: Option<Rc<IfFound>>,
    /// As in `Workload`. Empty offline.
    pub if_unchanged: Vec<Rc<IfUnchanged>>,
    /// As in `Workload`. There is none offline.
    pub resting_on_azure: Option<Rc<RestingOnAzure>>,
    /// As in `Workload`. Empty offline.
    pub moved_to: HashMap<ResourceId, String>,
    /// `template` with each new parameter file that its values may have moved to, by its path.
    pub with_stage_files: Vec<(String, Evaluated)>,
    /// The job's `from`.
    pub older: Option<Evaluated>,
    /// Whether the request removes it, so that its template is only evidence.
    pub is_destroyed: bool,
    /// Whether its two versions are those of two commits, rather than files that the user paired.
    pub is_from_git: bool,
    /// Submit the template even if no difference can be seen.
    pub must_deploy: bool,
    /// As in `Workload`.
    pub has_blank_file: bool,
    /// What its record is to note of `template`, or else of the removed one. There is none offline.
    pub made_from: Option<Rc<MadeFrom>>,
    /// What `older` and the deployments among its evidence were made from. Empty offline.
    pub inputs_of_evidence: Vec<MadeFrom>,
    /// As in `Workload`. Empty offline.
    pub mistyped_in: Vec<String>,
    /// As in `Workload`. Empty offline.
    pub new_texts: HashMap<String, String>,
    /// Its parameters whose values people do not edit. Git is asked once data leaves.
    pub from_outside: OnceCell<HashSet<String>>,
    /// Empty offline.
    pub revision: Revision,
    /// Where the template's entry file really lies, if that is in a working tree. The paths in a
    /// record start from there, also where a stage's folder only has a link to it.
    pub whole_entry: Option<String>,
    /// As in `Workload`.
    pub namesake_folders: Vec<String>,
    /// Empty offline.
    pub given_secrets: GivenSecrets,
    /// With the evidence from Azure taken in, but not the templates'. Empty offline.
    pub record: Record,
    /// Whether `record` has taken in azd's deployments.
    pub has_evidence_of_azd: bool,
    /// There is none offline.
    pub in_azure: Option<InAzure>,
}

/// What a scope's history has shown of a workload.
pub(crate) struct InAzure {
    pub stored: StoredRecords,
    /// Why a template must not stand in for its record: there is one, or there was, or there may
    /// have been.
    pub doubt_of_templates: Option<Doubt>,
    /// What each deployment of another tool wrote.
    pub deployed_by_others: Vec<Vec<ResourceId>>,
    /// All that the deployments among its evidence wrote.
    pub in_evidence: HashSet<ResourceId>,
    /// Whether some workload in the scope is called as this one's deployment is.
    pub has_workload_of_deployments_name: bool,
    /// Where its deployments lie. Above a resource group, each needs a location.
    pub location: Option<String>,
}

impl<'a> PlannedWorkload<'a> {
    /// Adds to `errors` what is wrong with the job's names.
    pub fn new(
        job: &'a Job,
        template: Option<Evaluated>,
        older: Option<Evaluated>,
        errors: &mut Vec<InputError>,
    ) -> Self {
        let given = template.as_ref().or(older.as_ref());
        let declared_kind = given.and_then(|given| given.loaded.scope_kind());
        let scope_kind = declared_kind.or(job.scope).unwrap_or(job.target.narrowest());
        // A workload's name is free, and a deployment's is not.
        let after_workload = job.workload.as_deref().map(deployment_name_like);
        let deployment = (job.target.name.as_deref())
            .or(given.map(|given| default_name(given.entry())))
            .or(after_workload.as_deref())
            .or(job.evidence.first().map(|evidence| evidence.name()))
            .unwrap_or("")
            .to_owned();
        if deployment.is_empty() {
            errors.push(InputError::NothingNamed);
        }
        if job.leftovers.is_some() && (given.is_some() || !job.evidence.is_empty()) {
            errors.push(InputError::LeftoversNotAlone);
        }
        let scope = job.target.scope(scope_kind).unwrap_or_else(|cause| {
            errors.push(InputError::InvalidTarget(cause));
            ResourceId::tenant()
        });
        let name = job.workload.clone().unwrap_or_else(|| deployment.clone());
        Self {
            job,
            record: Record::new(&name, &scope),
            name,
            scope,
            scope_kind,
            target: Target { name: Some(deployment.clone()), ..job.target.clone() },
            deployment,
            template,
            if_found: None,
            if_unchanged: Vec::new(),
            resting_on_azure: None,
            moved_to: HashMap::new(),
            with_stage_files: Vec::new(),
            older,
            is_destroyed: false,
            is_from_git: false,
            must_deploy: false,
            has_blank_file: false,
            made_from: None,
            inputs_of_evidence: Vec::new(),
            mistyped_in: Vec::new(),
            new_texts: HashMap::new(),
            from_outside: OnceCell::new(),
            revision: Revision::default(),
            whole_entry: None,
            namesake_folders: Vec::new(),
            given_secrets: GivenSecrets::default(),
            has_evidence_of_azd: false,
            in_azure: None,
        }
    }

    /// The template that an apply submits.
    pub fn wanted(&self) -> Option<&Evaluated> {
        if self.is_destroyed { None } else { self.template.as_ref() }
    }

    /// The base commit's template, where the head has none for the workload.
    pub fn removed(&self) -> Option<&Evaluated> {
        let is_removed = self.is_from_git && self.template.is_none() && !self.is_destroyed;
        self.older.as_ref().filter(|_| is_removed)
    }

    /// The inputs that its record's entries were made from, but for other projects' and stages'.
    pub fn earlier_inputs(&self) -> Vec<&MadeFrom> {
        let mut inputs: Vec<&MadeFrom> = Vec::new();
        for input in self.record.entries.values().filter_map(|it| it.made_from.as_deref()) {
            if !input.set_aside && !inputs.iter().any(|known| std::ptr::eq(*known, input)) {
                inputs.push(input);
            }
        }
        inputs
    }

    /// Has the templates evaluated for `self.target` from now on.
    pub fn retarget(&mut self) {
        if let Some(template) = &mut self.template {
            template.target = match self.job.template {
                Some(_) => self.target.clone(),
                None => older_target(self.job, &self.target),
            };
        }
        if let Some(older) = &mut self.older {
            older.target = older_target(self.job, &self.target);
        }
    }

    /// What `armplan_plan::decide` is given of it.
    pub fn question(&self, record: Record) -> Rc<Workload> {
        let destroyed = if self.is_destroyed { self.template.as_ref() } else { None };
        let files_still_there = self.files_still_there();
        // Only the user can say that one file follows another which is still there.
        let older_file = (self.older.as_ref().map(Evaluated::recorded_file))
            .filter(|file| !(self.is_from_git && files_still_there.contains(file)));
        Rc::new(Workload {
            name: self.name.clone(),
            scope: self.scope.clone(),
            deployment: self.deployment.clone(),
            wanted: self.wanted().map(|template| template.outline.clone()),
            ending: self.job.ending.clone(),
            mistyped_in: self.mistyped_in.clone(),
            new_texts: self.new_texts.clone(),
            if_found: self.if_found.clone(),
            if_unchanged: self.if_unchanged.clone(),
            resting_on_azure: self.resting_on_azure.clone(),
            moved_to: self.moved_to.clone(),
            older: destroyed.or(self.older.as_ref()).map(|template| template.outline.clone()),
            made_from: self.made_from.clone(),
            revision: self.revision.clone(),
            // An offline plan of two commits shows them as they are.
            has_blank_file: self.has_blank_file && (self.in_azure.is_some() || !self.is_from_git),
            // With nothing that could leave, the files need not be parsed again.
            repeated_keys: if record.entries.is_empty() && !self.is_from_git {
                Vec::new()
            } else {
                self.newly_repeated_keys()
            },
            files_still_there,
            namesake_folders: self.namesake_folders.clone(),
            given_secrets: self.given_secrets.clone(),
            older_file,
            unrelated_evidence: self.unrelated_evidence(),
            record,
            must_deploy: self.must_deploy,
            leftovers: self.job.leftovers.clone(),
        })
    }

    fn files_still_there(&self) -> Vec<String> {
        let Some(template) = self.template.as_ref().or(self.removed()) else { return Vec::new() };
        let inputs = self
            .record
            .entries
            .values()
            .flat_map(|entry| entry.made_from.iter().chain(&entry.shared_with));
        let files =
            inputs.flat_map(|it| it.template.iter().chain([&it.file]).chain(&it.parameter_paths));
        let mut files: BTreeSet<&str> = files.map(String::as_str).collect();
        files.remove(template.recorded_file().as_str());
        let is_there = |file: &&str| {
            template.loaded.sources.bytes(&self.path_in_project(template, file)).is_ok()
        };
        files.into_iter().filter(is_there).map(str::to_owned).collect()
    }

    /// Where to read a file whose path is from the root of its `template`'s project.
    pub fn path_in_project(&self, template: &Evaluated, file: &str) -> String {
        let entry = self.whole_entry.as_deref().unwrap_or(template.entry());
        join_path(entry, &("../".repeat(template.depth()) + file))
    }

    /// The first part of the target that its scope needs, and lacks.
    pub fn missing_target(&self) -> Option<Stop> {
        let Target { subscription, resource_group, management_group, .. } = &self.target;
        let part = match self.scope_kind {
            ScopeKind::ResourceGroup | ScopeKind::Subscription if subscription.is_none() => {
                TargetPart::Subscription
            }
            ScopeKind::ResourceGroup if resource_group.is_none() => TargetPart::ResourceGroup,
            ScopeKind::ManagementGroup if management_group.is_none() => TargetPart::ManagementGroup,
            _ => return None,
        };
        Some(Stop::NoTarget { workload: self.name.clone(), part })
    }

    /// The stops that its target and its templates give. `deploys` says whether it is submitted.
    pub fn stops(&self, consents: &Consents, deploys: bool) -> Vec<Stop> {
        let mut stops = Vec::from_iter(self.missing_target());
        let mut expansions = self.template.iter().chain(&self.older).flat_map(|it| &it.expansion);
        if !consents.accept_placeholders
            && let Some(expansion) = expansions.find(|it| !it.placeholders.is_empty())
        {
            stops.push(Stop::Placeholders(expansion.placeholders.clone()));
        }
        let submitted = self.wanted().and_then(|template| template.expansion.as_ref());
        let (Some(expansion), true) = (submitted, deploys) else { return stops };
        if !expansion.missing_secrets.is_empty() {
            stops.push(Stop::MissingSecrets(expansion.missing_secrets.clone()));
        }
        for module in expansion.deployments.iter().filter(|module| module.complete_mode) {
            stops.push(Stop::CompleteMode(module.name.as_ref().unwrap_or(&module.address).clone()));
        }
        stops
    }
}

/// An older template is evaluated under the deployment name that it had.
pub(crate) fn older_target(job: &Job, target: &Target) -> Target {
    Target { name: job.from_name.clone().or(target.name.clone()), ..target.clone() }
}
