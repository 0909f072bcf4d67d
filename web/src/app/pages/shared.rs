//! What arrives from someone else: a plan in a link or a file, or the address of a template. None
//! of it acts by itself.

use std::rc::Rc;

use armplan_format::{Counts, Plan, link};
use armplan_web::project::Project;
use armplan_web::route::{Route, file_url};
use yew::prelude::*;

use crate::actions::files::{self, Purpose};
use crate::actions::{self, attempt, go};
use crate::host;
use crate::plan::{PlanView, problems, scope_label};
use crate::state::{Same, State};
use crate::ui::*;

#[derive(PartialEq, Properties)]
pub struct SharedPlanProps {
    pub fragment: String,
}

#[component]
pub fn SharedPlan(props: &SharedPlanProps) -> Html {
    let opened = use_memo(props.fragment.clone(), |fragment| {
        link::decode(fragment).map(|shared| (Rc::new(shared.plan.clone()), Rc::new(shared)))
    });
    let (plan, shared) = match &*opened {
        Ok(opened) => opened,
        Err(cause) => {
            let home = button("Go home").to(Route::Home);
            let empty = empty_state(
                Icon::LinkDismiss,
                "This link cannot be opened",
                &cause.to_string(),
                [home],
            );
            return page("Shared plan", "", Vec::new(), "", vec![empty]);
        }
    };
    let sent = shared.clone();
    let edit = shared.plan.request.clone().filter(|_| !shared.sources.is_empty()).map(|request| {
        button("Edit and plan again").icon(Icon::Edit).primary().on(move || {
            files::replace(Project::from_link(&sent.sources, &request, sent.masked));
            go(Route::Files);
        })
    });
    let summary = when(shared.summary_only, || {
        let open = button("Open the plan file")
            .choose(Choice::File, |read| files::open_read(read, Purpose::Start));
        let body = "The whole plan was too large for a link. Ask the sender for its plan file.";
        banner(Tone::Warning, "This is only a summary.", body.into(), [open])
    });
    let masked =
        when(shared.masked, || para("muted", "The sender has masked subscription and tenant ids."));
    read_only(
        "Shared plan",
        plan,
        Some(shared.counts),
        edit,
        [summary, masked].into_iter().collect(),
    )
}

pub fn plan_file(state: &State) -> Html {
    match &state.plan_file {
        Some((name, plan)) => read_only(name, plan, None, None, Html::default()),
        None => {
            let open = button("Open a plan file")
                .primary()
                .choose(Choice::File, |read| files::open_read(read, Purpose::Start));
            page(
                "Plan file",
                "",
                Vec::new(),
                "",
                vec![empty_state(
                    Icon::Document,
                    "No plan file is open",
                    "It is not kept across a reload.",
                    [open],
                )],
            )
        }
    }
}

fn read_only(
    title: &str,
    plan: &Rc<Plan>,
    counts: Option<Counts>,
    edit: Option<Html>,
    notices: Html,
) -> Html {
    let entries: Vec<&str> =
        plan.workloads.iter().filter_map(|workload| workload.entry.as_deref()).collect();
    let git = plan
        .request
        .as_ref()
        .and_then(|request| request.inputs.git.as_ref())
        .map(|git| format!(" at {git}"))
        .unwrap_or_default();
    let about = facts([
        ("Made", host::format_time(plan.made_at).into()),
        (
            "From",
            if entries.is_empty() {
                "No template".into()
            } else {
                (entries.join(", ") + &git).into()
            },
        ),
        ("Azure", if plan.live { "Read live" } else { "Not read: made offline" }.into()),
        ("Coverage", if plan.complete { "Complete" } else { "Incomplete" }.into()),
    ]);
    let claim = "Nothing here has been checked. To apply it, make a fresh plan of your own from \
                 the template.";
    let (copied, saved) = (plan.clone(), plan.clone());
    let commands = [
        command(Icon::Copy, "Copy as Markdown")
            .on(move || attempt(actions::copy_markdown(copied.clone(), None))),
        command(Icon::ArrowDownload, "Download")
            .on(move || host::download("plan.json", &saved.to_json())),
    ];
    let body = html! {
        <PlanView plan={Same(plan.clone())} {counts}>
            {div("about", [about])}
            {banner(Tone::Info, "This plan is the sender's claim.", claim.into(), [])}
            {notices}
            {problems::plan_warnings(plan, false)}
        </PlanView>
    };
    let subtitle =
        format!("{}{} · read-only", if plan.destroy { "Destroy " } else { "" }, scope_label(plan));
    page(title, &subtitle, edit.into_iter().chain(commands).collect(), "fill", vec![body])
}

#[derive(PartialEq, Properties)]
pub struct OfferProps {
    pub url: String,
}

#[component]
pub fn OfferToFetch(OfferProps { url }: &OfferProps) -> Html {
    let task = use_task();
    let (fetching, given) = (task.clone(), url.clone());
    let fetch = button("Fetch and plan").primary().enabled(!task.is_busy()).on(move || {
        let url = given.clone();
        fetching.start(async move { files::open_url(&url).await });
    });
    let content = match file_url(url) {
        Ok(url) => vec![
            para("", "This link names a template. If you agree, your browser fetches it from:"),
            div("command-line", [text("code", "", url)]),
            para(
                "muted",
                "That site will see your request. The plan is made offline, and nothing is \
                 deployed.",
            ),
            task.error(),
            div("actions", [fetch, button("No, go home").to(Route::Home)]),
        ],
        Err(cause) => vec![div("command-line", [text("code", "", url)]), note(Tone::Error, cause)],
    };
    page("Open a template", "", Vec::new(), "form-page", vec![div("form fields", content)])
}
