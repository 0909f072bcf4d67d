//! Evaluates a template's values, on demand and each once.
//!
//! An error is reported at the string that caused it, which then counts as unknown. So one pass
//! finds all independent errors, and none that merely follows from another.

mod context;
mod environment;
mod expression;
mod frame;
mod lambdas;
mod node;
mod slots;

use armplan_resource::ResourceId;
use armplan_syntax::{Diagnostic, FileId, Json, Severity, Sources, Span, Text};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

pub use context::known_id;
pub use expression::Parsed;
pub use frame::*;

use crate::caseless::Caseless;
use crate::failure::Failure;
use crate::functions::too_large;
use crate::template::{File, Store};
use crate::value::Cause;
use crate::{Need, Request, Value, limits};

/// The cause of a value whose error has been reported.
pub const FAILED: &str = "a value that has an error";

#[derive(Default)]
pub struct Arenas<'a> {
    pub store: Store<'a>,
    pub frames: Arena<Frame<'a>>,
    pub instances: Arena<Instance<'a>>,
}

pub struct Evaluator<'a> {
    pub sources: &'a Sources,
    pub request: Request<'a>,
    pub arenas: &'a Arenas<'a>,
    /// The root deploys to a resource group, so the target's location is that group's.
    pub targets_group: bool,
    /// `None` for one that did not parse.
    pub files: FxHashMap<FileId, Option<&'a File<'a>>>,
    /// The location of each resource group that the templates write.
    pub groups: FxHashMap<Caseless<Text>, Value>,
    /// The modules expanded so far, by id.
    pub modules: FxHashMap<Caseless<Text>, &'a Instance<'a>>,
    pub observed: FxHashMap<ResourceId, Value>,
    pub diagnostics: Vec<Diagnostic>,
    pub gaps: Vec<(String, Span, &'a Frame<'a>)>,
    pub needs: Vec<Need>,
    pub missing_secrets: Vec<String>,
    pub placeholders: Vec<String>,
    /// When set, collects each parameter, variable and output that is read.
    pub origins: Option<Vec<Origin<'a>>>,
    /// The module that `reference()` last read, for `origins`.
    pub last_module: Option<&'a Frame<'a>>,
    pub budget: Budget,
    /// Once set, everything returns at once with an unknown.
    pub stop: Option<Stop<'a>>,
    reported: FxHashSet<(&'static str, Option<Span>, u64)>,
    needed: FxHashSet<Need>,
    /// The parameters and variables being evaluated, outermost first.
    active_slots: Vec<(&'a Frame<'a>, usize)>,
    /// The depth past which `settle` takes over.
    defer_depth: usize,
    /// Where the evaluation is, for a limit's message.
    pub place: Span,
    environment: Option<Value>,
    failed: Value,
    serial: u64,
}

#[derive(Default)]
pub struct Budget {
    pub depth: usize,
    pub steps: usize,
    pub allocated: usize,
    pub result_weight: usize,
    pub instances: usize,
}

pub enum Stop<'a> {
    Limit(Diagnostic),
    /// Unwinding, so that this variable can be evaluated on an empty stack.
    Defer(&'a Frame<'a>, usize),
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Slot(&'a Frame<'a>, usize),
    Output(&'a Frame<'a>, usize),
}

impl<'a> Evaluator<'a> {
    pub fn new(sources: &'a Sources, request: &Request<'a>, arenas: &'a Arenas<'a>) -> Self {
        Self {
            sources,
            request: *request,
            arenas,
            targets_group: false,
            files: FxHashMap::default(),
            groups: FxHashMap::default(),
            modules: FxHashMap::default(),
            observed: FxHashMap::default(),
            diagnostics: Vec::new(),
            gaps: Vec::new(),
            needs: Vec::new(),
            missing_secrets: Vec::new(),
            placeholders: Vec::new(),
            origins: None,
            last_module: None,
            budget: Budget::default(),
            stop: None,
            reported: FxHashSet::default(),
            needed: FxHashSet::default(),
            active_slots: Vec::new(),
            defer_depth: usize::MAX,
            place: Span { file: request.template, start: 0, end: 0 },
            failed: Cause::new(FAILED).any(),
            environment: None,
            serial: 0,
        }
    }

    /// Stands for a value whose error has been reported.
    pub fn failed(&self) -> Value {
        self.failed.clone()
    }

    /// A cause that is like no other.
    pub fn fresh(&mut self, cause: &Cause) -> Cause {
        self.serial += 1;
        cause.derive(self.serial)
    }

    /// Reports a failure, and gives the unknown that takes the value's place.
    #[cold]
    pub fn fail(
        &mut self,
        failure: Failure,
        span: impl Into<Option<Span>>,
        env: &Env<'a, '_>,
    ) -> Value {
        self.spend(failure.steps());
        let (is_limit, details) = (failure.is_limit(), *failure.0);
        let diagnostic =
            Diagnostic::error(details.code, span, details.message).with_hint(details.hint);
        if is_limit {
            self.stop.get_or_insert(Stop::Limit(Diagnostic { trace: env.trace(), ..diagnostic }));
        } else {
            self.report(diagnostic, env);
        }
        self.failed()
    }

    pub fn fail_at(
        &mut self,
        code: &'static str,
        node: Json,
        message: String,
        env: &Env<'a, '_>,
    ) -> Value {
        self.fail(Failure::new(code, message), node.span(), env)
    }

    /// What Azure may never evaluate gives only a warning, and what it will not evaluate gives
    /// nothing.
    pub fn report(&mut self, mut diagnostic: Diagnostic, env: &Env<'a, '_>) {
        if self.stop.is_some() || env.presence == Presence::Skipped || env.tentative {
            return;
        }
        if env.presence == Presence::Maybe {
            diagnostic.severity = Severity::Warning;
        }
        // The copies of a loop would each repeat the same error.
        let detail = if diagnostic.span.is_some() {
            u64::from(diagnostic.is_error())
        } else {
            self.diagnostics.len() as u64
        };
        let room = limits::DIAGNOSTICS * (1 + usize::from(diagnostic.is_error()));
        if self.diagnostics.len() < room
            && self.reported.insert((diagnostic.code, diagnostic.span, detail))
        {
            self.diagnostics.push(Diagnostic { trace: env.trace(), ..diagnostic });
        }
    }

    pub fn has_reported(&self, code: &'static str, span: Span) -> bool {
        [0, 1].iter().any(|severity| self.reported.contains(&(code, Some(span), *severity)))
    }

    pub fn warn(&mut self, code: &'static str, span: Span, message: String, env: &Env<'a, '_>) {
        self.report(Diagnostic::warning(code, span, message), env);
    }

    /// Says that resources may be missing from the expansion.
    pub fn gap(&mut self, message: String, span: Span, env: &Env<'a, '_>) {
        if self.stop.is_none() && env.presence != Presence::Skipped {
            // What merely follows from an error needs no word of its own.
            if !message.ends_with(FAILED) || env.presence == Presence::Maybe {
                self.warn("incomplete", span, message.clone(), env);
            }
            self.gaps.push((message, span, env.frame));
        }
    }

    pub fn need(&mut self, need: Need, env: &Env) {
        if env.presence != Presence::Skipped && self.needed.insert(need.clone()) {
            self.needs.push(need);
        }
    }

    #[cold]
    pub fn halt(&mut self, message: String) {
        self.stop.get_or_insert(Stop::Limit(Diagnostic::error(
            "limit-exceeded",
            self.place,
            message,
        )));
    }

    pub fn at(&mut self, node: Json) {
        self.place = node.span();
    }

    /// Whether to go on.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget.steps = self.budget.steps.saturating_add(steps);
        if self.budget.steps > limits::LEAST_STEPS && self.stop.is_none() {
            let limit = limits::STEPS.min(
                limits::LEAST_STEPS
                    + limits::STEPS_PER_INSTANCE * self.budget.instances.min(limits::INSTANCES),
            );
            if self.budget.steps > limit {
                self.halt(format!("the evaluation takes more than the limit of {limit} steps"));
            }
        }
        self.stop.is_none()
    }

    /// Runs `inner` unless a limit forbids it. `levels` stands for the stack that it takes.
    #[inline]
    pub fn deeper<T>(&mut self, levels: usize, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.budget.depth > limits::DEPTH && self.stop.is_none() {
            self.halt(format!(
                "the evaluation nests deeper than the limit of {} levels; look for recursion",
                limits::DEPTH
            ));
        }
        if !self.spend(1) {
            return None;
        }
        self.budget.depth += levels;
        let result = inner(self);
        self.budget.depth -= levels;
        Some(result)
    }

    /// Accounts for a value that was just made.
    #[inline]
    pub fn admit(&mut self, value: Value) -> Value {
        let (summary, fresh) = (value.summary(), value.fresh_bytes());
        self.budget.allocated += fresh;
        self.budget.steps += fresh / 32;
        let is_small = (summary.weight as usize) < limits::STRING_BYTES
            && summary.depth <= limits::VALUE_DEPTH;
        if is_small && self.budget.allocated <= limits::ALLOCATED {
            value
        } else {
            self.admit_large(value)
        }
    }

    #[cold]
    fn admit_large(&mut self, value: Value) -> Value {
        let message = if self.budget.allocated > limits::ALLOCATED {
            format!(
                "the evaluation builds more than the limit of {} MB of values",
                limits::ALLOCATED >> 20
            )
        } else if value.summary().depth > limits::VALUE_DEPTH {
            format!("a value nests deeper than the limit of {} levels", limits::VALUE_DEPTH)
        } else if let Some(Err(failure)) =
            value.bare().as_str().map(|text| crate::functions::check_length(text.len()))
        {
            failure.0.message
        } else if value.weight() > limits::VALUE_WEIGHT {
            too_large().0.message
        } else {
            return value;
        };
        self.halt(message);
        self.failed()
    }

    /// Accounts for what the host will get, and so will copy.
    pub fn admit_result(&mut self, weight: usize) -> bool {
        self.budget.result_weight += weight;
        if self.budget.result_weight > limits::RESULT_WEIGHT {
            self.halt(format!(
                "the resources and outputs pass the limit of {} MB",
                limits::RESULT_WEIGHT >> 20
            ));
        }
        self.stop.is_none()
    }
}
