//! A request together with what the planner made of it.

use std::rc::Rc;

use armplan_format::{
    Action, Change, Decision, Diagnostic, Job, Missing, Outcome, Plan, Request, Stop, StopCode,
    Warning, WarningCode,
};

use super::route::file_url;
use crate::protocol::Reply;

/// What a plan is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// To deploy the project.
    Deploy,
    /// To destroy the project's own workload.
    Destroy,
    /// To destroy something that was picked in Azure, whatever the project holds.
    DestroyPicked(Rc<Job>),
}

impl Intent {
    /// Whether it is to delete what was picked from the list of things left behind.
    pub fn is_clean_up(&self) -> bool {
        matches!(self, Self::DestroyPicked(job) if job.leftovers.is_some())
    }
}

/// An offline or live plan, or the errors that prevented it.
#[derive(Clone)]
pub struct Review {
    pub intent: Intent,
    /// What was planned, secrets included. An apply sends this again, not today's project.
    pub request: Rc<Request>,
    /// `None` when there are errors.
    pub plan: Option<Rc<Plan>>,
    /// Errors and warnings about the files.
    pub diagnostics: Vec<Diagnostic>,
    /// Files that the templates need and the project lacks.
    pub missing: Vec<Missing>,
    /// Why an apply would refuse.
    pub stops: Vec<Stop>,
}

impl Review {
    /// A worker that gave no outcome shows as one error.
    pub fn new(intent: Intent, request: Rc<Request>, outcome: Reply<Outcome>) -> Rc<Self> {
        let Outcome { plan, diagnostics, mut missing, stops } =
            outcome.unwrap_or_else(worker_stopped);
        // What a fetched template names by a relative path has an address too.
        for file in missing.iter_mut().filter(|file| file.url.is_none()) {
            file.url = file_url(&file.path).ok();
        }
        Rc::new(Self { intent, request, plan: plan.map(Rc::new), diagnostics, missing, stops })
    }

    /// Whether this is a live plan that nothing stops and that has something to do.
    pub fn can_apply(&self) -> bool {
        let Some(plan) = &self.plan else { return false };
        if !plan.live || !self.stops.is_empty() {
            return false;
        }
        // A protection is written to the record even where nothing else changes.
        // The plan's own request also has what the decisions files say.
        let decisions = &plan.request.as_ref().unwrap_or(&self.request).consents.decisions;
        let changes_protections = [Decision::Protect, Decision::Unprotect]
            .into_iter()
            .any(|decision| !decisions.ids(decision).is_empty());
        plan.changes.iter().any(is_carried_out)
            || plan.workloads.iter().any(|workload| workload.deploys)
            || changes_protections
            // Only a run closes the one that is taken over.
            || self.request.consents.take_over
    }

    /// Whether this is a live plan whose only changes are deletes that are held or blocked.
    pub fn is_all_held(&self) -> bool {
        let Some(plan) = &self.plan else { return false };
        plan.live && plan.has_changes() && !plan.changes.iter().any(is_carried_out)
    }

    /// Whether this is a whole live plan to deploy, and Azure is already as it says.
    pub fn finds_no_changes(&self) -> bool {
        let Some(plan) = &self.plan else { return false };
        plan.live && plan.complete && !plan.destroy && !plan.has_changes()
    }

    /// Whether a warning of the plan only repeats what a stop or the lack of changes says.
    pub fn repeats(&self, warning: &Warning) -> bool {
        let is_stopped_by = |code| self.stops.iter().any(|stop| stop.code == code);
        match warning.code {
            WarningCode::UnfinishedRun => is_stopped_by(StopCode::UnfinishedRun),
            WarningCode::NothingFound => is_stopped_by(StopCode::NothingFound),
            WarningCode::Incomparable => self.finds_no_changes(),
            _ => false,
        }
    }

    /// Whether it is a plan of the project, made with evidence that the user can withdraw.
    pub fn rests_on_chosen_evidence(&self) -> bool {
        !matches!(self.intent, Intent::DestroyPicked(_))
            && self.request.inputs.jobs.iter().any(|job| !job.evidence.is_empty())
    }

    /// How many of the diagnostics are errors.
    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }
}

fn is_carried_out(change: &Change) -> bool {
    match change.action {
        Action::Read | Action::Unchanged => false,
        Action::Delete => change.runs(),
        _ => true,
    }
}

fn worker_stopped(message: String) -> Outcome {
    let diagnostics = vec![Diagnostic::error("planner-stopped", message)];
    Outcome { diagnostics, ..Outcome::default() }
}
