//! All that the page shows, as one value. Components read it; only `actions` replace it.

use std::cell::RefCell;
use std::rc::Rc;

use armplan_format::{
    Decision, Diagnostic, Failure, Job, Journal, Missing, Outcome, Plan, Receipt, Refusal, Request,
    Row, Stop,
};
use armplan_planner::{Description, Entries, TokenInfo};
use armplan_resource::{ScopeKind, Target};
use armplan_syntax::Location;
use armplan_web::example::Example;
use armplan_web::project::{Project, Side};
use armplan_web::protocol::{DEMO_ENDPOINT, Ticket};
use armplan_web::route::Route;
use armplan_web::settings::{Hosting, Settings};
use yew::prelude::*;

#[derive(Clone, Default)]
pub struct State {
    /// What was stored has been read.
    pub ready: bool,
    pub route: Route,
    pub settings: Rc<Settings>,
    pub hosting: Rc<Hosting>,
    pub examples: Rc<Vec<Example>>,
    pub update_ready: bool,

    pub project: Rc<Project>,
    /// Counts the changes to anything that a plan depends on.
    pub revision: u32,
    pub saving: Saving,
    pub open_file: Option<OpenFile>,
    pub offline: Option<Rc<Review>>,
    pub evaluating: bool,
    pub description: Option<Rc<Description>>,
    pub entries: Option<Rc<[Entries; 2]>>,

    pub connection: Option<Rc<Connection>>,
    /// Only a live plan can be applied, and any change drops it.
    pub live: Live,
    /// The plan that stays on show while a decision about it is worked in.
    pub replaced: Option<Rc<Review>>,
    /// The user wants the offline plan, although the demo subscription is connected.
    pub stay_offline: bool,
    pub validation: Option<Rc<Loading<Vec<Failure>>>>,
    pub run: Option<Rc<Run>>,
    /// Runs that stopped before their end.
    pub journals: Vec<Rc<Journal>>,
    pub plan_file: Option<(String, Rc<Plan>)>,

    pub dialog: Option<Dialog>,
    /// Shown above any other dialog.
    pub token_wanted: Option<TokenWanted>,
    pub toast: Option<Rc<Toast>>,
}

/// `None` while it is on its way.
pub type Loading<T> = Option<Result<T, String>>;

#[derive(Clone, Default, PartialEq)]
pub enum Saving {
    /// Nothing has changed since it was opened.
    #[default]
    Idle,
    Pending,
    /// With the files that are not saved as they are now.
    Saved(Vec<String>),
    Failed(String),
}

#[derive(Clone, PartialEq)]
pub struct OpenFile {
    pub side: Side,
    pub path: String,
    /// A new `Rc` for each jump, so that the same place can be asked for twice.
    pub place: Option<Rc<Location>>,
}

/// A request, and what the planner made of it.
pub struct Review {
    pub intent: Intent,
    pub request: Request,
    pub plan: Option<Rc<Plan>>,
    pub diagnostics: Vec<Diagnostic>,
    pub missing: Vec<Missing>,
    pub stops: Vec<Stop>,
}

#[derive(Clone, PartialEq)]
pub enum Intent {
    Deploy,
    /// Of the project's own workload, or of one that was picked in Azure.
    Destroy(Option<Rc<Job>>),
}

#[derive(Clone, Default)]
pub enum Live {
    #[default]
    None,
    Reading(Intent, Activity),
    Ready(Rc<Review>),
}

#[derive(Clone, Default)]
pub struct Activity {
    pub ticket: Ticket,
    pub phase: String,
    /// How many reads are done, of how many.
    pub reads: Option<(usize, usize)>,
}

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    pub intent: Intent,
    pub activity: Activity,
    pub rows: Rows,
    pub cancelling: bool,
    pub end: Option<Rc<Result<Receipt, Refusal>>>,
}

/// One for each change of the plan, once there is news of it.
pub type Rows = Rc<Vec<Option<Rc<Row>>>>;

#[derive(Clone, PartialEq)]
pub struct Connection {
    pub endpoint: String,
    /// Whether MSAL can renew the token.
    pub signed_in: bool,
    pub token: Option<TokenInfo>,
}

#[derive(Clone, PartialEq)]
pub struct TokenWanted {
    pub message: String,
    pub claims: Option<String>,
}

#[derive(Clone)]
pub enum Dialog {
    /// Where should this be planned? With whether to go on to the confirmation.
    Where(Intent, bool),
    Confirm(Rc<Review>),
    Share(Rc<Review>),
    /// Into this version, or as a new project.
    Paste(Option<Side>),
    OpenUrl,
    Compare,
}

pub struct Toast {
    pub text: String,
    pub is_error: bool,
    /// The work that was replaced, which can be brought back.
    pub undo: Option<Rc<Project>>,
}

const DEMO_GROUP: &str = "rg-demo";

impl State {
    pub fn is_demo(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.endpoint == DEMO_ENDPOINT)
    }

    /// What the page is connected to, as part of a sentence.
    pub fn place(&self) -> &'static str {
        if self.is_demo() { "the demo subscription" } else { "Azure" }
    }

    pub fn is_running(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.end.is_none())
    }

    /// Reading the demo costs nothing and goes nowhere, so its plan is live without being asked
    /// for.
    pub fn awaits_demo_plan(&self) -> bool {
        let is_sound =
            self.evaluating || self.offline.as_ref().is_some_and(|review| review.plan.is_some());
        self.is_demo()
            && is_sound
            && matches!(self.live, Live::None)
            && !self.stay_offline
            && !self.is_running()
    }

    /// The live plan if there is one, or else the offline one.
    pub fn review(&self) -> Option<&Rc<Review>> {
        if let Live::Ready(review) = &self.live {
            Some(review)
        } else {
            self.replaced.as_ref().or(self.offline.as_ref())
        }
    }

    pub fn scope_kind(&self) -> ScopeKind {
        let from_template =
            self.description.as_ref().filter(|_| self.project.job().template.is_some());
        from_template
            .map(|description| description.scope)
            .or(self.project.job().scope)
            .unwrap_or_default()
    }

    pub fn target(&self) -> Target {
        let target = Target {
            cloud: self.settings.cloud(&self.hosting),
            ..self.project.job().target.clone()
        };
        if !self.is_demo() {
            let signed_in = self
                .connection
                .as_ref()
                .and_then(|connection| connection.token.as_ref()?.tenant.clone());
            return Target { tenant: signed_in.or(target.tenant), ..target };
        }
        Target {
            tenant: Some(armplan_sim::TENANT.into()),
            subscription: Some(armplan_sim::SUBSCRIPTION.into()),
            resource_group: Some(self.project.demo_group.as_deref().unwrap_or(DEMO_GROUP).into()),
            location: target.location.or_else(|| Some("westeurope".into())),
            ..target
        }
    }

    pub fn request(&self, intent: &Intent) -> Request {
        let mut request = self.project.request.clone();
        request.inputs.destroy = *intent != Intent::Deploy;
        match intent {
            Intent::Destroy(Some(job)) => request.inputs.jobs = vec![Job::clone(job)],
            _ => request.inputs.jobs[0].target = self.target(),
        }
        request
    }
}

impl Review {
    pub fn can_apply(&self) -> bool {
        let has_work = |plan: &Rc<Plan>| {
            plan.has_changes() || plan.workloads.iter().any(|workload| workload.deploys)
        };
        // A protection is written to the record even where nothing else changes.
        let records = [Decision::Protect, Decision::Unprotect]
            .iter()
            .any(|&kind| !self.request.consents.decisions.ids(kind).is_empty());
        self.stops.is_empty()
            && self.plan.as_ref().is_some_and(|plan| plan.live && (has_work(plan) || records))
    }

    pub fn new(intent: Intent, request: Request, outcome: Result<Outcome, String>) -> Rc<Self> {
        Rc::new(match outcome {
            Ok(Outcome { plan, diagnostics, missing, stops, .. }) => {
                Self { intent, request, plan: plan.map(Rc::new), diagnostics, missing, stops }
            }
            Err(message) => {
                let (severity, code) = (armplan_syntax::Severity::Error, "planner-stopped".into());
                let diagnostics = vec![Diagnostic {
                    excerpt: None,
                    remedies: Vec::new(),
                    severity,
                    code,
                    location: None,
                    message,
                    hint: None,
                    trace: Vec::new(),
                }];
                Self {
                    intent,
                    request,
                    plan: None,
                    diagnostics,
                    missing: Vec::new(),
                    stops: Vec::new(),
                }
            }
        })
    }
}

/// Compares by identity, so that a large value costs a component nothing to take as a property.
pub struct Same<T>(pub Rc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

thread_local! {
    static STATE: RefCell<Rc<State>> =
        RefCell::new(Rc::new(State { project: Rc::new(Project::named("")), ..State::default() }));
    static ON_CHANGE: RefCell<Callback<()>> = RefCell::default();
}

pub fn get() -> Rc<State> {
    STATE.with_borrow(Rc::clone)
}

pub fn update(change: impl FnOnce(&mut State)) {
    let mut state = draft();
    change(&mut state);
    publish(state);
}

fn draft() -> State {
    State::clone(&get())
}

fn publish(state: State) {
    STATE.set(Rc::new(state));
    ON_CHANGE.with_borrow(Callback::clone).emit(());
}

pub fn on_change(callback: Callback<()>) {
    ON_CHANGE.set(callback);
}

/// The state, for a component that is to be drawn again whenever it changes.
#[hook]
pub fn use_page_state() -> Rc<State> {
    use_context::<Same<State>>().map_or_else(get, |state| state.0)
}
