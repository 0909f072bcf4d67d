//! Who owns what. A `Record` says what a workload has written and what was there before; the other
//! files here each change it in one way.

mod appraise;
mod changed_values;
mod children;
mod commits;
mod comparison;
mod consents;
mod entry;
mod evidence;
mod foreign_evidence;
mod heirs;
mod identity;
mod intend;
mod merge;
mod moves;
mod other_input;
mod reconcile;
mod record;
mod reliance;
mod secret_names;
mod skeleton;
mod stages;
mod successors;

pub(crate) use appraise::appraise;
pub use changed_values::values_but_builds;
pub use commits::{Committed, LaterWork, Loss, Resolution, Revision};
pub use entry::{Entry, Ownership};
pub(crate) use foreign_evidence::lacks_most;
pub(crate) use heirs::{Newcomers, Survivors};
pub(crate) use intend::intend;
pub(crate) use moves::remade_by;
pub use reconcile::{Settled, Write, Writes, settle};
pub use record::{Pending, Record};
pub use reliance::Reliance;
pub use skeleton::skeleton;
pub use stages::{
    could_name_a_stage, differs_only_by_build, has_a_builds_name, has_a_stages_name, is_old_copy,
    names_other_stage, stage_of, stages_in,
};
pub(crate) use stages::{deploys_other_stage, same_but_digits, same_but_stage};
pub(crate) use successors::Successors;
