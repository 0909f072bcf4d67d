//! Random histories, held against a model that knows who really made each resource.
//!
//! `ARMPLAN_MODEL_SEEDS=FIRST..END` picks the histories.

use std::collections::BTreeSet;

use armplan_format::{Action, Decision, Receipt, Request};
use armplan_planner::{apply, plan_live, resume};
use armplan_resource::ResourceId;
use armplan_sim::{Effect, Fault, Options};
use armplan_tests::*;
use armplan_transport::Method;
use fastrand::Rng;
use serde_json::{Map, Value, json};

const STEPS: usize = 12;
const ADDRESSES: [&str; 3] =
    ["Network/publicIPAddresses/a", "Network/publicIPAddresses/b", "Network/publicIPAddresses/c"];
const STORE: &str = "Storage/storageAccounts/store";
const CONTAINER: &str = "Storage/storageAccounts/store/blobServices/default/containers/ours";
const FOREIGN_CONTAINER: &str =
    "Storage/storageAccounts/store/blobServices/default/containers/theirs";
const HUB: &str = "Network/virtualNetworks/hub";
const SUBNET: &str = "Network/virtualNetworks/hub/subnets/apps";
const CARD: &str = "Network/networkInterfaces/card";
const IDENTITY: &str = "ManagedIdentity/userAssignedIdentities/worker";
const ALL: [&str; 9] =
    [ADDRESSES[0], ADDRESSES[1], ADDRESSES[2], STORE, CONTAINER, HUB, SUBNET, CARD, IDENTITY];

/// What the template's author means.
#[derive(Default)]
struct Intent {
    declared: BTreeSet<&'static str>,
    referenced: BTreeSet<&'static str>,
    incomplete: bool,
}

struct Model {
    world: World,
    random: Rng,
    intent: Intent,
    /// What exists and was made by someone else.
    foreign: BTreeSet<ResourceId>,
    /// Ours once, and then referenced as existing, which hands it over.
    handed_over: BTreeSet<ResourceId>,
    /// The request of the last run, if that was stopped.
    stopped: Option<Request>,
    story: Vec<String>,
}

fn needs(path: &str) -> &'static [&'static str] {
    match path {
        CONTAINER => &[STORE],
        SUBNET => &[HUB],
        CARD => &[SUBNET, ADDRESSES[0]],
        _ => &[],
    }
}

fn declaration(path: &str) -> Value {
    match path {
        STORE => storage("store"),
        HUB => resource(HUB, json!({})).and("apiVersion", "2024-01-01"),
        CARD => {
            let links =
                json!({"subnet": {"id": id(SUBNET)}, "publicIPAddress": {"id": id(ADDRESSES[0])}});
            resource(CARD, json!({"ipConfigurations": [{"name": "main", "properties": links}]}))
        }
        _ => resource(path, json!({})),
    }
}

/// The address `c`, under a name that is known only once the identity exists.
fn named_at_run_time() -> Value {
    let name = format!("[if(empty({}), '', 'c')]", principal_of("worker").trim_matches(['[', ']']));
    let inner =
        template(json!([resource(ADDRESSES[2], json!({})).and("name", "[parameters('name')]")]));
    module(
        "late",
        json!({"name": {"value": name}}),
        inner.and("parameters", json!({"name": {"type": "string"}})),
    )
    .after(&[IDENTITY])
}

impl Model {
    fn new(seed: u64) -> Self {
        let world = World::new(Options { seed, retry_after: 5, ..Options::default() });
        let (foreign, handed_over) = Default::default();
        Self {
            world,
            random: Rng::with_seed(seed),
            intent: Intent::default(),
            foreign,
            handed_over,
            stopped: None,
            story: Vec::new(),
        }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn edit(&mut self, may_be_incomplete: bool) {
        let mut intent = Intent {
            incomplete: may_be_incomplete && self.random.u8(..8) == 0,
            ..Intent::default()
        };
        for path in ALL {
            match self.random.u8(..10) {
                0..5 if needs(path).iter().all(|need| intent.declared.contains(need)) => {
                    intent.declared.insert(path)
                }
                5 if needs(path).is_empty() => intent.referenced.insert(path),
                _ => false,
            };
        }
        let mut resources = Map::new();
        for (index, &path) in ALL.iter().enumerate() {
            let own = declaration(path);
            let declared = match path {
                _ if intent.referenced.contains(path) => {
                    json!({
                        "existing": true,
                        "type": own["type"],
                        "apiVersion": own["apiVersion"],
                        "name": own["name"],
                    })
                }
                _ if !intent.declared.contains(path) && self.random.bool() => continue,
                _ if !intent.declared.contains(path) => own.and("condition", false),
                _ if path == ADDRESSES[2]
                    && intent.declared.contains(IDENTITY)
                    && self.random.bool() =>
                {
                    named_at_run_time()
                }
                // The module that cannot be read is the one that declares it.
                _ if path == ADDRESSES[1] && intent.incomplete => continue,
                _ if path == ADDRESSES[1] && self.random.bool() => {
                    module("inner", json!({}), template(json!([own])))
                }
                _ => own
                    .after(needs(path))
                    .and("tags", json!({"edit": self.random.u8(..2).to_string()})),
            };
            resources.insert(format!("r{index}"), declared);
        }
        if intent.incomplete {
            let link = json!({
                "mode": "Incremental",
                "templateLink": {"uri": "https://templates.example/part.json"},
            });
            resources.insert(
                "part".into(),
                module("part", json!({}), Value::Null).and("properties", link),
            );
        }
        self.world.write("main.json", &template(resources.into()).and("languageVersion", "2.0"));
        self.story.push(format!(
            "declare {:?}, reference {:?}, incomplete: {}",
            intent.declared, intent.referenced, intent.incomplete
        ));
        self.intent = intent;
    }

    fn meddle(&mut self) {
        let path = self.pick(&[
            ADDRESSES[0],
            ADDRESSES[1],
            ADDRESSES[2],
            STORE,
            HUB,
            IDENTITY,
            FOREIGN_CONTAINER,
            FOREIGN_CONTAINER,
            CONTAINER,
            CARD,
        ]);
        if self.world.has(path) {
            self.story.push(format!("delete {path} by hand"));
            self.world.sim.remove(id(path).as_str());
            self.foreign.retain(|other| !id(path).covers(other));
        }
        let can_be_made = !matches!(path, CONTAINER | CARD)
            && (path != FOREIGN_CONTAINER || self.world.has(STORE));
        if can_be_made && self.random.u8(..3) > 0 {
            self.story.push(format!("someone makes {path}"));
            self.world.make(path, json!({}));
            self.foreign.insert(id(path));
        }
    }

    fn trouble(&mut self) {
        let (path, method) = (
            format!("{}$", self.pick(&ALL)),
            self.pick(&[Method::Put, Method::Put, Method::Delete, Method::Get]),
        );
        let effect = match (method, self.random.u8(..3)) {
            (Method::Get, 0) => {
                Effect::error(400, "NoRegisteredProviderFound", "That version is not found.")
            }
            (Method::Get, _) => Effect::error(
                403,
                "AuthorizationFailed",
                "It was not found, or you may not see it.",
            ),
            (_, 0) => Effect::async_error(500, "Broken", "It broke."),
            (Method::Delete, 1) => Effect::DropAfter,
            _ => Effect::error(400, "Refused", "No."),
        };
        let options = Options {
            fault_rate: self.pick(&[0.0, 0.0, 0.1, 0.3]),
            throttle: self.random.bool(),
            hide_headers: self.random.u8(..4) == 0,
            ..self.world.sim.options()
        };
        self.story
            .push(format!("{method:?} {path} meets {effect:?}; fault rate {}", options.fault_rate));
        self.world.sim.inject(Fault::always(method, &path, effect));
        self.world.sim.set_options(options);
    }

    fn calm(&self) {
        self.world.sim.clear_faults();
        self.world.sim.set_options(Options {
            fault_rate: 0.0,
            hide_headers: false,
            ..self.world.sim.options()
        });
    }

    /// Plans and applies, or resumes, and then checks what vanished.
    fn run(&mut self, request: Request, requests: usize, resuming: bool) -> Option<Receipt> {
        let (world, workspace) = (&self.world, self.world.workspace());
        let request = request.consenting(|it| it.take_over = true);
        let journal = world.journal().filter(|_| resuming);
        world.watcher.journal.take();
        world.watcher.events.take();
        let ended = world.until_request(requests, async |client| match &journal {
            Some(journal) => {
                resume(&workspace, &request, journal, client, &world.watcher).await.ok()
            }
            None => apply(
                &workspace,
                &request,
                &plan_live(&workspace, &request, client, &world.watcher).await.plan?,
                client,
                &world.watcher,
            )
            .await
            .ok(),
        });
        world.pass(600);
        let outcome = ended
            .as_ref()
            .map(|receipt| receipt.as_ref().map(|receipt| (receipt.succeeded, &receipt.stopped)));
        self.story.push(format!(
            "run (destroy: {}, resuming: {resuming}, stop at {requests}): {outcome:?}",
            request.inputs.destroy
        ));

        let needed: Vec<ResourceId> = self
            .intent
            .declared
            .union(&self.intent.referenced)
            .filter(|_| !request.inputs.destroy)
            .map(|path| id(path))
            .collect();
        for gone in world.sim.removed() {
            self.check(
                !self.foreign.contains(&gone),
                &format!("{gone} is someone else's, and was deleted"),
            );
            self.check(
                !needed.iter().any(|id| gone.covers(id)),
                &format!("{gone} is declared or referenced, and was deleted"),
            );
        }
        world.sim.clear_removed();
        world.sim.clear_log();
        self.handed_over.extend(
            self.intent.referenced.iter().filter(|_| !request.inputs.destroy).map(|path| id(path)),
        );
        self.stopped = ended.is_none().then_some(request);
        ended.flatten()
    }

    #[track_caller]
    fn check(&self, holds: bool, complaint: &str) {
        assert!(holds, "{complaint}, after:\n  {}", self.story.join("\n  "));
    }

    fn step(&mut self) {
        let requests =
            if self.random.u8(..3) == 0 { self.random.usize(1..120) } else { usize::MAX };
        match (self.random.u8(..12), self.stopped.clone()) {
            (0..2, Some(request)) => drop(self.run(request, requests, true)),
            (0..3, _) => self.edit(true),
            (3..5, _) => self.meddle(),
            (5, _) => self.trouble(),
            (6, _) => self.calm(),
            (7, _) => drop(self.run(destroy(), requests, false)),
            _ => drop(self.run(request("main.json"), requests, false)),
        }
    }

    fn converge(&mut self) {
        self.calm();
        self.edit(false);
        self.world.sim.remove(id(FOREIGN_CONTAINER).as_str());
        // What the planner could not tell, it holds. The user knows, and decides.
        let decided = |model: &Self, mut request: Request| {
            let plan = model.world.plan(&request.clone().consenting(|it| it.take_over = true));
            let in_doubt = plan
                .changes
                .iter()
                .flat_map(|change| &change.blockers)
                .filter(|blocker| blocker.remedy.is_some());
            for id in in_doubt.flat_map(|blocker| &blocker.ids) {
                let decision =
                    if model.foreign.contains(id) { Decision::Detach } else { Decision::Delete };
                request.consents.decisions.add(decision, id.clone());
            }
            // What is detached would keep our parts of it too, unless they are named.
            let decisions = &mut request.consents.decisions;
            for id in plan.changes.iter().filter(|it| it.runs()).filter_map(|it| it.id.known()) {
                if id.ancestors().any(|whole| decisions.has(Decision::Detach, &whole)) {
                    decisions.add(Decision::Delete, id.clone());
                }
            }
            request
        };
        let receipt = self.run(decided(self, request("main.json")), usize::MAX, false);
        self.check(
            receipt.as_ref().is_some_and(|receipt| receipt.succeeded),
            &format!("a clean run did not succeed: {receipt:#?}"),
        );
        let plan = self.world.plan(&request("main.json"));
        self.check(!plan.has_changes(), &format!("a clean run left changes: {}", plan.to_json()));
        self.check(
            self.intent.declared.iter().all(|path| self.world.has(path)),
            "something declared is missing",
        );

        let plan = self.world.plan(&destroy());
        self.run(decided(self, destroy()), usize::MAX, false);
        for left in ALL.into_iter().filter(|path| self.world.has(path)).map(id) {
            let told = plan
                .changes
                .iter()
                .find(|change| change.id.known() == Some(&left) && change.action == Action::Detach);
            let excused = self.foreign.contains(&left) || self.handed_over.contains(&left);
            self.check(
                excused,
                &format!("{left} is ours, and was left: {:?}", told.map(|change| &change.reason)),
            );
        }
    }
}

#[test]
fn random_histories_lose_nothing_forget_nothing_and_converge() {
    let history = |seed: u64| {
        let mut model = Model::new(seed);
        model.story.push(format!("seed {seed}"));
        model.edit(false);
        (0..STEPS).for_each(|_| model.step());
        model.converge();
    };
    let failed: Vec<u64> = seeds(300)
        .filter(|&seed| std::panic::catch_unwind(|| history(seed)).is_err())
        .take(5)
        .collect();
    assert!(failed.is_empty(), "the first seeds that fail are {failed:?}");
}
