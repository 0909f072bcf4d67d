//! Finds the `existing` declarations that compiling Bicep leaves out.
//!
//! Without symbolic names, ARM's template has no trace of one of which only the name or the id is
//! used. A resource that its author has just turned into one would then look removed. So where
//! something leaves the template, that is compiled once more, with symbolic names.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;

use armplan_check::{Found, Place};
use armplan_format::Request;
use armplan_plan::{Record, Referenced, could_mean};
use armplan_reason::Finding;
use armplan_resource::{Pattern, ResourceId, types};
use armplan_syntax::{Sources, Span};
use armplan_template::{Expansion, Noticed, Observed, Secrets};

use crate::evaluated::Evaluated;
use crate::made_from::{is_new_parameter, value_of};
use crate::outline::outline;
use crate::paths::is_bicep;
use crate::planned::PlannedWorkload;

/// Adds a reference to each template's outline for each resource that it declares as `existing`,
/// and that leaves one of the workloads under that id or nearly, or may replace a store that does.
/// A file that has moved is another workload's.
pub(crate) fn add_dropped_references(
    workloads: &mut [PlannedWorkload],
    request: &Request,
    observed: &Observed,
) {
    let leaving: HashSet<ResourceId> =
        workloads.iter().flat_map(PlannedWorkload::leaving).collect();
    for workload in workloads {
        workload.add_references_to(&leaving, request, observed);
    }
}

impl PlannedWorkload<'_> {
    /// What its record or its older template has, and its template has not.
    pub fn leaving(&self) -> HashSet<ResourceId> {
        let mut leaving: HashSet<ResourceId> = self.record.ids_with_children().collect();
        leaving.extend(self.older.iter().flat_map(|older| older.outline.ids_with_children()));
        for id in self.template.iter().flat_map(|it| it.outline.ids_with_children()) {
            leaving.remove(&id);
        }
        leaving
    }

    fn add_references_to(
        &mut self,
        leaving: &HashSet<ResourceId>,
        request: &Request,
        observed: &Observed,
    ) {
        if leaving.is_empty() {
            return;
        }
        let unnamed = self.references_left_unnamed(leaving, request, observed);
        let Some(template) = &mut self.template else { return };
        let mut references = Vec::new();
        if let Some(symbolic) = template.loaded.with_symbolic_names(request)
            && let Some(expansion) = symbolic.expand(&template.target, observed)
        {
            references = outline(&symbolic.sources, &expansion, Secrets::Hide).references;
            references.extend(handed_over(&symbolic.sources, &expansion, leaving));
        } else if let Some(expansion) = &template.expansion {
            references.extend(handed_over(&template.loaded.sources, expansion, leaving));
        }
        let last_bodies = LazyCell::new(|| bodies_as_text(&self.record));
        let own = Rc::get_mut(&mut template.outline).expect("it has just been evaluated");
        for reference in references {
            let Some(id) = &reference.id else { continue };
            let is_known = own.references.iter().any(|known| known.id == reference.id);
            let is_alike = |it: &&ResourceId| {
                it.is_type(&id.resource_type()) || it.name().eq_ignore_ascii_case(id.name())
            };
            let matters = id.lineage().iter().any(|holder| leaving.contains(holder))
                || leaving.iter().filter(is_alike).any(|it| could_mean(id, it))
                // The template may have switched from that store to this one.
                || (is_like_a_store_in(leaving, id) && !last_bodies.contains(id.name()));
            if matters && !is_known {
                own.references.push(Referenced { module: 0, ..reference });
            }
        }
        own.references.extend(unnamed);
    }

    /// The `existing` declarations that a new parameter would name, were it not empty, and that
    /// could be a store which leaves. Whoever hands that over may have forgotten to give its name.
    fn references_left_unnamed(
        &self,
        leaving: &HashSet<ResourceId>,
        request: &Request,
        observed: &Observed,
    ) -> Vec<Referenced> {
        let Some(template) = &self.template else { return Vec::new() };
        let earlier = self.earlier_inputs();
        let is_new = |name: &str| earlier.iter().any(|then| is_new_parameter(then, name));
        let mut empty = template.loaded.declared_parameters();
        empty.retain(|it| is_new(&it.name) && value_of(&template.loaded, request, it) == "");
        if empty.is_empty() {
            return Vec::new();
        }
        let names = empty.into_iter().map(|it| it.name).collect();
        let could_be_a_store = |reference: &Referenced| {
            let mut stores = leaving.iter().filter(|id| types::of(id).rules.holds_data);
            reference.id.is_none() && stores.any(|id| reference.pattern.could_be(id))
        };
        let references = template.references_without(&names, request, observed).into_iter();
        references.filter(could_be_a_store).map(|it| Referenced { module: 0, ..it }).collect()
    }
}

fn is_like_a_store_in(leaving: &HashSet<ResourceId>, id: &ResourceId) -> bool {
    types::of(id).rules.holds_data && leaving.iter().any(|it| it.is_type(&id.resource_type()))
}

fn bodies_as_text(record: &Record) -> String {
    let bodies = record.entries.values().filter_map(|entry| entry.body.as_deref());
    bodies.map(ToString::to_string).collect()
}

/// What has become `existing` under a false condition is handed over all the same. Not so where the
/// template also declares it, under a condition of its own: then it has been switched off.
fn handed_over(
    sources: &Sources,
    expansion: &Expansion,
    leaving: &HashSet<ResourceId>,
) -> Vec<Referenced> {
    let skipped: HashSet<_> = expansion.skipped.iter().flat_map(|it| &it.id).collect();
    let is_handed_over = |id: &ResourceId| {
        leaving.contains(id) && !id.lineage().iter().any(|it| skipped.contains(it))
    };
    let unread = expansion.unread_existing.iter().filter(|(id, _)| is_handed_over(id));
    let reference = |(id, span): &(ResourceId, Span)| Referenced {
        id: Some(id.clone()),
        pattern: Pattern::default(),
        api_version: None,
        is_optional: false,
        module: 0,
        source: sources.locate(*span),
    };
    unread.map(reference).collect()
}

impl Evaluated {
    /// Reading a resource by its id, when its condition is false, is how a template says "new or
    /// existing". Only Bicep with symbolic names shows that the very declaration was meant.
    pub fn drop_reads_of_existing(&self, request: &Request, found: &mut Vec<Found>) {
        let meant = LazyCell::new(|| {
            let symbolic = self.loaded.with_symbolic_names(request)?;
            let noticed = symbolic.expand(&self.target, &Observed::default())?.noticed;
            let place = |it: Noticed| match it {
                Noticed::ReadOfSkipped { span, .. } => Some(symbolic.sources.locate(span)),
                _ => None,
            };
            Some(noticed.into_iter().filter_map(place).collect::<Vec<_>>())
        });
        found.retain(|it| match (&it.finding, &it.place) {
            (Finding::ReadOfDisabled { is_module: false, .. }, Place::Text { span, .. }) => {
                let place = self.loaded.sources.locate(*span);
                is_bicep(&place.file) && meant.as_ref().is_none_or(|all| all.contains(&place))
            }
            _ => true,
        });
    }
}
