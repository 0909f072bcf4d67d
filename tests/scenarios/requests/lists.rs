//! Siblings that are read from their list, when that lags, omits or is refused.

use armplan_format::{Action, Origin, Plan, Request};
use armplan_sim::{Effect, Fault, Options};
use armplan_tests::Siblings::{DnsRecords, RoleAssignments};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::{Value, json};

use super::reads_of;

const COUNT: usize = 24;

fn applied(kind: Siblings) -> (World, Request) {
    let world = World::default();
    let request = kind.declare(&world, &kind.many(COUNT, "old"));
    world.apply(&request);
    (world, request)
}

/// From now on, lists show no change until the simulator settles.
fn let_lists_lag(world: &World) {
    world.sim.set_options(Options { list_lag_ms: 3_600_000, ..world.sim.options() });
}

fn without_first(world: &World, kind: Siblings) -> Request {
    kind.declare(world, &kind.many(COUNT, "old")[1..])
}

fn origin_of_first(plan: &Plan, kind: Siblings) -> Origin {
    change(plan, kind.id(0).name()).removal.as_ref().unwrap().origin
}

fn text_of_first(world: &World) -> Value {
    let record = world.sim.get(DnsRecords.id(0).as_str()).unwrap();
    record["properties"]["TXTRecords"][0]["value"][0].clone()
}

#[test]
fn what_the_list_omits_is_not_taken_for_absent() {
    let world = World::default();
    let request = DnsRecords.declare(&world, &DnsRecords.many(COUNT, "old"));
    let_lists_lag(&world);
    world.sim.put(DnsRecords.id(0).as_str(), DnsRecords.one(0, "theirs"));
    world.pass(5);
    world.apply_at_once(&request);
    assert_quiet(&world.plan(&request));
    let plan = world.plan(&without_first(&world, DnsRecords));
    assert_eq!(change(&plan, "r0").action, Action::Detach);
}

#[test]
fn a_refused_list_leaves_each_to_its_own_read() {
    for (status, code) in [(403, "AuthorizationFailed"), (404, "NotFound"), (405, "NotAllowed")] {
        let (world, request) = applied(DnsRecords);
        world.sim.inject(Fault::always(Method::Get, "/TXT$", Effect::error(status, code, "No.")));
        let log = world.requests_of(|| assert_quiet(&world.plan(&request)));
        assert!((0..COUNT).all(|number| reads_of(&log, &DnsRecords.id(number)) == 1));
    }
}

#[test]
fn a_write_that_the_list_does_not_show_yet_is_no_drift_and_can_be_undone() {
    let (world, _) = applied(DnsRecords);
    let declare = |text| DnsRecords.declare(&world, &DnsRecords.many(COUNT, text));
    let_lists_lag(&world);
    world.apply_at_once(&declare("new"));
    assert_quiet(&world.plan(&declare("new")));
    world.apply_at_once(&declare("old"));
    assert_eq!(text_of_first(&world), "old");
}

#[test]
fn drift_that_a_lagging_list_hides_shows_once_it_has_caught_up() {
    let (world, request) = applied(DnsRecords);
    let_lists_lag(&world);
    world.sim.put(DnsRecords.id(0).as_str(), DnsRecords.one(0, "theirs"));
    assert_quiet(&world.plan(&request));
    world.sim.settle();
    assert_eq!(with_action(&world.plan(&request), Action::Update), ["r0"]);
}

#[test]
fn what_someone_has_made_again_is_not_deleted_on_the_word_of_a_list() {
    let kind = RoleAssignments;
    let (world, _) = applied(kind);
    let_lists_lag(&world);
    world.sim.remove(kind.id(0).as_str());
    world.sim.put(kind.id(0).as_str(), kind.one(0, "old"));
    world.apply_at_once(&destroy());
    assert_eq!(world.names(), [kind.id(0).name()]);
}

#[test]
fn what_the_list_still_shows_after_its_delete_is_not_adopted() {
    let (world, request) = applied(DnsRecords);
    let_lists_lag(&world);
    world.apply_at_once(&destroy());
    assert!(world.run_at_once(&request, || {}).is_none(), "the plan showed no create");
    world.sim.settle();
    world.apply_at_once(&request);
    assert_eq!(origin_of_first(&world.plan(&destroy()), DnsRecords), Origin::Created);
}

#[test]
fn a_value_that_a_template_reads_comes_from_a_read_by_id() {
    let (world, _) = applied(DnsRecords);
    let mut resources = DnsRecords.many(COUNT, "old");
    let name = format!("[reference('{}', '2018-05-01').fqdn]", DnsRecords.id(3));
    resources.push(address("reader").and("tags", json!({"name": name})));
    let log = world.requests_of(|| world.plan(&DnsRecords.declare(&world, &resources)));
    assert_eq!([3, 4].map(|number| reads_of(&log, &DnsRecords.id(number))), [1, 0]);
    let read = log.iter().find(|call| call.path.ends_with("/r3")).unwrap();
    assert!(read.query.contains("2023-05-01"), "in the version that it is declared with");
}
