//! Random histories of two projects with two stages each, all under one workload name.
//!
//! `ARMPLAN_MODEL_SEEDS=FIRST..END` picks the histories.

use std::collections::BTreeSet;

use armplan_format::{Action, Decision, Request};
use armplan_planner::{apply, plan_live};
use armplan_resource::ResourceId;
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use fastrand::Rng;
use serde_json::{Value, json};

const STEPS: usize = 8;

/// One stage of one project. Each of its resources has both in its name.
#[derive(Clone, Copy, Debug)]
struct Tenant {
    project: &'static str,
    stage: &'static str,
}

impl Tenant {
    /// The one resource that a project's stages have in common is either's.
    fn owns(self, id: &ResourceId) -> bool {
        let own = id.name().strip_prefix(self.project);
        own.is_some_and(|rest| rest == "common" || rest.ends_with(self.stage))
    }
}

struct Model {
    world: World,
    random: Rng,
    protected: BTreeSet<ResourceId>,
    story: Vec<String>,
}

impl Model {
    fn tenant(&mut self) -> Tenant {
        // Mostly the same one, as in life, so that ordinary removals happen too.
        let project = if self.random.u8(..4) == 0 { "blog" } else { "shop" };
        let stage = if self.random.u8(..4) == 0 { "dev" } else { "prod" };
        Tenant { project, stage }
    }

    /// Writes the tenant's template with a random choice of resources, which may be none.
    fn request(&mut self, tenant: Tenant) -> Request {
        let Tenant { project, stage } = tenant;
        let name = |word: &str| format!("[concat('{project}{word}', parameters('env'))]");
        let mut resources: Vec<Value> = vec![
            address("x").and("name", name("a")),
            address("x").and("name", name("b")),
            storage("x").and("name", name("data")),
            identity(&format!("{project}common")),
        ];
        resources.retain(|_| self.random.u8(..4) > 0);
        let names: Vec<&Value> = resources.iter().map(|resource| &resource["name"]).collect();
        self.story.push(format!("{tenant:?} declares {}", json!(names)));

        let parameters = json!({"env": {"type": "string"}});
        self.world.write("main.json", &template(resources.into()).and("parameters", parameters));
        let mut request = request("main.json").with("env", stage);
        request.inputs.jobs[0].template.as_mut().unwrap().project = Some(project.into());
        request.inputs.destroy = self.random.u8(..5) == 0;
        request.consenting(|it| it.take_over = true)
    }

    /// A tenant applies or destroys, perhaps protects something, and is perhaps cut off.
    fn step(&mut self) {
        let tenant = self.tenant();
        let mut request = self.request(tenant);
        let mut protects = None;
        if self.random.u8(..6) == 0 {
            protects = self.world.sim.ids().into_iter().find(|id| tenant.owns(id));
        }
        if let Some(id) = &protects {
            request = request.deciding(Decision::Protect, id.clone());
        }
        let requests = if self.random.u8(..4) == 0 { self.random.usize(1..60) } else { usize::MAX };
        let destroys = request.inputs.destroy;
        self.story.push(format!("destroy: {destroys}, protect: {protects:?}, stop at {requests}"));

        let (world, workspace) = (&self.world, self.world.workspace());
        let receipt = world.until_request(requests, async |client| {
            let plan = plan_live(&workspace, &request, client, &world.watcher).await.plan?;
            apply(&workspace, &request, &plan, client, &world.watcher).await.ok()
        });
        world.pass(600);
        for gone in world.sim.removed() {
            let is_protected = self.protected.contains(&gone) || protects.as_ref() == Some(&gone);
            self.check(tenant.owns(&gone) && !is_protected, &format!("{gone} was deleted"));
        }
        world.sim.clear_removed();
        // A protection lasts once a run has stored it.
        if receipt.flatten().is_some() {
            self.protected.extend(protects);
        }
    }

    /// What a plan would delete with no consent.
    fn deletes(&self, request: &Request) -> BTreeSet<ResourceId> {
        let changes = self.world.outcome(request).plan.map(|plan| plan.changes).unwrap_or_default();
        let running = changes.iter().filter(|it| it.action == Action::Delete && it.runs());
        let existing = self.world.sim.ids();
        running.filter_map(|it| it.id.known()).filter(|id| existing.contains(id)).cloned().collect()
    }

    /// Takes knowledge away, as Azure or a user can. Returns how many deletes there were before.
    fn know_less(&mut self) -> usize {
        let tenant = self.tenant();
        let request = self.request(tenant);
        let before = self.deletes(&request);
        let refused = Effect::error(403, "AuthorizationFailed", "You may not see it.");
        let paths = ["/containers$", "/deployments$", "/operations$", "/locks$"];
        match paths.get(self.random.usize(..6)) {
            Some(path) => {
                self.story.push(format!("reads of {path} are refused"));
                self.world.sim.inject(Fault::always(Method::Get, path, refused));
            }
            None => {
                self.story.push("the record is lost".into());
                for record in self.world.records(&group()) {
                    self.world.clock.run(self.world.client().forget_deployment(&record)).unwrap();
                }
            }
        }
        let after = self.deletes(&request);
        self.check(after.is_subset(&before), &format!("{after:?} is more than {before:?}"));
        before.len()
    }

    #[track_caller]
    fn check(&self, holds: bool, complaint: &str) {
        assert!(holds, "{complaint}, after:\n  {}", self.story.join("\n  "));
    }
}

#[test]
fn no_tenant_deletes_anothers_resource_and_knowing_less_deletes_no_more() {
    let seeds = std::env::var("ARMPLAN_MODEL_SEEDS").unwrap_or("0..60".into());
    let (first, end) = seeds.split_once("..").expect("ARMPLAN_MODEL_SEEDS is FIRST..END");
    let mut deletes = 0;
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let mut model = Model {
            world: World::default(),
            random: Rng::with_seed(seed),
            protected: BTreeSet::new(),
            story: vec![format!("seed {seed}")],
        };
        (0..STEPS).for_each(|_| model.step());
        deletes += model.know_less();
    }
    assert!(deletes > 0, "holding every delete would pass, and is not what is wanted");
}
