//! Notes in each record what its deployment is about to write, so that a run can stop anywhere.

use armplan_format::Origin;
use armplan_reason::Doubt;
use armplan_resource::ResourceId;

use super::entry::dependencies;
use crate::{
    Declared, Draft, Entry, Live, Outline, Ownership, Pending, Record, Seen, Workload, WorkloadPlan,
};

pub(crate) fn intend(live: &Live, draft: &mut Draft) {
    for WorkloadPlan { given, record, deploys, .. } in &mut draft.workloads {
        if let (Some(outline), true) = (&given.wanted, *deploys) {
            intend_outline(live, given, outline, record);
        }
    }
    // Of a resource that is written twice, the change has the body that is written last.
    for change in draft.changes.iter().filter(|change| change.is_declared()) {
        let workload = &mut draft.workloads[change.workload];
        if workload.deploys
            && let Some(entry) =
                change.id.known().and_then(|id| workload.record.entries.get_mut(id))
            && entry.body != change.body
        {
            entry.next_body = change.body.clone();
        }
    }
}

fn intend_outline(live: &Live, workload: &Workload, outline: &Outline, record: &mut Record) {
    let file = workload.file.as_deref();
    for module in &outline.modules {
        record.modules.insert(module.path.join("/"), dependencies(outline, &module.depends_on));
    }
    let mut unnamed = Vec::new();
    for declared in outline.resources.iter().filter(|declared| declared.managed) {
        let Some(id) = declared.id.known() else {
            let mut entry = Entry { body: Some(declared.body.clone()), ..Entry::default() };
            entry.describe(outline, declared, file);
            unnamed.push((declared.pattern.clone(), entry));
            continue;
        };
        let entry =
            record.entries.entry(id.clone()).or_insert_with(|| first_entry(live, id, declared));
        // After an interrupted run, "absent before" may no longer be the whole truth.
        if entry.ownership.is_intended() && entry.ownership.doubt().is_some() {
            entry.origin = entry.origin.max(Origin::Unknown);
        }
        entry.ownership.reclaim();
        entry.describe(outline, declared, file);
    }
    // The planner has already refused a name that makes no id.
    let deployment =
        workload.scope.resource("Microsoft.Resources/deployments", &workload.deployment);
    record.pending = deployment.ok().map(|deployment| Pending {
        deployment,
        mark: String::new(),
        file: workload.file.clone(),
        unnamed,
    });
}

/// The entry of a resource that the workload is about to write for the first time.
fn first_entry(live: &Live, id: &ResourceId, declared: &Declared) -> Entry {
    let (origin, doubt) = match live.resource(id, Some(&declared.api_version)) {
        Seen::Absent => (Origin::Created, None),
        Seen::Present(_) => (Origin::Adopted, None),
        Seen::NoRead | Seen::Failed(_) => (Origin::Unknown, Some(Doubt::UnreadBeforeWrite)),
    };
    Entry { origin, ownership: Ownership::Intended(doubt), ..Entry::default() }
}
