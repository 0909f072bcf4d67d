//! Values, functions, and the expansion of an ARM template into resources. Nothing here does I/O or
//! reads a clock.

mod caseless;
mod deploy;
mod eval;
mod expansion;
mod failure;
mod functions;
mod inspect;
mod limits;
mod parameters;
mod placeholders;
mod request;
mod secrets;
mod stand_ins;
mod standalone;
mod template;
mod types;
mod value;

pub use deploy::expand;
pub use expansion::{
    Answer, Deployment, Expansion, Gap, Lookup, Need, Node, Noticed, Reference, ReferenceKind,
    Resource, Retry, Skipped,
};
pub use inspect::{
    Description, FileKind, ParameterDeclaration, SecretOrigins, Setting, Sought, Submission,
    bundle, classify, describe, provenance, secret_origins, secret_spans, setters,
    spelt_out_secrets, values_at,
};
pub use parameters::{Parameters, Replacement, misplaced_keys, parameter_entries};
pub use placeholders::fill as fill_placeholders;
pub use request::{ActionCall, Observed, Request};
pub use secrets::{is_connection_string, is_secret_setting};
pub use standalone::{call_function, plain_json};
pub use value::{Key, Secrets, UnknownSource, Value};
