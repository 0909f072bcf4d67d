//! All that the user has decided about single resources, and the evidence that they have chosen.

use armplan_format::{Decision, Evidence};
use armplan_resource::ResourceId;
use armplan_web::route::Route;
use yew::prelude::*;

use crate::actions::files::{self, Purpose};
use crate::actions::planning::{self, amend};
use crate::host;
use crate::plan::offer;
use crate::state::{State, use_page_state};
use crate::ui::*;

const FILE: &str = "armplan.decisions.json";

#[component]
pub fn DecisionsPage() -> Html {
    let (state, id, adding) = (use_page_state(), use_draft(), use_task());
    let request = &state.project.request;
    let decisions = request.consents.decisions.clone();
    let commands = vec![
        command(Icon::ArrowDownload, "Download the file")
            .on(move || host::download(FILE, &decisions.to_json())),
        command(Icon::ArrowUpload, "Load a file")
            .choose(Choice::File, |read| files::open_read(read, Purpose::Decisions)),
    ];

    let (typed, task) = (id.clone(), adding.clone());
    let add = move || {
        let parsed = ResourceId::parse(typed.get().trim())
            .map_err(|error| format!("That is not a resource id: {error}."));
        let added = parsed
            .map(|id| planning::decide(Decision::Absent, &[id]))
            .inspect(|()| typed.set().emit(String::new()));
        task.start(std::future::ready(added));
    };
    let by_id = form(
        "fields",
        add,
        vec![
            field("Resource id")
                .placeholder("/subscriptions/…/resourceGroups/…/providers/…")
                .input("text", id.get(), id.set()),
            adding.error(),
            div(
                "actions",
                [button("Add").icon(Icon::Add).enabled(!id.get().trim().is_empty()).submit()],
            ),
        ],
    );
    let no_delete =
        field("Skip all deletes").hint("Creates and updates go ahead, and every delete is held.");
    let body = [
        section("Decided", [decided(&state)]),
        section(
            "Must be absent",
            [para("muted", offer(Decision::Absent).1), by_id, by_template(&state)],
        ),
        section("Evidence", [evidence(&state)]),
        section(
            "Options",
            [no_delete.switch(request.consents.no_delete, |on| {
                amend(|request| request.consents.no_delete = on)
            })],
        ),
    ];
    let subtitle = format!(
        "Commit `{FILE}` beside the template. This page and the command line both read it."
    );
    page("Decisions", &subtitle, commands, "form-page", vec![div("form", body)])
}

fn row(title: &str, detail: &str, label: &str, withdraw: impl Fn() + 'static) -> Html {
    let what = div("what", [text("b", "", title), text("small", "", detail)]);
    tag(
        "li",
        "",
        [
            text("span", "badge unchanged", label),
            what,
            icon_button(Icon::Dismiss, format!("Withdraw {title}")).on(withdraw),
        ],
    )
}

fn decided(state: &State) -> Html {
    let decisions = &state.project.request.consents.decisions;
    let by_id = Decision::ALL
        .into_iter()
        .flat_map(|decision| decisions.ids(decision).iter().map(move |id| (decision, id.clone())));
    let by_id = by_id.map(|(decision, id)| {
        row(&id.full_name(), id.clone().as_str(), offer(decision).0, move || {
            amend(|request| request.consents.decisions.withdraw(decision, &id))
        })
    });
    let by_template = decisions.absent_templates.iter().cloned().map(|input| {
        row(
            &input.entry.clone(),
            "Everything that it declares",
            offer(Decision::Absent).0,
            move || {
                amend(|request| {
                    request.consents.decisions.absent_templates.retain(|other| *other != input)
                });
            },
        )
    });
    let rows: Vec<Html> = by_id.chain(by_template).collect();
    let none = "Nothing yet. Open a resource in the plan to detach it, protect it, or consent to \
                its delete.";
    if rows.is_empty() { para("muted", none) } else { tag("ul", "rows", rows) }
}

fn by_template(state: &State) -> Html {
    let entry = state.project.job().template.as_ref().map(|input| &input.entry);
    let absent = &state.project.request.consents.decisions.absent_templates;
    let templates = state.entries.iter().flat_map(|entries| &entries[0].templates);
    let templates: Vec<_> = templates
        .filter(|input| Some(&input.entry) != entry && !absent.contains(input))
        .cloned()
        .collect();
    let options: Vec<_> =
        templates.iter().map(|input| (input.entry.clone(), input.entry.clone())).collect();
    when(!options.is_empty(), || {
        field("Or everything that a template declares").placeholder("Choose…").select(
            "",
            options,
            move |entry| {
                amend(|request| {
                    request
                        .consents
                        .decisions
                        .absent_templates
                        .extend(templates.iter().find(|input| input.entry == entry).cloned())
                });
            },
        )
    })
}

fn evidence(state: &State) -> Html {
    let chosen = &state.project.job().evidence;
    let rows = chosen.iter().cloned().map(|evidence| {
        let (label, name, detail) = match evidence.clone() {
            Evidence::Deployment(name) => ("Deployment", name, "What this deployment wrote"),
            Evidence::Series(prefix) => {
                ("Series", prefix, "What all deployments whose names start with this wrote")
            }
            Evidence::Stack(name) => ("Stack", name, "What this stack lists"),
        };
        row(&name, detail, label, move || {
            planning::edit(|project| project.job_mut().evidence.retain(|other| *other != evidence))
        })
    });
    let about = "Until armplan has applied a workload, it needs evidence of what that owns: an \
                 older template, past deployments or a stack.";
    let pick = div("actions", [button("Pick deployments or a stack").to(Route::Deployments)]);
    [para("muted", about), when(!chosen.is_empty(), || tag("ul", "rows", rows)), pick]
        .into_iter()
        .collect()
}
