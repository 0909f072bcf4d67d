//! The ARM protocol: tokens, retries, polling, paging and errors. Nothing here decides what to
//! change.

mod client;
mod deployments;
mod endpoint;
mod error;
mod graph;
mod lag;
mod lists;
mod operations;
mod polling;
mod resources;
mod stacks;
mod token;
mod vaults;
mod versions;
mod what_if;

pub use client::{Client, StillWanted};
pub use deployments::{Deployment, Submission, deployment_id, deployment_name_like};
pub use endpoint::Call;
pub use error::{ArmError, Cause, ErrorKind};
pub use graph::GraphQuery;
pub use operations::Operation;
pub use resources::{Deleted, STILL_THERE};
pub use stacks::{Stack, stack_id};
pub use token::{Credential, FixedToken, Rejection, TokenInfo, token_info};
pub use vaults::VaultError;
pub use what_if::WhatIf;
