//! The tables of the sample estate.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use armplan_planner::explore::{Catalogue, add_drift, fill};
use armplan_planner::{Client, FixedToken, Unobserved};
use armplan_resource::ResourceId;
use armplan_sim::{SUBSCRIPTION, Simulator, VirtualClock};
use armplan_transport::Clock;
use serde_json::json;

use super::*;
use crate::protocol::runner::DEMO_ENDPOINT;

/// `change` acts on the estate before it is read.
fn catalogue(change: impl FnOnce(&Simulator)) -> Catalogue {
    let (azure, clock) = (Simulator::default(), VirtualClock::new());
    clock.advance(Duration::from_secs(200 * 24 * 3600));
    let wire = azure.transport(clock.clone());
    // The second time must take the place of the first.
    for _ in 0..2 {
        sample::furnish(&azure, clock.now()).unwrap();
    }
    change(&azure);
    azure.settle();
    let token = Rc::new(FixedToken("reader".into()));
    let client = Client::new(DEMO_ENDPOINT, wire, clock.clone(), token).unwrap();
    let catalogue = RefCell::new(Catalogue::new(&ResourceId::tenant(), clock.now().as_secs()));
    clock.run(fill(&client, &catalogue, &[], &Unobserved)).unwrap();
    clock.run(add_drift(&client, &catalogue, &Unobserved)).unwrap();
    catalogue.into_inner()
}

fn group(name: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/{name}")
}

/// Each row's first and last cell.
fn shown(catalogue: &mut Catalogue, screen: Screen, query: &str) -> Vec<String> {
    let rows = table(catalogue, screen, &Sight::parse(query).unwrap()).rows;
    rows.iter().map(|row| format!("{}: {}", row.name(), row.cells.last().unwrap().text())).collect()
}

#[test]
fn the_sample_has_every_kind_of_leftover_and_nothing_else_seems_one() {
    let expected = [
        "disk-old-data: It is attached to nothing",
        "ng-ingest: The stack `ingest` made it, and has detached it",
        "nic-trial: Only the deployment `trial`, which failed, has written it",
        "pip-trial: Only the deployment `trial`, which failed, has written it",
        "plan-trial: No app runs on this plan",
        "rg-test: Nothing is listed in this group",
        "rg-workshop: Nothing is listed in this group",
        "stshopexports: The workload `shop` created it, and has detached it",
    ];
    let mut rows = shown(&mut catalogue(|_| {}), Screen::LeftBehind, "");
    assert!(rows.pop().unwrap().contains("kv-trial: It is soft-deleted"), "{rows:#?}");
    assert_eq!(rows, expected);
}

#[test]
fn it_has_drift_two_owners_and_a_failure() {
    let catalogue = &mut catalogue(|_| {});
    let workloads = shown(catalogue, Screen::Workloads, "sort=drift");
    assert_eq!(workloads, ["shop: 2 resources drifted", "reports: No drift"]);
    let shared = shown(catalogue, Screen::Resources, "owner=two");
    assert_eq!(shared, ["stshopassets: Workload shop, Deployment hotfix"]);
    assert_eq!(shown(catalogue, Screen::History, "state=failed"), ["trial: Failed"]);
    assert_eq!(shown(catalogue, Screen::History, "")[0], "hotfix: Succeeded");
}

#[test]
fn a_scope_is_reached_through_its_management_groups() {
    let sight = Sight::parse(&format!("scope={}", group("RG-SHOP"))).unwrap();
    let shop = table(&mut catalogue(|_| {}), Screen::Resources, &sight);
    let path = Vec::from_iter(shop.path.iter().map(|place| place.label.as_str()));
    assert_eq!((path.len(), &path[..2], path[3]), (4, &["Contoso", "Online"][..], "rg-shop"));
    assert_eq!((shop.total, shop.lacks_scope), (6, false));
}

#[test]
fn a_search_takes_words_in_any_case_and_order_tags_and_pasted_ids() {
    let catalogue = &mut catalogue(|_| {});
    for search in ["STORAGE+reports", "team%3Ddata+storage", "/storageAccounts/streports"] {
        let found = shown(catalogue, Screen::Resources, &format!("q={search}"));
        assert_eq!(found, ["streports: Workload reports"], "{search}");
    }
    assert_eq!(shown(catalogue, Screen::Resources, "q=providers"), [""; 0]);
}

#[test]
fn a_page_past_the_end_is_the_last_and_an_export_has_them_all_as_text() {
    let catalogue = &mut catalogue(|azure| {
        for name in (0..60).map(|index| format!("n{index:02}")).chain(["=1+1".into(), "007".into()])
        {
            let id = format!("{}/providers/Example.Test/things/{name}", group("rg-test"));
            azure.put(&id, json!({"tags": {"note": "a, \"b\"\nü"}}));
        }
    });
    let sight = Sight::parse("type=Example.Test/things&sort=name&reversed=true&page=9").unwrap();
    let last = table(catalogue, Screen::Resources, &sight);
    assert_eq!((last.page, last.matching, last.rows.len()), (2, 62, 12));
    assert_eq!(last.rows[0].name(), "n09");

    let text = csv(catalogue, Screen::Resources, &sight);
    let lines = Vec::from_iter(text.split_terminator("\r\n"));
    assert!(lines[0].starts_with("\u{feff}name,type,"));
    assert!(lines[61].starts_with("'=1+1,") && lines[62].starts_with("'007,"), "{lines:#?}");
    assert!(lines[1].contains("\"note=a, \"\"b\"\"\nü\""));
}
