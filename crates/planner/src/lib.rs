//! The one entry for all hosts: load, compile, evaluate, fetch what is needed, plan and run.
//! Nothing here knows which host calls.

mod apply;
mod browse;
mod commits;
mod entries;
mod inspect;
mod live;
mod load;
mod outline;
mod records;
mod session;
mod sharing;

pub use apply::{apply, resume, validate};
pub use armplan_azure::{Client, Credential, FixedToken, Rejection, TokenInfo, token_info};
use armplan_format::Outcome;
pub use armplan_run::{Observer, Unobserved};
pub use armplan_template::ParameterDeclaration;
pub use browse::{Item, Listing, browse};
pub use commits::{Commits, plan_commits};
pub use entries::{DECISIONS_FILE, Entries, entries, parse_env, read_text};
pub use inspect::{Description, build, describe, expand, provenance, reveal};
pub use live::plan_live;
pub use load::Workspace;
pub use records::{export_record, import_record};
pub use session::plan_offline;
pub use sharing::{ShareOptions, share, without_secrets};
