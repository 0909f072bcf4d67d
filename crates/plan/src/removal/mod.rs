//! What leaves a workload: which resources are deleted, which detached, what is in the way, and in
//! which order.

mod candidates;
mod contents;
mod guards;
mod inline;
mod order;
mod side_effects;

use std::collections::HashMap;

use armplan_resource::ResourceId;
use armplan_resource::types::{self, Knowledge};
use serde_json::Value;

use crate::kept::Kept;
use crate::{
    Action, Blocker, BlockerKind, Change, ChangeId, Draft, Entry, How, Live, Removal, Seen,
    Situation, Stop, Warning,
};

struct Row<'a> {
    id: ResourceId,
    change: Change,
    /// Why it leaves the workload. Its change's reason adds what becomes of it.
    cause: String,
    removal: Removal,
    /// Empty for what is not in any record.
    entry: Entry,
    knowledge: Knowledge,
    /// `None` offline.
    seen: Option<Seen<'a>>,
}

struct Removals<'a> {
    situation: &'a Situation<'a>,
    kept: &'a Kept<'a>,
    draft: &'a mut Draft,
    rows: Vec<Row<'a>>,
    by_id: HashMap<ResourceId, usize>,
}

pub(crate) fn plan_offline<'a>(
    situation: &'a Situation<'a>,
    kept: &'a Kept<'a>,
    draft: &'a mut Draft,
) {
    let mut removals = Removals::new(situation, kept, draft);
    removals.check_contents();
    removals.ask_for_consent();
    removals.finish();
}

pub(crate) fn plan_live<'a>(
    situation: &'a Situation<'a>,
    live: &Live,
    kept: &'a Kept<'a>,
    draft: &'a mut Draft,
) {
    let mut removals = Removals::new(situation, kept, draft);
    removals.add_side_effects(live);
    removals.list_contents(live);
    removals.check_contents();
    removals.ask_for_consent();
    removals.check_guards(live);
    removals.finish();
}

impl Row<'_> {
    /// A delete of something that is there.
    fn deletes(&self) -> bool {
        self.change.action == Action::Delete && self.removal.how != How::AlreadyGone
    }

    fn sends_request(&self) -> bool {
        self.deletes() && matches!(self.removal.how, How::Request | How::First)
    }

    fn live_body(&self) -> Option<&Value> {
        match self.seen {
            Some(Seen::Present(body)) => Some(body),
            _ => None,
        }
    }

    fn block(&mut self, blocker: Blocker) {
        if !self.change.blockers.contains(&blocker) {
            self.change.blockers.push(blocker);
        }
    }

    fn detach(&mut self, why: &str) {
        self.change.action = Action::Detach;
        self.change.reason = format!("{}; it stays in Azure: {why}", self.cause);
    }
}

impl<'a> Removals<'a> {
    fn new(situation: &'a Situation<'a>, kept: &'a Kept<'a>, draft: &'a mut Draft) -> Self {
        let mut removals = Self { situation, kept, draft, rows: Vec::new(), by_id: HashMap::new() };
        removals.add_candidates();
        removals.add_inline_children();
        removals.fold_into_parents();
        removals.note_soft_deletes();
        removals
    }

    fn row(&self, id: &ResourceId, workload: usize, entry: Entry, reason: &str) -> Row<'a> {
        let knowledge = types::of(id);
        let change = Change {
            workload,
            api_version: entry.api_version.clone(),
            module: entry.module.clone(),
            body: entry.body.clone(),
            ..Change::new(ChangeId::Known(id.clone()), id.resource_type(), Action::Delete, reason)
        };
        let seen = self.situation.live.map(|live| live.resource(id, entry.api_version.as_deref()));
        let removal = Removal {
            origin: entry.origin,
            holds_data: knowledge.rules.holds_data,
            ..Removal::default()
        };
        Row { id: id.clone(), change, cause: reason.into(), removal, entry, knowledge, seen }
    }

    fn push(&mut self, row: Row<'a>) -> usize {
        self.by_id.insert(row.id.clone(), self.rows.len());
        self.rows.push(row);
        self.rows.len() - 1
    }

    fn deleting(&self, id: &ResourceId) -> Option<usize> {
        self.by_id.get(id).copied().filter(|&index| self.rows[index].deletes())
    }

    /// The nearest delete above an id, which would take it along.
    fn holder(&self, id: &ResourceId) -> Option<usize> {
        id.ancestors().find_map(|ancestor| self.deleting(&ancestor))
    }

    fn is_protected(&self, id: &ResourceId) -> bool {
        self.draft.records.iter().any(|record| record.protected.contains(id))
    }

    fn finish(mut self) {
        let order = self.order();
        self.spread_along(&order);
        let first = self.draft.changes.len();
        let mut place = vec![0; self.rows.len()];
        order
            .sequence
            .iter()
            .enumerate()
            .for_each(|(position, &index)| place[index] = first + position);
        let mut unplaced: Vec<Option<Row>> =
            std::mem::take(&mut self.rows).into_iter().map(Some).collect();
        let rows: Vec<(usize, Row)> = order
            .sequence
            .iter()
            .filter_map(|&index| Some((index, unplaced[index].take()?)))
            .collect();
        self.sum_up(rows.iter().map(|(_, row)| row));
        for (index, Row { mut change, removal, .. }) in rows {
            change.after = order.after[index].iter().map(|&earlier| place[earlier]).collect();
            change.source_is_old =
                change.reason.split(';').next() == Some("removed from the template");
            change.removal = (change.action != Action::Read).then_some(removal);
            self.draft.changes.push(change);
        }
    }

    fn sum_up<'r>(&mut self, rows: impl Iterator<Item = &'r Row<'r>> + Clone) {
        for row in rows
            .clone()
            .filter(|row| row.removal.how == How::ByPut && !row.change.blockers.is_empty())
        {
            let message = format!(
                "The deployment itself would delete {}, which may not be deleted: {}",
                row.id, row.change.blockers[0].message
            );
            self.draft.stops.push(Stop::new("put-deletes", message));
        }
        let held_for = |kind| {
            rows.clone().any(|row| row.change.blockers.iter().any(|blocker| blocker.kind == kind))
        };
        if held_for(BlockerKind::Incomplete) {
            self.draft
                .warnings
                .push(Warning::new("incomplete", "The plan is incomplete, so it deletes nothing."));
        }
        if self.situation.request.inputs.destroy
            && rows.clone().all(|row| row.removal.how == How::AlreadyGone)
        {
            let names: Vec<String> = self
                .situation
                .subjects
                .iter()
                .map(|subject| format!("`{}` in {}", subject.workload.name, subject.workload.scope))
                .collect();
            let message = format!(
                "NOTHING was found to destroy for {}. If you expected resources, check the \
                 subscription, the group and the name, or give the template or a past deployment \
                 as evidence.",
                names.join(", ")
            );
            self.draft.warnings.push(Warning::severe("nothing-found", &message));
            let azure_knows_it = |subject: &crate::Subject| {
                !subject.record.correlation_ids.is_empty() || !subject.record.run.id.is_empty()
            };
            let must_be_absent = !self.situation.absent.is_empty()
                || !self
                    .situation
                    .request
                    .consents
                    .decisions
                    .ids(crate::Decision::Absent)
                    .is_empty();
            if !self.situation.subjects.iter().any(azure_knows_it) && !must_be_absent {
                self.draft.stops.push(Stop::new("nothing-found", message));
            }
        }
    }
}
