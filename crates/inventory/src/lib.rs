//! What is in Azure already: whose it is, what has drifted, and what was left behind.
//!
//! A [`Scan`] reads, and adds what it learns to a [`Catalogue`], which can be asked at any time and
//! does no I/O. Nothing here writes, and nothing here decides a delete: a clean-up is planned from
//! fresh reads, by `armplan_plan`.

mod catalogue;
mod histories;
mod listing;
mod owners;
mod places;
mod scan;
mod unused;

pub use catalogue::{Catalogue, Links};
pub use histories::{Past, PastKind, Workload};
pub use places::Place;
pub use scan::Scan;
