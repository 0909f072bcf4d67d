//! When Azure is read for the screens that explore it, and the ways from there to a plan.

use armplan_format::{Job, Leftovers, Template};
use armplan_planner::explore::TakenOver;

use super::*;
use crate::model::exploring::Work;
use crate::model::route::Address;
use crate::protocol::explore::TakeOver;
use crate::protocol::runner::{Fraction, News, Ticket};

fn visit(tab: &mut Tab, hash: &str) {
    tab.send(PageMessage::AddressChanged(Address::parse(hash)));
}

fn scanning(hash: &str) -> (Tab, Ticket) {
    let mut tab = Tab::connected();
    visit(&mut tab, hash);
    let ticket = take!(tab, Effect::Scan(call) => call.ticket);
    (tab, ticket)
}

/// With the plan to delete `thing` on its way.
fn cleaning_up() -> Tab {
    let (mut tab, ticket) = scanning("#/left-behind?scope=/subscriptions/s");
    tab.send(ExploreMessage::Ended(ticket, Ok(())));
    tab.send(ExploreMessage::Pick { ids: vec![sample::id("thing")], is_picked: true });
    tab.send(ExploreMessage::PlanCleanUp);
    let ids = take!(tab, Effect::GatherLeftovers(call) => Rc::unwrap_or_clone(call.0));
    tab.send(ExploreMessage::Gathered(Ok(Leftovers { ids, listed_at: 1 })));
    tab
}

#[test]
fn a_subscription_is_read_once_for_all_that_lies_in_it() {
    let (mut tab, ticket) = scanning("#/resources?scope=/subscriptions/s/resourceGroups/a");
    visit(&mut tab, "#/history?scope=/subscriptions/S");
    assert_eq!(count!(tab, Effect::Scan(_)), 0);

    visit(&mut tab, "#/resources");
    assert_eq!(take!(tab, Effect::Cancel(call) => call.0), ticket);
    assert!(take!(tab, Effect::Scan(call) => call.scope).is_tenant());
    tab.send(ExploreMessage::Ended(ticket, Err("cancelled".into())));
    assert!(matches!(tab.state.exploring.survey.unwrap().scan, Work::UnderWay(_)));
}

#[test]
fn connecting_leads_back_to_the_bookmark_that_needed_it() {
    let bookmark = "#/left-behind?scope=/subscriptions/s";
    for (way, end) in [(&["#/connection"][..], bookmark), (&["#/", "#/connection"], "#/connection")]
    {
        let mut tab = Tab::empty();
        for hash in [bookmark].iter().chain(way) {
            visit(&mut tab, hash);
        }
        tab.send(ConnectionMessage::ConnectWithToken("a-token".into()));
        tab.accept_connection();
        assert_eq!(tab.state.route.href(), end);
    }
}

#[test]
fn drift_is_sought_once_the_scan_has_ended_and_the_workloads_are_on_show() {
    let (mut tab, ticket) = scanning("#/resources");
    tab.send(ExploreMessage::Ended(ticket, Ok(())));
    assert_eq!(count!(tab, Effect::FindDrift(_)), 0);
    visit(&mut tab, "#/workloads");
    visit(&mut tab, "#/workloads?q=shop");
    assert_eq!(count!(tab, Effect::FindDrift(_)), 1);
}

#[test]
fn a_cancelled_reading_begins_again_only_when_that_is_asked_for() {
    let (mut tab, _) = scanning("#/resources");
    tab.send(ExploreMessage::Cancel);
    visit(&mut tab, "#/workloads");
    assert_eq!(count!(tab, Effect::Scan(_) | Effect::FindDrift(_)), 0);
    tab.send(AzureMessage::Refresh);
    assert_eq!(count!(tab, Effect::Scan(_)), 1);
}

#[test]
fn the_first_rows_show_at_once_and_later_ones_after_a_rest() {
    let (mut tab, ticket) = scanning("#/resources");
    let news = News { reads: Some(Fraction { done: 1, total: 9 }), ..News::default() };
    let mut revisions = vec![tab.state.exploring.revision];
    for _ in 0..3 {
        tab.send(RunMessage::Progress(ticket, news.clone()));
        revisions.push(tab.state.exploring.revision);
    }
    tab.wait(500);
    revisions.push(tab.state.exploring.revision);
    let changes = Vec::from_iter(revisions.windows(2).map(|pair| pair[0] != pair[1]));
    assert_eq!(changes, [true, false, false, true]);
}

#[test]
fn a_clean_up_plans_only_what_was_picked_and_leads_back_to_the_list() {
    let mut tab = cleaning_up();
    let jobs = take!(tab, Effect::PlanLive(call) => call.request.inputs.jobs);
    let [Job { template: None, leftovers: Some(picked), .. }] = &jobs[..] else {
        panic!("{jobs:?}")
    };
    assert_eq!(picked.ids, [sample::id("thing")].into());

    tab.send(PlanMessage::Discard);
    assert_eq!(tab.state.route.href(), "#/left-behind?scope=/subscriptions/s");
    assert_eq!((tab.stage(), tab.state.exploring.picked.len()), ("editing", 1));
}

#[test]
fn after_a_run_azure_is_read_again_knowing_what_was_deleted() {
    let mut tab = cleaning_up();
    tab.answer_live(sample::plan_to(Action::Delete));
    let intent = tab.screen().intent.clone();
    tab.send(PlanMessage::PlanLive { intent, then: Then::Confirm });
    tab.confirm("shop");
    tab.send(RunMessage::Ended(Box::new(Ok(Ok(sample::receipt("deleted"))))));
    visit(&mut tab, "#/left-behind?scope=/subscriptions/s");
    assert_eq!(take!(tab, Effect::Scan(call) => call.deleted), [sample::id("thing")]);
    assert!(tab.state.exploring.picked.is_empty());
}

#[test]
fn nothing_that_was_picked_is_planned_against_another_connection() {
    let (mut tab, _) = scanning("#/left-behind");
    let ids = vec![sample::id("thing")];
    tab.send(ExploreMessage::Pick { ids: ids.clone(), is_picked: true });
    tab.send(ExploreMessage::PlanCleanUp);
    tab.send(ConnectionMessage::ConnectToDemo);
    tab.send(ExploreMessage::Gathered(Ok(Leftovers {
        ids: ids.into_iter().collect(),
        listed_at: 1,
    })));
    assert_eq!((count!(tab, Effect::PlanLive(_)), count!(tab, Effect::Scan(_))), (0, 1));
}

#[test]
fn a_take_over_is_a_new_project_unless_the_user_has_gone_elsewhere() {
    let id = sample::id("legacy");
    let job = Job { template: Some(Template::at("legacy.json")), ..Job::default() };
    let files = vec![("legacy.json".into(), sample::TEMPLATE.into())];
    let taken = TakenOver { files, job, withheld: Vec::new() };
    for (leaves, paths) in [(true, ["main.json"]), (false, ["legacy.json"])] {
        let (mut tab, _) = scanning("#/history");
        tab.send(ExploreMessage::TakeOver(TakeOver { id: id.clone(), workload: None }));
        if leaves {
            visit(&mut tab, "#/");
        }
        tab.send(ExploreMessage::TakenOver(id.clone(), Box::new(Ok(taken.clone()))));
        assert_eq!(tab.paths(), paths);
    }
}
