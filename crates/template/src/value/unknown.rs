//! Values that only a deployment will tell, with what is known of them already.

use std::rc::Rc;

use super::{Cause, Object, Part, Summary, UnknownSource, Value};

/// A value that is not known yet: why, and what is known of it all the same.
pub struct Unknown {
    pub(crate) cause: Cause,
    pub(crate) shape: Shape,
    pub(super) summary: Summary,
}

/// The kind of an unknown value, with the parts of it that are known.
#[derive(Clone)]
pub enum Shape {
    /// Null too.
    Any,
    Bool,
    Number,
    /// At least one part is a gap, and no two known parts are adjacent.
    Text {
        parts: Vec<Part>,
        least: usize,
    },
    /// An array of unknown length that starts with `head` and ends with `tail`, apart from each
    /// other.
    List {
        head: Vec<Value>,
        tail: Vec<Value>,
    },
    /// An object that has at least these members.
    Record(Object),
}

impl Cause {
    /// An unknown value of this cause.
    pub fn shaped(self, shape: Shape) -> Value {
        let summary = Summary::leaf(self.reason().len() + Summary::NODE_WEIGHT);
        let summary = match &shape {
            Shape::Text { parts, .. } => {
                Summary::leaf(self.reason().len() + parts.iter().map(Part::weight).sum::<usize>())
            }
            Shape::List { head, tail } => {
                head.iter().chain(tail).fold(summary, |summary, item| summary.holding(item, 0))
            }
            Shape::Record(members) => summary.holding(&Value::Object(members.clone()), 0),
            _ => summary,
        };
        Value::Unknown(Rc::new(Unknown {
            cause: self,
            shape,
            summary: Summary { unknown: true, ..summary },
        }))
    }

    pub fn any(self) -> Value {
        self.shaped(Shape::Any)
    }

    /// A string of at least this many characters.
    pub fn text(self, least: usize) -> Value {
        let parts = vec![Part::Gap(self.identity)];
        self.shaped(Shape::Text { parts, least })
    }

    pub fn list(self) -> Value {
        self.shaped(Shape::List { head: Vec::new(), tail: Vec::new() })
    }

    pub fn record<'k>(self, members: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
        self.shaped(Shape::Record(Object::new(
            members.into_iter().map(|(key, value)| (key.into(), value)).collect(),
        )))
    }
}

impl Unknown {
    pub(crate) fn member(&self, name: &str) -> Option<&Value> {
        if let Shape::Record(members) = &self.shape { members.get(name) } else { None }
    }

    pub(crate) fn may_be_null(&self) -> bool {
        matches!(self.shape, Shape::Any)
    }
}

impl Value {
    /// What each unknown in this value waits for, in the order in which `to_json` writes them.
    pub fn unknown_sources(&self) -> Vec<UnknownSource> {
        if !self.has_unknown() {
            return Vec::new();
        }
        match self.bare() {
            Self::Unknown(unknown) => vec![unknown.cause.source()],
            Self::Array(items) => items.iter().flat_map(Self::unknown_sources).collect(),
            Self::Object(members) => {
                members.iter().flat_map(|(_, value)| value.unknown_sources()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What is known of a value that is `self` or `other`, as a condition with this cause will
    /// decide.
    pub(crate) fn either(&self, other: &Self, cause: &Cause) -> Self {
        let secret = self.is_secret() || other.is_secret();
        let merged = match (self.bare(), other.bare()) {
            (Self::Array(left), Self::Array(right)) if left.len() == right.len() => Self::array(
                left.iter().zip(right.iter()).map(|(left, right)| left.either(right, cause)),
            ),
            (Self::Object(left), Self::Object(right))
                if left.len() == right.len()
                    && left.iter().zip(right.iter()).all(|(left, right)| left.0 == right.0) =>
            {
                let pairs = left.iter().zip(right.iter());
                Self::object(
                    pairs.map(|((key, left), (_, right))| (key.clone(), left.either(right, cause))),
                )
            }
            (left, right) if left.equals(right) == Some(true) => left.clone(),
            (left, right) => {
                let cause = cause.derive((left.fingerprint(), right.fingerprint()));
                left.common_shape(right, cause).secret_if(left.has_secret() || right.has_secret())
            }
        };
        merged.secret_if(secret)
    }

    fn common_shape(&self, other: &Self, cause: Cause) -> Self {
        match (self.outline(), other.outline()) {
            (Shape::Bool, Shape::Bool) => cause.shaped(Shape::Bool),
            (Shape::Number, Shape::Number) => cause.shaped(Shape::Number),
            (Shape::Text { least: left, .. }, Shape::Text { least: right, .. }) => {
                cause.text(left.min(right))
            }
            (Shape::List { .. }, Shape::List { .. }) => cause.list(),
            (Shape::Record(left), Shape::Record(right)) if left.len() * right.len() <= 10_000 => {
                let shared = left.iter().filter_map(|(key, left)| {
                    Some((key.clone(), left.either(right.get(key)?, &cause)))
                });
                let shared = Object::new(shared.collect());
                cause.shaped(Shape::Record(shared))
            }
            _ => cause.any(),
        }
    }

    /// The kind of a value, known or not, without the contents of a string or an array.
    pub(crate) fn outline(&self) -> Shape {
        let list = Shape::List { head: Vec::new(), tail: Vec::new() };
        match self.bare() {
            Self::Bool(_) => Shape::Bool,
            Self::Int(_) | Self::Float(_) => Shape::Number,
            Self::String(text) => Shape::Text { parts: Vec::new(), least: text.len().min(1) },
            Self::Array(_) => list,
            Self::Object(members) => Shape::Record(members.clone()),
            Self::Unknown(unknown) => match &unknown.shape {
                Shape::Text { least, .. } => Shape::Text { parts: Vec::new(), least: *least },
                Shape::List { .. } => list,
                shape => shape.clone(),
            },
            Self::Null | Self::Secret(_) => Shape::Any,
        }
    }
}
