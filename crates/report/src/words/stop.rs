//! Why an apply would refuse to start, and what would let it.

use armplan_format::{self as format, Decision, Remedy, TargetPart};
use armplan_reason::{Stop, Unseen};
use armplan_resource::ResourceId;

use super::{blocker, inline_blocker, joined, quoted, unread};

/// A stop as hosts show it.
pub fn stop(stop: &Stop) -> format::Stop {
    format::Stop { code: stop.code(), message: message(stop), remedies: remedies(stop) }
}

fn message(stop: &Stop) -> String {
    match stop {
        Stop::NoTarget { workload, part } => {
            let part = match part {
                TargetPart::Subscription => "subscription",
                TargetPart::ResourceGroup => "resource group",
                TargetPart::ManagementGroup => "management group",
                TargetPart::Location => {
                    return "Above a resource group, a deployment needs a location.".into();
                }
            };
            format!("The target of `{workload}` has no {part}.")
        }
        Stop::NoGroup(group) => format!("The resource group `{}` does not exist.", group.name()),
        Stop::FailedEntry(workload) => format!(
            "`{workload}` could not be planned, so this plan is only a part of the change. Mend \
             it, or name one template to apply that alone."
        ),
        Stop::MissingSecrets(names) => format!("An apply needs a value for {}.", quoted(names)),
        Stop::LostSecrets { parameters, variables } => format!(
            "This would replace the secret in {}: the last apply had {}, and now that is unset or \
             empty. Set it again, or give the parameter a value, which may be empty.",
            quoted(parameters),
            quoted(variables)
        ),
        Stop::SecretRemoved { mark, parameters } if parameters.is_empty() => {
            format!("A secret was taken out of the files. Enter it again where they say `{mark}`.")
        }
        Stop::SecretRemoved { parameters, .. } => format!(
            "The secret in {} was taken out of the files. Enter it again.",
            quoted(parameters)
        ),
        Stop::Placeholders(names) => format!(
            "A placeholder is left in {}, so names may be wrong. Fill it in, or accept it as \
             literal text.",
            quoted(names)
        ),
        Stop::CompleteMode(module) => format!(
            "The nested deployment `{module}` has `mode: Complete`, and would delete what no plan \
             shows. Make it `Incremental`."
        ),
        Stop::PutDeletes { child, blocker: why } => format!(
            "The deployment itself would delete {child}, which may not be deleted: {}",
            blocker(why, child).message
        ),
        Stop::PutUnseen { property, why } => unseen(property, why),
        Stop::BeingDeleted(id) => {
            format!("Azure is deleting {id}, which the template declares. Wait until it is gone.")
        }
        Stop::UnmatchedDecision { kept, meant, .. } => format!(
            "You chose to keep {kept}, which this plan does not have, but it deletes {meant}. \
             Correct the id, or remove it."
        ),
        Stop::UnfinishedRun { workload, run, by } => {
            let by = by.as_ref().map(|user| format!(" by {user}")).unwrap_or_default();
            format!(
                "Another run of `{workload}` ({run}{by}) is unfinished. If it is no longer \
                 running, take over; nothing that it did is forgotten."
            )
        }
        Stop::NothingFound(workloads) => nothing_found(workloads),
    }
}

fn unseen(property: &str, why: &Unseen) -> String {
    match why {
        Unseen::Parent { id, cause } => format!(
            "The deployment would replace the {property} of {id}, which could not be read ({}). \
             Someone else's could be deleted. Try again, or include whatever it has.",
            unread(cause)
        ),
        Unseen::Name { parent, child } => format!(
            "A resource whose name is not known yet could be {parent}. The deployment would then \
             replace its {property}, and delete `{}`. Make the name from values that are known \
             beforehand, or include whatever that resource has.",
            child.name()
        ),
        Unseen::Siblings { scope, cause } => format!(
            "A resource whose name is not known yet could be one in {scope}, and the deployment \
             would then replace its {property}. Those could not be listed ({}). Try again, or make \
             the name from values that are known beforehand.",
            unread(cause)
        ),
    }
}

pub(super) fn nothing_found(workloads: &[(String, ResourceId)]) -> String {
    if workloads.is_empty() {
        return "NOTHING was found to destroy: no workload is affected.".into();
    }
    format!(
        "NOTHING was found to destroy for {}. If you expected resources, check the subscription, \
         the group and the name, or give the template or a past deployment as evidence.",
        joined(workloads.iter().map(|(name, scope)| format!("`{name}` in {scope}")))
    )
}

fn remedies(stop: &Stop) -> Vec<Remedy> {
    match stop {
        Stop::NoTarget { part, .. } => vec![Remedy::SetTarget { part: *part }],
        Stop::NoGroup(_) => vec![Remedy::SetTarget { part: TargetPart::ResourceGroup }],
        Stop::MissingSecrets(names) | Stop::LostSecrets { parameters: names, .. } => {
            vec![Remedy::GiveParameters { names: names.clone() }]
        }
        Stop::SecretRemoved { parameters, .. } if !parameters.is_empty() => {
            vec![Remedy::GiveParameters { names: parameters.clone() }]
        }
        Stop::Placeholders(_) => vec![Remedy::FillPlaceholders, Remedy::AcceptPlaceholders],
        Stop::PutDeletes { child, blocker: why } => inline_blocker(why, child).remedies,
        Stop::PutUnseen {
            why: Unseen::Parent { id, .. } | Unseen::Name { parent: id, .. },
            ..
        } => {
            vec![Remedy::decide(Decision::Include, id)]
        }
        Stop::UnfinishedRun { .. } => vec![Remedy::TakeOver],
        Stop::UnmatchedDecision { decision, kept, meant } => {
            unmatched_remedies(*decision, kept, meant)
        }
        Stop::SecretRemoved { .. }
        | Stop::PutUnseen { .. }
        | Stop::CompleteMode(_)
        | Stop::BeingDeleted(_)
        | Stop::FailedEntry(_)
        | Stop::NothingFound(_) => Vec::new(),
    }
}

/// A protection is stored, so a mistyped one can also be lifted.
pub(super) fn unmatched_remedies(
    decision: Decision,
    kept: &ResourceId,
    meant: &ResourceId,
) -> Vec<Remedy> {
    let mut remedies = vec![Remedy::decide(decision, meant)];
    if decision == Decision::Protect {
        remedies.push(Remedy::decide(Decision::Unprotect, kept));
    }
    remedies
}
