//! The one entry for all hosts: load, compile, evaluate, fetch what is needed, plan and run.
//! Nothing here knows which host calls.

mod apply;
mod blanking;
mod browse;
mod bystander;
mod commits;
mod decision_files;
mod entries;
mod env;
mod evaluated;
mod excerpt;
mod index;
mod inspect;
mod live;
mod load;
mod made_from;
mod named_types;
mod outline;
mod paths;
mod planned;
mod publish;
mod records;
mod resumption;
mod secrets;
mod session;
mod sharing;
mod submission;
mod validate;

pub use apply::{apply, resume};
pub use armplan_azure::{Client, Credential, FixedToken, Rejection, TokenInfo, token_info};
pub use armplan_run::{Observer, Unobserved};
pub use armplan_template::ParameterDeclaration;
pub use blanking::without_secrets;
pub use browse::{Item, Listing, browse};
pub use commits::{Commits, plan_commits};
pub use decision_files::{DECISIONS_FILE, read_decisions};
pub use entries::{Entries, entries};
pub use env::parse_env;
pub use excerpt::{Excerpt, excerpts};
pub use inspect::{Description, build, describe, expand, provenance, reveal};
pub use live::plan_live;
pub use load::{Workspace, read_text};
pub use records::{export_record, import_record};
pub use session::plan_offline;
pub use sharing::{ShareOptions, share};
pub use validate::validate;
