//! Resource ids, types and scopes, and what is known of each type.

mod id;
mod target;

pub use id::{IdError, ResourceId};
pub use target::{Cloud, ScopeKind, Target};
