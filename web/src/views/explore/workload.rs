//! One workload in the pane: its runs, and how Azure differs from its record.

use armplan_format::{Difference, Drifted, Job, RunSummary, WorkloadDrift};
use armplan_web::explore::{Cell, Mood};
use armplan_web::model::State;
use armplan_web::model::present::words::count;
use serde_json::Value;
use yew::prelude::*;

use super::Here;
use super::pane::{destroy, list, resource_link};
use super::table::{badge, cell};
use crate::host;
use crate::views::context::Dispatch;
use crate::views::plan::value;
use crate::views::ui::{Note, Section, Tone, breakable, prose};

pub(super) fn workload_details(
    state: &State,
    here: &Here,
    (report, is_compared): (&WorkloadDrift, bool),
    dispatch: &Dispatch,
) -> Html {
    let run = |RunSummary { started_at, by, state }: &RunSummary| {
        let by = by.as_ref().map(|by| format!(", by {by}")).unwrap_or_default();
        let when = host::format_time(*started_at);
        html! { <>{cell(here, &Cell::of_run(*state))}{format!(" {when}{by}")}</> }
    };
    let job = Job { workload: Some(report.name.clone()), ..Job::default() };
    html! {
        <>
            if !is_compared {
                <Note tone={Tone::Info} text="Its resources have not been compared yet." />
            } else if report.drifted.is_empty() {
                <Note tone={Tone::Success} text="What could be compared is as it was applied." />
            } else {
                <p>
                    {report.drifted.len()}{" of "}{count(report.resources, "resource")}
                    {" changed in Azure since the last apply."}
                </p>
            }
            {list("Drift", &report.drifted, &|it| drifted(here, it))}
            if report.ignored > 0 {
                <p class="muted">{count(report.ignored, "difference")}{" ignored by decision."}</p>
            }
            if report.unseen > 0 {
                <p class="muted">
                    {format!("Not compared: {} that Azure ", count(report.unseen, "value"))}
                    {prose("does not give back, such as secrets and a site's `siteConfig`.")}
                </p>
            }
            {list("Could not be compared", &report.uncompared, &|id| resource_link(here, id))}
            {list("Last run, and any unfinished", &report.runs, &run)}
            <Section title="Record">
                <p class="reason">{breakable(report.scope.as_str())}</p>
                <div class="actions">{destroy(state, &report.scope, job, dispatch)}</div>
            </Section>
        </>
    }
}

fn drifted(here: &Here, Drifted { id, deleted, diff }: &Drifted) -> Html {
    html! {
        <div class="drifted">
            <p>
                {resource_link(here, id)}
                if *deleted {
                    {" "}{badge(Mood::Bad, "Deleted")}
                }
            </p>
            if !diff.is_empty() {
                <ul class="diff">{for diff.iter().map(difference)}</ul>
            }
        </div>
    }
}

/// A plan goes from Azure to the template. Drift went the other way, so its sides are named.
fn difference(Difference { path, before, after, .. }: &Difference) -> Html {
    let side = |side: &Option<Value>| side.as_ref().map_or_else(|| "not set".into(), value);
    html! {
        <li>
            <div class="path">{breakable(path)}</div>
            <del><small>{"applied "}</small>{side(after)}</del>
            <ins><small>{"now "}</small>{side(before)}</ins>
        </li>
    }
}
