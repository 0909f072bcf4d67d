//! Azure's errors as a receipt has them: the innermost cause, and what to do.

use armplan_azure::{ArmError, ErrorKind};
use armplan_format::Failure;
use armplan_resource::ResourceId;

/// Shorter secrets would match ordinary words.
const MIN_SECRET_CHARS: usize = 4;

/// One for each innermost cause. Azure may quote what it was sent, so `secrets` are taken out.
pub fn failures(error: &ArmError, secrets: &[String]) -> Vec<Failure> {
    let hide = |message: String, secret: &String| message.replace(secret, "(secret)");
    let secrets = || secrets.iter().filter(|secret| secret.chars().count() >= MIN_SECRET_CHARS);
    let failure = |cause: &armplan_azure::Cause| Failure {
        code: cause.code.clone(),
        message: secrets().fold(cause.message.clone(), hide),
        hint: hint(error.kind, &cause.code).map(str::to_owned),
        correlation_id: error.correlation_id.clone(),
        resource: cause.target.as_deref().and_then(|target| ResourceId::parse(target).ok()),
        source: None,
        remedies: Vec::new(),
    };
    error.causes.iter().map(failure).collect()
}

fn hint(kind: ErrorKind, code: &str) -> Option<&'static str> {
    Some(match (kind, code) {
        (_, "RequestDisallowedByPolicy") => {
            "A policy forbids it. Ask for an exemption, or change the template to comply."
        }
        (_, "DenyAssignmentAuthorizationFailed") => {
            "A deny assignment forbids it. Change the stack or application that made it."
        }
        (_, "MissingSubscriptionRegistration") => {
            "Register the provider with `az provider register`, and run again."
        }
        (_, "RoleAssignmentExists") => {
            "The same assignment exists under another name. Use that name, or delete it first."
        }
        (_, "DeploymentActive") => {
            "A deployment of this name is still running. Wait for it or cancel it, and run again."
        }
        (_, "DeploymentReplaced") => {
            "Give each pipeline a deployment name of its own, and run again."
        }
        (ErrorKind::Forbidden, _) | (_, "AuthorizationFailed") => {
            "Ask for a role that allows this, and run again."
        }
        (ErrorKind::Locked, _) => "Remove the lock that the message names, and run again.",
        (ErrorKind::InUse, _) => {
            "Something still uses it. Remove or change what the message names, and run again."
        }
        (ErrorKind::Unsupported, _) => {
            "Azure does not delete this type. Detach it (--detach ID) to stop tracking it."
        }
        (ErrorKind::Server | ErrorKind::Throttled, _) => {
            "This is a fault or a limit on Azure's side. Run again later."
        }
        _ => return None,
    })
}
