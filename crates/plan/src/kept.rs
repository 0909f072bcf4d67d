//! What must stay: all that the new templates declare or reference, and their ancestors.

use std::collections::HashMap;

use armplan_resource::ResourceId;

use crate::marks::ids_in;
use crate::{Outline, Pattern, Situation};

#[derive(Default)]
pub(crate) struct Kept<'a> {
    /// With the first subject that declares it.
    pub declared: HashMap<&'a ResourceId, usize>,
    /// With the path of the bystander that declares it.
    pub declared_elsewhere: HashMap<&'a ResourceId, &'a str>,
    /// Ids in bodies that no subject declares, in order of appearance: the subject, and the
    /// resource that has it.
    pub mentions: Vec<(ResourceId, usize, usize)>,
    reasons: HashMap<ResourceId, String>,
    /// Resources whose names the deployment's operations will tell.
    pub unnamed: Vec<&'a Pattern>,
    /// References that nothing settles, since no operation is sure to name them.
    pub unnamed_references: Vec<&'a Pattern>,
}

impl<'a> Kept<'a> {
    pub fn new(situation: &Situation<'a>) -> Self {
        let mut kept = Self::default();
        let planned = || {
            situation
                .subjects
                .iter()
                .enumerate()
                .filter_map(|(index, subject)| Some((index, subject.new?)))
        };
        for (index, outline) in planned() {
            for declared in outline.resources.iter().filter(|declared| declared.managed) {
                match declared.id.known() {
                    Some(id) => drop(kept.declared.entry(id).or_insert(index)),
                    None => kept.unnamed.push(&declared.pattern),
                }
            }
        }
        for (index, outline) in planned() {
            kept.add(outline, Some(index));
        }
        for (path, outline) in situation.bystanders {
            let declared = outline.resources.iter().filter_map(|declared| declared.id.known());
            kept.declared_elsewhere.extend(declared.map(|id| (id, path.as_str())));
            kept.add(outline, None);
        }
        kept
    }

    fn add(&mut self, outline: &'a Outline, subject: Option<usize>) {
        for reference in &outline.references {
            match &reference.id {
                Some(id) => self.keep(id, || "the template references it".into()),
                None => self.unnamed_references.push(&reference.pattern),
            }
        }
        for (position, declared) in outline.resources.iter().enumerate() {
            if let Some(id) = declared.id.known() {
                self.keep_ancestors(id);
            }
            for id in ids_in(declared.revealed.as_ref().unwrap_or(&declared.body), &[]) {
                if !self.declared.contains_key(&id) && !self.reasons.contains_key(&id) {
                    self.keep(&id, || format!("{} refers to it", declared.id.name()));
                    // An id that is itself a secret is kept, but not listed.
                    let shown =
                        declared.revealed.is_none() || ids_in(&declared.body, &[]).contains(&id);
                    self.mentions
                        .extend(subject.filter(|_| shown).map(|subject| (id, subject, position)));
                }
            }
        }
    }

    fn keep(&mut self, id: &ResourceId, reason: impl FnOnce() -> String) {
        self.reasons.entry(id.clone()).or_insert_with(reason);
        self.keep_ancestors(id);
    }

    fn keep_ancestors(&mut self, id: &ResourceId) {
        for ancestor in id.ancestors() {
            if self.reasons.contains_key(&ancestor) {
                break;
            }
            self.reasons
                .insert(ancestor, format!("it holds {}, which the template needs", id.full_name()));
        }
    }

    /// Why something that no template declares must stay all the same.
    pub fn reason(&self, id: &ResourceId) -> Option<&str> {
        self.reasons.get(id).map(String::as_str)
    }
}
