//! What a reviewer should know, and what they can do about it.

use armplan_format::config::CONFIG_FILE;
use armplan_format::{self as format, Decision, Remedy};
use armplan_reason::{CrossCheck, Remains, Warning};

use super::blocker::{listed, owner};
use super::blocker_remedies::other_input_remedies;
use super::cross_check::cross_check;
use super::other_input::other_input;
use super::stop::nothing_found;
use super::stop::unmatched_remedies;
use super::{joined, lock, quoted, stop, unread};

/// A warning as a plan shows it.
pub fn warning(warning: &Warning) -> format::Warning {
    let source = match warning {
        Warning::Gap { source, .. }
        | Warning::LeftOut { source, .. }
        | Warning::UnnamedRemoval { source, .. } => Some(source),
        Warning::BaseUnusable { source, .. } => source.as_ref(),
        Warning::Note(note) => note.source.as_ref(),
        Warning::CrossCheck(finding) => match &**finding {
            CrossCheck::Disagrees { source, .. } => source.as_ref(),
            _ => None,
        },
        _ => None,
    };
    format::Warning {
        code: warning.code(),
        message: message(warning),
        severe: warning.is_severe(),
        source: source.cloned(),
        remedies: remedies(warning),
    }
}

fn message(warning: &Warning) -> String {
    match warning {
        Warning::Gap { diagnostic, .. } => diagnostic.clone(),
        Warning::BaseUnusable { file, diagnostic, .. } => format!(
            "The base version of {file} cannot be evaluated, so what it deployed is not known and \
             nothing is deleted: {diagnostic}"
        ),
        Warning::LeftOut { workload, diagnostic, was_broken: false, .. } => format!(
            "`{workload}` has an error and is not in this plan, which cannot be applied without \
             it: {diagnostic}"
        ),
        Warning::LeftOut { workload, diagnostic, was_broken: true, .. } => format!(
            "`{workload}` is not in this plan. It has an error, as it had before this change: \
             {diagnostic}"
        ),
        Warning::IncompleteHoldsDeletes => "The plan is incomplete, so it deletes nothing.".into(),
        Warning::UnreachedFile { path, is_removed: true, .. } => {
            format!("{path} has been removed. No entry template used it, so that deletes nothing.")
        }
        Warning::UnreachedFile { path, is_removed: false, .. } => format!(
            "{path} has changed, but no entry template uses it, so its effect is not in this \
             plan. If it is deployed, list it in {CONFIG_FILE}. With no such list, a template may \
             only lack a parameter file."
        ),
        Warning::Note(note) => note.message.clone(),
        Warning::UnnamedRemoval { resource_type, .. } => format!(
            "The older template has a {resource_type} whose name cannot be worked out here. It is \
             deleted only if a record or a deployment's operations name it."
        ),
        Warning::ReadFailed(cause) | Warning::ReferenceUnread(cause) => {
            format!("It could not be read: {}", unread(cause))
        }
        Warning::ReferenceAbsent => "It does not exist.".into(),
        Warning::Incomparable { count } => format!(
            "{count} value(s), such as secrets, cannot be compared with Azure. Nothing else \
             differs, so nothing is deployed; if one of them has changed, deploy anyway."
        ),
        Warning::SecretsDeployed { count } => format!(
            "{count} secret(s) that you gave cannot be compared with Azure, so an apply deploys \
             the template in case one has changed."
        ),
        Warning::OtherReferences => String::from(
            "The template reads other resources than at its last apply, and values such as keys \
             cannot be compared with Azure. So an apply deploys it in case one has changed.",
        ),
        Warning::ShallowClone => String::from(
            "This shallow clone lacks history since the last apply, so git cannot tell whether a \
             commit has removed what is deleted, or this branch never had it, or a merge has lost \
             it. Fetch all of it, as with `fetch-depth: 0`.",
        ),
        Warning::BodiesDropped { count } => format!(
            "The record lacks the last applied body of {count} resource(s), since it is too large \
             or a write was cut short. A property that you remove from one of those does not show \
             as a change."
        ),
        Warning::OtherOwner(other) => {
            format!("It belongs to {} too. Each deployment overwrites the other's.", owner(other))
        }
        Warning::OtherInput { workload, other } if other.differs_only_in_ids => format!(
            "{} now gives resources of `{workload}` other names or another scope. An apply \
             writes over those that keep theirs: this warning stops nothing. If this is another \
             project or stage, give it a workload name of its own.",
            other.file
        ),
        Warning::OtherInput { workload, other } => format!(
            "`{workload}` got some of these resources from another file or other parameters ({}), \
             and an apply writes over them: this warning stops nothing. If this is another project \
             or stage, give it a workload name of its own.",
            other_input(other)
        ),
        Warning::IgnoredOverwritten(paths) => format!(
            "The deployment overwrites {}, which the decisions ignore. ARM writes every resource \
             of a template whole.",
            quoted(&paths.iter().map(ToString::to_string).collect::<Vec<_>>())
        ),
        Warning::FixedProperty(path) => format!(
            "`{}` is fixed at creation and cannot change, so the apply will fail. Keep the old \
             value, or give the resource a new name to replace it.",
            path.fields().collect::<Vec<_>>().join(".")
        ),
        Warning::InlineAndSeparate { child, property } => format!(
            "Its PUT does not list `{child}` in `{property}`, so Azure deletes that before the \
             template makes it again, or fails if it is in use. Declare them all in one place."
        ),
        Warning::PolicyParameters { removed, added } => policy_parameters(removed, added),
        Warning::SoftDeletedName { restore_with, remains } => {
            let advice = match remains {
                Remains::Purgeable(id) => format!(
                    "Restore it by setting `{restore_with}`, purge {id}, or choose another name."
                ),
                Remains::Protected => format!(
                    "It has purge protection. Restore it by setting `{restore_with}`, or choose \
                     another name."
                ),
                Remains::OfAnother => "It was in another group, so choose another name.".into(),
            };
            format!(
                "A soft-deleted resource still holds this name, so the apply will fail. {advice}"
            )
        }
        Warning::UnmatchedDecision { kept, meant, .. } => format!(
            "You chose to keep {kept}, which does not exist. If you mean {}, correct the id.",
            meant.full_name()
        ),
        Warning::UnmatchedIgnore { ignore, has_resource } => {
            let lack = match (&ignore.resource, has_resource) {
                (Some(resource), false) => format!("no resource of this plan is `{resource}`"),
                (Some(resource), true) => format!("`{resource}` has no such property"),
                (None, _) => "no resource of this plan has such a property".into(),
            };
            format!("You chose to ignore `{}`, but {lack}. Check the spelling.", ignore.path)
        }
        Warning::GroupIgnored(group) => format!(
            "The group `{group}` narrows nothing: the template is deployed above any group, and \
             all of its workload is destroyed."
        ),
        Warning::UnknownOption(path) => format!(
            "`{path}` is no option. It may be meant to keep something, so deletes are switched off \
             until you mend it. `noDelete` and `decisions` belong in the request, and `workload` \
             in a job."
        ),
        Warning::ConsentNarrowsNothing { others } => format!(
            "A consent by name narrows nothing: the whole workload is destroyed, with {others} \
             resource(s) that you did not name. To delete only one, take it out of the template \
             and apply that."
        ),
        Warning::NothingToPurge(id) => format!(
            "Nothing is purged for {id}: it has no soft-deleted remains of its own that can be \
             read, and that neither you nor purge protection keep."
        ),
        Warning::DuplicateAssignment { twin, deleted_later } => {
            let advice = if *deleted_later {
                "This plan deletes it, but only after the deployment; choose to delete it first."
            } else {
                "Give this one that name, or remove the other."
            };
            format!(
                "The same principal, role and scope already exist under the name `{}`, so the \
                 apply will fail. {advice}",
                twin.name()
            )
        }
        Warning::Locked(by) => format!("The apply will fail on {}.", lock(by)),
        Warning::LocksRecord => "This lock keeps armplan from writing the workload's record. This \
                                 run will end unfinished, and no other can start until the lock \
                                 is lifted. Use `CanNotDelete`, or deploy from the scope above."
            .into(),
        Warning::Denied(name) => format!("The deny assignment `{name}` forbids writing it."),
        Warning::MissingPermission(action) => {
            format!("Your roles on its scope do not allow `{action}`.")
        }
        Warning::DecisionsUncommitted(path) => format!(
            "{path} keeps more in the working tree than in the commit that is planned. This plan \
             heeds that, but a pipeline will not find it in that commit."
        ),
        Warning::DecisionOverruled { decision, id } => format!(
            "A decisions file {} {}. Your decision to keep it wins in this run, but the file's \
             will count in the next. Take it out of the file.",
            if *decision == Decision::Unprotect { "unprotects" } else { "consents to delete" },
            id.name()
        ),
        Warning::DecisionsOutdated(path) => format!(
            "{path} counts only where it keeps something: later commits have been applied, and may \
             have taken its other decisions back. Pull or merge them."
        ),
        Warning::DetachedLater(id) => format!(
            "{id} is still declared, so it is still deployed. An apply notes that it is to be left \
             in Azure once it leaves the template."
        ),
        Warning::DetachOfAnothers { id, owner: other } => format!(
            "Detaching {} does nothing here. It belongs to {}, which may still delete it. Detach \
             it there.",
            id.name(),
            owner(other)
        ),
        Warning::DecisionUnreached(id) => format!(
            "These commits reach no workload, so your decision about {id} is not carried out, and \
             no record notes it. Apply the template that it is meant for."
        ),
        Warning::ProtectionUnstored(ids) => format!(
            "An apply stores the protection of {} in the record. Until then, it binds only those \
             who have your decision.",
            listed(ids.iter().map(|id| id.name().to_owned()))
        ),
        Warning::Unprotected(id) => {
            format!("The protection of {id} is lifted, for this run and for all later ones.")
        }
        Warning::AbsentButNeeded(id) => format!(
            "{id} must be absent, you say, but a template needs it or it is no resource. It is \
             not deleted."
        ),
        Warning::NothingFound(workloads) => nothing_found(workloads),
        Warning::EvidencePartial(name) => format!(
            "Part of what `{name}` did cannot be told from its history, so it may have made more \
             than is listed."
        ),
        Warning::OwnersUnread(scopes) => {
            format!("Other owners could not be looked for in {}.", joined(scopes))
        }
        Warning::OtherSubscriptionsUnsearched => "Other owners were not looked for in other \
                                                  subscriptions: there are too many, or they \
                                                  could not be listed."
            .into(),
        Warning::OwnersUnsearched { subscription, groups } => format!(
            "{subscription} has {groups} groups. Other owners were looked for only in it and in \
             the groups that this plan touches."
        ),
        Warning::OwnersSearchedLater(subscription) => format!(
            "The other groups of {subscription} are searched for other owners after the \
             deployment, and before anything is deleted. So a delete may yet be blocked."
        ),
        Warning::HistoryPruning { scope, length } => format!(
            "{scope} has {length} deployments in its history. From 700 on, ARM prunes the oldest, \
             and with them any ownership record that has not been written lately. Export the \
             record, or delete old deployments."
        ),
        Warning::StackUpdate(stack) => format!(
            "The stack `{}` manages this workload. It is updated with `detach`, keeping its deny \
             settings; armplan then deletes what it has let go of.",
            stack.name()
        ),
        Warning::StackDenyLifted(stack) => format!(
            "It stays, but leaves the stack `{}`, whose deny settings then no longer guard it.",
            stack.name()
        ),
        Warning::DeploymentRunning => "An earlier run's deployment is still running. An apply \
                                       waits for it, and plans again."
            .into(),
        Warning::UnfinishedRun(cause) => stop(cause).message,
        Warning::CrossCheck(finding) => cross_check(finding),
    }
}

/// For the end of a run whose plan has left so many workloads out.
pub fn left_out_of_run(count: usize) -> String {
    format!("{count} workload(s) with errors were left out; the plan names them.")
}

fn policy_parameters(removed: &[String], added: &[String]) -> String {
    let mut faults = Vec::new();
    if !removed.is_empty() {
        faults.push(format!("removes the parameter {}", quoted(removed)));
    }
    if !added.is_empty() {
        faults.push(format!("adds the parameter {} without a default", quoted(added)));
    }
    let faults = faults.join(" and ");
    format!("It {faults}. Azure refuses that for a policy that is assigned or in a set.")
}

fn remedies(warning: &Warning) -> Vec<Remedy> {
    match warning {
        Warning::OtherInput { workload, other } => other_input_remedies(workload, other),
        Warning::Incomparable { .. } => vec![Remedy::DeployAnyway],
        Warning::DecisionsOutdated(_) => vec![Remedy::AcceptOtherFile],
        Warning::DuplicateAssignment { twin, deleted_later: true } => {
            vec![Remedy::decide(Decision::DeleteFirst, twin)]
        }
        Warning::UnmatchedDecision { decision, kept, meant } => {
            unmatched_remedies(*decision, kept, meant)
        }
        Warning::SoftDeletedName { remains: Remains::Purgeable(remains), .. } => {
            vec![Remedy::decide(Decision::Purge, remains)]
        }
        Warning::UnfinishedRun(cause) => stop(cause).remedies,
        Warning::Note(note) => note.remedies.clone(),
        _ => Vec::new(),
    }
}
