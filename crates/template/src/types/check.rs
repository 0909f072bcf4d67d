//! Checks a value against its declared type, and marks its secure parts.

use armplan_syntax::{Json, closest};

use super::{Base, Type};
use crate::Value;
use crate::caseless::{self, Caseless};
use crate::failure::{Failure, Outcome};
use crate::template::{Store, Template};
use crate::value::{Array, Object};

/// Checks one value. A failure's message continues the value's name: "parameter `a` …".
pub struct Checker<'a> {
    template: &'a Template<'a>,
    store: &'a Store<'a>,
    path: Vec<Step<'a>>,
    /// The parts that have a `validate`, for the evaluator to run.
    pub validations: Vec<(Json<'a>, Value)>,
    pub steps: usize,
}

enum Step<'a> {
    Member(&'a str),
    Other,
    Item(usize),
}

impl<'a> Checker<'a> {
    pub fn new(template: &'a Template<'a>, store: &'a Store<'a>) -> Self {
        Self { template, store, path: Vec::new(), validations: Vec::new(), steps: 0 }
    }

    /// The value, with its secure parts marked.
    pub fn check(&mut self, node: Json<'a>, value: &Value) -> Outcome {
        Ok(self.visit(node, value, false)?.unwrap_or_else(|| value.clone()))
    }

    /// Checks a value, and gives it back only if it gained secret marks.
    fn visit(
        &mut self,
        node: Json<'a>,
        value: &Value,
        inside_secret: bool,
    ) -> Outcome<Option<Value>> {
        let declared = self.template.type_of(self.store, node);
        let secret = inside_secret || declared.secure || value.is_secret();
        let shown = || value.clone().secret_if(secret);
        self.steps += 1;
        if let Some(fault) = declared.fault {
            return Err(self.failure(format!(
                "is declared with the unknown type `{}`",
                Value::literal(fault).label()
            )));
        }
        let marked = match value.bare() {
            Value::Unknown(_) => None,
            Value::Null if declared.nullable || declared.base == Base::Any => return Ok(None),
            bare if !declared.base.admits(bare) => {
                let message = format!(
                    "must be of type {}, but is {}",
                    declared.base.name(),
                    shown().describe()
                );
                return Err(self
                    .failure(message)
                    .with_hint(declared.base.hint(bare).map(String::from)));
            }
            bare => {
                self.check_bounds(declared, bare, secret)?;
                self.check_allowed(declared, bare, secret)?;
                match bare {
                    Value::Array(items) => self.visit_items(declared, items, secret)?,
                    Value::Object(members) => self.visit_members(declared, members, secret)?,
                    _ => None,
                }
            }
        };
        self.validations.extend(declared.validator.map(|validator| (validator, shown())));
        if inside_secret || value.is_secret() {
            return Ok(None);
        }
        Ok(if declared.secure { Some(shown()) } else { marked })
    }

    fn check_bounds(&self, declared: &Type, value: &Value, secret: bool) -> Outcome<()> {
        let has_length_bound = declared.min_length.or(declared.max_length).is_some();
        let size = match value {
            Value::Int(number) => *number,
            Value::String(text) if has_length_bound => text.encode_utf16().count() as i64,
            Value::Array(items) => items.len() as i64,
            _ => return Ok(()),
        };
        let (what, least, most) = match value {
            Value::Int(_) => ("be", declared.min_value, declared.max_value),
            _ => ("have a length of", declared.min_length, declared.max_length),
        };
        let bound = match (least, most) {
            (Some(least), _) if size < least => format!("at least {least}"),
            (_, Some(most)) if size > most => format!("at most {most}"),
            _ => return Ok(()),
        };
        let actual = if secret {
            String::new()
        } else if let Value::String(_) = value {
            format!(", but '{}' has {size}", value.label())
        } else {
            format!(", not {size}")
        };
        Err(self.failure(format!("must {what} {bound}{actual}")))
    }

    /// An array may be one of the allowed values, or consist of them.
    fn check_allowed(&mut self, declared: &Type, value: &Value, secret: bool) -> Outcome<()> {
        let Some(allowed) = declared.allowed else { return Ok(()) };
        let is_allowed = |value: &Value| match value.bare() {
            Value::String(text) => allowed.items().any(|item| item.as_str() == Some(text)),
            other => allowed.items().any(|item| Value::literal(item).equals(other) != Some(false)),
        };
        let items =
            if let Value::Array(items) = value { items } else { std::slice::from_ref(value) };
        self.steps += items.len() * allowed.len() / 4;
        if self.steps > crate::limits::STEPS {
            return Ok(());
        }
        let Some(refused) = items.iter().find(|item| !is_allowed(item)) else { return Ok(()) };
        if is_allowed(value) {
            return Ok(());
        }
        if secret {
            return Err(self.failure("is not one of its allowed values".into()));
        }
        let listed: Vec<_> =
            allowed.items().take(20).map(|item| Value::literal(item).label()).collect();
        let listed = format!(
            "the allowed values are {}{}",
            listed.join(", "),
            if allowed.len() > 20 { ", …" } else { "" }
        );
        let near = refused.as_str().and_then(|text| closest(text, allowed.items().map(Json::name)));
        let hint = near.map_or(listed.clone(), |near| format!("{near} {listed}"));
        Err(self.failure(format!("does not allow {}", refused.describe())).with_hint(hint))
    }

    fn visit_items(
        &mut self,
        declared: &Type<'a>,
        items: &Array,
        secret: bool,
    ) -> Outcome<Option<Value>> {
        let fixed = declared.prefix_items.map_or(0, Json::len);
        let closed = declared.items.and_then(Json::as_bool) == Some(false);
        if items.len() < fixed || (closed && items.len() > fixed) {
            return Err(self.failure(format!(
                "must have {} {fixed} items",
                if closed { "exactly" } else { "at least" }
            )));
        }
        let rest = declared.items.filter(|node| node.is_object()).into_iter().cycle();
        let mut marked = None;
        for (at, (item, node)) in items
            .iter()
            .zip(declared.prefix_items.into_iter().flat_map(Json::items).chain(rest))
            .enumerate()
        {
            if let Some(item) = self.visit_part(Step::Item(at), node, item, secret)? {
                marked.get_or_insert_with(|| items.to_vec())[at] = item;
            }
        }
        Ok(marked.map(Value::array))
    }

    fn visit_members(
        &mut self,
        declared: &Type<'a>,
        members: &Object,
        secret: bool,
    ) -> Outcome<Option<Value>> {
        let mut declared = declared;
        let tag = declared
            .discriminator
            .and_then(|discriminator| discriminator.get("propertyName"))
            .map(Json::name);
        if let Some((tag, discriminator)) = tag.zip(declared.discriminator) {
            let Some(variant) = self.variant(tag, discriminator, members, secret)? else {
                return Ok(None);
            };
            declared = self.template.type_of(self.store, variant);
        }
        let properties = || declared.properties.into_iter().flat_map(Json::members);
        self.steps += members.len() * declared.properties.map_or(0, Json::len) / 8;
        for (name, node) in properties().filter(|(name, _)| members.get(name.name()).is_none()) {
            let property = self.template.type_of(self.store, node);
            if !property.nullable && property.base != Base::Any {
                return Err(self.failure(format!("lacks the required property `{}`", name.name())));
            }
        }
        let mut marked = None;
        for (at, (key, value)) in members.iter().enumerate() {
            let named =
                properties().find(|(name, _)| Caseless(name.name()) == Caseless(key.as_str()));
            if named.is_none() && tag.is_some_and(|tag| caseless::same(tag, key)) {
                continue;
            }
            let (step, node) = match (named, declared.additional) {
                (Some((name, node)), _) => (Step::Member(name.name()), node),
                (None, Some(other)) if other.is_object() => (Step::Other, other),
                (None, Some(other)) if other.as_bool() == Some(false) => {
                    let name = Value::String(key.clone()).secret_if(secret).label();
                    let hint = closest(&name, properties().map(|(name, _)| name.name()));
                    return Err(self
                        .failure(format!("does not allow the property `{name}`"))
                        .with_hint(hint));
                }
                _ => continue,
            };
            if let Some(value) = self.visit_part(step, node, value, secret)? {
                marked.get_or_insert_with(|| members.to_vec())[at].1 = value;
            }
        }
        Ok(marked.map(Value::object))
    }

    /// `None` while the tag is unknown.
    fn variant(
        &self,
        tag: &str,
        discriminator: Json<'a>,
        members: &Object,
        secret: bool,
    ) -> Outcome<Option<Json<'a>>> {
        let given = members
            .get(tag)
            .ok_or_else(|| self.failure(format!("lacks the required property `{tag}`")))?;
        let mapping = discriminator.get("mapping").unwrap_or(discriminator);
        match given.bare().as_str().and_then(|name| mapping.get(name)) {
            None if !given.has_unknown() => {
                let names = crate::functions::objects::enumerate(
                    mapping.members().map(|(name, _)| name.name()),
                );
                let given = given.clone().secret_if(secret).describe();
                Err(self
                    .failure(format!("does not allow {given} as its `{tag}`"))
                    .with_hint(format!("it allows {names}")))
            }
            variant => Ok(variant),
        }
    }

    fn visit_part(
        &mut self,
        step: Step<'a>,
        node: Json<'a>,
        value: &Value,
        secret: bool,
    ) -> Outcome<Option<Value>> {
        self.path.push(step);
        let marked = self.visit(node, value, secret)?;
        self.path.pop();
        Ok(marked)
    }

    fn failure(&self, message: String) -> Failure {
        let step = |step: &Step| match step {
            Step::Member(name) => format!(".{name}"),
            Step::Other => ".*".into(),
            Step::Item(index) => format!("[{index}]"),
        };
        let path: String = self.path.iter().map(step).collect();
        Failure::new(
            "invalid-value",
            if path.is_empty() { message } else { format!("at `{path}` {message}") },
        )
    }
}
