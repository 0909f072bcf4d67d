//! Reading and editing JSON bodies. Keys match without regard to case, as they do in ARM.

use serde_json::{Map, Value};

fn key_in<'a>(map: &'a Map<String, Value>, key: &str) -> Option<&'a String> {
    map.keys().find(|own| own.eq_ignore_ascii_case(key))
}

fn member_mut<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    value
        .as_object_mut()?
        .iter_mut()
        .find(|(own, _)| own.eq_ignore_ascii_case(key))
        .map(|(_, value)| value)
}

/// Paths are keys joined by dots.
pub trait Json {
    /// Null where nothing is.
    fn at(&self, path: &str) -> &Value;
    /// Empty where no string is.
    fn text(&self, path: &str) -> &str;
    /// Empty where no array is.
    fn items(&self, path: &str) -> &[Value];
    fn at_mut(&mut self, path: &str) -> Option<&mut Value>;
    /// Makes the objects on the way.
    fn set(&mut self, path: &str, value: impl Into<Value>);
    fn remove(&mut self, path: &str) -> Option<Value>;
    /// Calls `visit` on what `path` names, where a `*` stands for every item of an array.
    fn each(&mut self, path: &str, visit: &mut dyn FnMut(&mut Value));
    /// Adds what `defaults` has and this lacks.
    fn fill(&mut self, defaults: &Value);
    /// Takes on all that `changes` has.
    fn overlay(&mut self, changes: &Value);
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        let found = path.split('.').try_fold(self, |value, key| {
            value
                .as_object()?
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(key))
                .map(|(_, value)| value)
        });
        found.unwrap_or(&Value::Null)
    }

    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or("")
    }

    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn at_mut(&mut self, path: &str) -> Option<&mut Value> {
        path.split('.').try_fold(self, member_mut)
    }

    fn set(&mut self, path: &str, value: impl Into<Value>) {
        *path.split('.').fold(self, entry) = value.into();
    }

    fn remove(&mut self, path: &str) -> Option<Value> {
        let (holder, key) = match path.rsplit_once('.') {
            Some((above, key)) => (self.at_mut(above)?, key),
            None => (self, path),
        };
        let map = holder.as_object_mut()?;
        let key = key_in(map, key)?.clone();
        map.shift_remove(&key)
    }

    fn each(&mut self, path: &str, visit: &mut dyn FnMut(&mut Value)) {
        match path.split_once('.').unwrap_or((path, "")) {
            ("", _) => visit(self),
            ("*", rest) => {
                for item in self.as_array_mut().into_iter().flatten() {
                    item.each(rest, visit);
                }
            }
            (key, rest) => {
                if let Some(value) = member_mut(self, key) {
                    value.each(rest, visit);
                }
            }
        }
    }

    fn fill(&mut self, defaults: &Value) {
        if self.is_null() {
            *self = defaults.clone();
        } else if self.is_object() {
            for (key, value) in members(defaults) {
                entry(self, key).fill(value);
            }
        }
    }

    fn overlay(&mut self, changes: &Value) {
        if !self.is_object() || !changes.is_object() {
            *self = changes.clone();
            return;
        }
        for (key, value) in members(changes) {
            entry(self, key).overlay(value);
        }
    }
}

/// The member `key`, made null if it is missing. Anything but an object becomes one.
pub fn entry<'a>(value: &'a mut Value, key: &str) -> &'a mut Value {
    if !value.is_object() {
        *value = Value::Object(Map::new());
    }
    let key =
        value.as_object().and_then(|map| key_in(map, key)).map_or(key, String::as_str).to_owned();
    &mut value[key]
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => {
            for item in items {
                each_string(item, visit);
            }
        }
        Value::Object(map) => {
            for member in map.values_mut() {
                each_string(member, visit);
            }
        }
        _ => {}
    }
}

/// As [`each_string`], without changing any.
pub fn visit_strings(value: &Value, visit: &mut dyn FnMut(&str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| visit_strings(item, visit)),
        Value::Object(map) => map.values().for_each(|member| visit_strings(member, visit)),
        _ => {}
    }
}

/// Whether a string or a key anywhere in `value` passes `test`.
pub fn any_string(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_string(item, test)),
        Value::Object(map) => map.iter().any(|(key, item)| test(key) || any_string(item, test)),
        _ => false,
    }
}

/// ARM reads a null member as one that was left out.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                drop_nulls(item);
            }
        }
        Value::Object(map) => map.retain(|_, item| {
            drop_nulls(item);
            !item.is_null()
        }),
        _ => {}
    }
}

/// Matches without regard to case; `*` stands for any text.
pub fn glob(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else {
        return pattern.eq_ignore_ascii_case(text);
    };
    let Some((_, rest)) =
        text.split_at_checked(start.len()).filter(|(own, _)| own.eq_ignore_ascii_case(start))
    else {
        return false;
    };
    let (pattern, rest) = (pattern.to_ascii_lowercase(), rest.to_ascii_lowercase());
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", &pattern));
    let after_middle =
        middle.split('*').try_fold(rest.as_str(), |rest, part| Some(rest.split_once(part)?.1));
    after_middle.is_some_and(|rest| rest.ends_with(end))
}
