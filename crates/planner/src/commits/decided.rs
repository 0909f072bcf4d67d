//! The decisions that come with a range of commits.
//!
//! A protection or a detach lasts only in a record, and only a workload that is planned stores one.
//! So such a decision reaches the workload that declares its resource, as an edit would.

use std::collections::BTreeSet;

use armplan_format::{Decision, Decisions, Request};
use armplan_reason::Warning;
use armplan_resource::ResourceId;

use super::Commits;
use super::tree::{Deployable, Tree};
use crate::decision_files::{DECISIONS_FILE, read_decisions};
use crate::paths::file_name;

/// What a record remembers.
const LASTING: [Decision; 3] = [Decision::Protect, Decision::Unprotect, Decision::Detach];

/// The decisions of the request itself, and those that the commits add to a decisions file.
pub(super) struct Decided(Decisions);

impl Decided {
    pub fn new(commits: &Commits, base: &Tree, head: &Tree, request: &Request) -> Self {
        let mut decided = request.consents.decisions.clone();
        for path in commits.changed.iter().filter(|path| file_name(path) == DECISIONS_FILE) {
            // An error in the file is reported by the plan that reads it.
            let read = |tree: &Tree| read_decisions(path, &tree.files.read(path).ok()?).ok();
            let (then, now) = (read(base).unwrap_or_default(), read(head).unwrap_or_default());
            for decision in Decision::ALL {
                for id in now.ids(decision).difference(then.ids(decision)) {
                    decided.add(decision, id.clone());
                }
            }
        }
        Self(decided)
    }

    /// Whether a lasting decision is about something that the workload declares.
    pub fn reaches(&self, head: &Tree, deployable: &Deployable) -> bool {
        let mut lasting = LASTING.iter().flat_map(|&decision| self.0.ids(decision)).peekable();
        if lasting.peek().is_none() {
            return false;
        }
        let declared = head.ids_of(deployable);
        // An inline child, such as a subnet, is declared by its parent.
        lasting.any(|id| declared.contains(id) || declared.contains(&id.top_level()))
    }

    /// For a range that plans no workload.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        let ids = Decision::ALL.into_iter().flat_map(|decision| self.0.ids(decision));
        let ids: BTreeSet<&ResourceId> = ids.collect();
        ids.into_iter().cloned().map(Warning::DecisionUnreached)
    }
}
