//! Small versions of the benchmark's `requests` rows.

use armplan_format::State;
use armplan_sim::{Effect, Fault, Logged, Options};
use armplan_tests::*;
use armplan_transport::Method;

use super::reads_of;

const COUNT: usize = 120;

/// Habits add polls, so these counts are of a simulator that has none.
fn world() -> World {
    let world = World::default();
    world.sim.set_options(Options::default());
    world
}

#[test]
fn siblings_are_planned_and_changed_without_a_read_of_each() {
    for kind in Siblings::ALL {
        let world = world();
        let declare = |text| kind.declare(&world, &kind.many(COUNT, text));
        world.apply(&declare("old"));
        let plan = world.requests_of(|| assert_quiet(&world.plan(&declare("old")))).len();
        assert!(plan <= 15, "{kind:?}: {plan}");
        let apply = world.requests_of(|| world.apply(&declare("new"))).len();
        assert!(apply <= 70, "{kind:?}: {apply}");
        assert_quiet(&world.plan(&declare("new")));
    }
}

#[test]
fn what_does_not_change_is_read_once_and_again_only_after_a_review() {
    let world = world();
    let declare = |text| world.declare(mixed(16, text));
    let reads = |log: Vec<Logged>| {
        let ids = ["Network/publicIPAddresses/mixed0", "Storage/storageAccounts/mixed2"];
        ids.map(|path| reads_of(&log, &id(path)))
    };
    world.apply(&declare("old"));
    assert_eq!(reads(world.requests_of(|| world.apply_at_once(&declare("new")))), [2, 1]);
    assert_eq!(reads(world.requests_of(|| world.apply(&declare("newer")))), [3, 2]);
}

#[test]
fn what_holds_nothing_costs_its_delete_and_the_read_that_confirms_it() {
    for kind in [Siblings::DnsRecords, Siblings::SecurityRules] {
        let world = world();
        world.apply(&kind.declare(&world, &kind.many(COUNT, "old")));
        let log = world.requests_of(|| world.apply_at_once(&destroy()));
        assert!(log.len() <= 2 * COUNT + 50, "{kind:?}: {}", log.len());
        assert!((0..COUNT).all(|number| reads_of(&log, &kind.id(number)) == 1));
    }
}

#[test]
fn a_delete_whose_first_read_still_finds_it_is_followed_to_its_end() {
    let (world, kind) = (world(), Siblings::SecurityRules);
    world.apply(&kind.declare(&world, &kind.many(2, "old")));
    world.sim.set_options(Options { delete_ms: 30_000, ..Options::default() });
    let failure = Effect::async_error(400, "RuleStuck", "It cannot go.");
    world.sim.inject(Fault::always(Method::Delete, "/r0$", failure));
    let receipt = world.run(&destroy());
    assert_eq!(["r0", "r1"].map(|it| row(&receipt, it).state), [State::Failed, State::Deleted]);
    assert!(receipt.to_json().contains("RuleStuck"));
    assert_eq!(world.names(), ["nsg", "r0"]);
}
