//! Why a delete does not run.

use armplan_format::{self as format, Decision, Ending, Remedy};
use armplan_reason::{Blocker, GitRefusal, Hold, Naming, Owner, Risk, Surrounding};
use armplan_resource::ResourceId;

use super::blocker_remedies::{decision_and_ids, other_remedies};
use super::change::keeping;
use super::other_input::{other_input, surrounding, what_is_read};
use super::{doubt, first_of, hold, lock, unread};

pub(super) const NAMES_SHOWN: usize = 5;

/// What stands in the way of deleting `deleted`, as a plan shows it.
pub fn blocker(blocker: &Blocker, deleted: &ResourceId) -> format::Blocker {
    if let Blocker::OfHolder { holder, blocker } = blocker {
        return self::blocker(blocker, holder);
    }
    let (decision, ids) = decision_and_ids(blocker, deleted);
    let mut remedies = other_remedies(blocker, deleted);
    if let Some(decision) = decision {
        remedies.push(Remedy::Decide { decision, ids: ids.clone() });
    }
    // What another stage has made since moved to a workload of its own must be let go of here. So
    // must what was held earlier, and is to stay.
    if let Blocker::OtherEntryFile { .. }
    | Blocker::OtherSurroundings { .. }
    | Blocker::EndInDoubt(_)
    | Blocker::RestsOnAzure { .. }
    | Blocker::StillNamed { .. }
    | Blocker::InHandedOver { .. }
    | Blocker::InDetached { .. }
    | Blocker::UsedByKept { .. }
    | Blocker::SecondName { .. }
    | Blocker::SeemsMoved { .. }
    | Blocker::InDoubtedAdopted { .. }
    | Blocker::KeptInCommit { .. }
    | Blocker::KeptElsewhere { .. }
    | Blocker::UsedByWorkload { .. }
    | Blocker::HeldEarlier(_) = blocker
    {
        remedies.push(Remedy::Decide { decision: Decision::Detach, ids: ids.clone() });
    }
    format::Blocker {
        kind: blocker.kind(),
        code: <&str>::from(blocker).into(),
        message: message(blocker, deleted),
        ids,
        // Released before `remedies`, which repeats it with `ids` as what to decide on.
        remedy: decision,
        remedies,
    }
}

/// The same for a child that its parent's PUT deletes. Detaching that would not keep it.
pub fn inline_blocker(why: &Blocker, child: &ResourceId) -> format::Blocker {
    let mut shown = blocker(why, child);
    shown.remedies.retain(|it| !matches!(it, Remedy::Decide { decision: Decision::Detach, .. }));
    shown
}

fn message(blocker: &Blocker, deleted: &ResourceId) -> String {
    let name = |id: &ResourceId| name_beside(id, deleted);
    let names = |ids: &[ResourceId]| listed(ids.iter().map(name));
    match blocker {
        Blocker::Incomplete => "The plan is incomplete: the missing part could declare it.".into(),
        Blocker::OfHolder { holder, blocker } => message(blocker, holder),
        Blocker::NoDelete => "Deletes are switched off.".into(),
        Blocker::Unsettled { may_be_replaced } => {
            let then = if *may_be_replaced {
                "If that gets another name and so replaces it, deleting it needs your consent by \
                 name."
            } else {
                "It is deleted only once the deployment has succeeded without writing it."
            };
            format!("A resource whose name is not known yet could be this one. {then}")
        }
        Blocker::MayBeReferenced => "The template references a resource whose name is not known \
                                     yet, and that could be this one."
            .into(),
        Blocker::MayBeDeclaredElsewhere { path } => {
            format!("{path} cannot be evaluated whole, and could declare it. Plan it to see why.")
        }
        Blocker::Doubted(why) => needs_consent(doubt(why)),
        Blocker::UnknownOrigin { risk, may_lapse } => unknown_origin(*risk, *may_lapse),
        Blocker::NamedLate { holder } => needs_consent(&format!(
            "only the deployment told its name, so it may have been in {} before the workload \
             wrote it",
            name(holder)
        )),
        Blocker::SeemsMoved { path } => needs_consent(&format!(
            "its declaration seems to have moved to {path}, which this template does not read"
        )),
        Blocker::MovedBehindCondition(condition) => needs_consent(&format!(
            "its declaration has moved, and is now switched off by the condition at {condition}"
        )),
        Blocker::Shifted { to } => needs_consent(&format!(
            "{} now gets its settings, so an earlier item seems to have left a loop that names its \
             copies by their index",
            name(to)
        )),
        Blocker::KeptInCommit { id } => needs_consent(&format!(
            "a commit has protected or detached {}, but in no decisions file that this plan reads. \
             That may have been lost in a merge or tidied away, or lie in another folder or branch",
            if id == deleted { "it".into() } else { name(id) }
        )),
        Blocker::KeptElsewhere { id } => needs_consent(&format!(
            "{id} is newly protected or detached, and may be the same resource in another stage"
        )),
        Blocker::InDoubtedAdopted { id } => needs_consent(&format!(
            "it lies in {}, which was there before and stays. That seems to be replaced, \
             mistyped, moved or still in use",
            name(id)
        )),
        Blocker::UsedByWorkload { workload } => needs_consent(&format!(
            "it holds data, and the template of the workload `{workload}` references it or what \
             it lies in"
        )),
        Blocker::OnlyPicked(None) => needs_consent("nothing shows that it is out of service"),
        Blocker::OnlyPicked(Some(Risk::IsGroup)) => {
            needs_consent("it is a group, and a list may not show all that lies in one")
        }
        Blocker::OnlyPicked(Some(Risk::HoldsData | Risk::MayHoldState)) => {
            needs_consent("it holds data, and nothing shows that nobody needs that")
        }
        Blocker::HeldEarlier(Hold::OtherInput) => needs_consent(
            "an earlier run held it, since that run's files, values or surroundings were not \
             those that it was made with",
        ),
        Blocker::HeldEarlier(Hold::InDetached) => {
            needs_consent("an earlier run held it because it was to detach what it lies in")
        }
        Blocker::HeldEarlier(why) => needs_consent(hold(*why)),
        Blocker::OtherEntryFile { other, .. } if other.is_one_of_several => format!(
            "The workload has the resources of several projects or stages, and got this one from \
             {}. Give the template and the parameters of the one that you mean, or say that all \
             may go.",
            other_input(other)
        ),
        Blocker::OtherEntryFile { other, in_destroy: true, .. } if other.differs_only_in_ids => {
            format!(
                "{} no longer gives all the names that the workload has, as it might not for \
                 another stage or person. If this destroy is to take this too, say so; if not, \
                 leave it or detach it.",
                other.file
            )
        }
        Blocker::OtherEntryFile { other, in_destroy: true, .. } => format!(
            "The workload got it from another file or other parameters ({}). If this destroy is to \
             take that too, say so; if it is another project's or stage's, leave it or detach it.",
            other_input(other)
        ),
        Blocker::OtherEntryFile { other, .. } if other.differs_only_in_ids => format!(
            "{} now gives its resources other names or another scope, as another project or stage \
             would. If the new ones replace the old, say so; if not, undo that or give it a \
             workload name of its own.",
            other.file
        ),
        Blocker::OtherEntryFile { other, .. } => format!(
            "The workload got it from another file or other parameters ({}). If this input \
             replaces that, say so; if it is another project or stage, give it a workload name of \
             its own. If the other input has a workload of its own by now, detach this.",
            other_input(other)
        ),
        Blocker::OtherSurroundings { changed, in_destroy: true } => format!(
            "This destroy may be aimed at another stage: its template lacks data that the workload \
             has, for a change in {}. Undo that, or say that this is meant.",
            listed(changed.iter().map(surrounding))
        ),
        Blocker::OtherSurroundings { changed, .. }
            if changed.iter().all(Surrounding::is_unnoted) =>
        {
            format!(
                "The template might keep it with another value for {}. Check that value, or say \
                 that this is meant. Another stage needs a workload name of its own.",
                listed(changed.iter().map(surrounding))
            )
        }
        Blocker::OtherSurroundings { changed, .. } => format!(
            "No edit removes it: the template would keep it, but for a change in {}. Undo that, or \
             say that this is meant. Another stage needs a workload name of its own.",
            listed(changed.iter().map(surrounding))
        ),
        Blocker::FromOtherCommit { commit } => format!(
            "It was applied from commit {commit:.10}, which these files do not include as far as \
             git can tell. Pull or merge that, then update submodules, other repositories and \
             generated templates. If it has been squashed into this branch, or you mean to go \
             back, say that this input replaces it."
        ),
        Blocker::FromUnfetched { commit } => format!(
            "It was applied from commit {commit:.10}, and this shallow clone cannot tell whether \
             it builds on that or never had it. Fetch all history, as with `fetch-depth: 0`, or \
             say that this input replaces that one."
        ),
        Blocker::GitRefuses(why) => format!(
            "Git cannot show whether this checkout is behind or has lost it: {}. Mend that, or say \
             that this input replaces the earlier one.",
            match why {
                GitRefusal::Fails => "`git status` fails in its repository",
                GitRefusal::PartialClone => "this partial clone lacks the files' earlier texts",
            }
        ),
        Blocker::FromUncommitted { commit } => format!(
            "It was applied from uncommitted changes on top of commit {commit:.10}, and no commit \
             is known to have removed it. Commit and merge those changes if that is still to do, \
             or say that this input replaces them."
        ),
        Blocker::Shelved => String::from(
            "It was applied from uncommitted changes, which a stash or another branch may have \
             now. Bring them back, or say that this input replaces them.",
        ),
        Blocker::FromOutsideGit => String::from(
            "It was applied from outside git, as from a build's artifact or the page, so this \
             checkout may only be behind. Pull, or say that this input replaces that one.",
        ),
        Blocker::DroppedInMerge { merge } => format!(
            "It may have been lost in resolving the merge {merge:.12}, as `git show \
             --remerge-diff` of that shows once it is committed. Put it back, or say that this \
             input replaces the earlier one."
        ),
        Blocker::DroppedInConflict { commit } => format!(
            "It may have been lost in a rebase or a revert: commit {commit:.10} takes out lines \
             that are newer than the change which it repeats or undoes. Put it back, or say that \
             this input replaces the earlier one."
        ),
        Blocker::PutBackLater { commit } => format!(
            "Its removal seems to be undone by the later commit {commit:.10}. Apply that one, or \
             say that this input replaces the earlier one."
        ),
        Blocker::UnseenInMerge { merge } => format!(
            "It may have been lost in the merge {merge:.12}: the edits that take it away were \
             made without the commit that deployed it. Put it back, or say that this input \
             replaces the earlier one."
        ),
        Blocker::PutBack { path } => format!(
            "Only commits are planned, but {path} has uncommitted changes that put back lines \
             which those remove. Commit the changes and plan them too, or say that the commits \
             are meant."
        ),
        Blocker::StillNamed { id, by } => {
            let what = if id == deleted { "it".into() } else { name(id) + ", which holds it" };
            needs_consent(&match by {
                Naming::Body(user) => format!("{user} still has the address of {what}"),
                Naming::Setting(user) => format!("{user} still has the name of {what}"),
                Naming::Output(output) => format!("the output `{output}` still names {what}"),
                Naming::Alias(other) => format!(
                    "{} ({}) may be another id for {what}",
                    other.full_name(),
                    other.resource_type()
                ),
                Naming::Secret => format!("a parameter still takes a secret from {what}"),
                Naming::Property { parent, path } => {
                    format!("{parent} has the same setting in `{path}`, which this would undo")
                }
            })
        }
        Blocker::RestsOnAzure { read } => format!(
            "Whether the template keeps it depends on what that reads from Azure ({}), which \
             someone may have changed. Undo that, or say that this is meant.",
            if read.is_empty() {
                "the tenant".into()
            } else {
                listed(read.iter().map(what_is_read))
            }
        ),
        Blocker::Namesake { scope } => format!(
            "A workload of the same name lies in {}. If you mean that one, give its group. If you \
             mean this one, give its template, or say so.",
            scope.name()
        ),
        Blocker::EndInDoubt(Ending::Uncommitted(path)) => format!(
            "Its file may live on in the working tree as {path}, which is not committed. Commit \
             that and plan both commits as one range, or say that the workload is meant to end."
        ),
        Blocker::EndInDoubt(
            Ending::TemplateStays(path) | Ending::StageRemoved(path) | Ending::Continued(path),
        ) => format!(
            "Its workload ends, but {path} is still there and nothing takes this over. Restore the \
             workload's name, target and parameter files, or say that it is meant to end."
        ),
        Blocker::Mistyped(places) => needs_consent(&format!(
            "a word in {} is one slip away from what it was, or is now a variable's name, and the \
             earlier one may have kept it",
            listed(places.iter().map(|place| format!("`{place}`")))
        )),
        Blocker::NewlyNamedBy { parameter } => needs_consent(&format!(
            "`{parameter}` has just been given its name or id, so the template may now use it as \
             an existing resource"
        )),
        Blocker::BlankTemplate => needs_consent("a file that it came from is empty"),
        Blocker::DeclaredTwice { id } if id.contains(deleted) => needs_consent(&format!(
            "{} is declared twice, and the last declaration does not list it",
            name(id)
        )),
        Blocker::DeclaredTwice { id } => needs_consent(&format!(
            "the template declares {} twice, perhaps in its place",
            name(id)
        )),
        Blocker::MayBeMeant { by } => needs_consent(&format!(
            "the template references {by}, which does not exist, and may mean this one"
        )),
        Blocker::NotFound { id } => needs_consent(&format!(
            "the template looks for {id}, which does not exist, and might keep this one if it did"
        )),
        Blocker::RepeatedKey(places) => needs_consent(&format!(
            "a key is repeated, or another YAML document starts, at {}. Only one of the two \
             counts, and the other may have kept it",
            listed(places.iter().map(ToString::to_string))
        )),
        Blocker::InProtected { id } => {
            needs_consent(&format!("it holds data, and lies in {}, which is protected", name(id)))
        }
        Blocker::InDetached { id } => {
            needs_consent(&format!("it lies in {}, which you detach", name(id)))
        }
        Blocker::InHandedOver { id } => needs_consent(&format!(
            "it holds data, and lies in {}, which the template has made an existing resource",
            name(id)
        )),
        Blocker::UsedByKept { id } => {
            needs_consent(&format!("{}, which stays in Azure, still uses it", name(id)))
        }
        Blocker::Replaced { by, risk } => {
            let loss = match risk {
                Risk::IsGroup => "what is in this group",
                Risk::HoldsData => "its data",
                Risk::MayHoldState => "whatever has been put in it",
            };
            let by = if by.resource_type().eq_ignore_ascii_case(&deleted.resource_type()) {
                name(by)
            } else {
                format!("the {} {}", by.resource_type(), name(by))
            };
            needs_consent(&format!(
                "it seems that {by} replaces it, and {loss} would not move there"
            ))
        }
        Blocker::OutsideGroup { group } => needs_consent(&format!(
            "you named the group `{group}`, and it does not lie there. To destroy the whole \
             workload, name no group"
        )),
        Blocker::BesideEvidence { evidence } => needs_consent(&format!(
            "you named `{evidence}`, but this workload was deployed as something else. To \
             destroy that alone, name nothing else. To destroy the whole workload, leave that out"
        )),
        Blocker::SecondName { of } => needs_consent(&format!(
            "this workload looks like a second name for `{of}`, with the same files, \
             and those may still declare it. To keep it, detach it"
        )),
        Blocker::InReplaced { id } => {
            format!("It lies in {}, whose replacement needs your consent.", name(id))
        }
        Blocker::UsesReplaced { id } => {
            format!("It uses {}, whose replacement needs your consent.", name(id))
        }
        Blocker::KeptByOther { workload, held } => {
            let what =
                held.as_ref().map_or("it".into(), |id| format!("{}, which it holds", name(id)));
            format!("The workload `{workload}` has detached {what}, to leave it in Azure.")
        }
        Blocker::Unreadable(cause) => format!("It could not be read: {}", unread(cause)),
        Blocker::ContentsUnreadable(cause) => format!(
            "What it holds could not be listed: {}. Include it to delete it with whatever it \
             holds.",
            unread(cause)
        ),
        Blocker::RemainsUnreadable(cause) => {
            format!("Its remains could not be read: {}", unread(cause))
        }
        Blocker::ForeignContents { ids, are_all_detached: true } => {
            format!("It would take along what was detached, to stay in Azure: {}.", names(ids))
        }
        Blocker::ForeignContents { ids, .. } => {
            format!("It would take along what someone else made: {}.", names(ids))
        }
        Blocker::UsedBy { id } => format!("{id} still uses it. Remove that first."),
        Blocker::NotIdle => "Azure says that it is in use now.".into(),
        Blocker::ReferencedBy { workload } => {
            format!("The template of the workload `{workload}` references it.")
        }
        Blocker::PurgeProtected => "Its purge protection forbids a purge.".into(),
        Blocker::UsersGoLater(ids) => format!(
            "It is in use by {}, which this plan deletes only after the deployment. Choose to \
             delete that first.",
            names(ids)
        ),
        Blocker::HoldsProtected { id } => {
            format!("It holds {}, which is protected.", name(id))
        }
        Blocker::HoldsDetached { id } => {
            format!("It holds {}, which you chose to detach and so to keep.", name(id))
        }
        Blocker::OtherOwner { owner: other, held } => {
            let subject = match held {
                Some(id) => format!("It holds {}, which", name(id)),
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
        Blocker::DeniedByPolicy { policy, member } => {
            let guarded =
                member.as_ref().map_or("it".into(), |id| format!("`{}` in it", id.name()));
            let (name, message) = (super::policy::named(policy), super::policy::message(policy));
            format!("The {name} forbids deleting {guarded}.{message}")
        }
        Blocker::InlineKept { parent } => format!("It is to be kept. List it in {parent} again."),
        Blocker::InlineNeeded { parent, why } => {
            format!("It must stay: {}. List it in {parent} again.", keeping(why))
        }
        Blocker::InlineUnknown { parent } => format!(
            "Some names that {parent} lists are not known yet, so it may or may not be deleted."
        ),
        Blocker::InlineMisplaced { parent, key } => {
            needs_consent(&format!("{parent} still has it under `{key}`, which may be mistyped"))
        }
        Blocker::InlineApart { parent } => format!(
            "It is declared apart from {parent}, so it is deleted first, and is back only if its \
             own write follows and succeeds. List it in {parent}, or consent by name."
        ),
        Blocker::InlineForeign { parent } => {
            format!("Someone else made it. List it in {parent}, or include it in the delete.")
        }
        Blocker::DragsNeeded { id } => format!(
            "It would take along {}, which must stay: its `deleteOption` is `Delete`.",
            name(id)
        ),
        Blocker::DragsBlocked { id } => {
            format!("It would take along {}, which is held or blocked.", name(id))
        }
        Blocker::HoldsBlocked { id } => {
            format!("{} lies in it, and is held or blocked.", name(id))
        }
        Blocker::FollowsBlocked { id } => {
            format!("{} must go before it, and is held or blocked.", name(id))
        }
        Blocker::GuardsBlocked { id } => {
            format!("It guards {}, which is held or blocked.", name(id))
        }
    }
}

/// A resource's name, with its scope unless that is the deleted one's.
fn name_beside(id: &ResourceId, deleted: &ResourceId) -> String {
    let scope = id.scope();
    if id.scope_kind().is_some()
        || scope == deleted.scope()
        || scope == *deleted
        || scope.is_tenant()
    {
        return id.full_name();
    }
    format!("{} in {}", id.full_name(), scope.name())
}

pub(super) fn listed(all: impl ExactSizeIterator<Item = String>) -> String {
    let (shown, more) = first_of(all, NAMES_SHOWN);
    if more > 0 { format!("{shown}, {more} more") } else { shown }
}

fn unknown_origin(risk: Risk, may_lapse: bool) -> String {
    let at_risk = match risk {
        Risk::IsGroup => "it is a group",
        Risk::HoldsData | Risk::MayHoldState => "it holds data",
    };
    if !may_lapse {
        return needs_consent(&format!("nothing shows who created it, and {at_risk}"));
    }
    format!(
        "Offline, nothing shows who created it, and {at_risk}. Do not count on this hold: where \
         the record in Azure shows that the workload did, an apply needs no consent to delete it."
    )
}

fn needs_consent(why: &str) -> String {
    format!("Deleting it needs your consent by name: {why}.")
}

pub(super) fn owner(owner: &Owner) -> String {
    match owner {
        Owner::Workload { name, scope } => format!("the workload `{name}` in {scope}"),
        Owner::Protector { workload } => format!("the workload `{workload}`, which protects it"),
        Owner::RecordOf { workload } => format!("the workload `{workload}`, whose record it holds"),
        Owner::Stack(id) => format!("the stack {id}"),
        Owner::Deployment(id) => format!("another deployment, {id}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_in_another_group_is_named_with_that() {
        let address = |group: &str| -> ResourceId {
            let rest = "providers/Microsoft.Network/publicIPAddresses/ip1";
            format!("/subscriptions/s/resourceGroups/{group}/{rest}").parse().unwrap()
        };
        let said = |id| message(&Blocker::FollowsBlocked { id }, &address("rg-a"));
        assert!(said(address("rg-b")).starts_with("ip1 in rg-b must go"));
        assert!(said(address("rg-a")).starts_with("ip1 must go"));
    }
}
