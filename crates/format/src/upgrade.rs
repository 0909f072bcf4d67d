//! Fills in the fields that plans of earlier releases lack, so that hosts need no second path.

use crate::{Plan, Remedy};

/// How plans without reason codes begin the reason for what the template has no trace of. This is
/// part of that frozen format, and does not follow today's wording.
const REMOVED_IN_UNCODED_PLANS: &str = "removed from the template";

pub(crate) fn plan(plan: &mut Plan) {
    for change in plan.changes.iter_mut().filter(|change| change.reason_code.is_empty()) {
        change.source_is_old = change.reason.split(';').next() == Some(REMOVED_IN_UNCODED_PLANS);
        for blocker in &mut change.blockers {
            if let Some(decision) = blocker.remedy
                && blocker.remedies.is_empty()
            {
                blocker.remedies.push(Remedy::Decide { decision, ids: blocker.ids.clone() });
            }
        }
    }
}
