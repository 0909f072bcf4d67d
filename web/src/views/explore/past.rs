//! One deployment or stack in the pane: how it ended, and what it wrote.

use armplan_format::{Evidence, Job};
use armplan_planner::explore::{Outcome, Past, PastKind, Written};
use armplan_web::explore::{Cell, Mood, Screen};
use armplan_web::model::present::words::duration;
use armplan_web::model::state::Form;
use armplan_web::model::{ExploreMessage, State};
use armplan_web::protocol::explore::{ReadOutcome, TakeOver};
use yew::prelude::*;

use super::Here;
use super::pane::{destroy, link, list, resource_link};
use super::table::{badge, cell};
use crate::host;
use crate::views::context::{Answer, Dispatch, use_dispatch, use_model, use_query};
use crate::views::problems;
use crate::views::ui::{Busy, Button, Fact, FormError, Icon, Note, Tone, breakable};

const MOST_FAILURES: usize = 20;

#[derive(PartialEq, Properties)]
pub struct PastDetailsProps {
    pub here: Here,
    pub past: Past,
}

#[component]
pub fn PastDetails(PastDetailsProps { here, past }: &PastDetailsProps) -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let key = (past.id.clone(), state.azure_revision);
    let read = use_query(Some(key), |(id, _)| ReadOutcome(id.clone()));
    let holder = match &past.kind {
        PastKind::Module(id) => Some(("Module of", link(here, Screen::History, id, None))),
        PastKind::OfStack(id) => Some(("Stack", link(here, Screen::History, id, None))),
        PastKind::OfWorkload(name) => {
            Some(("Workload", link(here, Screen::Workloads, &past.id.scope(), Some(name))))
        }
        PastKind::Deployment | PastKind::Stack => None,
    };
    html! {
        <>
            <dl class="facts">
                <Fact label="State">{cell(here, &Cell::of_state(past))}</Fact>
                <Fact label="In">{breakable(past.id.scope().as_str())}</Fact>
                if let Some(time) = past.started_at {
                    <Fact label="Started">{host::format_time(time)}</Fact>
                }
                if let Some(seconds) = past.seconds {
                    <Fact label="Duration">{duration(seconds)}</Fact>
                }
                if let Some((label, link)) = holder {
                    <Fact {label}>{link}</Fact>
                }
            </dl>
            {actions(&state, past, &dispatch)}
            <FormError form={Form::TakeOver} />
            {match &*read {
                Answer::Ready(Some(read)) => outcome(here, past, read),
                Answer::Ready(None) => html! {
                    <Note tone={Tone::Warning} text="Azure no longer has it." />
                },
                Answer::Failed(error) => html! { <Note tone={Tone::Error} text={error.clone()} /> },
                Answer::NotAsked | Answer::Waiting => html! { <Busy label="Reading it…" /> },
            }}
        </>
    }
}

/// A module and a stack's update have none: they are taken over with what they are a part of.
fn actions(state: &State, past: &Past, dispatch: &Dispatch) -> Html {
    let name = past.id.name().to_owned();
    let (workload, evidence) = match &past.kind {
        PastKind::Deployment => (None, vec![Evidence::Deployment(name)]),
        PastKind::Stack => (None, vec![Evidence::Stack(name)]),
        PastKind::OfWorkload(workload) => (Some(workload.clone()), Vec::new()),
        PastKind::Module(_) | PastKind::OfStack(_) => return Html::default(),
    };
    let take_over = TakeOver { id: past.id.clone(), workload: workload.clone() };
    let job = Job { workload, evidence, ..Job::default() };
    html! {
        <div class="actions">
            <Button
                label="Open as a project"
                icon={Icon::FolderOpen}
                disabled={state.is_running() || state.is_busy(Form::TakeOver)}
                onclick={dispatch.on(ExploreMessage::TakeOver(take_over))}
            />
            {destroy(state, &past.id.scope(), job, dispatch)}
        </div>
    }
}

fn outcome(here: &Here, past: &Past, Outcome { failures, written, is_partial }: &Outcome) -> Html {
    let title = match past.kind {
        PastKind::Stack => "It manages",
        _ if failures.is_empty() => "It wrote",
        _ => "It wrote before it failed",
    };
    let write = |Written { id, succeeded }: &Written| {
        html! {
            <>
                {resource_link(here, id)}
                if !succeeded {
                    {" "}{badge(Mood::Bad, "Did not succeed")}
                }
            </>
        }
    };
    html! {
        <>
            {for failures.iter().take(MOST_FAILURES).map(problems::failure)}
            {list(title, written, &write)}
            if *is_partial {
                <p>{"Some of its modules have left the history, so it may have written more."}</p>
            }
        </>
    }
}
