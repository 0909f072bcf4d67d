//! What would let a delete run that has a blocker.

use armplan_format::{Decision, Decisions, Remedy};
use armplan_reason::{Blocker, Hold, OtherInput};
use armplan_resource::ResourceId;

/// The resources that a blocker is about, and the decision about each that lifts it, if one does.
pub(super) fn decision_and_ids(
    blocker: &Blocker,
    deleted: &ResourceId,
) -> (Option<Decision>, Vec<ResourceId>) {
    let lifted_by = |decision, id: &ResourceId| (Some(decision), vec![id.clone()]);
    match blocker {
        Blocker::MayBeReferenced
        | Blocker::OtherSurroundings { .. }
        | Blocker::FromOtherCommit { .. }
        | Blocker::FromUnfetched { .. }
        | Blocker::GitRefuses(_)
        | Blocker::FromUncommitted { .. }
        | Blocker::Shelved
        | Blocker::FromOutsideGit
        | Blocker::DroppedInMerge { .. }
        | Blocker::DroppedInConflict { .. }
        | Blocker::PutBackLater { .. }
        | Blocker::UnseenInMerge { .. }
        | Blocker::PutBack { .. }
        | Blocker::StillNamed { .. }
        | Blocker::HeldEarlier(_)
        | Blocker::BlankTemplate
        | Blocker::DeclaredTwice { .. }
        | Blocker::MayBeMeant { .. }
        | Blocker::NotFound { .. }
        | Blocker::RepeatedKey(_)
        | Blocker::Mistyped(_)
        | Blocker::NewlyNamedBy { .. }
        | Blocker::EndInDoubt(_)
        | Blocker::RestsOnAzure { .. }
        | Blocker::Namesake { .. }
        | Blocker::InProtected { .. }
        | Blocker::InDetached { .. }
        | Blocker::InHandedOver { .. }
        | Blocker::UsedByKept { .. }
        | Blocker::Replaced { .. }
        | Blocker::MayBeDeclaredElsewhere { .. }
        | Blocker::Doubted(_)
        | Blocker::UnknownOrigin { .. }
        | Blocker::NamedLate { .. }
        | Blocker::SeemsMoved { .. }
        | Blocker::MovedBehindCondition(_)
        | Blocker::InDoubtedAdopted { .. }
        | Blocker::KeptInCommit { .. }
        | Blocker::KeptElsewhere { .. }
        | Blocker::Shifted { .. }
        | Blocker::UsedByWorkload { .. }
        | Blocker::OnlyPicked(_)
        | Blocker::OtherEntryFile { .. }
        | Blocker::OutsideGroup { .. }
        | Blocker::BesideEvidence { .. }
        | Blocker::SecondName { .. }
        | Blocker::InlineMisplaced { .. }
        | Blocker::InlineApart { .. }
        | Blocker::Unsettled { may_be_replaced: true }
        | Blocker::InlineUnknown { .. } => lifted_by(Decision::Delete, deleted),
        Blocker::ContentsUnreadable(_) | Blocker::InlineForeign { .. } => {
            lifted_by(Decision::Include, deleted)
        }
        Blocker::ForeignContents { ids, .. } => (Some(Decision::Include), ids.clone()),
        Blocker::OtherOwner { held, .. } | Blocker::KeptByOther { held, .. } => {
            lifted_by(Decision::Include, held.as_ref().unwrap_or(deleted))
        }
        Blocker::UsersGoLater(ids) => (Some(Decision::DeleteFirst), ids.clone()),
        Blocker::InReplaced { id } | Blocker::UsesReplaced { id } => {
            lifted_by(Decision::Delete, id)
        }
        Blocker::HoldsProtected { id } => lifted_by(Decision::Unprotect, id),
        Blocker::OfHolder { holder, blocker } => decision_and_ids(blocker, holder),
        Blocker::Locked(lock) => (None, vec![lock.id.clone()]),
        Blocker::DeniedByPolicy { member, .. } => (None, member.iter().cloned().collect()),
        Blocker::Denied { id, .. }
        | Blocker::UsedBy { id }
        | Blocker::HoldsDetached { id }
        | Blocker::DragsNeeded { id }
        | Blocker::DragsBlocked { id }
        | Blocker::HoldsBlocked { id }
        | Blocker::FollowsBlocked { id }
        | Blocker::GuardsBlocked { id } => (None, vec![id.clone()]),
        Blocker::Incomplete
        | Blocker::NoDelete
        | Blocker::Unsettled { may_be_replaced: false }
        | Blocker::Unreadable(_)
        | Blocker::RemainsUnreadable(_)
        | Blocker::NotIdle
        | Blocker::ReferencedBy { .. }
        | Blocker::PurgeProtected
        | Blocker::InlineKept { .. }
        | Blocker::InlineNeeded { .. } => (None, Vec::new()),
    }
}

/// The ways to lift a blocker that are no decision about single resources.
pub(super) fn other_remedies(blocker: &Blocker, deleted: &ResourceId) -> Vec<Remedy> {
    match blocker {
        Blocker::ForeignContents { ids, .. } if ids.len() > 1 => {
            vec![Remedy::IncludeContents {
                id: deleted.clone(),
                shown: Decisions::fingerprint(ids),
            }]
        }
        Blocker::NoDelete => vec![Remedy::AllowDeletes],
        Blocker::OtherOwner { held: None, .. } => vec![Remedy::decide(Decision::Detach, deleted)],
        Blocker::FromOtherCommit { .. }
        | Blocker::FromUnfetched { .. }
        | Blocker::GitRefuses(_)
        | Blocker::FromUncommitted { .. }
        | Blocker::Shelved
        | Blocker::FromOutsideGit
        | Blocker::DroppedInMerge { .. }
        | Blocker::DroppedInConflict { .. }
        | Blocker::PutBackLater { .. }
        | Blocker::UnseenInMerge { .. }
        | Blocker::PutBack { .. }
        | Blocker::OtherSurroundings { .. }
        | Blocker::EndInDoubt(_)
        | Blocker::RestsOnAzure { .. }
        | Blocker::Namesake { .. }
        | Blocker::HeldEarlier(Hold::Accepted | Hold::OtherInput | Hold::LostInMerge)
        | Blocker::OtherEntryFile { in_destroy: true, .. } => vec![Remedy::AcceptOtherFile],
        Blocker::OtherEntryFile { workload, other, .. } => other_input_remedies(workload, other),
        _ => Vec::new(),
    }
}

/// The two ways out: it is the same workload after all, or it gets a name of its own.
pub(super) fn other_input_remedies(workload: &str, other: &OtherInput) -> Vec<Remedy> {
    let word = other.suggestion.as_ref().filter(|word| *word != workload);
    let suggestion = word.map(|word| format!("{workload}-{word}"));
    vec![Remedy::NameWorkload { suggestion }, Remedy::AcceptOtherFile]
}
