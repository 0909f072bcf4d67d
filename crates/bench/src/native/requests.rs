//! How many requests plans, applies and destroys send to the simulator. The counts depend neither
//! on the machine nor on optimisation.

use std::collections::BTreeMap;

use armplan_resource::ResourceId;
use armplan_sim::Logged;
use armplan_tests::{RequestExt, Siblings, World, address, destroy, mixed};
use armplan_transport::Method;
use serde_json::json;

use super::{Result, Row, Setup};

const SIBLINGS: usize = 1000;
const MIXED: usize = 800;
const FOREIGN_GROUPS: usize = 48;
/// How many kinds of request are shown for each measurement.
const KINDS_SHOWN: usize = 8;

pub fn measure(_: &Setup) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Siblings::ALL.into_iter().flat_map(siblings).collect();
    rows.extend(mixed_resources());
    rows.push(beside_foreign_groups());
    Ok(rows)
}

fn siblings(kind: Siblings) -> Vec<Row> {
    let (name, can_hold_more) = match kind {
        Siblings::DnsRecords => ("DNS records", false),
        Siblings::SecurityRules => ("security rules", false),
        Siblings::PolicyDefinitions => ("policy definitions", true),
        Siblings::RoleAssignments => ("role assignments", false),
    };
    let world = World::default();
    let declare = |text| kind.declare(&world, &kind.many(SIBLINGS, text));
    let request = declare("old");
    world.apply_at_once(&request);
    let plan = sent(&world, &format!("plan of {name}"), || world.plan(&request)).len();
    let at_once = sent(&world, "apply with --yes", || world.apply_at_once(&declare("new"))).len();
    let reviewed = sent(&world, "apply after a review", || world.apply(&declare("newer"))).len();
    let destroyed = sent(&world, "destroy", || world.apply_at_once(&request.destroying())).len();
    let each = destroyed as f64 / SIBLINGS as f64;
    vec![
        Row {
            measure: format!("Live plan of 1,000 {name}"),
            result: format!("{plan} requests"),
            target: "at most 60",
            holds: plan <= 60,
        },
        Row {
            measure: "Apply of one change among them".into(),
            result: format!("{at_once} with `--yes`, {reviewed} after a review"),
            target: "at most 200",
            holds: at_once.max(reviewed) <= 200,
        },
        Row {
            measure: "Their destroy".into(),
            result: format!("{each:.2} requests a resource"),
            target: if can_hold_more { "at most 5" } else { "at most 2.5" },
            holds: each <= if can_hold_more { 5.0 } else { 2.5 },
        },
    ]
}

fn mixed_resources() -> Vec<Row> {
    let world = World::default();
    let declare = |text| world.declare(mixed(MIXED, text));
    world.apply_at_once(&declare("old"));
    let reads_each = |log: Vec<Logged>| {
        log.iter().filter(|call| call.method == Method::Get).count() as f64 / MIXED as f64
    };
    let at_once = reads_each(sent(&world, "mixed, --yes", || world.apply_at_once(&declare("new"))));
    let reviewed = reads_each(sent(&world, "mixed, review", || world.apply(&declare("newer"))));
    let destroyed = sent(&world, "mixed, destroy", || world.apply_at_once(&destroy())).len();
    let each = destroyed as f64 / MIXED as f64;
    vec![
        Row {
            measure: format!("Apply of one change among {MIXED} mixed resources"),
            result: format!(
                "{at_once:.2} reads a resource with `--yes`, {reviewed:.2} after a review"
            ),
            target: "at most 1.3 and 2.3",
            holds: at_once <= 1.3 && reviewed <= 2.3,
        },
        Row {
            measure: "Their destroy".into(),
            result: format!("{each:.2} requests a resource"),
            target: "at most 5",
            holds: each <= 5.0,
        },
    ]
}

fn beside_foreign_groups() -> Row {
    let world = World::default();
    world.make_groups(FOREIGN_GROUPS);
    let add = || world.apply(&world.declare(json!([address("kept"), address("gone")])));
    let without = || world.declare(json!([address("kept")]));
    add();
    let at_once = sent(&world, "one delete, --yes", || world.apply_at_once(&without())).len();
    add();
    let plan = world.plan(&without());
    let carry_out = || assert!(world.carry_out(&without(), &plan).is_ok_and(|it| it.succeeded));
    let reviewed = sent(&world, "one delete, reviewed", carry_out).len();
    Row {
        measure: format!("Apply of one delete beside {FOREIGN_GROUPS} foreign groups"),
        result: format!("{at_once} with `--yes`, {reviewed} for a reviewed plan"),
        target: "at most 150",
        holds: at_once.max(reviewed) <= 150,
    }
}

/// The requests of `work`. Where most of them went is printed aside.
fn sent<T>(world: &World, label: &str, work: impl FnOnce() -> T) -> Vec<Logged> {
    let log = world.requests_of(work);
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for call in &log {
        *counts.entry(kind_of(call)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let most = counts.iter().take(KINDS_SHOWN).map(|(kind, count)| format!("{count} {kind}"));
    eprintln!("  {label}: {} in all; {}", log.len(), most.collect::<Vec<_>>().join(", "));
    log
}

fn kind_of(call: &Logged) -> String {
    let (method, mut segments) = (call.method.as_str(), call.path.rsplit('/'));
    match ResourceId::parse(&call.path) {
        Ok(_) => format!("{method} {}/*", segments.nth(1).unwrap_or_default()),
        Err(_) => format!("{method} {}", segments.next().unwrap_or_default()),
    }
}
