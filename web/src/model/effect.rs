//! What the model asks the browser to do.

use std::rc::Rc;
use std::time::Duration;

use armplan_planner::TokenInfo;

use super::files::{Content, FileSet};
use super::project::{Project, ProjectId};
use super::route::Address;
use super::settings::{Registration, Settings};
use super::state::Revision;
use super::stored::{Commit, Stored};
use super::update::{Errand, Message, Opening, Remote, SignInFor};
use crate::protocol::checker::Check;
use crate::protocol::explore::{ExportTable, FindDrift, GatherLeftovers, Scan, TakeOver};
use crate::protocol::planner::{Analyse, FindSecrets, Open};
use crate::protocol::runner::{
    Apply, Cancel, Connect, ControlDemo, CrossCheck, ExportRecord, ImportRecord, Markdown,
    PlanLive, Resume, SupplyToken, Ticket, TokenWanted, Validate,
};

/// Effects start in the order in which they are returned, and a worker hears its calls in that
/// order too. Each says which message, if any, reports what came of it. A field that the effect
/// does not need is handed back in that message.
pub enum Effect {
    /// Sends a message later. With no delay, it comes after all that the present event causes.
    Remind { after: Duration, message: Box<Message> },

    /// Reads the host's settings, the examples and the list of projects; then `Restored`.
    Restore,
    /// Puts this page's address in the address bar and the history.
    SetAddress(Address),
    /// The same in place of the present entry of the history.
    ReplaceAddress(Address),
    /// Stores the settings, where the browser allows it, and shows their theme.
    KeepSettings(Rc<Settings>),
    /// Reloads every tab with the new version. If one has a run under way, `UpdateRefused`.
    InstallUpdate,
    /// Offers a text as a file.
    Download { name: String, text: String },
    /// The same for what a worker has put under a `blob:` address.
    DownloadBlob { name: String, url: String },
    /// Offers one of a project's files, byte for byte.
    DownloadFile { path: String, content: Rc<Content> },
    /// Offers files as a zip. If that fails, `Failed`.
    DownloadZip { name: String, files: FileSet },
    /// Puts a text on the clipboard; then `Copied`.
    Copy { text: String, what: &'static str },
    /// Then `MarkdownMade`.
    MakeMarkdown(Markdown),

    /// Fetches the template to be opened, as `file.path`; then `FilesRead`.
    FetchTemplate { file: Remote, opening: Opening },
    /// Gives up on that.
    StopFetching,
    /// Then `Opened`.
    Open { call: Open, opening: Opening },
    /// Fetches and decodes files that the project lacks; then `MissingFetched`.
    FetchMissing { files: Vec<Remote>, project: ProjectId },
    /// Stores a published module, where the browser allows it.
    KeepModule { url: String, text: String },
    /// Looks for these among the stored modules; then `ModulesFound`.
    FindModules { files: Vec<Remote>, revision: Revision },

    /// Reads the heads of all projects; then `ListRead`.
    ReadProjects,
    /// Reads a project with its files; then `Loaded`.
    LoadProject { project: ProjectId, errand: Errand },
    /// Notes which project a new tab is to open, where the browser allows it.
    RememberProject(ProjectId),
    /// Waits; then `Due`.
    AwaitSave { project: ProjectId, after: Duration },
    /// Asks about this project's files, open or not; then `SecretsFound`.
    FindSecrets { call: FindSecrets, project: Rc<Project>, now: u64 },
    /// Then `Committed`. Other tabs hear `StorageChanged`.
    Commit { commit: Commit, stored: Rc<Stored> },
    /// The same; then `Deleted`.
    DeleteProject(Commit),

    /// Keeps the folder of this name that has just been read; then, if the browser can, `Tied`.
    TieFolder { project: ProjectId, name: String },
    /// Reads a project's folder again, with leave `to_write` in it if need be; then `FilesRead`.
    ReadFolder { project: ProjectId, to_write: bool, opening: Opening },
    /// Then `Written`.
    WriteFolder { project: ProjectId, files: Vec<(String, Rc<Content>)> },

    /// Then `Analysed`.
    Analyse(Analyse),
    /// Then `Checked`.
    Check(Check),
    /// Then `PlannedLive`.
    PlanLive(PlanLive),
    /// Then `Validated`.
    Validate { call: Validate, ticket: Ticket },
    /// Then `CrossChecked`.
    CrossCheck { call: CrossCheck, ticket: Ticket },
    /// Nothing follows but the reply to the work that is cancelled.
    Cancel(Cancel),

    /// Then `Ended`. Until then the browser warns before leaving, and holds updates off.
    Apply(Apply),
    /// As `Apply`.
    Resume(Resume),
    /// Reads the stored journals; then `JournalsRead`.
    ReadJournals { after_success: bool },
    /// Deletes the journal of the run with this name; then `JournalDeleted`.
    DeleteJournal(String),

    /// Hands the runner the demo subscription's connection, which cannot be refused.
    ConnectToDemo(Connect),
    /// Then `Connected`. `account` is what Microsoft's sign-in has said of the token.
    Connect { call: Connect, account: Option<TokenInfo> },
    /// Has the runner forget its token.
    Disconnect,
    /// Opens Microsoft's sign-in; then `SignedIn`.
    SignIn { registration: Registration, claims: Option<String>, purpose: SignInFor },
    /// Asks Microsoft for a new token without troubling the user; then `Renewed`.
    RenewToken(TokenWanted),
    /// Then `TokenSupplied`. `account` is what Microsoft's sign-in has said of the token.
    SupplyToken { call: SupplyToken, account: Option<TokenInfo> },
    /// Has Microsoft's sign-in forget its tokens.
    SignOut,

    /// Then `DemoChanged`.
    ControlDemo(ControlDemo),
    /// Then `RecordExported`.
    ExportRecord(ExportRecord),
    /// Then `RecordImported`.
    ImportRecord(ImportRecord),

    /// Then `Ended`, of exploring.
    Scan(Scan),
    /// As `Scan`.
    FindDrift(FindDrift),
    /// Then `Exported`.
    ExportTable(ExportTable),
    /// Then `Gathered`.
    GatherLeftovers(GatherLeftovers),
    /// Then `TakenOver`.
    TakeOver(TakeOver),
}

impl Effect {
    pub(super) fn remind(after: Duration, message: impl Into<Message>) -> Self {
        Self::Remind { after, message: Box::new(message.into()) }
    }
}
