//! What a run says while it goes on, and when it fails.

use armplan_format::{Action, Decision, Evidence, PropertyPath, Remedy};
use armplan_reason::{Advice, Phase, Remark, RunError, Stopped};
use armplan_resource::ResourceId;

use super::review::{mismatch, surprise};
use super::{first_of, joined, refusal, unread};

/// A heading for what is going on.
pub fn phase(phase: &Phase) -> String {
    match phase {
        Phase::ListingResources => "Listing resources".into(),
        Phase::ReadingOwners => "Reading who has deployed what".into(),
        Phase::SeekingLeftovers => "Looking for what was left behind".into(),
        Phase::SeekingDrift => "Looking for drift".into(),
        Phase::Reading => "Reading Azure".into(),
        Phase::AwaitingEarlier => "Waiting for an earlier run's deployment to end".into(),
        Phase::Claiming => "Writing the ownership record".into(),
        Phase::Deploying(name) => format!("Deploying {name}"),
        Phase::Surveying => "Reading what was deployed".into(),
        Phase::Deleting => "Deleting".into(),
        Phase::Cancelling => "Cancelling".into(),
    }
}

/// The message of a receipt's row.
pub fn remark(remark: &Remark) -> String {
    match remark {
        Remark::AlreadyAsPlanned => "it is already as planned".into(),
        Remark::ConditionFalse => "its condition turned out false".into(),
        Remark::NoLongerCalledFor => "it is no longer called for".into(),
        Remark::DeploymentFailed => "the deployment did not succeed".into(),
        Remark::UnderWay => "it was under way, and Azure may yet finish it".into(),
        Remark::StoredOtherwise { dropped, changed } => stored_otherwise(dropped, changed),
        Remark::AsPlanned(sentences) => sentences.join(" "),
        Remark::Unreviewed(found) => surprise(found),
        Remark::Needed(id) => format!("the deployment needs {}", id.full_name()),
        Remark::DeploymentDiffers { unplanned, unwritten } => differs(unplanned, unwritten),
        Remark::NotWritten => {
            "the deployment did not write it, so ARM read the template otherwise".into()
        }
        Remark::StillWanted => {
            "after the deployment it is still wanted, or not ours to delete".into()
        }
        Remark::WentWithHolder => "it went with what held it".into(),
        Remark::Unreadable(error) => format!("it could not be read: {error}"),
        Remark::Unconfirmed(why) => why.clone(),
        Remark::ContentsUnreadable(cause) => {
            format!("What it holds could not be listed again: {}", unread(cause))
        }
        Remark::ContentsArrived(ids) => format!(
            "It would take along what has appeared in it during this run: {}.",
            joined(ids.iter().map(ResourceId::full_name))
        ),
        Remark::Retrying { cause, seconds_left } => {
            format!("{cause} Trying again for up to {seconds_left} s more.")
        }
        Remark::StillRunning { action: Action::Delete, seconds } => {
            format!("waiting for Azure to finish deleting it ({seconds} s so far)")
        }
        Remark::StillRunning { seconds, .. } => {
            format!("waiting for the deployment to finish writing it ({seconds} s so far)")
        }
        Remark::Purging => "deleted; purging".into(),
        Remark::PurgeUnconfirmed => {
            "it is deleted; the purge was accepted, but its end cannot be read".into()
        }
    }
}

fn stored_otherwise(dropped: &[PropertyPath], changed: &[PropertyPath]) -> String {
    const PATHS_SHOWN: usize = 8;
    let mut findings = Vec::new();
    for (what, paths) in [("did not return", dropped), ("changed", changed)] {
        match first_of(paths.iter().map(PropertyPath::to_string), PATHS_SHOWN) {
            _ if paths.is_empty() => {}
            (named, 0) => findings.push(format!("{what} {named}")),
            (named, more) => findings.push(format!("{what} {named} and {more} more")),
        }
    }
    format!("of what it was sent, Azure {}; later plans fold this away", findings.join(", and "))
}

fn differs(unplanned: &[ResourceId], unwritten: &[ResourceId]) -> String {
    const IDS_SHOWN: usize = 3;
    let mut findings = Vec::new();
    for (what, ids) in [("wrote", unplanned), ("did not write", unwritten)] {
        let (shown, more) = first_of(ids.iter().map(ResourceId::to_string), IDS_SHOWN);
        match (ids.len(), more) {
            (0, _) => {}
            (_, 0) => findings.push(format!("{what} {shown}")),
            _ => findings.push(format!("{what} {shown} and {more} more")),
        }
    }
    format!(
        "ARM read the template otherwise than the plan did: it {}. So this delete could be wrong \
         too, and runs only with your consent by name.",
        findings.join(", and ")
    )
}

/// Azure's message about a purge that failed after its delete had succeeded.
pub fn purge_failed(cause: &str) -> String {
    format!("It is deleted, but could not be purged: {cause}")
}

/// Why a run ended early.
pub fn stopped(why: &Stopped) -> String {
    let (cause, unstored) = match why {
        Stopped::RecordUnstored(error) => {
            return format!("the record could not be stored: {error}");
        }
        Stopped::Cancelled { unstored } => ("cancelled", unstored),
        Stopped::Failed { error, unstored } => (error.as_str(), unstored),
    };
    match unstored {
        Some(error) => format!("{cause}; and the record could not be stored: {error}"),
        None => cause.into(),
    }
}

/// The message of an error of our own, without its code.
pub fn run_error(error: &RunError) -> String {
    match error {
        RunError::RecordReplaced { workload, by } => format!(
            "another run has written the record of `{workload}` meanwhile, as {}",
            by.name()
        ),
        RunError::RecordGone { workload } => format!(
            "this run's record of `{workload}` is gone: another run has taken over, or someone \
             removed it"
        ),
        RunError::UnreadableRecord { deployment, cause } => {
            format!("{deployment} holds the workload's record, and {cause}")
        }
        RunError::EvidenceNotFound { scope, evidence } => match evidence {
            Evidence::Deployment(name) => format!("{scope} has no deployment `{name}`"),
            Evidence::Series(prefix) => {
                format!("{scope} has no deployment whose name starts with `{prefix}`")
            }
            Evidence::Stack(name) => format!("{scope} has no stack `{name}`"),
        },
        RunError::EvidenceRunning(deployment) => format!(
            "the deployment `{}` is still running; wait for it to end, or cancel it",
            deployment.name()
        ),
        RunError::OutcomeUnknown { deployment, cause } => format!(
            "how the deployment `{}` went could not be read, and it may still finish ({cause})",
            deployment.name()
        ),
        RunError::DeploymentReplaced(deployment) => format!(
            "another deployment has taken the name `{}`, so how ours ended cannot be told",
            deployment.name()
        ),
        RunError::StackGone(stack) => format!("the stack `{}` no longer exists", stack.name()),
        RunError::StackUpdateLost(stack) => {
            format!("the stack `{}` shows no deployment of this run", stack.name())
        }
        RunError::TooManyRounds(rounds) => {
            format!("references still lead to others after {rounds} rounds of reading")
        }
        RunError::SubjectChanged(why) => mismatch(why),
        RunError::Unplannable(why) => refusal(why).to_string(),
    }
}

/// A failure's hint and its remedies. `deleted` is the resource, where a delete failed.
pub fn advice(advice: Advice, deleted: Option<&ResourceId>) -> (String, Vec<Remedy>) {
    let hint = match advice {
        Advice::Policy => {
            "A policy forbids it. Ask for an exemption, or change the template to comply."
        }
        Advice::DenyAssignment => {
            "A deny assignment forbids it. Change the stack or application that made it."
        }
        Advice::RegisterProvider => {
            "Register the provider with `az provider register`, and run again."
        }
        Advice::DuplicateAssignment => {
            "The same assignment exists under another name. Use that name, or delete it first."
        }
        Advice::AwaitDeployment => {
            "A deployment of this name is still running. Wait for it or cancel it, and run again."
        }
        Advice::OwnDeploymentName => {
            "Give each pipeline a deployment name of its own, and run again."
        }
        Advice::AskForRole => "Ask for a role that allows this, and run again.",
        Advice::RemoveLock => "Remove the lock that the message names, and run again.",
        Advice::InUse => {
            "Something still uses it. Remove or change what the message names, and run again."
        }
        Advice::Undeletable => "Azure does not delete this type. Detach it to stop tracking it.",
        Advice::TryLater => "This is a fault or a limit on Azure's side. Run again later.",
        Advice::MendOrDetach => "Mend the cause and run again, or detach it to leave it in Azure.",
    };
    let remedies = match (advice, deleted) {
        (Advice::Undeletable | Advice::MendOrDetach, Some(id)) => {
            vec![Remedy::decide(Decision::Detach, id)]
        }
        _ => Vec::new(),
    };
    (hint.into(), remedies)
}
