//! Why a delete does not run, and what would let it.

use armplan_format::{self as format, Decision, Remedy};
use armplan_reason::{Blocker, Owner, Risk};
use armplan_resource::ResourceId;

use super::change::keeping;
use super::{doubt, first_of, lock, unread};

const NAMES_SHOWN: usize = 5;

/// What stands in the way of deleting `deleted`, as a plan shows it.
pub fn blocker(blocker: &Blocker, deleted: &ResourceId) -> format::Blocker {
    if let Blocker::OfHolder { holder, blocker } = blocker {
        return self::blocker(blocker, holder);
    }
    let (decision, ids) = decision_and_ids(blocker, deleted);
    let mut remedies = other_remedies(blocker);
    if let Some(decision) = decision {
        remedies.insert(0, Remedy::Decide { decision, ids: ids.clone() });
    }
    format::Blocker {
        kind: blocker.kind(),
        code: <&str>::from(blocker).into(),
        message: message(blocker),
        ids,
        remedy: decision,
        remedies,
    }
}

fn message(blocker: &Blocker) -> String {
    match blocker {
        Blocker::Incomplete => "The plan is incomplete: the missing part could declare it.".into(),
        Blocker::OfHolder { blocker, .. } => message(blocker),
        Blocker::NoDelete => "Deletes are switched off.".into(),
        Blocker::Unsettled => "A resource whose name is not known yet could be this one. It is \
                               deleted only once the deployment has succeeded without writing it."
            .into(),
        Blocker::MayBeReferenced => "The template references a resource whose name is not known \
                                     yet, and that could be this one."
            .into(),
        Blocker::MayBeDeclaredElsewhere { path } => {
            format!("{path} cannot be evaluated whole, and could declare it. Mend that file.")
        }
        Blocker::Doubted(why) => needs_consent(doubt(why)),
        Blocker::UnknownOrigin(Risk::IsGroup) => {
            needs_consent("nothing shows who created it, and it is a group")
        }
        Blocker::UnknownOrigin(Risk::HoldsData) => {
            needs_consent("nothing shows who created it, and it holds data")
        }
        Blocker::OtherEntryFile { file } => format!(
            "The workload got it from another file or other parameters ({file}). If this template \
             replaces that, say so; if not, use another workload name."
        ),
        Blocker::Unreadable(cause) => format!("It could not be read: {}", unread(cause)),
        Blocker::ContentsUnreadable(cause) => format!(
            "What it holds could not be listed: {}. Include it to delete it with whatever it \
             holds.",
            unread(cause)
        ),
        Blocker::RemainsUnreadable(cause) => {
            format!("Its remains could not be read: {}", unread(cause))
        }
        Blocker::ForeignContents(ids) => {
            let (mut names, more) = first_of(ids.iter().map(ResourceId::full_name), NAMES_SHOWN);
            if more > 0 {
                names += &format!(", {more} more");
            }
            format!("It would take along what someone else made: {names}.")
        }
        Blocker::HoldsProtected { id } => {
            format!("It holds {}, which is protected.", id.full_name())
        }
        Blocker::HoldsDetached { id } => {
            format!("It holds {}, which you chose to detach and so to keep.", id.full_name())
        }
        Blocker::OtherOwner { owner: other, held } => {
            let subject = match held {
                Some(id) => format!("It holds {}, which", id.full_name()),
                None => "It".into(),
            };
            format!(
                "{subject} also belongs to {}. Detach it here, or include it to delete it all the \
                 same.",
                owner(other)
            )
        }
        Blocker::Locked(by) => format!("It is locked by {}. Remove that lock first.", lock(by)),
        Blocker::Denied { name, .. } => {
            format!("The deny assignment `{name}` forbids deleting it.")
        }
        Blocker::InlineKept { parent } => format!("It is to be kept. List it in {parent} again."),
        Blocker::InlineNeeded { parent, why } => {
            format!("It must stay: {}. List it in {parent} again.", keeping(why))
        }
        Blocker::InlineUnknown { parent } => format!(
            "Some names that {parent} lists are not known yet, so it may or may not be deleted."
        ),
        Blocker::InlineForeign { parent } => {
            format!("Someone else made it. List it in {parent}, or include it in the delete.")
        }
        Blocker::DragsNeeded { id } => format!(
            "It would take along {}, which must stay: its `deleteOption` is `Delete`.",
            id.name()
        ),
        Blocker::DragsBlocked { id } => {
            format!("It would take along {}, which is held or blocked.", id.name())
        }
        Blocker::HoldsBlocked { id } => {
            format!("{} lies in it, and is held or blocked.", id.full_name())
        }
        Blocker::FollowsBlocked { id } => {
            format!("{} must go before it, and is held or blocked.", id.full_name())
        }
        Blocker::GuardsBlocked { id } => {
            format!("It guards {}, which is held or blocked.", id.full_name())
        }
    }
}

fn needs_consent(why: &str) -> String {
    format!("Deleting it needs your consent by name: {why}.")
}

fn owner(owner: &Owner) -> String {
    match owner {
        Owner::Workload { name, scope } => format!("the workload `{name}` in {scope}"),
        Owner::RecordOf { workload } => format!("the workload `{workload}`, whose record it holds"),
        Owner::Stack(id) => format!("the stack {id}"),
        Owner::Deployment(id) => format!("the deployment {id}"),
    }
}

/// The resources that a blocker is about, and the decision about each that lifts it, if one does.
fn decision_and_ids(
    blocker: &Blocker,
    deleted: &ResourceId,
) -> (Option<Decision>, Vec<ResourceId>) {
    let lifted_by = |decision, id: &ResourceId| (Some(decision), vec![id.clone()]);
    match blocker {
        Blocker::MayBeReferenced
        | Blocker::MayBeDeclaredElsewhere { .. }
        | Blocker::Doubted(_)
        | Blocker::UnknownOrigin(_)
        | Blocker::OtherEntryFile { .. }
        | Blocker::InlineUnknown { .. } => lifted_by(Decision::Delete, deleted),
        Blocker::ContentsUnreadable(_) | Blocker::InlineForeign { .. } => {
            lifted_by(Decision::Include, deleted)
        }
        Blocker::ForeignContents(ids) => (Some(Decision::Include), ids.clone()),
        Blocker::OtherOwner { held, .. } => {
            lifted_by(Decision::Include, held.as_ref().unwrap_or(deleted))
        }
        Blocker::HoldsProtected { id } => lifted_by(Decision::Unprotect, id),
        Blocker::OfHolder { holder, blocker } => decision_and_ids(blocker, holder),
        Blocker::Locked(lock) => (None, vec![lock.id.clone()]),
        Blocker::Denied { id, .. }
        | Blocker::HoldsDetached { id }
        | Blocker::DragsNeeded { id }
        | Blocker::DragsBlocked { id }
        | Blocker::HoldsBlocked { id }
        | Blocker::FollowsBlocked { id }
        | Blocker::GuardsBlocked { id } => (None, vec![id.clone()]),
        Blocker::Incomplete
        | Blocker::NoDelete
        | Blocker::Unsettled
        | Blocker::Unreadable(_)
        | Blocker::RemainsUnreadable(_)
        | Blocker::InlineKept { .. }
        | Blocker::InlineNeeded { .. } => (None, Vec::new()),
    }
}

/// The ways to lift a blocker that are no decision about single resources.
fn other_remedies(blocker: &Blocker) -> Vec<Remedy> {
    match blocker {
        Blocker::NoDelete => vec![Remedy::AllowDeletes],
        Blocker::OtherEntryFile { .. } => {
            vec![Remedy::AcceptOtherFile, Remedy::NameWorkload { suggestion: None }]
        }
        _ => Vec::new(),
    }
}
