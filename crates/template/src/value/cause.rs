//! Why a value is unknown, and which part of a run-time object it is.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use armplan_syntax::Text;
use rustc_hash::FxBuildHasher;

use super::Value;

/// A path that takes this many bytes to write grows no further.
const PATH_BYTES: usize = 200;

/// One step into a value: the name of an object's member, or the index of an array's item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Name(Text),
    Index(i64),
}

/// What an unknown value waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownSource {
    /// Why it is unknown. For an unknown that the host put into `Observed`, this is the host's own
    /// `$unknown` text, unchanged.
    pub reason: String,
    /// The keys that the template went on to read from that unknown, outermost first.
    pub path: Vec<Key>,
}

/// Why a value is unknown. Never holds a secret's text.
#[derive(Clone)]
pub struct Cause {
    reason: Rc<str>,
    kind: Kind,
    /// Equal for values that were computed in the same way, so that a module can be found by an
    /// unknown name.
    pub identity: u64,
}

#[derive(Clone)]
enum Kind {
    Plain,
    /// The value has an error, which has been reported.
    Failure,
    /// A part of an object that exists at run time, with the last step of the path to that part.
    Object(Option<Rc<Step>>),
}

/// The end of a path. Paths with the same start share it.
struct Step {
    before: Option<Rc<Step>>,
    key: Key,
    /// The bytes that the path takes to write, up to and with this step.
    written_bytes: usize,
}

impl Key {
    /// `None` unless the value is a string or an integer that is known and not secret.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(name) => Some(Self::Name(name.clone())),
            Value::Int(index) => Some(Self::Index(*index)),
            _ => None,
        }
    }
}

impl Cause {
    /// `reason` is a noun phrase that completes "this depends on …".
    pub fn new(reason: impl AsRef<str>) -> Self {
        let reason = reason.as_ref();
        Self { identity: FxBuildHasher.hash_one(reason), reason: reason.into(), kind: Kind::Plain }
    }

    /// The cause of an object whose properties are then named, as in "`vaultUri` of kv-1, known
    /// after deployment".
    pub fn of_object(reason: impl AsRef<str>) -> Self {
        Self { kind: Kind::Object(None), ..Self::new(reason) }
    }

    /// The cause of a value whose error has been reported.
    pub fn failure() -> Self {
        Self { kind: Kind::Failure, ..Self::new("a value that has an error") }
    }

    /// Whether this is `failure()`, or derived from it.
    pub fn is_failure(&self) -> bool {
        matches!(self.kind, Kind::Failure)
    }

    /// The same reason for another value, which `how` tells apart from others that are derived.
    pub fn derive(&self, how: impl Hash) -> Self {
        Self { identity: FxBuildHasher.hash_one((self.identity, how)), ..self.clone() }
    }

    /// The cause of what `key` reads from the value that has this cause.
    pub fn member(&self, key: &Value) -> Self {
        let mut cause = self.derive(key.fingerprint());
        if let Kind::Object(last) = &mut cause.kind
            && let Some(key) = Key::of(key)
        {
            let so_far = last.as_ref().map_or(0, |step| step.written_bytes);
            let added = match &key {
                Key::Name(name) => usize::from(so_far > 0) + name.len(),
                Key::Index(index) => format!("[{index}]").len(),
            };
            if so_far < PATH_BYTES && added > 0 {
                let step = Step { before: last.take(), key, written_bytes: so_far + added };
                *last = Some(Rc::new(step));
            }
        }
        cause
    }

    pub(super) fn reason(&self) -> &str {
        &self.reason
    }

    /// This cause as hosts see it.
    pub fn source(&self) -> UnknownSource {
        UnknownSource { reason: self.reason.to_string(), path: self.path() }
    }

    fn path(&self) -> Vec<Key> {
        let Kind::Object(last) = &self.kind else { return Vec::new() };
        let steps = std::iter::successors(last.as_deref(), |step| step.before.as_deref());
        let mut keys: Vec<Key> = steps.map(|step| step.key.clone()).collect();
        keys.reverse();
        keys
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        if path.is_empty() {
            return f.write_str(&self.reason);
        }
        f.write_str("`")?;
        for (at, key) in path.into_iter().enumerate() {
            match key {
                Key::Name(name) if at == 0 => f.write_str(&Value::String(name).label())?,
                Key::Name(name) => write!(f, ".{}", Value::String(name).label())?,
                Key::Index(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, "` of {}", self.reason)
    }
}
