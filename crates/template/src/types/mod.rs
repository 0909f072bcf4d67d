//! The declared types of parameters, outputs and functions' arguments.

mod check;

use armplan_syntax::Json;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

pub use check::Checker;

use crate::Value;
use crate::template::{Store, Template, lower_case};

const MAX_ALIASES: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Base {
    /// No `type`, as Bicep writes for `any`.
    #[default]
    Any,
    String,
    Int,
    Bool,
    Array,
    Object,
}

impl Base {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::String => "string",
            Self::Int => "int",
            Self::Bool => "bool",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    fn hint(self, refused: &Value) -> Option<&'static str> {
        match (self, refused) {
            (Self::Int, Value::Float(_)) => Some("write it without a decimal point"),
            (Self::Bool, Value::String(_)) => Some("write true or false, in JSON without quotes"),
            (Self::Int, Value::String(_)) => Some("write a whole number, in JSON without quotes"),
            (Self::String, Value::Int(_) | Value::Float(_) | Value::Bool(_)) => {
                Some("in JSON, put it in quotes")
            }
            _ => None,
        }
    }

    fn admits(self, value: &Value) -> bool {
        matches!(
            (self, value),
            (Self::Any, _)
                | (Self::String, Value::String(_))
                | (Self::Int, Value::Int(_))
                | (Self::Bool, Value::Bool(_))
                | (Self::Array, Value::Array(_))
                | (Self::Object, Value::Object(_))
        )
    }
}

/// A declaration, laid over the one that its `$ref` names.
#[derive(Clone, Default)]
pub struct Type<'a> {
    pub base: Base,
    pub secure: bool,
    pub nullable: bool,
    pub description: Option<&'a str>,
    pub allowed: Option<Json<'a>>,
    pub min_value: Option<i64>,
    pub max_value: Option<i64>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    pub properties: Option<Json<'a>>,
    pub additional: Option<Json<'a>>,
    pub discriminator: Option<Json<'a>>,
    pub items: Option<Json<'a>>,
    pub prefix_items: Option<Json<'a>>,
    /// A lambda, and perhaps a message.
    pub validator: Option<Json<'a>>,
    /// A `type` or `$ref` that names nothing.
    pub fault: Option<Json<'a>>,
}

impl<'a> Template<'a> {
    /// The type that a declaration gives, which is read only once.
    pub fn type_of(&self, store: &'a Store<'a>, node: Json<'a>) -> &'a Type<'a> {
        self.read_type(store, node, 0)
    }

    fn read_type(&self, store: &'a Store<'a>, node: Json<'a>, aliases: usize) -> &'a Type<'a> {
        if let Some(known) = self.file.types.borrow().get(&node.index()) {
            return known;
        }
        let mut declared =
            match node.get("$ref").map(|pointer| (pointer, self.follow(pointer.name()))) {
                Some((_, Some(target))) if aliases < MAX_ALIASES => {
                    self.read_type(store, target, aliases + 1).clone()
                }
                other => Type { fault: other.map(|(pointer, _)| pointer), ..Type::default() },
            };
        for (key, value) in node.members().filter(|(_, value)| !value.is_null()) {
            match lower_case(key.name(), &mut [0; 20]) {
                b"type" => declared.read_base(value),
                b"nullable" => declared.nullable = value.as_bool() == Some(true),
                b"metadata" => {
                    declared.description =
                        value.get("description").and_then(Json::as_str).or(declared.description)
                }
                b"allowedvalues" => declared.allowed = Some(value).filter(|list| !list.is_empty()),
                b"minvalue" => declared.min_value = value.as_int(),
                b"maxvalue" => declared.max_value = value.as_int(),
                b"minlength" => declared.min_length = value.as_int(),
                b"maxlength" => declared.max_length = value.as_int(),
                b"properties" => declared.properties = Some(value),
                b"additionalproperties" => declared.additional = Some(value),
                b"discriminator" => declared.discriminator = Some(value),
                b"items" => declared.items = Some(value),
                b"prefixitems" => declared.prefix_items = Some(value),
                b"validate" => declared.validator = Some(value),
                _ => {}
            }
        }
        let declared = store.types.alloc(declared);
        self.file.types.borrow_mut().insert(node.index(), declared);
        declared
    }

    /// A JSON pointer such as `#/definitions/a/properties/b`.
    fn follow(&self, pointer: &str) -> Option<Json<'a>> {
        let decode = |step: &str| {
            percent_decode_str(step).decode_utf8_lossy().replace("~1", "/").replace("~0", "~")
        };
        let mut node = self.node;
        for step in pointer.strip_prefix("#/")?.split('/').map(decode) {
            node = if node.is_array() {
                node.items().nth(step.parse().ok()?)?
            } else {
                // A member in the very same case goes before one in another.
                let exact = node.members().find(|(key, _)| key.name() == step);
                exact.map(|(_, value)| value).or_else(|| node.get(&step))?
            };
        }
        Some(node)
    }

    /// Whether a value of this type can have a secure part.
    pub fn holds_secret(&self, store: &'a Store<'a>, node: Json<'a>) -> bool {
        let (mut waiting, mut seen) = (vec![node], FxHashSet::default());
        while let Some(node) = waiting.pop() {
            let declared = self.type_of(store, node);
            if declared.secure {
                return true;
            }
            waiting.extend(declared.parts().filter(|part| seen.insert(part.index())));
        }
        false
    }
}

impl<'a> Type<'a> {
    fn read_base(&mut self, name: Json<'a>) {
        (self.base, self.secure) = match lower_case(name.name(), &mut [0; 12]) {
            b"string" => (Base::String, false),
            b"securestring" => (Base::String, true),
            b"int" => (Base::Int, false),
            b"bool" => (Base::Bool, false),
            b"array" => (Base::Array, false),
            b"object" => (Base::Object, false),
            b"secureobject" => (Base::Object, true),
            _ => {
                self.fault = Some(name);
                return;
            }
        };
    }

    fn parts(&self) -> impl Iterator<Item = Json<'a>> {
        let variants = self.discriminator.and_then(|discriminator| discriminator.get("mapping"));
        let named = [self.properties, variants]
            .into_iter()
            .flatten()
            .flat_map(Json::members)
            .map(|(_, part)| part);
        named
            .chain(self.prefix_items.into_iter().flat_map(Json::items))
            .chain(self.items)
            .chain(self.additional)
    }
}
