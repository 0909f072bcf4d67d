//! An inventory of a large tenant in the simulator. The clock is virtual, so the figures do not
//! depend on the machine.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use armplan_format::Event;
use armplan_planner::Observer;
use armplan_planner::explore::{Catalogue, fill};
use armplan_resource::ResourceId;
use armplan_sim::{Logged, Options};
use armplan_tests::{World, guid};
use armplan_transport::Clock;
use serde_json::json;

use super::{Result, Row, Setup};

const LATENCY_MS: u64 = 100;
const SUBSCRIPTIONS: u32 = 20;
const GROUPS: u32 = 500;
const RESOURCES: usize = 20_000;

/// Notes when the catalogue first has each of three things, and looks at its last group.
struct Watch<'a> {
    world: &'a World,
    catalogue: &'a RefCell<Catalogue>,
    in_sight: ResourceId,
    first_rows: Cell<Option<Duration>>,
    all_rows: Cell<Option<Duration>>,
    owners_in_sight: Cell<Option<Duration>>,
}

impl Observer for Watch<'_> {
    fn event(&self, _: Event) {
        let catalogue = self.catalogue.borrow();
        let now = Some(self.world.clock.now());
        if self.all_rows.get().is_none() {
            let tenant = ResourceId::tenant();
            let rows = catalogue.items(&tenant).filter(|it| it.id.scope_kind().is_none()).count();
            self.first_rows.update(|seen| seen.or(now.filter(|_| rows > 0)));
            self.all_rows.set(now.filter(|_| rows == RESOURCES));
        }
        let has_owners = !catalogue.item(&self.in_sight).owners_unread;
        self.owners_in_sight.update(|seen| seen.or(now.filter(|_| has_owners)));
    }
}

fn group(index: u32) -> String {
    format!("/subscriptions/{}/resourceGroups/rg-{index:03}", guid(index % SUBSCRIPTIONS))
}

fn tenant() -> World {
    let world = World::default();
    for index in 0..RESOURCES as u32 {
        let id = format!(
            "{}/providers/Microsoft.Network/publicIPAddresses/ip{index}",
            group(index % GROUPS)
        );
        world.sim.put(&id, json!({"tags": {"team": "shop"}}));
    }
    world.sim.settle();
    let options =
        Options { latency_ms: LATENCY_MS, throttle: true, page_size: 1000, ..Options::default() };
    world.sim.set_options(options);
    world
}

pub fn measure(_: &Setup) -> Result<Vec<Row>> {
    let (world, in_sight) = (tenant(), ResourceId::parse(&group(GROUPS - 1))?);
    let began = world.clock.now();
    let catalogue = RefCell::new(Catalogue::new(&ResourceId::tenant(), began.as_secs()));
    catalogue.borrow_mut().look_at(vec![in_sight.clone()]);
    let (first_rows, all_rows, owners_in_sight) = Default::default();
    let watch = Watch {
        world: &world,
        catalogue: &catalogue,
        in_sight,
        first_rows,
        all_rows,
        owners_in_sight,
    };
    world.clock.run(fill(&world.client(), &catalogue, &[], &watch))?;

    let after = |time: Option<Duration>| time.map_or(f64::NAN, |it| (it - began).as_secs_f64());
    let trips = |time| (after(time) * 1000.0 / LATENCY_MS as f64).round();
    let (throttled, log): (Vec<_>, Vec<_>) =
        world.sim.log().into_iter().partition(|call| call.status == 429);
    let count = |is_wanted: fn(&Logged) -> bool| log.iter().filter(|call| is_wanted(call)).count();
    let for_owners = count(|call| call.path.contains("/deployment"));
    let for_remains = count(|call| call.path.to_lowercase().contains("/deleted"));
    let for_list = log.len() - for_owners - for_remains;
    let scopes = count(|call| call.path.ends_with("/deployments"));
    let (first, in_sight) = (trips(watch.first_rows.get()), trips(watch.owners_in_sight.get()));
    Ok(vec![
        Row {
            measure: format!(
                "List {RESOURCES} resources in {SUBSCRIPTIONS} subscriptions and {GROUPS} groups, \
                 {LATENCY_MS} ms a call"
            ),
            result: format!(
                "the first rows after {first} round trip(s); all after {for_list} requests and \
                 {:.1} s",
                after(watch.all_rows.get())
            ),
            target: "at most 3 round trips; at most 60 requests",
            holds: first <= 3.0 && for_list <= 60,
        },
        Row {
            measure: "Their owners, and what is left behind".into(),
            result: format!(
                "{for_owners} lists for {scopes} scopes, and {for_remains} for soft-deleted names, \
                 apart from {} that met a 429; the group in sight after {in_sight} round trip(s), \
                 all after {:.1} s",
                throttled.len(),
                after(Some(world.clock.now()))
            ),
            target: "at most two lists a scope, the visible ones first",
            holds: for_owners <= 2 * scopes && in_sight <= 3.0,
        },
    ])
}
