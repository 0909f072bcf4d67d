//! A template as the planner sees it: expanded, with plain JSON bodies.

use std::rc::Rc;

use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde_json::{Map, Value};

use crate::{ChangeId, Warning};

#[derive(Clone, Default)]
pub struct Outline {
    pub resources: Vec<Declared>,
    /// The first is the template itself.
    pub modules: Vec<Module>,
    pub references: Vec<Referenced>,
    pub skipped: Vec<Skipped>,
    /// Why it is incomplete.
    pub gaps: Vec<Warning>,
    pub outputs: Map<String, Value>,
}

#[derive(Clone)]
pub struct Declared {
    pub id: ChangeId,
    pub pattern: Pattern,
    pub resource_type: String,
    pub api_version: String,
    /// With secrets hidden.
    pub body: Rc<Value>,
    /// With secrets in clear, where it has any. Only ever compared.
    pub revealed: Option<Value>,
    pub maybe: bool,
    /// False for what lives outside ARM, such as Microsoft Graph's resources.
    pub managed: bool,
    pub module: usize,
    /// The same for all copies, and from one version of the template to the next.
    pub declaration: String,
    pub address: String,
    pub depends_on: Vec<Link>,
    pub source: Location,
}

#[derive(Clone, Default)]
pub struct Module {
    /// Its name after those of the modules around it.
    pub path: Vec<String>,
    pub parent: Option<usize>,
    pub source: Option<Location>,
    pub depends_on: Vec<Link>,
}

/// An index into an outline.
#[derive(Clone, Copy)]
pub enum Link {
    Resource(usize),
    Module(usize),
}

/// Consulted, but not written.
#[derive(Clone)]
pub struct Referenced {
    pub id: Option<ResourceId>,
    pub pattern: Pattern,
    pub api_version: Option<String>,
    pub module: usize,
    pub source: Location,
}

/// Left out by a false condition.
#[derive(Clone)]
pub struct Skipped {
    pub id: Option<ResourceId>,
    pub declaration: String,
    pub condition: Location,
}

/// What is known of an id that is not known whole.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pattern {
    /// Empty when not even the type is known.
    resource_type: String,
    /// In lower case, with an unknown stretch between each two.
    pieces: Vec<String>,
}

impl Pattern {
    pub fn new(resource_type: &str, pieces: &[String]) -> Self {
        let mut pieces: Vec<String> = pieces.iter().map(|piece| piece.to_lowercase()).collect();
        pieces.resize(pieces.len().max(2), String::new());
        let typed = resource_type.contains('/');
        Self {
            resource_type: if typed { resource_type.to_lowercase() } else { String::new() },
            pieces,
        }
    }

    pub fn could_be(&self, id: &ResourceId) -> bool {
        fits(&self.pieces, id.key())
            && (self.resource_type.is_empty() || id.is_type(&self.resource_type))
    }

    /// Whether it could be a child or an extension of `id`, or lie in it.
    pub fn could_lie_in(&self, id: &ResourceId) -> bool {
        let (Some(first), prefix) = (self.pieces.first(), format!("{}/", id.key())) else {
            return false;
        };
        if first.starts_with(&prefix) {
            return true;
        }
        let is_child_type =
            self.resource_type.starts_with(&format!("{}/", id.resource_type().to_lowercase()));
        let scope_is_open = !first.contains("/providers/") && id.scope_kind().is_some();
        // A resource's own id holds one `providers`; an extension's holds two, or an unknown scope
        // before its one.
        let providers =
            self.pieces.iter().map(|piece| piece.matches("/providers/").count()).sum::<usize>();
        let could_extend = self.resource_type.is_empty() || providers > 1 || first.is_empty();
        prefix.starts_with(first.as_str()) && (is_child_type || scope_is_open || could_extend)
    }
}

/// Whether the text is these pieces in order, with anything between each two.
pub(crate) fn fits(pieces: &[String], text: &str) -> bool {
    let [first, middle @ .., last] = pieces else { return pieces == [text] };
    let between =
        text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
    let rest = |rest| {
        middle.iter().try_fold(rest, |rest: &str, piece| Some(rest.split_once(piece.as_str())?.1))
    };
    between.and_then(rest).is_some()
}

impl Outline {
    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_rules_out_only_what_it_cannot_be() {
        let networks =
            "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks";
        let pieces = [format!("{networks}/hub-"), "/subnets/web".to_owned()];
        let pattern = Pattern::new("Microsoft.Network/virtualNetworks/subnets", &pieces);
        let id = |rest: &str| format!("{networks}/{rest}").parse().unwrap();
        assert!(pattern.could_be(&id("HUB-1/subnets/web")) && pattern.could_lie_in(&id("hub-1")));
        assert!(!pattern.could_be(&id("hub-1/subnets/db")) && !pattern.could_lie_in(&id("spoke")));
        assert!(pattern.could_lie_in(&"/subscriptions/s/resourceGroups/g".parse().unwrap()));
        assert!(!pattern.could_lie_in(&"/subscriptions/s/resourceGroups/h".parse().unwrap()));
    }
}
