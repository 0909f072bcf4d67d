//! Whether one declared resource is created, updated or left as it is.

use std::collections::HashMap;

use armplan_format::marks::is_unknown;
use armplan_format::{Action, DifferenceKind, Ignore, PropertyPath};
use armplan_reason::{DifferenceNote, Reason, Warning, WriteReason};
use armplan_resource::{ResourceId, at, is_being_deleted, types};
use serde_json::Value;

use super::ignored;
use crate::diff::{
    Current, Sides, compare, compare_with_vault, fold_what_edits_restore, fold_what_policy_sets,
};
use crate::kept::Kept;
use crate::removal::replaces_list;
use crate::{
    Change, Declared, Difference, Entry, GivenSecrets, Live, Outline, Policy, Question, Seen,
    Workload,
};

/// Compares one workload's declared resources with what is there.
pub(super) struct Comparer<'a> {
    live: Option<&'a Live>,
    kept: &'a Kept<'a>,
    wanted: Option<&'a Outline>,
    given_secrets: &'a GivenSecrets,
    is_write_only: &'a dyn Fn(&Declared, &PropertyPath) -> bool,
    policy: Option<&'a dyn Policy>,
    ignored: &'a [Ignore],
    /// The resources of the workload's own older template.
    older_by_id: ById<'a>,
    /// Those of every older template, for their secrets.
    all_older: &'a ById<'a>,
    /// Those of the workload's own older template that have no known id.
    older_by_address: HashMap<&'a str, &'a Declared>,
}

pub(super) type ById<'a> = HashMap<&'a ResourceId, &'a Declared>;

/// What a comparison came to.
struct Verdict {
    why: WriteReason,
    diff: Vec<Difference>,
    warning: Option<Warning>,
}

impl From<WriteReason> for Verdict {
    fn from(why: WriteReason) -> Self {
        Self { why, diff: Vec::new(), warning: None }
    }
}

impl<'a> Comparer<'a> {
    pub fn new(
        question: &'a Question,
        kept: &'a Kept<'a>,
        workload: &'a Workload,
        all_older: &'a ById<'a>,
    ) -> Self {
        let older = workload.older.as_deref();
        let unnamed = older.into_iter().flat_map(Outline::unnamed);
        Self {
            live: question.live,
            kept,
            wanted: workload.wanted.as_deref(),
            given_secrets: &workload.given_secrets,
            is_write_only: question.is_write_only,
            policy: question.policy,
            ignored: &question.consents.decisions.ignore,
            older_by_id: older.into_iter().flat_map(Outline::named).collect(),
            all_older,
            older_by_address: unnamed.map(|old| (old.address.as_str(), old)).collect(),
        }
    }

    /// `follows_change` says whether it depends on something that this plan changes.
    pub fn change(
        &self,
        declared: &Declared,
        entry: Option<&Entry>,
        follows_change: bool,
    ) -> Change {
        let Verdict { why, diff, warning } = match declared.id.known() {
            Some(id) => self.named(id, declared, entry, follows_change),
            None => self.unnamed(declared).into(),
        };
        let reason = Reason::Declared { why, maybe: declared.maybe };
        Change {
            api_version: Some(declared.api_version.clone()),
            maybe: declared.maybe,
            source: Some(declared.source.clone()),
            address: Some(declared.address.clone()),
            body: Some(declared.body.clone()),
            diff,
            warnings: warning.into_iter().collect(),
            ..Change::new(declared.id.clone(), declared.resource_type.clone(), action(why), reason)
        }
    }

    fn unnamed(&self, declared: &Declared) -> WriteReason {
        if self.live.is_none()
            && let Some(old) = self.older_by_address.get(declared.address.as_str())
            && old.id == declared.id
        {
            let is_same = old.body == declared.body;
            return if is_same { WriteReason::SameAsOlder } else { WriteReason::Changed };
        }
        if declared.managed { WriteReason::NameUnknown } else { WriteReason::Unmanaged }
    }

    fn named(
        &self,
        id: &ResourceId,
        declared: &Declared,
        entry: Option<&Entry>,
        follows_change: bool,
    ) -> Verdict {
        if let (Some(live), Some(wanted)) = (self.live, self.wanted)
            && let Some(diff) = compare_with_vault(live, wanted, id)
        {
            let why = if diff.is_empty() { WriteReason::SameAsAzure } else { WriteReason::Changed };
            return Verdict { why, diff, warning: None };
        }
        let last = entry.and_then(|entry| entry.body.as_deref());
        let seen = self.live.map(|live| live.resource(id, Some(&declared.api_version)));
        let current = match (seen, last) {
            (None, None) => return WriteReason::Declared.into(),
            (None, Some(last)) => Current::Offline(self.with_secrets(id, last)),
            (Some(Seen::Absent), _) => return WriteReason::Absent.into(),
            (Some(Seen::Present(body)), _) => Current::Live(body),
            (Some(Seen::NoRead), Some(_)) => Current::Unreadable,
            (Some(Seen::NoRead), None) => return WriteReason::NothingToCompare.into(),
            (Some(Seen::Failed(cause)), _) => {
                let warning = Some(Warning::ReadFailed(cause.clone()));
                return Verdict { warning, ..WriteReason::ReadFailed.into() };
            }
        };
        let sides = Sides {
            id,
            new: &declared.body,
            revealed: declared.revealed.as_ref(),
            last,
            current,
            read_back: entry.and_then(|entry| entry.read_back.as_ref()),
            follows_change,
            given_secrets: self.given_secrets,
            is_declared: &|child| self.kept.declares(child),
            is_write_only: &|path| (self.is_write_only)(declared, path),
        };
        let mut diff = compare(sides);
        note_children_that_stay(id, declared, &mut diff);
        if self.live.is_some() {
            if let Some(wanted) = self.wanted {
                fold_what_edits_restore(wanted, id, &mut diff);
            }
            if diff.iter().any(|found| found.kind.is_real())
                && let Some(modified) = self.policy.and_then(|policy| policy.modified(declared))
            {
                fold_what_policy_sets(sides, &modified, &mut diff);
            }
            self.compare_incomparable_with_older(sides, &mut diff);
        }
        ignored::fold(self.ignored, id, &mut diff);
        let warning = fixed_property(id, diff.iter().filter(|found| found.kind.is_real()));
        Verdict { why: reason_from(&diff, current), warning, diff }
    }

    /// The last body with its secrets in clear, if it came from an older template that has them.
    fn with_secrets(&self, id: &ResourceId, last: &'a Value) -> &'a Value {
        match self.older_by_id.get(id).or_else(|| self.all_older.get(id)) {
            Some(old) if *old.body == *last => old.clear_body(),
            _ => last,
        }
    }

    /// What Azure does not return may still differ from the older template, whose secrets we have.
    fn compare_incomparable_with_older(&self, sides: Sides, diff: &mut [Difference]) {
        let Some(old) = self.older_by_id.get(sides.id) else { return };
        let current = Current::Offline(old.clear_body());
        let edits = compare(Sides { last: Some(&old.body), current, read_back: None, ..sides });
        for found in diff.iter_mut().filter(|found| found.kind == DifferenceKind::Incomparable) {
            let is_same_place = |edit: &&Difference| edit.path == found.path && edit.kind.is_real();
            if let Some(edit) = edits.iter().find(is_same_place) {
                *found = edit.clone();
            }
        }
    }
}

/// A list of subnets that is left out is not reset under every api-version.
fn note_children_that_stay(id: &ResourceId, declared: &Declared, diff: &mut [Difference]) {
    let rules = types::of(id).rules.inline.iter();
    for rule in rules.filter(|it| !replaces_list(it, &declared.body, &declared.api_version)) {
        let path = format!("properties.{}", rule.property);
        for found in diff.iter_mut().filter(|it| it.path.to_string().eq_ignore_ascii_case(&path)) {
            found.note = Some(DifferenceNote::ChildrenStay);
        }
    }
}

/// The weightiest reason that the differences give.
fn reason_from(diff: &[Difference], current: Current) -> WriteReason {
    let has = |kind| diff.iter().any(|difference| difference.kind == kind);
    let (is_deleting, has_failed) = match current {
        Current::Live(body) => {
            (is_being_deleted(body), at(body, "properties.provisioningState") == "Failed")
        }
        Current::Unreadable | Current::Offline(_) => (false, false),
    };
    if is_deleting {
        WriteReason::BeingDeleted
    } else if has(DifferenceKind::Change) {
        WriteReason::Changed
    } else if has(DifferenceKind::Drift) {
        WriteReason::Drifted
    } else if has(DifferenceKind::Pending) {
        WriteReason::Pending
    } else if has_failed {
        WriteReason::LastWriteFailed
    } else if has(DifferenceKind::Incomparable) {
        WriteReason::Incomparable
    } else {
        match current {
            Current::Live(_) => WriteReason::SameAsAzure,
            Current::Unreadable => WriteReason::SameAsLastApplied,
            Current::Offline(_) => WriteReason::SameAsOlder,
        }
    }
}

fn action(why: WriteReason) -> Action {
    match why {
        WriteReason::Declared
        | WriteReason::Absent
        | WriteReason::NameUnknown
        | WriteReason::Unmanaged => Action::Create,
        WriteReason::NothingToCompare
        | WriteReason::ReadFailed
        | WriteReason::BeingDeleted
        | WriteReason::Changed
        | WriteReason::Drifted
        | WriteReason::Pending
        | WriteReason::LastWriteFailed
        | WriteReason::DropsChildren => Action::Update,
        WriteReason::Incomparable
        | WriteReason::LeftAsItIs
        | WriteReason::SameAsAzure
        | WriteReason::SameAsLastApplied
        | WriteReason::SameAsOlder => Action::Unchanged,
    }
}

/// A warning about the first property that cannot change after creation, and would.
pub(super) fn fixed_property<'a>(
    id: &ResourceId,
    mut diff: impl Iterator<Item = &'a Difference>,
) -> Option<Warning> {
    let changes_fixed = |found: &&Difference| {
        let is_fixed = found.path.is_under_any(&types::of(id).rules.fixed)
            || found.path.is_under_any(&types::common().fixed);
        // Leaving a fixed property out keeps it, but leaving an item out changes its array.
        let takes_a_new_value = found.after.is_some() || found.path.ends_in_item();
        takes_a_new_value && is_fixed && !found.after.as_ref().is_some_and(is_unknown)
    };
    diff.find(changes_fixed).map(|found| Warning::FixedProperty(found.path.clone()))
}
