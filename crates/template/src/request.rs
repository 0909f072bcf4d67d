//! Everything that a template can learn about the outside.

use std::collections::{HashMap, HashSet};

use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_syntax::FileId;
use serde_json::Value as Json;

use crate::Parameters;

/// One deployment of a template. The same request always expands to the same result.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// An ARM template in JSON, among the `Sources` that go with the request.
    pub template: FileId,
    pub parameters: &'a Parameters,
    /// Where it is deployed, and under which name. Resources' names may depend on both.
    pub target: &'a Target,
    /// Overrides the scope that `$schema` names.
    pub scope: Option<ScopeKind>,
    /// What `deployment().properties.templateLink.uri` gives.
    pub template_uri: Option<&'a str>,
    /// The answers so far to `Expansion::needs`. Empty for an offline expansion.
    pub observed: &'a Observed,
}

/// What Azure has said. Any part of a body may be `{"$unknown": "cause"}`.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// Whole GET bodies: of resources, groups, subscriptions, management groups, and deployments
    /// that the template does not declare.
    pub resources: HashMap<ResourceId, Json>,
    /// The optional resources that will not be there when they are read.
    pub absent: HashSet<ResourceId>,
    /// The GET body of a resource just before the deployment writes it, or null if it is new.
    pub prior: HashMap<ResourceId, Json>,
    /// Each subscription's list of locations.
    pub locations: HashMap<ResourceId, Vec<Json>>,
    /// Results of `list*()`.
    pub actions: HashMap<ActionCall, Json>,
    /// What a GET of each resource provider gave, by lower-case namespace.
    pub providers: HashMap<String, Json>,
    /// What `tenant()` gives.
    pub tenant: Option<Json>,
    /// What `deployer()` gives.
    pub deployer: Option<Json>,
    /// The values of Key Vault secrets, by vault and secret name.
    pub key_vault_secrets: HashMap<(ResourceId, String), String>,
    /// Unix seconds. Makes `utcNow()` known.
    pub now: Option<i64>,
    /// Makes `newGuid()` known.
    pub guid_seed: Option<String>,
    /// A property that is absent from an observed body is an error, as in a deployment, rather
    /// than unknown.
    pub strict: bool,
    /// Whether the expansion is to have its `lookups`.
    pub notes_lookups: bool,
}

/// A POST such as `listKeys`. Calls that differ in any field have answers of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActionCall {
    pub id: ResourceId,
    /// In lower case.
    pub action: String,
    /// It holds a secret only if the evaluation is `strict`.
    pub body: Option<Json>,
}
