//! Removals that rest on what a template reads from Azure, such as the tag of an `existing`
//! resource or the subscription's name.
//!
//! Someone else may have changed that, and a record notes none of it. So where a declaration no
//! longer gives a resource, the template is evaluated once more as if nothing were known of those.
//! What it might then keep has not been removed by its files alone.

use std::collections::{BTreeSet, HashSet};

use armplan_plan::{Declared, RestingOnAzure};
use armplan_resource::ResourceId;
use armplan_template::Observed;

use crate::planned::PlannedWorkload;

impl PlannedWorkload<'_> {
    pub fn resting_on_azure(
        &self,
        leaving: &HashSet<ResourceId>,
        observed: &Observed,
    ) -> Option<RestingOnAzure> {
        let template = self.wanted()?;
        let read = self.unnoted(observed);
        if read.is_empty() && observed.tenant.is_none() {
            return None;
        }
        let mut leaving = leaving.clone();
        leaving.retain(|id| self.record.entries.contains_key(id));
        if leaving.is_empty() {
            return None;
        }
        let mut unsure = Observed { tenant: None, ..observed.clone() };
        unsure.resources.retain(|id, _| !read.contains(id));
        let outline = template.outline_for(&template.target, &unsure)?;

        // A name that is not known today either is settled by the deployment.
        let unnamed: HashSet<&str> =
            template.outline.unnamed().map(|it| &*it.declaration).collect();
        let named: HashSet<&ResourceId> = outline.named().map(|(id, _)| id).collect();
        let open: Vec<&Declared> =
            outline.unnamed().filter(|it| !unnamed.contains(&*it.declaration)).collect();
        leaving.retain(|id| {
            let declaration = &self.record.entries[id].declaration;
            named.contains(id)
                || open.iter().any(|it| it.declaration == *declaration && it.pattern.could_be(id))
        });
        Some(RestingOnAzure { ids: leaving, read: read.into_iter().collect() })
    }

    /// All that was read, but for what the template writes itself, and the groups whose tags its
    /// record notes.
    fn unnoted(&self, observed: &Observed) -> BTreeSet<ResourceId> {
        let declared = self.wanted().into_iter().flat_map(|template| template.outline.named());
        let surroundings = self.made_from.iter().flat_map(|it| &it.surroundings);
        let groups = surroundings.flat_map(|it| it.group_tags.keys());
        let known: HashSet<&ResourceId> = declared.map(|(id, _)| id).chain(groups).collect();
        observed.resources.keys().filter(|id| !known.contains(id)).cloned().collect()
    }
}
