//! Which resources leave their workloads, and why.

use std::cell::{LazyCell, OnceCell};
use std::collections::{HashMap, HashSet};

use armplan_format::{Action, Decision, Origin};
use armplan_reason::{Basis, Departure, Disowned};
use armplan_resource::{ResourceId, STACKS_VERSION, types};
use armplan_syntax::Location;

use super::shifted::reconfigured;
use super::{Candidate, Removals};
use crate::ownership::{Newcomers, Successors};
use crate::writes::unnamed_removal;
use crate::{Entry, Outline, Workload};

impl<'a> Removals<'a> {
    pub(super) fn add_candidates(&mut self) {
        let changed = self.draft.changes.iter().filter_map(|change| change.id.known());
        let mut listed: HashSet<ResourceId> = changed.cloned().collect();
        let question = self.question;
        let has_others = question.workloads.len() > 1
            || question.bystanders.iter().any(|it| !it.added.is_empty());
        let newcomers = has_others.then(|| Newcomers::new(question));
        for (index, workload) in question.workloads.iter().enumerate() {
            for candidate in self.leaving(index, workload, newcomers.as_ref()) {
                // What is still needed is listed as a read, once.
                if candidate.action == Action::Read && !listed.insert(candidate.id.clone()) {
                    continue;
                }
                // Of two workloads that both let go of it, the one that made it decides.
                let rival = self.by_id.get(&candidate.id).map(|&other| &self.candidates[other]);
                if rival.is_none_or(|rival| candidate.entry.origin < rival.entry.origin) {
                    self.put(candidate);
                }
            }
            if workload.wanted.is_none() {
                let unnamed = workload.older.iter().flat_map(|older| older.unnamed());
                self.draft.warnings.extend(unnamed.map(unnamed_removal));
                self.add_stack(index);
            }
            if let Some(leftovers) = &workload.leftovers {
                self.add_leftovers(index, leftovers);
            }
        }
        self.add_absent();
    }

    /// A judged candidate for each entry of a workload's record that no template declares.
    fn leaving(
        &self,
        index: usize,
        workload: &Workload,
        newcomers: Option<&Newcomers>,
    ) -> Vec<Candidate<'a>> {
        let record = &self.draft.workloads[index].record;
        let traces = Traces::new(workload);
        // A destroy is no consent to lose what its template has replaced.
        let destroyed = workload.older.as_deref().filter(|_| self.question.destroy);
        let template = workload.wanted.as_deref().or(destroyed);
        let successors =
            template.map(|it| Successors::new(it, record).with_reverts(&workload.record));
        let new_scope = self.kept.survivors.new_scope_of(workload);
        let newly_used = OnceCell::new();
        let reconfigured = LazyCell::new(|| reconfigured(workload));
        let first_names = self.first_names(workload);
        let mut candidates = Vec::new();
        for (id, entry) in record.entries.iter().filter(|(id, _)| !self.kept.declares(id)) {
            let (departure, source) = match &workload.wanted {
                Some(_) => traces.explain(id, entry),
                None if self.question.destroy => (Departure::Destroyed, None),
                None => match new_scope {
                    Some(scope) => (Departure::Retargeted { to: scope.clone() }, None),
                    None => {
                        let ended = workload.ending.clone().map(Departure::Ended);
                        (ended.unwrap_or(Departure::TemplateRemoved), None)
                    }
                },
            };
            let basis = basis(&workload.name, entry);
            let mut candidate =
                Candidate::new(self.question.live, id, index, entry.clone(), departure, basis);
            candidate.source = source.or(traces.in_older.get(id).copied()).cloned();
            if workload.wanted.is_some() || !traces.in_older.contains_key(id) {
                candidate.successor = successors.as_ref().and_then(|it| it.of(id, entry)).cloned();
            }
            if candidate.successor.is_none() {
                let has_left_earlier =
                    workload.older.is_some() && !traces.in_older.contains_key(id);
                candidate.successor =
                    self.successor_elsewhere(&candidate, newcomers, has_left_earlier);
            }
            if candidate.successor.is_none() && candidate.holds_data {
                let newly_used = newly_used.get_or_init(|| self.newly_used(index));
                candidate.successor = newly_used.get(&id.resource_type().to_lowercase()).cloned();
            }
            self.judge(&mut candidate);
            if candidate.action == Action::Detach
                && !self.draft.workloads[index].may_let_go_of(entry)
                && !self.question.decided(Decision::Detach, id)
            {
                continue;
            }
            self.hold_for_other_input(&mut candidate, entry);
            if destroyed.is_some() && traces.in_older.contains_key(id) {
                // The template that is destroyed declares it, so no slip has left it out.
                candidate.entry.held.take_if(|hold| hold.is_about_leaving());
            } else {
                self.hold_for_slips(&mut candidate);
            }
            if types::of(id).keeps_something() {
                self.hold_if_shifted(&mut candidate, &reconfigured);
            }
            self.hold_as_earlier(&mut candidate);
            self.hold_for_unapplied_decision(&mut candidate);
            self.hold_if_still_named(&mut candidate);
            self.hold_outside_given_group(&mut candidate);
            self.hold_beside_evidence(&mut candidate);
            self.hold_under_second_name(&mut candidate, &first_names);
            candidates.push(candidate);
        }
        candidates
    }

    /// The stack of a workload that has no template any more goes last.
    fn add_stack(&mut self, index: usize) {
        let Some(stack) = &self.draft.workloads[index].record.stack else { return };
        let entry = Entry { api_version: Some(STACKS_VERSION.into()), ..Entry::default() };
        let (departure, basis) = (Departure::StackEmptied, Basis::NamedStack);
        let mut candidate =
            Candidate::new(self.question.live, stack, index, entry, departure, basis);
        self.judge(&mut candidate);
        // The stack is as much another stage's as this one's.
        self.hold_for_other_input(&mut candidate, &Entry { is_shared: true, ..Entry::default() });
        self.put(candidate);
    }
}

/// What a workload's templates still show of resources that it no longer declares.
#[derive(Default)]
struct Traces<'a> {
    /// The false condition of each skipped resource, by its id and by its declaration.
    skipped_ids: HashMap<&'a ResourceId, &'a Location>,
    skipped_declarations: HashMap<&'a str, &'a Location>,
    /// The declarations that still give resources.
    declarations: HashMap<&'a str, &'a Location>,
    /// Where the older template declares each.
    in_older: HashMap<&'a ResourceId, &'a Location>,
    /// Whether a part of the template could not be expanded.
    has_gaps: bool,
}

impl<'a> Traces<'a> {
    fn new(workload: &'a Workload) -> Self {
        let mut traces = Self::default();
        for (id, declared) in workload.older.as_deref().into_iter().flat_map(Outline::named) {
            traces.in_older.insert(id, &declared.source);
        }
        let Some(wanted) = &workload.wanted else { return traces };
        traces.has_gaps = !wanted.is_complete();
        for skipped in &wanted.skipped {
            traces.skipped_declarations.insert(&skipped.declaration, &skipped.condition);
            if let Some(id) = &skipped.id {
                traces.skipped_ids.insert(id, &skipped.condition);
            }
        }
        for declared in &wanted.resources {
            traces.declarations.insert(&declared.declaration, &declared.source);
        }
        traces
    }

    /// Why a resource is no longer in the template, and the place that shows it.
    fn explain(&self, id: &ResourceId, entry: &Entry) -> (Departure, Option<&'a Location>) {
        let declaration = entry.declaration.as_str();
        if let Some(condition) = self.skipped_ids.get(id) {
            return (Departure::ConditionFalse, Some(condition));
        }
        if let Some(source) = self.declarations.get(declaration) {
            return (Departure::Renamed, Some(source));
        }
        if let Some(condition) = self.skipped_declarations.get(declaration) {
            return (Departure::ConditionFalse, Some(condition));
        }
        (if self.has_gaps { Departure::Unseen } else { Departure::Removed }, None)
    }
}

fn basis(workload: &str, entry: &Entry) -> Basis {
    if let Some(grounds) = &entry.grounds {
        return Basis::Evidence {
            grounds: grounds.clone(),
            older: entry.origin == Origin::Adopted,
        };
    }
    if entry.ownership.is_intended() {
        return Basis::Intended { workload: workload.into() };
    }
    if entry.ownership.disowned() == Some(&Disowned::Remade) {
        return Basis::Remade { workload: workload.into() };
    }
    Basis::Record { workload: workload.into(), origin: entry.origin }
}
