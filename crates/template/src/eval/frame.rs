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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Certain,
    Maybe,
    Skipped,
}

#[derive(Clone, Default)]
pub enum Lazy<T> {
    #[default]
    Pending,
    /// To meet this is to have found a cycle.
    Running,
    Done(T),
}

pub struct Frame<'a> {
    pub template: &'a Template<'a>,
    /// The deployment resource that this is the template of.
    pub owner: Option<&'a Instance<'a>>,
    /// Under outer scope, the deployment resource at which each string is evaluated before it is
    /// here.
    pub layer: Option<&'a Instance<'a>>,
    pub level: usize,
    pub presence: Presence,
    pub scope: Scope,
    pub name: Value,
    pub location: Option<Value>,
    pub link: Link,
    pub complete_mode: bool,
    /// For each of the template's parameters.
    pub supplied: Vec<Option<Supplied>>,
    pub slots: Vec<RefCell<Lazy<Value>>>,
    /// For each of the template's declarations.
    pub copies: Vec<RefCell<Lazy<&'a [Instance<'a>]>>>,
    /// By id, full name and last name, as `Value::lookup_key` gives them.
    pub index: RefCell<FxHashMap<Caseless<Text>, Vec<&'a Instance<'a>>>>,
    pub outputs: OnceCell<Vec<Output<'a>>>,
    /// Once asked for: its own scope's object, `subscription()`, `deployment()`, and a
    /// `reference()` to it.
    pub context: [OnceCell<Value>; 4],
    /// What its outputs read.
    pub reads: RefCell<Vec<Read>>,
    /// In `Expansion::deployments`.
    pub number: Cell<usize>,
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

pub struct Instance<'a> {
    pub frame: &'a Frame<'a>,
    pub declaration: &'a Declaration<'a>,
    pub parent: Option<&'a Instance<'a>>,
    /// In its own loop. Unknown for the one instance that stands for a loop of unknown count.
    pub index: Option<Value>,
    pub head_started: Cell<bool>,
    pub head: OnceCell<Head>,
    pub body: OnceCell<Value>,
    /// The frame is `None` if the module could not be entered.
    pub module: RefCell<Lazy<Option<&'a Frame<'a>>>>,
    pub edges: RefCell<Vec<Edge<'a>>>,
    pub reads: RefCell<Vec<Read>>,
    /// Among the frame's instances.
    pub rank: Cell<usize>,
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

#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub target: &'a Instance<'a>,
    /// ARM itself waits for it, so a cycle of these is an error.
    pub binding: bool,
}

/// A look at something that the frame does not declare.
pub struct Read {
    pub id: Value,
    pub api_version: Option<String>,
    pub kind: ReferenceKind,
    pub span: Span,
}

impl<'a> Frame<'a> {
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

    /// Those made so far.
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

    pub fn entered(&self) -> Option<&'a Frame<'a>> {
        if let Lazy::Done(frame) = *self.module.borrow() { frame } else { None }
    }

    /// For a message.
    pub fn label(&self) -> String {
        match (self.head.get().filter(|head| head.name.as_str().is_some()), self.declaration.symbol)
        {
            (None, Some(symbol)) => symbol.into(),
            _ => self.head.get().map_or("?".into(), |head| head.name.label()),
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Default,
    Variable,
    Function,
    /// A resource's condition, count, name or scope, which ARM needs before it deploys anything.
    Head,
    /// A resource's body, or an output.
    Body,
}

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

    /// Innermost first.
    pub fn locals(&self, kind: LocalKind) -> impl Iterator<Item = &'e Local<'e>> + use<'e> {
        std::iter::successors(self.locals, |local| local.outer)
            .filter(move |local| local.kind == kind)
    }

    pub fn trace(&self) -> Vec<(String, Span)> {
        let copy = self.instance.and_then(|instance| {
            let (index, copy) =
                (instance.index.as_ref()?.int().ok()?, instance.declaration.fields.copy?);
            Some((
                format!("in copy {index} of `{}`", instance.declaration.loop_name().unwrap_or("")),
                copy.span(),
            ))
        });
        let modules = self.frame.ancestors().filter_map(|frame| frame.owner);
        let modules = modules
            .map(|owner| (format!("in module `{}`", owner.label()), owner.declaration.node.span()));
        copy.into_iter().chain(modules).collect()
    }
}
