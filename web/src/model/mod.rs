//! All that the page knows, and all that can happen to it.
//!
//! [`State`] is plain data. [`update`] is the only thing that changes it: it takes one [`Message`]
//! and returns the [`Effect`]s that the browser is to carry out. What comes of an effect arrives
//! as another message. Nothing here touches the browser or reads a clock, so it all runs under
//! `cargo test`.

pub mod adding;
pub mod checks;
pub mod comparison;
pub mod decision_files;
pub mod edit;
mod effect;
pub mod environment;
pub mod example;
pub mod exploring;
pub mod files;
pub mod folder;
pub mod history;
pub mod keeping;
pub mod pasted;
pub mod present;
pub mod project;
pub mod request;
pub mod review;
pub mod route;
pub mod settings;
pub mod stage;
pub mod state;
pub mod stored;
#[cfg(test)]
mod tests;
pub mod undo;
mod update;
pub mod viewing;

pub use effect::Effect;
pub use stage::Stage;
pub use state::State;
pub use update::{
    Account, AzureMessage, CheckMessage, ConnectionMessage, Direction, EditMessage, Errand,
    ExploreMessage, ExportMessage, FetchMessage, Fetched, GuideMessage, Message, OpenMessage,
    Opening, PageMessage, PlanMessage, ProjectMessage, Purpose, Remote, Restored, RunMessage,
    SaveMessage, SignInFor, SyncMessage, ViewMessage, update,
};
