//! All that a delete takes along, and who made it.

use std::collections::{BTreeSet, HashSet};

use armplan_resource::{ResourceId, STACKS_VERSION, ScopeKind, at, field, types};
use serde_json::Value;

use super::Removals;
use super::inline::listed_names;
use crate::live::{identified, list_of, members_of};
use crate::{
    Action, Answer, Blocker, BlockerKind, Content, Decision, How, Live, Maker, Query, Release,
    Seen, Wanted,
};

const DIAGNOSTIC_SETTINGS: (&str, &str) =
    ("/providers/Microsoft.Insights/diagnosticSettings", "2021-05-01-preview");
const NAMES_SHOWN: usize = 5;

impl Removals<'_> {
    pub(super) fn list_contents(&mut self, live: &Live) {
        let mut listed: HashSet<ResourceId> = self
            .rows
            .iter()
            .flat_map(|row| &row.removal.takes_along)
            .map(|content| content.id.clone())
            .collect();
        for index in
            (0..self.rows.len()).filter(|&index| self.rows[index].deletes()).collect::<Vec<_>>()
        {
            self.list_children(live, index, &mut listed);
        }
        self.list_assignments(live, &mut listed);
    }

    pub(super) fn check_contents(&mut self) {
        self.add_detached();
        self.block_on_protected();
        (0..self.rows.len()).for_each(|index| self.block_on_foreign(index));
    }

    fn list_children(&mut self, live: &Live, index: usize, listed: &mut HashSet<ResourceId>) {
        if self.rows[index].removal.how == How::WithParent
            && self.rows[index].knowledge.can_delete == Some(false)
        {
            return;
        }
        // What an included resource holds is included with it, and is shown too.
        let mut holders = vec![(self.rows[index].id.clone(), false)];
        while let Some((holder, included)) = holders.pop() {
            let lists: Vec<Wanted> = match holder.scope_kind() {
                Some(kind) => lists_of_scope(&holder, kind),
                None => {
                    let collections = self.collections(live, &holder);
                    collections
                        .iter()
                        .map(|(suffix, version)| list_of(&holder, suffix, version))
                        .collect()
                }
            };
            for list in lists {
                let answer = live.items(&list);
                if answer.is_ok() && !included {
                    self.draft.inventory.entry(holder.clone()).or_default().push(list);
                }
                let items = answer.unwrap_or_else(|cause| self.hold_unlisted(index, cause));
                for (id, item) in identified(items).filter(|(id, _)| holder.contains(id)) {
                    if self.by_id.contains_key(&id)
                        || self.holder(&id) != Some(index)
                        || !listed.insert(id.clone())
                    {
                        continue;
                    }
                    let maker =
                        if included { Maker::Included } else { self.maker(live, index, &id, item) };
                    holders.extend((maker == Maker::Included).then(|| (id.clone(), true)));
                    self.rows[index].removal.takes_along.push(Content { id, maker });
                }
            }
        }
    }

    /// The lists that show a resource's children and diagnostic settings, with their api-versions.
    fn collections(&self, live: &Live, id: &ResourceId) -> BTreeSet<(String, String)> {
        let resource_type = id.resource_type();
        let mut lists = BTreeSet::new();
        if id.full_name() == id.name()
            && id.parent().is_some_and(|parent| {
                parent.resource_group().is_some() && parent.scope_kind().is_some()
            })
            && !resource_type.to_lowercase().starts_with("microsoft.authorization/")
        {
            lists.insert((DIAGNOSTIC_SETTINGS.0.into(), DIAGNOSTIC_SETTINGS.1.into()));
        }
        if let Some(known) = types::collections(&resource_type) {
            lists.extend(
                known.iter().map(|list| (list.suffix.clone(), list.api_version.to_owned())),
            );
            return lists;
        }
        // For a type that is not listed, ask its provider, and look beside the children that we
        // know of.
        let Some((namespace, own)) = resource_type.split_once('/') else { return lists };
        let query = Query::Provider(
            id.subscription_id().unwrap_or_else(ResourceId::tenant),
            namespace.to_lowercase(),
        );
        if let Some(Answer::Found(listing)) = live.ask(query, None) {
            for entry in listing["resourceTypes"].as_array().into_iter().flatten() {
                let child =
                    entry["resourceType"].as_str().and_then(|listed| listed.rsplit_once('/'));
                if let (Some((_, child)), Some(version)) = (
                    child.filter(|(parent, _)| parent.eq_ignore_ascii_case(own)),
                    entry["apiVersions"][0].as_str(),
                ) {
                    lists.insert((format!("/{child}"), version.to_owned()));
                }
            }
        }
        let children = self
            .rows
            .iter()
            .filter(|row| id.contains(&row.id) && row.id.parent().as_ref() == Some(id));
        let list_beside = |row: &super::Row| {
            Some((
                row.id.as_str().get(id.as_str().len()..)?.rsplit_once('/')?.0.to_owned(),
                row.entry.api_version.clone()?,
            ))
        };
        lists.extend(children.filter_map(list_beside));
        lists
    }

    /// Role and policy assignments go with what they are on. One list for each scope shows them
    /// all.
    fn list_assignments(&mut self, live: &Live, listed: &mut HashSet<ResourceId>) {
        let holds_assignments =
            |row: &super::Row| row.deletes() && !row.id.key().contains("/microsoft.authorization/");
        let holders: Vec<usize> =
            (0..self.rows.len()).filter(|&index| holds_assignments(&self.rows[index])).collect();
        let scopes: BTreeSet<ResourceId> =
            holders.iter().map(|&index| self.rows[index].id.scope()).collect();
        for (scope, kind) in scopes
            .iter()
            .flat_map(|scope| [(scope, "roleAssignments"), (scope, "policyAssignments")])
        {
            let items = live.authorization(scope, kind).unwrap_or_else(|cause| {
                let in_scope =
                    holders.iter().filter(|&&index| self.rows[index].id.scope() == *scope).copied();
                in_scope
                    .collect::<Vec<_>>()
                    .into_iter()
                    .fold(&[], |_, index| self.hold_unlisted(index, cause))
            });
            for (id, item) in identified(items) {
                if let Some(index) = self
                    .holder(&id)
                    .filter(|_| !self.by_id.contains_key(&id) && listed.insert(id.clone()))
                {
                    let maker = self.maker(live, index, &id, item);
                    self.rows[index].removal.takes_along.push(Content { id, maker });
                }
            }
        }
    }

    fn hold_unlisted(&mut self, index: usize, cause: &str) -> &'static [Value] {
        let id = self.rows[index].id.clone();
        let said = self.rows[index]
            .change
            .blockers
            .iter()
            .any(|blocker| blocker.kind == BlockerKind::Unreadable);
        if !said && !self.situation.decided(Decision::Include, &id) {
            let message = format!(
                "What it holds could not be listed: {cause}. Include it to delete it with \
                 whatever it holds."
            );
            self.rows[index].block(
                Blocker::new(BlockerKind::Unreadable, message).lifted_by(Decision::Include, &id),
            );
        }
        &[]
    }

    fn maker(&self, live: &Live, index: usize, id: &ResourceId, item: &Value) -> Maker {
        let (rules, holder) = (types::of(id).rules, &self.rows[index]);
        let for_a_delete = |value: &Value| {
            ResourceId::from_json(value).is_some_and(|owner| self.deleting(&owner).is_some())
        };
        let made_for_a_delete = rules.made_for.as_ref().is_some_and(|path| match (item.get("properties"), id) {
            (Some(_), _) => for_a_delete(at(item, path)),
            (None, id) => matches!(live.resource(id, None), Seen::Present(body) if for_a_delete(at(body, path))),
        });
        // A disk is also "managed by" whichever machine someone has attached it to.
        if rules.is_azure_made(id.name())
            || made_for_a_delete
            || (!rules.holds_data && for_a_delete(field(item, "managedBy")))
        {
            return Maker::Azure;
        }
        let property = id.as_str().rsplit('/').nth(1).unwrap_or("");
        let inline = match (holder.entry.body.as_deref(), holder.live_body()) {
            (Some(body), _) => listed_names(body, property).0.contains(&id.name().to_lowercase()),
            // With no template to look at, what a PUT of the parent replaces counts as part of it.
            (None, Some(body)) => {
                let injected = crate::marks::covered(
                    &format!("properties.{property}"),
                    &holder.knowledge.rules.injected,
                );
                !injected && listed_names(body, property).0.contains(&id.name().to_lowercase())
            }
            (None, None) => false,
        };
        let released = self.draft.records.iter().find_map(|record| record.released.get(id));
        match released {
            _ if self.situation.decided(Decision::Include, id) => Maker::Included,
            Some(Release::Undeletable) => Maker::Workload,
            None if inline && id.parent().as_ref() == Some(&holder.id) => Maker::Workload,
            _ => Maker::Foreign,
        }
    }

    /// What this plan detaches, or an earlier one did, would go all the same if what holds it is
    /// deleted.
    fn add_detached(&mut self) {
        for index in 0..self.rows.len() {
            let id = self.rows[index].id.clone();
            let Some(holder) =
                self.holder(&id).filter(|_| self.rows[index].change.action == Action::Detach)
            else {
                continue;
            };
            if self.situation.decided(Decision::Detach, &id) {
                let message = format!(
                    "It holds {}, which you chose to detach and so to keep.",
                    id.full_name()
                );
                self.rows[holder].block(Blocker::new(BlockerKind::InUse, message).naming([id]));
            } else if self.situation.decided(Decision::Include, &id) && !self.is_protected(&id) {
                let row = &mut self.rows[index];
                (row.change.action, row.removal.how) = (Action::Delete, How::WithParent);
                row.change.reason = "you included it in the delete of what holds it".into();
            } else if !self.is_protected(&id) {
                self.rows[holder].removal.takes_along.push(Content { id, maker: Maker::Foreign });
            }
        }
    }

    fn block_on_protected(&mut self) {
        let protected: Vec<ResourceId> =
            self.draft.records.iter().flat_map(|record| &record.protected).cloned().collect();
        for id in protected {
            let Some(holder) = self.holder(&id) else { continue };
            if !self
                .situation
                .live
                .is_some_and(|live| matches!(live.resource(&id, None), Seen::Absent))
            {
                let message = format!("It holds {}, which is protected.", id.full_name());
                self.rows[holder].block(
                    Blocker::new(BlockerKind::Protected, message)
                        .lifted_by(Decision::Unprotect, &id),
                );
            }
        }
    }

    fn block_on_foreign(&mut self, index: usize) {
        let row = &mut self.rows[index];
        let along = &row.removal.takes_along;
        row.removal.holds_data |=
            along.iter().any(|content| types::of(&content.id).rules.holds_data);
        let ids: Vec<ResourceId> = along
            .iter()
            .filter(|found| found.maker == Maker::Foreign)
            .map(|found| found.id.clone())
            .collect();
        if !ids.is_empty() {
            let mut names: Vec<String> =
                ids.iter().take(NAMES_SHOWN).map(ResourceId::full_name).collect();
            names.extend(
                (ids.len() > NAMES_SHOWN).then(|| format!("{} more", ids.len() - NAMES_SHOWN)),
            );
            let message =
                format!("It would take along what someone else made: {}.", names.join(", "));
            row.block(Blocker {
                remedy: Some(Decision::Include),
                remedies: vec![crate::Remedy::Decide {
                    decision: Decision::Include,
                    ids: ids.clone(),
                }],
                ..Blocker::new(BlockerKind::ForeignContents, message).naming(ids)
            });
        }
    }
}

/// Azure itself refuses to delete a management group that has subscriptions or other groups in it.
fn lists_of_scope(scope: &ResourceId, kind: ScopeKind) -> Vec<Wanted> {
    let stacks = list_of(scope, "/providers/Microsoft.Resources/deploymentStacks", STACKS_VERSION);
    // Without a filter these lists hold thousands of built-in definitions.
    let own = |kind: &str, filter, version: &str| {
        let suffix = format!("/providers/Microsoft.Authorization/{kind}");
        (Query::List(scope.clone(), suffix, Some(("$filter", filter))), Some(version.into()))
    };
    match kind {
        ScopeKind::ResourceGroup => vec![members_of(scope), stacks],
        ScopeKind::ManagementGroup => vec![
            own("policyDefinitions", "atExactScope()", "2023-04-01"),
            own("policySetDefinitions", "atExactScope()", "2023-04-01"),
            stacks,
        ],
        ScopeKind::Subscription | ScopeKind::Tenant => Vec::new(),
    }
}
