//! Sources, spans and diagnostics, and the grammars of ARM's JSON and expressions. Nothing here evaluates.

mod diagnostic;
mod files;
mod source;

pub use diagnostic::{Diagnostic, Report, Severity, closest};
pub use files::{Files, MemoryFiles, ReadError, join_path};
pub use source::{FileId, LoadError, Location, MAX_FILE_BYTES, Mapping, Source, Sources, Span};
