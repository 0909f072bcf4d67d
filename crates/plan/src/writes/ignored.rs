//! Paths that others own. A difference there is no reason to deploy. But ARM writes every resource
//! whole, so a plan that deploys for another reason overwrites it.

use armplan_format::{Action, DifferenceKind, Ignore};
use armplan_reason::{DifferenceNote, Warning};
use armplan_resource::ResourceId;

use super::declared::fixed_property;
use crate::{Change, Difference, Draft};

/// Suppresses the differences that the decisions ignore, and keeps their values.
pub(crate) fn fold(ignored: &[Ignore], id: &ResourceId, diff: &mut [Difference]) {
    for found in diff.iter_mut().filter(|found| found.kind.is_real()) {
        if let Some(ignore) = ignored.iter().find(|ignore| ignore.covers(id, &found.path)) {
            found.kind = DifferenceKind::Suppressed;
            found.note = Some(DifferenceNote::Ignored(ignore.reason.clone()));
        }
    }
}

/// Comes once it is known which workloads are deployed.
pub(crate) fn warn_of_overwrites(draft: &mut Draft) {
    for change in draft.changes.iter_mut().filter(|it| draft.workloads[it.workload].deploys) {
        let ignored = change.diff.iter().filter(|found| found.is_ignored());
        let paths: Vec<_> = ignored.clone().map(|found| found.path.clone()).collect();
        if let (Some(id), false) = (change.id.known(), paths.is_empty()) {
            change.warnings.extend(fixed_property(id, ignored));
            change.warnings.push(Warning::IgnoredOverwritten(paths));
        }
    }
}

impl Difference {
    fn is_ignored(&self) -> bool {
        matches!(self.note, Some(DifferenceNote::Ignored(_)))
    }

    /// Whether a deployment changes this value, be it ignored or not.
    pub(crate) fn is_deployed(&self) -> bool {
        self.kind.is_real() || self.is_ignored()
    }
}

impl Change {
    /// Whether an apply changes a resource that is there, if only in what the decisions ignore.
    pub fn alters(&self) -> bool {
        self.action == Action::Update
            || self.warnings.iter().any(|it| matches!(it, Warning::IgnoredOverwritten(_)))
    }
}
