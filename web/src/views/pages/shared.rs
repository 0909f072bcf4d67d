//! A plan from someone else, in a link or a file. None of it acts by itself.

use std::rc::Rc;

use armplan_format::{Plan, link};
use armplan_web::model::present::words::scope_label;
use armplan_web::model::present::words::what_was_read;
use armplan_web::model::route::Route;
use armplan_web::model::state::PlanFile;
use armplan_web::model::{ExportMessage, OpenMessage, Purpose, ViewMessage};
use armplan_web::protocol::runner::Markdown;
use yew::prelude::*;

use crate::host;
use crate::views::context::{Same, use_dispatch, use_model};
use crate::views::plan::PlanView;
use crate::views::problems;
use crate::views::ui::{
    Banner, Body, Button, EmptyState, Fact, FileButton, Icon, LinkButton, Look, Page, Tone,
};

#[derive(PartialEq, Properties)]
pub struct SharedPlanProps {
    /// The link's fragment, without its `#`.
    pub fragment: String,
}

/// The plan in a link, or what is wrong with the link.
#[component]
pub fn SharedPlanPage(SharedPlanProps { fragment }: &SharedPlanProps) -> Html {
    let dispatch = use_dispatch();
    let opened = use_memo(fragment.clone(), |fragment| {
        link::decode(fragment).map(|shared| (Rc::new(shared.plan.clone()), Rc::new(shared)))
    });
    let (plan, shared) = match &*opened {
        Ok(opened) => opened,
        Err(cause) => return damaged_link(cause.to_string()),
    };
    let first_command = html! {
        if plan.request.is_some() && shared.has_sources() {
            <Button
                label="Edit and plan again"
                icon={Icon::Edit}
                look={Look::Primary}
                onclick={dispatch.on(OpenMessage::EditShared(shared.clone()))}
            />
        }
    };
    html! {
        <ReadOnlyPlan title="Shared plan" plan={Same(plan.clone())} {first_command}>
            if shared.masked {
                <p class="muted">{"The sender has masked subscription and tenant ids."}</p>
            }
        </ReadOnlyPlan>
    }
}

fn damaged_link(message: String) -> Html {
    html! {
        <Page title="Shared plan">
            <EmptyState icon={Icon::LinkDismiss} title="This link cannot be opened" {message}>
                <LinkButton label="Go home" to={Route::Home} />
            </EmptyState>
        </Page>
    }
}

/// The plan file that was opened in this tab.
#[component]
pub fn PlanFilePage() -> Html {
    let state = use_model();
    let onread = use_dispatch().open(Purpose::Start);
    if let Some(PlanFile { name, plan }) = state.plan_file.clone() {
        return html! { <ReadOnlyPlan title={name} plan={Same(plan)} /> };
    }
    html! {
        <Page title="Plan file">
            <EmptyState
                icon={Icon::Document}
                title="No plan file is open"
                message="It is not kept across a reload."
            >
                <FileButton label="Open a plan file" look={Look::Primary} {onread} />
            </EmptyState>
        </Page>
    }
}

#[derive(PartialEq, Properties)]
struct ReadOnlyPlanProps {
    title: AttrValue,
    plan: Same<Plan>,
    #[prop_or_default]
    first_command: Html,
    /// More notices.
    #[prop_or_default]
    children: Html,
}

#[component]
fn ReadOnlyPlan(props: &ReadOnlyPlanProps) -> Html {
    let ReadOnlyPlanProps { title, plan, first_command, children } = props;
    let dispatch = use_dispatch();
    let view = use_model().viewing.sent_view;
    let destroy = if plan.destroy { "Destroy " } else { "" };
    let subtitle = format!("{destroy}{} · read-only", scope_label(plan));
    let markdown = Markdown { plan: plan.0.clone(), link: None };
    let saved = plan.clone();
    let file = if plan.summary.is_some() { "plan-summary.json" } else { "plan.json" };
    let commands = html! {
        <>
            {first_command.clone()}
            <Button
                label="Copy as Markdown"
                icon={Icon::Copy}
                look={Look::Subtle}
                onclick={dispatch.on(ExportMessage::CopyMarkdown(markdown))}
            />
            <Button
                label="Download"
                icon={Icon::ArrowDownload}
                look={Look::Subtle}
                onclick={dispatch.download(file, move || saved.to_json())}
            />
        </>
    };
    let onview = dispatch.callback(ViewMessage::ShowSent);
    let onread = dispatch.open(Purpose::Start);
    let actions = html! { <FileButton label="Open the plan file" {onread} /> };
    html! {
        <Page {title} {subtitle} {commands} body={Body::Fill}>
            <PlanView plan={plan.clone()} {view} {onview}>
                if let Some(counts) = plan.summary {
                    <Banner tone={Tone::Warning} title="This is only a summary." {actions}>
                        {format!("It lists {} of {}", plan.changes.len(), counts.total())}
                        {" resources, without their details or their order."}
                        {" Ask the sender for the plan file."}
                    </Banner>
                }
                {problems::plan_warnings(plan, None)}
                {problems::folded_findings(&plan.findings, problems::Access::ReadOnly)}
                <div class="about">{about(plan)}</div>
                <Banner tone={Tone::Info} title="This plan is the sender's claim.">
                    {"Nothing here has been verified. To apply it, make a fresh plan of your own \
                      from the template."}
                </Banner>
                {children.clone()}
            </PlanView>
        </Page>
    }
}

fn about(plan: &Plan) -> Html {
    let entries: Vec<&str> =
        plan.workloads.iter().filter_map(|workload| workload.entry.as_deref()).collect();
    let commits = plan.request.as_ref().and_then(|request| request.inputs.git.as_ref());
    let from = match commits {
        _ if entries.is_empty() => "No template".into(),
        Some(commits) => format!("{} at {commits}", entries.join(", ")),
        None => entries.join(", "),
    };
    let azure = what_was_read(plan);
    let coverage = match (plan.summary, plan.complete) {
        (None, true) => "Complete",
        (None, false) => "Incomplete",
        (Some(_), true) => "Summary",
        (Some(_), false) => "Summary of an incomplete plan",
    };
    html! {
        <dl class="facts">
            <Fact label="Made">{host::format_time(plan.made_at)}</Fact>
            <Fact label="From">{from}</Fact>
            <Fact label="Azure">{azure}</Fact>
            <Fact label="Coverage">{coverage}</Fact>
        </dl>
    }
}
