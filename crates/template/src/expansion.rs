//! What a template comes to.

use armplan_resource::{ResourceId, ScopeKind};
use armplan_syntax::{Diagnostic, Span};

use crate::{Key, UnknownSource, Value};

#[derive(Clone, Debug)]
pub struct Expansion {
    pub scope_kind: ScopeKind,
    pub scope: ResourceId,
    /// To be written, `maybe` ones included, in the order of declaration with nested deployments
    /// flattened.
    pub resources: Vec<Resource>,
    /// Left out by a false condition: their own, or that of a module around them.
    pub skipped: Vec<Skipped>,
    /// What is only consulted: `existing` declarations, and what is read but not written by the
    /// template.
    pub references: Vec<Reference>,
    /// The first is the root.
    pub deployments: Vec<Deployment>,
    pub outputs: Vec<(String, Value)>,
    /// Why `resources` may be missing some. Empty means complete. Each also has a diagnostic.
    pub gaps: Vec<Gap>,
    pub needs: Vec<Need>,
    /// Secure parameters with no value. They are unknown; only an apply demands them.
    pub missing_secrets: Vec<String>,
    /// Parameters that still hold `${X}`, `$(X)` or `#{X}#`.
    pub placeholders: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// For each diagnostic about a property or an item that is not there, the name or index that
    /// the template asked for. Secret keys are left out.
    pub missing_keys: Vec<Key>,
}

impl Expansion {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    /// `None` when unknown, or when built from a secret.
    pub id: Option<ResourceId>,
    /// The id as a known, secret or unknown string.
    pub id_value: Value,
    /// When `id` is `None`: its known pieces in order, with an unknown stretch between each two.
    /// The first and the last may be empty. A resource that is not `managed` has no pieces.
    pub pattern: Vec<String>,
    pub resource_type: String,
    /// Empty when it is left to Azure, by `apiProfile` or `providers()`.
    pub api_version: String,
    /// What ARM would PUT.
    pub body: Value,
    /// Its condition, or that of a module around it, is unknown.
    pub maybe: bool,
    /// False for a resource of an extension, such as Microsoft Graph, which has no ARM id.
    pub managed: bool,
    pub deployment: usize,
    /// The same for all copies, and across edits where possible: the module path, and then the
    /// symbolic name, or the type and the unevaluated name.
    pub declaration: String,
    /// Unique, and the same in every expansion of the same template.
    pub address: String,
    pub symbolic_name: Option<String>,
    /// Direct: `dependsOn`, the parent, `reference()` and `list*()`. It also waits for what its
    /// deployment does.
    pub depends_on: Vec<Node>,
    /// Into `Expansion::references`.
    pub reads: Vec<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    Resource(usize),
    Deployment(usize),
}

#[derive(Clone, Debug)]
pub struct Deployment {
    pub id: Option<ResourceId>,
    pub name: Option<String>,
    pub address: String,
    pub location: Option<String>,
    pub parent: Option<usize>,
    pub depends_on: Vec<Node>,
    /// Into `Expansion::references`: what its parameters read.
    pub reads: Vec<usize>,
    pub maybe: bool,
    /// It says `mode: Complete`.
    pub complete_mode: bool,
    pub outputs: Vec<(String, Value)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Skipped {
    pub id: Option<ResourceId>,
    pub resource_type: String,
    pub declaration: String,
    /// Of the false condition.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub id: Option<ResourceId>,
    /// As in `Resource`.
    pub pattern: Vec<String>,
    /// Empty when the id does not tell.
    pub resource_type: String,
    pub api_version: Option<String>,
    pub kind: ReferenceKind,
    pub deployment: usize,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    Existing,
    Read,
    Action,
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub message: String,
    pub span: Span,
    /// An index into `Expansion::deployments`: the deployment that may have more resources.
    pub deployment: usize,
    /// The unknown that leaves the gap, if it is a loop's count or a computed template.
    pub waits_for: Option<UnknownSource>,
}

/// What the host could supply, in `Sources` or `Observed`, to make more of the expansion known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    File {
        path: String,
    },
    Uri {
        uri: String,
    },
    TemplateSpec {
        id: ResourceId,
    },
    Resource {
        id: ResourceId,
        api_version: Option<String>,
    },
    /// `action` is in lower case.
    Action {
        id: ResourceId,
        action: String,
        api_version: String,
        body: Option<serde_json::Value>,
    },
    /// `namespace` is in lower case.
    Provider {
        namespace: String,
    },
    Tenant,
    Deployer,
}
