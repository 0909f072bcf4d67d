//! Fits a plan into a link: without what its reader does not need, and as a summary if it must be.

use std::collections::BTreeMap;

use armplan_format::link::{self, Link, Shared};
use armplan_format::{Action, DifferenceKind, Plan, PropertyPath};

/// A summary keeps at most this many of the most dangerous changes.
const SUMMARY_ROWS: usize = 100;
const GUID_LENGTH: usize = 36;

/// A link to the plan and, if there are any, its `sources`. With `mask`, subscription and tenant
/// ids are replaced: those that it lists, and those that stand in resource ids.
pub fn link(plan: &Plan, sources: BTreeMap<String, String>, mask: Option<&[String]>) -> Link {
    let mut shared = Shared {
        plan: trimmed(plan, !sources.is_empty()),
        counts: plan.counts(),
        summary_only: false,
        masked: false,
        sources,
    };
    if let Some(ids) = mask {
        shared = masked(&shared, ids);
    }
    let mut rows = SUMMARY_ROWS;
    loop {
        let (fragment, fits) = link::encode(&shared);
        let cannot_shrink = shared.summary_only && shared.plan.changes.is_empty();
        if fits || cannot_shrink {
            return Link { fragment, summary_only: shared.summary_only, shared };
        }
        summarize(&mut shared, rows);
        rows /= 2;
    }
}

/// Without bodies that do not change, differences of form, and what only an apply uses.
fn trimmed(plan: &Plan, with_request: bool) -> Plan {
    let mut plan = plan.clone();
    if !with_request {
        plan.request = None;
    }
    for change in &mut plan.changes {
        change.address = None;
        if change.action != Action::Create {
            change.body = None;
        }
        if change.action != Action::Update {
            change.diff.retain(|difference| difference.kind != DifferenceKind::Suppressed);
        }
        for difference in &mut change.diff {
            difference.segments = PropertyPath::default();
        }
    }
    plan
}

fn summarize(shared: &mut Shared, rows: usize) {
    shared.summary_only = true;
    shared.sources.clear();
    let plan = &mut shared.plan;
    plan.request = None;
    plan.changes.sort_by_key(|change| change.action);
    plan.changes.truncate(rows);
    plan.warnings.truncate(rows);
    for workload in &mut plan.workloads {
        workload.outputs.clear();
    }
    for change in &mut plan.changes {
        change.body = None;
        change.diff.clear();
        change.after.clear();
    }
}

fn masked(shared: &Shared, given: &[String]) -> Shared {
    let mut json = serde_json::to_string(shared).unwrap_or_default();
    let lower = json.to_ascii_lowercase();
    let mut ids: Vec<String> = given
        .iter()
        .filter(|id| id.len() == GUID_LENGTH)
        .map(|id| id.to_ascii_lowercase())
        .collect();
    for lead in ["/subscriptions/", "/tenants/", "tenantid\":\"", "subscriptionid\":\""] {
        for (start, _) in lower.match_indices(lead) {
            if let Some(id) = guid_at(&lower, start + lead.len())
                && !ids.iter().any(|known| known == id)
            {
                ids.push(id.to_owned());
            }
        }
    }
    for (number, id) in ids.iter().enumerate() {
        let stand_in = format!("00000000-0000-0000-0000-{:012}", number + 1);
        for (start, _) in lower.match_indices(id) {
            json.replace_range(start..start + GUID_LENGTH, &stand_in);
        }
    }
    let shared = serde_json::from_str(&json).expect("replacing ids by ids keeps the JSON valid");
    Shared { masked: true, ..shared }
}

fn guid_at(text: &str, start: usize) -> Option<&str> {
    let candidate = text.get(start..start + GUID_LENGTH)?;
    candidate.bytes().all(|c| c.is_ascii_hexdigit() || c == b'-').then_some(candidate)
}
