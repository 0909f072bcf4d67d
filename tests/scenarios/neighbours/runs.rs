//! The ways in which a run goes, and what it may delete.

use std::collections::BTreeSet;
use std::time::Duration;

use armplan_format::{Decision, Journal, Receipt};
use armplan_planner::{Client, Workspace, apply_after, plan_to_apply, resume};
use armplan_resource::ResourceId;
use armplan_tests::*;
use armplan_transport::{Clock, Method};
use futures::future::{Either, join, select};
use serde_json::json;

use super::Model;
use super::strangers::{container_in, put_if_parent_exists};
use super::tenant::{Tenant, Wish};

/// A run that its host could resume.
pub struct Unfinished {
    wish: Wish,
    journal: Journal,
    /// What later runs have deployed, and so made theirs again.
    wanted_since: BTreeSet<ResourceId>,
}

/// Plans and applies with no review, as `--yes` does.
async fn carry_out(
    workspace: &Workspace,
    wish: &Wish,
    client: &Client,
    watcher: &Watcher,
) -> Option<Receipt> {
    let (outcome, look) = plan_to_apply(workspace, &wish.request, client, watcher).await;
    apply_after(look, workspace, &wish.request, &outcome.plan?, client, watcher).await.ok()
}

/// Whether a request deletes or deploys, as opposed to keeping a record.
fn changes_resources(method: Method, path: &str) -> bool {
    matches!(method, Method::Put | Method::Delete) && !path.contains("/armplan-record-")
}

impl Model {
    /// A tenant applies or destroys, and perhaps protects something.
    pub(super) fn run(&mut self) {
        let tenant = self.tenant();
        let mut wish = self.wish(tenant);
        let protects = if self.one_in(6) { self.protect(&mut wish) } else { None };
        self.world.watcher.journal.take();
        self.world.sim.clear_log();

        let mut wishes = vec![wish.clone()];
        let receipt = match self.random.u8(..10) {
            0..2 => self.cut_off(&wish),
            2 => self.cancelled(&wish),
            3 => self.beside_a_stranger(&wish),
            4 => self.beside_a_colleague(&mut wishes),
            _ => {
                let (world, client) = (&self.world, self.world.client());
                world.clock.run(carry_out(&world.workspace(), &wish, &client, &world.watcher))
            }
        };
        self.story
            .push(format!("ended: {:?}", receipt.as_ref().map(|it| (it.succeeded, &it.stopped))));
        self.check_deletes(&wishes, &protects.iter().cloned().collect());

        if let Some(receipt) = receipt.filter(|receipt| receipt.stopped.is_none()) {
            if !receipt.deployments.is_empty() {
                self.deployed.insert(wish.workload);
            }
            self.protected.extend(protects);
            if let Some(unfinished) = &mut self.unfinished {
                unfinished.wanted_since.extend(wish.wanted);
            }
        } else if let Some(journal) = self.world.journal() {
            self.unfinished = Some(Unfinished { wish, journal, wanted_since: BTreeSet::new() });
        }
    }

    /// Protects one of the tenant's resources, by a flag or in its decisions file.
    fn protect(&mut self, wish: &mut Wish) -> Option<ResourceId> {
        let mut own = self.world.sim.ids();
        own.retain(|id| wish.tenant.owns(id));
        let id = self.random.choice(own)?;
        if self.random.bool() {
            self.story.push(format!("a flag protects {id}"));
            wish.request.consents.decisions.add(Decision::Protect, id.clone());
        } else {
            self.story.push(format!("the decisions file protects {id}"));
            self.world
                .write(&wish.tenant.decisions_file(), &json!({"version": 1, "protect": [id]}));
        }
        Some(id)
    }

    fn cut_off(&mut self, wish: &Wish) -> Option<Receipt> {
        let requests = self.random.usize(1..140);
        self.story.push(format!("the tab closes at request {requests}"));
        let (world, workspace) = (&self.world, self.world.workspace());
        let run = async |client: &Client| carry_out(&workspace, wish, client, &world.watcher).await;
        world.until_request(requests, run).flatten()
    }

    /// After a cancel, nothing is deployed or deleted.
    fn cancelled(&mut self, wish: &Wish) -> Option<Receipt> {
        let longest = if self.random.bool() { 500 } else { 6000 };
        let after = Duration::from_millis(self.random.u64(..longest));
        self.story.push(format!("cancel after {after:?}"));
        let (world, workspace, client) = (&self.world, self.world.workspace(), self.world.client());
        let cancel = async {
            world.clock.sleep(after).await;
            world.watcher.cancel.set(true);
            // What was on its way has arrived by now, and no reply has led to a new request yet.
            world.clock.sleep(Duration::from_millis(world.sim.options().latency_ms / 2)).await;
            world.sim.clear_log();
        };
        let (receipt, ()) =
            world.clock.run(join(carry_out(&workspace, wish, &client, &world.watcher), cancel));
        world.watcher.cancel.set(false);
        for call in world.sim.log() {
            self.check(!changes_resources(call.method, &call.path), &format!("{call:?} was sent"));
        }
        if receipt.as_ref().is_none_or(|receipt| receipt.stopped.is_some()) {
            self.count("cancels that stopped a run");
        }
        receipt
    }

    /// A stranger puts a container into the tenant's account while its deployment runs.
    fn beside_a_stranger(&mut self, wish: &Wish) -> Option<Receipt> {
        let container = container_in(wish.tenant);
        let put = async || put_if_parent_exists(&self.world, &container);
        let (receipt, was_put) = self.during_deployment(wish, put);
        if was_put == Some(true) {
            self.story.push(format!("meanwhile, a stranger makes {container}"));
            self.count("strangers during a run");
            self.foreign.insert(container);
        }
        receipt
    }

    /// Another tenant starts a run, and takes over, while the first one's deployment runs.
    fn beside_a_colleague(&mut self, wishes: &mut Vec<Wish>) -> Option<Receipt> {
        let wish = wishes[0].clone();
        let tenant = std::iter::repeat_with(|| self.tenant()).find(|it| *it != wish.tenant)?;
        let other = self.wish(tenant);
        let (workspace, client) = (self.world.workspace(), self.world.client());
        wish.check_out(&self.world);
        let run = async || carry_out(&workspace, &other, &client, &Watcher::default()).await;
        let (receipt, other_receipt) = self.during_deployment(&wish, run);
        if other_receipt.is_some() {
            self.story.push("that one runs meanwhile".into());
            self.count("colleagues during a run");
            wishes.push(other);
        }
        receipt
    }

    /// Runs a wish, and `act` as soon as its deployment has been sent, if it has one.
    fn during_deployment<T>(
        &self,
        wish: &Wish,
        act: impl AsyncFnOnce() -> T,
    ) -> (Option<Receipt>, Option<T>) {
        let (world, workspace, client) = (&self.world, self.world.workspace(), self.world.client());
        let is_deploying = || {
            let log = world.sim.log();
            log.iter().any(|it| it.method == Method::Put && changes_resources(it.method, &it.path))
        };
        let deploying = Box::pin(async {
            while !is_deploying() {
                world.clock.sleep(Duration::from_millis(200)).await;
            }
        });
        let run = Box::pin(carry_out(&workspace, wish, &client, &world.watcher));
        world.clock.run(async {
            match select(run, deploying).await {
                Either::Left((receipt, _)) => (receipt, None),
                Either::Right(((), run)) => {
                    let (receipt, acted) = join(run, act()).await;
                    (receipt, Some(acted))
                }
            }
        })
    }

    /// Others may have run since, and the tenant may protect something first.
    pub(super) fn resume(&mut self, unfinished: Unfinished) {
        let Unfinished { mut wish, journal, wanted_since: mut spared } = unfinished;
        self.story.push(format!("{:?} resumes", wish.tenant));
        wish.check_out(&self.world);
        let protects = if self.one_in(3) { self.protect(&mut wish) } else { None };
        spared.extend(protects);

        let (world, workspace, client) = (&self.world, self.world.workspace(), self.world.client());
        let resumed = resume(&workspace, &wish.request, &journal, &client, &world.watcher);
        let has_run = world.clock.run(resumed).is_ok();
        self.count(if has_run { "resumes that ran" } else { "resumes that were refused" });
        self.check_deletes(&[wish], &spared);
    }

    /// All that has vanished must be a tenant's own, which it no longer wanted and nobody protects.
    fn check_deletes(&mut self, wishes: &[Wish], spared: &BTreeSet<ResourceId>) {
        self.world.pass(600);
        for gone in self.world.sim.removed() {
            let lets_go = |wish: &Wish| {
                wish.tenant.owns(&gone)
                    && !wish.wanted.contains(&gone)
                    && !self.is_protected_in_file(wish.tenant, &gone)
            };
            let must_stay =
                [&self.foreign, &self.protected, spared].iter().any(|it| it.contains(&gone));
            self.check(wishes.iter().any(lets_go) && !must_stay, &format!("{gone} was deleted"));
            self.count("deletes");
        }
        self.world.sim.clear_removed();
    }

    fn is_protected_in_file(&self, tenant: Tenant, id: &ResourceId) -> bool {
        let file =
            armplan_syntax::Files::read(&*self.world.files.borrow(), &tenant.decisions_file());
        file.is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(&format!("\"{id}\"")))
    }
}
