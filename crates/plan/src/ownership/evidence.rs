//! Takes into a record what an older template or another tool's deployment shows.

use std::collections::HashSet;

use armplan_reason::{Doubt, Grounds};
use armplan_resource::ResourceId;

use super::entry::lists_of_dependencies;
use crate::{Entry, Outline, Ownership, Record, Writes};

impl Record {
    /// Takes in a resource that some evidence names. What the record already knows outranks that.
    pub fn admit(&mut self, id: ResourceId, entry: Entry) {
        self.recognise(&id);
        self.admit_recognised(id, entry);
    }

    fn admit_recognised(&mut self, id: ResourceId, entry: Entry) {
        if self.released.contains_key(&id) {
            return;
        }
        match self.entries.get_mut(&id) {
            Some(known) if known.grounds.is_some() && !known.ownership.is_written() => {
                known.corroborate(entry);
            }
            Some(_) => {}
            None => {
                self.entries.insert(id, entry);
            }
        }
    }

    /// Takes a template as evidence. With a `doubt`, its resources are only supposed to be ours.
    pub fn admit_template(&mut self, outline: &Outline, grounds: &Grounds, doubt: Option<&Doubt>) {
        // Recognising takes a digest of each name, and few records need it.
        let has_sealed_ids = self.has_sealed_ids();
        for (id, declared) in outline.named().filter(|(_, declared)| declared.managed) {
            let ownership = match doubt {
                // A template does not show that it ever wrote such a one.
                _ if declared.only_if_absent => Ownership::Intended(None),
                Some(doubt) => Ownership::Supposed(doubt.clone()),
                None if declared.maybe => Ownership::Inferred(Some(Doubt::ConditionUnknown)),
                None => Ownership::Inferred(None),
            };
            let mut entry = Entry {
                ownership,
                grounds: Some(grounds.clone()),
                body: (!declared.only_if_absent).then(|| declared.body.clone()),
                ..Entry::default()
            };
            entry.describe(outline, declared);
            if has_sealed_ids {
                self.recognise(id);
            }
            self.admit_recognised(id.clone(), entry);
        }
        for (name, dependencies) in lists_of_dependencies(outline) {
            self.modules.entry(name).or_insert(dependencies);
        }
    }

    /// Casts a doubt on each entry that a template does not declare.
    pub fn doubt_undeclared(&mut self, outline: &Outline, doubt: &Doubt) {
        let declared: HashSet<&ResourceId> = outline.named().map(|(id, _)| id).collect();
        for (_, entry) in self.entries.iter_mut().filter(|(id, _)| !declared.contains(id)) {
            entry.ownership.set_doubt(doubt.clone());
        }
    }

    /// Leaves only supposed each entry that `other` has too.
    pub fn suppose_all_of(&mut self, other: &Self, doubt: &Doubt) {
        for (_, entry) in self.entries.iter_mut().filter(|(id, _)| other.entries.contains_key(id)) {
            entry.ownership.move_to(Ownership::Supposed(doubt.clone()));
        }
    }

    /// Leaves only supposed what a template alone names, and no deployment of it wrote. `deployed`
    /// has what each deployment wrote.
    pub fn suppose_undeployed(&mut self, template: &Grounds, deployed: &[Vec<ResourceId>]) {
        let shown: HashSet<&ResourceId> =
            deployed.iter().filter(|wrote| !self.lacks_most_of(wrote)).flatten().collect();
        for (id, entry) in &mut self.entries {
            if entry.grounds.as_ref() == Some(template)
                && matches!(entry.ownership, Ownership::Inferred(_))
                && !shown.contains(id)
            {
                entry.ownership = Ownership::Supposed(Doubt::NeverDeployed);
            }
        }
    }

    /// Takes a deployment that the record does not know as evidence. With a `doubt`, its resources
    /// are only supposed to be ours.
    pub fn admit_writes(&mut self, writes: Writes, grounds: &Grounds, doubt: Option<&Doubt>) {
        for write in writes.writes {
            let ownership = match doubt {
                Some(doubt) => Ownership::Supposed(doubt.clone()),
                None => Ownership::Inferred(write.doubt()),
            };
            let entry = Entry {
                ownership,
                grounds: Some(grounds.clone()),
                api_version: write.api_version,
                since: writes.started_at,
                written_at: write.at,
                ..Entry::default()
            };
            self.admit(write.id, entry);
        }
        if let Some(id) = &writes.correlation_id {
            self.note_correlation(id);
        }
    }
}

impl Entry {
    /// Adds what a second piece of evidence knows.
    fn corroborate(&mut self, other: Self) {
        self.since = self.since.into_iter().chain(other.since).min();
        self.written_at = self.written_at.max(other.written_at);
        let is_weak = |it: &Self| it.ownership.is_supposed() || it.ownership.is_intended();
        if is_weak(self) && !is_weak(&other) {
            self.ownership.move_to(Ownership::Inferred(other.ownership.doubt().cloned()));
            self.grounds = other.grounds;
        }
        // What a run has noted from its own template is not replaced by another declaration's.
        let may_replace = self.body.is_none()
            || self.declaration == other.declaration
            || self.made_from.is_none();
        if other.body.is_none() || !may_replace {
            return;
        }
        self.body = other.body;
        self.api_version = other.api_version;
        self.declaration = other.declaration;
        self.is_serial = other.is_serial;
        self.module = other.module;
        for dependency in other.depends_on {
            if !self.depends_on.contains(&dependency) {
                self.depends_on.push(dependency);
            }
        }
    }
}
