//! A live plan and a destroy against the simulator. The clock is virtual, so the figures do not
//! depend on the machine.

use std::collections::HashSet;

use armplan_sim::Options;
use armplan_tests::{Declaration, World, address, destroy};
use armplan_transport::Clock;
use serde_json::{Value, json};

use super::{Result, Row, Setup};

const LATENCY_MS: u64 = 100;
const PLANNED: usize = 500;
/// ARM's documented bucket of reads, and its refill each second.
const BUCKET: f64 = 250.0;
const REFILL: f64 = 25.0;
const CHAINS: usize = 40;
const CHAIN_LENGTH: usize = 5;
const DELETE_SECONDS: u64 = 60;

pub fn measure(_: &Setup) -> Result<Vec<Row>> {
    Ok(vec![live_plan(), destroy_chains()])
}

/// Deploys, and then turns on the latency and the throttle.
fn deployed(resources: Vec<Value>, options: Options) -> (World, armplan_format::Request) {
    let world = World::default();
    let request = world.declare(resources.into());
    world.apply(&request);
    world.sim.set_options(Options { latency_ms: LATENCY_MS, throttle: true, ..options });
    world.sim.clear_log();
    (world, request)
}

fn seconds(world: &World, work: impl FnOnce()) -> f64 {
    let began = world.clock.now();
    work();
    (world.clock.now() - began).as_secs_f64()
}

fn live_plan() -> Row {
    let (world, request) = deployed(
        (0..PLANNED).map(|index| address(&format!("ip{index}"))).collect(),
        Options { page_size: 1000, ..Options::default() },
    );
    let took = seconds(&world, || assert_eq!(world.plan(&request).counts().unchanged, PLANNED));
    let (throttled, answered): (Vec<_>, Vec<_>) =
        world.sim.log().into_iter().partition(|call| call.status == 429);
    let reads: Vec<&String> = answered
        .iter()
        .map(|call| &call.path)
        .filter(|path| path.contains("/publicIPAddresses/"))
        .collect();
    let allowed = (answered.len() as f64 - BUCKET) / REFILL;
    Row {
        measure: format!("Live plan of {PLANNED} resources, {LATENCY_MS} ms a call, throttled"),
        result: format!(
            "{} reads of resources and {} for the scope, apart from {} that met a 429; {took:.1} \
             s, {:.2} times the {allowed:.1} s that the throttle allows",
            reads.len(),
            answered.len() - reads.len(),
            throttled.len(),
            took / allowed
        ),
        target: "one read a resource; at most 1.2 times",
        holds: reads.len() == PLANNED
            && reads.iter().collect::<HashSet<_>>().len() == PLANNED
            && took <= 1.2 * allowed,
    }
}

fn destroy_chains() -> Row {
    let link = |index: usize| {
        let before = (!index.is_multiple_of(CHAIN_LENGTH)).then(|| format!("ip{}", index - 1));
        address(&format!("ip{index}")).and("dependsOn", json!(Vec::from_iter(before)))
    };
    let options =
        Options { delete_ms: DELETE_SECONDS * 1000, retry_after: 10, ..Options::default() };
    let (world, _) = deployed((0..CHAINS * CHAIN_LENGTH).map(link).collect(), options);
    let plan = world.plan(&destroy());
    world.pass(60);
    let (began, mut receipt) = (world.clock.now().as_secs(), None);
    let (workspace, client) = (world.workspace(), world.client());
    let took = seconds(&world, || {
        receipt = world
            .clock
            .run(armplan_planner::apply(&workspace, &destroy(), &plan, &client, &world.watcher))
            .ok()
    });
    let first_delete = receipt
        .iter()
        .flat_map(|receipt| &receipt.results)
        .filter_map(|row| row.started_at)
        .min()
        .unwrap_or(began);
    let deletes = plan.counts().delete;
    let chain = (CHAIN_LENGTH as u64 * DELETE_SECONDS) as f64;
    Row {
        measure: format!(
            "Destroy of {deletes} resources in chains of {CHAIN_LENGTH}, {DELETE_SECONDS} s a \
             delete, `Retry-After` 10 s"
        ),
        result: format!(
            "{took:.0} s, {:.2} times the longest chain; {} s of it are safety reads before the \
             first delete",
            took / chain,
            first_delete - began
        ),
        target: "at most 1.2 times",
        holds: world.names().is_empty() && took <= 1.2 * chain,
    }
}
