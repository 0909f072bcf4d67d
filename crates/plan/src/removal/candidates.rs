//! Which resources leave the workload, and whether each is deleted, held or detached.

use std::collections::{HashMap, HashSet};

use armplan_resource::{ResourceId, STACKS_VERSION};
use armplan_syntax::Location;

use super::{Removals, Row};
use crate::writes::unnamed_removal;
use crate::{
    Action, Blocker, BlockerKind, Decision, Entry, How, Origin, Outline, Pattern, Seen, Subject,
    Warning,
};

/// Tells why a resource is no longer in a template.
#[derive(Default)]
struct Explainer<'a> {
    skipped_ids: HashMap<&'a ResourceId, &'a Location>,
    skipped_declarations: HashMap<&'a str, &'a Location>,
    declarations: HashMap<&'a str, &'a Location>,
}

impl<'a> Explainer<'a> {
    fn new(outline: &'a Outline) -> Self {
        let skipped = || outline.skipped.iter();
        Self {
            skipped_ids: skipped()
                .filter_map(|skipped| Some((skipped.id.as_ref()?, &skipped.condition)))
                .collect(),
            skipped_declarations: skipped()
                .map(|skipped| (skipped.declaration.as_str(), &skipped.condition))
                .collect(),
            declarations: outline
                .resources
                .iter()
                .map(|declared| (declared.declaration.as_str(), &declared.source))
                .collect(),
        }
    }

    fn explain(&self, id: &ResourceId, entry: &Entry) -> (&'static str, Option<&'a Location>) {
        let declaration = entry.declaration.as_str();
        match (
            self.skipped_ids.get(id),
            self.declarations.get(declaration),
            self.skipped_declarations.get(declaration),
        ) {
            (Some(condition), ..) | (None, None, Some(condition)) => {
                ("condition is now false", Some(condition))
            }
            (None, Some(source), _) => {
                ("removed from the template, whose declaration now gives other names", Some(source))
            }
            (None, None, None) => ("removed from the template", None),
        }
    }
}

impl<'a> Removals<'a> {
    pub(super) fn add_candidates(&mut self) {
        let mut read: HashSet<ResourceId> =
            self.draft.changes.iter().filter_map(|change| change.id.known().cloned()).collect();
        for (index, subject) in self.situation.subjects.iter().enumerate() {
            let explainer = subject.new.map(Explainer::new).unwrap_or_default();
            let in_old: HashMap<&ResourceId, &Location> = subject
                .old
                .iter()
                .flat_map(|old| &old.resources)
                .filter_map(|old| Some((old.id.known()?, &old.source)))
                .collect();
            let other_files = self.other_files(index, &explainer);
            let entries = self.draft.records[index]
                .entries
                .iter()
                .filter(|(id, _)| !self.kept.declared.contains_key(id));
            for (id, entry) in
                entries.map(|(id, entry)| (id.clone(), entry.clone())).collect::<Vec<_>>()
            {
                let (reason, source) = match subject.new {
                    Some(_) => explainer.explain(&id, &entry),
                    None if self.situation.request.inputs.destroy => {
                        ("the workload is being destroyed", None)
                    }
                    None => ("its template was removed", None),
                };
                let mut row = self.row(&id, index, entry, reason);
                row.change.source = source.or_else(|| in_old.get(&id).copied()).cloned();
                row.removal.evidence = evidence(subject, &row.entry);
                self.judge(&mut row, &other_files);
                match self.by_id.get(&id) {
                    _ if row.change.action == Action::Read && !read.insert(id) => {}
                    // Of two workloads that both let go of it, the one that made it decides.
                    Some(&other) if row.removal.origin < self.rows[other].removal.origin => {
                        self.rows[other] = row
                    }
                    Some(_) => {}
                    None => drop(self.push(row)),
                }
            }
            if subject.new.is_none() {
                let unnamed = subject
                    .old
                    .iter()
                    .flat_map(|old| &old.resources)
                    .filter(|old| old.id.known().is_none());
                self.draft.warnings.extend(unnamed.map(unnamed_removal));
                self.add_stack(index);
            }
        }
        self.add_absent();
    }

    fn add_stack(&mut self, index: usize) {
        if let Some(stack) = self.draft.records[index].stack.clone() {
            let entry = Entry { api_version: Some(STACKS_VERSION.into()), ..Entry::default() };
            let mut row =
                self.row(&stack, index, entry, "the stack is empty once its resources are gone");
            row.removal.evidence = "you named this stack".into();
            self.judge(&mut row, &HashSet::new());
            self.push(row);
        }
    }

    /// What the user declares must be absent.
    fn add_absent(&mut self) {
        let declared = self.situation.absent.iter().flat_map(|outline| &outline.resources);
        let by_template = declared
            .filter(|found| !found.maybe)
            .filter_map(|found| Some((found.id.known()?, Some(found.api_version.clone()))));
        let by_id = self
            .situation
            .request
            .consents
            .decisions
            .ids(Decision::Absent)
            .iter()
            .map(|id| (id, None));
        for (id, api_version) in by_template.chain(by_id) {
            if self.kept.declared.contains_key(id)
                || self.kept.reason(id).is_some()
                || id.is_tenant()
                || id.subscription_id().as_ref() == Some(id)
            {
                let message = format!(
                    "{id} must be absent, you say, but a template needs it or it is no resource. \
                     It is not deleted."
                );
                self.draft.warnings.push(Warning::severe("absent-but-needed", message));
            } else if !self.by_id.contains_key(id) {
                let mut row = self.row(
                    id,
                    0,
                    Entry { api_version, ..Entry::default() },
                    "declared as absent",
                );
                row.removal.evidence = "you named it outright".into();
                self.judge(&mut row, &HashSet::new());
                if row.removal.how != How::AlreadyGone {
                    self.push(row);
                }
            }
        }
    }

    /// Whether the user has asked for this very resource to be deleted.
    pub(super) fn is_named(&self, id: &ResourceId) -> bool {
        let in_template = |outline: &Outline| {
            outline.resources.iter().any(|declared| declared.id.known() == Some(id))
        };
        [Decision::Delete, Decision::DeleteFirst, Decision::Absent]
            .into_iter()
            .any(|decision| self.situation.decided(decision, id))
            || self.situation.absent.iter().any(in_template)
    }

    pub(super) fn judge(&self, row: &mut Row, other_files: &HashSet<String>) {
        let (id, named) = (row.id.clone(), self.is_named(&row.id));
        if let Some(Seen::Absent) = row.seen {
            row.removal.how = How::AlreadyGone;
            row.change.reason += "; it is already gone";
        } else if let Some(path) = self.kept.declared_elsewhere.get(&id) {
            row.detach(&format!("{path} declares it"));
        } else if let Some(reason) = self.kept.reason(&id) {
            row.change.action = Action::Read;
            row.change.reason = format!("no longer declared, but kept: {reason}");
        } else if self.is_protected(&id) {
            row.detach("it is protected");
            row.removal.offers = vec![Decision::Unprotect];
        } else if self.situation.decided(Decision::Detach, &id) {
            row.detach("you chose to detach it");
            row.removal.offers = vec![Decision::Delete, Decision::Protect];
        } else if let Some(why) = not_ours(row).filter(|_| !named) {
            row.detach(&why);
            row.removal.offers = vec![Decision::Delete, Decision::Protect];
        } else {
            row.removal.offers = vec![Decision::Detach, Decision::Protect];
            if self.situation.decided(Decision::DeleteFirst, &id) {
                row.removal.how = How::First;
            }
            self.hold_for_ignorance(row, named);
            if let Some(file) =
                row.entry.file.as_ref().filter(|file| other_files.contains(*file) && !named)
            {
                let message = format!(
                    "The workload got it from another file or other parameters ({file}). If this \
                     template replaces that, say so (--accept-other-file); if not, use another \
                     workload name."
                );
                row.block(
                    Blocker::new(BlockerKind::OtherEntryFile, message)
                        .lifted_by(Decision::Delete, &id),
                );
            }
        }
    }

    pub(super) fn hold_for_ignorance(&self, row: &mut Row, named: bool) {
        let id = row.id.clone();
        let could_be = |pattern: &&Pattern| pattern.could_be(&id) || pattern.could_lie_in(&id);
        if !self.draft.complete {
            row.block(Blocker::new(
                BlockerKind::Incomplete,
                "The plan is incomplete: the missing part could declare it.",
            ));
        }
        if self.situation.request.consents.no_delete {
            row.block(Blocker::new(
                BlockerKind::NoDelete,
                "Deletes are switched off (--no-delete).",
            ));
        }
        if let Some(Seen::Failed(cause)) = row.seen {
            row.block(Blocker::new(
                BlockerKind::Unreadable,
                format!("It could not be read: {cause}"),
            ));
        }
        if row.removal.how == How::Request && self.kept.unnamed.iter().any(could_be) {
            let message = "A resource whose name is not known yet could be this one. It is \
                           deleted only once the deployment has succeeded without writing it.";
            row.block(Blocker::new(BlockerKind::Unsettled, message));
        }
        if !named && self.kept.unnamed_references.iter().any(could_be) {
            let message = "The template references a resource whose name is not known yet, and \
                           that could be this one.";
            row.block(
                Blocker::new(BlockerKind::NeedsConsent, message).lifted_by(Decision::Delete, &id),
            );
        }
    }

    /// The entry files in a record that are not the one being planned.
    fn other_files(&self, index: usize, explainer: &Explainer) -> HashSet<String> {
        let Some(file) = self.situation.subjects[index]
            .file
            .filter(|_| !self.situation.request.consents.accept_other_file)
        else {
            return HashSet::new();
        };
        let subject = &self.situation.subjects[index];
        let destroyed: HashSet<&ResourceId> = subject
            .old
            .iter()
            .filter(|_| subject.new.is_none())
            .flat_map(|old| &old.resources)
            .filter_map(|old| old.id.known())
            .collect();
        let mut tally: HashMap<&str, (usize, usize)> = HashMap::new();
        for (id, entry) in
            self.draft.records[index].entries.iter().filter(|(id, _)| id.scope_kind().is_none())
        {
            let (all, known) = tally.entry(entry.file.as_deref().unwrap_or(file)).or_default();
            *all += 1;
            *known += usize::from(
                self.kept.declared.contains_key(id)
                    || explainer.skipped_ids.contains_key(id)
                    || destroyed.contains(id),
            );
        }
        let is_same = |other: &str| {
            let (all, known) = tally.get(other).copied().unwrap_or_default();
            // A destroy given one stage's parameters must not take another stage's resources.
            let unrelated = !destroyed.is_empty() && all > 0 && known == 0;
            // Folders move and differ between machines, so a file of the same name counts if it is
            // mostly the same.
            let moved = other.rsplit('/').next() == file.rsplit('/').next() && known * 2 >= all;
            !unrelated && (other == file || subject.old_file == Some(other) || moved)
        };
        let files =
            self.draft.records[index].entries.values().filter_map(|entry| entry.file.as_deref());
        files
            .collect::<HashSet<_>>()
            .into_iter()
            .filter(|other| !is_same(other))
            .map(str::to_owned)
            .collect()
    }

    /// Settles what cannot, or should not, get a DELETE of its own.
    pub(super) fn fold_into_parents(&mut self) {
        let mut by_depth: Vec<usize> = (0..self.rows.len()).collect();
        by_depth.sort_by_key(|&index| self.rows[index].id.key().len());
        for index in by_depth {
            let holder =
                self.holder(&self.rows[index].id).map(|holder| self.rows[holder].id.full_name());
            let chosen = self.is_protected(&self.rows[index].id)
                || self.situation.decided(Decision::Detach, &self.rows[index].id);
            let row = &mut self.rows[index];
            let (rules, undeletable) =
                (row.knowledge.rules, row.knowledge.can_delete == Some(false));
            // A setting is there as long as its parent is, so that it was there before us makes it
            // nobody's.
            let is_setting = row.change.action == Action::Detach
                && !chosen
                && ((undeletable && !rules.holds_data) || rules.detach.is_some());
            match holder {
                Some(holder)
                    if is_setting
                        || (row.sends_request() && (undeletable || rules.prefer_with_parent)) =>
                {
                    (row.change.action, row.removal.how) = (Action::Delete, How::WithParent);
                    row.change.reason = format!("{}; it goes with {holder}", row.cause);
                    row.removal.offers = vec![Decision::Protect];
                }
                None if undeletable && (row.sends_request() || is_setting) => {
                    let parent =
                        row.id.parent().map(|parent| parent.name().to_owned()).unwrap_or_default();
                    let why = rules
                        .undeletable
                        .as_deref()
                        .unwrap_or("Azure has no DELETE for this type; it goes only with {parent}");
                    let why = why
                        .replace("{parent}", &shell_word(&parent))
                        .replace("{name}", &shell_word(row.id.name()));
                    (row.change.blockers, row.removal.how) = (Vec::new(), How::Request);
                    row.removal.offers.clear();
                    row.detach(&why);
                }
                _ => {}
            }
        }
    }
}

fn not_ours(row: &Row) -> Option<String> {
    let entry = &row.entry;
    let intended = entry
        .intended
        .then(|| "the workload meant to write it, but nothing shows that it did".to_owned());
    let adopted = (entry.origin == Origin::Adopted)
        .then(|| "it was there before the workload first wrote it".to_owned());
    row.knowledge.rules.detach.clone().or(intended).or(entry.disowned.clone()).or(adopted)
}

fn evidence(subject: &Subject, entry: &Entry) -> String {
    let workload = &subject.workload.name;
    match (&entry.evidence, entry.origin) {
        (Some(evidence), Origin::Adopted) => format!("{evidence}, but it is older than that"),
        (Some(evidence), _) => format!("{evidence}; that does not show who created it"),
        (None, _) if entry.intended => {
            format!("the record of `{workload}` has it as intended only")
        }
        (None, Origin::Created) => {
            format!("the record of `{workload}`: absent before its first write")
        }
        (None, Origin::Adopted) => {
            format!("the record of `{workload}`: present before its first write")
        }
        (None, Origin::Unknown) => {
            format!("the record of `{workload}`: written by it, but perhaps not first")
        }
    }
}

/// A name as one word of a command that the user may paste.
fn shell_word(name: &str) -> String {
    let plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if plain { name.to_owned() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}
