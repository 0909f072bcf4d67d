//! Removals that rest on what a template reads from Azure, such as the tag of an `existing`
//! resource, a script's output or the subscription's name.
//!
//! That may have changed with no edit, and a record notes none of it. So where a declaration no
//! longer gives a resource, the template is evaluated once more as if nothing were known of those.
//! What it might then keep has not been removed by its files alone.

use std::collections::{BTreeSet, HashSet};

use armplan_plan::{Declared, RestingOnAzure};
use armplan_resource::{ResourceId, types};
use armplan_template::Observed;

use crate::planned::PlannedWorkload;

const SCRIPTS: &str = "Microsoft.Resources/deploymentScripts";

impl PlannedWorkload<'_> {
    pub fn resting_on_azure(
        &self,
        leaving: &HashSet<ResourceId>,
        observed: &Observed,
    ) -> Option<RestingOnAzure> {
        let declared: HashSet<&ResourceId> =
            self.wanted()?.outline.named().map(|(id, _)| id).collect();
        let all = self.unnoted(observed);
        // A script may ask Azure anything, such as whether a resource is there already.
        let mut read = all.clone();
        read.retain(|id| !declared.contains(id) || id.is_type(SCRIPTS));
        let mut leaving = leaving.clone();
        leaving.retain(|id| self.record.entries.contains_key(id));
        let mut ids = self.kept_without(&read, &leaving, observed);

        // What its other resources give mostly follows from its edits, as a principal id does.
        leaving.retain(|id| !ids.contains(id) && types::of(id).keeps_something());
        if read != all {
            let more = self.kept_without(&all, &leaving, observed);
            if !more.is_empty() {
                ids.extend(more);
                read = all;
            }
        }
        Some(RestingOnAzure { ids, read: read.into_iter().collect() })
    }

    /// Which of those that are `leaving` might stay, if nothing were known of what was `read`.
    fn kept_without(
        &self,
        read: &BTreeSet<ResourceId>,
        leaving: &HashSet<ResourceId>,
        observed: &Observed,
    ) -> HashSet<ResourceId> {
        let has_read = !read.is_empty() || observed.tenant.is_some();
        let Some(template) = self.wanted().filter(|_| has_read && !leaving.is_empty()) else {
            return HashSet::new();
        };
        let mut unsure = Observed { tenant: None, ..observed.clone() };
        unsure.resources.retain(|id, _| !read.contains(id));
        unsure.actions.retain(|call, _| !read.contains(&call.id));
        let Some(outline) = template.outline_for(&template.target, &unsure) else {
            return HashSet::new();
        };

        // A name that is not known today either is settled by the deployment.
        let unnamed: HashSet<&str> =
            template.outline.unnamed().map(|it| &*it.declaration).collect();
        let named: HashSet<&ResourceId> = outline.named().map(|(id, _)| id).collect();
        let open: Vec<&Declared> =
            outline.unnamed().filter(|it| !unnamed.contains(&*it.declaration)).collect();
        let might_stay = |id: &&ResourceId| {
            let declaration = &self.record.entries[*id].declaration;
            named.contains(id)
                || open.iter().any(|it| it.declaration == *declaration && it.pattern.could_be(id))
        };
        leaving.iter().filter(might_stay).cloned().collect()
    }

    /// All that was read or called, but for the groups whose tags its record notes.
    fn unnoted(&self, observed: &Observed) -> BTreeSet<ResourceId> {
        let surroundings = self.made_from.iter().flat_map(|it| &it.surroundings);
        let noted: HashSet<&ResourceId> =
            surroundings.flat_map(|it| it.group_tags.keys()).collect();
        let called = observed.actions.keys().map(|call| &call.id);
        observed.resources.keys().chain(called).filter(|id| !noted.contains(id)).cloned().collect()
    }
}
