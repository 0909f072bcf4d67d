//! The work and memory that an evaluation has used, held against `limits`.

use armplan_syntax::{Diagnostic, FileId, Span};

use crate::functions::{check_length, too_large};
use crate::{Value, limits};

/// Counts steps, stack, memory and resources, and stops the evaluation when one passes its limit.
///
/// Stopping does not unwind by itself. Whoever would do more work asks `spend` or `is_stopped`
/// first, and returns an unknown instead. Only the first reason to stop is kept.
pub struct Budget {
    depth: usize,
    steps: usize,
    allocated: usize,
    result_weight: usize,
    instances: usize,
    place: Span,
    stop: Option<Stop>,
}

/// Why an evaluation does no more work.
pub enum Stop {
    /// It passed one of our limits, and is over.
    Limit(Box<Diagnostic>),
    /// It is emptying the stack, and will go on after that. See `SlotStack`.
    Unwinding,
}

impl Budget {
    /// A budget of which nothing is used, for an evaluation that starts in `file`.
    pub fn new(file: FileId) -> Self {
        Self {
            depth: 0,
            steps: 0,
            allocated: 0,
            result_weight: 0,
            instances: 0,
            place: Span { file, start: 0, end: 0 },
            stop: None,
        }
    }

    /// The expression or declaration that the evaluation last began. A limit is reported there.
    pub fn place(&self) -> Span {
        self.place
    }

    #[inline]
    pub fn move_to(&mut self, place: Span) {
        self.place = place;
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stop.is_some()
    }

    pub fn stop(&mut self, reason: Stop) {
        self.stop.get_or_insert(reason);
    }

    /// Stops with an error that names the limit.
    #[cold]
    pub fn halt(&mut self, message: String) {
        self.stop(Stop::Limit(Diagnostic::error("limit-exceeded", self.place, message).into()));
    }

    /// Lets the evaluation go on, and gives the error of the limit that had stopped it, if any.
    pub fn resume(&mut self) -> Option<Diagnostic> {
        match self.stop.take() {
            Some(Stop::Limit(error)) => Some(*error),
            Some(Stop::Unwinding) | None => None,
        }
    }

    /// Counts steps without checking the limit; the next `spend` does that.
    #[inline]
    pub fn charge(&mut self, steps: usize) {
        self.steps = self.steps.saturating_add(steps);
    }

    /// Counts steps, and says whether the evaluation may go on.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.charge(steps);
        if self.steps > limits::LEAST_STEPS && !self.is_stopped() {
            self.check_steps();
        }
        !self.is_stopped()
    }

    fn check_steps(&mut self) {
        let earned = limits::STEPS_PER_INSTANCE * self.instances.min(limits::INSTANCES);
        let limit = limits::STEPS.min(limits::LEAST_STEPS + earned);
        if self.steps > limit {
            self.halt(format!("the evaluation takes more than the limit of {limit} steps"));
        }
    }

    /// The levels of recursion that are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Opens `levels` of recursion if the evaluation may go on, and says whether it did.
    #[inline]
    pub fn descend(&mut self, levels: usize) -> bool {
        if self.depth > limits::DEPTH && !self.is_stopped() {
            self.halt(format!(
                "the evaluation nests deeper than the limit of {} levels; look for recursion",
                limits::DEPTH
            ));
        }
        if !self.spend(1) {
            return false;
        }
        self.depth += levels;
        true
    }

    /// Closes the levels that `descend` opened.
    #[inline]
    pub fn ascend(&mut self, levels: usize) {
        self.depth -= levels;
    }

    /// Counts bytes without checking the limit; the next `admit` does that.
    #[inline]
    pub fn allocate(&mut self, bytes: usize) {
        self.allocated += bytes;
    }

    /// Counts the copies of the resource or module that is declared at `declaration`.
    pub fn add_instances(&mut self, count: usize, declaration: Span) {
        self.instances += count;
        if self.instances > limits::INSTANCES {
            self.move_to(declaration);
            self.halt(format!(
                "the template makes more than the limit of {} resources and modules",
                limits::INSTANCES
            ));
        }
    }

    /// Counts a value that was just made, and says whether it is within the limits.
    #[inline]
    pub fn admit(&mut self, value: &Value) -> bool {
        let summary = value.summary();
        let fresh = value.fresh_bytes();
        self.allocate(fresh);
        self.charge(fresh / 32);
        let is_small = (summary.weight as usize) < limits::STRING_BYTES
            && summary.depth <= limits::VALUE_DEPTH;
        (is_small && self.allocated <= limits::ALLOCATED) || self.admit_large(value)
    }

    #[cold]
    fn admit_large(&mut self, value: &Value) -> bool {
        let message = if self.allocated > limits::ALLOCATED {
            let megabytes = limits::ALLOCATED >> 20;
            format!("the evaluation builds more than the limit of {megabytes} MB of values")
        } else if value.summary().depth > limits::VALUE_DEPTH {
            format!("a value nests deeper than the limit of {} levels", limits::VALUE_DEPTH)
        } else if let Some(text) = value.bare().as_str()
            && let Err(failure) = check_length(text.len())
        {
            failure.0.message
        } else if value.weight() > limits::VALUE_WEIGHT {
            too_large().0.message
        } else {
            return true;
        };
        self.halt(message);
        false
    }

    /// Counts a part of the expansion, which the host will copy in full even where values are
    /// shared. Says whether the evaluation may go on.
    pub fn admit_result(&mut self, weight: usize) -> bool {
        self.result_weight += weight;
        if self.result_weight > limits::RESULT_WEIGHT {
            let megabytes = limits::RESULT_WEIGHT >> 20;
            self.halt(format!("the resources and outputs pass the limit of {megabytes} MB"));
        }
        !self.is_stopped()
    }
}
