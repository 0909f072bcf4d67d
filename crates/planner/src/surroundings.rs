//! What a template learns from outside its files and values: its groups' tags, its deployment's
//! name and location, how its target is spelt, and who deploys it.
//!
//! A stage may come from there alone. So where they differ from what the record notes, and
//! something leaves the template, that is evaluated once more with the earlier ones. What it would
//! then keep has not been removed by an edit.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_format::Request;
use armplan_format::record::{Surroundings, Tags};
use armplan_plan::{IfUnchanged, differs_only_by_build};
use armplan_reason::Surrounding;
use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_template::Observed;
use serde_json::{Map, Value};

use crate::Workspace;
use crate::blanking::may_hold_secret;
use crate::evaluated::Evaluated;
use crate::made_from::is_plain;
use crate::planned::PlannedWorkload;
use crate::secrets::overlaps_any;

/// What a record notes of them. `secrets` are left out, wherever they stand.
pub(crate) fn surroundings(
    template: &Evaluated,
    observed: &Observed,
    secrets: &[String],
) -> Surroundings {
    let target = &template.target;
    let own_group = target.scope(ScopeKind::ResourceGroup).ok();
    // The other workloads of the plan have read groups too.
    let is_deployed_to = |group: &ResourceId| {
        own_group.as_ref() == Some(group)
            || template.outline.named().any(|(id, _)| group.contains(id))
    };
    let groups = observed.resources.iter().filter(|(id, _)| {
        id.scope_kind() == Some(ScopeKind::ResourceGroup)
            && is_deployed_to(id)
            && !overlaps_any(id.name(), secrets)
    });
    Surroundings {
        deployment: target.name.clone().unwrap_or_default(),
        location: target.location.clone(),
        subscription: target.subscription.clone(),
        group: target.resource_group.clone(),
        group_tags: groups.map(|(id, body)| (id.clone(), open_tags(body, secrets))).collect(),
        deployer: observed.deployer.as_ref().and_then(|it| it["objectId"].as_str()).map(Into::into),
    }
}

fn open_tags(group: &Value, secrets: &[String]) -> Tags {
    let is_open =
        |text: &str| is_plain(text) && !may_hold_secret(text) && !overlaps_any(text, secrets);
    let tags = group["tags"].as_object().into_iter().flatten();
    let texts = tags.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())));
    texts.filter(|(key, text)| is_open(key) && is_open(text)).collect()
}

impl PlannedWorkload<'_> {
    /// Its template in each of the record's surroundings that differ from today's.
    pub fn in_earlier_surroundings(
        &self,
        (workspace, request): (&Workspace, &Request),
        observed: &Observed,
        secrets: &[String],
    ) -> Vec<Rc<IfUnchanged>> {
        let now = self.made_from.as_ref().and_then(|it| it.surroundings.as_ref());
        let (Some(template), Some(now)) = (self.wanted(), now) else { return Vec::new() };
        let inputs = self.record.entries.values().flat_map(|entry| &entry.made_from);
        let mut earlier: BTreeSet<_> = inputs.flat_map(|input| &input.surroundings).collect();
        earlier.remove(now);
        let evaluate = |then: &Surroundings| {
            // azd tells a template who deploys it through a parameter.
            let must_reload = template.loaded.given.azd.is_some() && then.deployer != now.deployer;
            let of_azd = then.deployer.as_ref().filter(|_| must_reload);
            let as_then = of_azd.map(|id| template.loaded.for_caller(workspace, request, id, None));
            let as_then = as_then.map(|loaded| Evaluated::new(loaded, template.target.clone()));
            if_unchanged(as_then.as_ref().unwrap_or(template), observed, then, now, secrets)
                .map(Rc::new)
        };
        earlier.into_iter().filter_map(evaluate).collect()
    }
}

/// There is none if nothing differs but a build number.
fn if_unchanged(
    template: &Evaluated,
    observed: &Observed,
    then: &Surroundings,
    now: &Surroundings,
    secrets: &[String],
) -> Option<IfUnchanged> {
    let (mut target, mut observed) = (template.target.clone(), observed.clone());
    let mut changed = restore_target(&mut target, then, now);
    for (group, earlier) in &then.group_tags {
        let Some(body) = observed.resources.get_mut(group) else { continue };
        // `now` lacks a group that nothing is deployed to any more.
        let present = open_tags(body, secrets);
        let Some(body) = body.as_object_mut() else { continue };
        let keys = restore_tags(body, earlier, &present).into_iter();
        changed.extend(keys.map(|key| Surrounding::GroupTag { group: group.clone(), key }));
    }
    if let Some(earlier) = then.deployer.as_ref().filter(|_| then.deployer != now.deployer) {
        observed.deployer.get_or_insert_default()["objectId"] = earlier.as_str().into();
        changed.push(Surrounding::Deployer { then: earlier.clone() });
    }
    if changed.is_empty() {
        return None;
    }
    Some(IfUnchanged { changed, outline: template.outline_for(&target, &observed)? })
}

/// Returns what it has changed.
fn restore_target(
    target: &mut Target,
    then: &Surroundings,
    now: &Surroundings,
) -> Vec<Surrounding> {
    let mut changed = Vec::new();
    if !differs_only_by_build(&then.deployment, &now.deployment) {
        target.name = Some(then.deployment.clone());
        changed.push(Surrounding::DeploymentName { then: then.deployment.clone() });
    }
    if let Some(location) = then.location.as_ref().filter(|_| then.location != now.location) {
        target.location = Some(location.clone());
        changed.push(Surrounding::Location { then: location.clone() });
    }
    changed.extend(restore_spelling(&mut target.subscription, then.subscription.as_ref()));
    changed.extend(restore_spelling(&mut target.resource_group, then.group.as_ref()));
    changed
}

/// Azure takes a name in any case, but `uniqueString` and comparisons do not.
fn restore_spelling(name: &mut Option<String>, then: Option<&String>) -> Option<Surrounding> {
    let (name, then) = name.as_mut().zip(then)?;
    if name == then || !name.eq_ignore_ascii_case(then) {
        return None;
    }
    name.clone_from(then);
    Some(Surrounding::Spelling { then: then.clone() })
}

/// Puts the `earlier` tags in the place of the `present` ones in a group's body, and returns the
/// keys that it has changed. Tags that a record does not note stay.
fn restore_tags(body: &mut Map<String, Value>, earlier: &Tags, present: &Tags) -> Vec<String> {
    let before = body.get("tags").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut tags = before.clone();
    tags.retain(|key, _| !present.contains_key(key));
    tags.extend(earlier.iter().map(|(key, text)| (key.clone(), text.as_str().into())));
    let keys: BTreeSet<&String> = earlier.keys().chain(present.keys()).collect();
    let changed = keys.into_iter().filter(|key| before.get(*key) != tags.get(*key));
    let changed = changed.cloned().collect();
    body.insert("tags".into(), tags.into());
    changed
}
