//! A resource as it is now: its new body with the plan's differences undone.

use std::collections::HashMap;

use armplan_format::marks::unknown;
use armplan_format::{Action, Segment};
use armplan_reason::{Reason, WriteReason};
use serde_json::Value;

use super::values::is_hidden;
use crate::{Change, Difference, item_indexes};

pub(super) enum Before {
    Absent,
    /// It may be there, and nothing shows how.
    Unknown,
    Was(Value),
}

/// `older` is its body in the older template, if its name is not known. It then has no differences.
pub(super) fn before(change: &Change, after: &Value, older: Option<Value>) -> Before {
    if change.action == Action::Create {
        return Before::Absent;
    }
    if change.id.known().is_none() {
        return older.map_or(Before::Unknown, Before::Was);
    }
    if let Reason::Declared {
        why: WriteReason::ReadFailed | WriteReason::NothingToCompare, ..
    } = change.reason
    {
        return Before::Unknown;
    }
    let (mut body, mut undoer) = (after.clone(), Undoer::default());
    for difference in change.diff.iter().filter(|difference| difference.is_deployed()) {
        if undoer.undo(difference, &mut body, after).is_none() {
            return Before::Unknown;
        }
    }
    Before::Was(body)
}

/// Undoes differences, one after another.
#[derive(Default)]
struct Undoer<'a> {
    /// For each array that has been entered, by its path: where its items are.
    indexes: HashMap<&'a [Segment], HashMap<String, usize>>,
}

impl<'a> Undoer<'a> {
    /// Items are looked up in `after`, and one that is new leaves a null, so that none moves.
    fn undo(
        &mut self,
        difference: &'a Difference,
        mut body: &mut Value,
        mut after: &Value,
    ) -> Option<()> {
        let path = difference.path.segments();
        for (depth, segment) in path.iter().enumerate() {
            match segment {
                Segment::Field(key) => {
                    if body.is_null() {
                        *body = Value::Object(Default::default());
                    }
                    body = body.as_object_mut()?.entry(key).or_insert(Value::Null);
                    after = &after[key];
                }
                Segment::Item { .. } if depth + 1 == path.len() && difference.after.is_none() => {
                    body.as_array_mut()?.push(earlier_value(difference));
                    return Some(());
                }
                Segment::Item { item } => {
                    let items = after.as_array()?;
                    let indexes = self.indexes.entry(&path[..depth]);
                    let index = *indexes.or_insert_with(|| item_indexes(items)).get(item)?;
                    (body, after) = (body.get_mut(index)?, &items[index]);
                }
            }
        }
        *body = earlier_value(difference);
        Some(())
    }
}

fn earlier_value(difference: &Difference) -> Value {
    match &difference.before {
        // Two secrets look alike, and these are known to differ.
        Some(before) if is_hidden(before) && difference.before == difference.after => {
            unknown("another value")
        }
        before => before.clone().unwrap_or_default(),
    }
}
