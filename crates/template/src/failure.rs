//! An error that does not know its place yet.

use crate::{Key, Value, limits};

/// A result, or a failure that has not been reported yet.
pub type Outcome<T = Value> = Result<T, Failure>;

/// Boxed, so that an `Outcome` is no larger than its value.
#[derive(Debug)]
pub struct Failure(pub Box<Details>);

#[derive(Debug)]
pub struct Details {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
    /// The bytes at fault, within the string being evaluated.
    pub range: Option<(u32, u32)>,
    /// The message is the rest of a sentence that starts with the name of the function that failed.
    pub lacks_subject: bool,
    /// The name or index that a read asked for and did not find. Never a secret.
    pub missing_key: Option<Key>,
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
            lacks_subject: false,
            missing_key: None,
            candidates: 0,
        }))
    }

    /// A function refuses its arguments. The message continues the function's name: "`div` …".
    pub fn argument(message: impl Into<String>) -> Self {
        Self::of_function("invalid-argument", message)
    }

    /// As `argument`, under another code.
    pub fn of_function(code: &'static str, message: impl Into<String>) -> Self {
        let mut failure = Self::new(code, message);
        failure.0.lacks_subject = true;
        failure
    }

    pub fn expected(wanted: &str, got: &Value) -> Self {
        Self::argument(format!("expects {wanted}, but got {}", got.describe()))
    }

    /// One of our own limits is passed. This stops the whole evaluation.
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

    /// Keeps the hint that it has, after this one.
    pub fn with_first_hint(mut self, first: String) -> Self {
        self.0.hint = Some(match self.0.hint.take() {
            Some(own) => format!("{first}; {own}"),
            None => first,
        });
        self
    }

    pub fn with_missing_key(mut self, key: &Value) -> Self {
        self.0.missing_key = Key::of(key);
        self
    }

    /// Notes how many names were compared to make the hint, which counts as work.
    pub fn after_comparing(mut self, candidates: usize) -> Self {
        self.0.candidates = candidates;
        self
    }

    /// The work that it took to make this failure. It counts, as a loop may fail again and again.
    pub fn steps(&self) -> usize {
        limits::FAILURE_STEPS + limits::CANDIDATE_STEPS * self.0.candidates
    }

    /// Sets the bytes at fault, unless an expression further in has set them.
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
