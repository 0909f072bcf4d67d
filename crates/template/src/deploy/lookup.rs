//! Finds the resources of a template by the names that `dependsOn` and `reference()` take.

use armplan_syntax::closest;
use smallvec::{SmallVec, smallvec};

use super::check_name;
use crate::Value;
use crate::caseless::{self, Caseless};
use crate::eval::{Env, Evaluator, Instance};
use crate::failure::{Failure, Outcome};
use crate::functions::ids::Scope;
use crate::value::Rope;

/// What a name stands for, which is usually one instance.
pub type Instances<'a> = SmallVec<[&'a Instance<'a>; 1]>;

impl<'a> Evaluator<'a> {
    /// The frame's instances of this symbolic name, name or id.
    pub fn find(&mut self, name: &Value, env: &Env<'a, '_>) -> Outcome<Instances<'a>> {
        check_name(name)?;
        self.budget.charge(name.weight() / 16);
        if let Some(symbol) = name.bare().as_str()
            && let Some(found) = self.by_symbol(symbol, env)?
        {
            return Ok(found);
        }
        let by_key = |name: &Value| {
            let key = name.lookup_key();
            let key = Caseless(key.slice(0..key.trim_end_matches('/').len()));
            env.frame.index.borrow().get(&key).map(|found| Instances::from_slice(found))
        };
        let found = by_key(name).or_else(|| by_key(&absolute(name, &env.frame.scope)));
        self.budget.spend(found.as_ref().map_or(0, |found| found.len()));
        Ok(found.unwrap_or_else(|| self.by_end_of_id(name, env)))
    }

    /// An id that names no scope, as `resourceId` gives above a subscription, finds its resource in
    /// any scope.
    fn by_end_of_id(&mut self, name: &Value, env: &Env<'a, '_>) -> Instances<'a> {
        if is_absolute(name) && !name.starts_with("/providers/") {
            return Instances::new();
        }
        let key = name.lookup_key();
        let Some((_, last)) = key.trim_end_matches('/').rsplit_once('/') else {
            return Instances::new();
        };
        let index = env.frame.index.borrow();
        let candidates = index.get(&Caseless(last.into())).map_or(&[][..], Vec::as_slice);
        self.budget.spend(candidates.len());
        let end = format!("/{}", key.trim_matches('/'));
        let has_that_end = |instance: &&Instance| {
            instance.head.get().is_some_and(|head| caseless::ends_with(&head.id.lookup_key(), &end))
        };
        candidates.iter().copied().filter(has_that_end).collect()
    }

    /// `symbol` for all copies, or `symbol[index]` for one. `None` if there is no such symbol.
    pub fn by_symbol(&mut self, text: &str, env: &Env<'a, '_>) -> Outcome<Option<Instances<'a>>> {
        let template = env.frame.template;
        let (symbol, index) = match text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
            Some((symbol, index)) => (symbol, Some(index)),
            None => (text, None),
        };
        let Some(&position) = template.symbols.get(symbol) else { return Ok(None) };
        let copies = self.copies(env.frame, &template.declarations[position])?;
        let Some(index) = index else {
            self.budget.spend(copies.len());
            return Ok(Some(copies.iter().collect()));
        };
        let uncounted = copies.first().filter(|copy| copy.is_uncounted());
        let Some(copy) = uncounted.or_else(|| copies.get(index.parse::<usize>().ok()?)) else {
            let message = format!("the loop `{symbol}` has no such copy");
            let hint = format!("its count is {}", copies.len());
            return Err(Failure::new("index-out-of-range", message).with_hint(hint));
        };
        Ok(Some(smallvec![copy]))
    }
}

fn is_absolute(name: &Value) -> bool {
    let start = name.known_start();
    start.is_empty()
        || name.starts_with("/subscriptions")
        || name.starts_with("/providers")
        || start.contains("://")
}

/// The whole id that `name` stands for. ARM also takes an id from its namespace on, as one in the
/// deployment's own scope.
pub fn absolute(name: &Value, scope: &Scope) -> Value {
    // This is how `resourceId` spells a group.
    const LONG_GROUP: &str = "/providers/microsoft.resources/resourcegroups";
    if let Some(text) = name.as_str()
        && let Some((start, group)) = text.rsplit_once('/')
        && caseless::ends_with(start, LONG_GROUP)
    {
        let subscription = text.split('/').nth(2).unwrap_or("");
        return format!("/subscriptions/{subscription}/resourceGroups/{group}").into();
    }
    if is_absolute(name) {
        return name.clone();
    }
    let mut rope = Rope::with_capacity(192);
    if !name.starts_with("subscriptions/") && !name.starts_with("providers/") {
        scope.write(&mut rope);
        rope.push_str("/providers");
    }
    if !name.starts_with("/") {
        rope.push_str("/");
    }
    rope.push(name);
    rope.finish()
}

/// The failure for a name that finds nothing, with the nearest one as a hint.
pub fn undeclared(name: &Value, env: &Env) -> Failure {
    let names: Vec<String> = env.frame.instances().take(1000).map(Instance::label).collect();
    let count = names.len() + env.frame.template.symbols.len();
    let names = names.iter().map(String::as_str).chain(env.frame.template.symbols.keys().copied());
    let hint = name.as_str().and_then(|name| closest(name, names));
    let message = format!("the template declares no resource `{}`", name.label());
    Failure::new("unknown-resource", message).with_hint(hint).after_comparing(count)
}
