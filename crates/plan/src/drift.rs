//! How a resource differs from what its workload last applied, told from the record alone.

use armplan_format::marks::{future_secret, is_secret};
use armplan_format::{DifferenceKind, Ignore};
use armplan_reason::{DifferenceNote, Unread};
use armplan_resource::types::Inline;
use armplan_resource::{ResourceId, at, types};
use serde_json::{Value, json};

use crate::diff::{Current, Sides, compare};
use crate::writes::fold_ignored;
use crate::{Difference, Entry, GivenSecrets, Live, Record, Seen};

/// What has become of one resource since it was applied.
pub enum Deviation {
    Deleted,
    /// There is no drift if `diff` is empty. `ignored` more lie in paths that others own, and
    /// `unseen` values are not given back by Azure.
    Compared {
        diff: Vec<Difference>,
        ignored: usize,
        unseen: usize,
    },
    /// It has no read, or the record has no body of it.
    Incomparable,
    Unreadable(Unread),
}

/// `id` and `entry` are the record's. `ignored` counts beside the paths that the record has.
pub fn deviation(
    live: &Live,
    record: &Record,
    (id, entry): (&ResourceId, &Entry),
    ignored: &[Ignore],
) -> Deviation {
    let (current, mut applied) =
        match (live.resource(id, entry.api_version.as_deref()), &entry.body) {
            (Seen::Absent, _) => return Deviation::Deleted,
            (Seen::Failed(cause), _) => return Deviation::Unreadable(cause.clone()),
            (Seen::NoRead, _) | (_, None) => return Deviation::Incomparable,
            (Seen::Present(current), Some(applied)) => (current, with_secrets_unknown(applied)),
        };
    add_omitted_lists(id, entry, &mut applied);
    let mut diff = compare(Sides {
        id,
        new: &applied,
        revealed: None,
        last: Some(&applied),
        current: Current::Live(current),
        read_back: entry.read_back.as_ref(),
        follows_change: false,
        given_secrets: &GivenSecrets::default(),
        is_declared: &|child| record.entries.contains_key(child),
        is_write_only: &|_| false,
    });
    let is_unseen = |found: &&Difference| {
        found.kind == DifferenceKind::Incomparable || found.note == Some(DifferenceNote::WriteOnly)
    };
    let unseen = diff.iter().filter(is_unseen).count();
    diff.retain(|found| found.kind.is_real());
    let found = diff.len();
    fold_ignored(&record.ignored, id, &mut diff);
    fold_ignored(ignored, id, &mut diff);
    diff.retain(|found| found.kind.is_real());
    // With the same body on both sides, whatever differs has changed in Azure.
    diff.iter_mut().for_each(|found| found.kind = DifferenceKind::Drift);
    Deviation::Compared { ignored: found - diff.len(), diff, unseen }
}

/// A security group that is written with no rules is meant to have none: its PUT deletes them.
fn add_omitted_lists(id: &ResourceId, entry: &Entry, applied: &mut Value) {
    for Inline { property, kept_when_omitted_since: since } in &types::of(id).rules.inline {
        let is_kept = since.is_some() && entry.api_version >= *since;
        let is_omitted = at(applied, &format!("properties.{property}")).is_null();
        let has_room = applied.is_object()
            && (applied["properties"].is_object() || applied["properties"].is_null());
        if is_omitted && has_room && !is_kept {
            applied["properties"][property] = json!([]);
        }
    }
}

/// The record has no secret to compare, so each counts as a value that is not known.
fn with_secrets_unknown(value: &Value) -> Value {
    match value {
        _ if is_secret(value) => future_secret("a secret"),
        Value::Array(items) => items.iter().map(with_secrets_unknown).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), with_secrets_unknown(field))).collect()
        }
        other => other.clone(),
    }
}
