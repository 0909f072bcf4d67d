//! Deletes that wait because something looks wrong in the template that has lost them.

use std::collections::HashMap;

use armplan_reason::Blocker;
use armplan_resource::ResourceId;
use armplan_syntax::Location;

use super::holds::could_keep;
use super::strays::{Stray, strays};
use super::{Candidate, Removals};
use crate::kept::Kept;
use crate::slips::could_mean;
use crate::{Declared, Entry, IfFound, Question, Seen, Skipped, Workload};

/// What looks wrong in a template, and could be why a resource seems to have left it.
#[derive(Default)]
pub(super) struct Slips<'a> {
    duplicates: Vec<&'a ResourceId>,
    repeating_modules: HashMap<&'a [String], &'a ResourceId>,
    shared_by_modules: Vec<(&'a ResourceId, &'a Declared)>,
    /// What it references, and neither declares nor finds in Azure. The read of a mistyped type is
    /// refused, so that counts too.
    absent_references: Vec<&'a ResourceId>,
    if_found: Option<&'a IfFound>,
    repeated_keys: Vec<Location>,
    strays: Vec<Stray<'a>>,
    /// The declarations that would give each id, but for a condition.
    skipped: HashMap<&'a ResourceId, Vec<&'a Skipped>>,
}

impl<'a> Slips<'a> {
    /// Those of a workload's own template or, where that is gone, of its heirs'. A reference may
    /// stand in any template of the plan, or in the one that is destroyed.
    fn of(workload: &'a Workload, question: &'a Question, kept: &Kept<'a>) -> Self {
        let mut slips = Self::default();
        for next in kept.survivors.heirs(workload).into_iter().chain([workload]) {
            slips.duplicates.extend(next.wanted.iter().flat_map(|wanted| wanted.duplicates()));
            slips
                .shared_by_modules
                .extend(next.wanted.iter().flat_map(|it| it.shared_by_modules()));
            slips.if_found = slips.if_found.or(next.if_found.as_deref());
            slips.repeated_keys.extend(next.repeated_keys.iter().cloned());
            slips.strays.extend(next.wanted.iter().flat_map(|wanted| strays(wanted)));
        }
        slips
            .repeating_modules
            .extend(workload.wanted.iter().flat_map(|it| it.repeating_modules()));
        for skipped in workload.wanted.iter().flat_map(|it| &it.skipped) {
            if let Some(id) = &skipped.id {
                slips.skipped.entry(id).or_default().push(skipped);
            }
        }
        let destroyed = workload.older.as_deref().filter(|_| question.destroy);
        slips.duplicates.extend(destroyed.iter().flat_map(|template| template.duplicates()));
        let is_declared =
            |id| kept.declares(id) || destroyed.is_some_and(|it| it.named().any(|it| it.0 == id));
        let templates = question.wanted().map(|(_, template)| template).chain(destroyed);
        for reference in templates.flat_map(|template| &template.references) {
            let (Some(id), Some(live)) = (&reference.id, question.live) else { continue };
            let seen = || live.resource(id, reference.api_version.as_deref());
            if !matches!(seen(), Seen::Present(_)) && !is_declared(id) {
                slips.absent_references.push(id);
            }
        }
        slips
    }
}

impl Removals<'_> {
    /// A name that was pasted over another looks like a removal, and so does one that was mistyped
    /// as its resource became an `existing` one, or that of an optional resource. So does a key
    /// that is repeated, and a switch from making a resource to using it by name.
    pub(super) fn hold_for_slips(&self, candidate: &mut Candidate) {
        if !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let workload = &self.question.workloads[candidate.workload];
        let slips = self.slips[candidate.workload]
            .get_or_init(|| Slips::of(workload, self.question, self.kept));
        let own_type = candidate.id.resource_type();
        let of_its_type = slips.duplicates.iter().find(|id| id.is_type(&own_type));
        let in_its_module = slips.repeating_modules.get(candidate.entry.module.as_slice());
        // Modules do share a resource, but seldom a store, or one whose name used to vary.
        let took_its_place = |(id, declared): &&(&ResourceId, &Declared)| {
            id.is_type(&own_type)
                && ((candidate.holds_data && id.scope_kind().is_none())
                    || declared.declaration == candidate.entry.declaration)
        };
        let shared = slips.shared_by_modules.iter().find(took_its_place).map(|(id, _)| id);
        if let Some(&id) = of_its_type.or(in_its_module).or(shared) {
            candidate.block(Blocker::DeclaredTwice { id: id.clone() });
        }
        if let Some(&id) = slips.absent_references.iter().find(|id| could_mean(id, &candidate.id)) {
            candidate.block(Blocker::MayBeMeant { by: id.clone() });
        }
        if let Some(found) = slips.if_found.filter(|it| could_keep(&it.outline, &candidate.id)) {
            candidate.block(Blocker::NotFound { id: found.missing.clone() });
        }
        if !slips.repeated_keys.is_empty() {
            candidate.block(Blocker::RepeatedKey(slips.repeated_keys.clone()));
        }
        if !workload.mistyped_in.is_empty() {
            candidate.block(Blocker::Mistyped(workload.mistyped_in.clone()));
        }
        let by_name = workload.new_texts.get(&candidate.id.name().to_lowercase());
        if let Some(parameter) = by_name.or(workload.new_texts.get(candidate.id.key())) {
            candidate.block(Blocker::NewlyNamedBy { parameter: parameter.clone() });
        }
        if let Some(path) = workload.moved_to.get(&candidate.id) {
            candidate.block(Blocker::SeemsMoved { path: path.clone() });
        }
        if candidate.knowledge.rules.holds_data
            && let Some(skipped) = slips.skipped.get(&candidate.id)
            && let Some(condition) = switched_off_elsewhere(skipped, &candidate.entry)
        {
            candidate.block(Blocker::MovedBehindCondition(condition.clone()));
        }
        if let Some(stray) = slips.strays.iter().find(|it| it.could_be(&candidate.id)) {
            let (parent, key) = (stray.holder.id.name(), stray.key.into());
            candidate.block(Blocker::InlineMisplaced { parent, key });
        }
    }
}

/// The false condition of a resource whose declaration has moved into a module, or out of one.
/// Whoever moves it means to keep it, and may not have thought of each stage's switches.
fn switched_off_elsewhere<'a>(skipped: &[&'a Skipped], entry: &Entry) -> Option<&'a Location> {
    let has_moved = |it: &&Skipped| modules_of(&it.declaration) != modules_of(&entry.declaration);
    let is_known = !entry.declaration.is_empty();
    skipped.first().filter(|_| is_known && skipped.iter().all(has_moved)).map(|it| &it.condition)
}

fn modules_of(declaration: &str) -> &str {
    declaration.rsplit_once(" > ").map_or("", |(modules, _)| modules)
}
