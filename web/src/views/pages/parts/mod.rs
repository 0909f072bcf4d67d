//! The larger parts of pages, most of which several pages share.

mod editor;
mod guide;
mod preview;
mod target;

pub use editor::Editor;
pub use guide::Guide;
pub use preview::Preview;
pub use target::{NameFields, ScopeFields, choices, use_listing};
