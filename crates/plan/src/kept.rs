//! What must stay: all that the new templates declare or reference, and their ancestors.

use std::collections::HashMap;

use armplan_reason::Keeping;
use armplan_resource::{Pattern, ResourceId};

use crate::body::ids_in;
use crate::ownership::Survivors;
use crate::{Bystander, Declared, Outline, Question};

#[derive(Default)]
pub(crate) struct Kept<'a> {
    /// With the index of the first workload that declares it.
    pub declared: HashMap<&'a ResourceId, usize>,
    /// The declarations of those. Of one that is written twice, the last.
    pub declarations: HashMap<&'a ResourceId, &'a Declared>,
    /// With the bystander that declares it.
    pub declared_elsewhere: HashMap<&'a ResourceId, &'a Bystander>,
    /// In order of appearance.
    pub mentions: Vec<Mention<'a>>,
    /// Declared resources whose names the deployment's operations will tell.
    pub unnamed: Vec<&'a Pattern>,
    /// References that nothing settles, since no operation is sure to name them.
    pub unnamed_references: Vec<&'a Pattern>,
    /// The workloads in which a removed template's resources may go on.
    pub survivors: Survivors<'a>,
    needed: HashMap<ResourceId, Keeping>,
}

/// An id that stands in a declared resource's body, and that no workload declares.
pub(crate) struct Mention<'a> {
    pub id: ResourceId,
    pub workload: usize,
    pub by: &'a Declared,
}

impl<'a> Kept<'a> {
    pub fn new(question: &'a Question) -> Self {
        let mut kept = Self { survivors: Survivors::new(question), ..Self::default() };
        for (workload, outline) in question.wanted() {
            for declared in outline.resources.iter().filter(|declared| declared.managed) {
                match declared.id.known() {
                    Some(id) => {
                        kept.declared.entry(id).or_insert(workload);
                        kept.declarations.insert(id, declared);
                    }
                    None => kept.unnamed.push(&declared.pattern),
                }
            }
        }
        for (workload, outline) in question.wanted() {
            kept.add_needs(outline, Some(workload));
        }
        for bystander in question.bystanders {
            for (id, _) in bystander.outline.named() {
                kept.declared_elsewhere.insert(id, bystander);
            }
            kept.add_needs(&bystander.outline, None);
        }
        kept
    }

    /// Whether a planned workload's template declares it.
    pub fn declares(&self, id: &ResourceId) -> bool {
        self.declared.contains_key(id)
    }

    /// Why something that no template declares must stay all the same.
    pub fn need_for(&self, id: &ResourceId) -> Option<&Keeping> {
        self.needed.get(id)
    }

    /// Whether a template declares it or needs it.
    pub fn must_stay(&self, id: &ResourceId) -> bool {
        self.declares(id) || self.needed.contains_key(id)
    }

    /// `workload` is `None` for a bystander, whose mentions no plan lists.
    fn add_needs(&mut self, outline: &'a Outline, workload: Option<usize>) {
        for reference in &outline.references {
            match &reference.id {
                Some(id) => self.need(id, Keeping::Referenced),
                None => self.unnamed_references.push(&reference.pattern),
            }
        }
        for id in outline.remembered.values().filter_map(|declared| declared.id.known()) {
            self.need(id, Keeping::Referenced);
        }
        for declared in &outline.resources {
            if let Some(id) = declared.id.known() {
                self.need_ancestors(id);
            }
            for id in ids_in(declared.clear_body()) {
                if self.must_stay(&id) {
                    continue;
                }
                self.need(&id, Keeping::MentionedBy(declared.id.name()));
                // An id that is itself a secret is kept, but not listed.
                let is_shown = declared.revealed.is_none() || ids_in(&declared.body).contains(&id);
                if let (Some(workload), true) = (workload, is_shown) {
                    self.mentions.push(Mention { id, workload, by: declared });
                }
            }
        }
    }

    fn need(&mut self, id: &ResourceId, why: Keeping) {
        self.needed.entry(id.clone()).or_insert(why);
        self.need_ancestors(id);
    }

    fn need_ancestors(&mut self, id: &ResourceId) {
        for ancestor in id.ancestors() {
            if self.needed.contains_key(&ancestor) {
                break;
            }
            self.needed.insert(ancestor, Keeping::Holds(id.clone()));
        }
    }
}
