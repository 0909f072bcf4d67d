//! The parts of the page that draw nothing: its model, its workers and the calls to them.
//! `main.rs` adds the views, and the executor that joins the model to the browser.

pub mod browser;
pub mod explore;
pub mod model;
pub mod protocol;
pub mod workers;
