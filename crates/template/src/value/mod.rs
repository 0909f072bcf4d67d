//! JSON values that may be unknown or secret in any part. Cloning one shares it.

mod cause;
mod compare;
mod containers;
mod decimal;
mod json;
mod rope;
mod unknown;

use std::fmt;
use std::rc::Rc;

use armplan_syntax::Text;

pub use cause::{Cause, Key, UnknownSource};
use containers::Summary;
pub use containers::{Array, Object};
pub use decimal::Decimal;
pub use json::{Secrets, float_text};
pub use rope::{Part, Rope};
pub use unknown::{Shape, Unknown};

use crate::failure::{Failure, Outcome};

/// What a template's expression gives. Hosts read it through `to_json`.
#[derive(Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Text),
    Array(Array),
    Object(Object),
    Unknown(Rc<Unknown>),
    /// All of the inner value is secret. Never directly inside another.
    Secret(Rc<Value>),
}

impl Value {
    /// Whether it is unknown, or has an unknown part at any depth. Takes constant time.
    pub fn has_unknown(&self) -> bool {
        self.summary().unknown
    }

    /// Whether it is secret, or has a secret part at any depth. Takes constant time.
    pub fn has_secret(&self) -> bool {
        self.summary().secret
    }

    /// Roughly the bytes that this takes as a tree of JSON, where nothing is shared.
    pub(crate) fn weight(&self) -> usize {
        self.summary().weight as usize
    }

    #[inline]
    pub(crate) fn summary(&self) -> Summary {
        match self {
            Self::String(text) => Summary::leaf(text.len()),
            Self::Array(array) => array.summary,
            Self::Object(object) => object.summary,
            Self::Unknown(unknown) => unknown.summary,
            Self::Secret(inner) => Summary { secret: true, ..inner.summary() },
            _ => Summary::leaf(0),
        }
    }

    pub(crate) fn array(items: impl IntoIterator<Item = Value>) -> Self {
        Self::Array(Array::new(items.into_iter().collect()))
    }

    /// The keys must differ.
    pub(crate) fn object<K: Into<Text>>(members: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Object(Object::new(
            members.into_iter().map(|(key, value)| (key.into(), value)).collect(),
        ))
    }

    /// Marks it as secret. Null and what is empty stay unmarked: they have nothing to hide, and
    /// templates append optional secrets, such as a SAS token that defaults to `''`, to names and
    /// links.
    pub(crate) fn into_secret(self) -> Self {
        match &self {
            Self::Null | Self::Secret(_) => self,
            Self::String(text) if text.is_empty() => self,
            Self::Array(items) if items.is_empty() => self,
            Self::Object(members) if members.is_empty() => self,
            _ => Self::Secret(Rc::new(self)),
        }
    }

    #[inline]
    pub(crate) fn secret_if(self, secret: bool) -> Self {
        if secret { self.into_secret() } else { self }
    }

    #[inline]
    pub(crate) fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_))
    }

    /// The value without its own secret mark. Whoever calls this must put the mark on what they
    /// derive.
    #[inline]
    pub(crate) fn bare(&self) -> &Self {
        if let Self::Secret(inner) = self { inner } else { self }
    }

    /// The value without the secret marks on itself and on `levels` levels inside.
    pub(crate) fn reveal(&self, levels: u8) -> Self {
        match self.bare() {
            bare if levels == 0 || !bare.has_secret() => bare.clone(),
            Self::Array(items) => Self::array(items.iter().map(|item| item.reveal(levels - 1))),
            Self::Object(members) => Self::Object(members.map(|_, value| value.reveal(levels - 1))),
            bare => bare.clone(),
        }
    }

    /// The first unknown in itself or `levels` levels inside.
    pub(crate) fn first_unknown(&self, levels: u8) -> Option<&Unknown> {
        match self.bare() {
            Self::Unknown(unknown) => Some(unknown),
            bare if levels == 0 || !bare.has_unknown() => None,
            Self::Array(items) => items.iter().find_map(|item| item.first_unknown(levels - 1)),
            Self::Object(members) => {
                members.iter().find_map(|(_, value)| value.first_unknown(levels - 1))
            }
            _ => None,
        }
    }

    /// A known string that is not secret.
    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// A member that is there for certain, with the secret mark of its object.
    pub(crate) fn member(&self, name: &str) -> Option<Self> {
        let found = match self.bare() {
            Self::Object(members) => members.get(name),
            Self::Unknown(unknown) => unknown.member(name),
            _ => None,
        };
        found.map(|value| value.clone().secret_if(self.is_secret()))
    }

    pub(crate) fn text(&self) -> Outcome<&Text> {
        if let Self::String(text) = self {
            Ok(text)
        } else {
            Err(Failure::expected("a string", self))
        }
    }

    pub(crate) fn int(&self) -> Outcome<i64> {
        if let Self::Int(value) = self {
            Ok(*value)
        } else {
            Err(Failure::expected("an integer", self))
        }
    }

    pub(crate) fn int32(&self) -> Outcome<i32> {
        self.int()?.try_into().map_err(|_| Failure::expected("an integer that fits 32 bits", self))
    }

    pub(crate) fn bool(&self) -> Outcome<bool> {
        if let Self::Bool(value) = self {
            Ok(*value)
        } else {
            Err(Failure::expected("a boolean", self))
        }
    }

    pub(crate) fn items(&self) -> Outcome<&Array> {
        if let Self::Array(items) = self {
            Ok(items)
        } else {
            Err(Failure::expected("an array", self))
        }
    }

    pub(crate) fn members(&self) -> Outcome<&Object> {
        if let Self::Object(members) = self {
            Ok(members)
        } else {
            Err(Failure::expected("an object", self))
        }
    }

    /// For a message. Short, and never a secret's text.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Bool(value) => format!("the boolean {value}"),
            Self::Int(value) => format!("the integer {value}"),
            Self::Float(value) => format!("the number {}", float_text(*value)),
            Self::String(_) => format!("the string '{}'", self.label()),
            Self::Array(_) => "an array".into(),
            Self::Object(_) => "an object".into(),
            Self::Unknown(_) => "a value that is not known yet".into(),
            Self::Secret(inner) => match **inner {
                Self::String(_) => "a secret string".into(),
                _ => "a secret value".into(),
            },
        }
    }

    /// A name for a message, with `…` for what is unknown. Never a secret's text.
    pub(crate) fn label(&self) -> String {
        let full = match self {
            Self::String(text) => text[..text.ceil_char_boundary(241)].to_owned(),
            Self::Unknown(_) => self.pattern().join("…"),
            Self::Secret(_) => "(secret)".into(),
            other => other.to_json(Secrets::Hide).to_string(),
        };
        if full.len() > 240 {
            format!("{}…", &full[..full.floor_char_boundary(240)])
        } else {
            full
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.to_json(Secrets::Hide))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Int(number as i64)
    }
}
