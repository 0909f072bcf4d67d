//! The deletes of a plan, as its confirmation lists them.

use armplan_format::{Action, Change, How, Maker, Plan};
use armplan_resource::ResourceId;

/// All that a run of a plan may delete. That includes a delete which only waits for the deployment
/// to settle it.
#[derive(Default)]
pub struct Deletes<'a> {
    /// Those that lose data, in the plan's order.
    pub with_data: Vec<&'a Change>,
    /// The others, in the plan's order.
    pub without_data: Vec<&'a Change>,
    /// What someone else made, and goes along with one of them. Each is listed once.
    pub included: Vec<&'a ResourceId>,
    /// How many more were found gone, and are only forgotten.
    pub already_gone: usize,
}

impl<'a> Deletes<'a> {
    /// Sorts the plan's deletes. Those that are held or blocked are left out.
    pub fn of(plan: &'a Plan) -> Self {
        let mut deletes = Self::default();
        for change in plan.changes.iter().filter(|change| change.action == Action::Delete) {
            if change.how() == How::AlreadyGone {
                deletes.already_gone += 1;
                continue;
            }
            if !change.runs() {
                continue;
            }
            for content in change.removal.iter().flat_map(|removal| &removal.takes_along) {
                let is_others = matches!(content.maker, Maker::Included | Maker::Foreign);
                if is_others && !deletes.included.contains(&&content.id) {
                    deletes.included.push(&content.id);
                }
            }
            if change.removal.as_ref().is_some_and(|removal| removal.holds_data) {
                deletes.with_data.push(change);
            } else {
                deletes.without_data.push(change);
            }
        }
        deletes
    }

    /// How many resources may be deleted.
    pub fn total(&self) -> usize {
        self.with_data.len() + self.without_data.len()
    }
}

#[cfg(test)]
mod tests {
    use armplan_format::{Blocker, BlockerKind, Content, Removal};

    use super::*;
    use crate::model::tests::sample::{change, id, plan};

    #[test]
    fn all_that_may_go_is_listed_and_nothing_else() {
        let delete = |name, removal, blocked_by: &[BlockerKind]| {
            let blocker = |kind| serde_json::json!({"kind": kind, "message": ""});
            let blockers: Vec<Blocker> =
                serde_json::from_value(blocked_by.iter().map(blocker).collect()).unwrap();
            Change { removal: Some(removal), blockers, ..change(name, Action::Delete, &[], &[]) }
        };
        let plan = plan(vec![
            delete("disk", Removal { holds_data: true, ..Removal::default() }, &[]),
            delete("unsettled", Removal::default(), &[BlockerKind::Unsettled]),
            delete("locked", Removal::default(), &[BlockerKind::Lock]),
            delete("gone", Removal { how: How::AlreadyGone, ..Removal::default() }, &[]),
            change("new", Action::Create, &[], &[]),
        ]);
        let deletes = Deletes::of(&plan);
        assert_eq!(deletes.with_data, [&plan.changes[0]]);
        assert_eq!(deletes.without_data, [&plan.changes[1]]);
        assert_eq!(deletes.already_gone, 1);
    }

    #[test]
    fn what_someone_else_made_is_named() {
        let takes_along = vec![
            Content { id: id("master"), maker: Maker::Azure },
            Content { id: id("payroll"), maker: Maker::Included },
        ];
        let removal = Some(Removal { takes_along, ..Removal::default() });
        let plan = plan(vec![Change { removal, ..change("server", Action::Delete, &[], &[]) }]);
        assert_eq!(Deletes::of(&plan).included, [&id("payroll")]);
    }
}
