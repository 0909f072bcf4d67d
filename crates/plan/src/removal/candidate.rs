//! One resource that leaves its workload, while its fate is worked out.

use armplan_format::{Action, BlockerKind, Content, Decision, How};
use armplan_reason::{Basis, Blocker, Departure, Detached, Fate, Reason, RemovalNote, Warning};
use armplan_resource::ResourceId;
use armplan_resource::types::{self, Knowledge};
use armplan_syntax::Location;
use serde_json::Value;

use crate::{Change, Entry, Live, Removal, Seen};

/// It begins as a plain delete. The fields from `how` on are those of `Removal`.
pub(super) struct Candidate<'a> {
    pub id: ResourceId,
    /// An index into the draft's workloads.
    pub workload: usize,
    /// The default one for what is in no record.
    pub entry: Entry,
    pub knowledge: Knowledge,
    /// How reading it went. There is no read offline.
    pub seen: Option<Seen<'a>>,
    pub source: Option<Location>,
    pub departure: Departure,
    /// What the template now has in its place.
    pub successor: Option<ResourceId>,
    pub action: Action,
    pub reason: Reason,
    pub warnings: Vec<Warning>,

    pub how: How,
    pub basis: Basis,
    pub blockers: Vec<Blocker>,
    pub holds_data: bool,
    pub purge: bool,
    pub takes_along: Vec<Content>,
    pub notes: Vec<RemovalNote>,
    pub offers: Vec<Decision>,
}

impl<'a> Candidate<'a> {
    pub fn new(
        live: Option<&'a Live>,
        id: &ResourceId,
        workload: usize,
        entry: Entry,
        departure: Departure,
        basis: Basis,
    ) -> Self {
        let knowledge = types::of(id);
        Self {
            id: id.clone(),
            workload,
            seen: live.map(|live| live.resource(id, entry.api_version.as_deref())),
            entry,
            knowledge,
            source: None,
            action: Action::Delete,
            reason: Reason::Leaves { departure: departure.clone(), fate: Fate::Deleted },
            departure,
            successor: None,
            warnings: Vec::new(),
            how: How::Request,
            basis,
            blockers: Vec::new(),
            holds_data: knowledge.rules.holds_data,
            purge: false,
            takes_along: Vec::new(),
            notes: Vec::new(),
            offers: Vec::new(),
        }
    }

    /// Whether it holds data, and is no group.
    pub fn is_store(&self) -> bool {
        self.holds_data && self.id.scope_kind().is_none()
    }

    /// Whether it is a delete of something that is there, held or not.
    pub fn deletes(&self) -> bool {
        self.action == Action::Delete && self.how != How::AlreadyGone
    }

    /// What it is a part of, as a database is of its server, from the nearest. What only extends a
    /// resource, such as a role assignment, is no part of that.
    pub fn wholes(&self) -> impl Iterator<Item = ResourceId> {
        let own_type = self.id.resource_type().to_lowercase();
        self.id.ancestors().filter(move |whole| {
            whole.scope_kind().is_none()
                && own_type.starts_with(&format!("{}/", whole.resource_type().to_lowercase()))
        })
    }

    /// Whether its delete would take the resource `id`, or data that lies in that.
    pub fn touches(&self, id: &ResourceId) -> bool {
        self.id.covers(id) || (self.holds_data && id.covers(&self.id))
    }

    /// Whether it is a delete with a DELETE request of its own, held or not.
    pub fn sends_request(&self) -> bool {
        self.deletes() && matches!(self.how, How::Request | How::First)
    }

    /// Whether it is a delete with nothing in its way but what the deployment settles.
    pub fn runs(&self) -> bool {
        self.action == Action::Delete
            && self.blockers.iter().all(|it| it.kind() == BlockerKind::Unsettled)
    }

    pub fn live_body(&self) -> Option<&'a Value> {
        match self.seen {
            Some(Seen::Present(body)) => Some(body),
            _ => None,
        }
    }

    pub fn block(&mut self, blocker: Blocker) {
        if !self.blockers.contains(&blocker) {
            self.blockers.push(blocker);
        }
    }

    pub fn set_fate(&mut self, fate: Fate) {
        (self.action, self.how) = match fate {
            Fate::Deleted => (Action::Delete, How::Request),
            Fate::AlreadyGone => (Action::Delete, How::AlreadyGone),
            Fate::GoesWith(_) => (Action::Delete, How::WithParent),
            Fate::Stays(_) => (Action::Detach, How::Request),
        };
        self.reason = Reason::Leaves { departure: self.departure.clone(), fate };
    }

    /// Makes it a detach, with the decisions that would change that.
    pub fn detach(&mut self, why: Detached, offers: &[Decision]) {
        self.set_fate(Fate::Stays(why));
        self.blockers.clear();
        self.offers = offers.to_vec();
    }

    pub fn into_change(self, after: Vec<usize>) -> Change {
        let removal = Removal {
            origin: self.entry.origin,
            since: self.entry.since,
            basis: self.basis,
            how: self.how,
            blockers: self.blockers,
            holds_data: self.holds_data,
            purge: self.purge,
            takes_along: self.takes_along,
            notes: self.notes,
            offers: self.offers,
        };
        Change {
            workload: self.workload,
            api_version: self.entry.api_version,
            module: self.entry.module,
            body: self.entry.body,
            source: self.source,
            warnings: self.warnings,
            after,
            removal: if self.action == Action::Read { None } else { Some(removal) },
            ..Change::of(&self.id, self.action, self.reason)
        }
    }
}
