//! Pairing the items of arrays, by key where they have one.

use std::collections::{HashMap, HashSet, VecDeque};

use armplan_format::DifferenceKind::{Change, Drift};
use armplan_format::Segment;
use armplan_format::marks::{holds_secret, is_unknown};
use armplan_reason::DifferenceNote;
use armplan_resource::{ResourceId, field};
use serde_json::Value;

use super::spelling::folded;
use super::walker::{Spot, Walker, is_hidden};
use crate::body::items;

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

/// How the items of one array in the three bodies belong together.
struct Pairing<'a> {
    /// The field that tells the items apart, if one does.
    key: Option<&'static str>,
    /// For each new item, the index of the current one that it stands for.
    partners: Vec<Option<usize>>,
    /// The last applied items. There are none if that body is unknown.
    last: &'a [Value],
    last_by_key: HashMap<String, usize>,
    /// The same as a set, if there is no key.
    last_items: HashSet<&'a Value>,
    last_holds_secret: bool,
    /// Whether the template's array is other than it was last applied.
    is_edited: bool,
}

impl<'a> Pairing<'a> {
    /// How a path names an item: by its key, or else by its index.
    fn label(&self, item: &Value, index: usize) -> Segment {
        let by_key = self.key.and_then(|key| key_of(item, key));
        Segment::Item { item: by_key.unwrap_or_else(|| index.to_string()) }
    }

    /// The last applied item with the same key or, with no key, an equal one.
    fn in_last(&self, item: &Value) -> Option<&'a Value> {
        let Some(key) = self.key else { return self.last_items.get(item).copied() };
        let index = self.last_by_key.get(&identity(item, key)?)?;
        Some(&self.last[*index])
    }

    /// The last applied item at this index, where no key says better.
    fn last_at(&self, index: usize) -> Option<&'a Value> {
        if self.key.is_some() { None } else { self.last.get(index) }
    }
}

impl Walker<'_> {
    pub(super) fn arrays(&mut self, spot: Spot, new: &[Value], current: &[Value]) {
        let key = common_key(new, current);
        let last = spot.last.map(items).unwrap_or_default();
        let pairing = Pairing {
            key,
            partners: match key {
                Some(key) => pair_by_key(key, new, current),
                None => self.pair_by_likeness(spot, new, current),
            },
            last,
            last_by_key: key.map(|key| indexes_by_key(last, key)).unwrap_or_default(),
            last_items: if key.is_none() { last.iter().collect() } else { HashSet::new() },
            last_holds_secret: spot.last.is_some_and(holds_secret),
            is_edited: spot.last != Some(spot.new),
        };
        for index in 0..new.len() {
            self.new_item(spot, &pairing, index);
        }
        let paired: HashSet<usize> = pairing.partners.iter().flatten().copied().collect();
        for index in (0..current.len()).filter(|index| !paired.contains(index)) {
            self.extra_item(spot, &pairing, index);
        }

        let all_paired = paired.len() == new.len().max(current.len());
        if !all_paired || pairing.partners.iter().flatten().is_sorted() {
            return;
        }
        let template_reorders =
            key.is_none() && last != new && new.iter().all(|item| pairing.in_last(item).is_some());
        if template_reorders {
            self.report(Change, spot, Some(DifferenceNote::Reordered));
        } else {
            self.suppress(DifferenceNote::SameItems);
        }
    }

    /// The item at `index` of the new array.
    fn new_item(&mut self, array: Spot, pairing: &Pairing, index: usize) {
        let (item, partner) = (&array.new[index], pairing.partners[index]);
        // Against an old template, `current` is that template, so the partner's place is its own.
        let by_position = partner
            .and_then(|partner| pairing.last_at(if self.against_azure { index } else { partner }));
        let last = array.last.map(|last| match pairing.in_last(item).or(by_position) {
            Some(found) => found,
            None if is_hidden(last) => last,
            None => &Value::Null,
        });
        let current = partner.map_or(&Value::Null, |partner| &array.current[partner]);
        let spot = Spot { new: item, revealed: &array.revealed[index], last, current };
        self.within(pairing.label(item, index), |walker| {
            if partner.is_none() && !is_hidden(item) {
                walker.report_value(spot);
            } else {
                walker.walk(spot);
            }
        });
    }

    /// The item at `index` of the current array, which the template does not list.
    fn extra_item(&mut self, array: Spot, pairing: &Pairing, index: usize) {
        let item = &array.current[index];
        let mut ours = pairing.in_last(item);
        if ours.is_none() && pairing.is_edited {
            ours = pairing.last_at(index);
        }
        // If the last array held a secret, this item could be it, and must not be shown.
        let last = ours.or_else(|| array.last.filter(|_| pairing.last_holds_secret));
        let spot = Spot { new: &Value::Null, revealed: &Value::Null, last, current: item };
        self.within(pairing.label(item, index), |walker| {
            let id = ResourceId::from_json(&item["id"]);
            if ours.is_some() {
                walker.report(Change, spot, None);
            } else if id.is_some_and(|id| (walker.sides.is_declared)(&id)) {
                walker.suppress(DifferenceNote::DeclaredApart);
            } else if walker.path.is_under_any(&walker.rules.injected) {
                walker.suppress(DifferenceNote::Injected);
            } else {
                let kind = if array.last.is_some() { Drift } else { Change };
                walker.report(kind, spot, Some(DifferenceNote::ExtraItem));
            }
        });
    }

    /// Equal items pair first, wherever they stand; the rest pair in order.
    fn pair_by_likeness(&self, spot: Spot, new: &[Value], current: &[Value]) -> Vec<Option<usize>> {
        let mut free: VecDeque<usize> = (0..current.len()).collect();
        let searched = if new.len().max(current.len()) > MAX_SEARCHED { 1 } else { current.len() };
        let mut partners = Vec::new();
        for (index, hidden) in new.iter().enumerate() {
            let item = if spot.revealed.is_array() { &spot.revealed[index] } else { hidden };
            let is_alike = |&at: &usize| {
                item == &current[at] || (!is_unknown(item) && self.matches(item, &current[at]))
            };
            let found = free.iter().take(searched).position(is_alike);
            partners.push(found.and_then(|position| free.remove(position)));
        }
        let mut free = free.into_iter();
        for partner in partners.iter_mut().filter(|partner| partner.is_none()) {
            *partner = free.next();
        }
        partners
    }
}

fn key_of(item: &Value, key: &str) -> Option<String> {
    match field(item, key) {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// The index of each item, by every label that a difference's path may have for it.
pub fn item_indexes(items: &[Value]) -> HashMap<String, usize> {
    let mut indexes = HashMap::new();
    for key in KEYS.map(Some).into_iter().chain([None]) {
        for (index, item) in items.iter().enumerate() {
            if let Some(label) =
                key.map_or_else(|| Some(index.to_string()), |key| key_of(item, key))
            {
                indexes.entry(label).or_insert(index);
            }
        }
    }
    indexes
}

/// An item's key in the form that does not depend on its spelling.
fn identity(item: &Value, key: &str) -> Option<String> {
    Some(folded(key, &key_of(item, key)?))
}

/// A field that every item of both arrays has, with no value twice in either.
fn common_key(new: &[Value], current: &[Value]) -> Option<&'static str> {
    let tells_apart = |items: &[Value], key| {
        let mut seen = HashSet::new();
        items.iter().all(|item| identity(item, key).is_some_and(|it| seen.insert(it)))
    };
    KEYS.into_iter().find(|key| tells_apart(new, key) && tells_apart(current, key))
}

fn indexes_by_key(items: &[Value], key: &str) -> HashMap<String, usize> {
    let keyed = |(index, item)| Some((identity(item, key)?, index));
    items.iter().enumerate().filter_map(keyed).collect()
}

fn pair_by_key(key: &str, new: &[Value], current: &[Value]) -> Vec<Option<usize>> {
    let current = indexes_by_key(current, key);
    new.iter().map(|item| current.get(&identity(item, key)?).copied()).collect()
}
