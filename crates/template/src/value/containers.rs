//! Arrays and objects, which know in constant time what they hold.

use std::ops::Deref;
use std::rc::Rc;

use armplan_syntax::Text;
use rustc_hash::FxHashMap;

use super::Value;
use crate::caseless;

/// What a value holds at any depth, worked out once when it is made.
#[derive(Clone, Copy)]
pub struct Summary {
    /// See `Value::weight`.
    pub weight: u32,
    pub depth: u8,
    pub unknown: bool,
    pub secret: bool,
    /// An object as Azure once gave it: a member that it lacks may yet come.
    pub observed: bool,
}

impl Summary {
    pub const NODE_WEIGHT: usize = 64;

    #[inline]
    pub fn leaf(bytes: usize) -> Self {
        Self {
            weight: (Self::NODE_WEIGHT + bytes) as u32,
            depth: 0,
            unknown: false,
            secret: false,
            observed: false,
        }
    }

    #[inline]
    pub fn holding(self, child: &Value, key_bytes: usize) -> Self {
        let child = child.summary();
        Self {
            weight: self.weight.saturating_add(child.weight).saturating_add(key_bytes as u32),
            depth: self.depth.max(child.depth.saturating_add(1)),
            unknown: self.unknown | child.unknown,
            secret: self.secret | child.secret,
            ..self
        }
    }
}

#[derive(Clone)]
pub struct Array {
    items: Rc<[Value]>,
    pub(super) summary: Summary,
}

impl Array {
    pub(crate) fn new(items: Rc<[Value]>) -> Self {
        Self {
            summary: items.iter().fold(Summary::leaf(0), |summary, item| summary.holding(item, 0)),
            items,
        }
    }
}

impl Deref for Array {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

#[derive(Clone)]
pub struct Object {
    members: Rc<[(Text, Value)]>,
    pub(super) summary: Summary,
}

impl Object {
    /// The keys must differ.
    pub(crate) fn new(members: Rc<[(Text, Value)]>) -> Self {
        let summary = members
            .iter()
            .fold(Summary::leaf(0), |summary, (key, value)| summary.holding(value, key.len()));
        Self { members, summary }
    }

    /// Of members with the very same key, the last counts, in its own place.
    pub(crate) fn last_wins(members: Rc<[(Text, Value)]>) -> Self {
        let repeats =
            |index: usize| members[..index].iter().any(|(key, _)| *key == members[index].0);
        if members.len() <= 24 && !(1..members.len()).any(repeats) {
            return Self::new(members);
        }
        let last: FxHashMap<&str, usize> =
            members.iter().zip(0..).map(|((key, _), at)| (key.as_str(), at)).collect();
        let kept = members.iter().zip(0..).filter(|((key, _), at)| last[key.as_str()] == *at);
        Self::new(kept.map(|(member, _)| member.clone()).collect())
    }

    /// The member with exactly this name or, failing that, the first in another case.
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        let mut loose = None;
        for (key, value) in self.members.iter().filter(|(key, _)| key.len() == name.len()) {
            if key.as_str() == name {
                return Some(value);
            } else if loose.is_none() && caseless::same(key, name) {
                loose = Some(value);
            }
        }
        loose
    }

    pub(crate) fn map(&self, mut change: impl FnMut(&str, &Value) -> Value) -> Self {
        let members = self.members.iter().map(|(key, value)| (key.clone(), change(key, value)));
        Self::new(members.collect()).observed_if(self.is_observed())
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.summary.observed
    }

    pub(crate) fn observed_if(mut self, observed: bool) -> Self {
        self.summary.observed = observed;
        self
    }
}

impl Deref for Object {
    type Target = [(Text, Value)];

    fn deref(&self) -> &[(Text, Value)] {
        &self.members
    }
}

impl Value {
    /// The bytes that this holds alone, not counting its children: nothing, if it was passed on
    /// rather than made.
    #[inline]
    pub(crate) fn fresh_bytes(&self) -> usize {
        match self {
            Self::String(text) if text.is_unshared() => text.len() + 16,
            Self::Array(array) if Rc::strong_count(&array.items) == 1 => {
                size_of_val(&*array.items) + 16
            }
            Self::Object(object) if Rc::strong_count(&object.members) == 1 => {
                size_of_val(&*object.members) + 16
            }
            Self::Unknown(unknown) if Rc::strong_count(unknown) == 1 => {
                2 * unknown.summary.weight.min(1 << 20) as usize
            }
            Self::Secret(inner) if Rc::strong_count(inner) == 1 => inner.fresh_bytes() + 48,
            _ => 0,
        }
    }
}
