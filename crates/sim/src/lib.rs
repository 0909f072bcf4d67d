//! A stateful simulator of Azure Resource Manager: a transport in the page, and an HTTP server
//! natively.
//!
//! It is only worth having if it can disagree with the client, so it shares no knowledge of ARM
//! with the planner. It reads no clock and no random source: the same seed and the same requests at
//! the same times give the same replies.

mod api;
mod clock;
mod control;
mod deployment;
mod error;
mod habits;
mod json;
mod options;
mod provider;
#[cfg(feature = "server")]
mod server;
mod snapshot;
mod world;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use armplan_resource::ResourceId;
use armplan_transport::{Clock, LocalBoxFuture, NoReply, Request, Response, Transport};
use serde_json::Value;

pub use clock::VirtualClock;
pub use habits::Habit;
pub use options::{Effect, Fault, Logged, Options, Role};
#[cfg(feature = "server")]
pub use server::serve;
pub use snapshot::SnapshotError;
use world::World;

/// The id of the simulated tenant.
pub const TENANT: &str = "11111111-1111-1111-1111-111111111111";
/// The id of the subscription that has resource groups from the start.
pub const SUBSCRIPTION: &str = "22222222-2222-2222-2222-222222222222";
/// The object id of whoever calls.
pub const PRINCIPAL: &str = "33333333-3333-3333-3333-333333333333";

/// One simulated Azure. It is a cheap handle: clones share their state.
#[derive(Clone)]
pub struct Simulator(Rc<Shared>);

struct Shared {
    world: RefCell<World>,
    /// The clock of the latest transport, so that the controls see what has happened since the
    /// last request.
    clock: RefCell<Option<Rc<dyn Clock>>>,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl Simulator {
    /// An Azure in the starting state that `docs/simulator.md` describes.
    pub fn new(options: Options) -> Self {
        Self(Rc::new(Shared {
            world: RefCell::new(World::new(options)),
            clock: RefCell::default(),
        }))
    }

    /// Finishes all work that is due by `now`, and answers.
    pub fn handle(&self, now: Duration, request: &Request) -> Result<Response, NoReply> {
        let mut world = self.0.world.borrow_mut();
        world.advance(now);
        world.receive(request)
    }

    /// Like [`Self::handle`], with the latency and any injected delay.
    pub fn transport(&self, clock: Rc<dyn Clock>) -> Rc<dyn Transport> {
        self.0.clock.replace(Some(clock.clone()));
        Rc::new(Wire { simulator: self.clone(), clock })
    }

    fn world(&self) -> RefMut<'_, World> {
        let mut world = self.0.world.borrow_mut();
        if let Some(clock) = &*self.0.clock.borrow() {
            world.advance(clock.now());
        }
        world
    }

    /// Someone else makes or replaces a resource, and whatever above it is missing. No lock or rule
    /// stops them.
    ///
    /// # Panics
    /// If `id` is not a resource id.
    pub fn put(&self, id: &str, body: Value) {
        self.world().put_by_hand(&id.parse().expect("`put` takes a resource id"), body);
    }

    /// Someone else deletes a resource and all below it.
    pub fn remove(&self, id: &str) {
        if let Ok(id) = id.parse() {
            self.world().remove_by_hand(&id);
        }
    }

    /// The body of a resource or a deployment, also for types that have no GET.
    pub fn get(&self, id: &str) -> Option<Value> {
        self.world().peek(&id.parse().ok()?)
    }

    /// Everything that exists, in order, apart from deployments and the settings that every
    /// resource has from birth.
    pub fn ids(&self) -> Vec<ResourceId> {
        self.world().listed().map(|resource| resource.id.clone()).collect()
    }

    /// Everything that a call to the API made vanish, in order, cascades included.
    pub fn removed(&self) -> Vec<ResourceId> {
        self.world().session.removed.clone()
    }

    /// The latest requests to the API, oldest first. Calls to the controls are not among them.
    pub fn log(&self) -> Vec<Logged> {
        self.world().session.log.iter().cloned().collect()
    }

    /// Empties [`Self::log`].
    pub fn clear_log(&self) {
        self.world().session.log.clear();
    }

    /// Empties [`Self::removed`].
    pub fn clear_removed(&self) {
        self.world().session.removed.clear();
    }

    /// Makes the requests that match `fault` go wrong from now on.
    pub fn inject(&self, fault: Fault) {
        self.world().session.faults.push(fault);
    }

    /// Removes every injected fault.
    pub fn clear_faults(&self) {
        self.world().session.faults.clear();
    }

    /// The options that are in force.
    pub fn options(&self) -> Options {
        self.world().options.clone()
    }

    /// Replaces the options, and keeps the resources.
    pub fn set_options(&self, options: Options) {
        self.world().set_options(options);
    }

    /// Answers every further request that bears this token with a 401.
    pub fn expire_token(&self, token: &str) {
        self.world().session.expired_tokens.push(token.into());
    }

    /// Answers writes with a claims challenge, unless the token contains `mfa`.
    pub fn require_mfa(&self, required: bool) {
        self.world().options.require_mfa = required;
    }

    /// Adds all that another simulator holds, with its dates.
    pub fn absorb(&self, other: &Self) {
        let state = other.world().state.clone();
        self.world().absorb(state);
    }

    /// Finishes every running deployment and delete at once, and has lists catch up.
    pub fn settle(&self) {
        self.world().settle();
    }

    /// The state as it will be once running work has finished, without secrets.
    pub fn snapshot(&self) -> String {
        self.world().snapshot()
    }

    /// Goes back to a [`Self::snapshot`]. The options stay; faults and the log are cleared. On an
    /// error nothing changes.
    pub fn restore(&self, snapshot: &str) -> Result<(), SnapshotError> {
        self.world().restore(snapshot)
    }
}

struct Wire {
    simulator: Simulator,
    clock: Rc<dyn Clock>,
}

impl Wire {
    async fn wait(&self, duration: Duration) {
        if !duration.is_zero() {
            self.clock.sleep(duration).await;
        }
    }
}

impl Transport for Wire {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NoReply>> {
        Box::pin(async move {
            let (outward, back) = self.simulator.0.world.borrow_mut().travel_times(&request);
            self.wait(outward).await;
            let reply = self.simulator.handle(self.clock.now(), &request);
            self.wait(back).await;
            reply
        })
    }
}
