//! What a template comes to.

use armplan_resource::{ResourceId, ScopeKind};
use armplan_syntax::{Diagnostic, Span, Text};

use crate::{ActionCall, Key, UnknownSource, Value};

/// All that deploying a template would write and read, as far as it is known. With any `gaps`, it
/// must not be taken for the whole.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub scope_kind: ScopeKind,
    /// The resource group, subscription, management group or tenant that the root deploys to.
    pub scope: ResourceId,
    /// To be written, `maybe` ones included, in the order of declaration with nested deployments
    /// flattened.
    pub resources: Vec<Resource>,
    /// Left out by a false condition: their own, or that of a module around them.
    pub skipped: Vec<Skipped>,
    /// The `existing` declarations whose own condition is false, where their ids are known.
    pub unread_existing: Vec<(ResourceId, Span)>,
    /// What is only consulted: `existing` declarations, and what is read but not written by the
    /// template.
    pub references: Vec<Reference>,
    /// The root deployment, and then one for each copy of each module.
    pub deployments: Vec<Deployment>,
    /// Long lists of what to wait for, each kept once for all the copies that wait for it.
    pub shared_waits: Vec<Vec<Node>>,
    /// The root's outputs, without those that a false condition leaves out.
    pub outputs: Vec<(String, Value)>,
    /// Why `resources` may be missing some. Empty means complete. Each also has a diagnostic.
    pub gaps: Vec<Gap>,
    /// What the host could supply to make more of the expansion known.
    pub needs: Vec<Need>,
    /// Secure parameters with no value. They are unknown; only an apply demands them.
    pub missing_secrets: Vec<String>,
    /// Parameters that still hold `${X}`, `$(X)` or `#{X}#`.
    pub placeholders: Vec<String>,
    /// Those that parameters, or a module's, take a secret from. One may stand several times.
    pub vaults: Vec<ResourceId>,
    /// Errors and warnings, in the order in which they arose.
    pub diagnostics: Vec<Diagnostic>,
    /// For each diagnostic about a property or an item that is not there, the name or index that
    /// the template asked for. Secret keys are left out.
    pub missing_keys: Vec<Key>,
    /// For checks: what no value here shows.
    pub noticed: Vec<Noticed>,
    /// Each once for each of its answers, in no order.
    pub lookups: Vec<Lookup>,
}

/// A member or an item that the template looks for and can do without, such a parameter of a
/// module, or a word that it compares a value with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    /// The module's name as it is written, which may be an expression. Empty for the root.
    pub module: String,
    /// For a member, the texts in the expression of its object, as `cfg sql` for `cfg.sql.?dbs`.
    pub place: String,
    pub name: Text,
    pub answer: Answer,
}

/// What a `Lookup` has met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// An object or a list. `all[?env]` does not spell the name out. Only an object that is neither
    /// secret nor large shows its `keys`.
    Member { is_there: bool, keys: Vec<Text>, is_spelt_out: bool },
    /// No value for the parameter, or no object at all.
    NotGiven,
    /// A text that is not the word.
    OtherWord(Text),
    /// The word, a value for the parameter, or anything else.
    Other,
}

/// Something that a template does, and that a check may object to.
#[derive(Clone, Debug)]
pub enum Noticed {
    /// `reference()` reads this path, from the top of a resource's body.
    Read { resource_type: String, api_version: String, path: Vec<Key>, span: Span },
    /// ARM will read a resource or a module that a false condition leaves out.
    ReadOfSkipped { name: String, is_module: bool, span: Span },
    /// A parameter of the root has this value, and is declared as this part of a resource's type.
    DerivedParameter { name: String, source: String, value: Value, span: Span },
    /// An output that is not secure holds a secret.
    SecretOutput { name: String, span: Span },
}

impl Expansion {
    /// Whether any diagnostic is an error. There is then also a gap.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// One copy of a declared resource that the deployment will, or may, write.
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
    /// It is written one copy at a time, by its own loop or that of a module around it.
    pub is_serial: bool,
    /// It has `onlyIfNotExists`, so ARM does not write it if it exists.
    pub only_if_absent: bool,
    /// What its `retryOn` asks for.
    pub retry: Option<Box<Retry>>,
    /// False for a resource of an extension, such as Microsoft Graph, which has no ARM id.
    pub managed: bool,
    /// An index into `Expansion::deployments`: the deployment that writes it.
    pub deployment: usize,
    /// The same for all copies, and across edits where possible: the module path, and then the
    /// symbolic name, or the type and the unevaluated name.
    pub declaration: String,
    /// Unique, and the same in every expansion of the same template.
    pub address: String,
    /// Its key in `resources`, in a template that has symbolic names.
    pub symbolic_name: Option<String>,
    /// What it waits for directly, by `dependsOn`, its parent, `reference()` or `list*()`. It also
    /// waits for whatever its deployment waits for.
    pub depends_on: Vec<Node>,
    /// Indexes into `Expansion::shared_waits`: what else it waits for.
    pub shared_waits: Vec<usize>,
    /// Indexes into `Expansion::references`: what it reads that the template does not write.
    pub reads: Vec<usize>,
    /// Its declaration.
    pub span: Span,
}

/// Something to wait for: an index into `Expansion::resources` or `Expansion::deployments`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    Resource(usize),
    Deployment(usize),
}

/// The root deployment, or one copy of a module.
#[derive(Clone, Debug)]
pub struct Deployment {
    /// The id of the deployment resource. `None` when unknown or secret, as is `name`.
    pub id: Option<ResourceId>,
    pub name: Option<String>,
    /// As in `Resource`. Empty for the root.
    pub address: String,
    /// Where ARM stores it. `None` for a deployment to a resource group, and when unknown.
    pub location: Option<String>,
    /// An index into `Expansion::deployments`. `None` for the root.
    pub parent: Option<usize>,
    pub depends_on: Vec<Node>,
    /// As in `Resource`.
    pub shared_waits: Vec<usize>,
    /// Indexes into `Expansion::references`: what its parameters read.
    pub reads: Vec<usize>,
    /// Its condition, or that of a module around it, is unknown.
    pub maybe: bool,
    /// As in `Resource`.
    pub is_serial: bool,
    /// It says `mode: Complete`.
    pub complete_mode: bool,
    pub outputs: Vec<(String, Value)>,
    pub span: Span,
}

/// A resource that a false condition leaves out. Its fields are as in `Resource`.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub id: Option<ResourceId>,
    pub resource_type: String,
    pub declaration: String,
    /// Of the false condition.
    pub span: Span,
}

/// A resource that the template consults and does not write.
#[derive(Clone, Debug)]
pub struct Reference {
    pub id: Option<ResourceId>,
    /// As in `Resource`.
    pub pattern: Vec<String>,
    /// Empty when the id does not tell.
    pub resource_type: String,
    pub api_version: Option<String>,
    pub kind: ReferenceKind,
    /// An index into `Expansion::deployments`: the deployment that consults it.
    pub deployment: usize,
    pub span: Span,
}

/// How a template consults a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    /// It is declared as `existing`.
    Existing,
    /// The same with `nullIfNotFound`, so it need not exist.
    Optional,
    /// By `reference()`.
    Read,
    /// By a `list*()` function.
    Action,
}

/// A reason why the expansion may lack resources, such as a loop of unknown count.
#[derive(Clone, Debug)]
pub struct Gap {
    pub message: String,
    pub span: Span,
    /// An index into `Expansion::deployments`: the deployment that may have more resources.
    pub deployment: usize,
    /// The unknown that leaves the gap, if it is a loop's count or a computed template.
    pub waits_for: Option<UnknownSource>,
    /// Only the number of a loop's copies is unknown. The one copy that is listed then stands for
    /// them all, so no resource can have an id that the expansion rules out.
    pub is_count: bool,
}

/// What the host could supply, in `Sources` or `Observed`, to make more of the expansion known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// A linked template or parameter file, to be added to the sources under `path`.
    File { path: String },
    /// The content at a URL, to be added to the sources under that URL.
    Uri { uri: String },
    /// A GET of a template spec's version, to be added to the sources under its id.
    TemplateSpec { id: ResourceId },
    /// A GET of a resource or a scope, for `Observed::resources`.
    Resource { id: ResourceId, api_version: Option<String> },
    /// The same for one that may be missing, which then goes into `Observed::absent`.
    Optional { id: ResourceId, api_version: Option<String> },
    /// A GET of a resource before it is written, for `Observed::prior`.
    Prior { id: ResourceId, api_version: String },
    /// The list of a subscription's locations, for `Observed::locations`.
    Locations { subscription: ResourceId },
    /// The result of a POST such as `listKeys`, for `Observed::actions`.
    Action { call: ActionCall, api_version: String },
    /// A GET of a resource provider, for `Observed::providers`. `namespace` is in lower case.
    Provider { namespace: String },
    /// What `tenant()` gives, for `Observed::tenant`.
    Tenant,
    /// Who deploys, for `Observed::deployer`.
    Deployer,
}

/// When ARM is to write a resource again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retry {
    /// The codes of the errors after which it does.
    pub codes: Vec<String>,
    /// How often, if the template says.
    pub count: Option<i64>,
}
