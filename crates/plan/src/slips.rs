//! Tells whether one id is likely a mistyped other.

use armplan_resource::ResourceId;

/// So many typing slips may lie between two ids that are taken for the same.
const MAX_SLIPS: usize = 2;

/// The two are spelt nearly alike, or have one name and differ in only their place or their type.
pub fn could_mean(typed: &ResourceId, meant: &ResourceId) -> bool {
    let is_namesake = meant.name().eq_ignore_ascii_case(typed.name())
        && (collection(meant) == collection(typed) || meant.scope() == typed.scope());
    is_namesake || strsim::osa_distance(typed.key(), meant.key()) <= MAX_SLIPS
}

/// The last part of its type, such as `databases`.
fn collection(id: &ResourceId) -> Option<&str> {
    id.key().rsplit('/').nth(1)
}
