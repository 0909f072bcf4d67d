//! Functions of objects, and reading a member or an item.

use std::collections::hash_map::Entry;

use armplan_syntax::{Text, closest};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrays::{Set, from_end};
use crate::Value;
use crate::caseless::{self, Caseless};
use crate::failure::{Failure, Outcome};
use crate::value::{Cause, Object, Shape};

pub fn create(arguments: &[Value]) -> Outcome {
    let (pairs, []) = arguments.as_chunks::<2>() else {
        return Err(Failure::argument(
            "expects keys and values in pairs, but one key has no value",
        ));
    };
    let object = from_pairs(pairs.iter().map(|[key, value]| (key.clone(), value.clone())))?;
    match object.bare() {
        Value::Object(members) if members.len() < pairs.len() => {
            Err(Failure::argument("was given the same key twice"))
        }
        _ => Ok(object),
    }
}

/// An object whose keys were computed. A secret key makes it all secret, and an unknown key leaves
/// it open.
pub fn from_pairs(pairs: impl Iterator<Item = (Value, Value)>) -> Outcome {
    let mut members = Vec::with_capacity(pairs.size_hint().0);
    let mut secret = false;
    let mut open: Option<Cause> = None;
    for (key, value) in pairs {
        secret |= key.is_secret();
        match key.bare() {
            Value::String(name) => members.push((name.clone(), value)),
            Value::Unknown(unknown) => {
                secret |= value.has_secret();
                open = Some(
                    open.as_ref()
                        .unwrap_or(&unknown.cause)
                        .derive((key.fingerprint(), value.fingerprint())),
                );
            }
            _ => return Err(Failure::expected("a string as a key", &key)),
        }
    }
    let object = Object::last_wins(members.into());
    Ok(match open {
        Some(cause) => cause.shaped(Shape::Record(object)),
        None => Value::Object(object),
    }
    .secret_if(secret))
}

/// An object's members in the order of their keys, whatever their case.
fn sorted(object: &Value) -> Outcome<Vec<&(Text, Value)>> {
    let mut members: Vec<_> = object.members()?.iter().collect();
    members.sort_by_cached_key(|(key, _)| caseless::upper(key));
    Ok(members)
}

pub fn items(arguments: &[Value]) -> Outcome {
    let names = [Text::from("key"), Text::from("value")];
    let item = |(key, value): &(Text, Value)| {
        Value::object(names.clone().into_iter().zip([Value::String(key.clone()), value.clone()]))
    };
    Ok(Value::array(sorted(&arguments[0])?.into_iter().map(item)))
}

pub fn keys(arguments: &[Value]) -> Outcome {
    Ok(Value::array(sorted(&arguments[0])?.into_iter().map(|(key, _)| Value::String(key.clone()))))
}

pub fn shallow_merge(arguments: &[Value]) -> Outcome {
    let (mut merged, mut places) = (Vec::<(Text, Value)>::new(), FxHashMap::<_, usize>::default());
    for object in arguments[0].items()?.iter() {
        for (key, value) in object.members()?.iter() {
            match places.entry(Caseless(key.as_str())) {
                Entry::Occupied(place) => merged[*place.get()].1 = value.clone(),
                Entry::Vacant(place) => {
                    place.insert(merged.len());
                    merged.push((key.clone(), value.clone()));
                }
            }
        }
    }
    Ok(Value::object(merged))
}

pub fn union(arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        Value::Object(first) => {
            let merged = arguments[1..]
                .iter()
                .try_fold(first.clone(), |merged, next| merge(&merged, next.members()?));
            merged.map(Value::Object)
        }
        Value::Array(_) => {
            let (mut seen, mut all) = (Set::default(), Vec::new());
            for array in arguments {
                all.extend(array.items()?.iter().filter(|item| seen.insert(item)).cloned());
            }
            Ok(Value::array(all))
        }
        other => Err(Failure::expected("arrays or objects", other)),
    }
}

/// A member of `later` takes its own spelling and moves to the end.
fn merge(earlier: &Object, later: &Object) -> Outcome<Object> {
    let replaced: FxHashSet<_> = later.iter().map(|(key, _)| Caseless(key.as_str())).collect();
    let (shared, kept): (Vec<_>, Vec<_>) =
        earlier.iter().partition(|(key, _)| replaced.contains(&Caseless(key)));

    let shared: FxHashMap<_, _> =
        shared.iter().map(|(key, value)| (Caseless(key.as_str()), value)).collect();
    let mut merged: Vec<_> = kept.into_iter().cloned().collect();
    for (key, new) in later.iter() {
        let old = shared.get(&Caseless(key));
        merged.push((key.clone(), old.map_or(Ok(new.clone()), |old| merge_member(old, new))?));
    }
    Ok(Object::new(merged.into()))
}

/// Objects merge, null changes nothing, and any other value replaces one of its own kind.
fn merge_member(old: &Value, new: &Value) -> Outcome {
    let unknown = |cause: &Cause| {
        cause
            .derive((old.fingerprint(), new.fingerprint()))
            .any()
            .secret_if(old.has_secret() || new.has_secret())
    };
    let kind =
        |value: &Value| (matches!(value, Value::Object(_)), matches!(value, Value::Array(_)));
    match (old.bare(), new.bare()) {
        (_, Value::Null) => Ok(old.clone()),
        (Value::Null, _) => Ok(new.clone()),
        (Value::Object(earlier), Value::Object(later)) if old.is_secret() || new.is_secret() => {
            merge(earlier, later)
                .map(|merged| Value::Object(merged).into_secret())
                .map_err(super::withhold)
        }
        (Value::Object(earlier), Value::Object(later)) => merge(earlier, later).map(Value::Object),
        (_, Value::Unknown(open)) if matches!(open.shape, Shape::Any | Shape::Record(_)) => {
            Ok(unknown(&open.cause))
        }
        (Value::Unknown(open), Value::Object(_)) => Ok(unknown(&open.cause)),
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) => Ok(new.clone()),
        (earlier, later) if kind(earlier) == kind(later) => Ok(new.clone()),
        _ => Err(Failure::argument(format!(
            "cannot merge {} with {}",
            old.describe(),
            new.describe()
        ))),
    }
}

pub fn intersection(arguments: &[Value]) -> Outcome {
    if let Value::Object(first) = &arguments[0] {
        let mut kept = first.to_vec();
        for other in &arguments[1..] {
            let other: FxHashMap<_, _> =
                other.members()?.iter().map(|(key, value)| (key.as_str(), value)).collect();
            kept.retain(|(key, value)| {
                other.get(key.as_str()).is_some_and(|other| value.equals(other) == Some(true))
            });
        }
        return Ok(Value::object(kept));
    }
    let mut seen = Set::default();
    let mut kept: Vec<_> = arguments[0].items()?.iter().filter(|item| seen.insert(item)).collect();
    for other in &arguments[1..] {
        let mut present = Set::default();
        for item in other.items()?.iter() {
            present.insert(item);
        }
        kept.retain(|item| present.contains(item));
    }
    Ok(Value::array(kept.into_iter().cloned()))
}

/// `container[key]`, or `None` where there is no such thing.
fn lookup(container: &Value, key: &Value) -> Option<Value> {
    let secret = container.is_secret() || key.is_secret();
    let found = match (container.bare(), key.bare()) {
        (Value::Object(members), Value::String(name)) => match members.get(name) {
            None if members.is_observed() => {
                Cause::of_object("the resource, absent from what Azure gave").member(key).any()
            }
            found => found?.clone(),
        },
        (Value::Array(items), Value::Int(index)) => {
            items.get(usize::try_from(*index).ok()?)?.clone()
        }
        (Value::Unknown(unknown), bare_key) => {
            let known = match (&unknown.shape, bare_key) {
                (Shape::Record(members), Value::String(name)) => members.get(name),
                (Shape::List { head, .. }, Value::Int(index)) => {
                    usize::try_from(*index).ok().and_then(|at| head.get(at))
                }
                _ => None,
            };
            let may_be_secret = bare_key.has_unknown() && container.has_secret();
            known
                .cloned()
                .unwrap_or_else(|| unknown.cause.member(key).any().secret_if(may_be_secret))
        }
        (Value::Object(_) | Value::Array(_), Value::Unknown(unknown)) => {
            unknown.cause.derive(container.weight()).any().secret_if(container.has_secret())
        }
        _ => return None,
    };
    Some(found.secret_if(secret))
}

/// `container[key]`, or a failure that says what the container has instead.
pub fn access(container: &Value, key: &Value) -> Outcome {
    lookup(container, key).ok_or_else(|| failed_access(container, key))
}

#[cold]
fn failed_access(container: &Value, key: &Value) -> Failure {
    let label = key.label();
    match (container.bare(), key.bare()) {
        (Value::Object(members), Value::String(name)) => {
            let message = format!("this object has no property `{label}`");
            let failure = Failure::new("missing-property", message).with_missing_key(key);
            if container.is_secret() || key.is_secret() {
                return failure;
            }
            let names = || members.iter().map(|(key, _)| key.as_str());
            let hint =
                closest(name, names()).unwrap_or_else(|| format!("it has {}", enumerate(names())));
            failure.with_hint(hint).after_comparing(members.len())
        }
        (Value::Array(items), Value::Int(_)) => {
            let message = format!("this array has no item at index {label}");
            let failure = Failure::new("index-out-of-range", message).with_missing_key(key);
            if container.is_secret() {
                return failure;
            }
            failure.with_hint(format!("its length is {}", items.len()))
        }
        _ => {
            let message = format!("cannot read `{label}` of {}", container.describe());
            Failure::new("invalid-access", message)
        }
    }
}

/// Some names for a hint.
pub fn enumerate<'n>(mut names: impl Iterator<Item = &'n str>) -> String {
    let shown: Vec<_> =
        names.by_ref().take(12).map(|name| format!("`{}`", Value::from(name).label())).collect();
    if shown.is_empty() {
        return "none".into();
    }
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Only the first step is lenient, as in Bicep's `a.?b.c`.
pub fn try_get(arguments: &[Value]) -> Outcome {
    if !matches!(arguments[1].bare(), Value::String(_) | Value::Int(_) | Value::Unknown(_)) {
        return Err(Failure::expected("a property name or an index", &arguments[1]));
    }
    follow(lookup(&arguments[0], &arguments[1]), &arguments[2..])
}

pub fn try_index_from_end(arguments: &[Value]) -> Outcome {
    let found = match (arguments[0].bare(), arguments[1].bare()) {
        (Value::Array(items), Value::Int(index)) => from_end(items, *index).cloned(),
        (Value::Unknown(unknown), _) | (_, Value::Unknown(unknown)) => {
            let cause = unknown.cause.derive(("end", arguments[1].fingerprint()));
            Some(cause.any().secret_if(arguments[0].has_secret()))
        }
        (_, Value::Int(_)) => None,
        _ => return Err(Failure::expected("an integer", &arguments[1])),
    };
    follow(
        found.map(|found| found.secret_if(arguments[0].is_secret() || arguments[1].is_secret())),
        &arguments[2..],
    )
}

fn follow(found: Option<Value>, keys: &[Value]) -> Outcome {
    match found {
        None | Some(Value::Null) => Ok(Value::Null),
        Some(found) => keys.iter().try_fold(found, |value, key| access(&value, key)),
    }
}
