//! The screens that show what is in Azure already, as plain data.
//!
//! The runner holds the catalogue, and turns a [`Sight`] into one page of a [`Table`]. So the
//! page's thread never handles more than [`PAGE_ROWS`] rows, however much has been listed.

mod rows;
pub mod sample;
mod sight;
mod table;
#[cfg(test)]
mod tests;

pub use rows::{Cell, Mood, Row};
pub use sight::{Column, Facet, Screen, Sight};
pub use table::{FacetChoice, Opened, PAGE_ROWS, Table, csv, table};
