//! Our own caution: deletes that wait because we do not know enough, or the user must say.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_format::{BlockerKind, How, Origin};
use armplan_reason::{Blocker, Departure, Hold, RemovalNote, Risk};
use armplan_resource::{Pattern, ResourceId, types};
use armplan_syntax::Location;

use super::inline::InlineList;
use super::strays::{Stray, strays};
use super::{Candidate, Removals};
use crate::kept::Kept;
use crate::slips::could_mean;
use crate::{Bystander, Declared, Entry, IfFound, IfUnchanged, Outline, Question, Seen, Workload};

/// What looks wrong in a template, and could be why a resource seems to have left it.
#[derive(Default)]
pub(super) struct Slips<'a> {
    duplicates: Vec<&'a ResourceId>,
    repeating_modules: HashMap<&'a [String], &'a ResourceId>,
    shared_by_modules: Vec<(&'a ResourceId, &'a Declared)>,
    /// What it references, and neither declares nor finds in Azure. The read of a mistyped type is
    /// refused, so that counts too.
    absent_references: Vec<&'a ResourceId>,
    if_found: Option<&'a IfFound>,
    repeated_keys: Vec<Location>,
    strays: Vec<Stray<'a>>,
}

impl<'a> Slips<'a> {
    /// Those of a workload's own template or, where that is gone, of its heirs'. A reference may
    /// stand in any template of the plan, or in the one that is destroyed.
    fn of(workload: &'a Workload, question: &'a Question, kept: &Kept<'a>) -> Self {
        let mut slips = Self::default();
        for next in kept.survivors.heirs(workload).into_iter().chain([workload]) {
            slips.duplicates.extend(next.wanted.iter().flat_map(|wanted| wanted.duplicates()));
            slips
                .shared_by_modules
                .extend(next.wanted.iter().flat_map(|it| it.shared_by_modules()));
            slips.if_found = slips.if_found.or(next.if_found.as_deref());
            slips.repeated_keys.extend(next.repeated_keys.iter().cloned());
            slips.strays.extend(next.wanted.iter().flat_map(|wanted| strays(wanted)));
        }
        slips
            .repeating_modules
            .extend(workload.wanted.iter().flat_map(|it| it.repeating_modules()));
        let destroyed = workload.older.as_deref().filter(|_| question.destroy);
        slips.duplicates.extend(destroyed.iter().flat_map(|template| template.duplicates()));
        let is_declared =
            |id| kept.declares(id) || destroyed.is_some_and(|it| it.named().any(|it| it.0 == id));
        let templates = question.wanted().map(|(_, template)| template).chain(destroyed);
        for reference in templates.flat_map(|template| &template.references) {
            let (Some(id), Some(live)) = (&reference.id, question.live) else { continue };
            let seen = || live.resource(id, reference.api_version.as_deref());
            if !matches!(seen(), Seen::Present(_)) && !is_declared(id) {
                slips.absent_references.push(id);
            }
        }
        slips
    }
}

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
        if let Some(merge) = workload.revision.dropping_merge(entry, id.name(), departure) {
            return Some(Blocker::DroppedInMerge { merge: merge.into() });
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
        let blocker = if let Some(commit) = workload.revision.uncommitted_elsewhere(entry) {
            Blocker::FromUncommitted { commit: commit.id.clone() }
        } else if workload.revision.cannot_date(entry) {
            Blocker::FromOutsideGit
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

    /// A name that was pasted over another looks like a removal, and so does one that was mistyped
    /// as its resource became an `existing` one, or that of an optional resource. So does a key
    /// that is repeated, and a switch from making a resource to using it by name.
    pub(super) fn hold_for_slips(&self, candidate: &mut Candidate) {
        if !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let workload = &self.question.workloads[candidate.workload];
        let slips = self.slips[candidate.workload]
            .get_or_init(|| Slips::of(workload, self.question, self.kept));
        let own_type = candidate.id.resource_type();
        let of_its_type = slips.duplicates.iter().find(|id| id.is_type(&own_type));
        let in_its_module = slips.repeating_modules.get(candidate.entry.module.as_slice());
        // Modules do share a resource, but seldom a store, or one whose name used to vary.
        let took_its_place = |(id, declared): &&(&ResourceId, &Declared)| {
            id.is_type(&own_type)
                && ((candidate.holds_data && id.scope_kind().is_none())
                    || declared.declaration == candidate.entry.declaration)
        };
        let shared = slips.shared_by_modules.iter().find(took_its_place).map(|(id, _)| id);
        if let Some(&id) = of_its_type.or(in_its_module).or(shared) {
            candidate.block(Blocker::DeclaredTwice { id: id.clone() });
        }
        if let Some(&id) = slips.absent_references.iter().find(|id| could_mean(id, &candidate.id)) {
            candidate.block(Blocker::MayBeMeant { by: id.clone() });
        }
        if let Some(found) = slips.if_found.filter(|it| could_keep(&it.outline, &candidate.id)) {
            candidate.block(Blocker::NotFound { id: found.missing.clone() });
        }
        if !slips.repeated_keys.is_empty() {
            candidate.block(Blocker::RepeatedKey(slips.repeated_keys.clone()));
        }
        if !workload.mistyped_in.is_empty() {
            candidate.block(Blocker::Mistyped(workload.mistyped_in.clone()));
        }
        if let Some(parameter) = workload.new_texts.get(&candidate.id.name().to_lowercase()) {
            candidate.block(Blocker::NewlyNamedBy { parameter: parameter.clone() });
        }
        let has_it = |file: &&Rc<Bystander>| {
            file.could_declare(&candidate.id)
                || file.outline.named().any(|(id, _)| *id == candidate.id)
        };
        if let Some(file) = workload.moved_to.iter().find(has_it) {
            candidate.block(Blocker::SeemsMoved { path: file.path.clone() });
        }
        if let Some(stray) = slips.strays.iter().find(|it| it.could_be(&candidate.id)) {
            let (parent, key) = (stray.holder.id.name(), stray.key.into());
            candidate.block(Blocker::InlineMisplaced { parent, key });
        }
    }

    /// Comes after the contents are known, since those can make a delete lose data.
    pub(super) fn ask_for_consent(&mut self) {
        for index in self.indexes(Candidate::sends_request) {
            let candidate = &self.candidates[index];
            if self.is_named(&candidate.id) {
                continue;
            }
            let whatever_its_origin = (self.in_protected(candidate))
                .or_else(|| self.in_detached(candidate))
                .or_else(|| self.in_handed_over(candidate))
                .or_else(|| self.replacement(candidate));
            let may_lapse = self.question.live.is_none() && whatever_its_origin.is_none();
            let blocker = uncertain_ownership(candidate, may_lapse)
                .filter(
                    |it| !matches!(it, Blocker::OnlyPicked(None) if self.is_in_named(candidate)),
                )
                .or(whatever_its_origin)
                .or_else(|| self.may_have_been_there(candidate));
            let candidate = &mut self.candidates[index];
            match blocker {
                Some(blocker) => candidate.block(blocker),
                None if risk(candidate).is_some() => foretell_replacement(candidate),
                None => {}
            }
        }
    }

    /// A resource whose name only the deployment told was not looked for beforehand. Where Azure
    /// gives it no creation time either, it may be an older part of someone else's resource.
    fn may_have_been_there(&self, candidate: &Candidate) -> Option<Blocker> {
        let Candidate { id, entry, .. } = candidate;
        let holder = id.parent().filter(|parent| parent.scope_kind().is_none())?.top_level();
        let holders_entry = self.record_of(candidate).entries.get(&holder);
        let is_in_ours = holders_entry.is_some_and(|it| it.origin != Origin::Adopted);
        let was_unforeseen = entry.origin == Origin::Unknown
            && entry.grounds.is_none()
            && entry.ownership.is_written();
        (was_unforeseen && !is_in_ours).then_some(Blocker::NamedLate { holder })
    }

    /// Whether it lies in something that is deleted by the user's consent.
    fn is_in_named(&self, candidate: &Candidate) -> bool {
        candidate.id.ancestors().any(|id| self.deleting(&id).is_some() && self.is_named(&id))
    }

    /// Whoever protects a server or a group means the data in it too.
    fn in_protected(&self, candidate: &Candidate) -> Option<Blocker> {
        let id = candidate.id.ancestors().find(|holder| self.is_protected(holder))?;
        candidate.holds_data.then_some(Blocker::InProtected { id })
    }

    /// Whoever detaches a group may mean all that is in it, or only the group.
    fn in_detached(&self, candidate: &Candidate) -> Option<Blocker> {
        let id = candidate.id.ancestors().find(|holder| self.is_let_go_on_purpose(holder))?;
        candidate.holds_data.then_some(Blocker::InDetached { id })
    }

    /// Whoever switches from making an account to using it does not mean to empty it.
    fn in_handed_over(&self, candidate: &Candidate) -> Option<Blocker> {
        let is_used = |id: &ResourceId| {
            id.scope_kind().is_none() && self.handed_over(id, candidate).is_some()
        };
        let id = candidate.id.ancestors().filter(is_used).last()?;
        candidate.holds_data.then_some(Blocker::InHandedOver { id })
    }

    /// A new name for a group, or for something that holds data, loses all that is in it.
    fn replacement(&self, candidate: &Candidate) -> Option<Blocker> {
        // The hold for other input says more, and offers this consent too.
        let says_more = |it: &Blocker| {
            it.kind() == BlockerKind::OtherEntryFile
                && !matches!(
                    it,
                    Blocker::EndInDoubt(_)
                        | Blocker::OtherSurroundings { .. }
                        | Blocker::RestsOnAzure { .. }
                )
        };
        if candidate.blockers.iter().any(says_more) {
            return None;
        }
        let holders = candidate.id.ancestors().filter_map(|ancestor| self.deleting(&ancestor));
        let replaced: Vec<&Candidate> =
            holders.map(|index| &self.candidates[index]).filter(|it| is_replaced(it)).collect();
        // Consent for a resource covers its children, but that for a group not all the data in it.
        let outermost_resource = replaced.iter().rfind(|it| it.id.scope_kind().is_none());
        if is_replaced(candidate) && outermost_resource.is_none() {
            return Some(match (&candidate.successor, risk(candidate)) {
                (Some(by), Some(risk)) => Blocker::Replaced { by: by.clone(), risk },
                _ => Blocker::HeldEarlier(Hold::Replaced),
            });
        }
        let holder = outermost_resource.or(replaced.last())?;
        if self.is_named(&holder.id) {
            return None;
        }
        Some(Blocker::InReplaced { id: holder.id.clone() })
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
fn could_keep(outline: &Outline, id: &ResourceId) -> bool {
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

pub(super) fn is_replaced(candidate: &Candidate) -> bool {
    (candidate.successor.is_some() && risk(candidate).is_some())
        || candidate.entry.held == Some(Hold::Replaced)
}

/// What would be lost if a new resource took this one's place.
fn risk(candidate: &Candidate) -> Option<Risk> {
    if !candidate.holds_data {
        return candidate.knowledge.may_hold_state.then_some(Risk::MayHoldState);
    }
    Some(if candidate.id.scope_kind().is_some() { Risk::IsGroup } else { Risk::HoldsData })
}

/// A replacement whose name only the deployment tells is found only after that.
fn foretell_replacement(candidate: &mut Candidate) {
    for blocker in &mut candidate.blockers {
        if let Blocker::Unsettled { may_be_replaced } = blocker {
            *may_be_replaced = true;
        }
    }
}

fn uncertain_ownership(candidate: &Candidate, may_lapse: bool) -> Option<Blocker> {
    if let Some(doubt) = candidate.entry.ownership.doubt() {
        return Some(Blocker::Doubted(doubt.clone()));
    }
    let is_risky = candidate.entry.origin == Origin::Unknown && candidate.holds_data;
    let risk = risk(candidate).filter(|_| is_risky);
    if candidate.departure == Departure::LeftBehind {
        // A machine whose extension has failed may well be in service.
        let shows_its_users = candidate.knowledge.rules.idle_if.is_some();
        return (is_risky || !shows_its_users).then_some(Blocker::OnlyPicked(risk));
    }
    risk.map(|risk| Blocker::UnknownOrigin { risk, may_lapse })
}
