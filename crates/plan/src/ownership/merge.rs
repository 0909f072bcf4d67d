//! Joins two versions of one record. Every disagreement ends on the side of not deleting.

use armplan_reason::Doubt;

use crate::{Entry, Ownership, Record};

impl Record {
    /// Joins a record that another run wrote from the same past. What only one of them knows needs
    /// consent.
    pub fn merge_fork(&mut self, fork: Self) {
        for (id, entry) in &mut self.entries {
            if !fork.entries.contains_key(id) {
                entry.ownership.set_doubt(Doubt::OnlyInFork);
            }
        }
        self.absorb(fork, &Doubt::OnlyInFork);
    }

    /// Joins an exported copy. What only the copy knows needs consent.
    pub fn merge_import(&mut self, copy: Self) {
        self.absorb(copy, &Doubt::OnlyInImport);
    }

    fn absorb(&mut self, mut other: Self, only_there: &Doubt) {
        // Each may have opened names that the other has not.
        for id in other.secret_names.ids() {
            self.recognise(id);
            self.secret_names.insert(id.clone());
        }
        for id in self.secret_names.ids() {
            other.recognise(id);
        }
        for (id, mut theirs) in other.entries {
            if self.released.contains_key(&id) {
                continue;
            }
            match self.entries.get_mut(&id) {
                Some(ours) => ours.absorb(&theirs),
                None => {
                    theirs.ownership.set_doubt(only_there.clone());
                    self.entries.insert(id, theirs);
                }
            }
        }
        self.modules.extend(other.modules);
        self.protected.extend(other.protected);
        self.relied_on.extend(other.relied_on);
        self.referenced.extend(other.referenced);
        self.to_detach.extend(other.to_detach);
        self.consented.extend(other.consented);
        for (id, release) in other.released {
            match self.entries.get_mut(&id) {
                Some(entry) => entry.ownership.set_doubt(Doubt::DetachedInFork),
                None => {
                    self.released.insert(id, release);
                }
            }
        }
        if self.stack.is_none() {
            self.stack = other.stack;
        }
        for id in &other.correlation_ids {
            self.note_correlation(id);
        }
    }
}

impl Entry {
    fn absorb(&mut self, other: &Self) {
        self.origin = self.origin.max(other.origin);
        self.held = self.held.max(other.held);
        self.adopted_children.extend(other.adopted_children.iter().cloned());
        let doubt = if self.file() == other.file() {
            self.ownership.doubt().or(other.ownership.doubt()).cloned()
        } else {
            Some(Doubt::ForksDifferInFile)
        };
        if other.ownership.is_intended() {
            self.ownership.move_to(Ownership::Intended(doubt));
        } else if let Some(doubt) = doubt {
            self.ownership.set_doubt(doubt);
        }
        self.detaches_later |= other.detaches_later;
        self.is_shared |= other.is_shared;
        self.shared_with = self.shared_with.take().or(other.shared_with.clone());
        if let (None, Some(why)) = (self.ownership.disowned(), other.ownership.disowned()) {
            self.ownership = self.ownership.disown(why.clone());
        }
    }
}
