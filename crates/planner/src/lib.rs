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

pub use apply::{Refusal, apply, resume, validate};
pub use armplan_azure::{Client, Credential, FixedToken, Rejection, TokenInfo, token_info};
pub use armplan_plan::Stop;
pub use armplan_plan::link::{Link, Shared};
pub use armplan_run::{Observer, Unobserved};
pub use armplan_template::ParameterDeclaration;
pub use browse::{Item, Listing, browse};
pub use commits::{Commits, plan_commits};
pub use entries::{DECISIONS_FILE, Entries, entries, parse_env, read_text};
pub use inspect::{Description, Expanded, build, describe, expand, provenance, reveal};
pub use live::plan_live;
pub use load::{Missing, Workspace};
pub use records::{export_record, import_record};
pub use session::{Outcome, plan_offline};
pub use sharing::{ShareOptions, share, without_secrets};
