//! Decisions that were committed, and have never reached a workload's record.
//!
//! A protection or a detach lasts only once an apply has stored it. Until then it can be lost in a
//! merge, be tidied away after another stage's apply, or lie on another branch or in a folder that
//! is not looked in.

use std::collections::HashSet;

use armplan_format::Decisions;
use armplan_plan::{Committed, Entry};
use armplan_resource::ResourceId;

use crate::Checkout;
use crate::decision_files::{DECISIONS_FILE, newly_kept, read_decisions};
use crate::evaluated::Evaluated;
use crate::live::distinct;
use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    /// Git is asked only where something may be deleted.
    pub fn committed_decisions(
        &self,
        leaving: &HashSet<ResourceId>,
        checkout: &dyn Checkout,
    ) -> Committed {
        let entries = self.record.entries.iter();
        let at_risk = entries.filter(|(id, _)| self.is_destroyed || leaving.contains(id));
        let commits = distinct(at_risk.map(|(_, entry)| entry).filter_map(Entry::latest_commit));
        let mut committed = Committed::default();
        if commits.is_empty() {
            return committed;
        }
        let entry = self.template.as_ref().or(self.older.as_ref()).map_or(".", Evaluated::entry);
        for text in checkout.all_decisions(entry) {
            committed.anywhere.merge(newly_kept(&read(&text), &Decisions::default()));
        }
        for since in commits {
            let added = committed.added_after.entry(since.id.clone()).or_default();
            for edit in checkout.decisions_edited_after(entry, &since) {
                added.merge(newly_kept(&read(&edit.after), &read(&edit.before)));
            }
        }
        committed
    }
}

/// A later commit may have mended a version that does not parse, so that keeps nothing.
fn read(text: &str) -> Decisions {
    read_decisions(DECISIONS_FILE, text.as_bytes()).unwrap_or_default()
}
