//! The unknowns that the evaluator makes up itself.

use crate::Value;
use crate::value::Cause;

/// Hands out unknowns. They are numbered in order, so the same inputs give the same identities.
pub struct Unknowns {
    failed: Value,
    serial: u64,
}

impl Default for Unknowns {
    fn default() -> Self {
        Self { failed: Cause::failure().any(), serial: 0 }
    }
}

impl Unknowns {
    /// The unknown that stands for a value whose error has been reported.
    pub fn failed(&self) -> Value {
        self.failed.clone()
    }

    /// A cause with the same reason as `cause`, for a value that is not known to equal any other.
    pub fn fresh(&mut self, cause: &Cause) -> Cause {
        self.serial += 1;
        cause.derive(self.serial)
    }
}
