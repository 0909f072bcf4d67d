//! Everything that armplan can have to say about a plan or a run, as types. Those who decide pick
//! a variant; `armplan-report` has the words, in a file of the same name as here.
//!
//! A variant's name in kebab case is its code in JSON, unless a `code` method says otherwise. Codes
//! are a promise, so a variant that is renamed must keep its code with `#[strum(serialize = …)]`.

mod azd;
mod blocker;
mod change;
mod cross_check;
mod difference;
mod finding;
mod input;
mod inventory;
mod ownership;
mod policy;
mod review;
mod risk;
mod run;
mod sharing;
mod stop;
mod title;
mod warning;

pub use azd::{AzdFault, NewPassword, PasswordFault};
pub use blocker::{Blocker, GitRefusal, Naming, OtherInput, Owner, Risk, Surrounding};
pub use change::{Basis, Departure, Detached, Fate, Keeping, Reason, RemovalNote, WriteReason};
pub use cross_check::{ArmCheck, CrossCheck, Disagreement};
pub use difference::{DifferenceNote, Spelling};
pub use finding::{Edge, Finding, Kind, NameFault, RolePart, TagFault};
pub use input::{EnvFault, InputError, RecordError, RepositoryNote, Unsubmittable};
pub use inventory::{Claim, Lacking, Unused};
pub use ownership::{Disowned, Doubt, Grounds, Hold};
pub use policy::{
    PolicyCondition, PolicyDoubt, PolicyEdit, PolicyFileFault, PolicyGap, PolicyName,
    PolicyOutcome, PolicyRefusal,
};
pub use review::{Mismatch, Refusal, Surprise, Unshown};
pub use risk::{Concern, Hazard, Shift};
pub use run::{Advice, Phase, Remark, RunError, Stopped};
pub use sharing::SourcesLeftOut;
pub use stop::{Stop, Unseen};
pub use title::{Party, Title, principals_owner};
pub use warning::{Lock, Remains, Unread, Warning};
