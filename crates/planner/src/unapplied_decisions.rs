//! Decisions that were committed after a resource was last applied.
//!
//! A protection or a detach lasts only once an apply has stored it. Until then it can be lost in a
//! merge, be tidied away after another stage's apply, or lie on another branch.

use std::collections::HashMap;

use armplan_format::Decisions;
use armplan_plan::Entry;

use crate::decision_files::{KEEPING, read_decisions};
use crate::live::distinct;
use crate::planned::PlannedWorkload;
use crate::{Checkout, Edit};

impl PlannedWorkload<'_> {
    /// As `Revision::kept_after`, of the decisions files at these paths.
    pub fn kept_after(
        &self,
        paths: &[String],
        checkout: &dyn Checkout,
    ) -> HashMap<String, Decisions> {
        let leaving = self.leaving();
        let entries = self.record.entries.iter();
        let at_risk = entries.filter(|(id, _)| self.is_destroyed || leaving.contains(id));
        let mut kept = HashMap::new();
        for since in distinct(at_risk.map(|(_, entry)| entry).filter_map(Entry::latest_commit)) {
            let added: &mut Decisions = kept.entry(since.id.clone()).or_default();
            for path in paths {
                checkout.edits_after(path, &since).iter().for_each(|it| add_kept(path, it, added));
            }
        }
        kept
    }
}

/// Adds what an edit has newly protected or detached.
fn add_kept(path: &str, edit: &Edit, kept: &mut Decisions) {
    // A later commit may have mended a version that does not parse.
    let read = |text: &str| read_decisions(path, text.as_bytes()).unwrap_or_default();
    let (before, after) = (read(&edit.before), read(&edit.after));
    for decision in KEEPING {
        for id in after.ids(decision).difference(before.ids(decision)) {
            kept.add(decision, id.clone());
        }
    }
}
