//! Why a reviewed plan is not carried out.

use armplan_format::{self as format, Remedy, Workload};
use armplan_reason::{Mismatch, Refusal, Surprise, Unshown, Unsubmittable};

use super::{joined, unsubmittable};

const STALE: &str =
    "The plan is stale: Azure, the files or the decisions have changed since. Plan again.";
const UNSEEN_OFFLINE: &str = "The plan is stale: it was made offline, and does not show all that \
                              the run would do. Plan again against Azure.";

/// A refusal as hosts show it.
pub fn refusal(refusal: &Refusal) -> format::Refusal {
    let (message, details) = match refusal {
        Refusal::OtherEndpoint(endpoint) => {
            ("This run talks to another endpoint.", vec![endpoint.clone()])
        }
        Refusal::Unplannable(errors) => {
            ("It could not be planned again.", errors.iter().map(ToString::to_string).collect())
        }
        Refusal::OtherSubject(why) => ("This plan is for something else.", vec![mismatch(why)]),
        Refusal::NowDeploys(workload) => {
            (STALE, vec![format!("`{workload}` was planned as idle, but would now be deployed")])
        }
        Refusal::Overtaken(workload) => {
            (STALE, vec![format!("another run of `{workload}` has come since this one stopped")])
        }
        Refusal::Cancelled => ("The run was cancelled before it changed anything.", Vec::new()),
        Refusal::Stale(surprises) => (STALE, surprises.iter().map(named_surprise).collect()),
        Refusal::UnseenOffline(surprises) => {
            (UNSEEN_OFFLINE, surprises.iter().map(named_surprise).collect())
        }
        Refusal::Stopped(stops) => {
            ("The run cannot start.", stops.iter().map(|stop| stop.message.clone()).collect())
        }
        Refusal::Unsubmittable(why) => {
            ("The template cannot be submitted.", vec![unsubmittable(why)])
        }
        Refusal::RecordUnwritable(error) => (
            "The ownership record could not be written, so nothing was changed.",
            vec![error.clone()],
        ),
    };
    format::Refusal {
        code: <&str>::from(refusal).into(),
        message: message.into(),
        details,
        remedies: remedies(refusal),
    }
}

fn remedies(refusal: &Refusal) -> Vec<Remedy> {
    let of_causes: Vec<&Remedy> = match refusal {
        Refusal::Unplannable(errors) => errors.iter().flat_map(|error| &error.remedies).collect(),
        Refusal::Stopped(stops) => stops.iter().flat_map(|stop| &stop.remedies).collect(),
        Refusal::Unsubmittable(Unsubmittable::CannotBundle(error)) => {
            error.remedies.iter().collect()
        }
        _ => Vec::new(),
    };
    let mut remedies = Vec::new();
    for remedy in of_causes {
        if !remedies.contains(remedy) {
            remedies.push(remedy.clone());
        }
    }
    remedies
}

pub(super) fn mismatch(mismatch: &Mismatch) -> String {
    let subject = |workloads: &[Workload], destroys: bool| {
        let each = workloads.iter().map(|Workload { name, deployment, scope, .. }| {
            format!("`{name}` as `{deployment}` in {scope}")
        });
        format!("{} {}", if destroys { "destroying" } else { "applying" }, joined(each))
    };
    format!(
        "the plan is for {}, not for {}",
        subject(&mismatch.reviewed, mismatch.reviewed_destroys),
        subject(&mismatch.fresh, mismatch.fresh_destroys)
    )
}

fn named_surprise(found: &Surprise) -> String {
    format!("{} {}: {}", found.resource_type, found.id.name(), surprise(found))
}

pub(super) fn surprise(surprise: &Surprise) -> String {
    let was = match surprise.reviewed {
        Some(action) => format!("planned as {}", action.as_str()),
        None => "not in the plan".into(),
    };
    let now = match &surprise.unshown {
        Unshown::NoLongerDeclared => "no longer declared".into(),
        Unshown::DeclaredAgain => "the template declares it now".into(),
        Unshown::OtherBody => "the template or its parameters have changed since".into(),
        Unshown::Property(path) => format!("`{path}` would now change too"),
        Unshown::Moved(path) => format!("`{path}` has been changed in Azure since"),
        Unshown::OtherWrite { action, reason } => {
            format!("it is now to be {}d ({reason})", action.as_str())
        }
        Unshown::OtherAction { action, reason } => {
            format!("it would now be a {} ({reason})", action.as_str())
        }
        Unshown::Purged => "it would now be purged".into(),
        Unshown::NoLongerBlocked => "it was held or blocked, and no longer is".into(),
        Unshown::ThereAgain => "it was gone, and is there again".into(),
        Unshown::MadeAgain => "it has been deleted and made again since".into(),
        Unshown::DeletedFirst => "it would now be deleted before the deployment".into(),
        Unshown::TakesAlong(id) => format!("it would now take along {id}"),
    };
    format!("{was}, but {now}")
}
