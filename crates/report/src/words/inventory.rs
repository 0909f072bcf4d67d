//! Whose a resource is, why it seems left behind, and what could not be read.

use armplan_format::{Gap, Origin, Owner, OwnerKind, RunState};
use armplan_reason::{Claim, Lacking, Unused};
use armplan_resource::ResourceId;

use super::scope;
use crate::phrases::{date, optional};

/// For a target that is no place to look in.
pub const NO_SCOPE_NAMED: &str =
    "name a subscription, with or without a resource group, or a management group or a tenant";

/// An owner, with the evidence as a clause.
pub fn owner(claim: &Claim) -> Owner {
    let named = |kind, id: &ResourceId, evidence: String| Owner {
        kind,
        name: id.full_name(),
        id: Some(id.clone()),
        evidence,
    };
    match claim {
        Claim::Record { workload, scope: place, origin, is_intended } => {
            let finding = match origin {
                _ if *is_intended => "about to be written",
                Origin::Created => "created by it",
                Origin::Adopted => "adopted, since it was there before",
                Origin::Unknown => "written by it, but perhaps not first",
            };
            let evidence = format!("its record in {} has it as {finding}", scope(place));
            Owner { name: workload.clone(), ..named(OwnerKind::Workload, place, evidence) }
        }
        Claim::Stack(id) => named(OwnerKind::Stack, id, "the stack lists it as managed".into()),
        Claim::Deployment { id, at, has_failed } => {
            let failed = if *has_failed { ", and then failed" } else { "" };
            let evidence = format!("it wrote this{}{failed}", optional(" on ", at.map(date), ""));
            named(OwnerKind::Deployment, id, evidence)
        }
        Claim::MadeFor(id) => {
            named(OwnerKind::Azure, id, format!("Azure made it for `{}`", id.full_name()))
        }
        Claim::MadeByAzure => Owner {
            kind: OwnerKind::Azure,
            name: "Azure".into(),
            id: None,
            evidence: "Azure makes such a resource unasked, under this name".into(),
        },
    }
}

/// A clause that follows the resource's name.
pub fn unused(why: &Unused) -> String {
    match why {
        Unused::FailedDeployment(id) => {
            format!("only the deployment `{}`, which failed, has written it", id.name())
        }
        Unused::LetGoByWorkload(name) => {
            format!("the workload `{name}` created it, and has detached it")
        }
        Unused::LetGoByStack(id) => {
            format!("the stack `{}` made it, and has detached it", id.name())
        }
        Unused::Unattached => "it is attached to nothing".into(),
        Unused::EmptyPlan => "no app runs on this plan".into(),
        Unused::EmptyGroup => "nothing is listed in this group".into(),
        Unused::SoftDeleted { until, has_purge_protection } => {
            let protection = if *has_purge_protection { "; it cannot be purged" } else { "" };
            let until = optional(" until ", until.map(date), "");
            format!("it is soft-deleted, and keeps its name{until}{protection}")
        }
    }
}

/// What is missing of `id`, for Azure's `cause`.
pub fn gap(lacking: Lacking, id: &ResourceId, cause: &str) -> Gap {
    let place = scope(id);
    let what = match lacking {
        Lacking::ManagementGroups => "Management groups could not be listed".into(),
        Lacking::Groups => format!("The groups of {place} could not be listed"),
        Lacking::OtherSubscriptions(count) => format!(
            "{count} subscription(s) outside {place} were not read. What is there may use or own \
             what is listed here. Read the whole tenant to see that."
        ),
        Lacking::Graph => "Resource Graph has refused, so Resource Manager's lists stand in for \
                           it. They do not show all that uses a resource"
            .into(),
        Lacking::Resources => format!("Not all resources of {place} could be listed"),
        Lacking::History => format!("The deployments and workloads of {place} could not be read"),
        Lacking::Record => format!("A workload's record in {place} could not be read"),
        Lacking::Stacks => format!("The stacks of {place} could not be listed"),
        Lacking::Operations => format!("What the deployment {place} wrote could not be read"),
        Lacking::Remains => format!("What is soft-deleted in {place} could not be listed"),
        Lacking::Body => format!("{place} could not be read"),
    };
    Gap {
        scope: id.clone(),
        code: <&str>::from(lacking).into(),
        message: what + &optional(": ", Some(cause).filter(|cause| !cause.is_empty()), ""),
    }
}

pub fn no_such_scope(id: &ResourceId) -> String {
    format!("{} does not exist", scope(id))
}

pub fn no_such_workload(name: &str, id: &ResourceId) -> String {
    format!("there is no workload `{name}` in {}", scope(id))
}

/// Why a deployment or a stack cannot be taken over.
pub fn export_refused(id: &ResourceId, cause: &str) -> String {
    format!(
        "Azure does not give the template of `{}`. That takes a right to export it, which the role \
         Reader lacks. {cause}",
        id.name()
    )
}

pub fn nothing_to_export(id: &ResourceId) -> String {
    format!("Azure no longer has the template of `{}`, or only a link to it.", id.name())
}

/// A word or two.
pub fn run_state(state: RunState) -> &'static str {
    match state {
        RunState::Finished => "finished",
        RunState::Failed => "deployment failed",
        RunState::Stopped => "stopped early",
        RunState::Unfinished => "unfinished",
    }
}
