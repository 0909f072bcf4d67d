//! What the page asks of its two workers. They all ship as one version.
//!
//! Each call is answered with a `Result<T, String>`, whose `T` is named here.

use std::rc::Rc;

use armplan_format::{Change, Event, Journal, Outcome, Plan, Request, Row};
use armplan_planner::{Description, Entries, Listing};
use armplan_resource::ResourceId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::project::{Content, Project, Side};

/// Names one piece of work that reports progress and can be cancelled.
pub type Ticket = u32;

/// The paths that have changed, with their content or `None` where they are gone.
pub type FileChanges = Vec<(String, Option<Rc<Content>>)>;

/// For the worker that plans as the user types. It holds no more than the first plan needs, and
/// never a token.
#[derive(Serialize, Deserialize)]
pub enum Quick {
    /// `()`
    Sync(Side, FileChanges),
    /// `Opened`
    Open(Vec<Upload>),
    /// `Analysis`
    Analyse(Box<Request>),
    /// `Vec<String>`, the files that could not be kept. Stores the project, with the worker's files
    /// and no secrets.
    Keep(Box<Project>),
}

/// For the worker that talks to Azure and does all the rest. It is loaded when first called.
#[derive(Serialize, Deserialize)]
pub enum Call {
    /// `()`
    Sync(Side, FileChanges),
    /// `Result<String, Vec<Report>>`
    Build(Request),
    /// `Vec<(String, Location)>`
    Provenance(Request, Box<Change>, Vec<String>),
    /// `Option<Value>`
    Reveal(Request, Box<Change>),
    /// `Sharing`
    Share { request: Request, plan: Rc<Plan>, sources: bool, mask_ids: bool },
    /// `String`
    Markdown(Rc<Plan>, Option<String>),
    /// `Option<TokenInfo>`
    Connect { endpoint: String, token: String },
    /// `()`. Makes the worker forget the token.
    Disconnect,
    /// `Option<TokenInfo>`. Answers `Notice::NeedToken`; `None` gives up.
    Token(Option<String>),
    /// `Vec<Item>`
    Browse(Listing),
    /// `Outcome`
    PlanLive(Ticket, Request),
    /// `Vec<Failure>`
    Validate(Request),
    /// `Result<Receipt, Refusal>`
    Apply(Ticket, Request, Rc<Plan>),
    /// `Result<Receipt, Refusal>`
    Resume(Ticket, Request, Rc<Journal>),
    /// `()`
    Cancel(Ticket),
    /// `String`
    ExportRecord(ResourceId, String),
    /// `String`
    ImportRecord { upload: Upload, location: Option<String> },
    /// `Vec<ResourceId>`, what the demo subscription holds afterwards.
    Demo(Vec<DemoControl>),
}

/// What the runner says unasked.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    Progress(Ticket, News),
    NeedToken {
        message: String,
        claims: Option<String>,
    },
    /// The journal could not be stored, for this reason.
    NoJournal(String),
}

/// What a live plan or a run has done since the last notice.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub phase: Option<String>,
    /// How many reads of the phase are done, of how many.
    pub reads: Option<(usize, usize)>,
    /// With the index of each one's change.
    pub rows: Vec<(usize, Rc<Row>)>,
}

impl News {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Phase { label } => (self.phase, self.reads) = (Some(label), None),
            Event::Reading { done, total } => self.reads = Some((done, total)),
            Event::Change { index, row } => self.rows.push((index, row.into())),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Upload {
    pub path: String,
    /// In base64.
    pub bytes: String,
}

#[derive(Serialize, Deserialize)]
pub struct Opened {
    pub files: Vec<(String, Rc<Content>)>,
    pub entries: Entries,
    /// From the `.env` file among them, which is not kept as a file.
    pub variables: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Analysis {
    pub outcome: Outcome,
    pub description: Description,
    pub entries: Entries,
    pub old_entries: Entries,
}

/// A link, and what the sender is shown of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    pub fragment: String,
    pub summary_only: bool,
    pub changes: usize,
    pub sources: Vec<String>,
    /// All that it holds, as JSON.
    pub contents: String,
    /// The plan as the link has it, if its ids are masked.
    pub masked_plan: Option<Rc<Plan>>,
}

/// The address that stands for the demo subscription. No request ever goes there.
pub const DEMO_ENDPOINT: &str = "https://demo.armplan.invalid";

/// What is done to the demo subscription behind armplan's back, as a colleague or Azure itself
/// would.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DemoControl {
    Reset,
    /// An id that has no leading slash starts with the name of its resource group.
    Put {
        id: String,
        body: Value,
    },
    Remove {
        id: String,
    },
    /// Injects one of the simulator's faults.
    Fault(Value),
    Heal,
}

/// Keys in IndexedDB.
pub mod key {
    pub const PROJECT: &str = "project";
    pub const DEMO: &str = "demo";
    /// Followed by the run's name.
    pub const JOURNAL: &str = "journal/";
    /// Followed by the module's URL.
    pub const MODULE: &str = "module/";
}
