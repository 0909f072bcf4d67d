//! Carries a reviewed plan out, and stores the ownership record. Nothing here widens a plan.
//!
//! Start at `execute`. The last gate before a DELETE is `deletes/gate.rs`.

mod cancel;
mod claim;
mod deletes;
mod deploy;
mod execute;
mod failures;
mod progress;
mod run;
mod store;

pub use cancel::unless_cancelled;
pub use deploy::causes_of_failure;
pub use execute::execute;
pub use failures::failures;
pub use progress::{Observer, Unobserved};
pub use run::{Approved, Checked, Deploy, Survey, WorkloadRun};
pub use store::{Store, new_run_id};
