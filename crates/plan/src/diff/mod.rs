//! The three-way comparison of the last template, the new template and what is there now.
//!
//! Nothing is dropped in silence: what differs only in form is listed as suppressed, with its
//! reason.

mod access_policies;
mod arrays;
mod by_policy;
mod documents;
mod hidden;
mod objects;
mod spelling;
mod walker;

use armplan_format::PropertyPath;
use armplan_format::record::ReadBack;
use armplan_resource::ResourceId;
use serde_json::Value;

use crate::{Declared, Difference, GivenSecrets};
pub(crate) use access_policies::{compare_with_vault, fold_what_edits_restore};
pub use arrays::item_indexes;
pub(crate) use by_policy::fold_what_policy_sets;
use walker::Walker;

/// The bodies of one resource, and what else the comparison goes by.
#[derive(Clone, Copy)]
pub(crate) struct Sides<'a> {
    pub id: &'a ResourceId,
    /// The new template's body, with secrets hidden.
    pub new: &'a Value,
    /// The same with secrets in clear, where it has any.
    pub revealed: Option<&'a Value>,
    /// The body that was last applied, if it is known.
    pub last: Option<&'a Value>,
    pub current: Current<'a>,
    /// How Azure's answer differed from `last` right after it was applied.
    pub read_back: Option<&'a ReadBack>,
    /// Whether it depends on something that this plan changes.
    pub follows_change: bool,
    pub given_secrets: &'a GivenSecrets,
    /// Whether a template declares this id as a resource of its own.
    pub is_declared: &'a dyn Fn(&ResourceId) -> bool,
    /// Whether its schema says that Azure does not return this part of it.
    pub is_write_only: &'a dyn Fn(&PropertyPath) -> bool,
}

/// What is there now.
#[derive(Clone, Copy)]
pub(crate) enum Current<'a> {
    Live(&'a Value),
    /// Azure has no read for it.
    Unreadable,
    /// The old template's body, with its secrets in clear.
    Offline(&'a Value),
}

pub(crate) fn compare(sides: Sides) -> Vec<Difference> {
    Walker::walk_body(sides)
}

/// How a read right after a write differs from what was written.
pub(crate) fn after_write(id: &ResourceId, written: &Declared, read: &Value) -> Vec<Difference> {
    let mut differences = compare(Sides {
        id,
        new: &written.body,
        revealed: written.revealed.as_ref(),
        last: Some(&written.body),
        current: Current::Live(read),
        read_back: Some(&ReadBack::new()),
        follows_change: false,
        given_secrets: &GivenSecrets::default(),
        is_declared: &|_| false,
        is_write_only: &|_| false,
    });
    differences.retain(|difference| difference.kind.is_real());
    differences
}

/// Those differences are Azure's way of storing the resource, so later plans do not take them for
/// drift.
pub(crate) fn read_back(after_write: &[Difference]) -> ReadBack {
    let stored = |found: &Difference| found.before.clone().unwrap_or_default();
    after_write.iter().map(|found| (found.path.to_string(), stored(found))).collect()
}
