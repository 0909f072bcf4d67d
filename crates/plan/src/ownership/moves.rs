//! A declaration that has moved to a template which is applied by itself, and gave another name
//! there. No plan sees both templates, but their records lie side by side.

use armplan_format::Origin;
use armplan_format::record::MadeFrom;
use armplan_resource::ResourceId;

use super::stages::same_but_digits;
use crate::{Entry, Record};

/// Shorter names differ by one letter on purpose.
const SHORTEST_NAME: usize = 6;

/// What another template of the project has created since `id` was last written, by the same
/// declaration or under nearly the same name.
pub(crate) fn remade_by<'a>(
    other: &'a Record,
    id: &ResourceId,
    entry: &Entry,
) -> Option<&'a ResourceId> {
    let (own_input, last_written) = (entry.made_from.as_deref()?, entry.written_at?);
    let own_type = id.resource_type();
    let follows_it = |(later_id, later): &(&ResourceId, &Entry)| {
        *later_id != id
            && later_id.is_type(&own_type)
            && later.origin == Origin::Created
            && later.since > Some(last_written)
            && later.made_from.as_deref().is_some_and(|it| is_other_template(it, own_input))
            && (later.declaration == entry.declaration || is_slip(later_id.name(), id.name()))
    };
    other.entries.iter().find(follows_it).map(|(later_id, _)| later_id)
}

/// Two stages of one template have all their declarations in common, so they do not count.
fn is_other_template(a: &MadeFrom, b: &MadeFrom) -> bool {
    let is_same_project = match (&a.project, &b.project) {
        (Some(a), Some(b)) => a == b,
        _ => a.folder == b.folder,
    };
    is_same_project && template_of(a) != template_of(b)
}

fn template_of(input: &MadeFrom) -> &str {
    input.template.as_deref().unwrap_or(&input.file)
}

fn is_slip(a: &str, b: &str) -> bool {
    a.len() >= SHORTEST_NAME && !same_but_digits(a, b) && strsim::osa_distance(a, b) <= 1
}
