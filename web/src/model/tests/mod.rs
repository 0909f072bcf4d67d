//! The model's transitions. A [`Tab`] stands in for the executor: a test sends it messages, looks
//! at the effects, and answers them when and as it likes.

mod adding;
mod browser;
mod checking;
mod comparing;
mod connecting;
mod deciding;
mod editing;
mod environments;
mod exploring;
mod folders;
mod form;
mod guiding;
mod keeping;
mod opening;
mod picking;
mod projects;
mod random_visits;
mod remedies;
mod reviewing;
mod running;
pub mod sample;
mod stored;
mod viewing;

use std::cell::RefCell;
use std::rc::Rc;

use armplan_format::{Action, Outcome, Plan};
use armplan_planner::Workspace;
use armplan_syntax::MemoryFiles;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use self::browser::Browser;
use super::files::{FileRef, Version};
use super::present::environments::switches;
use super::present::plan_screen::PlanScreen;
use super::review::Intent;
use super::route::Route;
use super::settings::Settings;
use super::stage::Then;
use super::*;
use crate::protocol::{Call, Unread, Upload, key};

const ENDPOINT: &str = "https://management.azure.com";

/// Takes the first effect that matches out of a tab, and gives what the pattern has bound.
macro_rules! take {
    ($tab:expr, $pattern:pat => $bound:expr) => {{
        #[allow(unused_variables)]
        let at = $tab.effects.iter().position(|effect| matches!(effect, $pattern));
        let at = at.expect(concat!("an effect ", stringify!($pattern)));
        let $pattern = $tab.effects.remove(at) else { unreachable!() };
        $bound
    }};
}
use take;

/// How many of a tab's effects match.
macro_rules! count {
    ($tab:expr, $pattern:pat) => {
        $tab.effects.iter().filter(|effect| matches!(effect, $pattern)).count()
    };
}
use count;

struct Tab {
    state: State,
    /// Those that no test has answered yet.
    effects: Vec<Effect>,
    browser: Rc<RefCell<Browser>>,
}

impl Tab {
    fn empty() -> Self {
        let mut tab = Self::visit(&Rc::default(), Settings::default(), "");
        tab.settle();
        tab
    }

    /// In a browser where the first release has stored this workspace.
    fn after_first_release(stored: &str) -> Self {
        let mut browser = Browser::default();
        browser.texts.insert(key::FIRST_RELEASE_PROJECT.into(), stored.into());
        Self::visit(&Rc::new(browser.into()), Settings::default(), "#/plan")
    }

    /// With a project of these files, which is planned and saved.
    fn with(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut tab = Self::empty();
        tab.open(files, Purpose::Start);
        tab.settle();
        tab
    }

    /// With the sample template open, and its offline plan on show.
    fn editing() -> Self {
        Self::with(&[("main.json", sample::TEMPLATE)])
    }

    /// As [`Tab::editing`], and connected with a pasted token.
    fn connected() -> Self {
        let mut tab = Self::editing();
        tab.send(ConnectionMessage::ConnectWithToken("a-token".into()));
        tab.accept_connection();
        tab.settle();
        tab
    }

    /// With this live plan under review.
    fn reviewing(plan: Plan) -> Self {
        let mut tab = Self::connected();
        tab.plan_live(Then::Review);
        tab.answer_live(plan);
        tab
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.effects.extend(update(&mut self.state, message.into()));
    }

    fn open(&mut self, files: &[(impl AsRef<str>, impl AsRef<str>)], purpose: Purpose) {
        let uploads = files.iter().map(|(path, text)| upload(path.as_ref(), text.as_ref()));
        self.send(OpenMessage::Chosen { uploads: Ok(uploads.collect()), purpose });
        self.answer_open();
    }

    fn answer_open(&mut self) {
        let at = self.effects.iter().position(|effect| matches!(effect, Effect::Open { .. }));
        self.carry_out(at.expect("files to open"));
    }

    fn paste(&mut self, purpose: Purpose, name: Option<&str>, text: &str) {
        self.send(OpenMessage::Paste { purpose, name: name.map(Into::into), text: text.into() });
        self.settle();
    }

    /// Sends the reminders that are due within this many milliseconds.
    fn wait(&mut self, milliseconds: u128) {
        for effect in std::mem::take(&mut self.effects) {
            match effect {
                Effect::Remind { after, message } if after.as_millis() <= milliseconds => {
                    self.send(*message);
                }
                other => self.effects.push(other),
            }
        }
    }

    /// Has the offline plan catch up with the edits.
    fn catch_up(&mut self) {
        self.wait(0);
        while self.state.offline.is_evaluating() {
            let call = take!(self, Effect::Analyse(call) => call);
            self.send(PlanMessage::Analysed(self.ask(&call)));
        }
    }

    /// Plans and saves, and forgets all other effects so far.
    fn settle(&mut self) {
        self.rest();
        self.effects.clear();
    }

    fn accept_connection(&mut self) {
        let (endpoint, account) =
            take!(self, Effect::Connect { call, account } => (call.endpoint, account));
        self.send(ConnectionMessage::Connected { endpoint, account, reply: Ok(None) });
    }

    fn plan_live(&mut self, then: Then) {
        self.send(PlanMessage::PlanLive { intent: Intent::Deploy, then });
    }

    fn answer_live(&mut self, plan: Plan) {
        self.answer_live_with(Outcome { plan: Some(plan), ..Outcome::default() });
    }

    fn answer_live_with(&mut self, outcome: Outcome) {
        let ticket = take!(self, Effect::PlanLive(call) => call.ticket);
        self.send(PlanMessage::PlannedLive(ticket, Ok(Box::new(outcome))));
    }

    fn confirm(&mut self, typed: &str) {
        self.send(RunMessage::Confirm { typed: typed.into() });
    }

    fn type_name(&mut self, text: &str) {
        self.enter("name", text);
    }

    /// Types into the form.
    fn enter(&mut self, name: &str, text: &str) {
        self.send(EditMessage::Value { name: name.into(), text: Some(text.into()) });
    }

    /// Types into the editor.
    fn write(&mut self, path: &str, text: &str) {
        let project = self.state.project.id.clone();
        self.send(EditMessage::Text { project, file: current(path), text: text.into() });
    }

    /// Edits a file, and has that planned and saved.
    fn replace(&mut self, path: &str, old: &str, new: &str) {
        let text = self.text(path).expect("such a file").to_owned();
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, &text.replace(old, new));
        self.settle();
    }

    /// Goes to the environment of this name.
    fn choose(&mut self, name: &str) {
        let switch = switches(&self.state).into_iter().find(|it| it.name == name);
        self.send(EditMessage::Choose(Some(switch.expect("such an environment").template)));
        self.settle();
    }

    /// That of a file of the current version.
    fn text(&self, path: &str) -> Option<&str> {
        self.state.project.files.get(path)?.text.as_deref()
    }

    fn paths(&self) -> Vec<&str> {
        self.state.project.files.keys().map(String::as_str).collect()
    }

    /// What the offline plan does, such as "Create stdev", in alphabetical order.
    #[track_caller]
    fn changes(&self) -> Vec<String> {
        let review = self.state.offline.review.as_ref().expect("something to plan");
        let Some(plan) = &review.plan else { panic!("no plan: {:?}", review.diagnostics) };
        let changes = plan.changes.iter().filter(|it| it.action != Action::Unchanged);
        let mut changes =
            Vec::from_iter(changes.map(|it| format!("{:?} {}", it.action, it.id.name())));
        changes.sort();
        changes
    }

    /// The first thing that the planner has to say against the files.
    #[track_caller]
    fn complaint(&self) -> &armplan_format::Diagnostic {
        self.state.offline.review.as_ref().unwrap().diagnostics.first().expect("a diagnostic")
    }

    /// Both versions, as the planner takes them.
    fn workspace(&self) -> Workspace {
        let [old, new] = [Version::Old, Version::New].map(|version| {
            let files = self.state.project.files(version).iter();
            let texts = files.map(|(path, it)| (path, it.text.as_deref().unwrap_or_default()));
            Rc::new(MemoryFiles::from_iter(texts))
        });
        Workspace::of_versions(old, new)
    }

    fn stage(&self) -> &'static str {
        match self.state.stage {
            Stage::Starting => "starting",
            Stage::Editing => "editing",
            Stage::Reading(_) => "reading",
            Stage::Reviewing(_) => "reviewing",
            Stage::Confirming(_) => "confirming",
            Stage::Running(_) => "running",
        }
    }

    fn screen(&self) -> PlanScreen<'_> {
        PlanScreen::of(&self.state).expect("something to plan")
    }

    /// The names in the plan that the Plan page shows.
    fn on_show(&self) -> Vec<String> {
        let plan = self.screen().body.review().and_then(|review| review.plan.clone());
        plan.iter().flat_map(|plan| &plan.changes).map(|change| change.id.name()).collect()
    }

    fn toast(&self) -> &str {
        self.state.toast.as_ref().map_or("", |toast| &toast.text)
    }
}

fn upload(path: &str, bytes: impl AsRef<[u8]>) -> Upload {
    Upload { path: path.into(), bytes: STANDARD.encode(bytes) }
}

fn current(path: &str) -> FileRef {
    FileRef::new(Version::New, path)
}
