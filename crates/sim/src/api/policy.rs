//! Azure Policy, which sees each write and delete before the provider does.
//!
//! The rules' language is the planner's own, so here the two cannot disagree about it. Which
//! assignments apply, and what an alias stands for, are worked out apart.

use armplan_policy::{
    Library, Origin, Path, Policies, Resource, Step, Surroundings, Verdict, Wanted, Whereabouts,
    alias_in_body,
};
use armplan_reason::PolicyOutcome;
use armplan_resource::{ResourceId, ScopeKind};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::Json;
use crate::provider::is_top_level;
use crate::world::{self, World};

pub const ASSIGNMENTS: &str = "Microsoft.Authorization/policyAssignments";
pub const EXEMPTIONS: &str = "Microsoft.Authorization/policyExemptions";
pub(super) const MANAGEMENT_GROUPS: &str = "/providers/Microsoft.Management/managementGroups";
/// Azure nests management groups no deeper.
const MOST_LEVELS: usize = 7;

impl World {
    /// The body that the provider gets, unless a policy refuses the write.
    pub fn pass_policies(&self, id: &ResourceId, body: Value, api_version: &str) -> Result<Value> {
        let Some(policies) = self.policies_on(id) else { return Ok(body) };
        let resource_type = &id.resource_type();
        let whereabouts = Whereabouts::At(id);
        let request = Resource { whereabouts, resource_type, api_version, body: &body };
        let judgement = policies.judge_write(request, self);
        refuse(id, &judgement.verdicts)?;
        Ok(judgement.modified.unwrap_or(body))
    }

    pub fn check_deny_actions(&self, id: &ResourceId, api_version: &str) -> Result<()> {
        let is_group = id.scope_kind() == Some(ScopeKind::ResourceGroup);
        let members = self.below(id).filter(|it| is_group && is_top_level(&it.id));
        for world::Resource { id: own, body, .. } in self.resource(id).into_iter().chain(members) {
            let Some(policies) = self.policies_on(own) else { continue };
            let resource_type = &own.resource_type();
            let request =
                Resource { whereabouts: Whereabouts::At(own), resource_type, api_version, body };
            refuse(own, &policies.judge_delete(request, own != id, self))?;
        }
        Ok(())
    }

    /// The assignments or exemptions of `id` and of all above it, management groups included.
    pub fn inherited_policies(&self, id: &ResourceId, kind: &str) -> Vec<&world::Resource> {
        let mut found: Vec<&world::Resource> = self.at_or_above(id, kind).collect();
        for group in self.management_groups_above(id) {
            found.extend(self.members(&format!("{group}/providers/{kind}")));
        }
        found
    }

    /// The nearest first.
    pub(super) fn management_groups_above(&self, id: &ResourceId) -> Vec<ResourceId> {
        let parent_of = |group: &ResourceId| {
            self.resource(group)?.body.text("properties.details.parent.id").parse().ok()
        };
        let holds = |group: &&world::Resource, subscription| {
            let placement = format!("{}/subscriptions/{subscription}", group.id).parse();
            placement.is_ok_and(|placement| self.resource(&placement).is_some())
        };
        let nearest = match id.subscription() {
            Some(name) => {
                self.members(MANAGEMENT_GROUPS).find(|it| holds(it, name)).map(|it| it.id.clone())
            }
            None => parent_of(&id.scope()),
        };
        std::iter::successors(nearest, parent_of).take(MOST_LEVELS).collect()
    }

    fn policies_on(&self, id: &ResourceId) -> Option<Policies> {
        let assignments = self.inherited_policies(id, ASSIGNMENTS);
        if assignments.is_empty() {
            return None;
        }
        let (scope, mut library) = (id.scope(), Library::default());
        // What it cannot understand has no effect: it takes any document, as it takes any body.
        for document in assignments.into_iter().chain(self.inherited_policies(id, EXEMPTIONS)) {
            let _ = library.add(&document.body, Origin::ListedFor(&scope));
        }
        // First the sets, and then their members.
        for _ in 0..2 {
            for wanted in library.clone().assign(self.now.as_secs()).wanted {
                if let Wanted::Definition(id) = wanted
                    && let Some(definition) = self.resource(&id)
                {
                    let _ = library.add(&definition.body, Origin::Read);
                }
            }
        }
        Some(library.assign(self.now.as_secs()))
    }

    /// The aliases of one type, as its provider lists them.
    pub(super) fn aliases_of(&self, resource_type: &str) -> Value {
        let aliases =
            self.options.aliases.iter().filter(|(name, _)| is_alias_of(name, resource_type));
        aliases
            .map(|(name, path)| json!({ "name": name, "defaultPath": path, "paths": [] }))
            .collect()
    }
}

fn is_alias_of(name: &str, resource_type: &str) -> bool {
    name.rsplit_once('/').is_some_and(|(own, _)| own.eq_ignore_ascii_case(resource_type))
}

impl Surroundings for World {
    fn alias(&self, resource: &Resource, named: &Path) -> Option<Path> {
        let is_it = |name: &str| {
            let own = Path::parse(name.rsplit('/').next().unwrap_or_default());
            is_alias_of(name, resource.resource_type) && own.is_same(named)
        };
        let listed = self.options.aliases.iter().find(|(name, _)| is_it(name));
        let usual = || Path([&[Step::Key("properties".into())], &named.0[..]].concat());
        let listed = listed.map(|(_, path)| Path::parse(path));
        listed.or_else(|| alias_in_body(resource.body, named)).or_else(|| Some(usual()))
    }

    fn is_indexed(&self, _: &Resource) -> Option<bool> {
        None
    }

    fn scope(&self, id: &ResourceId) -> Option<Value> {
        self.view(id)
    }
}

fn refuse(id: &ResourceId, verdicts: &[Verdict]) -> Result<()> {
    let denials = verdicts.iter().filter(|it| matches!(it.outcome, PolicyOutcome::Denies(_)));
    let identify = |Verdict { policy, .. }: &Verdict| {
        json!({
            "policyAssignment": { "name": policy.assignment.as_ref().map(|(name, _)| name) },
            "policyDefinition": { "name": policy.definition },
        })
    };
    let identifiers: Vec<Value> = denials.map(identify).collect();
    if identifiers.is_empty() {
        return Ok(());
    }
    let message = format!(
        "Resource '{}' was disallowed by policy. Policy identifiers: '{}'.",
        id.name(),
        Value::from(identifiers)
    );
    Err(Error::gateway(403, "RequestDisallowedByPolicy", message))
}
