//! The last look before a run. A plan with deletes takes typing the deployment's name.

use armplan_format::{Action, Change, FindingSeverity, Plan, Risk, RiskKind};
use armplan_resource::ResourceId;
use armplan_web::model::present::deletes::Deletes;
use armplan_web::model::present::environments::chosen_name;
use armplan_web::model::present::rows::Kind;
use armplan_web::model::present::words::{count, short_type};
use armplan_web::model::review::Intent;
use armplan_web::model::{RunMessage, Stage};
use yew::prelude::*;

use super::{Closable, OrCancel};
use crate::views::context::{use_dispatch, use_model};
use crate::views::plan::{risk_list, tally};
use crate::views::ui::{Banner, Button, Fact, Fields, Look, Section, TextField, Tone};

const MAX_LISTED: usize = 200;
/// A list of more deletes than this scrolls, and so must take the focus.
const MAX_IN_SIGHT: usize = 6;

/// Shows the plan of [`Stage::Confirming`], and nothing in any other stage.
#[component]
pub fn Confirm() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let typed = use_state(String::new);
    let Stage::Confirming(confirming) = &state.stage else { return Html::default() };
    let plan = confirming.plan();
    let deletes = Deletes::of(plan);

    let place = match &state.connection {
        Some(_) if state.is_demo() => "The demo subscription",
        Some(connection) => &connection.endpoint,
        None => "",
    };
    let intent = &confirming.reviewing().review.intent;
    let environment = match intent {
        Intent::Deploy | Intent::Destroy => chosen_name(&state),
        Intent::DestroyPicked(_) => None,
    };
    let (label, look) = match deletes.total() {
        0 => ("Apply".into(), Look::Primary),
        total if plan.destroy => (format!("Delete {}", count(total, "resource")), Look::Danger),
        total => (format!("Apply and delete {total}"), Look::Danger),
    };
    let disabled = !confirming.is_confirmed_by(&typed);
    let title = match plan.destroy && deletes.total() > 0 {
        true if intent.is_clean_up() => "Delete what you selected?",
        true => "Destroy this workload?",
        false => "Apply this plan?",
    };
    html! {
        <Closable {title}>
            <Fields onsubmit={dispatch.on(RunMessage::Confirm { typed: typed.to_string() })}>
                {tally(&plan.counts())}
                <dl class="facts">
                    <Fact label="Where">{place}</Fact>
                    if let Some(environment) = environment {
                        <Fact label="Environment">{environment}</Fact>
                    }
                    <Fact label="Scope">
                        for workload in &plan.workloads {
                            <code>{workload.scope.as_str()}</code>
                        }
                    </Fact>
                </dl>
                {risks(plan)}
                {errors_found(plan, state.is_demo())}
                {severe_warnings(plan)}
                {what_goes(&deletes)}
                if plan.has_deletes() && deletes.total() == 0 {
                    <p>{"This run deletes nothing."}</p>
                }
                if let Some(name) = confirming.name_to_type() {
                    <TextField
                        label={format!("Type “{name}” to confirm")}
                        value={typed.to_string()}
                        oninput={Callback::from(typed.setter())}
                    />
                }
                <OrCancel><Button {label} {look} {disabled} /></OrCancel>
            </Fields>
        </Closable>
    }
}

fn risks(plan: &Plan) -> Html {
    // Errors, warnings and deletes that lose data have banners of their own, and a delete that is
    // held does not run.
    let is_listed = |risk: &&Risk| match risk.change.map(|index| &plan.changes[index]) {
        _ if risk.repeated => false,
        Some(change) if change.action == Action::Delete => {
            change.runs() && risk.kind != RiskKind::DataLoss
        }
        _ => true,
    };
    let risks: Vec<&Risk> = plan.risks.iter().filter(is_listed).collect();
    let title = format!("This run has {}.", count(risks.len(), "risk"));
    html! {
        if !risks.is_empty() {
            <Banner tone={Tone::Warning} {title}>{risk_list(plan, &risks)}</Banner>
        }
    }
}

fn errors_found(plan: &Plan, is_demo: bool) -> Html {
    let errors = plan.findings.iter().filter(|it| it.severity == FindingSeverity::Error).count();
    let title = format!("The checks found {}.", count(errors, "error"));
    html! {
        if errors > 0 {
            <Banner tone={Tone::Error} {title}>
                {"Azure will refuse the rows marked “will fail”, and may deploy the rest."}
                if is_demo {
                    {" The demo subscription is less strict."}
                }
            </Banner>
        }
    }
}

fn severe_warnings(plan: &Plan) -> Html {
    let of_changes = plan.changes.iter().flat_map(|change| &change.warnings);
    let severe = of_changes.chain(&plan.warnings).filter(|warning| warning.severe).count();
    let warnings = count(severe, "warning");
    html! {
        if severe > 0 {
            <Banner tone={Tone::Warning}>
                {format!("The plan has {warnings} that it may fail or lose something.")}
            </Banner>
        }
    }
}

fn what_goes(Deletes { with_data, without_data, included, already_gone }: &Deletes) -> Html {
    let these_hold = if with_data.len() == 1 { "This holds" } else { "These hold" };
    let loss = format!("{these_hold} data, which will be lost.");
    let others = if with_data.is_empty() { "To be deleted" } else { "Also to be deleted" };
    let gone = count(*already_gone, "resource");
    html! {
        <>
            if !with_data.is_empty() {
                <Banner tone={Tone::Error} title={loss}>
                    {list("Deletes that lose data", with_data)}
                </Banner>
            }
            if !without_data.is_empty() {
                <Section title={others}>{list("Deletes", without_data)}</Section>
            }
            if !included.is_empty() {
                <Banner tone={Tone::Error} title="Made by someone else, and deleted too.">
                    {included_list(included)}
                </Banner>
            }
            if *already_gone > 0 {
                <p class="muted">{format!("Already gone, and only forgotten: {gone}.")}</p>
            }
        </>
    }
}

fn list(label: &'static str, changes: &[&Change]) -> Html {
    let tabindex = (changes.len() > MAX_IN_SIGHT).then_some("0");
    html! {
        <ul class="plain doomed" {tabindex} aria-label={label}>
            for change in changes.iter().take(MAX_LISTED) {
                <li>
                    <b>{change.label()}</b>
                    <small class="muted">{format!(" {}", particulars(change))}</small>
                </li>
            }
            if changes.len() > MAX_LISTED {
                <li class="muted">{format!("and {} more", changes.len() - MAX_LISTED)}</li>
            }
        </ul>
    }
}

/// It is never cut short, since each entry stands for a consent.
fn included_list(ids: &[&ResourceId]) -> Html {
    let tabindex = (ids.len() > MAX_IN_SIGHT).then_some("0");
    html! {
        <ul class="plain doomed" {tabindex} aria-label="Included in the deletes">
            for id in ids {
                <li>
                    <b>{id.full_name()}</b>
                    <small class="muted">{format!(" {}", short_type(&id.resource_type()))}</small>
                </li>
            }
        </ul>
    }
}

fn particulars(change: &Change) -> String {
    let mut parts = vec![short_type(&change.resource_type).to_owned()];
    if let Some(removal) = &change.removal
        && !removal.takes_along.is_empty()
    {
        let names = Vec::from_iter(removal.takes_along.iter().map(|content| content.id.name()));
        parts.push(format!("with {} inside it ({})", names.len(), names.join(", ")));
    }
    if change.purges() {
        parts.push("purged".into());
    }
    if Kind::of(change) == Kind::Blocked {
        parts.push("unless the deployment writes it".into());
    }
    parts.join(", ")
}
