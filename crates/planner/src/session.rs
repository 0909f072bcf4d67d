//! A request's templates, loaded and evaluated, and the plan that they come to.

use armplan_format::{
    Diagnostic, Job, Outcome, PLAN_VERSION, Plan, Request, Stop, Template, Warning, Workload,
};
use armplan_plan::{Draft, Live, Outline, Record, Situation, Subject};
use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_syntax::without_query;
use armplan_template::{Expansion, Need, Observed};

use crate::Workspace;
use crate::load::Loaded;
use crate::outline::outline;
use crate::sharing::stored_request;

/// A template and what it came to when it was last evaluated.
pub(crate) struct Evaluated {
    pub loaded: Loaded,
    pub target: Target,
    /// Without its resources, which `outline` has.
    pub expansion: Option<Expansion>,
    pub outline: Outline,
}

pub(crate) struct PlannedJob<'a> {
    pub job: &'a Job,
    pub workload: Workload,
    pub kind: ScopeKind,
    /// With the deployment's name, and all that Azure has added.
    pub target: Target,
    pub template: Option<Evaluated>,
    pub from: Option<Evaluated>,
}

pub(crate) struct Session<'a> {
    pub request: &'a Request,
    pub jobs: Vec<PlannedJob<'a>>,
    bystanders: Vec<(String, Outline)>,
    /// Those that could not be evaluated whole.
    unread_bystanders: Vec<String>,
    absent: Vec<Evaluated>,
    /// Errors that belong to no file.
    pub errors: Vec<Diagnostic>,
}

/// Plans with no network. What was deployed before is known only from each job's older template.
pub fn plan_offline(workspace: &Workspace, request: &Request, now: u64) -> Outcome {
    let mut session = Session::open(workspace, request);
    session.evaluate(&Observed::default(), &Observed::default());
    if session.has_errors() {
        return session.failure();
    }
    let mut records = session.fresh_records();
    session.admit_templates(&mut records, &[]);
    let draft = session.decide(&records, None, armplan_plan::decide_offline);
    session.outcome(draft, false, now)
}

pub(crate) fn error(code: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(code, message)
}

/// The file's name without its folders, endings or query.
fn stem(path: &str) -> &str {
    let name = without_query(path).rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Evaluated {
    fn new(loaded: Loaded, target: Target) -> Self {
        Self { loaded, target, expansion: None, outline: Outline::default() }
    }

    fn evaluate(&mut self, observed: &Observed) {
        self.outline = Outline::default();
        self.expansion = self.loaded.expand(&self.target, observed);
        let Some(expansion) = &mut self.expansion else { return };
        self.outline = outline(&self.loaded.sources, expansion);
        expansion.resources = Vec::new();
    }

    fn has_errors(&self) -> bool {
        self.expansion.as_ref().is_none_or(Expansion::has_errors)
    }

    pub fn needs(&self) -> &[Need] {
        self.expansion.as_ref().map_or(&[], |expansion| &expansion.needs)
    }

    /// What the record calls it.
    fn file(&self) -> &str {
        let Template { known_as, entry, .. } = &self.loaded.input;
        known_as.as_deref().unwrap_or(without_query(entry))
    }

    /// History cannot be mended, so an old version that does not work makes the plan incomplete
    /// instead of failing it.
    fn give_up(&mut self) {
        let cause =
            self.loaded.reports(self.expansion.as_ref()).into_iter().find(Diagnostic::is_error);
        let message = format!(
            "The base version of {} cannot be evaluated, so what it deployed is not known and \
             nothing is deleted: {}",
            self.loaded.input.entry,
            cause.as_ref().map_or("", |cause| &cause.message)
        );
        let gap = Warning {
            source: cause.and_then(|cause| cause.location),
            ..Warning::severe("incomplete", message)
        };
        self.outline = Outline { gaps: vec![gap], ..Outline::default() };
    }
}

impl<'a> Session<'a> {
    pub fn open(workspace: &Workspace, request: &'a Request) -> Self {
        let mut session = Self {
            request,
            jobs: Vec::new(),
            bystanders: Vec::new(),
            unread_bystanders: Vec::new(),
            absent: Vec::new(),
            errors: Vec::new(),
        };
        for job in &request.inputs.jobs {
            let load = |files, input: &Template, target| {
                Evaluated::new(Loaded::new(files, request, input), target)
            };
            let mut template =
                job.template.as_ref().map(|input| load(&workspace.new, input, job.target.clone()));
            if let Some(bystander) = template.as_mut().filter(|_| job.bystander) {
                bystander.evaluate(&Observed::default());
                if bystander.has_errors() || !bystander.outline.is_complete() {
                    session.unread_bystanders.push(bystander.loaded.input.entry.clone());
                }
                session.bystanders.push((
                    bystander.loaded.input.entry.clone(),
                    std::mem::take(&mut bystander.outline),
                ));
                continue;
            }
            let old_target = Target {
                name: job.from_name.clone().or(job.target.name.clone()),
                ..job.target.clone()
            };
            let mut from = job.from.as_ref().map(|input| load(&workspace.old, input, old_target));
            // Given the new version's parameters, it may know only some of them.
            let inherits = |old: &&mut Evaluated| {
                job.template
                    .as_ref()
                    .is_some_and(|new| new.parameters == old.loaded.input.parameters)
            };
            from.iter_mut()
                .filter(inherits)
                .for_each(|old| old.loaded.parameters.ignore_undeclared());
            session.add_job(job, template, from);
        }
        if let Some(first) = session.jobs.first() {
            let load = |input| {
                Evaluated::new(
                    Loaded::new(&workspace.new, request, input),
                    first.job.target.clone(),
                )
            };
            session.absent = request.consents.decisions.absent_templates.iter().map(load).collect();
        }
        session
    }

    fn add_job(&mut self, job: &'a Job, template: Option<Evaluated>, from: Option<Evaluated>) {
        let target = &job.target;
        let given = template.as_ref().or(from.as_ref());
        let kind = given
            .and_then(|given| given.loaded.scope_kind())
            .or(job.scope)
            .unwrap_or(target.narrowest());
        let by_evidence = job.evidence.first().map(|evidence| evidence.name());
        let default_name = given
            .map(|given| stem(&given.loaded.input.entry))
            .or(job.workload.as_deref())
            .or(by_evidence);
        let deployment = target.name.as_deref().or(default_name).unwrap_or("").to_owned();
        if deployment.is_empty() {
            self.errors.push(error(
                "no-target",
                "there is nothing to plan: give a template, or the name of a deployment or \
                 workload",
            ));
        }
        let scope = target.scope(kind).unwrap_or_else(|cause| {
            self.errors.push(error("no-target", format!("the target is {cause}")));
            ResourceId::tenant()
        });
        let workload = Workload {
            name: job.workload.clone().unwrap_or_else(|| deployment.clone()),
            scope,
            deployment: deployment.clone(),
            entry: given.map(|given| without_query(&given.loaded.input.entry).to_owned()),
            deploys: false,
            outputs: Default::default(),
        };
        let target = Target { name: Some(deployment), ..target.clone() };
        self.jobs.push(PlannedJob { job, workload, kind, target, template, from });
    }

    pub fn retarget_absent(&mut self) {
        for (template, first) in self.absent.iter_mut().zip(self.jobs.iter().take(1).cycle()) {
            template.target = first.target.clone();
        }
    }

    /// `before` is Azure as it is, for old templates; `after` has only what will outlast this plan.
    pub fn evaluate(&mut self, before: &Observed, after: &Observed) {
        let forgiving = self.request.inputs.git.is_some();
        for job in &mut self.jobs {
            job.template.iter_mut().for_each(|template| template.evaluate(after));
            if let Some(old) = &mut job.from {
                old.evaluate(before);
                (forgiving && old.has_errors()).then(|| old.give_up());
            }
        }
        self.absent.iter_mut().for_each(|template| template.evaluate(before));
    }

    /// Those whose errors fail the plan.
    pub fn templates(&self) -> impl Iterator<Item = &Evaluated> {
        let old = self
            .jobs
            .iter()
            .flat_map(|job| &job.from)
            .filter(|old| self.request.inputs.git.is_none() || !old.has_errors());
        self.jobs.iter().flat_map(|job| &job.template).chain(old).chain(&self.absent)
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty() || self.templates().any(Evaluated::has_errors)
    }

    pub fn fresh_records(&self) -> Vec<Record> {
        self.jobs.iter().map(|job| Record::new(&job.workload.name, &job.workload.scope)).collect()
    }

    /// Takes in the older templates as evidence and, for a destroy, the template itself.
    /// `should_have_record` marks the workloads that armplan has deployed: for them a template
    /// must not stand in for the record.
    pub fn admit_templates(&self, records: &mut [Record], should_have_record: &[bool]) {
        for (index, (job, record)) in self.jobs.iter().zip(records).enumerate() {
            let doubt = (should_have_record.get(index) == Some(&true)).then_some(
                "a template declares it, but no record shows that the workload wrote it",
            );
            let destroyed = job
                .template
                .iter()
                .filter(|_| self.request.inputs.destroy)
                .map(|template| ("the template", template));
            for (what, template) in
                job.from.iter().map(|old| ("the older template", old)).chain(destroyed)
            {
                record.admit_template(
                    &template.outline,
                    &format!("{what} {} declares it", template.loaded.input.entry),
                    doubt,
                );
            }
        }
    }

    pub fn decide<T>(
        &self,
        records: &[Record],
        live: Option<&Live>,
        decide: impl FnOnce(&Situation) -> T,
    ) -> T {
        let subject = |index: usize| {
            let job = &self.jobs[index];
            let (template, from) = (
                job.template.as_ref().map(|found| &found.outline),
                job.from.as_ref().map(|found| &found.outline),
            );
            let (new, old) = if self.request.inputs.destroy {
                (None, template.or(from))
            } else {
                (template, from)
            };
            let (file, old_file) = (
                job.template.as_ref().map(Evaluated::file),
                job.from.as_ref().map(Evaluated::file),
            );
            Subject { workload: &job.workload, file, old_file, new, old, record: &records[index] }
        };
        let subjects: Vec<Subject> = (0..self.jobs.len()).map(subject).collect();
        let absent: Vec<Outline> =
            self.absent.iter().map(|template| template.outline.clone()).collect();
        decide(&Situation {
            request: self.request,
            subjects: &subjects,
            bystanders: &self.bystanders,
            absent: &absent,
            live,
        })
    }

    pub fn failure(&self) -> Outcome {
        let mut outcome = Outcome { diagnostics: self.errors.clone(), ..Outcome::default() };
        for template in self.templates() {
            let reports = template.loaded.reports(template.expansion.as_ref());
            outcome.diagnostics.extend(
                reports
                    .into_iter()
                    .filter(|report| !outcome.diagnostics.contains(report))
                    .collect::<Vec<_>>(),
            );
            let missing = template.loaded.missing(template.expansion.as_ref());
            outcome.missing.extend(
                missing
                    .into_iter()
                    .filter(|missing| !outcome.missing.contains(missing))
                    .collect::<Vec<_>>(),
            );
        }
        outcome
    }

    pub fn outcome(&self, mut draft: Draft, live: bool, now: u64) -> Outcome {
        let workload = |(job, &deploys): (&PlannedJob, &bool)| {
            let outputs = job
                .template
                .iter()
                .filter(|_| !self.request.inputs.destroy)
                .flat_map(|template| template.outline.outputs.clone());
            Workload { deploys, outputs: outputs.collect(), ..job.workload.clone() }
        };
        let workloads: Vec<Workload> = self.jobs.iter().zip(&draft.deploys).map(workload).collect();
        for (job, workload) in self.jobs.iter().zip(&workloads) {
            draft.stops.extend(job.missing_target().map(|message| Stop::new("no-target", message)));
            draft.stops.extend(job.stops(self.request, workload.deploys));
        }
        if !self.unread_bystanders.is_empty()
            && draft.changes.iter().any(armplan_format::Change::runs)
        {
            let files = self.unread_bystanders.join(", ");
            let message = format!(
                "These untouched files cannot be evaluated whole, and may declare something that \
                 this plan deletes: {files}."
            );
            draft.warnings.push(Warning::severe("owners-unread", message));
        }
        let plan = Plan {
            version: PLAN_VERSION,
            complete: draft.complete,
            live,
            destroy: self.request.inputs.destroy,
            made_at: now,
            cloud: self.jobs.first().map(|job| job.target.cloud).unwrap_or_default(),
            workloads,
            changes: draft.changes,
            warnings: draft.warnings,
            request: Some(stored_request(self)),
        };
        Outcome { plan: Some(plan), stops: draft.stops, ..self.failure() }
    }
}

impl PlannedJob<'_> {
    pub fn missing_target(&self) -> Option<String> {
        let Target { subscription, resource_group, management_group, .. } = &self.target;
        let lacking = match self.kind {
            ScopeKind::ResourceGroup | ScopeKind::Subscription if subscription.is_none() => {
                "subscription (--subscription)"
            }
            ScopeKind::ResourceGroup if resource_group.is_none() => {
                "resource group (--resource-group)"
            }
            ScopeKind::ManagementGroup if management_group.is_none() => {
                "management group (--management-group)"
            }
            _ => return None,
        };
        Some(format!("The target of `{}` has no {lacking}.", self.workload.name))
    }

    fn stops(&self, request: &Request, deploys: bool) -> Vec<Stop> {
        let mut stops = Vec::new();
        let names = |names: &[String]| {
            names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        for expansion in
            self.template.iter().chain(&self.from).flat_map(|template| &template.expansion)
        {
            if !expansion.placeholders.is_empty()
                && !request.consents.accept_placeholders
                && stops.is_empty()
            {
                let message = format!(
                    "A placeholder is left in {}, so names may be wrong. Fill it in (--env, \
                     --env-file), or accept it as literal text (--accept-placeholders).",
                    names(&expansion.placeholders)
                );
                stops.push(Stop::new("placeholder", message));
            }
        }
        let deployed = self.template.as_ref().and_then(|template| template.expansion.as_ref());
        if let Some(expansion) = deployed.filter(|_| deploys && !request.inputs.destroy) {
            if !expansion.missing_secrets.is_empty() {
                stops.push(Stop::new(
                    "missing-secret",
                    format!("An apply needs a value for {}.", names(&expansion.missing_secrets)),
                ));
            }
            for module in expansion.deployments.iter().filter(|module| module.complete_mode) {
                let message = format!(
                    "The nested deployment `{}` has `mode: Complete`, and would delete what no \
                     plan shows. Make it `Incremental`.",
                    module.name.as_ref().unwrap_or(&module.address)
                );
                stops.push(Stop::new("complete-mode", message));
            }
        }
        stops
    }
}
