//! Equality as ARM has it, where the answer may not be known yet.

use std::hash::BuildHasher;
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Object, Shape, Value};

impl Value {
    /// Keys and strings compare with case, keys in any order, and `1` differs from `1.0`. Marks are
    /// ignored.
    pub(crate) fn equals(&self, other: &Self) -> Option<bool> {
        match (self.bare(), other.bare()) {
            (unknown @ Self::Unknown(_), other) | (other, unknown @ Self::Unknown(_)) => {
                (!unknown.might_equal(other)).then_some(false)
            }
            (Self::Null, Self::Null) => Some(true),
            (Self::Bool(left), Self::Bool(right)) => Some(left == right),
            (Self::Int(left), Self::Int(right)) => Some(left == right),
            (Self::Float(left), Self::Float(right)) => Some(left == right),
            (Self::String(left), Self::String(right)) => Some(left == right),
            (Self::Array(left), Self::Array(right)) if left.len() == right.len() => {
                all(left.iter().zip(right.iter()).map(|(left, right)| left.equals(right)))
            }
            (Self::Object(left), Self::Object(right)) if left.len() == right.len() => {
                same_members(left, right)
            }
            _ => Some(false),
        }
    }

    fn might_equal(&self, other: &Self) -> bool {
        match (self.outline(), other.outline()) {
            (Shape::Any, _) => true,
            (_, Shape::Any) => !other.is_null(),
            (Shape::Text { least, .. }, Shape::Text { .. }) => {
                let starts = (self.known_start(), other.known_start());
                let ends = (self.known_end(), other.known_end());
                match other.as_str() {
                    Some(text) => {
                        text.len() >= least && text.starts_with(starts.0) && text.ends_with(ends.0)
                    }
                    None => {
                        (starts.0.starts_with(starts.1) || starts.1.starts_with(starts.0))
                            && (ends.0.ends_with(ends.1) || ends.1.ends_with(ends.0))
                    }
                }
            }
            (left, right) => discriminant(&left) == discriminant(&right),
        }
    }

    /// The same for values that are equal, and for unknowns that were computed in the same way.
    pub(crate) fn fingerprint(&self) -> u64 {
        let hasher = FxBuildHasher;
        match self {
            Self::Null => 1,
            Self::Bool(value) => 2 + u64::from(*value),
            Self::Int(value) => hasher.hash_one((4, value)),
            Self::Float(value) => hasher.hash_one((5, (value + 0.0).to_bits())),
            Self::String(text) => hasher.hash_one(text.as_str()),
            Self::Array(items) => {
                items.iter().fold(6, |sum, item| hasher.hash_one((sum, item.fingerprint())))
            }
            Self::Object(members) => {
                let hashes = members
                    .iter()
                    .map(|(key, value)| hasher.hash_one((key.as_str(), value.fingerprint())));
                hashes.fold(7, u64::wrapping_add)
            }
            Self::Unknown(unknown) => unknown.cause.identity,
            Self::Secret(inner) => inner.fingerprint(),
        }
    }
}

fn same_members(left: &Object, right: &Object) -> Option<bool> {
    if left.iter().zip(right.iter()).all(|(left, right)| left.0 == right.0) {
        return all(left.iter().zip(right.iter()).map(|(left, right)| left.1.equals(&right.1)));
    }
    let right: FxHashMap<&str, &Value> =
        right.iter().map(|(key, value)| (key.as_str(), value)).collect();
    all(left.iter().map(|(key, value)| {
        right.get(key.as_str()).map_or(Some(false), |other| value.equals(other))
    }))
}

fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return answer,
            None => result = None,
            Some(true) => {}
        }
    }
    result
}
