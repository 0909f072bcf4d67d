//! All that a delete takes along, and who made it.

use std::collections::{BTreeSet, HashSet};

use armplan_format::record::Release;
use armplan_format::{Action, BlockerKind, Content, Decision, Decisions, How, Maker, PropertyPath};
use armplan_reason::{Blocker, Reason, Unread};
use armplan_resource::{ResourceId, at, types};
use serde_json::Value;

use super::inline::InlineList;
use super::made_by_azure::could_be_a_sites;
use super::{Candidate, Removals};
use crate::live::{Authorization, identified};
use crate::{Live, Record};

impl Removals<'_> {
    /// Fills in what each delete takes along, from Azure's lists.
    pub(super) fn list_contents(&mut self, live: &Live) {
        let along = self.candidates.iter().flat_map(|candidate| &candidate.takes_along);
        let mut shown: HashSet<ResourceId> = along.map(|content| content.id.clone()).collect();
        for index in self.indexes(Candidate::deletes) {
            self.list_children(live, index, &mut shown);
        }
        self.list_assignments(live, &mut shown);
    }

    /// Blocks each delete that would take along what must stay, or what someone else made.
    pub(super) fn check_contents(&mut self) {
        self.add_detached();
        self.block_on_protected();
        for candidate in &mut self.candidates {
            let record = &self.draft.workloads[candidate.workload].record;
            block_on_foreign(candidate, record, &self.question.consents.decisions);
        }
    }

    fn list_children(&mut self, live: &Live, index: usize, shown: &mut HashSet<ResourceId>) {
        let candidate = &self.candidates[index];
        // A setting's children are in the lists of the resource that it goes with.
        if candidate.how == How::WithParent && candidate.knowledge.can_delete == Some(false) {
            return;
        }
        // What an included resource holds is included with it, and is shown too.
        let mut holders = vec![(candidate.id.clone(), false)];
        while let Some((holder, is_included)) = holders.pop() {
            for read in self.lists_of(live, &holder) {
                let items = match live.list(&read) {
                    Ok(items) => items,
                    Err(cause) => {
                        self.hold_unlisted(index, cause);
                        continue;
                    }
                };
                if !is_included {
                    self.draft.content_lists.entry(holder.clone()).or_default().push(read);
                }
                for (id, item) in identified(items).filter(|(id, _)| holder.contains(id)) {
                    let goes_with_this =
                        !self.by_id.contains_key(&id) && self.holder(&id) == Some(index);
                    if !goes_with_this || !shown.insert(id.clone()) {
                        continue;
                    }
                    let maker = if is_included {
                        Maker::Included
                    } else {
                        self.maker(live, index, &id, item)
                    };
                    if maker == Maker::Azure {
                        self.remember_if_a_sites(index, &id);
                    }
                    // People can put their own into what Azure has added to a group.
                    let may_hold_more = maker == Maker::Azure
                        && holder.scope_kind().is_some()
                        && types::collections(&id.resource_type()).is_some_and(|it| !it.is_empty());
                    if maker == Maker::Included || may_hold_more {
                        holders.push((id.clone(), maker == Maker::Included));
                    }
                    self.candidates[index].takes_along.push(Content { id, maker });
                }
            }
        }
    }

    /// Role and policy assignments go with what they are on. One list of each for a scope shows
    /// them all.
    fn list_assignments(&mut self, live: &Live, shown: &mut HashSet<ResourceId>) {
        let holders =
            self.indexes(|it| it.deletes() && !it.id.key().contains("/microsoft.authorization/"));
        let scopes: BTreeSet<ResourceId> =
            holders.iter().map(|&index| self.candidates[index].id.scope()).collect();
        for scope in &scopes {
            for list in [Authorization::RoleAssignments, Authorization::PolicyAssignments] {
                match live.authorization(scope, list) {
                    Ok(items) => self.add_assignments(live, items, shown),
                    Err(cause) => {
                        for &index in &holders {
                            if self.candidates[index].id.scope() == *scope {
                                self.hold_unlisted(index, cause);
                            }
                        }
                    }
                }
            }
        }
    }

    fn add_assignments(&mut self, live: &Live, items: &[Value], shown: &mut HashSet<ResourceId>) {
        for (id, item) in identified(items) {
            let Some(index) = self.holder(&id) else { continue };
            if !self.by_id.contains_key(&id) && shown.insert(id.clone()) {
                let maker = self.maker(live, index, &id, item);
                self.candidates[index].takes_along.push(Content { id, maker });
            }
        }
    }

    fn hold_unlisted(&mut self, index: usize, cause: &Unread) {
        let candidate = &mut self.candidates[index];
        let is_said = candidate.blockers.iter().any(|it| it.kind() == BlockerKind::Unreadable);
        if !is_said && !self.question.decided(Decision::Include, &candidate.id) {
            candidate.block(Blocker::ContentsUnreadable(cause.clone()));
        }
    }

    /// Who made `id`, which a list shows as `item` in the candidate with this index.
    fn maker(&self, live: &Live, index: usize, id: &ResourceId, item: &Value) -> Maker {
        if self.is_made_by_azure(live, id, item) {
            return Maker::Azure;
        }
        if self.question.decided(Decision::Include, id) {
            return Maker::Included;
        }
        match self.draft.records().find_map(|record| record.released.get(id)) {
            Some(Release::Undeletable) if could_be_a_sites(id) => Maker::Azure,
            Some(Release::Undeletable) => Maker::Workload,
            None if is_inline_child(&self.candidates[index], id) => Maker::Workload,
            Some(Release::Kept) | None => Maker::Foreign,
        }
    }

    /// What this plan detaches would go all the same if what holds it is deleted.
    fn add_detached(&mut self) {
        for id in self.question.consents.decisions.ids(Decision::Detach) {
            if let Some(holder) = self.holder(id)
                && self.is_detached_in_vain(id)
                && !self.question.live.is_some_and(|live| live.is_absent(id))
            {
                self.candidates[holder].block(Blocker::HoldsDetached { id: id.clone() });
            }
        }
        for index in self.indexes(|candidate| candidate.action == Action::Detach) {
            let id = self.candidates[index].id.clone();
            let Some(holder) = self.holder(&id) else { continue };
            if self.question.decided(Decision::Detach, &id) {
                self.candidates[holder].block(Blocker::HoldsDetached { id });
            } else if self.is_protected(&id) {
                // `block_on_protected` sees to it.
            } else if self.question.decided(Decision::Include, &id) {
                let candidate = &mut self.candidates[index];
                candidate.action = Action::Delete;
                candidate.how = How::WithParent;
                candidate.reason = Reason::Included;
            } else {
                self.candidates[holder].takes_along.push(Content { id, maker: Maker::Foreign });
            }
        }
    }

    fn block_on_protected(&mut self) {
        let protected = self.draft.records().flat_map(|record| &record.protected);
        for id in protected.cloned().collect::<Vec<_>>() {
            let Some(holder) = self.holder(&id) else { continue };
            if !self.question.live.is_some_and(|live| live.is_absent(&id)) {
                self.candidates[holder].block(Blocker::HoldsProtected { id });
            }
        }
    }
}

/// Whether the workload wrote `id` as an item of one of the holder's arrays.
fn is_inline_child(holder: &Candidate, id: &ResourceId) -> bool {
    if id.parent().as_ref() != Some(&holder.id) {
        return false;
    }
    let property = id.as_str().rsplit('/').nth(1).unwrap_or("");
    if let Some(last) = holder.entry.body_or_skeleton() {
        let list = match &types::of(id).rules.listed_at {
            Some(path) => InlineList::in_array(at(last, path)),
            None => InlineList::of(last, property),
        };
        return list.has(id.name()) && !holder.entry.has_adopted(property, id.name());
    }
    // armplan knew the body that it sent. If the record has lost it, nothing shows whose this is.
    if holder.entry.ownership.is_written() && holder.entry.grounds.is_none() {
        return false;
    }
    // For another tool's deployment, what a PUT of the parent replaces counts as part of it.
    let path = PropertyPath::of_fields(["properties", property]);
    !path.is_under_any(&holder.knowledge.rules.injected)
        && holder.live_body().is_some_and(|body| InlineList::of(body, property).has(id.name()))
}

fn block_on_foreign(candidate: &mut Candidate, record: &Record, decisions: &Decisions) {
    let mut foreign = Vec::new();
    for Content { id, maker } in &candidate.takes_along {
        candidate.holds_data |= types::of(id).rules.holds_data;
        if *maker == Maker::Foreign {
            foreign.push(id.clone());
        }
    }
    if foreign.is_empty() {
        return;
    }
    if !decisions.includes_contents(&candidate.id, &foreign) {
        let are_all_detached = foreign.iter().all(|id| record.released.contains_key(id));
        return candidate.block(Blocker::ForeignContents { ids: foreign, are_all_detached });
    }
    for content in candidate.takes_along.iter_mut().filter(|it| it.maker == Maker::Foreign) {
        content.maker = Maker::Included;
    }
}
