//! Names that only a deployment tells, and that the record has from the last one.
//!
//! A property that Azure's answer lacks is unknown to a plan, since a deployment may see more. So
//! is a name made from it, as by `guid(site.?identity.?principalId ?? fallback)`. Here the template
//! is evaluated once more, with the answers taken as whole. If that gives an id which the workload
//! has written, the guess was right last time and its inputs are the same. Other inputs give
//! another id or none, so a name that is out of date is never recalled.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use armplan_format::marks::unknown;
use armplan_plan::{Declared, Draft, Live, Seen, unsettled_members};
use armplan_report::words;
use armplan_resource::ResourceId;
use armplan_template::{Observed, Secrets};

use crate::outline::outline;
use crate::own_lines::point_at_own_lines;
use crate::planned::PlannedWorkload;

/// Of each resource that a plan updates, the members that may change or appear.
#[derive(Default)]
pub(super) struct Altered(HashMap<ResourceId, BTreeSet<String>>);

impl Altered {
    /// Adds what the draft alters. Returns whether a name that it has remembered could rest on
    /// something that is new among that.
    pub fn note(&mut self, draft: &Draft) -> bool {
        let mut has_grown = false;
        for change in draft.changes.iter().filter(|change| change.alters()) {
            let Some(id) = change.id.known() else { continue };
            let known = self.0.entry(id.clone()).or_default();
            for member in unsettled_members(change) {
                has_grown |= known.insert(member);
            }
        }
        let mut outlines = draft.workloads.iter().flat_map(|workload| &workload.given.wanted);
        has_grown && outlines.any(|outline| !outline.remembered.is_empty())
    }

    /// Makes those members unknown, whether or not the bodies have them yet.
    fn blur(&self, observed: &mut Observed) {
        for (id, members) in &self.0 {
            let body = observed.resources.get_mut(id).and_then(|body| body.as_object_mut());
            let Some(body) = body else { continue };
            body.retain(|key, _| !members.contains(&key.to_lowercase()));
            let mark = unknown(&words::changes_in_this_plan(id));
            body.extend(members.iter().map(|member| (member.clone(), mark.clone())));
        }
    }
}

impl PlannedWorkload<'_> {
    /// Comes after an evaluation with `observed`. Nothing is taken from what is `altered`.
    pub(super) fn recall_names(&mut self, live: &Live, observed: &Observed, altered: &Altered) {
        let remembered = self.remembered(live, observed, altered);
        if let (Some(template), false) = (&mut self.template, remembered.is_empty()) {
            let outline = Rc::get_mut(&mut template.outline).expect("it has just been evaluated");
            outline.remembered = remembered;
        }
    }

    fn remembered(
        &self,
        live: &Live,
        observed: &Observed,
        altered: &Altered,
    ) -> HashMap<String, Declared> {
        let Some(template) = self.wanted() else { return HashMap::new() };
        let could_be_recorded =
            |it: &&Declared| self.record.entries.keys().any(|id| it.pattern.could_be(id));
        let unnamed = template.outline.unnamed().filter(could_be_recorded);
        let unnamed: HashSet<&str> = unnamed.map(|it| it.address.as_str()).collect();
        if unnamed.is_empty() {
            return HashMap::new();
        }
        let mut whole = Observed { strict: true, ..observed.clone() };
        altered.blur(&mut whole);
        let Some(expansion) = template.loaded.expand(&template.target, &whole) else {
            return HashMap::new();
        };
        let mut guess = outline(&template.loaded.sources, &expansion, Secrets::Hide);
        point_at_own_lines(&mut guess, &expansion.gaps);

        // Two declarations of one id would be two rows.
        let mut taken: HashSet<_> = template.outline.named().map(|(id, _)| id.clone()).collect();
        guess.resources.retain(|declared| {
            let Some(id) = declared.id.known() else { return false };
            let Some(entry) = self.record.entries.get(id) else { return false };
            unnamed.contains(declared.address.as_str())
                && entry.ownership.is_written()
                && matches!(live.resource(id, Some(&declared.api_version)), Seen::Present(_))
                && taken.insert(id.clone())
        });
        guess.resources.into_iter().map(|it| (it.address.clone(), it)).collect()
    }
}
