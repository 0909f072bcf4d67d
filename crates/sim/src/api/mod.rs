//! The wire: what ARM itself does with a request before and after a provider sees it.

mod access;
mod call;
mod gateway;
mod graph;
mod lag;
mod lists;
mod names;
mod operations;
mod policy;
mod refusals;
mod resources;
mod routes;
mod vaults;
mod versions;

pub use call::{Call, Reply};
pub use gateway::Bucket;
pub use graph::Graph;
pub use lag::Stale;
pub use operations::Operation;
