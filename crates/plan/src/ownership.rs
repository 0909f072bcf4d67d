//! Brings records in line with the user's decisions and with Azure, and notes what a deployment is
//! about to write.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use armplan_resource::ResourceId;

use serde_json::Value;

use crate::diff::echo;
use crate::kept::Kept;
use crate::{
    Decision, Declared, Draft, Echo, Entry, Live, Origin, Outline, Pending, Record, Seen, Situation,
};

pub(crate) fn appraise(situation: &Situation, kept: &Kept, draft: &mut Draft) {
    let decisions = &situation.request.consents.decisions;
    for record in &mut draft.records {
        record.protected.retain(|id| !decisions.has(Decision::Unprotect, id));
        record.protected.extend(decisions.ids(Decision::Protect).iter().cloned());
    }
    if situation.subjects.len() > 1 {
        hand_over(situation, kept, draft);
    }
    for (subject, record) in situation.subjects.iter().zip(&mut draft.records) {
        // What evidence names and the template only references was never the workload's.
        let template = subject.new.or(subject.old);
        let declared = declared_ids(template);
        let references = template
            .iter()
            .flat_map(|outline| &outline.references)
            .filter_map(|found| found.id.as_ref());
        for id in references.filter(|id| !declared.contains(id)) {
            match record.entries.get_mut(id) {
                Some(entry) if !entry.confirmed => drop(record.entries.remove(id)),
                Some(entry) => {
                    entry.disowned =
                        Some("the template came to reference it as an existing resource".into())
                }
                None => {}
            }
        }
    }
}

pub(crate) fn drop_outdated(live: &Live, kept: &Kept, draft: &mut Draft) {
    for record in &mut draft.records {
        record.entries.retain(|id, entry| still_stands(live, kept, id, entry));
    }
}

fn declared_ids(outline: Option<&Outline>) -> HashSet<&ResourceId> {
    outline
        .iter()
        .flat_map(|outline| &outline.resources)
        .filter_map(|declared| declared.id.known())
        .collect()
}

/// A resource that has moved to another workload's template takes its entry along.
fn hand_over(situation: &Situation, kept: &Kept, draft: &mut Draft) {
    for (from, subject) in situation.subjects.iter().enumerate() {
        let still_declared = declared_ids(subject.new);
        for (id, entry) in
            subject.record.entries.iter().filter(|(id, _)| !still_declared.contains(id))
        {
            if let Some(&to) = kept.declared.get(id) {
                let file = situation.subjects[to].file.map(str::to_owned);
                draft.records[to]
                    .entries
                    .entry(id.clone())
                    .or_insert_with(|| Entry { file, ..entry.clone() });
                draft.moved.push((from, id.clone()));
            }
        }
    }
}

/// Whether the entry still describes what is in Azure. One that does not makes way for a fresh one.
fn still_stands(live: &Live, kept: &Kept, id: &ResourceId, entry: &mut Entry) -> bool {
    let declared = kept.declared.contains_key(id);
    if let Seen::Absent = live.resource(id, entry.api_version.as_deref()) {
        let may_be_written = declared || kept.unnamed.iter().any(|pattern| pattern.could_be(id));
        // Otherwise the plan shows it once, as already gone.
        return !(may_be_written || entry.intended || entry.transient || kept.reason(id).is_some());
    }
    let created = live.created_at(id);
    if entry.written_at.is_some_and(|written| live.no_older_than(id) > Some(written)) {
        entry.disowned = Some(
            "someone has deleted it and made it again since the workload last wrote it".into(),
        );
        entry.origin = Origin::Adopted;
        return !declared;
    }
    if let (Origin::Unknown, Some(created), Some(since)) = (entry.origin, created, entry.since) {
        if created < since {
            entry.origin = Origin::Adopted;
        } else if entry.evidence.is_none() && entry.doubt.is_none() {
            entry.origin = Origin::Created;
        }
    }
    true
}

pub(crate) fn intend(situation: &Situation, live: &Live, draft: &mut Draft) {
    for (index, (subject, record)) in situation.subjects.iter().zip(&mut draft.records).enumerate()
    {
        if let (Some(outline), true) = (subject.new, draft.deploys[index]) {
            let deployment = subject
                .workload
                .scope
                .resource("Microsoft.Resources/deployments", &subject.workload.deployment);
            // The planner has already refused a name that makes no id.
            record.pending = deployment.ok().map(|deployment| Pending {
                deployment,
                run: String::new(),
                file: subject.file.map(str::to_owned),
                unnamed: Vec::new(),
            });
            intend_outline(live, outline, subject.file, record);
        }
    }
    for change in &draft.changes {
        let entry =
            change.id.known().and_then(|id| draft.records[change.workload].entries.get_mut(id));
        if let (Some(entry), Some(body), true) =
            (entry, &change.body, draft.deploys[change.workload])
        {
            // Of a resource that is written twice, the change has the body that is written last.
            if change.address.is_some() && entry.body.as_ref() != Some(body) {
                entry.next_body = Some(body.clone());
            }
        }
    }
}

fn intend_outline(live: &Live, outline: &Outline, file: Option<&str>, record: &mut Record) {
    record.note_modules(outline);
    for declared in outline.resources.iter().filter(|declared| declared.managed) {
        let Some(id) = declared.id.known() else {
            let mut entry = Entry { body: Some(declared.body.clone()), ..Entry::default() };
            entry.describe(outline, declared, file);
            record.pending.iter_mut().for_each(|pending| {
                pending.unnamed.push((declared.pattern.clone(), entry.clone()))
            });
            continue;
        };
        let entry = record.entries.entry(id.clone()).or_insert_with(|| {
            let (origin, doubt) = match live.resource(id, Some(&declared.api_version)) {
                Seen::Absent => (Origin::Created, None),
                Seen::Present(_) => (Origin::Adopted, None),
                Seen::NoRead | Seen::Failed(_) => (
                    Origin::Unknown,
                    Some("it could not be read before the workload first wrote it".into()),
                ),
            };
            Entry { origin, doubt, intended: true, ..Entry::default() }
        });
        if entry.intended && entry.doubt.is_some() {
            entry.origin = entry.origin.max(Origin::Unknown);
        }
        (entry.disowned, entry.transient) = (None, false);
        entry.describe(outline, declared, file);
    }
}

/// What a resource came to, read right after its deployment.
pub struct Settled {
    pub workload: usize,
    pub id: ResourceId,
    /// With the values that were unknown before the deployment.
    pub body: Rc<Value>,
    pub echo: Option<Echo>,
}

/// Takes a draft that was made after the deployments.
pub fn settle(situation: &Situation, draft: &Draft) -> Vec<Settled> {
    let outlines = situation
        .subjects
        .iter()
        .enumerate()
        .filter_map(|(index, subject)| Some((index, subject.new?)));
    let by_address: HashMap<(usize, &str), &Declared> = outlines
        .flat_map(|(index, outline)| {
            outline
                .resources
                .iter()
                .map(move |declared| ((index, declared.address.as_str()), declared))
        })
        .collect();
    let settled = |change: &crate::Change| {
        let (id, declared) =
            (change.id.known()?, by_address.get(&(change.workload, change.address.as_deref()?))?);
        let echo = match situation.live?.resource(id, None) {
            Seen::Present(read) => Some(echo(id, &declared.body, declared.revealed.as_ref(), read)),
            _ => None,
        };
        Some(Settled {
            workload: change.workload,
            id: id.clone(),
            body: declared.body.clone(),
            echo,
        })
    };
    draft.changes.iter().filter_map(settled).collect()
}
