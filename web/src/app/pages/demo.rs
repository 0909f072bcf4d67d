//! What the demo subscription holds, as the portal would list it.

use armplan_resource::ResourceId;
use armplan_web::protocol::DemoControl;
use futures::FutureExt;
use yew::prelude::*;

use crate::actions::attempt;
use crate::actions::connection::control_demo;
use crate::plan::short_type;
use crate::state::use_page_state;
use crate::ui::*;

const MAX_LISTED: usize = 500;

#[component]
pub fn Demo() -> Html {
    let (state, epoch) = (use_page_state(), use_state(|| 0));
    let ids = use_load((*epoch, state.is_running()), |_| control_demo(Vec::new()).boxed_local());
    let control = Callback::from(move |controls| {
        let (done, epoch) = (control_demo(controls), epoch.clone());
        attempt(async move { done.await.map(|_| epoch.set(*epoch + 1)) });
    });
    let (refresh, reset) = (control.clone(), control.clone());
    let commands = vec![
        command(Icon::ArrowSync, "Refresh").on(move || refresh.emit(Vec::new())),
        command(Icon::ArrowReset, "Reset")
            .enabled(!state.is_running())
            .on(move || reset.emit(vec![DemoControl::Reset])),
    ];
    let content = match &*ids {
        None => vec![busy("Loading the simulator…")],
        Some(Err(error)) => vec![note(Tone::Error, error)],
        Some(Ok(ids)) => groups(ids, &control),
    };
    let subtitle = "A simulated Azure inside this page. Delete something by hand, and see what \
                    the next plan makes of it.";
    page("Demo subscription", subtitle, commands, "form-page", vec![div("form wide", content)])
}

fn groups(ids: &[ResourceId], control: &Callback<Vec<DemoControl>>) -> Vec<Html> {
    let rows = |members: Vec<&ResourceId>| {
        let more = when(members.len() > MAX_LISTED, || {
            text("li", "muted", format!("And {} more.", members.len() - MAX_LISTED))
        });
        tag(
            "ul",
            "rows",
            members.into_iter().take(MAX_LISTED).map(|id| row(id, control.clone())).chain([more]),
        )
    };
    let resources = || ids.iter().filter(|id| id.scope_kind().is_none());
    let groups = ids
        .iter()
        .filter(|id| id.scope_kind().is_some() && id.resource_group().is_some())
        .map(|group| {
            let members: Vec<_> = resources().filter(|id| group.contains(id)).collect();
            section(
                group.name(),
                [if members.is_empty() {
                    para("muted", "This resource group is empty.")
                } else {
                    rows(members)
                }],
            )
        });
    let outside: Vec<_> = resources().filter(|id| id.resource_group().is_none()).collect();
    groups
        .chain((!outside.is_empty()).then(|| section("Outside any group", [rows(outside)])))
        .collect()
}

fn row(id: &ResourceId, control: Callback<Vec<DemoControl>>) -> Html {
    let removal = DemoControl::Remove { id: id.to_string() };
    let remove = icon_button(Icon::Delete, format!("Delete {} by hand", id.full_name()))
        .on(move || control.emit(vec![removal.clone()]));
    tag(
        "li",
        "",
        [
            div(
                "what",
                [
                    text("b", "", id.full_name()),
                    " ".into(),
                    text("small", "", short_type(&id.resource_type())),
                ],
            ),
            remove,
        ],
    )
}
