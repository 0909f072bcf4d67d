//! The first screen: what this is, and the ways in.

use armplan_web::explore::Screen;
use armplan_web::model::example::{Example, Turn};
use armplan_web::model::route::Route;
use armplan_web::model::state::Dialog;
use armplan_web::model::{ExploreMessage, GuideMessage, PageMessage, Purpose, State};
use yew::prelude::*;

use super::parts::Projects;
use crate::views::context::{Dispatch, use_dispatch, use_model};
use crate::views::ui::{Button, Choose, FileButton, Icon, LinkButton, Look, Section, prose};

/// The pitch, the ways to open a template, the projects and the examples.
#[component]
pub fn HomePage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let (scenarios, examples): (Vec<_>, Vec<_>) =
        state.examples.iter().partition(|example| example.scenario);
    html! {
        <div class="page-body">
            <div class="home">
                <div class="hero">{pitch()}{ways_in(&dispatch)}</div>
                <Projects />
                <Section title="Start from an example">{cards(&examples, &dispatch)}</Section>
                <Section title="Start from what is there">{exploring(&state, &dispatch)}</Section>
                <Section title="See how deletes are handled">
                    <p class="muted">
                        {"Five ways in which deployments go wrong, staged in a simulated \
                          subscription inside this page. Each one empties that subscription first."}
                    </p>
                    {cards(&scenarios, &dispatch)}
                </Section>
            </div>
        </div>
    }
}

fn pitch() -> Html {
    html! {
        <div>
            <h1 tabindex="-1">{"Know what a deployment will do"}</h1>
            <p class="lead">
                {"armplan reads your ARM or Bicep template and shows what it will create, change \
                  and delete. Then it does exactly that, and tells you how each delete ended."}
            </p>
            <ul class="promises">
                <li>{Icon::CloudOff.html()}{"Plans offline, with no sign-in"}</li>
                <li>{Icon::ShieldCheckmark.html()}{"Never deletes what it only referenced"}</li>
                <li>{Icon::LockClosed.html()}{"Runs in this tab; there is no server of ours"}</li>
            </ul>
        </div>
    }
}

fn ways_in(dispatch: &Dispatch) -> Html {
    let onread = dispatch.open(Purpose::Start);
    html! {
        <div class="drop-zone">
            {Icon::ArrowUpload.html()}
            <h2>{"Drop a template and its parameters"}</h2>
            <p class="muted">{prose("`.json`, `.bicep` and `.bicepparam`, with their modules")}</p>
            <div class="actions">
                <FileButton
                    label="Choose files"
                    look={Look::Primary}
                    choose={Choose::Files}
                    onread={&onread}
                />
                <FileButton label="Choose a folder" choose={Choose::OwnFolder} {onread} />
            </div>
            <div class="links">
                <Button
                    label="Paste a template"
                    icon={Icon::ClipboardPaste}
                    look={Look::Link}
                    onclick={dispatch.on(PageMessage::ShowDialog(Dialog::Paste(Purpose::Start)))}
                />
                <Button
                    label="Open a URL"
                    icon={Icon::Link}
                    look={Look::Link}
                    onclick={dispatch.on(PageMessage::ShowDialog(Dialog::OpenUrl))}
                />
            </div>
        </div>
    }
}

/// The sample would end a connection to Azure, so it is not offered during one.
fn exploring(state: &State, dispatch: &Dispatch) -> Html {
    let sample = dispatch.on(ExploreMessage::ShowSample);
    html! {
        <>
            <p class="muted">
                {"See who owns each resource, what has drifted and what was left behind. It needs \
                  no template."}
            </p>
            <div class="actions">
                if state.connection.is_some() && !state.is_demo() {
                    <LinkButton
                        label="Explore what is there"
                        icon={Icon::Cube}
                        to={state.exploring.route_to(Screen::Resources)}
                    />
                } else {
                    <Button label="Explore a sample estate" icon={Icon::Beaker} onclick={sample} />
                    <LinkButton label="Connect to Azure" to={Route::Connection} />
                }
            </div>
        </>
    }
}

fn cards(examples: &[&Example], dispatch: &Dispatch) -> Html {
    let open = |example: &Example| dispatch.on(GuideMessage::Take(Turn::Open(example.id.clone())));
    html! {
        <div class="cards">
            for example in examples {
                <button type="button" class="card" onclick={open(example).reform(drop)}>
                    <b>{&example.title}</b>{" "}
                    <span class="muted">{&example.summary}</span>{" "}
                    <span class="badge unchanged">{&example.badge}</span>
                </button>
            }
        </div>
    }
}
