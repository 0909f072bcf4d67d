//! A template as the planner sees it: expanded, with plain JSON bodies.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use armplan_format::ChangeId;
use armplan_format::record::Dependency;
use armplan_reason::Warning;
use armplan_resource::{Pattern, ResourceId};
use armplan_syntax::Location;
use serde_json::{Map, Value};

/// What one template, with its parameters and its target, would deploy.
#[derive(Default)]
pub struct Outline {
    /// Those of all its modules too, but not the modules' own deployments.
    pub resources: Vec<Declared>,
    /// The first is the template itself.
    pub modules: Vec<Module>,
    pub shared_waits: Vec<SharedWait>,
    pub references: Vec<Referenced>,
    /// Those that its parameters take a secret from.
    pub vaults: HashSet<ResourceId>,
    pub skipped: Vec<Skipped>,
    /// Why resources may be missing from it.
    pub gaps: Vec<Warning>,
    /// With secrets hidden.
    pub outputs: Map<String, Value>,
    /// By address, what some of the unnamed resources came to in the last deployment, and will
    /// again. They are compared and kept. For all that guards a delete they stay unnamed.
    pub remembered: HashMap<String, Declared>,
}

/// A resource that the template writes.
pub struct Declared {
    pub id: ChangeId,
    /// The id is made from a secret. Only a live plan knows such an id.
    pub id_is_secret: bool,
    /// What is known of the id, where that is not known whole or is secret.
    pub pattern: Pattern,
    pub resource_type: String,
    pub api_version: String,
    /// With secrets hidden.
    pub body: Rc<Value>,
    /// With secrets in clear, where it has any. Only ever compared.
    pub revealed: Option<Value>,
    /// Its condition is not known yet.
    pub maybe: bool,
    /// The copies of its declaration are written one at a time.
    pub is_serial: bool,
    /// ARM does not write it if it exists.
    pub only_if_absent: bool,
    /// False for what lives outside ARM, such as Microsoft Graph's resources.
    pub managed: bool,
    /// An index into the outline's modules.
    pub module: usize,
    /// Names its declaration: the same for all copies of a loop, and from one version of the
    /// template to the next.
    pub declaration: String,
    /// Names this very copy within the expansion.
    pub address: String,
    pub depends_on: Vec<Node>,
    /// Where it is declared.
    pub source: Location,
}

/// The template itself, or a nested deployment in it.
#[derive(Default)]
pub struct Module {
    /// Its name after those of the modules around it. Empty for the template itself.
    pub path: Vec<String>,
    /// An index into the outline's modules.
    pub parent: Option<usize>,
    /// Where it is declared.
    pub source: Option<Location>,
    pub depends_on: Vec<Node>,
}

/// A long list of what to wait for, kept once for all the copies of a loop that wait for it.
pub struct SharedWait {
    /// A record stores the list as it does a module's, under this name. See `SharedWait::name`.
    pub name: String,
    pub depends_on: Vec<Node>,
}

impl SharedWait {
    /// From the addresses of a list's ends. No module's path starts with a bracket.
    pub fn name(first: &str, last: &str, count: usize) -> String {
        format!("[{count} from {first} to {last}]")
    }

    /// The name of the shared wait that a record's dependency stands for, if it does.
    pub fn named_by(dependency: &Dependency) -> Option<&str> {
        match dependency {
            Dependency::Module(path) if Self::is_name(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn is_name(path: &str) -> bool {
        path.starts_with('[')
    }
}

/// An index into an outline's resources, modules or shared waits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Resource(usize),
    Module(usize),
    SharedWait(usize),
}

/// A resource that the template consults, but does not write.
pub struct Referenced {
    pub id: Option<ResourceId>,
    /// What is known of the id, where that is not known whole.
    pub pattern: Pattern,
    pub api_version: Option<String>,
    /// The template does without it if it is missing.
    pub is_optional: bool,
    /// An index into the outline's modules.
    pub module: usize,
    pub source: Location,
}

/// A resource that a false condition leaves out.
pub struct Skipped {
    /// The id that it would have, where that can be worked out.
    pub id: Option<ResourceId>,
    /// As in `Declared`.
    pub declaration: String,
    /// Where the condition stands.
    pub condition: Location,
}

impl Outline {
    /// Whether no resource is missing from it.
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }

    /// What a node waits for directly.
    pub fn awaited_by(&self, node: Node) -> &[Node] {
        match node {
            Node::Resource(index) => &self.resources[index].depends_on,
            Node::Module(index) => &self.modules[index].depends_on,
            Node::SharedWait(index) => &self.shared_waits[index].depends_on,
        }
    }

    /// Whether any resource comes from this declaration, or would but for its condition.
    pub fn has_declaration(&self, declaration: &str) -> bool {
        self.resources.iter().any(|declared| declared.declaration == declaration)
            || self.skipped.iter().any(|skipped| skipped.declaration == declaration)
    }

    /// The ids that one and the same module declares twice, which is a slip. Two modules may well
    /// write one resource.
    pub(crate) fn duplicates(&self) -> Vec<&ResourceId> {
        let mut seen = HashSet::new();
        let repeated = self.named().filter(|(id, it)| !it.maybe && !seen.insert((*id, it.module)));
        repeated.map(|(id, _)| id).collect()
    }

    /// Each declaration of the ids that several modules declare.
    pub(crate) fn shared_by_modules(&self) -> Vec<(&ResourceId, &Declared)> {
        let mut writers: HashMap<&ResourceId, HashSet<usize>> = HashMap::new();
        let certain = || self.named().filter(|(_, declared)| !declared.maybe);
        for (id, declared) in certain() {
            writers.entry(id).or_default().insert(declared.module);
        }
        certain().filter(|(id, _)| writers[id].len() > 1).collect()
    }

    /// The paths of the modules that declare nothing but what other modules declare too, each with
    /// one such id. That is how a module looks when another's file has been pasted over its own.
    pub(crate) fn repeating_modules(&self) -> HashMap<&[String], &ResourceId> {
        let (mut first_writers, mut repeated) = (HashMap::new(), HashSet::new());
        let mut repeating = HashMap::new();
        for (id, declared) in self.named() {
            if *first_writers.entry(id).or_insert(declared.module) != declared.module {
                repeated.insert(id);
            }
        }
        if repeated.is_empty() {
            return repeating;
        }
        let path = |declared: &Declared| self.modules[declared.module].path.as_slice();
        repeating.extend(self.named().map(|(id, declared)| (path(declared), id)));
        for declared in &self.resources {
            if declared.id.known().is_none_or(|id| !repeated.contains(id)) {
                repeating.remove(path(declared));
            }
        }
        repeating
    }

    /// One of its resources, with its name if that is remembered. Its indexes are not valid.
    pub(crate) fn recalled<'a>(&'a self, declared: &'a Declared) -> &'a Declared {
        self.remembered.get(&declared.address).unwrap_or(declared)
    }

    /// The declared resources whose ids are known, with those ids.
    pub fn named(&self) -> impl Iterator<Item = (&ResourceId, &Declared)> {
        self.resources.iter().filter_map(|declared| Some((declared.id.known()?, declared)))
    }

    /// The declared resources whose ids are known only during a deployment.
    pub fn unnamed(&self) -> impl Iterator<Item = &Declared> {
        self.resources.iter().filter(|declared| declared.id.known().is_none())
    }
}

impl Declared {
    /// Its body with secrets in clear, for comparing only.
    pub(crate) fn clear_body(&self) -> &Value {
        self.revealed.as_ref().unwrap_or(&self.body)
    }
}
