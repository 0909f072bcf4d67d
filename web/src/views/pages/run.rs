//! A run as it happens, and its receipt.

use std::rc::Rc;

use armplan_format::{Action, Receipt};
use armplan_web::explore::Screen;
use armplan_web::model::history::{PastRun, states, tally};
use armplan_web::model::present::words::{count, duration, scope_label, sentence};
use armplan_web::model::route::Route;
use armplan_web::model::stage::{Ended, Running, Then};
use armplan_web::model::{PlanMessage, RunMessage, Stage, State};
use armplan_web::protocol::runner::Fraction;
use yew::prelude::*;

use super::parts::{Guide, past_runs};
use crate::views::context::{Dispatch, Same, use_dispatch, use_model};
use crate::views::plan::{PlanView, View, value};
use crate::views::problems;
use crate::views::ui::{
    Banner, Body, Busy, Button, EmptyState, Icon, LinkButton, Look, Page, ProgressBar, Tone, prose,
};

/// How many failures stand above the list. The rest are on their rows.
const MAX_FAILURES: usize = 3;

/// The run under way or, when there is none, the last one of this tab, and the project's
/// earlier ones.
#[component]
pub fn RunPage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let view = use_state(View::default);
    let (run, status, commands) = match (&state.stage, &state.last_run) {
        (Stage::Running(running), _) => {
            let commands = commands(!running.cancelling, None, &dispatch);
            (&running.run, under_way(&state, running), commands)
        }
        (_, Some(ended)) => {
            let status = ended.result.as_ref().map_or_else(problems::refusal, receipt);
            (&ended.run, status, commands(false, Some(ended), &dispatch))
        }
        (_, None) => return without_run(&state.project.runs),
    };
    let title = if run.plan.destroy { "Destroy" } else { "Run" };
    html! {
        <Page {title} subtitle={scope_label(&run.plan)} {commands} body={Body::Fill}>
            <PlanView
                plan={Same(run.plan.clone())}
                progress={Same(run.rows.clone())}
                view={*view}
                onview={Callback::from(view.setter())}
            >
                <Guide />
                <div class="notices" role="status">{status}</div>
                if run.intent.is_clean_up() && !state.is_running() {
                    <div class="actions">
                        <LinkButton
                            label="See what is still left behind"
                            icon={Icon::Broom}
                            to={state.exploring.route_to(Screen::LeftBehind)}
                        />
                    </div>
                }
                if let Some((_, earlier @ [_, ..])) = state.project.runs.split_last() {
                    <details>
                        <summary>{count(earlier.len(), "earlier run")}</summary>
                        {past_runs(earlier)}
                    </details>
                }
            </PlanView>
        </Page>
    }
}

fn without_run(earlier: &[PastRun]) -> Html {
    if !earlier.is_empty() {
        return html! {
            <Page title="Run" subtitle="This project's runs so far." body={Body::Form}>
                <div class="form wide">{past_runs(earlier)}</div>
            </Page>
        };
    }
    html! {
        <Page title="Run">
            <EmptyState
                icon={Icon::Play}
                title="Nothing has run in this project"
                message="When you apply a plan, you can watch each resource finish here."
            >
                <LinkButton label="Go to the plan" look={Look::Primary} to={Route::Plan} />
            </EmptyState>
        </Page>
    }
}

fn commands(can_cancel: bool, ended: Option<&Rc<Ended>>, dispatch: &Dispatch) -> Html {
    let plan_again = ended.map(|ended| {
        dispatch.on(PlanMessage::PlanLive { intent: ended.run.intent.clone(), then: Then::Review })
    });
    let download = ended.and_then(|ended| ended.result.as_ref().ok()).map(|receipt| {
        let receipt = receipt.clone();
        let name = format!("armplan-receipt-{}.json", receipt.run);
        dispatch.download(&name, move || receipt.to_json())
    });
    html! {
        <>
            <Button
                label="Cancel the run"
                icon={Icon::Stop}
                look={Look::Subtle}
                disabled={!can_cancel}
                onclick={dispatch.on(RunMessage::Cancel)}
            />
            <Button
                label="Plan again"
                icon={Icon::ArrowSync}
                look={Look::Subtle}
                disabled={plan_again.is_none()}
                onclick={plan_again.unwrap_or_default()}
            />
            <Button
                label="Download the receipt"
                icon={Icon::ArrowDownload}
                look={Look::Subtle}
                disabled={download.is_none()}
                onclick={download.unwrap_or_default()}
            />
        </>
    }
}

fn under_way(state: &State, running: &Running) -> Html {
    let rows = &running.run.rows;
    let done = rows.iter().flatten().filter(|row| row.state.is_final()).count();
    let total = rows.len();
    let phase = if state.token_wanted.is_some() {
        "Paused until there is a new token"
    } else if running.cancelling {
        "Cancelling; what has already been sent may still finish"
    } else {
        &running.activity.phase
    };
    html! {
        <div class="under-way">
            <div class="heading-row">
                <Busy label={phase.to_owned()} />
                <span class="muted" aria-hidden="true">{format!("{done} of {total}")}</span>
            </div>
            <ProgressBar label="Progress" progress={Fraction { done, total }} />
        </div>
    }
}

fn receipt(receipt: &Receipt) -> Html {
    let of_deployments = receipt.deployments.iter().flat_map(|deployment| &deployment.errors);
    let deletes = receipt.results.iter().filter(|row| row.action == Action::Delete);
    let failures = of_deployments.chain(deletes.filter_map(|row| row.error.as_ref()));
    html! {
        <>
            {summary(receipt)}
            {for failures.take(MAX_FAILURES).map(problems::failure)}
            if !receipt.outputs.is_empty() {
                <details>
                    <summary>{count(receipt.outputs.len(), "output")}</summary>
                    <ul class="properties">
                        for (name, output) in &receipt.outputs {
                            <li><span class="key">{name}</span>{value(output)}</li>
                        }
                    </ul>
                </details>
            }
        </>
    }
}

fn summary(receipt: &Receipt) -> Html {
    let states = tally(&states(receipt));
    let finished_at = receipt.finished_at.unwrap_or(receipt.started_at);
    let took = duration(finished_at.saturating_sub(receipt.started_at));
    let and_holds = if receipt.has_held() { ", and what lifts a hold" } else { "" };
    html! {
        if let Some(why) = &receipt.stopped {
            <Banner tone={Tone::Warning} title="The run stopped.">
                {prose(&format!("{}. {states}.", sentence(why.trim_end_matches('.'))))}
            </Banner>
        } else if receipt.succeeded {
            <Banner tone={Tone::Success} title="The run succeeded.">
                {format!("{states}, in {took}.")}
            </Banner>
        } else {
            <Banner tone={Tone::Warning} title="The run left something undone.">
                {format!("{states}. Plan again to see what is left{and_holds}.")}
            </Banner>
        }
    }
}
