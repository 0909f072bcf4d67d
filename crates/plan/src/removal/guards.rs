//! What Azure itself would refuse a delete for: locks, deny assignments and missing rights.

use armplan_reason::Blocker;

use super::{Candidate, Removals};
use crate::Live;
use crate::restrictions::{Denial, Verb, denials, is_lock, locks, missing_right};

impl Removals<'_> {
    pub(super) fn check_guards(&mut self, live: &Live) {
        for index in self.indexes(Candidate::sends_request) {
            let id = self.candidates[index].id.clone();
            for lock in locks(live, &id) {
                // Our own locks are deleted first, and no lock guards another.
                if self.deleting(&lock.id).is_none() && !is_lock(&id) {
                    self.candidates[index].block(Blocker::Locked(lock));
                }
            }
            let stack = self.record_of(&self.candidates[index]).stack.as_ref();
            for Denial { id, name } in denials(live, &id, Verb::Delete, stack) {
                self.candidates[index].block(Blocker::Denied { id, name });
            }
            self.candidates[index].warnings.extend(missing_right(live, &id, Verb::Delete));
        }
    }
}
