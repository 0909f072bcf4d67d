//! From templates, records and what Azure has said, to the list of changes.

use std::collections::HashMap;

use armplan_format::Stop;
use armplan_resource::ResourceId;

use crate::kept::Kept;
use crate::{
    Action, Change, Decision, How, Live, Outline, Record, Request, Wanted, Warning, Workload,
};
use crate::{ownership, preflight, removal, writes};

pub struct Situation<'a> {
    pub request: &'a Request,
    pub subjects: &'a [Subject<'a>],
    /// Templates that are not planned, by path. What they declare or reference is kept.
    pub bystanders: &'a [(String, Outline)],
    /// What the user's templates of absent resources declare.
    pub absent: &'a [Outline],
    pub live: Option<&'a Live>,
}

/// A workload to plan.
pub struct Subject<'a> {
    pub workload: &'a Workload,
    /// What the record calls the entry file.
    pub file: Option<&'a str>,
    /// The same for an older template that the user gave.
    pub old_file: Option<&'a str>,
    /// What should exist.
    pub new: Option<&'a Outline>,
    /// An older template, or the one being destroyed.
    pub old: Option<&'a Outline>,
    /// With all the evidence admitted.
    pub record: &'a Record,
}

pub struct Draft {
    pub complete: bool,
    pub changes: Vec<Change>,
    pub warnings: Vec<Warning>,
    pub stops: Vec<Stop>,
    /// For each subject, whether its template is submitted.
    pub deploys: Vec<bool>,
    /// For each subject, the record to store before anything is changed.
    pub records: Vec<Record>,
    /// Entries that leave a subject's record once another's has them.
    pub moved: Vec<(usize, ResourceId)>,
    pub inventory: Inventory,
}

/// For each delete, the lists that showed what it takes along. A run reads them again before a
/// delete that had to wait.
pub type Inventory = HashMap<ResourceId, Vec<Wanted>>;

impl Situation<'_> {
    fn outlines(&self) -> impl Iterator<Item = &Outline> {
        let planned =
            self.subjects.iter().flat_map(|subject| subject.new.into_iter().chain(subject.old));
        planned.chain(self.absent)
    }

    pub(crate) fn decided(&self, decision: Decision, id: &ResourceId) -> bool {
        self.request.consents.decisions.has(decision, id)
    }
}

/// Kept apart from `decide_live`, so that a build which only plans offline carries none of that.
pub fn decide_offline(situation: &Situation) -> Draft {
    let kept = Kept::new(situation);
    let mut draft = begin(situation, &kept);
    writes::plan(situation, &kept, &mut draft);
    removal::plan_offline(situation, &kept, &mut draft);
    note_deploys(situation, &mut draft);
    preflight::check_offline(&mut draft);
    draft
}

/// `live` is the situation's own.
pub fn decide_live(situation: &Situation, live: &Live) -> Draft {
    let kept = Kept::new(situation);
    let mut draft = begin(situation, &kept);
    ownership::drop_outdated(live, &kept, &mut draft);
    writes::plan(situation, &kept, &mut draft);
    removal::plan_live(situation, live, &kept, &mut draft);
    note_deploys(situation, &mut draft);
    preflight::check_live(situation, live, &mut draft);
    ownership::intend(situation, live, &mut draft);
    draft
}

fn begin(situation: &Situation, kept: &Kept) -> Draft {
    let mut draft = Draft {
        complete: situation.outlines().all(Outline::is_complete)
            && !situation
                .request
                .inputs
                .notes
                .iter()
                .any(|note| note.code == armplan_format::WarningCode::Incomplete),
        changes: Vec::new(),
        warnings: situation
            .outlines()
            .flat_map(|outline| &outline.gaps)
            .chain(&situation.request.inputs.notes)
            .cloned()
            .collect(),
        stops: Vec::new(),
        deploys: Vec::new(),
        records: situation.subjects.iter().map(|subject| subject.record.clone()).collect(),
        moved: Vec::new(),
        inventory: Inventory::new(),
    };
    draft.warnings.dedup();
    ownership::appraise(situation, kept, &mut draft);
    draft
}

fn note_deploys(situation: &Situation, draft: &mut Draft) {
    draft.deploys =
        (0..situation.subjects.len()).map(|index| deploys(situation, index, draft)).collect();
}

fn deploys(situation: &Situation, index: usize, draft: &Draft) -> bool {
    let (subject, record) = (&situation.subjects[index], &draft.records[index]);
    let mut changes = draft.changes.iter().filter(|change| change.workload == index);
    let Some(new) = subject.new else {
        // A stack must let go of its resources before we delete them.
        let is_member = |change: &Change| change.id.known() != record.stack.as_ref();
        return record.stack.is_some() && changes.any(|change| change.runs() && is_member(change));
    };
    let unconfirmed = |id| record.entries.get(id).is_none_or(|entry| !entry.confirmed);
    situation.request.consents.deploy_anyway
        || !new.is_complete()
        || new
            .resources
            .iter()
            .any(|declared| declared.maybe || declared.id.known().is_none_or(unconfirmed))
        || changes.any(|change| match change.action {
            Action::Create | Action::Update => true,
            Action::Delete => change.runs() && change.how() != How::AlreadyGone,
            Action::Detach => record.stack.is_some(),
            Action::Read | Action::Unchanged => false,
        })
}
