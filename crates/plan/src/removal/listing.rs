//! Which lists show what lies in a resource.

use std::collections::BTreeSet;

use armplan_resource::{ResourceId, STACKS_VERSION, ScopeKind, types};

use super::Removals;
use crate::body::items;
use crate::{Answer, Live, Query, Read};

const DIAGNOSTIC_SETTINGS: &str = "/providers/Microsoft.Insights/diagnosticSettings";
const DIAGNOSTIC_SETTINGS_VERSION: &str = "2021-05-01-preview";
const POLICY_VERSION: &str = "2023-04-01";

/// What follows the resource's id in a list's URL, and the list's api-version.
type Collection = (String, String);

impl Removals<'_> {
    /// The lists of a resource's children and diagnostic settings, or of what lies in a scope.
    pub(super) fn lists_of(&self, live: &Live, id: &ResourceId) -> Vec<Read> {
        if let Some(kind) = id.scope_kind() {
            return lists_of_scope(id, kind);
        }
        let mut collections: BTreeSet<Collection> = BTreeSet::new();
        if can_have_diagnostic_settings(id) {
            collections.insert((DIAGNOSTIC_SETTINGS.into(), DIAGNOSTIC_SETTINGS_VERSION.into()));
        }
        match types::collections(&id.resource_type()) {
            Some(known) => {
                collections
                    .extend(known.iter().map(|it| (it.suffix.clone(), it.api_version.into())));
            }
            None => {
                match collections_by_provider(live, id) {
                    Ok(listed) => collections.extend(listed),
                    // Its refusal holds the delete, as that of any list does.
                    Err(unanswered) => return vec![*unanswered],
                }
                collections.extend(self.collections_of_known_children(id));
            }
        }
        collections.iter().map(|(suffix, version)| Read::list(id, suffix, version)).collect()
    }

    /// Where one child of ours lies, there may be others.
    fn collections_of_known_children(&self, id: &ResourceId) -> Vec<Collection> {
        let mut collections = Vec::new();
        for child in self.candidates.iter().filter(|candidate| id.contains(&candidate.id)) {
            if child.id.parent().as_ref() == Some(id)
                && let Some(below) = child.id.as_str().get(id.as_str().len()..)
                && let Some((suffix, _name)) = below.rsplit_once('/')
                && let Some(version) = &child.entry.api_version
            {
                collections.push((suffix.to_owned(), version.clone()));
            }
        }
        collections
    }
}

/// Only top-level resources of a group can.
fn can_have_diagnostic_settings(id: &ResourceId) -> bool {
    let is_group = |it: ResourceId| it.scope_kind() == Some(ScopeKind::ResourceGroup);
    id.full_name() == id.name()
        && id.parent().is_some_and(is_group)
        && !id.resource_type().to_lowercase().starts_with("microsoft.authorization/")
}

/// For a type that our table lacks, the child types that its provider lists, or else the read
/// that would tell.
fn collections_by_provider(live: &Live, id: &ResourceId) -> Result<Vec<Collection>, Box<Read>> {
    let resource_type = id.resource_type();
    let Some((namespace, own)) = resource_type.split_once('/') else { return Ok(Vec::new()) };
    let scope = id.subscription_id().unwrap_or_else(ResourceId::tenant);
    let query = Query::Provider { scope, namespace: namespace.to_lowercase() };
    let provider = match live.ask(query.clone(), None) {
        Some(Answer::Found(provider)) => provider,
        Some(Answer::Failed(_)) => return Err(Box::new(Read { query, api_version: None })),
        _ => return Ok(Vec::new()),
    };
    let mut collections = Vec::new();
    for entry in items(&provider["resourceTypes"]) {
        if let Some((parent, child)) =
            entry["resourceType"].as_str().and_then(|it| it.rsplit_once('/'))
            && parent.eq_ignore_ascii_case(own)
            && let Some(version) = entry["apiVersions"][0].as_str()
        {
            collections.push((format!("/{child}"), version.to_owned()));
        }
    }
    Ok(collections)
}

/// Azure itself refuses to delete a management group that has subscriptions or other groups in it.
fn lists_of_scope(scope: &ResourceId, kind: ScopeKind) -> Vec<Read> {
    let stacks =
        Read::list(scope, "/providers/Microsoft.Resources/deploymentStacks", STACKS_VERSION);
    match kind {
        ScopeKind::ResourceGroup => vec![Read::members(scope), stacks],
        ScopeKind::ManagementGroup => {
            vec![policies(scope, "policyDefinitions"), policy_sets(scope), stacks]
        }
        ScopeKind::Subscription | ScopeKind::Tenant => Vec::new(),
    }
}

pub(super) fn policy_sets(scope: &ResourceId) -> Read {
    policies(scope, "policySetDefinitions")
}

/// Without a filter these lists hold thousands of built-in definitions.
fn policies(scope: &ResourceId, kind: &str) -> Read {
    Read::list(scope, &format!("/providers/Microsoft.Authorization/{kind}"), POLICY_VERSION)
        .with_parameter("$filter", "atExactScope()")
}
