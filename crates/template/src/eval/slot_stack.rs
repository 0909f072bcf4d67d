//! The parameters and variables whose evaluation is under way.

use super::Frame;
use crate::limits;

/// A parameter or a variable of one deployment: its frame, and its position in the frame's `slots`.
pub type SlotId<'a> = (&'a Frame<'a>, usize);

/// Knows which slots wait for which, to name a cycle and to keep a long chain off the real stack.
///
/// A chain of variables may be longer than the stack is deep. While `Evaluator::settle` runs, a
/// slot that is reached too deep down is *deferred*: the evaluation unwinds, that slot is evaluated
/// on an empty stack, and the chain is tried again.
#[derive(Default)]
pub struct SlotStack<'a> {
    /// Outermost first.
    active: Vec<SlotId<'a>>,
    /// The depth past which a slot is deferred, or `None` while nobody would take it up.
    defer_depth: Option<usize>,
    deferred: Option<SlotId<'a>>,
}

impl<'a> SlotStack<'a> {
    pub fn push(&mut self, slot: SlotId<'a>) {
        self.active.push(slot);
    }

    pub fn pop(&mut self) {
        self.active.pop();
    }

    pub fn innermost(&self) -> Option<SlotId<'a>> {
        self.active.last().copied()
    }

    /// Starts to defer the slots that are reached far below the present `depth`.
    pub fn start_deferring(&mut self, depth: usize) {
        self.defer_depth = Some(depth + limits::DEPTH / 4);
    }

    pub fn stop_deferring(&mut self) {
        self.defer_depth = None;
    }

    /// Defers `slot` if `depth` is too great, and says whether it did. The caller must then unwind.
    pub fn defer_if_deep(&mut self, slot: SlotId<'a>, depth: usize) -> bool {
        let is_deep = self.defer_depth.is_some_and(|limit| depth > limit);
        if is_deep {
            self.deferred = Some(slot);
        }
        is_deep
    }

    /// The slot that the evaluation has unwound for, if it has.
    pub fn take_deferred(&mut self) -> Option<SlotId<'a>> {
        self.deferred.take()
    }

    /// The names around the cycle that reading `slot` again would close, as in "`a` → `b` → `a`".
    pub fn describe_cycle(&self, slot: SlotId<'a>) -> String {
        let name = |(frame, at): SlotId| format!("`{}`", frame.template.slots[at].name);
        let start =
            self.active.iter().position(|&(frame, at)| std::ptr::eq(frame, slot.0) && at == slot.1);
        let mut names = Vec::new();
        if start.is_none() {
            // The start of the cycle was unwound for a deferred slot.
            names.extend([name(slot), "…".into()]);
        }
        names.extend(self.active[start.unwrap_or(0)..].iter().copied().map(name));
        names.push(name(slot));
        names.join(" → ")
    }
}
