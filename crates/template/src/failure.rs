//! An error that does not know its place yet.

use crate::{Value, limits};

pub type Outcome<T = Value> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure(pub Box<Details>);

#[derive(Debug)]
pub struct Details {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    /// Within the string being evaluated.
    pub range: Option<(u32, u32)>,
    /// How many names were compared to make the hint.
    candidates: usize,
}

const LIMIT: &str = "limit-exceeded";

impl Failure {
    #[cold]
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            hint: None,
            range: None,
            candidates: 0,
        }))
    }

    /// The message continues the function's name: "`div` …".
    pub fn argument(message: impl Into<String>) -> Self {
        Self::new("invalid-argument", message)
    }

    pub fn expected(wanted: &str, got: &Value) -> Self {
        Self::argument(format!("expects {wanted}, but got {}", got.describe()))
    }

    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(LIMIT, message)
    }

    pub fn is_limit(&self) -> bool {
        self.0.code == LIMIT
    }

    pub fn with_hint(mut self, hint: impl Into<Option<String>>) -> Self {
        self.0.hint = hint.into();
        self
    }

    pub fn after_comparing(mut self, candidates: usize) -> Self {
        self.0.candidates = candidates;
        self
    }

    /// What it took to make. A loop may fail again and again.
    pub fn steps(&self) -> usize {
        limits::FAILURE_STEPS + limits::CANDIDATE_STEPS * self.0.candidates
    }

    /// The innermost place wins.
    pub fn at(mut self, start: u32, end: u32) -> Self {
        self.0.range.get_or_insert((start, end));
        self
    }

    /// For a failure in another string than the one that it will be reported at.
    pub fn without_place(mut self) -> Self {
        self.0.range = None;
        self
    }
}
