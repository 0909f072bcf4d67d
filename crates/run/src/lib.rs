//! Reads Azure for a plan, carries a plan out, and keeps the ownership record. Nothing here widens
//! a plan.

mod advice;
mod deletes;
mod deploy;
mod evidence;
mod execute;
mod observe;
mod progress;
mod request;
mod stacks;
mod store;

pub use advice::failures;
pub use evidence::{Admitted, admit_deployment_named, admit_evidence};
pub use execute::{Part, Survey, Work, execute};
pub use observe::observe;
pub use progress::{Observer, Unobserved};
pub use stacks::refresh_stack;
pub use store::{Store, history, is_record, new_run_id};

/// The tag that marks a deployment as armplan's, with the id of the run that started it.
pub const RUN_TAG: &str = "armplan-run";
