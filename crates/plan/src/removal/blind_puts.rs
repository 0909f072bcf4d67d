//! A PUT that replaces a list of inline children, where the plan cannot see that list.
//!
//! Either the parent could not be read, or its name is not known yet. The deployment itself would
//! delete whatever the new list lacks, so no later look can hold that back.

use armplan_format::Decision;
use armplan_reason::{Stop, Unread, Unseen};
use armplan_resource::types::{self, Inline};
use armplan_resource::{ResourceId, ScopeKind};
use serde_json::Value;

use super::Removals;
use super::inline::{InlineList, replaces_list};
use crate::body::children_in;
use crate::live::identified;
use crate::{Declared, Live, Read, Seen};

impl Removals<'_> {
    pub(super) fn stop_blind_puts(&mut self, live: &Live) {
        for (index, workload) in self.question.workloads.iter().enumerate() {
            let declared = workload.wanted.iter().flat_map(|outline| &outline.resources);
            for declared in declared.filter(|it| it.managed && !it.only_if_absent) {
                let rules = types::inline_of(&declared.resource_type).iter();
                for rule in
                    rules.filter(|it| replaces_list(it, &declared.body, &declared.api_version))
                {
                    let unseen = match declared.id.known() {
                        Some(id) => self.unread(live, id, declared),
                        None => self.unnamed(live, declared, rule, &workload.scope),
                    };
                    let stop = |why| Stop::PutUnseen { property: rule.property.clone(), why };
                    self.draft.workloads[index].stops_if_deployed.extend(unseen.map(stop));
                }
            }
        }
    }

    fn unread(&self, live: &Live, id: &ResourceId, declared: &Declared) -> Option<Unseen> {
        let Seen::Failed(cause) = live.resource(id, Some(&declared.api_version)) else {
            return None;
        };
        let unseen = Unseen::Parent { id: id.clone(), cause: cause.clone() };
        (!self.question.decided(Decision::Include, id)).then_some(unseen)
    }

    /// Looks at every resource that the declared one could turn out to be.
    fn unnamed(
        &self,
        live: &Live,
        declared: &Declared,
        rule: &Inline,
        own_scope: &ResourceId,
    ) -> Option<Unseen> {
        let shown = declared.pattern.scope();
        let scope = shown.filter(|it| it.scope_kind() != Some(ScopeKind::ManagementGroup));
        let scope = scope.or_else(|| own_scope.subscription_id())?;
        let suffix = format!("/providers/{}", declared.resource_type);
        let siblings = match live.list(&Read::list(&scope, &suffix, &declared.api_version)) {
            Ok(siblings) => siblings,
            Err(cause) => return Some(Unseen::Siblings { scope, cause: Unread::clone(cause) }),
        };
        let mut possible = identified(siblings).filter(|(id, _)| {
            declared.pattern.could_be(id)
                && !self.kept.declares(id)
                && !self.question.decided(Decision::Include, id)
        });
        possible.find_map(|(parent, body)| {
            let child = self.child_at_risk(&parent, body, rule)?;
            Some(Unseen::Name { parent, child })
        })
    }

    /// A child of an existing resource that none of its possible declarations would keep. Where one
    /// keeps them all, that is taken to be the resource's own.
    fn child_at_risk(
        &self,
        parent: &ResourceId,
        body: &Value,
        rule: &Inline,
    ) -> Option<ResourceId> {
        let is_written_again = |child: &ResourceId| {
            let is_declared = self.kept.declares(child)
                || self.kept.unnamed.iter().any(|pattern| pattern.could_be(child));
            is_declared && !self.is_protected(child) && !self.question.consents.no_delete
        };
        let unnamed = self.question.wanted().flat_map(|(_, outline)| outline.unnamed());
        let dropped_by = unnamed.filter(|it| it.pattern.could_be(parent)).map(|declared| {
            let listed = InlineList::of(&declared.body, &rule.property);
            children_in(body, parent, &rule.property)
                .map(|(child, _)| child)
                .find(|child| !listed.has(child.name()) && !is_written_again(child))
        });
        dropped_by.collect::<Option<Vec<_>>>()?.pop()
    }
}
