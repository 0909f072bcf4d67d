//! The user's own plan, with what can be done about it.

use std::rc::Rc;

use armplan_format::{BlockerKind, DifferenceKind, Plan, Stop};
use armplan_web::route::Route;
use yew::prelude::*;

use super::guide;
use crate::actions::planning::{self, amend, plan_live};
use crate::actions::{go, show};
use crate::host;
use crate::plan::problems::{self, MissingFiles};
use crate::plan::{PlanView, scope_label};
use crate::state::{Activity, Dialog, Intent, Live, Review, Same, State};
use crate::ui::*;

pub fn view(state: &State) -> Html {
    let reading = if let Live::Reading(intent, activity) = &state.live {
        Some((intent, activity))
    } else {
        None
    };
    // While Azure is read, the offline plan would only mislead.
    let review = if reading.is_some() || state.awaits_demo_plan() {
        state.replaced.as_ref()
    } else {
        state.review()
    };
    if review.is_none() && reading.is_none() && !state.project.has_something_to_plan() {
        return super::nothing_open(state.route.title());
    }
    let intent = reading
        .map(|(intent, _)| intent)
        .or(review.map(|review| &review.intent))
        .unwrap_or(&Intent::Deploy);
    let plan = review.and_then(|review| review.plan.as_ref());
    let body = match (review, plan) {
        (Some(review), Some(plan)) => {
            let switch = Callback::from(|graph| go(if graph { Route::Graph } else { Route::Plan }));
            html! {
                <PlanView plan={Same(plan.clone())} review={Same(review.clone())}
                    view={(state.route == Route::Graph, switch)}>
                    {guide::view(state)}{notices(state, review, plan)}
                </PlanView>
            }
        }
        (Some(review), None) => div("padded notices", [guide::view(state), errors(review)]),
        (None, _) => div(
            "padded notices",
            [guide::view(state), waiting(reading.map(|(_, activity)| activity))],
        ),
    };
    let title = if *intent == Intent::Deploy { "Plan" } else { "Plan to destroy" };
    let subtitle = plan
        .map(|plan| format!("{} · {}", scope_label(plan), provenance(state, plan)))
        .unwrap_or_default();
    let working =
        when(reading.is_some() && review.is_some(), || progress_bar("Planning again", None));
    page(
        title,
        &subtitle,
        commands(state, intent, review),
        "fill",
        vec![div("working", [working]), body],
    )
}

fn provenance(state: &State, plan: &Plan) -> String {
    match (plan.live, state.project.job().from.is_some()) {
        (true, _) => {
            format!("live, read from {} on {}", state.place(), host::format_time(plan.made_at))
        }
        (false, true) => "offline, compared with the older version".into(),
        (false, false) => "offline, as if nothing were deployed yet".into(),
    }
}

fn commands(state: &State, intent: &Intent, review: Option<&Rc<Review>>) -> Vec<Html> {
    let plan = review.and_then(|review| review.plan.as_ref());
    let is_live = plan.is_some_and(|plan| plan.live);
    let idle = !state.is_running() && !matches!(state.live, Live::Reading(..));
    let sound = state.offline.as_ref().is_some_and(|review| review.plan.is_some());
    let can_apply = idle
        && review.is_some_and(|review| if is_live { review.can_apply() } else { plan.is_some() });
    let (applied, refreshed, shared) = (intent.clone(), intent.clone(), review.cloned());
    let deploys = *intent == Intent::Deploy;
    let apply = if deploys {
        button("Apply").icon(Icon::Play).primary()
    } else {
        button("Destroy").icon(Icon::Delete).class("button danger")
    };
    let refresh = match (is_live, state.is_demo()) {
        (true, _) => command(Icon::ArrowSync, "Refresh"),
        (false, true) => command(Icon::Beaker, "Plan against the demo"),
        (false, false) => command(Icon::Cloud, "Plan against Azure"),
    };
    let mut commands = vec![
        apply.enabled(can_apply).on(move || plan_live(applied.clone(), true)),
        refresh
            .enabled(idle && (sound || !deploys))
            .on(move || plan_live(refreshed.clone(), false)),
    ];
    commands.extend(match deploys {
        true => vec![
            when(is_live, || command(Icon::CloudOff, "Plan offline").on(planning::plan_offline)),
            command(Icon::ShieldCheckmark, "Validate")
                .enabled(idle && is_live)
                .on(planning::validate),
            command(Icon::Delete, "Destroy")
                .enabled(idle)
                .on(|| plan_live(Intent::Destroy(None), false)),
            divider(),
            command(Icon::BranchCompare, "Compare").on(|| show(Dialog::Compare)),
        ],
        false => vec![command(Icon::Dismiss, "Keep everything").on(planning::changed), divider()],
    });
    commands.push(
        command(Icon::Share, "Share")
            .enabled(plan.is_some())
            .on(move || shared.iter().for_each(|review| show(Dialog::Share(review.clone())))),
    );
    commands
}

fn waiting(activity: Option<&Activity>) -> Html {
    let Some(activity) = activity else { return div("empty", [busy("Planning…")]) };
    let reads =
        activity.reads.map(|(done, total)| text("p", "muted", format!("{done} of {total} read")));
    let cancel = button("Cancel").on(planning::plan_offline);
    div(
        "empty",
        [
            busy(&activity.phase),
            progress_bar("Reading", activity.reads),
            reads.unwrap_or_default(),
            cancel,
        ],
    )
}

fn errors(review: &Review) -> Html {
    let errors = review.diagnostics.iter().filter(|report| report.is_error()).count();
    let ways = [
        button("Open the files").to(Route::Files),
        button("Parameters and target").to(Route::Parameters),
    ];
    let heading = div(
        "heading-row",
        [text("h2", "", format!("No plan: {}", count(errors, "error"))), div("actions", ways)],
    );
    let reports = problems::reports(&review.diagnostics.iter().collect::<Vec<_>>());
    let missing = html! { <MissingFiles missing={review.missing.clone()} /> };
    [heading, review.stops.iter().map(stop).collect(), reports, missing].into_iter().collect()
}

fn notices(state: &State, review: &Review, plan: &Plan) -> Html {
    let reports: Vec<_> = review.diagnostics.iter().collect();
    let listed = problems::reports(&reports);
    let summary = format!("{} about the files", count(reports.len(), "warning"));
    let is_settled = plan.live && plan.complete && !plan.destroy && !plan.has_changes();
    let other_file = plan
        .changes
        .iter()
        .flat_map(|change| &change.blockers)
        .find(|one| one.kind == BlockerKind::OtherEntryFile);
    let other_file = other_file.map(|blocker| {
        let accept = button("It is the same workload")
            .on(|| amend(|request| request.consents.accept_other_file = true));
        banner(Tone::Warning, "Deletes are held.", prose(&sentence(&blocker.message)), [accept])
    });
    html! {
        <>
            {for review.stops.iter().filter(|one| plan.live || one.code != armplan_format::StopCode::NoTarget).map(stop)}
            <MissingFiles missing={review.missing.clone()} />
            {problems::plan_warnings(plan, true)}
            {for other_file}
            {if reports.len() > 1 { folded(&summary, listed) } else { listed }}
            {when(is_settled, || unchanged(state, review, plan))}
            {validation(state)}
        </>
    }
}

fn stop(stop: &Stop) -> Html {
    let way_out = match stop.code.as_ref() {
        "placeholder" => vec![
            button("Fill them in").to(Route::Parameters),
            button("Use them as they are")
                .on(|| amend(|request| request.consents.accept_placeholders = true)),
        ],
        "unfinished-run" => {
            vec![button("Take over").on(|| amend(|request| request.consents.take_over = true))]
        }
        "no-target" | "no-group" => vec![button("Choose the target").to(Route::Parameters)],
        "missing-secret" => vec![button("Enter it").to(Route::Parameters)],
        "nothing-found" => {
            let evidence = button("Pick a deployment").to(Route::Deployments);
            return banner(Tone::Error, "", prose(&stop.message), [evidence]);
        }
        _ => Vec::new(),
    };
    banner(Tone::Warning, "Before this can be applied:", prose(&stop.message), way_out)
}

fn unchanged(state: &State, review: &Review, plan: &Plan) -> Html {
    let diffs = plan.changes.iter().flat_map(|change| &change.diff);
    let body =
        match diffs.filter(|difference| difference.kind == DifferenceKind::Incomparable).count() {
            0 => format!("{} matches the template.", sentence(state.place())),
            unknown => format!(
                "{} could not be compared, such as secrets. If one has changed, deploy anyway.",
                count(unknown, "value")
            ),
        };
    let anyway =
        button("Deploy anyway").on(|| amend(|request| request.consents.deploy_anyway = true));
    banner(
        Tone::Success,
        "No changes.",
        body.into(),
        (!review.request.consents.deploy_anyway).then_some(anyway),
    )
}

fn validation(state: &State) -> Html {
    match state.validation.as_deref() {
        None => Html::default(),
        Some(None) => busy("Asking Resource Manager to validate the template…"),
        Some(Some(Err(error))) => note(Tone::Error, error),
        Some(Some(Ok(failures))) if failures.is_empty() => banner(
            Tone::Success,
            "Validation passed.",
            "Resource Manager's own checks found nothing wrong.".into(),
            [],
        ),
        Some(Some(Ok(failures))) => failures.iter().map(problems::failure).collect(),
    }
}
