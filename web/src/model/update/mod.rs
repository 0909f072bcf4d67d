//! The reducer. Each topic has a file with its messages and what they do.

mod azure;
mod checking;
mod connection;
mod editing;
mod exploring;
mod export;
mod feedback;
mod fetching;
mod guiding;
mod opening;
mod page;
mod planning;
mod projects;
mod running;
mod saving;
mod syncing;
mod viewing;

pub use azure::AzureMessage;
pub use checking::CheckMessage;
pub use connection::{Account, ConnectionMessage, SignInFor};
pub use editing::EditMessage;
pub use exploring::ExploreMessage;
pub use export::ExportMessage;
pub use fetching::{FetchMessage, Fetched, Remote};
pub use guiding::GuideMessage;
pub use opening::{OpenMessage, Opening, Purpose};
pub use page::{PageMessage, Restored};
pub use planning::PlanMessage;
pub use projects::{Errand, ProjectMessage};
pub use running::RunMessage;
pub use saving::SaveMessage;
pub use syncing::{Direction, SyncMessage};
pub use viewing::ViewMessage;

use super::edit::{Amendment, Edit};
use super::{Effect, State};
use crate::protocol::runner::Notice;

type Effects = Vec<Effect>;

/// Something that the user has done, or that the browser or a worker reports.
///
/// It has no `Debug`, because tokens and secrets pass through it.
#[derive(Clone)]
pub enum Message {
    Page(PageMessage),
    Project(ProjectMessage),
    Save(SaveMessage),
    Open(OpenMessage),
    Fetch(FetchMessage),
    Sync(SyncMessage),
    Guide(GuideMessage),
    Edit(EditMessage),
    Plan(PlanMessage),
    Check(CheckMessage),
    Run(RunMessage),
    Connection(ConnectionMessage),
    Azure(AzureMessage),
    Explore(ExploreMessage),
    Export(ExportMessage),
    View(ViewMessage),
}

/// Changes the state as `message` says, and returns what the browser is to do about it.
///
/// A message that does not fit the stage, such as the reply to a request that has been overtaken,
/// changes nothing.
pub fn update(state: &mut State, message: Message) -> Vec<Effect> {
    let mut effects = Vec::new();
    match message {
        Message::Page(message) => page::update(state, &mut effects, message),
        Message::Open(message) => opening::update(state, &mut effects, message),
        Message::Project(message) => projects::update(state, &mut effects, message),
        Message::Save(message) => saving::update(state, &mut effects, message),
        Message::Fetch(message) => fetching::update(state, &mut effects, message),
        Message::Sync(message) => syncing::update(state, &mut effects, message),
        Message::Guide(message) => guiding::update(state, &mut effects, message),
        Message::Edit(message) => editing::update(state, &mut effects, message),
        Message::Plan(message) => planning::update(state, &mut effects, message),
        Message::Check(message) => checking::update(state, &mut effects, message),
        Message::Run(message) => running::update(state, &mut effects, message),
        Message::Connection(message) => connection::update(state, &mut effects, message),
        Message::Azure(message) => azure::update(state, &mut effects, message),
        Message::Explore(message) => exploring::update(state, &mut effects, message),
        Message::Export(message) => export::update(state, &mut effects, message),
        Message::View(message) => viewing::update(state, message),
    }
    page::correct_address(state, &mut effects);
    exploring::follow(state, &mut effects);
    viewing::follow(state);
    effects
}

impl Message {
    /// What the runner has said unasked at the time `now`, in seconds since the Unix epoch.
    pub fn of_notice(notice: Notice, now: u64) -> Self {
        match notice {
            Notice::Progress(ticket, news) => RunMessage::Progress(ticket, news).into(),
            Notice::NeedToken(wanted) => ConnectionMessage::TokenRefused { wanted, now }.into(),
            Notice::NoJournal(cause) => RunMessage::JournalNotStored(cause).into(),
        }
    }
}

/// Lets each topic's message stand for a [`Message`].
macro_rules! topics {
    ($($variant:ident($topic:ty),)*) => {
        $(impl From<$topic> for Message {
            fn from(message: $topic) -> Self {
                Self::$variant(message)
            }
        })*
    };
}

topics! {
    Page(PageMessage),
    Project(ProjectMessage),
    Save(SaveMessage),
    Open(OpenMessage),
    Fetch(FetchMessage),
    Sync(SyncMessage),
    Guide(GuideMessage),
    Edit(EditMessage),
    Plan(PlanMessage),
    Check(CheckMessage),
    Run(RunMessage),
    Connection(ConnectionMessage),
    Azure(AzureMessage),
    Explore(ExploreMessage),
    Export(ExportMessage),
    View(ViewMessage),
}

impl From<Edit> for Message {
    fn from(edit: Edit) -> Self {
        EditMessage::Edit(edit).into()
    }
}

impl From<Amendment> for Message {
    fn from(amendment: Amendment) -> Self {
        PlanMessage::Amend(amendment).into()
    }
}
