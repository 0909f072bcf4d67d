//! Catches decisions that do not do what the user may think.

use armplan_format::{Decision, How, Ignore};
use armplan_reason::{Stop, Warning};
use armplan_resource::ResourceId;
use armplan_resource::made::matches;

use crate::ownership::same_but_stage;
use crate::slips::could_mean;
use crate::{Bystander, Change, Declared, Draft, Live, Question, Unevaluated};

/// A decision to keep something that does not exist, spelt nearly as something in the plan, meant
/// that one. The record's protections count, since a slip is stored like any other.
pub(super) fn check_for_slips(question: &Question, live: &Live, draft: &mut Draft) {
    let detached = question.consents.decisions.ids(Decision::Detach);
    let mut all_kept = detached.clone();
    all_kept.extend(draft.records().flat_map(|record| &record.protected).cloned());
    for kept in all_kept {
        // An id has no wildcards and is no list, though people try both.
        let listed = listed_in(&kept);
        let is_near = |change: &&Change| {
            let Some(id) = change.id.known() else { return false };
            could_mean(&kept, id)
                || matches(kept.key(), id.key())
                || listed.iter().any(|it| it.covers(id) || id.covers(it))
        };
        if is_known(question, draft, &kept) {
            continue;
        }
        if question.asked.has(Decision::Detach, &kept)
            && let Some(meant) = deleted_in_other_stage(draft, &kept)
        {
            draft.stops.push(Stop::UnmatchedDecision { decision: Decision::Detach, kept, meant });
            continue;
        }
        let nearest = draft.changes.iter().filter(is_near).max_by_key(|change| change.runs());
        let nearest = nearest.or_else(|| destroyed_of_its_kind(question, draft, &kept));
        let Some(change) = nearest.filter(|_| live.body(&kept).is_none()) else { continue };
        let Some(meant) = change.id.known().cloned() else { continue };
        let decision = if detached.contains(&kept) { Decision::Detach } else { Decision::Protect };
        if change.runs() && is_near(&change) {
            draft.stops.push(Stop::UnmatchedDecision { decision, kept, meant });
        } else if change.runs() || change.is_declared() {
            draft.warnings.push(Warning::UnmatchedDecision { decision, kept, meant });
        }
    }
}

/// A protection that is given to a destroy is not for a resource that is yet to come. So any name
/// may be a slip, such as a Bicep symbol. It may also be long gone, so this only gets a warning.
fn destroyed_of_its_kind<'a>(
    question: &Question,
    draft: &'a Draft,
    kept: &ResourceId,
) -> Option<&'a Change> {
    if !question.destroy || !question.asked.has(Decision::Protect, kept) {
        return None;
    }
    let is_alike =
        |id: &ResourceId| id.is_type(&kept.resource_type()) && id.scope() == kept.scope();
    draft.changes.iter().find(|change| change.runs() && change.id.known().is_some_and(is_alike))
}

/// A command that is repeated for the next stage may still detach the first one's resource.
fn deleted_in_other_stage(draft: &Draft, kept: &ResourceId) -> Option<ResourceId> {
    let deleted = draft.changes.iter().filter(|it| it.runs()).filter_map(|it| it.id.known());
    let mut of_its_type = deleted.filter(|id| id.is_type(&kept.resource_type()));
    of_its_type.find(|id| same_but_stage(kept.name(), id.name())).cloned()
}

/// A flag that keeps a resource is stored once. A file's line to the contrary is read in every run.
pub(super) fn warn_of_standing_contraries(question: &Question, draft: &mut Draft) {
    let contraries = [
        (Decision::Protect, Decision::Unprotect),
        (Decision::Detach, Decision::Delete),
        (Decision::Detach, Decision::DeleteFirst),
    ];
    for (keeping, decision) in contraries {
        for id in question.asked.ids(keeping) {
            if question.consents.decisions.has(decision, id) && !question.asked.has(decision, id) {
                draft.warnings.push(Warning::DecisionOverruled { decision, id: id.clone() });
            }
        }
    }
}

/// An `ignore` with a slip in it leaves the difference that it was meant for.
pub(super) fn warn_of_idle_ignores(question: &Question, live: &Live, draft: &mut Draft) {
    let declared = || draft.changes.iter().filter(|change| change.is_declared());
    let is_whole = question.wanted().all(|(_, outline)| outline.is_complete());
    if !is_whole || declared().next().is_none() {
        return;
    }
    for ignore in &question.consents.decisions.ignore {
        let named = declared().filter_map(|change| Some((change.id.known()?, change)));
        let mut meant = named.filter(|(id, _)| ignore.is_about(id)).peekable();
        let has_resource = meant.peek().is_some();
        let could_have_path = |(id, change): (&ResourceId, &Change)| {
            live.body(id).is_none_or(|body| ignore.could_be_in(body))
                || change.body.as_ref().is_some_and(|body| ignore.could_be_in(body))
                || change.diff.iter().any(|found| ignore.covers(id, &found.path))
        };
        if !meant.any(could_have_path) && !may_be_for_another(question, ignore, has_resource) {
            draft.warnings.push(Warning::UnmatchedIgnore { ignore: ignore.clone(), has_resource });
        }
    }
}

/// Whether an `ignore` may be about a resource that the plan cannot name, or about one of a
/// workload that is left aside. A name that the plan has is taken to mean that resource.
fn may_be_for_another(question: &Question, ignore: &Ignore, has_resource: bool) -> bool {
    let is_type = ignore.resource.as_ref().is_some_and(|it| it.contains('.') && it.contains('/'));
    let is_settled = has_resource && ignore.resource.is_some() && !is_type;
    let could_be_meant = |declared: &Declared| match (declared.id.known(), &ignore.resource) {
        (Some(id), _) => ignore.is_about(id),
        (None, Some(given)) if has_resource => declared.resource_type.eq_ignore_ascii_case(given),
        (None, _) => true,
    };
    let could_have_it = |other: &Bystander| {
        (other.unevaluated != Unevaluated::Nothing && !is_settled)
            || other.outline.resources.iter().any(could_be_meant)
    };
    question.wanted().flat_map(|(_, outline)| outline.unnamed()).any(could_be_meant)
        || question.bystanders.iter().any(could_have_it)
}

/// A consent to delete, purge or retire one resource reads as if a destroy took only that.
pub(super) fn warn_of_wider_destroy(question: &Question, draft: &mut Draft) {
    let decisions = [Decision::Delete, Decision::Purge, Decision::Absent];
    let mut named: Vec<&ResourceId> =
        decisions.iter().flat_map(|&decision| question.asked.ids(decision)).collect();
    let retired = question.absent.iter().filter(|template| template.is_asked);
    named.extend(retired.flat_map(|template| template.outline.named()).map(|(id, _)| id));
    // In a clean-up the user has picked every delete.
    let is_clean_up = question.workloads.iter().all(|workload| workload.leftovers.is_some());
    if !question.destroy || named.is_empty() || is_clean_up {
        return;
    }
    let deletes = draft.changes.iter().filter(|change| {
        change.runs() && change.removal.as_ref().is_some_and(|it| it.how != How::AlreadyGone)
    });
    let ids = deletes.filter_map(|change| change.id.known());
    let others = ids.filter(|id| !named.iter().any(|it| it.covers(id))).count();
    if others > 0 {
        draft.warnings.push(Warning::ConsentNarrowsNothing { others });
    }
}

/// The ids of a list that was given as one: joined, they still have the form of an id.
fn listed_in(id: &ResourceId) -> Vec<ResourceId> {
    let parts = id.as_str().split(|c: char| c == ',' || c == ';' || c.is_whitespace());
    let ids: Vec<ResourceId> = parts.filter_map(|part| part.parse().ok()).collect();
    if ids.len() > 1 { ids } else { Vec::new() }
}

fn is_known(question: &Question, draft: &Draft, id: &ResourceId) -> bool {
    let mut records = question.workloads.iter().map(|workload| &workload.record);
    records.any(|record| record.entries.contains_key(id) || record.released.contains_key(id))
        || draft.changes.iter().any(|change| change.id.known() == Some(id))
}
