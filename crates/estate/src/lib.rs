//! Reads what is in Azure: resources, ownership records, deployment history and stacks. Nothing
//! here writes.

mod error;
mod evidence;
mod history;
mod observe;
mod operations;
mod policies;
pub mod record_file;
mod records;
mod stacks;

pub use error::Error;
pub use evidence::{Admitted, admit_azd_deployments, admit_deployment_named, admit_evidence};
pub use history::{RUN_TAG, history, is_record};
pub use observe::{answer, observe};
pub use operations::{Waiting, reconcile, succeeded_in_run, writes_of};
pub use policies::{Gathered, gather_policies};
pub use records::{CurrentRecord, RECORD_PARAMETER, RecordNames, StoredRecords, heads, unpack};
pub use stacks::{RUN_PARAMETER, deployment_of_run, is_update_of, refresh_stack};
