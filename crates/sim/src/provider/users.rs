//! What a body shows of the resources that use it, as an interface shows its machine.

use armplan_resource::ResourceId;
use serde_json::{Value, json};

use super::Kind;
use crate::json::{Json, visit_strings};
use crate::world::World;

impl World {
    /// Comes before `id` is written as `body`, or is removed. That also changes what its holder
    /// shows, and all that it names or has named.
    pub(super) fn before_change(&mut self, id: &ResourceId, body: &Value) {
        let earlier = self.resource(id).map(|old| named_in(&old.body)).unwrap_or_default();
        let named = named_in(body);
        for changed in [id, &id.top_level()].into_iter().chain(&earlier).chain(&named) {
            self.hold_graph_back(changed);
            self.hold_lists_back(changed);
        }
        for used in named {
            self.session.named_by.entry(used).or_default().insert(id.clone());
        }
    }

    /// Notes anew what each body names, after the state has been replaced.
    pub fn index_users(&mut self) {
        for user in self.state.resources.values() {
            for used in named_in(&user.body) {
                self.session.named_by.entry(used).or_default().insert(user.id.clone());
            }
        }
    }

    pub(super) fn show_users(&self, id: &ResourceId, kind: &Kind, body: &mut Value) {
        for rule in &kind.in_use {
            let once_named = self.session.named_by.get(id).into_iter().flatten();
            let mut users =
                once_named.filter_map(|user| self.resource(user)).filter(|it| rule.holds(it, id));
            if let Some(path) = &rule.counted_at {
                body.set(path, users.count());
            } else if let Some(path) = &rule.shown_at
                && let Some(user) = users.next()
            {
                body.set(path, json!({ "id": format!("{}{}", user.id, rule.shown_part) }));
            }
        }
    }
}

/// The top-level resources whose ids stand in a body's properties.
fn named_in(body: &Value) -> Vec<ResourceId> {
    let mut named = Vec::new();
    visit_strings(body.at("properties"), &mut |text| {
        if text.starts_with("/subscriptions/") {
            named.extend(text.parse().map(|id: ResourceId| id.top_level()));
        }
    });
    named
}
