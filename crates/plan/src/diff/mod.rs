//! The three-way comparison of the last template, the new template and what is there now.
//!
//! Nothing is dropped in silence: what differs only in form is listed as suppressed, with its
//! reason.

mod arrays;
mod spelling;

use armplan_resource::types::{self, Rules};
use armplan_resource::{ResourceId, field};
use serde_json::{Map, Value};

use crate::DifferenceKind::{self, Change, Drift, Incomparable, Pending, Suppressed};
use crate::marks::{
    anywhere, covered, holds_secret, is_empty, is_secret, is_unknown, scrubbed, secret,
};
use crate::{Difference, Echo};

const DEFAULTS_NAMED: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct Sides<'a> {
    pub id: &'a ResourceId,
    pub new: &'a Value,
    pub revealed: Option<&'a Value>,
    pub last: Option<&'a Value>,
    pub current: Current<'a>,
    pub echo: Option<&'a Echo>,
    /// Whether it depends on something that this plan changes.
    pub follows_change: bool,
    pub is_declared: &'a dyn Fn(&ResourceId) -> bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Current<'a> {
    Live(&'a Value),
    /// Azure has no read for it.
    Unreadable,
    /// The old template's body, with its secrets in clear.
    Offline(&'a Value),
}

/// One place in all the bodies. `last` is `None` when no earlier template is known.
#[derive(Clone, Copy)]
struct Spot<'a> {
    new: &'a Value,
    revealed: &'a Value,
    last: Option<&'a Value>,
    current: &'a Value,
}

struct Walker<'a> {
    sides: Sides<'a>,
    rules: &'static Rules,
    /// Whether `current` comes from Azure at this place, rather than from a template.
    live: bool,
    path: String,
    /// The path without array items, as the rules have it.
    rule_path: String,
    found: Vec<(Difference, String)>,
}

/// The differences, each with its path as the type rules spell it.
pub(crate) fn compare(sides: Sides) -> Vec<(Difference, String)> {
    let (current, live) = match sides.current {
        Current::Live(body) => (body, true),
        Current::Unreadable => (&Value::Null, true),
        Current::Offline(body) => (body, false),
    };
    let rules = types::of(sides.id).rules;
    let mut walker = Walker {
        sides,
        rules,
        live,
        path: String::new(),
        rule_path: String::new(),
        found: Vec::new(),
    };
    let spot = Spot {
        new: sides.new,
        revealed: sides.revealed.unwrap_or(&Value::Null),
        last: sides.last,
        current,
    };
    match sides.new {
        Value::Object(fields) if !is_unknown(sides.new) => walker.objects(spot, fields),
        _ => walker.walk(spot),
    }
    walker.found
}

/// How a read right after a write differs from what was written. Such differences are Azure's way
/// of storing the resource, so later plans do not take them for drift.
pub(crate) fn echo(
    id: &ResourceId,
    written: &Value,
    revealed: Option<&Value>,
    read: &Value,
) -> Echo {
    let sides = Sides {
        id,
        new: written,
        revealed,
        last: Some(written),
        current: Current::Live(read),
        echo: Some(&Echo::new()),
        follows_change: false,
        is_declared: &|_| false,
    };
    let real = compare(sides).into_iter().filter(|(difference, _)| difference.kind.is_real());
    real.map(|(difference, _)| (difference.path, difference.before.unwrap_or_default())).collect()
}

impl Walker<'_> {
    fn walk(&mut self, spot: Spot) {
        match (spot.new, spot.current) {
            _ if is_unknown(spot.new) => self.unknown(spot),
            _ if is_secret(spot.new) => self.secret(spot),
            (Value::Null, _) if spot.last.is_some_and(|last| !is_empty(last)) => self.removed(spot),
            (Value::Null, _) => {}
            (_, Value::Null) if self.live => self.not_returned(spot),
            (_, current) if is_unknown(current) || is_secret(current) => self.formerly_hidden(spot),
            (Value::Object(new), Value::Object(_)) => self.objects(spot, new),
            (Value::Array(new), Value::Array(current)) => self.arrays(spot, new, current),
            (new, current)
                if new == current || (self.live && is_empty(new) && is_empty(current)) => {}
            (new, current) => {
                let free_form = self.in_rule(|rules| &rules.free_form);
                let edited = spot.last.is_some_and(|last| last != new && last == current);
                match spelling::same_meaning(&self.rule_path, new, current, free_form) {
                    Some(reason) if !edited || !reason.contains("case") => {
                        self.report(Suppressed, spot, Some(reason))
                    }
                    _ => self.report_value(spot),
                }
            }
        }
    }

    fn objects(&mut self, spot: Spot, new: &Map<String, Value>) {
        let descend = |key: &str| Spot {
            new: field(spot.new, key),
            revealed: field(spot.revealed, key),
            last: spot.last.map(|last| {
                if is_unknown(last) || is_secret(last) { last } else { field(last, key) }
            }),
            current: field(spot.current, key),
        };
        let is_new = |key: &str| !field(spot.new, key).is_null();
        let last = spot.last.filter(|last| !is_unknown(last) && !is_secret(last));
        let was_set = |key: &str| last.is_some_and(|last| !is_empty(field(last, key)));
        let dropped = last
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .filter(|key| !is_new(key));
        for key in new.keys().filter(|key| is_new(key)).chain(dropped) {
            self.within_field(key, |walker| walker.walk(descend(key)));
        }

        let mut defaults = Vec::new();
        for (key, value) in spot.current.as_object().into_iter().flatten() {
            if is_new(key) || was_set(key) || is_empty(value) {
                continue;
            }
            if self.is_whole_map() {
                self.within_field(key, |walker| walker.extra_key(key, descend(key)));
            } else if self.path.is_empty()
                && key == "tags"
                && self.sides.id.full_name() == self.sides.id.name()
            {
                let none = Value::Object(Map::new());
                self.within_field(key, |walker| walker.walk(Spot { new: &none, ..descend(key) }));
            } else if !self.path.is_empty()
                && !matches!(key.as_str(), "id" | "etag" | "type" | "provisioningState")
            {
                defaults.push(key.as_str());
            }
        }
        if !defaults.is_empty() {
            let more = defaults.len().saturating_sub(DEFAULTS_NAMED);
            let names = defaults[..defaults.len() - more].join(", ")
                + &if more > 0 { format!(" and {more} more") } else { String::new() };
            let why = if spot.last.is_some() {
                "neither template sets"
            } else {
                "the template does not set, and a deployment may reset"
            };
            self.note(Suppressed, &format!("Azure has values that {why}: {names}"));
        }
    }

    fn extra_key(&mut self, key: &str, spot: Spot) {
        if key.starts_with("hidden-") {
            self.note(Suppressed, "Azure keeps this tag for itself");
        } else {
            let kind = if spot.last.is_some() { Drift } else { Change };
            self.report(
                kind,
                spot,
                Some("the template does not set it, so a deployment removes it"),
            );
        }
    }

    fn removed(&mut self, spot: Spot) {
        let already_gone = self.live
            && spot.current.is_null()
            && self.in_rule(|rules| &rules.whole_maps)
            && self.is_readable();
        if !already_gone {
            self.report(
                Change,
                spot,
                Some("the template no longer sets it, so a deployment resets it"),
            );
        }
    }

    fn unknown(&mut self, spot: Spot) {
        if matches!(self.sides.current, Current::Offline(_)) && spot.last == Some(spot.new) {
            return;
        }
        let edited = spot.last.is_some_and(|last| !is_unknown(last) && !is_secret(last));
        let offline = matches!(self.sides.current, Current::Offline(_));
        if edited || offline || (self.sides.follows_change && spot.new.get("secret").is_none()) {
            self.report(Pending, spot, None);
        } else {
            self.report(
                Incomparable,
                spot,
                Some("it is known only during a deployment, so it cannot be compared"),
            );
        }
    }

    /// The old value was unknown or secret, and the new one is neither.
    fn formerly_hidden(&mut self, spot: Spot) {
        if is_unknown(spot.current) && !matches!(self.sides.current, Current::Offline(_)) {
            self.report(
                Incomparable,
                spot,
                Some("Azure does not return it, and its last value was not known"),
            );
        } else {
            self.report(Change, spot, None);
        }
    }

    fn secret(&mut self, spot: Spot) {
        let masked = self.sides.echo.is_some_and(|echo| echo.contains_key(&self.path))
            || spot.current.as_str().is_some_and(|text| text.chars().all(|c| c == '*'));
        let comparable = !masked && !spot.current.is_null() && !is_secret(spot.current);
        if comparable && !anywhere(spot.revealed, is_unknown) && !anywhere(spot.current, is_unknown)
        {
            let exact = spot.revealed == spot.current;
            if !exact
                && (spot.revealed.is_string()
                    || !self.live
                    || !self.matches(spot.revealed, spot.current))
            {
                self.report(Change, spot, Some("the secret differs"));
            }
        } else if spot.last.is_some_and(|last| !is_secret(last) && !is_unknown(last)) {
            self.report(Change, spot, None);
        } else {
            self.report(
                Incomparable,
                spot,
                Some("a secret that cannot be read back, so it cannot be compared"),
            );
        }
    }

    /// The template sets it, and Azure's answer lacks it.
    fn not_returned(&mut self, spot: Spot) {
        let write_only = !self.is_readable() || self.in_rule(|rules| &rules.write_only);
        let in_map = self.in_rule(|rules| &rules.whole_maps) && !self.is_whole_map();
        let echoed = |echo: &Echo| !echo.contains_key(&self.path);
        let should_be_there = !write_only && self.sides.echo.map_or(in_map, echoed);
        match spot.last {
            _ if is_empty(spot.new) && spot.last.is_none_or(is_empty) => {}
            None if write_only => self.report(
                Incomparable,
                spot,
                Some("Azure does not return it, and no earlier template is known"),
            ),
            None | Some(Value::Null) => self.report(Change, spot, None),
            Some(last) if last == spot.new && should_be_there => self.report(Drift, spot, None),
            Some(last) => {
                let before = self.found.len();
                self.live = false;
                self.walk(Spot { current: last, ..spot });
                self.live = true;
                if self.found.len() == before {
                    self.note(
                        Suppressed,
                        "Azure does not return it; compared with the last template, it is the same",
                    );
                }
            }
        }
    }

    /// Whether a value from a template would leave what is there unchanged.
    fn matches(&self, new: &Value, current: &Value) -> bool {
        let (path, rule_path) = (self.path.clone(), self.rule_path.clone());
        let sides = Sides { echo: None, follows_change: false, ..self.sides };
        let mut trial = Walker {
            sides,
            rules: self.rules,
            live: self.live,
            path,
            rule_path,
            found: Vec::new(),
        };
        trial.walk(Spot {
            new,
            revealed: &Value::Null,
            last: (!self.live).then_some(current),
            current,
        });
        trial.found.iter().all(|(difference, _)| !difference.kind.is_real())
    }

    fn report_value(&mut self, spot: Spot) {
        self.report(
            if self.live && spot.last == Some(spot.new) { Drift } else { Change },
            spot,
            None,
        );
    }

    fn report(&mut self, kind: DifferenceKind, spot: Spot, note: Option<&str>) {
        let before = self.shown_before(spot);
        let as_stored =
            |echo: &Echo| echo.get(&self.path) == Some(before.as_ref().unwrap_or(&Value::Null));
        let (kind, note) = match kind {
            Drift if self.sides.echo.is_some_and(as_stored) => {
                (Suppressed, Some("Azure had it this way right after the last apply"))
            }
            _ => (kind, note),
        };
        let after = Some(spot.new).filter(|new| !new.is_null()).cloned();
        let difference = Difference {
            segments: Default::default(),
            note_code: None,
            path: self.path.clone(),
            kind,
            before,
            after,
            note: note.map(str::to_owned),
        };
        self.found.push((difference, self.rule_path.clone()));
    }

    fn note(&mut self, kind: DifferenceKind, note: &str) {
        let difference = Difference {
            segments: Default::default(),
            note_code: None,
            path: self.path.clone(),
            kind,
            before: None,
            after: None,
            note: Some(note.into()),
        };
        self.found.push((difference, self.rule_path.clone()));
    }

    /// What is there now, unless that could be a secret.
    fn shown_before(&self, spot: Spot) -> Option<Value> {
        let last = spot.last.filter(|last| !last.is_null());
        if spot.current.is_null() {
            last.filter(|_| spot.new.is_null()).cloned()
        } else if !self.live {
            last.cloned().or_else(|| Some(secret()))
        } else if last == Some(spot.current) {
            last.cloned()
        } else if self.rules.read_by.is_some()
            || holds_secret(spot.new)
            || last.is_some_and(holds_secret)
        {
            Some(secret())
        } else {
            Some(scrubbed(self.rule_path.rsplit('.').next().unwrap_or(""), spot.current))
        }
    }

    fn is_readable(&self) -> bool {
        !matches!(self.sides.current, Current::Unreadable)
    }

    fn in_rule(&self, paths: fn(&Rules) -> &Vec<String>) -> bool {
        covered(&self.rule_path, paths(self.rules))
            || covered(&self.rule_path, paths(types::common()))
    }

    fn is_whole_map(&self) -> bool {
        self.rules
            .whole_maps
            .iter()
            .chain(&types::common().whole_maps)
            .any(|path| path.eq_ignore_ascii_case(&self.rule_path))
    }

    fn within_field(&mut self, key: &str, visit: impl FnOnce(&mut Self)) {
        let lengths = (self.path.len(), self.rule_path.len());
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path.extend([dot, key]);
        self.rule_path.extend([dot, key]);
        visit(self);
        self.path.truncate(lengths.0);
        self.rule_path.truncate(lengths.1);
    }

    fn within_item(&mut self, label: &str, visit: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.extend(["[", label, "]"]);
        visit(self);
        self.path.truncate(length);
    }
}
