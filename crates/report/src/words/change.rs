//! Why a plan does what it does to a resource.

use armplan_format::{Ending, Origin};
use armplan_reason::{Basis, Departure, Detached, Fate, Keeping, Reason, RemovalNote, WriteReason};
use armplan_resource::{ResourceId, types};

use super::{disowned, grounds};

/// The reason for a change, as a clause that follows the resource's name.
pub fn reason(reason: &Reason) -> String {
    match reason {
        Reason::Declared { why, maybe: false } => write_reason(*why).into(),
        Reason::Declared { why, maybe: true } => {
            format!("{}, if its condition turns out true", write_reason(*why))
        }
        Reason::Referenced => "only referenced; it is never changed or deleted".into(),
        Reason::Mentioned(why) => format!("{}; it is never changed or deleted", keeping(why)),
        Reason::StillNeeded(Keeping::ListedBy(name)) => format!("now declared as a part of {name}"),
        Reason::StillNeeded(why) => format!("no longer declared, but kept: {}", keeping(why)),
        Reason::Included => "you included it in the delete of what holds it".into(),
        Reason::Leaves { departure: why, fate } => {
            let why = departure(why);
            match fate {
                Fate::Deleted => why,
                Fate::AlreadyGone => format!("{why}; it is already gone"),
                Fate::GoesWith(holder) => format!("{why}; it goes with {}", holder.full_name()),
                Fate::Stays(stays) => format!("{why}; it stays in Azure: {}", detached(stays)),
            }
        }
    }
}

fn write_reason(why: WriteReason) -> &'static str {
    match why {
        WriteReason::Declared => "declared in the template",
        WriteReason::Absent => "it does not exist yet",
        WriteReason::NameUnknown => {
            "its name is known only during the deployment; it may exist already"
        }
        WriteReason::Unmanaged => {
            "an extension's resource: it is deployed, but never read or deleted by armplan"
        }
        WriteReason::NothingToCompare => "it cannot be read, and no earlier template is known",
        WriteReason::ReadFailed => "it could not be read, so it may be created or changed",
        WriteReason::BeingDeleted => "Azure is deleting it",
        WriteReason::Changed => "the template changes it",
        WriteReason::Drifted => "drift: it was changed in Azure since the last apply",
        WriteReason::Pending => "it takes values that are known only during the deployment",
        WriteReason::LastWriteFailed => "its last write failed",
        WriteReason::DropsChildren => "its PUT removes children that it does not list",
        WriteReason::Incomparable => "no change can be seen, but some values cannot be compared",
        WriteReason::SameAsAzure => "it is as the template says",
        WriteReason::SameAsLastApplied => {
            "it cannot be read; compared with the last template, it is the same"
        }
        WriteReason::SameAsOlder => "the same as in the older template",
        WriteReason::LeftAsItIs => "it exists, so `@onlyIfNotExists` leaves it as it is",
    }
}

pub(super) fn keeping(why: &Keeping) -> String {
    match why {
        Keeping::Referenced => "the template references it".into(),
        Keeping::ReferencedAt(place) => format!("another template references it, at {place}"),
        Keeping::MentionedBy(name) => format!("{name} refers to it"),
        Keeping::ListedBy(name) => format!("{name} lists it"),
        Keeping::Holds(id) => format!("it holds {}, which the template needs", id.full_name()),
    }
}

fn departure(why: &Departure) -> String {
    match why {
        Departure::Removed => "removed from the template".into(),
        Departure::Unseen => "not in the part of the template that could be read".into(),
        Departure::Renamed => {
            "removed from the template, whose declaration no longer gives this name".into()
        }
        Departure::ConditionFalse => "condition is now false".into(),
        Departure::Destroyed => "the workload is being destroyed".into(),
        Departure::TemplateRemoved => "its template was removed".into(),
        Departure::Ended(Ending::StageRemoved(path)) => {
            format!("its parameter file {path} was removed")
        }
        Departure::Ended(Ending::Continued(path)) => {
            format!("the workload that now deploys {path} does not declare it")
        }
        Departure::Ended(Ending::TemplateStays(_)) => {
            "its workload has no template any more".into()
        }
        Departure::Ended(Ending::Uncommitted(_)) => {
            "the head commit no longer has its workload".into()
        }
        Departure::Retargeted { to } => format!("its workload is now deployed to {to}"),
        Departure::StackEmptied => "the stack is empty once its resources are gone".into(),
        Departure::DeclaredAbsent => "declared as absent".into(),
        Departure::LeftBehind => "it is part of what you picked as left behind".into(),
        Departure::Remains => "it is soft-deleted, and you asked for a purge".into(),
        Departure::Unlisted { parent } => {
            format!("{parent} does not list it, so its PUT deletes it")
        }
        Departure::MadeFor { machine } => format!("Azure made it for {}", machine.name()),
    }
}

fn detached(why: &Detached) -> String {
    match why {
        Detached::DeclaredElsewhere(path) => format!("{path} declares it"),
        Detached::Protected => "it is protected".into(),
        Detached::Chosen => "you chose to detach it".into(),
        Detached::ChosenEarlier => "you chose to detach it while it was still declared".into(),
        Detached::PartOf(id) => format!("it is a part of {}, which you keep", id.full_name()),
        Detached::TypeRule(rule) => (*rule).into(),
        Detached::OnlyIntended => {
            "the workload meant to write it, but nothing shows that it did".into()
        }
        Detached::Disowned(why) => disowned(why).into(),
        Detached::Adopted => "it was there before the workload first wrote it".into(),
        Detached::Undeletable(id) => undeletable(id),
    }
}

/// The type's own advice, which may be a command that does delete it.
fn undeletable(id: &ResourceId) -> String {
    const USUAL: &str = "Azure has no DELETE for this type; it goes only with {parent}";
    let parent = id.parent().map(|parent| parent.name().to_owned()).unwrap_or_default();
    let advice = types::of(id).rules.undeletable.as_deref().unwrap_or(USUAL);
    advice.replace("{parent}", &shell_word(&parent)).replace("{name}", &shell_word(id.name()))
}

/// A name as one word of a command that the user may paste.
fn shell_word(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return name.to_owned();
    }
    format!("'{}'", name.replace('\'', r"'\''"))
}

/// Why a resource is taken to be the workload's.
pub fn basis(basis: &Basis) -> String {
    match basis {
        Basis::Record { workload, origin } => {
            let finding = match origin {
                Origin::Created => "absent before its first write",
                Origin::Adopted => "present before its first write",
                Origin::Unknown => "written by it, but perhaps not first",
            };
            format!("the record of `{workload}`: {finding}")
        }
        Basis::Remade { workload } => {
            format!("the record of `{workload}` has an earlier resource of this id")
        }
        Basis::Intended { workload } => {
            format!("the record of `{workload}` has it as intended only")
        }
        Basis::Evidence { grounds: evidence, older: true } => {
            format!("{}, but that did not make what is there now", grounds(evidence))
        }
        Basis::Evidence { grounds: evidence, older: false } => {
            format!("{}; that does not show who created it", grounds(evidence))
        }
        Basis::NamedStack => "you named this stack".into(),
        Basis::NamedOutright => "you named it outright".into(),
        Basis::Picked => "you picked it; that does not show who created it".into(),
        Basis::ListedInline => "the workload's last template had it".into(),
        Basis::DiskOf(machine) => {
            format!("{} names it as a disk that was made with it", machine.name())
        }
        Basis::Nothing => "none: the workload did not make it".into(),
    }
}

/// A sentence about what a delete leaves behind.
pub fn removal_note(note: &RemovalNote) -> String {
    match note {
        RemovalNote::PolicyMayDeny { policy, doubt } => {
            super::policy::cannot_tell(policy, "denyAction", doubt)
        }
        RemovalNote::SoftDeleted { kept } => {
            format!("It is soft-deleted: kept for {kept}. It is purged only on request.")
        }
        RemovalNote::Unpurgeable { kept } => {
            format!("It is soft-deleted: kept for {kept}. Its purge protection forbids a purge.")
        }
        RemovalNote::Purged => "It is purged too, and cannot be restored.".into(),
        RemovalNote::ConsentSpent => "The consent in the decisions file was for an earlier \
                                      resource of this name, and does not count. Remove it."
            .into(),
        RemovalNote::BehindAccepted => "These files may lack someone's work that declares it. \
                                        Accepting this input lifts that hold too."
            .into(),
        RemovalNote::RemainsPurged => {
            "Its soft-deleted remains are purged, and cannot be restored.".into()
        }
        RemovalNote::BlobLeft { uri } => {
            format!("Its disk {uri} is a blob, and is left in the storage account.")
        }
    }
}

/// Why the id of a resource is not shown, although the template has all that it needs.
pub const NAME_IS_SECRET: &str = "its name is made from a secret";

/// Why a value that a template reads from a resource is not known, although Azure has answered.
pub const SECRET_IN_AZURE: &str = "a secret that is read from Azure";
