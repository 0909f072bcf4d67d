//! Decides what changes. Pure: nothing here does I/O, sees a token, or words or reads a message.
//!
//! Start at `decide`, which takes a `Question` and gives a `Draft`.

mod body;
mod bystander;
mod cross_check;
mod decide;
mod diff;
mod draft;
mod drift;
mod graph;
mod kept;
mod live;
mod outline;
mod ownership;
mod policy;
mod preflight;
mod question;
mod removal;
mod restrictions;
mod review;
mod risk;
mod slips;
mod stand_ins;
mod title;
mod usage;
mod writes;

pub use body::{ids_in, scrubbed, secret_texts};
pub use bystander::{Bystander, Unevaluated};
pub use cross_check::{Opinion, Prediction, cross_check};
pub use decide::decide;
pub use diff::item_indexes;
pub use draft::{Change, ContentLists, Difference, Draft, Removal, WorkloadPlan};
pub use drift::{Deviation, deviation};
pub use live::{Answer, History, Live, PastDeployment, PastStack, Query, Read, Seen};
pub use outline::{Declared, Module, Node, Outline, Referenced, SharedWait, Skipped};
pub use ownership::{
    Committed, Entry, LaterWork, Loss, Ownership, Pending, Record, Reliance, Resolution, Revision,
    Settled, Write, Writes, could_name_a_stage, differs_only_by_build, has_a_builds_name,
    has_a_stages_name, is_old_copy, names_other_stage, settle, skeleton, stage_of, stages_in,
    values_but_builds,
};
pub use policy::{Deleted, Policy};
pub use question::{
    Absent, GivenSecrets, IfFound, IfUnchanged, Question, RestingOnAzure, Workload,
};
pub use removal::has_purge_protection;
pub use review::{Match, Review, review};
pub use risk::{hazards, hazards_of_unnamed_removal};
pub use slips::could_mean;
pub use stand_ins::{StandIn, steady_resources};
pub use title::{Titles, is_assignment};
pub use usage::Usage;
pub use writes::{deployment_order, lasting_part, unsettled_members};
