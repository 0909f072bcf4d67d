//! Our own caution: deletes that wait because we do not know enough, or the input is in doubt.

use armplan_format::How;
use armplan_reason::{Blocker, RemovalNote};
use armplan_resource::{Pattern, ResourceId, types};

use super::inline::InlineList;
use super::{Candidate, Removals};
use crate::{Entry, IfUnchanged, Loss, Outline, Seen, Workload};

impl Removals<'_> {
    /// Holds a delete for whatever could make it wrong, and is not known.
    pub(super) fn hold_for_ignorance(&self, candidate: &mut Candidate) {
        let id = candidate.id.clone();
        let could_be = |pattern: &&Pattern| pattern.could_be(&id) || pattern.could_lie_in(&id);
        if !self.draft.complete {
            candidate.block(Blocker::Incomplete);
        }
        if self.question.consents.no_delete {
            candidate.block(Blocker::NoDelete);
        }
        if let Some(Seen::Failed(cause)) = candidate.seen {
            candidate.block(Blocker::Unreadable(cause.clone()));
        }
        if candidate.how == How::Request && self.kept.unnamed.iter().any(could_be) {
            candidate.block(Blocker::Unsettled { may_be_replaced: false });
        }
        if self.kept.unnamed_references.iter().any(could_be) && !self.is_named(&id) {
            candidate.block(Blocker::MayBeReferenced);
        }
        if let Some(other) = self.question.bystanders.iter().find(|it| it.could_declare(&id))
            && !self.is_named(&id)
        {
            candidate.block(Blocker::MayBeDeclaredElsewhere { path: other.path.clone() });
        }
    }

    /// Holds a delete if the files that are planned are not the next version of those that `entry`
    /// was made from. That is its own entry, or its parent's.
    pub(super) fn hold_for_other_input(&self, candidate: &mut Candidate, entry: &Entry) {
        if !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let workload = &self.draft.workloads[candidate.workload];
        let sharer = workload.other_inputs.first().filter(|_| entry.is_shared).map(|(_, it)| it);
        if let Some(other) = workload.other_input_of(entry).or(sharer) {
            let (workload, other) = (workload.given.name.clone(), other.clone());
            let in_destroy = self.question.destroy;
            candidate.block(Blocker::OtherEntryFile { workload, other, in_destroy });
        } else if !self.question.consents.accept_other_file
            && let Some(blocker) = self.leaves_with_no_edit(&workload.given, &candidate.id)
        {
            candidate.block(blocker);
        }
        if let Some(ending) = workload.given.ending.as_ref().filter(|it| it.is_in_doubt())
            && !(self.question.consents.accept_other_file || self.question.destroy)
        {
            candidate.block(Blocker::EndInDoubt(ending.clone()));
        }
        if let Some(blocker) = self.may_be_behind(&workload.given, entry, candidate) {
            if self.question.consents.accept_other_file {
                candidate.notes.push(RemovalNote::BehindAccepted);
            } else {
                candidate.block(blocker);
            }
        }
        // Removing the only resource leaves a file empty too.
        let gives_nothing = |wanted: &Outline| {
            workload.record.entries.len() > 1 && !wanted.has_declaration(&entry.declaration)
        };
        if workload.given.has_blank_file
            && !entry.beside_blank_file
            && (candidate.how == How::ByPut
                || workload.given.wanted.as_deref().is_some_and(gives_nothing))
        {
            candidate.block(Blocker::BlankTemplate);
        }
        if self.kept.survivors.has_blank_heir(&workload.given) && !entry.beside_blank_file {
            candidate.block(Blocker::BlankTemplate);
        }
    }

    /// What, other than the files, may have taken a resource out of its template.
    pub(super) fn leaves_with_no_edit(
        &self,
        workload: &Workload,
        id: &ResourceId,
    ) -> Option<Blocker> {
        if let Some(earlier) = kept_in_earlier_surroundings(workload, id) {
            let (changed, in_destroy) = (earlier.changed.clone(), self.question.destroy);
            return Some(Blocker::OtherSurroundings { changed, in_destroy });
        }
        let resting = workload.resting_on_azure.as_ref().filter(|it| it.ids.contains(id))?;
        Some(Blocker::RestsOnAzure { read: resting.read.clone() })
    }

    /// Why the files may lack a resource that nobody has removed from them.
    fn may_be_behind(
        &self,
        workload: &Workload,
        entry: &Entry,
        candidate: &Candidate,
    ) -> Option<Blocker> {
        let Candidate { id, departure, .. } = candidate;
        let later = (workload.revision.later_commit(entry))
            .or_else(|| workload.revision.later_commit_elsewhere(entry, id, departure));
        if let Some(commit) = workload.lacking_commit(entry).or(later) {
            return Some(Blocker::FromOtherCommit { commit: commit.id.clone() });
        }
        if let Some(lossy) = workload.revision.dropping_merge(entry, id.name(), departure) {
            return Some(match lossy.loss {
                Loss::Merge => Blocker::DroppedInMerge { merge: lossy.commit.clone() },
                Loss::UndoneLater => Blocker::PutBackLater { commit: lossy.commit.clone() },
                Loss::Conflict => Blocker::DroppedInConflict { commit: lossy.commit.clone() },
            });
        }
        if let Some(merge) = workload.revision.unwitting_merge(entry, id) {
            return Some(Blocker::UnseenInMerge { merge: merge.into() });
        }
        if let Some(path) = workload.revision.put_back.clone().filter(|_| !self.question.destroy) {
            return Some(Blocker::PutBack { path });
        }
        if let Some(commit) = workload.revision.put_back_elsewhere(entry)
            && !self.question.destroy
        {
            return Some(Blocker::FromUncommitted { commit: commit.id.clone() });
        }
        let blocker = if let Some(commit) = workload.revision.uncommitted_elsewhere(entry, id) {
            Blocker::FromUncommitted { commit: commit.id.clone() }
        } else if workload.revision.is_shelved(entry, id) {
            Blocker::Shelved
        } else if workload.revision.cannot_date(entry) {
            Blocker::FromOutsideGit
        } else if let Some(why) = workload.revision.refusal.clone() {
            candidate.holds_data.then_some(Blocker::GitRefuses(why))?
        } else {
            // Shallow clones are the habit of pipelines, so only data is held for one.
            let commit =
                workload.revision.untraced_commit(entry).filter(|_| candidate.holds_data)?;
            Blocker::FromUnfetched { commit: commit.id.clone() }
        };
        // This goes through the whole older template, so it comes last.
        let was_removed = workload.older.as_ref().is_some_and(|older| could_keep(older, id));
        (!was_removed && !self.question.destroy).then_some(blocker)
    }

    /// Whoever names a group to destroy a subscription's template may think that only this group
    /// goes. A group that the apply was given too is a habit, and no such sign.
    pub(super) fn hold_outside_given_group(&self, candidate: &mut Candidate) {
        let workload = &self.question.workloads[candidate.workload];
        let Some(group) = workload.ignored_group().filter(|_| self.question.destroy) else {
            return;
        };
        let then = candidate.entry.made_from.as_ref().and_then(|it| it.ignored_group.as_deref());
        let lies_in_it =
            candidate.id.resource_group().is_some_and(|own| own.eq_ignore_ascii_case(group));
        if candidate.deletes()
            && then.is_some_and(|then| !then.eq_ignore_ascii_case(group))
            && !lies_in_it
            && !self.is_named(&candidate.id)
        {
            candidate.block(Blocker::OutsideGroup { group: group.into() });
        }
    }

    /// Whoever names a deployment to destroy may think that only its resources go.
    pub(super) fn hold_beside_evidence(&self, candidate: &mut Candidate) {
        if let Some(evidence) = &self.question.workloads[candidate.workload].unrelated_evidence
            && candidate.deletes()
            && candidate.entry.ownership.is_written()
            && !self.is_named(&candidate.id)
        {
            candidate.block(Blocker::BesideEvidence { evidence: evidence.clone() });
        }
    }
}

fn kept_in_earlier_surroundings<'a>(
    workload: &'a Workload,
    id: &ResourceId,
) -> Option<&'a IfUnchanged> {
    let today = workload.wanted.as_deref().or(workload.older.as_deref())?;
    workload.if_unchanged.iter().map(AsRef::as_ref).find(|earlier: &&IfUnchanged| {
        // A name that only the deployment tells could be this one in any surroundings.
        if today.unnamed().any(|declared| declared.pattern.could_be(id)) {
            earlier.outline.named().any(|(other, _)| other == id)
        } else {
            could_keep(&earlier.outline, id)
        }
    })
}

/// Whether an outline has `id` or may have it, as a resource or in its parent's array.
pub(super) fn could_keep(outline: &Outline, id: &ResourceId) -> bool {
    let could_list = |parent: &ResourceId, body| {
        let rules = types::of(parent).rules.inline.iter();
        let mut own = rules.filter(|rule| {
            format!("{parent}/{}/{}", rule.property, id.name()).eq_ignore_ascii_case(id.as_str())
        });
        own.any(|rule| InlineList::of(body, &rule.property).may_have(id.name()))
    };
    let mut holders = outline.named().filter(|(other, _)| other.covers(id));
    !outline.is_complete()
        || outline.unnamed().any(|declared| declared.pattern.could_be(id))
        || holders.any(|(holder, it)| holder == id || could_list(holder, &it.body))
}
