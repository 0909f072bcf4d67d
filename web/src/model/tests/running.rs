//! Runs: their start, progress and end, and their journals.

use armplan_format::{
    Action, Consents, Decision, Job, Parameter, Refusal, Request, State as RowState, Template,
};

use super::*;
use crate::model::edit::{Amendment, Edit};
use crate::model::history::Ending;
use crate::model::present::words::{deletes_left, unfinished_run};
use crate::model::stage::Running;
use crate::model::tests::sample::{journal, plan_to, receipt, row};
use crate::protocol::runner::{DEMO_ENDPOINT, News, Ticket};

/// A tab that is deleting `thing`, and the ticket of that run.
fn deleting() -> (Tab, Ticket) {
    let mut tab = Tab::reviewing(plan_to(Action::Delete));
    tab.plan_live(Then::Confirm);
    tab.confirm("shop");
    let ticket = take!(tab, Effect::Apply(call) => call.ticket);
    (tab, ticket)
}

fn running(tab: &Tab) -> &Running {
    let Stage::Running(running) = &tab.state.stage else { panic!("it is {}", tab.stage()) };
    running
}

fn end_in(tab: &mut Tab, state: &str) {
    tab.send(RunMessage::Ended(Box::new(Ok(Ok(receipt(state))))));
}

#[test]
fn deletes_take_the_name_and_then_exactly_the_reviewed_plan_runs_once() {
    let mut tab = Tab::reviewing(plan_to(Action::Delete));
    let review = tab.screen().body.review().unwrap().clone();
    tab.plan_live(Then::Confirm);
    tab.confirm("");
    tab.confirm("shap");
    assert_eq!(tab.stage(), "confirming");

    tab.confirm(" shop ");
    tab.confirm("shop");
    let call = take!(tab, Effect::Apply(call) => call);
    assert!(Rc::ptr_eq(&call.plan, review.plan.as_ref().unwrap()));
    assert_eq!(call.request, *review.request);
    assert_eq!((&tab.state.route, count!(tab, Effect::Apply(_))), (&Route::Run, 0));
}

#[test]
fn progress_counts_only_with_the_runs_own_ticket() {
    let (mut tab, ticket) = deleting();
    let rows = vec![(0, Rc::new(row("running"))), (99, Rc::new(row("failed")))];
    let news = News { phase: Some("Deleting".into()), reads: None, rows };
    tab.send(RunMessage::Progress(Ticket(ticket.0 - 1), news.clone()));
    assert_eq!(*running(&tab).run.rows, [None]);

    tab.send(RunMessage::Progress(ticket, news));
    assert_eq!(running(&tab).activity.phase, "Deleting");
    assert_eq!(*running(&tab).run.rows, [Some(Rc::new(row("running")))]);
}

#[test]
fn nothing_but_its_end_ends_a_run() {
    let (mut tab, _) = deleting();
    tab.type_name("id-edited");
    tab.plan_live(Then::Confirm);
    tab.send(PlanMessage::PlanOffline);
    tab.send(RunMessage::Resume(Rc::new(journal(ENDPOINT))));
    tab.send(ConnectionMessage::ConnectWithToken("another".into()));
    tab.catch_up();
    assert_eq!((tab.stage(), tab.on_show()), ("running", vec!["id-edited".into()]));
    assert!(!tab.screen().can_apply && !tab.screen().can_read);
    assert_eq!(count!(tab, Effect::Cancel(_) | Effect::Resume(_) | Effect::Connect { .. }), 0);
}

#[test]
fn a_cancelled_run_goes_on_until_the_runner_says_how_it_ended() {
    let (mut tab, ticket) = deleting();
    tab.send(RunMessage::Cancel);
    assert_eq!(take!(tab, Effect::Cancel(call) => call.0), ticket);
    assert!(running(&tab).cancelling);

    end_in(&mut tab, "cancelled");
    let ended = tab.state.last_run.clone().unwrap();
    assert_eq!(ended.run.rows[0].as_ref().unwrap().state, RowState::Cancelled);
    assert_eq!(tab.stage(), "editing");
    assert_eq!(count!(tab, Effect::ReadJournals { after_success: false }), 1);
}

#[test]
fn a_run_spends_the_consents_that_were_given_for_it() {
    let mut tab = Tab::connected();
    for consent in [Amendment::TakeOver, Amendment::DeployAnyway, Amendment::AcceptOtherFile] {
        tab.send(consent);
    }
    tab.plan_live(Then::Confirm);
    tab.answer_live(plan_to(Action::Create));
    tab.confirm("");
    let given = take!(tab, Effect::Apply(call) => call.request.consents);
    assert!(given.take_over && given.deploy_anyway && given.accept_other_file);

    end_in(&mut tab, "deleted");
    assert_eq!(tab.state.project.consents, Default::default());
}

#[test]
fn after_a_refusal_the_plan_is_gone_and_a_remedy_makes_a_new_one() {
    let (mut tab, _) = deleting();
    let refusal = Refusal { message: "another run is unfinished".into(), ..Refusal::default() };
    tab.send(RunMessage::Ended(Box::new(Ok(Err(refusal.clone())))));
    assert_eq!(tab.state.last_run.as_ref().unwrap().result, Err(refusal));
    assert_eq!(tab.stage(), "editing");

    tab.send(Amendment::TakeOver);
    assert!(take!(tab, Effect::PlanLive(call) => call.request.consents.take_over));
    assert_eq!((&tab.state.route, count!(tab, Effect::Apply(_))), (&Route::Plan, 0));
}

#[test]
fn a_runner_that_stops_ends_the_run_and_the_connection() {
    let (mut tab, _) = deleting();
    tab.send(ConnectionMessage::WorkerCrashed(crate::protocol::Worker::Runner));
    tab.send(RunMessage::Ended(Box::new(Err("The runner stopped".into()))));
    let ended = tab.state.last_run.clone().unwrap();
    assert_eq!(ended.result.as_ref().unwrap_err().message, "The runner stopped");
    assert!(tab.state.connection.is_none() && !tab.state.is_running());
}

#[test]
fn a_run_resumes_only_at_its_own_endpoint() {
    let mut tab = Tab::connected();
    tab.send(RunMessage::Resume(Rc::new(journal("https://other.example"))));
    assert_eq!(tab.toast(), "Connect to https://other.example first, then resume.");
    assert_eq!((&tab.state.route, count!(tab, Effect::Resume(_))), (&Route::Connection, 0));

    tab.send(RunMessage::Resume(Rc::new(journal(DEMO_ENDPOINT))));
    assert!(tab.state.is_demo());
    assert_eq!((tab.stage(), count!(tab, Effect::Resume(_))), ("running", 1));
}

#[test]
fn a_resume_adds_the_secrets_that_were_entered_again_and_no_other_edit() {
    let mut stopped = journal(ENDPOINT);
    let job = Job { template: Some(Template::at("main.json")), ..Job::default() };
    stopped.plan.request = Some(Request::of(vec![job]));
    let mut tab = Tab::connected();
    tab.type_name("id-edited");
    tab.enter("password", "s3cret");
    tab.send(Edit::Variable { name: "KEY".into(), text: "k".into() });
    tab.send(RunMessage::Resume(Rc::new(stopped)));

    let request = take!(tab, Effect::Resume(call) => call.request);
    let password = Parameter::Value { name: "password".into(), text: "s3cret".into() };
    assert_eq!(request.inputs.jobs[0].template.as_ref().unwrap().parameters, [password]);
    assert_eq!(request.secrets.variables["KEY"], "k");
}

#[test]
fn a_success_forgets_only_the_stopped_runs_of_its_own_workload_and_endpoint() {
    let text = |run: &str, endpoint, workload: &str| {
        let mut journal = journal(endpoint);
        journal.receipt.run = run.into();
        journal.plan.workloads[0].name = workload.into();
        journal.to_json()
    };
    let (mut tab, _) = deleting();
    end_in(&mut tab, "deleted");
    let after_success = take!(tab, Effect::ReadJournals { after_success } => after_success);
    let texts = vec![
        text("elsewhere", DEMO_ENDPOINT, "shop"),
        text("other", ENDPOINT, "wiki"),
        text("overtaken", ENDPOINT, "shop"),
        "damaged".into(),
    ];
    tab.send(RunMessage::JournalsRead { texts, after_success });
    assert_eq!(take!(tab, Effect::DeleteJournal(run) => run), "overtaken");
    assert_eq!((tab.state.journals.len(), count!(tab, Effect::DeleteJournal(_))), (3, 0));
    assert!(tab.toast().starts_with("A stopped run cannot be resumed"));
}

#[test]
fn a_resume_takes_what_keeps_a_resource_from_today_and_no_consent() {
    let mut request = Request::default();
    request.consents.decisions.add(Decision::Delete, sample::id("reviewed"));
    request.consents.decisions.add(Decision::Unprotect, sample::id("Protect"));
    let mut stopped = journal(ENDPOINT);
    stopped.plan.request = Some(request);
    let mut tab = Tab::connected();
    for decision in Decision::ALL {
        tab.send(Amendment::Decide(decision, vec![sample::id(&format!("{decision:?}"))]));
    }
    tab.send(Amendment::SkipDeletes(true));
    tab.send(Amendment::TakeOver);
    tab.send(RunMessage::Resume(Rc::new(stopped)));

    let mut expected = Consents { no_delete: true, ..Consents::default() };
    expected.decisions.add(Decision::Delete, sample::id("reviewed"));
    expected.decisions.add(Decision::Detach, sample::id("Detach"));
    expected.decisions.add(Decision::Protect, sample::id("Protect"));
    assert_eq!(take!(tab, Effect::Resume(call) => call.request.consents), expected);
}

#[test]
fn consent_for_a_resource_serves_one_run_and_is_never_stored() {
    let made = |consents: &Consents| {
        let is_made = |decision: &Decision| !consents.decisions.ids(*decision).is_empty();
        Vec::from_iter(Decision::ALL.into_iter().filter(is_made))
    };
    let lasting = [Decision::Detach, Decision::Protect, Decision::Absent];
    let mut tab = Tab::connected();
    for decision in Decision::ALL {
        tab.send(Amendment::Decide(decision, vec![sample::id(&format!("{decision:?}"))]));
    }
    tab.send(Amendment::AcceptOtherFile);
    let stored = tab.reloaded().state.project.consents.clone();
    assert_eq!((made(&stored), stored.accept_other_file), (lasting.to_vec(), false));

    tab.plan_live(Then::Confirm);
    tab.answer_live(plan_to(Action::Delete));
    tab.confirm("shop");
    assert_eq!(made(&take!(tab, Effect::Apply(call) => call.request.consents)), Decision::ALL);
    assert_eq!(made(&tab.state.project.consents), lasting);
}

#[test]
fn a_journal_is_left_alone_while_another_tab_runs_and_read_again_after() {
    let live = Rc::new(journal(ENDPOINT));
    let mut tab = Tab::connected();
    tab.send(RunMessage::Elsewhere(true));
    tab.send(RunMessage::JournalsRead { texts: vec![live.to_json()], after_success: false });
    tab.send(RunMessage::Resume(live.clone()));
    tab.send(RunMessage::Discard(live.clone()));
    assert!(tab.effects.is_empty());

    tab.send(RunMessage::Elsewhere(false));
    assert_eq!((tab.state.journals.len(), count!(tab, Effect::ReadJournals { .. })), (0, 1));
    tab.send(RunMessage::Resume(live));
    assert_eq!(tab.stage(), "running");
}

#[test]
fn the_offer_to_resume_names_the_deletes_that_are_left() {
    let mut stopped = journal("https://arm.example");
    assert_eq!(deletes_left(&stopped).as_deref(), Some("Resuming deletes at once: thing."));
    stopped.receipt = receipt("deleted");
    assert_eq!(deletes_left(&stopped), None);
}

#[test]
fn the_offer_to_resume_says_whether_it_destroys_and_where() {
    let mut plan = plan_to(Action::Delete);
    assert_eq!(unfinished_run(&plan), "A run of shop in g did not finish.");
    plan.destroy = true;
    assert_eq!(unfinished_run(&plan), "A run to destroy shop in g did not finish.");
}

#[test]
fn a_resume_asks_for_the_template_that_is_no_longer_open() {
    let mut stopped = journal(ENDPOINT);
    let job = Job { template: Some(Template::at("shop.bicep")), ..Job::default() };
    stopped.plan.request = Some(Request::of(vec![job]));
    let mut tab = Tab::connected();
    tab.send(RunMessage::Resume(Rc::new(stopped)));
    assert_eq!(tab.toast(), "That run needs shop.bicep. Open it again, then resume.");
    assert_eq!((tab.stage(), count!(tab, Effect::Resume(_))), ("editing", 0));
}

#[test]
fn a_project_remembers_its_own_runs() {
    let (mut tab, _) = deleting();
    tab.open(&[("other.json", sample::TEMPLATE)], Purpose::Start);
    assert_eq!(tab.toast(), "A run is under way. Go to another project when it has ended.");
    end_in(&mut tab, "deleted");

    let mut tab = tab.reloaded();
    let [run] = &tab.state.project.runs[..] else { panic!("not one run") };
    assert_eq!((run.workload.as_str(), run.ending), ("shop", Ending::Succeeded));
    assert_eq!(run.states, [(RowState::Deleted, 1)]);
    tab.open(&[("other.json", sample::TEMPLATE)], Purpose::Start);
    assert_eq!(tab.state.project.runs, []);
}

#[test]
fn a_run_resumes_only_in_its_own_project() {
    let mut tab = deleting().0.reloaded();
    tab.open(&[("other.json", sample::TEMPLATE)], Purpose::Start);
    tab.send(RunMessage::Resume(Rc::new(journal(ENDPOINT))));
    assert_eq!(tab.toast(), "That run is of main.json. Open that, then resume.");
    assert_eq!(count!(tab, Effect::Resume(_)), 0);
}

#[test]
fn taking_over_is_something_to_apply_even_with_no_changes() {
    let mut tab = Tab::reviewing(plan_to(Action::Unchanged));
    assert!(!tab.screen().can_apply);
    tab.send(Amendment::TakeOver);
    tab.answer_live(plan_to(Action::Unchanged));
    assert!(tab.screen().can_apply);
}

#[test]
fn deletes_that_cannot_run_are_nothing_to_apply_and_take_no_name() {
    let mut plan = plan_to(Action::Delete);
    let lock = serde_json::json!([{"kind": "lock", "message": ""}]);
    plan.changes[0].blockers = serde_json::from_value(lock).unwrap();
    let tab = Tab::reviewing(plan.clone());
    assert!(!tab.screen().can_apply && tab.screen().body.review().unwrap().is_all_held());

    plan.changes.push(sample::change("new", Action::Create, &[], &[]));
    let mut tab = Tab::reviewing(plan);
    tab.plan_live(Then::Confirm);
    tab.confirm("");
    assert_eq!(tab.stage(), "running");
}
