//! Fits a plan into a link.

use std::collections::BTreeMap;

use armplan_format::link::{self, Link, Shared};
use armplan_format::{Action, DifferenceKind, Plan};

/// A summary keeps this many of the most dangerous changes.
const SUMMARY_ROWS: usize = 100;

/// `mask` lists the subscription and tenant ids to hide; those in resource ids are found without
/// it.
pub fn encode(plan: &Plan, sources: BTreeMap<String, String>, mask: Option<&[String]>) -> Link {
    let counts = plan.counts();
    let mut shared = Shared {
        plan: trimmed(plan, !sources.is_empty()),
        counts,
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
        if fits || (shared.summary_only && shared.plan.changes.is_empty()) {
            return Link { fragment, summary_only: shared.summary_only, shared };
        }
        summarize(&mut shared, rows);
        rows /= 2;
    }
}

/// Without what a reader does not need: bodies that do not change, and differences of form.
fn trimmed(plan: &Plan, with_request: bool) -> Plan {
    let mut plan = plan.clone();
    plan.request = plan.request.filter(|_| with_request);
    for change in &mut plan.changes {
        change.address = None;
        change.body = change.body.take().filter(|_| change.action == Action::Create);
        change.diff.retain(|difference| {
            difference.kind != DifferenceKind::Suppressed || change.action == Action::Update
        });
    }
    plan
}

fn summarize(shared: &mut Shared, rows: usize) {
    let plan = &mut shared.plan;
    (shared.summary_only, shared.sources, plan.request) = (true, BTreeMap::new(), None);
    plan.changes.sort_by_key(|change| change.action);
    plan.changes.truncate(rows);
    plan.warnings.truncate(rows);
    plan.workloads.iter_mut().for_each(|workload| workload.outputs.clear());
    for change in &mut plan.changes {
        (change.body, change.diff, change.after) = (None, Vec::new(), Vec::new());
    }
}

fn masked(shared: &Shared, ids: &[String]) -> Shared {
    const ID_LENGTH: usize = 36;
    let mut json = serde_json::to_string(shared).unwrap_or_default();
    let lower = json.to_ascii_lowercase();
    let id_at = |start: usize| {
        lower
            .get(start..start + ID_LENGTH)
            .filter(|id| id.bytes().all(|c| c.is_ascii_hexdigit() || c == b'-'))
    };
    let mut found: Vec<String> =
        ids.iter().filter(|id| id.len() == ID_LENGTH).map(|id| id.to_ascii_lowercase()).collect();
    for lead in ["/subscriptions/", "/tenants/", "tenantid\":\"", "subscriptionid\":\""] {
        for id in lower.match_indices(lead).filter_map(|(start, _)| id_at(start + lead.len())) {
            if !found.iter().any(|known| known == id) {
                found.push(id.to_owned());
            }
        }
    }
    for (number, id) in found.iter().enumerate() {
        let stand_in = format!("00000000-0000-0000-0000-{:012}", number + 1);
        lower
            .match_indices(id)
            .for_each(|(start, _)| json.replace_range(start..start + ID_LENGTH, &stand_in));
    }
    Shared {
        masked: true,
        ..serde_json::from_str(&json).expect("replacing ids by ids keeps the JSON valid")
    }
}
