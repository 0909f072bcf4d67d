//! What a resource's own body, as Azure has it, says of the resources around it.

use std::collections::BTreeSet;

use armplan_resource::made::Tie;
use armplan_resource::{ResourceId, at, field, types};
use serde_json::Value;

use crate::body::{ids_in, ids_outside, one_or_many};

/// Each id is that of a top-level resource or a scope, and none is the resource's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub uses: BTreeSet<ResourceId>,
    /// Only some types list their users.
    pub used_by: BTreeSet<ResourceId>,
    /// What Azure has made it for.
    pub made_for: Option<ResourceId>,
    /// The disks that Azure has made for it.
    pub own_disks: Vec<ResourceId>,
    /// For a type that serves nothing by itself, whether nothing uses it.
    pub is_idle: Option<bool>,
    /// A service keeps it unattached on purpose.
    pub is_parked: bool,
}

impl Usage {
    pub fn of(id: &ResourceId, body: &Value) -> Self {
        let rules = types::of(id).rules;
        let back: Vec<&String> =
            rules.back_references.iter().chain(&types::common().back_references).collect();
        let (forward, mut all) = (ids_outside(body, &back), ids_in(body));
        // An id may stand in both kinds of place, so each mention is taken out once.
        for used in &forward {
            if let Some(index) = all.iter().position(|other| other == used) {
                all.swap_remove(index);
            }
        }
        let own = id.top_level();
        let others = |ids: Vec<ResourceId>| -> BTreeSet<ResourceId> {
            ids.iter().map(ResourceId::top_level).filter(|other| *other != own).collect()
        };
        let used_by = others(all);
        let is_idle = rules.idle_if.as_ref().filter(|_| body.get("properties").is_some());
        Self {
            uses: others(forward),
            made_for: made_for(id, body),
            own_disks: own_disks(id, body),
            is_idle: is_idle.map(|sign| sign.fits_body(body) && used_by.is_empty()),
            is_parked: rules
                .parked_if
                .iter()
                .any(|it| it.fits_name(id.name()) && it.fits_body(body)),
            used_by,
        }
    }
}

fn made_for(id: &ResourceId, body: &Value) -> Option<ResourceId> {
    let rules = types::of(id).rules;
    // A disk is also "managed by" whichever machine someone has attached it to.
    let manager = ResourceId::from_json(field(body, "managedBy"))
        .filter(|_| !rules.holds_data || id.scope_kind().is_some());
    let mut signs = rules.made_if.iter().filter(|it| it.fits_name(id.name()) && it.fits_body(body));
    manager.or_else(|| {
        signs.find_map(|sign| match &sign.tie {
            Some(Tie::DeletedAt(path)) => {
                ResourceId::from_json(one_or_many(at(body, path)).first()?)
            }
            _ => None,
        })
    })
}

fn own_disks(id: &ResourceId, body: &Value) -> Vec<ResourceId> {
    let disks = types::of(id).rules.disks.iter().flat_map(|path| one_or_many(at(body, path)));
    let is_attached = |disk: &Value| {
        field(disk, "createOption").as_str().is_some_and(|it| it.eq_ignore_ascii_case("Attach"))
    };
    let made = disks.filter(|disk| !is_attached(disk));
    made.filter_map(|disk| ResourceId::from_json(at(disk, "managedDisk.id"))).collect()
}
