//! Decides what changes. Pure: nothing here does I/O or sees a token.

mod decisions;
mod file;
mod receipt;
mod request;
mod stored;

pub use decisions::{Decision, Decisions};
pub use file::*;
pub use receipt::*;
pub use request::{Evidence, Input, Job, Parameter, Request};
pub use stored::FormatError;
