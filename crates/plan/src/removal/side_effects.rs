//! What Azure made on the side, what a delete drags along from outside the resource, and what it
//! leaves.

use std::collections::HashSet;

use armplan_resource::{ResourceId, at, field};
use serde_json::Value;

use super::Removals;
use crate::marks::{id_in, ids_in};
use crate::{Blocker, BlockerKind, Content, Decision, Entry, How, Live, Maker, Origin, Seen};

impl Removals<'_> {
    pub(super) fn note_soft_deletes(&mut self) {
        for row in self.rows.iter_mut().filter(|row| row.sends_request()) {
            let Some(rule) = &row.knowledge.rules.soft_delete else { continue };
            row.removal.purge = self.situation.decided(Decision::Purge, &row.id);
            row.removal.offers.extend((!row.removal.purge).then_some(Decision::Purge));
            row.removal.notes.push(match row.removal.purge {
                true => "It is purged too, and cannot be restored.".into(),
                false => format!(
                    "It is soft-deleted: kept for {}. It is purged only on request.",
                    rule.kept
                ),
            });
        }
    }

    pub(super) fn add_side_effects(&mut self, live: &Live) {
        for index in 0..self.rows.len() {
            if self.rows[index].removal.how == How::AlreadyGone {
                self.purge_remains(live, index);
            } else if let Some(body) =
                self.rows[index].live_body().filter(|_| self.rows[index].sends_request()).cloned()
            {
                self.add_managed_group(index);
                let made = self.add_disks(index, &body);
                self.add_dragged(index, &body, &made);
            }
        }
    }

    /// Finishes what an earlier run began, if that failed or stopped between the delete and the
    /// purge.
    fn purge_remains(&mut self, live: &Live, index: usize) {
        let (situation, row) = (self.situation, &mut self.rows[index]);
        let allowed = situation.decided(Decision::Purge, &row.id)
            && self.draft.complete
            && !situation.request.consents.no_delete;
        let Some(rule) = row.knowledge.rules.soft_delete.as_ref().filter(|_| allowed) else {
            return;
        };
        let remains = row
            .entry
            .body
            .as_ref()
            .and_then(|body| rule.remains(&row.id, body["location"].as_str()?));
        let Some(remains) = remains else { return };
        // Remains go by name alone, and someone else may have had the name since.
        let is_ours = |body| {
            remains.key().contains("/resourcegroups/") || ids_in(body, &[]).contains(&row.id)
        };
        match live.resource(&remains, rule.api_version.as_deref()) {
            Seen::Present(body) if is_ours(body) => {
                row.removal.purge = true;
                row.removal
                    .notes
                    .push("Its soft-deleted remains are purged, and cannot be restored.".into());
            }
            Seen::Failed(cause) => {
                row.block(Blocker::new(
                    BlockerKind::Unreadable,
                    format!("Its remains could not be read: {cause}"),
                ));
                row.removal.purge = true;
            }
            _ => {}
        }
    }

    fn add_managed_group(&mut self, index: usize) {
        let row = &mut self.rows[index];
        let rules = row.knowledge.rules;
        let group = rules
            .managed_group
            .as_ref()
            .zip(row.live_body())
            .and_then(|(path, body)| at(body, path).as_str());
        let in_subscription =
            |name| format!("{}/resourceGroups/{name}", row.id.subscription_id()?).parse().ok();
        if let Some(id) = group.and_then(|group| id_in(group).or_else(|| in_subscription(group))) {
            row.removal.takes_along.push(Content { id, maker: Maker::Azure });
        }
    }

    /// Offers the disks that Azure made for a machine, and returns their ids.
    fn add_disks(&mut self, index: usize, body: &Value) -> HashSet<ResourceId> {
        let (owner, workload) = (self.rows[index].id.clone(), self.rows[index].change.workload);
        let mut made = HashSet::new();
        let places = self.rows[index].knowledge.rules.disks.iter().map(|path| at(body, path));
        for disk in places
            .flat_map(|place| place.as_array().map_or(std::slice::from_ref(place), Vec::as_slice))
        {
            if let Some(uri) = at(disk, "vhd.uri").as_str() {
                self.rows[index]
                    .removal
                    .notes
                    .push(format!("Its disk {uri} is a blob, and is left in the storage account."));
            }
            let attached = field(disk, "createOption")
                .as_str()
                .is_some_and(|option| option.eq_ignore_ascii_case("Attach"));
            let Some(id) = ResourceId::from_json(at(disk, "managedDisk.id")).filter(|_| !attached)
            else {
                continue;
            };
            made.insert(id.clone());
            if goes_along(disk)
                || self.by_id.contains_key(&id)
                || self.kept.declared.contains_key(&id)
            {
                continue;
            }
            if let Some(group) = self
                .holder(&id)
                .filter(|_| !self.is_protected(&id) && self.kept.reason(&id).is_none())
            {
                self.rows[group].removal.takes_along.push(Content { id, maker: Maker::Azure });
                continue;
            }
            let disowned = Some("it holds data, and is deleted only on request".into());
            let entry = Entry { origin: Origin::Unknown, disowned, ..Entry::default() };
            let mut row =
                self.row(&id, workload, entry, &format!("Azure made it for {}", owner.name()));
            row.removal.evidence =
                format!("{} names it as a disk that was made with it", owner.name());
            self.judge(&mut row, &HashSet::new());
            self.push(row);
        }
        made
    }

    /// Resources that are marked to be deleted with this one.
    fn add_dragged(&mut self, index: usize, body: &Value, made: &HashSet<ResourceId>) {
        let mut dragged = Vec::new();
        find_dragged(body, &mut dragged);
        for id in dragged {
            if self.deleting(&id).is_some() {
                continue;
            }
            let must_stay = self.kept.declared.contains_key(&id)
                || self.kept.reason(&id).is_some()
                || self.is_protected(&id)
                || self.situation.decided(Decision::Detach, &id);
            let maker = match () {
                () if made.contains(&id) => Maker::Azure,
                () if self.situation.decided(Decision::Include, &id) => Maker::Included,
                () => Maker::Foreign,
            };
            let row = &mut self.rows[index];
            if must_stay {
                let message = format!(
                    "It would take along {}, which must stay: its `deleteOption` is `Delete`.",
                    id.name()
                );
                row.block(Blocker::new(BlockerKind::InUse, message).naming([id]));
            } else {
                row.removal.takes_along.push(Content { id, maker });
            }
        }
    }
}

fn goes_along(value: &Value) -> bool {
    let option =
        field(value, "deleteOption").as_str().or(at(value, "properties.deleteOption").as_str());
    option.is_some_and(|option| option.eq_ignore_ascii_case("Delete"))
}

fn find_dragged(value: &Value, found: &mut Vec<ResourceId>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_dragged(item, found)),
        Value::Object(fields) => {
            for inner in fields.values().flat_map(|inner| {
                inner.as_array().map_or(std::slice::from_ref(inner), Vec::as_slice)
            }) {
                let id = || {
                    ResourceId::from_json(field(inner, "id"))
                        .or_else(|| ResourceId::from_json(at(inner, "managedDisk.id")))
                };
                found.extend(goes_along(inner).then(id).flatten());
                find_dragged(inner, found);
            }
        }
        _ => {}
    }
}

/// The ids that deleting this body takes along by their `deleteOption`.
pub(super) fn dragged_by(body: &Value) -> Vec<ResourceId> {
    let mut found = Vec::new();
    find_dragged(body, &mut found);
    found
}
