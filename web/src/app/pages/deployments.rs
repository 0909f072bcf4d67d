//! What is deployed in the target: armplan's own workloads, and the deployments and stacks of any
//! tool.

use std::rc::Rc;

use armplan_format::{Evidence, Job};
use armplan_planner::{Item, Listing};
use armplan_resource::{ResourceId, Target};
use armplan_web::protocol::Call;
use armplan_web::route::Route;
use yew::prelude::*;

use super::target::{TargetFields, use_listing};
use crate::actions::planning::{self, plan_live};
use crate::actions::{attempt, connection, files, say};
use crate::state::{self, Intent, Loading, State, use_page_state};
use crate::ui::*;
use crate::{host, worker};

const SUBTITLE: &str = "Destroy something that was deployed by any tool, or use it as evidence of \
                        what your template owns.";

#[component]
pub fn Deployments() -> Html {
    let (state, epoch, prefix) = (use_page_state(), use_state(|| 0), use_draft());
    let scope =
        state.target().scope(state.scope_kind()).ok().filter(|scope| !scope.as_str().contains('{'));
    let workloads = use_listing(scope.clone().map(|scope| Listing::Workloads { scope }), *epoch);
    let deployments =
        use_listing(scope.clone().map(|scope| Listing::Deployments { scope }), *epoch);
    let stacks = use_listing(scope.clone().map(|scope| Listing::Stacks { scope }), *epoch);
    if state.connection.is_none() {
        let ways = [
            button("Connect to Azure").primary().to(Route::Connection),
            button("Use the demo subscription").on(connection::connect_to_demo),
        ];
        let empty = empty_state(
            Icon::PlugConnected,
            "Not connected",
            "Connect to see what is deployed.",
            ways,
        );
        return page("Deployments", SUBTITLE, Vec::new(), "", vec![empty]);
    }

    let reload = Callback::from(move |()| epoch.set(*epoch + 1));
    let imported = reload.clone();
    let commands = vec![
        command(Icon::ArrowSync, "Refresh").on(move || reload.emit(())),
        command(Icon::ArrowUpload, "Import a record")
            .choose(Choice::File, move |read| attempt(import(read, imported.clone()))),
    ];
    let mut body = vec![div("side-by-side", [html! { <TargetFields names=false /> }])];
    if let Some(scope) = &scope {
        let series = prefix.get().trim();
        let series_actions = when(!series.is_empty(), || {
            div("actions", evidence_actions(&state, Evidence::Series(series.into()), series))
        });
        let series = field("Series of deployments")
            .placeholder("how their names start")
            .hint("For a pipeline that gives every run a new name.");
        body.extend([
            listing("Workloads", "armplan has applied nothing here yet.", &workloads, &|item| {
                workload_actions(&state, scope, item)
            }),
            listing(
                "Deployment history",
                "There are no deployments here.",
                &deployments,
                &|item| {
                    evidence_actions(&state, Evidence::Deployment(item.name.clone()), &item.name)
                },
            ),
            div("side-by-side", [series.input("text", prefix.get(), prefix.set()), series_actions]),
            listing("Deployment stacks", "There are no stacks here.", &stacks, &|item| {
                evidence_actions(&state, Evidence::Stack(item.name.clone()), &item.name)
            }),
        ]);
    } else {
        body.push(para("muted", "Choose where to look."));
    }
    page("Deployments", SUBTITLE, commands, "form-page", vec![div("form wide", body)])
}

fn listing(
    title: &str,
    none: &str,
    listed: &Loading<Option<Vec<Item>>>,
    actions: &dyn Fn(&Item) -> Vec<Html>,
) -> Html {
    let row = |item: &Item| {
        tag(
            "li",
            "",
            [
                div("what", [text("b", "", &item.label), text("small", "", &item.detail)]),
                div("actions", actions(item)),
            ],
        )
    };
    let content = match listed {
        None => busy("Loading…"),
        Some(Err(error)) => note(Tone::Error, error),
        Some(Ok(Some(items))) if !items.is_empty() => tag("ul", "rows", items.iter().map(row)),
        Some(Ok(_)) => para("muted", none),
    };
    section(title, [content])
}

fn destroy(state: &State, name: &str, evidence: Vec<Evidence>) -> Html {
    let target = Target { name: Some(name.into()), ..state.target() };
    let job = Rc::new(Job { target, scope: Some(state.scope_kind()), evidence, ..Job::default() });
    let destroy = command(Icon::Delete, "Plan to destroy")
        .name(format!("Plan to destroy {name}"))
        .enabled(!state.is_running());
    destroy.on(move || plan_live(Intent::Destroy(Some(job.clone())), false))
}

fn workload_actions(state: &State, scope: &ResourceId, item: &Item) -> Vec<Html> {
    let (scope, name) = (scope.clone(), item.name.clone());
    let export = command(Icon::ArrowDownload, "Export the record")
        .name(format!("Export the record of {name}"))
        .on(move || {
            let (reply, file) = (
                worker::call::<String>(Call::ExportRecord(scope.clone(), name.clone())),
                format!("{name}.record.json"),
            );
            attempt(async move { reply.await.map(|text| host::download(&file, &text)) });
        });
    vec![export, destroy(state, &item.name, Vec::new())]
}

fn evidence_actions(state: &State, evidence: Evidence, name: &str) -> Vec<Html> {
    let used = state.project.job().evidence.contains(&evidence);
    let (icon, label) =
        if used { (Icon::Checkmark, "Used as evidence") } else { (Icon::Add, "Use as evidence") };
    let destroy = destroy(state, name, vec![evidence.clone()]);
    let toggle = command(icon, label).name(format!("{label}: {name}")).on(move || {
        planning::edit(|project| {
            project.job_mut().evidence.retain(|other| *other != evidence);
            project.job_mut().evidence.extend((!used).then(|| evidence.clone()));
        });
    });
    vec![when(state.project.has_something_to_plan(), || toggle), destroy]
}

async fn import(read: js_sys::Promise, then: Callback<()>) -> Result<(), String> {
    let Some(upload) = files::uploads(read).await?.pop() else { return Ok(()) };
    say(sentence(
        &worker::call::<String>(Call::ImportRecord {
            upload,
            location: state::get().target().location,
        })
        .await?,
    ));
    planning::changed();
    then.emit(());
    Ok(())
}
