//! A simulated Azure on a virtual clock, some files, and short ways to plan and apply them.

mod many;
mod resources;
mod versions;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use armplan_azure::{Submission, deployment_id};
use armplan_format::{
    Action, BlockerKind, Change, Event, Job, Journal, Outcome, Parameter, Plan, Receipt, Refusal,
    Request, Row, Template,
};
use armplan_planner::{Client, FixedToken, Observer, Workspace};
use armplan_resource::{ResourceId, Target};
use armplan_sim::{Habit, Options, SUBSCRIPTION, Simulator, VirtualClock};
use armplan_syntax::MemoryFiles;
use armplan_transport::{Clock, LocalBoxFuture, Method, NoReply, Response, Transport};
use futures::future::{Either, join, select};
use serde_json::{Value, json};

pub use many::*;
pub use resources::*;
pub use versions::*;

/// Never resolved: the simulator is called in process.
pub const ENDPOINT: &str = "http://127.0.0.1:1";

pub struct World {
    pub sim: Simulator,
    pub clock: Rc<VirtualClock>,
    pub files: RefCell<MemoryFiles>,
    pub watcher: Watcher,
}

#[derive(Default)]
pub struct Watcher {
    pub events: RefCell<Vec<Event>>,
    /// As a host would have stored it.
    pub journal: RefCell<Option<String>>,
    pub cancel: Cell<bool>,
}

impl Observer for Watcher {
    fn event(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    fn journal(&self, journal: &Journal) {
        self.journal.replace(Some(journal.to_json()));
    }

    fn cancelled(&self) -> bool {
        self.cancel.get()
    }
}

/// Lets some requests through, and then closes the tab: the last one takes effect, and nothing more
/// happens.
struct Fuse {
    transport: Rc<dyn Transport>,
    left: Cell<usize>,
    blown: RefCell<Option<futures::channel::oneshot::Sender<()>>>,
}

impl Transport for Fuse {
    fn send(
        &self,
        request: armplan_transport::Request,
    ) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        Box::pin(async move {
            let left = self.left.replace(self.left.get().saturating_sub(1));
            let reply = if left > 0 { Some(self.transport.send(request).await) } else { None };
            match reply.filter(|_| left > 1) {
                Some(reply) => reply,
                None => {
                    self.blown.take();
                    std::future::pending().await
                }
            }
        })
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl World {
    /// The habits that `ARMPLAN_HABITS` names are switched on too.
    pub fn new(mut options: Options) -> Self {
        if let Ok(names) = std::env::var("ARMPLAN_HABITS") {
            options.habits.extend(Habit::parse_list(&names).unwrap());
        }
        let (sim, clock) = (Simulator::new(options), VirtualClock::new());
        sim.transport(clock.clone());
        Self { sim, clock, files: RefCell::default(), watcher: Watcher::default() }
    }

    pub fn with_habit(habit: Habit) -> Self {
        Self::new(Options { habits: [habit].into(), ..Options::default() })
    }

    pub fn client(&self) -> Client {
        self.client_on(self.sim.transport(self.clock.clone()), "owner")
    }

    pub fn client_on(&self, transport: Rc<dyn Transport>, token: &str) -> Client {
        Client::new(ENDPOINT, transport, self.clock.clone(), Rc::new(FixedToken(token.into())))
            .unwrap()
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(Rc::new(self.files.borrow().clone()))
    }

    pub fn pass(&self, seconds: u64) {
        self.clock.advance(Duration::from_secs(seconds));
    }

    /// Waits until reads show every write so far, where they lag.
    pub fn let_reads_catch_up(&self) {
        if self.sim.options().habits.contains(&Habit::LateReads) {
            self.pass(5);
        }
    }

    pub fn write(&self, path: &str, json: &Value) {
        self.files.borrow_mut().insert(path, format!("{json:#}"));
    }

    /// Writes `main.json`, and returns the request that applies it.
    pub fn declare(&self, resources: Value) -> Request {
        self.write("main.json", &template(resources));
        request("main.json")
    }

    /// The line of a file that first holds some text.
    pub fn line_of(&self, path: &str, text: &str) -> u32 {
        let bytes = armplan_syntax::Files::read(&*self.files.borrow(), path).unwrap();
        String::from_utf8_lossy(&bytes).lines().position(|line| line.contains(text)).unwrap() as u32
            + 1
    }

    pub fn outcome(&self, request: &Request) -> Outcome {
        self.clock.run(armplan_planner::plan_live(
            &self.workspace(),
            request,
            &self.client(),
            &self.watcher,
        ))
    }

    pub fn plan(&self, request: &Request) -> Plan {
        let outcome = self.outcome(request);
        outcome.plan.unwrap_or_else(|| panic!("{:#?}", outcome.diagnostics))
    }

    pub fn plan_offline(&self, request: &Request) -> Plan {
        let outcome =
            armplan_planner::plan_offline(&self.workspace(), request, self.clock.now().as_secs());
        outcome.plan.unwrap_or_else(|| panic!("{:#?}", outcome.diagnostics))
    }

    pub fn carry_out(&self, request: &Request, plan: &Plan) -> Result<Receipt, Refusal> {
        let receipt = self.clock.run(armplan_planner::apply(
            &self.workspace(),
            request,
            plan,
            &self.client(),
            &self.watcher,
        ));
        self.pass(5);
        receipt
    }

    /// Plans and applies, while someone else acts as soon as a request to a path with this ending
    /// has been sent.
    pub fn run_meanwhile(
        &self,
        request: &Request,
        (method, ending): (Method, &str),
        act: impl AsyncFnOnce(),
    ) -> Receipt {
        let (plan, workspace, client) = (self.plan(request), self.workspace(), self.client());
        self.sim.clear_log();
        let meddle = async {
            let is_sent = || {
                self.sim
                    .log()
                    .iter()
                    .any(|call| call.method == method && call.path.ends_with(ending))
            };
            let deadline = self.clock.now() + Duration::from_secs(600);
            while !is_sent() {
                assert!(self.clock.now() < deadline, "no {method:?} was sent to {ending}");
                self.clock.sleep(Duration::from_millis(10)).await;
            }
            act().await;
        };
        let apply = armplan_planner::apply(&workspace, request, &plan, &client, &self.watcher);
        let (receipt, ()) = self.clock.run(join(apply, meddle));
        self.pass(5);
        receipt.unwrap()
    }

    /// Plans and applies, whatever comes of it.
    pub fn run(&self, request: &Request) -> Receipt {
        self.carry_out(request, &self.plan(request)).unwrap()
    }

    pub fn apply(&self, request: &Request) -> Receipt {
        let receipt = self.run(request);
        assert!(receipt.succeeded, "{}", receipt.to_json());
        receipt
    }

    /// Runs `work` with a client that dies after so many requests. `None` if it did.
    pub fn until_request<T>(
        &self,
        requests: usize,
        work: impl AsyncFnOnce(&Client) -> T,
    ) -> Option<T> {
        let (blown, closed) = futures::channel::oneshot::channel();
        let fuse = Fuse {
            transport: self.sim.transport(self.clock.clone()),
            left: Cell::new(requests),
            blown: RefCell::new(Some(blown)),
        };
        let client = self.client_on(Rc::new(fuse), "owner");
        match self.clock.run(select(closed, Box::pin(work(&client)))) {
            Either::Left(_) => None,
            Either::Right((value, _)) => Some(value),
        }
    }

    pub fn journal(&self) -> Option<Journal> {
        self.watcher.journal.borrow().as_deref().map(|text| Journal::from_json(text).unwrap())
    }

    /// Deploys to the group as any other tool would. Returns whether that succeeded.
    pub fn deploy_by_other_tool(&self, name: &str, template: Value) -> bool {
        let (client, id) = (self.client(), deployment_id(&group(), name).unwrap());
        let submission = Submission {
            location: None,
            tags: Default::default(),
            template,
            parameters: json!({}),
        };
        self.clock.run(client.start_deployment(&id, &submission)).unwrap();
        let succeeded =
            self.clock.run(client.await_deployment(&id, async || {})).unwrap().succeeded();
        self.pass(5);
        succeeded
    }

    /// Someone else makes a resource in the group.
    pub fn make(&self, path: &str, properties: Value) {
        self.sim.put(id(path).as_str(), json!({"location": LOCATION, "properties": properties}));
        self.pass(5);
    }

    pub fn has(&self, path: &str) -> bool {
        self.sim.ids().contains(&id(path))
    }

    /// The last names of what is in the group, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .sim
            .ids()
            .iter()
            .filter(|id| group().contains(id))
            .map(|id| id.name().to_owned())
            .collect();
        names.sort();
        names
    }

    /// The last names of what was sent a DELETE, in order, apart from deployments.
    pub fn deletes_sent(&self) -> Vec<String> {
        let log =
            self.sim.log().into_iter().filter(|call| {
                call.method == Method::Delete && !call.path.contains("/deployments/")
            });
        log.map(|call| call.path.rsplit('/').next().unwrap().to_owned()).collect()
    }

    pub fn records(&self, scope: &ResourceId) -> Vec<ResourceId> {
        let deployments = self.clock.run(self.client().deployments(scope)).unwrap();
        deployments
            .into_iter()
            .filter(|found| found.state() != "Deleting")
            .map(|found| found.id)
            .filter(|id| id.name().starts_with("armplan-record-"))
            .collect()
    }
}

/// The seeds that `ARMPLAN_MODEL_SEEDS` names, or else the first `count`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("ARMPLAN_MODEL_SEEDS") else { return 0..count };
    let (first, end) = seeds.split_once("..").expect("ARMPLAN_MODEL_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn target() -> Target {
    let (subscription, resource_group) = (Some(SUBSCRIPTION.into()), Some("rg-test".into()));
    Target {
        subscription,
        resource_group,
        location: Some(LOCATION.into()),
        name: Some("main".into()),
        ..Target::default()
    }
}

pub fn input(entry: &str) -> Template {
    Template { entry: entry.into(), project: Some("shop".into()), ..Template::default() }
}

pub fn request(entry: &str) -> Request {
    Request::of(vec![Job { template: Some(input(entry)), target: target(), ..Job::default() }])
}

/// From the record and the deployment named `main` alone.
pub fn destroy() -> Request {
    Request::of(vec![Job { target: target(), ..Job::default() }]).destroying()
}

pub trait RequestExt: Sized {
    fn job(self, edit: impl FnOnce(&mut Job)) -> Self;
    fn deciding(self, decision: armplan_format::Decision, id: ResourceId) -> Self;

    fn consenting(self, edit: impl FnOnce(&mut armplan_format::Consents)) -> Self;
    fn destroying(self) -> Self;

    fn with(self, name: &str, text: &str) -> Self {
        self.job(|job| {
            job.template
                .as_mut()
                .unwrap()
                .parameters
                .push(Parameter::Value { name: name.into(), text: text.into() })
        })
    }

    fn named(self, name: &str) -> Self {
        self.job(|job| job.target.name = Some(name.into()))
    }
}

impl RequestExt for Request {
    fn consenting(mut self, edit: impl FnOnce(&mut armplan_format::Consents)) -> Self {
        edit(&mut self.consents);
        self
    }

    fn destroying(mut self) -> Self {
        self.inputs.destroy = true;
        self
    }

    fn job(mut self, edit: impl FnOnce(&mut Job)) -> Self {
        edit(&mut self.inputs.jobs[0]);
        self
    }

    fn deciding(mut self, decision: armplan_format::Decision, id: ResourceId) -> Self {
        self.consents.decisions.add(decision, id);
        self
    }
}

fn is_named(id: &armplan_format::ChangeId, name: &str) -> bool {
    id.known().is_some_and(|id| id.name().eq_ignore_ascii_case(name))
}

pub fn change<'a>(plan: &'a Plan, name: &str) -> &'a Change {
    plan.changes
        .iter()
        .find(|change| is_named(&change.id, name))
        .unwrap_or_else(|| panic!("no `{name}` in {}", plan.to_json()))
}

pub fn row<'a>(receipt: &'a Receipt, name: &str) -> &'a Row {
    receipt
        .results
        .iter()
        .find(|row| is_named(&row.id, name))
        .unwrap_or_else(|| panic!("no `{name}` in {}", receipt.to_json()))
}

/// The last names of the changes with this action, in the plan's order.
pub fn with_action(plan: &Plan, action: Action) -> Vec<&str> {
    let changes = plan.changes.iter().filter(|change| change.action == action);
    changes.map(|change| change.id.known().map_or("?", ResourceId::name)).collect()
}

pub fn blockers(plan: &Plan, name: &str) -> Vec<BlockerKind> {
    change(plan, name).blockers.iter().map(|blocker| blocker.kind).collect()
}

pub fn warnings<'a>(plan: &'a Plan, name: &str) -> Vec<&'a str> {
    change(plan, name).warnings.iter().map(|warning| warning.code.as_ref()).collect()
}

#[track_caller]
pub fn assert_order<T: AsRef<str> + std::fmt::Debug>(names: &[T], expected: &[&str]) {
    let places: Vec<_> = expected
        .iter()
        .map(|name| names.iter().position(|found| found.as_ref() == *name))
        .collect();
    assert!(
        places.iter().all(Option::is_some) && places.is_sorted(),
        "{expected:?} is not the order in {names:?}"
    );
}

#[track_caller]
pub fn assert_quiet(plan: &Plan) {
    assert!(!plan.has_changes(), "{}", plan.to_json());
}
