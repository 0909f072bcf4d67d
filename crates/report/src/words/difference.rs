//! What there is to say about one difference.

use armplan_reason::{DifferenceNote, Spelling};
use armplan_resource::ResourceId;

use super::first_of;

const DEFAULTS_NAMED: usize = 12;

/// A clause that follows the difference's path and values.
pub fn difference_note(note: &DifferenceNote) -> String {
    let clause = match note {
        DifferenceNote::Defaults { keys, last_known } => return defaults(keys, *last_known),
        DifferenceNote::Spelling(Spelling::JsonType) => "the same value as another JSON type",
        DifferenceNote::Spelling(Spelling::Id) => "the same id in another spelling",
        DifferenceNote::Spelling(Spelling::Location) => "the same location in another spelling",
        DifferenceNote::Spelling(Spelling::Address) => "the same address in another spelling",
        DifferenceNote::Spelling(Spelling::Case) => "Azure changed only the case",
        DifferenceNote::Spelling(Spelling::Time) => "the same time in another spelling",
        DifferenceNote::Spelling(Spelling::Slash) => "Azure changed only a slash at one end",
        DifferenceNote::Spelling(Spelling::Version) => "Azure gives the same version more fully",
        DifferenceNote::Spelling(Spelling::Layout) => "the same document in another layout",
        DifferenceNote::Spelling(Spelling::Other) => "the same value in another spelling",
        DifferenceNote::Omitted => "it is the default, which Azure leaves out",
        DifferenceNote::KeyCase(now) => return format!("the key is spelt `{now}` now"),
        DifferenceNote::NumberForName => "Azure answers with a number, so it cannot be compared",
        DifferenceNote::HiddenTag => "Azure keeps this tag for itself",
        DifferenceNote::SetByPolicy => "a policy sets this, whatever the template says",
        DifferenceNote::AsStored => "Azure had it this way right after the last apply",
        DifferenceNote::WriteOnly => {
            "Azure does not return it; compared with the last template, it is the same"
        }
        DifferenceNote::SameItems => "the same items in another order",
        DifferenceNote::DeclaredApart => "the template declares it as a resource of its own",
        DifferenceNote::Injected => "it was added elsewhere, and survives a deployment",
        DifferenceNote::Ignored(reason) => return format!("ignored: {reason}"),
        DifferenceNote::ExtraKey => "the template does not set it, so a deployment removes it",
        DifferenceNote::ExtraItem => "the template does not list it, so a deployment removes it",
        DifferenceNote::NoLongerSet => "the template no longer sets it, so a deployment resets it",
        DifferenceNote::ChildrenStay => {
            "the template no longer lists them; they stay in Azure, and \
             no longer count as the workload's"
        }
        DifferenceNote::Reordered => "the template changes the order",
        DifferenceNote::SecretDiffers => "the secret differs",
        DifferenceNote::KnownOnlyWhenDeployed => {
            "it is known only during a deployment, so it cannot be compared"
        }
        DifferenceNote::LastValueUnknown => {
            "Azure does not return it, and its last value was not known"
        }
        DifferenceNote::NoEarlierValue => {
            "Azure does not return it, and no earlier template is known"
        }
        DifferenceNote::SecretUnreadable | DifferenceNote::GivenSecretUnreadable => {
            "a secret that cannot be read back, so it cannot be compared"
        }
    };
    clause.into()
}

fn defaults(keys: &[String], last_known: bool) -> String {
    let (mut names, more) = first_of(keys.iter().cloned(), DEFAULTS_NAMED);
    if more > 0 {
        names += &format!(" and {more} more");
    }
    let which = if last_known {
        "neither template sets"
    } else {
        "the template does not set, and a deployment may reset"
    };
    format!("Azure has values that {which}: {names}")
}

/// Why a value that a template reads from this resource is not known yet.
pub fn changes_in_this_plan(id: &ResourceId) -> String {
    format!("{} changes in this plan, so it is known after deployment", id.full_name())
}
