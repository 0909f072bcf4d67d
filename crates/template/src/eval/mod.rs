//! Evaluates a template's values, on demand and each once.
//!
//! An error is reported at the string that caused it, which then counts as unknown. So one pass
//! finds all independent errors, and none that merely follows from another.

mod budget;
mod cache;
mod context;
mod diagnostics;
mod environment;
mod expression;
mod findings;
mod frame;
mod lambdas;
mod lookups;
mod node;
mod notices;
mod origins;
mod slot_stack;
mod slots;
mod unknowns;
mod zones;

use armplan_syntax::{Diagnostic, Json, Sources, Span};
use typed_arena::Arena;

pub use budget::{Budget, Stop};
pub use context::known_id;
pub use expression::Parsed;
pub use frame::*;
pub use notices::LastRead;
pub use origins::Origin;

use crate::failure::Failure;
use crate::stand_ins::StandIn;
use crate::template::Store;
use crate::value::Cause;
use crate::{Request, Value};
use cache::Cache;
use findings::{Findings, PendingGap};
use origins::OriginLog;
use slot_stack::SlotStack;
use unknowns::Unknowns;

/// Owns all that an evaluation makes, so that frames and instances can refer to each other.
#[derive(Default)]
pub struct Arenas<'a> {
    pub store: Store<'a>,
    pub frames: Arena<Frame<'a>>,
    pub instances: Arena<Instance<'a>>,
    pub shared_waits: Arena<SharedWait<'a>>,
}

/// Looks on while a template is evaluated.
pub trait Watcher {
    /// The expression in this string stays at its address from now on.
    fn parsed(&self, node: Json, expression: &Parsed);
    /// A call or an access has given this value.
    fn evaluated(&self, part: &Parsed, value: &Value);
}

/// One evaluation of a template and its modules: its inputs, and one part for each kind of state.
///
/// The parts keep their own rules. The methods here join two or more of them; those in the other
/// files of `eval` and `deploy` are the rules of the template language.
pub struct Evaluator<'a> {
    pub sources: &'a Sources,
    pub request: Request<'a>,
    pub arenas: &'a Arenas<'a>,
    pub budget: Budget,
    pub findings: Findings<'a>,
    pub cache: Cache<'a>,
    pub unknowns: Unknowns,
    pub origins: OriginLog<'a>,
    pub watcher: Option<&'a dyn Watcher>,
    /// The missing parts of the target that functions give as unknown, and not as `{location}`.
    pub unknown_stand_ins: Vec<StandIn>,
    slots: SlotStack<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(sources: &'a Sources, request: &Request<'a>, arenas: &'a Arenas<'a>) -> Self {
        Self {
            sources,
            request: *request,
            arenas,
            budget: Budget::new(request.template),
            findings: Findings::default(),
            cache: Cache::default(),
            unknowns: Unknowns::default(),
            origins: OriginLog::default(),
            watcher: None,
            unknown_stand_ins: Vec::new(),
            slots: SlotStack::default(),
        }
    }

    /// The unknown that stands for a value whose error has been reported.
    pub fn failed(&self) -> Value {
        self.unknowns.failed()
    }

    /// Reports a failure, and gives the unknown that takes the value's place. A failure at one of
    /// our limits stops the evaluation.
    #[cold]
    pub fn fail(
        &mut self,
        failure: Failure,
        span: impl Into<Option<Span>>,
        env: &Env<'a, '_>,
    ) -> Value {
        self.budget.spend(failure.steps());
        let is_limit = failure.is_limit();
        let details = *failure.0;
        let diagnostic =
            Diagnostic::error(details.code, span, details.message).with_hint(details.hint);
        if is_limit {
            self.budget.stop(Stop::Limit(Diagnostic { trace: env.trace(), ..diagnostic }.into()));
        } else if !self.budget.is_stopped() {
            self.findings.diagnostics.report(diagnostic, details.missing_key, env);
        }
        self.failed()
    }

    /// As `fail`, for a new failure that is about all of `node`.
    pub fn fail_at(
        &mut self,
        code: &'static str,
        node: Json,
        message: String,
        env: &Env<'a, '_>,
    ) -> Value {
        self.fail(Failure::new(code, message), node.span(), env)
    }

    /// Reports a diagnostic, unless the evaluation has stopped and its values mean nothing.
    pub fn report(&mut self, diagnostic: Diagnostic, env: &Env<'a, '_>) {
        if !self.budget.is_stopped() {
            self.findings.diagnostics.report(diagnostic, None, env);
        }
    }

    pub fn warn(&mut self, code: &'static str, span: Span, message: String, env: &Env<'a, '_>) {
        self.report(Diagnostic::warning(code, span, message), env);
    }

    /// Says that resources may be missing from the expansion.
    pub fn gap(&mut self, message: String, span: Span, env: &Env<'a, '_>) {
        self.add_gap(
            PendingGap { message, span, frame: env.frame, cause: None, is_count: false },
            env,
        );
    }

    /// Says that resources may be missing because `subject`, such as a loop's count, is unknown.
    pub fn gap_from_unknown(
        &mut self,
        subject: &str,
        cause: &Cause,
        span: Span,
        env: &Env<'a, '_>,
    ) {
        let message = format!("{subject} depends on {cause}");
        self.add_gap(
            PendingGap {
                message,
                span,
                frame: env.frame,
                cause: Some(cause.clone()),
                is_count: false,
            },
            env,
        );
    }

    /// Says that the number of copies of the loop `name` is unknown.
    pub fn gap_from_count(&mut self, name: &str, cause: Cause, span: Span, env: &Env<'a, '_>) {
        let message = format!("the count of the loop `{name}` depends on {cause}");
        let cause = Some(cause);
        self.add_gap(PendingGap { message, span, frame: env.frame, cause, is_count: true }, env);
    }

    fn add_gap(&mut self, gap: PendingGap<'a>, env: &Env<'a, '_>) {
        if !self.budget.is_stopped() {
            self.findings.gap(gap, env);
        }
    }

    /// Runs `inner`, or gives `None` if the evaluation has stopped. `levels` stands for the stack
    /// that `inner` takes before it comes here again.
    #[inline]
    pub fn deeper<T>(&mut self, levels: usize, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.budget.descend(levels) {
            return None;
        }
        let result = inner(self);
        self.budget.ascend(levels);
        Some(result)
    }

    /// Accounts for a value that was just made. Gives it back, unless it passes a limit.
    #[inline]
    pub fn admit(&mut self, value: Value) -> Value {
        if self.budget.admit(&value) { value } else { self.failed() }
    }
}
