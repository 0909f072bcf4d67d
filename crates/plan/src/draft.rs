//! A plan before it is put into words. The planner publishes it as an `armplan_format::Plan`.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_format::record::MadeFrom;
use armplan_format::{
    Action, BlockerKind, ChangeId, Content, Decision, DifferenceKind, How, Origin, PropertyPath,
};
use armplan_reason::{
    Basis, Blocker, DifferenceNote, OtherInput, Reason, RemovalNote, Stop, Warning,
};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde_json::Value;

use crate::{Entry, Read, Record, Reliance, Workload};

/// What `decide` answers.
pub struct Draft {
    /// False when part of the input could not be planned. Every delete is then held.
    pub complete: bool,
    /// One for each workload of the question, in its order.
    pub workloads: Vec<WorkloadPlan>,
    /// Those of all workloads, since a delete of one may have to wait for a delete of another.
    pub changes: Vec<Change>,
    /// Those that are about no single change.
    pub warnings: Vec<Warning>,
    /// Why an apply would refuse to start.
    pub stops: Vec<Stop>,
    pub content_lists: ContentLists,
}

/// For each delete, the lists that showed what it takes along. A run reads them again before a
/// delete that had to wait.
pub type ContentLists = HashMap<ResourceId, Vec<Read>>;

/// What a plan does with one workload, apart from its changes.
pub struct WorkloadPlan {
    /// The workload as the question had it.
    pub given: Rc<Workload>,
    /// The record to store before anything is changed.
    pub record: Record,
    /// Whether its template is submitted.
    pub deploys: bool,
    /// Its group is missing, and an earlier workload of the plan creates it.
    pub awaits_group: bool,
    /// Its group is missing, and the plan does nothing for it, so it needs no record.
    pub is_void: bool,
    /// Entries that leave its record once another workload's record has them.
    pub handed_over: Vec<ResourceId>,
    /// What its record can forget once a run has done all that is planned.
    pub outgrown: Reliance,
    /// The stops that count only if its template is submitted.
    pub(crate) stops_if_deployed: Vec<Stop>,
    /// The inputs in its record that are another project's or stage's, and how each differs.
    pub(crate) other_inputs: Vec<(Rc<MadeFrom>, OtherInput)>,
}

/// One resource, and what happens to it.
pub struct Change {
    pub id: ChangeId,
    pub resource_type: String,
    pub action: Action,
    pub reason: Reason,
    /// An index into the draft's workloads.
    pub workload: usize,
    pub api_version: Option<String>,
    /// Its condition is not known yet.
    pub maybe: bool,
    /// The names of the modules that it lies in, outermost first.
    pub module: Vec<String>,
    /// The declaration or, for a delete, the condition that is now false.
    pub source: Option<Location>,
    /// Its place in the expansion. Only what the template declares has one.
    pub address: Option<String>,
    /// What ARM will PUT or, for a delete, what it last did.
    pub body: Option<Rc<Value>>,
    pub diff: Vec<Difference>,
    pub warnings: Vec<Warning>,
    /// Indexes of the changes that must finish before this one starts.
    pub after: Vec<usize>,
    /// Present for a delete or a detach, and only for those.
    pub removal: Option<Removal>,
}

/// One place where a resource's body differs.
#[derive(Clone, Debug)]
pub struct Difference {
    pub path: PropertyPath,
    pub kind: DifferenceKind,
    /// What is there now, with anything that could be a secret hidden.
    pub before: Option<Value>,
    /// What the template sets.
    pub after: Option<Value>,
    pub note: Option<DifferenceNote>,
}

/// The details of a delete or a detach.
pub struct Removal {
    pub origin: Origin,
    /// As in `Entry`.
    pub since: Option<i64>,
    pub basis: Basis,
    pub how: How,
    /// What stands in the way of the delete.
    pub blockers: Vec<Blocker>,
    /// It, or something that goes with it, is of a type that holds data.
    pub holds_data: bool,
    /// Its soft-deleted remains are purged too.
    pub purge: bool,
    /// Everything that goes with it, apart from the plan's own deletes.
    pub takes_along: Vec<Content>,
    pub notes: Vec<RemovalNote>,
    /// The decisions that would change what happens to it.
    pub offers: Vec<Decision>,
}

impl Draft {
    /// The records of all the planned workloads.
    pub(crate) fn records(&self) -> impl Iterator<Item = &Record> {
        self.workloads.iter().map(|workload| &workload.record)
    }
}

impl WorkloadPlan {
    /// The other input that an entry of its record was made from, if it was.
    pub(crate) fn other_input_of(&self, entry: &Entry) -> Option<&OtherInput> {
        let made_from = entry.made_from.as_ref()?;
        self.other_inputs.iter().find(|(other, _)| other == made_from).map(|(_, how)| how)
    }

    /// Letting go of another stage's resource would take away that stage's claim to it.
    pub(crate) fn may_let_go_of(&self, entry: &Entry) -> bool {
        let is_shared =
            self.other_inputs.iter().any(|(it, _)| entry.shared_with.as_ref() == Some(it));
        self.other_input_of(entry).is_none() && !is_shared
    }
}

impl Change {
    pub(crate) fn new(id: ChangeId, resource_type: String, action: Action, reason: Reason) -> Self {
        Self {
            id,
            resource_type,
            action,
            reason,
            workload: 0,
            api_version: None,
            maybe: false,
            module: Vec::new(),
            source: None,
            address: None,
            body: None,
            diff: Vec::new(),
            warnings: Vec::new(),
            after: Vec::new(),
            removal: None,
        }
    }

    pub(crate) fn of(id: &ResourceId, action: Action, reason: Reason) -> Self {
        Self::new(ChangeId::Known(id.clone()), id.resource_type(), action, reason)
    }

    /// Whether the template declares it, so that every deployment writes it, changed or not.
    pub fn is_declared(&self) -> bool {
        self.address.is_some()
    }

    /// Whether it is a create or an update.
    pub fn is_write(&self) -> bool {
        matches!(self.action, Action::Create | Action::Update)
    }

    /// How many secrets in it the user has given, and Azure does not return.
    pub(crate) fn given_secrets_unread(&self) -> usize {
        let notes = self.diff.iter().flat_map(|difference| &difference.note);
        notes.filter(|note| **note == DifferenceNote::GivenSecretUnreadable).count()
    }

    /// Whether some of its values cannot be compared with Azure's.
    pub(crate) fn has_incomparable(&self) -> bool {
        self.diff.iter().any(|found| found.kind == DifferenceKind::Incomparable)
    }

    /// Whether this is a delete that an apply will attempt.
    pub fn runs(&self) -> bool {
        self.action == Action::Delete && self.removal.as_ref().is_some_and(Removal::is_clear)
    }
}

impl Removal {
    /// Whether nothing is in its way but what the deployment settles.
    pub(crate) fn is_clear(&self) -> bool {
        self.blockers.iter().all(|blocker| blocker.kind() == BlockerKind::Unsettled)
    }
}

impl Difference {
    /// As hosts get it, with its note in the words that `word` gives.
    pub fn worded(self, word: fn(&DifferenceNote) -> String) -> armplan_format::Difference {
        armplan_format::Difference {
            path: self.path.to_string(),
            segments: self.path,
            kind: self.kind,
            before: self.before,
            after: self.after,
            note: self.note.as_ref().map(word),
            note_code: self.note.as_ref().map(|note| <&str>::from(note).into()),
        }
    }
}
