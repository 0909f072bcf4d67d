//! From templates, records and what Azure has said, to the list of changes.

use armplan_format::{Action, How};

use crate::kept::Kept;
use crate::{Change, ContentLists, Declared, Draft, Question, Reliance, WorkloadPlan};
use crate::{ownership, preflight, removal, writes};

/// Decides from what is known so far. Whatever it lacks of Azure it notes in the question's `Live`
/// and counts as a failed read, so a draft is final only if nothing new was asked.
pub fn decide(question: &Question) -> Draft {
    let kept = Kept::new(question);
    let mut draft = empty_draft(question);
    ownership::appraise(question, &kept, &mut draft);
    writes::plan(question, &kept, &mut draft);
    removal::plan(question, &kept, &mut draft);
    let mut changes_of = vec![Vec::new(); draft.workloads.len()];
    for change in &draft.changes {
        changes_of[change.workload].push(change);
    }
    for (workload, changes) in draft.workloads.iter_mut().zip(changes_of) {
        workload.deploys = deploys(workload, changes.into_iter());
    }
    for workload in draft.workloads.iter_mut().filter(|workload| workload.deploys) {
        draft.stops.append(&mut workload.stops_if_deployed);
    }
    writes::warn_of_overwrites(&mut draft);
    preflight::check(question, &mut draft);
    if let Some(live) = question.live {
        ownership::intend(live, &question.consents.decisions, &mut draft);
        live.verify_stand_ins(&draft);
    }
    draft
}

fn empty_draft(question: &Question) -> Draft {
    let gaps = question.outlines().flat_map(|outline| &outline.gaps);
    let mut warnings: Vec<_> = gaps.chain(&question.notes).cloned().collect();
    warnings.dedup();
    let workloads = question.workloads.iter().map(|workload| WorkloadPlan {
        given: workload.clone(),
        record: workload.record.clone(),
        deploys: false,
        awaits_group: false,
        is_void: false,
        handed_over: Vec::new(),
        outgrown: Reliance::default(),
        stops_if_deployed: Vec::new(),
        other_inputs: Vec::new(),
    });
    Draft {
        complete: !warnings.iter().any(|warning| warning.code().is_of_gap()),
        workloads: workloads.collect(),
        changes: Vec::new(),
        warnings,
        stops: Vec::new(),
        content_lists: ContentLists::new(),
    }
}

/// Whether an apply submits the workload's template. `changes` are the workload's own.
fn deploys<'a>(workload: &WorkloadPlan, mut changes: impl Iterator<Item = &'a Change>) -> bool {
    let stack = workload.record.stack.as_ref();
    let Some(wanted) = &workload.given.wanted else {
        // A stack must let go of its resources before we delete them, by an empty template.
        return stack.is_some()
            && changes.any(|change| change.runs() && change.id.known() != stack);
    };
    // Only a deployment's operations can show that a resource is the workload's.
    let is_proven = |declared: &Declared| {
        let entry = declared.id.known().and_then(|id| workload.record.entries.get(id));
        // Of what is written only if it is absent, a create is all that there is to show.
        !declared.maybe
            && (declared.only_if_absent || entry.is_some_and(|entry| entry.ownership.is_written()))
    };
    let has_other_references = workload.given.has_other_references();
    let calls_for_deployment = |change: &Change| match change.action {
        Action::Create | Action::Update => true,
        // The deployment's operations are the last proof that the template does not write it.
        Action::Delete => {
            let is_there = change.removal.as_ref().is_some_and(|it| it.how != How::AlreadyGone);
            change.runs() && is_there
        }
        Action::Detach => stack.is_some(),
        // A password may have been rotated, or a connection string may be another account's.
        // Nothing but deploying it makes sure.
        Action::Unchanged => {
            change.given_secrets_unread() > 0 || (has_other_references && change.has_incomparable())
        }
        Action::Read => false,
    };
    workload.given.must_deploy
        || !wanted.is_complete()
        || !wanted.resources.iter().map(|declared| wanted.recalled(declared)).all(is_proven)
        || changes.any(calls_for_deployment)
}
