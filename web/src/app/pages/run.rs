//! A run as it happens, and its receipt.

use std::collections::BTreeMap;

use armplan_format::{Receipt, Refusal, State as RowState};
use armplan_web::route::Route;
use yew::prelude::*;

use super::guide;
use crate::actions::planning::plan_live;
use crate::actions::run;
use crate::host;
use crate::plan::{PlanView, duration, problems, scope_label, value};
use crate::state::{Run, Same, State};
use crate::ui::*;

pub fn view(state: &State) -> Html {
    let Some(run) = &state.run else {
        let message = "When you apply a plan, you can watch each resource finish here.";
        let empty = empty_state(
            Icon::Play,
            "Nothing has run in this tab",
            message,
            [button("Go to the plan").primary().to(Route::Plan)],
        );
        return page("Run", "", Vec::new(), "", vec![empty]);
    };
    let (end, intent) = (run.end.clone(), run.intent.clone());
    let download = move || {
        if let Some(Ok(receipt)) = end.as_deref() {
            host::download(&format!("armplan-receipt-{}.json", receipt.run), &receipt.to_json());
        }
    };
    let commands = vec![
        command(Icon::Stop, "Cancel the run")
            .enabled(run.end.is_none() && !run.cancelling)
            .on(run::cancel),
        command(Icon::ArrowSync, "Plan again")
            .enabled(run.end.is_some())
            .on(move || plan_live(intent.clone(), false)),
        command(Icon::ArrowDownload, "Download the receipt")
            .enabled(matches!(run.end.as_deref(), Some(Ok(_))))
            .on(download),
    ];
    let status = match run.end.as_deref() {
        None => under_way(state, run),
        Some(Ok(receipt)) => ended(receipt),
        Some(Err(refusal)) => refused(refusal),
    };
    let body = html! {
        <PlanView plan={Same(run.plan.clone())} progress={Same(run.rows.clone())}>
            {guide::view(state)}<div class="notices" role="status">{status}</div>
        </PlanView>
    };
    page(
        if run.plan.destroy { "Destroy" } else { "Run" },
        &scope_label(&run.plan),
        commands,
        "fill",
        vec![body],
    )
}

fn under_way(state: &State, run: &Run) -> Html {
    let done = run.rows.iter().flatten().filter(|row| row.state.is_final()).count();
    let phase = match () {
        () if state.token_wanted.is_some() => "Paused until there is a new token",
        () if run.cancelling => "Cancelling; what has already been sent may still finish",
        () => &run.activity.phase,
    };
    let tally = html! { <span class="muted" aria-hidden="true">{format!("{done} of {}", run.rows.len())}</span> };
    div(
        "under-way",
        [
            div("heading-row", [busy(phase), tally]),
            progress_bar("Progress", Some((done, run.rows.len()))),
        ],
    )
}

fn ended(receipt: &Receipt) -> Html {
    let mut states: BTreeMap<&str, usize> = BTreeMap::new();
    for row in receipt.results.iter().filter(|row| row.state != RowState::Skipped) {
        *states
            .entry(if row.state == RowState::WaitingOn { "waiting" } else { row.state.label() })
            .or_default() += 1;
    }
    let states: Vec<String> =
        states.iter().map(|(label, number)| format!("{number} {label}")).collect();
    let states = if states.is_empty() { "No resource changed".into() } else { states.join(", ") };
    let took = duration(
        receipt.finished_at.unwrap_or(receipt.started_at).saturating_sub(receipt.started_at),
    );
    let summary = match &receipt.stopped {
        Some(why) => banner(
            Tone::Warning,
            "The run stopped.",
            prose(&format!("{}. {states}.", sentence(why.trim_end_matches('.')))),
            [],
        ),
        None if receipt.succeeded => {
            banner(Tone::Success, "The run succeeded.", format!("{states}, in {took}.").into(), [])
        }
        None => banner(
            Tone::Warning,
            "The run left something undone.",
            format!("{states}. Plan again to retry what is left.").into(),
            [],
        ),
    };
    let of_deletes = receipt
        .results
        .iter()
        .filter(|row| row.action == armplan_format::Action::Delete)
        .filter_map(|row| row.error.as_ref());
    // The rest are on their rows.
    let failures = receipt
        .deployments
        .iter()
        .flat_map(|deployment| &deployment.errors)
        .chain(of_deletes)
        .take(3);
    let outputs = receipt
        .outputs
        .iter()
        .map(|(name, output)| tag("li", "", [text("span", "key", name), value(output)]));
    let outputs = when(!receipt.outputs.is_empty(), || {
        folded(&count(receipt.outputs.len(), "output"), tag("ul", "properties", outputs))
    });
    [summary].into_iter().chain(failures.map(problems::failure)).chain([outputs]).collect()
}

fn refused(refusal: &Refusal) -> Html {
    let details =
        tag("ul", "", refusal.details.iter().take(50).map(|detail| tag("li", "", [prose(detail)])));
    banner(
        Tone::Error,
        "The run did not go ahead.",
        [prose(&sentence(&refusal.message)), details].into_iter().collect(),
        [],
    )
}
