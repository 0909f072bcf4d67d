//! Pairing the items of arrays, by key where they have one.

use std::collections::{HashMap, HashSet};

use armplan_resource::{ResourceId, field};
use serde_json::Value;

use super::{Spot, Walker};
use crate::DifferenceKind::{Change, Drift, Suppressed};
use crate::marks::{anywhere, covered, is_secret, is_unknown};

/// Fields that tell items apart, in order of preference.
const KEYS: [&str; 12] = [
    "name",
    "id",
    "objectId",
    "lun",
    "category",
    "categoryGroup",
    "key",
    "locationName",
    "service",
    "ipv4Address",
    "policyDefinitionReferenceId",
    "value",
];
/// Beyond this, items without a key pair by position only.
const MAX_SEARCHED: usize = 200;

fn key_of(item: &Value, key: &str) -> Option<String> {
    match if key.is_empty() { item } else { field(item, key) } {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A field that every item of each array has, with no value twice.
fn common_key(arrays: [&[Value]; 2]) -> Option<&'static str> {
    let tells_apart = |items: &[Value], key| {
        let mut seen = HashSet::new();
        items
            .iter()
            .all(|item| key_of(item, key).is_some_and(|value| seen.insert(value.to_lowercase())))
    };
    KEYS.into_iter().find(|key| arrays.iter().all(|items| tells_apart(items, key)))
}

fn by_key<'a>(items: &'a [Value], key: &str) -> HashMap<String, (usize, &'a Value)> {
    items
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((key_of(item, key)?.to_lowercase(), (index, item))))
        .collect()
}

impl Walker<'_> {
    pub(super) fn arrays(&mut self, spot: Spot, new: &[Value], current: &[Value]) {
        let last = spot.last.map(|last| last.as_array().map_or(&[][..], Vec::as_slice));
        let key = common_key([new, current]);
        let partners = match key {
            Some(key) => {
                let current = by_key(current, key);
                let partner = |item| Some(current.get(&key_of(item, key)?.to_lowercase())?.0);
                new.iter().map(partner).collect()
            }
            None => self.pair_by_likeness(spot, new, current),
        };
        let last_by_key = key.map(|key| by_key(last.unwrap_or(&[]), key));
        let label = |item: &Value, index: usize| {
            key.and_then(|key| key_of(item, key)).unwrap_or_else(|| index.to_string())
        };
        let in_last = |item: &Value, index: usize| match &last_by_key {
            Some(items) => items.get(&label(item, index).to_lowercase()).map(|(_, item)| *item),
            None => last?.iter().find(|old| *old == item),
        };

        for (index, (item, partner)) in new.iter().zip(&partners).enumerate() {
            let by_position = partner
                .filter(|_| key.is_none())
                .and_then(|at| last?.get(if self.live { index } else { at }));
            let inner = Spot {
                new: item,
                revealed: &spot.revealed[index],
                last: spot.last.map(|old| match in_last(item, index).or(by_position) {
                    None if is_unknown(old) || is_secret(old) => old,
                    found => found.unwrap_or(&Value::Null),
                }),
                current: partner.map_or(&Value::Null, |index| &current[index]),
            };
            self.within_item(&label(item, index), |walker| match partner {
                None if !is_unknown(item) && !is_secret(item) => walker.report_value(inner),
                _ => walker.walk(inner),
            });
        }

        let paired: HashSet<usize> = partners.iter().flatten().copied().collect();
        for (index, item) in current.iter().enumerate().filter(|(index, _)| !paired.contains(index))
        {
            let old = in_last(item, index).or_else(|| {
                last?.get(index).filter(|_| key.is_none() && spot.last != Some(spot.new))
            });
            let hides = spot.last.filter(|last| anywhere(last, is_secret) && old.is_none());
            let inner = Spot {
                new: &Value::Null,
                revealed: &Value::Null,
                last: old.or(hides),
                current: item,
            };
            self.within_item(&label(item, index), |walker| {
                walker.extra_item(inner, old.is_some(), spot.last.is_some())
            });
        }

        if !partners.iter().flatten().is_sorted() && paired.len() == new.len().max(current.len()) {
            let reordered_by_us = key.is_none()
                && last
                    .is_some_and(|last| last != new && new.iter().all(|item| last.contains(item)));
            if reordered_by_us {
                self.report(Change, spot, Some("the template changes the order"));
            } else {
                self.note(Suppressed, "the same items in another order");
            }
        }
    }

    /// An item that is there now, and that the template does not list.
    fn extra_item(&mut self, spot: Spot, was_ours: bool, last_is_known: bool) {
        if ResourceId::from_json(&spot.current["id"])
            .is_some_and(|id| (self.sides.is_declared)(&id))
            && !was_ours
        {
            self.note(Suppressed, "the template declares it as a resource of its own");
        } else if was_ours {
            self.report(Change, spot, None);
        } else if covered(&self.rule_path, &self.rules.injected) {
            self.note(Suppressed, "it was added elsewhere, and survives a deployment");
        } else {
            self.report(
                if last_is_known { Drift } else { Change },
                spot,
                Some("the template does not list it, so a deployment removes it"),
            );
        }
    }

    /// Equal items pair first, wherever they stand; the rest pair in order.
    fn pair_by_likeness(&self, spot: Spot, new: &[Value], current: &[Value]) -> Vec<Option<usize>> {
        let mut free: Vec<usize> = (0..current.len()).collect();
        let searched = if new.len().max(current.len()) > MAX_SEARCHED { 1 } else { current.len() };
        let mut partners: Vec<Option<usize>> = (0..new.len())
            .map(|index| {
                let item =
                    if spot.revealed.is_array() { &spot.revealed[index] } else { &new[index] };
                let alike = |&at: &usize| {
                    item == &current[at] || (!is_unknown(item) && self.matches(item, &current[at]))
                };
                Some(free.remove(free.iter().take(searched).position(alike)?))
            })
            .collect();
        let mut free = free.into_iter();
        partners
            .iter_mut()
            .filter(|partner| partner.is_none())
            .for_each(|partner| *partner = free.next());
        partners
    }
}
