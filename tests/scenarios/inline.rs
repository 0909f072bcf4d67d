//! Children that stand in their parent's array have the same guards as any other resource.

use armplan_format::{Action, BlockerKind, Decision, Request, State, StopCode};
use armplan_sim::{Effect, Fault};
use armplan_tests::*;
use armplan_transport::Method;
use serde_json::json;

const NETWORK: &str = "'Microsoft.Network/virtualNetworks@2023-05-01'";
const A: &str = "{ name: 'a', properties: { addressPrefix: '10.0.1.0/24' } }";
const B: &str = "{ name: 'b', properties: { addressPrefix: '10.0.2.0/24' } }";
const FROM_THIS: &str = "this.existingResource().?properties.subnets ?? []";

/// The network `net` with these subnets, and `more` beside it. `build` makes it change.
fn with_subnets(world: &World, subnets: &str, build: u32, more: &str) -> Request {
    let text = format!(
        "resource net {NETWORK} = {{
          name: 'net'
          location: '{LOCATION}'
          tags: {{ build: '{build}' }}
          properties: {{
            addressSpace: {{ addressPrefixes: ['10.0.0.0/16'] }}
            subnets: {subnets}
          }}
        }}
        {more}"
    );
    world.files.borrow_mut().insert("main.bicep", text);
    request("main.bicep")
}

#[test]
fn someone_elses_subnet_does_not_become_ours_by_being_listed() {
    for listing in [FROM_THIS.to_owned(), format!("[{A}, {B}]")] {
        let world = World::default();
        world.apply(&with_subnets(&world, &format!("[{A}]"), 1, ""));
        world
            .make("Network/virtualNetworks/net/subnets/b", json!({"addressPrefix": "10.0.2.0/24"}));
        for build in [2, 3] {
            world.apply(&with_subnets(&world, &listing, build, ""));
        }
        let plan = world.plan(&with_subnets(&world, "[]", 4, ""));
        assert_eq!(blockers(&plan, "a"), [], "{listing}");
        assert_eq!(blockers(&plan, "b"), [BlockerKind::ForeignContents], "{listing}");
        assert_eq!(row(&world.run(&destroy()), "net").state, State::Blocked, "{listing}");
    }
}

#[test]
fn subnets_that_are_copied_from_an_adopted_network_are_not_ours() {
    let world = World::default();
    assert!(world.deploy_by_other_tool("theirs", template(json!([network("net", &["b"])]))));
    world.apply(&with_subnets(&world, FROM_THIS, 1, ""));
    let plan = world.plan(&with_subnets(&world, "[]", 2, ""));
    assert_eq!(blockers(&plan, "b"), [BlockerKind::ForeignContents]);
}

/// What stands in the way of deleting the subnet `b`, after the network had `a` and `b`.
fn codes_after(edit: impl Fn(&World) -> Request) -> Vec<String> {
    let world = World::default();
    world.apply(&with_subnets(&world, &format!("[{A}, {B}]"), 1, ""));
    let plan = world.plan(&edit(&world));
    let mut deletes = plan.changes.iter().filter(|change| change.action == Action::Delete);
    let delete = deletes.find(|change| change.id.name() == "net/b").unwrap();
    delete.blockers.iter().map(|blocker| blocker.code.clone()).collect()
}

#[test]
fn a_subnet_that_becomes_an_existing_one_stays() {
    let turned = |name: &str| {
        let more = format!(
            "resource other 'Microsoft.Network/virtualNetworks/subnets@2023-05-01' existing = {{
              parent: net
              name: '{name}'
            }}"
        );
        codes_after(|world| with_subnets(world, &format!("[{A}]"), 2, &more))
    };
    assert_eq!(turned("b"), ["inline-needed"]);
    assert_eq!(turned("bb"), ["may-be-meant"]);
    assert!(turned("something-else").is_empty());
}

#[test]
fn an_emptied_list_of_subnets_holds_their_deletes() {
    let world = World::default();
    let with_list = |text: &str| {
        world.files.borrow_mut().insert("subnets.yaml", text);
        with_subnets(&world, "loadYamlContent('subnets.yaml') ?? []", 1, "")
    };
    let item = |name, number| {
        format!("- name: {name}\n  properties:\n    addressPrefix: 10.0.{number}.0/24\n")
    };
    world.apply(&with_list(&(item("a", 1) + &item("b", 2))));
    assert_eq!(blockers(&world.plan(&with_list("")), "b"), [BlockerKind::NeedsConsent]);
    assert_eq!(blockers(&world.plan(&with_list(&item("a", 1))), "b"), []);
}

#[test]
fn what_leaves_because_an_optional_resource_is_missing_needs_consent() {
    let lookup = format!("@nullIfNotFound()\nresource was {NETWORK} existing = {{ name: 'hub' }}");
    let with = |subnets: &str| codes_after(|world| with_subnets(world, subnets, 2, &lookup));
    assert_eq!(with("was.?properties.subnets ?? []"), ["not-found"]);

    let other_use = format!("{lookup}\noutput isNew bool = was == null");
    assert!(codes_after(|world| with_subnets(world, &format!("[{A}]"), 2, &other_use)).is_empty());
}

const B_APART: &str = "resource b 'Microsoft.Network/virtualNetworks/subnets@2023-05-01' = {
  parent: net
  name: 'b'
  properties: { addressPrefix: '10.0.2.0/24' }
}";

fn is_stopped(world: &World, request: &Request) -> bool {
    world.outcome(request).stops.iter().any(|stop| stop.code == StopCode::PutDeletes)
}

#[test]
fn a_subnet_that_moves_out_of_its_list_needs_consent_once() {
    let world = World::default();
    world.apply(&with_subnets(&world, &format!("[{A}, {B}]"), 1, ""));
    let apart = |build| with_subnets(&world, &format!("[{A}]"), build, B_APART);
    assert!(is_stopped(&world, &apart(2)));
    world.apply(&apart(2).deciding(Decision::Delete, id("Network/virtualNetworks/net/subnets/b")));
    world.apply(&apart(3));
    assert!(world.has("Network/virtualNetworks/net/subnets/b"));
}

#[test]
fn a_subnet_that_moves_into_its_list_stays_until_it_leaves_that() {
    let (world, subnet) = (World::default(), "Network/virtualNetworks/net/subnets/b");
    world.apply(&with_subnets(&world, &format!("[{A}]"), 1, B_APART));
    for build in [1, 2] {
        world.apply(&with_subnets(&world, &format!("[{A}, {B}]"), build, ""));
        assert!(world.has(subnet));
    }
    assert_eq!(world.deletes_sent(), [""; 0]);
    world.apply(&with_subnets(&world, &format!("[{A}]"), 3, ""));
    assert!(!world.has(subnet));
    world.apply(&destroy());
    assert!(world.names().is_empty());
}

#[test]
fn a_subnet_is_not_made_anew_if_it_is_protected_or_deletes_are_off() {
    let world = World::default();
    let apart = |build| with_subnets(&world, "[]", build, B_APART);
    let subnet = id("Network/virtualNetworks/net/subnets/b");
    world.apply(&apart(1).consenting(|it| it.no_delete = true));
    assert!(!is_stopped(&world, &apart(2)));
    assert!(is_stopped(&world, &apart(2).consenting(|it| it.no_delete = true)));
    assert!(is_stopped(&world, &apart(2).deciding(Decision::Protect, subnet)));
}

#[test]
fn subnets_under_a_mistyped_key_have_not_been_removed() {
    let under = |key: &str| {
        codes_after(|world| with_subnets(world, &format!("null\n{key}: [{A}, {B}]"), 2, ""))
    };
    assert_eq!(under("subnet"), ["inline-misplaced"]);
    assert!(codes_after(|world| with_subnets(world, "null", 2, "")).is_empty());
}

#[test]
fn a_second_declaration_of_the_parent_does_not_drop_what_the_first_lists() {
    let world = World::default();
    let part = |name: &str, subnets: &[&str]| {
        module(name, json!({}), template(json!([network("net", subnets)])))
    };
    world.apply(&world.declare(json!([part("first", &["web"])])));
    let with_second = |subnets: &[&str]| {
        let second = part("second", subnets).and("dependsOn", json!(["first"]));
        world.declare(json!([part("first", &["web"]), second]))
    };
    let request = with_second(&["api"]);
    let plan = world.plan(&request);
    assert_eq!(blockers(&plan, "web"), [BlockerKind::NeedsConsent]);
    assert!(world.carry_out(&request, &plan).is_err());
    assert!(world.has("Network/virtualNetworks/net/subnets/web"));
    world.apply(&with_second(&["web", "api"]));
}

const THEIRS: &str = "Network/virtualNetworks/net/subnets/theirs";

fn refuse_reads(world: &World, path: &str) {
    let refusal = Effect::error(403, "AuthorizationFailed", "No.");
    world.sim.inject(Fault::always(Method::Get, path, refusal));
}

#[test]
fn a_network_that_cannot_be_read_is_not_written_over() {
    let world = World::default();
    world.apply(&with_subnets(&world, &format!("[{A}]"), 1, ""));
    world.make(THEIRS, json!({"addressPrefix": "10.0.9.0/24"}));
    refuse_reads(&world, "/virtualNetworks");
    let again = with_subnets(&world, &format!("[{A}]"), 1, "");
    assert!(is_stopped(&world, &again));
    assert!(world.carry_out(&again, &world.plan(&again)).is_err());
    assert!(world.has(THEIRS));
    world.apply(&again.deciding(Decision::Include, id("Network/virtualNetworks/net")));
    assert!(!world.has(THEIRS));
}

/// Networks whose names end in what only the deployment tells, each with a subnet.
fn named_late(world: &World, stage: &str, networks: &[(&str, &str)]) -> Request {
    let late = format!("reference('{stage}', '2023-05-01', 'Full').location");
    let mut resources = vec![address(stage)];
    for (start, subnet) in networks {
        let name = format!("[concat('{start}', {late})]");
        resources.push(network("net", &[subnet]).and("name", name));
    }
    world.declare(resources.into()).named(stage)
}

#[test]
fn a_network_whose_name_is_not_known_yet_takes_no_subnet_from_one_that_it_could_be() {
    let world = World::default();
    world.apply(&named_late(&world, "prod", &[("net-", "prod")]));
    world.apply(
        &named_late(&world, "prod", &[("net-", "prod")]).consenting(|it| it.deploy_anyway = true),
    );
    assert!(is_stopped(&world, &named_late(&world, "dev", &[("net-", "dev")])));
    assert!(!is_stopped(&world, &named_late(&world, "dev", &[("dev-", "dev")])));
    assert!(!is_stopped(&world, &named_late(&world, "dev", &[("net-", "prod"), ("n", "dev")])));

    refuse_reads(&world, "/virtualNetworks");
    assert!(is_stopped(&world, &named_late(&world, "dev", &[("dev-", "dev")])));
}

#[test]
fn properties_that_are_not_known_yet_may_list_subnets_under_any_api_version() {
    let world = World::default();
    let net = network("net", &["a"]).and("apiVersion", "2024-01-01");
    world.apply(&world.declare(json!([net])));
    let late = net.and("properties", "[reference('ip', '2023-05-01')]");
    assert!(is_stopped(&world, &world.declare(json!([address("ip"), late]))));
}

/// The workload `spoke`, which makes the subnet `b` in another's network, or no longer does.
fn spoke(world: &World, has_subnet: bool) -> Request {
    let prefix = json!({"addressPrefix": "10.0.2.0/24"});
    let subnet = has_subnet.then(|| resource("Network/virtualNetworks/net/subnets/b", prefix));
    let resources = Vec::from_iter(subnet.into_iter().chain([address("ip")]));
    world.write("spoke.json", &template(resources.into()));
    request("spoke.json").named("spoke")
}

#[test]
fn a_subnet_that_another_workload_now_spells_out_in_its_list_stays() {
    for (listing, stays) in [(format!("[{A}, {B}]"), true), (FROM_THIS.to_owned(), false)] {
        // With the same build, the network's apply has nothing to deploy.
        for build in [1, 2] {
            let world = World::default();
            world.apply(&with_subnets(&world, &format!("[{A}]"), 1, ""));
            world.apply(&spoke(&world, true));
            world.apply(&with_subnets(&world, &listing, build, ""));
            let state = row(&world.run(&spoke(&world, false)), "b").state;
            assert_eq!(state, if stays { State::Blocked } else { State::Deleted }, "{listing}");
            assert_eq!(world.has("Network/virtualNetworks/net/subnets/b"), stays, "{listing}");
        }
    }
}

#[test]
fn a_list_that_is_left_out_is_said_to_be_reset_only_where_it_is() {
    for (api_version, stay) in [("2023-05-01", false), ("2024-01-01", true)] {
        let world = World::default();
        let listing = network("net", &["a"]).and("apiVersion", api_version);
        world.apply(&world.declare(json!([listing])));
        let mut bare = listing.clone();
        bare["properties"].as_object_mut().unwrap().remove("subnets");
        let request = world.declare(json!([bare]));
        let shown = serde_json::to_string(change(&world.plan(&request), "net")).unwrap();
        assert_eq!(shown.contains("they stay in Azure"), stay, "{shown}");
        world.apply(&request);
        assert_eq!(world.has("Network/virtualNetworks/net/subnets/a"), stay);
    }
}
