//! What the page asks of its workers, and what they answer.
//!
//! The page and the workers ship as one version, so nothing here is a stable format.

pub mod checker;
pub mod explore;
pub mod key;
pub mod planner;
pub mod runner;

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::files::{Changes, Version};

/// A worker's answer, or a sentence that says why there is none.
pub type Reply<T> = Result<T, String>;

/// A request to one of the workers. Its type decides the type of the reply, on both sides.
pub trait Call: Serialize + 'static {
    /// What the worker answers when it succeeds.
    type Reply: Serialize + DeserializeOwned;
    /// The worker that hears it.
    const WORKER: Worker;
    /// Its variant in that worker's enum of calls.
    const NAME: &str;

    /// The text that the page sends.
    fn encode(&self) -> String {
        encode(Self::NAME, self)
    }

    /// The text that the worker sends back.
    fn reply(&self, reply: Self::Reply) -> Reply<String> {
        serde_json::to_string(&Ok::<_, ()>(reply)).map_err(|error| error.to_string())
    }
}

/// A call that changes nothing, in Azure or in a worker. Views may make these, and no others.
pub trait Query: Call {}

/// The workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Worker {
    /// Plans offline as the user types. It never has a token.
    Planner,
    /// Talks to Azure, and does whatever else the first plan does not need.
    Runner,
    /// Checks the offline plan, and helps in the editor. It never has a token.
    Checker,
}

impl Worker {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Planner, Self::Runner, Self::Checker];

    /// Its name in `web/js/workers.ts`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Planner => "planner",
            Self::Runner => "runner",
            Self::Checker => "checker",
        }
    }

    /// The worker that has this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|worker| worker.name() == name)
    }
}

/// Brings a worker's copy of one version of the files up to date. It is sent ahead of any call
/// that follows a change, and every worker hears it.
#[derive(Serialize, Deserialize)]
pub struct SyncFiles {
    pub version: Version,
    pub changes: Changes,
}

impl SyncFiles {
    /// The text that the page sends.
    pub fn encode(&self) -> String {
        encode("SyncFiles", self)
    }
}

/// A file as it was read from a disk or the network, before anyone knows whether it is text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub path: String,
    /// In base64.
    pub bytes: String,
}

/// The reply to a `C`, still as text. A large plan takes long to parse, so one that is no longer
/// wanted is dropped in this form.
#[derive(Clone)]
pub struct Unread<C> {
    text: Reply<String>,
    call: PhantomData<C>,
}

impl<C: Call> Unread<C> {
    /// Wraps what the worker sent, or the reason why it sent nothing.
    pub fn new(text: Reply<String>) -> Self {
        Self { text, call: PhantomData }
    }

    /// Parses it.
    pub fn read(self) -> Reply<C::Reply> {
        serde_json::from_str(&self.text?)
            .map_err(|error| format!("The planner's answer cannot be shown: {error}"))?
    }
}

/// `content` as the variant `name` of an enum, the way serde reads it.
fn encode(name: &str, content: &(impl Serialize + ?Sized)) -> String {
    format!("{{\"{name}\":{}}}", serde_json::to_string(content).unwrap_or_default())
}

/// Declares the enum in which a worker hears its calls, and the type of the reply to each.
macro_rules! calls {
    ($(#[$doc:meta])* pub enum $calls:ident for $worker:path { $($call:ident => $reply:ty,)* }) => {
        $(#[$doc])*
        #[derive(serde::Deserialize)]
        pub enum $calls {
            SyncFiles($crate::protocol::SyncFiles),
            $($call(Box<$call>),)*
        }

        $(impl $crate::protocol::Call for $call {
            type Reply = $reply;
            const WORKER: $crate::protocol::Worker = $worker;
            const NAME: &str = stringify!($call);
        })*
    };
}
use calls;

#[cfg(test)]
mod tests {
    use super::planner::PlannerCall;
    use super::runner::{Cancel, Disconnect, RunnerCall, Ticket};
    use super::*;

    #[test]
    fn a_call_arrives_as_its_own_variant() {
        let heard = serde_json::from_str(&Cancel(Ticket(7)).encode()).unwrap();
        assert!(matches!(heard, RunnerCall::Cancel(call) if call.0 == Ticket(7)));
        let heard = serde_json::from_str(&Disconnect.encode()).unwrap();
        assert!(matches!(heard, RunnerCall::Disconnect(_)));
    }

    #[test]
    fn both_workers_hear_of_files() {
        let sent = SyncFiles { version: Version::Old, changes: Vec::new() }.encode();
        assert!(matches!(serde_json::from_str(&sent), Ok(PlannerCall::SyncFiles(_))));
        assert!(matches!(serde_json::from_str(&sent), Ok(RunnerCall::SyncFiles(_))));
    }

    #[test]
    fn a_reply_is_a_value_or_a_reason() {
        let read = |text| Unread::<Disconnect>::new(text).read();
        assert_eq!(read(Disconnect.reply(())), Ok(()));
        assert_eq!(read(Ok(r#"{"Err": "refused"}"#.into())), Err("refused".into()));
        assert_eq!(read(Err("stopped".into())), Err("stopped".into()));
        assert!(read(Ok("[".into())).unwrap_err().contains("cannot be shown"));
    }
}
