//! A template that is not planned, but whose resources other workloads must not delete.

use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_resource::ResourceId;

use crate::Outline;

/// What it declares or references is kept.
pub struct Bystander {
    pub path: String,
    /// It lies among modules, so that nothing may deploy it.
    pub is_module: bool,
    /// As much of it as could be evaluated.
    pub outline: Rc<Outline>,
    /// What it may declare besides.
    pub unevaluated: Unevaluated,
    /// What the change that is planned has added to it. Each may replace a resource that leaves.
    pub added: Vec<ResourceId>,
}

/// The most that a template can declare beyond its outline.
#[derive(Clone, Debug, PartialEq)]
pub enum Unevaluated {
    /// The outline has an id or a pattern for every resource.
    Nothing,
    /// Resources of these top-level types, such as `microsoft.web/sites`, and whatever lies below
    /// one. They are in lower case.
    Types(BTreeSet<String>),
    Anything,
}

impl Bystander {
    /// Whether the part of it that could not be evaluated could declare this resource, or
    /// something in it.
    pub fn could_declare(&self, id: &ResourceId) -> bool {
        match &self.unevaluated {
            Unevaluated::Nothing => {
                let mut unnamed = self.outline.unnamed().filter(|declared| declared.managed);
                unnamed.any(|it| it.pattern.could_be(id) || it.pattern.could_lie_in(id))
            }
            Unevaluated::Types(types) if id.scope_kind().is_some() => !types.is_empty(),
            Unevaluated::Types(types) => {
                let lineage = std::iter::once(id.clone()).chain(id.ancestors());
                let mut resources = lineage.take_while(|it| it.scope_kind().is_none());
                resources.any(|it| types.contains(&it.resource_type().to_lowercase()))
            }
            Unevaluated::Anything => true,
        }
    }
}
