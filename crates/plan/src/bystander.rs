//! A template that is not planned, but whose resources other workloads must not delete.

use std::rc::Rc;

use armplan_resource::ResourceId;

use crate::Outline;

/// What it declares or references is kept.
pub struct Bystander {
    pub path: String,
    /// As much of it as could be evaluated.
    pub outline: Rc<Outline>,
    /// Whether `outline` has all that it declares.
    pub is_whole: bool,
}

impl Bystander {
    /// Whether the part of it that could not be evaluated could declare this resource, or
    /// something in it.
    pub(crate) fn could_declare(&self, _id: &ResourceId) -> bool {
        !self.is_whole
    }
}
