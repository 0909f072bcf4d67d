//! Resource ids, types and scopes, and what is known of each type.

mod body;
mod id;
mod target;
pub mod types;

pub use body::{at, field, instant};
pub use id::{IdError, ResourceId};
pub use target::{Cloud, ScopeKind, Target};
