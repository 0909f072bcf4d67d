//! What is being evaluated: a frame for each deployment, and an instance for each copy of each
//! resource.

use std::cell::{Cell, OnceCell, RefCell};

use armplan_resource::ResourceId;
use armplan_syntax::{Json, Span, Text};
use rustc_hash::FxHashMap;

use crate::caseless::Caseless;
use crate::functions::ids::Scope;
use crate::template::{Declaration, Template};
use crate::{Node, ReferenceKind, Value};

/// Whether Azure will evaluate something. Ordered, so that `max` combines a condition with those
/// around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Certain,
    Maybe,
    Skipped,
}

/// A result that is worked out when it is first asked for.
#[derive(Clone, Default)]
pub enum Lazy<T> {
    #[default]
    Pending,
    /// To meet this is to have found a cycle.
    Running,
    Done(T),
}

impl<T: Copy> Lazy<T> {
    /// Gives the state as it was, and marks the cell as running unless it is done.
    pub fn begin(cell: &RefCell<Self>) -> Self {
        cell.replace_with(|state| match state {
            Self::Done(result) => Self::Done(*result),
            Self::Pending | Self::Running => Self::Running,
        })
    }
}

/// One deployment of a template: the root, or one copy of a module.
pub struct Frame<'a> {
    pub template: &'a Template<'a>,
    /// The deployment resource that this is the template of.
    pub owner: Option<&'a Instance<'a>>,
    /// Set for a nested template of outer scope: the deployment resource at which ARM evaluates
    /// each of its strings first. What comes out is then evaluated again in this frame.
    pub layer: Option<&'a Instance<'a>>,
    /// The number of modules around it.
    pub level: usize,
    pub presence: Presence,
    pub scope: Scope,
    pub name: Value,
    pub location: Option<Value>,
    pub link: Link,
    pub complete_mode: bool,
    /// What was given for each of the template's parameters.
    pub supplied: Vec<Option<Supplied>>,
    /// The value of each of the template's `slots`.
    pub slots: Vec<RefCell<Lazy<Value>>>,
    /// The instances of each of the template's declarations.
    pub copies: Vec<RefCell<Lazy<&'a [Instance<'a>]>>>,
    /// Its instances by id, full name and last name, as `Value::lookup_key` gives them.
    pub index: RefCell<FxHashMap<Caseless<Text>, Vec<&'a Instance<'a>>>>,
    pub outputs: OnceCell<Vec<Output<'a>>>,
    pub context: Context,
    /// What its outputs read.
    pub reads: RefCell<Vec<Read>>,
    /// Its position in `Expansion::deployments`, once that is made.
    pub number: Cell<usize>,
}

/// The objects that describe a frame. Each is built when it is first asked for.
#[derive(Default)]
pub struct Context {
    /// What `resourceGroup()` or `managementGroup()` gives.
    pub group: OnceCell<Value>,
    pub subscription: OnceCell<Value>,
    pub deployment: OnceCell<Value>,
    /// What a `reference()` to the frame's module gives.
    pub reference: OnceCell<Value>,
}

/// Where a template's file came from. An inline template has that of the template around it.
#[derive(Clone, Default)]
pub struct Link {
    /// What a `relativePath` starts from: a file's path, or a path inside a template spec.
    pub path: Text,
    pub uri: Option<Value>,
    pub spec: Option<ResourceId>,
    pub is_inline: bool,
    /// What the deployment's `parametersLink` led to.
    pub parameters: Option<Value>,
}

/// A value that was given for a parameter, and where it is written.
#[derive(Clone)]
pub struct Supplied {
    pub value: Value,
    pub span: Option<Span>,
}

pub struct Output<'a> {
    pub name: Text,
    pub node: Json<'a>,
    pub value: Value,
}

/// One copy of a declared resource or module. Its parts are filled in as they are evaluated.
pub struct Instance<'a> {
    pub frame: &'a Frame<'a>,
    pub declaration: &'a Declaration<'a>,
    pub parent: Option<&'a Instance<'a>>,
    /// Its index in its own loop. Unknown for the one instance that stands for a loop of unknown
    /// count.
    pub index: Option<Value>,
    /// Set once the head's evaluation has begun, to find a name that needs itself.
    pub head_started: Cell<bool>,
    pub head: OnceCell<Head>,
    pub body: OnceCell<Value>,
    /// The frame is `None` if the module could not be entered.
    pub module: RefCell<Lazy<Option<&'a Frame<'a>>>>,
    pub edges: RefCell<Vec<Edge<'a>>>,
    pub shared_waits: RefCell<Vec<&'a SharedWait<'a>>>,
    pub reads: RefCell<Vec<Read>>,
    /// Its position among the frame's instances.
    pub rank: Cell<usize>,
    /// What it became in the expansion, once that is made.
    pub node: Cell<Option<Node>>,
}

/// What identifies a resource.
pub struct Head {
    pub presence: Presence,
    pub resource_type: Text,
    pub api_version: Text,
    pub name: Value,
    pub id: Value,
    /// The id with its secret parts unknown, if it has any.
    pub public_id: Option<Value>,
    /// Where a module deploys to.
    pub module_scope: Option<Scope>,
}

/// A wait for another instance.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub target: &'a Instance<'a>,
    /// ARM itself waits for it, so a cycle of these is an error.
    pub binding: bool,
}

/// A wait for many instances, which the copies of a long loop have in common. With an edge from
/// each copy to each target, a loop that depends on a loop would cost the product of their counts.
pub struct SharedWait<'a> {
    /// All of the waiters' own frame, and none of them `existing`.
    pub targets: Vec<&'a Instance<'a>>,
    /// Its position among the frame's shared waits.
    pub rank: usize,
    /// Its position in `Expansion::shared_waits`, once that is made.
    pub number: OnceCell<usize>,
}

/// A look at something that the frame does not declare.
pub struct Read {
    pub id: Value,
    pub api_version: Option<String>,
    pub kind: ReferenceKind,
    pub span: Span,
}

impl<'a> Frame<'a> {
    /// The environment of the frame's outputs.
    pub fn env(&'a self) -> Env<'a, 'static> {
        Env {
            frame: self,
            instance: None,
            locals: None,
            place: Place::Body,
            presence: self.presence,
            tentative: false,
        }
    }

    /// The instances that have been made so far, in the order of their declarations.
    pub fn instances(&self) -> impl Iterator<Item = &'a Instance<'a>> {
        self.copies
            .iter()
            .flat_map(|copies| if let Lazy::Done(copies) = *copies.borrow() { copies } else { &[] })
    }

    /// This frame, and then those around it.
    pub fn ancestors(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |frame| frame.owner.map(|owner| owner.frame))
    }
}

impl<'a> Instance<'a> {
    pub fn new(
        frame: &'a Frame<'a>,
        declaration: &'a Declaration<'a>,
        parent: Option<&'a Self>,
        index: Option<Value>,
    ) -> Self {
        Self {
            frame,
            declaration,
            parent,
            index,
            head_started: Cell::default(),
            head: OnceCell::new(),
            body: OnceCell::new(),
            module: RefCell::default(),
            edges: RefCell::default(),
            shared_waits: RefCell::default(),
            reads: RefCell::default(),
            rank: Cell::default(),
            node: Cell::default(),
        }
    }

    /// This instance, and then those that it is declared inside of.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |instance| instance.parent)
    }

    /// Whether it stands for all the copies of a loop whose count is unknown.
    pub fn is_uncounted(&self) -> bool {
        self.index.as_ref().is_some_and(Value::has_unknown)
    }

    /// The environment of its body.
    pub fn env(&'a self) -> Env<'a, 'static> {
        Env { instance: Some(self), presence: self.presence(), ..self.frame.env() }
    }

    pub fn presence(&self) -> Presence {
        self.head.get().map_or(self.frame.presence, |head| head.presence)
    }

    /// The deployment will, or may, write it.
    pub fn is_written(&self) -> bool {
        self.head.get().is_some_and(|head| head.presence != Presence::Skipped)
            && !self.declaration.is_existing()
    }

    pub fn is_module(&self) -> bool {
        self.head.get().is_some_and(|head| head.module_scope.is_some())
            && !self.declaration.is_existing()
    }

    /// A module's frame, once it has been expanded.
    pub fn entered(&self) -> Option<&'a Frame<'a>> {
        if let Lazy::Done(frame) = *self.module.borrow() { frame } else { None }
    }

    /// Its name for a message, or its symbolic name if that is all that is known.
    pub fn label(&self) -> String {
        match (self.head.get(), self.declaration.symbol) {
            (Some(head), Some(symbol)) if head.name.as_str().is_none() => symbol.into(),
            (Some(head), _) => head.name.label(),
            (None, symbol) => symbol.unwrap_or("?").into(),
        }
    }
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Env<'a, 'e> {
    pub frame: &'a Frame<'a>,
    pub instance: Option<&'a Instance<'a>>,
    pub locals: Option<&'e Local<'e>>,
    pub place: Place,
    pub presence: Presence,
    /// Inside a branch that an unknown may leave untaken.
    pub tentative: bool,
}

/// The part of a template that an expression is in, which decides the functions that it may call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A parameter's default value.
    Default,
    Variable,
    Function,
    /// A resource's condition, count, name or scope, which ARM needs before it deploys anything.
    Head,
    /// A resource's body, or an output.
    Body,
}

/// A name that a loop, a lambda or a user-defined function binds, in a chain from the innermost.
pub struct Local<'e> {
    pub kind: LocalKind,
    pub name: &'e str,
    pub value: Value,
    pub outer: Option<&'e Local<'e>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LocalKind {
    /// An output's loop has no name.
    Loop,
    Lambda,
    Argument,
}

impl<'a, 'e> Env<'a, 'e> {
    pub fn with<'i>(&self, local: &'i Local<'i>) -> Env<'a, 'i> {
        let Self { frame, instance, place, presence, tentative, .. } = *self;
        Env { frame, instance, locals: Some(local), place, presence, tentative }
    }

    /// The same place inside a branch that may not be taken: its errors are not reported.
    pub fn tentative(&self) -> Self {
        Self { tentative: true, ..*self }
    }

    /// The same place as if it were left out: it gives no diagnostic, gap or need.
    pub fn silent(&self) -> Self {
        Self { presence: Presence::Skipped, ..*self }
    }

    /// The same place, but one that Azure may never evaluate: its errors are only warnings.
    pub fn at_most_maybe(&self) -> Self {
        Self { presence: self.presence.max(Presence::Maybe), ..*self }
    }

    /// The bound names of one kind, innermost first.
    pub fn locals(&self, kind: LocalKind) -> impl Iterator<Item = &'e Local<'e>> + use<'e> {
        std::iter::successors(self.locals, |local| local.outer)
            .filter(move |local| local.kind == kind)
    }

    /// How the evaluation came here, for a diagnostic: the loop's copy, and then each module.
    pub fn trace(&self) -> Vec<(String, Span)> {
        let mut trace = Vec::new();
        if let Some(instance) = self.instance
            && let Some(Value::Int(index)) = instance.index
            && let Some(copy) = instance.declaration.fields.copy
        {
            let name = instance.declaration.loop_name().unwrap_or("");
            trace.push((format!("in copy {index} of `{name}`"), copy.span()));
        }
        for module in self.frame.ancestors().filter_map(|frame| frame.owner) {
            trace.push((format!("in module `{}`", module.label()), module.declaration.node.span()));
        }
        trace
    }
}
