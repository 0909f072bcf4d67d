//! Connecting: to the demo subscription, through Microsoft's sign-in, or with a pasted token.

use armplan_planner::Listing;
use armplan_resource::Cloud;
use armplan_web::route::Route;
use yew::prelude::*;

use super::target::{TargetFields, picker, use_listing};
use crate::actions::planning::plan_live;
use crate::actions::{self, attempt, connection, edit_settings};
use crate::host;
use crate::state::{Connection, Intent, State, use_page_state};
use crate::ui::*;

const CLOUDS: [&str; 3] = ["Azure", "Azure US Government", "Azure China"];

#[component]
pub fn ConnectionPage() -> Html {
    let state = use_page_state();
    let content = match &state.connection {
        Some(connection) if !state.is_demo() => div("form", [connected(&state, connection)]),
        _ => div("form wide", [html! { <ConnectToAzure /> }, demo(&state)]),
    };
    let subtitle = "Planning needs read rights only. A token stays in this tab's memory and goes \
                    to Resource Manager alone.";
    page("Connection", subtitle, Vec::new(), "form-page", vec![content])
}

fn demo(state: &State) -> Html {
    let action = match state.is_demo() {
        true => button("Leave the demo").on(connection::disconnect),
        false => {
            button("Use the demo subscription").icon(Icon::Beaker).on(connection::connect_to_demo)
        }
    };
    let about =
        "A simulated Azure inside this page. It needs no account, and nothing leaves the browser.";
    section(
        "Demo subscription",
        [para("muted", about), when(!state.is_running(), || div("actions", [action]))],
    )
}

fn connected(state: &State, connection: &Connection) -> Html {
    let token = connection.token.as_ref();
    let known = [
        ("Signed in as", token.and_then(|token| token.user.clone())),
        ("Until", token.and_then(|token| token.expires_at).map(host::format_time)),
        ("Tenant", token.and_then(|token| token.tenant.clone())),
        ("Endpoint", Some(connection.endpoint.clone())),
    ];
    let facts = facts(known.into_iter().filter_map(|(label, value)| Some((label, value?.into()))));
    let leave = button(if connection.signed_in { "Sign out" } else { "Disconnect" })
        .enabled(!state.is_running());
    let plan =
        button("Plan against Azure").primary().enabled(state.project.has_something_to_plan());
    let onward = [
        plan.on(|| plan_live(Intent::Deploy, false)),
        button("See what is deployed").to(Route::Deployments),
    ];
    html! {
        <>
            {section("Connected", [facts, div("actions", [leave.on(connection::disconnect)])])}
            {section("Target", [html! { <><TenantPicker /><TargetFields names=false /></> }, div("actions", onward)])}
        </>
    }
}

/// A token is for one tenant, so changing it means signing in again.
#[component]
fn TenantPicker() -> Html {
    let (state, task) = (use_page_state(), use_task());
    let signed_in = state.connection.as_ref().is_some_and(|connection| connection.signed_in);
    let tenants = use_listing(signed_in.then_some(Listing::Tenants), 0);
    let switching = task.clone();
    let picker = picker(field("Tenant"), &state.target().tenant, &tenants, move |_, tenant| {
        if let Some(tenant) = tenant {
            edit_settings(|settings| settings.tenant = tenant.name);
            switching.start(connection::sign_in());
        }
    });
    when(matches!(&*tenants, Some(Ok(Some(_)))), || [picker, task.error()].into_iter().collect())
}

#[component]
fn ConnectToAzure() -> Html {
    let (state, token, signing_in, pasting) =
        (use_page_state(), use_draft(), use_task(), use_task());
    let (settings, hosting) = (&state.settings, &state.hosting);
    let cloud = settings.cloud(hosting);
    let clouds = CLOUDS.map(|name| (name.to_owned(), name.to_owned())).to_vec();
    let azure = [
        field("Cloud").select(CLOUDS[cloud as usize], clouds, |name| {
            edit_settings(|settings| {
                settings.cloud =
                    Cloud::ALL.into_iter().find(|&cloud| CLOUDS[cloud as usize] == name)
            });
            actions::planning::changed();
        }),
        field("Resource Manager endpoint")
            .placeholder(cloud.arm_endpoint())
            .hint("Your token is sent here. Change it only for a simulator or a private cloud.")
            .text(&settings.endpoint, |text| edit_settings(|settings| settings.endpoint = text)),
    ];

    let redirect = host::page_url().trim_end_matches("index.html").to_owned() + "signin.html";
    let registration = match hosting.client_id.is_empty() {
        true => format!(
            "Of your own app registration: a single-page application with the redirect URI \
             `{redirect}`."
        ),
        false => "Leave it empty to use this site's app registration.".into(),
    };
    let task = signing_in.clone();
    let sign_in = form(
        "fields",
        move || task.start(connection::sign_in()),
        vec![
            field("Client id")
                .placeholder(&hosting.client_id)
                .hint(registration)
                .text(&settings.client_id, |text| {
                    edit_settings(|settings| settings.client_id = text)
                }),
            field("Tenant")
                .placeholder(if hosting.tenant.is_empty() {
                    "your home tenant"
                } else {
                    &hosting.tenant
                })
                .hint("A guest must name the tenant that holds the resources.")
                .text(&settings.tenant, |text| edit_settings(|settings| settings.tenant = text)),
            signing_in.error(),
            div(
                "actions",
                [
                    button("Sign in").icon(Icon::Person).primary().submit(),
                    when(signing_in.is_busy(), || busy("Waiting for the sign-in window…")),
                ],
            ),
        ],
    );

    let (task, pasted) = (pasting.clone(), token.clone());
    let connect = move || {
        let pasted = pasted.get().to_owned();
        task.start(async move { connection::connect_with_token(&pasted).await });
    };
    let paste = form(
        "fields",
        connect,
        vec![
            para("muted", "The Azure CLI gives one that lasts up to an hour:"),
            token_command(),
            field("Access token").input("password", token.get(), token.set()),
            pasting.error(),
            div("actions", [button("Connect").icon(Icon::Key).submit()]),
        ],
    );
    let ways = div(
        "columns panels",
        [section("Sign in with Microsoft", [sign_in]), section("Or paste a token", [paste])],
    );
    section("Azure", [div("columns", azure), ways])
}

pub fn token_command() -> Html {
    const COMMAND: &str = "az account get-access-token --query accessToken --output tsv";
    let copy = icon_button(Icon::Copy, "Copy the command")
        .on(|| attempt(actions::copy(COMMAND, "The command")));
    div("command-line", [text("code", "", COMMAND), copy])
}
