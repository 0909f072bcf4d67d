//! What the new templates still name, other than by a reference or by an id in a body.
//!
//! A template that switches from making a resource to using an existing one may name it only by the
//! host of its data, by its bare name, by an id within a longer text, in an output, or as the vault
//! of a secret. None is proof of use, so the delete is held, not dropped.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use armplan_reason::{Blocker, Naming};
use armplan_resource::{ResourceId, at, types};
use serde_json::Value;

use super::aliases::Aliases;
use super::{Candidate, Removals};
use crate::Question;
use crate::body::{ids_in, named_items};

/// What a store's bare name follows in a connection string, or in a site's reference to a secret.
const KEYS_OF_NAMES: [&str; 2] = ["accountname", "vaultname"];

/// No id has more parts than this.
const MAX_SEGMENTS: usize = 24;

/// A host that stands in a text. All is in lower case.
struct Host {
    /// What follows its first label.
    rest: String,
    /// The whole text, which may also name a database or a container at that host.
    text: Rc<str>,
    place: Naming,
}

#[derive(Default)]
pub(super) struct Namings {
    /// The ids in outputs, each with its output's name.
    ids: Vec<(ResourceId, String)>,
    /// In lower case, the ids that stand within longer texts, and each of their beginnings.
    quoted_ids: HashMap<String, Naming>,
    vaults: HashSet<ResourceId>,
    aliases: Aliases,
    /// For each declared resource, the names of the items of its lists, in lower case. A child may
    /// have moved into a list that is not called after its type.
    items: HashMap<ResourceId, HashSet<String>>,
    /// By their first labels.
    hosts: HashMap<String, Vec<Host>>,
    /// The texts that are a single word, in lower case, each with a place where it stands. A tag is
    /// no use of what it names, and nor is what another resource is called.
    words: HashMap<String, Naming>,
}

impl Namings {
    fn of(question: &Question) -> Self {
        let mut namings = Self::default();
        for (_, outline) in question.wanted() {
            namings.vaults.extend(outline.vaults.iter().cloned());
            for declared in &outline.resources {
                namings.add_mentions(declared.clear_body(), &Naming::Body(declared.id.name()));
                let properties = &declared.clear_body()["properties"];
                namings.add_words(properties, &Naming::Setting(declared.id.name()));
                if let Some(id) = declared.id.known() {
                    namings.aliases.add(id);
                    let items = named_items(declared.clear_body());
                    let names = items.iter().map(|it| it.name.to_lowercase());
                    namings.items.entry(id.clone()).or_default().extend(names);
                }
            }
            for (name, value) in &outline.outputs {
                namings.add_mentions(value, &Naming::Output(name.clone()));
                namings.add_words(value, &Naming::Output(name.clone()));
                namings.ids.extend(ids_in(value).into_iter().map(|id| (id, name.clone())));
            }
        }
        namings
    }

    /// Adds the hosts and the ids that stand in a value's texts.
    fn add_mentions(&mut self, value: &Value, place: &Naming) {
        match value {
            Value::String(text) => {
                let text: Rc<str> = text.to_lowercase().into();
                self.add_quoted_ids(&text, place);
                let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || "-.".contains(c)));
                for (label, rest) in words.filter_map(|word| word.split_once('.')) {
                    let host = Host { rest: rest.into(), text: text.clone(), place: place.clone() };
                    self.hosts.entry(label.into()).or_default().push(host);
                }
            }
            Value::Array(items) => items.iter().for_each(|it| self.add_mentions(it, place)),
            Value::Object(fields) => fields.values().for_each(|it| self.add_mentions(it, place)),
            _ => {}
        }
    }

    /// A connection string, a query, a link or a text of JSON may have an id in it.
    fn add_quoted_ids(&mut self, text: &str, place: &Naming) {
        for word in text.split(|c: char| !(c.is_alphanumeric() || "/-_.".contains(c))) {
            let Some(start) = word.find("/subscriptions/") else { continue };
            let path = word[start..].trim_end_matches('.');
            let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            for end in ends.take(MAX_SEGMENTS) {
                self.quoted_ids.entry(path[..end].to_owned()).or_insert_with(|| place.clone());
            }
        }
    }

    fn add_words(&mut self, value: &Value, place: &Naming) {
        match value {
            Value::String(text) if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => {
                self.words.entry(text.to_lowercase()).or_insert_with(|| place.clone());
            }
            Value::String(text) => {
                let pairs = text.split([';', '(', ')']).filter_map(|part| part.split_once('='));
                for (key, name) in pairs {
                    if KEYS_OF_NAMES.iter().any(|it| it.eq_ignore_ascii_case(key.trim())) {
                        self.words
                            .entry(name.trim().to_lowercase())
                            .or_insert_with(|| place.clone());
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|it| self.add_words(it, place)),
            Value::Object(fields) => {
                let values = fields.iter().filter(|(key, _)| *key != "name");
                values.for_each(|(_, it)| self.add_words(it, place));
            }
            _ => {}
        }
    }

    /// Where this resource is named, or something in it.
    fn place_of(&self, id: &ResourceId) -> Option<Naming> {
        if let Some((_, output)) = self.ids.iter().find(|(named, _)| id.covers(named)) {
            return Some(Naming::Output(output.clone()));
        }
        if let Some(place) = self.quoted_ids.get(id.key()) {
            return Some(place.clone());
        }
        if self.vaults.contains(id) {
            return Some(Naming::Secret);
        }
        if let Some(other) = self.aliases.of(id) {
            return Some(Naming::Alias(other.clone()));
        }
        let (name, rules) = (id.name().to_lowercase(), types::of(id).rules);
        if let Some(parent) = id.parent()
            && self.items.get(&parent).is_some_and(|names| names.contains(&name))
        {
            return Some(Naming::Setting(parent.name().into()));
        }
        let by_host = self.hosts_of(id).next();
        // What has a host has a name that is unique in all of Azure, and that is enough to find it.
        let by_name = self.words.get(&name).filter(|_| !rules.hosts.is_empty());
        let has_name = |host: &&Host| {
            let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            host.text.split(|c| !is_in_word(c)).any(|word| word == name)
        };
        let at_holders_host =
            self.hosts_of(&id.top_level()).filter(|_| rules.holds_data).find(has_name);
        by_host.or(at_holders_host).map(|host| &host.place).or(by_name).cloned()
    }

    /// Each mention of the host of a resource's data.
    fn hosts_of(&self, id: &ResourceId) -> impl Iterator<Item = &Host> + use<'_> {
        let starts = &types::of(id).rules.hosts;
        let namesakes = self.hosts.get(&id.name().to_lowercase()).into_iter().flatten();
        namesakes.filter(move |host| {
            // A region may come first.
            let after_region = host.rest.split_once('.').map_or("", |(_, rest)| rest);
            starts.iter().any(|it| host.rest.starts_with(it) || after_region.starts_with(it))
        })
    }
}

impl Removals<'_> {
    /// Holds the delete of what is still named, and of what leaves along with that and lies in it.
    pub(super) fn hold_if_still_named(&self, candidate: &mut Candidate) {
        if !candidate.deletes() || self.is_named(&candidate.id) {
            return;
        }
        let namings = self.namings.get_or_init(|| Namings::of(self.question));
        let entries = &self.record_of(candidate).entries;
        let leaves_too = |id: &ResourceId| {
            id.scope_kind().is_none()
                && entries.contains_key(id)
                && !self.kept.declares(id)
                && !self.is_named(id)
        };
        let holders = candidate.id.ancestors().filter(leaves_too);
        let mut lineage = std::iter::once(candidate.id.clone()).chain(holders);
        if let Some((by, id)) = lineage.find_map(|id| Some((namings.place_of(&id)?, id))) {
            candidate.block(Blocker::StillNamed { id, by });
        } else if let Some(by) = self.setting_of_parent(candidate) {
            candidate.block(Blocker::StillNamed { id: candidate.id.clone(), by });
        }
    }

    /// Some settings can be declared as a child or as a property. The child's DELETE comes after
    /// the deployment, and would undo what that has set.
    fn setting_of_parent(&self, candidate: &Candidate) -> Option<Naming> {
        let path = candidate.knowledge.rules.set_at.as_ref()?;
        let parent = candidate.id.parent()?;
        let value = at(self.kept.declarations.get(&parent)?.clear_body(), path);
        let is_off = value.is_null() || value == false || value == "";
        (!is_off).then(|| Naming::Property { parent: parent.name().into(), path: path.clone() })
    }
}
