//! Children that a PUT of their parent deletes, because its array no longer lists them.

use std::collections::HashSet;

use armplan_resource::types::{self, Inline};
use armplan_resource::{ResourceId, field};
use serde_json::Value;

use super::Removals;
use crate::marks::is_unknown;
use crate::{Action, Blocker, BlockerKind, Decision, Entry, How, Origin, Seen, Warning};

/// The names in a body's array of inline children, in lower case, and whether some are not known.
pub(super) fn listed_names(body: &Value, property: &str) -> (HashSet<String>, bool) {
    let (properties, mut names) = (field(body, "properties"), HashSet::new());
    let array = field(properties, property);
    let mut open = is_unknown(properties) || is_unknown(array);
    for item in array.as_array().into_iter().flatten() {
        match field(item, "name").as_str() {
            Some(name) => drop(names.insert(name.to_lowercase())),
            None => open = true,
        }
    }
    (names, open)
}

impl Removals<'_> {
    pub(super) fn add_inline_children(&mut self) {
        for parent in 0..self.draft.changes.len() {
            let change = &self.draft.changes[parent];
            if let (Some(id), Action::Update | Action::Unchanged) =
                (change.id.known().cloned(), change.action)
            {
                types::of(&id)
                    .rules
                    .inline
                    .iter()
                    .for_each(|rule| self.add_unlisted(parent, &id, rule));
            }
        }
    }

    fn add_unlisted(&mut self, parent: usize, id: &ResourceId, rule: &Inline) {
        let change = &self.draft.changes[parent];
        let (workload, body) = (change.workload, change.body.as_deref().unwrap_or(&Value::Null));
        let omitted = field(field(body, "properties"), &rule.property).is_null();
        if omitted
            && rule
                .kept_when_omitted_since
                .as_ref()
                .is_some_and(|since| change.api_version.as_ref() >= Some(since))
        {
            return;
        }
        let (listed, open) = listed_names(body, &rule.property);
        let entry = self.draft.records[workload].entries.get(id).cloned().unwrap_or_default();
        let last = entry.body.as_deref().unwrap_or(&Value::Null);
        let current = match self.situation.live.map(|live| live.resource(id, None)) {
            Some(Seen::Present(body)) => body,
            _ => last,
        };
        let once_listed = listed_names(last, &rule.property).0;
        let mut children: Vec<ResourceId> = (field(field(current, "properties"), &rule.property)
            .as_array()
            .into_iter()
            .flatten())
        .filter_map(|item| {
            field(item, "name").as_str().filter(|name| !listed.contains(&name.to_lowercase()))
        })
        .filter_map(|name| format!("{id}/{}/{name}", rule.property).parse().ok())
        .collect();
        children.retain(|child| {
            let declared = self.kept.declared.contains_key(child);
            if declared && !open {
                let message = format!(
                    "Its PUT does not list `{}` in `{}`, so Azure deletes that before the \
                     template makes it again, or fails if it is in use. Declare them all in one \
                     place.",
                    child.name(),
                    rule.property
                );
                self.draft.changes[parent]
                    .warnings
                    .push(Warning::severe("inline-and-separate", message));
            }
            !declared
        });
        for child in children {
            let ours = once_listed.contains(&child.name().to_lowercase());
            self.add_child(parent, &child, ours.then_some(&entry), open);
        }
    }

    fn add_child(&mut self, parent: usize, id: &ResourceId, listed_by: Option<&Entry>, open: bool) {
        let change = &mut self.draft.changes[parent];
        if change.action == Action::Unchanged {
            (change.action, change.reason) =
                (Action::Update, "its PUT removes children that it does not list".into());
        }
        let (workload, source, name) = (change.workload, change.source.clone(), change.id.name());
        let own_row = self.by_id.get(id).copied();
        let ours = listed_by.is_some() || own_row.is_some_and(|index| self.rows[index].deletes());
        let origin = listed_by.map_or(Origin::Unknown, |entry| entry.origin.min(Origin::Unknown));
        let entry = Entry { origin, api_version: change.api_version.clone(), ..Entry::default() };
        let entry = own_row.map_or(entry, |index| self.rows[index].entry.clone());

        let mut row = self.row(
            id,
            workload,
            entry,
            &format!("{name} does not list it, so its PUT deletes it"),
        );
        (row.change.source, row.removal.how) = (source, How::ByPut);
        row.removal.evidence = if ours {
            "the workload's last template had it"
        } else {
            "none: the workload did not make it"
        }
        .into();
        let named = self.is_named(id);
        self.hold_for_ignorance(&mut row, named);
        if self.is_protected(id) || self.situation.decided(Decision::Detach, id) {
            row.block(Blocker::new(
                BlockerKind::Protected,
                format!("It is to be kept. List it in {name} again."),
            ));
        } else if let Some(reason) = self.kept.reason(id) {
            row.block(Blocker::new(
                BlockerKind::InUse,
                format!("It must stay: {reason}. List it in {name} again."),
            ));
        } else if open && !named {
            let message = format!(
                "Some names that {name} lists are not known yet, so it may or may not be deleted."
            );
            row.block(
                Blocker::new(BlockerKind::NeedsConsent, message).lifted_by(Decision::Delete, id),
            );
        } else if !ours && !named && !self.situation.decided(Decision::Include, id) {
            let message =
                format!("Someone else made it. List it in {name}, or include it in the delete.");
            row.block(
                Blocker::new(BlockerKind::ForeignContents, message)
                    .lifted_by(Decision::Include, id),
            );
        }
        match own_row {
            Some(index) => self.rows[index] = row,
            None => drop(self.push(row)),
        }
    }
}
