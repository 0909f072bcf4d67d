//! Warns of writing to what is someone else's: another workload's, a stack's, or another stage's
//! under the same workload name.

use std::collections::{BTreeSet, HashMap};

use armplan_format::Decision;
use armplan_reason::{Owner, Warning};
use armplan_resource::ResourceId;

use crate::{Change, Draft, Live, Question};

pub(super) fn warn_of_other_owners(live: &Live, draft: &mut Draft) {
    let is_written = |change: &Change| change.is_sent() && draft.workloads[change.workload].deploys;
    let mut scopes = BTreeSet::new();
    for change in draft.changes.iter().filter(|change| is_written(change)) {
        // What does not exist yet is nobody's.
        if let Some(id) = change.id.known().filter(|id| !live.is_absent(id)) {
            scopes.insert(draft.workloads[change.workload].given.scope.clone());
            scopes.extend(id.subscription_id());
            scopes.insert(id.scope());
        }
    }
    let owners = owners_in(live, draft, &scopes);
    for change in &mut draft.changes {
        let is_written = change.is_sent() && draft.workloads[change.workload].deploys;
        if let (Some(id), true) = (change.id.known(), is_written)
            && let Some(owner) = owners.get(id)
            && !live.is_absent(id)
        {
            change.warnings.push(Warning::OtherOwner(owner.clone()));
        }
    }
}

/// Whoever forgets a workload's name detaches from another one, which does not have the resource.
pub(super) fn warn_of_idle_detaches(question: &Question, live: &Live, draft: &mut Draft) {
    let mut idle = question.asked.ids(Decision::Detach).clone();
    idle.retain(|id| !draft.records().any(|record| record.entries.contains_key(id)));
    if idle.is_empty() {
        return;
    }
    let scopes = question.workloads.iter().map(|workload| workload.scope.clone()).collect();
    let owners = owners_in(live, draft, &scopes);
    for id in idle {
        if let Some(owner) = owners.get(&id).cloned() {
            draft.warnings.push(Warning::DetachOfAnothers { id, owner });
        }
    }
}

/// What the records and stacks of these scopes have, apart from those of the planned workloads.
fn owners_in<'a>(
    live: &'a Live,
    draft: &Draft,
    scopes: &BTreeSet<ResourceId>,
) -> HashMap<&'a ResourceId, Owner> {
    let mut owners = HashMap::new();
    for history in scopes.iter().filter_map(|scope| live.history(scope)) {
        for record in &history.records {
            if draft.records().any(|ours| ours.is_of_same_workload(record)) {
                continue;
            }
            let owner =
                Owner::Workload { name: record.workload.clone(), scope: record.scope.clone() };
            owners.extend(record.owned().map(|id| (id, owner.clone())));
        }
        for stack in &history.stacks {
            if !draft.records().any(|record| record.stack.as_ref() == Some(&stack.id)) {
                owners.extend(stack.members.iter().map(|id| (id, Owner::Stack(stack.id.clone()))));
            }
        }
    }
    owners
}

pub(super) fn warn_of_other_inputs(draft: &mut Draft) {
    for workload in draft.workloads.iter().filter(|workload| workload.deploys) {
        let declared = workload.given.wanted.iter().flat_map(|wanted| wanted.named());
        let mut entries = declared.filter_map(|(id, _)| workload.record.entries.get(id));
        if let Some(other) = entries.find_map(|entry| workload.other_input_of(entry)) {
            let name = workload.given.name.clone();
            draft.warnings.push(Warning::OtherInput { workload: name, other: other.clone() });
        }
    }
}
