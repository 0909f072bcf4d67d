//! A request's templates, loaded and evaluated, and the question that they come to.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_check::Found;
use armplan_format::{Consents, Job, Missing, Outcome, Request};
use armplan_plan::{Absent, Bystander, Draft, Live, Question, Workload, decide, deployment_order};
use armplan_policy::Policies;
use armplan_reason::{InputError, Warning};
use armplan_resource::ResourceId;
use armplan_template::{Observed, Secrets};
use serde_json::Value;

use crate::Workspace;
use crate::bystander::changed_bystander;
use crate::commits::LeftOut;
use crate::evaluated::Evaluated;
use crate::existing::add_dropped_references;
use crate::load::Loaded;
use crate::planned::{PlannedWorkload, older_target};

/// One request while it is being planned.
pub(crate) struct Session<'a> {
    pub request: &'a Request,
    /// The request's, with the decisions of the files that were found.
    pub consents: Consents,
    /// The paths of those files.
    pub decision_files: Vec<String>,
    /// What the plan says about those files.
    pub decision_notes: Vec<Warning>,
    /// One for each job that is no bystander and is not left out, in the order of deployment.
    pub workloads: Vec<PlannedWorkload<'a>>,
    pub left_out: Vec<LeftOut>,
    /// Whether a run has begun with these workloads, so that none can be left out any more.
    pub is_running: bool,
    /// As in `Question`.
    pub is_surveyed_later: bool,
    /// The templates of which everything must be absent.
    pub absent: Vec<Evaluated>,
    /// Whether it is planned against Azure.
    pub is_live: bool,
    /// What `this` has been told. It holds for the survey too, which finds all of it written.
    pub prior: HashMap<ResourceId, Value>,
    /// What the checks have found with Azure's help, for each workload.
    pub found_in_azure: Vec<Vec<Found>>,
    /// The workspace's and, once they have been read, Azure's.
    pub policies: Option<Rc<Policies>>,
    /// Errors that belong to no file.
    pub errors: Vec<InputError>,
    /// The files that bystanders lack, and that a host could download.
    pub bystanders_lack: Vec<Missing>,
    pub workspace: Workspace,
    pub bystanders: Vec<Bystander>,
}

/// Plans with no network. What was deployed before is known only from each job's older template.
/// `now` is in seconds since the Unix epoch.
pub fn plan_offline(workspace: &Workspace, request: &Request, now: u64) -> Outcome {
    let session = Session::offline(workspace, request);
    if session.has_errors() {
        return session.failure();
    }
    let workloads = session.workloads.iter().map(|it| it.question(it.record_with_templates()));
    let draft = session.decide(workloads.collect(), None);
    session.outcome(draft, now)
}

/// The job of the workload that has this index in the request's plan.
pub(crate) fn job_at<'a>(
    workspace: &Workspace,
    request: &'a Request,
    index: usize,
) -> Option<&'a Job> {
    let mut jobs = request.inputs.jobs.iter().filter(|job| !job.bystander);
    if jobs.clone().count() < 2 {
        return jobs.nth(index);
    }
    Session::offline(workspace, request).workloads.get(index).map(|workload| workload.job)
}

impl<'a> Session<'a> {
    /// Evaluated with no word from Azure, but for what an export of policies has saved.
    pub fn offline(workspace: &Workspace, request: &'a Request) -> Self {
        let mut session = Self::open(workspace, request);
        for workload in &mut session.workloads {
            let exported =
                workspace.policies.as_ref().and_then(|it| it.location_of(&workload.scope));
            if let Some(location) = exported {
                workload.target.location = Some(location.into());
                workload.retarget();
            }
        }
        session.evaluate(&Observed::default(), &Observed::default());
        session
    }

    /// Reads and compiles the files. Only bystanders keep an evaluation yet.
    pub fn open(workspace: &Workspace, request: &'a Request) -> Self {
        let mut session = Self {
            request,
            consents: request.consents.clone(),
            decision_files: Vec::new(),
            decision_notes: Vec::new(),
            workloads: Vec::new(),
            left_out: Vec::new(),
            is_running: false,
            is_surveyed_later: false,
            absent: Vec::new(),
            is_live: false,
            prior: HashMap::new(),
            found_in_azure: Vec::new(),
            policies: workspace.policies.clone(),
            errors: Vec::new(),
            bystanders_lack: Vec::new(),
            workspace: workspace.clone(),
            bystanders: Vec::new(),
        };
        for job in &request.inputs.jobs {
            let load = |given| Loaded::new(&workspace.new, request, given);
            match job.template.as_ref().map(|it| Evaluated::new(load(it), job.target.clone())) {
                Some(mut template) if job.bystander => {
                    let older = Loaded::older(workspace, request, job);
                    session.bystanders.push(changed_bystander(&mut template, older));
                    let is_remote = |it: &Missing| it.url.is_some() || it.module.is_some();
                    let remote = template.missing().into_iter().filter(is_remote);
                    session.bystanders_lack.extend(remote);
                }
                template => session.add_workload(workspace, job, template),
            }
        }
        if let Err(error) = session.read_decision_files() {
            session.errors.push(error);
        }
        if let Some(first) = session.workloads.first() {
            for given in &session.consents.decisions.absent_templates {
                let loaded = Loaded::new(&workspace.new, request, given);
                session.absent.push(Evaluated::new(loaded, first.job.target.clone()));
            }
        }
        session.put_in_order();
        session
    }

    /// Goes by the files alone, so that every plan of a request has the same order.
    fn put_in_order(&mut self) {
        if self.workloads.iter().filter_map(PlannedWorkload::wanted).count() < 2 {
            return;
        }
        let outline =
            |it: &PlannedWorkload| it.wanted()?.outline_for(&it.target, &Observed::default());
        let outlines: Vec<_> =
            self.workloads.iter().map(|it| outline(it).unwrap_or_default()).collect();
        let scopes = self.workloads.iter().map(|workload| &workload.scope);
        let order = deployment_order(&scopes.zip(&outlines).collect::<Vec<_>>());
        let mut given: Vec<_> = self.workloads.drain(..).map(Some).collect();
        self.workloads.extend(order.into_iter().filter_map(|index| given[index].take()));
    }

    fn add_workload(&mut self, workspace: &Workspace, job: &'a Job, template: Option<Evaluated>) {
        let older = Loaded::older(workspace, self.request, job)
            .map(|loaded| Evaluated::new(loaded, older_target(job, &job.target)));
        let inputs = &self.request.inputs;
        // Where no template follows it, the older one is what the user destroys. It can be another
        // stage's or a module just as well.
        let is_only_older = inputs.destroy && inputs.git.is_none() && template.is_none();
        let (template, older) = if is_only_older { (older, None) } else { (template, older) };
        let mut workload = PlannedWorkload::new(job, template, older, &mut self.errors);
        workload.is_destroyed = self.request.inputs.destroy;
        workload.must_deploy = self.request.consents.deploy_anyway;
        workload.is_from_git = self.request.inputs.git.is_some();
        workload.has_blank_file =
            workload.template.as_ref().is_some_and(|template| template.loaded.has_blank_file());
        self.workloads.push(workload);
    }

    /// `before` is Azure as it is, for old templates; `after` has only what will outlast this plan.
    pub fn evaluate(&mut self, before: &Observed, after: &Observed) {
        let is_from_git = self.request.inputs.git.is_some();
        let ids = if self.is_live { Secrets::Show } else { Secrets::Hide };
        for workload in &mut self.workloads {
            if let Some(template) = &mut workload.template {
                template.evaluate(after, ids);
            }
            if let Some(older) = &mut workload.older {
                older.evaluate(before, ids);
                if is_from_git && older.has_errors() {
                    older.turn_errors_into_a_gap();
                }
            }
        }
        if !self.is_running {
            self.leave_out_failed_workloads();
        }
        add_dropped_references(&mut self.workloads, self.request, after);
        for workload in &mut self.workloads {
            workload.if_found = workload.wanted().and_then(|it| it.if_found(after)).map(Rc::new);
        }
        for template in &mut self.absent {
            template.evaluate(before, Secrets::Hide);
        }
    }

    /// Whether it is the job for whose target the `absent` templates are evaluated.
    pub fn is_first(&self, job: &Job) -> bool {
        let mut planned = self.request.inputs.jobs.iter().filter(|it| !it.bystander);
        planned.next().is_some_and(|first| std::ptr::eq(first, job))
    }

    /// Those whose errors fail the plan.
    pub fn templates(&self) -> impl Iterator<Item = &Evaluated> {
        let new = self.workloads.iter().flat_map(|workload| &workload.template);
        let older = self.workloads.iter().flat_map(|workload| &workload.older);
        let is_gap = |older: &Evaluated| self.request.inputs.git.is_some() && older.has_errors();
        new.chain(older.filter(move |older| !is_gap(older))).chain(&self.absent)
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty() || self.templates().any(Evaluated::has_errors)
    }

    /// `workloads` are the questions of `self.workloads`.
    pub fn decide(&self, workloads: Vec<Rc<Workload>>, live: Option<&Live>) -> Draft {
        let policy = self.policy(live);
        let notes = self.request.inputs.notes.iter().cloned();
        let notes = notes.chain(self.notes_of_azd()).map(Warning::Note);
        let notes = notes.chain(self.decision_notes.iter().cloned());
        let asked = &self.request.consents.decisions;
        let absent = |template: &Evaluated| Absent {
            outline: template.outline.clone(),
            is_asked: asked.absent_templates.contains(&template.loaded.given),
        };
        decide(&Question {
            workloads,
            destroy: self.request.inputs.destroy,
            consents: &self.consents,
            asked,
            notes: self.left_out.iter().map(|it| it.warning.clone()).chain(notes).collect(),
            bystanders: &self.bystanders,
            absent: self.absent.iter().map(absent).collect(),
            live,
            is_surveyed_later: self.is_surveyed_later,
            is_write_only: &|declared, path| self.is_write_only(declared, path),
            policy: policy.as_deref(),
        })
    }
}
