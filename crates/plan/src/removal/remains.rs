//! Purges what an earlier delete has left, so that its name is free again.

use armplan_format::{Decision, How};
use armplan_reason::{Basis, Departure, RemovalNote, Warning};
use armplan_resource::types::{self, SoftDelete};
use armplan_resource::{ResourceId, at};
use serde_json::Value;

use super::{Candidate, Removals};
use crate::body::ids_in;
use crate::live::identified;
use crate::{Entry, Live, Read, Seen};

impl Removals<'_> {
    /// Adds a delete of the remains for each purge that no other delete sees to.
    ///
    /// A decisions file may say for good that a vault is purged when it is deleted. That must not
    /// also purge it after someone has deleted it by mistake, so a file counts only where it names
    /// the remains themselves.
    pub(super) fn add_remains(&mut self, live: &Live) {
        for id in self.question.consents.decisions.ids(Decision::Purge) {
            let is_asked = self.question.asked.has(Decision::Purge, id);
            let is_seen_to = self.by_id.get(id).is_some_and(|&index| self.candidates[index].purge);
            let found = match types::soft_delete_of_remains(id) {
                Some(rule) => read(live, rule, id),
                None if is_asked && !is_seen_to => search(live, id),
                None => continue,
            };
            match found {
                Some((remains, rule, body)) if self.may_purge(&remains, body) => {
                    self.add_purge(&remains, rule);
                }
                // A resource that is there may be purged by a later run of the same command.
                _ if is_asked && live.body(id).is_none() => {
                    self.draft.warnings.push(Warning::NothingToPurge(id.clone()));
                }
                _ => {}
            }
        }
    }

    /// A decision to keep wins, whether it names the remains or what they were.
    fn may_purge(&self, remains: &ResourceId, body: &Value) -> bool {
        let is_kept = ids_in(body).iter().chain([remains]).any(|id| self.is_chosen_to_stay(id));
        !is_kept && !has_purge_protection(body)
    }

    fn add_purge(&mut self, remains: &ResourceId, rule: &SoftDelete) {
        let entry = Entry { api_version: rule.api_version.clone(), ..Entry::default() };
        let (departure, basis) = (Departure::Remains, Basis::NamedOutright);
        let mut candidate = Candidate::new(self.question.live, remains, 0, entry, departure, basis);
        // The deployment may want the name.
        if self.question.wanted().next().is_some() {
            candidate.how = How::First;
        }
        candidate.purge = true;
        candidate.holds_data = true;
        candidate.notes.push(RemovalNote::RemainsPurged);
        self.hold_for_ignorance(&mut candidate);
        self.put(candidate);
    }
}

type Remains<'a> = (ResourceId, &'static SoftDelete, &'a Value);

fn read<'a>(live: &'a Live, rule: &'static SoftDelete, id: &ResourceId) -> Option<Remains<'a>> {
    match live.resource(id, rule.api_version.as_deref()) {
        Seen::Present(body) => Some((id.clone(), rule, body)),
        _ => None,
    }
}

/// The remains of a resource that is gone. They lie under its location, which only a list tells.
fn search<'a>(live: &'a Live, id: &ResourceId) -> Option<Remains<'a>> {
    let rule = types::of(id).rules.soft_delete.as_ref().filter(|_| live.is_absent(id))?;
    let list = Read::list(&id.subscription_id()?, &rule.list(id)?, rule.api_version.as_deref()?);
    identified(live.list(&list).ok()?).find_map(|(listed, body)| {
        let remains = rule.remains(id, listed.as_str().split('/').nth(6)?)?;
        let is_its_own = listed == remains && are_of(&remains, body, id);
        is_its_own.then_some((remains, rule, body))
    })
}

/// Most remains go by name alone, and someone else may have had the name since.
pub(crate) fn are_of(remains: &ResourceId, body: &Value, id: &ResourceId) -> bool {
    remains.key().contains("/resourcegroups/") || ids_in(body).contains(id)
}

/// Whether Azure lets nobody purge the remains with this body.
pub fn has_purge_protection(remains: &Value) -> bool {
    at(remains, "properties.purgeProtectionEnabled") == true
}
