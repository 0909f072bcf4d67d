//! The first screen: what this is, and the ways in.

use armplan_web::example::Example;
use armplan_web::project::Side;
use armplan_web::route::Route;
use yew::prelude::*;

use crate::actions::files::{self, Purpose};
use crate::actions::show;
use crate::plan::tally;
use crate::state::{Dialog, State};
use crate::ui::*;

const PITCH: &str = "armplan reads your ARM or Bicep template and shows what it will create, \
                     change and delete. Then it does exactly that, and tells you how each delete \
                     ended.";

pub fn view(state: &State) -> Html {
    let cards = |scenario: bool| {
        div("cards", state.examples.iter().filter(|example| example.scenario == scenario).map(card))
    };
    let promise = |icon: Icon, text: &str| tag("li", "", [icon.html(), text.into()]);
    let promises = [
        promise(Icon::CloudOff, "Plans offline, with no sign-in"),
        promise(Icon::ShieldCheckmark, "Never deletes what it only referenced"),
        promise(Icon::LockClosed, "Runs in this tab; there is no server of ours"),
    ];
    let pitch = html! {
        <div>
            <h1 tabindex="-1">{"Know what a deployment will do"}</h1>
            {para("lead", PITCH)}{tag("ul", "promises", promises)}
        </div>
    };
    let scenarios = "Five ways in which deployments go wrong, staged in a simulated subscription \
                     inside this page.";
    let content = [
        div("hero", [pitch, ways_in()]),
        when(!state.project.is_empty(), || resume(state)),
        section("Start from an example", [cards(false)]),
        section("See how deletes are handled", [para("muted", scenarios), cards(true)]),
    ];
    div("page-body", [div("home", content)])
}

fn ways_in() -> Html {
    let open = |read| files::open_read(read, Purpose::Start);
    let choose = [
        button("Choose files").primary().choose(Choice::Files, open),
        button("Choose a folder").choose(Choice::Folder, open),
    ];
    let others = [
        button("Paste a template")
            .icon(Icon::ClipboardPaste)
            .class("link")
            .on(|| show(Dialog::Paste(None))),
        button("Open a URL").icon(Icon::Link).class("link").on(|| show(Dialog::OpenUrl)),
    ];
    let hint = para("muted", "`.json`, `.bicep` and `.bicepparam`, with their modules");
    div(
        "drop-zone",
        [
            Icon::ArrowUpload.html(),
            text("h2", "", "Drop a template and its parameters"),
            hint,
            div("actions", choose),
            div("links", others),
        ],
    )
}

fn resume(state: &State) -> Html {
    let project = &state.project;
    let counts = state
        .offline
        .as_ref()
        .and_then(|review| review.plan.as_ref())
        .map(|plan| tally(&plan.counts()));
    let name = div(
        "",
        [
            text("b", "", &project.name),
            text("p", "muted", count(project.files(Side::New).len(), "file")),
        ],
    );
    let parts = [
        Icon::Document.html(),
        name,
        counts.unwrap_or_default(),
        button("Continue").to(Route::Plan),
    ];
    section("Your work", [div("resume", parts)])
}

fn card(example: &Example) -> Html {
    let chosen = example.clone();
    html! {
        <button type="button" class="card" onclick={move |_| files::open_example(&chosen)}>
            {text("b", "", &example.title)}{" "}
            {text("span", "muted", &example.summary)}{" "}
            {text("span", "badge unchanged", &example.badge)}
        </button>
    }
}
