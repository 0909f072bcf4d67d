//! Finds the resource that a template now has in the place of one that it no longer has.

use std::collections::{HashMap, HashSet};

use armplan_reason::Hold;
use armplan_resource::{ResourceId, types};

use crate::{Entry, Outline, Record};

pub(crate) struct Successors<'a> {
    record: &'a Record,
    /// The template's resources with their declarations, by their type in lower case.
    by_type: HashMap<String, Vec<(&'a ResourceId, &'a str)>>,
    /// Those of them that hold data or state, by their name in lower case.
    stores: HashMap<String, Vec<&'a ResourceId>>,
    /// Those that hold data and lie in no other, by their provider's namespace.
    by_provider: HashMap<String, Vec<&'a ResourceId>>,
    /// Those that hold data and lie in another, by their `child_key`.
    children: HashMap<String, Vec<&'a ResourceId>>,
    /// The declarations that the template has, whether or not their conditions hold.
    declarations: HashSet<&'a str>,
    /// What a false condition leaves out has been switched off, and not renamed.
    skipped: HashSet<&'a ResourceId>,
    /// What an earlier run found replaced, and held.
    replaced: HashSet<&'a ResourceId>,
}

impl<'a> Successors<'a> {
    pub fn new(template: &'a Outline, record: &'a Record) -> Self {
        let mut by_type: HashMap<String, Vec<_>> = HashMap::new();
        let named = template.named().map(|(id, declared)| (id, declared.declaration.as_str()));
        // A name that is secret, or known only at run time, is in the record once it is written.
        let unnamed: HashSet<&str> = template.unnamed().map(|it| it.declaration.as_str()).collect();
        let written = record.entries.iter().filter(|(_, entry)| entry.since.is_some());
        let written = written.map(|(id, entry)| (id, entry.declaration.as_str()));
        for (id, declaration) in named.chain(written.filter(|(_, it)| unnamed.contains(it))) {
            by_type.entry(id.resource_type().to_lowercase()).or_default().push((id, declaration));
        }
        let mut stores: HashMap<String, Vec<_>> = HashMap::new();
        for (id, _) in template.named().filter(|(id, _)| types::of(id).keeps_something()) {
            stores.entry(id.full_name().to_lowercase()).or_default().push(id);
        }
        let mut by_provider: HashMap<String, Vec<_>> = HashMap::new();
        let mut children: HashMap<String, Vec<_>> = HashMap::new();
        for (id, _) in template.named() {
            if let Some(key) = child_key(id) {
                children.entry(key).or_default().push(id);
            }
            if let Some(provider) = provider_of_store(id) {
                by_provider.entry(provider).or_default().push(id);
            }
        }
        let declared = template.resources.iter().map(|it| it.declaration.as_str());
        let skipped = template.skipped.iter().map(|it| it.declaration.as_str());
        Self {
            record,
            by_type,
            stores,
            by_provider,
            children,
            declarations: declared.chain(skipped).collect(),
            skipped: template.skipped.iter().flat_map(|skipped| &skipped.id).collect(),
            replaced: HashSet::new(),
        }
    }

    /// Going back to the earlier name is a replacement too, since the later resource may have been
    /// in use. Only the `stored` record shows it: a plan lifts the hold of what is declared again.
    pub fn with_reverts(self, stored: &'a Record) -> Self {
        let replaced = stored.entries.iter().filter(|(_, it)| it.held == Some(Hold::Replaced));
        Self { replaced: replaced.map(|(id, _)| id).collect(), ..self }
    }

    /// A resource of the same type that came when this one went: from the same declaration or,
    /// if that is gone, from any. Editing a literal name makes another declaration of it. Or one
    /// of another type: with the same name, if that holds data or state, or of the same provider,
    /// if both hold data. Or a child that holds data, by the same last name in another parent.
    pub fn of(&self, id: &ResourceId, entry: &Entry) -> Option<&'a ResourceId> {
        let last_written = entry.written_at?;
        // Every deployment writes all that the template has, so what was there beside this
        // resource was first written no later than this was last.
        let came_later = |other: &ResourceId| {
            let since = self.record.entries.get(other).and_then(|other| other.since);
            since.is_none_or(|since| since > last_written) || self.replaced.contains(other)
        };
        self.find(id, entry, came_later)
    }

    /// As `of`, for a resource that was there before, but only ever written by another input.
    pub fn of_other_input(&self, id: &ResourceId, entry: &Entry) -> Option<&'a ResourceId> {
        self.find(id, entry, |other| {
            let other = self.record.entries.get(other);
            other.is_some_and(|other| !other.is_shared && other.made_from != entry.made_from)
        })
    }

    fn find(
        &self,
        id: &ResourceId,
        entry: &Entry,
        was_never_beside: impl Fn(&ResourceId) -> bool,
    ) -> Option<&'a ResourceId> {
        let same_type = self.by_type.get(&id.resource_type().to_lowercase()).into_iter().flatten();
        // A database that moves to another server, of whatever kind, while the first one stays.
        let moved = child_key(id).and_then(|key| self.children.get(&key));
        let moved = moved.into_iter().flatten().copied();
        if self.skipped.contains(id) {
            // A switch is no rename, unless it takes `stshop` and brings `stshop2`, or back.
            let is_akin = |other: &ResourceId| {
                other.key().starts_with(id.key()) || id.key().starts_with(other.key())
            };
            return same_type
                .map(|(other, _)| *other)
                .filter(|it| is_akin(it))
                .chain(moved)
                .find(|it| was_never_beside(it));
        }
        let is_gone = !self.declarations.contains(entry.declaration.as_str());
        let renamed = same_type
            .filter(|(_, declaration)| is_gone || *declaration == entry.declaration)
            .map(|(other, _)| *other);
        // Such as a flexible server in the place of a single one.
        let namesakes = self.stores.get(&id.full_name().to_lowercase()).into_iter().flatten();
        let kin = provider_of_store(id).and_then(|provider| self.by_provider.get(&provider));
        let of_other_types = namesakes.chain(kin.into_iter().flatten()).copied();
        let retyped = of_other_types.filter(|other| is_gone && other.scope() == id.scope());
        renamed.chain(retyped).chain(moved).find(|other| was_never_beside(other))
    }
}

/// The namespace, in lower case, of a resource that holds data and is no group and no child.
fn provider_of_store(id: &ResourceId) -> Option<String> {
    let resource_type = id.resource_type().to_lowercase();
    let (provider, rest) = resource_type.split_once('/')?;
    let is_store = id.scope_kind().is_none() && types::of(id).rules.holds_data;
    (is_store && !rest.contains('/')).then(|| provider.to_owned())
}

/// The provider's namespace and the last name, in lower case, of a child that holds data.
fn child_key(id: &ResourceId) -> Option<String> {
    let resource_type = id.resource_type();
    let (provider, rest) = resource_type.split_once('/')?;
    let is_named_store = types::of(id).rules.holds_data && id.name() != "default";
    (is_named_store && rest.contains('/'))
        .then(|| format!("{provider} {}", id.name()).to_lowercase())
}
