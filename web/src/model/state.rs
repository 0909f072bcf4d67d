//! All that the page shows, as one value.

use std::collections::BTreeMap;
use std::rc::Rc;

use armplan_format::{Evidence, Finding, Job, Journal, Plan, Request};
use armplan_planner::{Description, Entries, TokenInfo};
use armplan_resource::{ResourceId, ScopeKind, Target};
use armplan_syntax::Location;
use serde_json::Value;

use super::Purpose;
use super::adding::Addition;
use super::checks::Checks;
use super::example::{Example, Turn};
use super::exploring::Exploring;
use super::files::{Changes, FileRef, Version};
use super::keeping::Keeping;
use super::project::{Project, ProjectId};
use super::review::{Intent, Review};
use super::route::{Address, Route};
use super::settings::{Hosting, Settings};
use super::stage::{Ended, Stage, Then};
use super::stored::Head;
use super::undo::Undo;
use super::viewing::Viewing;
use crate::protocol::runner::{DEMO_ENDPOINT, Ticket, TokenWanted};

const DEMO_GROUP: &str = "rg-demo";
const DEMO_LOCATION: &str = "westeurope";

/// It is cheap to clone, since its large parts are shared. It never holds a token.
#[derive(Clone, Default)]
pub struct State {
    /// Where the user is between an edit and a run.
    pub stage: Stage,
    /// The page on show.
    pub route: Route,
    /// Where the user is in each plan.
    pub viewing: Viewing,

    /// The project that is open. Before any is, it is an empty one.
    pub project: Rc<Project>,
    /// The project that the address names, while it is being read from storage.
    pub awaited: Option<ProjectId>,
    /// The projects that were open earlier in this visit. They may have secrets that storage lacks.
    pub(super) closed: BTreeMap<ProjectId, Rc<Project>>,
    /// For each of those, and for the open one once it has any work in it.
    pub keeping: BTreeMap<ProjectId, Keeping>,
    /// All projects in storage, when it was last read.
    pub stored_heads: Rc<Vec<Head>>,

    /// Goes up with each change to anything that a plan depends on.
    pub revision: Revision,
    /// The revision that modules which the user agreed to fetch have made.
    pub(super) fetched_at: Option<Revision>,
    /// The editor has keystrokes for this project that it has not reported yet.
    pub(super) typing_in: Option<ProjectId>,
    /// The parameter whose field the user has just emptied, which must not fill with its default.
    pub emptied_field: Option<String>,
    /// The file that the user has chosen for the editor. It may have been removed since.
    pub open_file: Option<OpenFile>,
    /// What the planner makes of the project without Azure.
    pub offline: Offline,
    /// How checking the offline plan stands.
    pub checks: Checks,
    /// The user has asked for the offline plan, so the demo subscription is not read unasked.
    pub prefers_offline: bool,

    /// `None` while the runner has no token.
    pub connection: Option<Rc<Connection>>,
    /// Azure has refused the token, and the runner waits for another.
    pub token_wanted: Option<TokenWanted>,
    /// Goes up when the page has changed Azure or the demo, or the user asks for a refresh. Lists
    /// of what is there are then read again.
    pub azure_revision: Revision,
    pub exploring: Exploring,
    /// The kind of scope that the user has chosen under Deployments while a template is open.
    pub browsed_kind: Option<ScopeKind>,
    /// The latest run of this tab that is over.
    pub last_run: Option<Rc<Ended>>,
    /// The runs, of any tab, that have not reached their end and can be resumed.
    pub journals: Vec<Rc<Journal>>,
    /// Another tab has a run under way. One of the journals may be that run's.
    pub runs_elsewhere: bool,
    /// The plan file that was opened in this tab.
    pub plan_file: Option<PlanFile>,

    /// The dialog on show. The confirmation is not one of these, but a stage.
    pub dialog: Option<Dialog>,
    /// The forms on show that have been submitted and have not succeeded.
    pub attempts: BTreeMap<Form, Attempt>,
    /// The message in the corner.
    pub toast: Option<Rc<Toast>>,

    pub settings: Rc<Settings>,
    pub hosting: Rc<Hosting>,
    pub examples: Rc<Vec<Example>>,
    /// A newer version of the page has been downloaded, and waits for a reload.
    pub update_ready: bool,

    /// When a silent renewal of the token was last considered, in seconds since the Unix epoch.
    pub(super) renewed_at: u64,
    pub(super) last_ticket: Ticket,
    /// What the address bar shows.
    pub(super) address_bar: Address,
    /// Goes up when files that are on their way in are no longer wanted.
    pub(super) opening: Revision,
    /// A random text that no other tab has, from which the ids of new projects are made.
    tab: String,
}

/// Counts changes, so that an answer can tell whether it is still about the present.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u32);

impl Revision {
    pub(super) fn advance(&mut self) {
        self.0 += 1;
    }
}

/// The offline plan and its by-products. They lag behind the project while `evaluation` goes on.
#[derive(Clone, Default)]
pub struct Offline {
    pub evaluation: Evaluation,
    /// `None` when there is nothing to plan, and before the first answer.
    pub review: Option<Rc<Review>>,
    /// What the template declared when it last declared anything.
    pub description: Option<Rc<Description>>,
    /// The same for the older version.
    pub older_description: Option<Rc<Description>>,
    /// The variables that the files ask for. They may not compile without them.
    pub variables: Rc<[String]>,
    /// What those defaults come to that the form cannot show as they are written.
    pub computed_defaults: Rc<BTreeMap<String, Value>>,
    /// The roles of the current files.
    pub entries: Rc<Entries>,
    /// The roles of the older version's files.
    pub old_entries: Rc<Entries>,
}

/// The planner is asked one thing at a time, so that typing never queues work up.
#[derive(Clone, Default)]
pub enum Evaluation {
    /// The offline plan is of the project as it is.
    #[default]
    Current,
    /// The planner will be asked once the edits of this moment are all in.
    Due,
    /// The planner is working on this revision.
    Asked { revision: Revision, request: Rc<Request> },
}

impl Offline {
    /// Whether a newer offline plan is on its way.
    pub fn is_evaluating(&self) -> bool {
        !matches!(self.evaluation, Evaluation::Current)
    }

    /// The plan, unless there are errors or nothing to plan.
    pub fn plan(&self) -> Option<&Rc<Plan>> {
        self.review.as_ref()?.plan.as_ref()
    }

    /// The roles of one version's files.
    pub fn entries(&self, version: Version) -> &Entries {
        match version {
            Version::New => &self.entries,
            Version::Old => &self.old_entries,
        }
    }

    /// Drops all that is about one template rather than about the files.
    pub(super) fn forget_template(&mut self) {
        self.review = None;
        self.description = None;
        self.older_description = None;
        self.variables = Rc::default();
        self.computed_defaults = Rc::default();
    }
}

/// A file in the editor.
#[derive(Clone, PartialEq)]
pub struct OpenFile {
    pub file: FileRef,
    /// Where to put the cursor. Each jump has its own `Rc`, so one place can be asked for twice.
    pub place: Option<Rc<Location>>,
}

/// Whom the runner talks to.
#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    /// Resource Manager's address.
    pub endpoint: String,
    /// The token came from Microsoft's sign-in, which can renew it.
    pub signed_in: bool,
    /// Whose token it is and how long it lasts, if that is known.
    pub token: Option<TokenInfo>,
}

/// A plan that was read from a file, and can only be looked at.
#[derive(Clone)]
pub struct PlanFile {
    pub name: String,
    pub plan: Rc<Plan>,
}

/// What can lie over the page, one at a time.
#[derive(Clone)]
pub enum Dialog {
    /// Asks whether to plan against the demo subscription or Azure, and then goes on.
    Where { intent: Intent, then: Then },
    /// Asks whether to give up the connection to Azure, since this move needs the demo.
    LeaveAzure(Turn),
    /// Makes a link to this plan.
    Share(Rc<Review>),
    /// Takes a file's text.
    Paste(Purpose),
    /// Asks whether these files are to replace others of the same path.
    Replace(Rc<Addition>),
    /// Asks which side counts of these files, which have changed in the page and on disk.
    ChangedOnDisk(Rc<Changes>),
    /// Takes another name for the project that has this one.
    Rename { project: ProjectId, name: String },
    /// Asks whether to delete the project of this name.
    Delete { project: ProjectId, name: String },
    /// Takes the address of a template.
    OpenUrl,
    /// Offers ways to get an older version.
    Compare,
    /// Takes the reason to silence this finding.
    Silence(Rc<Finding>),
    /// Says which types the checks use, and offers the exact ones.
    Types,
}

/// A form that waits for the outcome of what it submits, and shows the error itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Connecting through Microsoft's sign-in.
    SignIn,
    /// Connecting with a pasted token.
    Token,
    /// Replacing a token that was refused.
    NewToken,
    /// Opening pasted text or an address.
    Open,
    /// Fetching the files that a template lacks.
    FetchMissing,
    /// Making a project of a past deployment.
    TakeOver,
}

/// What has become of a submitted form.
#[derive(Clone, Debug, PartialEq)]
pub enum Attempt {
    Busy,
    /// With a sentence for the user.
    Failed(String),
}

/// A passing message.
pub struct Toast {
    pub text: String,
    pub kind: ToastKind,
}

/// Only a plain success goes away by itself.
pub enum ToastKind {
    Success,
    Notice,
    Error,
    /// Files were replaced or removed, and can be brought back.
    Undoable(Undo),
}

impl State {
    /// The state of a tab that has just opened. It waits for [`Effect::Restore`](super::Effect).
    /// `tab` is random letters and digits.
    pub fn new(settings: Settings, address: Address, tab: String) -> Self {
        let (settings, route) = (Rc::new(settings), address.route.clone());
        let mut state = Self { settings, route, address_bar: address, tab, ..Self::default() };
        state.project = Rc::new(Project { id: state.new_project_id(), ..Project::default() });
        state
    }

    /// The address of a page of the open project.
    pub fn address_of(&self, route: Route) -> Address {
        let has_own = route.depends_on_project() && self.keeping.contains_key(&self.project.id);
        Address { project: has_own.then(|| self.project.id.clone()), route }
    }

    /// Whether the connection is to the demo subscription.
    pub fn is_demo(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.endpoint == DEMO_ENDPOINT)
    }

    /// Whether the token came from Microsoft's sign-in.
    pub fn is_signed_in(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.signed_in)
    }

    /// Whether this tab has a run under way.
    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running(_))
    }

    /// Whether this form has been submitted and has no outcome yet.
    pub fn is_busy(&self, form: Form) -> bool {
        self.attempts.get(&form) == Some(&Attempt::Busy)
    }

    /// What the page is connected to, as part of a sentence.
    pub fn place(&self) -> &'static str {
        if self.is_demo() { "the demo subscription" } else { "Azure" }
    }

    /// Whether a live plan of the demo subscription is to follow without being asked for. Reading
    /// the demo costs nothing and goes nowhere.
    pub fn awaits_demo_plan(&self) -> bool {
        let may_have_plan = self.offline.is_evaluating() || self.offline.plan().is_some();
        matches!(self.stage, Stage::Editing)
            && self.is_demo()
            && may_have_plan
            && !self.prefers_offline
    }

    /// The kind of scope to deploy to: the template's or, without one, the user's choice.
    pub fn scope_kind(&self) -> ScopeKind {
        let environment = &self.project.environment;
        match &self.offline.description {
            Some(description) if environment.template.is_some() => description.scope,
            _ => environment.scope.unwrap_or_default(),
        }
    }

    /// The kind of scope that Deployments lists.
    pub fn browsed_kind(&self) -> ScopeKind {
        let has_template = self.project.environment.template.is_some();
        self.browsed_kind.filter(|_| has_template).unwrap_or(self.scope_kind())
    }

    /// The target's scope of this kind, once all its parts are chosen.
    pub fn scope(&self, kind: ScopeKind) -> Option<ResourceId> {
        // A part that is not chosen yet stands in the id as `{name}`.
        self.target().scope(kind).ok().filter(|scope| !scope.as_str().contains('{'))
    }

    /// Where a plan of the project applies: the user's target, as the connection completes it.
    pub fn target(&self) -> Target {
        let mut target = self.project.environment.target.clone();
        target.cloud = self.settings.cloud(&self.hosting);
        if self.is_demo() {
            let group = self.project.environment.demo_group.as_deref().unwrap_or(DEMO_GROUP);
            target.tenant = Some(armplan_sim::TENANT.into());
            target.subscription = Some(armplan_sim::SUBSCRIPTION.into());
            target.resource_group = Some(group.into());
            target.location.get_or_insert_with(|| DEMO_LOCATION.into());
        } else if let Some(tenant) = self.token().and_then(|token| token.tenant.clone()) {
            target.tenant = Some(tenant);
        }
        target
    }

    /// What is known about the token in use.
    pub fn token(&self) -> Option<&TokenInfo> {
        self.connection.as_ref()?.token.as_ref()
    }

    /// The intent to destroy this workload of the scope that Deployments lists, by its record.
    pub fn intent_to_destroy_workload(&self, name: &str) -> Intent {
        self.intent_to_destroy(Job { workload: Some(name.into()), ..Job::default() })
    }

    /// The intent to destroy what a deployment, a series or a stack of that scope has made.
    pub fn intent_to_destroy_made_by(&self, evidence: Evidence) -> Intent {
        self.intent_to_destroy(Job { evidence: vec![evidence], ..Job::default() })
    }

    /// The intent to destroy what was found while exploring. Its job names its own scope.
    pub fn intent_to_destroy_found(&self, mut job: Job) -> Intent {
        let Target { cloud, tenant, location, .. } = self.target();
        job.target = Target { cloud, tenant, location, ..job.target };
        Intent::DestroyPicked(Rc::new(job))
    }

    fn intent_to_destroy(&self, job: Job) -> Intent {
        // The planner names the deployment after what is destroyed.
        let target = Target { name: None, ..self.target() };
        Intent::DestroyPicked(Rc::new(Job { target, scope: Some(self.browsed_kind()), ..job }))
    }

    pub(super) fn new_project_id(&mut self) -> ProjectId {
        let number = self.new_ticket().0;
        ProjectId(format!("{}{number}", self.tab))
    }

    /// A ticket that no earlier work of this tab has had.
    pub(super) fn new_ticket(&mut self) -> Ticket {
        self.last_ticket.0 += 1;
        self.last_ticket
    }
}
