//! Two ids for one thing. The DELETE of the old id would undo what the new one has just deployed.
//!
//! API Management has two such pairs. An API's current revision is both `orders` and, say,
//! `orders;rev=1`. And its `properties` have become `namedValues`, with api-version 2019-12-01.

use std::collections::HashMap;

use armplan_resource::ResourceId;

const PROVIDER: &str = "/microsoft.apimanagement/";
const REVISION: &str = ";rev=";

/// The declared resources that may have another id, by what their ids have in common with that.
#[derive(Default)]
pub(super) struct Aliases(HashMap<String, Vec<ResourceId>>);

impl Aliases {
    pub fn add(&mut self, declared: &ResourceId) {
        if let Some(key) = common_key(declared) {
            self.0.entry(key).or_default().push(declared.clone());
        }
    }

    /// A declared resource that may be this one. Two numbered revisions are two things.
    pub fn of(&self, id: &ResourceId) -> Option<&ResourceId> {
        let is_numbered = |id: &ResourceId| id.key().contains(REVISION);
        let alike = self.0.get(&common_key(id)?)?;
        alike.iter().find(|other| !(is_numbered(id) && is_numbered(other)))
    }
}

fn common_key(id: &ResourceId) -> Option<String> {
    if !id.key().contains(PROVIDER) {
        return None;
    }
    let parts = id.key().split('/').map(|part| part.split(REVISION).next().unwrap_or(part));
    Some(parts.collect::<Vec<_>>().join("/").replace("/properties/", "/namedvalues/"))
}
