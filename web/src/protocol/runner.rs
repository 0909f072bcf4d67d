//! The calls to the runner, the only worker with a token, and what it says unasked.

use std::rc::Rc;

use armplan_format::link::LeftOut;
use armplan_format::{
    Change, Diagnostic, Difference, Event, Failure, Journal, Leftovers, Outcome, Plan, Receipt,
    Refusal, Request, Row,
};
use armplan_planner::explore::{self, Inspected, TakenOver};
use armplan_planner::{Item, Listing, TokenInfo};
use armplan_resource::ResourceId;
use armplan_syntax::Location;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checker::TypeSource;
use super::explore::{
    ExportTable, FindDrift, GatherLeftovers, Inspect, ReadOutcome, Scan, ShowTable, TakeOver,
};
use super::{Query, Upload, Worker, calls};
use crate::explore::Table;

/// The address that stands for the demo subscription. No request ever goes there.
pub const DEMO_ENDPOINT: &str = "https://demo.armplan.invalid";
/// Its one claim is the simulator's principal, for templates that ask who deploys them.
pub const DEMO_TOKEN: &str = "e30.eyJvaWQiOiIzMzMzMzMzMy0zMzMzLTMzMzMtMzMzMy0zMzMzMzMzMzMzMzMifQ.";

calls! {
    /// All that the runner can be asked.
    pub enum RunnerCall for Worker::Runner {
        Build => Result<String, Vec<Diagnostic>>,
        Trace => Vec<(String, Location)>,
        FindSetter => Option<Location>,
        Reveal => Option<Value>,
        Share => Sharing,
        Markdown => String,
        Connect => Option<TokenInfo>,
        Disconnect => (),
        SupplyToken => Option<TokenInfo>,
        Browse => Vec<Item>,
        PlanLive => Outcome,
        Validate => Vec<Failure>,
        CrossCheck => Outcome,
        Apply => Result<Receipt, Refusal>,
        Resume => Result<Receipt, Refusal>,
        Cancel => (),
        ExportRecord => String,
        ImportRecord => String,
        Scan => (),
        FindDrift => (),
        ShowTable => Table,
        ExportTable => String,
        Inspect => Inspected,
        ReadOutcome => Option<explore::Outcome>,
        GatherLeftovers => Leftovers,
        TakeOver => TakenOver,
        ListDemo => Vec<ResourceId>,
        ControlDemo => (),
    }
}

impl Query for Build {}
impl Query for Trace {}
impl Query for FindSetter {}
impl Query for Reveal {}
impl Query for Share {}
impl Query for Browse {}
impl Query for ShowTable {}
impl Query for Inspect {}
impl Query for ReadOutcome {}
impl Query for ListDemo {}

/// Names one piece of work, so that its progress, its reply and a cancel find it again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket(pub u32);

/// Gives the ARM JSON that an apply would submit.
#[derive(Serialize, Deserialize)]
pub struct Build(pub Request);

/// Gives the places in the files that a property's value came through, each with a label.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub request: Request,
    pub change: Change,
    /// Keys and indexes from the change's body down.
    pub path: Vec<String>,
}

/// Gives the one place in the files that a difference of a change comes from.
#[derive(Serialize, Deserialize)]
pub struct FindSetter {
    pub request: Request,
    pub change: Change,
    pub difference: Difference,
}

/// Gives a change's body with its secrets in clear.
#[derive(Serialize, Deserialize)]
pub struct Reveal {
    pub request: Request,
    pub change: Change,
}

/// Makes a link to a plan.
#[derive(Serialize, Deserialize)]
pub struct Share {
    pub request: Request,
    pub plan: Rc<Plan>,
    /// For an offline plan, whose own findings may not have come yet.
    pub types: TypeSource,
    /// Whether to put the source files in the link.
    pub sources: bool,
    /// Whether to hide subscription and tenant ids.
    pub mask_ids: bool,
}

/// A link, and what the sender is shown of it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Sharing {
    /// What follows the `#`.
    pub fragment: String,
    /// The plan was too large, so the link lists only some of its changes.
    pub summary_only: bool,
    /// How many changes the link lists.
    pub changes: usize,
    /// The paths of the source files in the link, of either version.
    pub sources: Vec<String>,
    /// Whether some of them are the older version's.
    pub has_older_sources: bool,
    /// Why it has no sources, although they were asked for.
    pub sources_left_out: Option<LeftOut>,
    /// All that the link holds, as JSON.
    pub contents: String,
    /// The plan as the link has it, masked or not, but with all the changes that a summary lacks.
    pub plan: Rc<Plan>,
}

/// Words a plan as a comment for a pull request.
#[derive(Clone, Serialize, Deserialize)]
pub struct Markdown {
    pub plan: Rc<Plan>,
    /// The address of the shared plan, to be included.
    pub link: Option<String>,
}

/// Replaces the connection. The reply is what the token says of itself, if it can be read.
#[derive(Serialize, Deserialize)]
pub struct Connect {
    /// Resource Manager's address, the only one that the token is sent to.
    pub endpoint: String,
    pub token: String,
}

/// Forgets the token. Whatever waits for a new one gives up.
#[derive(Serialize, Deserialize)]
pub struct Disconnect;

/// Answers [`Notice::NeedToken`]. The reply is what the token says of itself, if it can be read.
#[derive(Serialize, Deserialize)]
pub struct SupplyToken(pub String);

/// Lists something in Azure.
#[derive(Serialize, Deserialize)]
pub struct Browse(pub Listing);

/// Plans against Azure. It only reads.
#[derive(Serialize, Deserialize)]
pub struct PlanLive {
    pub ticket: Ticket,
    pub request: Request,
    pub types: TypeSource,
}

/// Has Resource Manager run its own checks on the template.
#[derive(Serialize, Deserialize)]
pub struct Validate(pub Request);

/// Plans again, and holds that plan against Resource Manager's what-if.
#[derive(Serialize, Deserialize)]
pub struct CrossCheck {
    pub request: Request,
    pub types: TypeSource,
}

/// Runs a reviewed plan.
#[derive(Serialize, Deserialize)]
pub struct Apply {
    pub ticket: Ticket,
    /// The request that the plan was made from.
    pub request: Request,
    pub plan: Rc<Plan>,
    /// Those of the plan too, since they say which properties can be compared.
    pub types: TypeSource,
}

/// Goes on with a run that stopped.
#[derive(Serialize, Deserialize)]
pub struct Resume {
    pub ticket: Ticket,
    /// The journal's request, with the secrets that the user has entered again.
    pub request: Request,
    pub journal: Rc<Journal>,
    pub types: TypeSource,
}

/// Asks a live plan, a scan or a run to stop. That call is still answered.
#[derive(Serialize, Deserialize)]
pub struct Cancel(pub Ticket);

/// Gives a workload's ownership record, as the text of a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportRecord {
    pub scope: ResourceId,
    pub workload: String,
}

/// Stores an exported record in Azure. The reply says what was stored, for the user.
#[derive(Serialize, Deserialize)]
pub struct ImportRecord {
    pub upload: Upload,
    /// Where Azure is to keep it, for a scope that is not a resource group.
    pub location: Option<String>,
}

/// Gives all that the demo subscription holds.
#[derive(Serialize, Deserialize)]
pub struct ListDemo;

/// Changes the demo subscription, in this order.
#[derive(Serialize, Deserialize)]
pub struct ControlDemo(pub Vec<DemoControl>);

/// What is done to the demo subscription behind armplan's back, as a colleague or Azure itself
/// would. An `id` that has no leading slash starts with the name of its resource group.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DemoControl {
    /// Empties it.
    Reset,
    /// Adds the sample estate, in place of whatever is in its groups.
    Furnish,
    /// Creates or replaces a resource.
    Put { id: String, body: Value },
    /// Deletes a resource.
    Remove { id: String },
    /// Injects one of the simulator's faults.
    Fault(Value),
    /// Takes all faults away.
    Heal,
}

/// What the runner says unasked.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// A live plan, a scan or a run has got further.
    Progress(Ticket, News),
    /// Azure has refused the token, and the work waits for [`SupplyToken`] or [`Disconnect`].
    NeedToken(TokenWanted),
    /// The run's journal could not be stored, for this reason. The run goes on.
    NoJournal(String),
}

/// Why a token was refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TokenWanted {
    /// For the user.
    pub message: String,
    /// The challenge that the next token must meet, such as multi-factor authentication.
    pub claims: Option<String>,
}

/// What a live plan or a run has done since the last notice.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    /// The label of the phase that has begun.
    pub phase: Option<String>,
    /// How far the reads of the phase are.
    pub reads: Option<Fraction>,
    /// The rows that have changed, each with the index of its change in the plan.
    pub rows: Vec<(usize, Rc<Row>)>,
}

/// How much of some work is done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fraction {
    pub done: usize,
    pub total: usize,
}

impl News {
    /// Takes in one more event.
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Phase { label } => {
                self.phase = Some(label);
                self.reads = None;
            }
            Event::Reading { done, total } => self.reads = Some(Fraction { done, total }),
            Event::Change { index, row } => self.rows.push((index, row.into())),
        }
    }
}
