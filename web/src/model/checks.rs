//! What the page knows of its checks, beyond the findings that each plan holds.

use std::rc::Rc;

use armplan_format::{Finding, Request, Silence};

use super::State;
use crate::protocol::Reply;
use crate::protocol::checker::{CheckResult, ExactTypes, TypeSource};

/// The request of an offline plan, and the types to check it against.
pub(super) type AskedCheck = (Rc<Request>, TypeSource);

/// The checker is asked one thing at a time, so that typing never queues work up.
#[derive(Clone, Default)]
pub struct Checks {
    /// What the checker is working on.
    pub(super) asked: Option<AskedCheck>,
    /// An answer that has come before the plan that it is about.
    pub(super) early: Option<(AskedCheck, Reply<CheckResult>)>,
    /// Why the last check did less than it could, as sentences. `None` before the first answer.
    pub troubles: Option<Rc<[String]>>,
    /// How often the user has asked to try again.
    pub(super) attempt: u32,
}

impl State {
    /// The types to check against. GitHub is asked only with the user's consent, and only where
    /// the page's host has no types of its own.
    pub fn type_source(&self) -> TypeSource {
        let exact = match self.hosting.types.trim() {
            "" => self.settings.published_types.then_some(ExactTypes::Published),
            folder => Some(ExactTypes::Hosted(folder.into())),
        };
        TypeSource { exact, attempt: self.checks.attempt }
    }
}

/// Whether a decision can hide it. Those about the list of findings itself cannot.
pub fn can_be_silenced(finding: &Finding) -> bool {
    !["more-findings", "silenced", "unknown-silence"].contains(&finding.code.as_str())
}

/// What hides this finding and as few others as can be. It names the resource and not its id, which
/// differs from target to target.
pub fn silence_of(finding: &Finding, reason: &str) -> Silence {
    Silence {
        code: finding.code.clone(),
        resource: finding.resource.as_ref().map(|id| id.full_name()),
        path: finding.path.clone(),
        reason: reason.trim().into(),
    }
}

/// What a silence hides, such as "`unknown-property` at `properties.x` of `stshop`".
pub fn reach(silence: &Silence) -> String {
    let mut text = format!("`{}`", silence.code);
    if let Some(path) = &silence.path {
        text += &format!(" at `{path}`");
    }
    match (&silence.resource, &silence.path) {
        (Some(resource), _) => text + &format!(" of `{resource}`"),
        (None, Some(_)) => text + " of every resource",
        (None, None) => text + " everywhere in this project",
    }
}
