//! The changes that the deployment makes: creates and updates, and what it only reads.

use std::collections::{HashMap, HashSet};

use armplan_resource::{ResourceId, at, is_being_deleted, types};
use serde_json::{Value, json};

use crate::diff::{Current, Sides, compare};
use crate::graph::{Graph, Order};
use crate::kept::Kept;
use crate::marks::covered;
use crate::{
    Action, Change, ChangeId, Declared, DifferenceKind, Draft, Entry, Link, Outline, Seen,
    Situation, Warning,
};

struct Writer<'a> {
    situation: &'a Situation<'a>,
    kept: &'a Kept<'a>,
    /// Every old template's resources, for their secrets and for those with no id.
    old_by_id: HashMap<&'a ResourceId, &'a Declared>,
    old_by_address: HashMap<&'a str, &'a Declared>,
}

pub(crate) fn plan(situation: &Situation, kept: &Kept, draft: &mut Draft) {
    for index in 0..situation.subjects.len() {
        plan_subject(situation, index, kept, draft);
    }
    plan_reads(situation, kept, draft);
}

fn plan_subject(situation: &Situation, index: usize, kept: &Kept, draft: &mut Draft) {
    let subject = &situation.subjects[index];
    let Some(outline) = subject.new else { return };
    let all_old = situation.subjects.iter().filter_map(|subject| subject.old).chain(subject.old);
    let unnamed =
        subject.old.iter().flat_map(|old| &old.resources).filter(|old| old.id.known().is_none());
    let writer = Writer {
        situation,
        kept,
        old_by_id: all_old
            .flat_map(|old| &old.resources)
            .filter_map(|old| Some((old.id.known()?, old)))
            .collect(),
        old_by_address: unnamed.map(|old| (old.address.as_str(), old)).collect(),
    };
    let Order { sequence, after } = deployment_order(outline);

    // A resource that is written twice is one change, with the body that is written last.
    let last_write: HashMap<&ResourceId, usize> =
        sequence.iter().filter_map(|&at| Some((outline.resources[at].id.known()?, at))).collect();
    let mut row_of: Vec<Option<usize>> = vec![None; outline.resources.len()];
    let mut affected = vec![false; outline.resources.len()];
    for position in sequence {
        let declared = &outline.resources[position];
        let follows_change = after[position].iter().any(|&earlier| affected[earlier]);
        let entry = declared.id.known().and_then(|id| draft.records[index].entries.get(id));
        let mut change = writer.change(declared, entry, follows_change);
        let is_last = declared.id.known().is_none_or(|id| last_write[id] == position);
        affected[position] = follows_change
            || (change.action != Action::Unchanged && (is_last || change.action == Action::Create));
        if is_last {
            change.workload = index;
            change.module = outline.modules[declared.module].path.clone();
            change.after = after[position].iter().filter_map(|&earlier| row_of[earlier]).collect();
            row_of[position] = Some(draft.changes.len());
            draft.changes.push(change);
        }
    }
    warn_of_unnamed_removals(subject.old, outline, draft);
}

fn deployment_order(outline: &Outline) -> Order {
    let mut graph = Graph::new(outline.resources.len());
    let gates: Vec<(usize, usize)> =
        outline.modules.iter().map(|_| (graph.gate(), graph.gate())).collect();
    let end_of = |link: &Link| match *link {
        Link::Resource(index) => index,
        Link::Module(index) => gates[index].1,
    };
    let mut edges = Vec::new();
    for (module, &(start, end)) in outline.modules.iter().zip(&gates) {
        edges.push((start, end));
        edges.extend(module.depends_on.iter().map(|link| (end_of(link), start)));
        edges.extend(
            module
                .parent
                .iter()
                .flat_map(|&parent| [(gates[parent].0, start), (end, gates[parent].1)]),
        );
    }
    for (index, declared) in outline.resources.iter().enumerate() {
        let (start, end) = gates[declared.module];
        edges.extend([(start, index), (index, end)]);
        edges.extend(declared.depends_on.iter().map(|link| (end_of(link), index)));
    }
    graph.add(edges);
    graph.order()
}

impl Writer<'_> {
    fn change(&self, declared: &Declared, entry: Option<&Entry>, follows_change: bool) -> Change {
        let mut change = Change {
            api_version: Some(declared.api_version.clone()),
            maybe: declared.maybe,
            source: Some(declared.source.clone()),
            address: Some(declared.address.clone()),
            body: Some(declared.body.clone()),
            ..Change::new(declared.id.clone(), &declared.resource_type, Action::Create, "")
        };
        let (action, reason) = match declared.id.known() {
            Some(id) => self.compare(id, declared, entry, follows_change, &mut change),
            None => self.without_id(declared),
        };
        change.action = action;
        change.reason = if declared.maybe {
            format!("{reason}, if its condition turns out true")
        } else {
            reason.into()
        };
        change
    }

    fn without_id(&self, declared: &Declared) -> (Action, &'static str) {
        let old = self
            .old_by_address
            .get(declared.address.as_str())
            .filter(|_| self.situation.live.is_none());
        match old.filter(|old| old.id == declared.id) {
            Some(old) if old.body == declared.body => {
                (Action::Unchanged, "the same as in the older template")
            }
            Some(_) => (Action::Update, "the template changes it"),
            None if declared.managed => (
                Action::Create,
                "its name is known only during the deployment; it may exist already",
            ),
            None => (
                Action::Create,
                "an extension's resource: it is deployed, but never read or deleted by armplan",
            ),
        }
    }

    fn compare(
        &self,
        id: &ResourceId,
        declared: &Declared,
        entry: Option<&Entry>,
        follows_change: bool,
        change: &mut Change,
    ) -> (Action, &'static str) {
        let last = entry.and_then(|entry| entry.body.as_deref());
        let current = match (
            self.situation.live.map(|live| live.resource(id, Some(&declared.api_version))),
            last,
        ) {
            (None, None) => return (Action::Create, "declared in the template"),
            (None, Some(last)) => {
                let old = self.old_by_id.get(id).filter(|old| *old.body == *last);
                Current::Offline(old.and_then(|old| old.revealed.as_ref()).unwrap_or(last))
            }
            (Some(Seen::Absent), _) => return (Action::Create, "it does not exist yet"),
            (Some(Seen::Present(body)), _) => Current::Live(body),
            (Some(Seen::NoRead), Some(_)) => Current::Unreadable,
            (Some(Seen::NoRead), None) => {
                return (Action::Update, "it cannot be read, and no earlier template is known");
            }
            (Some(Seen::Failed(cause)), _) => {
                change
                    .warnings
                    .push(Warning::severe("read-failed", format!("It could not be read: {cause}")));
                return (Action::Update, "it could not be read, so it may be created or changed");
            }
        };
        let sides = Sides {
            id,
            new: &declared.body,
            revealed: declared.revealed.as_ref(),
            last,
            current,
            echo: entry.and_then(|entry| entry.echo.as_ref()),
            follows_change,
            is_declared: &|child| self.kept.declared.contains_key(child),
        };
        let mut differences = compare(sides);
        // What Azure does not return may still differ from the older template, whose secrets we
        // have.
        if let Some(old) = self.old_by_id.get(id).filter(|_| self.situation.live.is_some()) {
            let current = Current::Offline(old.revealed.as_ref().unwrap_or(&old.body));
            let edits = compare(Sides { last: Some(&old.body), current, echo: None, ..sides });
            for (difference, _) in differences
                .iter_mut()
                .filter(|(found, _)| found.kind == DifferenceKind::Incomparable)
            {
                if let Some((edit, _)) = edits
                    .iter()
                    .find(|(edit, _)| edit.path == difference.path && edit.kind.is_real())
                {
                    *difference = edit.clone();
                }
            }
        }
        let rules = types::of(id).rules;
        for (difference, rule_path) in differences {
            let is_fixed =
                covered(&rule_path, &rules.fixed) || covered(&rule_path, &types::common().fixed);
            let takes_a_new_value = difference.after.is_some() || difference.path.ends_with(']');
            let warned = change
                .warnings
                .iter()
                .any(|warning| warning.code == crate::WarningCode::FixedProperty);
            if is_fixed
                && takes_a_new_value
                && !warned
                && matches!(difference.kind, DifferenceKind::Change | DifferenceKind::Drift)
            {
                let message = format!(
                    "`{rule_path}` is fixed at creation and cannot change, so the apply will \
                     fail. Keep the old value, or give the resource a new name to replace it."
                );
                change.warnings.push(Warning::severe("fixed-property", message));
            }
            change.diff.push(difference);
        }
        verdict(change, current)
    }
}

fn verdict(change: &Change, current: Current) -> (Action, &'static str) {
    let has = |kind| change.diff.iter().any(|difference| difference.kind == kind);
    match current {
        Current::Live(body) if is_being_deleted(body) => (Action::Update, "Azure is deleting it"),
        _ if has(DifferenceKind::Change) => (Action::Update, "the template changes it"),
        _ if has(DifferenceKind::Drift) => {
            (Action::Update, "drift: it was changed in Azure since the last apply")
        }
        _ if has(DifferenceKind::Pending) => {
            (Action::Update, "it takes values that are known only during the deployment")
        }
        Current::Live(body) if at(body, "properties.provisioningState") == "Failed" => {
            (Action::Update, "its last write failed")
        }
        _ if has(DifferenceKind::Incomparable) => {
            (Action::Unchanged, "no change can be seen, but some values cannot be compared")
        }
        Current::Live(_) => (Action::Unchanged, "it is as the template says"),
        Current::Unreadable => (
            Action::Unchanged,
            "it cannot be read; compared with the last template, it is the same",
        ),
        Current::Offline(_) => (Action::Unchanged, "the same as in the older template"),
    }
}

fn warn_of_unnamed_removals(old: Option<&Outline>, new: &Outline, draft: &mut Draft) {
    let mut unnamed =
        old.iter().flat_map(|old| &old.resources).filter(|old| old.id.known().is_none()).peekable();
    if unnamed.peek().is_none() {
        return;
    }
    let declarations: HashSet<&str> =
        new.resources.iter().map(|declared| declared.declaration.as_str()).collect();
    draft.warnings.extend(
        unnamed.filter(|old| !declarations.contains(old.declaration.as_str())).map(unnamed_removal),
    );
}

pub(crate) fn unnamed_removal(old: &Declared) -> Warning {
    let message = format!(
        "The older template has a {} whose name cannot be worked out here. It is deleted only if \
         a record or a deployment's operations name it.",
        old.resource_type
    );
    Warning { source: Some(old.source.clone()), ..Warning::new("unnamed-removal", message) }
}

fn plan_reads(situation: &Situation, kept: &Kept, draft: &mut Draft) {
    let mut listed: HashSet<ResourceId> = HashSet::new();
    let read = |id: &ResourceId, reason: &str| {
        Change::new(ChangeId::Known(id.clone()), id.resource_type(), Action::Read, reason)
    };
    for (index, subject) in situation.subjects.iter().enumerate() {
        let Some(outline) = subject.new else { continue };
        for reference in &outline.references {
            let Some(id) = reference.id.as_ref().filter(|id| !kept.declared.contains_key(id))
            else {
                continue;
            };
            if !listed.insert(id.clone()) {
                continue;
            }
            let mut change = read(id, "only referenced; it is never changed or deleted");
            let comes_with_parent =
                id.ancestors().any(|ancestor| kept.declared.contains_key(&ancestor));
            match situation
                .live
                .filter(|_| !comes_with_parent)
                .map(|live| live.resource(id, reference.api_version.as_deref()))
            {
                Some(Seen::Absent) => {
                    change.warnings.push(Warning::new("reference-absent", "It does not exist."))
                }
                Some(Seen::Failed(cause)) => change
                    .warnings
                    .push(Warning::new("read-failed", format!("It could not be read: {cause}"))),
                _ => {}
            }
            let (module, source) =
                (outline.modules[reference.module].path.clone(), Some(reference.source.clone()));
            draft.changes.push(Change {
                workload: index,
                module,
                source,
                api_version: reference.api_version.clone(),
                ..change
            });
        }
    }
    for (id, index, position) in &kept.mentions {
        let is_part = id.ancestors().any(|ancestor| {
            ancestor.scope_kind().is_none() && kept.declared.contains_key(&ancestor)
        });
        let is_resource = id.resource_group().is_some()
            && id.scope_kind().is_none()
            && !id.key().contains("/microsoft.authorization/");
        let owned = draft.records.iter().any(|record| record.entries.contains_key(id));
        if is_resource && !is_part && !owned && listed.insert(id.clone()) {
            let declared =
                situation.subjects[*index].new.map(|outline| &outline.resources[*position]);
            let reason = format!(
                "{}; it is never changed or deleted",
                kept.reason(id).unwrap_or("only referenced")
            );
            draft.changes.push(Change {
                workload: *index,
                source: declared.map(|found| found.source.clone()),
                ..read(id, &reason)
            });
        }
    }
}

/// What of a resource's live body will still hold after this update. The rest is known only
/// afterwards.
pub fn lasting_part(live: &Value, change: &Change) -> Value {
    let touched = |path: &str| {
        let overlaps = |other: &str| {
            other.to_lowercase().starts_with(&path.to_lowercase())
                || covered(path, &[other.to_owned()])
        };
        change.diff.iter().any(|difference| difference.kind.is_real() && overlaps(&difference.path))
    };
    let mut real = change.diff.iter().filter(|difference| difference.kind.is_real()).peekable();
    let only_tags =
        real.peek().is_some() && real.all(|difference| difference.path.starts_with("tags"));
    let set_by_template =
        |path: &str| change.body.as_ref().is_some_and(|body| !at(body, path).is_null());
    let lasts = |path: &str| {
        !touched(path)
            && (only_tags || covered(path, &types::common().stable) || set_by_template(path))
    };
    let unknown = json!({"$unknown": format!("{} changes in this plan, so it is known after deployment", change.id.name())});
    let mut body = live.clone();
    for (key, value) in body.as_object_mut().into_iter().flatten() {
        match value {
            Value::Object(properties) if key == "properties" => {
                let changing =
                    properties.iter_mut().filter(|(name, _)| !lasts(&format!("properties.{name}")));
                changing.for_each(|(_, property)| *property = unknown.clone());
            }
            _ if !lasts(key) => *value = unknown.clone(),
            _ => {}
        }
    }
    body
}
