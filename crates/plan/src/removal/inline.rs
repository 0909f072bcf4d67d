//! Children that a PUT of their parent deletes, because its array no longer lists them.

use std::collections::HashSet;

use armplan_format::marks::is_unknown;
use armplan_format::{Action, Decision, How, Origin};
use armplan_reason::{Basis, Blocker, Departure, Keeping, Reason, Stop, Warning, WriteReason};
use armplan_resource::types::{self, Inline};
use armplan_resource::{ResourceId, at, field};
use serde_json::Value;

use super::{Candidate, Removals};
use crate::Entry;
use crate::body::{children_in, items};

/// The names in a body's array of inline children.
pub(super) struct InlineList {
    /// In lower case.
    names: HashSet<String>,
    /// Some names are not known yet, so it may list any other too.
    is_open: bool,
}

impl InlineList {
    pub fn of(body: &Value, property: &str) -> Self {
        let mut list = Self::in_array(array_of(body, property));
        list.is_open |= is_unknown(field(body, "properties"));
        list
    }

    pub fn in_array(array: &Value) -> Self {
        let mut list = Self { names: HashSet::new(), is_open: is_unknown(array) };
        for item in items(array) {
            match field(item, "name").as_str() {
                Some(name) => {
                    list.names.insert(name.to_lowercase());
                }
                None => list.is_open = true,
            }
        }
        list
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase())
    }

    pub fn may_have(&self, name: &str) -> bool {
        self.is_open || self.has(name)
    }
}

fn array_of<'a>(body: &'a Value, property: &str) -> &'a Value {
    field(field(body, "properties"), property)
}

/// Whether a PUT of this body deletes the children that it does not list.
pub(crate) fn replaces_list(rule: &Inline, body: &Value, api_version: &str) -> bool {
    let keeps_when_omitted =
        rule.kept_when_omitted_since.as_deref().is_some_and(|since| api_version >= since);
    let is_omitted =
        array_of(body, &rule.property).is_null() && !is_unknown(field(body, "properties"));
    !(keeps_when_omitted && is_omitted)
}

/// The key of an array that has a child's name, in a body that lacks the array for such children.
fn misplaced_list(body: &Value, child: &ResourceId) -> Option<String> {
    let child_type = child.resource_type();
    let property = child_type.rsplit('/').next()?;
    if array_of(body, property).is_null() { key_of_list_with(body, child.name()) } else { None }
}

fn key_of_list_with(object: &Value, name: &str) -> Option<String> {
    object.as_object()?.iter().find_map(|(key, member)| {
        let has_it = InlineList::in_array(member).has(name);
        if has_it { Some(key.clone()) } else { key_of_list_with(member, name) }
    })
}

impl Removals<'_> {
    /// Why a child stays that was a resource of its own, if its parent's body now lists it.
    pub(super) fn listing_of(&self, child: &ResourceId) -> Option<Keeping> {
        let parent = child.parent()?;
        let body = self.kept.declarations.get(&parent)?.clear_body();
        let list = match &types::of(child).rules.listed_at {
            Some(path) => InlineList::in_array(at(body, path)),
            None => InlineList::of(body, child.as_str().rsplit('/').nth(1)?),
        };
        list.has(child.name()).then(|| Keeping::ListedBy(parent.name().into()))
    }

    pub(super) fn add_inline_children(&mut self) {
        for parent in 0..self.draft.changes.len() {
            let change = &self.draft.changes[parent];
            let is_rewritten =
                matches!(change.action, Action::Update | Action::Unchanged) && !change.is_left();
            let (Some(id), true) = (change.id.known().cloned(), is_rewritten) else { continue };
            for rule in &types::of(&id).rules.inline {
                self.add_unlisted(parent, &id, rule);
            }
        }
    }

    /// `parent` is an index into the draft's changes, and `id` that change's.
    fn add_unlisted(&mut self, parent: usize, id: &ResourceId, rule: &Inline) {
        let change = &self.draft.changes[parent];
        let body = change.body.as_deref().unwrap_or(&Value::Null);
        if !replaces_list(rule, body, change.api_version.as_deref().unwrap_or("")) {
            return;
        }
        let listed = InlineList::of(body, &rule.property);
        let entries = &self.draft.workloads[change.workload].record.entries;
        let entry = entries.get(id).cloned().unwrap_or_default();
        let last = entry.body_or_skeleton().unwrap_or(&Value::Null);
        let last_listed = InlineList::of(last, &rule.property);
        let current = self.question.live.and_then(|live| live.body(id)).unwrap_or(last);

        for (child, _) in children_in(current, id, &rule.property) {
            let name = child.name();
            if listed.has(name) {
                continue;
            }
            if !self.kept.declares(&child) {
                let is_ours = last_listed.has(name) && !entry.has_adopted(&rule.property, name);
                let listed_by = is_ours.then_some(&entry);
                self.add_child(parent, &child, listed_by, listed.is_open);
                self.hold_if_listed_elsewhere(id, rule, &child);
            } else if !listed.is_open {
                let property = rule.property.clone();
                let warning = Warning::InlineAndSeparate { child: name.to_owned(), property };
                self.draft.changes[parent].warnings.push(warning);
                let was_listed = last_listed.has(name);
                self.guard_declared_apart(parent, child, was_listed);
            }
        }
    }

    /// Where two modules declare one parent, the last one's PUT drops what only the other lists.
    fn hold_if_listed_elsewhere(&mut self, parent: &ResourceId, rule: &Inline, child: &ResourceId) {
        let mut declared = self.question.wanted().flat_map(|(_, outline)| outline.named());
        let is_listed = declared.any(|(id, it)| {
            id == parent && InlineList::of(&it.body, &rule.property).has(child.name())
        });
        if let (true, false, Some(&index)) =
            (is_listed, self.is_named(child), self.by_id.get(child))
        {
            self.candidates[index].block(Blocker::DeclaredTwice { id: parent.clone() });
        }
    }

    /// A child that is declared as a resource of its own goes with its parent's PUT, and is back
    /// only if its own write follows and succeeds. Many templates do that on every deployment, so
    /// consent is needed only as it leaves the list, where another workload must bring it back, or
    /// where the template means to leave it as it is.
    fn guard_declared_apart(&mut self, parent: usize, child: ResourceId, was_listed: bool) {
        let Some(live) = self.question.live else { return };
        let change = &self.draft.changes[parent];
        let (workload, parent) = (change.workload, change.id.name());
        let history = live.history(&self.question.workloads[workload].scope);
        let mut others = history
            .iter()
            .flat_map(|history| &history.records)
            .filter(|other| !self.draft.records().any(|ours| ours.is_of_same_workload(other)));
        let is_anothers = self.kept.declared.get(&child) != Some(&workload);
        let is_left =
            self.draft.changes.iter().any(|it| it.is_left() && it.id.known() == Some(&child));
        let blocker = if self.is_protected(&child) || others.any(|it| it.protected.contains(&child))
        {
            Blocker::InlineKept { parent }
        } else if self.question.consents.no_delete {
            Blocker::NoDelete
        } else if (was_listed || is_anothers || is_left) && !self.is_named(&child) {
            Blocker::InlineApart { parent }
        } else {
            return;
        };
        self.draft.workloads[workload].stops_if_deployed.push(Stop::PutDeletes { child, blocker });
    }

    /// `listed_by` is the parent's entry, if the child came with that one's body.
    fn add_child(
        &mut self,
        parent: usize,
        id: &ResourceId,
        listed_by: Option<&Entry>,
        list_is_open: bool,
    ) {
        let change = &mut self.draft.changes[parent];
        if change.action == Action::Unchanged {
            change.action = Action::Update;
            change.reason = Reason::Declared { why: WriteReason::DropsChildren, maybe: false };
        }
        // It may also have left the template as a resource of its own.
        let own = self.by_id.get(id).map(|&index| &self.candidates[index]);
        let is_ours = listed_by.is_some() || own.is_some_and(Candidate::deletes);
        let entry = match own {
            Some(candidate) => candidate.entry.clone(),
            None => Entry {
                origin: listed_by.map_or(Origin::Unknown, |it| it.origin.min(Origin::Unknown)),
                api_version: change.api_version.clone(),
                ..Entry::default()
            },
        };
        let misplaced = change.body.as_deref().and_then(|body| misplaced_list(body, id));
        let parent = change.id.name();
        let departure = Departure::Unlisted { parent: parent.clone() };
        let basis = if is_ours { Basis::ListedInline } else { Basis::Nothing };
        let mut candidate =
            Candidate::new(self.question.live, id, change.workload, entry, departure, basis);
        candidate.source = change.source.clone();
        candidate.how = How::ByPut;

        self.hold_for_ignorance(&mut candidate);
        self.hold_for_slips(&mut candidate);
        let made_with = listed_by.unwrap_or(&candidate.entry).clone();
        self.hold_for_other_input(&mut candidate, &made_with);
        self.hold_as_earlier(&mut candidate);
        let is_named = self.is_named(id);
        if self.is_chosen_to_stay(id) {
            candidate.block(Blocker::InlineKept { parent });
        } else if let Some(why) = self.kept.need_for(id) {
            candidate.block(Blocker::InlineNeeded { parent, why: why.clone() });
        } else if list_is_open && !is_named {
            candidate.block(Blocker::InlineUnknown { parent });
        } else if !is_ours && !is_named && !self.question.decided(Decision::Include, id) {
            candidate.block(Blocker::InlineForeign { parent });
        } else if let (Some(key), false) = (misplaced, is_named) {
            candidate.block(Blocker::InlineMisplaced { parent, key });
        }
        self.put(candidate);
    }
}
